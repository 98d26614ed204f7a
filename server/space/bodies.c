// Keeps the index, the ground and the influence in step with where entities are.
#include "server/sim/referrers.h"
#include "server/sim/system.h"
#include "server/space/prefetch.h"

static bool is_loose(const Traits *traits) {
  return is_door(traits) || traits->speed || traits->roam;
}

void space_open(Sim *sim) {
  const World *world = sim->world;
  Space *space = sim->space = NEW(Space);
  space->layers_consulted = NEW_ARRAY(uint32_t, world->schema->kinds.count);
  bool can_be_loose = false;
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++) {
    space->layers_consulted[kind] = layers_consulted(&world->traits[kind]);
    space->has_doors |= is_door(&world->traits[kind]);
    can_be_loose |= world->traits[kind].solid && is_loose(&world->traits[kind]);
  }
  space->terrain = &world->schema->terrain;
  grid_init(&space->grid, world->schema);
  proximity_find_triggers(&space->proximities, world);
  ground_init(&space->ground, space->terrain, can_be_loose);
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
  bool cleared = ground_at(&space->ground, point_of(tile)) & ~obstacles & ~OBSTACLE_WALL;
  bool joined = ground_set(&space->ground, tile, obstacles);
  if (joined && !space->restoring)
    wakeups_announce(sim, topic_of(CHANNEL_JOINED, NONE));
  if (cleared && !space->restoring)
    wakeups_announce(sim, square_topic(CHANNEL_CLEARED, SQUARE_BITS, tile));
}

static void file_body(Sim *sim, const Record *record, Value from) {
  const Body *body = body_of(sim, record);
  Spot spot = {record->id, body->tile, record->slot, record->kind->index, body->standing, 0};
  if (body->solid && body->standing)
    spot.blocks = is_loose(sim_traits(sim, record)) ? OBSTACLE_LOOSE : OBSTACLE_FIXED;
  grid_move(&sim->space->grid, from, spot);
}

void body_set_solid(Sim *sim, const Record *record, bool solid) {
  Body *body = body_of(sim, record);
  if (body->solid == solid)
    return;
  body->solid = solid;
  if (body->tile) {
    file_body(sim, record, body->tile);
    reblock(sim, body->tile);
  }
}

void doors_settle(Sim *sim) {
  Space *space = sim->space;
  if (!space->has_doors)
    return;
  wakeups_take(sim, INBOX_SPACE, &space->woken);
  EACH(door, space->woken) {
    const Record *record = state_record(sim->state, door->owner);
    Scope scope = scope_of(sim, door->owner, NULL, 0);
    scope.reads = &space->reads;
    space->reads.count = 0;
    body_set_solid(sim, record, evaluate(&scope, sim_traits(sim, record)->solid));
    wake_on(sim, INBOX_SPACE, *door, &space->reads);
  }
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
  if (is_door(traits))
    wake_now(sim, INBOX_SPACE, (Sleeper){record->id, 0});
  else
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
  } else if (change->field == FIELD_AT) {
    sim->space->carried += (uint32_t)(!change->before - !change->after);
    follow_fields(sim, record);
  }
}
