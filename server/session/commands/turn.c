#include "server/session/commands/turn.h"

#include <ctype.h>
#include <strings.h>

#include "server/session/commands/words.h"
#include "server/world/phrases.h"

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

const char *turn_after_phrase(const Turn *turn, const char *text, const char *english) {
  const char *own = turn_phrase(turn, english);
  if (own == english)
    return NULL;
  const char *wanted = words_join(turn->arena, words_split(turn->arena, own));
  const char *end = text;
  for (uint32_t words = words_split(turn->arena, own).count; words > 0; words--) {
    end += strcspn(end + strspn(end, " \t"), " \t") + strspn(end, " \t");
    Words typed = words_split(turn->arena, arena_substring(turn->arena, text, (size_t)(end - text)));
    if (strcmp(words_join(turn->arena, typed), wanted) == 0)
      return end + strspn(end, " \t\r\n");
  }
  return NULL;
}

const char *command_after(const char *text, const char *word) {
  text += strspn(text, " \t");
  size_t length = strlen(word);
  if (strncasecmp(text, word, length) != 0 || (text[length] && !isspace((unsigned char)text[length])))
    return NULL;
  return text + length + strspn(text + length, " \t\r\n");
}
