// What the library's files share. client.c connects and polls; messages.c takes in what arrives;
// commands.c, writes.c, questions.c, audio.c and layer.c each see one kind of request through; events.c and
// entities.c are what the caller reads with.
#pragma once
#include <troupe/client.h>

#include "client/lib/storage.h"
#include "client/lib/transport.h"
#include "proto/base/rescue.h"
#include "proto/wire/cell_writes.h"
#include "proto/wire/mirror.h"

#define NEVER INT64_MAX

typedef struct ClientEvent {
  TroupeEvent shown; // first, so that the caller's pointer is one to this
  const Packed *details;
  TroupeClient *client;
} ClientEvent;

// An event that waits to be returned. Its details are in the current message, or else in `packed`.
typedef struct Notice {
  TroupeEventType type;
  int64_t id;
  bool refused;
  char *text; // owned; may be NULL
  const Packed *details;
  Buffer packed;
} Notice;

typedef struct PendingCommand {
  int64_t id;      // the caller's; 0 for writes, whose ack the caller does not see
  int64_t wire_id; // 0 until it is first sent
  Buffer body;     // its packed keys and values; if it is never sent, the start of its text
  uint32_t key_count;
  const char *problem; // why it cannot be sent, or NULL
  bool is_local;       // it is never sent: it has a problem, or is empty
  bool is_urgent;      // it does not wait for room in the window
  bool is_before_save; // nor does one that a save is to hold
  int64_t loads;       // the client's `known_loads` when it was first sent
  bool answered;
} PendingCommand;

typedef struct CommandQueue {
  ARRAY(PendingCommand) all;
  uint32_t first_open;
  uint32_t first_unsent;
  uint32_t in_flight;
  uint32_t window;
  uint32_t unsent_urgent;
  uint32_t open_writes;
  int64_t last_wire_id;
} CommandQueue;

typedef struct PendingQuestion {
  int64_t id;
  TroupeEventType answer;
  Buffer frame;
  size_t frame_start;
  char *audio;     // its hash
  Buffer gathered; // of the audio
} PendingQuestion;

typedef struct WatchedLayer {
  char *name; // NULL while none is watched
  TroupeArea wanted;
  TroupeArea held;
  ARRAY(int32_t) values;
  bool stale;
  int64_t question; // the open one, or 0
  int64_t asked_at;
} WatchedLayer;

struct TroupeClient {
  ServerLink link;
  char *name;
  char *language;
  char *token;
  bool is_hosted; // it came from troupe_join, and its link is the host's
  char *session; // as the last welcome named it; NULL before the first
  bool events_only;
  bool mark_acks;
  int give_up_ms;

  TroupeStatus status;
  Error problem;
  bool is_lost;  // memory has run out, so it can only be closed
  bool owes_end; // and TROUPE_ENDED has yet to say so
  struct addrinfo *addresses;
  const struct addrinfo *address; // the one in use
  Transport transport;
  FrameReader frames;
  bool drained; // the socket had no more at the last read
  bool idle;    // the last poll found nothing
  int64_t heard_at;
  int64_t spoke_at;
  int64_t lost_at;
  int64_t retry_at;
  uint32_t failures;     // in a row
  int32_t received_tick; // of the latest snapshot or delta; -1 before the first
  int64_t loads;         // of saves, as the server counts them
  int64_t known_loads;   // those of the session that the caller's ids belong to
  bool was_loaded;       // since the last snapshot

  msgpack_unpacked message;
  const Packed *world_events; // in the message, or NULL
  uint32_t next_world_event;
  ARRAY(Notice) notices;
  Notice notice; // the one that the caller holds
  msgpack_unpacked notice_details;
  ClientEvent event;
  Arena scratch; // for strings that last until the next poll
  Buffer title;

  Schema *schema;
  Schema *next_schema; // waits for its snapshot
  Terrain terrain;     // the schema's; without a mirror, only its size
  Mirror mirror;

  int64_t last_id;
  CommandQueue commands;
  CellWrites writes; // that are in no command yet
  Map field_numbers; // in `writes`, by TroupeFieldId
  ARRAY(PendingQuestion) questions;
  WatchedLayer layer;
};

static inline bool client_is_online(const TroupeClient *client) {
  return client->status.connection == TROUPE_ONLINE;
}

static inline Role client_wire_role(TroupeRole role) {
  return role == TROUPE_PLAYER ? ROLE_PLAYER : role == TROUPE_HOST ? ROLE_HOST : ROLE_SPECTATOR;
}

// Begins each public function that allocates. It returns `result` if memory runs out, or has before.
#define GUARD(client, result) \
  if ((client)->is_lost)      \
    return result;            \
  IF_MEMORY_RUNS_OUT() {      \
    client_lose(client);      \
    return result;            \
  }

// Without memory, it gives a stand-in that is lost.
TroupeClient *client_new(void);
bool client_is_stand_in(const TroupeClient *client);
// These allocate nothing. The first also lets go of the connection.
void client_lose(TroupeClient *client);
void client_mark_lost(TroupeClient *client);
const TroupeEvent *client_tell_loss(TroupeClient *client);

// Takes all of the options but the link, and makes up a token unless one is given.
bool client_configure(TroupeClient *client, const TroupeOptions *options, Error *error);
// Says hello to the transport's `local`, and takes in what that answers at once.
void client_dial_locally(TroupeClient *client);
// Sends what waits, without receiving.
void client_flush(TroupeClient *client, bool with_writes);
// Closes the connection, to try again later or for good.
void client_drop(TroupeClient *client, const char *reason);
void client_end(TroupeClient *client, bool refused, const char *reason);
// Begins a message with that many more keys; framing_end ends it.
size_t client_message_begin(Buffer *out, const char *type, uint32_t key_count);

void client_take_message(TroupeClient *client, const Packed *message);
void client_forget_mirror(TroupeClient *client);

// `text` may be NULL.
void client_notify(TroupeClient *client, TroupeEventType type, int64_t id, bool ok, const char *text);
const TroupeEvent *client_next_event(TroupeClient *client);
bool client_has_event(const TroupeClient *client);
void client_free_events(TroupeClient *client);

// These two return the caller's id.
int64_t commands_add(TroupeClient *client, PendingCommand pending);
// For one that cannot be sent. The problem must be a literal.
int64_t commands_refuse(TroupeClient *client, const char *wording, const char *problem);
void commands_resend(TroupeClient *client);
// Lets all that wait for room in the window go ahead.
void commands_send_before_save(TroupeClient *client);
// The caller is being told of a load, so all that it has given until now was meant for the session before.
void commands_note_load(TroupeClient *client);
// Refuses all that have no ack, since they were meant for another session.
void commands_abandon(TroupeClient *client);
void commands_take_ack(TroupeClient *client, const Packed *ack);
// The caller's id of an unanswered command, or 0.
int64_t commands_id_of(const CommandQueue *commands, int64_t wire_id);
void commands_free(CommandQueue *commands);

// Makes a command of the writes so far, as must be done before any other command, to keep their order.
void writes_seal(TroupeClient *client);
void writes_seal_if_room(TroupeClient *client);
// NULL if troupe_field_id never gave that.
const char *writes_field_name(const TroupeClient *client, TroupeFieldId field);
void writes_warn(TroupeClient *client, const char *text);
// Takes NULL. False if its text is not UTF-8.
bool datum_of_input(const TroupeInput *input, Datum *datum);

// Returns the question, valid until the next is added, with its frame begun. Pack that many more keys
// into the frame, and call question_send.
PendingQuestion *question_begin(TroupeClient *client, int64_t id, TroupeEventType answer, const char *what,
                                uint32_t key_count);
int64_t question_send(TroupeClient *client, PendingQuestion *question);
void questions_resend(TroupeClient *client);
void questions_take_answer(TroupeClient *client, const Packed *answer);
void question_free(PendingQuestion *question);

void audio_take_part(TroupeClient *client, PendingQuestion *question, const Packed *part);

void watched_layer_take(TroupeClient *client, int64_t question, const Packed *rectangle, const char *refusal);
int64_t watched_layer_due(const WatchedLayer *layer);
void watched_layer_ask(TroupeClient *client, int64_t now);
