#include "server/dialogue/saving.h"

static void void_offer(Sim *sim, Entity player) {
  if (!state_record(sim->state, player))
    return;
  speaker_to_change(sim, player)->offer_is_void = true;
  queue_wake(sim, player);
}

static void restore_speaker(Sim *sim, const Packed *row) {
  Entity entity = saved_value(row, SPEAKER_ENTITY);
  if (!state_record(sim->state, entity))
    return;
  Speaker saved = {0};
  RESTORE_COLUMNS(row, SPEAKER_NUMBERS, SPEAKER_COLUMNS, &saved);
  Speaker *speaker = speaker_to_change(sim, entity);
  speaker->hears_until = saved.hears_until;
  if (packed_bool(packed_item(row, SPEAKER_OFFER_IS_VOID)))
    void_offer(sim, entity);
  // The row of the one who began a conversation stands for both.
  if (!saved.silent_at || speaker->partner || saved.partner == entity ||
      !state_record(sim->state, saved.partner) || speaker_state(sim, saved.partner)->partner)
    return;
  speaker->partner = saved.partner;
  speaker->silent_at = saved.silent_at;
  speaker_to_change(sim, saved.partner)->partner = entity;
  queue_wake(sim, entity);
}

static bool holds_offer(const Packed *row) {
  return packed_count(packed_item(row, PLAY_OFFERED)) || packed_bool(packed_item(row, PLAY_HOLDS_OFFER));
}

static void restore_offer(Sim *sim, Play *play, const Packed *row) {
  const Packed *names = packed_item(row, PLAY_OFFERED);
  const Dialogue *dialogue = play_dialogue(play);
  if (!holds_offer(row) || play->beat != BEAT_CHOOSING || !state_record(sim->state, play->chooser) ||
      speaker_state(sim, play->chooser)->offer)
    return;
  speaker_to_change(sim, play->chooser)->offer = play;
  for (uint32_t i = 0; i < packed_count(names); i++)
    for (uint32_t index = 0; index < dialogue->choices.count; index++)
      if (packed_equals(packed_item(names, i), dialogue->choices.items[index].name))
        ARRAY_PUSH(play->offered, index);
}

// The keyframe may be damaged, or the dialogue edited.
static void fit_progress(const Sim *sim, Play *play, const Packed *row, const Earlier *earlier) {
  uint32_t line_count = play_dialogue(play)->lines[0].count;
  bool on_stage = packed_count(packed_item(row, PLAY_CAST));
  play->occasion = LESSER(play->occasion, OCCASION_OVER);
  play->beat = GREATER(on_stage ? BEAT_LEAD_IN : BEAT_QUEUED, LESSER(play->beat, BEAT_CHOOSING));
  play->line = LESSER(play->line, line_count);
  play->span = GREATER(play->span, 0);
  if (earlier)
    bookmark_find(play, packed_item(row, PLAY_BOOKMARK));
  play->began = GREATER(0, LESSER(play->began, on_stage ? sim->tick : play->span));
  // An edit may have taken away the line that it was at.
  if (play->beat != BEAT_QUEUED && play->line == line_count)
    play->beat = BEAT_CHOOSING;
}

static void file_play(Sim *sim, Play *play) {
  Entity self = play->firing.self;
  Plays *plays =
      state_record(sim->state, self) ? &speaker_to_change(sim, self)->plays : &sim->dialogue->orphans;
  ARRAY_PUSH(*plays, play);
  if (plays != &sim->dialogue->orphans)
    queue_wake(sim, self);
}

static void drop_play(Sim *sim, const Play *play, const Packed *row) {
  if (play->occasion == OCCASION_RUNNING && state_record(sim->state, play->firing.self))
    actions_dialogue_ended(sim, play->firing.self);
  if (holds_offer(row))
    void_offer(sim, play->chooser);
}

static void restore_play(Sim *sim, const LabelReader *labels, const Packed *row) {
  Play *play = NEW(Play);
  RESTORE_COLUMNS(row, PLAY_NUMBERS, PLAY_COLUMNS, play);
  if (!labels_restore_firing(labels, row, &play->firing) || !play->firing.reaction->dialogue) {
    drop_play(sim, play, row);
    play_free(play);
    return;
  }
  fit_progress(sim, play, row, labels->earlier);
  const Packed *cast = packed_item(row, PLAY_CAST);
  for (uint32_t i = 0; i < packed_count(cast); i++)
    play_engage(sim, play, saved_value(cast, i));
  restore_offer(sim, play, row);
  // Choices are offered anew, in their edited words.
  if (labels->earlier)
    play->offered.count = 0;
  if (labels->earlier && play->occasion == OCCASION_RUNNING && !actions_current(sim, play->firing.self))
    play->occasion = OCCASION_OVER;
  file_play(sim, play);
}

// With nothing saved, the marks still show which `once` dialogues began and never finished. They play
// again from their first line, so that their `after` is not lost.
static void revive_unfinished(Sim *sim, const Record *record) {
  const Field *played = schema_builtin(sim->world->schema, FIELD_PLAYED);
  if (!record_pairs(sim->state, record, schema_builtin(sim->world->schema, FIELD_MARKS))->count)
    return;
  EACH(reaction, triggers_reactions(sim)->all) {
    const Dialogue *dialogue = reaction->dialogue;
    Firing firing = {.reaction = reaction, .self = record->id};
    if (!dialogue || dialogue->trigger.is.parameters.count || dialogue->during.count ||
        !subject_includes(sim, reaction->subject, record) || !once_is_spent(sim, &firing) ||
        state_get(sim->state, record->id, played, dialogue->name_text))
      continue;
    queue_add(sim, &firing);
    queue_last(sim, record->id)->beat = dialogue->lines[0].count ? BEAT_LEAD_IN : BEAT_CHOOSING;
  }
}

void dialogue_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  sim->dialogue->tick = sim->tick;
  if (!packed_get(saved, "labels")) {
    EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
      revive_unfinished(sim, record);
    return;
  }
  LabelReader labels = labels_read(sim, saved, earlier);
  sim->dialogue->turns = packed_int32(packed_get(saved, "turns"));
  const Packed *speakers = packed_get(saved, "speakers");
  for (uint32_t i = 0; i < packed_count(speakers); i++)
    restore_speaker(sim, packed_item(speakers, i));
  const Packed *plays = packed_get(saved, "plays");
  for (uint32_t i = 0; i < packed_count(plays); i++)
    restore_play(sim, &labels, packed_item(plays, i));
  labels_free(&labels);
}
