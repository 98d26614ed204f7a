// The things that a player can name, and what to call them.
#pragma once

#include "server/session/commands/turn.h"
#include "server/session/commands/words.h"

typedef LIST(const Value) ValueList;

// A Match, raised above all others if it is in the player's language or the first. 0 is none.
typedef uint32_t MatchRank;

// A question lists so many things, and then says that there are more.
enum { MOST_LISTED = 8 };

// Those of a kind that the player knows and that the words name best, in any language: the nearest first,
// and last those known only by name. They last as long as the turn.
ValueList things_named(const Turn *turn, const Kind *kind, Words words);
// How well the words name one of those.
MatchRank thing_match(const Turn *turn, Entity thing, Words typed);
// How well the words name a word of a list: by its name, or by its label in any language.
MatchRank word_match(const Turn *turn, Type type, Value word, Words typed, Match least);
// Whether a player could tell it from each of the others by name. Of those that are alike, the nearest will
// do.
bool thing_differs_from_all(const Turn *turn, ValueType type, Value value, const Values *others);
// Keeps those values that the player's answers to "Which do you mean?" name. An answer that fits none is
// ignored.
void things_narrow(const Turn *turn, Type type, Values *values);

// Appends what a player reads for a value or, `as_typed`, would type for it.
void thing_show(Buffer *out, const Turn *turn, Type type, Value value, uint32_t language, bool as_typed);
// Appends a built-in command, such as "talk to", with the thing that it is done to.
void thing_show_command(Buffer *out, const Turn *turn, const char *english, Entity thing, uint32_t language);
// Refuses with "Which do you mean: …?", and lets the next command answer.
Result things_ask_which(Turn *turn, Type type, const Values *values);
