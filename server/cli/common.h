// Options and output that several commands share.
#pragma once
#include "proto/base/program.h"
#include "proto/model/frame.h"
#include "server/world/world.h"

// clang-format off
#define THREADS_OPTION {"threads", "N", "how many threads simulate (default: one for each core, at most 8)"}
#define STATE_OPTIONS                                                         \
  {"dump", "FILE", "write the last state as JSON; - is standard output"},     \
  {"png", "FILE", "draw the map as it is at the end"},                        \
  {"layer", "NAME", "with --png: overlay this influence layer as a heat map"}
// clang-format on

bool option_threads(const Invocation *invocation, uint32_t *threads, Error *error);
// Refuses STATE_OPTIONS that cannot work, which is worth knowing before a long run.
bool state_options_check(const Invocation *invocation, const Schema *schema, Error *error);
// Writes what they ask for. `world` is needed only for a layer.
bool state_options_write(const Invocation *invocation, const State *state, Tick tick, const World *world,
                         Error *error);

// Prints events to standard output: in --lang if that is given, else in their listeners' if they agree.
// Start with {invocation}.
typedef struct Printer {
  const Invocation *invocation;
  Map languages; // by player, from their `join`
  bool has_checked_language;
} Printer;

void printer_print(Printer *printer, const Frame *frame);
void printer_free(Printer *printer);
