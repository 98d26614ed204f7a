// Which side of each door the actor is on. That matters only to a plan whose steps can shut doors: one that
// is open now may bar the way later, and one that has been passed may be shut behind.
//
// Ways are known from where the actor stands now, and are taken to form a tree. From one destination to the
// next, the actor passes the doors that are on the way to just one of the two.
#include "server/planner/ground/internal.h"

// Whether the actor can be beyond the door, or on the side where it began. Both hold after it has shut the
// door by hand, which it does from the side that suits its next step.
static TermId side_term(Grounder *grounder, Value door, bool is_beyond) {
  TermId side = variable_for(grounder, (WorldQuestion){ASK_NOTHING, TYPE_BOOL, door, .key = !is_beyond},
                             ASPECT_PLACE, BOTH_WAYS);
  TaskVariable *variable = variable_of(grounder, side);
  variable->read = true;
  variable->wanted = variable->pursued = BOTH_WAYS; // no step is grounded only to get to a side
  return side;
}

TermId passage_term(Grounder *grounder, Value barrier) {
  TermId clear = clearance_term(grounder, barrier);
  if (!grounder->minds_sides || clear <= TERM_TRUE)
    return clear;
  return either(grounder, clear, side_term(grounder, barrier, true));
}

WayOption *with_open_doors(Grounder *grounder, const Trip *trip, const WayOption *way) {
  if (!way)
    return NULL;
  WorldQuestion question = way_question(trip, ASK_BARRIERS, THROUGH_DOORS);
  question.only = no_barriers(grounder);
  question.lists_open_doors = true;
  for (uint32_t i = 0; i < way->barriers.count; i++)
    question.only = barriers_with(grounder, question.only, way_barrier(grounder, way, i));
  WayOption whole = *way;
  ask_barriers(grounder, question, &whole);
  whole.length = way->length;
  whole.next = with_open_doors(grounder, trip, way->next);
  return arena_copy(&grounder->arena, &whole, sizeof whole);
}

void note_crossings(Grounder *grounder, const Trip *trip, const WayOption *way, TermId is_taken) {
  uint32_t move = grounder->moves.count;
  ARRAY_PUSH(grounder->crossings, (Crossing){move, trip->target, is_taken, true});
  for (; way; way = way->next) {
    TermId is_open = way_is_open(grounder, way);
    for (uint32_t i = 0; i < way->barriers.count; i++) {
      Value door = way_barrier(grounder, way, i);
      want(grounder, clearance_term(grounder, door), UP);
      ARRAY_PUSH(grounder->crossings, (Crossing){move, door, both(grounder, is_taken, is_open), false});
    }
    is_taken = both(grounder, is_taken, term_not(&grounder->terms, is_open));
  }
}

static void add_side(Grounder *grounder, uint32_t index, Range crossings, Value door) {
  Move *move = &grounder->moves.items[index];
  TermId leads_beyond = TERM_FALSE;
  TermId ends_at = TERM_FALSE;
  for (uint32_t i = crossings.first; i < crossings.first + crossings.count; i++) {
    Crossing crossing = grounder->crossings.items[i];
    TermId *noted = crossing.is_target ? &ends_at : &leads_beyond;
    if (crossing.door == door)
      *noted = either(grounder, *noted, crossing.condition);
  }
  TermId clear = clearance_term(grounder, door);
  TermId near = side_term(grounder, door, false);
  TermId can_return =
      either(grounder, either(grounder, leads_beyond, ends_at), either(grounder, near, clear));
  if (can_return != TERM_TRUE)
    move_add_need(grounder, move, need_of_barrier(door, can_return));
  TermId chooses = domain_may_shut(grounder->domain, move->action) ? clear : TERM_FALSE;
  TermId changes = either(grounder, term_not(&grounder->terms, ends_at), chooses);
  add_update(grounder, index, side_term(grounder, door, true), changes,
             either(grounder, ends_at, leads_beyond), false);
  add_update(grounder, index, near, changes,
             either(grounder, ends_at, term_not(&grounder->terms, leads_beyond)), false);
}

void add_sides(Grounder *grounder) {
  Values *doors = &grounder->scratch;
  EACH(crossing, grounder->crossings)
    if (!crossing->is_target && clearance_term(grounder, crossing->door) > TERM_TRUE)
      ARRAY_PUSH(*doors, crossing->door);
  scratch_make_distinct(grounder, 0);
  Range own = {0};
  for (uint32_t move = 0; doors->count && move < grounder->moves.count; move++) {
    own = (Range){own.first + own.count, 0};
    while (own.first + own.count < grounder->crossings.count &&
           grounder->crossings.items[own.first + own.count].move == move)
      own.count++;
    for (uint32_t i = 0; own.count && i < doors->count && spend(grounder, 4 + own.count / 8); i++)
      add_side(grounder, move, own, doors->items[i]);
  }
  doors->count = 0;
}
