// Tells an author which of the senses keeps one entity from seeing another.
#include "server/lang/factors.h"
#include "server/perception/perception.h"
#include "server/space/space.h"

static void add_trait(Factors *factors, const View *view, Entity entity, const Expr *trait) {
  Scope scope = scope_in(view, entity, NULL, 0);
  if (trait && trait->op != EXPR_CONSTANT)
    factors_add(factors, &scope, trait);
}

static bool add_concealer(Factors *factors, const View *view, const Viewpoint *viewpoint, Entity target) {
  const Record *holder = state_record(view->state, target);
  for (uint32_t links = 0; links < view->state->slot_count; links++) {
    holder = state_record(view->state, view_builtin(view, holder->id, FIELD_AT));
    if (!holder || holder->id == viewpoint->viewer || holder->id == viewpoint->room)
      break;
    uint32_t senses = senses_believed(view, holder, NULL);
    if (!(senses & SENSE_CONCEALS))
      continue;
    const Traits *traits = sim_traits(view->source, holder);
    factors_say(factors, "%s %s concealed by %s", state_name(view->state, target), factors_verb(factors),
                holder->name);
    add_trait(factors, view, holder->id, senses & SENSE_OPAQUE ? traits->opaque : traits->conceals);
    return true;
  }
  return false;
}

// Of the opaque things between two tiles, the one that is closest to the line.
static const Record *screen_between(const Sim *sim, Value from, Value to) {
  const Terrain *terrain = &sim->senses->terrain;
  Box box = box_union(box_around(terrain, from, 0), box_around(terrain, to, 0));
  int64_t length = squared_distance(from, to);
  Entity closest = NONE;
  int64_t least = INT64_MAX;
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);) {
    const Spot *spot = sweep.spot;
    if (!spot->standing || !(sim->senses->by_slot.items[spot->slot] & SENSE_OPAQUE) ||
        squared_distance(from, spot->tile) >= length || squared_distance(spot->tile, to) >= length)
      continue;
    int64_t offset =
        llabs((int64_t)(position_x(to) - position_x(from)) * (position_y(spot->tile) - position_y(from)) -
              (int64_t)(position_y(to) - position_y(from)) * (position_x(spot->tile) - position_x(from)));
    if (offset < least || (offset == least && spot->entity < closest)) {
      closest = spot->entity;
      least = offset;
    }
  }
  return state_record(sim->state, closest);
}

static bool add_screen(Factors *factors, const View *view, const Viewpoint *viewpoint, Entity target) {
  const Sim *sim = view->source;
  const Terrain *ground = &sim->world->schema->terrain;
  const Record *viewer = state_record(view->state, viewpoint->viewer);
  const char *name = state_name(view->state, target);
  Value tile = view->tile(view, target, NULL);
  if (viewpoint->sight == HOSTS_SIGHT) {
    factors_say(factors, "the host reports that %s %s out of the sight of %s", name, factors_verb(factors),
                viewer->name);
    return true;
  }
  if (terrain_is_hosts(ground) || !circle_holds(circle_of(viewpoint), tile) ||
      (ground->walls && !line_is_clear(ground, viewpoint->tile, tile)))
    return false;
  if (viewpoint->is_narrowed && !narrowing_holds(ground, viewpoint, tile)) {
    factors_say(factors, "%s %s outside the `field_of_view` of %s", name, factors_verb(factors),
                viewer->name);
    factors_add_cell(factors, view, viewer->id, sim_traits(sim, viewer)->facing, 0);
    return true;
  }
  const Record *screen = screen_between(sim, viewpoint->tile, tile);
  if (!screen)
    return false;
  factors_say(factors, "%s %s between %s and %s", screen->name, factors_verb(factors), viewer->name, name);
  add_trait(factors, view, screen->id, sim_traits(sim, screen)->opaque);
  return true;
}

bool perception_blame_senses(Factors *factors, const View *view, Entity viewer, Entity target) {
  const Record *record = state_record(view->state, viewer);
  Viewpoint viewpoint = viewpoint_in(view, record, NULL);
  if (viewpoint.is_unaware) {
    factors_say(factors, "%s %s unaware", record->name, factors_verb(factors));
    add_trait(factors, view, viewer, sim_traits(view->source, record)->aware);
    return true;
  }
  if (viewpoint.room && !viewpoint.tile && viewpoint.sight != HOSTS_SIGHT && view->tile(view, viewer, NULL)) {
    factors_say(factors, "%s %s inside something opaque", record->name, factors_verb(factors));
    return true;
  }
  return add_concealer(factors, view, &viewpoint, target) || add_screen(factors, view, &viewpoint, target);
}
