#include "server/dialogue/internal.h"

// Each pass starts or ends dialogues. Those without lines can fire each other for ever.
enum { MAX_PASSES = 256 };

static void answer_step(Sim *sim, Entity speaker) {
  queue_last(sim, speaker)->occasion = OCCASION_RUNNING;
  actions_dialogue_queued(sim, speaker);
}

void dialogue_open(Sim *sim) {
  static const Responder RESPONDER = {queue_has_room, queue_add, answer_step, conversation_report_no_answer};
  sim->dialogue = NEW(Dialogues);
  triggers_set_responder(sim, &RESPONDER);
}

static void free_plays(Plays *plays) {
  EACH(play, *plays)
    play_free(*play);
  ARRAY_FREE(*plays);
}

static void clear_slot(Dialogues *dialogues, uint32_t slot) {
  Speaker *speaker = dialogues->speakers.items[slot];
  if (speaker)
    free_plays(&speaker->plays);
  free(speaker);
  dialogues->speakers.items[slot] = NULL;
}

void dialogue_close(Sim *sim) {
  Dialogues *dialogues = sim->dialogue;
  for (uint32_t slot = 0; slot < dialogues->speakers.count; slot++)
    clear_slot(dialogues, slot);
  free_plays(&dialogues->orphans);
  ARRAY_FREE(dialogues->speakers);
  ARRAY_FREE(dialogues->woken);
  ARRAY_FREE(dialogues->reads);
  ARRAY_FREE(dialogues->due);
  ARRAY_FREE(dialogues->ready);
  ARRAY_FREE(dialogues->audience);
  buffer_free(&dialogues->text);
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
void dialogue_step_ended(Sim *sim, Entity actor, const Step *step, const Entities *witnesses) {
  (void)step;
  EACH(entry, speaker_state(sim, actor)->plays) {
    Play *play = *entry;
    if (play->occasion != OCCASION_RUNNING)
      continue;
    play->occasion = OCCASION_OVER;
    if (!witnesses)
      play->first_chance = sim->tick - 1;
    queue_wake(sim, actor);
  }
}

// This can be called from a play's own effects, so it only sets plays aside.
void dialogue_forget(Sim *sim, Entity removed) {
  dialogue_end_conversation(sim, removed);
  if (!speaker_state(sim, removed)->plays.count)
    return;
  Speaker *speaker = speaker_to_change(sim, removed);
  EACH(play, speaker->plays)
    ARRAY_PUSH(sim->dialogue->orphans, *play);
  speaker->plays.count = 0;
}

// Closing one runs effects, which can set others aside, so each search starts afresh.
static Play *find_cut(const Sim *sim, Entity entity, const Names *kept) {
  Plays plays = entity ? speaker_state(sim, entity)->plays : sim->dialogue->orphans;
  EACH(play, plays)
    if ((*play)->beat != BEAT_QUEUED && !names_get(kept, play_dialogue(*play)->trigger.is.name))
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
  for (uint32_t pass = 0; pass < MAX_PASSES; pass++) {
    triggers_run(sim);
    if (!dialogues->orphans.count && !wakeups_pending(sim, INBOX_DIALOGUE))
      return;
    if (!queue_advance(sim))
      return;
  }
  EVENTS_ADD(
      &sim->events, EVENT_WARNING, NONE,
      STRING_DETAIL(
          "text",
          arena_format(&sim->events.arena,
                       "dialogues are still starting each other after %d passes, and go on at the next tick",
                       MAX_PASSES)));
}
