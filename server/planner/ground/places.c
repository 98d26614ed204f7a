// Where things are after some steps: on which tile, inside what, and in whose sight.
//
// Each question climbs from an entity through whatever may hold it, with a case for each holder. Where steps
// can put many things into each other, the chains multiply. So a climb shares out an allowance among its
// cases, and beyond that follows only the holder that each link has now.
#include "server/lang/sight.h"
#include "server/planner/ground/internal.h"

enum { CHAINS_PER_CLIMB = 2048 };

typedef struct Climb Climb;
typedef TermId LinkReader(Climb *climb);

struct Climb {
  Grounder *grounder;
  LinkReader *read;
  Value link;
  const Climb *below;
  uint32_t allowance;
  Value subject; // the viewer, or the container that is looked for
  // The rest are the viewer's.
  TermId room;
  TermId tile;
  TermId range;
};

static bool has_map(const Grounder *grounder) {
  return grounder->terms.terrain->width;
}

static bool has_passed(const Climb *climb, Value symbol) {
  while (climb && climb->link != symbol)
    climb = climb->below;
  return climb != NULL;
}

static Value present_holder(Grounder *grounder, Value symbol) {
  const Field *at = schema_builtin(grounder->domain->world->schema, FIELD_AT);
  return symbol == NEW_SYMBOL ? NONE
                              : ask(grounder, (WorldQuestion){ASK_CELL, TYPE_ENTITY, symbol, .field = at});
}

// Reads each entity that the term may be as the next link.
static TermId climb_to(const Climb *climb, TermId entity) {
  Grounder *grounder = climb->grounder;
  uint32_t first = push_cases(grounder, entity, NULL);
  uint32_t count = grounder->cases.count - first;
  bool follows_all = !climb->link || count <= GREATER(climb->allowance, 1);
  grounder->omissions.has_deep_nesting |= !follows_all;
  if (!follows_all && grounder->breadth == GROUND_GENERAL)
    grounder->refusal = "too many things may hold each other";
  Climb next = *climb;
  next.below = climb;
  next.allowance = climb->allowance / GREATER(count, 1);
  TermId result = TERM_FALSE;
  for (uint32_t i = first; i < grounder->cases.count && spend(grounder, 1); i++) {
    Case one = grounder->cases.items[i];
    next.link = one.value;
    if (!has_passed(climb, one.value) && (follows_all || one.value == present_holder(grounder, climb->link)))
      result = term_case(&grounder->terms, one.condition, climb->read(&next), result);
  }
  grounder->cases.count = first;
  return result;
}

static TermId field_of_link(const Climb *climb, BuiltinField field) {
  Grounder *grounder = climb->grounder;
  const Kind *players = grounder->domain->world->schema->player_kind;
  if ((field == FIELD_POS && !has_map(grounder)) ||
      (field == FIELD_AWAY && !(players && symbol_is(grounder, climb->link, players))))
    return TERM_FALSE;
  if (field == FIELD_POS && climb->link == ACTOR_SYMBOL && grounder->walks)
    return tile_term(grounder, ACTOR_SYMBOL);
  return builtin_term(grounder, constant(grounder, climb->link), field);
}

static TermId present_tile(Grounder *grounder, Value symbol, Ask ask_as) {
  return variable_for(grounder, (WorldQuestion){ask_as, TYPE_POSITION, .about = symbol}, ASPECT_FIXED, STILL);
}

static TermId first_not_none(Grounder *grounder, TermId a, TermId b) {
  return b == TERM_FALSE ? a : term_if(&grounder->terms, equal(grounder, a, TERM_FALSE), b, a);
}

static TermId read_tile(Climb *climb) {
  Grounder *grounder = climb->grounder;
  if (climb->link == ACTOR_SYMBOL && grounder->walks) {
    want(grounder, present_tile(grounder, ACTOR_SYMBOL, ASK_TILE),
         BOTH_WAYS); // may decide whether there is a plan
    return first_not_none(grounder, grounder->arrival, place_term(grounder));
  }
  TermId carried = climb_to(climb, field_of_link(climb, FIELD_AT));
  TermId tile = first_not_none(grounder, field_of_link(climb, FIELD_POS), carried);
  return term_if(&grounder->terms, field_of_link(climb, FIELD_AWAY), TERM_FALSE, tile);
}

TermId tile_term(Grounder *grounder, TermId entity) {
  Climb climb = {grounder, read_tile, .allowance = CHAINS_PER_CLIMB};
  return has_map(grounder) ? climb_to(&climb, entity) : TERM_FALSE;
}

// Unlike a tile, it wakes no plan when the target moves.
static TermId read_waypoint(Climb *climb) {
  Grounder *grounder = climb->grounder;
  if (climb->link == ACTOR_SYMBOL)
    return place_term(grounder);
  TermId now = present_tile(grounder, climb->link, ASK_WAYPOINT);
  EACH(writer, grounder->domain->by_field[FIELD_POS])
    if (!writer->clears && writer_reaches(grounder, writer, climb->link, 0))
      return first_not_none(grounder, field_of_link(climb, FIELD_POS), now);
  return now;
}

TermId waypoint_term(Grounder *grounder, TermId entity) {
  return climb_to(&(Climb){grounder, .read = read_waypoint}, entity);
}

// A walk ends beside an entity or a blocked tile, and which side is not known beforehand, so the target's own
// tile stands in. But an actor who is beside it already knows: it stays where it is. Without this, one whose
// goal needs that very tile would plan the same walk for ever.
TermId arrival_term(Grounder *grounder, const Move *move) {
  Terms *terms = &grounder->terms;
  const Expr *destination = move->action->destination;
  Binding binding = move_binding(grounder, move);
  TermId reach = translate(grounder, &binding, move->action->reach);
  TermId here = present_tile(grounder, ACTOR_SYMBOL, ASK_TILE);
  TermId stays = term_apply(terms, EXPR_LESS_EQUAL, term_distance(terms, here, move->waypoint, false),
                            term_apply(terms, EXPR_MAX, reach, TERM_TRUE));
  if (destination->type.base == TYPE_POSITION && reach == TERM_FALSE && stays != TERM_FALSE) {
    WorldQuestion question = {ASK_BLOCKED, TYPE_BOOL, .expr = destination, .binding = &binding};
    stays = both(grounder, stays, variable_for(grounder, question, ASPECT_FIXED, STILL));
  }
  want(grounder, stays, BOTH_WAYS);
  return term_if(terms, stays, here, move->waypoint);
}

static TermId read_containment(Climb *climb) {
  return climb->link == climb->subject ? TERM_TRUE : climb_to(climb, field_of_link(climb, FIELD_AT));
}

TermId within_term(Grounder *grounder, TermId entity, Value container) {
  return climb_to(&(Climb){grounder, read_containment, .allowance = CHAINS_PER_CLIMB, .subject = container},
                  entity);
}

static Value link_field(void *link, BuiltinField field) {
  return (Value)field_of_link(link, field);
}

static Value link_apply(void *link, Operator op, Value a, Value b) {
  return (Value)apply_operator(((Climb *)link)->grounder, op, (TermId)a, (TermId)b);
}

static const Traits *traits_of(const Grounder *grounder, Value symbol) {
  const Kind *kind =
      symbol == NEW_SYMBOL ? grounder->spawning->kind : grounder->query->symbols.items[symbol].kind;
  return &grounder->domain->world->traits[kind->index];
}

static TermId trait_term(Grounder *grounder, Value symbol, const Expr *trait, TermId otherwise) {
  return trait ? translate(grounder, &(Binding){1U << SELF, {symbol}}, trait) : otherwise;
}

static Value link_conceals(void *link) {
  const Climb *climb = link;
  Grounder *grounder = climb->grounder;
  const Traits *traits = traits_of(grounder, climb->link);
  if (!climb->below->link) // it is the target itself
    return false;
  TermId conceals = either(grounder, trait_term(grounder, climb->link, traits->conceals, TERM_FALSE),
                           trait_term(grounder, climb->link, traits->opaque, TERM_FALSE));
  if (conceals == TERM_FALSE)
    return false;
  TermId is_inside = within_term(grounder, constant(grounder, climb->subject), climb->link);
  return (Value)both(grounder, conceals, term_not(&grounder->terms, is_inside));
}

// What is opaque, and which way the viewer faces, are known only for where the two stand now.
static TermId is_screened(const Climb *climb, TermId position) {
  Grounder *grounder = climb->grounder;
  if (!grounder->domain->has_screens || climb->link == NEW_SYMBOL || climb->subject == NEW_SYMBOL)
    return TERM_FALSE;
  WorldQuestion question = {ASK_SCREENED, TYPE_BOOL, climb->subject, .key = climb->link};
  TermId stay = both(grounder, equal(grounder, climb->tile, present_tile(grounder, climb->subject, ASK_TILE)),
                     equal(grounder, position, present_tile(grounder, climb->link, ASK_TILE)));
  return both(grounder, stay, variable_for(grounder, question, ASPECT_FIXED, STILL));
}

// What the host says holds for now. Beyond that, one who walks to a thing is taken to see it.
static TermId host_says_seen(const Climb *climb, const Field *in_sight, TermId position) {
  Grounder *grounder = climb->grounder;
  if (climb->link == NEW_SYMBOL || climb->subject == NEW_SYMBOL)
    return TERM_FALSE;
  TermId stays = equal(grounder, climb->tile, present_tile(grounder, climb->subject, ASK_TILE));
  TermId has_come = both(grounder, term_not(&grounder->terms, stays), equal(grounder, climb->tile, position));
  return either(grounder, cell_term(grounder, in_sight, climb->subject, climb->link), has_come);
}

static Value link_covers(void *link, Value position) {
  const Climb *climb = link;
  const Field *in_sight = traits_of(climb->grounder, climb->subject)->in_sight;
  if (in_sight)
    return (Value)host_says_seen(climb, in_sight, (TermId)position);
  Terms *terms = &climb->grounder->terms;
  if (!position || climb->tile == TERM_FALSE)
    return false;
  TermId distance = term_distance(terms, climb->tile, (TermId)position, false);
  TermId in_range = term_apply(terms, EXPR_LESS_EQUAL, distance, climb->range);
  in_range = both(climb->grounder, in_range, term_not(terms, is_screened(climb, (TermId)position)));
  return (Value)both(climb->grounder, in_range, term_clear_line(terms, climb->tile, (TermId)position));
}

static TermId read_sight(Climb *climb) {
  static const SightLogic ON_TERMS = {link_field, link_apply, link_covers, link_conceals};
  Grounder *grounder = climb->grounder;
  bool is_target = !climb->below->link;
  const Kind *world = grounder->domain->world->schema->kinds.items[WORLD_KIND];
  if (is_target && (climb->link == climb->subject || symbol_is(grounder, climb->link, world)))
    return TERM_TRUE;
  Sighting sighting = sight_of_link(&ON_TERMS, climb, (Value)constant(grounder, climb->link),
                                    (Value)constant(grounder, climb->subject), (Value)climb->room);
  if (sighting.is_seen == TERM_TRUE || !sighting.may_be_seen)
    return (TermId)sighting.is_seen;
  TermId holder_is_seen = climb_to(climb, (TermId)sighting.holder);
  return either(grounder, (TermId)sighting.is_seen,
                both(grounder, (TermId)sighting.may_be_seen, holder_is_seen));
}

static TermId range_of(Grounder *grounder, Value viewer) {
  const Expr *sight = traits_of(grounder, viewer)->sight;
  TermId unlimited = constant(grounder, unlimited_length(grounder->terms.terrain));
  if (!sight || !has_map(grounder))
    return unlimited;
  return term_apply(&grounder->terms, EXPR_MIN, translate(grounder, &(Binding){1U << SELF, {viewer}}, sight),
                    unlimited);
}

TermId sight_term(Grounder *grounder, TermId viewer, TermId target) {
  TermId result = TERM_FALSE;
  uint32_t first = push_cases(grounder, viewer, NULL);
  for (uint32_t i = first; i < grounder->cases.count; i++) {
    Case one = grounder->cases.items[i];
    const Climb *own = &(Climb){grounder, .link = one.value};
    Climb climb = {grounder, read_sight, .allowance = CHAINS_PER_CLIMB, .subject = one.value};
    TermId room = field_of_link(own, FIELD_AT);
    climb.room = term_if(&grounder->terms, field_of_link(own, FIELD_AWAY), TERM_FALSE, room);
    climb.tile = tile_term(grounder, constant(grounder, one.value));
    climb.range = range_of(grounder, one.value);
    TermId can_see = trait_term(grounder, one.value, traits_of(grounder, one.value)->aware, TERM_TRUE);
    if (can_see != TERM_TRUE)
      can_see = either(grounder, can_see, equal(grounder, target, constant(grounder, one.value)));
    result =
        term_case(&grounder->terms, one.condition, both(grounder, can_see, climb_to(&climb, target)), result);
  }
  grounder->cases.count = first;
  return result;
}
