// Picks one member of a line group or a node group.
#include "server/dialogue/internal.h"

// The lower goes first.
static int64_t rank_of(const Sim *sim, const Choice *member, Entity holder) {
  Saliency saliency = sim->world->talk.saliency;
  if (saliency == SALIENCY_FIRST)
    return 0;
  const Field *played = schema_builtin(sim->world->schema, FIELD_PLAYED);
  int64_t seen = saliency == SALIENCY_BEST ? 0 : state_get(sim->state, holder, played, member->seen_key);
  return seen * INT32_MAX - member->complexity;
}

uint32_t saliency_pick(const Sim *sim, Scope *scope, Choices members, Entity holder) {
  bool is_random = sim->world->talk.saliency == SALIENCY_RANDOM_BEST_LEAST_RECENTLY_SEEN;
  uint32_t best = NO_CHOICE;
  int64_t best_rank = INT64_MAX;
  Value equals = 0;
  for (uint32_t i = 0; i < members.count; i++) {
    if (!conditions_hold(scope, members.items[i].when))
      continue;
    int64_t rank = rank_of(sim, &members.items[i], holder);
    equals = rank < best_rank ? 1 : equals + (rank == best_rank);
    uint64_t draw = hash_combine(pair_key(holder, (int32_t)i), scope->salt);
    if (rank < best_rank ||
        (rank == best_rank && is_random && !view_random(scope->view, scope->variables[SELF], draw, equals))) {
      best = i;
      best_rank = rank;
    }
  }
  return best;
}

// One whose conditions cannot be worked out has content, so that it is played and reports that.
bool saliency_has_content(const Sim *sim, const Firing *firing, Entity player) {
  const Dialogue *dialogue = firing->reaction->dialogue;
  if (!dialogue->is_group)
    return true;
  Scope scope = play_scope(sim, &(Play){.player = player}, firing);
  EACH(member, dialogue->code.items[0].choices) {
    sim->dialogue->effort++;
    if (conditions_hold(&scope, member->when) || sim->dialogue->problem)
      return true;
  }
  return false;
}
