// A live session with its clock, its recording and its listener, on a libuv loop that the caller runs.
#pragma once
#include <stdio.h>

#include "proto/base/log.h"
#include "server/host/watcher.h"
#include "server/net/server.h"

typedef struct Host Host;

// Whatever these point to must outlive the host.
typedef struct HostOptions {
  const char *world_path;     // what `reload` reads; NULL if the world comes from elsewhere
  FileWatcher *watcher;       // is told which files each reload read; may be NULL
  const char *recording_path; // NULL records nothing
  Tick kept;                  // how many ticks of history the recording keeps; 0 keeps all
  uint32_t threads;
  uint64_t seed; // of a new session

  bool resumes;           // go on with a session of the recording, and do not start a new one
  int64_t session_number; // which one; 0 is the latest
  bool accepts_losses;    // resume even if the given world drops played data

  bool starts_paused;
  // With `server.shares_process`, time passes only in host_advance.
  ServerOptions server;
  Log *log;                                   // for warnings, and the reasons why a reload was refused
  void (*reloaded)(void *context, Tick tick); // may be NULL
  void *context;
} HostOptions;

// Starts or resumes the session, listens, and starts the clock. Call it before adding other handles to the
// loop. It owns `world` even if it fails; NULL resumes under the recorded world.
Host *host_open(uv_loop_t *loop, World *world, const HostOptions *options, Error *error);
Server *host_server(const Host *host);
Tick host_tick(const Host *host);
// Pauses the session until host_release. That resumes it, unless it was paused already, or a host has since
// said `pause`, `step` or `resume`.
void host_hold(Host *host);
void host_release(Host *host);
// Lets that much of the game's time pass, and returns how many ticks that ran.
uint32_t host_advance(Host *host, double seconds);
// Whether writes that are given now should reach the session before that call: it may run a tick, or another
// host may step the paused session.
bool host_wants_writes(const Host *host, double seconds);
// Runs a last tick if writes are waiting for one, since they have been acknowledged. Closing does that too.
void host_finish_writes(Host *host);
// Whether the recording has, after which no tick runs. Closing says why.
bool host_has_failed(const Host *host);
// Begins to carry the session over to the files at `world_path`, and returns at once. If that fails or would
// lose played data, nothing changes, and the log says why.
void host_reload(Host *host);
// Stores a last keyframe, sends the last acks, runs the loop until all clients are closed, and frees the
// host. Close your own handles first. False if the recording failed, which also stops the loop when it
// happens.
bool host_close(Host *host, Error *error);
