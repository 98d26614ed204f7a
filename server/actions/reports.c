// The events that tell of steps, and who gets them.
#include "server/actions/activity.h"
#include "server/actions/secrets.h"
#include "server/lang/factors.h"
#include "server/lang/prose.h"
#include "server/perception/perception.h"
#include "server/sim/bindings.h"
#include "server/world/phrases.h"

void entities_tidy(Entities *entities, Entity unwanted) {
  entities_order(entities, 0);
  uint32_t rank = entities_rank(entities, unwanted);
  if (rank < entities->count && entities->items[rank] == unwanted)
    ARRAY_REMOVE(*entities, rank);
}

uint32_t report_step(Sim *sim, EventType type, Entity actor, const Activity *activity, const char *reason) {
  const Action *action = activity->step.action;
  Detail details[4] = {STRING_DETAIL("action", action->is.name),
                       bindings_detail(sim, action->is.parameters, activity->step.arguments)};
  uint32_t count = 2;
  if (activity->host_id)
    details[count++] = NUMBER_DETAIL("id", activity->host_id);
  else if (activity->stage == STAGE_JOINED && !state_builtin(sim->state, activity->partner, FIELD_HIDDEN))
    details[count++] = ENTITY_DETAIL("leader", activity->partner);
  if (reason)
    details[count++] = STRING_DETAIL("reason", reason);
  events_add(&sim->events, type, actor, details, count);
  return sim->events.all.count - 1;
}

void report_find_audience(Sim *sim, Entity actor, const Step *step, Entities *onlookers, Entities *audience) {
  uint32_t first = onlookers->count;
  perception_watching_players(sim, actor, onlookers);
  for (uint32_t i = first; i < onlookers->count; i++)
    if (may_know_step(sim, onlookers->items[i], actor, step))
      ARRAY_PUSH(*audience, onlookers->items[i]);
}

void report_address(Sim *sim, uint32_t event, Entities *audience, bool for_spectators) {
  sim->events.all.items[event].for_spectators = for_spectators;
  if (!audience->count)
    return;
  entities_tidy(audience, NONE);
  event_set_listeners(&sim->events, &sim->events.all.items[event], audience->items, audience->count);
}

void report_publish(Sim *sim, uint32_t event, Entity actor, const Step *step, const Condition *need) {
  Entities *watchers = &sim->actions->watchers;
  watchers->count = 0;
  perception_watching_players(sim, actor, watchers);
  Scope scope = step_scope(sim, actor, step);
  const Expr *shown = need ? need->expr : NULL;
  uint32_t kept = 0;
  EACH(player, *watchers)
    if (may_know_step(sim, *player, actor, step) && may_know_expr(&scope, *player, shown))
      watchers->items[kept++] = *player;
  watchers->count = kept;
  report_address(sim, event, watchers,
                 !hidden_variables(sim, actor, step) && may_know_expr(&scope, NONE, shown));
}

static uint32_t add_tell(Sim *sim, Entity actor, const Step *step, const Prose *prose) {
  Scope scope = step_scope(sim, actor, step);
  const char *const *texts = prose_render(&sim->events.arena, &scope, prose);
  EVENTS_ADD(&sim->events, EVENT_TELL, actor, TEXT_DETAIL("text", texts));
  return sim->events.all.count - 1;
}

// Leaves only those who may read the text, and returns whether spectators may.
static bool screen_onlookers(Sim *sim, Entity actor, const Step *step, Entities *onlookers,
                             uint32_t first_change) {
  Scope scope = step_scope(sim, actor, step);
  Entities secrets = {0};
  list_secret_names(&scope, step->action->tell, first_change, &secrets);
  uint32_t kept = 0;
  EACH(onlooker, *onlookers)
    if (may_know_all(sim, *onlooker, &secrets))
      onlookers->items[kept++] = *onlooker;
  onlookers->count = kept;
  bool is_public = !secrets.count && !stayed_secret(sim->state, actor, first_change);
  ARRAY_FREE(secrets);
  return is_public;
}

void report_tell(Sim *sim, Entity actor, const Step *step, Entities *onlookers, uint32_t first_change) {
  const Action *action = step->action;
  if (!action->tell_self && !action->tell)
    return;
  bool is_public = action->tell && screen_onlookers(sim, actor, step, onlookers, first_change);
  entities_tidy(onlookers, actor);
  if (state_remains(sim->state, actor)->values[FIELD_IS_PLAYER]) {
    if (action->tell_self == action->tell)
      ARRAY_PUSH(*onlookers, actor);
    else
      report_address(sim, add_tell(sim, actor, step, action->tell_self), &(Entities){&actor, 1, 1}, false);
  }
  if (action->tell)
    report_address(sim, add_tell(sim, actor, step, action->tell), onlookers, is_public);
}

const char *const *failure_for_players(Scope *scope, Failure failure, Arena *arena) {
  const World *world = scope_sim(scope)->world;
  if (!failure.need)
    return phrase_everywhere(arena, world, failure.reason, NULL);
  if (failure.need->otherwise)
    return prose_render(arena, scope, failure.need->otherwise);
  const Expr *need = failure.need->expr;
  Entity actor = scope->variables[SELF];
  bool names_parameter = need->variables & ~(1U << SELF); // the `d` of `d.locked` means nothing to a player
  if (names_parameter || !state_builtin(scope->view->state, actor, FIELD_IS_PLAYER) ||
      !may_know_expr(scope, actor, need))
    return phrase_everywhere(arena, world, "You cannot do that now.", NULL);
  const char *source = arena_substring(arena, need->source, need->source_length);
  const char **texts =
      (const char **)phrase_everywhere(arena, world, "You cannot do that now: it needs $what.", source);
  // The condition is in the author's own names, which say nothing to a reader of another language.
  const char *const *tags = world->schema->languages.items;
  for (uint32_t language = 1; language < world->schema->languages.count; language++)
    if (!languages_are_related(tags[language], tags[0]))
      texts[language] = phrase_in(world, language, "You cannot do that now.");
  return texts;
}

const char *failure_for_host(Scope *scope, Failure failure, Arena *arena) {
  if (!failure.need)
    return failure.reason;
  Buffer text = {0};
  buffer_add(&text, "It needs ");
  expr_explain(&text, scope, failure.need->expr);
  buffer_add(&text, ".");
  const char *kept = arena_string(arena, text.data);
  buffer_free(&text);
  return kept;
}
