#include "server/world/pairing.h"

#include "proto/base/spelling.h"

// A guess compares the spelling of so many new things, the nearest to the old one's place in the files.
enum { MOST_COMPARED = 400 };

static int32_t *unpaired_array(uint32_t count) {
  int32_t *array = NEW_ARRAY(int32_t, count);
  for (uint32_t i = 0; i < count; i++)
    array[i] = UNPAIRED;
  return array;
}

void pairing_begin(Pairing *pairing) {
  pairing->origins = unpaired_array(pairing->edited.count);
  pairing->successors = unpaired_array(pairing->old.count);
  EACH(old, pairing->old)
    names_put(&pairing->old_by_name, old->name, old);
}

void pairing_join(Pairing *pairing, uint32_t old, uint32_t edited) {
  pairing->successors[old] = (int32_t)edited;
  pairing->origins[edited] = (int32_t)old;
}

int32_t pairing_find_old(const Pairing *pairing, const char *name) {
  const Naming *old = names_get(&pairing->old_by_name, name);
  return old ? (int32_t)(old - pairing->old.items) : UNPAIRED;
}

static bool old_thing_was(const Pairing *pairing, const char *name, const char *former_name) {
  const Naming *old = names_get(&pairing->old_by_name, name);
  if (old)
    EACH(former, old->was)
      if (former->evidence != FORMER_GUESSED && strcmp(former->name, former_name) == 0)
        return true;
  return false;
}

// Whether the old world had made this renaming already, so that what has the name there is something else.
static bool is_applied(const Pairing *pairing, const Naming *thing, const FormerName *former) {
  if (old_thing_was(pairing, thing->name, former->name))
    return true;
  EACH(other, thing->was)
    if (other->evidence != FORMER_GUESSED && other->evidence >= former->evidence &&
        old_thing_was(pairing, other->name, former->name))
      return true;
  return false;
}

static bool is_free(const Pairing *pairing, int32_t old) {
  return old != UNPAIRED && pairing->successors[old] == UNPAIRED;
}

static void match_former_names(Pairing *pairing, Evidence evidence) {
  for (uint32_t edited = 0; edited < pairing->edited.count; edited++) {
    const Naming *thing = &pairing->edited.items[edited];
    EACH(former, thing->was) {
      if (former->evidence != evidence || pairing->origins[edited] != UNPAIRED)
        continue;
      int32_t old = pairing_find_old(pairing, former->name);
      if (is_free(pairing, old) && !is_applied(pairing, thing, former))
        pairing_join(pairing, (uint32_t)old, edited);
    }
  }
}

static void match_same_names(Pairing *pairing) {
  for (uint32_t edited = 0; edited < pairing->edited.count; edited++) {
    const Naming *thing = &pairing->edited.items[edited];
    if (thing->is_numbered || pairing->origins[edited] != UNPAIRED)
      continue;
    int32_t old = pairing_find_old(pairing, thing->name);
    if (is_free(pairing, old) && !pairing->old.items[old].is_numbered)
      pairing_join(pairing, (uint32_t)old, edited);
  }
}

void pairing_match_names(Pairing *pairing, bool knows_old_was) {
  if (!knows_old_was)
    match_same_names(pairing);
  match_former_names(pairing, FORMER_STATED);
  match_former_names(pairing, FORMER_BY_GROUP);
  match_same_names(pairing);
  match_former_names(pairing, FORMER_GUESSED);
  for (uint32_t edited = 0; edited < pairing->edited.count; edited++)
    if (pairing->origins[edited] == UNPAIRED && pairing->edited.items[edited].name)
      ARRAY_PUSH(pairing->newcomers, edited);
}

const char *pairing_guess(const Pairing *pairing, uint32_t old,
                          bool (*fits)(const void *context, uint32_t edited), const void *context) {
  Spelling spelling = {.typed = pairing->old.items[old].name};
  const char *closest = NULL;
  const uint32_t *newcomers = pairing->newcomers.items;
  uint32_t count = pairing->newcomers.count;
  ARRAY_RANK(after, pairing->newcomers, newcomer, *newcomer < old);
  uint32_t before = after;
  for (uint32_t compared = 0; compared < MOST_COMPARED && (before > 0 || after < count);) {
    bool looks_back = after == count || (before > 0 && old - newcomers[before - 1] <= newcomers[after] - old);
    uint32_t edited = looks_back ? newcomers[--before] : newcomers[after++];
    if (pairing->origins[edited] != UNPAIRED || (fits && !fits(context, edited)))
      continue;
    const char *name = pairing->edited.items[edited].name;
    closest = closest ? closest : name;
    spelling_offer(&spelling, name);
    compared++;
  }
  return spelling.nearest ? spelling.nearest : closest;
}

void pairing_free(Pairing *pairing) {
  ARRAY_FREE(pairing->old);
  ARRAY_FREE(pairing->edited);
  ARRAY_FREE(pairing->newcomers);
  free(pairing->origins);
  free(pairing->successors);
  names_free(&pairing->old_by_name);
}
