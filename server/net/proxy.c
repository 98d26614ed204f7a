// The host's `as PLAYER COMMAND`, which the session gets as that player's own command.
#include "server/net/internal.h"

static bool is_join(const char *text) {
  return command_after(text, "join") && command_comes_or_goes(&(Command){.text = text, .trusted = true});
}

// Unless someone has the name already, it is kept for the host, so that no stranger takes the player over.
static ClientSeat *seat_for_joining(Server *server, const char *name, Error *error) {
  ClientSeat *seat = seat_of_player(server, name, false);
  if (!session_accepts_name(server_session(server), seat ? seat->name : name, error))
    return NULL;
  seat = seat_of_player(server, name, true);
  if (!*seat->token_hash) {
    memcpy(seat->token_hash, CLAIMED_BY_HOST, sizeof CLAIMED_BY_HOST);
    seat_keep_claim(server, seat);
  }
  return seat;
}

ClientSeat *proxy_read(Server *server, const char **text, Error *error) {
  const State *state = server->scene.state;
  const char *name = command_take_name(state, text, " \t", &server->scratch);
  if (!*name || !**text) {
    error_set(error, STATUS_BAD_INPUT, "Write `as PLAYER COMMAND`.");
    return NULL;
  }
  if (is_join(*text))
    return seat_for_joining(server, name, error);
  ClientSeat *seat =
      seat_of_player(server, name, state_builtin(state, state_find(state, name), FIELD_IS_PLAYER));
  if (!seat)
    error_set(error, STATUS_BAD_INPUT, "No one has joined as %s. Begin with `as PLAYER join`.", name);
  return seat;
}
