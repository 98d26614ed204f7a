// A seat is a player's name or a host's token. It outlasts connections, and sees that each of its
// commands is carried out once and acknowledged.
#pragma once
#include "server/net/client.h"

typedef enum Progress { TICKET_QUEUED, TICKET_RUNNING, TICKET_UNSTORED, TICKET_ACKNOWLEDGED } Progress;

typedef struct Ticket {
  int64_t id;
  Progress progress;
  char *text;     // while it is queued
  uint32_t stake; // while it is running: the bytes that its refusal would take in the recording
  Buffer ack;     // a whole frame, once there is one
} Ticket;

struct Seat {
  char *name; // "host" for a host
  char *key;  // what it is found by
  // Hosts share one name in the session, so this goes above the low 32 bits of their commands' ids.
  int64_t sender;
  char token_hash[TOKEN_HASH_LENGTH + 1]; // empty if no one has claimed the name
  bool banned;
  Client *client;

  bool present;    // as far as the session knows
  bool newcomer;   // the session has not heard of its latest connection
  bool called_off; // the session is to drop what it has of its commands
  bool listed;     // in `busy`
  uint32_t language;
  int64_t last_id;
  ARRAY(Ticket) tickets; // by id: those that are open, and the latest of the others
  uint32_t open;
  uint32_t queued;
  Rate commands;
  Rate chat;
  Rate refusals;
  uint32_t stakes; // of all its tickets

  Backlog recent; // lines that a dead connection may have swallowed
  uint64_t vacated_at;
};

typedef struct Unstored {
  Seat *seat;
  int64_t id;
  Tick tick;
} Unstored;

typedef struct Departure {
  Seat *seat;
  uint64_t at;
} Departure;

typedef struct Seats {
  Names by_key;
  ARRAY(Seat *) busy; // have something to tell the session, in order of arrival
  ARRAY(Seat *) banned;
  ARRAY(Unstored) unstored;
  ARRAY(Departure) departures; // the oldest first
  ARRAY(Command) taken;
  Arena taken_texts;
} Seats;

enum { SENDER_SHIFT = 32, SENDER_BITS = 20 };

// Names that differ only in letter case or normal form are the same.
Seat *seat_of_player(Server *server, const char *name, bool create);
Seat *seat_of_host(Server *server, int64_t sender);
void seat_set_banned(Server *server, Seat *seat, bool banned);
void seat_keep_claim(Server *server, const Seat *seat);
// Puts out whoever sat there.
void seat_take(Seat *seat, Client *client);
void seat_vacate(Client *client);
// Has server_take_commands look at the seat.
void seat_stir(Server *server, Seat *seat);
// Gives a seat to each player whom the session holds to be present, so that they can be seen off.
void seats_find_present(Server *server);
// Lets go of the acks and lines that were kept for those who have not come back in time.
void seats_tidy(Seats *seats, uint64_t now);
void seats_free(Seats *seats);

// Refuses the commands that have not been carried out, so that a player who is put out leaves at once.
void seat_call_off(Server *server, Seat *seat);
// Holds the frame's acks back until server_stored.
void seats_note_acks(Server *server, const Frame *frame);
// The server's own commands for a host, and the feed's.
Verdict host_control(Client *client, const char *text, Error *error);
