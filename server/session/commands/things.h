// The things that a player can name, and what to call them.
#pragma once
#include "server/session/commands/turn.h"
#include "server/session/commands/words.h"

typedef ARRAY(Value) Values;

Acquaintance acquaintance_of(const Turn *turn, Entity entity);
// Appends those of a kind that the player knows at least that well: at most `limit`, the nearest first.
void things_known(const Turn *turn, const Kind *kind, Acquaintance least, uint32_t limit, Values *out);
// Appends those of the known that the words name best, in any language, the nearest first.
void things_named(const Turn *turn, const Kind *kind, Words words, Values *out);
// Whether a player could not tell them apart by name, so that the nearest will do.
bool things_are_alike(const Turn *turn, Entity a, Entity b);
bool value_is_named(const Turn *turn, ValueType type, Value value, Words words);
// Appends what a player reads for a value or, `as_typed`, would type for it.
void thing_show(Buffer *out, const Turn *turn, ValueType type, Value value, uint32_t language, bool as_typed);
// Refuses with "Which do you mean: …?", and lets the next command answer.
Result things_ask_which(Turn *turn, ValueType type, const Values *values);
