// What a way may lead through, and what that costs beside its length.
#pragma once
#include "server/space/internal.h"
#include "server/space/paths/tolled_flood.h"

enum {
  BARRED = -1,
  BARRIER_TOLL = 1,
};

// Searches go from both of these.
typedef enum End { FROM_ACTOR, FROM_TARGET, ENDS } End;

typedef enum SearchOutcome { SEARCH_FOUND, SEARCH_FAILED, SEARCH_UNFINISHED } SearchOutcome;

typedef struct Tolls Tolls;
struct Tolls {
  const Sim *sim;
  uint8_t obstacles; // that block
  // If set, it gives the toll of a tile that one of those blocks, or BARRED.
  int32_t (*passing)(const Tolls *tolls, Point point);
  const WayQuery *query;       // of a way for the planner
  const Expr *avoid;           // may be NULL
  const InfluenceLayer *layer; // if `avoid` is just that
  const Terrain *terrain;      // set with `avoid`
  uint32_t avoided_layers;     // if not 0, `avoid` knows a tile only by these
  bool are_fleeting;      // all that it avoids roams, and will be elsewhere by the time that it is reached
  bool crosses_districts; // at once, which leaves its waypoints far apart
  Scope scope;            // of `avoid`, unless that is just a layer
};

// Those of a walker, or with NULL of nobody in particular.
void tolls_init(Tolls *tolls, const Sim *sim, const Record *walker);
// A bit for each layer that `avoid` reads, or 0 if it knows anything else about a tile.
uint32_t layers_avoided(const Traits *traits);
// A bit for each layer into which something emits that does not roam.
uint32_t lasting_layers(const World *world);
// Fills in the toll of entering each of a cluster's tiles, unless it returns false for having none. Adds to
// `*work`.
bool tolls_of_cluster(Tolls *tolls, Point corner, const Mask *open, TileTolls *out, uint32_t *work);

static inline bool is_just_a_layer(const Expr *avoid) {
  return avoid->op == EXPR_INFLUENCE && avoid->a->op == EXPR_VARIABLE;
}

// What `avoid` makes a tile cost extra, in tiles.
static inline int32_t toll_at(Tolls *tolls, Point point) {
  if (!tolls->avoid)
    return 0;
  Value toll;
  if (tolls->layer) {
    toll = layer_value(tolls->layer, tile_index(tolls->terrain, point));
  } else {
    tolls->scope.variables[TILE_VARIABLE] = position_of(point);
    tolls->scope.salt = (uint32_t)position_of(point);
    toll = evaluate(&tolls->scope, tolls->avoid);
  }
  return toll_of_value(toll);
}

// A search that has a way of this cost ends once no other can cost less than the result. Among tolls, proving
// that a way is the very cheapest would take far longer than finding it.
static inline int64_t good_enough(const Tolls *tolls, int64_t cost) {
  enum { SLACK = 8 };
  return tolls->avoid && cost < ENDLESS_COST ? cost - cost / SLACK : cost;
}
