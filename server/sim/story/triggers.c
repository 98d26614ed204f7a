// `when` and `every`. A round looks at all that may have changed, and then fires what has turned true.
#include "server/sim/aggregates.h"
#include "server/sim/bindings.h"
#include "server/sim/story/internal.h"
#include "server/sim/story/once.h"

enum { MAX_ROUNDS = 64, MAX_RULES_REPORTED = 5, WORD_BITS = 64 };

// What looking at a reaction's bindings keeps track of.
typedef struct Survey {
  Sim *sim;
  const Reaction *reaction;
  const Map *held; // the bindings that held before; NULL if that does not matter
  uint32_t look;
} Survey;

bool triggers_bit(const Story *story, const Record *record, const Reaction *reaction) {
  const uint64_t *bits = story->truths.items[record->slot];
  return bits && bits[reaction->bit / WORD_BITS] >> reaction->bit % WORD_BITS & 1;
}

void triggers_set_bit(Story *story, const Record *record, const Reaction *reaction, bool holds) {
  uint64_t **bits = &story->truths.items[record->slot];
  if (!*bits && !holds)
    return;
  if (!*bits)
    *bits = NEW_ARRAY(uint64_t, story->reactions.bit_counts[record->kind->index] / WORD_BITS + 1);
  uint64_t *word = &(*bits)[reaction->bit / WORD_BITS];
  uint32_t shift = reaction->bit % WORD_BITS;
  *word = (*word & ~((uint64_t)1 << shift)) | (uint64_t)holds << shift;
}

static bool within_bounds(const Reaction *reaction, const Record *record) {
  bool within = true;
  EACH(bound, reaction->bounds) {
    Value value = record->values[bound->offset];
    within &= (value >= bound->least) & (value <= bound->most);
  }
  return within;
}

// The cooldown having passed is part of the condition.
static bool holds(const Sim *sim, const Firing *firing, Reads *reads) {
  if (firing_cools_until(sim, firing))
    return false;
  Scope scope = firing_scope(sim, firing);
  scope.reads = reads;
  return conditions_hold(&scope, firing->reaction->trigger->when);
}

static void remember(Sim *sim, const Firing *firing, bool is_true) {
  const Reaction *reaction = firing->reaction;
  const Record *record = state_record(sim->state, firing->self);
  if (!record || reaction->trigger->cue != CUE_WHEN)
    return;
  if (reaction->has_bit)
    triggers_set_bit(sim->story, record, reaction, is_true);
  else
    notes_put(&mind_to_change(sim, firing->self)->notes, note_heading(reaction, NOTE_HOLDS),
              firing_fingerprint(sim, firing, 0), is_true);
}

static void look_at_bit(Sim *sim, const Record *record, const Reaction *reaction) {
  Story *story = sim->story;
  bool is_true;
  if (reaction->bounds.count && !reaction->trigger->cooldown) {
    is_true = within_bounds(reaction, record);
  } else if (reaction->indexed) {
    is_true = holds(sim, &(Firing){.reaction = reaction, .self = record->id}, NULL);
  } else {
    Firing firing = {.reaction = reaction, .self = record->id};
    story->reads.count = 0;
    is_true = !once_is_spent(sim, &firing) && holds(sim, &firing, &story->reads);
    wake_on(sim, INBOX_TRIGGERS, (Sleeper){record->id, reaction->number}, &story->reads);
  }
  if (!is_true)
    triggers_set_bit(story, record, reaction, false);
  else if (!triggers_bit(story, record, reaction))
    ARRAY_PUSH(story->edges, (Edge){suspect_of(record->id, reaction->number), 0, 0});
}

static bool survey_binding(Scope *scope, void *context) {
  const Survey *survey = context;
  Sim *sim = survey->sim;
  Story *story = sim->story;
  if (!conditions_hold(scope, survey->reaction->trigger->when))
    return true;
  Firing firing = firing_in_scope(survey->reaction, scope);
  if (firing_cools_until(sim, &firing))
    return true;
  uint64_t key = firing_fingerprint(sim, &firing, 0);
  if (survey->held && map_get(survey->held, key)) {
    ARRAY_PUSH(story->still_held, key);
    return true;
  }
  ARRAY_PUSH(story->bindings, firing);
  Suspect suspect = suspect_of(firing.self, firing.reaction->number);
  ARRAY_PUSH(story->edges, (Edge){suspect, story->bindings.count, survey->look});
  return true;
}

static void look_at_bindings(Sim *sim, Entity entity, const Reaction *reaction) {
  Story *story = sim->story;
  uint64_t heading = note_heading(reaction, NOTE_HOLDS);
  Survey survey = {sim, reaction, notes_under(&mind_of(sim, entity)->notes, heading), story->bindings.count};
  Scope scope = scope_of(sim, entity, NULL, 0);
  scope.reads = &story->reads;
  story->reads.count = story->still_held.count = 0;
  bindings_each(&scope, reaction->trigger->is.parameters, 0, survey_binding, &survey);
  wake_on(sim, INBOX_TRIGGERS, (Sleeper){entity, reaction->number}, &story->reads);
  if (story->still_held.count == survey.held->count)
    return;
  Map held = {0};
  EACH(key, story->still_held)
    map_put(&held, *key, true);
  notes_replace(&mind_to_change(sim, entity)->notes, heading, held);
}

static Tick one_interval_from_now(const Sim *sim, Entity entity, const Reaction *reaction) {
  Scope scope = firing_scope(sim, &(Firing){.reaction = reaction, .self = entity});
  Tick interval = evaluate(&scope, reaction->trigger->interval);
  return ticks_after(sim->tick, GREATER(interval, 1));
}

static void look_at_clock(Sim *sim, Entity entity, const Reaction *reaction) {
  Notes *notes = &mind_to_change(sim, entity)->notes;
  uint64_t heading = note_heading(reaction, NOTE_NEXT_TIME);
  Tick due = notes_get(notes, heading, 0);
  if (due > sim->tick)
    return;
  Tick next = one_interval_from_now(sim, entity, reaction);
  notes_put(notes, heading, 0, next);
  wake_at(sim, INBOX_TRIGGERS, (Sleeper){entity, reaction->number}, next);
  Scope scope = scope_of(sim, entity, NULL, 0);
  if (due)
    bindings_each(&scope, reaction->trigger->is.parameters, 0, survey_binding,
                  &(Survey){sim, reaction, NULL, sim->story->bindings.count});
}

static void look(Sim *sim, const Record *record, const Reaction *reaction) {
  if (!record || !subject_includes(sim, reaction->subject, record))
    return;
  if (reaction->has_bit)
    look_at_bit(sim, record, reaction);
  else if (reaction->trigger->cue == CUE_WHEN)
    look_at_bindings(sim, record->id, reaction);
  else
    look_at_clock(sim, record->id, reaction);
}

// A restored entity may have notes whose alarms were not kept.
static void set_alarms(Sim *sim, Entity entity, const Reaction *reaction) {
  NoteType type = reaction->trigger->cue == CUE_EVERY ? NOTE_NEXT_TIME : NOTE_COOLS_UNTIL;
  const Map *times = notes_under(&mind_of(sim, entity)->notes, note_heading(reaction, type));
  for (uint32_t i = 0; i < times->capacity; i++)
    if ((Tick)times->entries[i].value > sim->tick)
      wake_at(sim, INBOX_TRIGGERS, (Sleeper){entity, reaction->number}, (Tick)times->entries[i].value);
}

static void look_at_newcomer(Sim *sim, const Record *record) {
  bool has_notes = mind_of(sim, record->id)->notes.count;
  for (const Kind *kind = record->kind; kind; kind = kind->parent)
    EACH(reaction, sim->story->reactions.watched[kind->index]) {
      if (has_notes)
        set_alarms(sim, record->id, *reaction);
      look(sim, record, *reaction);
    }
}

static Entity suspect_entity(Suspect suspect) {
  return (Entity)(suspect >> 32);
}

static const Reaction *suspect_reaction(const Story *story, Suspect suspect) {
  return &story->reactions.all.items[(uint32_t)suspect];
}

static int compare_edges(const void *left, const void *right) {
  const Edge *a = left;
  const Edge *b = right;
  return a->suspect != b->suspect ? COMPARE(a->suspect, b->suspect) : COMPARE(a->binding, b->binding);
}

// A reaction may be looked at twice in a round. The edges of the first look are kept.
static void drop_repeated_edges(Story *story) {
  uint32_t kept = 0;
  EACH(edge, story->edges) {
    const Edge *last = kept ? &story->edges.items[kept - 1] : NULL;
    if (!last || last->suspect != edge->suspect || (last->look == edge->look && edge->binding))
      story->edges.items[kept++] = *edge;
  }
  story->edges.count = kept;
}

static void look_at_suspect(Sim *sim, Suspect suspect) {
  look(sim, state_record(sim->state, suspect_entity(suspect)), suspect_reaction(sim->story, suspect));
}

static void find_edges(Sim *sim) {
  Story *story = sim->story;
  story->edges.count = story->bindings.count = 0;
  EACH(newcomer, story->newcomers) {
    const Record *record = state_record(sim->state, *newcomer);
    if (record)
      look_at_newcomer(sim, record);
  }
  EACH(suspect, story->suspects)
    look_at_suspect(sim, *suspect);
  story->newcomers.count = story->suspects.count = 0;
  if (wakeups_pending(sim, INBOX_TRIGGERS)) {
    wakeups_take(sim, INBOX_TRIGGERS, &story->woken);
    EACH(sleeper, story->woken)
      if (sleeper->tag < story->reactions.all.count)
        look_at_suspect(sim, suspect_of(sleeper->owner, sleeper->tag));
  }
  ARRAY_SORT(story->edges, compare_edges);
  drop_repeated_edges(story);
}

static Firing edge_firing(const Story *story, const Edge *edge) {
  if (edge->binding)
    return story->bindings.items[edge->binding - 1];
  return (Firing){.reaction = suspect_reaction(story, edge->suspect), .self = suspect_entity(edge->suspect)};
}

static bool names_only_the_living(const Sim *sim, const Firing *firing) {
  Parameters parameters = firing->reaction->trigger->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && !state_record(sim->state, firing->arguments[i]))
      return false;
  return state_record(sim->state, firing->self);
}

// Earlier rules of the round may have taken its reason away, and its own effects may do so again.
static void fire_edge(Sim *sim, const Firing *firing, uint32_t changes_when_found) {
  bool world_has_changed = sim->state->changes.count != changes_when_found;
  if (world_has_changed && !(names_only_the_living(sim, firing) && holds(sim, firing, NULL)))
    return;
  uint32_t changes_before = sim->state->changes.count;
  if (firing_is_allowed(sim, firing))
    firing_fire(sim, firing);
  bool may_differ = sim->state->changes.count != changes_before || firing->reaction->trigger->cooldown;
  if (may_differ)
    aggregates_refresh(sim);
  remember(sim, firing, !may_differ || holds(sim, firing, NULL));
}

// Dialogues go first: queueing changes nothing, so no rule can take a dialogue's reason away unseen.
static void fire_edges(Sim *sim) {
  Story *story = sim->story;
  uint32_t changes_when_found = sim->state->changes.count;
  uint32_t dialogue_count = sim->world->dialogues.count;
  for (int rules = !dialogue_count; rules < 2; rules++)
    EACH(edge, story->edges) {
      if (((uint32_t)edge->suspect >= dialogue_count) != rules)
        continue;
      Firing firing = edge_firing(story, edge);
      fire_edge(sim, &firing, changes_when_found);
    }
}

static void report_runaway(Sim *sim) {
  Story *story = sim->story;
  Names named = {0};
  Buffer *text = &story->text;
  buffer_truncate(text, 0);
  buffer_format(text, "rules are still firing each other after %d rounds, and go on at the next tick",
                MAX_ROUNDS);
  EACH(edge, story->edges) {
    const Reaction *reaction = suspect_reaction(story, edge->suspect);
    if (named.entries.count == MAX_RULES_REPORTED || names_get(&named, reaction->label))
      continue;
    buffer_format(text, "%s %s", named.entries.count ? "," : " with", reaction->label);
    names_put(&named, reaction->label, reaction);
  }
  names_free(&named);
  EVENTS_ADD(&sim->events, EVENT_WARNING, suspect_entity(story->edges.items[0].suspect),
             STRING_DETAIL("text", arena_string(&sim->events.arena, text->data)));
}

// A cascade that never ends is reported when it begins, not at every tick.
static void put_off_edges(Sim *sim) {
  Story *story = sim->story;
  if (!story->runaway || story->runaway < sim->tick)
    report_runaway(sim);
  story->runaway = sim->tick + 1;
  EACH(edge, story->edges)
    ARRAY_PUSH(story->suspects, edge->suspect);
}

// Those who read a total are woken only when it is brought up to date.
static bool has_suspects(Sim *sim) {
  aggregates_refresh(sim);
  return sim->story->suspects.count || sim->story->newcomers.count || wakeups_pending(sim, INBOX_TRIGGERS);
}

void triggers_settle(Sim *sim) {
  Story *story = sim->story;
  while (has_suspects(sim)) {
    find_edges(sim);
    if (!story->edges.count)
      return;
    if (story->rounds == MAX_ROUNDS) {
      put_off_edges(sim);
      return;
    }
    story->rounds++;
    fire_edges(sim);
  }
}

void triggers_assume_fired(Sim *sim) {
  Story *story = sim->story;
  find_edges(sim);
  EACH(edge, story->edges) {
    Firing firing = edge_firing(story, edge);
    if (firing.reaction->trigger->once)
      ARRAY_PUSH(story->suspects, edge->suspect);
    else
      remember(sim, &firing, true);
  }
}

void triggers_shorten_intervals(Sim *sim) {
  EACH(reaction, sim->story->reactions.all) {
    if (reaction->trigger->cue != CUE_EVERY)
      continue;
    uint64_t heading = note_heading(reaction, NOTE_NEXT_TIME);
    EACH_MEMBER(record, sim->state, reaction->subject.kind) {
      Tick latest = one_interval_from_now(sim, record->id, reaction);
      if (notes_get(&mind_of(sim, record->id)->notes, heading, 0) > latest)
        notes_put(&mind_to_change(sim, record->id)->notes, heading, 0, latest);
    }
  }
}
