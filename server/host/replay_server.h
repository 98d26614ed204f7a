// Plays a recording to any number of clients, with the host's pause, step, speed, seek and next. It follows a
// session that is still being recorded.
#pragma once
#include "server/net/server.h"
#include "server/record/file/catalog.h"

typedef struct ReplayServer ReplayServer;

// Listens, paused at the tick `start`. Call it before adding other handles to the loop. The recording and
// what the options point to must outlive it.
ReplayServer *replay_server_open(uv_loop_t *loop, Recording *recording, Tick start,
                                 const ServerOptions *options, Error *error);
// Has it start to play when the first client joins.
void replay_server_autoplay(ReplayServer *replayer);
const Server *replay_server_listener(const ReplayServer *replayer);
// Runs the loop until all clients are closed, and frees it. Close your own handles first. False if the
// recording could not be read, which also stops the loop when it happens.
bool replay_server_close(ReplayServer *replayer, Error *error);
