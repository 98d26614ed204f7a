// The steps of merging the state, in their order. carry.h explains the rounds.
#include "server/session/edits/carry.h"
#include "server/sim/aggregates.h"
#include "server/space/space.h"
#include "server/triggers/triggers.h"

static Blueprint *plain_blueprints(const World *world) {
  Blueprint *blueprints = NEW_ARRAY(Blueprint, world->schema->kinds.count);
  EACH(kind, world->schema->kinds)
    blueprints[(*kind)->index].kind = *kind;
  return blueprints;
}

Carry *carry_new(const World *old_world, bool knows_old_files, const State *old_state, Sim *sim) {
  Carry *carry = NEW(Carry);
  *carry = (Carry){old_world, sim->world, renames_new(old_world, sim->world, knows_old_files), sim,
                   .old_state = old_state};
  carry->alignment = alignment_new(carry->renames);
  carry->old_plain = plain_blueprints(old_world);
  carry->plain = plain_blueprints(sim->world);
  carry->old_named = NEW_ARRAY(Entity, old_world->entities.count);
  match_blueprints(carry);
  find_scatterings(carry);
  state_reserve(sim->state, state_count(old_state, old_world->schema->kinds.items[ROOT_KIND]));
  return carry;
}

void carry_free(Carry *carry) {
  if (!carry)
    return;
  renames_free(carry->renames);
  alignment_free(&carry->alignment);
  free(carry->old_plain);
  free(carry->plain);
  pairing_free(&carry->entities);
  ARRAY_FREE(carry->scatterings);
  buffer_free(&carry->scattered);
  ARRAY_FREE(carry->transits);
  free(carry->old_named);
  losses_free(&carry->losses);
  arena_free(&carry->arena);
  ARRAY_FREE(carry->pending);
  ARRAY_FREE(carry->displaced);
  ARRAY_FREE(carry->old_starts);
  ARRAY_FREE(carry->starts);
  ARRAY_FREE(carry->old_cells);
  ARRAY_FREE(carry->cells);
  free(carry);
}

// Who the entities of the old and of the edited files were in the round before.
typedef struct Cast {
  const Entity *old_named;
  const Entity *named;
} Cast;

static Cast begin_round(Carry *carry, const State *old_state) {
  const World *old_world = carry->old_world;
  Arena *arena = &carry->arena;
  arena_reset(arena);
  losses_free(&carry->losses);
  carry->losses = (Losses){0};
  carry->pending.count = carry->displaced.count = 0;
  carry->old_state = old_state;
  carry->transfer = transfer_new(old_state, carry->sim->state);
  transfer_adopt_translations(carry->transfer);
  carry->mark_keys = ARENA_ARRAY(arena, Value, old_state->texts.all.count);
  carry->rule_traces = ARENA_ARRAY(arena, Traces, old_world->rules.count);
  carry->dialogue_traces = ARENA_ARRAY(arena, Traces, old_world->dialogues.count);
  Cast before = {arena_copy(arena, carry->old_named, old_world->entities.count * sizeof(Entity)),
                 arena_copy(arena, carry->sim->named, carry->world->entities.count * sizeof(Entity))};
  for (uint32_t i = 0; i < old_world->entities.count; i++)
    carry->old_named[i] = state_find(old_state, old_world->entities.items[i].name);
  space_hold(carry->sim);
  return before;
}

// Unsettles those whose first values name an entity that has come or gone.
static void follow_cast(Carry *carry, Cast before) {
  const Entity *named = carry->sim->named;
  if (memcmp(before.old_named, carry->old_named, carry->old_world->entities.count * sizeof(Entity)) == 0 &&
      memcmp(before.named, named, carry->world->entities.count * sizeof(Entity)) == 0)
    return;
  const Transit *alike = NULL; // the last that was found to name none
  EACH(transit, carry->transits) {
    if (!transit->is_settled || (alike && alike->from == transit->from && alike->to == transit->to))
      continue;
    transit->is_settled =
        !starts_differ(carry->old_world, transit->from, before.old_named, carry->old_named) &&
        !starts_differ(carry->world, transit->to, before.named, named);
    if (transit->is_settled)
      alike = transit;
    else
      transit->old = state_record(carry->old_state, transit->id);
  }
}

// They count as settled from now on, unless merging them shows otherwise. Each round adds to the world's
// marks.
static void list_pending(Carry *carry) {
  EACH(transit, carry->transits) {
    if (transit->is_settled || !transit->record)
      continue;
    transit->is_settled = transit->old && transit->has_fixed_name && transit->id != WORLD_ENTITY;
    ARRAY_PUSH(carry->pending, transit);
  }
}

// Each round lists the losses anew, so an entity that has one is merged in each.
static void merge_cells(Carry *carry, Cast before) {
  sim_find_named(carry->sim);
  follow_cast(carry, before);
  list_pending(carry);
  choose_places(carry);
  EACH(transit, carry->pending) {
    prefetch_transits(transit, transit_end);
    uint32_t losses = carry->losses.count;
    carry_values(carry, *transit);
    (*transit)->is_settled &= carry->losses.count == losses;
    state_drop_log(carry->sim->state);
  }
  space_catch_up(carry->sim);
  transfer_free(carry->transfer);
}

bool carry_draft(Carry *carry, const State *old_state, const Changed *changed) {
  if (!check_players(carry->world, old_state, &(Error){0}))
    return false;
  Cast before = begin_round(carry, old_state);
  pair_once_blocks(carry);
  carry_old_entities(carry, changed);
  merge_cells(carry, before);
  aggregates_count_ahead(carry->sim);
  state_settle(carry->sim->state);
  return true;
}

static const char *title_of(const World *world) {
  const Field *field = schema_builtin(world->schema, FIELD_TITLE);
  Starts starts = starts_for(world, &world->entities.items[0], field);
  EACH(start, starts)
    if (start->field == field)
      return texts_get(&world->texts, start->value, 0);
  return "";
}

// Even a session in which little has happened is not given up for another game's files without a word.
static void check_same_game(Carry *carry) {
  const World *old_world = carry->old_world;
  for (uint32_t i = 1; i < old_world->entities.count; i++)
    if (carry->entities.successors[i] != UNPAIRED)
      return;
  if (carry->renames->knows_old_files && old_world->entities.count > 1 &&
      strcmp(title_of(old_world), title_of(carry->world)) != 0)
    losses_add(&carry->losses,
               (Loss){"the session",
                      .what = "is of another world: this one has none of its entities, and another title",
                      .is_played = true});
}

// The beliefs drop those memories when they are restored.
static void list_lost_memories(Carry *carry) {
  const State *state = carry->sim->state;
  const Minds *minds = &carry->world->minds;
  if (!minds->deed.kind)
    return;
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND]) {
    const Field *deeds = minds_memory(minds, record->kind);
    if (deeds && record_pairs(state, record, deeds)->count > minds_of(minds, record->kind)->remembers)
      losses_add(&carry->losses, (Loss){record->name, deeds->name, "holds more than `remembers` now allows",
                                        .is_played = true});
  }
}

bool carry_finish(Carry *carry, const State *old_state, const Changed *changed, Error *error) {
  if (!check_players(carry->world, old_state, error))
    return false;
  Cast before = begin_round(carry, old_state);
  aggregates_hold(carry->sim);
  check_same_game(carry);
  pair_once_blocks(carry);
  carry_old_entities(carry, changed);
  add_new_entities(carry);
  store_scatterings(carry);
  first_names_follow(carry->sim->state, carry->renames, carry->sim->tick);
  merge_cells(carry, before);
  make_way(carry);
  list_lost_triggers(carry);
  list_lost_memories(carry);
  if (!carry->renames->knows_old_files)
    losses_add(&carry->losses,
               (Loss){"the stored world", .what = "no longer loads, so no value follows the files, and "
                                                  "entities that were removed from it start anew"});
  return true;
}
