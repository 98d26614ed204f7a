// The commands that only tell the player something.
#pragma once
#include "server/session/commands/things.h"

// Whether the player could try to talk to it, as far as they can tell.
bool seems_to_talk(const Turn *turn, Entity thing);
Result look_around(Turn *turn);
Result look_at(Turn *turn, Entity thing);
Result look_at_inventory(Turn *turn);
// Whether the player's kind `remembers`. If not, `journal` is no command.
bool keeps_journal(const Turn *turn);
Result look_at_journal(Turn *turn);
// `built_in` lists the commands that every world has, and is freed.
Result look_for_help(Turn *turn, Suggestions *built_in);
// What the player could do here and now, beside looking. See verbs_suggest.
void list_deeds(const Turn *turn, uint32_t language, bool with_patterns, Suggestions *out);
