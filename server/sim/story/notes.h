// Small numbers that an entity keeps about rules and dialogues. Their keys are made from names, so they
// still mean the same under an edited world.
#pragma once
#include "server/sim/story/reactions.h"

// Saved games depend on these numbers.
typedef enum NoteType {
  NOTE_HOLDS,       // by binding: 1 while a `when` with parameters is true
  NOTE_COOLS_UNTIL, // by binding
  NOTE_NEXT_TIME,   // of an `every`
  NOTE_LAST_TURN,   // when a dialogue was last the best match, counted in dialogues queued
  NOTE_TIMES_SAID,  // by line, for its variants
} NoteType;

typedef struct Note {
  uint64_t heading;
  uint64_t key;
  Value value; // never 0
} Note;
typedef ARRAY(Note) Notes; // by heading, then key
typedef LIST(Note) NoteRange;

static inline uint64_t note_heading(const Reaction *reaction, NoteType type) {
  return reaction->label_hash + type;
}

// 0 if there is none.
Value notes_get(const Notes *notes, uint64_t heading, uint64_t key);
// Putting 0 erases it.
void notes_put(Notes *notes, uint64_t heading, uint64_t key, Value value);
// Valid until the notes change.
NoteRange notes_under(const Notes *notes, uint64_t heading);
// Erases the notes under a heading whose value is at most this.
void notes_erase_up_to(Notes *notes, uint64_t heading, Value value);
