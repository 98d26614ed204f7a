#include "server/session/edits/merge.h"

#include "server/session/edits/carry.h"
#include "server/session/edits/groundwork.h"
#include "server/sim/workers.h"
#include "server/space/space.h"
#include "server/triggers/triggers.h"

// Stands in for files that no longer load: it declares all that exists, and gives nothing a first value.
static World *world_of_state(const State *state) {
  World *world = NEW(World);
  world->schema = (Schema *)state->schema;
  world->traits = ARENA_ARRAY(&world->arena, Traits, state->schema->kinds.count);
  const Kind *everything = state->schema->kinds.items[ROOT_KIND];
  Blueprint *entities = ARENA_ARRAY(&world->arena, Blueprint, state_count(state, everything));
  world->entities.items = entities;
  EACH_MEMBER(record, state, everything) {
    if (record->values[FIELD_IS_PLAYER])
      continue;
    Blueprint *entity = &entities[world->entities.count++];
    *entity = (Blueprint){.name = record->name, .kind = record->kind};
    names_put(&world->entities_by_name, entity->name, entity);
  }
  return world;
}

static void free_world_of_state(World *world) {
  if (world)
    world->schema = NULL;
  world_free(world);
}

// So that its values can be compared with that world's starts.
static State *copy_under(const World *world, const State *state) {
  State *copy = state_new(world->schema);
  EACH(text, world->texts.all)
    texts_add(&copy->texts, text->strings);
  transfer_entities(state, copy);
  transfer_cells(state, copy);
  state_settle(copy);
  return copy;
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

static bool merge_state(Carry *carry, Error *error) {
  Arena *arena = &carry->arena;
  carry->mark_keys = ARENA_ARRAY(arena, Value, carry->old_state->texts.all.count);
  carry->rule_traces = ARENA_ARRAY(arena, Traces, carry->old_world->rules.count);
  carry->dialogue_traces = ARENA_ARRAY(arena, Traces, carry->old_world->dialogues.count);
  transfer_adopt_translations(carry->transfer);
  match_blueprints(carry);
  check_same_game(carry);
  find_scatterings(carry);
  pair_once_blocks(carry);
  if (!carry_entities(carry, error))
    return false;
  store_scatterings(carry);
  first_names_follow(carry->sim->state, carry->renames, carry->sim->tick);
  space_hold(carry->sim);
  choose_places(carry);
  EACH(transit, carry->transits) {
    carry_values(carry, transit);
    state_drop_log(carry->sim->state);
  }
  space_catch_up(carry->sim);
  make_way(carry);
  list_lost_triggers(carry);
  list_lost_memories(carry);
  if (!carry->renames->knows_old_files)
    losses_add(&carry->losses,
               (Loss){"the stored world", .what = "no longer loads, so no value follows the files, and "
                                                  "entities that were removed from it start anew"});
  return true;
}

static bool report_losses(const Losses *losses, bool accepts_losses, Buffer *out, Error *error) {
  bool refuses = losses->played_count && !accepts_losses;
  losses_list(losses, refuses, out);
  return !refuses || error_set(error, STATUS_NO, "the edit would lose played data");
}

static void carry_free(Carry *carry) {
  renames_free(carry->renames);
  transfer_free(carry->transfer);
  losses_free(&carry->losses);
  alignment_free(&carry->alignment);
  pairing_free(&carry->entities);
  ARRAY_FREE(carry->scatterings);
  ARRAY_FREE(carry->transits);
  ARRAY_FREE(carry->standing);
  ARRAY_FREE(carry->displaced);
  ARRAY_FREE(carry->old_starts);
  ARRAY_FREE(carry->starts);
  ARRAY_FREE(carry->old_cells);
  ARRAY_FREE(carry->cells);
  arena_free(&carry->arena);
}

typedef struct PartsJob {
  const Session *live;
  EditParts parts;
  Error error;
  bool is_done;
} PartsJob;

static void save_parts(void *context, uint32_t index, uint32_t worker) {
  (void)index, (void)worker;
  PartsJob *job = context;
  job->is_done = !job->live || session_save_for_edit(job->live, &job->parts, &job->error);
}

// A live session's parts are needed last, so another thread saves them while the state is merged.
static bool fill_session(Session *session, Carry *carry, const Moment *moment, bool accepts_losses,
                         Buffer *losses, Error *error) {
  PartsJob *job = ARENA_NEW(&carry->arena, PartsJob); // outlasts this call if memory runs out
  job->live = moment->live;
  workers_start(session->sim->workers, save_parts, job);
  bool is_merged = merge_state(carry, error) && report_losses(&carry->losses, accepts_losses, losses, error);
  workers_finish(session->sim->workers);
  if (is_merged && job->is_done)
    session_restore_parts(session, job->live ? &job->parts.unpacked.data : moment->parts,
                          &(Earlier){carry->renames, carry->old_state});
  else if (is_merged)
    *error = job->error;
  edit_parts_free(&job->parts);
  return is_merged && job->is_done;
}

static Session *take_successor(const Moment *moment, const World *edited, uint32_t threads) {
  if (!moment->groundwork)
    return session_new(edited, moment->seed, threads);
  Session *successor = moment->groundwork->successor;
  moment->groundwork->successor = NULL;
  return successor;
}

Session *merge_moment(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                      Buffer *losses, Error *error) {
  World *stand_in = moment->world ? NULL : world_of_state(moment->state);
  const World *old_world = moment->world ? moment->world : stand_in;
  State *copy =
      stand_in || moment->state->schema != old_world->schema ? copy_under(old_world, moment->state) : NULL;
  Session *session = take_successor(moment, edited, threads);
  session->sim->tick = moment->tick;
  Carry carry = {copy ? copy : moment->state,
                 old_world,
                 edited,
                 renames_new(old_world, edited, !stand_in),
                 .sim = session->sim,
                 .origin = moment->groundwork ? moment->groundwork->origin : NULL};
  carry.transfer = transfer_new(carry.old_state, session->sim->state);
  carry.alignment = alignment_new(carry.renames);
  if (!fill_session(session, &carry, moment, accepts_losses, losses, error)) {
    session_free(session);
    session = NULL;
  }
  carry_free(&carry);
  state_free(copy);
  free_world_of_state(stand_in);
  return session;
}
