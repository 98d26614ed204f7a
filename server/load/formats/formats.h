// Each format is read into the tree that the same thing would have in YAML.
#pragma once
#include "server/load/loader.h"

// These give NULL if the file cannot be parsed, having reported why.
Node *read_yaml(Loader *loader, const Source *source);
// A struct is a map and a tuple is a list, with any name as their `text`. An identifier or number is
// a plain scalar, `Some(x)` is x, and `None` is blank.
Node *read_ron(Loader *loader, const Source *source);
Node *read_dialogue_group(Loader *loader, const Source *source);
// Turns the CamelCase words that read_dialogue_group left into the world's own names.
void respell_ron_names(Loader *loader);

// sound.c: rounded up to ticks. If that cannot be told, it gives 0 and what is wrong with the file.
Tick sound_length(Loader *loader, const Source *source, const char **why);

// yaml_traps.c: where YAML reads prose or an expression as something else. Each shows the quoted form.
// What is wrong with the value around `at` in `text`, or NULL if it is no known trap.
const char *explain_yaml_trap(Loader *loader, const char *text, const char *at);
// The value that starts at `at` in `text`, in quotes.
const char *quoted_yaml_value(Loader *loader, const char *text, const char *at);
// The comma after this scalar split it from the rest of its value.
void report_comma_in_text(Loader *loader, const Node *scalar, bool in_map);
// Whether the entry is prose with `: ` in it, which this then reports.
bool report_colon_in_text(Loader *loader, const Node *entry);
// Reports a ` #` that cut text short, or in prose one that may have. Takes NULL.
void check_comment_in_text(Loader *loader, const Node *scalar, bool is_prose);
// For a list of lines or variants, where a comma makes two of one.
void check_commas_in_list(Loader *loader, const Node *list);

// yaml_escapes.c: JSON's surrogate pairs.
// The source's data as libyaml can read it. That is a copy only if it has such a pair.
const char *replace_surrogate_pairs(Loader *loader, const Source *source);
// Mends a scalar of such a copy that was in double quotes, and gives its new length.
size_t drop_pair_padding(char *text, size_t length);
// Mends any other, in which a backslash is just that. `raw` is the scalar in the source.
void restore_surrogate_pairs(char *text, Span raw);
