// Says who brought the factors of a condition about.
#include "proto/model/show.h"
#include "server/lang/tiles.h"
#include "server/sim/hindsight.h"

static bool includes(Effects effects, const Effect *wanted) {
  EACH(effect, effects)
    if (effect == wanted || (effect->spawn && includes(effect->spawn->with, wanted)))
      return true;
  return false;
}

EffectOwner effect_owner(const World *world, const Effect *effect) {
  EACH(action, world->actions)
    if (includes(action->effects, effect))
      return (EffectOwner){"action", action->is.name, action->is.parameters, .action = action};
  EACH(rule, world->rules)
    if (includes(rule->effects, effect))
      return (EffectOwner){"rule", rule->trigger.is.name, rule->trigger.is.parameters, .rule = rule};
  EACH(dialogue, world->dialogues) {
    const Definition *is = &dialogue->trigger.is;
    if (includes(dialogue->before, effect) || includes(dialogue->after, effect))
      return (EffectOwner){"dialogue", is->name, .parameters = is->parameters};
    EACH(instruction, dialogue->code) {
      if (instruction->opcode == OPCODE_EFFECTS && includes(instruction->effects, effect))
        return (EffectOwner){"dialogue", is->name, .parameters = is->parameters};
      if (instruction_has_choices(instruction))
        EACH(choice, instruction->choices)
          if (includes(choice->effects, effect))
            return (EffectOwner){"choice", choice->name, .parameters = is->parameters};
    }
  }
  return (EffectOwner){"effect", .name = effect->source};
}

static void add_author(Buffer *out, const Sim *sim, const LastWrite *write) {
  if (!write->effect) {
    buffer_add(out, "the host");
    return;
  }
  EffectOwner owner = effect_owner(sim->world, write->effect);
  if (write->actor == WORLD_ENTITY)
    buffer_format(out, "the %s %s", owner.sort, owner.name);
  else
    buffer_format(out, "%s's %s %s", hindsight_name(sim, write->actor), owner.sort, owner.name);
}

static const LastWrite *first_fellow(const Sim *sim, const Factor *factor, const LastWrite *write) {
  return write->fellows ? hindsight_fellow(sim, write->entity, factor->field, factor->key, 0) : write;
}

static void add_authors(Buffer *out, const Sim *sim, const Factor *factor, const LastWrite *write) {
  if (write->fellows) {
    add_author(out, sim, first_fellow(sim, factor, write));
    buffer_add(out, write->fellows > 1 ? ", " : " and ");
  }
  add_author(out, sim, write);
  if (write->fellows > 1)
    buffer_format(out, " and %u more", write->fellows - 1);
}

static const LastWrite *write_behind(const Sim *sim, const Factor *factor) {
  if (factor->type == FACTOR_GONE)
    return hindsight_removal(sim, factor->name);
  return factor->type == FACTOR_CELL ? hindsight_write(sim, factor->entity, factor->field, factor->key)
                                     : NULL;
}

static Entity nearest_emitter(const Sim *sim, uint32_t layer, Value position) {
  const View *view = &sim->truth;
  Scope scope = scope_of(sim, WORLD_ENTITY, NULL, 0);
  Entity nearest = NONE;
  Value least = INT32_MAX;
  EACH(kind, sim->world->schema->kinds) {
    EACH(emission, sim->world->traits[(*kind)->index].emits) {
      if (emission->layer != layer)
        continue;
      NearestQuery query = {&(Loop){SELF + 1, .kind = *kind}, position, .within = emission->radius};
      Entity emitter = view->nearest(&scope, query);
      Value distance = tile_distance(position, view->tile(view, emitter, NULL));
      nearest = distance < least ? emitter : nearest;
      least = LESSER(least, distance);
    }
  }
  return nearest;
}

static void remark_on(Buffer *out, const Factors *factors, const Factor *factor, const void *context) {
  const Sim *sim = context;
  if (factor->type == FACTOR_INFLUENCE && factor->value) {
    Entity emitter = nearest_emitter(sim, factor->layer, factor->key);
    if (emitter)
      buffer_format(out, " (from %s)", state_name(sim->state, emitter));
  }
  const LastWrite *write = write_behind(sim, factor);
  bool is_of_one_cell = factor->type == FACTOR_CELL && factor->entity;
  // The view may differ from the truth, which is what was written.
  if (!write_has_author(write) || write->is_at_start || (is_of_one_cell && write->after != factor->value))
    return;
  buffer_add(out, " (");
  if (factor->type == FACTOR_CELL && !factor->entity)
    buffer_format(out, "%s.%s was ", hindsight_name(sim, write->entity), factor->field->name);
  buffer_add(out, factor->type == FACTOR_GONE ? "removed by " : "changed by ");
  add_authors(out, sim, factor, write);
  if (factors->tense != TENSE_PAST || write->tick != sim->tick)
    buffer_format(out, " at tick %d", write->tick);
  buffer_add(out, ")");
}

void blame_factors(Buffer *out, const Sim *sim, const Factors *factors) {
  factors_show(out, factors, remark_on, sim);
}

void blame_because(Buffer *out, const Sim *sim, Factors *factors) {
  if (factors->count) {
    buffer_add(out, "Because ");
    blame_factors(out, sim, factors);
    buffer_add(out, ", ");
  }
  factors_free(factors);
}

static void add_change(Buffer *out, const Sim *sim, const Factor *factor, const LastWrite *write) {
  const Field *field = factor->field;
  const char *name = hindsight_name(sim, write->entity);
  if (write_has_author(write))
    add_authors(out, sim, factor, write);
  else
    buffer_add(out, write->is_in_commands ? "a player" : "the passing of time");
  if (factor->type == FACTOR_GONE) {
    buffer_format(out, " removed %s", name);
  } else if (field->shape == SHAPE_SET) {
    buffer_add(out, write->after ? " put " : " took ");
    show_value(out, sim->state, field->key.base, factor->key);
    buffer_format(out, " %s %s.%s", write->after ? "into" : "out of", name, field->name);
  } else {
    buffer_format(out, " changed %s.%s from ", name, field->name);
    show_value(out, sim->state, field->type.base, first_fellow(sim, factor, write)->before);
    buffer_add(out, " to ");
    show_value(out, sim->state, field->type.base, write->after);
  }
}

bool blame_changes(Buffer *out, const Sim *sim, const Factors *factors, Tick from) {
  Tick latest = from;
  EACH(factor, *factors)
    if (write_behind(sim, factor))
      latest = GREATER(latest, write_behind(sim, factor)->tick);
  size_t start = out->size;
  EACH(factor, *factors) {
    const LastWrite *write = write_behind(sim, factor);
    if (!write || write->tick < latest)
      continue;
    buffer_add(out, out->size > start ? " and " : "");
    add_change(out, sim, factor, write);
  }
  return out->size > start;
}
