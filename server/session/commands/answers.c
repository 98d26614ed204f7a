#include "server/session/commands/answers.h"

#include "server/dialogue/dialogue.h"
#include "server/session/commands/verbs.h"

static Result pick(Turn *turn, uint32_t number) {
  Error error;
  return dialogue_choose(turn->sim, turn->player, number, &error) ? RESULT_DONE
                                                                  : turn_refuse(turn, "%s", error.message);
}

static Result pick_by_name(Turn *turn, const char *dialogue, const char *name) {
  uint32_t number = dialogue_number_of(turn->sim, turn->player, dialogue, name);
  if (!number && dialogue_offered_at(turn->sim, turn->player) >= 0)
    return turn_refuse(turn, "There is no such choice.");
  return pick(turn, number);
}

// How well typed words fit a choice. Only its whole text will do, unless they follow `choose`.
static Match match_answer(Turn *turn, Words typed, const Answer *answer, bool follows_choose) {
  const char *joined = words_join(turn->arena, typed);
  Words text = words_split(turn->arena, answer->text);
  if (strcmp(joined, words_join(turn->arena, text)) == 0)
    return MATCH_WHOLE;
  if (!follows_choose)
    return MATCH_NONE;
  if (strcmp(joined, words_join(turn->arena, words_split(turn->arena, answer->name))) == 0)
    return MATCH_WHOLE;
  return words_match(typed, text) >= MATCH_PART ? MATCH_PART : MATCH_NONE;
}

// 0 unless one choice fits better than all others.
static uint32_t number_by_words(Turn *turn, Words typed, bool follows_choose) {
  Answers answers = {0};
  if (typed.count)
    dialogue_list_answers(turn->sim, turn->player, turn->seat->language, &answers);
  uint32_t number = 0;
  Match best = MATCH_NONE;
  EACH(answer, answers) {
    Match match = match_answer(turn, typed, answer, follows_choose);
    if (match && match >= best)
      number = match > best ? answer->number : 0;
    best = GREATER(best, match);
  }
  ARRAY_FREE(answers);
  return number;
}

static bool read_number_of_choice(const char *text, uint32_t *number) {
  char *end;
  long typed = strtol(text, &end, 10);
  *number = (uint32_t)GREATER(value_saturate(typed), 0);
  return end > text && !*end;
}

// A player's answer may have waited behind other commands. It cannot be meant for an offer made since.
static bool was_typed_blind(const Turn *turn) {
  return !turn->command->trusted && turn->command->arrived <= dialogue_offered_at(turn->sim, turn->player);
}

Result answer_by_number(Turn *turn, Words words) {
  uint32_t number;
  if (words.count != 1 || !read_number_of_choice(words.items[0], &number))
    return RESULT_NOT_MINE;
  bool is_unasked = dialogue_offered_at(turn->sim, turn->player) < 0;
  if (is_unasked ? dialogue_may_offer(turn->sim, turn->player) : was_typed_blind(turn))
    return turn_refuse(turn, "It is too early to answer. Wait for the choices.");
  return pick(turn, number);
}

Result answer_by_words(Turn *turn, Words words, Result otherwise) {
  uint32_t number = was_typed_blind(turn) ? 0 : number_by_words(turn, words, false);
  if (!number)
    return otherwise;
  turn->refusal = NULL;
  return pick(turn, number);
}

// A script waits for as long as it takes. A player waits only while an offer may be on its way, as their
// other commands wait behind this one.
Result answer_choose(Turn *turn, const char *which) {
  Sim *sim = turn->sim;
  bool may_wait = turn->command->trusted || dialogue_is_with(sim, turn->player) ||
                  dialogue_is_speaking_to(sim, turn->player);
  if (dialogue_offered_at(sim, turn->player) < 0 && may_wait) {
    dialogue_read_on(sim, turn->player);
    return RESULT_WAITING;
  }
  size_t length = strlen(which);
  while (length && strchr(" \t\r\n", which[length - 1]))
    length--;
  const char *name = arena_substring(turn->arena, which, length);
  uint32_t number;
  if (read_number_of_choice(name, &number))
    return pick(turn, number);
  bool is_name = dialogue_number_of(sim, turn->player, NULL, name);
  number = is_name ? 0 : number_by_words(turn, words_split(turn->arena, name), true);
  return number ? pick(turn, number) : pick_by_name(turn, NULL, name);
}

Result answer_next(Turn *turn) {
  Skip skip = dialogue_next(turn->sim, turn->player);
  if (skip == SKIP_REFUSED)
    return turn_refuse(turn, "There is no line that you can skip.");
  if (skip == SKIP_SHARED)
    return turn_refuse(turn, "Others are listening, so you cannot skip this line.");
  return skip == SKIP_DONE ? RESULT_DONE : RESULT_WAITING;
}

static Result choose_as_data(Turn *turn, const char *text) {
  json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
  const char *name;
  const char *dialogue = NULL;
  Result result;
  if (!json || json_unpack(json, "{s:s, s?s !}", "name", &name, "dialogue", &dialogue) != 0)
    result = turn_refuse(turn, "Write `choose {\"name\": NAME}`, with `dialogue` if you wish.");
  else if (was_typed_blind(turn))
    result = turn_refuse(turn, "That is no longer possible.");
  else
    result = pick_by_name(turn, dialogue, name);
  json_decref(json);
  return result;
}

Result read_as_answer(Turn *turn, const char *text) {
  const char *rest = command_after(text, "choose");
  if (rest && *rest == '{')
    return choose_as_data(turn, rest);
  if (!dialogue_is_with(turn->sim, turn->player))
    return RESULT_NOT_MINE;
  rest = rest ? rest : turn_after_phrase(turn, text, "choose");
  return rest && *rest ? answer_choose(turn, rest) : RESULT_NOT_MINE;
}

void answers_suggest(const Turn *turn, Suggestions *out) {
  Values numbers = {0};
  dialogue_list_numbers(turn->sim, turn->player, &numbers);
  EACH(number, numbers)
    suggestions_add(out, arena_format(turn->arena, "%d", *number));
  ARRAY_FREE(numbers);
  if (dialogue_waits_for_next(turn->sim, turn->player))
    suggestions_add(out, turn_phrase(turn, "next"));
}
