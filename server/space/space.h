// The map: who stands where, influence, and walking.
#pragma once
#include "server/sim/earlier.h"
#include "server/sim/wakeups.h"
#include "server/space/grid.h"
#include "server/space/topics.h"

// Questions, safe to ask from workers. Each adds what its answer depends on to `reads`, which may be NULL.
// Where it or its carrier stands, or NONE, as for an absent player: in a session, or in any state.
Value space_tile_of(const Sim *sim, Entity entity, Reads *reads);
Value space_locate(const State *state, Entity entity, Reads *reads);
// The tile that the actor takes the target to be on. Here and below, a walker goes by its beliefs.
Value space_aim(const Sim *sim, Entity actor, Destination target, Reads *reads);
// Everything that is on the map, to sweep over.
const Grid *space_grid(const Sim *sim);
// Watches for any of that kind to come, go or move within the radius.
void reads_add_members(Scope *scope, const Kind *kind, Value from, int32_t radius);
Value space_influence(const Sim *sim, uint32_t layer, Value position, Reads *reads);
bool space_occupied(const Sim *sim, const Kind *kind, Value position, Reads *reads);
bool space_blocked(const Sim *sim, Value position, Reads *reads);
// The closest empty walkable tile, or NONE.
Value space_near(const Sim *sim, Value position);

// Before an absent player returns: if something solid now stands on their tile, moves them to the closest
// free one.
void space_find_room(Sim *sim, Entity player);

// A rectangle of tiles.
typedef struct Area {
  int32_t x;
  int32_t y;
  int32_t width;
  int32_t height;
} Area;

// Copies a layer's values for an area, row by row. Those off the map are 0.
void space_read_layer(const Sim *sim, uint32_t layer, Area area, int32_t *out);
// The same for a state of that world which no Sim holds, such as a recording's. Visits every emitter.
void space_compute_layer(const World *world, const State *state, uint32_t layer, Area area, int32_t *out);

// Makes those values what the entities that can be seen would give, were they what they are seen as. With the
// Sim that holds the state, which may be NULL, it visits only what is around the area.
void space_censor_layer(const World *world, const State *state, const Sim *sim, uint32_t layer, Area area,
                        int32_t *values);

// The truth's `nearest`; see View.
Entity space_nearest(Scope *scope, NearestQuery query);
// For another view's: the query with the bound that its filter sets, and a search that tries every member.
NearestQuery space_bound_nearest(Scope *scope, NearestQuery query);
Entity space_nearest_of_all(const Scope *outer, NearestQuery query);
// Whether self can reach it, and nobody else has claimed it.
bool space_can_use(Scope *scope, Entity entity);
// How far from self the variable can be if the condition is to hold, by bounds that read none of `unbound`.
// Without a scope, only constant bounds count.
Value space_reach(Scope *scope, const Expr *condition, uint32_t variable, uint32_t unbound);

typedef enum Journey { JOURNEY_UNDER_WAY, JOURNEY_ARRIVED, JOURNEY_NO_WAY } Journey;

// Whether the actor is at most `reach` tiles from the target, with no wall between. A reach of 0 means next
// to an entity, and on a position, or next to it if something solid is there. Two that are both off the map
// are within reach.
bool space_within_reach(const Sim *sim, Entity actor, Destination target, Value reach, Reads *reads);
bool space_truly_within_reach(const Sim *sim, Entity actor, Destination target, Value reach);
// Turns the actor towards the target, if it has a `facing`.
void space_face(Sim *sim, Entity actor, Destination target);
// The truth's `way`; see View.
Way space_way(const Sim *sim, const WayQuery *query, Entities *obstacles, Reads *reads);

// Whether the host that owns the space has said that there is no way.
bool space_host_bars(const Sim *sim, Entity actor, Destination target, Reads *reads);
// The tile beside an open door from which that way is shortest. NONE if it is no open door, or there is no
// way.
Value space_doorstep(const Sim *sim, Entity door, WayQuery onward);

// Starts walking until within reach. When a journey that is under way ends, the actor is woken in
// INBOX_ACTIONS with tag 0.
Journey space_go(Sim *sim, Entity actor, Destination target, Value reach);
// After arriving: keeps the actor within reach of that target until space_halt or space_go. The journey stays
// JOURNEY_ARRIVED, and nobody is woken.
void space_follow(Sim *sim, Entity actor);
// Whether it was pushed while it kept within reach, and is not back yet.
bool space_is_displaced(const Sim *sim, Entity actor);
Journey space_journey(const Sim *sim, Entity actor);
void space_halt(Sim *sim, Entity actor);
// An actor that has nothing to do roams, if its kind does. None does until this is called.
void space_set_idle(Sim *sim, Entity actor, bool idle);
// Whether it is on a map of tiles, where a player walks by the compass.
static inline bool space_has_compass(const Sim *sim, Entity actor) {
  return terrain_is_map(&sim->world->schema->terrain) && space_tile_of(sim, actor, NULL);
}

// A player's step to a neighbouring tile. Returns the ticks that it takes, or -1 if the way is blocked.
Tick space_step(Sim *sim, Entity actor, int32_t dx, int32_t dy);

// For authors. If something keeps the walker from the direct way, this appends a clause that says what, and
// returns what the walker does about it, such as `takes a detour on its way to`. Else NULL.
const char *space_explain_walk(Buffer *cause, const Sim *sim, Entity actor);
// For one whose kind roams: appends where to, such as `roams to the highest tile.enemy`.
void space_explain_roaming(Buffer *out, const Sim *sim, Entity actor);

// Hints that these are about to look for what is near them, or to set out or halt.
void space_prefetch_surroundings(const Sim *sim, const RecordBatch *actors);
void space_prefetch_movers(const Sim *sim, const RecordBatch *actors);

void space_prefetch_tile(const Sim *sim, const Record *record);

// Work done since space_new, for metrics and benchmarks.
typedef struct SpaceCounts {
  uint64_t steps;
  uint64_t paths;
  uint64_t tiles_searched;
} SpaceCounts;

SpaceCounts space_counts(const Sim *sim);

void space_open(Sim *sim);
void space_close(Sim *sim);
// Between these two, many moves are cheaper: the layers of influence are stale, and nobody who watches the
// map is woken.
void space_hold(Sim *sim);
void space_catch_up(Sim *sim);
void space_scatter(Sim *sim);
void space_notice(Sim *sim, const Record *record, const Change *change);
void space_advance(Sim *sim);
void space_save(const Sim *sim, Buffer *out);
void space_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
void space_carry(Sim *sim, const Earlier *earlier);
