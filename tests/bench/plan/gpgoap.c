#include "tests/bench/plan/gpgoap.h"

#include <dlfcn.h>

enum { LONGEST_PLAN = 128, ROOM_FOR_PLANNER = 4096 };

typedef struct Atoms {
  int64_t values;
  int64_t ignored;
} Atoms;

typedef bool SetAtom(void *planner, const void *of, const char *atom, bool value);

struct Gpgoap {
  void *library;
  void (*clear)(void *planner);
  SetAtom *set_state;
  SetAtom *set_need;
  SetAtom *set_effect;
  bool (*set_cost)(void *planner, const char *action, int cost);
  int (*plan)(const void *planner, Atoms start, Atoms goal, const char **plan, Atoms *states, int *length);
  Atoms start;
  Atoms goal;
  int64_t planner[ROOM_FOR_PLANNER];
};

Gpgoap *gpgoap_open(const char *library) {
  void *handle = dlopen(library, RTLD_NOW);
  if (!handle)
    return NULL;
  Gpgoap *peer = NEW(Gpgoap);
  peer->library = handle;
  peer->clear = dlsym(handle, "goap_actionplanner_clear");
  peer->set_state = dlsym(handle, "goap_worldstate_set");
  peer->set_need = dlsym(handle, "goap_set_pre");
  peer->set_effect = dlsym(handle, "goap_set_pst");
  peer->set_cost = dlsym(handle, "goap_set_cost");
  peer->plan = dlsym(handle, "astar_plan");
  return peer;
}

void gpgoap_close(Gpgoap *peer) {
  if (peer)
    dlclose(peer->library);
  free(peer);
}

static bool is_own_bool(const Expr *expr) {
  return expr && expr->op == EXPR_FIELD && !expr->b && expr->type.base == TYPE_BOOL &&
         expr->a->op == EXPR_VARIABLE && expr->a->value == SELF;
}

static bool set_conditions(Gpgoap *peer, SetAtom *set, const void *of, Conditions conditions) {
  EACH(condition, conditions) {
    bool value = condition->expr->op != EXPR_NOT;
    const Expr *atom = value ? condition->expr : condition->expr->a;
    if (!is_own_bool(atom) || !set(peer->planner, of, atom->field->name, value))
      return false;
  }
  return true;
}

static bool add_action(Gpgoap *peer, const Action *action) {
  if (action->cost->op != EXPR_CONSTANT ||
      !set_conditions(peer, peer->set_need, action->is.name, action->needs))
    return false;
  EACH(effect, action->effects)
    if (!is_own_bool(effect->target) || effect->condition || effect->value->op != EXPR_CONSTANT ||
        !peer->set_effect(peer->planner, action->is.name, effect->target->field->name, effect->value->value))
      return false;
  return peer->set_cost(peer->planner, action->is.name, action->cost->value);
}

bool gpgoap_pose(Gpgoap *peer, const Sim *sim, Entity actor, const Goal *goal) {
  peer->clear(peer->planner);
  peer->start = peer->goal = (Atoms){0, -1};
  EACH(action, sim->world->actions)
    if (!add_action(peer, action))
      return false;
  EACH(field, state_record(sim->state, actor)->kind->fields)
    if ((*field)->index >= BUILTIN_FIELD_COUNT &&
        !peer->set_state(peer->planner, &peer->start, (*field)->name,
                         state_get(sim->state, actor, *field, 0)))
      return false;
  return set_conditions(peer, peer->set_state, &peer->goal, goal->want);
}

int gpgoap_solve(Gpgoap *peer) {
  const char *plan[LONGEST_PLAN];
  Atoms states[LONGEST_PLAN];
  int length = LONGEST_PLAN;
  return peer->plan(peer->planner, peer->start, peer->goal, plan, states, &length);
}
