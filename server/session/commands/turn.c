#include "server/session/commands/turn.h"

#include <ctype.h>
#include <strings.h>

uint32_t turn_language_count(const Turn *turn) {
  return turn->sim->state->texts.language_count;
}

const char **turn_strings(const Turn *turn) {
  return ARENA_ARRAY(turn->arena, const char *, turn_language_count(turn));
}

const char *const *turn_everywhere(const Turn *turn, const char *string) {
  const char **strings = turn_strings(turn);
  for (uint32_t language = 0; language < turn_language_count(turn); language++)
    strings[language] = string;
  return strings;
}

Result turn_refuse(Turn *turn, const char *format, ...) {
  Buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&text, format, arguments);
  va_end(arguments);
  turn->refusal = turn_everywhere(turn, arena_string(turn->arena, buffer_string(&text)));
  buffer_free(&text);
  return RESULT_REFUSED;
}

Result turn_take_step(Turn *turn, const Step *step) {
  turn->refusal = actions_refusal(turn->sim, turn->player, step, turn->arena);
  if (turn->refusal)
    return RESULT_REFUSED;
  actions_begin(turn->sim, turn->player, step);
  turn->seat->waiting = WAITING_FOR_STEP;
  return RESULT_WAITING;
}

Result turn_wait(Turn *turn, Tick ticks) {
  turn->seat->waiting = WAITING_FOR_TIME;
  turn->seat->until = value_saturate((int64_t)turn->sim->tick + ticks);
  return RESULT_WAITING;
}

const char *command_after(const char *text, const char *word) {
  text += strspn(text, " \t");
  size_t length = strlen(word);
  if (strncasecmp(text, word, length) != 0 || (text[length] && !isspace((unsigned char)text[length])))
    return NULL;
  return text + length + strspn(text + length, " \t\r\n");
}
