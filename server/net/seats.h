// A seat is what the server keeps for one player's name, or one host's token, from one connection to the
// next. Its tickets make sure that each command is carried out once and acknowledged; see commands.c.
#pragma once
#include "server/net/client.h"

typedef enum Progress { TICKET_QUEUED, TICKET_RUNNING, TICKET_UNSTORED, TICKET_ACKNOWLEDGED } Progress;

typedef struct Ticket {
  int64_t id;
  Progress progress;
  ClientSeat *player;     // for whom the host gives it, or NULL
  char *text;             // while it is queued
  uint32_t refusal_bytes; // while it is running: the bytes that its refusal would take in the recording
  Buffer ack;             // a whole frame, once there is one
} Ticket;

struct ClientSeat {
  char *name; // "host" for a host
  char *key;  // what it is found by
  // 0 for a player. All hosts are "host" to the session, so this number tells them apart: it is put in the
  // upper 32 bits of their commands' ids.
  int64_t sender;
  char token_hash[TOKEN_HASH_LENGTH + 1]; // empty if no one has claimed the name
  bool banned;
  Client *client;

  bool present;    // as far as the session knows
  bool needs_join; // it has a new connection, for which `join` is yet to be sent
  bool needs_stop; // `stop` is yet to be sent, to drop its commands in the session
  bool listed;     // in `busy`
  bool is_held;    // its last command is in `pending`, so its client's messages are not read
  uint32_t language;
  int64_t last_id;
  ARRAY(Ticket) tickets; // by id: those that are open, and the latest of the others
  uint32_t open;
  uint32_t most_open; // at one time
  uint32_t queued;
  Rate commands;
  Rate chat;
  Rate refusals;
  uint32_t pending_refusal_bytes; // of all its tickets

  Backlog recent; // the latest lines, sent again if the connection turns out to be dead
  uint64_t vacated_at;
};

typedef struct Unstored {
  ClientSeat *seat;
  int64_t id;
  Tick tick;
} Unstored;

// A host's command that the feed is still carrying out.
typedef struct HeldCommand {
  ClientSeat *seat;
  int64_t id;
  char *text;
} HeldCommand;

typedef struct Departure {
  ClientSeat *seat;
  uint64_t at;
} Departure;

typedef struct Seats {
  Names by_key;
  ARRAY(ClientSeat *) busy; // those with something to send to the session, in order of arrival
  ARRAY(ClientSeat *) banned;
  ARRAY(Unstored) unstored;
  ARRAY(HeldCommand) pending;  // the oldest first
  ARRAY(Departure) departures; // the oldest first
  ARRAY(Command) taken;
  Arena taken_texts;
} Seats;

enum { SENDER_SHIFT = 32, SENDER_BITS = 20 };

// In place of a token's hash, for a player whom the host has joined. Only the host makes that player leave.
#define CLAIMED_BY_HOST "host"

static inline bool seat_is_kept_for_host(const ClientSeat *seat) {
  return strcmp(seat->token_hash, CLAIMED_BY_HOST) == 0;
}

// Names that differ only in letter case or normal form are the same.
ClientSeat *seat_of_player(Server *server, const char *name, bool create);
ClientSeat *seat_of_host(Server *server, int64_t sender);
void seat_set_banned(Server *server, ClientSeat *seat, bool banned);
void seat_keep_claim(Server *server, const ClientSeat *seat);
// Disconnects any client that had the seat before.
void seat_take(ClientSeat *seat, Client *client);
void seat_vacate(Client *client);
// Puts the seat in `busy`, where server_take_commands looks, and wakes the feed.
void seat_mark_busy(Server *server, ClientSeat *seat);
// After resuming, makes a seat for each player in the session, so that those who do not reconnect are made to
// leave.
void seats_find_present(Server *server);
// The seats' part of server_note_load.
void seats_start_over(Server *server);
// Frees the acks and lines that were kept for clients who have not reconnected in time.
void seats_tidy(Seats *seats, uint64_t now);
void seats_free(Seats *seats);

// Refuses the seat's queued commands, so that a player who is kicked or banned leaves at once.
void seat_cancel_commands(Server *server, ClientSeat *seat);
// Refuses all that have no ack, for the session that they were given to is gone.
void seat_refuse_open_commands(Server *server, ClientSeat *seat);
// Reads what follows the host's `as`, and leaves the player's command in `text`. NULL if it is refused.
ClientSeat *proxy_read(Server *server, const char **text, Error *error);
// Holds the frame's acks back until server_stored.
void seats_note_acks(Server *server, const Frame *frame);
// Runs a host's command if it belongs to the server or the feed. VERDICT_NOT_MINE leaves it to the session.
Verdict host_control(Client *client, const char *text, Error *error);
