// What it takes to fire, and what firing does, whatever the cause.
#include "server/sim/bindings.h"
#include "server/sim/effects.h"
#include "server/sim/story/internal.h"
#include "server/sim/story/once.h"

// These keep a queue that fills faster than it is spoken from growing for ever. Chatter is cut short sooner
// than what has effects, or what a player has brought about.
enum { MAX_WAITING_CHATTER = 16, MAX_WAITING_COPIES = 256 };

// A remark on walking should not come again for each new destination, so the action's parameters are
// left out.
static uint64_t cooldown_key(const Sim *sim, const Firing *firing) {
  const Action *action = firing->reaction->trigger->action;
  return firing_fingerprint(sim, firing, action ? action->is.parameters.count : 0);
}

Tick firing_cools_until(const Sim *sim, const Firing *firing) {
  if (!firing->reaction->trigger->cooldown)
    return 0;
  uint64_t heading = note_heading(firing->reaction, NOTE_COOLS_UNTIL);
  Tick until = notes_get(&mind_of(sim, firing->self)->notes, heading, cooldown_key(sim, firing));
  return until > sim->tick ? until : 0;
}

// Doing so only when their number has doubled keeps the cost of a firing constant.
static void forget_past_cooldowns(const Sim *sim, Notes *notes, uint64_t heading) {
  const Map *all = notes_under(notes, heading);
  if (all->count < 2 || all->count & (all->count - 1))
    return;
  Map running = {0};
  for (uint32_t i = 0; i < all->capacity; i++)
    if ((Tick)all->entries[i].value > sim->tick)
      map_put(&running, all->entries[i].key, all->entries[i].value);
  notes_replace(notes, heading, running);
}

static void begin_cooldown(Sim *sim, const Firing *firing) {
  const Reaction *reaction = firing->reaction;
  Scope scope = firing_scope(sim, firing);
  Tick ticks = evaluate(&scope, reaction->trigger->cooldown);
  if (ticks <= 0)
    return;
  Notes *notes = &mind_to_change(sim, firing->self)->notes;
  uint64_t heading = note_heading(reaction, NOTE_COOLS_UNTIL);
  Tick until = ticks_after(sim->tick, ticks);
  forget_past_cooldowns(sim, notes, heading);
  notes_put(notes, heading, cooldown_key(sim, firing), until);
  if (reaction->trigger->cue == CUE_WHEN)
    wake_at(sim, INBOX_TRIGGERS, (Sleeper){firing->self, reaction->number}, until);
}

// What fires again by itself, as time passes, need not wait in line twice.
static bool queue_has_room(const Sim *sim, const Firing *firing) {
  const Trigger *trigger = firing->reaction->trigger;
  bool repeats = trigger->cue == CUE_EVERY || (trigger->cue == CUE_WHEN && trigger->cooldown);
  uint32_t waiting = 0;
  EACH(play, mind_of(sim, firing->self)->plays)
    waiting += firings_equal(&(*play)->firing, firing) && !play_is_on_stage(*play) &&
               ((*play)->occasion != OCCASION_OVER || (*play)->beat != BEAT_QUEUED);
  const Dialogue *dialogue = firing->reaction->dialogue;
  bool matters = dialogue->before.count || dialogue->after.count ||
                 state_builtin(sim->state, firing->self, FIELD_IS_PLAYER);
  return waiting < (trigger->once || repeats ? 1 : matters ? MAX_WAITING_COPIES : MAX_WAITING_CHATTER);
}

bool firing_is_allowed(const Sim *sim, const Firing *firing) {
  return !firing_cools_until(sim, firing) && !once_is_spent(sim, firing) &&
         (firing->reaction->rule || queue_has_room(sim, firing));
}

static void carry_out(Sim *sim, const Firing *firing) {
  const Rule *rule = firing->reaction->rule;
  const Definition *definition = &rule->trigger.is;
  Detail details[2] = {STRING_DETAIL("rule", definition->name)};
  if (definition->parameters.count)
    details[1] = bindings_detail(sim, definition->parameters, firing->arguments);
  events_add(&sim->events, EVENT_RULE, firing->self, details, definition->parameters.count ? 2 : 1);
  once_spend(sim, firing);
  if (rule->effects.count) {
    Scope scope = firing_scope(sim, firing);
    effects_apply(sim, &scope, rule->effects);
  }
}

Play *firing_fire(Sim *sim, const Firing *firing) {
  if (firing->reaction->trigger->cooldown)
    begin_cooldown(sim, firing);
  if (firing->reaction->dialogue)
    return queue_add(sim, firing);
  carry_out(sim, firing);
  return NULL;
}
