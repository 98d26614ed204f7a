#include "server/planner/domain.h"

enum { SMALL_KIND = 64 };

static void add_writer(Domain *domain, EffectWriter writer) {
  const Effect *effect = writer.effect;
  writer.rank = (uint16_t)domain->by_action[writer.action->is.index].count;
  writer.sweeps = effect->loop && effect->loop->kind && effect->target &&
                  effect->target->a->op == EXPR_VARIABLE &&
                  effect->target->a->value == effect->loop->variable;
  writer.is_single = effect->spawn && !effect->loop;
  EACH(earlier, domain->by_action[writer.action->is.index])
    if (writer.is_single && earlier->is_single && earlier->effect->spawn->kind == effect->spawn->kind)
      writer.is_single = false;
  EffectWriters *of_aspect = (EffectWriters *)domain_writers(domain, writer.aspect);
  ARRAY_PUSH(*of_aspect, writer);
  ARRAY_PUSH(domain->by_action[writer.action->is.index], writer);
}

static uint32_t aspect_of(const Effect *effect) {
  switch (effect_outcome(effect)) {
  case SPAWNS_ENTITY:
    return ASPECT_TALLY;
  case REMOVES_ENTITY:
    return ASPECT_EXISTENCE;
  case WRITES_CELL:
    break;
  }
  return effect_field(effect)->index;
}

static void index_effect(Domain *domain, const Action *action, const Effect *effect, bool is_expected) {
  uint32_t aspect = aspect_of(effect);
  add_writer(domain,
             (EffectWriter){action, effect, aspect, effect_direction(effect), .is_expected = is_expected});
  if (domain->world->schema->terrain.width && (aspect == FIELD_AT || aspect == FIELD_POS))
    add_writer(domain, (EffectWriter){action, effect, aspect == FIELD_AT ? FIELD_POS : FIELD_AT, BOTH_WAYS,
                                      .is_expected = is_expected, .clears = true});
}

// Those that prevail come last, so that updates need only replace each other in order.
static void index_effects(Domain *domain, const Action *action, Effects effects, bool is_expected) {
  for (int prevailing = 0; prevailing <= 1; prevailing++)
    EACH(effect, effects)
      if ((effect_merging(effect) == MERGE_PREVAILS) == prevailing)
        index_effect(domain, action, effect, is_expected);
}

static void mark_mutable(void *context, Effects effects) {
  Domain *domain = context;
  EACH(effect, effects)
    if (effect_field(effect))
      domain->is_mutable[effect_field(effect)->index] = true;
}

static void find_mutable(Domain *domain) {
  const World *world = domain->world;
  for (uint32_t field = FIELD_POS; field < BUILTIN_FIELD_COUNT; field++)
    domain->is_mutable[field] = true;
  world_each_effects(world, mark_mutable, domain);
  EACH(goal, world->goals)
    mark_mutable(domain, goal->counts_on);
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++) {
    const Traits *traits = &world->traits[kind];
    EACH(drift, traits->drifts)
      domain->is_mutable[drift->field->index] = true;
    const Expr *senses[] = {traits->sight, traits->conceals, traits->opaque, traits->aware};
    for (size_t i = 0; i < LENGTH_OF(senses); i++)
      if (senses[i] && senses[i]->op != EXPR_CONSTANT)
        ARRAY_PUSH(domain->senses, senses[i]);
    domain->has_screens |= traits->opaque || traits->field_of_view;
    if (traits->in_sight)
      domain->is_mutable[traits->in_sight->index] = true;
    if (traits->facing)
      domain->is_mutable[traits->facing->index] = true;
    if (minds_memory(&world->minds, world->schema->kinds.items[kind]))
      domain->is_mutable[world->minds.by_kind[kind]->deeds->index] = true;
  }
}

// `self` is never in its own way.
static bool takes_away(const EffectWriters *writers, const Kind *kind) {
  EACH(writer, *writers) {
    const Expr *subject = writer->effect->target ? writer->effect->target->a : writer->effect->value;
    if (!expr_is_variable(subject, SELF) && kinds_overlap(subject->type.kind, kind))
      return true;
  }
  return false;
}

static bool note_if_remote(const Expr *expr, void *domain) {
  ((Domain *)domain)->has_remote_doors |= expr->op == EXPR_FIELD
                                              ? !expr_is_variable(expr->a, SELF)
                                              : operator_has(expr->op, OP_LOOPS | OP_READS_MAP);
  return true;
}

// Marks the actions that can move a part of a door's `solid` in that direction.
static void find_shutters(Domain *domain, const Expr *expr, Direction direction) {
  if (!expr)
    return;
  if (expr->op == EXPR_FIELD)
    EACH(writer, domain->by_field[expr->field->index])
      domain->may_shut[writer->action->is.index] |= (writer->direction & direction) != STILL;
  bool is_operator = operator_is_pure(expr->op) || expr->op == EXPR_AND || expr->op == EXPR_OR;
  const Expr *operands[] = {expr->a, expr->b, expr->c,
                            operator_has(expr->op, OP_LOOPS) ? expr->loop->filter : NULL};
  for (uint32_t i = 0; i < LENGTH_OF(operands); i++)
    find_shutters(domain, operands[i],
                  is_operator ? operator_pull(expr->op, i, direction, ANY_VALUE) : BOTH_WAYS);
}

static void find_obstacles(Domain *domain) {
  const World *world = domain->world;
  EACH(kind, world->schema->kinds) {
    const Traits *traits = &world->traits[(*kind)->index];
    if (!traits->solid || (traits->walks && !traits->stands_firm))
      continue;
    KindFacts *facts = &domain->kinds[(*kind)->index];
    facts->is_door = traits->solid->op != EXPR_CONSTANT;
    facts->is_movable =
        (facts->is_door || traits->solid->value) &&
        (takes_away(&domain->removers, *kind) || takes_away(&domain->by_field[FIELD_POS], *kind));
    domain->has_doors |= facts->is_door;
    expr_each(traits->solid, note_if_remote, domain);
    find_shutters(domain, traits->solid, UP);
    domain->has_movables |= facts->is_movable;
  }
}

static void find_placed(Domain *domain, const Action *action) {
  for (uint32_t variable = 1; variable <= action->is.parameters.count; variable++) {
    Type type = action->is.parameters.items[variable - 1].type;
    bool is_placed = expr_is_variable(action->destination, variable);
    EACH(need, action->needs)
      is_placed |= expr_reads_builtin(need->expr, variable, FIELD_AT);
    if (is_placed && type.base == TYPE_ENTITY)
      domain->kinds[type.kind->index].is_placed = true;
  }
}

static void note_user(Domain *domain, const Action *action, const Kind *kind) {
  EACH(spawner, domain->spawners)
    if (kind && kind_is(spawner->effect->spawn->kind, kind)) {
      ARRAY_PUSH(domain->users_of_spawns, (User){action, kind});
      return;
    }
}

static void find_users_of_spawns(Domain *domain) {
  EACH(action, domain->world->actions) {
    EACH(parameter, action->is.parameters)
      note_user(domain, action, parameter->type.base == TYPE_ENTITY ? parameter->type.kind : NULL);
    EACH(effect, action->effects) {
      note_user(domain, action, effect->loop ? effect->loop->kind : NULL);
      note_user(domain, action, effect->spawn && effect->spawn->is_named ? effect->spawn->kind : NULL);
    }
  }
}

bool domain_may_shut(const Domain *domain, const Action *action) {
  return domain->may_shut[action->is.index];
}

bool domain_makes_usable(const Domain *domain, const Action *action) {
  const Kind *actor = action->is.subject.kind;
  EACH(writer, domain->by_action[action->is.index]) {
    if (writer->aspect != ASPECT_TALLY)
      continue;
    EACH(user, domain->users_of_spawns)
      if (kind_is(writer->effect->spawn->kind, user->kind) &&
          kinds_overlap(actor, user->action->is.subject.kind))
        return true;
  }
  return false;
}

// `x.at = y.at` names no kind, and puts x where something is already.
static bool puts_into(const Effect *effect, const Kind *kind) {
  const Kind *container = effect->value->type.kind;
  return effect_field(effect)->index == FIELD_AT && container->parent && kinds_overlap(container, kind);
}

bool domain_may_enclose(const Domain *domain, const EffectWriter *writer) {
  const Effect *effect = writer->effect;
  if (effect_field(effect)->index != FIELD_AT)
    return false;
  bool may_enclose = false;
  EACH(other, domain->by_field[FIELD_AT]) {
    // Where one list moves several things, one move may make room for another.
    if (other->action == writer->action && other->effect != effect)
      return false;
    may_enclose |= puts_into(effect, other->effect->target->a->type.kind) &&
                   puts_into(other->effect, effect->target->a->type.kind);
  }
  return may_enclose;
}

Domain *domain_new(const World *world) {
  Domain *domain = NEW(Domain);
  domain->world = world;
  domain->small_kind = SMALL_KIND;
  domain->by_action = NEW_ARRAY(EffectWriters, world->actions.count + 1);
  domain->by_field = NEW_ARRAY(EffectWriters, world->schema->fields.count);
  domain->is_mutable = NEW_ARRAY(bool, world->schema->fields.count);
  domain->may_shut = NEW_ARRAY(bool, world->actions.count + 1);
  domain->kinds = NEW_ARRAY(KindFacts, world->schema->kinds.count);
  EACH(action, world->actions) {
    find_placed(domain, action);
    index_effects(domain, action, action->expects, true);
    index_effects(domain, action, action->effects, false);
    if (action->destination && world->schema->terrain.width)
      ARRAY_PUSH(domain->journeys, action);
  }
  find_mutable(domain);
  find_obstacles(domain);
  find_users_of_spawns(domain);
  for (uint32_t text = world->texts.all.count; text > 0; text--)
    map_put(&domain->texts, world->texts.all.items[text - 1].hash, text);
  return domain;
}

void domain_free(Domain *domain) {
  for (uint32_t i = 0; i < domain->world->actions.count; i++)
    ARRAY_FREE(domain->by_action[i]);
  for (uint32_t i = 0; i < domain->world->schema->fields.count; i++)
    ARRAY_FREE(domain->by_field[i]);
  free(domain->by_action);
  free(domain->by_field);
  free(domain->is_mutable);
  free(domain->may_shut);
  free(domain->kinds);
  ARRAY_FREE(domain->removers);
  ARRAY_FREE(domain->spawners);
  ARRAY_FREE(domain->users_of_spawns);
  ARRAY_FREE(domain->journeys);
  ARRAY_FREE(domain->senses);
  map_free(&domain->texts);
  free(domain);
}

Value domain_text(const Domain *domain, const Texts *texts, Value text) {
  uint64_t hash = texts->all.items[text].hash;
  uint64_t known = map_get(&domain->texts, hash);
  return known ? (Value)(known - 1) : -1 - (Value)(hash >> 34);
}
