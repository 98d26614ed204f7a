// Writes patches, of which snapshots and deltas are made. docs/protocol.md gives the format.
#pragma once
#include "proto/wire/digest.h"
#include "proto/wire/lens.h"

typedef enum PatchPart {
  PART_TEXTS,
  PART_GONE,
  PART_ENTERED,
  PART_STEPS,
  PART_COLUMNS,
  PART_COUNT
} PatchPart;
// The start of an entry of PART_ENTERED. Its `sight` is an Acquaintance, or in a recording PASSED_THROUGH.
typedef enum EntryItem { ENTRY_GAP, ENTRY_ID, ENTRY_KIND, ENTRY_NAME, ENTRY_SIGHT, ENTRY_FIELDS } EntryItem;
#define PASSED_THROUGH UNKNOWN

// A step's direction is its place in the 3 by 3 tiles around the start, with the middle left out.
enum { DIRECTIONS = 8, MIDDLE_TILE = 4, NO_DIRECTION = DIRECTIONS };

// NO_DIRECTION unless the change is a step to a neighbouring tile.
static inline uint32_t step_direction(const State *state, const Change *cell) {
  uint32_t column = (uint32_t)(position_x(cell->after) - position_x(cell->before) + 1);
  uint32_t row = (uint32_t)(position_y(cell->after) - position_y(cell->before) + 1);
  if (cell->field != FIELD_POS || !cell->before || !cell->after || column > 2 || row > 2 ||
      terrain_is_hosts(&state->schema->terrain))
    return NO_DIRECTION;
  uint32_t tile = row * 3 + column;
  return tile - (tile > MIDDLE_TILE);
}

// A list that is being written, whose entries name slots in ascending order.
typedef struct GapList {
  Buffer items;
  uint32_t count;
  int32_t slot; // the latest
} GapList;

// A zeroed one is ready, and it can be used again and again.
typedef struct PatchWriter {
  const State *state;
  Lens lens;
  GapList gone;
  GapList entered;
  GapList steps;
  ARRAY(GapList) columns;       // by field
  ARRAY(uint16_t) fields;       // whose columns are in use
  ARRAY(uint32_t) texts;        // twice the text, plus 1 where it stands for an image
  ARRAY(uint32_t) text_numbers; // by those; 0 until this patch uses it
  Changes disguised;            // what patch_shown_cells last gave
} PatchWriter;

// Then call the next four with slots, from 1, in ascending order.
void patch_begin(PatchWriter *writer, const State *state, Lens lens);
void patch_drop(PatchWriter *writer, int32_t slot);
void patch_enter(PatchWriter *writer, int32_t slot, const Record *record, Acquaintance sight);
void patch_change(PatchWriter *writer, int32_t slot, const Change *cell);
void patch_step(PatchWriter *writer, int32_t slot, uint32_t direction);
// The changes to pass to patch_change: for an entity in disguise, those of the kind that it is seen as.
CellChanges patch_shown_cells(PatchWriter *writer, const EntityChanges *touched);
bool patch_is_empty(const PatchWriter *writer);
void patch_end(PatchWriter *writer, Buffer *out);
void patch_writer_free(PatchWriter *writer);

// Which entities belong in a patch. A zeroed one takes all.
typedef struct Filter {
  // Whether the entity belongs now, or if `before` is given, whether it did before those changes.
  bool (*includes)(const void *context, const Record *record, const EntityChanges *before);
  const void *context;
} Filter;

// These two begin a patch that keeps each entity in the slot of its id.
void patch_snapshot(PatchWriter *writer, const State *state, Lens lens, Filter filter);
// An entity that the digest marks is sent whole again, unless the lens sees hidden things.
void patch_delta(PatchWriter *writer, const State *state, Lens lens, Filter filter, const Digest *digest);
