// Which entities conceal, are opaque or are unaware. These are expressions that every look would have to work
// out, so their values are kept, and worked out again when what they read has changed.
#pragma once
#include "server/sim/wakeups.h"

typedef enum Sense { SENSE_CONCEALS = 1, SENSE_OPAQUE = 2, SENSE_UNAWARE = 4 } Sense;

struct Senses {
  ARRAY(uint8_t) by_slot; // Sense bits
  Terrain terrain;        // the map for sight: tiles with something opaque are walls too
  bool has_opaque;
  bool has_hosts_sight;
  Sleepers woken;
  Reads reads;
};

// The entity's Sense bits, as the view has them.
uint32_t senses_believed(const View *view, const Record *record, Reads *reads);

static inline bool senses_vary(const Traits *traits) {
  return (traits->conceals && traits->conceals->op != EXPR_CONSTANT) ||
         (traits->opaque && traits->opaque->op != EXPR_CONSTANT) ||
         (traits->aware && traits->aware->op != EXPR_CONSTANT);
}

static inline uint32_t senses_of(const Sim *sim, const Record *record, Reads *reads) {
  if (reads && senses_vary(sim_traits(sim, record)))
    reads_add(reads, topic_of(CHANNEL_SENSES, record->id));
  return sim->senses->by_slot.items[record->slot];
}

// For an answer that depends on what is opaque between two tiles.
void senses_watch_line(const Sim *sim, Value from, Value to, Reads *reads);

void senses_open(Sim *sim);
void senses_close(Sim *sim);
void senses_notice(Sim *sim, const Record *record, const Change *change);
void senses_moved(Sim *sim, const Record *record, Value from, Value to);
// Called whenever writing pauses. Cheap if nothing is to do.
void senses_settle(Sim *sim);
// Works everything out anew, and wakes nobody.
void senses_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
