// Says which things of an old world are which of an edited one, by their names and their `was`.
#pragma once
#include "server/world/world.h"

enum { UNPAIRED = -1 };

typedef struct Naming {
  const char *name;
  FormerNames was;
  bool is_numbered; // its name may pass to another thing, so only a `was` goes by it
} Naming;
typedef ARRAY(Naming) Namings;

typedef struct Pairing {
  Namings old; // the caller fills these two, and then calls pairing_begin
  Namings edited;
  int32_t *origins;    // for each new thing: the index of the old one, or UNPAIRED
  int32_t *successors; // the other way round
  Names old_by_name;
  ARRAY(uint32_t) newcomers; // the indices of the new things that no name has paired, in order
} Pairing;

// Nothing is paired yet.
void pairing_begin(Pairing *pairing);
void pairing_join(Pairing *pairing, uint32_t old, uint32_t edited);
// Pairs what is still free. A `was` that the old world has too has done its work, and is passed over. If the
// old world's `was` are not known, a name that is in both worlds stays with its thing.
void pairing_match_names(Pairing *pairing, bool knows_old_was);
// The index of the old thing of that name, or UNPAIRED.
int32_t pairing_find_old(const Pairing *pairing, const char *name);
// The new thing without an origin that this old one has most likely become, among those that `fits`; or NULL.
const char *pairing_guess(const Pairing *pairing, uint32_t old,
                          bool (*fits)(const void *context, uint32_t edited), const void *context);
void pairing_free(Pairing *pairing);
