// The players' views, and how to find those that a change may concern.
//
// Each view has a dirty set. A change only adds entities to the sets of some views. The set is settled later,
// by asking afresh what that player knows of each entity in it. So a view depends on the state alone, and
// never on the order in which things changed.
#pragma once
#include "server/perception/audience.h"
#include "server/perception/perception.h"

typedef struct PlayerView {
  Circle circle; // of the viewpoint
  Viewpoint viewpoint;
  bool built;     // else it is in no list below, has no dirty set, and is made anew when next needed
  bool unsure;    // it is in that list
  Entities dirty; // may hold repeats
} PlayerView;
typedef ARRAY(PlayerView *) PlayerViews;

// How a view is found from a tile.
typedef enum SightRange {
  RANGE_NONE,
  RANGE_NEAR, // through the squares that it covers
  RANGE_FAR,  // covers too many for that
  RANGE_ALL,  // the whole map, with FIELD_SEES_ALL_MAP
} SightRange;

enum { VIEW_SQUARE_BITS = 4, FURTHEST_NEAR_SIGHT = 64 };

static inline bool is_near_sight(const Terrain *terrain, int32_t radius) {
  return radius <= FURTHEST_NEAR_SIGHT << terrain->fine_bits;
}

// Of a tile's x and y, those that lie within one of the `squares`.
static inline int view_square_bits(const Terrain *terrain) {
  return VIEW_SQUARE_BITS + terrain->fine_bits;
}

typedef ARRAY(const Field *) FieldList;

struct Perception {
  const Schema *schema;
  const Terrain *terrain;
  FieldList *references; // by kind: the fields through which a player may learn of another entity
  PlayerViews views;     // in order of the players' creation
  uint32_t built;        // how many of them are
  PlayerViews *squares;  // row by row; made when first needed
  PlayerViews far;
  PlayerViews all_seeing;
  PlayerViews unsure; // whose viewpoint may be out of date: not built, or with a sight that varies
  Entities nowhere;   // sorted: those that everyone knows by name
  Entities replaced;  // may have come to be nowhere, or ceased to
  Entities renamed;   // for perception_take_renamed
  bool lost_track;
  Witnesses witnesses;
};

// NULL if the entity is no player, or has been absent since before this tick.
PlayerView *view_of(const Perception *perception, Entity entity);
void view_add(Perception *perception, Entity player);
void view_remove(Perception *perception, Entity player);
void views_free(Perception *perception);

SightRange range_of(const Terrain *terrain, const Viewpoint *viewpoint);
void view_enlist(Perception *perception, PlayerView *view, Viewpoint viewpoint);
void view_delist(Perception *perception, PlayerView *view);
// For a built view, and a viewpoint of the same SightRange.
void view_relist(Perception *perception, PlayerView *view, Viewpoint viewpoint);
void view_mark_unsure(Perception *perception, PlayerView *view);

// Those of RANGE_NEAR that may cover the tile.
static inline const PlayerViews *views_near(const Perception *perception, Value tile) {
  static const PlayerViews none;
  if (!perception->squares || !tile)
    return &none;
  int bits = view_square_bits(perception->terrain);
  int32_t columns = (perception->terrain->width >> bits) + 1;
  return &perception->squares[(position_y(tile) >> bits) * columns + (position_x(tile) >> bits)];
}

// Visits, some more than once, at least those built views that see the entity or what is in it.
typedef void PlayerViewVisit(const Sim *sim, PlayerView *view, void *context);
void views_overlooking(const Sim *sim, const Record *record, PlayerViewVisit *visit, void *context);

// Marks as dirty the entity and all that it refers to; or that, and the same for all that it holds.
void view_dirty(const Sim *sim, PlayerView *view, const Record *record);
void view_dirty_with_contents(const Sim *sim, PlayerView *view, const Record *record);
// Takes in the player's present tile and sight.
void view_follow(Sim *sim, PlayerView *view);
// Brings the player's cells up to date.
void view_settle(Sim *sim, PlayerView *view);
void view_empty(Sim *sim, PlayerView *view);

static inline bool is_nowhere(const Record *record) {
  return record && !record->values[FIELD_AT] && !record->values[FIELD_POS] && !record_conceals(record);
}

static inline bool field_shows_entities(const Field *field) {
  return field->seen_by <= SEEN_BY_SELF && (field->type.base == TYPE_ENTITY ||
                                            (field->shape != SHAPE_SINGLE && field->key.base == TYPE_ENTITY));
}
