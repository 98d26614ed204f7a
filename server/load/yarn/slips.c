// Tells a slip of the pen from a name of the game's own. Yarn takes any header, command, speaker or variable,
// so this is stricter than the hints for names that are known to be wrong.
#include <ctype.h>

#include "server/load/yarn/syntax.h"

// As with `door`, `door1` and `door2`.
static bool differ_in_number(const char *a, const char *b) {
  while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
    a++;
    b++;
  }
  return isdigit((unsigned char)*a) || isdigit((unsigned char)*b);
}

bool is_slip(const Spelling *spelling) {
  enum { SHORTEST = 4 };
  if (!spelling->nearest || strcmp(spelling->typed, spelling->nearest) == 0)
    return false;
  return spelling->distance == 0 ||
         (spelling->distance == 1 &&
          GREATER(strlen(spelling->typed), strlen(spelling->nearest)) >= SHORTEST &&
          !differ_in_number(spelling->typed, spelling->nearest));
}

bool is_first_mention(Yarn *yarn, const char *sort, const char *name) {
  uint64_t key = hash_combine(hash_string(sort), hash_string(name));
  bool is_first = !map_get(&yarn->mentions, key);
  map_put(&yarn->mentions, key, 1);
  return is_first;
}
