// The course of one dialogue: `before`, the lines, the choices, `after`.
#include "server/dialogue/internal.h"
#include "server/effects/effects.h"

static void add_member(const Sim *sim, Entities *cast, Entity entity) {
  EACH(member, *cast)
    if (*member == entity)
      return;
  if (state_record(sim->state, entity))
    ARRAY_PUSH(*cast, entity);
}

void play_find_cast(const Sim *sim, const Play *play, Reads *reads, Entities *out) {
  add_member(sim, out, play->firing.self);
  add_member(sim, out, play->listener);
  Scope scope = firing_scope(sim, &play->firing);
  scope.reads = reads;
  const Lines *lines = &play_dialogue(play)->lines[0];
  for (uint32_t i = play->line; i < lines->count; i++)
    if (lines->items[i].speaker)
      add_member(sim, out, evaluate(&scope, lines->items[i].speaker));
}

void play_engage(Sim *sim, Play *play, Entity member) {
  ARRAY_PUSH(play->cast, member);
  if (state_record(sim->state, member))
    speaker_to_change(sim, member)->engaged = play;
}

void play_release(Sim *sim, Play *play) {
  EACH(member, play->cast) {
    if (speaker_state(sim, *member)->engaged != play)
      continue;
    speaker_to_change(sim, *member)->engaged = NULL;
    wakeups_announce(sim, topic_of(CHANNEL_ENGAGEMENT, *member));
  }
  play->cast.count = 0;
}

static void run_effects(Sim *sim, const Play *play, Effects effects) {
  Scope scope = firing_scope(sim, &play->firing);
  if (effects.count)
    effects_apply(sim, &scope, effects);
}

static void begin_beat(const Sim *sim, Play *play, Beat beat, Tick span) {
  play->beat = beat;
  play->began = sim->tick;
  play->span = span;
}

// Past the last line come the choices.
static void begin_line(Sim *sim, Play *play, uint32_t line) {
  play->line = line;
  play->until_met = false;
  play->spread = 0;
  if (line >= play_dialogue(play)->lines[0].count) {
    begin_beat(sim, play, BEAT_CHOOSING, 0);
    return;
  }
  begin_beat(sim, play, BEAT_LEAD_IN, play_line(play)->pre_delay);
  lines_hold_attention(sim, play, play->span);
}

// The queue comes back to it in its next pass, once rules have seen what `before` did.
void play_take_stage(Sim *sim, Play *play) {
  assert(!play_is_on_stage(play));
  Entities cast = {0};
  play_find_cast(sim, play, NULL, &cast);
  EACH(member, cast)
    play_engage(sim, play, *member);
  ARRAY_FREE(cast);
  play->follows = false;
  if (play->beat == BEAT_QUEUED) {
    begin_line(sim, play, 0);
    once_spend(sim, &play->firing);
    run_effects(sim, play, play_dialogue(play)->before);
  } else if (play->beat == BEAT_UNTIL) {
    begin_line(sim, play, play->line + 1);
  } else if (play->beat == BEAT_CHOOSING) {
    begin_beat(sim, play, BEAT_CHOOSING, 0);
  } else {
    lines_hold_attention(sim, play, play->span - play->began);
    play->began = sim->tick - play->began;
  }
}

// Its clock stops, so that nothing is said to a listener who is away.
void play_leave_stage(Sim *sim, Play *play) {
  choices_withdraw(sim, play);
  play_release(sim, play);
  play->began = LESSER(sim->tick - play->began, play->span);
}

static void end_line(Sim *sim, Play *play) {
  lines_spread(sim, play, play->span);
  Scope scope = firing_scope(sim, &play->firing);
  if (play->until_met || conditions_hold(&scope, play_line(play)->until)) {
    begin_line(sim, play, play->line + 1);
    return;
  }
  begin_beat(sim, play, BEAT_UNTIL, 0);
  play_leave_stage(sim, play);
}

static void speak(Sim *sim, Play *play) {
  Tick length = lines_say(sim, play);
  begin_beat(sim, play, BEAT_SPEAKING, ticks_after(length, play_line(play)->post_delay));
  lines_hold_attention(sim, play, play->span);
  lines_spread(sim, play, 0);
}

void play_go_on(Sim *sim, Play *play) {
  while (play_is_on_stage(play) && play->beat != BEAT_CHOOSING && sim->tick >= play_beat_ends(play)) {
    if (play->beat == BEAT_LEAD_IN)
      speak(sim, play);
    else
      end_line(sim, play);
  }
  if (play->beat == BEAT_CHOOSING)
    choices_refresh(sim, play);
}

static void remove_from(Plays *plays, const Play *play) {
  for (uint32_t i = 0; i < plays->count; i++)
    if (plays->items[i] == play)
      ARRAY_REMOVE(*plays, i);
}

static void count_as_played(Sim *sim, const Play *play) {
  const Field *played = schema_builtin(sim->world->schema, FIELD_PLAYED);
  Value name = play_dialogue(play)->name_text;
  int64_t times = state_get(sim->state, play->firing.self, played, name);
  state_set(sim->state, play->firing.self, played, name, value_saturate(times + 1));
}

void play_close(Sim *sim, Play *play, bool finished) {
  Entity self = play->firing.self;
  choices_withdraw(sim, play);
  play_release(sim, play);
  bool is_orphan = !state_record(sim->state, self);
  remove_from(is_orphan ? &sim->dialogue->orphans : &speaker_to_change(sim, self)->plays, play);
  if (finished)
    count_as_played(sim, play);
  if (play->beat != BEAT_QUEUED)
    run_effects(sim, play, play_dialogue(play)->after);
  if (play->occasion == OCCASION_RUNNING && state_record(sim->state, self))
    actions_dialogue_ended(sim, self);
  play_free(play);
}

void play_free(Play *play) {
  ARRAY_FREE(play->cast);
  ARRAY_FREE(play->offered);
  free(play);
}
