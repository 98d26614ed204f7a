#include "server/effects/deeds.h"

#include "server/beliefs/beliefs.h"
#include "server/effects/effects.h"
#include "server/sim/referrers.h"
#include "server/space/space.h"

Value deed_place_of(const Sim *sim, Entity entity) {
  return sim->world->schema->terrain.width ? space_tile_of(sim, entity, NULL)
                                           : state_builtin(sim->state, entity, FIELD_AT);
}

void deed_date(Sim *sim, const Record *deed) {
  const DeedFields *fields = &sim->world->minds.deed;
  sim_write(sim, deed->id, fields->time, 0, sim->tick);
  sim_write(sim, deed->id, fields->where, 0, deed_place_of(sim, sim->cause.actor));
}

void deed_entitle(Sim *sim, const Record *deed) {
  const Prose *title = sim_traits(sim, deed)->title;
  if (!title || deed->values[FIELD_TITLE])
    return;
  Scope scope = scope_of(sim, deed->id, NULL, 0);
  Value text = effects_make_text(sim, &scope, title);
  sim_set_builtin(sim, deed->id, FIELD_TITLE, GREATER(text, NONE));
}

void deeds_record(Sim *sim, Entity actor, const Step *step, Entities *out) {
  const DeedFields *fields = &sim->world->minds.deed;
  EACH(recipe, step->action->deeds) {
    Entity deed = effects_spawn(sim, recipe->kind);
    if (!deed)
      continue;
    sim_write(sim, deed, fields->actor, 0, actor);
    sim_write(sim, deed, fields->where, 0, deed_place_of(sim, actor));
    for (uint32_t i = 0; i < step->action->is.parameters.count; i++)
      sim_write(sim, deed, recipe->arguments[i], 0, step->arguments[i]);
    effects_report_spawn(sim, deed);
    ARRAY_PUSH(*out, deed);
  }
}

void deeds_begin(Sim *sim) {
  if (sim->world->minds.deed.kind)
    EACH_MEMBER(deed, sim->state, sim->world->minds.deed.kind)
      deed_entitle(sim, deed);
}

void deeds_notice(Sim *sim, const Record *record, const Change *change) {
  const Minds *minds = &sim->world->minds;
  if (!minds->deed.kind)
    return;
  if (change->type == CHANGE_ADD && minds_is_deed(minds, record->kind))
    wake_now(sim, INBOX_DEEDS, (Sleeper){record->id, 0});
  else if (change->type == CHANGE_SET && minds->roles[change->field].is_memory && !change->after)
    wake_now(sim, INBOX_DEEDS, (Sleeper){change->key, 0});
  else if (change->type == CHANGE_REMOVE && minds_memory(minds, record->kind))
    EACH(deed, *record_pairs(sim->state, record, minds_memory(minds, record->kind)))
      wake_now(sim, INBOX_DEEDS, (Sleeper){deed->key, 0});
}

static bool is_remembered(const Sim *sim, Entity deed) {
  ReferrerList referrers = referrers_of(sim, deed);
  EACH(referrer, referrers)
    if (sim->world->minds.roles[referrer->field].is_memory)
      return true;
  return false;
}

void deeds_advance(Sim *sim) {
  if (!wakeups_pending(sim, INBOX_DEEDS))
    return;
  Sleepers woken = {0};
  Reads reads = {0};
  wakeups_take(sim, INBOX_DEEDS, &woken);
  EACH(sleeper, woken) {
    const Record *deed = state_record(sim->state, sleeper->owner);
    if (!deed || !minds_is_deed(&sim->world->minds, deed->kind))
      continue;
    reads.count = 0;
    Tick expiry = is_remembered(sim, deed->id) ? deed_expiry(sim, deed, &reads) : sim->tick;
    reads_add(expiry < INT32_MAX ? &reads : NULL, topic_of(CHANNEL_TICK, expiry));
    if (expiry > sim->tick)
      wake_on(sim, INBOX_DEEDS, *sleeper, &reads);
    else
      effects_remove(sim, deed->id);
  }
  ARRAY_FREE(woken);
  ARRAY_FREE(reads);
}

void deeds_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  (void)saved;
  if (!earlier || !sim->world->minds.deed.kind)
    return;
  deeds_begin(sim);
  EACH_MEMBER(deed, sim->state, sim->world->minds.deed.kind)
    wake_now(sim, INBOX_DEEDS, (Sleeper){deed->id, 0});
}
