// What a dialogue does, whether it was written in YAML, RON or Yarn: a list of a few sorts of instruction.
#pragma once
#include "server/lang/effects.h"

typedef struct Dialogue Dialogue;
typedef LIST(const Dialogue *const) Sequels;
typedef LIST(const char *const) Tags; // Yarn's hashtags, without the `#`

// An answer that a player can give, or a member of one of Yarn's groups.
typedef struct Choice {
  const char *name;
  const Prose *text;
  Tags tags;
  Conditions when;
  bool once; // `fire: once`. Yarn's `once` is a condition and an effect
  Effects effects;
  uint32_t target;     // the instruction that follows it
  uint32_t complexity; // of a member: how many conditions it has
  Value seen_key;      // of a member: its key in FIELD_PLAYED, for how often it was picked
  Place place;
} Choice;
typedef LIST(const Choice) Choices;

typedef enum Opcode {
  OPCODE_LINE,    // says `line`
  OPCODE_OFFER,   // lets a player pick one of `choices`; goes to `target` if none is available
  OPCODE_SELECT,  // the same, but the world's saliency picks
  OPCODE_BRANCH,  // goes to `target` unless `conditions` hold
  OPCODE_GOTO,    // `target`
  OPCODE_EFFECTS, // `effects`
  OPCODE_COMMAND, // sends `command` to the game
  OPCODE_WAIT,    // for `value` seconds
  OPCODE_JUMP,   // leaves this dialogue and its callers for `destination`, or else the one that `value` names
  OPCODE_CALL,   // likewise, but comes back
  OPCODE_RETURN, // to the caller; without one, it is the end
  OPCODE_END,    // after which the first of `sequels` that fits is fired
} Opcode;

typedef struct Instruction {
  Opcode opcode;
  bool from_yarn; // its text has markup, and its choices are looked at only once
  bool can_fail;  // its effects call one of Yarn's functions
  uint32_t target;
  // Hashes by which it is known again after an edit: of what it says or does, and of the choice or the
  // condition that it stands under.
  uint32_t fingerprint;
  uint32_t block;
  Place place;
  union {
    uint32_t line; // an index into the dialogue's
    Choices choices;
    Conditions conditions;
    Effects effects;
    struct {
      Template command;
      Tags tags;
    };
    struct {
      const Dialogue *destination;
      const Expr *value;
    };
    Sequels sequels;
  };
} Instruction;
typedef LIST(const Instruction) Instructions;

static inline bool instruction_has_choices(const Instruction *instruction) {
  return instruction->opcode == OPCODE_OFFER || instruction->opcode == OPCODE_SELECT;
}
