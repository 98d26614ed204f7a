// Searches the map as a mind believes it to be. The candidates are those that really are around a tile, and
// those that it has stored there; each counts only if its believed tile is near too.
#include "server/beliefs/internal.h"
#include "server/space/space.h"

enum { FIRST_RADIUS = 8 };

typedef struct Gathering {
  const View *view;
  const Lesson *lesson;
  const Kind *kind;
  Value centre;
  int32_t radius;
  Entities found;
} Gathering;

static bool is_in_range(const Gathering *gathering, Value tile) {
  return tile && squared_separation(&gathering->view->state->schema->terrain, gathering->centre, tile) <=
                     squared_reach(gathering->radius);
}

// Those that it believes to stand in range, or to be in anything. They may hold more.
static void gather_stored(Gathering *gathering, Box box) {
  const View *view = gathering->view;
  const Sim *sim = view->source;
  const Lesson *lesson = gathering->lesson;
  EACH(cell, *state_pairs(sim->state, view->believer, lesson->own->value))
    if (is_in_range(gathering, cell->value))
      ARRAY_PUSH(gathering->found, cell->key);
  EACH(cell, *state_pairs(sim->state, view->believer, lesson->twin->own->value))
    ARRAY_PUSH(gathering->found, cell->key);
  if (!lesson->start)
    return;
  if (sim->beliefs->start_grid.cells)
    for (Sweep sweep = sweep_begin(&sim->beliefs->start_grid, box, NULL); sweep_next(&sweep);)
      if (is_in_range(gathering, sweep.spot->tile))
        ARRAY_PUSH(gathering->found, sweep.spot->entity);
  if (state_pairs(sim->state, WORLD_ENTITY, lesson->twin->start->value)->count)
    for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);)
      if (sim->beliefs->is_holder.items[sweep.spot->slot] && is_in_range(gathering, sweep.spot->tile))
        ARRAY_PUSH(gathering->found, sweep.spot->entity);
}

// Those whose place it need not have stored.
static void gather_true(Gathering *gathering, Box box) {
  const View *view = gathering->view;
  const Sim *sim = view->source;
  if (gathering->lesson->by_kind[gathering->kind->index]) {
    ARRAY_PUSH(gathering->found, view->believer);
    EACH(seen, believer_of(sim, view->believer)->in_sight)
      ARRAY_PUSH(gathering->found, *seen);
  } else if (box_size(box_coarse(box, CELL_BITS)) > view_count(view, gathering->kind)) {
    EACH_MEMBER(record, sim->state, gathering->kind)
      ARRAY_PUSH(gathering->found, record->id);
  } else {
    for (Sweep sweep = sweep_begin(space_grid(sim), box, gathering->kind); sweep_next(&sweep);)
      if (is_in_range(gathering, sweep.spot->tile))
        ARRAY_PUSH(gathering->found, sweep.spot->entity);
  }
}

// Sets `found` to the members that are believed to be in range, in order of creation.
static void gather(Gathering *gathering) {
  const View *view = gathering->view;
  Box box = box_around(&view->state->schema->terrain, gathering->centre, gathering->radius);
  Entities *found = &gathering->found;
  found->count = 0;
  gather_stored(gathering, box);
  believed_add_contents(view, found, 0);
  gather_true(gathering, box);
  uint32_t kept = 0;
  EACH(entity, *found) {
    const Kind *kind = view_kind(view, *entity);
    if (kind && kind_is(kind, gathering->kind) && is_in_range(gathering, believed_tile(view, *entity, NULL)))
      found->items[kept++] = *entity;
  }
  found->count = kept;
  entities_order(found, 0);
}

static Gathering gathering_of(const View *view, const Kind *kind, Value centre, int32_t radius) {
  const Lesson *lesson = lesson_of_places(believer_of(view->source, view->believer)->mentality);
  return (Gathering){view, lesson, kind, centre, .radius = radius};
}

static void watch_members(const View *view, const Kind *kind, Reads *reads) {
  reads_add(reads, whereabouts_topic(view->believer, kind));
}

// Tries those in range that are further off than `*beyond`, the nearest first.
static Entity first_that_fits(Scope *scope, NearestQuery query, Gathering *gathering, uint64_t *beyond) {
  Numbers order = {0};
  Numbers spare = {0};
  const Terrain *terrain = &scope->view->state->schema->terrain;
  gather(gathering);
  EACH(entity, gathering->found)
    ARRAY_PUSH(order, pair_key((int32_t)squared_separation(terrain, query.from,
                                                           believed_tile(scope->view, *entity, NULL)),
                               *entity));
  numbers_sort_unique(&order, &spare);
  Entity found = NONE;
  for (uint32_t i = 0; i < order.count && !found; i++) {
    Entity entity = scope->variables[query.loop->variable] = (Entity)(uint32_t)order.items[i];
    if (order.items[i] <= *beyond || entity == scope->variables[SELF])
      continue;
    *beyond = order.items[i];
    if ((!query.loop->filter || evaluate(scope, query.loop->filter)) &&
        (!query.to_be_used || space_can_use(scope, entity)))
      found = entity;
  }
  ARRAY_FREE(order);
  ARRAY_FREE(spare);
  return found;
}

static Entity search_outwards(Scope *scope, NearestQuery query, Value start) {
  const View *view = scope->view;
  const Terrain *terrain = &view->state->schema->terrain;
  int32_t limit = LESSER(query.within, terrain->width + terrain->height);
  uint64_t beyond =
      start ? pair_key((int32_t)squared_separation(terrain, query.from, start), query.after) : 0;
  Gathering gathering = gathering_of(view, query.loop->kind, query.from, -1);
  // Where all that it knows of the kind is in its own tables, there is no map to spare.
  bool is_all_stored = gathering.lesson->by_kind[query.loop->kind->index] && !gathering.lesson->start;
  Entity found = NONE;
  while (!found && gathering.radius < limit) {
    bool is_first = gathering.radius < 0;
    gathering.radius = LESSER(is_first        ? FIRST_RADIUS << terrain->fine_bits
                              : is_all_stored ? limit
                                              : 2 * gathering.radius,
                              limit);
    found = first_that_fits(scope, query, &gathering, &beyond);
  }
  ARRAY_FREE(gathering.found);
  watch_members(view, query.loop->kind, scope->reads);
  if (scope->reads) {
    int32_t radius =
        found ? radius_between(terrain, query.from, believed_tile(view, found, scope->reads)) : limit;
    const Viewpoint *viewpoint =
        &sightlines_of(view->source, state_record(view->state, view->believer))->viewpoint;
    if (gathering.lesson->by_kind[query.loop->kind->index] && viewpoint->tile == query.from)
      radius = LESSER(radius, GREATER(viewpoint->sight, 0)); // it notices no move further off
    reads_add_members(scope, query.loop->kind, query.from, radius);
  }
  return found;
}

// If it has to learn where they are, it can place one off the map only by a belief about what holds that.
static bool may_place_one_off_the_map(const View *view, const Kind *kind) {
  const Lesson *at = believer_of(view->source, view->believer)->mentality->by_field[FIELD_AT];
  if (!at->by_kind[kind->index] || !believed_tile(view, view->believer, NULL) ||
      (at->start && state_pairs(view->state, WORLD_ENTITY, at->start->value)->count))
    return true;
  EACH(cell, *state_pairs(view->state, view->believer, at->own->value))
    if (!believed_tile(view, cell->key, NULL) && !believed_lost(view, cell->key, NULL))
      return true;
  return false;
}

Entity believed_nearest(Scope *scope, NearestQuery query) {
  const View *view = scope->view;
  query = space_bound_nearest(scope, query);
  if (!query.from)
    query.from = believed_tile(view, scope->variables[SELF], scope->reads);
  if (query.within < 0 || (!query.from && query.within < INT32_MAX))
    return NONE;
  if (query.after && !query.loop->score && believed_lost(view, query.after, scope->reads))
    query.after = NONE; // any that it can still place is the next
  Value start = believed_tile(view, query.after, scope->reads);
  if (query.loop->score || !query.from || (query.after && !start) ||
      scope_sim(scope)->world->shuns_fast_paths)
    return space_nearest_of_all(scope, query);
  Entity found = search_outwards(scope, query, start);
  bool is_settled = found || query.within < INT32_MAX || query.to_be_used ||
                    !may_place_one_off_the_map(view, query.loop->kind);
  return is_settled ? found : space_nearest_of_all(scope, query);
}

bool believed_occupied(const View *view, const Kind *kind, Value position, Reads *reads) {
  if (!position || !on_map(&view->state->schema->terrain, point_of(position)))
    return false;
  space_occupied(view->source, kind, position, reads); // for its reads
  watch_members(view, kind, reads);
  Gathering gathering = gathering_of(view, kind, position, 0);
  gather(&gathering);
  bool is_occupied = false;
  EACH(entity, gathering.found)
    is_occupied |= view_read(view, *entity, FIELD_POS, reads) == position;
  ARRAY_FREE(gathering.found);
  return is_occupied;
}

bool believed_begin_nearby(Nearby *nearby, Scope *scope, const Loop *loop, const Expr *condition) {
  if (!nearby_bound(nearby, scope, loop, condition))
    return false;
  watch_members(scope->view, loop->kind, scope->reads);
  nearby->taken = NEARBY_BATCH;
  return true;
}

Entity believed_next_nearby(const View *view, Nearby *nearby, const Kind *kind) {
  if (nearby->taken == NEARBY_BATCH) {
    Gathering gathering = gathering_of(view, kind, nearby->centre, nearby->reach);
    gather(&gathering);
    nearby->count = nearby->taken = 0;
    EACH(entity, gathering.found)
      if (*entity > nearby->last && nearby->count < NEARBY_BATCH)
        nearby->batch[nearby->count++] = *entity;
    ARRAY_FREE(gathering.found);
  }
  if (nearby->taken == nearby->count)
    return NONE;
  nearby->last = nearby->batch[nearby->taken++];
  return nearby->last;
}
