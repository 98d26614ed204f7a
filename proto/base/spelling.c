#include "proto/base/spelling.h"

#include <ctype.h>

#include "proto/base/memory.h"

enum { LONGEST = 80 };

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, replacements and swaps of neighbours; letter case is free.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  unsigned rows[3][LONGEST + 1];
  for (unsigned j = 0; j <= b_length; j++)
    rows[0][j] = j;
  for (unsigned i = 1; i <= a_length; i++) {
    unsigned *row = rows[i % 3];
    const unsigned *above = rows[(i - 1) % 3];
    row[0] = i;
    for (unsigned j = 1; j <= b_length; j++) {
      unsigned replaced = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
      row[j] = LESSER(replaced, LESSER(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        row[j] = LESSER(row[j], rows[(i - 2) % 3][j - 2] + 1);
    }
  }
  return rows[a_length % 3][b_length];
}

void spelling_offer(Spelling *spelling, const char *known) {
  size_t typed_length = strlen(spelling->typed);
  size_t known_length = strlen(known);
  size_t longer = GREATER(typed_length, known_length);
  size_t limit = spelling->nearest ? spelling->distance : longer / 2 + 1;
  if (longer > LONGEST || longer - LESSER(typed_length, known_length) >= limit)
    return;
  size_t distance = edit_distance(spelling->typed, typed_length, known, known_length);
  if (distance < limit) {
    spelling->nearest = known;
    spelling->distance = distance;
  }
}
