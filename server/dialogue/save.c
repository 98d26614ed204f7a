#include "server/dialogue/saving.h"

static void save_play(const Sim *sim, LabelWriter *labels, Buffer *out, const Play *play) {
  pack_array(out, PLAY_ITEMS);
  labels_save_firing(labels, out, &play->firing);
  SAVE_COLUMNS(out, PLAY_COLUMNS, play);
  pack_array(out, play->cast.count);
  EACH(member, play->cast)
    pack_int(out, *member);
  pack_array(out, play->offered.count);
  EACH(index, play->offered)
    pack_string(out, play_dialogue(play)->choices.items[*index].name);
  pack_bool(out, speaker_state(sim, play->chooser)->offer == play);
  bookmark_save(out, play);
}

static void save_speaker(Buffer *out, Entity entity, const Speaker *speaker) {
  pack_array(out, SPEAKER_ITEMS);
  pack_int(out, entity);
  SAVE_COLUMNS(out, SPEAKER_COLUMNS, speaker);
  pack_bool(out, speaker->offer_is_void);
}

void dialogue_save(const Sim *sim, Buffer *out) {
  LabelWriter labels = labels_begin(sim);
  PackedRows speakers = {0};
  PackedRows plays = {0};
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND]) {
    const Speaker *speaker = speaker_state(sim, record->id);
    EACH(play, speaker->plays)
      save_play(sim, &labels, rows_add(&plays), *play);
    if (speaker->partner || speaker->hears_until || speaker->offer_is_void)
      save_speaker(rows_add(&speakers), record->id, speaker);
  }
  EACH(play, sim->dialogue->orphans)
    save_play(sim, &labels, rows_add(&plays), *play);
  pack_map(out, 4);
  pack_string(out, "turns");
  pack_int(out, sim->dialogue->turns);
  rows_finish(out, "speakers", &speakers);
  rows_finish(out, "plays", &plays);
  labels_finish(&labels, out);
}
