// The world's own verbs.
#pragma once
#include "server/session/commands/steps.h"

// A longer command is not read as a verb, as the ways to lay it over one grow too fast.
enum { MOST_VERB_WORDS = 24 };

// RESULT_NOT_MINE if no verb fits. The turn then has a refusal if one would have, but for a thing that it
// names.
// If `unfinished`, the words may end before the verb does, as `take` does: the rest is filled in or asked
// for.
Result verbs_read(Turn *turn, Words words, bool unfinished);
// Appends whole commands for the steps that the player could take now, as far as they can tell: the first few
// of each action. With `with_patterns`, the verb with its parameters' names stands for the rest.
void verbs_suggest(const Turn *turn, uint32_t language, bool with_patterns, Suggestions *out);
// Appends the first few steps that the player could take now, as far as they can tell, with the values that
// are `named`. Returns whether there may be more.
bool verbs_find_steps(const Turn *turn, const Action *action, const ValueList *named, StepArray *out);
// What the player would type for the step; NULL if its action has no verb.
const char *verbs_spell_out(const Turn *turn, const Step *step);
// Appends each verb with its parameters' names, such as `go to ROOM`.
void verbs_list(const Turn *turn, uint32_t language, Suggestions *out);
// Appends it unless it is there already.
void suggestions_add(Suggestions *suggestions, const char *command);
// Whether one of the player's verbs, in any language, begins with this word.
bool verbs_begin_with(const Turn *turn, const char *word);
