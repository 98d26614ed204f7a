#include "tests/support/playing.h"

static const char *const NAMES[] = {"ann", "bo"};

static const char *choose_command(Crowd *crowd, const Session *session, Entity player) {
  Suggestions suggestions = {0};
  session_suggest(session, player, &crowd->arena, &suggestions);
  const char *text = suggestions.count
                         ? suggestions.items[random_below(&crowd->random, (int32_t)suggestions.count)]
                         : "look";
  ARRAY_FREE(suggestions);
  return text;
}

void crowd_decide(Crowd *crowd, const Session *session) {
  const State *state = session->sim->state;
  crowd->commands.count = 0;
  arena_reset(&crowd->arena);
  for (size_t index = 0; index < LENGTH_OF(NAMES); index++) {
    if (random_below(&crowd->random, 12))
      continue;
    Entity player = state_find(state, NAMES[index]);
    Command command = {NAMES[index], index ? "join de" : "join", .trusted = true};
    if (player && !state_builtin(state, player, FIELD_AWAY)) {
      command.trusted = !random_below(&crowd->random, 40);
      command.text = command.trusted ? "leave" : choose_command(crowd, session, player);
      command.id = command.trusted ? 0 : ++crowd->last_id;
    }
    ARRAY_PUSH(crowd->commands, command);
  }
}

void crowd_free(Crowd *crowd) {
  ARRAY_FREE(crowd->commands);
  arena_free(&crowd->arena);
}
