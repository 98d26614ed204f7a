// Who hears a dialogue.
#include "server/dialogue/internal.h"
#include "server/lang/prose.h"
#include "server/perception/perception.h"
#include "server/sim/presence.h"

static bool is_private(const Play *play) {
  HeardBy heard_by = play_dialogue(play)->heard_by;
  return heard_by == HEARD_BY_ONE || (heard_by == HEARD_BY_PLAYER && play->listener == play->firing.self);
}

const Entities *audience_find(Sim *sim, const Play *play, Entity speaker) {
  Entities *audience = &sim->dialogue->audience;
  audience->count = 0;
  if (is_private(play)) {
    if (entity_is_player(sim, play->listener))
      ARRAY_PUSH(*audience, play->listener);
  } else if (play_dialogue(play)->heard_by == HEARD_BY_ALL) {
    EACH(player, *presence_players(sim))
      if (!state_builtin(sim->state, *player, FIELD_AWAY))
        ARRAY_PUSH(*audience, *player);
  } else if (speaker) {
    perception_watching_players(sim, speaker, audience);
  }
  if (!is_private(play) && play->partner && speaker_state(sim, play->addressee)->is_apart) {
    ARRAY_PUSH(*audience, play->addressee);
    entities_order(audience, 0);
  }
  // A Yarn line can name anyone as its speaker, wherever they are.
  if (speaker != play->firing.self && frame_dialogue(&play->here)->from_yarn &&
      entity_is_player(sim, play->player)) {
    ARRAY_PUSH(*audience, play->player);
    entities_order(audience, 0);
  }
  return audience;
}

void audience_address(Sim *sim, const Play *play, Event *event, const Entities *audience) {
  event->for_spectators = play_dialogue(play)->heard_by == HEARD_BY_ALL ||
                          (!is_private(play) && !state_is_concealed(sim->state, event->actor));
  event_set_listeners(&sim->events, event, audience->items, audience->count);
}

void audience_introduce(Sim *sim, const Entities *audience, Scope *scope, Template line) {
  const Kind *players = sim->world->schema->player_kind;
  if (!audience->count || !players || !minds_memory(&sim->world->minds, players))
    return;
  Entities named = {0};
  template_list_names(scope, line, &named);
  EACH(player, *audience)
    EACH(entity, named)
      perception_introduce(sim, *player, *entity);
  ARRAY_FREE(named);
}

void audience_hold(Sim *sim, const Play *play, const Entities *audience, Tick ticks) {
  if (ticks <= 0)
    return;
  EACH(player, *audience) {
    Speaker *speaker = speaker_to_change(sim, *player);
    speaker->hears_until = GREATER(speaker->hears_until, ticks_after(sim->tick, ticks));
    if (play_is_on_stage(play))
      speaker->heard = play->firing.self;
  }
  EACH(member, play->cast)
    conversation_keep_alive(sim, *member, ticks);
  if (play_is_on_stage(play) && play_is_owned(sim, play))
    conversation_keep_alive(sim, play->addressee, ticks);
}
