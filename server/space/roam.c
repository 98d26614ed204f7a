// All eight neighbours are scored in one pass over an expression, so that what does not depend on the
// tile, such as `nearest(farmer)`, is worked out once.
#include "server/space/roam.h"

typedef struct Scores {
  Value at[DIRECTIONS];
} Scores;

typedef struct Neighbours {
  Scope scope;
  Value here;
  Scores tiles;                 // the actor's own stands in where it cannot step
  uint32_t indexes[DIRECTIONS]; // of those, in a layer
  bool is_fast;
} Neighbours;

static void bind_tile(Scope *scope, Value tile) {
  scope->variables[TILE_VARIABLE] = tile;
  scope->salt = (uint32_t)tile;
}

static bool is_scored_tile(const Expr *expr) {
  return expr->op == EXPR_VARIABLE && expr->value == TILE_VARIABLE;
}

static inline Scores score_influence(const Neighbours *neighbours, uint32_t layer) {
  InfluenceLayer values = scope_sim(&neighbours->scope)->space->influence.layers[layer];
  Scores scores;
#pragma GCC unroll 8
  for (uint32_t i = 0; i < DIRECTIONS; i++)
    scores.at[i] = layer_value(&values, neighbours->indexes[i]);
  return scores;
}

static Scores score_occupied(const Neighbours *neighbours, const Kind *kind) {
  const Space *space = scope_sim(&neighbours->scope)->space;
  Scores scores = {0};
  for (Sweep sweep = sweep_begin(&space->grid, box_around(space->terrain, neighbours->here, 1), kind);
       sweep_next_around(&sweep, neighbours->here, 1);)
    for (uint32_t i = 0; i < DIRECTIONS; i++)
      scores.at[i] |= (sweep.spot->standing ? sweep.spot->tile : NONE) == neighbours->tiles.at[i];
  return scores;
}

static inline bool are_small(const Scores *a, const Scores *b) {
  uint32_t all = 0;
  for (uint32_t i = 0; i < DIRECTIONS; i++)
    all |= ((uint32_t)a->at[i] - (uint32_t)INT16_MIN) | ((uint32_t)b->at[i] - (uint32_t)INT16_MIN);
  return all <= UINT16_MAX;
}

// With a constant operator and operands too small to overflow, the compiler works on all eight at once.
__attribute__((always_inline)) static inline Scores each_of_small(Operator op, Scores a, Scores b) {
  for (uint32_t i = 0; i < DIRECTIONS; i++)
    a.at[i] = operator_apply(op, (int16_t)a.at[i], (int16_t)b.at[i]);
  return a;
}

static Scores combine(Operator op, Scores a, Scores b) {
  if (op == EXPR_ADD && are_small(&a, &b))
    return each_of_small(EXPR_ADD, a, b);
  if (op == EXPR_SUBTRACT && are_small(&a, &b))
    return each_of_small(EXPR_SUBTRACT, a, b);
  if (op == EXPR_MULTIPLY && are_small(&a, &b))
    return each_of_small(EXPR_MULTIPLY, a, b);
  if (op == EXPR_GREATER && are_small(&a, &b))
    return each_of_small(EXPR_GREATER, a, b);
  for (uint32_t i = 0; i < DIRECTIONS; i++)
    a.at[i] = op == EXPR_DISTANCE ? tile_distance(a.at[i], b.at[i]) : operator_apply(op, a.at[i], b.at[i]);
  return a;
}

static inline Scores all_scoring(Value value) {
  return (Scores){{value, value, value, value, value, value, value, value}};
}

static Scores score_random(const Neighbours *neighbours, const Expr *expr) {
  Scores scores;
  for (uint32_t i = 0; i < DIRECTIONS; i++)
    scores.at[i] = random_draw(&neighbours->scope, expr, (uint32_t)neighbours->tiles.at[i], expr->a->value);
  return scores;
}

static Scores score_each(Neighbours *neighbours, const Expr *expr, uint32_t wanted) {
  Scores scores = {0};
  for (; wanted; wanted &= wanted - 1) {
    int direction = __builtin_ctz(wanted);
    bind_tile(&neighbours->scope, neighbours->tiles.at[direction]);
    scores.at[direction] = evaluate(&neighbours->scope, expr);
  }
  return scores;
}

static Scores score_compound(Neighbours *neighbours, const Expr *expr, uint32_t wanted);

// The answer is right for the directions in `wanted`.
__attribute__((always_inline)) static inline Scores score(Neighbours *neighbours, const Expr *expr,
                                                          uint32_t wanted) {
  if (expr->op == EXPR_CONSTANT)
    return all_scoring(expr->value);
  if (!neighbours->is_fast)
    return score_each(neighbours, expr, wanted);
  if (is_scored_tile(expr))
    return neighbours->tiles;
  if (expr->op == EXPR_INFLUENCE && is_scored_tile(expr->a))
    return score_influence(neighbours, (uint32_t)expr->value);
  return score_compound(neighbours, expr, wanted);
}

static Scores score_compound(Neighbours *neighbours, const Expr *expr, uint32_t wanted) {
  if (expr->op == EXPR_DISTANCE || (operator_is_pure(expr->op) && expr->a->type.base != TYPE_TEXT)) {
    Scores a = score(neighbours, expr->a, wanted);
    return combine(expr->op, a, expr->b ? score(neighbours, expr->b, wanted) : a);
  }
  if (expr->op == EXPR_OCCUPIED && is_scored_tile(expr->a))
    return score_occupied(neighbours, expr->kind);
  if (expr->op == EXPR_RANDOM && expr->a->op == EXPR_CONSTANT)
    return score_random(neighbours, expr);
  if (expr->variables >> TILE_VARIABLE & 1 || expr->op == EXPR_RANDOM || expr->op == EXPR_IF)
    return score_each(neighbours, expr, wanted);
  return all_scoring(evaluate_operand(&neighbours->scope, expr));
}

static uint32_t those_scoring(const Scores *scores, Value value) {
  uint32_t directions = 0;
  static const uint32_t BITS[DIRECTIONS] = {1, 2, 4, 8, 16, 32, 64, 128}; // as shifts would not be vectorised
  for (uint32_t i = 0; i < DIRECTIONS; i++)
    directions |= -(uint32_t)(scores->at[i] == value) & BITS[i];
  return directions;
}

static uint32_t those_meeting(Neighbours *neighbours, Conditions conditions, uint32_t among) {
  for (uint32_t i = 0; among && i < conditions.count; i++) {
    Scores holds = score(neighbours, conditions.items[i].expr, among);
    among &= ~those_scoring(&holds, false);
  }
  return among;
}

static uint32_t those_best(Neighbours *neighbours, const Preference *preference, uint32_t among) {
  if (!preference->score)
    return among;
  Scores scores = score(neighbours, preference->score, among);
  Value best = scores.at[__builtin_ctz(among)];
  for (uint32_t left = among; left; left &= left - 1) {
    Value next = scores.at[__builtin_ctz(left)];
    best = preference->lowest ? LESSER(best, next) : GREATER(best, next);
  }
  return among & those_scoring(&scores, best);
}

uint32_t roam_choose(const Sim *sim, const Record *record) {
  const Roam *roam = sim_traits(sim, record)->roam;
  Value here = record->values[FIELD_POS];
  uint32_t choices = ground_free_steps(&sim->space->ground, point_of(here));
  Neighbours neighbours;
  neighbours.scope = scope_of(sim, record->id, NULL, 0);
  neighbours.here = here;
  neighbours.is_fast = !sim->world->shuns_fast_paths;
#pragma GCC unroll 8
  for (uint32_t i = 0; i < DIRECTIONS; i++) {
    Point point = choices >> i & 1 ? point_step(point_of(here), i) : point_of(here);
    neighbours.tiles.at[i] = position_of(point);
    neighbours.indexes[i] = (uint32_t)tile_index(sim->space->terrain, point);
  }
  if (roam->skip.count)
    choices &= ~those_meeting(&neighbours, roam->skip, choices);
  if (!choices)
    return NO_DIRECTION;
  EACH(preference, roam->prefer) {
    uint32_t passing = those_meeting(&neighbours, preference->where, choices);
    if (passing) {
      choices = those_best(&neighbours, preference, passing);
      break;
    }
  }
  for (Value passed = view_random(&sim->truth, record->id, (uint64_t)here, __builtin_popcount(choices));
       passed; passed--)
    choices &= choices - 1;
  return (uint32_t)__builtin_ctz(choices);
}

bool roam_skips(const Sim *sim, const Record *record, Value tile) {
  Conditions skip = sim_traits(sim, record)->roam->skip;
  if (!skip.count)
    return false;
  Scope scope = scope_of(sim, record->id, NULL, 0);
  bind_tile(&scope, tile);
  return conditions_hold(&scope, skip);
}
