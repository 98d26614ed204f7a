// One command being carried out.
#pragma once
#include "server/session/players.h"
#include "server/sim/actions.h"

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
  const char *answers;        // to questions about this command, a line each; may be NULL
} Turn;

// Sets the refusal, the same in every language, and returns RESULT_REFUSED.
Result turn_refuse(Turn *turn, const char *format, ...) PRINTF_LIKE(2, 3);
// Begins the step, or refuses it with the need that does not hold.
Result turn_take_step(Turn *turn, const Step *step);
// Lets this many ticks pass before the ack.
Result turn_wait(Turn *turn, Tick ticks);
// Room for a string per language; and one string as each language's.
const char **turn_strings(const Turn *turn);
const char *const *turn_everywhere(const Turn *turn, const char *string);
uint32_t turn_language_count(const Turn *turn);

// The ways of reading a command.
Result read_as_test(Turn *turn, const char *text);
Result read_as_host(Turn *turn, const char *text);
Result read_as_data(Turn *turn, const char *text);
Result read_as_player(Turn *turn, const char *text);
