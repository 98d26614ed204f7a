#include "server/dialogue/saving.h"

static void save_choices(Buffer *out, const Play *play, ChoiceIndexes indexes) {
  pack_array(out, indexes.count);
  EACH(index, indexes) {
    Choices choices = play_instruction(play)->choices;
    pack_string(out, *index < choices.count ? choices.items[*index].name : NULL);
  }
}

static void save_frame(LabelWriter *labels, Buffer *out, const CallFrame *frame) {
  pack_array(out, FRAME_ITEMS);
  labels_save_firing(labels, out, &frame->firing);
  pack_int(out, frame->at);
  pack_int(out, frame_dialogue(frame)->code.items[frame->at].fingerprint);
}

static void save_frames(LabelWriter *labels, Buffer *out, CallFrames frames) {
  pack_array(out, frames.count);
  EACH(frame, frames)
    save_frame(labels, out, frame);
}

static void save_stakes(LabelWriter *labels, Buffer *out, const Stakes *stakes) {
  pack_array(out, stakes->questions.count);
  EACH(question, stakes->questions)
    pack_int(out, *question);
  pack_array(out, stakes->premises.count);
  EACH(premise, stakes->premises) {
    pack_array(out, 1 + COLUMN_COUNT(PREMISE_COLUMNS));
    save_frame(labels, out, &premise->frame);
    SAVE_COLUMNS(out, PREMISE_COLUMNS, premise);
  }
  SAVE_COLUMNS(out, STAKES_COLUMNS, stakes);
}

static void save_trail(LabelWriter *labels, Buffer *out, const Play *play) {
  uint32_t count = LESSER(play->decisions, TRAIL_LENGTH);
  pack_array(out, (size_t)count * 3);
  for (const TakenBranch *decision = play->trail; decision < play->trail + count; decision++) {
    labels_save_reaction(labels, out, decision->reaction);
    pack_int(out, decision->at);
    pack_int(out, decision->outcome);
  }
  pack_int(out, play->decisions);
}

static void save_play(const Sim *sim, LabelWriter *labels, Buffer *out, const Play *play) {
  pack_array(out, PLAY_ITEMS);
  labels_save_firing(labels, out, &play->firing);
  SAVE_COLUMNS(out, PLAY_COLUMNS, play);
  pack_array(out, play->cast.count);
  EACH(member, play->cast)
    pack_int(out, *member);
  save_choices(out, play, play->offered);
  pack_bool(out, speaker_state(sim, play->chooser)->offer == play);
  pack_array(out, 1);
  pack_int(out, play_instruction(play)->fingerprint);
  save_choices(out, play, play->numbered);
  pack_bool(out, play_is_owned(sim, play));
  pack_array(out, play->callers.count + 1);
  EACH(caller, play->callers)
    save_frame(labels, out, caller);
  save_frame(labels, out, &play->here);
  save_trail(labels, out, play);
  SAVE_COLUMNS(out, MORE_PLAY_COLUMNS, play);
  save_frames(labels, out, play->done);
  save_frames(labels, out, play->owed);
  save_stakes(labels, out, &play->stakes);
}

static void save_speaker(Buffer *out, Entity entity, const Speaker *speaker) {
  pack_array(out, SPEAKER_ITEMS);
  pack_int(out, entity);
  SAVE_COLUMNS(out, SPEAKER_COLUMNS, speaker);
  pack_bool(out, speaker->offer_is_void);
  SAVE_COLUMNS(out, MORE_SPEAKER_COLUMNS, speaker);
}

enum { LOOK_AHEAD = 16 };

typedef struct ListedSpeaker {
  const Speaker *speaker;
  Entity entity;
} ListedSpeaker;
typedef ARRAY(ListedSpeaker) ListedSpeakers;

static ListedSpeakers list_speakers(const Sim *sim) {
  ListedSpeakers listed = {0};
  EACH_SLOT(id, slot, sim->state, ROOT_KIND)
    if (slot < sim->dialogue->speakers.count && sim->dialogue->speakers.items[slot])
      ARRAY_PUSH(listed, (ListedSpeaker){sim->dialogue->speakers.items[slot], *id});
  return listed;
}

void dialogue_save(const Sim *sim, Buffer *out) {
  LabelWriter labels = labels_begin(sim);
  PackedRows speakers = {0};
  PackedRows plays = {0};
  PackedRows kept = {0};
  ListedSpeakers listed = list_speakers(sim);
  EACH(next, listed) {
    if (next_end - next > LOOK_AHEAD)
      prefetch_bytes(next[LOOK_AHEAD].speaker, sizeof(Speaker));
    const Speaker *speaker = next->speaker;
    EACH(play, speaker->plays)
      save_play(sim, &labels, rows_add(&plays), *play);
    EACH(play, speaker->kept)
      save_play(sim, &labels, rows_add(&kept), *play);
    if (speaker->partner || speaker->left || speaker->awaits_answer || speaker->hears_until ||
        speaker->offer_is_void)
      save_speaker(rows_add(&speakers), next->entity, speaker);
  }
  ARRAY_FREE(listed);
  EACH(play, sim->dialogue->orphans)
    save_play(sim, &labels, rows_add(&plays), *play);
  pack_map(out, 5);
  pack_string(out, "turns");
  pack_int(out, sim->dialogue->turns);
  rows_finish(out, "speakers", &speakers);
  rows_finish(out, "plays", &plays);
  rows_finish(out, "kept", &kept);
  labels_finish(&labels, out);
}
