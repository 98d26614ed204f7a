// Which entities the new session has, under which names, and what each is made from.
#include "server/session/edits/carry.h"

// An old entity, for a guess at what it has become.
typedef struct Missing {
  const Carry *carry;
  const Kind *kind; // in the edited world, or NULL
} Missing;

static uint32_t index_in(const World *world, const Blueprint *blueprint) {
  return (uint32_t)(blueprint - world->entities.items);
}

static const Blueprint *declared_before(const Carry *carry, const Record *old) {
  return old->values[FIELD_IS_PLAYER] ? NULL : names_get(&carry->old_world->entities_by_name, old->name);
}

// A draft may have the entity under another name, or have given this name to a later one.
static const Record *find_or_add(State *state, Entity id, const Kind *kind, const char *name) {
  const Record *drafted = state_record(state, id);
  if (drafted && strcmp(drafted->name, name) == 0)
    return drafted;
  state_remove(state, id);
  state_remove(state, state_find(state, name));
  return state_add(state, id, kind, name);
}

static void add(Carry *carry, Transit *transit, const char *name) {
  transit->record = find_or_add(carry->sim->state, transit->id, transit->to->kind, name);
  transit->has_fixed_name = transit->to->name || name == transit->old->name;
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
  Entity taker = state_find(carry->sim->state, name);
  return (!taker || taker >= old->id) && (!holder || holder == old->id);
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
static void carry_undeclared(Carry *carry, Transit *transit) {
  const Record *old = transit->old;
  const Kind *kind = renamed_kind(carry->renames, old->kind);
  const Scattering *scattering = scattering_of(carry, old->id);
  bool is_player = old->values[FIELD_IS_PLAYER];
  transit->from = &carry->old_plain[old->kind->index];
  transit->to = kind ? &carry->plain[kind->index] : NULL;
  const Blueprint *from = is_player    ? carry->old_world->player
                          : scattering ? &scattering->from->blueprint
                                       : NULL;
  const Blueprint *to = is_player                      ? carry->world->player
                        : scattering && scattering->to ? &scattering->to->blueprint
                                                       : NULL;
  if (to)
    transit->to = to;
  if (to && from && from->kind == old->kind)
    transit->from = from;
  if (transit->to)
    add(carry, transit, is_player ? old->name : name_spawned(carry, old, transit->to->kind));
  else
    drop_with_kind(carry, old);
}

static void carry_old_entity(Carry *carry, Transit *transit) {
  const Record *old = transit->old;
  const Blueprint *from = declared_before(carry, old);
  int32_t successor = from ? carry->entities.successors[index_in(carry->old_world, from)] : UNPAIRED;
  if (from && from->kind != old->kind)
    from = &carry->old_plain[old->kind->index];
  if (successor != UNPAIRED) {
    transit->from = from;
    transit->to = &carry->world->entities.items[successor];
    add(carry, transit, transit->to->name);
  } else if (from && from->name && carry->renames->knows_old_files) {
    drop_declared(carry, old, from);
  } else {
    carry_undeclared(carry, transit);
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
  if (was_removed) {
    losses_add(&carry->losses, (Loss){entity->name, .what = "does not appear: it was removed in play"});
    return;
  }
  ARRAY_PUSH(carry->transits, (Transit){.to = entity, .id = carry->sim->state->last_id + 1});
  add(carry, &ARRAY_LAST(carry->transits), entity->name);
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

bool check_players(const World *world, const State *old_state, Error *error) {
  EACH(entity, world->entities)
    if (state_builtin(old_state, state_find(old_state, entity->name), FIELD_IS_PLAYER))
      return error_set(error, STATUS_BAD_INPUT,
                       "the edited world has an entity called %s, which is a player's name in this session",
                       entity->name);
  return true;
}

// Unsettles those that play has changed, and removes those that it has removed.
static void follow_changes(Carry *carry, const Changed *changed) {
  uint32_t kept = 0;
  EACH(transit, carry->transits) {
    bool is_changed = changed_has(changed, transit->id);
    if (is_changed)
      transit->is_settled = false;
    if (is_changed && !state_record(carry->old_state, transit->id))
      state_remove(carry->sim->state, transit->id);
    else if (kept++ != transit - carry->transits.items)
      carry->transits.items[kept - 1] = *transit;
  }
  carry->transits.count = kept;
}

static void list_newcomers(Carry *carry) {
  const State *old_state = carry->old_state;
  const Kind *everything = old_state->schema->kinds.items[ROOT_KIND];
  uint32_t cursor = entities_rank(&old_state->populations[ROOT_KIND].ids, carry->newest + 1);
  for (const Record *old; (old = state_next_member(old_state, everything, &cursor));)
    ARRAY_PUSH(carry->transits, (Transit){.id = old->id});
  carry->newest = old_state->last_id;
}

static void bring_up_to_date(Carry *carry, Transit *transit) {
  if (!transit->has_fixed_name)
    carry_old_entity(carry, transit);
  if (transit->is_settled)
    trace_marks(carry, transit->old);
  else if (transit->record)
    carry_marks(carry, transit);
  state_drop_log(carry->sim->state);
}

void carry_old_entities(Carry *carry, const Changed *changed) {
  follow_changes(carry, changed);
  list_newcomers(carry);
  Transits due = {0};
  EACH(transit, carry->transits) {
    if (transit->is_settled && !transit->has_marks)
      continue;
    transit->old = state_remains(carry->old_state, transit->id);
    ARRAY_PUSH(due, transit);
  }
  EACH(transit, due) {
    prefetch_transits(transit, transit_end);
    bring_up_to_date(carry, *transit);
  }
  ARRAY_FREE(due);
  carry->sim->state->last_id = carry->old_state->last_id;
}

void add_new_entities(Carry *carry) {
  for (uint32_t i = 0; i < carry->world->entities.count; i++)
    if (carry->entities.origins[i] == UNPAIRED)
      add_new_entity(carry, &carry->world->entities.items[i]);
  for (uint32_t i = 0; i < carry->old_world->entities.count; i++)
    if (!carry->old_named[i] && carry->entities.successors[i] == UNPAIRED)
      remember_removal(carry, &carry->old_world->entities.items[i]);
}

Transit *transit_of(const Carry *carry, Entity entity) {
  ARRAY_RANK(rank, carry->transits, transit, transit->id < entity);
  return &carry->transits.items[rank];
}
