#include "server/sim/bindings.h"
#include "server/sim/story/internal.h"
#include "server/sim/story/saving.h"

// An array whose length is known only once it has been written.
typedef struct Rows {
  Buffer bytes;
  size_t count;
} Rows;

typedef struct Saving {
  const Sim *sim;
  uint32_t *label_numbers; // by reaction: 1 + its place in `labels`, or 0
  ReactionList held;
  ARRAY(MapEntry) notes;
  Rows truths;
  Rows minds;
  Rows plays;
  Rows prompts;
  Rows labels;
} Saving;

static Buffer *add_row(Rows *rows) {
  rows->count++;
  return &rows->bytes;
}

static void finish_rows(Buffer *out, const char *key, Rows *rows) {
  pack_string(out, key);
  pack_array(out, rows->count);
  buffer_append(out, rows->bytes.data, rows->bytes.size);
  buffer_free(&rows->bytes);
}

static void save_reaction(Saving *saving, Buffer *out, const Reaction *reaction) {
  uint32_t *number = &saving->label_numbers[reaction->number];
  if (!*number) {
    pack_string(add_row(&saving->labels), reaction->label);
    *number = (uint32_t)saving->labels.count;
  }
  pack_int(out, *number - 1);
}

static void save_firing(Saving *saving, Buffer *out, const Firing *firing) {
  save_reaction(saving, out, firing->reaction);
  pack_int(out, firing->self);
  bindings_save(out, saving->sim, firing->reaction->trigger->is.parameters, firing->arguments);
}

static void save_play(Saving *saving, const Play *play) {
  const int64_t numbers[PLAY_CAST] = {
      [PLAY_LISTENER] = play->listener,
      [PLAY_ADDRESSEE] = play->addressee,
      [PLAY_PRIORITY] = play->priority,
      [PLAY_TURN] = play->turn,
      [PLAY_FOLLOWS] = play->follows,
      [PLAY_OCCASION] = play->occasion,
      [PLAY_FIRST_CHANCE] = play->first_chance,
      [PLAY_BEAT] = play->beat,
      [PLAY_LINE] = play->line,
      [PLAY_SPAN] = play->span,
      [PLAY_BEGAN] = play->began,
      [PLAY_SPREAD] = play->spread,
      [PLAY_UNTIL_MET] = play->until_met,
      [PLAY_CHOOSER] = play->chooser,
      [PLAY_DISMISSED] = play->dismissed,
  };
  Buffer *out = add_row(&saving->plays);
  pack_array(out, PLAY_COLUMNS);
  save_firing(saving, out, &play->firing);
  for (size_t column = FIRING_COLUMNS; column < LENGTH_OF(numbers); column++)
    pack_int(out, numbers[column]);
  pack_array(out, play->cast.count);
  EACH(member, play->cast)
    pack_int(out, *member);
  pack_array(out, play->offered.count);
  EACH(index, play->offered)
    pack_string(out, play_dialogue(play)->choices.items[*index].name);
  pack_bool(out, mind_of(saving->sim, play->chooser)->offer == play);
  bookmark_save(out, play);
}

static int compare_keys(const void *left, const void *right) {
  return COMPARE(((const MapEntry *)left)->key, ((const MapEntry *)right)->key);
}

static void save_page(Saving *saving, Buffer *out, const Page *page) {
  saving->notes.count = 0;
  for (uint32_t i = 0; i < page->by_key.capacity; i++)
    if (page->by_key.entries[i].value)
      ARRAY_PUSH(saving->notes, page->by_key.entries[i]);
  ARRAY_SORT(saving->notes, compare_keys);
  pack_int(out, (int64_t)page->heading);
  pack_array(out, saving->notes.count * 2);
  EACH(note, saving->notes) {
    pack_int(out, (int64_t)note->key);
    pack_int(out, (Value)note->value);
  }
}

static void save_mind(Saving *saving, Entity entity, const Mind *mind) {
  EACH(play, mind->plays)
    save_play(saving, *play);
  if (!mind->notes.count && !mind->partner && !mind->hears_until && !mind->offer_is_void)
    return;
  Buffer *out = add_row(&saving->minds);
  pack_array(out, MIND_COLUMNS);
  pack_int(out, entity);
  pack_int(out, mind->partner);
  pack_int(out, mind->silent_at);
  pack_int(out, mind->hears_until);
  pack_bool(out, mind->offer_is_void);
  pack_array(out, mind->notes.count * 2);
  EACH(page, mind->notes)
    save_page(saving, out, page);
}

static void save_truths(Saving *saving, const Record *record) {
  const Story *story = saving->sim->story;
  saving->held.count = 0;
  for (const Kind *kind = record->kind; kind; kind = kind->parent)
    EACH(reaction, story->reactions.watched[kind->index])
      if ((*reaction)->has_bit && edges_bit(story, record, *reaction))
        ARRAY_PUSH(saving->held, *reaction);
  if (!saving->held.count)
    return;
  pack_int(add_row(&saving->truths), record->id);
  pack_array(add_row(&saving->truths), saving->held.count);
  EACH(reaction, saving->held)
    save_reaction(saving, &saving->truths.bytes, *reaction);
}

void story_save(const Sim *sim, Buffer *out) {
  const Story *story = sim->story;
  Saving saving = {.sim = sim, .label_numbers = NEW_ARRAY(uint32_t, story->reactions.all.count)};
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND]) {
    const Dossier *dossier = story->dossiers.items[record->slot];
    if (dossier)
      save_truths(&saving, record);
    if (dossier && dossier->mind)
      save_mind(&saving, record->id, dossier->mind);
  }
  EACH(play, story->orphans)
    save_play(&saving, *play);
  EACH(prompt, story->prompts) {
    Buffer *row = add_row(&saving.prompts);
    pack_array(row, PROMPT_COLUMNS);
    save_firing(&saving, row, &prompt->firing);
    pack_bool(row, prompt->first);
    pack_bool(row, prompt->checked);
  }
  pack_map(out, 7);
  pack_string(out, "turns");
  pack_int(out, story->turns);
  pack_string(out, "runaway");
  pack_int(out, story->runaway);
  finish_rows(out, "truths", &saving.truths);
  finish_rows(out, "minds", &saving.minds);
  finish_rows(out, "plays", &saving.plays);
  finish_rows(out, "prompts", &saving.prompts);
  finish_rows(out, "labels", &saving.labels);
  ARRAY_FREE(saving.held);
  ARRAY_FREE(saving.notes);
  free(saving.label_numbers);
}
