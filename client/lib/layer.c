// A watched layer is asked for again whenever the mirror has changed, but not too often.
#include "client/lib/internal.h"

enum { LAYER_INTERVAL_MS = 100, TILES_PER_EXTRA_MS = 200 };

static bool same_name(const char *one, const char *other) {
  return one && other ? strcmp(one, other) == 0 : one == other;
}

void troupe_watch_layer(TroupeClient *client, const char *layer, TroupeArea area) {
  GUARD(client, );
  WatchedLayer *watched = &client->layer;
  if (!same_name(watched->name, layer)) {
    char *name = layer ? string_copy(layer) : NULL;
    free(watched->name);
    ARRAY_FREE(watched->values);
    *watched = (WatchedLayer){.name = name, .stale = true};
  }
  watched->stale |= memcmp(&watched->wanted, &area, sizeof area) != 0;
  watched->wanted = area;
}

int64_t watched_layer_due(const WatchedLayer *layer) {
  int64_t interval = LAYER_INTERVAL_MS + layer->values.count / TILES_PER_EXTRA_MS;
  return layer->name && layer->stale && !layer->question ? layer->asked_at + interval : NEVER;
}

void watched_layer_ask(TroupeClient *client, int64_t now) {
  static const char *const SIDES[] = {"x", "y", "width", "height"};
  WatchedLayer *layer = &client->layer;
  const int32_t sides[] = {layer->wanted.x, layer->wanted.y, layer->wanted.width, layer->wanted.height};
  PendingQuestion *question =
      question_begin(client, ++client->last_id, TROUPE_LAYER, "layer", LENGTH_OF(SIDES) + 1);
  pack_string(&question->frame, "name");
  pack_string(&question->frame, layer->name);
  for (size_t i = 0; i < LENGTH_OF(SIDES); i++) {
    pack_string(&question->frame, SIDES[i]);
    pack_int(&question->frame, sides[i]);
  }
  layer->question = question_send(client, question);
  layer->asked_at = now;
  layer->stale = false;
}

static int32_t side(const Packed *rectangle, const char *name) {
  return packed_int32(packed_get(rectangle, name));
}

void watched_layer_take(TroupeClient *client, int64_t question, const Packed *rectangle,
                        const char *refusal) {
  WatchedLayer *layer = &client->layer;
  if (question != layer->question)
    return;
  layer->question = 0;
  layer->held = (TroupeArea){side(rectangle, "x"), side(rectangle, "y"), side(rectangle, "width"),
                             side(rectangle, "height")};
  const Packed *values = packed_get(rectangle, "values");
  layer->values.count = 0;
  for (uint32_t i = 0; i < packed_count(values); i++)
    ARRAY_PUSH(layer->values, packed_int32(packed_item(values, i)));
  if (refusal)
    troupe_watch_layer(client, NULL, layer->wanted);
  client_notify(client, TROUPE_LAYER, 0, !refusal, refusal);
}

int32_t troupe_layer_value(const TroupeClient *client, int32_t x, int32_t y) {
  const WatchedLayer *layer = &client->layer;
  int64_t column = (int64_t)x - layer->held.x;
  int64_t row = (int64_t)y - layer->held.y;
  if (column < 0 || column >= layer->held.width || row < 0 || row >= layer->held.height)
    return 0;
  int64_t index = row * layer->held.width + column;
  return index < layer->values.count ? layer->values.items[index] : 0;
}

const char *troupe_layer_name(const TroupeClient *client, size_t index) {
  return client->schema && index < client->schema->layers.count ? client->schema->layers.items[index] : NULL;
}
