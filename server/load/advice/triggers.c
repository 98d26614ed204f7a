#include "server/load/advice/advice.h"
#include "server/load/advice/possible.h"

static const char *why_never_cued(const Possible *possible, const Trigger *trigger, Arena *arena) {
  const Blueprint *player = possible->world->player;
  Subject subject = trigger->is.subject;
  bool of_player = trigger->cue == CUE_JOIN || trigger->cue == CUE_LEAVE;
  if (!possible->has_kinds[subject.kind->index])
    return arena_format(arena, "there is never an entity of kind `%s`", subject.kind->name);
  bool about_player =
      trigger->cue == CUE_TALK || trigger->cue == CUE_SEEING_JOIN || trigger->cue == CUE_SEEING_LEAVE;
  if ((of_player || about_player) && !player)
    return "the world has no `player`";
  if (of_player && (subject.entity != WHOLE_KIND || !kind_is(player->kind, subject.kind)))
    return arena_format(arena, "only players join and leave, and they are of kind `%s`", player->kind->name);
  if (trigger->action && !possible->has_kinds[trigger->action->is.subject.kind->index])
    return arena_format(arena, "there is never anyone who can `%s`", trigger->action->is.name);
  return NULL;
}

static void check_conditions(Loader *loader, const Possible *possible, const Trigger *trigger,
                             Conditions conditions) {
  const Condition *condition = first_impossible(possible, conditions);
  if (!condition)
    return;
  bool alone = first_impossible(possible, (Conditions){condition, 1});
  Span source = {condition->expr->source, condition->expr->source + condition->expr->source_length};
  report_warning(loader, condition->place,
                 alone ? "`%s` can never fire: nothing in the world makes `%.*s` true"
                       : "`%s` can never fire: `%.*s` contradicts its other conditions",
                 trigger->is.name, SHOW_SPAN(source));
}

static void check_trigger(Loader *loader, const Possible *possible, const Trigger *trigger) {
  const char *why = why_never_cued(possible, trigger, &loader->arena);
  if (why)
    report_warning(loader, trigger->is.place, "`%s` can never fire: %s", trigger->is.name, why);
  else
    check_conditions(loader, possible, trigger, trigger->when);
}

static void mark_reached(const Dialogue *first, bool *reached) {
  ARRAY(const Dialogue *) waiting = {0};
  ARRAY_PUSH(waiting, first);
  while (waiting.count) {
    const Dialogue *dialogue = waiting.items[--waiting.count];
    if (reached[dialogue->trigger.is.index])
      continue;
    reached[dialogue->trigger.is.index] = true;
    EACH(instruction, dialogue->code)
      if (instruction->opcode == OPCODE_END)
        EACH(sequel, instruction->sequels)
          ARRAY_PUSH(waiting, *sequel);
      else if ((instruction->opcode == OPCODE_JUMP || instruction->opcode == OPCODE_CALL) &&
               instruction->destination)
        ARRAY_PUSH(waiting, instruction->destination);
  }
  ARRAY_FREE(waiting);
}

static void check_reached(Loader *loader) {
  const World *world = loader->world;
  bool *reached = ARENA_ARRAY(&loader->arena, bool, world->dialogues.count);
  EACH(dialogue, world->dialogues)
    if (dialogue->trigger.cue != CUE_NONE || dialogue->from_yarn) // games start Yarn nodes by name
      mark_reached(dialogue, reached);
  EACH(dialogue, world->dialogues)
    if (!reached[dialogue->trigger.is.index])
      report_warning(
          loader, dialogue->trigger.is.place,
          "`%s` can never fire unless the host plays it: it has no `when`, `on`, `on_seeing` or `every`, and "
          "no choice leads to it",
          dialogue->trigger.is.name);
}

static uint64_t event_key(const Trigger *trigger) {
  uint64_t event = hash_combine(trigger->cue, trigger->action ? trigger->action->is.index : 0);
  return hash_combine(event, pair_key(trigger->is.subject.kind->index, trigger->is.subject.entity));
}

static bool competes(const Dialogue *dialogue) {
  Cue cue = dialogue->trigger.cue;
  return cue != CUE_NONE && cue != CUE_WHEN && cue != CUE_EVERY && dialogue->priority->op == EXPR_CONSTANT;
}

static bool always_answers(const Dialogue *dialogue) {
  const Trigger *trigger = &dialogue->trigger;
  return !trigger->when.count && !dialogue->during.count && !trigger->once && !trigger->cooldown &&
         !dialogue->is_group && trigger->given == trigger->is.parameters.count;
}

// Of the dialogues on one event, only the best plays.
static void check_outranked(Loader *loader) {
  const World *world = loader->world;
  Map best = {0}; // by event, to the index from 1 of the highest dialogue that always answers it
  EACH(dialogue, world->dialogues) {
    uint64_t known = map_get(&best, event_key(&dialogue->trigger));
    if (competes(dialogue) && always_answers(dialogue) &&
        (!known || world->dialogues.items[known - 1].priority->value < dialogue->priority->value))
      map_put(&best, event_key(&dialogue->trigger), dialogue->trigger.is.index + 1);
  }
  EACH(dialogue, world->dialogues) {
    uint64_t known = competes(dialogue) ? map_get(&best, event_key(&dialogue->trigger)) : 0;
    const Dialogue *winner = known ? &world->dialogues.items[known - 1] : dialogue;
    if (winner->priority->value > dialogue->priority->value)
      report_warning(loader, dialogue->trigger.is.place,
                     "`%s` can never fire: `%s` always answers the same event, with a higher `priority`",
                     dialogue->trigger.is.name, winner->trigger.is.name);
  }
  map_free(&best);
}

static void check_spoken_actions(Loader *loader) {
  const World *world = loader->world;
  bool *answered = ARENA_ARRAY(&loader->arena, bool, world->actions.count);
  EACH(dialogue, world->dialogues)
    if (dialogue->trigger.cue == CUE_START)
      answered[dialogue->trigger.action->is.index] = true;
  EACH(action, world->actions)
    if (action->takes == TAKES_DIALOGUE && !answered[action->is.index])
      report_warning(loader, action->is.place,
                     "`%s` has `takes: dialogue`, but no dialogue has `on: start %s`", action->is.name,
                     action->is.name);
}

void advise_on_triggers(Loader *loader) {
  const World *world = loader->world;
  Possible possible = possible_in(world);
  EACH(rule, world->rules)
    check_trigger(loader, &possible, &rule->trigger);
  EACH(dialogue, world->dialogues) {
    check_trigger(loader, &possible, &dialogue->trigger);
    check_conditions(loader, &possible, &dialogue->trigger, dialogue->during);
  }
  possible_free(&possible);
  check_reached(loader);
  check_outranked(loader);
  check_spoken_actions(loader);
}
