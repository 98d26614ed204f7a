// A session that a test can play, interrupt and edit, with a transcript of what is said in it.
#pragma once
#include "server/session/session.h"
#include "tests/support/random.h"

typedef struct Rehearsal {
  World *world;
  Session *session;
  // A line for each line said, offer made and rule fired, in the language, with who got it:
  // `12 say Hello. > ann spectators`.
  Buffer transcript;
  uint32_t language;
  uint32_t cuts; // `cut` events so far
} Rehearsal;

// Takes the world over.
Rehearsal rehearsal_in(World *world);
Rehearsal rehearsal_of(const char *yaml);
void rehearsal_free(Rehearsal *rehearsal);

// Simulates the next tick, with commands such as "ann join; host set ann.coins = 3".
void rehearsal_tick(Rehearsal *rehearsal, const char *commands);
// Simulates up to and including that tick.
void rehearsal_run_to(Rehearsal *rehearsal, Tick tick);
// Replaces the session with one made from its keyframe.
void rehearsal_restore(Rehearsal *rehearsal);
// Likewise, with random values in place of some of one part's.
void rehearsal_restore_damaged(Rehearsal *rehearsal, const char *part, Random *random);
// Likewise, but from its state alone, as another engine would after a crash.
void rehearsal_restore_bare(Rehearsal *rehearsal);
void rehearsal_edit(Rehearsal *rehearsal, const char *yaml);
// Takes the world over.
void rehearsal_edit_to(Rehearsal *rehearsal, World *edited);
// Asserts what has been added to the transcript since it was last checked.
#define assert_heard(rehearsal, expected)                                   \
  do {                                                                      \
    assert_string_equal(buffer_string(&(rehearsal)->transcript), expected); \
    buffer_truncate(&(rehearsal)->transcript, 0);                           \
  } while (0)
