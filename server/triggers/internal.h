// What the files of the triggers share.
//
// Whatever happens follows from the state and from what triggers_save keeps. Suspects and wake-ups only say
// where it is worth looking, and looking anywhere else changes nothing. That is why a restored session
// simply looks at everything once.
#pragma once

#include "server/triggers/thresholds.h"
#include "server/triggers/triggers.h"

enum { WORD_BITS = 64 };

// What the triggers remember of one entity.
typedef struct TriggerMemory {
  Notes notes;
  uint64_t truths[]; // the bit of each `when` that held when last looked at
} TriggerMemory;

// A reaction to something that happened, waiting for triggers_answer_cues.
typedef struct Cueing {
  Firing firing; // with the parameters that the cue gives
  bool first;    // of those for one entity and event
  bool checked;  // every parameter has its value, and `when` held
} Cueing;
typedef ARRAY(Cueing) Cueings;

struct Triggers {
  Suspects suspects;
  Entities newcomers; // to be looked at whole
  Cueings prompts;
  Thresholds thresholds;
  Reactions reactions;
  ARRAY(TriggerMemory *) memories; // by slot; NULL until needed
  const Responder *responder;
  uint32_t rounds; // of rules, in this tick
  Tick runaway;    // 1 + the last tick at which rules were cut short

  // Scratch.
  Firings edges;     // each `when` that has turned true and each `every` that is due, in order
  Suspects turned;   // the reactions that have edges
  Suspects watchers; // suspects that are not indexed
  Firings bindings;  // the edges of reactions that have no bit
  Numbers still_held;
  Numbers spare;
  Sleepers woken;
  Reads reads;
};

// triggers.c
TriggerMemory *memory_to_change(Triggers *triggers, const Record *record);

// firing.c
// A `when` is looked at again once its cooldown is over.
void firing_wake_when_cool(Sim *sim, Entity self, const Reaction *reaction, Tick until);

// edges.c
// Looks at the suspects, and fills `edges`.
void edges_find(Sim *sim);
// Whether `when` is true, and the cooldown has passed.
bool edges_holds(const Sim *sim, const Firing *firing, Reads *reads);
// Sets what the next look takes its `when` to have been.
void edges_remember(Sim *sim, const Firing *firing, bool is_true);
bool edges_bit(const Triggers *triggers, const Record *record, const Reaction *reaction);
// After an edit, no `every` waits longer than its new interval.
void edges_shorten_intervals(Sim *sim);

// rounds.c
// Takes each `when` that holds, and is not `once`, to have fired already.
void rounds_assume_fired(Sim *sim);
