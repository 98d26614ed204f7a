// What a `goto` needs and costs. It needs a way on which every barrier is clear. Ways are known only from
// where the actor stands now, so one from an earlier `goto` costs the difference between the two, or the
// straight line if that is more.
#include "server/planner/ground/internal.h"

// A way's need and its length, given that need.
typedef struct Passing {
  TermId is_open;
  TermId length;
} Passing;

static bool may_open_some_door(Grounder *grounder) {
  const World *world = grounder->domain->world;
  for (uint32_t kind = 0; grounder->domain->has_doors && kind < world->schema->kinds.count; kind++)
    if (grounder->domain->kinds[kind].is_door && expr_varies(grounder, world->traits[kind].solid))
      return true;
  return false;
}

void find_journeys(Grounder *grounder) {
  uint32_t count = 0;
  bool has_choice = false;
  EACH(action, grounder->domain->journeys)
    if (can_do(grounder, *action)) {
      count++;
      has_choice |= count > 1 || (*action)->destination->variables > 1U << SELF;
    }
  grounder->walks = count;
  grounder->hopeless = NULL;
  grounder->opens_doors = count && may_open_some_door(grounder);
  grounder->measures_ways =
      grounder->opens_doors ||
      (has_choice && (grounder->terms.terrain->walls || terrain_is_hosts(grounder->terms.terrain)) &&
       grounder->breadth != GROUND_STEPS);
}

// That some step has put it elsewhere. Going inside something clears `pos`, which leaves the actor where it
// was.
static TermId has_moved(Grounder *grounder, Value symbol) {
  const Field *pos = schema_builtin(grounder->domain->world->schema, FIELD_POS);
  TermId cell = symbol && field_is_written(grounder, pos) ? cell_term(grounder, pos, symbol, 0) : TERM_FALSE;
  if (term_at(grounder, cell)->op != EXPR_VARIABLE || !variable_of(grounder, cell)->movable)
    return TERM_FALSE;
  TermId now = variable_for(grounder, variable_of(grounder, cell)->question, ASPECT_FIXED, STILL);
  TermId stays = equal(grounder, cell, now);
  if (symbol == ACTOR_SYMBOL)
    stays = either(grounder, stays, equal(grounder, cell, TERM_FALSE));
  return term_not(&grounder->terms, stays);
}

TermId clearance_term(Grounder *grounder, Value barrier) {
  uint64_t key = memo_key(MEMO_CLEAR, 0, (uint64_t)barrier);
  uint64_t known = map_get(&grounder->known, key);
  if (known)
    return (TermId)known - 1;
  const Kind *kind = grounder->query->symbols.items[barrier].kind;
  const Expr *solid = kind ? grounder->domain->world->traits[kind->index].solid : NULL;
  TermId bars = solid ? translate(grounder, &(Binding){1U << SELF, {barrier}}, solid) : TERM_FALSE;
  bars = both(grounder, bars, existence_term(grounder, barrier));
  TermId clear = either(grounder, term_not(&grounder->terms, bars), has_moved(grounder, barrier));
  map_put(&grounder->known, key, clear + 1);
  return clear;
}

static Passing by_any_of(Grounder *grounder, const WayOption *way) {
  TermId is_open = way_is_open(grounder, way);
  TermId length = constant(grounder, way->length);
  if (!way->next)
    return (Passing){is_open, length};
  Passing longer = by_any_of(grounder, way->next);
  return (Passing){either(grounder, is_open, longer.is_open),
                   term_if(&grounder->terms, is_open, length, longer.length)};
}

// A general task takes it as given whether there is a way, and how long it is.
static Passing as_it_stands(Grounder *grounder, const Trip *trip) {
  Terms *terms = &grounder->terms;
  if (grounder->opens_doors)
    grounder->refusal = "which doors are in the way differs from state to state";
  grounder->omissions.has_movables |= grounder->domain->has_movables;
  if (grounder->domain->has_doors)
    note_if_barred(grounder, trip->target);
  TermId answer =
      variable_for(grounder, way_question(trip, ASK_WAY, grounder->measures_ways), ASPECT_FIXED, STILL);
  return (Passing){term_apply(terms, EXPR_GREATER, answer, TERM_FALSE),
                   grounder->measures_ways ? term_apply(terms, EXPR_SUBTRACT, answer, TERM_TRUE)
                                           : TERM_FALSE};
}

static TermId actors_position(Grounder *grounder) {
  return cell_term(grounder, schema_builtin(grounder->domain->world->schema, FIELD_POS), ACTOR_SYMBOL, 0);
}

// False if they cannot be told: the position is worked out from several parameters, or from what steps
// change.
static bool push_landings_of(Grounder *grounder, const EffectWriter *writer) {
  const Expr *expr = writer->effect->value;
  uint32_t others = expr->variables & ~(1U << SELF);
  uint32_t variable = others ? (uint32_t)__builtin_ctz(others) : SELF;
  Parameters parameters = writer->action->is.parameters;
  if (others & (others - 1) || variable > parameters.count || !is_foreseen(grounder, expr) ||
      (variable && parameters.items[variable - 1].type.base != TYPE_ENTITY))
    return false;
  uint32_t first = grounder->scratch.count;
  const ValueSpan *span = variable ? parameter_span(grounder, writer->action, variable - 1) : NULL;
  if (!span)
    ARRAY_PUSH(grounder->scratch, ACTOR_SYMBOL);
  else if (span->open)
    push_every_value(grounder, parameters.items[variable - 1].type, 0, 0);
  else
    EACH(value, span->values)
      ARRAY_PUSH(grounder->scratch, *value);
  Binding binding = {1U << SELF, {ACTOR_SYMBOL}};
  for (uint32_t i = first; i < grounder->scratch.count; i++) {
    bind_variable(&binding, variable, TYPE_ENTITY, grounder->scratch.items[i]);
    grounder->scratch.items[i] =
        ask(grounder, (WorldQuestion){ASK_VALUE, TYPE_POSITION, .expr = expr, .binding = &binding});
  }
  return true;
}

// The ways from where a step may put the actor, as stairs and portals do. If those places cannot be told, any
// is taken to have a way.
static Passing after_landing(Grounder *grounder, Trip trip) {
  uint32_t first = grounder->scratch.count;
  bool are_known = true;
  EACH(writer, grounder->domain->by_field[FIELD_POS])
    if (!writer->clears && writer_reaches(grounder, writer, ACTOR_SYMBOL, 0))
      are_known &= push_landings_of(grounder, writer);
  scratch_make_distinct(grounder, first);
  Passing all = {!are_known, TERM_FALSE};
  for (uint32_t i = first; i < grounder->scratch.count && are_known; i++) {
    trip.origin = grounder->scratch.items[i];
    const WayOption *ways = trip.origin ? list_ways(grounder, &trip) : NULL;
    if (!ways)
      continue;
    Passing one = by_any_of(grounder, ways);
    TermId is_there = equal(grounder, actors_position(grounder), constant(grounder, trip.origin));
    all.is_open = either(grounder, all.is_open, both(grounder, is_there, one.is_open));
    all.length = term_case(&grounder->terms, is_there, one.length, all.length);
  }
  grounder->scratch.count = first;
  return all;
}

// Opens the needs of one case of the destination. `is_excused` is when they do not count.
static bool open_trip(Grounder *grounder, const Trip *trip, TermId is_excused, TermId *length) {
  TermId has_landed = has_moved(grounder, ACTOR_SYMBOL);
  if (grounder->breadth == GROUND_GENERAL && has_landed != TERM_FALSE)
    grounder->refusal = "where its steps lead differs from state to state";
  if (grounder->breadth == GROUND_GENERAL) {
    Passing passing = as_it_stands(grounder, trip);
    *length = passing.length;
    return open_need(grounder, need_of_way(trip->target, either(grounder, is_excused, passing.is_open)));
  }
  const WayOption *ways = list_ways(grounder, trip);
  if (!ways || ways->barriers.count)
    note_if_barred(grounder, trip->target);
  if (grounder->minds_sides) {
    ways = with_open_doors(grounder, trip, ways);
    note_crossings(grounder, trip, ways, term_not(&grounder->terms, is_excused));
  }
  Passing passing = ways ? by_any_of(grounder, ways) : (Passing){TERM_FALSE, TERM_FALSE};
  *length = passing.length;
  if (has_landed != TERM_FALSE) {
    Passing landed = after_landing(grounder, *trip);
    *length = term_if(&grounder->terms, has_landed, landed.length, passing.length);
    TermId is_open = term_if(&grounder->terms, has_landed, landed.is_open, passing.is_open);
    return open_need(grounder, need_of_way(trip->target, either(grounder, is_excused, is_open)));
  }
  Value blocker = !ways && grounder->breadth == GROUND_THOROUGH ? find_blocker(grounder, trip) : NONE;
  if (blocker)
    return open_need(grounder, need_of_barrier(blocker, is_excused));
  if (!ways || ways->next)
    return open_need(grounder, need_of_way(trip->target, either(grounder, is_excused, passing.is_open)));
  for (uint32_t i = 0; i < ways->barriers.count; i++) {
    Value barrier = way_barrier(grounder, ways, i);
    open_need(grounder,
              need_of_barrier(barrier, either(grounder, is_excused, passage_term(grounder, barrier))));
  }
  return true;
}

static bool count_positions(const Expr *expr, void *count) {
  *(uint32_t *)count += expr->type.base == TYPE_POSITION;
  return true;
}

// As `[random(40), random(20)]` is. The middle of a draw around some place says where the doors are that lead
// to it; the middle of this one says nothing.
static bool is_drawn_anywhere(const Expr *position) {
  uint32_t positions = 0;
  expr_each(position, count_positions, &positions);
  return positions == 1 && expr_has(position, OP_READS_CHANCE);
}

// If steps or chance may change the position, the way to where it is now counts until a step does.
static bool open_trip_to_position(Grounder *grounder, const Trip *trip, Move *move) {
  const Expr *position = move->action->destination;
  if (is_foreseen(grounder, position))
    return open_trip(grounder, trip, TERM_FALSE, &move->way);
  if (!grounder->opens_doors || is_drawn_anywhere(position))
    return true;
  WorldQuestion question = {ASK_VALUE, TYPE_POSITION, .expr = position, .binding = trip->binding};
  TermId stays = equal(grounder, move->waypoint, variable_for(grounder, question, ASPECT_FIXED, STILL));
  return open_trip(grounder, trip, term_not(&grounder->terms, stays), &move->way);
}

bool open_journey(Grounder *grounder, Binding *binding, Move *move) {
  const Expr *expr = move->action->destination;
  TermId destination = translate(grounder, binding, expr);
  bool is_position = expr->type.base == TYPE_POSITION;
  move->waypoint = is_position ? destination : waypoint_term(grounder, destination);
  if (!open_need(grounder, (Need){apply_operator(grounder, EXPR_NOT_EQUAL, destination, TERM_FALSE),
                                  .meaning = "somewhere to go to"}))
    return false;
  Trip trip = {move->action, binding, NONE, NONE};
  if (is_position)
    return open_trip_to_position(grounder, &trip, move);
  bool is_possible = true;
  uint32_t first = push_cases(grounder, destination, NULL);
  for (uint32_t i = first; i < grounder->cases.count && is_possible; i++) {
    Case one = grounder->cases.items[i];
    trip.target = one.value;
    if (is_unborn(grounder, one.value))
      continue;
    TermId is_excused = has_moved(grounder, one.value); // no way is known to where a step has put it
    TermId length;
    is_possible = open_trip(grounder, &trip,
                            either(grounder, term_not(&grounder->terms, one.condition), is_excused), &length);
    move->way = term_case(&grounder->terms, one.condition, length, move->way);
  }
  grounder->cases.count = first;
  return is_possible;
}

// How far the latest `goto` led from where the actor stands now.
static TermId depth_term(Grounder *grounder) {
  return variable_for(grounder, (WorldQuestion){ASK_NOTHING, TYPE_INT, .key = 0}, ASPECT_PLACE, BOTH_WAYS);
}

static TermId walk_cost(Grounder *grounder, uint32_t index, TermId place) {
  Terms *terms = &grounder->terms;
  Move move = grounder->moves.items[index];
  TermId straight = term_distance(terms, place, move.waypoint, true);
  if (!grounder->measures_ways)
    return straight;
  TermId depth = depth_term(grounder);
  variable_of(grounder, depth)->read = true;
  add_update(grounder, index, depth, TERM_TRUE, move.way, false);
  TermId difference =
      term_apply(terms, EXPR_ABS, term_apply(terms, EXPR_SUBTRACT, move.way, depth), TERM_FALSE);
  TermId onward = term_apply(terms, EXPR_MAX, straight, difference);
  if (!terrain_is_hosts(terms->terrain) || move.way == TERM_FALSE)
    return onward;
  // The host's cost may be below the straight line.
  TermId is_given = both(grounder, equal(grounder, depth, TERM_FALSE),
                         term_apply(terms, EXPR_GREATER, move.way, TERM_FALSE));
  return term_if(terms, is_given, move.way, onward);
}

// A step that sets the actor's `pos` leaves it there, wherever its `goto` led.
static void add_landings(Grounder *grounder) {
  if (!grounder->walks || has_moved(grounder, ACTOR_SYMBOL) == TERM_FALSE)
    return;
  grounder->rank = UINT16_MAX;
  for (int32_t i = variable_of(grounder, actors_position(grounder))->last_update; i != NO_INDEX;
       i = grounder->earlier_update.items[i]) {
    Update landing = grounder->updates.items[i];
    if (landing.value == TERM_FALSE)
      continue;
    add_update(grounder, landing.move, place_term(grounder), landing.condition, landing.value, false);
    add_update(grounder, landing.move, depth_term(grounder), landing.condition, TERM_FALSE, false);
  }
}

// The cost alone makes no step worth taking.
void add_journeys(Grounder *grounder) {
  grounder->rank = 0;
  for (uint32_t i = 0; i < grounder->moves.count; i++) {
    Move *move = &grounder->moves.items[i];
    if (move->waypoint == TERM_FALSE)
      continue;
    TermId place = place_term(grounder);
    variable_of(grounder, place)->read = true;
    bool matters = variable_of(grounder, place)->wanted; // to more than the cost
    add_update(grounder, i, place, TERM_TRUE, matters ? arrival_term(grounder, move) : move->waypoint, false);
    // A check weighs walks only to tell whether a door is still worth opening.
    if (grounder->breadth != GROUND_STEPS || grounder->opens_doors)
      move->cost = term_apply(&grounder->terms, EXPR_ADD, move->cost, walk_cost(grounder, i, place));
  }
  add_sides(grounder);
  add_landings(grounder);
}

// Ways from where a step has put the actor are no part of the tree that sides rest on.
bool must_mind_sides(Grounder *grounder) {
  EACH(move, grounder->moves)
    if (grounder->opens_doors && domain_may_shut(grounder->domain, move->action))
      return has_moved(grounder, ACTOR_SYMBOL) == TERM_FALSE;
  return false;
}
