// Small numbers that an entity keeps about rules and dialogues. Their keys are made from names, so they
// still mean the same under an edited world.
#pragma once
#include "server/triggers/reactions.h"

// Saved games depend on these numbers.
typedef enum NoteType {
  NOTE_HOLDS,       // by binding: 1 while a `when` with parameters is true
  NOTE_COOLS_UNTIL, // by binding
  NOTE_NEXT_TIME,   // of an `every`
  NOTE_LAST_TURN,   // when a dialogue was last the best match, counted in dialogues queued
  NOTE_TIMES_SAID,  // by line, for its variants
  NOTE_COOLS_ABOUT, // by binding: the youngest entity in it, whose removal makes its cooldown needless
  NOTE_CUT,         // why its last playing was cut off, if that kept no place
} NoteType;

// The notes of one type about one reaction.
typedef struct Page {
  uint64_t heading;
  Map by_key; // never empty
} Page;
typedef ARRAY(Page) Notes; // by heading

static inline uint64_t note_heading(const Reaction *reaction, NoteType type) {
  return reaction->label_hash + type;
}

// 0 if there is none.
Value notes_get(const Notes *notes, uint64_t heading, uint64_t key);
// Putting 0 erases it.
void notes_put(Notes *notes, uint64_t heading, uint64_t key, Value value);
// Valid until the notes change.
const Map *notes_under(const Notes *notes, uint64_t heading);
// Takes over the map, in place of all that was under the heading.
void notes_replace(Notes *notes, uint64_t heading, Map by_key);
void notes_free(Notes *notes);
