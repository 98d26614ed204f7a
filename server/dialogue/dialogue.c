#include "server/dialogue/internal.h"

// Each pass starts or ends dialogues. Those without lines can fire each other for ever.
enum { MAX_PASSES = 256 };

static bool appraise(const Sim *sim, const Firing *firing, Value *priority) {
  Play play = play_of(sim, firing, NONE);
  *priority = play.priority;
  return play_may_last(sim, &play, NULL);
}

static void queue_fired(Sim *sim, const Firing *firing) {
  play_remember_firing(sim, queue_add(sim, firing, NONE), NULL);
}

static void answer_step(Sim *sim, Entity speaker) {
  ARRAY_LAST(speaker_state(sim, speaker)->plays)->occasion = OCCASION_RUNNING;
  actions_dialogue_queued(sim, speaker);
}

static Value last_turn(const Sim *sim) {
  return sim->dialogue->turns;
}

void dialogue_open(Sim *sim) {
  static const Responder RESPONDER = {
      queue_accepts,       appraise,  queue_fired,         answer_step,
      cut_find_unfinished, last_turn, conversation_answer, conversation_report_no_answer};
  sim->dialogue = NEW(Dialogues);
  sim->dialogue->acted_at = NEW_ARRAY(Tick, sim->world->dialogues.count);
  triggers_set_responder(sim, &RESPONDER);
}

static void free_plays(Plays *plays) {
  EACH(play, *plays)
    play_free(*play);
  ARRAY_FREE(*plays);
}

static void clear_slot(Dialogues *dialogues, uint32_t slot) {
  Speaker *speaker = dialogues->speakers.items[slot];
  if (speaker) {
    free_plays(&speaker->plays);
    EACH(play, speaker->kept)
      ARRAY_PUSH(dialogues->retired, *play);
    ARRAY_FREE(speaker->kept);
  }
  free(speaker);
  dialogues->speakers.items[slot] = NULL;
}

void dialogue_close(Sim *sim) {
  Dialogues *dialogues = sim->dialogue;
  for (uint32_t slot = 0; slot < dialogues->speakers.count; slot++)
    clear_slot(dialogues, slot);
  free_plays(&dialogues->orphans);
  free_plays(&dialogues->retired);
  free(dialogues->acted_at);
  ARRAY_FREE(dialogues->speakers);
  ARRAY_FREE(dialogues->woken);
  ARRAY_FREE(dialogues->reads);
  ARRAY_FREE(dialogues->due);
  ARRAY_FREE(dialogues->ready);
  ARRAY_FREE(dialogues->returning);
  ARRAY_FREE(dialogues->parting);
  ARRAY_FREE(dialogues->reuniting);
  ARRAY_FREE(dialogues->audience);
  buffer_free(&dialogues->text);
  buffer_free(&dialogues->message);
  free(dialogues);
}

const Speaker *speaker_state(const Sim *sim, Entity entity) {
  static const Speaker blank;
  const Dialogues *dialogues = sim->dialogue;
  const Record *record = state_record(sim->state, entity);
  bool has_slot = record && record->slot < dialogues->speakers.count;
  return has_slot && dialogues->speakers.items[record->slot] ? dialogues->speakers.items[record->slot]
                                                             : &blank;
}

Speaker *speaker_to_change(Sim *sim, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  assert(record);
  if (record->slot >= sim->dialogue->speakers.count)
    ARRAY_RESIZE(sim->dialogue->speakers, record->slot + 1);
  Speaker **speaker = &sim->dialogue->speakers.items[record->slot];
  if (!*speaker)
    *speaker = NEW(Speaker);
  return *speaker;
}

void dialogue_notice(Sim *sim, const Record *record, const Change *change) {
  if (change->type == CHANGE_REMOVE && record->slot < sim->dialogue->speakers.count)
    clear_slot(sim->dialogue, record->slot);
}

// A step can be over before dialogue_advance comes round. If it was done, its dialogue gets that one chance.
void dialogue_step_ended(Sim *sim, Entity actor, const Step *step, const Witnessing *witnesses) {
  Play *timing = NULL;
  EACH(entry, speaker_state(sim, actor)->plays) {
    Play *play = *entry;
    if (play->occasion != OCCASION_RUNNING)
      continue;
    play->occasion = OCCASION_OVER;
    if (!witnesses)
      play->first_chance = sim->tick - 1;
    if (!witnesses && step->action->takes == TAKES_DIALOGUE)
      timing = play;
    queue_wake(sim, actor);
  }
  if (timing)
    cut_off(sim, timing, CUT_STEP);
}

// This can be called from a play's own effects, so it only sets plays aside. What the removed one was saying
// ends with `after`, and is not cut off with the conversation.
void dialogue_forget(Sim *sim, Entity removed) {
  EACH(play, speaker_state(sim, removed)->plays) {
    if (play_is_owned(sim, *play) && (*play)->addressee != removed)
      speaker_to_change(sim, (*play)->addressee)->answer = NULL;
  }
  dialogue_end_conversation(sim, removed);
  if (!speaker_state(sim, removed)->plays.count)
    return;
  Speaker *speaker = speaker_to_change(sim, removed);
  EACH(play, speaker->plays)
    ARRAY_PUSH(sim->dialogue->orphans, *play);
  speaker->plays.count = 0;
}

static bool is_kept(const Names *kept, const Firing *firing) {
  return names_get(kept, firing->reaction->trigger->is.name);
}

static bool loses_a_dialogue(const Play *play, const Names *kept) {
  EACH(caller, play->callers)
    if (!is_kept(kept, &caller->firing))
      return true;
  return !is_kept(kept, &play->firing) || !is_kept(kept, &play->here.firing);
}

// Closing one runs effects, which can set others aside, so each search starts afresh.
static Play *find_cut(const Sim *sim, Entity entity, const Names *kept) {
  Plays plays = entity ? speaker_state(sim, entity)->plays : sim->dialogue->orphans;
  EACH(play, plays)
    if ((*play)->beat != BEAT_QUEUED && loses_a_dialogue(*play, kept))
      return *play;
  return NULL;
}

// The events of this session go nowhere, so the next one has to tell the chooser.
static void close_for_edit(Sim *sim, Play *play) {
  if (speaker_state(sim, play->chooser)->offer == play)
    speaker_to_change(sim, play->chooser)->offer_is_void = true;
  play_close(sim, play, false);
}

static void close_cut(Sim *sim, Entity entity, const Names *kept) {
  for (Play *play = find_cut(sim, entity, kept); play; play = find_cut(sim, entity, kept))
    close_for_edit(sim, play);
}

void dialogue_close_cut(Sim *sim, const Names *kept) {
  Entities speakers = {0};
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
    if (speaker_state(sim, record->id)->plays.count)
      ARRAY_PUSH(speakers, record->id);
  EACH(speaker, speakers)
    close_cut(sim, *speaker, kept);
  close_cut(sim, NONE, kept);
  ARRAY_FREE(speakers);
}

void dialogue_advance(Sim *sim) {
  Dialogues *dialogues = sim->dialogue;
  dialogues->tick = sim->tick;
  triggers_answer_cues(sim);
  uint32_t pass = 0;
  for (; pass < MAX_PASSES; pass++) {
    triggers_run(sim);
    if ((!dialogues->orphans.count && !wakeups_pending(sim, INBOX_DIALOGUE)) || !queue_advance(sim))
      break;
  }
  if (pass == MAX_PASSES)
    EVENTS_ADD(
        &sim->events, EVENT_WARNING, NONE,
        STRING_DETAIL(
            "text", arena_format(
                        &sim->events.arena,
                        "dialogues are still starting each other after %d passes, and go on at the next tick",
                        MAX_PASSES)));
  free_plays(&dialogues->retired);
}
