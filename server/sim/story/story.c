#include "server/sim/story/internal.h"

// Each pass starts or ends dialogues. Those without lines can fire each other for ever.
enum { MAX_PASSES = 256 };

Story *story_new(Sim *sim) {
  Story *story = NEW(Story);
  reactions_init(&story->reactions, sim->world);
  thresholds_init(&story->thresholds, &story->reactions, sim->world->schema);
  return story;
}

static void free_plays(Plays *plays) {
  EACH(play, *plays)
    play_free(*play);
  ARRAY_FREE(*plays);
}

static void clear_slot(Story *story, uint32_t slot) {
  Dossier *dossier = story->dossiers.items[slot];
  Mind *mind = dossier ? dossier->mind : NULL;
  if (mind) {
    free_plays(&mind->plays);
    notes_free(&mind->notes);
    free(mind);
  }
  free(dossier);
  story->dossiers.items[slot] = NULL;
}

void story_free(Story *story) {
  for (uint32_t slot = 0; slot < story->dossiers.count; slot++)
    clear_slot(story, slot);
  free_plays(&story->orphans);
  thresholds_free(&story->thresholds);
  reactions_free(&story->reactions);
  ARRAY_FREE(story->suspects);
  ARRAY_FREE(story->newcomers);
  ARRAY_FREE(story->prompts);
  ARRAY_FREE(story->dossiers);
  ARRAY_FREE(story->edges);
  ARRAY_FREE(story->turned);
  ARRAY_FREE(story->watchers);
  ARRAY_FREE(story->spare);
  ARRAY_FREE(story->bindings);
  ARRAY_FREE(story->still_held);
  ARRAY_FREE(story->woken);
  ARRAY_FREE(story->reads);
  ARRAY_FREE(story->due);
  ARRAY_FREE(story->ready);
  ARRAY_FREE(story->audience);
  buffer_free(&story->text);
  free(story);
}

Dossier *dossier_to_change(Story *story, const Record *record) {
  Dossier **dossier = &story->dossiers.items[record->slot];
  uint32_t words = story->reactions.bit_counts[record->kind->index] / WORD_BITS + 1;
  if (!*dossier)
    *dossier = (Dossier *)NEW_ARRAY(char, sizeof(Dossier) + words * sizeof(uint64_t));
  return *dossier;
}

const Mind *mind_of(const Sim *sim, Entity entity) {
  static const Mind blank;
  const Record *record = state_record(sim->state, entity);
  const Dossier *dossier = record ? sim->story->dossiers.items[record->slot] : NULL;
  return dossier && dossier->mind ? dossier->mind : &blank;
}

Mind *mind_to_change(Sim *sim, Entity entity) {
  Mind **mind = &dossier_to_change(sim->story, state_record(sim->state, entity))->mind;
  if (!*mind)
    *mind = NEW(Mind);
  return *mind;
}

static void welcome(Story *story, const Record *record) {
  if (record->slot >= story->dossiers.count)
    ARRAY_RESIZE(story->dossiers, record->slot + 1);
  ARRAY_PUSH(story->newcomers, record->id);
}

void story_notice(Sim *sim, const Record *record, const Change *change) {
  Story *story = sim->story;
  if (change->type == CHANGE_SET) {
    const FieldIndex *index = &story->thresholds.fields.items[change->field];
    if (index->levels.count || index->readers.count)
      thresholds_crossed(index, change, &story->suspects);
  } else if (change->type == CHANGE_ADD) {
    welcome(story, record);
  } else {
    clear_slot(story, record->slot);
  }
}

// A name that comes to mean none changes no field, so the index cannot see it.
static void reconsider_mentions(Sim *sim, Entity removed) {
  const World *world = sim->world;
  const Map *mentioned = &sim->story->thresholds.mentioned;
  if (!mentioned->count)
    return;
  const Blueprint *blueprint = names_get(&world->entities_by_name, state_record(sim->state, removed)->name);
  if (blueprint && map_get(mentioned, (uint64_t)(blueprint - world->entities.items)))
    EACH_MEMBER(record, sim->state, world->schema->kinds.items[ROOT_KIND])
      ARRAY_PUSH(sim->story->newcomers, record->id);
}

// This can be called from a play's own effects, so it only sets plays aside.
void story_forget(Sim *sim, Entity removed) {
  reconsider_mentions(sim, removed);
  story_end_conversation(sim, removed);
  if (!mind_of(sim, removed)->plays.count)
    return;
  Mind *mind = mind_to_change(sim, removed);
  EACH(play, mind->plays)
    ARRAY_PUSH(sim->story->orphans, *play);
  mind->plays.count = 0;
}

// Closing one runs effects, which can set others aside, so each search starts afresh.
static Play *find_cut(const Sim *sim, Entity entity, const Names *kept) {
  Plays plays = entity ? mind_of(sim, entity)->plays : sim->story->orphans;
  EACH(play, plays)
    if ((*play)->beat != BEAT_QUEUED && !names_get(kept, play_dialogue(*play)->trigger.is.name))
      return *play;
  return NULL;
}

// The events of this session go nowhere, so the next one has to tell the chooser.
static void close_for_edit(Sim *sim, Play *play) {
  if (mind_of(sim, play->chooser)->offer == play)
    mind_to_change(sim, play->chooser)->offer_is_void = true;
  play_close(sim, play, false);
}

static void close_cut(Sim *sim, Entity entity, const Names *kept) {
  for (Play *play = find_cut(sim, entity, kept); play; play = find_cut(sim, entity, kept))
    close_for_edit(sim, play);
}

void story_close_cut(Sim *sim, const Names *kept) {
  Entities speakers = {0};
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
    if (mind_of(sim, record->id)->plays.count)
      ARRAY_PUSH(speakers, record->id);
  EACH(speaker, speakers)
    close_cut(sim, *speaker, kept);
  close_cut(sim, NONE, kept);
  ARRAY_FREE(speakers);
}

void story_advance(Sim *sim) {
  Story *story = sim->story;
  story->tick = sim->tick;
  story->rounds = 0;
  if (story->prompts.count)
    cues_answer(sim);
  for (uint32_t pass = 0; pass < MAX_PASSES; pass++) {
    rounds_run(sim);
    if (!story->orphans.count && !wakeups_pending(sim, INBOX_DIALOGUE))
      return;
    if (!queue_advance(sim))
      return;
  }
}
