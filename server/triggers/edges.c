// Finds each `when` that has turned true since the last look, and each `every` that is due.
//
// A `when` without parameters has a bit for whether it last held, and one with them a set of the bindings
// that did. A reaction is looked at only when it is a suspect: the threshold index names it, or something
// that it read has changed.
#include "server/sim/aggregates.h"
#include "server/triggers/internal.h"
#include "server/triggers/matches.h"
#include "server/triggers/once.h"

// A look at all of a reaction's bindings.
typedef struct BindingScan {
  Sim *sim;
  const Reaction *reaction;
  const Map *held; // the bindings that held before; NULL if that does not matter
  Tick first_cool; // the end of the first cooldown that keeps a binding from firing, or 0
} BindingScan;

bool edges_bit(const Triggers *triggers, const Record *record, const Reaction *reaction) {
  const TriggerMemory *memory = triggers->memories.items[record->slot];
  return memory && memory->truths[reaction->bit / WORD_BITS] >> reaction->bit % WORD_BITS & 1;
}

static inline void set_bit(Triggers *triggers, const Record *record, const Reaction *reaction, bool is_true) {
  TriggerMemory *memory = triggers->memories.items[record->slot];
  if (!memory && !is_true)
    return;
  if (!memory)
    memory = memory_to_change(triggers, record);
  uint64_t *word = &memory->truths[reaction->bit / WORD_BITS];
  uint32_t shift = reaction->bit % WORD_BITS;
  *word = (*word & ~((uint64_t)1 << shift)) | (uint64_t)is_true << shift;
}

void edges_remember(Sim *sim, const Firing *firing, bool is_true) {
  const Reaction *reaction = firing->reaction;
  const Record *record = state_record(sim->state, firing->self);
  if (record && reaction->has_bit)
    set_bit(sim->triggers, record, reaction, is_true);
  else if (record && reaction->trigger->cue == CUE_WHEN)
    notes_put(triggers_notes_to_change(sim, firing->self), note_heading(reaction, NOTE_HOLDS),
              firing_fingerprint(sim, firing, 0), is_true);
}

bool edges_holds(const Sim *sim, const Firing *firing, Reads *reads) {
  if (firing_cools_until(sim, firing))
    return false;
  Scope scope = firing_scope(sim, firing);
  scope.reads = reads;
  return conditions_hold(&scope, firing->reaction->trigger->when);
}

// A bit is set only by firing, so an edge that has to wait is found again. Whether it is true cannot be
// predicted, so nothing branches on that.
static inline void compare_with_bit(Triggers *triggers, const Record *record, const Reaction *reaction,
                                    bool is_true) {
  bool was_true = edges_bit(triggers, record, reaction);
  set_bit(triggers, record, reaction, was_true & is_true);
  ARRAY_RESERVE(triggers->turned, triggers->turned.count + 1);
  triggers->turned.items[triggers->turned.count] = suspect_of(record->id, reaction->number);
  triggers->turned.count += is_true > was_true;
}

static void look_and_watch(Sim *sim, const Record *record, const Reaction *reaction) {
  Triggers *triggers = sim->triggers;
  Firing firing = {.reaction = reaction, .self = record->id};
  triggers->reads.count = 0;
  bool is_true = edges_holds(sim, &firing, &triggers->reads);
  bool is_spent = is_true && once_is_spent(sim, &firing);
  wake_on(sim, INBOX_TRIGGERS, (Sleeper){record->id, reaction->number}, is_spent ? NULL : &triggers->reads);
  compare_with_bit(triggers, record, reaction, is_true && !is_spent);
}

static void scan_binding(Scope *scope, void *context) {
  BindingScan *scan = context;
  Triggers *triggers = scan->sim->triggers;
  Firing firing = firing_in_scope(scan->reaction, scope);
  Tick until = firing_cools_until(scan->sim, &firing);
  if (until) {
    scan->first_cool = scan->first_cool ? LESSER(scan->first_cool, until) : until;
    return;
  }
  uint64_t key = firing_fingerprint(scan->sim, &firing, 0);
  if (scan->held && map_get(scan->held, key)) {
    ARRAY_PUSH(triggers->still_held, key);
  } else {
    ARRAY_PUSH(triggers->bindings, firing);
    ARRAY_PUSH(triggers->turned, suspect_of(firing.self, firing.reaction->number));
  }
}

static void look_at_bindings(Sim *sim, Entity entity, const Reaction *reaction) {
  Triggers *triggers = sim->triggers;
  uint64_t heading = note_heading(reaction, NOTE_HOLDS);
  BindingScan scan = {sim, reaction, .held = notes_under(triggers_notes(sim, entity), heading)};
  Scope scope = scope_in(reaction_view(sim, reaction, entity), entity, NULL, 0);
  scope.reads = &triggers->reads;
  triggers->reads.count = triggers->still_held.count = 0;
  matches_each(&scope, reaction, scan_binding, &scan);
  wake_on(sim, INBOX_TRIGGERS, (Sleeper){entity, reaction->number}, &triggers->reads);
  if (scan.first_cool)
    firing_wake_when_cool(sim, entity, reaction, scan.first_cool);
  if (triggers->still_held.count == scan.held->count)
    return;
  Map held = {0};
  EACH(key, triggers->still_held)
    map_put(&held, *key, true);
  notes_replace(triggers_notes_to_change(sim, entity), heading, held);
}

static Tick one_interval_from_now(const Sim *sim, Entity entity, const Reaction *reaction) {
  Scope scope = firing_scope(sim, &(Firing){.reaction = reaction, .self = entity});
  Tick interval = evaluate(&scope, reaction->trigger->interval);
  return ticks_after(sim->tick, GREATER(interval, 1));
}

static void look_at_clock(Sim *sim, Entity entity, const Reaction *reaction) {
  Notes *notes = triggers_notes_to_change(sim, entity);
  uint64_t heading = note_heading(reaction, NOTE_NEXT_TIME);
  Tick due = notes_get(notes, heading, 0);
  if (due > sim->tick)
    return;
  Tick next = one_interval_from_now(sim, entity, reaction);
  notes_put(notes, heading, 0, next);
  wake_at(sim, INBOX_TRIGGERS, (Sleeper){entity, reaction->number}, next);
  Scope scope = scope_in(reaction_view(sim, reaction, entity), entity, NULL, 0);
  if (due)
    matches_each(&scope, reaction, scan_binding, &(BindingScan){sim, reaction, .held = NULL});
}

void edges_shorten_intervals(Sim *sim) {
  EACH(reaction, sim->triggers->reactions.all) {
    if (reaction->trigger->cue != CUE_EVERY)
      continue;
    uint64_t heading = note_heading(reaction, NOTE_NEXT_TIME);
    EACH_MEMBER(record, sim->state, reaction->subject.kind) {
      Tick latest = one_interval_from_now(sim, record->id, reaction);
      if (notes_get(triggers_notes(sim, record->id), heading, 0) > latest)
        notes_put(triggers_notes_to_change(sim, record->id), heading, 0, latest);
    }
  }
}

// What is indexed is so quick to check that it may as well be checked twice. The rest waits until each
// can be looked at once, and in order.
static inline void look(Sim *sim, const Record *record, const Reaction *reaction) {
  Triggers *triggers = sim->triggers;
  if (!record || !subject_includes(sim, reaction->subject, record))
    return;
  if (reaction->indexed)
    compare_with_bit(triggers, record, reaction,
                     edges_holds(sim, &(Firing){.reaction = reaction, .self = record->id}, NULL));
  else
    ARRAY_PUSH(triggers->watchers, suspect_of(record->id, reaction->number));
}

// A restored entity may have notes whose alarms were not kept.
static void set_alarms(Sim *sim, Entity entity, const Reaction *reaction) {
  if (reaction->trigger->cue == CUE_WHEN && !reaction->has_bit) // looking at it sets them
    return;
  NoteType type = reaction->trigger->cue == CUE_EVERY ? NOTE_NEXT_TIME : NOTE_COOLS_UNTIL;
  const Map *times = notes_under(triggers_notes(sim, entity), note_heading(reaction, type));
  for (uint32_t i = 0; i < times->capacity; i++)
    if ((Tick)times->entries[i].value > sim->tick)
      wake_at(sim, INBOX_TRIGGERS, (Sleeper){entity, reaction->number}, (Tick)times->entries[i].value);
}

static void look_at_newcomer(Sim *sim, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  bool has_notes = triggers_notes(sim, entity)->count;
  for (const Kind *kind = record ? record->kind : NULL; kind; kind = kind->parent)
    EACH(reaction, sim->triggers->reactions.watched[kind->index]) {
      if (has_notes)
        set_alarms(sim, entity, *reaction);
      look(sim, record, *reaction);
    }
}

static Entity suspect_entity(Suspect suspect) {
  return (Entity)(suspect >> 32);
}

static const Reaction *suspect_reaction(const Triggers *triggers, Suspect suspect) {
  return &triggers->reactions.all.items[(uint32_t)suspect];
}

static void look_at_watchers(Sim *sim) {
  Triggers *triggers = sim->triggers;
  numbers_sort_unique(&triggers->watchers, &triggers->spare);
  EACH(watcher, triggers->watchers) {
    const Record *record = state_record(sim->state, suspect_entity(*watcher));
    const Reaction *reaction = suspect_reaction(triggers, *watcher);
    if (reaction->has_bit)
      look_and_watch(sim, record, reaction);
    else if (reaction->trigger->cue == CUE_WHEN)
      look_at_bindings(sim, record->id, reaction);
    else if (reaction->trigger->cue == CUE_EVERY)
      look_at_clock(sim, record->id, reaction);
  }
  triggers->watchers.count = 0;
}

static void list_edges(Triggers *triggers) {
  if (triggers->turned.count > 1)
    numbers_sort_unique(&triggers->turned, &triggers->spare);
  uint32_t next = 0;
  EACH(suspect, triggers->turned) {
    Firing edge = {.reaction = suspect_reaction(triggers, *suspect), .self = suspect_entity(*suspect)};
    if (edge.reaction->has_bit)
      ARRAY_PUSH(triggers->edges, edge);
    while (next < triggers->bindings.count && triggers->bindings.items[next].reaction == edge.reaction &&
           triggers->bindings.items[next].self == edge.self)
      ARRAY_PUSH(triggers->edges, triggers->bindings.items[next++]);
  }
  triggers->turned.count = triggers->bindings.count = 0;
}

void edges_find(Sim *sim) {
  Triggers *triggers = sim->triggers;
  if (wakeups_pending(sim, INBOX_TRIGGERS)) {
    wakeups_take(sim, INBOX_TRIGGERS, &triggers->woken);
    EACH(sleeper, triggers->woken)
      if (sleeper->tag < triggers->reactions.all.count)
        ARRAY_PUSH(triggers->suspects, suspect_of(sleeper->owner, sleeper->tag));
  }
  EACH(newcomer, triggers->newcomers)
    look_at_newcomer(sim, *newcomer);
  EACH(suspect, triggers->suspects)
    look(sim, state_record(sim->state, suspect_entity(*suspect)), suspect_reaction(triggers, *suspect));
  if (triggers->newcomers.count) {
    ARRAY_EMPTY(triggers->newcomers);
    ARRAY_EMPTY(triggers->suspects);
  }
  triggers->suspects.count = triggers->edges.count = 0;
  aggregates_expect_readers(sim, triggers->watchers.count);
  if (triggers->watchers.count)
    look_at_watchers(sim);
  list_edges(triggers);
}
