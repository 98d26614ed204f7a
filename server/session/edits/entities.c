// Which entities the new session has, under which names, and what each is made from.
#include "server/session/edits/carry.h"

typedef struct Census {
  Carry *carry;
  const Blueprint *old_plain; // by kind: those with no first values of their own
  const Blueprint *plain;
} Census;

// An old entity, for a guess at what it has become.
typedef struct Missing {
  const Carry *carry;
  const Kind *kind; // in the edited world, or NULL
} Missing;

static const Blueprint *plain_blueprints(Arena *arena, const World *world) {
  Blueprint *blueprints = ARENA_ARRAY(arena, Blueprint, world->schema->kinds.count);
  EACH(kind, world->schema->kinds)
    blueprints[(*kind)->index].kind = *kind;
  return blueprints;
}

static uint32_t index_in(const World *world, const Blueprint *blueprint) {
  return (uint32_t)(blueprint - world->entities.items);
}

static const Blueprint *declared_before(const Carry *carry, const Record *old) {
  return old->values[FIELD_IS_PLAYER] ? NULL : names_get(&carry->old_world->entities_by_name, old->name);
}

static void add(Carry *carry, Transit transit, Entity id, const char *name) {
  transit.record = state_add(carry->sim->state, id, transit.to->kind, name);
  ARRAY_PUSH(carry->transits, transit);
  if (transit.old)
    carry_marks(carry, transit.old);
  state_drop_log(carry->sim->state);
}

static bool could_succeed(const void *context, uint32_t index) {
  const Missing *missing = context;
  const Blueprint *entity = &missing->carry->world->entities.items[index];
  return !entity->placement.is_made && (!missing->kind || kinds_are_related(missing->kind, entity->kind));
}

const char *guess_successor(const Carry *carry, const Blueprint *from) {
  Missing missing = {carry, renamed_kind(carry->renames, from->kind)};
  return pairing_guess(&carry->entities, index_in(carry->old_world, from), could_succeed, &missing);
}

// Entities that were written together share a line.
static uint64_t group_of(const Blueprint *blueprint) {
  if (blueprint->placement.is_made)
    return blueprint->kind->index;
  return hash_combine(hash_string(blueprint->place.file),
                      pair_key((int32_t)blueprint->place.line, (int32_t)blueprint->place.column));
}

static void hint_at_kind(Carry *carry, Loss loss, const Kind *kind) {
  if (!renamed_kind(carry->renames, kind))
    losses_hint(&carry->losses, loss, pairing_guess(&carry->renames->kinds, kind->index, NULL, NULL),
                kind->name);
}

static void drop_declared(Carry *carry, const Record *old, const Blueprint *from) {
  bool is_played = is_changed_by_play(carry, old, from, true);
  Loss loss = {old->name, NULL, "is dropped: it is no longer in the world",
               is_played ? group_of(from) : old->kind->index, is_played};
  if (!losses_add(&carry->losses, loss))
    return;
  if (from->placement.is_made)
    hint_at_kind(carry, loss, old->kind);
  else
    losses_hint(&carry->losses, loss, guess_successor(carry, from), old->name);
}

static void drop_with_kind(Carry *carry, const Record *old) {
  const Scattering *scattering = scattering_of(carry, old->id);
  bool is_played = !scattering || is_changed_by_play(carry, old, &scattering->from->blueprint, false);
  Loss loss = {old->name, NULL, "is dropped: its kind is gone", old->kind->index, is_played};
  if (losses_add(&carry->losses, loss))
    hint_at_kind(carry, loss, old->kind);
}

static bool is_free(const Carry *carry, const char *name, const Record *old) {
  if (names_get(&carry->world->entities_by_name, name))
    return false;
  if (name == old->name) // no other is given a name that the old state has
    return true;
  Entity holder = state_find(carry->old_state, name);
  return !state_find(carry->sim->state, name) && (!holder || holder == old->id);
}

// It is called after its kind. If the files have taken its name, it gets the next number.
static const char *name_spawned(Carry *carry, const Record *old, const Kind *kind) {
  const char *number = strrchr(old->name, '_');
  size_t length = strlen(old->kind->seen_as->name);
  const char *name = old->name;
  if (number == old->name + length && strncmp(old->name, old->kind->seen_as->name, length) == 0 &&
      strcmp(old->kind->seen_as->name, kind->seen_as->name) != 0)
    name = arena_format(&carry->arena, "%s%s", kind->seen_as->name, number);
  while (!is_free(carry, name, old)) {
    const char *counter = arena_format(&carry->arena, "spawned %s", kind->seen_as->name);
    Value next = world_mark(carry->sim->state, counter) + 1;
    set_world_mark(carry->sim->state, counter, next);
    name = arena_format(&carry->arena, "%s_%d", kind->seen_as->name, next);
  }
  return name;
}

// One whose blueprint is gone from the files keeps what that gave it, as if play had done so.
static void carry_undeclared(const Census *census, const Record *old) {
  Carry *carry = census->carry;
  const Kind *kind = renamed_kind(carry->renames, old->kind);
  const Scattering *scattering = scattering_of(carry, old->id);
  bool is_player = old->values[FIELD_IS_PLAYER];
  Transit transit = {old, &census->old_plain[old->kind->index],
                     .to = kind ? &census->plain[kind->index] : NULL};
  const Blueprint *from = is_player    ? carry->old_world->player
                          : scattering ? &scattering->from->blueprint
                                       : NULL;
  const Blueprint *to = is_player                      ? carry->world->player
                        : scattering && scattering->to ? &scattering->to->blueprint
                                                       : NULL;
  if (to)
    transit.to = to;
  if (to && from && from->kind == old->kind)
    transit.from = from;
  if (transit.to)
    add(carry, transit, old->id, is_player ? old->name : name_spawned(carry, old, transit.to->kind));
  else
    drop_with_kind(carry, old);
}

static void carry_old_entity(const Census *census, const Record *old) {
  Carry *carry = census->carry;
  const Blueprint *from = declared_before(carry, old);
  int32_t successor = from ? carry->entities.successors[index_in(carry->old_world, from)] : UNPAIRED;
  if (from && from->kind != old->kind)
    from = &census->old_plain[old->kind->index];
  if (successor != UNPAIRED) {
    const Blueprint *to = &carry->world->entities.items[successor];
    add(carry, (Transit){old, from, .to = to}, old->id, to->name);
  } else if (from && from->name && carry->renames->knows_old_files) {
    drop_declared(carry, old, from);
  } else {
    carry_undeclared(census, old);
  }
}

static const char *removal_key(Carry *carry, const char *name) {
  return arena_format(&carry->arena, "removed %s", name);
}

// Whether play had removed it before the files left it out for a while.
static bool take_removal(Carry *carry, const char *name) {
  const char *key = removal_key(carry, name);
  bool was_removed = world_mark(carry->sim->state, key);
  set_world_mark(carry->sim->state, key, false);
  return was_removed;
}

static void add_new_entity(Carry *carry, const Blueprint *entity) {
  bool was_removed = !entity->placement.is_numbered && take_removal(carry, entity->name);
  EACH(former, entity->was)
    was_removed |= former->evidence == FORMER_STATED && take_removal(carry, former->name);
  if (was_removed)
    losses_add(&carry->losses, (Loss){entity->name, .what = "does not appear: it was removed in play"});
  else
    add(carry, (Transit){.to = entity}, carry->sim->state->last_id + 1, entity->name);
}

// For one that play has removed, and that the edited files no longer have.
static void remember_removal(Carry *carry, const Blueprint *from) {
  if (!from->placement.is_numbered)
    set_world_mark(carry->sim->state, removal_key(carry, from->name), true);
  bool is_kind_gone = !renamed_kind(carry->renames, from->kind);
  const char *successor = from->placement.is_made ? NULL : guess_successor(carry, from);
  Loss loss = {from->name, NULL, "was removed in play, and may be back under another name", group_of(from),
               true};
  if (successor) {
    if (losses_add(&carry->losses, loss))
      losses_hint(&carry->losses, loss, successor, from->name);
  } else if (from->placement.is_made && is_kind_gone &&
             pairing_guess(&carry->renames->kinds, from->kind->index, NULL, NULL)) {
    if (losses_add(&carry->losses, loss))
      hint_at_kind(carry, loss, from->kind);
  } else if (from->placement.is_numbered && !carry->world->schema->terrain.width) {
    loss.what = "was removed in play, which is forgotten with the map";
    losses_add(&carry->losses, loss);
  }
}

static bool check_players(const Carry *carry, Error *error) {
  EACH(entity, carry->world->entities)
    if (state_builtin(carry->old_state, state_find(carry->old_state, entity->name), FIELD_IS_PLAYER))
      return error_set(error, STATUS_BAD_INPUT,
                       "the edited world has an entity called %s, which is a player's name in this session",
                       entity->name);
  return true;
}

bool carry_entities(Carry *carry, Error *error) {
  if (!check_players(carry, error))
    return false;
  const World *old_world = carry->old_world;
  Census census = {carry, plain_blueprints(&carry->arena, old_world),
                   plain_blueprints(&carry->arena, carry->world)};
  carry->old_named = ARENA_ARRAY(&carry->arena, Entity, old_world->entities.count);
  for (uint32_t i = 0; i < old_world->entities.count; i++)
    carry->old_named[i] = state_find(carry->old_state, old_world->entities.items[i].name);
  const Kind *everything = old_world->schema->kinds.items[ROOT_KIND];
  state_reserve(carry->sim->state, state_count(carry->old_state, everything));
  ARRAY_RESERVE(carry->transits, state_count(carry->old_state, everything));
  EACH_MEMBER(old, carry->old_state, everything)
    carry_old_entity(&census, old);
  carry->sim->state->last_id = carry->old_state->last_id;
  for (uint32_t i = 0; i < carry->world->entities.count; i++)
    if (carry->entities.origins[i] == UNPAIRED)
      add_new_entity(carry, &carry->world->entities.items[i]);
  for (uint32_t i = 0; i < old_world->entities.count; i++)
    if (!carry->old_named[i] && carry->entities.successors[i] == UNPAIRED)
      remember_removal(carry, &old_world->entities.items[i]);
  sim_find_named(carry->sim);
  return true;
}
