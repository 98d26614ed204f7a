// Fills in text for players.
#pragma once
#include "server/lang/evaluate.h"

// Appends a value as players read it: an entity by its title, a word by its label.
void prose_show_value(Buffer *out, const State *state, Type type, Value value, uint32_t language);
void template_render(Buffer *out, Scope *scope, Template template, uint32_t language);
// A string per language, in the arena.
const char *const *prose_render(Arena *arena, Scope *scope, const Prose *prose);
// Appends the entities that the text calls by name when it is filled in, in any language.
void prose_list_names(Scope *scope, const Prose *prose, Entities *out);
void template_list_names(Scope *scope, Template template, Entities *out);
