// A command is kept until its ack comes, and sent again under the same number after a lost connection.
#include <inttypes.h>
#include <stdio.h>

#include "client/lib/internal.h"
#include "proto/base/unicode.h"

// Leaves room in a frame for the keys around it.
enum { MAX_BODY_BYTES = MAX_CLIENT_FRAME - 64, QUOTED_BYTES = 200 };

static void send_order(TroupeClient *client, Order *order) {
  if (!order->wire_id)
    order->wire_id = ++client->orders.last_wire_id;
  Buffer *out = &client->transport.outgoing;
  size_t start = client_message_begin(out, "command", order->key_count + 1);
  pack_string(out, "id");
  pack_int(out, order->wire_id);
  buffer_append(out, order->body.data, order->body.size);
  framing_end(out, start);
  client->orders.in_flight++;
}

static Notice *answer(TroupeClient *client, Order *order, const char *refusal) {
  client_notify(client, TROUPE_ACK, order->id, !refusal, refusal);
  order->answered = true;
  client->status.unacknowledged--;
  buffer_free(&order->body);
  return &ARRAY_LAST(client->notices);
}

static void answer_here(TroupeClient *client, Order *order) {
  Buffer ack = {0};
  const char *const texts[][2] = {
      {"actor", client->name}, {"command", buffer_string(&order->body)}, {"error", order->flaw}};
  size_t count = LENGTH_OF(texts) - !order->flaw;
  pack_map(&ack, count + 1);
  for (size_t i = 0; i < count; i++) {
    pack_string(&ack, texts[i][0]);
    pack_string(&ack, texts[i][1]);
  }
  pack_string(&ack, "ok");
  pack_bool(&ack, !order->flaw);
  answer(client, order, order->flaw)->packed = ack;
}

// A command that is never sent gets its ack here when its turn comes, so that acks stay in order.
static void close_answered(TroupeClient *client) {
  Orders *orders = &client->orders;
  for (; orders->first_open < orders->all.count; orders->first_open++) {
    Order *order = &orders->all.items[orders->first_open];
    if (order->stays_here)
      answer_here(client, order);
    if (!order->answered)
      break;
  }
  orders->first_unsent = GREATER(orders->first_unsent, orders->first_open);
  if (orders->first_open > orders->all.count / 2) {
    orders->all.count -= orders->first_open;
    memmove(orders->all.items, orders->all.items + orders->first_open, orders->all.count * sizeof(Order));
    orders->first_unsent -= orders->first_open;
    orders->first_open = 0;
  }
}

static void advance(TroupeClient *client) {
  if (!client_is_online(client))
    return;
  close_answered(client);
  Orders *orders = &client->orders;
  while (orders->first_unsent < orders->all.count && orders->in_flight < orders->window) {
    Order *order = &orders->all.items[orders->first_unsent++];
    if (!order->answered && !order->stays_here)
      send_order(client, order);
  }
}

void orders_resend(TroupeClient *client) {
  client->orders.first_unsent = client->orders.first_open;
  client->orders.in_flight = 0;
  advance(client);
}

static Order *open_order(const Orders *orders, int64_t wire_id) {
  for (uint32_t i = orders->first_open; wire_id && i < orders->all.count; i++)
    if (orders->all.items[i].wire_id == wire_id && !orders->all.items[i].answered)
      return &orders->all.items[i];
  return NULL;
}

void orders_take_ack(TroupeClient *client, const Packed *ack) {
  Orders *orders = &client->orders;
  Order *order = open_order(orders, packed_int(packed_get(ack, "id")));
  if (!order)
    return;
  const char *refusal = packed_string(packed_get(ack, "error"), &client->scratch);
  refusal = refusal ? refusal : "refused";
  answer(client, order, packed_bool(packed_get(ack, "ok")) ? NULL : refusal)->details = ack;
  orders->in_flight -= order < orders->all.items + orders->first_unsent;
  advance(client);
}

int64_t orders_id_of(const Orders *orders, int64_t wire_id) {
  const Order *order = open_order(orders, wire_id);
  return order ? order->id : 0;
}

void orders_free(Orders *orders) {
  EACH(order, orders->all)
    buffer_free(&order->body);
  ARRAY_FREE(orders->all);
}

static void pack_text(Order *order, const char *text) {
  if (!unicode_valid(text, strlen(text)))
    order->flaw = "That command is not UTF-8 text.";
  pack_string(&order->body, text);
}

static int64_t place(TroupeClient *client, Order order, const char *wording) {
  if (order.body.size > MAX_BODY_BYTES)
    order.flaw = "That command is too long.";
  order.stays_here |= order.flaw != NULL;
  if (order.stays_here) {
    char start[QUOTED_BYTES];
    snprintf(start, sizeof start, "%s", wording);
    buffer_truncate(&order.body, 0);
    unicode_printable(&order.body, start);
  }
  order.id = ++client->last_id;
  ARRAY_PUSH(client->orders.all, order);
  client->status.unacknowledged++;
  advance(client);
  return order.id;
}

int64_t troupe_command(TroupeClient *client, const char *text) {
  Order order = {.key_count = 1, .stays_here = !*text};
  pack_string(&order.body, "text");
  pack_text(&order, text);
  return place(client, order, text);
}

int64_t troupe_do(TroupeClient *client, const char *action, const TroupeParameter *parameters, size_t count) {
  Order order = {.key_count = 2};
  pack_string(&order.body, "action");
  pack_text(&order, action);
  pack_string(&order.body, "with");
  pack_map(&order.body, count);
  for (size_t i = 0; i < count; i++) {
    pack_text(&order, parameters[i].name);
    if (parameters[i].text)
      pack_text(&order, parameters[i].text);
    else
      pack_int(&order.body, parameters[i].number);
  }
  return place(client, order, action);
}

int64_t troupe_finish_step(TroupeClient *client, int64_t step, bool done) {
  char text[32];
  snprintf(text, sizeof text, "%s %" PRId64, done ? "done" : "fail", step);
  return troupe_command(client, text);
}
