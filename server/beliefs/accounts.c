#include "proto/model/show.h"
#include "server/beliefs/internal.h"
#include "server/lang/factors.h"
#include "server/sim/referrers.h"

// A believer's view that lists the cells that are read through it.
typedef struct Audit {
  View view;
  CellReads *cells;
} Audit;

static void list_cell(const View *view, CellRead cell, Reads *reads) {
  (void)reads;
  ARRAY_PUSH(*((const Audit *)view)->cells, cell); // the view is its first member
}

static Audit audit_of(const View *view, CellReads *out) {
  Audit audit = {*view, out};
  audit.view.watch = list_cell;
  audit.view.total = NULL;
  return audit;
}

void beliefs_list_reads(const Scope *scope, const Expr *expr, CellReads *out) {
  Audit audit = audit_of(scope->view, out);
  Reads unused = {0};
  Scope audited = *scope;
  audited.view = &audit.view;
  audited.reads = &unused;
  evaluate(&audited, expr);
  ARRAY_FREE(unused);
}

void beliefs_list_place_reads(const View *view, Entity entity, CellReads *out) {
  Audit audit = audit_of(view, out);
  Reads unused = {0};
  believed_tile(&audit.view, entity, &unused);
  ARRAY_FREE(unused);
}

Conviction conviction_of(const Sim *sim, Entity mind, Entity subject, const Field *field) {
  Belief belief = belief_find(sim, mind, subject, field, NULL);
  if (belief.time == LEARNED_NOW)
    return (Conviction){belief.lesson ? PROVENANCE_IN_SIGHT : PROVENANCE_COMMON, .time = sim->tick};
  if (belief.time == NEVER_LEARNED)
    return (Conviction){PROVENANCE_UNKNOWN, .time = NEVER_LEARNED};
  if (belief.keeper == WORLD_ENTITY)
    return (Conviction){PROVENANCE_START, .time = belief.time};
  Entity teller = state_get(sim->state, mind, belief.tables->source, subject);
  return (Conviction){teller ? PROVENANCE_TOLD : PROVENANCE_SEEN, belief.time, teller, belief.tables->time};
}

static Value single_value(const Sim *sim, Entity mind, Entity subject, const Field *field) {
  Belief belief = belief_find(sim, mind, subject, field, NULL);
  return belief_value(sim, &belief, 0);
}

// The half of a place that holds it, or else the field itself.
static const Field *telling_half(const Sim *sim, Entity mind, Entity subject, const Field *field) {
  if (!field_is_place(field))
    return field;
  const Field *twin = schema_builtin(sim->world->schema, field->index == FIELD_AT ? FIELD_POS : FIELD_AT);
  return single_value(sim, mind, subject, twin) ? twin : field;
}

static Pairs cells_believed(const Sim *sim, Entity mind, Entity subject, const Field *field) {
  Belief belief = belief_find(sim, mind, subject, field, NULL);
  Pairs cells = {0};
  belief_cells(sim, &belief, &cells);
  return cells;
}

void belief_show(Buffer *out, const Sim *sim, Entity mind, Entity subject, const Field *field,
                 const char *verb) {
  field = telling_half(sim, mind, subject, field);
  Pairs cells = cells_believed(sim, mind, subject, field);
  buffer_format(out, "%s.%s %s ", state_name(sim->state, subject), field->name, verb);
  show_pairs(out, sim->state, field, &cells);
  ARRAY_FREE(cells);
}

bool belief_is_true(const Sim *sim, Entity mind, Entity subject, const Field *field) {
  field = telling_half(sim, NONE, subject, telling_half(sim, mind, subject, field));
  Pairs believed = cells_believed(sim, mind, subject, field);
  Pairs truth = cells_believed(sim, NONE, subject, field);
  bool is_same = believed.count == truth.count &&
                 (!truth.count || !memcmp(believed.items, truth.items, truth.count * sizeof(Pair)));
  ARRAY_FREE(believed);
  ARRAY_FREE(truth);
  return is_same;
}

static json_t *cells_json(const Sim *sim, Entity mind, Entity subject, const Field *field) {
  Pairs cells = cells_believed(sim, mind, subject, field);
  json_t *json = pairs_json(sim->state, field, &cells, 0);
  ARRAY_FREE(cells);
  return json;
}

static const char *teller_name(const Sim *sim, Entity teller) {
  const Record *record = state_record(sim->state, teller);
  return record ? record->name : "someone who is gone";
}

static void add_provenance(Buffer *out, const Sim *sim, Conviction conviction) {
  if (conviction.provenance == PROVENANCE_TOLD)
    buffer_format(out, ", on the word of %s, as of tick %d", teller_name(sim, conviction.teller),
                  conviction.time);
  else if (conviction.provenance == PROVENANCE_SEEN)
    buffer_format(out, ", as it was at tick %d", conviction.time);
  else if (conviction.provenance == PROVENANCE_START)
    buffer_add(out, ", as it was at the start");
}

static json_t *belief_text(const Sim *sim, Entity mind, Entity subject, const Field *field) {
  static const char *const VERBS[] = {[PROVENANCE_COMMON] = "knows", [PROVENANCE_IN_SIGHT] = "sees"};
  Conviction conviction = conviction_of(sim, mind, subject, field);
  bool is_known = conviction.provenance <= PROVENANCE_IN_SIGHT;
  bool is_lost = !is_known && field_is_place(field) && !single_value(sim, mind, subject, field);
  bool is_blank = is_lost || conviction.provenance == PROVENANCE_UNKNOWN;
  Buffer text = {0};
  buffer_add(&text, state_name(sim->state, mind));
  if (is_lost) {
    buffer_format(&text, " %s where %s is",
                  conviction.provenance == PROVENANCE_UNKNOWN ? "does not know" : "no longer knows",
                  state_name(sim->state, subject));
  } else if (is_blank) {
    buffer_format(&text, " does not know %s.%s", state_name(sim->state, subject), field->name);
  } else {
    buffer_format(&text, " %s that ", is_known ? VERBS[conviction.provenance] : "believes");
    belief_show(&text, sim, mind, subject, field, "is");
    add_provenance(&text, sim, conviction);
  }
  if (conviction.provenance == PROVENANCE_UNKNOWN && believer_of(sim, mind)->mentality->forgets)
    buffer_add(&text, ", having never learned it or forgotten it");
  if (!belief_is_true(sim, mind, subject, field)) {
    buffer_add(&text, is_blank ? ". In truth, " : ". That is false: ");
    belief_show(&text, sim, NONE, subject, field, "is");
  }
  json_t *json = json_sprintf("%s.", text.data);
  buffer_free(&text);
  return json;
}

json_t *belief_json(const Sim *sim, Entity mind, Entity subject, const Field *field) {
  static const char *const PROVENANCES[] = {"common", "sees", "saw", "told", "start", "unknown"};
  const State *state = sim->state;
  field = telling_half(sim, mind, subject, field);
  Conviction conviction = conviction_of(sim, mind, subject, field);
  json_t *tick = conviction.provenance == PROVENANCE_UNKNOWN ? json_null() : json_integer(conviction.time);
  return json_pack("{ss ss so so sb ss so so so}", "entity", state_name(state, subject), "field", field->name,
                   "value", cells_json(sim, mind, subject, field), "truth",
                   cells_json(sim, NONE, subject, field), "true", belief_is_true(sim, mind, subject, field),
                   "how", PROVENANCES[conviction.provenance], "tick", tick, "source",
                   value_json(state, TYPE_ENTITY, conviction.teller, 0), "text",
                   belief_text(sim, mind, subject, field));
}

json_t *memory_json(const Sim *sim, Entity mind, const Record *deed) {
  const State *state = sim->state;
  const Mentality *mentality = minds_of(&sim->world->minds, state_record(state, mind)->kind);
  bool is_held = mentality && mentality->deeds && state_get(state, mind, mentality->deeds, deed->id);
  Entity teller = is_held ? state_get(state, mind, mentality->tellers, deed->id) : NONE;
  bool is_real = deed->values[sim->world->minds.deed.real->offset];
  Buffer title = {0};
  show_title(&title, state, deed->id, 0);
  json_t *text = json_sprintf("%s %s %s (%s)%s%s.%s", state_name(state, mind),
                              is_held ? "remembers" : "does not remember", deed->name, buffer_string(&title),
                              teller ? ", on the word of " : "", teller ? teller_name(sim, teller) : "",
                              is_real   ? ""
                              : is_held ? " That is false: it never happened."
                                        : " It never happened.");
  json_t *json =
      json_pack("{ss ss sb sb so so}", "deed", deed->name, "title", buffer_string(&title), "remembered",
                is_held, "true", is_real, "source", value_json(state, TYPE_ENTITY, teller, 0), "text", text);
  buffer_free(&title);
  return json;
}

static void list_keys(const Sim *sim, Entity keeper, const Field *table, Entities *out) {
  EACH(cell, *state_pairs(sim->state, keeper, table))
    ARRAY_PUSH(*out, cell->key);
}

// A place is one belief, though it has two lessons.
static void add_stored(json_t *beliefs, const Sim *sim, Entity mind, const Lesson *lesson) {
  const Field *field = lesson->own->field;
  if (field->index == FIELD_AT)
    return;
  Entities subjects = {0};
  list_keys(sim, mind, lesson->own->time, &subjects);
  list_keys(sim, mind, believer_of(sim, mind)->mentality->seen, &subjects);
  if (lesson->start)
    list_keys(sim, WORLD_ENTITY, lesson->start->time, &subjects);
  entities_order(&subjects, 0);
  EACH(subject, subjects) {
    Belief belief = belief_find(sim, mind, *subject, field, NULL);
    if (belief_is_stored(&belief))
      json_array_append_new(beliefs, belief_json(sim, mind, *subject, field));
  }
  ARRAY_FREE(subjects);
}

// Those whose place it has to learn and has not, and who are somewhere.
static json_t *unplaced_json(const Sim *sim, Entity mind) {
  json_t *names = json_array();
  const Lesson *lesson = lesson_of_places(believer_of(sim, mind)->mentality);
  if (lesson)
    EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
      if ((record->values[FIELD_POS] || record->values[FIELD_AT]) &&
          belief_find(sim, mind, record->id, lesson->own->field, NULL).time == NEVER_LEARNED)
        json_array_append_new(names, json_string(record->name));
  return names;
}

json_t *mind_json(const Sim *sim, Entity mind) {
  const Believer *believer = sim->beliefs ? believer_of(sim, mind) : NULL;
  if (!believer)
    return NULL;
  json_t *sees = json_array();
  json_t *beliefs = json_array();
  json_t *deeds = json_array();
  EACH(seen, believer->in_sight)
    json_array_append_new(sees, json_string(state_name(sim->state, *seen)));
  EACH(lesson, believer->mentality->lessons)
    add_stored(beliefs, sim, mind, lesson);
  if (believer->mentality->deeds)
    EACH(cell, *state_pairs(sim->state, mind, believer->mentality->deeds))
      json_array_append_new(deeds, memory_json(sim, mind, state_record(sim->state, cell->key)));
  return json_pack("{so so so so}", "sees", sees, "unplaced", unplaced_json(sim, mind), "beliefs", beliefs,
                   "deeds", deeds);
}

json_t *holders_json(const Sim *sim, Entity deed) {
  json_t *holders = json_array();
  ReferrerList referrers = referrers_of(sim, deed);
  EACH(referrer, referrers) {
    if (!sim->world->minds.roles[referrer->field].is_memory)
      continue;
    const Record *mind = state_record(sim->state, referrer->entity);
    const Field *tellers = minds_of(&sim->world->minds, mind->kind)->tellers;
    json_t *teller = value_json(sim->state, TYPE_ENTITY, state_get(sim->state, mind->id, tellers, deed), 0);
    json_array_append_new(holders, json_pack("{ss so}", "name", mind->name, "source", teller));
  }
  return holders;
}
