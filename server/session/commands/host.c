// The host's commands that change the world, and the conditions that scripts test.
#include "proto/base/spelling.h"
#include "server/dialogue/dialogue.h"
#include "server/effects/effects.h"
#include "server/lang/factors.h"
#include "server/session/commands/turn.h"
#include "server/world/typed.h"

Result host_refuse_invalid(Turn *turn, const Error *error) {
  turn_refuse(turn, "%s", error->message);
  return RESULT_INVALID;
}

static Typed typed_for(const Sim *sim, Entity self, Arena *arena) {
  return (Typed){sim->world, sim->state, state_record(sim->state, self)->kind, arena};
}

bool session_expect(const Session *session, const char *who, const char *condition, Error *error) {
  const Sim *sim = session->sim;
  Entity player = player_named(sim, who);
  Scope scope = scope_of(sim, player ? player : WORLD_ENTITY, NULL, 0);
  Arena arena = {0};
  Conditions conditions;
  bool holds = typed_condition(typed_for(sim, scope.variables[SELF], &arena), condition, &conditions, error);
  const Condition *unmet = holds ? first_unmet(&scope, conditions) : NULL;
  if (unmet) {
    Buffer explained = {0};
    expr_explain(&explained, &scope, unmet->expr);
    holds = error_set(error, STATUS_NO, "this does not hold: %s", buffer_string(&explained));
    buffer_free(&explained);
  }
  arena_free(&arena);
  return holds;
}

Result read_as_test(Turn *turn, const char *text) {
  const char *condition = command_after(text, "until");
  if (!condition)
    return command_after(text, "expect") ? RESULT_DEFERRED : RESULT_NOT_MINE;
  Error error;
  if (session_expect(turn->session, turn->seat->name, condition, &error))
    return RESULT_DONE;
  return error.status == STATUS_NO ? RESULT_WAITING : host_refuse_invalid(turn, &error);
}

static Result set(Turn *turn, const char *rest) {
  Error error;
  Effects effects;
  if (!typed_effect(typed_for(turn->sim, WORLD_ENTITY, turn->arena), rest, &effects, &error))
    return host_refuse_invalid(turn, &error);
  Scope scope = scope_of(turn->sim, WORLD_ENTITY, NULL, 0);
  effects_apply(turn->sim, &scope, effects);
  return RESULT_DONE;
}

Result host_refuse_unknown(Turn *turn, const char *sort, const char *typed, const char *nearest) {
  if (nearest)
    turn_refuse(turn, "there is no %s `%s`; did you mean `%s`?", sort, typed, nearest);
  else
    turn_refuse(turn, "there is no %s `%s`", sort, typed);
  return RESULT_INVALID;
}

static const char *first_word(Turn *turn, const char *text) {
  text += strspn(text, " \t");
  return arena_substring(turn->arena, text, strcspn(text, " \t"));
}

static Result play(Turn *turn, const char *rest) {
  const World *world = turn->sim->world;
  const char *name = first_word(turn, rest);
  const char *speaker_name = command_after(rest, name);
  if (!speaker_name || !*speaker_name) {
    turn_refuse(turn, "write `play DIALOGUE ENTITY`");
    return RESULT_INVALID;
  }
  const Dialogue *dialogue = names_get(&world->dialogues_by_name, name);
  if (!dialogue)
    return host_refuse_unknown(turn, "dialogue", name, names_nearest(&world->dialogues_by_name, name));
  speaker_name = command_take_name(turn->sim->state, &speaker_name, "", turn->arena);
  Entity speaker = state_find(turn->sim->state, speaker_name);
  if (!speaker)
    return host_refuse_unknown(turn, "entity", speaker_name,
                               names_nearest(&world->entities_by_name, speaker_name));
  Error error;
  return dialogue_play(turn->sim, dialogue, speaker, &error) ? RESULT_DONE
                                                             : turn_refuse(turn, "%s", error.message);
}

static Result report(Turn *turn, const char *rest, bool done) {
  char *end;
  int64_t id = strtoll(rest, &end, 10);
  const char *reason = arena_string(turn->arena, end + strspn(end, " "));
  bool is_whole = end > rest && (done ? !*end : !*end || *end == ' ');
  if (!is_whole || !actions_report(turn->sim, id, done, *reason ? reason : NULL))
    return turn_refuse(turn, "no step with the id `%s` is waiting for the host",
                       is_whole ? first_word(turn, rest) : rest);
  return RESULT_DONE;
}

static Result report_done(Turn *turn, const char *rest) {
  return report(turn, rest, true);
}

static Result report_failure(Turn *turn, const char *rest) {
  return report(turn, rest, false);
}

static Result expect(Turn *turn, const char *rest) {
  (void)turn;
  (void)rest;
  return RESULT_DEFERRED;
}

// A server acts on these itself, so they come here only from a script.
static Result send_away(Turn *turn, const char *rest) {
  const char *name = command_take_name(turn->sim->state, &rest, "", turn->arena);
  if (!player_named(turn->sim, name))
    return host_refuse_unknown(turn, "player", name, names_nearest(&turn->session->players->by_name, name));
  seat_leave(turn->session, players_seat(turn->session->players, name));
  return RESULT_DONE;
}

static Result needs_server(Turn *turn, const char *rest) {
  (void)rest;
  turn_refuse(turn, "that command works only in `troupe serve`, which has a clock and watches files");
  return RESULT_INVALID;
}

static Result needs_connection(Turn *turn, const char *rest) {
  (void)rest;
  turn_refuse(turn, "in a script, put the player's name in place of `host`");
  return RESULT_INVALID;
}

typedef struct HostCommand {
  const char *word;
  Result (*run)(Turn *turn, const char *rest);
} HostCommand;

static const HostCommand HOST_COMMANDS[] = {
    {"set", set},           {"spawn", host_spawn},    {"remove", host_remove},  {"play", play},
    {"done", report_done},  {"fail", report_failure}, {"expect", expect},       {"kick", send_away},
    {"ban", send_away},     {"as", needs_connection}, {"pause", needs_server},  {"resume", needs_server},
    {"step", needs_server}, {"speed", needs_server},  {"reload", needs_server},
};

Result read_as_host(Turn *turn, const char *text) {
  Spelling spelling = {.typed = first_word(turn, text)};
  for (size_t i = 0; i < LENGTH_OF(HOST_COMMANDS); i++) {
    const char *rest = command_after(text, HOST_COMMANDS[i].word);
    if (rest)
      return HOST_COMMANDS[i].run(turn, rest);
    spelling_offer(&spelling, HOST_COMMANDS[i].word);
  }
  if (command_after(text, "next") || command_after(text, "choose") || command_after(text, "do")) {
    turn_refuse(turn, "`%s` is a player's command; say for which player it is", spelling.typed);
    return RESULT_INVALID;
  }
  return host_refuse_unknown(turn, "host's command", spelling.typed, spelling.nearest);
}
