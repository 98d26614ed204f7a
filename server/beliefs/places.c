// Where a mind believes things to be, and what it believes to refer to what.
#include "server/beliefs/internal.h"
#include "server/sim/referrers.h"

// Lies can put things inside each other. Brent's method finds such a circle.
Value believed_tile(const View *view, Entity entity, Reads *reads) {
  const Terrain *terrain = &view->state->schema->terrain;
  Entity milestone = NONE;
  for (uint32_t links = 1; terrain->width && entity != milestone; links++) {
    const Record *record = state_record(view->state, entity);
    reads_add_presence(reads, record);
    if (!record || record_is_absent(record))
      break;
    Value position = view_read(view, entity, FIELD_POS, reads);
    if (position)
      return on_map(terrain, point_of(position)) ? position : NONE;
    milestone = links & (links - 1) ? milestone : entity;
    entity = view_read(view, entity, FIELD_AT, reads);
  }
  return NONE;
}

bool believed_lost(const View *view, Entity entity, Reads *reads) {
  const Field *at = schema_builtin(view->state->schema, FIELD_AT);
  for (uint32_t links = 0; links < view->state->slot_count; links++) {
    if (view_read(view, entity, FIELD_POS, reads))
      return false;
    Entity holder = view_read(view, entity, FIELD_AT, reads);
    if (!holder)
      return belief_find(view->source, view->believer, entity, at, NULL).time != LEARNED_NOW &&
             (!links || view->state->schema->terrain.width); // without a map, rooms are nowhere
    entity = holder;
  }
  return true;
}

// Looks among several sorted sources for the first entity after `after` that is believed to refer to
// `target`.
typedef struct HolderSearch {
  const View *view;
  Entity target;
  const Field *field;
  Entity after;
  Entity first; // so far
} HolderSearch;

static bool refers(const HolderSearch *search, Entity holder) {
  const Field *field = search->field;
  if (field->shape == SHAPE_SINGLE)
    return view_cell(search->view, holder, field, 0) == search->target;
  EACH_CELL(cell, search->view, holder, field)
    if ((field->key.base == TYPE_ENTITY && cell.key == search->target) ||
        (field->type.base == TYPE_ENTITY && cell.value == search->target))
      return true;
  return false;
}

// Tells whether its source has no more to offer.
static bool offer(HolderSearch *search, Entity holder) {
  if (search->first && holder >= search->first)
    return true;
  if (holder <= search->after || !refers(search, holder))
    return false;
  search->first = holder;
  return true;
}

static void offer_referrers(HolderSearch *search, ReferrerList referrers) {
  ARRAY_RANK(rank, referrers, referrer, referrer->entity <= search->after);
  while (rank < referrers.count && !offer(search, referrers.items[rank].entity))
    rank++;
}

static void offer_stored(HolderSearch *search, const Lesson *lesson) {
  const Sim *sim = search->view->source;
  const Pairs *cells = state_pairs(sim->state, search->view->believer, lesson->own->value);
  ARRAY_RANK(rank, *cells, cell, cell->key <= search->after);
  for (; rank < cells->count; rank++)
    if ((search->field->shape != SHAPE_SINGLE || cells->items[rank].value == search->target) &&
        offer(search, cells->items[rank].key))
      break;
  Entity holder = search->after;
  while (lesson->start && (holder = starts_next_holder(sim, search->target, search->field, holder)))
    if (offer(search, holder))
      break;
}

// The holders of a deed are those that the mind has told, and itself.
static void offer_confidants(HolderSearch *search, const Mentality *mentality) {
  offer(search, search->view->believer);
  EACH(mask, mentality->masks)
    EACH(cell, *state_pairs(search->view->state, search->view->believer, *mask))
      if (offer(search, cell->key))
        break;
}

Entity believed_next_holder(const View *view, Entity target, const Field *field, Entity after, Reads *reads) {
  const Sim *sim = view->source;
  const Mentality *mentality = believer_of(sim, view->believer)->mentality;
  const Lesson *lesson = mentality->by_field[field->index];
  const Record *record = state_record(sim->state, target);
  if (!after)
    reads_add(reads, mind_topic(CHANNEL_BELIEF_OF_FIELD, view->believer, lesson ? field->index : ANY_MEMORY));
  HolderSearch search = {view, target, field, after, NONE};
  offer_referrers(&search, referrers_through(sim, target, field));
  offer_referrers(&search, referrers_absent(sim, target, field));
  if (lesson && record && (field->index != FIELD_AT || sim->beliefs->is_holder.items[record->slot]))
    offer_stored(&search, lesson);
  else if (is_others_memory(view, NONE, field))
    offer_confidants(&search, mentality);
  return search.first;
}

// Each thing has one holder, so a circle of lies can only lead back to the one that it starts from.
void believed_add_contents(const View *view, Entities *holders, uint32_t first) {
  const Field *at = schema_builtin(view->state->schema, FIELD_AT);
  for (uint32_t root = first, end = holders->count; root < end; root++) {
    Entity outermost = holders->items[root];
    Entity holder = outermost;
    for (uint32_t next = holders->count; holder;
         holder = next < holders->count ? holders->items[next++] : NONE)
      for (Entity held = NONE; (held = believed_next_holder(view, holder, at, held, NULL));)
        if (held != outermost)
          ARRAY_PUSH(*holders, held);
  }
}
