// Finds each text's unit in a file that may be older than the world. An id alone will not do, since a new
// line shifts the ids of those after it. So it goes from the surest sign to the weakest:
//
// 1. the same id and source;
// 2. the same source in the same list;
// 3. the same source anywhere, as after a renaming;
// 4. for a text that was reworded, the unit that lies between its neighbours' units, or else has its id.
#include "server/load/translation/catalog.h"

enum { NO_UNIT = UINT32_MAX, MOST_COMPARED = 32, PAIR_BITS = 1024 };

typedef struct UnitPairing {
  Loader *loader;
  uint32_t language;
  const Xliff *file;
  bool *is_taken;
  uint32_t *next; // the next unit with the same key, in the index at hand
  Map first;      // from a key to 1 + its first unit
} UnitPairing;

typedef uint64_t KeyOf(const char *id, const char *source);

static uint64_t list_key(const char *id, const char *source) {
  (void)source;
  return hash_bytes(id, id_list_length(id));
}

static uint64_t id_key(const char *id, const char *source) {
  (void)source;
  return hash_string(id);
}

static uint64_t source_key(const char *id, const char *source) {
  (void)id;
  return hash_string(source);
}

static uint64_t exact_key(const char *id, const char *source) {
  return hash_combine(hash_string(id), hash_string(source));
}

static uint64_t listed_source_key(const char *id, const char *source) {
  return hash_combine(list_key(id, source), hash_string(source));
}

static Rendition *rendition_at(const UnitPairing *pairing, uint32_t text) {
  return &pairing->loader->catalog->texts.items[text].renditions[pairing->language];
}

static void take(UnitPairing *pairing, uint32_t text, uint32_t unit) {
  rendition_at(pairing, text)->unit = &pairing->file->units.items[unit];
  pairing->is_taken[unit] = true;
}

static void index_units(UnitPairing *pairing, KeyOf *key_of, bool with_taken) {
  map_clear(&pairing->first);
  for (uint32_t index = pairing->file->units.count; index-- > 0;) {
    const XliffUnit *unit = &pairing->file->units.items[index];
    if (pairing->is_taken[index] && !with_taken)
      continue;
    uint64_t key = key_of(unit->id, unit->source);
    pairing->next[index] = (uint32_t)map_get(&pairing->first, key) - 1;
    map_put(&pairing->first, key, index + 1);
  }
}

static void pair_by(UnitPairing *pairing, KeyOf *key_of) {
  index_units(pairing, key_of, false);
  const Catalog *catalog = pairing->loader->catalog;
  for (uint32_t index = 0; index < catalog->texts.count && pairing->first.count; index++) {
    if (rendition_at(pairing, index)->unit)
      continue;
    uint64_t key = key_of(catalog->texts.items[index].id, catalog->texts.items[index].source);
    uint32_t unit = (uint32_t)map_get(&pairing->first, key) - 1;
    if (unit == NO_UNIT)
      continue;
    take(pairing, index, unit);
    map_put(&pairing->first, key, (uint32_t)(pairing->next[unit] + 1));
  }
}

typedef struct BytePairs {
  uint64_t bits[PAIR_BITS / 64];
} BytePairs;

static BytePairs byte_pairs(const char *text) {
  BytePairs pairs = {0};
  for (const unsigned char *at = (const unsigned char *)text; at[0] && at[1]; at++) {
    uint32_t bit = (at[0] * 131U + at[1]) % PAIR_BITS;
    pairs.bits[bit / 64] |= 1ULL << bit % 64;
  }
  return pairs;
}

// The Jaccard index of their pairs of neighbouring bytes, in thousandths.
static int likeness(const char *a, const char *b) {
  BytePairs left = byte_pairs(a);
  BytePairs right = byte_pairs(b);
  int shared = 0;
  int all = 1;
  for (size_t i = 0; i < LENGTH_OF(left.bits); i++) {
    shared += __builtin_popcountll(left.bits[i] & right.bits[i]);
    all += __builtin_popcountll(left.bits[i] | right.bits[i]);
  }
  return 1000 * shared / all;
}

typedef ARRAY(uint32_t) UnitIndexes;

// Pairs them in order. Whichever side has more gives up those that are least like the other side's.
static void pair_runs(UnitPairing *pairing, uint32_t text, uint32_t end, const UnitIndexes *units) {
  const CatalogText *texts = pairing->loader->catalog->texts.items;
  for (uint32_t unit = 0; text < end && unit < units->count; text++, unit++) {
    uint32_t texts_left = end - text;
    uint32_t units_left = units->count - unit;
    bool skips_texts = texts_left > units_left;
    uint32_t spare = LESSER(skips_texts ? texts_left - units_left : units_left - texts_left, MOST_COMPARED);
    uint32_t skipped = 0;
    int best = -1;
    for (uint32_t skip = 0; spare && skip <= spare; skip++) {
      int score = likeness(texts[text + (skips_texts ? skip : 0)].source,
                           pairing->file->units.items[units->items[unit + (skips_texts ? 0 : skip)]].source);
      skipped = score > best ? skip : skipped;
      best = GREATER(best, score);
    }
    *(skips_texts ? &text : &unit) += skipped;
    take(pairing, text, units->items[unit]);
  }
}

static uint64_t list_of_text(const UnitPairing *pairing, uint32_t index) {
  return list_key(pairing->loader->catalog->texts.items[index].id, NULL);
}

// The unit of this list that follows that of the text before.
static uint32_t first_candidate(const UnitPairing *pairing, uint32_t text, uint64_t list) {
  const XliffUnit *before = text ? rendition_at(pairing, text - 1)->unit : NULL;
  if (before && list_key(before->id, NULL) == list)
    return pairing->next[before - pairing->file->units.items];
  return (uint32_t)map_get(&pairing->first, list) - 1;
}

static void pair_reworded(UnitPairing *pairing) {
  uint32_t count = pairing->loader->catalog->texts.count;
  UnitIndexes units = {0};
  index_units(pairing, list_key, true);
  for (uint32_t text = 0, end; text < count; text = end) {
    end = text + 1;
    if (rendition_at(pairing, text)->unit)
      continue;
    uint64_t list = list_of_text(pairing, text);
    while (end < count && !rendition_at(pairing, end)->unit && list_of_text(pairing, end) == list)
      end++;
    units.count = 0;
    for (uint32_t unit = first_candidate(pairing, text, list); unit != NO_UNIT && !pairing->is_taken[unit];
         unit = pairing->next[unit])
      ARRAY_PUSH(units, unit);
    pair_runs(pairing, text, end, &units);
  }
  ARRAY_FREE(units);
}

void pair_units(Loader *loader, uint32_t language) {
  const Xliff *file = loader->catalog->files[language];
  UnitPairing pairing = {loader, language, file, NEW_ARRAY(bool, file->units.count + 1),
                         .next = NEW_ARRAY(uint32_t, file->units.count + 1)};
  pair_by(&pairing, exact_key);
  pair_by(&pairing, listed_source_key);
  pair_by(&pairing, source_key);
  pair_reworded(&pairing);
  pair_by(&pairing, id_key);
  map_free(&pairing.first);
  free(pairing.is_taken);
  free(pairing.next);
}
