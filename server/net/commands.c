// Carries a command from a client to the session, and its ack back. Each command has a ticket in its sender's
// seat, which goes from queued, to running in the session, to waiting for the disk, to acknowledged. A client
// numbers its commands in ascending order and resends those without an ack. An id that the seat has seen is
// never run again, and is answered with the stored ack, so each command runs exactly once.
#include <assert.h>

#include "proto/model/show.h"
#include "proto/wire/controls.h"
#include "proto/wire/json.h"
#include "server/net/internal.h"

static uint32_t window_of(const ClientSeat *seat) {
  return seat->sender ? HOST_WINDOW : PLAYER_WINDOW;
}

// The place of the first ticket whose id is not below this one.
static uint32_t ticket_rank(const ClientSeat *seat, int64_t id) {
  ARRAY_RANK(before, seat->tickets, ticket, ticket->id < id);
  return before;
}

static Ticket *find_ticket(ClientSeat *seat, int64_t id) {
  uint32_t place = ticket_rank(seat, id);
  return place < seat->tickets.count && seat->tickets.items[place].id == id ? &seat->tickets.items[place]
                                                                            : NULL;
}

// A client can need no more of the latest acks again than it has had commands without one. Before a save,
// those may be more than a window.
static void drop_old_tickets(ClientSeat *seat) {
  uint32_t needed = GREATER(window_of(seat), seat->most_open);
  uint32_t closed = seat->tickets.count - seat->open;
  if (closed < 2 * needed)
    return;
  uint32_t kept = 0;
  EACH(ticket, seat->tickets) {
    if (ticket->progress == TICKET_ACKNOWLEDGED && closed-- > needed)
      buffer_free(&ticket->ack);
    else
      seat->tickets.items[kept++] = *ticket;
  }
  seat->tickets.count = kept;
}

static Ticket *open_ticket(ClientSeat *seat, int64_t id) {
  assert(!find_ticket(seat, id));
  drop_old_tickets(seat);
  uint32_t place = ticket_rank(seat, id);
  ARRAY_INSERT(seat->tickets, place, (Ticket){.id = id, .progress = TICKET_RUNNING});
  seat->open++;
  seat->most_open = GREATER(seat->most_open, seat->open);
  seat->last_id = GREATER(seat->last_id, id);
  return &seat->tickets.items[place];
}

static void send_ack(Client *client, const Buffer *ack) {
  if (client && client->stage == CLIENT_FOLLOWING)
    client_write(client, (uv_buf_t[]){bytes_at(ack->data, ack->size)}, 1);
  else if (client)
    buffer_append(&client->delayed, ack->data, ack->size);
}

static void close_ticket(ClientSeat *seat, Ticket *ticket) {
  assert(seat->open > 0 && ticket->progress != TICKET_ACKNOWLEDGED);
  ticket->progress = TICKET_ACKNOWLEDGED;
  seat->open--;
  send_ack(seat->client, &ticket->ack);
}

// The ack of a command that the server answers itself, without the session. `refusal` is NULL for success.
static json_t *own_ack(const Server *server, const ClientSeat *seat, int64_t id, const char *text,
                       const char *refusal) {
  const char *actor = seat ? seat->name : NULL;
  return json_pack("{sssIsiss*sssbso*}", "type", "ack", "id", (json_int_t)id, "tick", server->tick, "actor",
                   actor, "command", text, "ok", !refusal, "error", refusal_json(refusal));
}

static void acknowledge_locally(Server *server, ClientSeat *seat, int64_t id, const char *text,
                                const char *refusal) {
  Ticket *ticket = find_ticket(seat, id);
  frame_json(&ticket->ack, own_ack(server, seat, id, text, refusal));
  close_ticket(seat, ticket);
}

static void take_again(Client *client, int64_t id, const char *text) {
  ClientSeat *seat = client->seat;
  const Session *session = server_session(client->server);
  const Ticket *ticket = find_ticket(seat, id);
  if (ticket && ticket->progress == TICKET_ACKNOWLEDGED)
    send_ack(client, &ticket->ack);
  if (ticket || (session && session_command_pending(session, seat->name, seat->sender << SENDER_SHIFT | id)))
    return;
  json_t *ack = own_ack(client->server, seat, id, text, NULL);
  json_object_set_new(ack, "forgotten", json_true());
  Buffer frame = {0};
  frame_json(&frame, ack);
  send_ack(client, &frame);
  buffer_free(&frame);
}

// NULL if the message holds no command.
static const char *command_text(const Packed *message, Arena *arena) {
  const char *action = packed_string(packed_get(message, "action"), arena);
  if (!action)
    return packed_string(packed_get(message, "text"), arena);
  json_t *with = packed_json(packed_get(message, "with"));
  char *parameters = json_is_null(with) ? NULL : json_dumps(with, JSON_ENCODE_ANY);
  const char *text = arena_format(arena, "do %s %s", action, parameters ? parameters : "{}");
  free_foreign(parameters);
  json_decref(with);
  return text;
}

// With the key `as`, it is the same as after the word.
static const char *whole_text(const Packed *message, Arena *arena) {
  const char *text = command_text(message, arena);
  const Packed *player = packed_get(message, "as");
  const char *name = packed_string(player, arena);
  if (!text || !player || player->type == MSGPACK_OBJECT_NIL)
    return text;
  if (!name)
    return arena_format(arena, "as @%d %s", packed_int32(player), text);
  Buffer quoted = {0};
  for (; *name; name++)
    buffer_format(&quoted, *name == '"' || *name == '\\' ? "\\%c" : "%c", *name);
  text = arena_format(arena, "as \"%s\" %s", buffer_string(&quoted), text);
  buffer_free(&quoted);
  return text;
}

static bool is_rationed(const ClientSeat *seat) {
  return !seat->sender && !(seat->client && seat->client->is_local);
}

static bool is_chat(Client *client, const char *text) {
  const char *own = client_phrase(client, "say");
  return command_after(text, "say") || command_in_phrase(&client->server->scratch, text, own);
}

static void take_new(Client *client, int64_t id, const char *text) {
  Server *server = client->server;
  ClientSeat *seat = client->seat;
  open_ticket(seat, id);
  Error error;
  Verdict verdict = VERDICT_REFUSED;
  if (strlen(text) > MAX_COMMAND_BYTES)
    error_set(&error, STATUS_BAD_INPUT, "A command may have at most %d bytes.", MAX_COMMAND_BYTES);
  else if (client->role == ROLE_HOST)
    verdict = host_control(client, text, &error);
  else if (is_rationed(seat) && is_chat(client, text) &&
           !rate_take(&seat->chat, CHAT_RATE, uv_now(server->loop)))
    error_set(&error, STATUS_BAD_INPUT, "%s", client_phrase(client, "You are talking too fast."));
  else
    verdict = VERDICT_NOT_MINE;
  if (verdict == VERDICT_PENDING) {
    ARRAY_PUSH(server->seats.pending, (HeldCommand){seat, id, string_copy(text)});
    seat->is_held = true;
    return;
  }
  const char *for_player = verdict == VERDICT_NOT_MINE && seat->sender ? command_after(text, "as") : NULL;
  ClientSeat *player = for_player ? proxy_read(server, &for_player, &error) : NULL;
  if (for_player && !player)
    verdict = VERDICT_REFUSED;
  if (verdict != VERDICT_NOT_MINE) {
    acknowledge_locally(server, seat, id, text, verdict == VERDICT_REFUSED ? error.message : NULL);
    return;
  }
  Ticket *ticket = find_ticket(seat, id);
  ticket->progress = TICKET_QUEUED;
  ticket->player = player;
  ticket->text = string_copy(player ? for_player : text);
  seat->queued++;
  seat_mark_busy(server, seat);
}

void server_conclude(Server *server, const Error *refusal) {
  HeldCommand command = server->seats.pending.items[0];
  ARRAY_REMOVE(server->seats.pending, 0);
  acknowledge_locally(server, command.seat, command.id, command.text, refusal ? refusal->message : NULL);
  free(command.text);
  command.seat->is_held = false;
  if (command.seat->client)
    client_take_messages(command.seat->client);
}

static bool carry_out_data(Client *client, const Packed *message, Error *error) {
  const Feed *feed = &client->server->feed;
  if (client->role != ROLE_HOST || !feed->writes)
    return error_set(error, STATUS_BAD_INPUT,
                     "Only the host of a live session can write values or load a save.");
  if (packed_get(message, "write"))
    return unpack_cell_writes(packed_get(message, "write"), feed->writes(feed->context), error);
  return feed->load(feed->context, packed_bytes(packed_get(message, "load")),
                    packed_bool(packed_get(message, "accept_losses")), error);
}

// Its ticket is opened afterwards, since a load refuses all that are open.
static void take_data(Client *client, int64_t id, const char *name, const Packed *message) {
  Error error;
  bool done = carry_out_data(client, message, &error);
  open_ticket(client->seat, id);
  acknowledge_locally(client->server, client->seat, id, name, done ? NULL : error.message);
}

// Its sender had not heard of the latest load, after which ids mean other things.
static bool is_for_replaced_session(const Server *server, const Packed *message) {
  const Packed *loads = packed_get(message, "loads");
  return loads && loads->type != MSGPACK_OBJECT_NIL && packed_int(loads) != server->loads;
}

static void refuse_for_load(Client *client, int64_t id, const char *text) {
  open_ticket(client->seat, id);
  acknowledge_locally(client->server, client->seat, id, text, REFUSED_BY_LOAD);
}

static bool needs_room(const ClientSeat *seat, const Packed *message, const char *text) {
  return !seat->sender || !(command_is_control(text) || packed_bool(packed_get(message, "before_save")));
}

void take_command(Client *client, const Packed *message) {
  ClientSeat *seat = client->seat;
  int64_t id = packed_int(packed_get(message, "id"));
  const char *data = packed_get(message, "write") ? "write" : packed_get(message, "load") ? "load" : NULL;
  const char *text = data ? data : whole_text(message, &client->server->scratch);
  if (id < 1 || id > UINT32_MAX || !text)
    client_refuse(client, "bad_message",
                  "a command needs an id from 1 to %u, and a text or an action in UTF-8", UINT32_MAX);
  else if (!seat)
    client_tell(client,
                own_ack(client->server, NULL, id, text, client_phrase(client, "Spectators can only watch.")));
  else if (id <= seat->last_id)
    take_again(client, id, text);
  else if (is_for_replaced_session(client->server, message))
    refuse_for_load(client, id, text);
  else if (data)
    take_data(client, id, data, message);
  else if (seat->open >= window_of(seat) && needs_room(seat, message, text))
    client_refuse(client, "too_fast", "%u commands are waiting for their ack already", seat->open);
  else
    take_new(client, id, text);
}

void seat_cancel_commands(Server *server, ClientSeat *seat) {
  EACH(ticket, seat->tickets) {
    if (ticket->progress != TICKET_QUEUED)
      continue;
    acknowledge_locally(server, seat, ticket->id, ticket->text,
                        client_phrase(seat->client, "The host put you out."));
    free(ticket->text);
    ticket->text = NULL;
  }
  seat->queued = 0;
  seat->needs_stop = true;
  seat_mark_busy(server, seat);
}

void seat_refuse_open_commands(Server *server, ClientSeat *seat) {
  EACH(ticket, seat->tickets) {
    assert(ticket->progress != TICKET_UNSTORED);
    if (ticket->progress != TICKET_ACKNOWLEDGED)
      acknowledge_locally(server, seat, ticket->id, ticket->text ? ticket->text : "", REFUSED_BY_LOAD);
    free(ticket->text);
    ticket->text = NULL;
  }
  seat->queued = seat->pending_refusal_bytes = 0;
}

// An estimate of the bytes that a refusal adds to the recording, where the text is stored as the command and
// quoted in its ack and its reason.
static uint32_t refusal_size(const char *text) {
  enum { ROW_BYTES = 250, COPIES = 4 };
  return ROW_BYTES + COPIES * (uint32_t)strlen(text);
}

// A refusal is charged to the quota only after it has happened. So that a flood of long commands cannot
// overshoot the quota meanwhile, they wait while those that are running could use up a whole burst.
static bool may_overshoot_quota(const ClientSeat *seat, const Ticket *next) {
  return seat->pending_refusal_bytes >= REFUSAL_RATE.burst &&
         refusal_size(next->text) > REFUSAL_RATE.burst / PLAYER_WINDOW;
}

static bool may_send_next(const ClientSeat *seat, uint64_t now) {
  return seat->queued && (!is_rationed(seat) || rate_allows(&seat->commands, COMMAND_RATE, now));
}

// A player who disconnects stays in the session until their queued commands have been handed to it.
static bool should_be_present(const ClientSeat *seat) {
  return !seat->sender && (seat->client || seat->queued);
}

bool server_has_commands(const Server *server) {
  EACH(seat, server->seats.busy)
    if (may_send_next(*seat, uv_now(server->loop)) || (*seat)->needs_join || (*seat)->needs_stop ||
        (*seat)->present != should_be_present(*seat))
      return true;
  return false;
}

// A command of the server's own.
static void submit(Seats *seats, const ClientSeat *seat, const char *text) {
  ARRAY_PUSH(seats->taken, (Command){seat->name, arena_string(&seats->taken_texts, text), .trusted = true});
}

// The command as the session gets it, but for its id. It points into the ticket.
static Command command_of(const ClientSeat *seat, const Ticket *ticket) {
  Command command = {ticket->player ? ticket->player->name : seat->name, ticket->text, .trusted = true};
  command.trusted = ticket->player && command_comes_or_goes(&command);
  return command;
}

CommandList server_waiting_commands(const Server *server, Arena *arena) {
  uint32_t count = 0;
  EACH(seat, server->seats.busy)
    count += (*seat)->queued;
  Command *commands = ARENA_ARRAY(arena, Command, count);
  Command *next = commands;
  EACH(seat, server->seats.busy)
    EACH(ticket, (*seat)->tickets)
      if (ticket->progress == TICKET_QUEUED)
        *next++ = command_of(*seat, ticket);
  return (CommandList){commands, count};
}

// If the player is in the session already, `join` only updates their language and repeats their open choices.
static void join(Server *server, ClientSeat *seat) {
  const Schema *schema = server->scene.state->schema;
  const char *language =
      seat->language < schema->languages.count ? schema->languages.items[seat->language] : NULL;
  submit(&server->seats, seat,
         language ? arena_format(&server->seats.taken_texts, "join %s", language) : "join");
  seat->present = true;
  seat->needs_join = false;
}

static void take_from(Server *server, ClientSeat *seat) {
  assert(seat->queued <= seat->open && seat->open <= seat->tickets.count);
  uint64_t now = uv_now(server->loop);
  if (seat->needs_stop && seat->open)
    submit(&server->seats, seat, "stop");
  seat->needs_stop = false;
  if (seat->needs_join || (!seat->present && should_be_present(seat)))
    join(server, seat);
  uint32_t first = seat->tickets.count;
  for (uint32_t missing = seat->queued; missing;)
    missing -= seat->tickets.items[--first].progress == TICKET_QUEUED;
  for (uint32_t i = first; may_send_next(seat, now); i++) {
    Ticket *ticket = &seat->tickets.items[i];
    if (ticket->progress != TICKET_QUEUED)
      continue;
    if (may_overshoot_quota(seat, ticket))
      break;
    rate_take(&seat->commands, COMMAND_RATE, now);
    Command command = command_of(seat, ticket);
    command.text = arena_string(&server->seats.taken_texts, command.text);
    command.id = seat->sender << SENDER_SHIFT | ticket->id;
    command.expendable = !rate_allows(&seat->refusals, REFUSAL_RATE, now);
    ARRAY_PUSH(server->seats.taken, command);
    uint32_t refusal_bytes = is_rationed(seat) ? refusal_size(ticket->text) : 0;
    free(ticket->text);
    *ticket = (Ticket){.id = ticket->id, .progress = TICKET_RUNNING, .refusal_bytes = refusal_bytes};
    seat->pending_refusal_bytes += refusal_bytes;
    seat->queued--;
  }
  if (seat->present && !should_be_present(seat)) {
    submit(&server->seats, seat, "leave");
    seat->present = false;
  }
}

CommandList server_take_commands(Server *server) {
  Seats *seats = &server->seats;
  seats->taken.count = 0;
  arena_reset(&seats->taken_texts);
  uint32_t still_busy = 0;
  EACH(seat, seats->busy) {
    take_from(server, *seat);
    (*seat)->listed = (*seat)->queued > 0;
    if ((*seat)->listed)
      seats->busy.items[still_busy++] = *seat;
  }
  seats->busy.count = still_busy;
  return (CommandList){seats->taken.items, seats->taken.count};
}

static ClientSeat *seat_answered(Server *server, const Frame *frame, const Event *ack, int64_t sender) {
  if (sender)
    return seat_of_host(server, sender);
  const Detail *who = event_detail(ack, "who");
  const Record *actor = state_remains(frame->state, ack->actor);
  return actor || who ? seat_of_player(server, actor ? actor->name : who->string, true) : NULL;
}

void seats_note_acks(Server *server, const Frame *frame) {
  EACH(event, frame->events->all) {
    const Detail *tagged = event->type == EVENT_ACK ? event_detail(event, "id") : NULL;
    int64_t id = tagged ? tagged->number & UINT32_MAX : 0;
    ClientSeat *seat = id ? seat_answered(server, frame, event, tagged->number >> SENDER_SHIFT) : NULL;
    if (!seat)
      continue;
    Ticket *ticket = find_ticket(seat, id);
    if (!ticket) // it was sent before a restart
      ticket = open_ticket(seat, id);
    if (ticket->progress != TICKET_RUNNING)
      continue;
    json_t *ack = event_json(event, frame->state, frame->tick, seat->client ? seat->client->language : 0);
    if (event_detail(event, "error") && !event_detail(event, "unrecorded"))
      rate_charge(&seat->refusals, REFUSAL_RATE, ticket->refusal_bytes, uv_now(server->loop));
    seat->pending_refusal_bytes -= ticket->refusal_bytes;
    json_object_del(ack, "event");
    json_object_set_new(ack, "type", json_string("ack"));
    json_object_set_new(ack, "id", json_integer(id));
    frame_json(&ticket->ack, ack);
    ticket->progress = TICKET_UNSTORED;
    ARRAY_PUSH(server->seats.unstored, (Unstored){seat, id, frame->tick});
  }
}

void server_stored(Server *server, Tick tick) {
  uint32_t kept = 0;
  EACH(unstored, server->seats.unstored) {
    if (unstored->tick <= tick)
      close_ticket(unstored->seat, find_ticket(unstored->seat, unstored->id));
    else
      server->seats.unstored.items[kept++] = *unstored;
  }
  server->seats.unstored.count = kept;
}
