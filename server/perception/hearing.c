// Finds those who hear a noise.
#include "server/perception/views.h"
#include "server/sim/referrers.h"
#include "server/space/space.h"

enum { TILES_PER_WALL = 4 };

static void admit(const Sim *sim, const Record *record, Entities *out) {
  if (sim->perception->witnesses.is_witness[record->kind->index] && !record_is_absent(record) &&
      !(senses_of(sim, record, NULL) & SENSE_UNAWARE))
    ARRAY_PUSH(*out, record->id);
}

static void hear_on_map(const Sim *sim, Value origin, Value noise, Entities *out) {
  const Terrain *terrain = sim->perception->terrain;
  for (Sweep sweep =
           sweep_begin(space_grid(sim), box_around(terrain, origin, radius_of(terrain, noise)), NULL);
       sweep_next(&sweep);) {
    const Spot *spot = sweep.spot;
    int64_t distance = length_between(terrain, origin, spot->tile);
    if (sim->perception->witnesses.is_witness[spot->kind] && distance <= noise &&
        distance + (int64_t)(TILES_PER_WALL - 1) * line_count_walls(terrain, origin, spot->tile) <= noise)
      admit(sim, state_record(sim->state, spot->entity), out);
  }
}

// The rooms that a noise has reached, in order of distance.
typedef struct Earshot {
  const Sim *sim;
  Entities rooms;
  Map reached;
} Earshot;

// A room is in nothing, and is like the one that it adjoins. So sound does not pass through a room's owner.
static void reach(Earshot *earshot, const Record *from, const Field *field, Entity entity) {
  const Record *to = state_record(earshot->sim->state, entity);
  if (!to || to->values[FIELD_AT] || to->values[FIELD_POS] || map_get(&earshot->reached, (uint64_t)entity))
    return;
  bool have_one_ancestor = to->kind->lineage[1] == from->kind->lineage[1];
  if (!have_one_ancestor && !(kind_field(to->kind, field->name) && kind_field(from->kind, field->name)))
    return;
  map_put(&earshot->reached, (uint64_t)entity, true);
  ARRAY_PUSH(earshot->rooms, entity);
}

static void reach_neighbours(Earshot *earshot, const Record *room) {
  const Sim *sim = earshot->sim;
  EACH(each, room->kind->fields) {
    const Field *field = *each;
    if (field->seen_by == SEEN_BY_ENGINE)
      continue;
    if (field->shape == SHAPE_SINGLE) {
      reach(earshot, room, field, field->type.base == TYPE_ENTITY ? room->values[field->offset] : NONE);
      continue;
    }
    EACH(cell, *record_pairs(sim->state, room, field)) {
      reach(earshot, room, field, field->key.base == TYPE_ENTITY ? cell->key : NONE);
      reach(earshot, room, field, field->type.base == TYPE_ENTITY ? cell->value : NONE);
    }
  }
  ReferrerList referrers = referrers_of(sim, room->id);
  EACH(referrer, referrers)
    reach(earshot, room, referrer_field(sim->world->schema, *referrer), referrer->entity);
}

static void hear_in_rooms(const Sim *sim, Entity origin, Value noise, Entities *out) {
  Earshot earshot = {.sim = sim};
  ARRAY_PUSH(earshot.rooms, origin);
  map_put(&earshot.reached, (uint64_t)origin, true);
  for (uint32_t next = 0; noise > 0 && next < earshot.rooms.count; noise--)
    for (uint32_t end = earshot.rooms.count; next < end; next++)
      reach_neighbours(&earshot, state_record(sim->state, earshot.rooms.items[next]));
  referrers_add_contents(sim, &earshot.rooms, 0);
  EACH(entity, earshot.rooms)
    admit(sim, state_record(sim->state, *entity), out);
  ARRAY_FREE(earshot.rooms);
  map_free(&earshot.reached);
}

void perception_hearers(const Sim *sim, Entity source, Value noise, Entities *out) {
  if (noise <= 0)
    return;
  uint32_t first = out->count;
  Value tile = space_tile_of(sim, source, NULL);
  if (tile) {
    hear_on_map(sim, tile, noise, out);
  } else {
    while (state_builtin(sim->state, source, FIELD_AT))
      source = state_builtin(sim->state, source, FIELD_AT);
    hear_in_rooms(sim, source, length_rounded(sim->perception->terrain, noise), out);
  }
  entities_order(out, first);
}
