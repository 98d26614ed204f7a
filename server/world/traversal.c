#include "server/world/traversal.h"

typedef struct Visitor {
  ExprVisit *visit;
  void *context;
} Visitor;

static void walk_expr(const Visitor *visitor, const Expr *expr) {
  expr_each(expr, visitor->visit, visitor->context);
}

static void walk_conditions(const Visitor *visitor, Conditions conditions) {
  EACH(condition, conditions)
    walk_expr(visitor, condition->expr);
}

static void walk_effects(const Visitor *visitor, Effects effects) {
  effects_each_expr(effects, visitor->visit, visitor->context);
}

static void walk_definition(const Visitor *visitor, const Definition *definition) {
  EACH(parameter, definition->parameters) // an `among` is a part of a condition
    walk_expr(visitor, parameter->nearest);
}

static void walk_action(const Visitor *visitor, const Action *action) {
  walk_definition(visitor, &action->is);
  walk_conditions(visitor, action->needs);
  walk_effects(visitor, action->effects);
  walk_effects(visitor, action->expects);
  walk_expr(visitor, action->cost);
  walk_expr(visitor, action->duration);
  walk_expr(visitor, action->timeout);
  walk_expr(visitor, action->destination);
  walk_expr(visitor, action->reach);
  walk_conditions(visitor, action->nearness);
  walk_expr(visitor, action->together);
  walk_expr(visitor, action->noise);
  EACH(claim, action->claims)
    walk_expr(visitor, *claim);
}

static void walk_goal(const Visitor *visitor, const Goal *goal) {
  walk_definition(visitor, &goal->is);
  walk_conditions(visitor, goal->want);
  walk_conditions(visitor, goal->when);
  walk_conditions(visitor, goal->during);
  walk_effects(visitor, goal->counts_on);
  walk_expr(visitor, goal->priority);
  walk_expr(visitor, goal->commitment);
  walk_expr(visitor, goal->cooldown);
  walk_expr(visitor, goal->estimate);
}

static void walk_trigger(const Visitor *visitor, const Trigger *trigger) {
  walk_definition(visitor, &trigger->is);
  walk_conditions(visitor, trigger->when);
  walk_expr(visitor, trigger->interval);
  walk_expr(visitor, trigger->cooldown);
}

static void walk_instruction(const Visitor *visitor, const Instruction *instruction) {
  if (instruction->opcode == OPCODE_BRANCH)
    walk_conditions(visitor, instruction->conditions);
  else if (instruction->opcode == OPCODE_EFFECTS)
    walk_effects(visitor, instruction->effects);
  else if (instruction_has_choices(instruction))
    EACH(choice, instruction->choices) {
      walk_conditions(visitor, choice->when);
      walk_effects(visitor, choice->effects);
    }
}

static void walk_dialogue(const Visitor *visitor, const Dialogue *dialogue) {
  walk_trigger(visitor, &dialogue->trigger);
  walk_expr(visitor, dialogue->priority);
  walk_expr(visitor, dialogue->listener);
  walk_conditions(visitor, dialogue->during);
  walk_effects(visitor, dialogue->before);
  walk_effects(visitor, dialogue->after);
  EACH(line, dialogue->lines[0])
    walk_conditions(visitor, line->until);
  EACH(instruction, dialogue->code)
    walk_instruction(visitor, instruction);
}

void traits_each_expr(const Traits *traits, ExprVisit *visit, void *context) {
  const Visitor *visitor = &(Visitor){visit, context};
  EACH(drift, traits->drifts) {
    walk_expr(visitor, drift->to);
    walk_expr(visitor, drift->by);
    walk_expr(visitor, drift->every);
  }
  walk_expr(visitor, traits->speed);
  walk_expr(visitor, traits->solid);
  walk_expr(visitor, traits->sight);
  walk_expr(visitor, traits->field_of_view);
  walk_expr(visitor, traits->conceals);
  walk_expr(visitor, traits->opaque);
  walk_expr(visitor, traits->aware);
  walk_expr(visitor, traits->lasts);
  walk_expr(visitor, traits->avoid);
  if (!traits->roam)
    return;
  walk_conditions(visitor, traits->roam->skip);
  EACH(preference, traits->roam->prefer) {
    walk_conditions(visitor, preference->where);
    walk_expr(visitor, preference->score);
  }
}

void world_each_expr(const World *world, ExprVisit *visit, void *context) {
  const Visitor *visitor = &(Visitor){visit, context};
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++)
    traits_each_expr(&world->traits[kind], visit, context);
  EACH(action, world->actions)
    walk_action(visitor, action);
  EACH(goal, world->goals)
    walk_goal(visitor, goal);
  EACH(rule, world->rules) {
    walk_trigger(visitor, &rule->trigger);
    walk_effects(visitor, rule->effects);
  }
  EACH(dialogue, world->dialogues)
    walk_dialogue(visitor, dialogue);
}
