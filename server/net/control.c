// The host's commands that concern connections and time, and not the simulation.
#include <ctype.h>

#include "server/net/broadcast.h"

#define BLANKS " \t\r\n"

// A player's exact name wins over reading it as quoted, or as an id.
static const char *player_name(Server *server, const char *argument) {
  return seat_of_player(server, argument, false)
             ? argument
             : command_take_name(server->scene.state, &argument, "", &server->scratch);
}

static bool view(Client *client, const char *argument, Error *error) {
  const char *name = player_name(client->server, argument);
  const State *state = client->server->scene.state;
  const ClientSeat *seat = seat_of_player(client->server, name, false);
  const Record *player = state_record(state, state_find(state, seat ? seat->name : name));
  if (*name && (!player || !player->values[FIELD_IS_PLAYER]))
    return error_set(error, STATUS_BAD_INPUT, "There is no player called %s at this tick.", name);
  free(client->viewed_player);
  client->viewed_player = player ? string_copy(player->name) : NULL;
  client->needs_schema = true;
  send_status(client);
  broadcast_snapshot(client);
  return true;
}

static ClientSeat *named_seat(Server *server, const char *argument, Error *error) {
  const char *name = player_name(server, argument);
  ClientSeat *seat = seat_of_player(server, name, false);
  if (!seat && *name)
    error_set(error, STATUS_BAD_INPUT, "No one has joined as %s.", name);
  else if (!seat)
    error_set(error, STATUS_BAD_INPUT, "Whom? Give a player's name.");
  return seat;
}

static void disconnect_player(Client *client, const char *code, const char *reason) {
  seat_cancel_commands(client->server, client->seat);
  client_refuse(client, code, "%s", reason);
}

static bool kick(Client *client, const char *name, Error *error) {
  ClientSeat *seat = named_seat(client->server, name, error);
  if (!seat)
    return false;
  if (!seat->client)
    return error_set(error, STATUS_BAD_INPUT, "%s is not connected.", seat->name);
  disconnect_player(seat->client, "kicked", "the host has put you out");
  return true;
}

static bool ban(Client *client, const char *name, Error *error) {
  Server *server = client->server;
  ClientSeat *seat = named_seat(server, name, error);
  if (!seat)
    return false;
  seat_set_banned(server, seat, true);
  seat_keep_claim(server, seat);
  seat_cancel_commands(server, seat);
  EACH(other, server->clients)
    if ((*other)->role == ROLE_PLAYER && (*other)->seat &&
        strcmp((*other)->seat->token_hash, seat->token_hash) == 0)
      disconnect_player(*other, "banned", "the host has banned you");
  return true;
}

static bool unban(Client *client, const char *name, Error *error) {
  ClientSeat *seat = named_seat(client->server, name, error);
  if (!seat)
    return false;
  seat_set_banned(client->server, seat, false);
  seat_keep_claim(client->server, seat);
  return true;
}

#define REPLAY_COMMANDS "pause, resume, step [N], speed N, seek TICK, next ACTOR, view [NAME]"
#define LIVE_COMMANDS                                                                        \
  "set EFFECT, spawn KIND, remove ENTITY, play DIALOGUE ENTITY, done ID, fail ID [REASON], " \
  "as PLAYER COMMAND, expect CONDITION, pause, resume, step [N], speed N, "                  \
  "reload [accept], view [NAME], kick NAME, ban NAME, unban NAME"

static bool help(Client *client, const char *argument, Error *error) {
  (void)argument;
  (void)error;
  broadcast_notice(client, EVENT_TELL,
                   server_session(client->server) ? "Commands: " LIVE_COMMANDS "."
                                                  : "Commands: " REPLAY_COMMANDS ".");
  return true;
}

typedef struct Control {
  const char *verb;
  bool (*run)(Client *client, const char *argument, Error *error);
} Control;

static const Control CONTROLS[] = {
    {"view", view}, {"kick", kick}, {"ban", ban}, {"unban", unban}, {"help", help}};

Verdict host_control(Client *client, const char *text, Error *error) {
  Server *server = client->server;
  text += strspn(text, BLANKS);
  size_t length = strcspn(text, BLANKS);
  char *verb = arena_substring(&server->scratch, text, length);
  for (char *letter = verb; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  text += length + strspn(text + length, BLANKS);
  for (length = strlen(text); length && strchr(BLANKS, text[length - 1]);)
    length--;
  const char *argument = arena_substring(&server->scratch, text, length);

  for (size_t i = 0; i < LENGTH_OF(CONTROLS); i++)
    if (strcmp(verb, CONTROLS[i].verb) == 0)
      return CONTROLS[i].run(client, argument, error) ? VERDICT_DONE : VERDICT_REFUSED;
  Verdict verdict = server->feed.control(server->feed.context, verb, argument, error);
  if (verdict != VERDICT_NOT_MINE || server_session(server))
    return verdict;
  error_set(error, STATUS_BAD_INPUT, "This is a recording. It takes " REPLAY_COMMANDS ".");
  return VERDICT_REFUSED;
}
