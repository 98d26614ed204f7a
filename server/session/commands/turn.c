#include "server/session/commands/turn.h"

#include <ctype.h>
#include <strings.h>

#include "server/session/commands/words.h"
#include "server/world/lexer.h"
#include "server/world/phrases.h"

Turn turn_for_question(const Session *session, Knowledge *knowledge, Arena *arena) {
  const Record *record = state_record(session->sim->state, knowledge->player);
  Seat *seat = record ? names_get(&session->players->by_name, record->name) : NULL;
  return (Turn){(Session *)session, session->sim, seat, knowledge->player, arena, .knowledge = knowledge};
}

uint32_t turn_language_count(const Turn *turn) {
  return turn->sim->state->texts.language_count;
}

const char **turn_strings(const Turn *turn) {
  return ARENA_ARRAY(turn->arena, const char *, turn_language_count(turn));
}

Result turn_refuse_about(Turn *turn, const char *phrase, const char *what) {
  turn->refusal = phrase_everywhere(turn->arena, turn->sim->world, phrase, what);
  return RESULT_REFUSED;
}

Result turn_refuse(Turn *turn, const char *format, ...) {
  Buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&text, format, arguments);
  va_end(arguments);
  const char *english = arena_string(turn->arena, buffer_string(&text));
  buffer_free(&text);
  return turn_refuse_about(turn, english, NULL);
}

Result turn_take_step(Turn *turn, const Step *step) {
  turn->refusal = actions_refusal(turn->sim, turn->player, step, turn->arena);
  if (turn->refusal)
    return RESULT_REFUSED;
  actions_begin(turn->sim, turn->player, step, (Steps){0});
  turn->seat->waiting = WAITING_FOR_STEP;
  return RESULT_WAITING;
}

Result turn_wait(Turn *turn, Tick ticks) {
  turn->seat->waiting = WAITING_FOR_TIME;
  turn->seat->until = value_saturate((int64_t)turn->sim->tick + ticks);
  return RESULT_WAITING;
}

const char *turn_phrase(const Turn *turn, const char *english) {
  return phrase_in(turn->sim->world, turn->seat->language, english);
}

// What may be typed around and between the words of a command. The spaces come first.
static const char *const GAPS[] = {" ", "\t", "\r", "\n", "　", ".",  ",", "!",
                                   "?", "。", "、", "！", "？", "「", "」"};
enum { SPACE_COUNT = 5 };

typedef enum Side { FRONT, BACK } Side;

// Takes these bytes off one side of the text, if it has them there.
static bool take_bytes(Span *text, Side side, const char *bytes, size_t size) {
  if ((size_t)(text->end - text->start) < size ||
      strncasecmp(side == FRONT ? text->start : text->end - size, bytes, size) != 0)
    return false;
  *text = side == FRONT ? (Span){text->start + size, text->end} : (Span){text->start, text->end - size};
  return true;
}

// One of the first `count` GAPS.
static bool take_gap(Span *text, Side side, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (take_bytes(text, side, GAPS[i], strlen(GAPS[i])))
      return true;
  return false;
}

static void trim(Span *text, Side side) {
  while (take_gap(text, side, SPACE_COUNT))
    continue;
}

// The text may have more spaces and other punctuation than the words have.
static bool take_words(Span *text, Side side, Span words) {
  while (words.start < words.end) {
    if (take_gap(&words, side, SPACE_COUNT)) {
      trim(&words, side);
      if (!take_gap(text, side, LENGTH_OF(GAPS)))
        return false;
    } else if (take_gap(&words, side, LENGTH_OF(GAPS))) {
      take_gap(text, side, LENGTH_OF(GAPS));
    } else if (!take_gap(text, side, LENGTH_OF(GAPS)) &&
               !take_bytes(text, side, side == FRONT ? words.start++ : --words.end, 1)) {
      return false;
    }
  }
  trim(text, side);
  return true;
}

// What stands in the blank of a command such as `$whatを調べる`.
static const char *object_in(Arena *arena, Span text, const char *phrase) {
  const char *blank = strstr(phrase, PHRASE_BLANK);
  if (!take_words(&text, FRONT, (Span){phrase, blank}) ||
      !take_words(&text, BACK, (Span){blank + strlen(PHRASE_BLANK), strchr(blank, 0)}) ||
      text.start == text.end)
    return NULL;
  return arena_substring(arena, text.start, (size_t)(text.end - text.start));
}

const char *command_in_phrase(Arena *arena, const char *text, const char *phrase) {
  Span rest = {text, strchr(text, 0)};
  trim(&rest, FRONT);
  if (strstr(phrase, PHRASE_BLANK))
    return object_in(arena, rest, phrase);
  const char *wanted = words_join(arena, words_split(arena, phrase));
  for (uint32_t words = words_split(arena, phrase).count; words > 0; words--) {
    while (rest.start < rest.end && !take_gap(&rest, FRONT, SPACE_COUNT))
      rest.start++;
    trim(&rest, FRONT);
    Words typed = words_split(arena, arena_substring(arena, text, (size_t)(rest.start - text)));
    if (strcmp(words_join(arena, typed), wanted) == 0)
      return rest.start;
  }
  return NULL;
}

const char *turn_after_phrase(const Turn *turn, const char *text, const char *english) {
  const char *own = turn_phrase(turn, english);
  return own == english ? NULL : command_in_phrase(turn->arena, text, own);
}

const char *turn_command_with(const Turn *turn, const char *command, const char *object) {
  const char *blank = strstr(command, PHRASE_BLANK);
  if (!blank)
    return arena_format(turn->arena, "%s %s", command, object);
  return arena_format(turn->arena, "%.*s%s%s", (int)(blank - command), command, object,
                      blank + strlen(PHRASE_BLANK));
}

const char *command_after(const char *text, const char *word) {
  text += strspn(text, " \t");
  size_t length = strlen(word);
  if (strncasecmp(text, word, length) != 0 || (text[length] && !isspace((unsigned char)text[length])))
    return NULL;
  return text + length + strspn(text + length, " \t\r\n");
}
