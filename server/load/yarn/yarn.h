// Reads Yarn Spinner's language. Each step belongs to one of the loader's:
//
//   read_yarn            parses a file (statements.c, texts.c, expressions.c), and notes which values must
//                        be of one type (types.c)
//   yarn_document        gives the nodes and their headers as a `dialogue` map, to merge with the YAML
//   declare_story        makes a field of each variable that the world does not have already (variables.c)
//   settle_yarn_types    gives those fields their types and first values
//   read_yarn_code       compiles a node into instructions (code.c, values.c, functions.c)
//   advise_on_yarn       warns of likely mistakes (advice.c, command_advice.c, variable_advice.c)
#pragma once
#include "server/load/compile/compile.h"

// A line or an option, as its writer and its translators see it.
typedef struct YarnLine {
  const char *id;      // its `#line:` tag; without one, its node's name and a hash of its text
  const char *source;  // with its speaker's name, markup and `{expressions}`, but no condition or hashtags
  const char *speaker; // as written; NULL if it names none
  const char *node;
  bool is_option;
  Place place;
  // By language, in Yarn's syntax; NULL while it has none. A missing one falls back.
  const Node **translations;
} YarnLine;
typedef LIST(YarnLine *const) YarnLines;

void read_yarn(Loader *loader, const Source *source);
// NULL if there are no nodes.
Node *yarn_document(Loader *loader);
// All but shadow lines, in the order of the files. Translations may be set until dialogues are compiled.
YarnLines yarn_lines(const Loader *loader);
// The `<<troupe …>>` commands, of which only `source` and `place` are set.
YarnLines yarn_effects(const Loader *loader);
// What one of those holds, as a list.
Node *yarn_effect_list(Loader *loader, const YarnLine *command);
// For the world's kind and the player's; it leaves others alone.
void declare_story(Loader *loader, Kind *kind);
void settle_yarn_types(Loader *loader);

// Fills the world's `speakers_by_name`, once its entities are compiled.
void list_speakers(Loader *loader);
bool is_yarn_node(const Loader *loader, const char *name);
// Declares the variable for the player whose story it is, after the dialogue's parameters.
void enter_yarn_node(Loader *loader, Dialogue *dialogue);
// Appends the node's instructions, and sets the dialogue's lines.
void read_yarn_code(Loader *loader, Dialogue *dialogue, InstructionArray *code);
// A list of the names of the YAML dialogues that follow this node as if by `then`. NULL if it is no node.
const Node *yarn_sequels(Loader *loader, const char *name);
// Also after errors, since a misspelt `<<if>>` or a missing `===` may be their cause.
void advise_on_yarn(Loader *loader);
void yarn_free(Yarn *yarn);
