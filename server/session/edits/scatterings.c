// Which entities each entry of `scatter` has made. That happens only once, so at a session's first edit it is
// found by scattering again under the old files, and from then on the world entity's marks hold it.
#include "server/session/edits/carry.h"
#include "server/systems/systems.h"

static const char IS_STORED[] = "scatterings";

static const char *mark_key(Carry *carry, const char *end, uint32_t entry) {
  return arena_format(&carry->arena, "scattered %s %u", end, entry);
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

static int compare_firsts(const void *left, const void *right) {
  return COMPARE(((const Scattering *)left)->first, ((const Scattering *)right)->first);
}

static void read_marks(Carry *carry) {
  for (uint32_t entry = 0; entry < carry->old_world->scatters.count; entry++) {
    Scattering scattering = {world_mark(carry->old_state, mark_key(carry, "first", entry)),
                             world_mark(carry->old_state, mark_key(carry, "last", entry)),
                             .from = &carry->old_world->scatters.items[entry]};
    if (scattering.first)
      ARRAY_PUSH(carry->scatterings, scattering);
  }
  ARRAY_SORT(carry->scatterings, compare_firsts);
}

// Entries have no names, so those of one kind are paired in order.
static void pair_entries(Carry *carry, bool *is_taken, bool only_alike) {
  EACH(scattering, carry->scatterings) {
    const Scatter *old = scattering->from;
    for (uint32_t entry = 0; !scattering->to && entry < carry->world->scatters.count; entry++) {
      const Scatter *scatter = &carry->world->scatters.items[entry];
      bool is_alike =
          scatter->count == old->count && scatter->range == old->range && scatter->position == old->position;
      if (is_taken[entry] || scatter->blueprint.kind != renamed_kind(carry->renames, old->blueprint.kind) ||
          (only_alike && !is_alike))
        continue;
      scattering->to = scatter;
      is_taken[entry] = true;
    }
  }
}

void find_scatterings(Carry *carry) {
  if (world_mark(carry->old_state, IS_STORED))
    read_marks(carry);
  else if (carry->old_world->scatters.count)
    scatter_again(carry);
  bool *is_taken = ARENA_ARRAY(&carry->arena, bool, carry->world->scatters.count);
  pair_entries(carry, is_taken, true);
  pair_entries(carry, is_taken, false);
}

static void store(Carry *carry, uint32_t entry, Entity first, Entity last) {
  set_world_mark(carry->sim->state, mark_key(carry, "first", entry), first);
  set_world_mark(carry->sim->state, mark_key(carry, "last", entry), last);
}

void store_scatterings(Carry *carry) {
  if (carry->world->scatters.count)
    set_world_mark(carry->sim->state, IS_STORED, true);
  for (uint32_t entry = 0; entry < GREATER(carry->old_world->scatters.count, carry->world->scatters.count);
       entry++)
    store(carry, entry, NONE, NONE);
  EACH(scattering, carry->scatterings)
    if (scattering->to)
      store(carry, (uint32_t)(scattering->to - carry->world->scatters.items), scattering->first,
            scattering->last);
}

const Scattering *scattering_of(const Carry *carry, Entity entity) {
  ARRAY_RANK(rank, carry->scatterings, scattering, scattering->last < entity);
  bool is_within = rank < carry->scatterings.count && carry->scatterings.items[rank].first <= entity;
  return is_within ? &carry->scatterings.items[rank] : NULL;
}
