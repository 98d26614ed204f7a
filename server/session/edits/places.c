// Merges `at` and `pos`, which are one value: where an entity is. Those that stay are placed first, as they
// cannot be inside themselves; then the new ones, and then those that follow the files.
#include "server/session/edits/carry.h"
#include "server/space/space.h"

static Whereabouts whereabouts_in(const Value *values) {
  return (Whereabouts){values[FIELD_AT], values[FIELD_POS]};
}

static bool are_same(Whereabouts a, Whereabouts b) {
  return a.at == b.at && a.pos == b.pos;
}

static Whereabouts start_of(Carry *carry, const Transit *transit) {
  find_start_values(carry->world, transit->to, carry->sim->named, &carry->starts);
  return whereabouts_in(carry->starts.items);
}

static bool starts_in_removed(const Carry *carry, const Transit *transit, Whereabouts start) {
  Starts starts = starts_for(carry->world, transit->to, schema_builtin(carry->world->schema, FIELD_AT));
  EACH(given, starts)
    if (given->field->index == FIELD_AT && given->value)
      return !start.at && !start.pos;
  return false;
}

static void note(Carry *carry, Transit *transit, BuiltinField field, const char *what, bool is_played) {
  transit->is_settled = false;
  const Record *record = transit->old ? transit->old : transit->record;
  losses_add(&carry->losses,
             loss_of_field(record, schema_builtin(carry->world->schema, field), what, is_played));
}

static bool is_within(const Carry *carry, Entity entity, Entity container) {
  while (entity && entity != container)
    entity = transit_of(carry, entity)->place.at;
  return entity != NONE;
}

// False if it would be inside itself.
static bool put(Carry *carry, Transit *transit, Whereabouts where) {
  if (is_within(carry, where.at, transit->record->id))
    return false;
  transit->place = where;
  return true;
}

// What a draft has in `at` is cleared before any is written, so that nothing is ever inside itself.
static void write_position(Carry *carry, const Transit *transit) {
  if (transit->record->values[FIELD_AT] != transit->place.at)
    sim_set_builtin(carry->sim, transit->id, FIELD_AT, NONE);
  sim_set_builtin(carry->sim, transit->id, FIELD_POS, transit->place.pos);
  state_drop_log(carry->sim->state);
}

static bool is_wall(const World *world, Value tile) {
  const Terrain *terrain = &world->schema->terrain;
  return terrain->walls && terrain->walls[position_y(tile) * terrain->width + position_x(tile)];
}

static void stay_on_tile(Carry *carry, Transit *transit, Value tile, bool is_played) {
  if (!tile || (is_wall(carry->world, tile) && !is_wall(carry->old_world, transit->old->values[FIELD_POS]))) {
    transit->is_settled = false;
    ARRAY_PUSH(carry->displaced, transit);
    return;
  }
  put(carry, transit, (Whereabouts){.pos = tile});
  transit->is_standing = is_played;
}

// False if it is to follow the files. Where players begin says nothing about those who have begun.
static bool stay(Carry *carry, Transit *transit) {
  Whereabouts now = whereabouts_in(transit->old->values);
  Whereabouts start = start_of(carry, transit);
  find_start_values(carry->old_world, transit->from, carry->old_named, &carry->old_starts);
  Whereabouts old_start = whereabouts_in(carry->old_starts.items);
  bool has_moved = !carry->renames->knows_old_files || !are_same(now, old_start);
  bool is_held = has_moved || transit->old->values[FIELD_IS_PLAYER];
  if (!is_held && !are_same(now, start)) {
    if (!starts_in_removed(carry, transit, start))
      return false;
    note(carry, transit, FIELD_AT, "keeps its value: its edited start was removed in play", false);
    is_held = true;
  }
  if (now.at ? !state_record(carry->sim->state, now.at)
             : now.pos && !aligned_neighbour(&carry->alignment, now.pos)) {
    note(carry, transit, now.at ? FIELD_AT : FIELD_POS, "starts anew: its place is gone", has_moved);
    return false;
  }
  if (now.pos)
    stay_on_tile(carry, transit, is_held ? aligned_tile(&carry->alignment, now.pos) : now.pos, is_held);
  else
    put(carry, transit, now);
  return true;
}

// In its old container, or else in the innermost one around that which can still take it.
static void put_back(Carry *carry, Transit *transit) {
  note(carry, transit, FIELD_AT, "does not follow its edited start, which would put it inside itself", false);
  const Record *inner = transit->old;
  for (uint32_t depth = 0; inner && depth < carry->old_state->slot_count; depth++) {
    Whereabouts where = whereabouts_in(inner->values);
    where.pos = aligned_neighbour(&carry->alignment, where.pos);
    if ((!where.at || state_record(carry->sim->state, where.at)) && put(carry, transit, where))
      return;
    inner = state_record(carry->old_state, where.at);
  }
}

static void follow_files(Carry *carry, Transit *transit) {
  Whereabouts start = start_of(carry, transit);
  if (!put(carry, transit, start))
    put_back(carry, transit);
  else if (starts_in_removed(carry, transit, start))
    note(carry, transit, FIELD_AT, "is none: its start was removed in play", false);
}

static bool is_solid(const Sim *sim, const Record *record) {
  const Expr *solid = sim_traits(sim, record)->solid;
  Scope scope = scope_of(sim, record->id, NULL, 0);
  return solid && evaluate(&scope, solid);
}

static bool has_come_to_its_tile(const Carry *carry, const Transit *transit) {
  Value old_tile = transit->old ? aligned_tile(&carry->alignment, transit->old->values[FIELD_POS]) : NONE;
  return transit->place.pos && transit->place.pos != old_tile;
}

void choose_places(Carry *carry) {
  Transits followers = {0};
  EACH(pending, carry->pending) {
    prefetch_transits(pending, pending_end);
    Transit *transit = *pending;
    transit->place = (Whereabouts){0};
    transit->is_standing = false;
    if (!transit->old)
      follow_files(carry, transit);
    else if (!stay(carry, transit))
      ARRAY_PUSH(followers, transit);
    transit->is_settled &= !has_come_to_its_tile(carry, transit);
  }
  EACH(transit, followers) {
    follow_files(carry, *transit);
    (*transit)->is_settled = false;
  }
  ARRAY_FREE(followers);
  EACH(transit, carry->pending) {
    prefetch_transits(transit, transit_end);
    write_position(carry, *transit);
  }
}

static void place_displaced(Carry *carry, Transit *transit) {
  Value tile = space_near(carry->sim, aligned_neighbour(&carry->alignment, transit->old->values[FIELD_POS]));
  put(carry, transit, (Whereabouts){.pos = tile});
  write_position(carry, transit);
  note(carry, transit, FIELD_POS,
       tile ? "moves to the nearest free tile: its own is gone or taken"
            : "is dropped: there is no tile for it",
       !tile);
}

// Something solid that the files bring to a tile gets it, and what play had left there makes way.
void make_way(Carry *carry) {
  Map taken = {0};
  EACH(transit, carry->pending)
    if (has_come_to_its_tile(carry, *transit) && is_solid(carry->sim, (*transit)->record))
      map_put(&taken, (uint32_t)(*transit)->place.pos, true);
  for (uint32_t i = 0; taken.count && i < carry->transits.count; i++) {
    Transit *transit = &carry->transits.items[i];
    if (transit->is_standing && map_get(&taken, (uint32_t)transit->place.pos) &&
        is_solid(carry->sim, transit->record)) {
      transit->old = state_record(carry->old_state, transit->id);
      ARRAY_PUSH(carry->displaced, transit);
    }
  }
  map_free(&taken);
  EACH(transit, carry->displaced)
    place_displaced(carry, *transit);
}
