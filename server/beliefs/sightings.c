// Keeps track of what is in whose sight.
//
// A change only marks entities. When writing pauses, workers look around each marked mind, and ask who can
// see each marked entity. So work follows what moves, and never all pairs. One thread then commits, in order
// of mind and entity, the comings and goings that they have found.
#include "server/beliefs/internal.h"
#include "server/sim/referrers.h"
#include "server/sim/workers.h"
#include "server/space/space.h"

enum { FURTHEST_SWEPT_SIGHT = 32, LOOKS_PER_BATCH = 64, FLIPS_PER_BATCH = 16 };

static bool has_eyes(const Sim *sim, uint32_t kind) {
  const Mentality *mentality = sim->world->minds.by_kind[kind];
  return mentality && mentality->tracks;
}

void sightings_mark_looker(Sim *sim, const Record *record) {
  Sightlines *lines = sightlines_of(sim, record);
  if (!has_eyes(sim, record->kind->index) || lines->must_look)
    return;
  lines->must_look = true;
  ARRAY_PUSH(sim->beliefs->lookers, record->id);
}

void sightings_mark_shown(Sim *sim, const Record *record) {
  Sightlines *lines = sightlines_of(sim, record);
  bool matters =
      sim->world->minds.is_tracked[record->kind->index] || sim->beliefs->is_holder.items[record->slot];
  if (!matters || lines->must_show)
    return;
  lines->must_show = true;
  ARRAY_PUSH(sim->beliefs->shown, record->id);
}

void sightings_forget(Sim *sim, const Record *removed) {
  Sightlines *lines = sightlines_of(sim, removed);
  EACH(watcher, lines->watchers)
    entities_put(&believer_of(sim, *watcher)->in_sight, removed->id, false);
  if (lines->believer) {
    EACH(seen, lines->believer->in_sight)
      entities_put(&sightlines_of(sim, state_record(sim->state, *seen))->watchers, removed->id, false);
    ARRAY_FREE(lines->believer->in_sight);
  }
  if (lines->sees_far)
    entities_put(&sim->beliefs->far_sighted, removed->id, false);
  free(lines->believer);
  ARRAY_FREE(lines->watchers);
  *lines = (Sightlines){0};
}

static void suspect(const Sim *sim, Scout *scout, Entity mind, Entity subject) {
  if (place_is_refuted(sim, mind, subject))
    ARRAY_PUSH(scout->suspects, pair_key(mind, subject));
}

// If the mind sees into the holder, goes through what it believes to be in there.
static void inspect(const Sim *sim, Scout *scout, const Sightlines *lines, Entity holder) {
  const Lesson *lesson = lines->believer->mentality->by_field[FIELD_AT];
  Entity mind = lines->viewpoint.viewer;
  if (!lesson || !viewpoint_sees_into(sim, &lines->viewpoint, holder, NULL))
    return;
  EACH(cell, *state_pairs(sim->state, mind, lesson->own->value))
    if (cell->value == holder)
      suspect(sim, scout, mind, cell->key);
  for (Entity held = NONE;
       lesson->start && (held = starts_next_holder(sim, holder, lesson->own->field, held));)
    suspect(sim, scout, mind, held);
}

// Goes through what the mind believes to stand within its sight, and has not found.
static void inspect_tiles(const Sim *sim, Scout *scout, const Sightlines *lines, const Record *mind) {
  const Lesson *lesson = lesson_of_places(lines->believer->mentality);
  const Viewpoint *viewpoint = &lines->viewpoint;
  if (!lesson || !viewpoint->tile || viewpoint->sight < 0)
    return;
  Circle circle = circle_of(viewpoint);
  EACH(cell, *record_pairs(sim->state, mind, lesson->own->value))
    if (circle_holds(circle, cell->value) && !entities_have(&scout->found, cell->key) &&
        viewpoint_covers(&sim->senses->terrain, viewpoint, cell->value))
      suspect(sim, scout, mind->id, cell->key);
  if (!lesson->start || !sim->beliefs->start_grid.cells)
    return;
  Box box = box_around(&sim->senses->terrain, viewpoint->tile, viewpoint->sight);
  for (Sweep sweep = sweep_begin(&sim->beliefs->start_grid, box, NULL); sweep_next(&sweep);)
    if (circle_holds(circle, sweep.spot->tile) && !entities_have(&scout->found, sweep.spot->entity))
      suspect(sim, scout, mind->id, sweep.spot->entity);
}

// For one that stands on the map, the rule of sight needs nothing from its record.
static inline bool sees_spot(const Sim *sim, const Viewpoint *viewpoint, Spot spot) {
  if (!spot.standing || viewpoint->room || viewpoint->sight == HOSTS_SIGHT)
    return viewpoint_sees(sim, viewpoint, spot.entity, NULL);
  return !sim->beliefs->is_hidden.items[spot.slot] &&
         viewpoint_covers(&sim->senses->terrain, viewpoint, spot.tile);
}

// Tells whether the mind has it in sight.
static inline bool consider(const Sim *sim, Scout *scout, const Sightlines *lines, Spot spot) {
  if (sim->beliefs->is_holder.items[spot.slot])
    inspect(sim, scout, lines, spot.entity);
  return lines->tracks[spot.kind] && spot.entity != lines->viewpoint.viewer &&
         sees_spot(sim, &lines->viewpoint, spot);
}

static Spot spot_of(const Record *record) {
  Value position = record_is_absent(record) ? NONE : record->values[FIELD_POS];
  return (Spot){record->id, position, record->slot, record->kind->index, .standing = position != NONE};
}

static void find_on_map(const Sim *sim, Scout *scout, const Sightlines *lines) {
  Circle circle = circle_of(&lines->viewpoint);
  Box box = box_around(&sim->senses->terrain, lines->viewpoint.tile, lines->viewpoint.sight);
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);)
    if (circle_holds(circle, sweep.spot->tile) && consider(sim, scout, lines, *sweep.spot))
      ARRAY_PUSH(scout->found, sweep.spot->entity);
}

// What the mind carries, what is in its room, and what the host says that it sees.
static void find_inside(const Sim *sim, Scout *scout, const Sightlines *lines) {
  scout->candidates.count = 0;
  ARRAY_PUSH(scout->candidates, lines->viewpoint.room ? lines->viewpoint.room : lines->viewpoint.viewer);
  EACH(sighting, *hosts_sightings(sim, state_record(sim->state, lines->viewpoint.viewer)))
    ARRAY_PUSH(scout->candidates, sighting->key);
  referrers_add_contents(sim, &scout->candidates, 0);
  EACH(entity, scout->candidates) {
    const Record *record = state_record(sim->state, *entity);
    if (record && consider(sim, scout, lines, spot_of(record)))
      ARRAY_PUSH(scout->found, *entity);
  }
}

// Orders what was found, and sets the candidates to those that are in it or in `before`, but not in both.
static void find_differences(Scout *scout, const Entities *before) {
  const Entities *after = &scout->found;
  entities_order(&scout->found, 0);
  scout->candidates.count = 0;
  uint32_t next = 0;
  EACH(entity, *before) {
    for (; next < after->count && after->items[next] < *entity; next++)
      ARRAY_PUSH(scout->candidates, after->items[next]);
    if (next < after->count && after->items[next] == *entity)
      next++;
    else
      ARRAY_PUSH(scout->candidates, *entity);
  }
  for (; next < after->count; next++)
    ARRAY_PUSH(scout->candidates, after->items[next]);
}

static void look(const Sim *sim, Scout *scout, const Record *mind) {
  Sightlines *lines = sightlines_of(sim, mind);
  lines->viewpoint = viewpoint_of(sim, mind, NULL);
  prefetch(lines->believer->in_sight.items);
  bool sees_map = lines->viewpoint.tile && lines->viewpoint.sight >= 0;
  scout->found.count = 0;
  if (sees_map)
    find_on_map(sim, scout, lines);
  if (!sees_map || lines->viewpoint.room) // else what it carries is on the map too
    find_inside(sim, scout, lines);
  find_differences(scout, &lines->believer->in_sight);
  EACH(entity, scout->candidates)
    ARRAY_PUSH(scout->flips, pair_key(mind->id, *entity));
  inspect_tiles(sim, scout, lines, mind);
}

// A mind that is about to look around will find out by itself.
static inline void show_to(const Sim *sim, Scout *scout, Spot shown, const Sightlines *lines) {
  if (lines->tracks && !lines->must_look && consider(sim, scout, lines, shown))
    ARRAY_PUSH(scout->found, lines->viewpoint.viewer);
}

static const Sightlines *sightlines_by_id(const Sim *sim, Entity entity) {
  return sightlines_of(sim, state_record(sim->state, entity));
}

static void show_on_map(const Sim *sim, Scout *scout, Spot shown, Value tile) {
  const Beliefs *beliefs = sim->beliefs;
  Circle circle = circle_of(&(Viewpoint){.tile = tile, .sight = beliefs->sight});
  Box box = box_around(&sim->senses->terrain, tile, beliefs->sight);
  scout->slots.count = 0;
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);)
    if (circle_holds(circle, sweep.spot->tile) && has_eyes(sim, sweep.spot->kind)) {
      prefetch(&beliefs->by_slot.items[sweep.spot->slot]);
      ARRAY_PUSH(scout->slots, sweep.spot->slot);
    }
  EACH(slot, scout->slots)
    show_to(sim, scout, shown, &beliefs->by_slot.items[*slot]);
  EACH(mind, beliefs->far_sighted)
    show_to(sim, scout, shown, sightlines_by_id(sim, *mind));
}

// To its holders, and to those who are in it or in them.
static void show_inside(const Sim *sim, Scout *scout, const Record *record, Spot shown) {
  const Field *at = schema_builtin(sim->world->schema, FIELD_AT);
  const Record *link = record;
  for (uint32_t links = 0; link && links < sim->state->slot_count; links++) {
    show_to(sim, scout, shown, sightlines_of(sim, link));
    EACH_HOSTS_VIEWER(viewer, sim, link->id)
      show_to(sim, scout, shown, sightlines_by_id(sim, viewer->entity));
    ReferrerList occupants = referrers_through(sim, link->id, at);
    EACH(occupant, occupants)
      show_to(sim, scout, shown, sightlines_by_id(sim, occupant->entity));
    link = state_record(sim->state, link->values[FIELD_AT]);
  }
}

static void show(const Sim *sim, Scout *scout, const Record *record) {
  const Entities *watchers = &sightlines_of(sim, record)->watchers;
  prefetch(watchers->items);
  Spot shown = spot_of(record);
  Value tile = space_tile_of(sim, record->id, NULL);
  scout->found.count = 0;
  if (tile)
    show_on_map(sim, scout, shown, tile);
  show_inside(sim, scout, record, shown);
  find_differences(scout, watchers);
  EACH(mind, scout->candidates)
    if (!sightlines_by_id(sim, *mind)->must_look)
      ARRAY_PUSH(scout->flips, pair_key(*mind, record->id));
}

// Writes only to its scout, and to the viewpoint of its looker, which no other job reads.
static void scout_one(void *context, uint32_t index, uint32_t worker) {
  const Sim *sim = context;
  const Beliefs *beliefs = sim->beliefs;
  bool looks = index < beliefs->lookers.count;
  const Record *record =
      state_record(sim->state, looks ? beliefs->lookers.items[index]
                                     : beliefs->shown.items[index - beliefs->lookers.count]);
  if (record)
    (looks ? look : show)(sim, &beliefs->scouts[worker], record);
}

static void file_by_sight(Beliefs *beliefs, const Terrain *terrain, Sightlines *lines) {
  const Viewpoint *viewpoint = &lines->viewpoint;
  bool sees_far = viewpoint->tile && viewpoint->sight > FURTHEST_SWEPT_SIGHT << terrain->fine_bits;
  if (sees_far != lines->sees_far)
    entities_put(&beliefs->far_sighted, viewpoint->viewer, sees_far);
  lines->sees_far = sees_far;
  if (viewpoint->tile && !sees_far)
    beliefs->sight = GREATER(beliefs->sight, viewpoint->sight);
}

static void clear_marks(Sim *sim) {
  Beliefs *beliefs = sim->beliefs;
  EACH(entity, beliefs->lookers) {
    const Record *record = state_record(sim->state, *entity);
    if (!record)
      continue;
    sightlines_of(sim, record)->must_look = false;
    file_by_sight(beliefs, &sim->senses->terrain, sightlines_of(sim, record));
  }
  EACH(entity, beliefs->shown)
    if (state_record(sim->state, *entity))
      sightlines_of(sim, state_record(sim->state, *entity))->must_show = false;
  beliefs->lookers.count = beliefs->shown.count = 0;
}

static void take_all(Numbers *all, Numbers *more) {
  EACH(number, *more)
    ARRAY_PUSH(*all, *number);
  more->count = 0;
}

// Gives the first scout, with the findings of all, of which the flips are sorted.
static Scout *send_scouts(Sim *sim) {
  Beliefs *beliefs = sim->beliefs;
  referrers_add_contents(sim, &beliefs->shifted, 0);
  EACH(entity, beliefs->shifted) {
    const Record *record = state_record(sim->state, *entity);
    if (record) {
      sightings_mark_looker(sim, record);
      sightings_mark_shown(sim, record);
    }
  }
  beliefs->shifted.count = 0;
  Scout *first = beliefs->scouts;
  first->flips.count = first->suspects.count = 0;
  workers_run(sim->workers, scout_one, sim, beliefs->lookers.count + beliefs->shown.count, LOOKS_PER_BATCH);
  clear_marks(sim);
  for (uint32_t worker = 1; worker < workers_count(sim->workers); worker++) {
    take_all(&first->flips, &beliefs->scouts[worker].flips);
    take_all(&first->suspects, &beliefs->scouts[worker].suspects);
  }
  numbers_sort_unique(&first->flips, &beliefs->spare);
  return first;
}

// Tells whether it is now in sight.
static bool flip(Sim *sim, Entity mind, const Record *subject) {
  Entities *in_sight = &believer_of(sim, mind)->in_sight;
  bool enters = !entities_have(in_sight, subject->id);
  entities_put(in_sight, subject->id, enters);
  entities_put(&sightlines_of(sim, subject)->watchers, mind, enters);
  return enters;
}

// A sight that is an expression can change while nothing moves.
static void watch_eyes(Sim *sim, const Record *mind) {
  const Traits *traits = sim_traits(sim, mind);
  Scope scope = scope_of(sim, mind->id, NULL, 0);
  scope.reads = &sim->beliefs->reads;
  scope.reads->count = 0;
  if (traits->sight)
    evaluate(&scope, traits->sight);
  if (traits->field_of_view)
    evaluate(&scope, traits->field_of_view);
  wake_on(sim, INBOX_BELIEFS, (Sleeper){mind->id, 0}, scope.reads);
  sightings_mark_looker(sim, mind);
}

static const Record *mind_in(const Sim *sim, uint64_t pair) {
  return state_record(sim->state, (Entity)(pair >> 32));
}

static const Record *subject_in(const Sim *sim, uint64_t pair) {
  return state_record(sim->state, (Entity)(uint32_t)pair);
}

// Each level of these needs the one before, so a batch asks for them level by level.
static void prefetch_flips(const Sim *sim, const uint64_t *first, const uint64_t *end) {
  for (const uint64_t *pair = first; pair < end; pair++) {
    prefetch(state_remains(sim->state, (Entity)(*pair >> 32)));
    prefetch(state_remains(sim->state, (Entity)(uint32_t)*pair));
  }
  for (const uint64_t *pair = first; pair < end; pair++) {
    const Record *mind = mind_in(sim, *pair);
    prefetch(sightlines_of(sim, mind));
    prefetch(sightlines_of(sim, subject_in(sim, *pair)));
    tables_prefetch(sim, mind, false);
  }
  for (const uint64_t *pair = first; pair < end; pair++) {
    const Record *mind = mind_in(sim, *pair);
    prefetch(sightlines_of(sim, mind)->believer);
    prefetch(sightlines_of(sim, subject_in(sim, *pair))->watchers.items);
    tables_prefetch(sim, mind, true);
  }
}

static void commit_flips(Sim *sim, const Numbers *flips) {
  for (uint32_t i = 0; i < flips->count; i++) {
    if (i % FLIPS_PER_BATCH == 0)
      prefetch_flips(sim, flips->items + i, flips->items + LESSER(i + FLIPS_PER_BATCH, flips->count));
    Entity mind = mind_in(sim, flips->items[i])->id;
    const Record *subject = subject_in(sim, flips->items[i]);
    if (!flip(sim, mind, subject))
      learning_note_departure(sim, mind, subject);
    learning_list_news(sim, mind, subject, true);
  }
  learning_spread_news(sim);
}

void sightings_settle(Sim *sim) {
  Beliefs *beliefs = sim->beliefs;
  wakeups_take(sim, INBOX_BELIEFS, &beliefs->woken);
  EACH(sleeper, beliefs->woken)
    watch_eyes(sim, state_record(sim->state, sleeper->owner));
  if (beliefs->lookers.count || beliefs->shown.count || beliefs->shifted.count) {
    Scout *found = send_scouts(sim);
    commit_flips(sim, &found->flips);
    numbers_sort_unique(&found->suspects, &beliefs->spare);
    EACH(pair, found->suspects)
      learning_check_place(sim, (Entity)(*pair >> 32), (Entity)(uint32_t)*pair);
  }
  beliefs->undo.count = beliefs->undo_order.count = 0;
}

static void find_holders(Sim *sim, const Record *mind, const Lesson *lesson) {
  EACH(cell, *record_pairs(sim->state, mind, lesson->own->value)) {
    const Record *holder = state_record(sim->state, cell->value);
    if (holder)
      sim->beliefs->is_holder.items[holder->slot] = true;
  }
}

void sightings_rebuild(Sim *sim) {
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND]) {
    if (!has_eyes(sim, record->kind->index))
      continue;
    watch_eyes(sim, record);
    const Lesson *lesson = minds_of(&sim->world->minds, record->kind)->by_field[FIELD_AT];
    if (lesson)
      find_holders(sim, record, lesson);
  }
  Scout *found = send_scouts(sim);
  EACH(pair, found->flips)
    flip(sim, mind_in(sim, *pair)->id, subject_in(sim, *pair));
  ARRAY_FREE(found->flips);
  sim->beliefs->undo.count = 0;
}
