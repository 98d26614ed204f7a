#include "server/session/edits/merge.h"

#include "server/session/edits/carry.h"
#include "server/session/edits/groundwork.h"
#include "server/sim/workers.h"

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
  State *copy = state_for_world(world);
  transfer_entities(state, copy);
  transfer_cells(state, copy);
  state_settle(copy);
  return copy;
}

static bool report_losses(const Losses *losses, bool accepts_losses, Buffer *out, Error *error) {
  bool refuses = losses->played_count && !accepts_losses;
  losses_list(losses, refuses, out);
  return !refuses || error_set(error, STATUS_NO, "the edit would lose played data");
}

// What the systems of a live session cannot take from it directly.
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
static bool fill_successor(Groundwork *groundwork, const Moment *moment, bool accepts_losses, Buffer *losses,
                           Error *error) {
  Session *session = groundwork->successor;
  Carry *carry = groundwork->carry;
  session->sim->tick = moment->tick;
  PartsJob *job = NEW(PartsJob); // outlasts this call if memory runs out
  job->live = moment->live;
  workers_start(session->sim->workers, save_parts, job, 1);
  bool is_merged = carry_finish(carry, moment->state, &groundwork->changed, error) &&
                   report_losses(&carry->losses, accepts_losses, losses, error);
  workers_finish(session->sim->workers);
  bool is_filled = is_merged && job->is_done;
  if (is_filled)
    session_restore_parts(session, job->live ? &job->parts.unpacked.data : moment->parts,
                          &(Earlier){carry->renames, moment->state, job->live ? job->live->sim : NULL});
  else if (is_merged)
    *error = job->error;
  edit_parts_free(&job->parts);
  free(job);
  return is_filled;
}

Session *merge_moment(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                      Buffer *losses, Error *error) {
  World *stand_in = moment->world ? NULL : world_of_state(moment->state);
  const World *old_world = moment->world ? moment->world : stand_in;
  State *copy =
      stand_in || moment->state->schema != old_world->schema ? copy_under(old_world, moment->state) : NULL;
  Moment comparable = *moment;
  comparable.state = copy ? copy : moment->state;
  Groundwork bare = {0};
  Groundwork *groundwork = moment->groundwork ? moment->groundwork : &bare;
  if (!moment->groundwork) {
    bare.successor = session_new(edited, moment->seed, threads);
    bare.carry = carry_new(old_world, !stand_in, comparable.state, bare.successor->sim);
  }
  Session *session = NULL;
  if (fill_successor(groundwork, &comparable, accepts_losses, losses, error)) {
    session = groundwork->successor;
    groundwork->successor = NULL;
  }
  groundwork_free(&bare);
  state_free(copy);
  free_world_of_state(stand_in);
  return session;
}
