// The inside of a Server, which its parts share.
#pragma once
#include "server/net/seats.h"

// A tick's events for the host or for spectators, in one language.
typedef struct SharedEvents {
  uint64_t generation;
  PackedEvents events;
} SharedEvents;

// One frame in `outgoing`.
typedef struct OutgoingFrame {
  Client *client;
  size_t offset;
  size_t size;
  size_t sent; // by a worker
} OutgoingFrame;

struct Server {
  uv_loop_t *loop;
  uv_timer_t heartbeat;
  uv_idle_t answering; // runs while questions wait
  Feed feed;
  Listener *listener;
  Credentials credentials;
  ServerLink link; // without a key
  bool keyed;      // players and spectators need the key

  ARRAY(Client *) clients;
  ARRAY(Client *) askers; // those with questions, in the order of their turns
  uint64_t client_serial;
  uint64_t last_client_at;
  const char *given_host_key; // admits hosts in place of the one in `credentials`; or NULL
  Seats seats;

  Tick tick;
  uint32_t loads; // of saves, each of which went back to another tick
  Playback playback;
  char *file_problems; // NULL if hosts are not told of the files
  Scene scene;
  uint64_t broadcasts;
  ARRAY(SharedEvents) shared_events; // by language, then SharedViewType
  Map viewers;                       // by player: 1 + the index of the first client with that view

  Arena scratch;   // emptied for each message
  Buffer outgoing; // frames that are about to be written
  ARRAY(OutgoingFrame) outgoing_frames;
  Buffer own_patch;
  Buffer event;

  uint64_t bytes_sent;
  uint64_t bytes_received;
  uint64_t refusals;
  uint64_t skips; // of clients that fell behind
};

static inline const Session *server_session(const Server *server) {
  return server->feed.session ? server->feed.session(server->feed.context) : NULL;
}

// Whether the key admits a client in that role.
bool server_admits(const Server *server, const char *key, Role role);
const char *server_key(const Server *server, Role role);
void send_status(Client *client);
// The listener's handler for HTTP.
void respond_with_page(void *context, const HttpRequest *request, HttpResponse *response);
