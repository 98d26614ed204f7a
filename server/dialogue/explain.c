// For authors: what each of an entity's dialogues is doing, or waiting for.
#include "server/dialogue/internal.h"
#include "server/lang/prose.h"
#include "server/sim/bindings.h"

enum { MAX_BINDINGS_SHOWN = 4 };

typedef struct Explaining {
  const Sim *sim;
  const Reaction *reaction;
  Buffer *out;
  uint32_t bindings;
} Explaining;

static const char *name_of(const Sim *sim, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  return record ? record->name : "nobody";
}

static void begin_sentence(Buffer *out, const Sim *sim, const Firing *firing, bool with_arguments) {
  const Definition *definition = &firing->reaction->trigger->is;
  Scope scope = firing_scope(sim, firing);
  if (with_arguments)
    bindings_show(out, sim, definition, scope.variables + 1);
  else
    buffer_add(out, definition->name);
  buffer_add(out, " ");
}

static void explain_conditions(Buffer *out, Scope *scope, Conditions conditions) {
  EACH(condition, conditions) {
    if (condition != conditions.items)
      buffer_add(out, "; ");
    const Expr *expr = condition->expr;
    // A plain fact has no value to show beyond whether it holds.
    if ((expr->op == EXPR_NOT ? expr->a : expr)->op == EXPR_FIELD)
      buffer_append(out, expr->source, expr->source_length);
    else
      expr_explain(out, scope, expr);
    buffer_add(out, evaluate(scope, expr) ? " holds" : " does not hold");
  }
}

static void explain_wait(Buffer *out, const Sim *sim, const Play *play) {
  Entity obstacle = queue_obstacle(sim, play, NULL);
  const Play *ahead = speaker_state(sim, obstacle)->engaged;
  if (!obstacle)
    buffer_add(out, "and goes on at the next tick");
  else if (state_builtin(sim->state, obstacle, FIELD_AWAY))
    buffer_format(out, "and waits for %s, who is away", name_of(sim, obstacle));
  else if (ahead)
    buffer_format(out, "behind %s, which %s is in", play_dialogue(ahead)->trigger.is.name,
                  name_of(sim, obstacle));
  else if (obstacle == play->addressee)
    buffer_format(out, "and waits until %s can talk to %s again", name_of(sim, obstacle),
                  name_of(sim, play->partner));
  else
    buffer_add(out, "behind an earlier playing of it");
}

static void explain_line(Buffer *out, const Play *play) {
  const Instruction *instruction = play_instruction(play);
  const Dialogue *dialogue = frame_dialogue(&play->here);
  if (instruction->opcode == OPCODE_LINE && !instruction->from_yarn)
    buffer_format(out, "line %u of %u", instruction->line + 1, dialogue->lines[0].count);
  else
    buffer_format(out, "%s:%u", instruction->place.file, instruction->place.line);
  if (dialogue->from_yarn || dialogue != play_dialogue(play))
    buffer_format(out, " in %s", dialogue->trigger.is.name);
  for (uint32_t i = play->callers.count; i-- > 0;)
    buffer_format(out, ", on a detour from %s", frame_dialogue(&play->callers.items[i])->trigger.is.name);
}

static void add_sources(Buffer *out, Conditions conditions) {
  EACH(condition, conditions)
    buffer_format(out, "%s%.*s", condition == conditions.items ? "" : " and ",
                  (int)condition->expr->source_length, condition->expr->source);
}

static void explain_decision(Buffer *out, const TakenBranch *decision) {
  const Instruction *instruction = &decision->reaction->dialogue->code.items[decision->at];
  Place place = instruction->place;
  if (instruction->opcode == OPCODE_BRANCH) {
    add_sources(out, instruction->conditions);
    buffer_add(out, decision->outcome ? " held" : " did not hold");
  } else if (decision->outcome < 0) {
    buffer_add(out, "nothing was available");
  } else {
    const Choice *choice = &instruction->choices.items[decision->outcome];
    place = choice->place;
    buffer_add(out, instruction->opcode == OPCODE_OFFER ? "the player chose" : "the group picked");
    buffer_add(out, choice->when.count ? " the one with " : " one");
    add_sources(out, choice->when);
  }
  buffer_format(out, " (%s:%u)", place.file, place.line);
}

static void explain_trail(Buffer *out, const Play *play) {
  uint32_t first = play->decisions - LESSER(play->decisions, TRAIL_LENGTH);
  for (uint32_t i = first; i < play->decisions; i++) {
    buffer_add(out, i > first ? "; " : first ? ". Its latest branches: " : ". It came here because: ");
    explain_decision(out, &play->trail[i % TRAIL_LENGTH]);
  }
}

static void explain_play(Buffer *out, const Sim *sim, const Play *play) {
  begin_sentence(out, sim, &play->firing, true);
  if (play->beat == BEAT_UNTIL && !play->until_met) {
    Scope scope = interpreter_scope(sim, play);
    buffer_add(out, "waits after ");
    explain_line(out, play);
    buffer_add(out, " for its `until`: ");
    explain_conditions(out, &scope, play_line(play)->until);
  } else if (!play_is_on_stage(play)) {
    buffer_format(out, "%s, with priority %d, ", play->beat == BEAT_QUEUED ? "is queued" : "is paused",
                  play->priority);
    explain_wait(out, sim, play);
  } else if (play->beat == BEAT_CHOOSING) {
    buffer_format(out, "waits for %s to choose", name_of(sim, play->chooser));
    if (play_instruction(play)->from_yarn) {
      buffer_add(out, " at ");
      explain_line(out, play);
    }
  } else {
    buffer_add(out, play->beat == BEAT_READING ? "waits for `next` after " : "is playing ");
    explain_line(out, play);
  }
  explain_trail(out, play);
  buffer_add(out, ".\n");
}

static void explain_kept(Buffer *out, const Sim *sim, Entity holder, Entity entity) {
  EACH(entry, speaker_state(sim, holder)->kept) {
    const Play *play = *entry;
    if (play->firing.self != entity && holder != entity)
      continue;
    begin_sentence(out, sim, &play->firing, true);
    buffer_format(out, "was cut off (%s), and will go on from ", cut_name(play->cut));
    explain_line(out, play);
    buffer_add(out, ".\n");
  }
}

// Plays are counted by speaker, not by binding.
static void explain_history(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  const Field *played = schema_builtin(sim->world->schema, FIELD_PLAYED);
  Value times = state_get(sim->state, firing->self, played, firing->reaction->dialogue->name_text);
  const Trigger *trigger = firing->reaction->trigger;
  bool is_one_of_several = is_bound && trigger->is.parameters.count;
  if (is_one_of_several && trigger->once)
    times = once_is_spent(sim, firing);
  if (times == 1)
    buffer_add(out, "has played once");
  else if (times)
    buffer_format(out, "has played %d times", times);
  else
    buffer_add(out, "has not played");
  if (times && is_one_of_several && !trigger->once)
    buffer_add(out, ", counting all its bindings");
}

static void explain_cue(Buffer *out, const Sim *sim, const Firing *firing) {
  static const char *const phrases[] = {
      [CUE_NONE] = "only as a `then` or on the host's word",
      [CUE_WHEN] = "when its conditions turn true",
      [CUE_DONE] = "on",
      [CUE_START] = "on the start of",
      [CUE_SEEING] = "on seeing",
      [CUE_EVERY] = "at intervals",
      [CUE_JOIN] = "on join",
      [CUE_LEAVE] = "on leave",
      [CUE_TALK] = "on talk",
      [CUE_SEEING_START] = "on seeing the start of",
      [CUE_SEEING_JOIN] = "on seeing a player join",
      [CUE_SEEING_LEAVE] = "on seeing a player leave",
      [CUE_HEARING] = "on hearing",
  };
  const Trigger *trigger = firing->reaction->trigger;
  buffer_format(out, ". It fires %s", phrases[trigger->cue]);
  if (trigger->action)
    buffer_format(out, " %s", trigger->action->is.name);
  Tick next = notes_get(triggers_notes(sim, firing->self), note_heading(firing->reaction, NOTE_NEXT_TIME), 0);
  if (next && trigger->cue == CUE_EVERY)
    buffer_format(out, ", next at tick %d", next);
  if (firing_cools_until(sim, firing))
    buffer_format(out, ", but is cooling down until tick %d", firing_cools_until(sim, firing));
}

static void explain_rivals(Buffer *out, const Sim *sim, const Firing *firing) {
  const Trigger *trigger = firing->reaction->trigger;
  const ReactionList *rivals = reactions_to(triggers_reactions(sim), trigger->cue, trigger->action);
  if (!rivals)
    return;
  const Notes *notes = triggers_notes(sim, firing->self);
  const Reaction *latest = NULL;
  Value latest_turn = 0;
  EACH(rival, *rivals) {
    Value turn = notes_get(notes, note_heading(*rival, NOTE_LAST_TURN), 0);
    if (turn > latest_turn) {
      latest = *rival;
      latest_turn = turn;
    }
  }
  if (latest && latest != firing->reaction)
    buffer_format(out, ". Last time the best match was %s", latest->trigger->is.name);
}

static void explain_idle(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  const Dialogue *dialogue = firing->reaction->dialogue;
  begin_sentence(out, sim, firing, is_bound);
  explain_history(out, sim, firing, is_bound);
  if (is_bound && once_is_spent(sim, firing)) {
    buffer_add(out, ", and fires only once.\n");
    return;
  }
  if (cut_noted(sim, firing))
    buffer_format(out, ". Last time it was cut off (%s), with nothing at stake",
                  cut_name(cut_noted(sim, firing)));
  explain_cue(out, sim, firing);
  Play play = play_of(sim, firing, NONE);
  Scope scope = play_scope(sim, &play, firing);
  if (dialogue->trigger.when.count) {
    buffer_add(out, ": ");
    explain_conditions(out, &scope, dialogue->trigger.when);
  }
  if (dialogue->during.count) {
    buffer_add(out, ". It lasts only while: ");
    explain_conditions(out, &scope, dialogue->during);
  }
  interpreter_clear_problem(sim);
  if (!saliency_has_content(sim, firing, play.player))
    buffer_add(out, ". None of its nodes has a `when` that holds");
  explain_rivals(out, sim, firing);
  buffer_add(out, ".\n");
}

static bool is_under_way(const Sim *sim, const Firing *firing, bool is_bound) {
  EACH(play, speaker_state(sim, firing->self)->plays)
    if (is_bound ? firings_equal(&(*play)->firing, firing) : (*play)->firing.reaction == firing->reaction)
      return true;
  return false;
}

static bool explain_binding(Scope *scope, void *context) {
  Explaining *explaining = context;
  Firing firing = firing_in_scope(explaining->reaction, scope);
  Cue cue = firing.reaction->trigger->cue;
  bool names_player = cue == CUE_TALK || cue == CUE_SEEING_JOIN || cue == CUE_SEEING_LEAVE;
  if (names_player && !state_builtin(explaining->sim->state, firing.arguments[0], FIELD_IS_PLAYER))
    return true;
  if (explaining->bindings++ == MAX_BINDINGS_SHOWN) {
    buffer_format(explaining->out, "%s has more bindings than these.\n", firing.reaction->trigger->is.name);
    return false;
  }
  if (!is_under_way(explaining->sim, &firing, true))
    explain_idle(explaining->out, explaining->sim, &firing, true);
  return true;
}

// Where the parameters make no difference to what would be said of it, one sentence does for all bindings.
static bool differs_by_binding(const Dialogue *dialogue) {
  uint32_t variables = 0;
  EACH(condition, dialogue->trigger.when)
    variables |= condition->expr->variables;
  EACH(condition, dialogue->during)
    variables |= condition->expr->variables;
  return variables >> 1 || dialogue->trigger.once || dialogue->trigger.cooldown;
}

static void explain_dialogue(Buffer *out, const Sim *sim, const Reaction *reaction, Entity entity) {
  Parameters parameters = reaction->trigger->is.parameters;
  Explaining explaining = {sim, reaction, out, 0};
  Scope scope = scope_in(sim_view(sim, entity), entity, NULL, 0);
  if (!parameters.count || differs_by_binding(reaction->dialogue))
    bindings_each(&scope, parameters, 0, explain_binding, &explaining);
  if (!explaining.bindings && differs_by_binding(reaction->dialogue) && !reaction->trigger->given) {
    buffer_format(out, "%s cannot fire: nothing fits its parameters.\n", reaction->trigger->is.name);
    return;
  }
  Firing unbound = {.reaction = reaction, .self = entity};
  if (!explaining.bindings && !is_under_way(sim, &unbound, false))
    explain_idle(out, sim, &unbound, false);
}

// A world may have thousands of these, which anyone could play.
static bool is_only_a_node(const Dialogue *dialogue) {
  return dialogue->from_yarn && dialogue->trigger.cue == CUE_NONE;
}

void dialogue_explain(const Sim *sim, Entity entity, Buffer *out) {
  const Record *record = state_record(sim->state, entity);
  if (!record)
    return;
  EACH(play, speaker_state(sim, entity)->plays)
    explain_play(out, sim, *play);
  const Play *answer = speaker_state(sim, entity)->answer;
  if (answer && answer->firing.self != entity)
    explain_play(out, sim, answer);
  EACH_MEMBER(holder, sim->state, sim->world->player ? sim->world->player->kind : record->kind)
    if (holder->id != entity)
      explain_kept(out, sim, holder->id, entity);
  explain_kept(out, sim, entity, entity);
  EACH(reaction, triggers_reactions(sim)->all)
    if (reaction->dialogue && subject_includes(sim, reaction->subject, record) &&
        !is_only_a_node(reaction->dialogue))
      explain_dialogue(out, sim, reaction, entity);
}
