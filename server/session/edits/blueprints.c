// Says which entity of the old files is which of the edited ones: by Tiled's id, by name, by place, and at
// last by taking one that has left the map here and one that has come to it there for the same.
#include "server/session/edits/carry.h"

// A kind with more pairs of entities than this to choose from has been drawn anew, and not moved.
enum { MAX_PAIRS_TO_WEIGH = 1 << 24 };

typedef struct Candidate {
  uint64_t key; // only those with the same one can be paired
  uint32_t index;
  Value tile;
} Candidate;
typedef ARRAY(Candidate) Candidates;
typedef LIST(Candidate) CandidateRun;

typedef enum Clue { CLUE_OBJECT, CLUE_TILE, CLUE_SYMBOL, CLUE_KIND } Clue;

static void list_names(const Carry *carry, const World *world, Namings *out) {
  EACH(entity, world->entities)
    ARRAY_PUSH(*out, (Naming){entity->name, entity->was,
                              entity->placement.is_numbered && carry->renames->knows_old_files});
}

// 0 if the clue says nothing of it. Objects with ids are never taken to have moved.
static uint64_t key_of(Clue clue, Placement placement, const Kind *kind, Value tile) {
  uint64_t family = kind->lineage[LESSER(kind->depth, 1)]->index;
  if (clue == CLUE_OBJECT)
    return placement.object ? hash_combine(family, placement.object) : 0;
  if (clue == CLUE_TILE)
    return tile ? hash_combine(family, (uint32_t)tile) : 0;
  if (!placement.is_made || placement.object)
    return 0;
  return hash_combine(kind->index, clue == CLUE_SYMBOL ? placement.symbol : 0);
}

static int compare_candidates(const void *left, const void *right) {
  const Candidate *a = left;
  const Candidate *b = right;
  return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->index, b->index);
}

static Candidates list_candidates(const Carry *carry, Clue clue, bool is_old) {
  const World *world = is_old ? carry->old_world : carry->world;
  const int32_t *partners = is_old ? carry->entities.successors : carry->entities.origins;
  Candidates candidates = {0};
  for (uint32_t index = 0; index < world->entities.count; index++) {
    const Blueprint *entity = &world->entities.items[index];
    const Kind *kind = is_old ? renamed_kind(carry->renames, entity->kind) : entity->kind;
    Value tile = entity->placement.position;
    if (partners[index] != UNPAIRED || !tile || !kind)
      continue;
    uint64_t key =
        key_of(clue, entity->placement, kind, is_old ? aligned_tile(&carry->alignment, tile) : tile);
    if (key)
      ARRAY_PUSH(candidates,
                 (Candidate){key, index, is_old ? aligned_neighbour(&carry->alignment, tile) : tile});
  }
  ARRAY_SORT(candidates, compare_candidates);
  return candidates;
}

static int64_t distance_apart(const Candidate *a, const Candidate *b) {
  return abs(position_x(a->tile) - position_x(b->tile)) + abs(position_y(a->tile) - position_y(b->tile));
}

static bool have_moved_together(CandidateRun old, CandidateRun edited) {
  if (old.count != edited.count)
    return false;
  for (uint32_t i = 1; i < old.count; i++)
    if (edited.items[i].tile - old.items[i].tile != edited.items[0].tile - old.items[0].tile)
      return false;
  return true;
}

// An entity with a name of its own in both worlds needs a `was`, even if it stands where the other stood.
static void join(Carry *carry, const Candidate *old, const Candidate *edited) {
  if (carry->old_world->entities.items[old->index].placement.is_made ||
      carry->world->entities.items[edited->index].placement.is_made)
    pairing_join(&carry->entities, old->index, edited->index);
}

static const Candidate *nearest_free(const Candidate *from, CandidateRun others, const int32_t *partners) {
  const Candidate *nearest = NULL;
  EACH(other, others)
    if (partners[other->index] == UNPAIRED &&
        (!nearest || distance_apart(from, other) < distance_apart(from, nearest)))
      nearest = other;
  return nearest;
}

static void pair_runs(Carry *carry, CandidateRun old, CandidateRun edited) {
  if (have_moved_together(old, edited)) {
    for (uint32_t i = 0; i < old.count; i++)
      join(carry, &old.items[i], &edited.items[i]);
  } else if ((uint64_t)old.count * edited.count > MAX_PAIRS_TO_WEIGH) {
    return;
  } else if (old.count <= edited.count) {
    EACH(candidate, old)
      join(carry, candidate, nearest_free(candidate, edited, carry->entities.origins));
  } else {
    EACH(candidate, edited)
      join(carry, nearest_free(candidate, old, carry->entities.successors), candidate);
  }
}

// Those with the key, from `*next` on.
static CandidateRun take_run(const Candidates *candidates, uint32_t *next, uint64_t key) {
  while (*next < candidates->count && candidates->items[*next].key < key)
    ++*next;
  uint32_t first = *next;
  while (*next < candidates->count && candidates->items[*next].key == key)
    ++*next;
  return (CandidateRun){candidates->items + first, *next - first};
}

static void match_by(Carry *carry, Clue clue) {
  Candidates old = list_candidates(carry, clue, true);
  Candidates edited = list_candidates(carry, clue, false);
  for (uint32_t next_old = 0, next_edited = 0; next_old < old.count && edited.count;) {
    uint64_t key = old.items[next_old].key;
    CandidateRun run = take_run(&old, &next_old, key);
    pair_runs(carry, run, take_run(&edited, &next_edited, key));
  }
  ARRAY_FREE(old);
  ARRAY_FREE(edited);
}

void match_blueprints(Carry *carry) {
  Pairing *entities = &carry->entities;
  list_names(carry, carry->old_world, &entities->old);
  list_names(carry, carry->world, &entities->edited);
  pairing_begin(entities);
  match_by(carry, CLUE_OBJECT);
  pairing_match_names(entities, carry->renames->knows_old_files);
  match_by(carry, CLUE_TILE);
  match_by(carry, CLUE_SYMBOL);
  match_by(carry, CLUE_KIND);
}
