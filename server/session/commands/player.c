// Reads what a player typed: one of the world's verbs, a command that every world has, or an answer.
#include "proto/base/spelling.h"
#include "server/dialogue/dialogue.h"
#include "server/session/commands/answers.h"
#include "server/session/commands/looking.h"
#include "server/session/commands/verbs.h"
#include "server/space/space.h"

enum { LONGEST_WAIT_IN_SECONDS = 3600, MOST_TO_EXAMINE = 16 };

typedef struct CompassPoint {
  const char *name;
  const char *letters;
  int32_t dx;
  int32_t dy;
} CompassPoint;

static const CompassPoint COMPASS[] = {
    {"north", "n", 0, -1}, {"northeast", "ne", 1, -1}, {"east", "e", 1, 0},  {"southeast", "se", 1, 1},
    {"south", "s", 0, 1},  {"southwest", "sw", -1, 1}, {"west", "w", -1, 0}, {"northwest", "nw", -1, -1},
};

static Result outcome(Turn *turn, bool done, const Error *error) {
  return done ? RESULT_DONE : turn_refuse(turn, "%s", error->message);
}

// NONE after refusing.
static Entity one_thing(Turn *turn, const char *typed) {
  ValueList named =
      things_named(turn, turn->sim->world->schema->kinds.items[ROOT_KIND], words_split(turn->arena, typed));
  Values things = {0};
  EACH(thing, named)
    ARRAY_PUSH(things, *thing);
  things_narrow(turn, (Type){.base = TYPE_ENTITY}, &things);
  Values options = {0};
  for (uint32_t i = 0; i < things.count && options.count <= MOST_LISTED; i++)
    if (thing_differs_from_all(turn, TYPE_ENTITY, things.items[i], &options))
      ARRAY_PUSH(options, things.items[i]);
  Entity thing = options.count == 1 ? options.items[0] : NONE;
  if (!options.count)
    turn_refuse_about(turn, "You see no \"$what\" here.", typed);
  else if (!thing)
    things_ask_which(turn, (Type){.base = TYPE_ENTITY}, &options);
  ARRAY_FREE(things);
  ARRAY_FREE(options);
  return thing;
}

static Result examine(Turn *turn, const char *rest) {
  Entity thing = one_thing(turn, rest);
  return thing ? look_at(turn, thing) : RESULT_REFUSED;
}

static Result talk(Turn *turn, const char *rest) {
  Entity other = one_thing(turn, rest);
  Error error;
  return other ? outcome(turn, dialogue_talk(turn->sim, turn->player, other, &error), &error)
               : RESULT_REFUSED;
}

const char *chat_in(const Turn *turn, const char *text) {
  const char *words = turn_after_phrase(turn, text, "say");
  words = words ? words : command_after(text, "say");
  Words typed = words && *words ? words_split(turn->arena, text) : (Words){0};
  return typed.count && !verbs_begin_with(turn, typed.items[0]) ? words : NULL;
}

Result chat_say(Turn *turn, const char *words) {
  const char *text = arena_string(turn->arena, words);
  player_announce(turn->sim,
                  EVENTS_ADD(&turn->sim->events, EVENT_CHAT, turn->player, STRING_DETAIL("text", text)));
  dialogue_player_spoke(turn->sim, turn->player);
  return RESULT_DONE;
}

static Result wait_for(Turn *turn, const char *rest) {
  char *unit;
  long seconds = strtol(rest, &unit, 10);
  if (seconds < 1 || seconds > LONGEST_WAIT_IN_SECONDS || (*unit && strcmp(unit, "s") != 0))
    return turn_refuse_about(turn, "You can wait from 1 to $what seconds, as in `wait 5`.",
                             arena_format(turn->arena, "%d", LONGEST_WAIT_IN_SECONDS));
  return turn_wait(turn, (Tick)seconds * TICKS_PER_SECOND);
}

static bool can_move(const Turn *turn) {
  const Expr *speed = sim_traits(turn->sim, state_record(turn->sim->state, turn->player))->speed;
  Scope scope = scope_of(turn->sim, turn->player, NULL, 0);
  return !speed || evaluate(&scope, speed) > 0;
}

bool turn_may_walk(Turn *turn) {
  if (!space_has_compass(turn->sim, turn->player))
    turn_refuse(turn, "There is no compass to go by here. Type `look` for the ways that there are.");
  else if (!can_move(turn))
    turn_refuse(turn, "You cannot move.");
  else
    return true;
  return false;
}

static Result walk_by_words(Turn *turn, Words words) {
  if (!words.count || words.count > 2)
    return RESULT_NOT_MINE;
  const char *way = arena_format(turn->arena, "%s%s", words.items[0], words.count == 2 ? words.items[1] : "");
  for (size_t i = 0; i < LENGTH_OF(COMPASS); i++) {
    if (strcmp(way, COMPASS[i].name) != 0 && strcmp(way, COMPASS[i].letters) != 0)
      continue;
    if (!turn_may_walk(turn))
      return RESULT_REFUSED;
    Tick ticks = space_step(turn->sim, turn->player, COMPASS[i].dx, COMPASS[i].dy);
    // The next command begins in the tick after the ack, which is when this step has ended.
    return ticks < 0 ? turn_refuse(turn, "The way is blocked.") : turn_wait(turn, ticks - 1);
  }
  return RESULT_NOT_MINE;
}

static Result walk(Turn *turn, const char *rest) {
  return walk_by_words(turn, words_split(turn->arena, rest));
}

static Result wait_a_moment(Turn *turn) {
  return turn_wait(turn, TICKS_PER_SECOND);
}

static Result stop(Turn *turn) {
  actions_stop(turn->sim, turn->player);
  return RESULT_DONE;
}

static Result bye(Turn *turn) {
  Error error;
  return outcome(turn, dialogue_bye(turn->sim, turn->player, &error), &error);
}

static Result answer(Turn *turn, bool agrees) {
  return actions_answer(turn->sim, turn->player, agrees)
             ? RESULT_DONE
             : turn_refuse(turn, "Nobody has asked you anything.");
}

static Result agree(Turn *turn) {
  return answer(turn, true);
}

static Result decline(Turn *turn) {
  return answer(turn, false);
}

static Result help(Turn *turn);

// Each has a form without more words, one with, or both.
typedef struct BuiltIn {
  const char *first;
  const char *second; // a further word that belongs to it; may be NULL
  Result (*alone)(Turn *turn);
  Result (*with)(Turn *turn, const char *rest);
  const char *usage; // NULL for another wording of one that has it
} BuiltIn;

static const BuiltIn BUILT_INS[] = {
    {"look", "at", NULL, examine, NULL},
    {"look", "around", look_around, NULL, NULL},
    {"look", NULL, look_around, examine, "look"},
    {"l", NULL, look_around, NULL, NULL},
    {"examine", NULL, NULL, examine, "examine THING"},
    {"x", NULL, NULL, examine, NULL},
    {"inventory", NULL, look_at_inventory, NULL, "inventory"},
    {"i", NULL, look_at_inventory, NULL, NULL},
    {"journal", NULL, look_at_journal, NULL, "journal"},
    {"talk", "to", NULL, talk, "talk to SOMEONE, a choice's number"},
    {"talk", "with", NULL, talk, NULL},
    {"talk", NULL, NULL, talk, NULL},
    {"choose", NULL, NULL, answer_choose, NULL},
    {"next", NULL, answer_next, NULL, "next"},
    {"bye", NULL, bye, NULL, "bye"},
    {"yes", NULL, agree, NULL, NULL},
    {"no", NULL, decline, NULL, NULL},
    {"say", NULL, NULL, chat_say, "say TEXT"},
    {"wait", NULL, wait_a_moment, wait_for, "wait [SECONDS]"},
    {"stop", NULL, stop, NULL, "stop"},
    {"go", NULL, NULL, walk, NULL},
    {"help", NULL, help, NULL, "help"},
};

static bool is_listed(const Turn *turn, const BuiltIn *built_in) {
  return built_in->usage && (built_in->alone != look_at_journal || keeps_journal(turn));
}

static const char *english_of(const Turn *turn, const BuiltIn *built_in) {
  return built_in->second ? arena_format(turn->arena, "%s %s", built_in->first, built_in->second)
                          : built_in->first;
}

static const char *usage_of(const Turn *turn, const BuiltIn *built_in) {
  const char *english = english_of(turn, built_in);
  const char *own = turn_phrase(turn, english);
  if (strcmp(own, english) == 0)
    return built_in->usage;
  return built_in->alone ? own : turn_command_with(turn, own, "…");
}

// A built-in command in the player's language, put into English.
static const char *in_english(const Turn *turn, const char *text) {
  for (size_t i = 0; i < LENGTH_OF(BUILT_INS) + LENGTH_OF(COMPASS); i++) {
    const char *english =
        i < LENGTH_OF(BUILT_INS) ? english_of(turn, &BUILT_INS[i]) : COMPASS[i - LENGTH_OF(BUILT_INS)].name;
    const char *rest = turn_after_phrase(turn, text, english);
    if (rest)
      return arena_format(turn->arena, "%s %s", english, rest);
  }
  return text;
}

static Result help(Turn *turn) {
  Suggestions all = {0};
  if (terrain_is_map(&turn->sim->world->schema->terrain)) {
    const char *northeast = turn_phrase(turn, "northeast");
    ARRAY_PUSH(all, turn_phrase(turn, "north"));
    ARRAY_PUSH(all, strcmp(northeast, "northeast") == 0 ? "ne" : northeast);
    ARRAY_PUSH(all, turn_phrase(turn, "east"));
    ARRAY_PUSH(all, "…");
  }
  for (size_t i = 0; i < LENGTH_OF(BUILT_INS); i++)
    if (is_listed(turn, &BUILT_INS[i]))
      ARRAY_PUSH(all, usage_of(turn, &BUILT_INS[i]));
  return look_for_help(turn, &all);
}

static Result read_built_in(Turn *turn, const char *typed, Words words) {
  const char *text = in_english(turn, typed);
  if (text != typed)
    words = words_split(turn->arena, text);
  for (size_t i = 0; i < LENGTH_OF(BUILT_INS); i++) {
    const BuiltIn *built_in = &BUILT_INS[i];
    if (built_in->alone && !built_in->second && words.count == 1 &&
        strcmp(words.items[0], built_in->first) == 0)
      return built_in->alone(turn);
    const char *rest = command_after(text, built_in->first);
    if (rest && built_in->second)
      rest = command_after(rest, built_in->second);
    if (rest && !*rest && built_in->alone)
      return built_in->alone(turn);
    if (rest && *rest && built_in->with)
      return built_in->with(turn, rest);
    if (rest && !*rest && built_in->second)
      return turn_refuse_about(turn, "Name someone or something after `$what`.",
                               turn_phrase(turn, english_of(turn, built_in)));
  }
  return walk_by_words(turn, words);
}

// A world's verb wins over a built-in command of the same wording.
static Result read_command(Turn *turn, const char *text, Words words) {
  if (!words.count)
    return turn_refuse(turn, "Type a command, or `help`.");
  Result result = verbs_read(turn, words, false);
  if (result == RESULT_NOT_MINE)
    result = read_built_in(turn, text, words);
  if (result == RESULT_NOT_MINE)
    result = verbs_read(turn, words, true);
  return result == RESULT_NOT_MINE && turn->refusal ? RESULT_REFUSED : result;
}

static void suggest(const Turn *turn, bool with_patterns, Suggestions *out);

static Result refuse_unknown(Turn *turn, Words words) {
  if (words.count > MOST_VERB_WORDS)
    return turn_refuse_about(turn, "That has more than $what words. Use fewer.",
                             arena_format(turn->arena, "%d", MOST_VERB_WORDS));
  Suggestions known = {0};
  suggest(turn, true, &known);
  Spelling whole = {.typed = words_join(turn->arena, words)};
  EACH(command, known)
    spelling_offer(&whole, *command);
  verbs_list(turn, turn->seat->language, &known);
  for (size_t i = 0; i < LENGTH_OF(BUILT_INS); i++)
    if (is_listed(turn, &BUILT_INS[i]))
      ARRAY_PUSH(known, usage_of(turn, &BUILT_INS[i]));
  Spelling first = {.typed = words.items[0]};
  const char *nearest = NULL;
  EACH(command, known) {
    const char *word = arena_substring(turn->arena, *command, strcspn(*command, " "));
    spelling_offer(&first, word);
    nearest = first.nearest == word ? *command : nearest;
  }
  ARRAY_FREE(known);
  if (whole.nearest || nearest)
    return turn_refuse_about(turn, "I don't understand that. Did you mean `$what`?",
                             whole.nearest ? whole.nearest : nearest);
  return turn_refuse(turn, "I don't understand that. Type `help` for the commands.");
}

// Reads the vague command again, with its answers, a line each.
static Result read_answered(Turn *turn, const char *question, const char *answers) {
  ARRAY(Words) all = {0};
  char *lines = arena_string(turn->arena, answers);
  for (char *line; (line = strsep(&lines, "\n"));)
    if (*line)
      ARRAY_PUSH(all, words_split(turn->arena, line));
  ARENA_KEEP(turn->arena, turn->answers, all);
  ARRAY_FREE(all);
  Result result = read_command(turn, question, words_split(turn->arena, question));
  turn->answers.count = 0;
  return result;
}

Result read_as_player(Turn *turn, const char *text) {
  Seat *seat = turn->seat;
  const char *question = seat->question ? arena_string(turn->arena, seat->question) : NULL;
  const char *answers = question ? arena_format(turn->arena, "%s\n%s", seat->answers, text) : "";
  seat_forget_question(seat);
  Words words = words_split(turn->arena, text);
  Result result = read_command(turn, text, words);
  bool is_answer = result == RESULT_NOT_MINE && question && strlen(answers) <= MAX_COMMAND_BYTES;
  if (is_answer)
    result = read_answered(turn, question, answers);
  if (turn->asks) {
    seat->question = string_copy(is_answer ? question : text);
    seat->answers = string_copy(is_answer ? answers : "");
  }
  if (result == RESULT_NOT_MINE)
    result = answer_by_number(turn, words);
  if (result == RESULT_NOT_MINE || (result == RESULT_REFUSED && !turn->asks))
    result = answer_by_words(turn, words, result);
  return result == RESULT_NOT_MINE ? refuse_unknown(turn, words) : result;
}

static void suggest_examining(const Turn *turn, Suggestions *out) {
  Values things = {0};
  Buffer command = {0};
  EACH(thing, *knowledge_seen(turn->knowledge)) {
    if (things.count == MOST_TO_EXAMINE)
      break;
    if (!thing_differs_from_all(turn, TYPE_ENTITY, *thing, &things))
      continue;
    ARRAY_PUSH(things, *thing);
    buffer_truncate(&command, 0);
    thing_show_command(&command, turn, "examine", *thing, turn->seat->language);
    suggestions_add(out, arena_string(turn->arena, command.data));
  }
  ARRAY_FREE(things);
  buffer_free(&command);
}

static void suggest(const Turn *turn, bool with_patterns, Suggestions *out) {
  answers_suggest(turn, out);
  list_deeds(turn, turn->seat->language, with_patterns, out);
  for (size_t i = 0; i < LENGTH_OF(COMPASS) && space_has_compass(turn->sim, turn->player); i++)
    suggestions_add(out, turn_phrase(turn, COMPASS[i].name));
  suggest_examining(turn, out);
  for (size_t i = 0; i < LENGTH_OF(BUILT_INS); i++)
    if (BUILT_INS[i].alone && is_listed(turn, &BUILT_INS[i]) && BUILT_INS[i].alone != bye &&
        BUILT_INS[i].alone != answer_next)
      suggestions_add(out, turn_phrase(turn, BUILT_INS[i].first));
}

void session_suggest(const Session *session, Entity player, Arena *arena, Suggestions *out) {
  Knowledge knowledge = {.sim = session->sim, .player = player};
  Turn turn = turn_for_question(session, &knowledge, arena);
  if (turn.seat)
    suggest(&turn, false, out);
  knowledge_free(&knowledge);
}
