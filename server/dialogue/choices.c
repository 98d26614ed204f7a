// Choices: who is asked, what is on offer, and what an answer does.
#include "server/dialogue/internal.h"
#include "server/effects/effects.h"
#include "server/lang/prose.h"

static bool is_player(const Sim *sim, Entity entity) {
  return state_builtin(sim->state, entity, FIELD_IS_PLAYER);
}

// NONE if nobody can choose.
static Entity find_chooser(const Sim *sim, const Play *play) {
  Entity self = play->firing.self;
  Entity chooser = play->listener;
  if (play_dialogue(play)->heard_by != HEARD_BY_ONE) {
    Entity partner = speaker_state(sim, self)->partner;
    // What was said to one player is not for the next to answer.
    if (play->addressee)
      chooser = partner == play->addressee ? partner : NONE;
    else
      chooser = is_player(sim, partner) ? partner : self;
  }
  return is_player(sim, chooser) ? chooser : NONE;
}

static ChoiceIndexes find_available(const Sim *sim, const Play *play, Reads *reads) {
  const Dialogue *dialogue = play_dialogue(play);
  Scope scope = firing_scope(sim, &play->firing);
  scope.reads = reads;
  ChoiceIndexes available = {0};
  for (uint32_t i = 0; i < dialogue->choices.count; i++)
    if (conditions_hold(&scope, dialogue->choices.items[i].when))
      ARRAY_PUSH(available, i);
  return available;
}

static bool are_offered(const Play *play, const ChoiceIndexes *choices) {
  return choices->count == play->offered.count &&
         (!choices->count || !memcmp(choices->items, play->offered.items, choices->count * sizeof(uint32_t)));
}

// A player has one offer at a time.
static bool waits_for_another_offer(const Sim *sim, const Play *play) {
  const Play *offer = speaker_state(sim, play->chooser)->offer;
  return offer && offer != play;
}

static bool has_lost_chooser(const Sim *sim, const Play *play) {
  return play->dismissed || !is_player(sim, play->chooser);
}

bool choices_are_stale(const Sim *sim, const Play *play, Reads *reads) {
  reads_add(reads, topic_of(CHANNEL_ENGAGEMENT, play->chooser));
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, play->chooser));
  if (has_lost_chooser(sim, play))
    return true;
  if (waits_for_another_offer(sim, play))
    return false;
  ChoiceIndexes available = find_available(sim, play, reads);
  bool stale = !available.count || !are_offered(play, &available);
  ARRAY_FREE(available);
  return stale;
}

void choices_send(Sim *sim, const Play *play) {
  const Dialogue *dialogue = play_dialogue(play);
  Arena *arena = &sim->events.arena;
  Scope scope = firing_scope(sim, &play->firing);
  Detail *items = ARENA_ARRAY(arena, Detail, play->offered.count);
  for (uint32_t i = 0; i < play->offered.count; i++) {
    const Choice *choice = &dialogue->choices.items[play->offered.items[i]];
    Detail *parts = ARENA_ARRAY(arena, Detail, 2);
    parts[0] = STRING_DETAIL("name", choice->name);
    parts[1] = TEXT_DETAIL("text", prose_render(arena, &scope, choice->text));
    items[i] = (Detail){.type = DETAIL_MAP, .count = 2, .items = parts};
  }
  Detail list = {"choices", DETAIL_LIST, play->offered.count, .items = items};
  Entity speaker = state_remains(sim->state, play->firing.self) ? play->firing.self : NONE;
  Event *event = EVENTS_ADD(&sim->events, EVENT_CHOICES, speaker,
                            STRING_DETAIL("dialogue", dialogue->trigger.is.name), list);
  event_set_listeners(&sim->events, event, &play->chooser, 1);
}

void choices_withdraw(Sim *sim, Play *play) {
  play->offered.count = 0;
  if (speaker_state(sim, play->chooser)->offer != play)
    return;
  speaker_to_change(sim, play->chooser)->offer = NULL;
  wakeups_announce(sim, topic_of(CHANNEL_ENGAGEMENT, play->chooser));
  choices_send(sim, play);
}

void choices_withdraw_void(Sim *sim, Entity player) {
  speaker_to_change(sim, player)->offer_is_void = false;
  Event *event = EVENTS_ADD(&sim->events, EVENT_CHOICES, NONE, STRING_DETAIL("dialogue", ""),
                            (Detail){.key = "choices", .type = DETAIL_LIST});
  event_set_listeners(&sim->events, event, &player, 1);
}

// A listener may take as long as they like, but the speaker waits only so long before turning to others.
static void watch_the_clock(Sim *sim, Play *play) {
  if (!play->span) {
    play->span = SILENCE_TICKS;
  } else if (sim->tick >= play_beat_ends(play)) {
    play->span = NEVER;
    if (play->listener) {
      play_release(sim, play);
      play_engage(sim, play, play->listener);
    }
  }
}

void choices_refresh(Sim *sim, Play *play) {
  if (!play->chooser)
    play->chooser = find_chooser(sim, play);
  // A player's own decision waits for them as it does for a named listener.
  if (play->chooser == play->firing.self)
    play->listener = play->chooser;
  ChoiceIndexes available = find_available(sim, play, NULL);
  if (!available.count || has_lost_chooser(sim, play)) {
    ARRAY_FREE(available);
    play_close(sim, play, true);
    return;
  }
  watch_the_clock(sim, play);
  if (waits_for_another_offer(sim, play) || are_offered(play, &available)) {
    ARRAY_FREE(available);
    return;
  }
  ARRAY_FREE(play->offered);
  play->offered = available;
  speaker_to_change(sim, play->chooser)->offer = play;
  choices_send(sim, play);
}

uint32_t dialogue_choice_count(const Sim *sim, Entity player) {
  const Play *offer = speaker_state(sim, player)->offer;
  return offer && !offer->dismissed ? offer->offered.count : 0;
}

bool dialogue_choose(Sim *sim, Entity player, uint32_t number, Error *error) {
  uint32_t count = dialogue_choice_count(sim, player);
  if (!count)
    return error_set(error, STATUS_BAD_INPUT, "There is nothing to choose.");
  if (number < 1 || number > count)
    return error_set(error, STATUS_BAD_INPUT, "There is no choice with that number.");
  Play *play = speaker_state(sim, player)->offer;
  const Choice *choice = &play_dialogue(play)->choices.items[play->offered.items[number - 1]];
  Firing firing = play->firing;
  Scope scope = firing_scope(sim, &firing);
  if (!state_record(sim->state, firing.self) || !conditions_hold(&scope, choice->when))
    return error_set(error, STATUS_BAD_INPUT, "That is no longer possible.");
  effects_apply(sim, &scope, choice->effects);
  conversation_keep_alive(sim, player, 0);
  play_close(sim, play, true);
  if (choice->then)
    start_sequel(sim, choice->then, &firing, player);
  return true;
}
