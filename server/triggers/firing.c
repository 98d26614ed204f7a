// What it takes to fire, and what firing does, whatever the cause.
#include "server/effects/effects.h"
#include "server/sim/bindings.h"
#include "server/triggers/internal.h"
#include "server/triggers/once.h"

// A remark on walking should not come again for each new destination, so the action's parameters are
// left out, as is where a noise came from.
static uint32_t first_cooling(const Firing *firing) {
  const Trigger *trigger = firing->reaction->trigger;
  if (trigger->cue == CUE_HEARING)
    return trigger->given;
  return trigger->action ? trigger->action->is.parameters.count : 0;
}

static uint64_t cooldown_key(const Sim *sim, const Firing *firing) {
  return firing_fingerprint(sim, firing, first_cooling(firing));
}

// The older ones are finite, so they cannot make cooldowns pile up.
static Entity youngest_cooling(const Firing *firing) {
  Parameters parameters = firing->reaction->trigger->is.parameters;
  Entity youngest = NONE;
  for (uint32_t i = first_cooling(firing); i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY)
      youngest = GREATER(youngest, firing->arguments[i]);
  return youngest;
}

Tick firing_cools_until(const Sim *sim, const Firing *firing) {
  if (!firing->reaction->trigger->cooldown)
    return 0;
  uint64_t heading = note_heading(firing->reaction, NOTE_COOLS_UNTIL);
  Tick until = notes_get(triggers_notes(sim, firing->self), heading, cooldown_key(sim, firing));
  return until > sim->tick ? until : 0;
}

// Doing so only when their number has doubled keeps the cost of a firing constant.
static void forget_needless_cooldowns(const Sim *sim, Notes *notes, const Reaction *reaction) {
  const Map *all = notes_under(notes, note_heading(reaction, NOTE_COOLS_UNTIL));
  if (all->count < 2 || all->count & (all->count - 1))
    return;
  Map running = {0};
  Map subjects = {0};
  for (const MapEntry *entry = all->entries; entry < all->entries + all->capacity; entry++) {
    Entity about = notes_get(notes, note_heading(reaction, NOTE_COOLS_ABOUT), entry->key);
    if ((Tick)entry->value <= sim->tick || (about && !state_record(sim->state, about)))
      continue;
    map_put(&running, entry->key, entry->value);
    map_put(&subjects, entry->key, (uint32_t)about);
  }
  notes_replace(notes, note_heading(reaction, NOTE_COOLS_UNTIL), running);
  notes_replace(notes, note_heading(reaction, NOTE_COOLS_ABOUT), subjects);
}

void firing_wake_when_cool(Sim *sim, Entity self, const Reaction *reaction, Tick until) {
  if (reaction->trigger->cue == CUE_WHEN)
    wake_at(sim, INBOX_TRIGGERS, (Sleeper){self, reaction->number},
            reaction->has_bit ? until : wakeups_horizon(sim, self, until));
}

void firing_begin_cooldown(Sim *sim, const Firing *firing) {
  const Reaction *reaction = firing->reaction;
  if (!reaction->trigger->cooldown)
    return;
  Scope scope = firing_scope(sim, firing);
  Tick ticks = evaluate(&scope, reaction->trigger->cooldown);
  if (ticks <= 0)
    return;
  Notes *notes = triggers_notes_to_change(sim, firing->self);
  uint64_t key = cooldown_key(sim, firing);
  Tick until = ticks_after(sim->tick, ticks);
  forget_needless_cooldowns(sim, notes, reaction);
  notes_put(notes, note_heading(reaction, NOTE_COOLS_UNTIL), key, until);
  notes_put(notes, note_heading(reaction, NOTE_COOLS_ABOUT), key, youngest_cooling(firing));
  firing_wake_when_cool(sim, firing->self, reaction, until);
}

bool firing_is_allowed(const Sim *sim, const Firing *firing) {
  return !firing_cools_until(sim, firing) && !once_is_spent(sim, firing) &&
         (firing->reaction->rule || sim->triggers->responder->accepts(sim, firing));
}

static void carry_out(Sim *sim, const Firing *firing) {
  const Rule *rule = firing->reaction->rule;
  const Definition *definition = &rule->trigger.is;
  Detail details[2] = {STRING_DETAIL("rule", definition->name)};
  if (definition->parameters.count)
    details[1] = bindings_detail(sim, definition->parameters, firing->arguments);
  events_add(&sim->events, EVENT_RULE, firing->self, details, definition->parameters.count ? 2 : 1);
  if (hindsight_follows(sim, firing->self))
    triggers_remember_firing(sim, firing, NULL);
  once_spend(sim, firing);
  if (rule->effects.count) {
    Scope scope = firing_scope(sim, firing);
    effects_apply(sim, &scope, rule->effects);
  }
}

void firing_fire(Sim *sim, const Firing *firing) {
  assert(state_record(sim->state, firing->self) && firing_is_allowed(sim, firing));
  firing_begin_cooldown(sim, firing);
  if (firing->reaction->dialogue)
    sim->triggers->responder->queue(sim, firing);
  else
    carry_out(sim, firing);
}

void firing_note_turn(Sim *sim, const Firing *firing, Value turn) {
  notes_put(triggers_notes_to_change(sim, firing->self), note_heading(firing->reaction, NOTE_LAST_TURN), 0,
            turn);
}

// A `when` is not watched while it is spent.
void firing_refund(Sim *sim, const Firing *firing) {
  const Reaction *reaction = firing->reaction;
  if (!reaction->trigger->once)
    return;
  once_refund(sim, firing);
  if (!reaction->has_bit)
    return;
  edges_remember(sim, firing, edges_holds(sim, firing, NULL));
  wake_now(sim, INBOX_TRIGGERS, (Sleeper){firing->self, reaction->number});
}
