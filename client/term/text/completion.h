// Finds, among whole commands that are possible now, those that a partly typed one could become.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/array.h"
#include "proto/base/buffer.h"

typedef struct Phrases {
  ARRAY(const char *) all;
  Arena arena;
} Phrases;

// Copies the phrase, made printable.
void phrases_add(Phrases *phrases, const char *phrase);
void phrases_clear(Phrases *phrases);
void phrases_free(Phrases *phrases);

// Adds the commands that start with what was typed, or if none does, those in which each typed word
// starts a later word: "go sec" finds "go to security desk". Letter case does not matter.
void completion_find(const Phrases *commands, const char *typed, Phrases *matches);
// Appends the start that all the matches share.
void completion_shared_start(const Phrases *matches, Buffer *out);
