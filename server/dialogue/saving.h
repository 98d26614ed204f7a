// How dialogue is laid out in a keyframe: a map of
//   turns:    a number
//   speakers: a row for each
//   plays:    a row for each, which begins with its firing's columns
//   kept:     likewise, for those that were cut off
//   labels:   see server/triggers/labels.h
#pragma once

#include "server/dialogue/internal.h"

// clang-format off
#define SPEAKER_COLUMNS(COLUMN, speaker) \
  COLUMN((speaker)->partner) COLUMN((speaker)->silent_at) COLUMN((speaker)->hears_until)
#define PLAY_COLUMNS(COLUMN, play) \
  COLUMN((play)->listener) COLUMN((play)->addressee) COLUMN((play)->priority) COLUMN((play)->turn) \
  COLUMN((play)->follows) COLUMN((play)->occasion) COLUMN((play)->first_chance) COLUMN((play)->beat) \
  COLUMN((play)->here.at) COLUMN((play)->span) COLUMN((play)->began) COLUMN((play)->spread) \
  COLUMN((play)->until_met) COLUMN((play)->chooser) COLUMN((play)->cut)
#define MORE_SPEAKER_COLUMNS(COLUMN, speaker) \
  COLUMN((speaker)->left) COLUMN((speaker)->heard) COLUMN((speaker)->awaits_answer) COLUMN((speaker)->is_apart)
#define MORE_PLAY_COLUMNS(COLUMN, play) \
  COLUMN((play)->partner) COLUMN((play)->player) COLUMN((play)->is_sequel) COLUMN((play)->guard) \
  COLUMN((play)->is_provisional) COLUMN((play)->has_waited) COLUMN((play)->steps) COLUMN((play)->after_line) \
  COLUMN((play)->stakes.level) COLUMN((play)->is_skipped) COLUMN((play)->offered_at) COLUMN((play)->is_suspended) \
  COLUMN((play)->comes_back)
#define STAKES_COLUMNS(COLUMN, stakes) COLUMN((stakes)->is_paid) COLUMN((stakes)->answered_before)
#define PREMISE_COLUMNS(COLUMN, premise) \
  COLUMN((premise)->member) COLUMN((premise)->held) COLUMN((premise)->encloses) COLUMN((premise)->is_undone)
// clang-format on

enum {
  SPEAKER_ENTITY,
  SPEAKER_NUMBERS,
  SPEAKER_OFFER_IS_VOID = SPEAKER_NUMBERS + COLUMN_COUNT(SPEAKER_COLUMNS),
  SPEAKER_MORE_NUMBERS,
  SPEAKER_ITEMS = SPEAKER_MORE_NUMBERS + COLUMN_COUNT(MORE_SPEAKER_COLUMNS),
};

enum {
  PLAY_NUMBERS = FIRING_COLUMNS,
  PLAY_CAST = PLAY_NUMBERS + COLUMN_COUNT(PLAY_COLUMNS),
  PLAY_OFFERED,     // the names of choices
  PLAY_HOLDS_OFFER, // also true where an edit has emptied it, until it is made anew
  PLAY_BOOKMARK,    // a list that begins with the fingerprint of its instruction
  PLAY_NUMBERED,    // the names of choices
  PLAY_IS_OWNED,
  PLAY_FRAMES, // its callers, and then where it is
  PLAY_TRAIL,  // reaction, instruction and outcome of each decision
  PLAY_DECISIONS,
  PLAY_MORE_NUMBERS,
  PLAY_DONE = PLAY_MORE_NUMBERS + COLUMN_COUNT(MORE_PLAY_COLUMNS), // frames
  PLAY_OWED,
  PLAY_QUESTIONS,
  PLAY_PREMISES, // of each, its frame and then its columns
  PLAY_STAKES_NUMBERS,
  PLAY_ITEMS = PLAY_STAKES_NUMBERS + COLUMN_COUNT(STAKES_COLUMNS),
};

enum { FRAME_AT = FIRING_COLUMNS, FRAME_FINGERPRINT, FRAME_ITEMS };
