// Finds each text's unit in a file that may be older than the world. An id alone will not do, since a new
// line shifts the ids of those after it. So it goes from the surest sign to the weakest:
//
// 1. the same id, in a list that has not changed;
// 2. the same source in the same list, where equal lines are told apart by their neighbours;
// 3. the same source anywhere, as after a renaming;
// 4. for a text that was reworded, the unit that lies between its neighbours' units, or else has its id;
// 5. for a new text, the unit of another with the same source.
#include "server/load/translation/catalog.h"

enum { NO_UNIT = UINT32_MAX, MOST_COMPARED = 32, PAIR_BITS = 1024 };

// What a text and a unit can have in common.
typedef enum Sign {
  SIGN_ID,
  SIGN_LIST,
  SIGN_SOURCE,
  SIGN_BEFORE,
  SIGN_AFTER,
  SIGN_WHOLE_LIST,
  SIGN_COUNT
} Sign;

enum {
  BY_ID = 1 << SIGN_ID,
  BY_LIST = 1 << SIGN_LIST,
  BY_SOURCE = 1 << SIGN_SOURCE,
  BY_BEFORE = 1 << SIGN_BEFORE,
  BY_AFTER = 1 << SIGN_AFTER,
  BY_WHOLE_LIST = 1 << SIGN_WHOLE_LIST,
};

typedef struct Signs {
  uint64_t hashes[SIGN_COUNT]; // 0 for a neighbour that it lacks
} Signs;

typedef struct UnitPairing {
  Loader *loader;
  uint32_t language;
  const Xliff *file;
  Signs *of_texts;
  Signs *of_units;
  bool *is_taken;
  bool *has_rival; // another unit would fit as well, and is translated otherwise
  uint32_t *next;  // the next unit with the same key, in the index at hand
  Map first;       // from a key to 1 + its first unit
} UnitPairing;

static Signs signs_of(const char *id, const char *source) {
  return (Signs){{[SIGN_ID] = hash_string(id),
                  [SIGN_LIST] = hash_bytes(id, id_list_length(id)),
                  [SIGN_SOURCE] = hash_string(source)}};
}

static void add_neighbours(Signs *all, uint32_t count) {
  Map last = {0}; // from a list to 1 + its latest member
  for (uint32_t index = 0; index < count; index++) {
    uint64_t *own = all[index].hashes;
    uint64_t previous = map_get(&last, own[SIGN_LIST]);
    own[SIGN_WHOLE_LIST] = own[SIGN_SOURCE];
    if (previous) {
      uint64_t *before = all[previous - 1].hashes;
      before[SIGN_AFTER] = own[SIGN_SOURCE];
      own[SIGN_BEFORE] = before[SIGN_SOURCE];
      own[SIGN_WHOLE_LIST] = hash_combine(before[SIGN_WHOLE_LIST], own[SIGN_SOURCE]);
    }
    map_put(&last, own[SIGN_LIST], index + 1);
  }
  for (uint32_t index = 0; index < count; index++) {
    uint64_t *own = all[index].hashes;
    own[SIGN_WHOLE_LIST] = all[map_get(&last, own[SIGN_LIST]) - 1].hashes[SIGN_WHOLE_LIST];
  }
  map_free(&last);
}

static uint64_t key_of(const Signs *signs, uint32_t by) {
  uint64_t key = by;
  for (Sign sign = 0; sign < SIGN_COUNT; sign++)
    if (by >> sign & 1)
      key = hash_combine(key, signs->hashes[sign]);
  return key;
}

static Rendition *rendition_at(const UnitPairing *pairing, uint32_t text) {
  return &pairing->loader->catalog->texts.items[text].renditions[pairing->language];
}

static void take(UnitPairing *pairing, uint32_t text, uint32_t unit) {
  rendition_at(pairing, text)->unit = &pairing->file->units.items[unit];
  pairing->is_taken[unit] = true;
}

static void index_units(UnitPairing *pairing, uint32_t by, bool with_taken) {
  map_clear(&pairing->first);
  for (uint32_t index = pairing->file->units.count; index-- > 0;) {
    if (pairing->is_taken[index] && !with_taken)
      continue;
    uint64_t key = key_of(&pairing->of_units[index], by);
    pairing->next[index] = (uint32_t)map_get(&pairing->first, key) - 1;
    map_put(&pairing->first, key, index + 1);
  }
}

static uint32_t first_like(const UnitPairing *pairing, const Signs *signs, uint32_t by) {
  return (uint32_t)map_get(&pairing->first, key_of(signs, by)) - 1;
}

static void find_rivals(UnitPairing *pairing, uint32_t by) {
  const XliffUnit *units = pairing->file->units.items;
  index_units(pairing, by, false);
  for (uint32_t first = 0; first < pairing->file->units.count; first++) {
    if (pairing->is_taken[first] || first_like(pairing, &pairing->of_units[first], by) != first)
      continue;
    bool differ = false;
    for (uint32_t unit = pairing->next[first]; unit != NO_UNIT; unit = pairing->next[unit])
      differ |= strcmp(units[unit].target, units[first].target) != 0;
    for (uint32_t unit = first; unit != NO_UNIT; unit = pairing->next[unit])
      pairing->has_rival[unit] = differ;
  }
}

// It pairs `by` some signs, but only `sure` ones can rule a rival out.
static void pair_by(UnitPairing *pairing, uint32_t by, uint32_t sure) {
  find_rivals(pairing, sure);
  index_units(pairing, by, false);
  for (uint32_t text = 0; text < pairing->loader->catalog->texts.count && pairing->first.count; text++) {
    const Signs *signs = &pairing->of_texts[text];
    if (rendition_at(pairing, text)->unit || (by & BY_BEFORE && !signs->hashes[SIGN_BEFORE]))
      continue;
    uint32_t unit = first_like(pairing, signs, by);
    if (unit == NO_UNIT)
      continue;
    take(pairing, text, unit);
    rendition_at(pairing, text)->is_guess = pairing->has_rival[unit];
    map_put(&pairing->first, key_of(signs, by), (uint32_t)(pairing->next[unit] + 1));
  }
}

// A line takes its meaning from the one before it, so the one after it is only a hint.
static void pair_equals(UnitPairing *pairing, uint32_t by) {
  pair_by(pairing, by | BY_BEFORE | BY_AFTER, by | BY_BEFORE | BY_AFTER);
  pair_by(pairing, by | BY_BEFORE, by | BY_BEFORE);
  pair_by(pairing, by | BY_AFTER, by);
  pair_by(pairing, by, by);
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
  return pairing->of_texts[index].hashes[SIGN_LIST];
}

// The unit of this list that follows that of the text before.
static uint32_t first_candidate(const UnitPairing *pairing, uint32_t text) {
  const XliffUnit *before = text ? rendition_at(pairing, text - 1)->unit : NULL;
  ptrdiff_t index = before ? before - pairing->file->units.items : 0;
  if (before && pairing->of_units[index].hashes[SIGN_LIST] == list_of_text(pairing, text))
    return pairing->next[index];
  return first_like(pairing, &pairing->of_texts[text], BY_LIST);
}

static void pair_reworded(UnitPairing *pairing) {
  uint32_t count = pairing->loader->catalog->texts.count;
  UnitIndexes units = {0};
  index_units(pairing, BY_LIST, true);
  for (uint32_t text = 0, end; text < count; text = end) {
    end = text + 1;
    if (rendition_at(pairing, text)->unit)
      continue;
    uint64_t list = list_of_text(pairing, text);
    while (end < count && !rendition_at(pairing, end)->unit && list_of_text(pairing, end) == list)
      end++;
    units.count = 0;
    for (uint32_t unit = first_candidate(pairing, text); unit != NO_UNIT && !pairing->is_taken[unit];
         unit = pairing->next[unit])
      ARRAY_PUSH(units, unit);
    pair_runs(pairing, text, end, &units);
  }
  ARRAY_FREE(units);
}

static bool is_new(UnitPairing *pairing, uint32_t text) {
  const Rendition *rendition = rendition_at(pairing, text);
  const XliffUnit *unit = rendition->unit;
  if (unit &&
      (*unit->target || strcmp(unit->source, pairing->loader->catalog->texts.items[text].source) == 0))
    return false;
  return rendition->node && !rendition->is_apart && !*catalog_text_of(pairing->loader, rendition->node);
}

// The engine's phrases have a syntax of their own, so they neither lend nor borrow.
static void lend_to_new(UnitPairing *pairing) {
  map_clear(&pairing->first);
  for (uint32_t index = pairing->file->units.count; index-- > 0;) {
    const XliffUnit *unit = &pairing->file->units.items[index];
    if (*unit->target && strncmp(unit->id, "phrases/", strlen("phrases/")) != 0)
      map_put(&pairing->first, key_of(&pairing->of_units[index], BY_SOURCE), index + 1);
  }
  const Catalog *catalog = pairing->loader->catalog;
  for (uint32_t text = 0; text < catalog->texts.count; text++) {
    if (catalog->texts.items[text].sort == TEXT_PHRASE || !is_new(pairing, text))
      continue;
    uint32_t unit = first_like(pairing, &pairing->of_texts[text], BY_SOURCE);
    if (unit == NO_UNIT)
      continue;
    take(pairing, text, unit);
    rendition_at(pairing, text)->is_guess = true;
  }
}

void pair_units(Loader *loader, uint32_t language) {
  const Catalog *catalog = loader->catalog;
  const Xliff *file = catalog->files[language];
  UnitPairing pairing = {loader,
                         language,
                         file,
                         .of_texts = NEW_ARRAY(Signs, catalog->texts.count + 1),
                         .of_units = NEW_ARRAY(Signs, file->units.count + 1),
                         .is_taken = NEW_ARRAY(bool, file->units.count + 1),
                         .has_rival = NEW_ARRAY(bool, file->units.count + 1),
                         .next = NEW_ARRAY(uint32_t, file->units.count + 1)};
  for (uint32_t i = 0; i < catalog->texts.count; i++)
    pairing.of_texts[i] = signs_of(catalog->texts.items[i].id, catalog->texts.items[i].source);
  for (uint32_t i = 0; i < file->units.count; i++)
    pairing.of_units[i] = signs_of(file->units.items[i].id, file->units.items[i].source);
  add_neighbours(pairing.of_texts, catalog->texts.count);
  add_neighbours(pairing.of_units, file->units.count);
  pair_by(&pairing, BY_ID | BY_SOURCE | BY_WHOLE_LIST, BY_ID | BY_SOURCE);
  pair_equals(&pairing, BY_LIST | BY_SOURCE);
  pair_equals(&pairing, BY_SOURCE);
  pair_reworded(&pairing);
  pair_by(&pairing, BY_ID, BY_ID);
  lend_to_new(&pairing);
  map_free(&pairing.first);
  free(pairing.of_texts);
  free(pairing.of_units);
  free(pairing.is_taken);
  free(pairing.has_rival);
  free(pairing.next);
}
