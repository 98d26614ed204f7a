#include "server/session/commands/verbs.h"

#include "proto/base/unicode.h"
#include "server/sim/bindings.h"
#include "server/world/phrases.h"

enum { MOST_CUTS = 4096, MOST_SUGGESTED = 16, MOST_EXAMPLES = 3, MOST_TRIES_TO_SUGGEST = 4096 };

typedef struct VerbReading {
  Turn *turn;
  const Action *action;
  const Verb *verb;
  Words phrases[MAX_PARAMETERS];
  bool unfinished;
  uint32_t cuts; // of typed words, for verbs without spaces
  Finder finder;
  MatchRank rank; // of the worst name in the finder's likely steps
} VerbReading;

static const Traits *traits_of(const Turn *turn) {
  return sim_traits(turn->sim, state_record(turn->sim->state, turn->player));
}

static ValueList find_words(const Turn *turn, const Parameter *parameter, Words phrase) {
  Value *found = ARENA_ARRAY(turn->arena, Value, parameter->type.words.count);
  uint32_t count = 0;
  MatchRank best = MATCH_BEGINNINGS;
  EACH(word, parameter->type.words) {
    MatchRank match = word_match(turn, parameter->type, *word, phrase, MATCH_BEGINNINGS);
    if (match > best)
      count = 0;
    if (match >= best)
      found[count++] = *word;
    best = GREATER(best, match);
  }
  turn->knowledge->work += parameter->type.words.count;
  return (ValueList){found, count};
}

static ValueList find_values(const Turn *turn, const Parameter *parameter, Words phrase) {
  if (parameter->type.base == TYPE_ENTITY)
    return things_named(turn, parameter->type.kind, phrase);
  if (parameter->type.base == TYPE_WORD)
    return find_words(turn, parameter, phrase);
  if (parameter->type.base == TYPE_POSITION && terrain_is_hosts(&turn->sim->world->schema->terrain))
    return (ValueList){0}; // words have no fractions
  Value number;
  bool fits =
      (parameter->type.base == TYPE_POSITION ? words_are_position : words_are_number)(phrase, &number) &&
      parameter_allows(turn->sim, parameter, number);
  return fits ? (ValueList){arena_copy(turn->arena, &number, sizeof number), 1} : (ValueList){0};
}

static void refuse_number(Turn *turn, const Parameter *parameter) {
  turn_refuse_about(turn, "That takes a number from $what to $limit.",
                    arena_format(turn->arena, "%d", parameter->least));
  const char **strings = turn_strings(turn);
  Buffer filled = {0};
  for (uint32_t language = 0; language < turn_language_count(turn); language++) {
    buffer_truncate(&filled, 0);
    blank_fill(&filled, turn->refusal[language], PHRASE_LIMIT,
               arena_format(turn->arena, "%d", parameter->most));
    strings[language] = arena_string(turn->arena, buffer_string(&filled));
  }
  buffer_free(&filled);
  turn->refusal = strings;
}

static void refuse_phrase(Turn *turn, const Parameter *parameter, Words phrase) {
  const char *typed = words_join(turn->arena, phrase);
  const Kind *any_kind = turn->sim->world->schema->kinds.items[ROOT_KIND];
  if (parameter->type.base == TYPE_INT)
    refuse_number(turn, parameter);
  else if (parameter->type.base != TYPE_ENTITY || things_named(turn, any_kind, phrase).count)
    turn_refuse_about(turn, "You cannot do that with \"$what\".", typed);
  else
    turn_refuse_about(turn, "You see no \"$what\" here.", typed);
}

// Of two actions with the same verb, the one whose things are named better wins: `go to shop` means the shop,
// though another `go to` could take the shopkeeper.
static void try_named(VerbReading *reading, const ValueList *named) {
  Parameters parameters = reading->action->is.parameters;
  MatchRank rank = UINT32_MAX;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (named[i].count && parameters.items[i].type.base == TYPE_ENTITY)
      rank = LESSER(rank, thing_match(reading->turn, named[i].items[0], reading->phrases[i]));
  StepArray *likely = &reading->finder.likely;
  StepArray earlier = {0};
  if (likely->count && likely->items[0].action != reading->action && rank != UINT32_MAX &&
      rank > reading->rank) {
    earlier = *likely;
    *likely = (StepArray){0};
  }
  bool is_first = !likely->count;
  finder_try(&reading->finder, reading->turn, reading->action, named);
  if (is_first && likely->count) {
    reading->rank = rank;
    ARRAY_FREE(earlier);
  } else if (earlier.count) {
    ARRAY_FREE(*likely);
    *likely = earlier;
  }
}

static void try_phrases(VerbReading *reading) {
  Parameters parameters = reading->action->is.parameters;
  ValueList named[MAX_PARAMETERS] = {0};
  bool found = true;
  for (uint32_t i = 0; i < parameters.count && found; i++) {
    if (!reading->phrases[i].count)
      continue;
    named[i] = find_values(reading->turn, &parameters.items[i], reading->phrases[i]);
    found = named[i].count > 0;
    if (!found && !reading->turn->refusal)
      refuse_phrase(reading->turn, &parameters.items[i], reading->phrases[i]);
  }
  if (found)
    try_named(reading, named);
  if (found && !reading->turn->refusal)
    turn_refuse(reading->turn, "There is nothing to do that with.");
}

static bool ends_in_parameter(const Verb *verb, uint32_t index) {
  return index > 0 && verb->parts.items[0].word && !ARRAY_LAST(verb->parts).word;
}

// More words name no more things. Until there is a refusal, even a phrase that names nothing is tried, to
// word one.
static bool is_dead_end(const VerbReading *reading, uint32_t index, Words phrase) {
  const Parameter *parameter = &reading->action->is.parameters.items[index];
  bool may_go_on =
      phrase.count == 1 && (word_is_article(phrase.items[0]) || parameter->type.base == TYPE_POSITION);
  return reading->turn->refusal && !may_go_on && !find_values(reading->turn, parameter, phrase).count;
}

static void match_from(VerbReading *reading, uint32_t index, Words typed);

static bool joins_next(const VerbReading *reading, uint32_t index) {
  return index + 1 < reading->verb->parts.count && reading->verb->parts.items[index + 1].is_joined;
}

static Words literal_of(const VerbReading *reading, uint32_t index) {
  const char *word = reading->verb->parts.items[index].word;
  return word ? lexicon_split(reading->turn->session->players->lexicon, word) : (Words){0};
}

// Lets the parameter at `index` take so many words. False if more would be of no use.
static bool match_phrase(VerbReading *reading, uint32_t index, Words typed, uint32_t length) {
  uint32_t parameter = reading->verb->parts.items[index].parameter;
  reading->phrases[parameter] = words_slice(typed, 0, length);
  reading->turn->knowledge->work++;
  if (is_dead_end(reading, parameter, reading->phrases[parameter]))
    return false;
  match_from(reading, index + 1, words_slice(typed, length, typed.count));
  return true;
}

// With no space after it, a parameter may end inside the word `last`, wherever the verb's next part begins.
static void match_within_word(VerbReading *reading, uint32_t index, Words typed, uint32_t last) {
  Words next = literal_of(reading, index + 1);
  const char *word = typed.items[last];
  for (const char *at = word + 1; next.count && *at && !reading->finder.gave_up; at++) {
    if (strncmp(at, next.items[0], LESSER(strlen(at), strlen(next.items[0]))) != 0)
      continue;
    reading->finder.gave_up = ++reading->cuts > MOST_CUTS;
    match_phrase(reading, index, words_cut(reading->turn->arena, typed, last, (size_t)(at - word)), last + 1);
  }
}

static void match_parameter(VerbReading *reading, uint32_t index, Words typed) {
  for (uint32_t length = 1; length <= typed.count; length++) {
    if (joins_next(reading, index))
      match_within_word(reading, index, typed, length - 1);
    if (!match_phrase(reading, index, typed, length))
      break;
  }
  reading->phrases[reading->verb->parts.items[index].parameter] = (Words){0};
}

// Beside a parameter with no space between, a literal may be typed with spaces in it, and may end inside a
// word.
static bool match_unspaced(VerbReading *reading, uint32_t index, Words typed) {
  uint32_t word = 0;
  size_t offset = 0;
  Words literal = literal_of(reading, index);
  EACH(part, literal)
    for (const char *at = *part; *at; at++) {
      if (word == typed.count || typed.items[word][offset] != *at)
        return false;
      offset = typed.items[word][offset + 1] ? offset + 1 : 0;
      word += !offset;
    }
  if (offset && !joins_next(reading, index))
    return false;
  typed = offset ? words_cut(reading->turn->arena, typed, word++, offset) : typed;
  match_from(reading, index + 1, words_slice(typed, word, typed.count));
  return true;
}

static void match_literal(VerbReading *reading, uint32_t index, Words typed) {
  const VerbPart *part = &reading->verb->parts.items[index];
  if ((part->is_joined || joins_next(reading, index)) && match_unspaced(reading, index, typed))
    return;
  Words literal = literal_of(reading, index);
  uint32_t same = 0;
  while (same < literal.count && same < typed.count && strcmp(literal.items[same], typed.items[same]) == 0)
    same++;
  if (same == literal.count)
    match_from(reading, index + 1, words_slice(typed, same, typed.count));
  else if (index > 0 && word_is_article(part->word))
    match_from(reading, index + 1, typed);
  else if (typed.count && word_is_article(typed.items[0]))
    match_from(reading, index, words_slice(typed, 1, typed.count));
}

// Tries every way of laying the typed words over the verb's parts from `index` on.
static void match_from(VerbReading *reading, uint32_t index, Words typed) {
  if (index == reading->verb->parts.count ||
      (reading->unfinished && !typed.count && ends_in_parameter(reading->verb, index))) {
    if (!typed.count)
      try_phrases(reading);
  } else if (reading->verb->parts.items[index].word) {
    match_literal(reading, index, typed);
  } else {
    match_parameter(reading, index, typed);
  }
}

static uint32_t literal_count(const Verb *verb) {
  uint32_t count = 0;
  EACH(part, verb->parts)
    count += part->word != NULL;
  return count;
}

static uint32_t most_literals(const Turn *turn) {
  uint32_t most = 0;
  EACH(action, traits_of(turn)->actions)
    EACH(verb, (*action)->verbs)
      most = GREATER(most, literal_count(verb));
  return most;
}

static void match_verbs(VerbReading *reading, Words typed, uint32_t literals, bool in_own_language) {
  EACH(action, traits_of(reading->turn)->actions) {
    EACH(verb, (*action)->verbs) {
      if ((verb->language == reading->turn->seat->language) != in_own_language ||
          literal_count(verb) != literals || !player_may(reading->turn, *action))
        continue;
      reading->action = *action;
      reading->verb = verb;
      memset(reading->phrases, 0, sizeof reading->phrases);
      match_from(reading, 0, typed);
    }
  }
}

// The player's own language comes first, and in it the verbs that spell out the most.
Result verbs_read(Turn *turn, Words words, bool unfinished) {
  VerbReading reading = {.turn = turn, .unfinished = unfinished};
  for (int own = 1; own >= 0 && words.count <= MOST_VERB_WORDS; own--)
    for (uint32_t literals = most_literals(turn) + 1; literals-- > 0 && !reading.finder.likely.count;)
      match_verbs(&reading, words, literals, own);
  return finder_conclude(&reading.finder, turn);
}

bool verbs_begin_with(const Turn *turn, const char *word) {
  EACH(action, traits_of(turn)->actions)
    EACH(verb, (*action)->verbs)
      if (verb->parts.count && verb->parts.items[0].word && strcmp(verb->parts.items[0].word, word) == 0 &&
          player_may(turn, *action))
        return true;
  return false;
}

// The fullest wording of the action's first verb: `go to X` rather than `go X`.
static const Verb *verb_to_show(const Action *action, uint32_t language) {
  const Verb *best = NULL;
  EACH(verb, action->verbs) {
    if (verb->language != language || !verb->parts.count)
      continue;
    const char *word = verb->parts.items[0].word;
    const char *best_word = best ? best->parts.items[0].word : NULL;
    if (!best || (word && best_word && strcmp(word, best_word) == 0 && verb->parts.count > best->parts.count))
      best = verb;
  }
  return best;
}

// A parameter's own name is a word of the first language.
static const char *name_in_pattern(const Schema *schema, const Parameter *parameter, uint32_t language) {
  const Kind *kind = parameter->type.kind ? parameter->type.kind->seen_as : NULL;
  const char *label = kind ? label_in(kind->label, language) : NULL;
  if (label)
    return label;
  if (!languages_are_related(schema->languages.items[language], schema->languages.items[0]))
    return "…";
  return kind ? kind->name : parameter->name;
}

// With no step, the parameters are shown by name.
static const char *spell_out(const Turn *turn, const Action *action, const Verb *verb, const Step *step) {
  Buffer command = {0};
  EACH(part, verb->parts) {
    const Parameter *parameter = part->word ? NULL : &action->is.parameters.items[part->parameter];
    buffer_add(&command, command.size && !part->is_joined ? " " : "");
    if (!parameter) {
      buffer_add(&command, part->written);
    } else if (step) {
      thing_show(&command, turn, parameter->type, step->arguments[part->parameter], verb->language, true);
    } else {
      unicode_upper(&command, name_in_pattern(turn->sim->world->schema, parameter, verb->language));
    }
  }
  const char *text = arena_string(turn->arena, buffer_string(&command));
  buffer_free(&command);
  return text;
}

void suggestions_add(Suggestions *suggestions, const char *command) {
  EACH(other, *suggestions)
    if (strcmp(*other, command) == 0)
      return;
  ARRAY_PUSH(*suggestions, command);
}

static bool names_type(const Action *action, const Verb *verb, ValueType type) {
  EACH(part, verb->parts)
    if (!part->word && action->is.parameters.items[part->parameter].type.base == type)
      return true;
  return false;
}

const char *verbs_spell_out(const Turn *turn, const Step *step) {
  const Verb *verb = verb_to_show(step->action, turn->seat->language);
  return verb ? spell_out(turn, step->action, verb, step) : NULL;
}

bool verbs_find_steps(const Turn *turn, const Action *action, const ValueList *named, StepArray *out) {
  StepSearch search = {turn,
                       action,
                       named,
                       LIKELY,
                       MOST_SUGGESTED + 1,
                       MOST_SUGGESTED + 1,
                       MOST_TRIES_TO_SUGGEST,
                       .is_for_offer = true};
  bool has_more = !steps_search(&search, out) || out->count > MOST_SUGGESTED;
  out->count = LESSER(out->count, MOST_SUGGESTED);
  return has_more;
}

static void suggest_action(const Turn *turn, const Action *action, const Verb *verb, bool with_patterns,
                           Suggestions *out) {
  const ValueList unnamed[MAX_PARAMETERS] = {0};
  StepArray steps = {0};
  bool has_more = verbs_find_steps(turn, action, unnamed, &steps);
  bool is_count =
      with_patterns && has_more && names_type(action, verb, TYPE_INT); // 0, 1, 2, … would tell nothing
  // Beside a pattern, a long list would only crowd out the other actions.
  uint32_t shown = is_count                    ? 0
                   : with_patterns && has_more ? LESSER(steps.count, MOST_EXAMPLES)
                                               : steps.count;
  for (uint32_t i = 0; i < shown; i++)
    suggestions_add(out, spell_out(turn, action, verb, &steps.items[i]));
  if (with_patterns && (has_more || names_type(action, verb, TYPE_POSITION)))
    suggestions_add(out, spell_out(turn, action, verb, NULL));
  ARRAY_FREE(steps);
}

void verbs_suggest(const Turn *turn, uint32_t language, bool with_patterns, Suggestions *out) {
  EACH(action, traits_of(turn)->actions) {
    const Verb *verb = verb_to_show(*action, language);
    if (verb && player_may(turn, *action))
      suggest_action(turn, *action, verb, with_patterns, out);
  }
}

void verbs_list(const Turn *turn, uint32_t language, Suggestions *out) {
  EACH(action, traits_of(turn)->actions)
    EACH(verb, (*action)->verbs)
      if (verb->language == language && player_may(turn, *action))
        suggestions_add(out, spell_out(turn, *action, verb, NULL));
}
