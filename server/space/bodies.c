// Keeps the index, the ground and the influence in step with where entities are.
#include "server/sim/referrers.h"
#include "server/sim/system.h"
#include "server/space/prefetch.h"

enum { TICKS_TO_SETTLE = TICKS_PER_SECOND };

static bool may_stall(const Traits *traits) {
  return traits->solid && traits->walks && traits->speed && traits->speed->op != EXPR_CONSTANT;
}

static bool may_be_barrier(const World *world, const Kind *kind) {
  const Traits *traits = &world->traits[kind->index];
  return traits->solid && (is_door(traits) || traits->walks || kind_has_players(world->schema, kind));
}

void space_open(Sim *sim) {
  const World *world = sim->world;
  Space *space = sim->space = NEW(Space);
  space->layers_consulted = NEW_ARRAY(uint32_t, world->schema->kinds.count);
  bool has_barriers = false;
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++) {
    space->layers_consulted[kind] = layers_consulted(&world->traits[kind]);
    space->has_doors |= is_door(&world->traits[kind]);
    has_barriers |= may_be_barrier(world, world->schema->kinds.items[kind]);
  }
  space->terrain = &world->schema->terrain;
  grid_init(&space->grid, world->schema);
  proximity_find_triggers(&space->proximities, world);
  ground_init(&space->ground, space->terrain, has_barriers);
  influence_init(&space->influence, world, true);
  space->movement = movement_new();
}

void space_close(Sim *sim) {
  Space *space = sim->space;
  EACH(body, space->bodies)
    mover_free(space->movement, body->mover);
  movement_free(space->movement);
  influence_free(&space->influence);
  ground_free(&space->ground);
  grid_free(&space->grid);
  ARRAY_FREE(space->bodies);
  ARRAY_FREE(space->proximities);
  free(space->layers_consulted);
  ARRAY_FREE(space->woken);
  ARRAY_FREE(space->unsettled);
  ARRAY_FREE(space->reads);
  ARRAY_FREE(space->news);
  free(space);
}

const Grid *space_grid(const Sim *sim) {
  return &sim->space->grid;
}

SpaceCounts space_counts(const Sim *sim) {
  return sim->space->counts;
}

static void add_news_of_kind(Sim *sim, const Kind *kind, Value from, Value to) {
  for (uint32_t scale = 0; scale < SCALES; scale++) {
    if (!wakeups_heeded(sim, kind_channel(kind, scale)))
      continue;
    Topic left = square_topic(kind_channel(kind, scale), scale_bits(scale), from);
    Topic entered = square_topic(kind_channel(kind, scale), scale_bits(scale), to);
    reads_add(&sim->space->news, left);
    if (entered != left)
      reads_add(&sim->space->news, entered);
  }
}

// `from` and `to` are neighbours, or the same.
static void add_news(Sim *sim, const Record *record, Value from, Value to) {
  Space *space = sim->space;
  EACH(emission, sim_traits(sim, record)->emits)
    if (wakeups_heeded(sim, CHANNEL_LAYERS + emission->layer))
      reads_add_box(&space->news, CHANNEL_LAYERS + emission->layer, SQUARE_BITS,
                    box_union(box_around(space->terrain, from, emission->radius),
                              box_around(space->terrain, to, emission->radius)));
  proximity_notice_move(sim, record, from, to);
  for (const Kind *kind = record->kind; kind; kind = kind->parent)
    add_news_of_kind(sim, kind, from, to);
}

void news_announce(Sim *sim) {
  wakeups_announce_all(sim, &sim->space->news);
  sim->space->news.count = 0;
}

static void reblock(Sim *sim, Value tile) {
  Space *space = sim->space;
  uint8_t obstacles = 0;
  EACH(spot, grid_cell(&space->grid, tile)->spots)
    obstacles |= spot->tile == tile ? spot->blocks : 0;
  uint8_t before = ground_at(&space->ground, point_of(tile));
  bool cleared = before & ~obstacles & ~OBSTACLE_WALL;
  if (!before != !obstacles && !space->restoring)
    wakeups_announce(sim, topic_of(CHANNEL_SOLID, tile));
  bool joined = ground_set(&space->ground, tile, obstacles);
  if (joined && !space->restoring)
    wakeups_announce(sim, topic_of(CHANNEL_JOINED, NONE));
  if (cleared && !space->restoring)
    wakeups_announce(sim, square_topic(CHANNEL_CLEARED, SQUARE_BITS, tile));
}

static uint8_t obstacle_of(const Sim *sim, const Record *record) {
  const Body *body = body_of(sim, record);
  if (!body->solid || !body->standing)
    return 0;
  if (!is_walker(sim, record))
    return is_door(sim_traits(sim, record)) ? OBSTACLE_BARRIER : OBSTACLE_FIXED;
  return body->restless || can_be_pushed(sim, record) ? OBSTACLE_WALKER : OBSTACLE_BARRIER;
}

static void file_body(Sim *sim, const Record *record, Value from) {
  const Body *body = body_of(sim, record);
  Spot spot = {record->id,          body->tile,     record->slot,
               record->kind->index, body->standing, obstacle_of(sim, record)};
  grid_move(&sim->space->grid, from, spot);
}

void body_reclassify(Sim *sim, const Record *record) {
  Value tile = body_of(sim, record)->tile;
  if (!tile)
    return;
  file_body(sim, record, tile);
  reblock(sim, tile);
}

void body_stir(Sim *sim, const Record *record) {
  Body *body = body_of(sim, record);
  if (!body->solid || !is_walker(sim, record) || can_be_pushed(sim, record))
    return;
  body->mover->settles = body->mover->ready + TICKS_TO_SETTLE;
  wake_at(sim, INBOX_SPACE, (Sleeper){record->id, 0}, body->mover->settles);
  body->restless = true;
}

static void review_body(Sim *sim, const Record *record) {
  const Traits *traits = sim_traits(sim, record);
  Body *body = body_of(sim, record);
  Scope scope = scope_of(sim, record->id, NULL, 0);
  scope.reads = &sim->space->reads;
  scope.reads->count = 0;
  body->solid = traits->solid && evaluate(&scope, traits->solid);
  body->stalled = may_stall(traits) && evaluate(&scope, traits->speed) <= 0;
  body->restless = body->restless && sim->tick < body->mover->settles;
  wake_on(sim, INBOX_SPACE, (Sleeper){record->id, 0}, scope.reads);
  body_reclassify(sim, record);
}

void doors_settle(Sim *sim) {
  Space *space = sim->space;
  wakeups_take(sim, INBOX_SPACE, &space->unsettled);
  EACH(sleeper, space->unsettled)
    review_body(sim, state_record(sim->state, sleeper->owner));
}

// Moves it, and all that it carries.
static void place(Sim *sim, const Record *record, Value to, bool standing) {
  Space *space = sim->space;
  Body *body = body_of(sim, record);
  Value from = body->tile;
  assert(to ? on_map(space->terrain, point_of(to)) : !standing);
  if (from == to && body->standing == standing)
    return;
  body->tile = to;
  body->standing = standing;
  file_body(sim, record, from);
  influence_move(&space->influence, record->kind, from, to);
  if (from && to && next_to(from, to)) {
    add_news(sim, record, from, to);
  } else {
    if (from)
      add_news(sim, record, from, from);
    if (to)
      add_news(sim, record, to, to);
  }
  if (!space->influence.holding)
    news_announce(sim);
  if (body->solid && from)
    reblock(sim, from);
  if (body->solid && to)
    reblock(sim, to);
  sim->everyone->moved(sim, record, from, to);
  if (!space->carried)
    return;
  ReferrerList contents = referrers_through(sim, record->id, schema_builtin(sim->world->schema, FIELD_AT));
  EACH(content, contents) {
    const Record *carried = state_record(sim->state, content->entity);
    if (carried && !carried->values[FIELD_POS])
      place(sim, carried, to, false);
  }
}

static void follow_fields(Sim *sim, const Record *record) {
  Value position = record->values[FIELD_POS];
  if (record_is_absent(record)) {
    place(sim, record, NONE, false);
    return;
  }
  if (position) {
    bool fits = on_map(sim->space->terrain, point_of(position)); // an edit may have shrunk the map
    place(sim, record, fits ? position : NONE, fits);
    return;
  }
  const Record *carrier = state_record(sim->state, record->values[FIELD_AT]);
  place(sim, record, carrier ? body_of(sim, carrier)->tile : NONE, false);
}

void space_find_room(Sim *sim, Entity player) {
  const Record *record = state_record(sim->state, player);
  Value position = record->values[FIELD_POS];
  if (!record_is_absent(record))
    return;
  doors_settle(sim);
  if (!position || !body_of(sim, record)->solid || !ground_at(&sim->space->ground, point_of(position)))
    return;
  Value free_tile = space_near(sim, position);
  if (free_tile)
    sim_set_builtin(sim, player, FIELD_POS, free_tile);
}

static void add_body(Sim *sim, const Record *record) {
  Space *space = sim->space;
  const Traits *traits = sim_traits(sim, record);
  if (record->slot >= space->bodies.count)
    ARRAY_RESIZE(space->bodies, record->slot + 1);
  if (is_door(traits) || may_stall(traits))
    wake_now(sim, INBOX_SPACE, (Sleeper){record->id, 0});
  if (!is_door(traits))
    body_of(sim, record)->solid = traits->solid && traits->solid->value;
}

static void remove_body(Sim *sim, const Record *record) {
  place(sim, record, NONE, false);
  sim->space->carried -= record->values[FIELD_AT] != NONE;
  mover_free(sim->space->movement, body_of(sim, record)->mover);
  *body_of(sim, record) = (Body){0};
}

void space_notice(Sim *sim, const Record *record, const Change *change) {
  if (change->type == CHANGE_ADD) {
    add_body(sim, record);
  } else if (change->type == CHANGE_REMOVE) {
    remove_body(sim, record);
  } else if (change->field == FIELD_POS || change->field == FIELD_AWAY) {
    follow_fields(sim, record);
  } else if (change->field == FIELD_IS_PLAYER) {
    body_reclassify(sim, record);
  } else if (change->field == FIELD_AT) {
    sim->space->carried += (uint32_t)(!change->before - !change->after);
    follow_fields(sim, record);
  }
}
