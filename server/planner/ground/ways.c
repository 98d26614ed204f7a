// The ways to a destination that a plan may choose between: the one that nothing bars, and shorter ones
// through barriers. Which barriers can be opened, and at what cost, is for the search to find out.
//
// In the whole world, alternatives come as in Lawler's method (1972): for each barrier on a way, the shortest
// way without it. Only so many are tried. Where that is not enough the explorer finds routes that can be
// opened, and ways keep to those. A plan that is being checked has only the barriers that its earlier steps
// change.
#include "server/planner/ground/internal.h"

typedef struct WayLister {
  Grounder *grounder;
  const Trip *trip;
  Leeway leeway;
  Value bound; // the length of the way that nothing bars
  WayOption *options;
  ARRAY(const BarrierList *) queue; // of bans
} WayLister;

const BarrierList *barriers_with(Grounder *grounder, const BarrierList *others, Value barrier) {
  return arena_copy(&grounder->arena, &(BarrierList){others, barrier}, sizeof(BarrierList));
}

Value way_barrier(const Grounder *grounder, const WayOption *way, uint32_t index) {
  return grounder->query->answers.items[way->barriers.first + index];
}

const BarrierList *no_barriers(Grounder *grounder) {
  return barriers_with(grounder, NULL, NONE);
}

TermId way_is_open(Grounder *grounder, const WayOption *way) {
  TermId is_open = TERM_TRUE;
  for (uint32_t i = 0; i < way->barriers.count; i++)
    is_open = both(grounder, is_open, passage_term(grounder, way_barrier(grounder, way, i)));
  return is_open;
}

WorldQuestion way_question(const Trip *trip, Ask ask, Value key) {
  return (WorldQuestion){ask,
                         ask == ASK_WAY ? TYPE_INT : TYPE_ENTITY,
                         trip->target,
                         key,
                         .action = trip->action,
                         .binding = trip->binding,
                         .origin = trip->origin};
}

bool ask_barriers(Grounder *grounder, WorldQuestion question, WayOption *way) {
  uint32_t start = ask_anew(grounder, question);
  const Value *answers = grounder->query->answers.items + start;
  if (*answers == TOO_MANY || grounder->refusal)
    return false;
  *way = (WayOption){.length = answers[1 + *answers], .barriers = {start + 1, (uint32_t)*answers}};
  return true;
}

// The shortest through barriers that may be cleared. False if it is no better than the way that nothing bars.
static bool find_shortcut(WayLister *lister, const BarrierList *only, const BarrierList *banned,
                          WayOption *way) {
  Grounder *grounder = lister->grounder;
  WorldQuestion question = way_question(lister->trip, ASK_BARRIERS, (Value)lister->leeway);
  question.only = only;
  question.banned = banned;
  for (const BarrierList *known = grounder->hopeless; known; known = known->next)
    question.banned = barriers_with(grounder, question.banned, known->barrier);
  while (ask_barriers(grounder, question, way) && way->barriers.count && way->length < lister->bound) {
    const BarrierList *before = question.banned;
    for (uint32_t i = 0; i < way->barriers.count; i++) {
      Value barrier = way_barrier(grounder, way, i);
      if (clearance_term(grounder, barrier) == TERM_FALSE) {
        question.banned = barriers_with(grounder, question.banned, barrier);
        grounder->hopeless = barriers_with(grounder, grounder->hopeless, barrier);
      }
    }
    if (question.banned == before)
      return true;
  }
  return false;
}

static bool has_same_barriers(const Grounder *grounder, const WayOption *a, const WayOption *b) {
  const Value *answers = grounder->query->answers.items;
  return a->barriers.count == b->barriers.count &&
         !memcmp(answers + a->barriers.first, answers + b->barriers.first, a->barriers.count * sizeof(Value));
}

static void add_option(WayLister *lister, WayOption way) {
  WayOption **link = &lister->options;
  for (; *link && (*link)->length <= way.length; link = &(*link)->next)
    if (has_same_barriers(lister->grounder, *link, &way))
      return;
  way.next = *link;
  *link = arena_copy(&lister->grounder->arena, &way, sizeof way);
}

static void try_only(WayLister *lister, const BarrierList *only) {
  WayOption way;
  if (find_shortcut(lister, only, NULL, &way))
    add_option(lister, way);
}

static void try_changed_barriers(WayLister *lister) {
  Grounder *grounder = lister->grounder;
  Range changed;
  ask_list(grounder, (WorldQuestion){ASK_CHANGED, TYPE_ENTITY, .key = (Value)grounder->moves.count + 1}, true,
           &changed);
  const BarrierList *only = no_barriers(grounder);
  for (uint32_t i = changed.first; i < changed.first + changed.count; i++)
    only = barriers_with(grounder, only, grounder->query->answers.items[i]);
  try_only(lister, only);
}

// The way to a barrier is the first part of a route that leads through it.
static void try_routes(WayLister *lister) {
  Grounder *grounder = lister->grounder;
  Range routes;
  ask_list(grounder, (WorldQuestion){ASK_ROUTES, TYPE_ENTITY, .key = INT32_MAX}, true, &routes);
  const BarrierList *only = no_barriers(grounder);
  for (uint32_t i = routes.first; i < routes.first + routes.count; i++) {
    Value barrier = grounder->query->answers.items[i];
    if (barrier == (lister->trip->target ? lister->trip->target : ACTOR_SYMBOL))
      try_only(lister, only);
    only = barrier ? barriers_with(grounder, only, barrier) : no_barriers(grounder);
  }
}

static uint64_t barrier_key(Value barrier) {
  return memo_key(MEMO_BARRIER, 0, (uint64_t)barrier);
}

// Notes under which ban each barrier was first met: the way to that barrier is then a part of this one.
static void try_ban(WayLister *lister, const BarrierList *banned) {
  Grounder *grounder = lister->grounder;
  WayOption way;
  if (!find_shortcut(lister, NULL, banned, &way))
    return;
  add_option(lister, way);
  for (uint32_t i = 0; i < way.barriers.count; i++) {
    const BarrierList *further = barriers_with(grounder, banned, way_barrier(grounder, &way, i));
    if (!map_get(&grounder->known, barrier_key(further->barrier)))
      map_put(&grounder->known, barrier_key(further->barrier), (uintptr_t)further);
    ARRAY_PUSH(lister->queue, further);
  }
}

static void try_alternatives(WayLister *lister) {
  Grounder *grounder = lister->grounder;
  const BarrierList *met = (const BarrierList *)(uintptr_t)map_get( // NOLINT(performance-no-int-to-ptr)
      &grounder->known, barrier_key(lister->trip->target));
  bool is_brief = met && grounder->horizon->ways == FIRST_WAYS;
  try_ban(lister, is_brief ? met->next : NULL);
  uint32_t tried = 0;
  for (; !is_brief && tried < LESSER(lister->queue.count, grounder->horizon->ways) && !grounder->refusal;
       tried++)
    try_ban(lister, lister->queue.items[tried]);
  grounder->omissions.has_more_ways |= tried < lister->queue.count || (is_brief && met->next);
  lister->queue.count = 0;
}

static void list_shortcuts(WayLister *lister) {
  Grounder *grounder = lister->grounder;
  if (grounder->breadth == GROUND_STEPS)
    try_changed_barriers(lister);
  if (grounder->breadth == GROUND_LOCAL && !lister->trip->origin)
    try_routes(lister);
  else if (grounder->breadth != GROUND_STEPS || grounder->domain->has_remote_doors)
    try_alternatives(lister);
}

const WayOption *list_ways(Grounder *grounder, const Trip *trip) {
  WayLister lister = {grounder, trip, THROUGH_DOORS, .bound = INT32_MAX};
  Value unbarred = ask(grounder, way_question(trip, ASK_WAY, grounder->measures_ways));
  if (unbarred) {
    lister.bound = unbarred - 1;
    add_option(&lister, (WayOption){.length = lister.bound});
  }
  if (grounder->opens_doors && lister.bound > 1)
    list_shortcuts(&lister);
  if (!unbarred && grounder->domain->has_movables) {
    lister.leeway = THROUGH_MOVABLES;
    if (!lister.options || grounder->horizon->moves_obstacles || is_local(grounder))
      list_shortcuts(&lister);
    else
      grounder->omissions.has_movables = true;
  }
  ARRAY_FREE(lister.queue);
  return lister.options;
}

void note_if_barred(Grounder *grounder, Value target) {
  EACH(nearest, grounder->nearest)
    grounder->omissions.has_barred_nearest |= *nearest == target;
}

bool is_foreseen(Grounder *grounder, const Expr *position) {
  return !expr_varies(grounder, position) && !expr_has(position, OP_READS_CHANCE);
}

Value find_blocker(Grounder *grounder, const Trip *trip) {
  WayOption way;
  if (!ask_barriers(grounder, way_question(trip, ASK_BARRIERS, THROUGH_ANYTHING), &way))
    return NONE;
  for (uint32_t i = 0; i < way.barriers.count; i++)
    if (clearance_term(grounder, way_barrier(grounder, &way, i)) == TERM_FALSE)
      return way_barrier(grounder, &way, i);
  return way.barriers.count ? way_barrier(grounder, &way, 0) : NONE;
}
