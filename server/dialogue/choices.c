// Choices: who is asked, what is on offer, and under which numbers.
#include "server/dialogue/internal.h"
#include "server/lang/prose.h"

// NONE if nobody can choose.
static Entity find_chooser(const Sim *sim, const Play *play) {
  Entity self = play->firing.self;
  Entity partner = speaker_state(sim, self)->partner;
  Entity chooser = entity_is_player(sim, partner) ? partner : self;
  if (play->listener || play_dialogue(play)->heard_by == HEARD_BY_ONE)
    chooser = play->listener;
  else if (play->addressee) // what was said to one player is not for the next to answer
    chooser = play_is_owned(sim, play) || partner == play->addressee ? play->addressee : NONE;
  return entity_is_player(sim, chooser) ? chooser : NONE;
}

static bool is_available(const Sim *sim, const Play *play, Scope *scope, const Choice *choice) {
  return conditions_hold(scope, choice->when) &&
         !once_was_chosen(sim, &play->here.firing, choice, play->chooser);
}

static ChoiceIndexes find_available(const Sim *sim, const Play *play, Reads *reads) {
  Choices choices = play_instruction(play)->choices;
  Scope scope = interpreter_scope(sim, play);
  scope.reads = reads;
  ChoiceIndexes available = {0};
  for (uint32_t i = 0; i < choices.count; i++)
    if (is_available(sim, play, &scope, &choices.items[i]))
      ARRAY_PUSH(available, i);
  return available;
}

static bool are_offered(const Play *play, const ChoiceIndexes *choices) {
  return choices->count == play->offered.count &&
         (!choices->count || !memcmp(choices->items, play->offered.items, choices->count * sizeof(uint32_t)));
}

// From 1; 0 if it is not among them.
static uint32_t place_among(const ChoiceIndexes *indexes, uint32_t index) {
  for (uint32_t i = 0; i < indexes->count; i++)
    if (indexes->items[i] == index)
      return i + 1;
  return 0;
}

// A player has one offer at a time.
static bool waits_for_another_offer(const Sim *sim, const Play *play) {
  const Play *offer = speaker_state(sim, play->chooser)->offer;
  return offer && offer != play;
}

static bool is_fixed(const Play *play) {
  return play_instruction(play)->from_yarn && play->offered.count;
}

bool choices_are_stale(const Sim *sim, const Play *play, Reads *reads) {
  reads_add(reads, topic_of(CHANNEL_ENGAGEMENT, play->chooser));
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, play->chooser));
  if (!entity_is_player(sim, play->chooser))
    return true;
  if (waits_for_another_offer(sim, play) || is_fixed(play))
    return false;
  if (play_instruction(play)->from_yarn)
    return true;
  ChoiceIndexes available = find_available(sim, play, reads);
  bool stale = !available.count || !are_offered(play, &available);
  ARRAY_FREE(available);
  return stale;
}

// An offer's texts in all languages, and Yarn's markup in one.
typedef struct Offering {
  Sim *sim;
  const Play *play;
  Scope scope;
  uint32_t language;
  bool has_markup; // in any language
} Offering;

static Detail describe_choice(Offering *offering, uint32_t index, uint32_t number) {
  Sim *sim = offering->sim;
  Arena *arena = &sim->events.arena;
  const Instruction *offer = play_instruction(offering->play);
  const Choice *choice = &offer->choices.items[index];
  Detail *parts = ARENA_ARRAY(arena, Detail, 5);
  uint32_t count = 2;
  parts[0] = STRING_DETAIL("name", choice->name);
  if (number)
    parts[count++] = NUMBER_DETAIL("number", number);
  if (!offer->from_yarn) {
    parts[1] = TEXT_DETAIL("text", prose_render(arena, &offering->scope, choice->text));
    return (Detail){.type = DETAIL_MAP, .count = count, .items = parts};
  }
  const char **texts = ARENA_ARRAY(arena, const char *, sim->world->schema->languages.count);
  for (uint32_t language = 0; language < sim->world->schema->languages.count; language++) {
    Marked marked = yarn_render(sim, &offering->scope, choice->text->by_language[language],
                                choice->text->by_language[0], language);
    texts[language] = marked.text;
    offering->has_markup |= marked.markup.count > 0;
    if (language == offering->language && marked.markup.count)
      parts[count++] = marked.markup;
  }
  parts[1] = TEXT_DETAIL("text", texts);
  count += yarn_add_tags(sim, choice->tags, &parts[count]);
  return (Detail){.type = DETAIL_MAP, .count = count, .items = parts};
}

// Returns how many details there are.
static uint32_t describe_offer(Offering *offering, Detail details[3]) {
  const Play *play = offering->play;
  const Instruction *offer = play_instruction(play);
  uint32_t offered = play->offered.count;
  uint32_t total = offered && offer->from_yarn ? offer->choices.count : offered;
  Detail *items = ARENA_ARRAY(&offering->sim->events.arena, Detail, total);
  for (uint32_t i = 0; i < offered; i++)
    items[i] = describe_choice(offering, play->offered.items[i],
                               place_among(&play->numbered, play->offered.items[i]));
  for (uint32_t index = 0, count = offered; count < total; index++)
    if (!place_among(&play->offered, index))
      items[count++] = describe_choice(offering, index, 0);
  details[0] = STRING_DETAIL("dialogue", frame_dialogue(&play->here)->trigger.is.name);
  details[1] = (Detail){"choices", DETAIL_LIST, offered, .items = items};
  details[2] =
      (Detail){"unavailable", DETAIL_LIST, total > offered ? total - offered : 0, .items = items + offered};
  return total > offered ? 3 : 2;
}

// With markup it is sent once for each language. Nothing is sent if one of Yarn's functions fails.
void choices_send(Sim *sim, const Play *play) {
  uint32_t language_count = sim->world->schema->languages.count;
  Offering offering = {sim, play, .scope = interpreter_scope(sim, play)};
  Entity speaker = state_remains(sim->state, play->firing.self) ? play->firing.self : NONE;
  do {
    Detail details[3];
    interpreter_clear_problem(sim);
    uint32_t count = describe_offer(&offering, details);
    if (sim->dialogue->problem)
      return;
    Event *event = events_add(&sim->events, EVENT_CHOICES, speaker, details, count);
    event->language = offering.has_markup && language_count > 1 ? (int32_t)offering.language : EVERY_LANGUAGE;
    event_set_listeners(&sim->events, event, &play->chooser, 1);
  } while (offering.has_markup && ++offering.language < language_count);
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
    play->span = sim->world->talk.timeout;
  } else if (sim->tick >= play_beat_ends(play)) {
    play->span = NEVER;
    if (play->listener) {
      play_release(sim, play);
      play_engage(sim, play, play->listener);
    }
  }
}

// Takes the array over.
static void offer(Sim *sim, Play *play, ChoiceIndexes available) {
  ARRAY_FREE(play->offered);
  play->offered = available;
  if (!play->numbered.count)
    play->offered_at = sim->tick;
  EACH(index, available)
    if (!place_among(&play->numbered, *index))
      ARRAY_PUSH(play->numbered, *index);
  play->steps = 0;
  stakes_note_offer(play);
  speaker_to_change(sim, play->chooser)->offer = play;
  choices_send(sim, play);
  interpreter_stop_if_failed(sim, play);
}

// A player who has walked away is asked when they next talk to the speaker.
static void do_without_answer(Sim *sim, Play *play, bool has_choices) {
  if (interpreter_stop_if_failed(sim, play))
    return;
  if (!has_choices)
    interpreter_take_choice(sim, play, NO_CHOICE);
  else if (!play->listener && entity_is_player(sim, play->addressee))
    cut_off(sim, play, CUT_CONVERSATION);
  else
    play_close(sim, play, true);
}

void choices_refresh(Sim *sim, Play *play) {
  if (!play->chooser)
    play->chooser = find_chooser(sim, play);
  // A player's own decision waits for them as it does for a named listener.
  if (play->chooser == play->firing.self)
    play->listener = play->chooser;
  if (is_fixed(play) && entity_is_player(sim, play->chooser)) {
    watch_the_clock(sim, play);
    return;
  }
  interpreter_clear_problem(sim);
  ChoiceIndexes available = find_available(sim, play, NULL);
  bool has_choices = available.count;
  if (!has_choices || sim->dialogue->problem || !entity_is_player(sim, play->chooser)) {
    ARRAY_FREE(available);
    do_without_answer(sim, play, has_choices);
    return;
  }
  watch_the_clock(sim, play);
  if (waits_for_another_offer(sim, play) || are_offered(play, &available))
    ARRAY_FREE(available);
  else
    offer(sim, play, available);
}

// NULL if the player has none.
static Play *open_offer(const Sim *sim, Entity player) {
  Play *play = speaker_state(sim, player)->offer;
  return play && play->offered.count && !play->cut ? play : NULL;
}

static bool may_come_to_offer(const Play *play) {
  const CallFrame *frame = play->beat == BEAT_QUEUED ? &(CallFrame){play->firing, 0} : &play->here;
  Instructions code = frame_dialogue(frame)->code;
  for (uint32_t at = frame->at; at < code.count; at++) {
    Opcode opcode = code.items[at].opcode;
    if (opcode == OPCODE_OFFER || opcode == OPCODE_JUMP || opcode == OPCODE_CALL ||
        (opcode == OPCODE_END && code.items[at].sequels.count))
      return true;
  }
  return play->callers.count;
}

bool dialogue_may_offer(const Sim *sim, Entity player) {
  const Speaker *speaker = speaker_state(sim, player);
  const Play *play = speaker->answer ? speaker->answer : speaker->engaged;
  return speaker->awaits_answer || (play && may_come_to_offer(play));
}

Tick dialogue_offered_at(const Sim *sim, Entity player) {
  return open_offer(sim, player) ? GREATER(open_offer(sim, player)->offered_at, 0) : -1;
}

uint32_t dialogue_number_of(const Sim *sim, Entity player, const char *dialogue, const char *name) {
  const Play *play = open_offer(sim, player);
  if (!play || (dialogue && strcmp(dialogue, frame_dialogue(&play->here)->trigger.is.name) != 0))
    return 0;
  EACH(index, play->offered)
    if (strcmp(play_instruction(play)->choices.items[*index].name, name) == 0)
      return place_among(&play->numbered, *index);
  return 0;
}

void dialogue_list_answers(Sim *sim, Entity player, uint32_t language, Answers *out) {
  const Play *play = open_offer(sim, player);
  if (!play)
    return;
  Scope scope = interpreter_scope(sim, play);
  EACH(index, play->offered) {
    const Choice *choice = &play_instruction(play)->choices.items[*index];
    const Template *texts = choice->text->by_language;
    const char *text = play_instruction(play)->from_yarn
                           ? yarn_render(sim, &scope, texts[language], texts[0], language).text
                           : prose_render(&sim->events.arena, &scope, choice->text)[language];
    ARRAY_PUSH(*out, (Answer){place_among(&play->numbered, *index), choice->name, text});
  }
}

void dialogue_list_numbers(const Sim *sim, Entity player, Values *out) {
  const Play *play = open_offer(sim, player);
  if (play)
    EACH(index, play->offered)
      ARRAY_PUSH(*out, (Value)place_among(&play->numbered, *index));
}

// An option that chance has put on offer is not drawn for again.
static bool is_still_available(const Sim *sim, const Play *play, const Choice *choice) {
  Scope scope = interpreter_scope(sim, play);
  if (!is_fixed(play))
    return is_available(sim, play, &scope, choice);
  EACH(condition, choice->when)
    if (!condition_draws(condition) && !evaluate(&scope, condition->expr))
      return false;
  return true;
}

bool dialogue_choose(Sim *sim, Entity player, uint32_t number, Error *error) {
  Play *play = open_offer(sim, player);
  if (!play)
    return error_set(error, STATUS_BAD_INPUT, "There is nothing to choose.");
  if (number < 1 || number > play->numbered.count)
    return error_set(error, STATUS_BAD_INPUT, "There is no choice with that number.");
  uint32_t index = play->numbered.items[number - 1];
  if (!place_among(&play->offered, index) || !state_record(sim->state, play->firing.self) ||
      !play_may_last(sim, play, NULL))
    return error_set(error, STATUS_BAD_INPUT, "That is no longer possible.");
  if (!is_still_available(sim, play, &play_instruction(play)->choices.items[index])) {
    if (is_fixed(play)) {
      play->offered.count = 0;
      choices_refresh(sim, play);
    }
    return error_set(error, STATUS_BAD_INPUT, "That is no longer possible.");
  }
  conversation_keep_alive(sim, player, 0);
  interpreter_take_choice(sim, play, index);
  return true;
}
