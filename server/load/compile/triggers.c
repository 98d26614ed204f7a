// How rules and dialogues fire.
#include "server/load/compile/compile.h"
#include "server/load/forms.h"

static const char *const CUE_KEYS[] = {"on", "on_seeing", "on_hearing", "every"};

static const struct {
  const char *name;
  Cue cue;
} BUILT_IN_CUES[] = {{"join", CUE_JOIN}, {"leave", CUE_LEAVE}, {"talk", CUE_TALK}};

const Node *entry_get(Entry entry, const char *key) {
  const Node *own = node_get(entry.own, key);
  return own ? own : node_get(entry.set, key);
}

static const Node *find_cue(Loader *loader, const Node *map) {
  const Node *found = NULL;
  for (size_t i = 0; i < LENGTH_OF(CUE_KEYS); i++) {
    const Node *cue = node_get(map, CUE_KEYS[i]);
    if (cue && found)
      report_error(loader, cue->key_place, "there is one way to fire: `%s` or `%s`, not both", found->key,
                   cue->key);
    found = found ? found : cue;
  }
  return found;
}

// The world's own action of that name comes before a built-in event.
static bool read_event(Loader *loader, const Node *node, Trigger *trigger) {
  const Names *actions = &loader->world->actions_by_name;
  const char *name = node->text;
  if (strncmp(name, "start ", strlen("start ")) == 0) {
    trigger->cue = CUE_START;
    name = token_at(name + strlen("start ")).span.start;
  } else if (!names_get(actions, name)) {
    Spelling spelling = {.typed = name};
    for (size_t i = 0; i < LENGTH_OF(BUILT_IN_CUES); i++) {
      trigger->cue = BUILT_IN_CUES[i].cue;
      if (strcmp(name, BUILT_IN_CUES[i].name) == 0)
        return true;
      spelling_offer(&spelling, BUILT_IN_CUES[i].name);
    }
    if (!has_enough_errors(loader))
      spelling_offer_names(&spelling, actions);
    report_unknown(loader, node->place, "unknown action or event", &spelling);
    return false;
  } else {
    trigger->cue = CUE_DONE;
  }
  trigger->action = read_action(loader, name, node_place_of(node, (size_t)(name - node->text)));
  return trigger->action;
}

static bool read_own_event(Loader *loader, const Node *node, Trigger *trigger) {
  if (!read_event(loader, node, trigger))
    return false;
  if (trigger->action)
    check_subjects_meet(loader, &trigger->is, &trigger->action->is, node->place);
  return true;
}

static bool read_seen_event(Loader *loader, const Node *node, Trigger *trigger) {
  static const Cue seen[] = {[CUE_DONE] = CUE_SEEING,
                             [CUE_START] = CUE_SEEING_START,
                             [CUE_JOIN] = CUE_SEEING_JOIN,
                             [CUE_LEAVE] = CUE_SEEING_LEAVE,
                             [CUE_TALK] = CUE_NONE};
  if (!read_event(loader, node, trigger))
    return false;
  trigger->cue = seen[trigger->cue];
  if (trigger->cue == CUE_NONE)
    report_error(loader, node->place, "`talk` is only for the one who is addressed: write `on: talk`");
  return trigger->cue != CUE_NONE;
}

static bool read_heard_event(Loader *loader, const Node *node, Trigger *trigger) {
  trigger->cue = CUE_HEARING;
  trigger->action = read_action(loader, node->text, node->place);
  if (trigger->action && !trigger->action->noise && !loader->error_count)
    report_error(loader, node->place, "`%s` cannot be heard; give it a `noise`", node->text);
  return trigger->action;
}

static bool read_cue(Loader *loader, const Node *cue, Trigger *trigger) {
  if (strcmp(cue->key, "on_hearing") == 0)
    return read_heard_event(loader, cue, trigger);
  if (strcmp(cue->key, "on") == 0)
    return read_own_event(loader, cue, trigger);
  if (strcmp(cue->key, "on_seeing") == 0)
    return read_seen_event(loader, cue, trigger);
  trigger->cue = CUE_EVERY;
  return true;
}

static void add_given_parameters(Loader *loader, const Trigger *trigger, Place place,
                                 ParameterArray *parameters) {
  const World *world = loader->world;
  if (trigger->cue == CUE_HEARING) {
    Type where = world->schema->terrain.width ? POSITION_TYPE : ANY_ENTITY_TYPE(world->schema);
    add_parameter(loader, (Parameter){.name = "where", .type = where}, place, parameters);
    return;
  }
  if (trigger->action)
    EACH(parameter, trigger->action->is.parameters) {
      Parameter given = *parameter;
      given.nearest = NULL;
      add_parameter(loader, given, place, parameters);
    }
  Type player = world->player ? ENTITY_TYPE(world->player->kind) : ANY_ENTITY_TYPE(world->schema);
  Type doer = trigger->action ? ENTITY_TYPE(trigger->action->is.subject.kind) : player;
  if (cue_is_for_onlookers(trigger->cue))
    add_parameter(loader, (Parameter){.name = "actor", .type = doer}, place, parameters);
  if (trigger->cue == CUE_TALK)
    add_parameter(loader, (Parameter){.name = "other", .type = player}, place, parameters);
}

bool read_trigger(Loader *loader, Entry entry, const Node *subject, Trigger *trigger) {
  if (!subject && !(entry.set && entry.set->faulty))
    report_missing(loader, entry.own, "`for`");
  const Node *cue = find_cue(loader, entry.own);
  cue = cue ? cue : find_cue(loader, entry.set);
  trigger->cue = entry_get(entry, "when") ? CUE_WHEN : CUE_NONE;
  if (!enter_definition(loader, &trigger->is, subject) || (cue && !read_cue(loader, cue, trigger)))
    return false;
  ParameterArray parameters = {0};
  if (cue)
    add_given_parameters(loader, trigger, cue->place, &parameters);
  trigger->given = parameters.count;
  EACH(parameter, entry.inherited)
    add_parameter(loader, *parameter, entry.own->key_place, &parameters);
  finish_parameters(loader, &trigger->is, entry_get(entry, "with"), &parameters);
  if (cue && trigger->cue == CUE_EVERY) {
    trigger->interval = read_duration(loader, cue, NULL);
    if (trigger->interval && trigger->interval->op == EXPR_CONSTANT && !trigger->interval->value)
      report_error(loader, cue->place, "`every` is at least one tick");
  }
  ConditionArray when = {0};
  append_conditions(loader, node_get(entry.set, "when"), &when);
  append_conditions(loader, node_get(entry.own, "when"), &when);
  ARENA_KEEP(&loader->world->arena, trigger->when, when);
  ARRAY_FREE(when);
  if (entry.is_sequel) // its `when` only guards it
    trigger->cue = CUE_NONE;
  if (trigger->cue != CUE_NONE || node_get(entry.own, "when"))
    find_position_sources(loader, &trigger->is, trigger->given + entry.inherited.count, trigger->when,
                          (Conditions){0});
  trigger->once = read_word(entry_get(entry, "fire"), FIRE_WORDS);
  trigger->cooldown = read_duration(loader, entry_get(entry, "cooldown"), NULL);
  return true;
}

static void read_rule(Loader *loader, const Node *node, Rule *rule) {
  rule->trigger.was = read_former_names(loader, "rule", rule->trigger.is.name, node_get(node, "was"));
  if (!read_trigger(loader, (Entry){.own = node}, node_get(node, "for"), &rule->trigger))
    return;
  if (rule->trigger.cue == CUE_NONE)
    report_missing(loader, node, "a way to fire: `when`, `on`, `on_seeing`, `on_hearing` or `every`");
  rule->effects = read_effects(loader, node_get(node, "effects"));
}

void compile_rules(Loader *loader) {
  Rule *rule = (Rule *)loader->world->rules.items;
  EACH_CHILD(node, node_get(loader->root, "rules"))
    read_rule(loader, node, rule++);
}
