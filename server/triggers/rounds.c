// A round finds all that has turned true, and then fires it.
#include "server/sim/aggregates.h"
#include "server/triggers/internal.h"

enum { MAX_ROUNDS = 64, MAX_RULES_REPORTED = 5 };

static bool names_only_the_living(const Sim *sim, const Firing *firing) {
  Parameters parameters = firing->reaction->trigger->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && !state_record(sim->state, firing->arguments[i]))
      return false;
  return state_record(sim->state, firing->self);
}

// Earlier rules of the round may have taken its reason away, and its own effects may do so again.
static void fire_edge(Sim *sim, const Firing *edge, uint32_t changes_when_found) {
  uint32_t changes = sim->state->changes.count;
  if (changes != changes_when_found && !(names_only_the_living(sim, edge) && edges_holds(sim, edge, NULL)))
    return;
  if (firing_is_allowed(sim, edge))
    firing_fire(sim, edge);
  bool is_true = true;
  if (sim->state->changes.count != changes || edge->reaction->trigger->cooldown) {
    aggregates_refresh(sim);
    is_true = edges_holds(sim, edge, NULL);
  }
  edges_remember(sim, edge, is_true);
}

// Dialogues go first: queueing changes nothing, so no rule can take a dialogue's reason away unseen.
static void fire_edges(Sim *sim) {
  uint32_t changes_when_found = sim->state->changes.count;
  EACH(edge, sim->triggers->edges)
    if (edge->reaction->dialogue)
      fire_edge(sim, edge, changes_when_found);
  EACH(edge, sim->triggers->edges)
    if (edge->reaction->rule)
      fire_edge(sim, edge, changes_when_found);
}

static void report_runaway(Sim *sim) {
  Triggers *triggers = sim->triggers;
  Names named = {0};
  Buffer text = {0};
  buffer_format(&text, "rules are still firing each other after %d rounds, and go on at the next tick",
                MAX_ROUNDS);
  EACH(edge, triggers->edges) {
    const char *label = edge->reaction->label;
    if (named.entries.count == MAX_RULES_REPORTED || names_get(&named, label))
      continue;
    buffer_format(&text, "%s %s", named.entries.count ? "," : " with", label);
    names_put(&named, label, edge);
  }
  names_free(&named);
  EVENTS_ADD(&sim->events, EVENT_WARNING, triggers->edges.items[0].self,
             STRING_DETAIL("text", arena_string(&sim->events.arena, text.data)));
  buffer_free(&text);
}

static void look_again(Triggers *triggers, const Firing *edge) {
  ARRAY_PUSH(triggers->suspects, suspect_of(edge->self, edge->reaction->number));
}

// A cascade that never ends is reported when it begins, not at every tick.
static void put_off_edges(Sim *sim) {
  Triggers *triggers = sim->triggers;
  if (!triggers->runaway || triggers->runaway < sim->tick)
    report_runaway(sim);
  triggers->runaway = sim->tick + 1;
  EACH(edge, triggers->edges)
    look_again(triggers, edge);
}

// Those who read a total are woken only when it is brought up to date.
static bool has_suspects(Sim *sim) {
  aggregates_refresh(sim);
  return sim->triggers->suspects.count || sim->triggers->newcomers.count ||
         wakeups_pending(sim, INBOX_TRIGGERS);
}

void triggers_run(Sim *sim) {
  Triggers *triggers = sim->triggers;
  while (has_suspects(sim)) {
    edges_find(sim);
    if (!triggers->edges.count)
      return;
    if (triggers->rounds == MAX_ROUNDS) {
      put_off_edges(sim);
      return;
    }
    triggers->rounds++;
    fire_edges(sim);
  }
}

void rounds_assume_fired(Sim *sim) {
  edges_find(sim);
  EACH(edge, sim->triggers->edges) {
    if (edge->reaction->trigger->once)
      look_again(sim->triggers, edge);
    else
      edges_remember(sim, edge, true);
  }
}
