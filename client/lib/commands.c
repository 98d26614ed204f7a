// A command is kept until its ack comes, and sent again under the same number after a lost connection.
#include <inttypes.h>
#include <stdio.h>

#include "client/lib/internal.h"
#include "proto/base/unicode.h"
#include "proto/model/show.h"

// Leaves room in a frame for the keys around it.
enum { MAX_BODY_BYTES = MAX_CLIENT_FRAME - 64, QUOTED_BYTES = 200 };

static void send_order(TroupeClient *client, PendingCommand *pending) {
  if (!pending->wire_id)
    pending->wire_id = ++client->commands.last_wire_id;
  Buffer *out = &client->transport.outgoing;
  size_t start = client_message_begin(out, "command", pending->key_count + 1);
  pack_string(out, "id");
  pack_int(out, pending->wire_id);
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
      answer_here(client, pending);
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

static void advance(TroupeClient *client) {
  if (!client_is_online(client))
    return;
  close_answered(client);
  CommandQueue *commands = &client->commands;
  while (commands->first_unsent < commands->all.count && commands->in_flight < commands->window) {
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
  answer(client, pending, packed_bool(packed_get(ack, "ok")) ? NULL : refusal)->details = ack;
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
  pending.id = ++client->last_id;
  ARRAY_PUSH(client->commands.all, pending);
  client->status.unacknowledged++;
  advance(client);
  return pending.id;
}

int64_t troupe_command(TroupeClient *client, const char *text) {
  PendingCommand pending = {.key_count = 1, .is_local = !*text};
  pack_string(&pending.body, "text");
  pack_text(&pending, text);
  return place(client, pending, text);
}

int64_t troupe_do(TroupeClient *client, const char *action, const TroupeParameter *parameters, size_t count) {
  PendingCommand pending = {.key_count = 2};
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
  return place(client, pending, action);
}

int64_t troupe_choose(TroupeClient *client, const char *dialogue, const char *choice) {
  Buffer text = {0};
  buffer_add(&text, "choose ");
  json_append(&text, json_pack("{s:s, s:s*}", "name", choice, "dialogue", dialogue));
  int64_t id = troupe_command(client, text.data);
  buffer_free(&text);
  return id;
}

int64_t troupe_skip_line(TroupeClient *client) {
  return troupe_command(client, "next");
}

int64_t troupe_finish_step(TroupeClient *client, int64_t step, bool done) {
  char text[32];
  snprintf(text, sizeof text, "%s %" PRId64, done ? "done" : "fail", step);
  return troupe_command(client, text);
}
