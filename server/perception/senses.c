#include "server/perception/senses.h"

#include "server/sim/system.h"
#include "server/space/space.h"

enum { CHANNEL_SCREENS = CHANNEL_SENSES + 1 }; // of a square: something opaque came or went

void senses_open(Sim *sim) {
  const World *world = sim->world;
  Senses *senses = sim->senses = NEW(Senses);
  const Terrain *ground = &world->schema->terrain;
  senses->terrain = *ground;
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++) {
    senses->has_opaque |= world->traits[kind].opaque && ground->width;
    senses->has_hosts_sight |= world->traits[kind].in_sight != NULL;
  }
  if (!senses->has_opaque)
    return;
  size_t tiles = (size_t)ground->width * (size_t)ground->height;
  senses->terrain.walls = NEW_ARRAY(uint8_t, tiles);
  if (ground->walls)
    memcpy(senses->terrain.walls, ground->walls, tiles);
}

void senses_close(Sim *sim) {
  Senses *senses = sim->senses;
  if (senses->has_opaque)
    free(senses->terrain.walls);
  ARRAY_FREE(senses->by_slot);
  ARRAY_FREE(senses->woken);
  ARRAY_FREE(senses->reads);
  free(senses);
}

uint32_t senses_believed(const View *view, const Record *record, Reads *reads) {
  const Traits *traits = sim_traits(view->source, record);
  if (!traits->conceals && !traits->opaque && !traits->aware)
    return 0;
  Scope scope = scope_in(view, record->id, NULL, 0);
  scope.reads = reads;
  uint32_t bits = 0;
  if (traits->opaque && evaluate(&scope, traits->opaque))
    bits = SENSE_OPAQUE | SENSE_CONCEALS;
  else if (traits->conceals && evaluate(&scope, traits->conceals))
    bits = SENSE_CONCEALS;
  return traits->aware && !evaluate(&scope, traits->aware) ? bits | SENSE_UNAWARE : bits;
}

void senses_watch_line(const Sim *sim, Value from, Value to, Reads *reads) {
  const Terrain *terrain = &sim->senses->terrain;
  if (reads && sim->senses->has_opaque)
    reads_add_box(reads, CHANNEL_SCREENS, SQUARE_BITS,
                  box_union(box_around(terrain, from, 0), box_around(terrain, to, 0)));
}

// Tells whether that has changed.
static bool screen_tile(Sim *sim, Value tile) {
  Senses *senses = sim->senses;
  const Terrain *ground = &sim->world->schema->terrain;
  size_t index = (size_t)position_y(tile) * (size_t)ground->width + (size_t)position_x(tile);
  bool blocks = ground->walls && ground->walls[index];
  EACH(spot, grid_cell(space_grid(sim), tile)->spots)
    blocks |= spot->tile == tile && spot->standing && senses->by_slot.items[spot->slot] & SENSE_OPAQUE;
  bool has_changed = blocks != (senses->terrain.walls[index] != 0);
  senses->terrain.walls[index] = blocks;
  return has_changed;
}

static void screen_and_tell(Sim *sim, Value tile) {
  if (!tile || !screen_tile(sim, tile))
    return;
  wakeups_announce(sim, square_topic(CHANNEL_SCREENS, SQUARE_BITS, tile));
  sim->everyone->screen_changed(sim, tile);
}

void senses_moved(Sim *sim, const Record *record, Value from, Value to) {
  if (!sim->senses->has_opaque || !(senses_of(sim, record, NULL) & SENSE_OPAQUE))
    return;
  screen_and_tell(sim, from);
  screen_and_tell(sim, to);
}

void senses_notice(Sim *sim, const Record *record, const Change *change) {
  if (change->type != CHANGE_ADD)
    return;
  Senses *senses = sim->senses;
  ARRAY_RESIZE(senses->by_slot, sim->state->slot_count);
  bool varies = senses_vary(sim_traits(sim, record));
  senses->by_slot.items[record->slot] = varies ? 0 : (uint8_t)senses_believed(&sim->truth, record, NULL);
  if (varies)
    wake_now(sim, INBOX_SENSES, (Sleeper){record->id, 0});
}

// Gives the bits that have changed.
static uint32_t review(Sim *sim, const Record *record) {
  Senses *senses = sim->senses;
  uint32_t before = senses->by_slot.items[record->slot];
  senses->reads.count = 0;
  uint32_t after = senses_believed(&sim->truth, record, &senses->reads);
  senses->by_slot.items[record->slot] = (uint8_t)after;
  wake_on(sim, INBOX_SENSES, (Sleeper){record->id, 0}, &senses->reads);
  return before ^ after;
}

void senses_settle(Sim *sim) {
  if (!wakeups_pending(sim, INBOX_SENSES))
    return;
  wakeups_take(sim, INBOX_SENSES, &sim->senses->woken);
  EACH(sleeper, sim->senses->woken) {
    const Record *record = state_record(sim->state, sleeper->owner);
    uint32_t changed = review(sim, record);
    if (changed & SENSE_OPAQUE)
      screen_and_tell(sim, space_tile_of(sim, record->id, NULL));
    if (!changed)
      continue;
    wakeups_announce(sim, topic_of(CHANNEL_SENSES, record->id));
    sim->everyone->senses_changed(sim, record);
  }
}

void senses_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  (void)saved, (void)earlier;
  const Schema *schema = sim->world->schema;
  EACH(kind, schema->kinds) {
    if (!senses_vary(&sim->world->traits[(*kind)->index]))
      continue;
    EACH_MEMBER(record, sim->state, *kind) {
      Value tile = space_tile_of(sim, record->id, NULL);
      if (record->kind == *kind && review(sim, record) & SENSE_OPAQUE && tile)
        screen_tile(sim, tile);
    }
  }
}
