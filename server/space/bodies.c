// Keeps the index, the ground and the influence in step with where entities are.
#include "server/sim/referrers.h"
#include "server/sim/system.h"
#include "server/sim/workers.h"
#include "server/space/prefetch.h"

enum { TICKS_TO_SETTLE = TICKS_PER_SECOND };

static bool may_stall(const Traits *traits) {
  return traits->solid && traits->walks && traits->speed && traits->speed->op != EXPR_CONSTANT;
}

static bool may_be_solid_walker(const World *world, const Kind *kind) {
  const Traits *traits = &world->traits[kind->index];
  return traits->solid && (traits->walks || kind_has_players(world->schema, kind));
}

void space_open(Sim *sim) {
  const World *world = sim->world;
  Space *space = sim->space = NEW(Space);
  space->kinds = NEW_ARRAY(KindLayers, world->schema->kinds.count);
  uint32_t lasting = lasting_layers(world);
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++) {
    uint32_t avoided = layers_avoided(&world->traits[kind]);
    space->kinds[kind] =
        (KindLayers){.layers_avoided = avoided, .avoids_roamers = avoided && !(avoided & lasting)};
    find_consulted(&world->traits[kind], &space->kinds[kind]);
    space->has_doors |= is_door(&world->traits[kind]);
    space->has_crowds |= may_be_solid_walker(world, world->schema->kinds.items[kind]);
  }
  space->terrain = &world->schema->terrain;
  grid_init(&space->grid, world->schema);
  proximity_find_triggers(&space->proximities, world);
  static const Terrain NO_GROUND; // the host has it
  ground_init(&space->ground, terrain_is_hosts(space->terrain) ? &NO_GROUND : space->terrain,
              space->has_doors || space->has_crowds);
  graph_init(&space->graph, &space->ground, sim->workers);
  space->finders.count = workers_count(sim->workers);
  space->finders.items = allocate(space->finders.count, sizeof *space->finders.items);
  influence_init(&space->influence, world, true);
  space->movement = NEW(Movement);
  space->news = NEW_ARRAY(Reads, workers_count(sim->workers));
}

void space_close(Sim *sim) {
  Space *space = sim->space;
  EACH(body, space->bodies)
    mover_free(space->movement, body->mover);
  movement_free(space->movement);
  influence_free(&space->influence);
  for (uint32_t i = 0; i < space->finders.count; i++)
    pathfinder_free(space->finders.items[i]);
  free(space->finders.items);
  graph_free(&space->graph);
  ground_free(&space->ground);
  grid_free(&space->grid);
  ARRAY_FREE(space->bodies);
  ARRAY_FREE(space->proximities);
  free(space->kinds);
  ARRAY_FREE(space->woken);
  ARRAY_FREE(space->unsettled);
  ARRAY_FREE(space->reads);
  ARRAY_FREE(space->relocations);
  for (uint32_t worker = 0; worker < workers_count(sim->workers); worker++)
    ARRAY_FREE(space->news[worker]);
  free(space->news);
  free(space);
}

void space_hold(Sim *sim) {
  influence_hold(&sim->space->influence);
}

void space_catch_up(Sim *sim) {
  influence_catch_up(&sim->space->influence, sim->workers);
  news_announce(sim);
}

const Grid *space_grid(const Sim *sim) {
  return &sim->space->grid;
}

SpaceCounts space_counts(const Sim *sim) {
  return sim->space->counts;
}

// A way through obstacles may open though no regions are joined: where one goes from among others.
static void announce_clearing(Sim *sim, Value tile, bool joined) {
  const Space *space = sim->space;
  uint8_t passable = OBSTACLE_FIXED | OBSTACLE_BARRIER;
  if (joined || ground_at(&space->ground, point_of(tile)) & passable ||
      ground_open_around(&space->ground, point_of(tile), passable) != UINT8_MAX)
    wakeups_announce(sim, topic_of(CHANNEL_JOINED, NONE));
  Box clusters = box_coarse(box_around(space->terrain, tile, 1), CLUSTER_BITS);
  for (int32_t y = clusters.low.y; y <= clusters.high.y; y++)
    for (int32_t x = clusters.low.x; x <= clusters.high.x; x++)
      wakeups_announce(sim, topic_of(CHANNEL_CLEARED, position_at(x, y)));
}

// `gone` is what has just ceased to block the tile, if anything.
static void reblock(Sim *sim, Value tile, uint8_t gone) {
  Space *space = sim->space;
  uint8_t before = ground_at(&space->ground, point_of(tile));
  uint8_t after = before & OBSTACLE_WALL;
  EACH(spot, grid_cell(&space->grid, tile)->spots)
    after |= spot->tile == tile ? spot->blocks : 0;
  bool joined = ground_set(&space->ground, tile, after);
  if ((before ^ after) & passage_obstacles(PASSAGE_NOW))
    graph_forget(&space->graph, point_of(tile));
  if (space->restoring)
    return;
  if (!before != !after)
    wakeups_announce(sim, topic_of(CHANNEL_SOLID, tile));
  if (gone & passage_obstacles(PASSAGE_NOW))
    announce_clearing(sim, tile, joined);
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
  Body *body = body_of(sim, record);
  body->blocks = obstacle_of(sim, record);
  Spot spot = {record->id, body->tile, record->slot, record->kind->index, body->standing, body->blocks};
  grid_move(&sim->space->grid, from, spot);
}

void body_reclassify(Sim *sim, const Record *record) {
  const Body *body = body_of(sim, record);
  uint8_t before = body->blocks;
  if (before == obstacle_of(sim, record))
    return;
  file_body(sim, record, body->tile);
  reblock(sim, body->tile, before);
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
  uint8_t blocked = body->blocks;
  assert(to ? on_map(space->terrain, point_of(to)) : !standing);
  if (from == to && body->standing == standing)
    return;
  body->tile = to;
  body->standing = standing;
  file_body(sim, record, from);
  influence_move(&space->influence, record->kind, from, to);
  if (wakeups_any_heeded(sim))
    ARRAY_PUSH(space->relocations, (Relocation){record->kind, record->id, from, to});
  if (!space->influence.holding)
    news_announce(sim);
  if (blocked)
    reblock(sim, from, blocked);
  if (body->blocks)
    reblock(sim, to, 0);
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
    ARRAY_RESIZE(space->bodies, state_slots_wanted(sim->state));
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
