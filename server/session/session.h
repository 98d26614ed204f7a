// One tick: (state, commands) → (state, changes, events). Hosting, `run`, `--verify`, `why` and
// `fork` are all this function, with different sources and sinks.
#pragma once
#include <jansson.h>

#include "proto/model/frame.h"
#include "server/session/commands/writes.h"
#include "server/sim/wakeups.h"
#include "server/systems/systems.h"

typedef struct Players Players;

enum { MAX_COMMAND_BYTES = 2000, MAX_NAME_LENGTH = 32, MAX_QUEUED_COMMANDS = 10000 };

// An ack has `invalid` if a host's or script's command could not be read, and `who` if its player has no
// entity to be its actor.

// Everything that comes from outside, and all that a recording needs in order to simulate again.
typedef struct Command {
  const char *who; // a player's name, or "host"
  // What was typed. `join`, `join LANGUAGE` and `leave` come and go, and `until` and `expect` test a
  // condition, but only if `trusted`. A command as data is `do ACTION {"parameter": value}`.
  const char *text;
  int64_t id;   // the sender's own number, given back in the ack
  bool trusted; // from a script or the server itself, not from a client
  // It begins at once or is refused. If it is refused without a trace, its ack has `unrecorded`, and the
  // session goes on as if it had never been given; otherwise it does what it would have without this flag.
  bool expendable;
  Tick arrived; // set by the session
} Command;

typedef enum Phase {
  PHASE_COMMANDS,
  PHASE_ACTIONS,
  PHASE_MOVEMENT,
  PHASE_STORY,
  PHASE_AGENTS,
  PHASE_PERCEPTION,
  PHASE_COUNT,
} Phase;

typedef struct Session {
  Sim *sim; // its tick is the last one simulated: -1 at first
  Players *players;
  HostWrites writes;
  // If set, called as each phase ends, so that whoever has a clock can time them.
  void (*phase_ended)(void *context, Phase phase);
  void *phase_context;
} Session;

// The world must outlive it. Tick 0 makes the entities, unless a state was restored first.
Session *session_new(const World *world, uint64_t seed, uint32_t threads);
void session_free(Session *session);

// Simulates the next tick, beginning with the writes that wait, and then these commands, which it copies.
// Every command gets one ack, in this tick or a later one, but for a trusted `join` or `leave` without a
// sender.
Frame session_tick(Session *session, const Command *commands, uint32_t count);
// False while a world with `clock: turns` has no command to carry out: its host then ticks only
// when one arrives.
bool session_wants_tick(const Session *session);
const char *phase_name(Phase phase);
// Whether it is a trusted `join` or `leave`.
bool command_comes_or_goes(const Command *command);
// If the text begins with this word, in any letter case: the rest, without leading spaces. Else NULL.
const char *command_after(const char *text, const char *word);
// The same for a phrase that a world has translated: it may be several words, or have a blank for the rest.
const char *command_in_phrase(Arena *arena, const char *text, const char *phrase);

// Whether a player may be called this, or why not. The player's entity has exactly that name.
bool session_accepts_name(const Session *session, const char *name, Error *error);
// Whether that player is in the world, is not away, and plays in that language, as `join` would leave them.
bool session_has_joined(const Session *session, const char *name, uint32_t language);
// Whole commands that this player could type now, for completion and buttons. Changes nothing.
typedef ARRAY(const char *) Suggestions;
void session_suggest(const Session *session, Entity player, Arena *arena, Suggestions *out);
// The answers to the questions `offers` and `sight` of docs/protocol.md. They change nothing either.
json_t *session_offers(const Session *session, Entity player, Entity thing, Arena *arena);
json_t *session_sight(const Session *session, Entity player);
// The highest id that a tick has taken in from a player or the host, acknowledged or not, among those whose
// upper 32 bits are `sender`: several hosts tell their commands apart by those, for whomever they give them.
int64_t session_last_command(const Session *session, const char *who, int64_t sender);
// Whether that command was taken in and has no ack yet.
bool session_command_pending(const Session *session, const char *who, int64_t id);
// What `expect CONDITION` does at the end of a tick: fails with STATUS_NO, or with bad input.
bool session_expect(const Session *session, const char *who, const char *condition, Error *error);

// Reads an entity as a host names it: `ann`, `"Ann Lee"` or `@17`. A bare name ends at one of `ends`. Gives
// the name, or an id that nothing has as it is written, and moves `text` past it and any blanks.
const char *command_take_name(const State *state, const char **text, const char *ends, Arena *arena);

// For a session that is loaded from a save, whose commands nobody waits for. Queues these behind its own.
void session_adopt_commands(Session *session, const Command *commands, uint32_t count);

// Queued commands and languages, for a keyframe.
void players_save(const Session *session, Buffer *out);
void players_restore(Session *session, const Packed *saved);
