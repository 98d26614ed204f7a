// A command is kept until its ack comes. After a lost connection it is sent again under the same number,
// unless the server has begun a new session.
#include <stdio.h>

#include "client/lib/internal.h"
#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "proto/wire/controls.h"

// Leaves room in a frame for the keys around it.
enum { MAX_BODY_BYTES = MAX_CLIENT_FRAME - 64, QUOTED_BYTES = 200 };

#define REFUSED_BY_NEW_SESSION "This is a new session, so that was not carried out."

static void send_order(TroupeClient *client, PendingCommand *pending) {
  if (!pending->wire_id) {
    pending->wire_id = ++client->commands.last_wire_id;
    pending->loads = client->known_loads;
    client->commands.unsent_urgent -= pending->is_urgent;
  }
  Buffer *out = &client->transport.outgoing;
  size_t start = client_message_begin(out, "command",
                                      pending->key_count + 1 + !pending->is_urgent + pending->is_before_save);
  pack_string(out, "id");
  pack_int(out, pending->wire_id);
  if (!pending->is_urgent) { // controls and loads hold for any session
    pack_string(out, "loads");
    pack_int(out, pending->loads);
  }
  if (pending->is_before_save) {
    pack_string(out, "before_save");
    pack_bool(out, true);
  }
  buffer_append(out, pending->body.data, pending->body.size);
  framing_end(out, start);
  client->commands.in_flight++;
}

static Notice *answer(TroupeClient *client, PendingCommand *pending, const char *refusal) {
  client_notify(client, TROUPE_ACK, pending->id, !refusal, refusal);
  pending->answered = true;
  client->status.unacknowledged--;
  buffer_free(&pending->body);
  return &ARRAY_LAST(client->notices);
}

static void close_writes(TroupeClient *client, PendingCommand *pending) {
  pending->answered = true;
  client->commands.open_writes--;
  buffer_free(&pending->body);
}

static void answer_here(TroupeClient *client, PendingCommand *pending) {
  Buffer ack = {0};
  const char *const texts[][2] = {
      {"actor", client->name}, {"command", buffer_string(&pending->body)}, {"error", pending->problem}};
  size_t count = LENGTH_OF(texts) - !pending->problem;
  pack_map(&ack, count + 1);
  for (size_t i = 0; i < count; i++) {
    pack_string(&ack, texts[i][0]);
    pack_string(&ack, texts[i][1]);
  }
  pack_string(&ack, "ok");
  pack_bool(&ack, !pending->problem);
  answer(client, pending, pending->problem)->packed = ack;
}

// A command that is never sent gets its ack here when its turn comes, so that acks stay in order.
static void close_answered(TroupeClient *client) {
  CommandQueue *commands = &client->commands;
  for (; commands->first_open < commands->all.count; commands->first_open++) {
    PendingCommand *pending = &commands->all.items[commands->first_open];
    if (pending->is_local)
      (pending->id ? answer_here : close_writes)(client, pending);
    if (!pending->answered)
      break;
  }
  commands->first_unsent = GREATER(commands->first_unsent, commands->first_open);
  if (commands->first_open > commands->all.count / 2) {
    commands->all.count -= commands->first_open;
    memmove(commands->all.items, commands->all.items + commands->first_open,
            commands->all.count * sizeof(PendingCommand));
    commands->first_unsent -= commands->first_open;
    commands->first_open = 0;
  }
}

// Its text or its action, for its ack to quote.
static Buffer wording_of(const Buffer *body) {
  Buffer wording = {0};
  msgpack_unpacked item;
  msgpack_unpacked_init(&item);
  size_t offset = 0;
  bool is_wanted = false;
  for (bool is_key = true; msgpack_unpack_next(&item, body->data, body->size, &offset) > 0;
       is_key = !is_key) {
    if (is_wanted)
      buffer_append(&wording, item.data.via.str.ptr, item.data.via.str.size);
    is_wanted = is_key && (packed_equals(&item.data, "text") || packed_equals(&item.data, "action"));
  }
  msgpack_unpacked_destroy(&item);
  return wording;
}

// It will not be sent, and is refused when its turn comes.
static void withdraw(CommandQueue *commands, PendingCommand *pending, const char *problem) {
  if (pending->answered || pending->is_local)
    return;
  Buffer wording = wording_of(&pending->body);
  buffer_free(&pending->body);
  commands->unsent_urgent -= pending->is_urgent && !pending->wire_id;
  *pending = (PendingCommand){pending->id, .body = wording, .problem = problem, .is_local = true};
}

void commands_abandon(TroupeClient *client) {
  CommandQueue *commands = &client->commands;
  writes_seal(client);
  if (commands->open_writes)
    writes_warn(client, "This is a new session, so the values that were waiting were not written.");
  for (uint32_t i = commands->first_open; i < commands->all.count; i++)
    withdraw(commands, &commands->all.items[i], REFUSED_BY_NEW_SESSION);
}

// A paused session acknowledges nothing, so `resume` must be able to pass those that wait for the window. It
// takes the next place in the queue, which thus stays in the order of the ids on the wire.
static bool bring_urgent_forward(CommandQueue *commands) {
  if (!commands->unsent_urgent)
    return false;
  PendingCommand *first = &commands->all.items[commands->first_unsent];
  PendingCommand *found = first;
  while (!found->is_urgent)
    found++;
  PendingCommand urgent = *found;
  memmove(first + 1, first, (size_t)(found - first) * sizeof urgent);
  *first = urgent;
  return true;
}

static bool may_send_next(CommandQueue *commands) {
  if (commands->first_unsent >= commands->all.count)
    return false;
  const PendingCommand *next = &commands->all.items[commands->first_unsent];
  return commands->in_flight < commands->window || next->wire_id || next->is_before_save ||
         bring_urgent_forward(commands);
}

static void advance(TroupeClient *client) {
  if (!client_is_online(client))
    return;
  close_answered(client);
  CommandQueue *commands = &client->commands;
  while (may_send_next(commands)) {
    PendingCommand *pending = &commands->all.items[commands->first_unsent++];
    if (!pending->answered && !pending->is_local)
      send_order(client, pending);
  }
}

void commands_resend(TroupeClient *client) {
  client->commands.first_unsent = client->commands.first_open;
  client->commands.in_flight = 0;
  advance(client);
}

void commands_send_before_save(TroupeClient *client) {
  CommandQueue *commands = &client->commands;
  for (uint32_t i = commands->first_unsent; i < commands->all.count; i++)
    commands->all.items[i].is_before_save = true;
  advance(client);
}

// The server refuses those that have been sent.
void commands_note_load(TroupeClient *client) {
  CommandQueue *commands = &client->commands;
  cell_writes_clear(&client->writes);
  for (uint32_t i = commands->first_unsent; i < commands->all.count; i++)
    if (!commands->all.items[i].wire_id && !commands->all.items[i].is_urgent)
      withdraw(commands, &commands->all.items[i], REFUSED_BY_LOAD);
  client->known_loads = client->loads;
  advance(client);
}

static PendingCommand *open_order(const CommandQueue *commands, int64_t wire_id) {
  for (uint32_t i = commands->first_open; wire_id && i < commands->all.count; i++)
    if (commands->all.items[i].wire_id == wire_id && !commands->all.items[i].answered)
      return &commands->all.items[i];
  return NULL;
}

void commands_take_ack(TroupeClient *client, const Packed *ack) {
  CommandQueue *commands = &client->commands;
  PendingCommand *pending = open_order(commands, packed_int(packed_get(ack, "id")));
  if (!pending)
    return;
  const char *refusal = packed_string(packed_get(ack, "error"), &client->scratch);
  refusal = refusal ? refusal : "refused";
  refusal = packed_bool(packed_get(ack, "ok")) ? NULL : refusal;
  if (!pending->id && refusal && strcmp(refusal, REFUSED_BY_LOAD) != 0)
    writes_warn(client, refusal);
  if (pending->id)
    answer(client, pending, refusal)->details = ack;
  else
    close_writes(client, pending);
  commands->in_flight -= pending < commands->all.items + commands->first_unsent;
  advance(client);
}

int64_t commands_id_of(const CommandQueue *commands, int64_t wire_id) {
  const PendingCommand *pending = open_order(commands, wire_id);
  return pending ? pending->id : 0;
}

void commands_free(CommandQueue *commands) {
  EACH(pending, commands->all)
    buffer_free(&pending->body);
  ARRAY_FREE(commands->all);
}

static void pack_text(PendingCommand *pending, const char *text) {
  if (!unicode_valid(text, strlen(text)))
    pending->problem = "That command is not UTF-8 text.";
  pack_string(&pending->body, text);
}

int64_t commands_add(TroupeClient *client, PendingCommand pending) {
  ARRAY_PUSH(client->commands.all, pending);
  client->commands.unsent_urgent += pending.is_urgent;
  client->commands.open_writes += !pending.id;
  client->status.unacknowledged += pending.id != 0;
  advance(client);
  return pending.id;
}

static int64_t place(TroupeClient *client, PendingCommand pending, const char *wording) {
  if (pending.body.size > MAX_BODY_BYTES)
    pending.problem = "That command is too long.";
  pending.is_local |= pending.problem != NULL;
  if (pending.is_local) {
    char start[QUOTED_BYTES];
    snprintf(start, sizeof start, "%s", wording);
    buffer_truncate(&pending.body, 0);
    unicode_printable(&pending.body, start);
  }
  writes_seal(client);
  pending.id = ++client->last_id;
  pending.is_urgent &= !pending.is_local;
  return commands_add(client, pending);
}

int64_t commands_refuse(TroupeClient *client, const char *wording, const char *problem) {
  return place(client, (PendingCommand){.problem = problem}, wording);
}

// `player` may be NULL.
static PendingCommand begin_command(const TroupeClient *client, const char *player, uint32_t key_count) {
  PendingCommand pending = {.key_count = key_count + (player != NULL)};
  if (player && client->status.role != TROUPE_HOST)
    pending.problem = "Only a host can act for a player.";
  if (player) {
    pack_string(&pending.body, "as");
    pack_text(&pending, player);
  }
  return pending;
}

int64_t troupe_command_as(TroupeClient *host, const char *player, const char *text) {
  GUARD(host, 0);
  PendingCommand pending = begin_command(host, player, 1);
  pending.is_local = !*text;
  pending.is_urgent = !player && host->status.role == TROUPE_HOST && command_is_control(text);
  pack_string(&pending.body, "text");
  pack_text(&pending, text);
  return place(host, pending, text);
}

int64_t troupe_command(TroupeClient *client, const char *text) {
  return troupe_command_as(client, NULL, text);
}

int64_t troupe_do_as(TroupeClient *host, const char *player, const char *action,
                     const TroupeParameter *parameters, size_t count) {
  GUARD(host, 0);
  PendingCommand pending = begin_command(host, player, 2);
  pack_string(&pending.body, "action");
  pack_text(&pending, action);
  pack_string(&pending.body, "with");
  pack_map(&pending.body, count);
  for (size_t i = 0; i < count; i++) {
    pack_text(&pending, parameters[i].name);
    if (parameters[i].text)
      pack_text(&pending, parameters[i].text);
    else
      pack_int(&pending.body, parameters[i].number);
  }
  return place(host, pending, action);
}

int64_t troupe_do(TroupeClient *client, const char *action, const TroupeParameter *parameters, size_t count) {
  return troupe_do_as(client, NULL, action, parameters, count);
}

int64_t troupe_choose_as(TroupeClient *host, const char *player, const char *dialogue, const char *choice) {
  GUARD(host, 0);
  Buffer text = {0};
  buffer_add(&text, "choose ");
  json_append(&text, json_pack("{s:s, s:s*}", "name", choice, "dialogue", dialogue));
  int64_t id = troupe_command_as(host, player, text.data);
  buffer_free(&text);
  return id;
}

int64_t troupe_choose(TroupeClient *client, const char *dialogue, const char *choice) {
  return troupe_choose_as(client, NULL, dialogue, choice);
}

int64_t troupe_skip_line_as(TroupeClient *host, const char *player) {
  return troupe_command_as(host, player, "next");
}

int64_t troupe_skip_line(TroupeClient *client) {
  return troupe_skip_line_as(client, NULL);
}
