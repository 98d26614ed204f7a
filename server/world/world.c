#include "server/world/world.h"

const Member *world_member(const World *world, const Kind *kind, const char *name) {
  const Member *member = names_get(&world->members_by_name, name);
  while (member && !kind_is(kind, member->owner))
    member = member->next;
  return member;
}

bool criteria_hold(Scope *scope, const Action *action) {
  EACH(criterion, action->criteria)
    if (!criterion->is_of_range && !evaluate(scope, criterion->expr))
      return false;
  return true;
}

uint32_t nearest_variables(Parameters parameters) {
  uint32_t variables = 0;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].nearest)
      variables |= 1U << (i + 1);
  return variables;
}

const Parameter *parameters_find(Parameters parameters, const char *name) {
  EACH(parameter, parameters)
    if (strcmp(parameter->name, name) == 0)
      return parameter;
  return NULL;
}

void world_each_effects(const World *world, void (*visit)(void *context, Effects effects), void *context) {
  EACH(action, world->actions) {
    visit(context, action->effects);
    visit(context, action->expects);
  }
  EACH(rule, world->rules)
    visit(context, rule->effects);
  EACH(dialogue, world->dialogues) {
    visit(context, dialogue->before);
    visit(context, dialogue->after);
    EACH(instruction, dialogue->code) {
      if (instruction->opcode == OPCODE_EFFECTS)
        visit(context, instruction->effects);
      else if (instruction_has_choices(instruction))
        EACH(choice, instruction->choices)
          visit(context, choice->effects);
    }
  }
}

void world_free(World *world) {
  if (!world)
    return;
  names_free(&world->members_by_name);
  names_free(&world->layers_by_name);
  names_free(&world->functions_by_name);
  names_free(&world->entities_by_name);
  names_free(&world->actions_by_name);
  names_free(&world->goals_by_name);
  names_free(&world->rules_by_name);
  names_free(&world->dialogues_by_name);
  names_free(&world->speakers_by_name);
  names_free(&world->renamed_words);
  texts_free(&world->texts);
  schema_free(world->schema);
  arena_free(&world->arena);
  free(world);
}

Starts starts_for(const World *world, const Blueprint *blueprint, const Field *field) {
  EACH(start, blueprint->starts)
    if (start->field == field)
      return blueprint->starts;
  return world->traits[blueprint->kind->index].starts;
}
