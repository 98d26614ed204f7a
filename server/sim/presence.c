#include "server/sim/presence.h"

#include <ctype.h>

struct Presence {
  Entities present; // both in order of creation
  Entities absent;
  Entities lingering;
  Map by_caseless_name;
};

void presence_open(Sim *sim) {
  sim->presence = NEW(Presence);
}

void presence_close(Sim *sim) {
  Presence *presence = sim->presence;
  ARRAY_FREE(presence->present);
  ARRAY_FREE(presence->absent);
  ARRAY_FREE(presence->lingering);
  map_free(&presence->by_caseless_name);
  free(presence);
}

static uint64_t caseless_hash(const char *name) {
  uint64_t hash = 0;
  for (; *name; name++)
    hash = hash_combine(hash, (uint64_t)tolower((unsigned char)*name));
  return hash;
}

static void set_member(Entities *sorted, Entity entity, bool is_member) {
  uint32_t rank = entities_rank(sorted, entity);
  bool was_member = rank < sorted->count && sorted->items[rank] == entity;
  if (is_member && !was_member)
    ARRAY_INSERT(*sorted, rank, entity);
  if (was_member && !is_member)
    ARRAY_REMOVE(*sorted, rank);
}

void presence_notice(Sim *sim, const Record *record, const Change *change) {
  bool concerns_player = change->type == CHANGE_SET
                             ? change->field == FIELD_IS_PLAYER || change->field == FIELD_AWAY
                             : record->values[FIELD_IS_PLAYER];
  if (!concerns_player)
    return;
  Presence *presence = sim->presence;
  bool is_player = record->values[FIELD_IS_PLAYER] && !record->removed;
  set_member(&presence->present, record->id, is_player && !record_is_absent(record));
  set_member(&presence->absent, record->id, is_player && record_is_absent(record));
  map_put(&presence->by_caseless_name, caseless_hash(record->name), is_player ? (uint64_t)record->id : 0);
}

void presence_leave(Sim *sim, Entity player) {
  state_set_lingering(sim->state, player, true);
  ARRAY_PUSH(sim->presence->lingering, player);
  sim_set_builtin(sim, player, FIELD_AWAY, true);
}

void presence_advance(Sim *sim) {
  EACH(player, sim->presence->lingering)
    state_set_lingering(sim->state, *player, false);
  sim->presence->lingering.count = 0;
}

const Entities *presence_players(const Sim *sim) {
  return &sim->presence->present;
}

Entity presence_namesake(const Sim *sim, const char *name) {
  return (Entity)map_get(&sim->presence->by_caseless_name, caseless_hash(name));
}

// How many of the members from `first` on are absent, one after another. Every absent player is a member, so
// the two lists agree up to the first who is not, and never again.
static uint32_t absent_run(const Entities *members, uint32_t first, const Entities *absent) {
  uint32_t rank = entities_rank(absent, members->items[first]);
  const Entities rest = {absent->items + rank, LESSER(absent->count - rank, members->count - first), 0};
  ARRAY_RANK(run, rest, player, *player == members->items[first + (uint32_t)(player - rest.items)]);
  return run;
}

const Record *presence_next_member(const Sim *sim, const Kind *kind, uint32_t *cursor) {
  const Record *record;
  while ((record = state_next_member(sim->state, kind, cursor)) && record_is_absent(record)) {
    const Entities *members = &sim->state->populations[kind->index].ids;
    if (record->values[FIELD_IS_PLAYER] && kind_has_players(sim->world->schema, kind))
      *cursor += absent_run(members, *cursor - 1, &sim->presence->absent) - 1;
  }
  return record;
}
