// For authors: what each of an entity's dialogues is doing, or waiting for.
#include "server/dialogue/internal.h"

static const char *name_of(const Sim *sim, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  return record ? record->name : "nobody";
}

static void begin_sentence(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  firing_show(out, sim, firing, is_bound);
  buffer_add(out, " ");
}

static void explain_until(Buffer *out, const Sim *sim, const Play *play) {
  Scope scope = interpreter_scope(sim, play);
  Factors factors = {0};
  factors_add_conditions(&factors, &scope, play_line(play)->until, false);
  buffer_add(out, " until ");
  quote_conditions(out, out->size, &scope, play_line(play)->until);
  buffer_add(out, factors.count ? ", but " : "");
  blame_factors(out, sim, &factors);
  factors_free(&factors);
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

// An option of Yarn's has no name but its line's id, so it goes by its words.
static void add_choice(Buffer *out, const Instruction *offer, const Choice *choice) {
  if (!offer->from_yarn) {
    buffer_add(out, choice->name);
    return;
  }
  buffer_add(out, "\"");
  EACH(piece, choice->text->by_language[0])
    buffer_add(out, piece->literal ? piece->literal : "…");
  buffer_add(out, "\"");
}

static bool is_offered(const Play *play, uint32_t index) {
  EACH(offered, play->offered)
    if (*offered == index)
      return true;
  return false;
}

// Yarn's conditions may call functions and were looked at only once, so they are not worked out again.
static void explain_withholding(Buffer *out, const Sim *sim, const Play *play, const Choice *choice) {
  bool from_yarn = play_instruction(play)->from_yarn;
  Scope scope = interpreter_scope(sim, play);
  if (!from_yarn && conditions_hold(&scope, choice->when)) {
    buffer_add(out, "it is `fire: once`, and has been chosen");
  } else if (!from_yarn) {
    Factors factors = {0};
    factors_add_conditions(&factors, &scope, choice->when, false);
    blame_factors(out, sim, &factors);
    factors_free(&factors);
    buffer_add(out, ", and it needs ");
    quote_unmet(out, out->size, &scope, choice->when);
  } else {
    buffer_add(out, "it needs ");
    add_sources(out, choice->when);
  }
}

static void explain_offer(Buffer *out, const Sim *sim, const Play *play) {
  const Instruction *offer = play_instruction(play);
  for (uint32_t i = 0; play->offered.count && i < offer->choices.count; i++) {
    if (is_offered(play, i))
      continue;
    buffer_add(out, ". It does not offer ");
    add_choice(out, offer, &offer->choices.items[i]);
    buffer_add(out, ": ");
    explain_withholding(out, sim, play, &offer->choices.items[i]);
  }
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
    if (instruction->opcode == OPCODE_OFFER) {
      buffer_add(out, "the player chose ");
      add_choice(out, instruction, choice);
    } else {
      buffer_add(out, choice->when.count ? "the group picked the one with " : "the group picked one");
      add_sources(out, choice->when);
    }
  }
  buffer_format(out, " (%s:%u)", place.file, place.line);
}

static void explain_trail(Buffer *out, const Play *play, const char *opening) {
  uint32_t first = play->decisions - LESSER(play->decisions, TRAIL_LENGTH);
  for (uint32_t i = first; i < play->decisions; i++) {
    buffer_add(out, i > first ? "; " : first ? ". Its latest branches: " : opening);
    explain_decision(out, &play->trail[i % TRAIL_LENGTH]);
  }
}

static uint64_t play_key(const Play *play) {
  return hash_combine(play->firing.reaction->label_hash, (uint32_t)play->turn);
}

void play_remember_firing(const Sim *sim, const Play *play, const char *occasion) {
  if (!hindsight_follows(sim, play->firing.self))
    return;
  triggers_remember_firing(sim, &play->firing, occasion);
  hindsight_remember(sim, RECALL_PLAY_FIRED, play_key(play),
                     firing_recall(sim, &play->firing, true, RECALL_FIRED)->text);
}

void play_remember_sequel(const Sim *sim, const Play *play, const Play *earlier) {
  if (!hindsight_follows(sim, play->firing.self))
    return;
  Buffer occasion = {0};
  buffer_format(&occasion, "a `then` of %s led to it", frame_dialogue(&earlier->here)->trigger.is.name);
  play_remember_firing(sim, play, occasion.data);
  buffer_free(&occasion);
}

static void explain_dropping(Buffer *out, const Sim *sim, const Play *play) {
  Scope scope = play_scope(sim, play, &play->firing);
  Factors factors = {.tense = TENSE_PAST};
  factors_add_conditions(&factors, &scope, play_dialogue(play)->during, false);
  if (play->guard == GUARD_UNDONE)
    factors_add_conditions(&factors, &scope, play_dialogue(play)->trigger.when, false);
  if (play->occasion == OCCASION_OVER)
    factors_say(&factors, "the step that it answered was over");
  buffer_format(out, ". It was dropped from the queue at tick %d%s", sim->tick, factors.count ? ", as " : "");
  blame_factors(out, sim, &factors);
  factors_free(&factors);
}

void play_remember_ending(const Sim *sim, const Play *play) {
  if (!hindsight_follows(sim, play->firing.self) || (play->is_provisional && play->has_waited))
    return;
  Buffer text = {0};
  if (play->beat == BEAT_QUEUED)
    explain_dropping(&text, sim, play);
  else
    explain_trail(&text, play, ". Last time: ");
  firing_remember(sim, &play->firing, RECALL_PLAY_ENDED, buffer_string(&text));
  buffer_free(&text);
}

// One that was picked anew or has come back after a cut has another turn than when it fired.
static void explain_firing(Buffer *out, const Sim *sim, const Play *play) {
  const Recollection *fired = hindsight_recall(sim, play->firing.self, RECALL_PLAY_FIRED, play_key(play));
  fired = fired ? fired : firing_recall(sim, &play->firing, true, RECALL_FIRED);
  if (fired)
    buffer_format(out, ". It fired at tick %d, because %s", fired->tick, fired->text);
  else if (hindsight_follows(sim, play->firing.self) && sim->hindsight->since >= 0)
    buffer_format(out, ". It fired at tick %d or before; ask about that tick to learn why",
                  sim->hindsight->since);
}

static void explain_play(Buffer *out, const Sim *sim, const Play *play) {
  begin_sentence(out, sim, &play->firing, true);
  if (play->beat == BEAT_UNTIL && !play->until_met) {
    buffer_add(out, "waits after ");
    explain_line(out, play);
    explain_until(out, sim, play);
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
    explain_offer(out, sim, play);
  } else {
    buffer_add(out, play->beat == BEAT_READING ? "waits for `next` after " : "is playing ");
    explain_line(out, play);
  }
  explain_trail(out, play, ". It came here because: ");
  explain_firing(out, sim, play);
  buffer_add(out, ".\n");
}

static const char *cut_cause(Cut cut) {
  static const char *const CAUSES[] = {
      [CUT_NONE] = "something else came first",      [CUT_DECLINED] = "the player said `bye` to its choices",
      [CUT_CONVERSATION] = "the conversation ended", [CUT_WHILE] = "its `while` failed",
      [CUT_STEP] = "the step that it timed ended",   [CUT_INTERRUPTED] = "another dialogue interrupted it",
      [CUT_ERROR] = "it ran into an error",          [CUT_REMOVED] = "its speaker was removed",
  };
  return CAUSES[cut];
}

static void explain_kept(Buffer *out, const Sim *sim, Entity holder, Entity entity) {
  EACH(entry, speaker_state(sim, holder)->kept) {
    const Play *play = *entry;
    if (play->firing.self != entity && holder != entity)
      continue;
    begin_sentence(out, sim, &play->firing, true);
    buffer_format(out, "was cut off when %s, and will go on from ", cut_cause(play->cut));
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

static bool is_under_way(const Sim *sim, const Firing *firing, bool is_bound) {
  EACH(play, speaker_state(sim, firing->self)->plays)
    if (is_bound ? firings_equal(&(*play)->firing, firing) : (*play)->firing.reaction == firing->reaction)
      return true;
  return false;
}

static void explain_idle(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  if (is_under_way(sim, firing, is_bound))
    return;
  begin_sentence(out, sim, firing, is_bound);
  explain_history(out, sim, firing, is_bound);
  triggers_explain_idle(out, sim, firing, is_bound);
  const Recollection *ended = firing_recall(sim, firing, is_bound, RECALL_PLAY_ENDED);
  if (ended)
    buffer_add(out, ended->text);
  if (cut_noted(sim, firing))
    buffer_format(out, ". Last time it was cut off when %s, and next time it starts from the top",
                  cut_cause(cut_noted(sim, firing)));
  buffer_add(out, ".\n");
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
      triggers_explain_bindings(out, sim, reaction, entity, explain_idle);
}

bool dialogue_explain_speech(const Sim *sim, Entity entity, Buffer *out) {
  const Play *play = speaker_state(sim, entity)->engaged;
  const Recollection *fired =
      play && play->firing.self == entity ? firing_recall(sim, &play->firing, true, RECALL_FIRED) : NULL;
  if (!fired)
    return false;
  buffer_format(out, "Because %s, %s plays the dialogue ", fired->text, name_of(sim, entity));
  firing_show(out, sim, &play->firing, true);
  return true;
}
