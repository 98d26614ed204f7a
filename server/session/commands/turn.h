// One command being carried out.
#pragma once
#include "server/actions/actions.h"
#include "server/perception/perception.h"
#include "server/session/commands/words.h"
#include "server/session/players.h"

typedef enum Result {
  RESULT_DONE,
  RESULT_REFUSED,
  RESULT_INVALID,  // a host's or script's command that cannot be read
  RESULT_WAITING,  // for what the seat says; or if that is WAITING_TO_BEGIN, to be tried again
  RESULT_DEFERRED, // to the end of the tick, without holding up the queue
  RESULT_NOT_MINE, // the next way of reading it may understand it
} Result;

typedef struct Turn {
  Session *session;
  Sim *sim;
  Seat *seat;
  Entity player;
  Arena *arena;               // this tick's
  const char *const *refusal; // a string per language
  bool asks;                  // the refusal is a question
  LIST(const Words) answers;  // to questions about this command
  uint64_t work;              // that reading it took
  Entity spawned;             // by the host's `spawn`
  // These are set while a player's command is read.
  const Command *command;
  Knowledge *knowledge;
  Names *phrases; // what things_named has found
} Turn;

// For working out what the knowledge's player could do. Its seat is NULL if there is no such player.
Turn turn_for_question(const Session *session, Knowledge *knowledge, Arena *arena);
// These set the refusal, translated if it is one of the engine's phrases, and return RESULT_REFUSED.
Result turn_refuse_about(Turn *turn, const char *phrase, const char *what);
Result turn_refuse(Turn *turn, const char *format, ...) PRINTF_LIKE(2, 3);
// Begins the step, or refuses it with the need that does not hold.
Result turn_take_step(Turn *turn, const Step *step);
// Lets this many ticks pass before the ack.
Result turn_wait(Turn *turn, Tick ticks);
// Room for a string per language.
const char **turn_strings(const Turn *turn);
uint32_t turn_language_count(const Turn *turn);
// One of the engine's phrases in the player's language; and the rest of a command that has it, or
// NULL if it is not there or is not translated.
const char *turn_phrase(const Turn *turn, const char *english);
const char *turn_after_phrase(const Turn *turn, const char *text, const char *english);

// A built-in command with its object: in its blank, or else after a space.
const char *turn_command_with(const Turn *turn, const char *command, const char *object);

// What a player says by this command, if it is the built-in `say`; else NULL.
const char *chat_in(const Turn *turn, const char *text);
Result chat_say(Turn *turn, const char *words);

// Refuses unless the player is on the map and can move.
bool turn_may_walk(Turn *turn);

// For the host's commands. These two return RESULT_INVALID.
Result host_refuse_invalid(Turn *turn, const Error *error);
Result host_refuse_unknown(Turn *turn, const char *sort, const char *typed, const char *nearest);
Result host_spawn(Turn *turn, const char *rest);
Result host_remove(Turn *turn, const char *rest);

// The ways of reading a command.
Result read_as_test(Turn *turn, const char *text);
Result read_as_host(Turn *turn, const char *text);
Result read_as_data(Turn *turn, const char *text);
// The forms of `choose` that come before a world's own verbs.
Result read_as_answer(Turn *turn, const char *text);
Result read_as_player(Turn *turn, const char *text);
