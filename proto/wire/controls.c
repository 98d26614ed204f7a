#include "proto/wire/controls.h"

#include <strings.h>

#include "proto/base/memory.h"

#define BLANKS " \t\r\n"

bool command_is_control(const char *text) {
  static const char *const VERBS[] = {"pause", "resume", "step",  "speed", "view",
                                      "kick",  "ban",    "unban", "help"};
  text += strspn(text, BLANKS);
  size_t length = strcspn(text, BLANKS);
  for (size_t i = 0; i < LENGTH_OF(VERBS); i++)
    if (length == strlen(VERBS[i]) && strncasecmp(text, VERBS[i], length) == 0)
      return true;
  return false;
}
