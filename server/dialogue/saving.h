// How dialogue is laid out in a keyframe: a map of
//   turns:    a number
//   speakers: a row for each
//   plays:    a row for each, which begins with its firing's columns
//   labels:   see server/triggers/labels.h
#pragma once

#include "server/dialogue/internal.h"

// clang-format off
#define SPEAKER_COLUMNS(COLUMN, speaker) \
  COLUMN((speaker)->partner) COLUMN((speaker)->silent_at) COLUMN((speaker)->hears_until)
#define PLAY_COLUMNS(COLUMN, play) \
  COLUMN((play)->listener) COLUMN((play)->addressee) COLUMN((play)->priority) COLUMN((play)->turn) \
  COLUMN((play)->follows) COLUMN((play)->occasion) COLUMN((play)->first_chance) COLUMN((play)->beat) \
  COLUMN((play)->line) COLUMN((play)->span) COLUMN((play)->began) COLUMN((play)->spread) \
  COLUMN((play)->until_met) COLUMN((play)->chooser) COLUMN((play)->dismissed)
// clang-format on

enum {
  SPEAKER_ENTITY,
  SPEAKER_NUMBERS,
  SPEAKER_OFFER_IS_VOID = SPEAKER_NUMBERS + COLUMN_COUNT(SPEAKER_COLUMNS),
  SPEAKER_ITEMS,
};

enum {
  PLAY_NUMBERS = FIRING_COLUMNS,
  PLAY_CAST = PLAY_NUMBERS + COLUMN_COUNT(PLAY_COLUMNS),
  PLAY_OFFERED,     // the names of choices
  PLAY_HOLDS_OFFER, // also true where an edit has emptied it, until it is made anew
  PLAY_BOOKMARK,
  PLAY_ITEMS,
};
