// Sessions in the test's own process, driven as a game drives them.
#pragma once
#include <troupe/host.h>

#include "proto/base/buffer.h"
#include "tests/support/stage.h"

// Sets the options' files to this one.
TroupeClient *game_host(const char *yaml, TroupeHostOptions options);
// The host of a `troupe serve` that it starts on the stage.
TroupeClient *game_serve(Stage *stage, const char *yaml);
// Runs ticks of the host's session until the client has an event of that type, and of that name unless NULL.
// The host's own events are left waiting, unless it is that client.
const TroupeEvent *game_await(TroupeClient *host, TroupeClient *client, TroupeEventType type,
                              const char *name);
const TroupeEvent *game_ack(TroupeClient *host, int64_t command);
// Fails the test if the command is refused.
void game_carry_out(TroupeClient *host, int64_t command);
// Runs that many ticks, and drops the host's events.
void game_run(TroupeClient *host, int ticks);
Buffer game_save(TroupeClient *host);
// The output of `troupe ARGUMENTS`, which must succeed.
Buffer program_output(const char *format, ...) PRINTF_LIKE(1, 2);
