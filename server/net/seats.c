#include <assert.h>

#include "proto/base/unicode.h"
#include "server/net/internal.h"
#include "server/sim/presence.h"

static ClientSeat *find_seat(Server *server, const char *key, const char *name, int64_t sender, bool create) {
  ClientSeat *seat = names_get(&server->seats.by_key, key);
  if (seat || !create)
    return seat;
  seat = NEW(ClientSeat);
  seat->name = string_copy(name);
  seat->key = string_copy(key);
  seat->sender = sender;
  const Session *session = server_session(server);
  seat->last_id = session ? session_last_command(session, name, sender) & UINT32_MAX : 0;
  names_put(&server->seats.by_key, seat->key, seat);
  return seat;
}

ClientSeat *seat_of_player(Server *server, const char *name, bool create) {
  Buffer key = {0};
  buffer_add(&key, "player ");
  unicode_fold(&key, name);
  ClientSeat *seat = find_seat(server, key.data, name, 0, create);
  buffer_free(&key);
  return seat;
}

ClientSeat *seat_of_host(Server *server, int64_t sender) {
  char key[32];
  snprintf(key, sizeof key, "host %lld", (long long)sender);
  return find_seat(server, key, "host", sender, true);
}

void seat_set_banned(Server *server, ClientSeat *seat, bool banned) {
  for (uint32_t i = 0; i < server->seats.banned.count; i++)
    if (server->seats.banned.items[i] == seat)
      ARRAY_REMOVE(server->seats.banned, i);
  seat->banned = banned;
  if (banned)
    ARRAY_PUSH(server->seats.banned, seat);
}

void seat_keep_claim(Server *server, const ClientSeat *seat) {
  server->feed.keep_claim(server->feed.context, &(NameClaim){seat->name, seat->token_hash, seat->banned});
}

void server_restore_claim(Server *server, const NameClaim *claim) {
  ClientSeat *seat = seat_of_player(server, claim->name, true);
  snprintf(seat->token_hash, sizeof seat->token_hash, "%s", claim->token_hash);
  seat_set_banned(server, seat, claim->banned);
}

void server_offer_claim(Server *server, const NameClaim *claim) {
  if (!*seat_of_player(server, claim->name, true)->token_hash)
    server_restore_claim(server, claim);
}

NameClaims server_claims(const Server *server, Arena *arena) {
  NameClaim *claims = ARENA_ARRAY(arena, NameClaim, server->seats.by_key.entries.count);
  uint32_t count = 0;
  EACH(entry, server->seats.by_key.entries) {
    const ClientSeat *seat = entry->value;
    if (*seat->token_hash)
      claims[count++] = (NameClaim){seat->name, seat->token_hash, seat->banned};
  }
  return (NameClaims){claims, count};
}

void seat_mark_busy(Server *server, ClientSeat *seat) {
  if (!server->feed.commands_waiting)
    return;
  if (!seat->listed)
    ARRAY_PUSH(server->seats.busy, seat);
  seat->listed = true;
  server->feed.commands_waiting(server->feed.context);
}

void seat_take(ClientSeat *seat, Client *client) {
  if (seat->client)
    client_refuse(seat->client, "replaced", "another connection has taken over");
  seat->client = client;
  client->seat = seat;
  seat->needs_join = !seat->sender;
  seat->language = client->language;
  seat_mark_busy(client->server, seat);
}

void seat_vacate(Client *client) {
  ClientSeat *seat = client->seat;
  if (!seat)
    return;
  assert(seat->client == client);
  client->seat = NULL;
  seat->client = NULL;
  seat->vacated_at = uv_now(client->server->loop);
  ARRAY_PUSH(client->server->seats.departures, (Departure){seat, seat->vacated_at});
  seat_mark_busy(client->server, seat);
}

void seats_find_present(Server *server) {
  const Sim *sim = server_session(server)->sim;
  EACH(player, *presence_players(sim)) {
    const Record *record = state_record(sim->state, *player);
    ClientSeat *seat = seat_of_player(server, record->name, true);
    seat->present = !seat_is_kept_for_host(seat);
    seat_mark_busy(server, seat);
  }
}

void seats_start_over(Server *server) {
  EACH(entry, server->seats.by_key.entries) {
    ClientSeat *seat = (ClientSeat *)entry->value;
    seat_refuse_open_commands(server, seat);
    backlog_free(&seat->recent);
    seat->present = seat->needs_stop = false;
    seat->needs_join =
        seat->client && !seat->sender &&
        (seat->needs_join || !session_has_joined(server_session(server), seat->name, seat->language));
    if (seat->needs_join)
      seat_mark_busy(server, seat);
    if (*seat->token_hash)
      seat_keep_claim(server, seat);
  }
  seats_find_present(server);
}

static void drop_kept(ClientSeat *seat) {
  EACH(ticket, seat->tickets) {
    free(ticket->text);
    buffer_free(&ticket->ack);
  }
  ARRAY_FREE(seat->tickets);
  backlog_free(&seat->recent);
}

void seats_tidy(Seats *seats, uint64_t now) {
  uint32_t kept = 0;
  EACH(departure, seats->departures) {
    ClientSeat *seat = departure->seat;
    if (seat->client || seat->vacated_at != departure->at)
      continue;
    if (seat->open || now - departure->at < RECONNECT_WINDOW_MS)
      seats->departures.items[kept++] = *departure;
    else
      drop_kept(seat);
  }
  seats->departures.count = kept;
}

void seats_free(Seats *seats) {
  EACH(entry, seats->by_key.entries) {
    ClientSeat *seat = (ClientSeat *)entry->value;
    drop_kept(seat);

    free(seat->name);
    free(seat->key);
    free(seat);
  }
  names_free(&seats->by_key);
  ARRAY_FREE(seats->busy);
  ARRAY_FREE(seats->banned);
  ARRAY_FREE(seats->unstored);
  EACH(command, seats->pending)
    free(command->text);
  ARRAY_FREE(seats->pending);
  ARRAY_FREE(seats->departures);
  ARRAY_FREE(seats->taken);
  arena_free(&seats->taken_texts);
}
