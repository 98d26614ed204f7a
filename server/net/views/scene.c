// Encodes the views that many clients share: the host's, the spectators' and the whole map. Each schema,
// snapshot and delta is made for the first client that needs it, and cached until the state changes. A delta
// comes from the tick's digest and a filter that says whether an entity was in the view before and is now, so
// no copy of the last state is kept.
#include "server/net/views/scene.h"

#include <assert.h>

#include "proto/wire/schemas.h"

static bool was_concealed(const Scene *scene, const Record *link) {
  for (uint32_t links = 0; link && links < scene->state->slot_count; links++) {
    const EntityChanges *touched = scene_touched(scene, link->slot);
    if (touched ? concealed_before(touched) : record_conceals(link))
      return true;
    link =
        state_remains(scene->state, touched ? value_before_tick(touched, FIELD_AT) : link->values[FIELD_AT]);
  }
  return false;
}

static bool spectators_see(const void *context, const Record *record, const EntityChanges *before) {
  const Scene *scene = context;
  if (before)
    return !was_concealed(scene, record);
  return !record_conceals(record) && !state_is_concealed(scene->state, record->values[FIELD_AT]);
}

static bool map_shows(const void *context, const Record *record, const EntityChanges *before) {
  (void)context;
  return before ? was_on_open_map(before) : is_on_open_map(record);
}

static Filter filter_of(const Scene *scene, SharedViewType type) {
  return (Filter){type == SHARED_VIEW_SPECTATORS ? spectators_see
                  : type == SHARED_VIEW_MAP      ? map_shows
                                                 : NULL,
                  scene};
}

Lens shared_view_lens(SharedViewType type, uint32_t language) {
  static const SeenBy REACH[] = {[SHARED_VIEW_HOST] = SEEN_BY_HOST,
                                 [SHARED_VIEW_SPECTATORS] = SEEN_BY_ALL,
                                 [SHARED_VIEW_MAP] = SEEN_BY_SELF};
  return (Lens){.reach = REACH[type], .language = (int32_t)language};
}

static void free_shared_views(Scene *scene) {
  EACH(view, scene->shared_views) {
    buffer_free(&view->schema.bytes);
    buffer_free(&view->snapshot.bytes);
    buffer_free(&view->delta.bytes);
  }
  ARRAY_FREE(scene->shared_views);
}

void scene_show(Scene *scene, const State *state, bool new_schema) {
  scene->state = state;
  scene->generation++;
  if (new_schema) {
    free_shared_views(scene);
    scene->schema_generation = scene->generation;
    ARRAY_RESIZE(scene->shared_views, state->texts.language_count * SHARED_VIEW_TYPE_COUNT);
  }
  EACH(view, scene->shared_views)
    buffer_free(&view->snapshot.bytes);
}

void scene_free(Scene *scene) {
  free_shared_views(scene);
  patch_writer_free(&scene->writer);
  digest_free(&scene->digest);
  ARRAY_FREE(scene->touched);
  ARRAY_FREE(scene->motions);
  ARRAY_FREE(scene->touched_slots);
  ARRAY_FREE(scene->outdated);
  ARRAY_FREE(scene->own_outdated);
  ARRAY_FREE(scene->crossed);
  ARRAY_FREE(scene->work);
}

static bool refers_to(const Map *entities, const Field *field, Value key, Value value) {
  return (field->type.base == TYPE_ENTITY && map_get(entities, (uint64_t)value)) ||
         (field->shape != SHAPE_SINGLE && field->key.base == TYPE_ENTITY && map_get(entities, (uint64_t)key));
}

// Has the entity sent again, but only to those who see the field. Others could tell from the resending that a
// secret had changed.
static void mark_outdated(Scene *scene, const Record *record, const Field *field) {
  if (field->seen_by == SEEN_BY_ALL && kind_counterpart(record->kind->seen_as, field))
    ARRAY_PUSH(scene->outdated, record->id);
  else if (record->values[FIELD_IS_PLAYER])
    ARRAY_PUSH(scene->own_outdated, record->id);
}

static void find_referrers(Scene *scene, const Field *field, const Map *entities) {
  const State *state = scene->state;
  EACH_MEMBER(record, state, field->owner) {
    bool refers = false;
    if (field->shape == SHAPE_SINGLE)
      refers = refers_to(entities, field, 0, record->values[field->offset]);
    else
      EACH(pair, *record_pairs(state, record, field))
        refers |= refers_to(entities, field, pair->key, pair->value);
    if (refers)
      mark_outdated(scene, record, field);
  }
}

static bool may_show_reference(const Field *field) {
  return field->seen_by < SEEN_BY_HOST && (field->type.base == TYPE_ENTITY ||
                                           (field->shape != SHAPE_SINGLE && field->key.base == TYPE_ENTITY));
}

// A reference to a hidden entity is sent as none, so when one hides or reappears, all that refer to it must
// be sent again. A replay has no index of references, so in such a tick every field that can hold one is
// scanned.
static void find_outdated(Scene *scene) {
  const State *state = scene->state;
  scene->outdated.count = scene->own_outdated.count = 0;
  Map flipped = {0};
  EACH(touched, scene->digest.entities)
    EACH(cell, touched->cells)
      if (cell->field == FIELD_HIDDEN)
        map_put(&flipped, (uint64_t)cell->entity, true);
  if (!flipped.count)
    return;
  EACH(field, state->schema->fields)
    if (may_show_reference(*field))
      find_referrers(scene, *field, &flipped);
  EACH(change, state->changes) {
    const Field *field = state->schema->fields.items[change->field];
    if (change->type == CHANGE_SET && may_show_reference(field) &&
        refers_to(&flipped, field, change->key, change->before))
      mark_outdated(scene, state_remains(state, change->entity), field);
  }
  entities_order(&scene->own_outdated, 0);
  map_free(&flipped);
}

void scene_digest(Scene *scene) {
  if (scene->digested == scene->generation)
    return;
  scene->digested = scene->generation;
  const State *state = scene->state;
  digest_make(&scene->digest, state, NULL);
  find_outdated(scene);
  if (scene->outdated.count)
    digest_make(&scene->digest, state, &scene->outdated);

  EACH(slot, scene->touched_slots)
    scene->motions.items[*slot] = 0;
  scene->touched_slots.count = scene->crossed.count = 0;
  if (scene->touched.count < state->slot_count) {
    ARRAY_RESIZE(scene->touched, state->slot_count);
    ARRAY_RESIZE(scene->motions, state->slot_count);
  }
  EACH(touched, scene->digest.entities) {
    digest_prefetch(&scene->digest, touched);
    const Record *record = touched->record;
    scene->touched.items[record->slot] = scene->touched_slots.count;
    ARRAY_PUSH(scene->touched_slots, record->slot);
    bool is_plain = !touched->added && !touched->marked && !record->removed;
    if (is_plain && !touched->cells.count)
      continue;
    uint32_t direction =
        is_plain && touched->cells.count == 1 ? step_direction(state, touched->cells.items) : NO_DIRECTION;
    scene->motions.items[record->slot] = (uint8_t)(1 + direction);
    if (direction == NO_DIRECTION && was_on_open_map(touched) != is_on_open_map(record))
      ARRAY_PUSH(scene->crossed, record->id);
  }
}

static SharedView *shared_view(Scene *scene, SharedViewType type, uint32_t language) {
  assert(language * SHARED_VIEW_TYPE_COUNT + type < scene->shared_views.count);
  return &scene->shared_views.items[language * SHARED_VIEW_TYPE_COUNT + type];
}

// Empties bytes that are out of date, and returns whether the caller must make them again.
static bool is_due(CachedEncoding *shared, uint64_t generation) {
  if (shared->generation == generation)
    return false;
  shared->generation = generation;
  shared->bytes.size = 0;
  return true;
}

const Buffer *scene_schema(Scene *scene, SharedViewType type, uint32_t language) {
  CachedEncoding *shared = &shared_view(scene, type, language)->schema;
  Lens lens = shared_view_lens(type, language);
  if (is_due(shared, scene->schema_generation))
    pack_schema(&shared->bytes, scene->state->schema, &lens);
  return &shared->bytes;
}

const Buffer *scene_snapshot(Scene *scene, SharedViewType type, uint32_t language) {
  CachedEncoding *shared = &shared_view(scene, type, language)->snapshot;
  if (is_due(shared, scene->generation)) {
    patch_snapshot(&scene->writer, scene->state, shared_view_lens(type, language), filter_of(scene, type));
    patch_end(&scene->writer, &shared->bytes);
  }
  return &shared->bytes;
}

static bool concealment_changed(const Scene *scene, const Record *record) {
  return was_concealed(scene, record) != state_is_concealed(scene->state, record->id);
}

static bool some_concealment_changed(const Scene *scene) {
  EACH(touched, scene->digest.entities)
    EACH(cell, touched->cells)
      if ((cell->field == FIELD_HIDDEN || cell->field == FIELD_AT || cell->field == FIELD_AWAY) &&
          concealment_changed(scene, touched->record))
        return true;
  return false;
}

// Like the tick's digest, but also lists the entities that entered or left the view only because their
// container did.
static void digest_with_contents(const Scene *scene, Digest *out) {
  Entities marked = {0};
  EACH(entity, scene->outdated)
    ARRAY_PUSH(marked, *entity);
  EACH_MEMBER(record, scene->state, scene->state->schema->kinds.items[ROOT_KIND])
    if (record->values[FIELD_AT] && concealment_changed(scene, record))
      ARRAY_PUSH(marked, record->id);
  digest_make(out, scene->state, &marked);
  ARRAY_FREE(marked);
}

const Buffer *scene_delta(Scene *scene, SharedViewType type, uint32_t language) {
  CachedEncoding *shared = &shared_view(scene, type, language)->delta;
  if (is_due(shared, scene->generation)) {
    scene_digest(scene);
    Digest with_contents = {0};
    if (type == SHARED_VIEW_SPECTATORS && some_concealment_changed(scene))
      digest_with_contents(scene, &with_contents);
    patch_delta(&scene->writer, scene->state, shared_view_lens(type, language), filter_of(scene, type),
                with_contents.entities.count ? &with_contents : &scene->digest);
    digest_free(&with_contents);
    if (!patch_is_empty(&scene->writer))
      patch_end(&scene->writer, &shared->bytes);
  }
  return &shared->bytes;
}
