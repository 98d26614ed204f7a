// Reading the state in has made every entity a newcomer, so the next tick sets all watches again.
#include "server/sim/bindings.h"
#include "server/sim/story/first_names.h"
#include "server/sim/story/internal.h"
#include "server/sim/story/once.h"
#include "server/sim/story/saving.h"

typedef struct Restoring {
  Sim *sim;
  const Earlier *earlier;
  Arena arena;
  ReactionList reactions; // by the number of their label; NULL for those that the world no longer has
  ARRAY(const Definition *) origins; // likewise: what they were before an edit, if that is known
} Restoring;

static Value number_within(const Packed *row, uint32_t column, Value least, Value most) {
  Value number = saved_value(row, column);
  return GREATER(least, LESSER(number, most));
}

// Gives the label's new spelling, or NULL if it is gone.
static const char *rename_label(Restoring *restoring, const char *label, const Definition **origin) {
  const Renames *renames = restoring->earlier->renames;
  const char *space = strchr(label, ' ');
  if (!space || !renames->knows_old_files)
    return label;
  bool is_rule = strncmp(label, "rule ", strlen("rule ")) == 0;
  const Pairing *pairing = is_rule ? &renames->rules : &renames->dialogues;
  *origin = names_get(is_rule ? &renames->old->rules_by_name : &renames->old->dialogues_by_name, space + 1);
  int32_t successor = *origin ? pairing->successors[(*origin)->index] : UNPAIRED;
  if (successor == UNPAIRED)
    return NULL;
  return arena_format(&restoring->arena, "%.*s %s", (int)(space - label), label,
                      pairing->edited.items[successor].name);
}

static void restore_labels(Restoring *restoring, const Packed *labels) {
  for (uint32_t i = 0; i < packed_count(labels); i++) {
    const char *label = packed_string(packed_item(labels, i), &restoring->arena);
    const Definition *origin = NULL;
    if (label && restoring->earlier)
      label = rename_label(restoring, label, &origin);
    const Reaction *reaction = label ? names_get(&restoring->sim->story->reactions.by_label, label) : NULL;
    ARRAY_PUSH(restoring->reactions, reaction);
    ARRAY_PUSH(restoring->origins, origin);
  }
}

static const Reaction *reaction_at(const Restoring *restoring, const Packed *row, uint32_t column) {
  uint32_t number = (uint32_t)saved_value(row, column);
  return number < restoring->reactions.count ? restoring->reactions.items[number] : NULL;
}

// A parameter that is new, or whose value no longer fits, is none.
static bool restore_firing(Restoring *restoring, const Packed *row, Firing *firing) {
  *firing = (Firing){.reaction = reaction_at(restoring, row, FIRING_REACTION),
                     .self = saved_value(row, FIRING_SELF)};
  if (!firing->reaction)
    return false;
  Parameters parameters = firing->reaction->trigger->is.parameters;
  Rebinding rebinding = {restoring->earlier, restoring->origins.items[saved_value(row, FIRING_REACTION)]};
  for (uint32_t i = 0; i < parameters.count; i++)
    if (!bindings_restore(restoring->sim, (Parameters){&parameters.items[i], 1},
                          packed_item(row, FIRING_ARGUMENTS), rebinding, &firing->arguments[i]))
      firing->arguments[i] = NONE;
  return true;
}

static void restore_truths(const Restoring *restoring, const Packed *truths) {
  Sim *sim = restoring->sim;
  for (uint32_t i = 0; i + 1 < packed_count(truths); i += 2) {
    const Record *record = state_record(sim->state, saved_value(truths, i));
    const Packed *held = packed_item(truths, i + 1);
    for (uint32_t j = 0; record && j < packed_count(held); j++) {
      const Reaction *reaction = reaction_at(restoring, held, j);
      if (reaction && reaction->has_bit && subject_includes(sim, reaction->subject, record))
        edges_remember(sim, &(Firing){.reaction = reaction, .self = record->id}, true);
    }
  }
}

static void restore_notes(Notes *notes, const Packed *pages) {
  for (uint32_t i = 0; i + 1 < packed_count(pages); i += 2) {
    uint64_t heading = (uint64_t)packed_int(packed_item(pages, i));
    const Packed *page = packed_item(pages, i + 1);
    for (uint32_t j = 0; j + 1 < packed_count(page); j += 2)
      notes_put(notes, heading, (uint64_t)packed_int(packed_item(page, j)), saved_value(page, j + 1));
  }
}

static void void_offer(Sim *sim, Entity player) {
  if (!state_record(sim->state, player))
    return;
  mind_to_change(sim, player)->offer_is_void = true;
  queue_wake(sim, player);
}

static void restore_mind(Sim *sim, const Packed *row) {
  Entity entity = saved_value(row, MIND_ENTITY);
  if (!state_record(sim->state, entity))
    return;
  Mind *mind = mind_to_change(sim, entity);
  mind->hears_until = saved_value(row, MIND_HEARS_UNTIL);
  if (packed_bool(packed_item(row, MIND_OFFER_IS_VOID)))
    void_offer(sim, entity);
  restore_notes(&mind->notes, packed_item(row, MIND_NOTES));

  // The row of the one who began a conversation stands for both.
  Entity partner = saved_value(row, MIND_PARTNER);
  if (!saved_value(row, MIND_SILENT_AT) || mind->partner || partner == entity ||
      !state_record(sim->state, partner) || mind_of(sim, partner)->partner)
    return;
  mind->partner = partner;
  mind->silent_at = saved_value(row, MIND_SILENT_AT);
  mind_to_change(sim, partner)->partner = entity;
  queue_wake(sim, entity);
}

static bool holds_offer(const Packed *row) {
  return packed_count(packed_item(row, PLAY_OFFERED)) || packed_bool(packed_item(row, PLAY_HOLDS_OFFER));
}

static void restore_offer(Sim *sim, Play *play, const Packed *row) {
  const Packed *names = packed_item(row, PLAY_OFFERED);
  const Dialogue *dialogue = play_dialogue(play);
  if (!holds_offer(row) || play->beat != BEAT_CHOOSING || !state_record(sim->state, play->chooser) ||
      mind_of(sim, play->chooser)->offer)
    return;
  mind_to_change(sim, play->chooser)->offer = play;
  for (uint32_t i = 0; i < packed_count(names); i++)
    for (uint32_t index = 0; index < dialogue->choices.count; index++)
      if (packed_equals(packed_item(names, i), dialogue->choices.items[index].name))
        ARRAY_PUSH(play->offered, index);
}

static void read_progress(const Sim *sim, Play *play, const Packed *row, bool same_world) {
  uint32_t line_count = play_dialogue(play)->lines[0].count;
  bool on_stage = packed_count(packed_item(row, PLAY_CAST));
  play->beat = (Beat)number_within(row, PLAY_BEAT, on_stage, BEAT_COUNT - 1);
  play->line = (uint32_t)number_within(row, PLAY_LINE, 0, (Value)line_count);
  play->span = number_within(row, PLAY_SPAN, 0, NEVER);
  play->spread = saved_value(row, PLAY_SPREAD);
  play->until_met = saved_value(row, PLAY_UNTIL_MET);
  if (!same_world)
    bookmark_find(play, packed_item(row, PLAY_BOOKMARK));
  play->began = number_within(row, PLAY_BEGAN, 0, on_stage ? sim->tick : play->span);
  // An edit may have taken away the line that it was at.
  if (play->beat != BEAT_QUEUED && play->line == line_count)
    play->beat = BEAT_CHOOSING;
}

static void file_play(Sim *sim, Play *play) {
  Entity self = play->firing.self;
  Plays *plays = state_record(sim->state, self) ? &mind_to_change(sim, self)->plays : &sim->story->orphans;
  ARRAY_PUSH(*plays, play);
  if (plays != &sim->story->orphans)
    queue_wake(sim, self);
}

static void restore_play(Restoring *restoring, const Packed *row) {
  Sim *sim = restoring->sim;
  bool same_world = !restoring->earlier;
  Firing firing;
  Occasion occasion = (Occasion)number_within(row, PLAY_OCCASION, 0, OCCASION_COUNT - 1);
  if (!restore_firing(restoring, row, &firing) || !firing.reaction->dialogue) {
    if (occasion == OCCASION_RUNNING && state_record(sim->state, firing.self))
      actions_dialogue_ended(sim, firing.self);
    if (holds_offer(row))
      void_offer(sim, saved_value(row, PLAY_CHOOSER));
    return;
  }
  Play *play = NEW(Play);
  play->firing = firing;
  play->listener = saved_value(row, PLAY_LISTENER);
  play->addressee = saved_value(row, PLAY_ADDRESSEE);
  play->priority = saved_value(row, PLAY_PRIORITY);
  play->turn = saved_value(row, PLAY_TURN);
  play->follows = saved_value(row, PLAY_FOLLOWS);
  play->occasion = occasion;
  play->first_chance = saved_value(row, PLAY_FIRST_CHANCE);
  play->chooser = saved_value(row, PLAY_CHOOSER);
  play->dismissed = saved_value(row, PLAY_DISMISSED);
  read_progress(sim, play, row, same_world);
  const Packed *cast = packed_item(row, PLAY_CAST);
  for (uint32_t i = 0; i < packed_count(cast); i++)
    play_engage(sim, play, saved_value(cast, i));
  restore_offer(sim, play, row);
  // Choices are offered anew, in their edited words.
  if (!same_world)
    play->offered.count = 0;
  if (!same_world && occasion == OCCASION_RUNNING && !actions_current(sim, firing.self))
    play->occasion = OCCASION_OVER;
  file_play(sim, play);
}

// An edit may have given it another way to fire.
static bool is_cued(const Trigger *trigger) {
  return trigger->cue != CUE_NONE && trigger->cue != CUE_WHEN && trigger->cue != CUE_EVERY;
}

static void restore_prompt(Restoring *restoring, const Packed *row, bool *first) {
  Prompt prompt = {.checked = packed_bool(packed_item(row, PROMPT_CHECKED))};
  *first |= packed_bool(packed_item(row, PROMPT_FIRST));
  if (!restore_firing(restoring, row, &prompt.firing) || !is_cued(prompt.firing.reaction->trigger))
    return;
  prompt.first = *first;
  *first = false;
  ARRAY_PUSH(restoring->sim->story->prompts, prompt);
}

// With nothing saved, the marks still show which `once` dialogues began and never finished. They play
// again from their first line, so that their `after` is not lost.
static void revive_unfinished(Sim *sim, const Record *record) {
  const Field *played = schema_builtin(sim->world->schema, FIELD_PLAYED);
  if (!record_pairs(sim->state, record, schema_builtin(sim->world->schema, FIELD_MARKS))->count)
    return;
  EACH(reaction, sim->story->reactions.all) {
    const Dialogue *dialogue = reaction->dialogue;
    Firing firing = {.reaction = reaction, .self = record->id};
    if (!dialogue || dialogue->trigger.is.parameters.count || dialogue->during.count ||
        !subject_includes(sim, reaction->subject, record) || !once_is_spent(sim, &firing) ||
        state_get(sim->state, record->id, played, dialogue->name_text))
      continue;
    queue_add(sim, &firing)->beat = dialogue->lines[0].count ? BEAT_LEAD_IN : BEAT_CHOOSING;
  }
}

static void restore_first_names(Sim *sim) {
  Reactions *reactions = &sim->story->reactions;
  reactions->first_names = first_names_read(sim->state);
  EACH(reaction, reactions->all)
    reaction->label_hash = first_name_hash(&reactions->first_names, LABEL_SCOPE, reaction->label_hash);
}

void story_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  Story *story = sim->story;
  restore_first_names(sim);
  story->tick = sim->tick;
  story->suspects.count = 0;
  if (!packed_get(saved, "labels")) {
    rounds_assume_fired(sim);
    EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
      revive_unfinished(sim, record);
    return;
  }
  Restoring restoring = {.sim = sim, .earlier = earlier};
  story->turns = packed_int32(packed_get(saved, "turns"));
  story->runaway = packed_int32(packed_get(saved, "runaway"));
  restore_labels(&restoring, packed_get(saved, "labels"));
  restore_truths(&restoring, packed_get(saved, "truths"));
  const Packed *minds = packed_get(saved, "minds");
  for (uint32_t i = 0; i < packed_count(minds); i++)
    restore_mind(sim, packed_item(minds, i));
  const Packed *plays = packed_get(saved, "plays");
  for (uint32_t i = 0; i < packed_count(plays); i++)
    restore_play(&restoring, packed_item(plays, i));
  const Packed *prompts = packed_get(saved, "prompts");
  bool first = true;
  for (uint32_t i = 0; i < packed_count(prompts); i++)
    restore_prompt(&restoring, packed_item(prompts, i), &first);
  if (earlier)
    edges_shorten_intervals(sim);
  ARRAY_FREE(restoring.reactions);
  ARRAY_FREE(restoring.origins);
  arena_free(&restoring.arena);
}
