// Steps for two. A player is asked here; for an NPC, its goals answer.
#include "proto/model/show.h"
#include "server/actions/activity.h"
#include "server/lang/prose.h"
#include "server/world/phrases.h"

const Entities *actions_inviters(const Sim *sim) {
  return &sim->actions->inviters;
}

Entity actions_partner(const Sim *sim, Entity actor) {
  const Activity *activity = activity_of(sim, actor);
  return activity ? activity->partner : NONE;
}

Entity actions_asker(const Sim *sim, Entity player) {
  EACH(inviter, sim->actions->inviters)
    if (actions_partner(sim, *inviter) == player)
      return *inviter;
  return NONE;
}

static const char *question(Sim *sim, Entity inviter, const Action *action, uint32_t language) {
  Buffer who = {0};
  if (state_builtin(sim->state, inviter, FIELD_HIDDEN))
    buffer_add(&who, phrase_in(sim->world, language, "Someone"));
  else
    show_title(&who, sim->state, inviter, language);
  Buffer text = {0};
  phrase_fill(&text, sim->world, language, "$what asks you to join in", buffer_string(&who));
  buffer_add(&text, ": ");
  prose_show_value(&text, sim->state, schema_builtin(sim->world->schema, FIELD_DOING)->type, action->word,
                   language);
  buffer_format(&text, ". %s", phrase_in(sim->world, language, "Answer yes or no."));
  buffer_free(&who);
  const char *kept = arena_string(&sim->events.arena, text.data);
  buffer_free(&text);
  return kept;
}

static void ask(Sim *sim, Entity inviter, const Activity *activity) {
  uint32_t languages = sim->world->schema->languages.count;
  const char **texts = ARENA_ARRAY(&sim->events.arena, const char *, languages);
  for (uint32_t language = 0; language < languages; language++)
    texts[language] = question(sim, inviter, activity->step.action, language);
  Event *event = EVENTS_ADD(&sim->events, EVENT_TELL, activity->partner, TEXT_DETAIL("text", texts),
                            BOOL_DETAIL("asks", true));
  event_set_listeners(&sim->events, event, &activity->partner, 1);
}

void together_invite(Sim *sim, Entity actor, Activity *activity) {
  const Action *action = activity->step.action;
  Scope scope = step_scope(sim, actor, &activity->step);
  Entity partner = evaluate(&scope, action->together);
  if (partner == actor || !state_record(sim->state, partner)) {
    activity_fail(sim, actor, activity, (Failure){.reason = "There is nobody to do it with."});
    return;
  }
  activity->stage = STAGE_INVITING;
  activity->partner = partner;
  activity->deadline = tick_after(sim, &scope, action->timeout);
  ARRAY_PUSH(sim->actions->inviters, actor);
  if (!state_builtin(sim->state, partner, FIELD_IS_PLAYER) || !activity_review(sim, actor, activity))
    return;
  activity_wake_at(sim, actor, activity->deadline);
  ask(sim, actor, activity);
}

uint32_t together_place(const Sim *sim, Entity inviter) {
  const Entities *inviters = &sim->actions->inviters;
  uint32_t place = 0;
  while (place < inviters->count && inviters->items[place] != inviter)
    place++;
  return place;
}

void together_withdraw(Sim *sim, Entity inviter) {
  uint32_t place = together_place(sim, inviter);
  ARRAY_REMOVE(sim->actions->inviters, place);
}

void actions_settle_invitation(Sim *sim, Entity inviter, bool agrees) {
  Activity *activity = activity_of(sim, inviter);
  if (!activity_review(sim, inviter, activity))
    return;
  if (!agrees) {
    activity_fail(sim, inviter, activity, (Failure){.reason = "The other will not join in."});
    return;
  }
  Step step = activity->step;
  Entity partner = activity->partner;
  together_withdraw(sim, inviter);
  actions_stop(sim, partner);
  activity_make(sim, partner, &step, STAGE_JOINED)->partner = inviter;
  activity_show(sim, partner, activity_of(sim, partner));
  report_publish(sim, report_step(sim, EVENT_START, partner, activity_of(sim, partner), NULL), partner, &step,
                 NULL);
  activity_start(sim, inviter, activity_of(sim, inviter));
}

bool actions_answer(Sim *sim, Entity player, bool agrees) {
  Entity inviter = actions_asker(sim, player);
  if (inviter)
    actions_settle_invitation(sim, inviter, agrees);
  return inviter;
}
