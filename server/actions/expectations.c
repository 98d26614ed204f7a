// What a step waits for someone else to bring about.
#include "server/actions/activity.h"
#include "server/effects/effects.h"

// A text's number differs from one run to the next; its hash does not.
static Value comparable(const Sim *sim, const Field *field, Value value) {
  return field->type.base == TYPE_TEXT ? (Value)(sim->state->texts.all.items[value].hash & INT32_MAX) : value;
}

// The earlier one about the same cell or kind, or else this one, added.
static Expectation *find_or_add(Expectations *expectations, Expectation present) {
  EACH(other, *expectations)
    if (other->about == present.about && other->entity == present.entity && other->key == present.key &&
        other->test != TEST_GONE && (other->test == TEST_SPAWNED) == (present.test == TEST_SPAWNED))
      return other;
  ARRAY_PUSH(*expectations, present);
  return &ARRAY_LAST(*expectations);
}

static bool writes_same_cell(const Write *a, const Write *b) {
  return a->entity == b->entity && a->key == b->key && effect_field(a->effect) == effect_field(b->effect);
}

// What is added is awaited as "at least" or "at most" that much, since others may add more.
static void expect_cell(const Sim *sim, Expectations *expectations, const Writes *writes,
                        const Write *write) {
  const Field *field = effect_field(write->effect);
  Value present = state_get(sim->state, write->entity, field, write->key);
  Merge merge = merge_begin(field->type.base, present);
  bool adds = false;
  EACH(other, *writes)
    if (writes_same_cell(other, write)) {
      merge_write(&merge, effect_merging(other->effect), other->value);
      adds |= merging_adds(effect_merging(other->effect));
    }
  Expectation *cell =
      find_or_add(expectations, (Expectation){TEST_EQUAL, field->index, write->entity, write->key, 0});
  if (adds)
    cell->test = merge_result(&merge, INT32_MIN, INT32_MAX) >= present ? TEST_AT_LEAST : TEST_AT_MOST;
  cell->value = comparable(sim, field, merge_result(&merge, field->min, field->max));
}

static void expect(const Sim *sim, Expectations *expectations, const Writes *writes, const Write *write) {
  switch (effect_outcome(write->effect)) {
  case WRITES_CELL:
    if (write->entity)
      expect_cell(sim, expectations, writes, write);
    break;
  case SPAWNS_ENTITY: {
    Expectation spawned = {TEST_SPAWNED, write->effect->spawn->kind->index, .entity = sim->state->last_id};
    find_or_add(expectations, spawned)->value++;
    break;
  }
  case REMOVES_ENTITY:
    ARRAY_PUSH(*expectations, (Expectation){.test = TEST_GONE, .entity = write->entity});
    break;
  }
}

void expectations_form(Scope *scope, Activity *activity) {
  const Sim *sim = scope_sim(scope);
  if (!activity->expectations)
    activity->expectations = NEW(Expectations);
  Expectations *expectations = activity->expectations;
  expectations->count = 0;
  activity->expecting = true;
  Writes writes = {0};
  effects_resolve((Resolver){.scope = scope, .out = &writes}, activity->step.action->expects);
  EACH(write, writes)
    expect(sim, expectations, &writes, write);
  ARRAY_FREE(writes);
}

static Value count_newer(const State *state, const Kind *kind, Entity than) {
  const Entities *members = &state->populations[kind->index].ids;
  Value count = 0;
  for (uint32_t i = members->count; i-- > 0 && members->items[i] > than;)
    count += state_record(state, members->items[i]) != NULL;
  return count;
}

bool expectation_is_met(const Sim *sim, const Expectation *expectation, Reads *reads) {
  const Schema *schema = sim->world->schema;
  if (expectation->test == TEST_GONE) {
    reads_add(reads, topic_of(CHANNEL_EXISTENCE, expectation->entity));
    return !state_record(sim->state, expectation->entity);
  }
  if (expectation->test == TEST_SPAWNED) {
    reads_add(reads, topic_of(CHANNEL_MEMBERS, (int32_t)expectation->about));
    return count_newer(sim->state, schema->kinds.items[expectation->about], expectation->entity) >=
           expectation->value;
  }
  const Field *field = schema->fields.items[expectation->about];
  reads_add(reads, field_topic(field, expectation->entity));
  Value value = comparable(sim, field, state_get(sim->state, expectation->entity, field, expectation->key));
  if (expectation->test == TEST_AT_LEAST)
    return value >= expectation->value;
  return expectation->test == TEST_AT_MOST ? value <= expectation->value : value == expectation->value;
}

bool expectations_met(const Sim *sim, const Activity *activity, Reads *reads) {
  EACH(expectation, *activity->expectations)
    if (!expectation_is_met(sim, expectation, reads))
      return false;
  return true;
}
