// Serves Frames to clients, whether they come from a live session or from a recording.
#pragma once
#include <uv.h>

#include "proto/wire/link.h"
#include "proto/wire/pack.h"
#include "server/net/transport/local.h"
#include "server/session/session.h"

typedef struct Server Server;

// Who owns a name.
enum { TOKEN_HASH_LENGTH = 64 };
typedef struct NameClaim {
  const char *name;
  const char *token_hash; // SHA-256 in hex, from which the token cannot be had
  bool banned;
} NameClaim;
typedef LIST(const NameClaim) NameClaims;

typedef enum Verdict { VERDICT_DONE, VERDICT_REFUSED, VERDICT_PENDING, VERDICT_NOT_MINE } Verdict;

// A question for the feed: layer, why, history, search, timeline or save. Only `layer` can be asked without
// the host's key.
typedef struct ClientQuestion {
  const char *what;
  json_t *arguments; // the whole message
  bool sees_hidden;
  Server *server;
  uint64_t asker;
} ClientQuestion;

// Where the frames come from. The server calls these on the loop's thread, between frames.
typedef struct Feed {
  void *context;
  // A host's command that is not the server's own (view, kick, ban, unban). The verb is in lower case,
  // and the argument trimmed. A refusal sets the error. What is not the feed's goes to the session.
  // After VERDICT_PENDING, that host's further messages wait for server_conclude.
  Verdict (*control)(void *context, const char *verb, const char *argument, Error *error);
  // Must lead to one server_answer, at once or later.
  void (*ask)(void *context, ClientQuestion *question);
  // The file of a sound or image, which stays valid until the next call; NULL if there is none with that
  // hash.
  const char *(*asset)(void *context, const char *hash, size_t *size);
  // May be NULL. Appends further lines for /metrics.
  void (*metrics)(void *context, Buffer *out);
  // May be NULL. A client has been welcomed.
  void (*joined)(void *context);

  // The rest are NULL for a recording.
  const Session *(*session)(void *context);
  // There is something new for server_take_commands.
  void (*commands_waiting)(void *context);
  // Stores who owns a name. It must be on disk no later than the next tick's commands.
  void (*keep_claim)(void *context, const NameClaim *claim);
  // Those of the next tick, to add to. This and the next may be NULL for a live session too.
  CellWrites *(*writes)(void *context);
  // Replaces the session with a saved one, by way of server_note_load.
  bool (*load)(void *context, ByteCursor bytes, bool accepts_losses, Error *error);
} Feed;

typedef struct ServerOptions {
  const char *listen;      // HOST:PORT; NULL serves local clients alone
  const char *public_name; // HOST, HOST:PORT or a URL for the links, or NULL
  bool tls;                // encrypt and ask for the key on loopback too
  const char *certificate; // the operator's own, as PEM files; or NULL
  const char *private_key;
  LIST(const char *const) origins; // of other pages that may connect, from origin_normalize
  TrustedProxies proxies;
  uint32_t max_clients;
  const char *secrets_path; // from server_keep_secrets, so that the old links go on working; or NULL
  const char *host_key;     // the operator's own, which no link shows; or NULL. Must outlive the server
  bool watches_files;       // hosts are then told from the start whether the world's files are good
  bool shares_process;      // with a game
} ServerOptions;

typedef struct Playback {
  bool paused;
  double speed;
  Tick first;
  Tick last; // of a recording
} Playback;

// Listens. Open it before any other handle of the loop, and call server_reset before the loop runs.
Server *server_open(uv_loop_t *loop, const ServerOptions *options, const Feed *feed, Error *error);
// Tells the clients that it is stopping. Run the loop until it ends, then free the server.
void server_close(Server *server);
void server_free(Server *server);
// Does all three. It returns only once the loop's other handles are closed too.
void server_shut_down(Server *server);
// For a client in this process, which is the game's own: it never times out, and has no limits on rates.
// Close it before the server is freed.
Connection *server_connect_locally(Server *server);
// With ServerOptions.host_key, the host's link has this in place of the key.
#define HOST_KEY_PLACEHOLDER "HOST_KEY"
ServerLink server_link(const Server *server, Role role);
// The one that it listens on, which a public link may not show.
uint16_t server_port(const Server *server);
// The loop's time at which a client was last connected; 0 if none has been.
uint64_t server_last_client_at(const Server *server);
// Writes the keys and the self-made certificate to a file that only this user can read.
bool server_keep_secrets(const Server *server, const char *path, Error *error);

// Starts from this state: at first, and after a seek or a reload. Clients get a snapshot, after the
// schema if `new_schema`. The state must stay as it is until it is next given to the server.
void server_reset(Server *server, const State *state, Tick tick, bool new_schema);
// Sends a tick, whose changes lead on from the state that the server was last given.
void server_publish(Server *server, const Frame *frame);
// Sends a tick's events alone, as after a reset to that tick.
void server_announce(Server *server, const Frame *frame);
// Sends everyone the status, with the present tick.
void server_set_playback(Server *server, Playback playback);
// Acknowledges the oldest command that Feed.control left pending. `refusal` is NULL if it was done.
void server_conclude(Server *server, const Error *refusal);
// Takes over the value, or if that is NULL sends the error. Frees the question.
void server_answer(ClientQuestion *question, json_t *value, const Error *error);
// The same for a value that is one piece of msgpack.
void server_answer_packed(ClientQuestion *question, const Buffer *value);
// Sends a `warning` event that is not part of the session, and that the caller has logged: one text to those
// with the host's key, and the other, unless it is NULL, to everyone else.
void server_warn(Server *server, const char *for_hosts, const char *for_others);

// Sends one that is not logged, to those in the host's role alone.
void server_warn_hosts(Server *server, const char *text);

// Tells hosts, also those who come later, what keeps the world's files from being loaded: a line for each
// problem, or "" if they are good.
void server_report_files(Server *server, const char *problems);

// For a live session.
typedef LIST(const Command) CommandList;
bool server_has_commands(const Server *server);
// The next tick's commands, valid until the next call.
CommandList server_take_commands(Server *server);
// Sends the acks of the ticks up to this one, which are now on disk.
void server_stored(Server *server, Tick tick);
// For a resumed session: restores a claim that Feed.keep_claim stored.
void server_restore_claim(Server *server, const NameClaim *claim);

// For saving and loading. The lists are in the arena, and point into the server.
// Those that have been given, and that the next tick would get.
CommandList server_waiting_commands(const Server *server, Arena *arena);
NameClaims server_claims(const Server *server, Arena *arena);
// Restores a claim, unless someone has that name now.
void server_offer_claim(Server *server, const NameClaim *claim);
// Call when the feed has a loaded session, and before server_reset. Refuses the commands that were given to
// the old one, has connected players join the new one, sends again what waits for an answer, and has every
// claim stored again.
void server_note_load(Server *server);
// How many there have been. Clients know a loaded session by it, so a resumed session must go on from there.
uint32_t server_loads(const Server *server);
void server_restore_loads(Server *server, uint32_t loads);
