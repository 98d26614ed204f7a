// The ways to a destination that a plan may choose between: the one that nothing bars, and shorter ones
// through barriers. Which barriers can be opened, and at what cost, is for the search to find out.
//
// Alternatives come as in Lawler's method (1972): for each barrier on a way, the shortest way without it.
// Only so many are tried. Beyond those there is one way round each set of barriers that the horizon shuns, so
// a plan is found however many doors are locked.
#include "server/planner/ground/internal.h"

typedef struct WayLister {
  Grounder *grounder;
  const Trip *trip;
  Leeway leeway;
  Value bound; // the length of the way that nothing bars
  WayOption *options;
  ARRAY(const Shunned *) queue;
} WayLister;

static const Shunned *shun(Grounder *grounder, const Shunned *others, Value barrier) {
  return arena_copy(&grounder->arena, &(Shunned){others, barrier}, sizeof(Shunned));
}

static Value barrier_at(const Grounder *grounder, const WayOption *way, uint32_t index) {
  return grounder->query->answers.items[way->barriers.first + index];
}

static WorldQuestion way_question(const Trip *trip, Ask ask, Value key) {
  return (WorldQuestion){ask,
                         ask == ASK_WAY ? TYPE_INT : TYPE_ENTITY,
                         trip->target,
                         key,
                         .action = trip->action,
                         .binding = trip->binding,
                         .origin = trip->origin};
}

static bool ask_barriers(Grounder *grounder, const Trip *trip, Leeway leeway, const Shunned *shunned,
                         WayOption *way) {
  WorldQuestion question = way_question(trip, ASK_BARRIERS, (Value)leeway);
  question.shunned = shunned;
  uint32_t start = ask_anew(grounder, question);
  const Value *answers = grounder->query->answers.items + start;
  if (*answers == TOO_MANY || grounder->refusal)
    return false;
  *way = (WayOption){.length = answers[1 + *answers], .barriers = {start + 1, (uint32_t)*answers}};
  return true;
}

// The shortest through barriers that may be cleared. False if it is no better than the way that nothing bars.
static bool find_shortcut(WayLister *lister, const Shunned *shunned, WayOption *way) {
  Grounder *grounder = lister->grounder;
  for (const Shunned *known = grounder->hopeless; known; known = known->next)
    shunned = shun(grounder, shunned, known->barrier);
  while (ask_barriers(grounder, lister->trip, lister->leeway, shunned, way) && way->barriers.count &&
         way->length < lister->bound) {
    const Shunned *before = shunned;
    for (uint32_t i = 0; i < way->barriers.count; i++) {
      Value barrier = barrier_at(grounder, way, i);
      if (!lister->trip->may_clear(lister->trip->context, barrier)) {
        shunned = shun(grounder, shunned, barrier);
        grounder->hopeless = shun(grounder, grounder->hopeless, barrier);
      }
    }
    if (shunned == before)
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

static uint64_t barrier_key(Value barrier) {
  return memo_key(MEMO_BARRIER, 0, (uint64_t)barrier);
}

// Notes under which ban each barrier was first met: the way to that barrier is then a part of this one.
static void try_way(WayLister *lister, const Shunned *shunned, bool branches) {
  Grounder *grounder = lister->grounder;
  WayOption way;
  if (!find_shortcut(lister, shunned, &way))
    return;
  add_option(lister, way);
  for (uint32_t i = 0; i < way.barriers.count; i++) {
    const Shunned *further = shun(grounder, shunned, barrier_at(grounder, &way, i));
    if (!map_get(&grounder->known, barrier_key(further->barrier)))
      map_put(&grounder->known, barrier_key(further->barrier), (uintptr_t)further);
    if (branches)
      ARRAY_PUSH(lister->queue, further);
  }
}

static void list_shortcuts(WayLister *lister) {
  Grounder *grounder = lister->grounder;
  const Shunned *met = (const Shunned *)(uintptr_t)map_get( // NOLINT(performance-no-int-to-ptr)
      &grounder->known, barrier_key(lister->trip->target));
  const Shunned *set = met ? met->next : NULL;
  const Shunned *next_set = NULL;
  EACH(entity, grounder->horizon->shunned) {
    if (*entity) {
      next_set =
          shun(grounder, next_set, ask(grounder, (WorldQuestion){ASK_NOTHING, TYPE_ENTITY, .key = *entity}));
      continue;
    }
    try_way(lister, set, false);
    set = next_set;
    next_set = NULL;
  }
  try_way(lister, set, !met);
  uint32_t tried = 0;
  for (; tried < LESSER(lister->queue.count, grounder->horizon->ways) && !grounder->refusal; tried++)
    try_way(lister, lister->queue.items[tried], true);
  grounder->omissions.has_more_ways |= tried < lister->queue.count;
  lister->queue.count = 0;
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
    if (!lister.options || grounder->horizon->moves_obstacles)
      list_shortcuts(&lister);
    else
      grounder->omissions.has_movables = true;
  }
  ARRAY_FREE(lister.queue);
  return lister.options;
}

void note_if_barred(Grounder *grounder, const WayOption *ways, Value target) {
  if (!ways || ways->barriers.count)
    EACH(nearest, grounder->nearest)
      grounder->omissions.has_barred_nearest |= *nearest == target;
}

bool is_foreseen(Grounder *grounder, const Expr *position) {
  return !expr_varies(grounder, position) && !expr_has(position, OP_READS_CHANCE);
}

Value find_blocker(Grounder *grounder, const Trip *trip) {
  WayOption way;
  if (!ask_barriers(grounder, trip, THROUGH_ANYTHING, NULL, &way))
    return NONE;
  for (uint32_t i = 0; i < way.barriers.count; i++)
    if (!trip->may_clear(trip->context, barrier_at(grounder, &way, i)))
      return barrier_at(grounder, &way, i);
  return way.barriers.count ? barrier_at(grounder, &way, 0) : NONE;
}
