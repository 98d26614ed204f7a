// What a player says to a dialogue: `next`, a number, and `choose`.
#pragma once
#include "server/session/commands/turn.h"

Result answer_next(Turn *turn);
// `which` is a choice's name or number.
Result answer_choose(Turn *turn, const char *which);
// RESULT_NOT_MINE unless the words are one number.
Result answer_by_number(Turn *turn, Words words);
// Picks the choice that has these very words, or else gives `otherwise`.
Result answer_by_words(Turn *turn, Words words, Result otherwise);
// Adds the numbers of the choices on offer, and `next` if a line waits for it.
void answers_suggest(const Turn *turn, Suggestions *out);
