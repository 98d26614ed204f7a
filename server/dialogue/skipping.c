// `next`: a player ends a line before its time, or one that waits for them.
#include "server/dialogue/internal.h"

static bool is_skippable(const Play *play) {
  return play && play_is_on_stage(play) && !play->is_skipped &&
         (play->beat == BEAT_SPEAKING || play->beat == BEAT_READING);
}

static bool may_skip(Sim *sim, const Play *play, Entity player) {
  if (play->listener == player || (play->addressee == player && play_waits_for_next(sim, play)))
    return true;
  const Entities *audience = audience_find(sim, play, lines_speaker(sim, play));
  return audience->count == 1 && audience->items[0] == player;
}

static void skip(Sim *sim, Play *play, Entity player) {
  if (play->beat == BEAT_SPEAKING)
    lines_spread(sim, play, play->span);
  play->is_skipped = true;
  play->span = LESSER(play->span, sim->tick - play->began);
  speaker_to_change(sim, player)->hears_until = sim->tick;
  conversation_keep_alive(sim, player, 0);
  queue_wake(sim, play->firing.self);
}

// With SKIP_DONE, `found` is the play whose line the player may end.
static Skip find_line(Sim *sim, Entity player, Play **found) {
  const Speaker *speaker = speaker_state(sim, player);
  Play *candidates[] = {speaker->answer, speaker->engaged, speaker_state(sim, speaker->heard)->engaged};
  bool is_coming = speaker->awaits_answer;
  bool is_shared = false;
  for (size_t i = 0; i < LENGTH_OF(candidates); i++) {
    Play *play = *found = candidates[i];
    if (is_skippable(play) && may_skip(sim, play, player))
      return SKIP_DONE;
    is_shared |=
        is_skippable(play) && sim->tick < speaker->hears_until && speaker->heard == play->firing.self;
    is_coming |=
        play && play_is_on_stage(play) && play->beat != BEAT_CHOOSING && sim->tick >= play_beat_ends(play);
  }
  return is_coming ? SKIP_NOT_YET : is_shared ? SKIP_SHARED : SKIP_REFUSED;
}

Skip dialogue_next(Sim *sim, Entity player) {
  Play *play;
  Skip outcome = find_line(sim, player, &play);
  if (outcome == SKIP_DONE)
    skip(sim, play, player);
  return outcome;
}

bool dialogue_may_skip(Sim *sim, Entity player) {
  Play *play;
  return find_line(sim, player, &play) == SKIP_DONE;
}

bool dialogue_waits_for_next(const Sim *sim, Entity player) {
  return sim->world->talk.waits_for_next && is_skippable(speaker_state(sim, player)->answer);
}

void dialogue_read_on(Sim *sim, Entity player) {
  Play *answer = speaker_state(sim, player)->answer;
  if (is_skippable(answer) && answer->beat == BEAT_READING)
    skip(sim, answer, player);
}
