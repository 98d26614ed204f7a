// Interest management for one player. For each entity that the client holds, an entry says what it has been
// sent (the whole entity, or only its name) and what it should have. Changes to the player's FIELD_PERCEIVES
// update the second. A tick's patch then visits only the entries in which the two differ or whose entity
// changed. A player who sees the whole map gets that from the shared view, and only the rest from here.
#include "server/net/views/sight.h"

#include <assert.h>

static const Record *find_player(const State *state, const char *name) {
  const Record *record = state_record(state, state_find(state, name));
  return record && record->values[FIELD_IS_PLAYER] ? record : NULL;
}

// Whether the player can use the shared view of the map. One who is hidden or disguised cannot, since that
// view does not show them as they really are.
static bool can_share_map(const Record *player) {
  return player->values[FIELD_SEES_ALL_MAP] && !record_conceals(player) && !kind_is_disguised(player->kind);
}

static bool shared_map_has(const Sight *sight, const Record *record) {
  return sight->uses_shared_map && is_on_open_map(record);
}

static Acquaintance acquaintance(const Sight *sight, const Record *record, Value perceived) {
  if (record->id == sight->self)
    return IN_SIGHT;
  if (record->removed || shared_map_has(sight, record))
    return UNKNOWN;
  if (record->values[FIELD_HIDDEN]) // one who remembers may know its name all the same
    return perceived == KNOWN_BY_NAME ? KNOWN_BY_NAME : UNKNOWN;
  if (record->id == WORLD_ENTITY || (sight->sees_map && is_on_open_map(record)))
    return IN_SIGHT;
  return perceived == IN_SIGHT || perceived == KNOWN_BY_NAME ? (Acquaintance)perceived : UNKNOWN;
}

static void consider(Sight *sight, const State *state, Entity entity, Value perceived) {
  const Record *record = state_remains(state, entity);
  if (!record)
    return;
  Acquaintance wanted = acquaintance(sight, record, perceived);
  uint32_t place = (uint32_t)map_get(&sight->places, (uint64_t)entity);
  if (!place && wanted != UNKNOWN) {
    if (!sight->free_places.count)
      ARRAY_PUSH(sight->held, (SightEntry){0});
    place =
        sight->free_places.count ? sight->free_places.items[--sight->free_places.count] : sight->held.count;
    sight->held.items[place - 1] = (SightEntry){.entity = entity, .state_slot = record->slot};
    map_put(&sight->places, (uint64_t)entity, place);
  }
  if (place)
    sight->held.items[place - 1].wanted = (uint8_t)wanted;
}

static void release(Sight *sight, SightEntry *held) {
  assert(held->entity != NONE);
  map_put(&sight->places, (uint64_t)held->entity, 0);
  ARRAY_PUSH(sight->free_places, (uint32_t)(held - sight->held.items) + 1);
  *held = (SightEntry){0};
}

static int compare_work(const void *first, const void *second) {
  return COMPARE(*(const uint64_t *)first, *(const uint64_t *)second);
}

// Lists the entries that may have something to send, as (slot, index in `held`) in order of slot. The loop is
// branchless because the CPU cannot predict which those are.
static void list_work(const Sight *sight, Scene *scene, bool in_tick) {
  ARRAY_RESERVE(scene->work, sight->held.count + 1);
  uint64_t *work = scene->work.items;
  uint32_t count = 0;
  for (uint32_t i = 0; i < sight->held.count; i++) {
    const SightEntry *held = &sight->held.items[i];
    work[count] = pair_key(sight->uses_shared_map ? held->entity : (int32_t)i + 1, (int32_t)i);
    bool touched = in_tick && scene->motions.items[held->state_slot];
    count += (uint32_t)(held->entity != NONE) & (uint32_t)(touched | (held->sent != held->wanted));
  }
  scene->work.count = count;
  if (sight->uses_shared_map)
    ARRAY_SORT(scene->work, compare_work);
}

static void send_changes(const Sight *sight, PatchWriter *writer, int32_t slot, const SightEntry *held,
                         const EntityChanges *touched) {
  bool shared = shared_map_has(sight, touched->record); // true only of the player
  CellChanges cells = patch_shown_cells(writer, touched);
  EACH(cell, cells) {
    if (shared ? writer->state->schema->fields.items[cell->field]->seen_by == SEEN_BY_SELF
               : held->sent == IN_SIGHT || cell->field == FIELD_TITLE)
      patch_change(writer, slot, cell);
  }
}

// Whether the shared patch has just dropped the entity, or replaced it with a copy that lacks its private
// fields.
static bool shared_map_disturbed(const Sight *sight, const EntityChanges *touched) {
  return sight->uses_shared_map && is_on_open_map(touched->record) != was_on_open_map(touched);
}

static void update(Sight *sight, Scene *scene, int32_t slot, SightEntry *held, const EntityChanges *touched) {
  const Record *record = touched ? touched->record : state_remains(scene->state, held->entity);
  if (held->wanted == UNKNOWN || record->removed) {
    if (held->sent != UNKNOWN && !shared_map_has(sight, record))
      patch_drop(&scene->writer, slot);
    release(sight, held);
  } else if (held->sent != held->wanted || (touched->marked && held->sent == IN_SIGHT) ||
             shared_map_disturbed(sight, touched)) {
    held->sent = held->wanted;
    patch_enter(&scene->writer, slot, record, held->sent);
  } else {
    send_changes(sight, &scene->writer, slot, held, touched);
  }
}

static void write_patch(Sight *sight, Scene *scene, uint32_t language, bool in_tick) {
  Lens lens = shared_view_lens(SHARED_VIEW_MAP, language);
  lens.self = sight->self;
  patch_begin(&scene->writer, scene->state, lens);
  list_work(sight, scene, in_tick);
  EACH(work, scene->work) {
    SightEntry *held = &sight->held.items[(uint32_t)*work];
    int32_t slot = (int32_t)(*work >> 32);
    bool stays_in_sight = held->sent == IN_SIGHT && held->wanted == IN_SIGHT && !sight->uses_shared_map;
    if (stays_in_sight && scene->motions.items[held->state_slot] != 1 + NO_DIRECTION)
      patch_step(&scene->writer, slot, scene->motions.items[held->state_slot] - 1U);
    else
      update(sight, scene, slot, held, in_tick ? scene_touched(scene, held->state_slot) : NULL);
  }
}

void sight_snapshot(Sight *sight, Scene *scene, const char *name, uint32_t language, Buffer *out) {
  const State *state = scene->state;
  const Record *player = find_player(state, name);
  sight_free(sight);
  if (player) {
    sight->self = player->id;
    sight->sees_map = player->values[FIELD_SEES_ALL_MAP];
    sight->uses_shared_map = can_share_map(player);
    consider(sight, state, player->id, IN_SIGHT);
    EACH(pair, *record_pairs(state, player, schema_builtin(state->schema, FIELD_PERCEIVES)))
      consider(sight, state, pair->key, pair->value);
  }
  consider(sight, state, WORLD_ENTITY, IN_SIGHT);
  if (sight->sees_map && !sight->uses_shared_map)
    EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND])
      if (is_on_open_map(record))
        consider(sight, state, record->id, IN_SIGHT);
  write_patch(sight, scene, language, false);
  patch_end(&scene->writer, out);
}

bool sight_can_follow(const Sight *sight, const State *state, const char *name) {
  if (!sight->self)
    return !find_player(state, name);
  // After a player leaves a busy place, most slots are empty but still cost time, memory and bytes. A
  // snapshot renumbers them.
  enum { MANY_SLOTS = 512 };
  if (sight->held.count > MANY_SLOTS && sight->places.count < sight->held.count / 4)
    return false;
  const Record *player = state_record(state, sight->self);
  return player && sight->sees_map == (player->values[FIELD_SEES_ALL_MAP] != 0) &&
         sight->uses_shared_map == can_share_map(player);
}

// This tick's changes to the player's engine fields, which include FIELD_PERCEIVES.
static CellChanges own_changes(const Sight *sight, const Scene *scene) {
  const Record *self = state_record(scene->state, sight->self);
  uint32_t place =
      self && scene->digested == scene->generation ? scene->touched.items[self->slot] : UINT32_MAX;
  bool is_touched =
      place < scene->digest.entities.count && scene->digest.entities.items[place].record == self;
  return is_touched ? engine_cells(&scene->digest.entities.items[place]) : (CellChanges){0};
}

void sight_delta(Sight *sight, Scene *scene, uint32_t language, Buffer *out) {
  const State *state = scene->state;
  if (!state->changes.count)
    return;
  scene_digest(scene);
  CellChanges own = own_changes(sight, scene);
  EACH(cell, own)
    if (cell->field == FIELD_PERCEIVES)
      consider(sight, state, cell->key, cell->after);
  const Field *perceives = schema_builtin(state->schema, FIELD_PERCEIVES);
  if (sight->sees_map)
    EACH(entity, scene->crossed)
      consider(sight, state, *entity, state_get(state, sight->self, perceives, *entity));
  uint32_t rank = entities_rank(&scene->own_outdated, sight->self);
  // Pretending that the client has only the player's name makes the patch send the whole entity again.
  if (rank < scene->own_outdated.count && scene->own_outdated.items[rank] == sight->self)
    sight->held.items[map_get(&sight->places, (uint64_t)sight->self) - 1].sent = KNOWN_BY_NAME;
  write_patch(sight, scene, language, true);
  if (!patch_is_empty(&scene->writer))
    patch_end(&scene->writer, out);
}

void sight_prefetch(const Sight *sight, const Scene *scene) {
  enum { PER_CACHE_LINE = 64 / sizeof(SightEntry), MOST = 256 };
  for (uint32_t i = 0; i < LESSER(sight->held.count, MOST); i += PER_CACHE_LINE)
    __builtin_prefetch(&sight->held.items[i]);
  CellChanges own = own_changes(sight, scene);
  EACH(cell, own) {
    __builtin_prefetch(&sight->places.entries[map_home(&sight->places, (uint64_t)cell->key)]);
    __builtin_prefetch(state_remains(scene->state, cell->key));
  }
}

void sight_free(Sight *sight) {
  ARRAY_FREE(sight->held);
  map_free(&sight->places);
  ARRAY_FREE(sight->free_places);
  *sight = (Sight){0};
}
