// Incremental view maintenance for sums and counts. Each member watches what its share depends on, and adds
// the difference to its group's total when that changes. Readers watch only the total.
#include "server/sim/aggregates/tallies.h"

#include "server/sim/system.h"
#include "server/sim/workers.h"

enum { BATCHES_PER_JOB = 4, RECOUNTS_AT_ONCE = 4096 };

// In a session that is still being filled, only changes of cells and of the map wake those who read them.
static bool note_if_unannounced(const Expr *expr, void *found) {
  Operator op = expr->op;
  bool is_announced = op == EXPR_FIELD || op == EXPR_TILE || op == EXPR_INFLUENCE || op == EXPR_IS ||
                      op == EXPR_IF || op == EXPR_DISTANCE || operator_has(op, OP_ATOM | OP_PURE);
  *(bool *)found |= !is_announced;
  return is_announced;
}

static bool can_count_ahead(const Tally *tally) {
  bool found = false;
  expr_each(tally->aggregate->a, note_if_unannounced, &found);
  expr_each(tally->group, note_if_unannounced, &found);
  EACH(filter, tally->filters)
    expr_each(*filter, note_if_unannounced, &found);
  return !found;
}

void aggregates_open(Sim *sim) {
  Aggregates *aggregates = sim->aggregates = NEW(Aggregates);
  aggregates->reads = NEW_ARRAY(Reads, workers_count(sim->workers));
  aggregates_analyse(aggregates, sim->world);
  EACH(tally, aggregates->tallies)
    tally->counts_ahead = can_count_ahead(tally);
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
  ARRAY_FREE(aggregates->recounts);
  for (uint32_t worker = 0; worker < workers_count(sim->workers); worker++)
    ARRAY_FREE(aggregates->reads[worker]);
  free(aggregates->reads);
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

static bool shares_differ(Share a, Share b) {
  return a.group != b.group || a.amount != b.amount;
}

static void change_share(Sim *sim, uint32_t index, Entity member, Share share, bool announces) {
  Tally *tally = &sim->aggregates->tallies.items[index];
  Share before = stored_share(tally, member);
  if (!shares_differ(before, share))
    return;
  map_put(&tally->shares, (uint32_t)member, pair_key(share.group, share.amount));
  add_to_total(tally, before.group, -(int64_t)before.amount);
  add_to_total(tally, share.group, share.amount);
  if (announces && before.amount)
    wakeups_announce(sim, total_topic(index, before.group));
  if (announces && share.amount)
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
      change_share(sim, index, record->id, (Share){0}, true);
    else if (change->type == CHANGE_ADD || is_own_field(tally, change->field))
      wake_now(sim, INBOX_AGGREGATES, (Sleeper){record->id, index});
  }
}

// NULL if the member is gone, or the sleeper is from a damaged keyframe.
static const Tally *tally_of(const Sim *sim, Sleeper member) {
  const Aggregates *aggregates = sim->aggregates;
  const Record *record = state_record(sim->state, member.owner);
  const Tally *tally = member.tag < aggregates->tallies.count ? &aggregates->tallies.items[member.tag] : NULL;
  return record && tally && kind_is(record->kind, tally->aggregate->loop->kind) ? tally : NULL;
}

// Appends what the share depends on to `reads`, unless the member watches that already.
static Recount recount_member(const Sim *sim, Sleeper member, uint32_t worker, Reads *reads) {
  const Tally *tally = tally_of(sim, member);
  if (!tally)
    return (Recount){0};
  uint32_t first = reads->count;
  Recount recount = {share_of(sim, tally, member.owner, reads), .worker = worker, .first_read = first};
  recount.has_changed = shares_differ(recount.share, stored_share(tally, member.owner));
  for (uint32_t i = first; i < reads->count; i++)
    if ((Entity)reads->items[i] != member.owner || !is_own_field(tally, topic_channel(reads->items[i])))
      reads->items[first + recount.read_count++] = reads->items[i];
  Reads kept = {recount.read_count ? reads->items + first : NULL, recount.read_count, 0};
  recount.reads_others = !wakeups_has_watch(sim, INBOX_AGGREGATES, member, &kept);
  reads->count = first + (recount.reads_others ? recount.read_count : 0);
  return recount;
}

static void recount_batch(void *context, uint32_t batch, uint32_t worker) {
  const Sim *sim = context;
  const Aggregates *aggregates = sim->aggregates;
  const Sleepers members = {aggregates->woken.items + aggregates->first_recounted, aggregates->recounts.count,
                            0};
  uint32_t first = batch * BATCH_SIZE;
  uint32_t end = batch_end(first, members.count);
  RecordBatch records = sleepers_batch(sim, &members, first);
  EACH_IN_BATCH(record, &records)
    sim->everyone->prefetch_tile(sim, record);
  wakeups_prefetch_watches(sim, &records, 0);
  for (uint32_t i = first; i < end; i++)
    if (members.items[i].tag < aggregates->tallies.count)
      prefetch_entry(&aggregates->tallies.items[members.items[i].tag].shares,
                     (uint32_t)members.items[i].owner);
  Reads reads = aggregates->reads[worker]; // a copy, as the workers' share a cache line
  for (uint32_t i = first; i < end; i++)
    aggregates->recounts.items[i] = recount_member(sim, members.items[i], worker, &reads);
  aggregates->reads[worker] = reads;
}

static Reads reads_of(const Aggregates *aggregates, const Recount *recount) {
  Topic *all = aggregates->reads[recount->worker].items;
  return (Reads){recount->read_count ? all + recount->first_read : NULL, recount->read_count, 0};
}

static void prefetch_recounts(const Sim *sim, const Sleeper *members, uint32_t first) {
  const Aggregates *aggregates = sim->aggregates;
  RecordBatch owners;
  owners.count = 0;
  for (uint32_t i = first; i < batch_end(first, aggregates->recounts.count); i++) {
    const Recount *recount = &aggregates->recounts.items[i];
    if (recount->has_changed) {
      const Tally *tally = &aggregates->tallies.items[members[i].tag];
      prefetch_entry(&tally->shares, (uint32_t)members[i].owner);
      prefetch_entry(&tally->totals, (uint32_t)recount->share.group);
    }
    if (recount->reads_others) {
      Reads reads = reads_of(aggregates, recount);
      wakeups_prefetch_topics(sim, members[i].owner, &reads);
      record_batch_add(&owners, sim->state, members[i].owner);
    }
  }
  wakeups_prefetch_watches(sim, &owners, 1U << INBOX_AGGREGATES);
}

static void commit_recounts(Sim *sim, bool announces) {
  Aggregates *aggregates = sim->aggregates;
  const Sleeper *members = aggregates->woken.items + aggregates->first_recounted;
  for (uint32_t i = 0; i < aggregates->recounts.count; i++) {
    if (i % BATCH_SIZE == 0)
      prefetch_recounts(sim, members, i);
    const Recount *recount = &aggregates->recounts.items[i];
    if (recount->reads_others) {
      Reads reads = reads_of(aggregates, recount);
      wake_on(sim, INBOX_AGGREGATES, members[i], &reads);
    }
    if (recount->has_changed)
      change_share(sim, members[i].tag, members[i].owner, recount->share, announces);
  }
  for (uint32_t worker = 0; worker < workers_count(sim->workers); worker++)
    aggregates->reads[worker].count = 0;
}

// Works out the shares of the woken members, and watches what those depend on.
static void recount_woken(Sim *sim, bool announces) {
  Aggregates *aggregates = sim->aggregates;
  aggregates->counting = true;
  for (uint32_t first = 0; first < aggregates->woken.count; first += RECOUNTS_AT_ONCE) {
    uint32_t count = LESSER(aggregates->woken.count - first, RECOUNTS_AT_ONCE);
    ARRAY_RESERVE(aggregates->recounts, count);
    aggregates->recounts.count = count;
    aggregates->first_recounted = first;
    workers_run(sim->workers, recount_batch, sim, batches_in(count), BATCHES_PER_JOB);
    commit_recounts(sim, announces);
  }
  aggregates->counting = false;
}

void aggregates_refresh(Sim *sim) {
  if (!wakeups_pending(sim, INBOX_AGGREGATES) || sim->aggregates->counting)
    return;
  wakeups_take_all(sim, INBOX_AGGREGATES, &sim->aggregates->woken);
  recount_woken(sim, true);
}

static void take_woken_who_count_ahead(Sim *sim) {
  Aggregates *aggregates = sim->aggregates;
  wakeups_take_all(sim, INBOX_AGGREGATES, &aggregates->woken);
  uint32_t kept = 0;
  EACH(member, aggregates->woken)
    if (aggregates->tallies.items[member->tag].counts_ahead)
      aggregates->woken.items[kept++] = *member;
  aggregates->woken.count = kept;
}

void aggregates_count_ahead(Sim *sim) {
  take_woken_who_count_ahead(sim);
  recount_woken(sim, false);
}

void aggregates_hold(Sim *sim) {
  sim->aggregates->counting = true;
}

void aggregates_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  (void)saved;
  Aggregates *aggregates = sim->aggregates;
  aggregates->woken.count = 0;
  if (earlier)
    take_woken_who_count_ahead(sim);
  for (uint32_t index = 0; index < aggregates->tallies.count; index++) {
    const Tally *tally = &aggregates->tallies.items[index];
    if (!earlier || !tally->counts_ahead)
      EACH(member, sim->state->populations[tally->aggregate->loop->kind->index].ids)
        ARRAY_PUSH(aggregates->woken, (Sleeper){*member, index});
  }
  recount_woken(sim, false);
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
