// Which entities each entry of `scatter` has made. That happens only once, so at a session's first edit it is
// found by scattering again under the old files. From then on, the key of one of the world entity's marks
// holds it: "scattered", and then " ENTRY:FIRST-LAST" for each entry that has made any.
#include "server/session/edits/carry.h"
#include "server/systems/systems.h"

static const char MARK[] = "scattered";

// NULL if the state has no such mark.
static const char *stored_key(const State *state) {
  EACH(mark, *state_pairs(state, WORLD_ENTITY, schema_builtin(state->schema, FIELD_MARKS))) {
    const char *key = texts_get(&state->texts, mark->key, 0);
    if (strncmp(key, MARK, strlen(MARK)) == 0)
      return key;
  }
  return NULL;
}

static bool is_made_from(const State *state, Entity entity, const Blueprint *blueprint) {
  const Record *record = state_record(state, entity);
  if (!record || record->kind != blueprint->kind)
    return false;
  EACH(start, blueprint->starts)
    if (state_get(state, entity, start->field, start->key) != start->value)
      return false;
  return true;
}

// Not so if an engine that kept no such marks has carried the session over before.
static bool is_borne_out(const Carry *carry, const State *fresh, Scattering scattering) {
  for (Entity entity = scattering.first; entity <= scattering.last; entity++) {
    const Record *old = state_record(carry->old_state, entity);
    if (old && strcmp(old->name, state_record(fresh, entity)->name) != 0)
      return false;
  }
  return true;
}

static void scatter_again(Carry *carry) {
  Sim *sim = sim_new(carry->old_world, carry->sim->seed, 1);
  sim->tick = 0;
  sim_populate(sim);
  Entity last = (Entity)carry->old_world->entities.count;
  EACH(scatter, carry->old_world->scatters) {
    Entity first = last + 1;
    while (last - first + 1 < scatter->count && is_made_from(sim->state, last + 1, &scatter->blueprint))
      last++;
    Scattering scattering = {first, last, .from = scatter};
    if (first <= last && is_borne_out(carry, sim->state, scattering))
      ARRAY_PUSH(carry->scatterings, scattering);
  }
  sim_free(sim);
}

// Reads the number after the one character that `*text` points to.
static int32_t next_number(const char **text) {
  char *end = (char *)*text;
  long number = **text ? strtol(*text + 1, &end, 10) : 0;
  *text = end;
  return value_saturate(number);
}

static void read_mark(Carry *carry, const char *key) {
  for (const char *rest = key + strlen(MARK); *rest;) {
    uint32_t entry = (uint32_t)next_number(&rest);
    Entity first = next_number(&rest);
    Entity last = next_number(&rest);
    if (entry < carry->old_world->scatters.count)
      ARRAY_PUSH(carry->scatterings,
                 (Scattering){first, last, .from = &carry->old_world->scatters.items[entry]});
  }
}

static uint64_t pairing_key(const Scatter *scatter, const Kind *kind, bool only_alike) {
  uint64_t likeness = hash_combine(pair_key(scatter->count, scatter->range), (uint32_t)scatter->position);
  return hash_combine(only_alike ? likeness : 0, kind ? kind->index : MAX_KINDS);
}

// Entries have no names, so those of one kind are paired in order.
static void pair_entries(Carry *carry, bool *is_taken, bool only_alike) {
  const Scatter *scatters = carry->world->scatters.items;
  Map first_free = {0}; // by key; this and the next hold 1 + an entry
  uint32_t *next_free = ARENA_ARRAY(&carry->arena, uint32_t, carry->world->scatters.count);
  for (uint32_t entry = carry->world->scatters.count; entry-- > 0;) {
    if (is_taken[entry])
      continue;
    uint64_t key = pairing_key(&scatters[entry], scatters[entry].blueprint.kind, only_alike);
    next_free[entry] = (uint32_t)map_get(&first_free, key);
    map_put(&first_free, key, entry + 1);
  }
  EACH(scattering, carry->scatterings) {
    const Scatter *old = scattering->from;
    uint64_t key = pairing_key(old, renamed_kind(carry->renames, old->blueprint.kind), only_alike);
    uint64_t found = scattering->to ? 0 : map_get(&first_free, key);
    if (!found)
      continue;
    scattering->to = &scatters[found - 1];
    is_taken[found - 1] = true;
    map_put(&first_free, key, next_free[found - 1]);
  }
  map_free(&first_free);
}

static void write_mark(Carry *carry) {
  buffer_add(&carry->scattered, MARK);
  EACH(scattering, carry->scatterings)
    if (scattering->to)
      buffer_format(&carry->scattered, " %d:%d-%d", (int)(scattering->to - carry->world->scatters.items),
                    scattering->first, scattering->last);
}

void find_scatterings(Carry *carry) {
  const char *key = stored_key(carry->old_state);
  if (key) {
    read_mark(carry, key);
  } else if (carry->old_world->scatters.count) {
    scatter_again(carry);
  }
  bool *is_taken = ARENA_ARRAY(&carry->arena, bool, carry->world->scatters.count);
  pair_entries(carry, is_taken, true);
  pair_entries(carry, is_taken, false);
  write_mark(carry);
}

void store_scatterings(Carry *carry) {
  State *state = carry->sim->state;
  const char *old_key = stored_key(carry->old_state);
  if (old_key)
    set_world_mark(state, old_key, false);
  set_world_mark(state, carry->scattered.data, old_key || carry->world->scatters.count);
}

const Scattering *scattering_of(const Carry *carry, Entity entity) {
  ARRAY_RANK(rank, carry->scatterings, scattering, scattering->last < entity);
  bool is_within = rank < carry->scatterings.count && carry->scatterings.items[rank].first <= entity;
  return is_within ? &carry->scatterings.items[rank] : NULL;
}
