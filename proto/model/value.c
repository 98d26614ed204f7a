#include "proto/model/value.h"

static int compare_entities(const void *a, const void *b) {
  return COMPARE(*(const Entity *)a, *(const Entity *)b);
}

// A few are sorted far sooner by insertion.
static void sort_entities(Entity *items, uint32_t count) {
  enum { FEW = 24 };
  if (count > FEW) {
    qsort(items, count, sizeof(Entity), compare_entities);
    return;
  }
  for (uint32_t i = 1; i < count; i++) {
    Entity entity = items[i];
    uint32_t place = i;
    for (; place && items[place - 1] > entity; place--)
      items[place] = items[place - 1];
    items[place] = entity;
  }
}

void entities_order(Entities *entities, uint32_t first) {
  uint32_t ordered = first + 1;
  while (ordered < entities->count && entities->items[ordered - 1] < entities->items[ordered])
    ordered++;
  if (ordered >= entities->count)
    return;
  sort_entities(entities->items + first, entities->count - first);
  uint32_t kept = first + 1;
  for (uint32_t i = kept; i < entities->count; i++)
    if (entities->items[i] != entities->items[kept - 1])
      entities->items[kept++] = entities->items[i];
  entities->count = kept;
}

void entities_put(Entities *sorted, Entity entity, bool is_member) {
  uint32_t rank = entities_rank(sorted, entity);
  bool is_there = rank < sorted->count && sorted->items[rank] == entity;
  if (is_member && !is_there)
    ARRAY_INSERT(*sorted, rank, entity);
  else if (is_there && !is_member)
    ARRAY_REMOVE(*sorted, rank);
}
