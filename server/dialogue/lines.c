// The words of lines. Only the first language decides anything here; the others follow along.
#include "proto/base/unicode.h"
#include "server/dialogue/internal.h"
#include "server/dialogue/variants.h"
#include "server/lang/prose.h"

enum { GUESSED_NAME_LENGTH = 8 };

// A line as one language has it.
typedef struct Utterance {
  const char *text;
  const char *audio;
} Utterance;

static uint32_t language_count(const Sim *sim) {
  return sim->world->schema->languages.count;
}

static bool goes_line_for_line(const Dialogue *dialogue, uint32_t language) {
  return dialogue->lines[language].count == dialogue->lines[0].count;
}

static bool has_spread_language(const Sim *sim, const Dialogue *dialogue) {
  for (uint32_t language = 1; language < language_count(sim); language++)
    if (!goes_line_for_line(dialogue, language))
      return true;
  return false;
}

static const Firing *speaking(const Play *play) {
  return &play->here.firing;
}

static const Dialogue *spoken(const Play *play) {
  return frame_dialogue(&play->here);
}

// NONE if the line's speaker is gone.
static Entity speaker_of(const Sim *sim, const Play *play, const Line *line) {
  if (!state_record(sim->state, speaking(play)->self))
    return NONE;
  if (!line->speaker)
    return speaking(play)->self;
  Scope scope = firing_scope(sim, speaking(play));
  Entity speaker = evaluate(&scope, line->speaker);
  return state_record(sim->state, speaker) ? speaker : NONE;
}

Entity lines_speaker(const Sim *sim, const Play *play) {
  return speaker_of(sim, play, play_line(play));
}

// `utterances` has an entry for each language.
static void add_say_event(Sim *sim, const Play *play, Entity speaker, const Utterance *utterances,
                          int32_t language, Tick ticks) {
  const Dialogue *dialogue = spoken(play);
  const char **texts = ARENA_ARRAY(&sim->events.arena, const char *, language_count(sim));
  const char **sounds = ARENA_ARRAY(&sim->events.arena, const char *, language_count(sim));
  bool has_audio = false;
  for (uint32_t i = 0; i < language_count(sim); i++) {
    const Utterance *utterance = &utterances[language == EVERY_LANGUAGE ? i : (uint32_t)language];
    texts[i] = utterance->text;
    sounds[i] = utterance->audio ? utterance->audio : "";
    has_audio |= utterance->audio != NULL;
  }
  Detail details[5] = {STRING_DETAIL("dialogue", dialogue->trigger.is.name), TEXT_DETAIL("text", texts),
                       NUMBER_DETAIL("ticks", ticks)};
  uint32_t count = 3;
  if (has_audio)
    details[count++] = TEXT_DETAIL("audio", sounds);
  if (play_waits_for_next(sim, play))
    details[count++] = BOOL_DETAIL("waits", true);
  Event *event = events_add(&sim->events, EVENT_SAY, speaker, details, count);
  event->language = language;
  audience_address(sim, play, event, audience_find(sim, play, speaker));
}

// Languages that go line for line share a count, so that they pick matching variants.
static uint64_t count_key(const Sim *sim, const Play *play, uint32_t language, uint32_t line) {
  if (goes_line_for_line(spoken(play), language))
    return line;
  return hash_combine(hash_string(sim->world->schema->languages.items[language]), line);
}

static Value times_said(const Sim *sim, const Play *play, uint64_t key) {
  uint64_t heading = note_heading(speaking(play)->reaction, NOTE_TIMES_SAID);
  return notes_get(triggers_notes(sim, speaking(play)->self), heading, key);
}

static void count_saying(Sim *sim, const Play *play, uint64_t key) {
  uint64_t heading = note_heading(speaking(play)->reaction, NOTE_TIMES_SAID);
  Value times = times_said(sim, play, key) % INT32_MAX + 1;
  notes_put(triggers_notes_to_change(sim, speaking(play)->self), heading, key, times);
}

// A repeat takes the variant that was said last, and changes nothing.
static Utterance utter(Sim *sim, const Play *play, uint32_t language, uint32_t index, bool is_repeat) {
  const Line *line = &spoken(play)->lines[language].items[index];
  if (!line->variants.count)
    return (Utterance){"", NULL};
  uint64_t key = count_key(sim, play, language, index);
  uint64_t seed = hash_combine(hash_combine(sim->seed, speaking(play)->reaction->label_hash),
                               hash_combine(key, (uint32_t)speaking(play)->self));
  Value earlier = GREATER(times_said(sim, play, key) - is_repeat, 0);
  uint32_t pick = variants_pick(seed, line->variants.count, (uint32_t)earlier);
  Scope scope = firing_scope(sim, speaking(play));
  scope.salt += index;
  Buffer *text = &sim->dialogue->text;
  buffer_truncate(text, 0);
  template_render(text, &scope, line->variants.items[pick].text, language);
  if (!language && sim->beliefs && !is_repeat)
    audience_introduce(sim, audience_find(sim, play, lines_speaker(sim, play)), &scope,
                       line->variants.items[pick].text);
  return (Utterance){arena_string(&sim->events.arena, buffer_string(text)), line->variants.items[pick].audio};
}

// In the languages that go line for line. Returns its length.
static Tick say_line(Sim *sim, const Play *play, Entity speaker, bool is_repeat) {
  const Dialogue *dialogue = spoken(play);
  const Line *line = play_line(play);
  Utterance *utterances = ARENA_ARRAY(&sim->events.arena, Utterance, language_count(sim));
  bool has_variants = false;
  for (uint32_t language = 0; language < language_count(sim); language++) {
    if (!goes_line_for_line(dialogue, language))
      continue;
    utterances[language] = utter(sim, play, language, play_instruction(play)->line, is_repeat);
    has_variants |= dialogue->lines[language].items[play_instruction(play)->line].variants.count > 1;
  }
  if (has_variants && !is_repeat)
    count_saying(sim, play, play_instruction(play)->line);
  Tick length = line->length ? line->length : reading_time(unicode_length(utterances[0].text));
  if (!has_spread_language(sim, dialogue))
    add_say_event(sim, play, speaker, utterances, EVERY_LANGUAGE, length);
  else
    for (uint32_t language = 0; language < language_count(sim); language++)
      if (goes_line_for_line(dialogue, language))
        add_say_event(sim, play, speaker, utterances, (int32_t)language, length);
  return length;
}

Tick lines_say(Sim *sim, Play *play) {
  const Line *line = play_line(play);
  Entity speaker = speaker_of(sim, play, line);
  if (!speaker)
    return line->post_delay;
  Tick length = ticks_after(say_line(sim, play, speaker, false), line->post_delay);
  audience_hold(sim, play, audience_find(sim, play, speaker), length);
  return length;
}

// How long a line will take, as far as that is known before its variant is picked and filled in.
static int64_t expected_span(const Line *line) {
  if (line->length || !line->variants.count)
    return (int64_t)line->length + line->post_delay;
  size_t characters = 0;
  EACH(piece, line->variants.items[0].text)
    characters += piece->literal ? unicode_length(piece->literal) : GUESSED_NAME_LENGTH;
  return (int64_t)reading_time(characters) + line->post_delay;
}

static int64_t expected_start(const Lines *lines, uint32_t index) {
  int64_t start = 0;
  for (uint32_t i = 0; i < index; i++)
    start += expected_span(&lines->items[i]);
  return start;
}

// `amount` * `part` / `whole`, where `part` is at most `whole`.
static int64_t share_of(int64_t amount, int64_t part, int64_t whole) {
  return whole ? (int64_t)(__extension__(__int128) amount * part / whole) : 0;
}

static bool names_speakers(const Lines *lines) {
  EACH(line, *lines)
    if (line->speaker)
      return true;
  return false;
}

// A translation that names no speakers is said by whoever is speaking in the first language.
static void say_spread_line(Sim *sim, const Play *play, uint32_t language, uint32_t index, int64_t ticks,
                            bool is_repeat) {
  const Lines *lines = &spoken(play)->lines[language];
  const Line *line = &lines->items[index];
  Entity speaker = speaker_of(sim, play, names_speakers(lines) ? line : play_line(play));
  if (!speaker || !line->variants.count)
    return;
  Utterance *utterances = ARENA_ARRAY(&sim->events.arena, Utterance, language_count(sim));
  utterances[language] = utter(sim, play, language, index, is_repeat);
  if (line->variants.count > 1 && !is_repeat)
    count_saying(sim, play, count_key(sim, play, language, index));
  add_say_event(sim, play, speaker, utterances, (int32_t)language, value_saturate(GREATER(ticks, 1)));
}

// The times that are expected for the play's dialogue and line in the first language, and for all of another.
typedef struct SpreadTimes {
  int64_t total;
  int64_t line_start;
  int64_t line_span;
  int64_t own_total;
} SpreadTimes;

static SpreadTimes spread_times(const Play *play, const Lines *own) {
  const Lines *clock = &spoken(play)->lines[0];
  return (SpreadTimes){expected_start(clock, clock->count),
                       expected_start(clock, play_instruction(play)->line), expected_span(play_line(play)),
                       expected_start(own, own->count)};
}

// Each line begins as far into the dialogue as it would in its own language. That is a point in one of the
// first language's lines, so an `until` or an absent listener holds both back alike.
static Tick spread_language(Sim *sim, const Play *play, uint32_t language, Tick elapsed) {
  const Lines *own = &spoken(play)->lines[language];
  SpreadTimes times = spread_times(play, own);
  int64_t own_start = 0;
  for (uint32_t i = 0; i < own->count; i++) {
    int64_t start = share_of(times.total, own_start, times.own_total);
    own_start += expected_span(&own->items[i]);
    if (start < times.line_start || start >= times.line_start + times.line_span)
      continue;
    Tick offset = (Tick)share_of(play->span, start - times.line_start, times.line_span);
    if (offset > elapsed)
      return offset;
    if (offset >= play->spread)
      say_spread_line(sim, play, language, i, share_of(times.total, own_start, times.own_total) - start,
                      false);
  }
  return play->span;
}

// The latest of that language's lines to have begun.
static void repeat_spread_line(Sim *sim, const Play *play, uint32_t language) {
  const Lines *own = &spoken(play)->lines[language];
  SpreadTimes times = spread_times(play, own);
  int64_t own_start = times.own_total;
  for (uint32_t i = own->count; i-- > 0;) {
    int64_t span = expected_span(&own->items[i]);
    own_start -= span;
    int64_t into_line = share_of(times.total, own_start, times.own_total) - times.line_start;
    if (into_line >= times.line_span)
      continue;
    if (into_line < 0 || play->beat == BEAT_READING ||
        share_of(play->span, into_line, times.line_span) < play->spread) {
      say_spread_line(sim, play, language, i, share_of(times.total, span, times.own_total), true);
      return;
    }
  }
}

void lines_repeat(Sim *sim, const Play *play) {
  Entity speaker = lines_speaker(sim, play);
  if (speaker)
    say_line(sim, play, speaker, true);
  for (uint32_t language = 1; language < language_count(sim); language++)
    if (!goes_line_for_line(spoken(play), language))
      repeat_spread_line(sim, play, language);
}

Tick lines_spread(Sim *sim, Play *play, Tick elapsed) {
  Tick next = play->span;
  if (spoken(play)->from_yarn)
    return next;
  for (uint32_t language = 1; language < language_count(sim); language++)
    if (!goes_line_for_line(spoken(play), language)) {
      Tick next_in_language = spread_language(sim, play, language, elapsed);
      next = LESSER(next, next_in_language);
    }
  play->spread = GREATER(play->spread, ticks_after(elapsed, 1));
  return next;
}
