#include "server/perception/perception.h"

#include "server/space/space.h"

// Every look reads many fields, so the truth is read without a call.
static inline Value read_field(const View *view, const Record *record, BuiltinField field, Reads *reads) {
  if (view->believer)
    return view_read(view, record->id, field, reads);
  reads_add(reads, topic_of(field, record->id));
  return record->values[field];
}

static inline uint32_t read_senses(const View *view, const Record *record, Reads *reads) {
  return view->believer ? senses_believed(view, record, reads) : senses_of(view->source, record, reads);
}

static const Record *holder_of(const View *view, const Record *record, Reads *reads) {
  return state_record(view->state, read_field(view, record, FIELD_AT, reads));
}

static bool is_in_something_opaque(const View *view, const Record *record, Reads *reads) {
  for (uint32_t links = 0; links < view->state->slot_count && (record = holder_of(view, record, reads));
       links++)
    if (read_senses(view, record, reads) & SENSE_OPAQUE)
      return true;
  return false;
}

static void narrow_to_cone(Viewpoint *viewpoint, Scope *scope, const Traits *traits) {
  Value degrees = evaluate(scope, traits->field_of_view);
  if (degrees >= FULL_CIRCLE)
    return;
  viewpoint->is_narrowed = true;
  // Rounded well down, so that a tile on the very edge is seen whatever the last bit of `cos` is.
  viewpoint->cosine = (int32_t)lround(cos(GREATER(degrees, 0) * M_PI / FULL_CIRCLE) * COSINE_UNIT) - 1;
  view_watch(scope->view, (CellRead){viewpoint->viewer, .field = traits->facing}, scope->reads);
  Value word = view_cell(scope->view, viewpoint->viewer, traits->facing, 0);
  while (viewpoint->facing + 1 < DIRECTIONS && traits->facing->type.words.items[viewpoint->facing] != word)
    viewpoint->facing++;
}

static void limit_sight(Viewpoint *viewpoint, const Terrain *terrain, Value range) {
  viewpoint->sight = LESSER(GREATER(radius_of(terrain, range), -1), UNLIMITED_SIGHT);
  if (!terrain_is_hosts(terrain))
    return;
  viewpoint->range = range;
  viewpoint->is_narrowed = true;
}

Viewpoint viewpoint_in(const View *view, const Record *viewer, Reads *reads) {
  const Sim *sim = view->source;
  const Traits *traits = sim_traits(sim, viewer);
  Viewpoint viewpoint = {viewer->id, .sight = UNLIMITED_SIGHT,
                         .remembers = minds_memory(&sim->world->minds, viewer->kind)};
  viewpoint.is_unaware = traits->aware && read_senses(view, viewer, reads) & SENSE_UNAWARE;
  if (viewpoint.is_unaware)
    return viewpoint;
  reads_add_presence(reads, viewer);
  Entity room = read_field(view, viewer, FIELD_AT, reads);
  viewpoint.room = record_is_absent(viewer) ? NONE : room;
  if (traits->in_sight)
    viewpoint.sight = HOSTS_SIGHT;
  else if (!room || !sim->senses->has_opaque || !is_in_something_opaque(view, viewer, reads))
    viewpoint.tile = view->tile(view, viewer->id, reads);
  if (!viewpoint.tile || (!traits->sight && !traits->field_of_view))
    return viewpoint;
  Scope scope = scope_in(view, viewer->id, NULL, 0);
  scope.reads = reads;
  if (traits->sight)
    limit_sight(&viewpoint, &sim->senses->terrain, evaluate_operand(&scope, traits->sight));
  if (traits->field_of_view)
    narrow_to_cone(&viewpoint, &scope, traits);
  return viewpoint;
}

bool narrowing_holds(const Terrain *terrain, const Viewpoint *viewpoint, Value tile) {
  if (terrain_is_hosts(terrain))
    return length_between(terrain, viewpoint->tile, tile) <= viewpoint->range;
  int64_t dx = position_x(tile) - position_x(viewpoint->tile);
  int64_t dy = position_y(tile) - position_y(viewpoint->tile);
  if (dx * dx + dy * dy <= squared_reach(1))
    return true;
  Point ahead = point_step((Point){0, 0}, viewpoint->facing);
  double lengths = sqrt((double)((dx * dx + dy * dy) * (ahead.x * ahead.x + ahead.y * ahead.y)));
  return (double)((dx * ahead.x + dy * ahead.y) * COSINE_UNIT) >= viewpoint->cosine * lengths;
}

typedef struct SeenLink {
  const View *view;
  const Viewpoint *viewpoint;
  const Record *record;
  bool is_holder; // of the target
  Reads *reads;
} SeenLink;

static inline Value link_field(void *context, BuiltinField field) {
  SeenLink *link = context;
  if (field != FIELD_AWAY)
    return read_field(link->view, link->record, field, link->reads);
  reads_add_presence(link->reads, link->record);
  return record_is_absent(link->record);
}

static inline Value link_apply(void *context, Operator op, Value a, Value b) {
  (void)context;
  return operator_apply(op, a, b);
}

static bool host_says_seen(const SeenLink *link) {
  Entity viewer = link->viewpoint->viewer;
  const Field *in_sight = sim_traits(link->view->source, state_remains(link->view->state, viewer))->in_sight;
  view_watch(link->view, (CellRead){viewer, in_sight, .key = link->record->id}, link->reads);
  return view_cell(link->view, viewer, in_sight, link->record->id);
}

static inline Value link_covers(void *context, Value position) {
  SeenLink *link = context;
  if (link->viewpoint->sight == HOSTS_SIGHT)
    return host_says_seen(link);
  const Sim *sim = link->view->source;
  const Terrain *terrain = &sim->senses->terrain;
  if (!position || !on_map(terrain, point_of(position)))
    return false;
  if (link->reads && circle_holds(circle_of(link->viewpoint), position))
    senses_watch_line(sim, link->viewpoint->tile, position, link->reads);
  return viewpoint_covers(terrain, link->viewpoint, position);
}

static bool is_outside(const View *view, Entity viewer, Entity holder, Reads *reads) {
  const Record *link = state_record(view->state, viewer);
  for (uint32_t links = 0; link && link->id != holder && links < view->state->slot_count; links++)
    link = holder_of(view, link, reads);
  return !link || link->id != holder;
}

static inline Value link_conceals(void *context) {
  SeenLink *link = context;
  return link->is_holder && read_senses(link->view, link->record, link->reads) & SENSE_CONCEALS &&
         is_outside(link->view, link->viewpoint->viewer, link->record->id, link->reads);
}

// Flattened, the rule's calls through its logic come down to plain tests.
__attribute__((flatten)) static bool climb(SeenLink link) {
  static const SightLogic ON_VALUES = {link_field, link_apply, link_covers, link_conceals};
  const State *state = link.view->state;
  // Only a damaged recording or a lie makes a chain of holders that is longer than this.
  for (uint32_t links = 0; link.record && links < state->slot_count; links++) {
    Sighting sighting =
        sight_of_link(&ON_VALUES, &link, link.record->id, link.viewpoint->viewer, link.viewpoint->room);
    if (sighting.is_seen || !sighting.may_be_seen)
      return sighting.is_seen;
    link.record = state_record(state, sighting.holder);
    link.is_holder = true;
  }
  return false;
}

static bool sees_in(const View *view, const Viewpoint *viewpoint, Entity target, Reads *reads) {
  if (target == viewpoint->viewer || target == WORLD_ENTITY)
    return true;
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, target));
  return !viewpoint->is_unaware &&
         climb((SeenLink){view, viewpoint, state_record(view->state, target), false, reads});
}

bool viewpoint_sees(const Sim *sim, const Viewpoint *viewpoint, Entity target, Reads *reads) {
  return sees_in(&sim->truth, viewpoint, target, reads);
}

bool viewpoint_sees_into(const Sim *sim, const Viewpoint *viewpoint, Entity holder, Reads *reads) {
  if (viewpoint->is_unaware || holder == viewpoint->viewer || holder == viewpoint->room)
    return !viewpoint->is_unaware;
  return climb((SeenLink){&sim->truth, viewpoint, state_record(sim->state, holder), true, reads});
}

// A believer knows what it sees itself.
static const View *view_for(const View *view, Entity viewer) {
  return view->believer && view->believer != viewer ? view : &((const Sim *)view->source)->truth;
}

bool perception_sees_in(const View *view, Entity viewer, Entity target, Reads *reads) {
  const Record *record = state_record(view->state, viewer);
  if (!record)
    return false;
  view = view_for(view, viewer);
  Viewpoint viewpoint = viewpoint_in(view, record, reads);
  return sees_in(view, &viewpoint, target, reads);
}

bool perception_sees(const Sim *sim, Entity viewer, Entity target, Reads *reads) {
  return perception_sees_in(&sim->truth, viewer, target, reads);
}

bool perception_is_screened(const View *view, Entity viewer, Value position, Reads *reads) {
  const Record *record = state_record(view->state, viewer);
  if (!record)
    return false;
  Viewpoint viewpoint = viewpoint_in(view_for(view, viewer), record, reads);
  viewpoint.sight = UNLIMITED_SIGHT;
  return !viewpoint.is_unaware && !link_covers(&(SeenLink){view, &viewpoint, .reads = reads}, position);
}
