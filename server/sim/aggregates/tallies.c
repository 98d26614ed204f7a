// Incremental view maintenance for sums and counts. Each member watches what its share depends on, and adds
// the difference to its group's total when that changes. Readers watch only the total.
#include "server/sim/aggregates/tallies.h"

void aggregates_open(Sim *sim) {
  Aggregates *aggregates = sim->aggregates = NEW(Aggregates);
  aggregates_analyse(aggregates, sim->world);
}

void aggregates_close(Sim *sim) {
  Aggregates *aggregates = sim->aggregates;
  EACH(tally, aggregates->tallies) {
    ARRAY_FREE(tally->filters);
    map_free(&tally->shares);
    map_free(&tally->totals);
  }
  EACH(reading, aggregates->readings)
    ARRAY_FREE(reading->gates);
  EACH(fold, aggregates->folds)
    ARRAY_FREE(fold->reads);
  ARRAY_FREE(aggregates->folds);
  map_free(&aggregates->folds_by_expr);
  ARRAY_FREE(aggregates->tallies);
  ARRAY_FREE(aggregates->readings);
  map_free(&aggregates->readings_by_expr);
  free(aggregates->is_own_field);
  ARRAY_FREE(aggregates->woken);
  ARRAY_FREE(aggregates->reads);
  free(aggregates);
}

// Two totals that share a topic only wake each other's readers in vain.
static Topic total_topic(uint32_t tally, Value group) {
  return topic_of(CHANNEL_AGGREGATE, (int32_t)(uint32_t)hash_number(pair_key((int32_t)tally, group)));
}

static bool all_hold(Scope *scope, const Exprs *conditions) {
  EACH(condition, *conditions)
    if (!evaluate(scope, *condition))
      return false;
  return true;
}

// `any` counts those for which its term holds, and `all` those for which it fails. The term comes first:
// a member that would add nothing need not watch its filters.
static Share share_of(const Sim *sim, const Tally *tally, Entity member, Reads *reads) {
  const Expr *aggregate = tally->aggregate;
  Scope scope = scope_of(sim, NONE, NULL, 0);
  scope.reads = reads;
  scope.variables[aggregate->loop->variable] = member;
  Value term = evaluate(&scope, aggregate->a);
  Value amount = aggregate->op == EXPR_SUM ? term : (term != 0) == (aggregate->op == EXPR_ANY);
  if (!amount || !all_hold(&scope, &tally->filters))
    return (Share){0};
  return (Share){tally->group ? evaluate(&scope, tally->group) : 0, amount};
}

static void add_to_total(Tally *tally, Value group, int64_t amount) {
  if (amount)
    map_put(&tally->totals, (uint32_t)group, map_get(&tally->totals, (uint32_t)group) + (uint64_t)amount);
}

static Share stored_share(const Tally *tally, Entity member) {
  uint64_t stored = map_get(&tally->shares, (uint32_t)member);
  return (Share){(Value)(stored >> 32), (Value)stored};
}

// Returns the share that it had.
static Share swap_share(Tally *tally, const Record *member, Share share) {
  Share before = stored_share(tally, member->id);
  if (before.group != share.group || before.amount != share.amount) {
    map_put(&tally->shares, (uint32_t)member->id, pair_key(share.group, share.amount));
    add_to_total(tally, before.group, -(int64_t)before.amount);
    add_to_total(tally, share.group, share.amount);
  }
  return before;
}

static void change_share(Sim *sim, uint32_t index, const Record *member, Share share) {
  Share before = swap_share(&sim->aggregates->tallies.items[index], member, share);
  if (before.group == share.group && before.amount == share.amount)
    return;
  if (before.amount)
    wakeups_announce(sim, total_topic(index, before.group));
  if (share.amount)
    wakeups_announce(sim, total_topic(index, share.group));
}

static bool is_own_field(const Tally *tally, uint32_t field) {
  return (tally->own_fields[0] && tally->own_fields[0]->index == field) ||
         (tally->own_fields[1] && tally->own_fields[1]->index == field);
}

void aggregates_notice(Sim *sim, const Record *record, const Change *change) {
  Aggregates *aggregates = sim->aggregates;
  if (change->type == CHANGE_SET && !aggregates->is_own_field[change->field])
    return;
  for (uint32_t index = 0; index < aggregates->tallies.count; index++) {
    Tally *tally = &aggregates->tallies.items[index];
    if (!kind_is(record->kind, tally->aggregate->loop->kind))
      continue;
    if (change->type == CHANGE_REMOVE)
      change_share(sim, index, record, (Share){0});
    else if (change->type == CHANGE_ADD || is_own_field(tally, change->field))
      wake_now(sim, INBOX_AGGREGATES, (Sleeper){record->id, index});
  }
}

// Works the member's share out, and watches what that depends on.
static Share watched_share(Sim *sim, uint32_t index, Entity member) {
  const Tally *tally = &sim->aggregates->tallies.items[index];
  Reads *reads = &sim->aggregates->reads;
  reads->count = 0;
  Share share = share_of(sim, tally, member, reads);
  uint32_t kept = 0;
  EACH(topic, *reads)
    if ((Entity)*topic != member || !is_own_field(tally, topic_channel(*topic)))
      reads->items[kept++] = *topic;
  reads->count = kept;
  wake_on(sim, INBOX_AGGREGATES, (Sleeper){member, index}, reads);
  return share;
}

void aggregates_refresh(Sim *sim) {
  Aggregates *aggregates = sim->aggregates;
  if (!wakeups_pending(sim, INBOX_AGGREGATES))
    return;
  aggregates->counting = true;
  wakeups_take(sim, INBOX_AGGREGATES, &aggregates->woken);
  EACH(member, aggregates->woken) {
    const Record *record = state_record(sim->state, member->owner);
    const Tally *tally =
        member->tag < aggregates->tallies.count ? &aggregates->tallies.items[member->tag] : NULL;
    if (!tally || !kind_is(record->kind, tally->aggregate->loop->kind))
      continue; // from a damaged keyframe
    change_share(sim, member->tag, record, watched_share(sim, member->tag, member->owner));
  }
  aggregates->counting = false;
}

void aggregates_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  (void)saved, (void)earlier;
  Aggregates *aggregates = sim->aggregates;
  aggregates->counting = true;
  for (uint32_t index = 0; index < aggregates->tallies.count; index++) {
    Tally *tally = &aggregates->tallies.items[index];
    EACH_MEMBER(record, sim->state, tally->aggregate->loop->kind)
      swap_share(tally, record, watched_share(sim, index, record->id));
  }
  aggregates->counting = false;
  wakeups_discard(sim, INBOX_AGGREGATES);
}

static int64_t read_total(Scope *scope, const TallyReading *reading) {
  const Sim *sim = scope_sim(scope);
  const Tally *tally = &sim->aggregates->tallies.items[reading->tally];
  Value group = reading->group ? evaluate(scope, reading->group) : 0;
  reads_add(scope->reads, total_topic(reading->tally, group));
  int64_t total = (int64_t)map_get(&tally->totals, (uint32_t)group);
  Share excluded = reading->excluded ? stored_share(tally, evaluate(scope, reading->excluded)) : (Share){0};
  return excluded.group == group ? total - excluded.amount : total;
}

bool aggregates_lookup(Scope *scope, const Expr *aggregate, Value *out) {
  if (operator_has(aggregate->op, OP_IN_ORDER))
    return folds_lookup(scope, aggregate, out);
  const Loop *loop = aggregate->loop;
  if (aggregate->op == EXPR_SUM && !loop->filter && aggregate->a->op == EXPR_CONSTANT) {
    reads_add(scope->reads, topic_of(CHANNEL_MEMBERS, loop->kind->index));
    *out = operator_apply(EXPR_MULTIPLY, view_count(scope->view, loop->kind), aggregate->a->value);
    return true;
  }
  const Aggregates *aggregates = scope_sim(scope)->aggregates;
  uint64_t number = map_get(&aggregates->readings_by_expr, (uintptr_t)aggregate);
  if (!number || aggregates->counting || wakeups_pending(scope_sim(scope), INBOX_AGGREGATES))
    return false;
  const TallyReading *reading = &aggregates->readings.items[number - 1];
  int64_t total = all_hold(scope, &reading->gates) ? read_total(scope, reading) : 0;
  *out = aggregate->op == EXPR_SUM ? value_saturate(total) : (total != 0) == (aggregate->op == EXPR_ANY);
  return true;
}
