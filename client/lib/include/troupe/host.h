// A session inside the game's own process. It is in libtroupe, which has all of <troupe/client.h> too.
//
//   TroupeClient *host = troupe_host(&(TroupeHostOptions){.world = "npcs/"});
//   TroupeClient *ann = troupe_join(host, &(TroupeOptions){.name = "ann"});
//   while (running) {
//     troupe_set_positions(host, pos, guards, positions, count);
//     troupe_advance(host, seconds);
//     for (const TroupeEvent *event; (event = troupe_poll(host));)
//       handle(event);
//   }
//
// The session runs inside the calls to its clients, so use all of one session's from one thread at a time.
// Several sessions can run side by side.
#ifndef TROUPE_HOST_H
#define TROUPE_HOST_H

#include <troupe/client.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct TroupeFile {
  const char *path; // inside the world's folder, such as "town/inn.yaml"
  const void *data;
  size_t size;
} TroupeFile;

// All that is zero has its default. Nothing that these point to is needed after troupe_host.
typedef struct TroupeHostOptions {
  const char *world;       // a folder or a file
  const TroupeFile *files; // or else the files of such a folder, in memory
  size_t file_count;
  uint64_t seed;    // 0 for a random one
  uint32_t threads; // that share a tick's work, counting the caller's; 0 for that one alone
  bool paused;      // from the start

  const char *language; // this and the next are as in TroupeOptions
  bool events_only;

  const char *recording; // the SQLite file to add the session to; NULL records nothing
  uint32_t keep_seconds; // of history; 0 keeps all
  // Go on with its latest session. With `world` or `files`, do so under those, or begin if there is no file.
  bool resume;
  bool accept_losses; // even if that drops played data

  const char *listen;      // HOST:PORT, for friends and the browser viewer; NULL opens no socket
  const char *public_name; // this and the rest are as the options of `troupe serve`
  const char *certificate;
  const char *private_key;
  uint32_t max_clients; // 0 for 64
} TroupeHostOptions;

// Starts a session and returns its host, which is online and has its mirror. It never returns NULL: a failure
// arrives as TROUPE_ENDED, and is in troupe_status at once. All of a world's errors go to the log.
// troupe_close ends the session, and with it the other clients, which must still be closed.
TroupeClient *troupe_host(const TroupeHostOptions *options);

// The link with which others join in that role, or "" without `listen`.
const char *troupe_link(TroupeClient *host, TroupeRole role, bool for_browser);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
