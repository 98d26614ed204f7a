#include "server/session/players.h"

#include <strings.h>

#include "proto/base/unicode.h"
#include "server/dialogue/dialogue.h"
#include "server/perception/perception.h"
#include "server/sim/presence.h"
#include "server/space/space.h"

Players *players_new(void) {
  Players *players = NEW(Players);
  players->lexicon = lexicon_new();
  players_seat(players, "host");
  return players;
}

void players_free(Players *players) {
  EACH(item, players->seats) {
    Seat *seat = *item;
    for (uint32_t i = seat->first; i < seat->queue.count; i++)
      free((char *)seat->queue.items[i].text);
    seat_forget_question(seat);
    ARRAY_FREE(seat->queue);
    ARRAY_FREE(seat->last_ids);
    free(seat->name);
    free(seat);
  }
  ARRAY_FREE(players->seats);
  ARRAY_FREE(players->busy);
  ARRAY_FREE(players->expectations);
  names_free(&players->by_name);
  lexicon_free(players->lexicon);
  free(players);
}

Seat *players_seat(Players *players, const char *name) {
  Seat *seat = names_get(&players->by_name, name);
  if (!seat) {
    seat = NEW(Seat);
    seat->name = string_copy(name);
    ARRAY_PUSH(players->seats, seat);
    names_put(&players->by_name, seat->name, seat);
  }
  return seat;
}

Entity player_named(const Sim *sim, const char *name) {
  Entity entity = state_find(sim->state, name);
  return state_builtin(sim->state, entity, FIELD_IS_PLAYER) ? entity : NONE;
}

bool session_has_joined(const Session *session, const char *name, uint32_t language) {
  Entity player = player_named(session->sim, name);
  const Seat *seat = names_get(&session->players->by_name, name);
  return player && !state_builtin(session->sim->state, player, FIELD_AWAY) && seat &&
         seat->language == language;
}

static int64_t *last_id_of(const Seat *seat, int64_t sender) {
  EACH(id, seat->last_ids)
    if (*id >> 32 == sender)
      return id;
  return NULL;
}

void seat_note_id(Seat *seat, int64_t id) {
  int64_t *last = last_id_of(seat, id >> 32);
  if (last)
    *last = GREATER(*last, id);
  else
    ARRAY_PUSH(seat->last_ids, id);
}

void seat_enqueue(Players *players, Seat *seat, Command command) {
  command.who = seat->name;
  command.expendable = false;
  command.text = string_copy(command.text);
  ARRAY_PUSH(seat->queue, command);
  if (!seat->is_busy)
    ARRAY_PUSH(players->busy, seat);
  seat->is_busy = true;
  seat_note_id(seat, command.id);
}

typedef LIST(Seat *const) SeatList;

// Where a sender's commands may be: a host also gives them for players. `own` holds the seat of `who`.
static SeatList seats_of_sender(const Session *session, const char *who, int64_t sender, Seat **own) {
  *own = names_get(&session->players->by_name, who);
  return sender ? (SeatList){session->players->seats.items, session->players->seats.count}
                : (SeatList){own, *own != NULL};
}

int64_t session_last_command(const Session *session, const char *who, int64_t sender) {
  Seat *own;
  SeatList seats = seats_of_sender(session, who, sender, &own);
  int64_t highest = 0;
  EACH(seat, seats) {
    const int64_t *last = last_id_of(*seat, sender);
    highest = last ? GREATER(highest, *last) : highest;
  }
  return highest;
}

bool session_command_pending(const Session *session, const char *who, int64_t id) {
  Seat *own;
  SeatList seats = seats_of_sender(session, who, id >> 32, &own);
  EACH(seat, seats)
    for (uint32_t i = (*seat)->first; i < (*seat)->queue.count; i++)
      if ((*seat)->queue.items[i].id == id)
        return true;
  return false;
}

void session_adopt_commands(Session *session, const Command *commands, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    Command command = commands[i];
    command.arrived = session->sim->tick + 1;
    seat_enqueue(session->players, players_seat(session->players, command.who), command);
  }
  EACH(seat, session->players->seats) {
    (*seat)->last_ids.count = 0;
    EACH(command, (*seat)->queue)
      command->id = 0;
  }
}

void seat_forget_question(Seat *seat) {
  free(seat->question);
  free(seat->answers);
  seat->question = seat->answers = NULL;
}

static bool is_readable_name(const char *name) {
  Buffer printable = {0};
  unicode_printable(&printable, name);
  size_t size = strlen(name);
  bool readable =
      size && name[0] != ' ' && name[size - 1] != ' ' && strcmp(buffer_string(&printable), name) == 0;
  buffer_free(&printable);
  return readable;
}

static bool is_in_use(const Sim *sim, const char *name) {
  return strcmp(name, "host") == 0 || state_find(sim->state, name) ||
         names_get(&sim->world->entities_by_name, name);
}

// Names that differ only in letter case could not be told apart in a command.
static bool resembles_another(const Sim *sim, const char *name) {
  Buffer folded = {0};
  unicode_fold(&folded, name);
  bool resembles = is_in_use(sim, name) || is_in_use(sim, buffer_string(&folded));
  buffer_free(&folded);
  return resembles || presence_namesake(sim, name);
}

bool session_accepts_name(const Session *session, const char *name, Error *error) {
  const Sim *sim = session->sim;
  if (player_named(sim, name))
    return true;
  if (!sim->world->player)
    return error_set(error, STATUS_BAD_INPUT, "this world has no `player`, so it can only be watched");
  if (!is_readable_name(name) || unicode_length(name) > MAX_NAME_LENGTH)
    return error_set(error, STATUS_BAD_INPUT,
                     "a name has 1 to %d characters, no control characters, and no space at either end",
                     MAX_NAME_LENGTH);
  if (resembles_another(sim, name))
    return error_set(error, STATUS_BAD_INPUT, "the name `%s` is in use in this world; choose another", name);
  return true;
}

void player_announce(Sim *sim, Event *event) {
  Entities watchers = {0};
  perception_watching_players(sim, event->actor, &watchers);
  event_set_listeners(&sim->events, event, watchers.items, watchers.count);
  event->for_spectators = !state_is_concealed(sim->state, event->actor);
  ARRAY_FREE(watchers);
}

static void announce_presence(Sim *sim, EventType type, const Seat *seat, Entity player) {
  Detail details[] = {ENTITY_DETAIL("entity", player),
                      STRING_DETAIL("kind", state_record(sim->state, player)->kind->name),
                      STRING_DETAIL("language", sim->world->schema->languages.items[seat->language])};
  player_announce(sim, events_add(&sim->events, type, player, details, type == EVENT_JOIN ? 3 : 2));
}

static Entity create_player(Sim *sim, const char *name) {
  Entity player = sim_create(sim, sim->world->player, name);
  sim_set_builtin(sim, player, FIELD_TITLE, texts_add_plain(&sim->state->texts, name));
  sim_set_builtin(sim, player, FIELD_IS_PLAYER, true);
  return player;
}

bool seat_join(Session *session, Seat *seat, Error *error) {
  Sim *sim = session->sim;
  if (!session_accepts_name(session, seat->name, error))
    return false;
  Entity player = player_named(sim, seat->name);
  bool takes_over = player && !state_builtin(sim->state, player, FIELD_AWAY);
  if (!player)
    player = create_player(sim, seat->name);
  space_find_room(sim, player);
  sim_set_builtin(sim, player, FIELD_AWAY, false);
  perception_refresh(sim, player);
  if (takes_over) {
    dialogue_player_taken_over(sim, player);
    return true;
  }
  announce_presence(sim, EVENT_JOIN, seat, player);
  dialogue_player_joined(sim, player);
  return true;
}

void seat_leave(Session *session, const Seat *seat) {
  Sim *sim = session->sim;
  Entity player = player_named(sim, seat->name);
  if (!player || state_builtin(sim->state, player, FIELD_AWAY))
    return;
  actions_stop(sim, player);
  announce_presence(sim, EVENT_LEAVE, seat, player);
  presence_leave(sim, player);
  dialogue_player_left(sim, player);
}
