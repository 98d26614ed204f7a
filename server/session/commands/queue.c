// Runs each seat's commands one after another, and acknowledges them.
#include <ctype.h>

#include "proto/base/unicode.h"
#include "server/dialogue/dialogue.h"
#include "server/perception/perception.h"
#include "server/session/commands/shares.h"
#include "server/session/commands/turn.h"
#include "server/session/commands/verbs.h"
#include "server/space/space.h"

// Characters who never stop talking must not make a turn endless.
enum { LONGEST_SPEECH = 120 * TICKS_PER_SECOND };

static bool is_language_tag(const char *text) {
  size_t letters = 0;
  while (isalpha((unsigned char)text[letters]))
    letters++;
  return (letters == 2 || letters == 3) && strchr("-_.", text[letters]) && !strchr(text, ' ');
}

// A world may have verbs such as `join $guild` and `leave elevator`.
bool command_comes_or_goes(const Command *command) {
  const char *language = command_after(command->text, "join");
  const char *rest = language ? language : command_after(command->text, "leave");
  return command->trusted && rest && (!*rest || (language && is_language_tag(language)));
}

static Turn turn_of(Session *session, Seat *seat) {
  Sim *sim = session->sim;
  return (Turn){session, sim, seat, player_named(sim, seat->name), .arena = &sim->events.arena};
}

static void acknowledge(Turn *turn, const Command *command, Result result) {
  Detail details[7] = {STRING_DETAIL("command", arena_string(turn->arena, command->text)),
                       BOOL_DETAIL("ok", result == RESULT_DONE), NUMBER_DETAIL("id", command->id)};
  uint32_t count = 3;
  if (result != RESULT_DONE)
    details[count++] = TEXT_DETAIL("error", turn->refusal);
  if (turn->spawned) {
    details[count++] = ENTITY_DETAIL("entity", turn->spawned);
    details[count++] = NUMBER_DETAIL("entity_id", turn->spawned);
  }
  if (result == RESULT_INVALID)
    details[count++] = BOOL_DETAIL("invalid", true);
  if (command->expendable)
    details[count++] = BOOL_DETAIL("unrecorded", true);
  if (!turn->player && !seat_is_host(turn->session, turn->seat))
    details[count++] = STRING_DETAIL("who", turn->seat->name);
  Event *event = events_add(&turn->sim->events, EVENT_ACK, turn->player, details, count);
  event_set_listeners(&turn->sim->events, event, &turn->player, turn->player != NONE);
}

static void end_first(Turn *turn, Result result) {
  Seat *seat = turn->seat;
  Command command = seat->queue.items[seat->first++];
  seat->waiting = WAITING_TO_BEGIN;
  if (seat->first * 2 >= seat->queue.count) {
    seat->queue.count -= seat->first;
    memmove(seat->queue.items, seat->queue.items + seat->first, seat->queue.count * sizeof(Command));
    seat->first = 0;
  }
  if (result == RESULT_DEFERRED) {
    ARRAY_PUSH(turn->session->players->expectations, (ScriptExpectation){seat, command});
    return;
  }
  if (!command_comes_or_goes(&command) || command.id >> 32 || result != RESULT_DONE)
    acknowledge(turn, &command, result);
  free((char *)command.text);
}

// What was done under `clock: turns` is over only when the player has heard all that it set off.
static void conclude_first(Turn *turn, Result result) {
  if (result != RESULT_DONE || !turn->sim->world->turn_based || !turn->player) {
    end_first(turn, result);
    return;
  }
  turn_wait(turn, LONGEST_SPEECH);
  turn->seat->waiting = WAITING_FOR_SILENCE;
}

static Result join(Turn *turn, const char *language) {
  Error error;
  if (*language)
    turn->seat->language = schema_language(turn->sim->world->schema, language);
  if (!seat_join(turn->session, turn->seat, &error)) {
    turn_refuse(turn, "%s", error.message);
    return RESULT_INVALID;
  }
  turn->player = player_named(turn->sim, turn->seat->name);
  return RESULT_DONE;
}

static Result begin_for_player(Turn *turn, const Command *command) {
  const char *language = command_after(command->text, "join");
  if (command_comes_or_goes(command) && !language) {
    seat_leave(turn->session, turn->seat);
    return RESULT_DONE;
  }
  if (command_comes_or_goes(command) || (!turn->player && language && !*language))
    return join(turn, language);
  if (!turn->player)
    return turn_refuse(turn, "You are not in this world any more. Type `join` to start again.");
  if (state_builtin(turn->sim->state, turn->player, FIELD_AWAY))
    return turn_refuse(turn, "You have left; join again first.");
  perception_refresh(turn->sim, turn->player);
  Knowledge knowledge = {.sim = turn->sim, .player = turn->player};
  Names phrases = {0};
  turn->knowledge = &knowledge;
  turn->phrases = &phrases;
  turn->command = command;
  Result result = read_as_data(turn, command->text);
  if (result == RESULT_NOT_MINE)
    result = read_as_answer(turn, command->text);
  if (result == RESULT_NOT_MINE)
    result = read_as_player(turn, command->text);
  turn->work = knowledge.work;
  turn->knowledge = NULL;
  turn->phrases = NULL;
  turn->command = NULL;
  knowledge_free(&knowledge);
  names_free(&phrases);
  return result;
}

static Result begin(Turn *turn, const Command *command) {
  bool is_host = seat_is_host(turn->session, turn->seat);
  Result result = command->trusted ? read_as_test(turn, command->text) : RESULT_NOT_MINE;
  if (result != RESULT_NOT_MINE)
    return result;
  return is_host ? read_as_host(turn, command->text) : begin_for_player(turn, command);
}

// Scripts and the host are not held to a share.
static bool is_rationed(const Session *session, const Seat *seat, const Command *command) {
  return !command->trusted && !seat_is_host(session, seat);
}

// Whether it is that one word, in English or in the player's language.
static bool is_just(const Turn *turn, const char *text, const char *english) {
  const char *rest = command_after(text, english);
  rest = rest ? rest : turn_after_phrase(turn, text, english);
  return rest && !*rest;
}

// A turn that only waits for silence would outlast the line that the `next` behind it is meant to end.
static void make_way_for_next(Session *session, Seat *seat) {
  if (seat->waiting != WAITING_FOR_SILENCE || seat->first + 1 >= seat->queue.count)
    return;
  const Command *behind = &seat->queue.items[seat->first + 1];
  Turn turn = turn_of(session, seat);
  if (!behind->trusted && turn.player && is_just(&turn, behind->text, "next") &&
      dialogue_may_skip(turn.sim, turn.player) &&
      !verbs_begin_with(&turn, words_split(turn.arena, behind->text).items[0]))
    end_first(&turn, RESULT_DONE);
}

static void run_queue(Session *session, Seat *seat) {
  make_way_for_next(session, seat);
  while (seat->first < seat->queue.count && seat->waiting == WAITING_TO_BEGIN) {
    const Command *command = &seat->queue.items[seat->first];
    bool rationed = is_rationed(session, seat, command);
    if (rationed && !shares_allow(session, seat)) {
      seat->was_held = shares_are_spent(session->players->work);
      return;
    }
    Turn turn = turn_of(session, seat);
    Result result = begin(&turn, command);
    if (rationed)
      shares_charge(session, seat, turn.work);
    if (result == RESULT_WAITING)
      return;
    conclude_first(&turn, result);
  }
}

// The player's open question is put back if the command leaves no other trace.
static void try_expendable(Session *session, Seat *seat, Command command) {
  const Sim *sim = session->sim;
  Turn turn = turn_of(session, seat);
  if (seat->first < seat->queue.count || !shares_allow(session, seat) ||
      shares_are_spent(session->players->spare_work)) {
    acknowledge(&turn, &command,
                turn_refuse(&turn, "Too many of your commands were refused. Give one at a time for now."));
    return;
  }
  char *question = seat->question ? string_copy(seat->question) : NULL;
  char *answers = seat->question ? string_copy(seat->answers) : NULL;
  uint32_t traces = sim->state->changes.count + sim->events.all.count;
  Result result = begin(&turn, &command);
  if (result == RESULT_REFUSED && traces == sim->state->changes.count + sim->events.all.count) {
    seat_forget_question(seat);
    seat->question = question;
    seat->answers = answers;
    session->players->spare_work += shares_cost(turn.work);
    acknowledge(&turn, &command, result);
    return;
  }
  free(question);
  free(answers);
  shares_charge(session, seat, turn.work);
  seat_enqueue(session->players, seat, command);
  if (result != RESULT_WAITING)
    conclude_first(&turn, result);
}

static bool is_of_script(const Command *command) {
  bool is_test = command_after(command->text, "until") || command_after(command->text, "expect");
  return (command->trusted && is_test) || command_comes_or_goes(command);
}

// Chat does not wait for a walk or any other step, though it does for a script's own lines and for earlier
// chat.
static bool chat_at_once(Turn *turn, Command command) {
  Seat *seat = turn->seat;
  bool is_waiting = seat->first < seat->queue.count && turn->player &&
                    !state_builtin(turn->sim->state, turn->player, FIELD_AWAY);
  const char *words = is_waiting ? chat_in(turn, command.text) : NULL;
  for (uint32_t i = seat->first; words && i < seat->queue.count; i++)
    if (is_of_script(&seat->queue.items[i]) || chat_in(turn, seat->queue.items[i].text))
      return false;
  if (!words)
    return false;
  seat_note_id(seat, command.id);
  acknowledge(turn, &command, chat_say(turn, words));
  return true;
}

// `stop` would be of no use if it waited its turn. It calls off all before it, up to a script's own lines.
static void call_off(Session *session, Seat *seat) {
  Turn turn = turn_of(session, seat);
  turn_refuse(&turn, "You stopped.");
  while (seat->first < seat->queue.count) {
    if (is_of_script(&seat->queue.items[seat->first]))
      return;
    if (seat->waiting == WAITING_FOR_STEP)
      actions_stop(turn.sim, turn.player);
    if (seat->waiting == WAITING_FOR_WALK)
      space_halt(turn.sim, turn.player);
    end_first(&turn, seat->waiting == WAITING_FOR_SILENCE ? RESULT_DONE : RESULT_REFUSED);
  }
}

static void take_in(Session *session, Command command) {
  Seat *seat = players_seat(session->players, command.who);
  Turn turn = turn_of(session, seat);
  command.arrived = session->sim->tick;
  size_t size = strlen(command.text);
  if (size > MAX_COMMAND_BYTES || !unicode_valid(command.text, size)) {
    command.text = "";
    acknowledge(&turn, &command,
                turn_refuse(&turn, "A command is UTF-8 text of at most %d bytes.", MAX_COMMAND_BYTES));
    return;
  }
  if (is_just(&turn, command.text, "stop")) {
    call_off(session, seat);
    command.expendable = false;
  }
  if (command.expendable) {
    try_expendable(session, seat, command);
    return;
  }
  if (chat_at_once(&turn, command))
    return;
  if (seat->queue.count - seat->first >= MAX_QUEUED_COMMANDS && !command_comes_or_goes(&command)) {
    acknowledge(&turn, &command, turn_refuse(&turn, "%d commands are waiting already.", MAX_QUEUED_COMMANDS));
    return;
  }
  seat_enqueue(session->players, seat, command);
  run_queue(session, seat);
}

void commands_advance(Session *session, const Command *commands, uint32_t count) {
  session->players->work = session->players->spare_work = 0;
  EACH(seat, session->players->busy)
    run_queue(session, *seat);
  for (uint32_t i = 0; i < count; i++)
    take_in(session, commands[i]);
}

// By player, 1 + the index of the last of their own steps that ended in this tick.
static Map players_endings(const Sim *sim) {
  Map found = {0};
  Endings endings = actions_endings(sim);
  for (uint32_t i = 0; i < endings.count; i++)
    if (!endings.items[i].leader &&
        state_remains(sim->state, endings.items[i].actor)->values[FIELD_IS_PLAYER])
      map_put(&found, hash_string(state_remains(sim->state, endings.items[i].actor)->name), i + 1);
  return found;
}

static void conclude_step(Turn *turn, const Map *endings) {
  if (actions_current(turn->sim, turn->player) && actions_stage(turn->sim, turn->player) != STAGE_JOINED)
    return;
  uint64_t found = map_get(endings, hash_string(turn->seat->name));
  if (!found) { // the world was edited, and no longer has the step
    end_first(turn, turn_refuse(turn, "You were interrupted."));
    return;
  }
  const Ending *ending = &actions_endings(turn->sim).items[found - 1];
  turn->refusal = ending->reason;
  conclude_first(turn, ending->outcome == OUTCOME_DONE ? RESULT_DONE : RESULT_REFUSED);
}

// A walk to a tile gives way to whatever the player asks for next. A script's next line waits for it.
static void conclude_walk(Turn *turn) {
  const Seat *seat = turn->seat;
  Journey journey = space_journey(turn->sim, turn->player);
  bool is_superseded = seat->queue.count - seat->first > 1 && !ARRAY_LAST(seat->queue).trusted;
  if (journey == JOURNEY_UNDER_WAY && !is_superseded)
    return;
  space_halt(turn->sim, turn->player);
  conclude_first(turn, journey == JOURNEY_NO_WAY ? turn_refuse(turn, "The way is blocked.") : RESULT_DONE);
}

static void conclude_seat(Session *session, Seat *seat, const Map *endings) {
  Turn turn = turn_of(session, seat);
  if (seat->waiting == WAITING_FOR_STEP)
    conclude_step(&turn, endings);
  else if (seat->waiting == WAITING_FOR_WALK)
    conclude_walk(&turn);
  else if (seat->waiting == WAITING_FOR_TIME && turn.sim->tick >= seat->until)
    conclude_first(&turn, RESULT_DONE);
  if (seat->waiting == WAITING_FOR_SILENCE &&
      (turn.sim->tick >= seat->until || !turn.player || !dialogue_is_speaking_to(turn.sim, turn.player)))
    end_first(&turn, RESULT_DONE);
  seat->is_busy = seat->first < seat->queue.count;
}

static void check_expectation(Session *session, const ScriptExpectation *expectation) {
  Turn turn = turn_of(session, expectation->seat);
  const Command *command = &expectation->command;
  Error error;
  Result result = RESULT_DONE;
  if (!session_expect(session, command->who, command_after(command->text, "expect"), &error)) {
    turn_refuse(&turn, "%s", error.message);
    result = error.status == STATUS_NO ? RESULT_REFUSED : RESULT_INVALID;
  }
  acknowledge(&turn, command, result);
  free((char *)command->text);
}

void commands_conclude(Session *session) {
  Players *players = session->players;
  EACH(expectation, players->expectations)
    check_expectation(session, expectation);
  players->expectations.count = 0;
  if (!players->busy.count)
    return;
  Map endings = players_endings(session->sim);
  shares_put_held_first(players);
  uint32_t kept = 0;
  EACH(seat, players->busy) {
    conclude_seat(session, *seat, &endings);
    if ((*seat)->is_busy)
      players->busy.items[kept++] = *seat;
  }
  players->busy.count = kept;
  map_free(&endings);
}
