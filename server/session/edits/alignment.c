// Rows and columns are aligned apart from each other, as in a diff that only inserts: each line of the
// smaller map gets a line of the larger one, in order, so that their walls and entities are most alike. Where
// that leaves a choice, the map is taken to have grown or shrunk at its end. A map that keeps its size is not
// shifted.
#include "server/session/edits/alignment.h"

// What a row or column holds.
typedef struct Profile {
  uint32_t walls;
  uint32_t wall_runs;
  uint32_t entities;
  uint64_t kinds;  // the sum of their hashes
  uint64_t layout; // the same for all walls and entities, with their places
} Profile;

typedef struct Profiles {
  Profile *columns;
  Profile *rows;
} Profiles;

static void add_wall(Profile *profile, int32_t place, bool begins_run) {
  profile->walls++;
  profile->wall_runs += begins_run;
  profile->layout += hash_combine(0, (uint32_t)place);
}

static void add_entity(Profile *profile, int32_t place, const Kind *kind) {
  uint64_t hash = hash_string(kind->name);
  profile->entities++;
  profile->kinds += hash;
  profile->layout += hash_combine(hash, (uint32_t)place);
}

static Profiles profiles_of(const World *world, const Renames *renames) {
  const Terrain *terrain = &world->schema->terrain;
  Profiles profiles = {NEW_ARRAY(Profile, (size_t)terrain->width),
                       NEW_ARRAY(Profile, (size_t)terrain->height)};
  const uint8_t *wall = terrain->walls;
  for (int32_t y = 0; wall && y < terrain->height; y++)
    for (int32_t x = 0; x < terrain->width; x++, wall++)
      if (*wall) {
        add_wall(&profiles.rows[y], x, !x || !wall[-1]);
        add_wall(&profiles.columns[x], y, !y || !wall[-terrain->width]);
      }
  EACH(entity, world->entities) {
    Value tile = entity->placement.position;
    const Kind *kind = world == renames->old ? renamed_kind(renames, entity->kind) : entity->kind;
    if (!tile || !kind)
      continue;
    add_entity(&profiles.rows[position_y(tile)], position_x(tile), kind);
    add_entity(&profiles.columns[position_x(tile)], position_y(tile), kind);
  }
  return profiles;
}

static int64_t likeness(const Profile *a, const Profile *b) {
  int64_t shared = LESSER(a->entities, b->entities);
  int64_t score = (a->walls == b->walls) + (a->wall_runs == b->wall_runs) + 2 * shared;
  if (a->kinds == b->kinds)
    score += 1 + 2 * shared;
  return a->layout == b->layout ? score + 2 : score;
}

// For each of the fewer lines, how many of the others are passed over before it. The caller frees it.
static int32_t *find_shifts(const Profile *fewer, int32_t count, const Profile *more, int32_t extra) {
  size_t choices = (size_t)extra + 1;
  int64_t *best = NEW_ARRAY(int64_t, choices); // for the lines so far, with no shift above this one
  bool *improves = NEW_ARRAY(bool, (size_t)count *choices);
  for (int32_t line = 0; line < count; line++)
    for (int32_t shift = 0; shift <= extra; shift++) {
      int64_t score = best[shift] + likeness(&fewer[line], &more[line + shift]);
      bool is_best = !shift || score > best[shift - 1];
      improves[(size_t)line * choices + (size_t)shift] = is_best;
      best[shift] = is_best ? score : best[shift - 1];
    }
  int32_t *shifts = NEW_ARRAY(int32_t, (size_t)count);
  for (int32_t line = count - 1, shift = extra; line >= 0; line--) {
    while (!improves[(size_t)line * choices + (size_t)shift])
      shift--;
    shifts[line] = shift;
  }
  free(best);
  free(improves);
  return shifts;
}

static Counterpart *align(const Profile *old, int32_t old_count, const Profile *edited, int32_t count) {
  Counterpart *lines = NEW_ARRAY(Counterpart, (size_t)old_count);
  bool has_grown = count >= old_count;
  int32_t *shifts = has_grown ? find_shifts(old, old_count, edited, count - old_count)
                              : find_shifts(edited, count, old, old_count - count);
  for (int32_t line = 0, next = 0; line < old_count; line++) {
    if (has_grown)
      lines[line].index = line + shifts[line];
    else if (next < count && next + shifts[next] == line)
      lines[line].index = next++;
    else
      lines[line] = (Counterpart){GREATER(next - 1, 0), true};
  }
  free(shifts);
  return lines;
}

Alignment alignment_new(const Renames *renames) {
  const Terrain *old = &renames->old->schema->terrain;
  const Terrain *edited = &renames->edited->schema->terrain;
  if (terrain_is_hosts(old) && terrain_is_hosts(edited))
    return (Alignment){.old = &old->lattice, .edited = &edited->lattice};
  if (!terrain_is_map(old) || !terrain_is_map(edited))
    return (Alignment){0};
  Profiles before = profiles_of(renames->old, renames);
  Profiles after = profiles_of(renames->edited, renames);
  Alignment alignment = {align(before.columns, old->width, after.columns, edited->width),
                         align(before.rows, old->height, after.rows, edited->height), .width = old->width,
                         .height = old->height};
  free(before.columns);
  free(before.rows);
  free(after.columns);
  free(after.rows);
  return alignment;
}

void alignment_free(Alignment *alignment) {
  free(alignment->columns);
  free(alignment->rows);
}

Value aligned_neighbour(const Alignment *alignment, Value old) {
  if (alignment->old)
    return lattice_convert(alignment->old, alignment->edited, old);
  if (!old || position_x(old) >= alignment->width || position_y(old) >= alignment->height)
    return NONE;
  return position_at(alignment->columns[position_x(old)].index, alignment->rows[position_y(old)].index);
}

Value aligned_tile(const Alignment *alignment, Value old) {
  Value tile = aligned_neighbour(alignment, old);
  if (alignment->old)
    return tile;
  return tile && !alignment->columns[position_x(old)].is_gone && !alignment->rows[position_y(old)].is_gone
             ? tile
             : NONE;
}
