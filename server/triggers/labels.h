// Firings in a keyframe. A reaction is saved as a number in a list of labels, such as "rule greet", so that
// it can be found again under an edited world.
#pragma once

#include "server/sim/columns.h"
#include "server/sim/earlier.h"
#include "server/triggers/reactions.h"

// The columns with which a saved firing's row begins.
enum { FIRING_REACTION, FIRING_SELF, FIRING_ARGUMENTS, FIRING_COLUMNS };

typedef struct LabelWriter {
  const Sim *sim;
  uint32_t *numbers; // by reaction: 1 + its place in `labels`, or 0
  PackedRows labels;
} LabelWriter;

LabelWriter labels_begin(const Sim *sim);
void labels_save_reaction(LabelWriter *writer, Buffer *out, const Reaction *reaction);
void labels_save_firing(LabelWriter *writer, Buffer *out, const Firing *firing);
// Appends the list to a map, under "labels", and frees the writer.
void labels_finish(LabelWriter *writer, Buffer *out);

typedef struct LabelReader {
  const Sim *sim;
  const Earlier *earlier;
  ReactionList reactions;            // by number; NULL for those that the world no longer has
  ARRAY(const Definition *) origins; // likewise: what they were before an edit, if that is known
} LabelReader;

// From a map that has "labels".
LabelReader labels_read(const Sim *sim, const Packed *saved, const Earlier *earlier);
// NULL if it is gone.
const Reaction *labels_reaction(const LabelReader *reader, const Packed *row, uint32_t column);
// False if its reaction is gone. A parameter that is new, or whose value no longer fits, is none.
bool labels_restore_firing(const LabelReader *reader, const Packed *row, Firing *firing);
void labels_free(LabelReader *reader);
