// The players and the host, each with the commands that they have given and that are not yet over.
#pragma once
#include "server/session/commands/lexicon.h"
#include "server/session/session.h"

// What the first command of a queue is waiting for.
typedef enum Waiting {
  WAITING_TO_BEGIN,
  WAITING_FOR_STEP,
  WAITING_FOR_TIME,
  WAITING_FOR_SILENCE, // under `clock: turns`, a turn lasts until what it set off has been said
  WAITING_FOR_WALK,
  LAST_WAITING = WAITING_FOR_WALK,
} Waiting;

typedef struct Seat {
  char *name;
  uint32_t language;
  ARRAY(Command) queue; // owns the texts; those before `first` are over
  uint32_t first;
  Waiting waiting;
  Tick until;
  bool is_busy;
  bool was_held;    // in this tick, as all the work for commands was spent
  int64_t paid_off; // all its work so far, were it spread out at an even share of each tick
  char *question;   // a command that was too vague, which the next may answer
  char *answers;
  ARRAY(int64_t) last_ids; // one for each sender
} Seat;

typedef struct ScriptExpectation {
  Seat *seat;
  Command command;
} ScriptExpectation;

struct Players {
  ARRAY(Seat *) seats; // [0] is the host's
  Names by_name;
  Lexicon *lexicon;
  ARRAY(Seat *) busy;                    // those with commands, the longest waiting first
  ARRAY(ScriptExpectation) expectations; // to check when this tick ends
  uint64_t work;                         // on this tick's commands
  uint64_t spare_work; // on those that were refused without a trace, which must not hold up others
};

Players *players_new(void);
void players_free(Players *players);
// Makes one if there is none.
Seat *players_seat(Players *players, const char *name);

static inline bool seat_is_host(const Session *session, const Seat *seat) {
  return seat == session->players->seats.items[0];
}

// The entity that a name plays, or NONE.
Entity player_named(const Sim *sim, const char *name);
// So that the command is not carried out again if it is sent again.
void seat_note_id(Seat *seat, int64_t id);
// Copies the command to the end of the queue.
void seat_enqueue(Players *players, Seat *seat, Command command);
void seat_forget_question(Seat *seat);
bool seat_join(Session *session, Seat *seat, Error *error);
void seat_leave(Session *session, const Seat *seat);
// Gives an event to spectators, and to the players who see this one.
void player_announce(Sim *sim, Event *event);

// The first and last phases of a tick.
void commands_advance(Session *session, const Command *commands, uint32_t count);
void commands_conclude(Session *session);
