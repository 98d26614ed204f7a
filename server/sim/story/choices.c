// Choices, and the dialogues that play on a choice's or the host's word.
#include "server/sim/bindings.h"
#include "server/sim/effects.h"
#include "server/sim/prose.h"
#include "server/sim/story/internal.h"

// The search for values of a dialogue's parameters when no cue gives them.
typedef struct Casting {
  const Sim *sim;
  Firing wanted;
  uint32_t fixed; // a bit for each parameter whose value is given
  bool needs_when;
  Firing found;
} Casting;

static bool is_present_player(const Sim *sim, Entity entity) {
  return state_builtin(sim->state, entity, FIELD_IS_PLAYER) && !state_builtin(sim->state, entity, FIELD_AWAY);
}

// NONE if nobody can choose.
static Entity find_chooser(const Sim *sim, const Play *play) {
  Entity self = play->firing.self;
  Entity chooser = play->listener;
  if (play_dialogue(play)->heard_by != HEARD_BY_ONE) {
    Entity partner = mind_of(sim, self)->partner;
    // What was said to one player is not for the next to answer.
    if (play->addressee)
      chooser = partner == play->addressee ? partner : NONE;
    else
      chooser = is_present_player(sim, partner) ? partner : self;
  }
  return is_present_player(sim, chooser) ? chooser : NONE;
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
  const Play *offer = mind_of(sim, play->chooser)->offer;
  return offer && offer != play;
}

static bool has_lost_chooser(const Sim *sim, const Play *play) {
  return play->dismissed || !is_present_player(sim, play->chooser);
}

bool choices_are_stale(const Sim *sim, const Play *play, Reads *reads) {
  reads_add(reads, topic_of(CHANNEL_ENGAGEMENT, play->chooser));
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, play->chooser));
  reads_add(reads, topic_of(FIELD_AWAY, play->chooser));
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
  if (mind_of(sim, play->chooser)->offer != play)
    return;
  mind_to_change(sim, play->chooser)->offer = NULL;
  wakeups_announce(sim, topic_of(CHANNEL_ENGAGEMENT, play->chooser));
  choices_send(sim, play);
}

void choices_withdraw_void(Sim *sim, Entity player) {
  mind_to_change(sim, player)->offer_is_void = false;
  Event *event = EVENTS_ADD(&sim->events, EVENT_CHOICES, NONE, STRING_DETAIL("dialogue", ""),
                            (Detail){.key = "choices", .type = DETAIL_LIST});
  event_set_listeners(&sim->events, event, &player, 1);
}

// A listener may take as long as they like, but the speaker waits only so long before turning to others.
static void mind_the_clock(Sim *sim, Play *play) {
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
  ChoiceIndexes available = find_available(sim, play, NULL);
  if (!available.count || has_lost_chooser(sim, play)) {
    ARRAY_FREE(available);
    play_close(sim, play, true);
    return;
  }
  mind_the_clock(sim, play);
  if (waits_for_another_offer(sim, play) || are_offered(play, &available)) {
    ARRAY_FREE(available);
    return;
  }
  ARRAY_FREE(play->offered);
  play->offered = available;
  mind_to_change(sim, play->chooser)->offer = play;
  choices_send(sim, play);
}

static bool try_binding(Scope *scope, void *context) {
  Casting *casting = context;
  const Reaction *reaction = casting->wanted.reaction;
  Firing firing = firing_in_scope(reaction, scope);
  for (uint32_t i = 0; i < MAX_PARAMETERS; i++)
    if (casting->fixed >> i & 1 && firing.arguments[i] != casting->wanted.arguments[i])
      return true;
  if (casting->needs_when && !conditions_hold(scope, reaction->trigger->when))
    return true;
  casting->found = firing;
  return !firing_is_allowed(casting->sim, &firing);
}

// Whether there is a binding that may fire. If not, `found` may still be one that would fit.
static bool find_binding(Casting *casting) {
  Scope scope = firing_scope(casting->sim, &casting->wanted);
  uint32_t first_free = (uint32_t)__builtin_ctz(~casting->fixed);
  return !bindings_each(&scope, casting->wanted.reaction->trigger->is.parameters, first_free, try_binding,
                        casting);
}

static const Reaction *reaction_of(const Sim *sim, const Dialogue *dialogue) {
  return &sim->story->reactions.all.items[dialogue->trigger.is.index];
}

static bool can_speak(const Sim *sim, const Dialogue *dialogue, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  return record && subject_includes(sim, dialogue->trigger.is.subject, record);
}

static Entity sequel_speaker(const Sim *sim, const Dialogue *sequel, Entity self, Entity chooser) {
  Subject subject = sequel->trigger.is.subject;
  if (subject.entity != WHOLE_KIND)
    return sim->named[subject.entity];
  if (can_speak(sim, sequel, self))
    return self;
  return state_record(sim->state, self) && can_speak(sim, sequel, chooser) ? chooser : NONE;
}

// An `other` that the earlier dialogue lacks is whoever chose.
static void pass_arguments(Casting *casting, const Firing *earlier, Entity chooser) {
  Parameters from = earlier->reaction->trigger->is.parameters;
  Parameters to = casting->wanted.reaction->trigger->is.parameters;
  for (uint32_t i = 0; i < to.count; i++) {
    const Value *value =
        to.items[i].type.base == TYPE_ENTITY && !strcmp(to.items[i].name, "other") ? &chooser : NULL;
    for (uint32_t j = 0; j < from.count; j++)
      if (!strcmp(to.items[i].name, from.items[j].name) && to.items[i].type.base == from.items[j].type.base)
        value = &earlier->arguments[j];
    if (value) {
      casting->wanted.arguments[i] = *value;
      casting->fixed |= 1U << i;
    }
  }
}

static void play_sequel(Sim *sim, const Dialogue *sequel, const Firing *earlier, Entity chooser) {
  Entity speaker = sequel_speaker(sim, sequel, earlier->self, chooser);
  Casting casting = {
      .sim = sim, .wanted = {.reaction = reaction_of(sim, sequel), .self = speaker}, .needs_when = true};
  pass_arguments(&casting, earlier, chooser);
  if (!speaker || !find_binding(&casting))
    return;
  Play *play = firing_fire(sim, &casting.found);
  play->follows = true;
  play->addressee = mind_of(sim, speaker)->partner == chooser ? chooser : NONE;
}

uint32_t story_choice_count(const Sim *sim, Entity player) {
  const Play *offer = mind_of(sim, player)->offer;
  return offer && !offer->dismissed ? offer->offered.count : 0;
}

bool story_choose(Sim *sim, Entity player, uint32_t number, Error *error) {
  uint32_t count = story_choice_count(sim, player);
  if (!count)
    return error_set(error, STATUS_BAD_INPUT, "There is nothing to choose.");
  if (number < 1 || number > count)
    return error_set(error, STATUS_BAD_INPUT, "Choose a number from 1 to %u.", count);
  Play *play = mind_of(sim, player)->offer;
  const Choice *choice = &play_dialogue(play)->choices.items[play->offered.items[number - 1]];
  Firing firing = play->firing;
  Scope scope = firing_scope(sim, &firing);
  if (!state_record(sim->state, firing.self) || !conditions_hold(&scope, choice->when))
    return error_set(error, STATUS_BAD_INPUT, "That is no longer possible.");
  effects_apply(sim, &scope, choice->effects);
  conversation_keep_alive(sim, player, 0);
  play_close(sim, play, true);
  if (choice->then)
    play_sequel(sim, choice->then, &firing, player);
  return true;
}

// The host's word stands in for `when`, though a binding for which it holds is preferred.
bool story_play(Sim *sim, const Dialogue *dialogue, Entity speaker, Error *error) {
  const Definition *definition = &dialogue->trigger.is;
  Subject subject = definition->subject;
  if (!can_speak(sim, dialogue, speaker))
    return error_set(error, STATUS_BAD_INPUT, "%s is only for %s", definition->name,
                     subject.entity == WHOLE_KIND ? subject.kind->name
                                                  : sim->world->entities.items[subject.entity].name);
  Casting casting = {
      .sim = sim, .wanted = {.reaction = reaction_of(sim, dialogue), .self = speaker}, .needs_when = true};
  bool found = find_binding(&casting);
  casting.needs_when = false;
  if (found || find_binding(&casting)) {
    firing_fire(sim, &casting.found);
    return true;
  }
  const char *reason = "is already queued";
  if (!casting.found.reaction)
    reason = "has a parameter for which no value fits";
  else if (firing_cools_until(sim, &casting.found))
    reason = "is cooling down";
  else if (dialogue->trigger.once)
    reason = "fires once, and has done so";
  return error_set(error, STATUS_BAD_INPUT, "%s %s", definition->name, reason);
}
