// How the story is laid out in a keyframe: a map of
//   turns, runaway: numbers
//   truths:  [entity, [reaction, …], …]
//   minds:   [[MindColumn…], …]
//   plays:   [[PlayColumn…], …]
//   prompts: [[PromptColumn…], …]
//   labels:  what the numbers of reactions above stand for
// Rows may gain columns at their ends.
#pragma once

typedef enum MindColumn {
  MIND_ENTITY,
  MIND_PARTNER,
  MIND_SILENT_AT,
  MIND_HEARS_UNTIL,
  MIND_OFFER_IS_VOID,
  MIND_NOTES, // [heading, [key, value, …], …]
  MIND_COLUMNS,
} MindColumn;

// Plays and prompts both begin with these.
typedef enum FiringColumn { FIRING_REACTION, FIRING_SELF, FIRING_ARGUMENTS, FIRING_COLUMNS } FiringColumn;

typedef enum PromptColumn { PROMPT_FIRST = FIRING_COLUMNS, PROMPT_CHECKED, PROMPT_COLUMNS } PromptColumn;

typedef enum PlayColumn {
  PLAY_LISTENER = FIRING_COLUMNS,
  PLAY_ADDRESSEE,
  PLAY_PRIORITY,
  PLAY_TURN,
  PLAY_FOLLOWS,
  PLAY_OCCASION,
  PLAY_FIRST_CHANCE,
  PLAY_BEAT,
  PLAY_LINE,
  PLAY_SPAN,
  PLAY_BEGAN,
  PLAY_SPREAD,
  PLAY_UNTIL_MET,
  PLAY_CHOOSER,
  PLAY_DISMISSED,
  PLAY_CAST,
  PLAY_OFFERED,     // the names of choices
  PLAY_HOLDS_OFFER, // also true where an edit has emptied it, until it is made anew
  PLAY_BOOKMARK,
  PLAY_COLUMNS,
} PlayColumn;
