#include "server/session/commands/things.h"

#include "proto/model/show.h"
#include "server/lang/prose.h"
#include "server/session/commands/lexicon.h"
#include "server/world/phrases.h"

typedef struct NameMatch {
  const Turn *turn;
  Words typed;
  MatchRank best;
} NameMatch;

// A name that the player reads beats any in another language, so that a new translation changes the meaning
// of no command.
static MatchRank rank_of(const Turn *turn, Match match, uint32_t language) {
  return match && (!language || language == turn->seat->language) ? match + MATCH_WHOLE : match;
}

// A kind's name never beats an entity's own.
static void match_name(void *context, Words name, uint32_t language, bool is_of_kind) {
  NameMatch *naming = context;
  Match match = words_match(naming->typed, name);
  if (is_of_kind)
    match = match >= MATCH_BEGINNINGS ? MATCH_BEGINNINGS : MATCH_NONE;
  naming->best = GREATER(naming->best, rank_of(naming->turn, match, language));
}

static bool means_oneself(const Turn *turn, Words typed) {
  return (typed.count == 1 && word_means_oneself(typed.items[0])) ||
         words_match(typed, lexicon_split(turn->session->players->lexicon, turn_phrase(turn, "me"))) ==
             MATCH_WHOLE;
}

static MatchRank match_entity(const Turn *turn, const Record *record, Words typed) {
  if (record->id == turn->player && means_oneself(turn, typed))
    return rank_of(turn, MATCH_WHOLE, 0);
  NameMatch naming = {turn, .typed = typed};
  lexicon_each_name(turn->session->players->lexicon, turn->sim->state, record,
                    knowledge_kind(turn->knowledge, record), match_name, &naming);
  return naming.best;
}

// All that the words may name, in the order of things_named.
static void list_candidates(const Turn *turn, Words words, Entities *out) {
  EACH(entity, *knowledge_seen(turn->knowledge))
    ARRAY_PUSH(*out, *entity);
  uint32_t first = out->count;
  lexicon_find(turn->session->players->lexicon, words, out);
  uint32_t kept = first;
  for (uint32_t i = first; i < out->count; i++)
    if (knowledge_of(turn->knowledge, out->items[i]) == KNOWN_BY_NAME)
      out->items[kept++] = out->items[i];
  out->count = kept;
  EACH(entity, *knowledge_mentioned(turn->knowledge))
    ARRAY_PUSH(*out, *entity);
  entities_order(out, first);
}

static ValueList find_named(const Turn *turn, const Kind *kind, Words words) {
  Entities found = {0};
  lexicon_refresh(turn->session->players->lexicon, turn->sim);
  list_candidates(turn, words, &found);
  MatchRank best = MATCH_INSIDE;
  uint32_t kept = 0;
  EACH(entity, found) {
    const Record *record = state_record(turn->sim->state, *entity);
    MatchRank match =
        knowledge_may_be(turn->knowledge, record, kind) ? match_entity(turn, record, words) : MATCH_NONE;
    turn->knowledge->work += match != MATCH_NONE;
    if (match > best)
      kept = 0;
    if (match >= best)
      found.items[kept++] = *entity;
    best = GREATER(best, match);
  }
  found.count = kept;
  ValueList named;
  ARENA_KEEP(turn->arena, named, found);
  ARRAY_FREE(found);
  return named;
}

// One command is laid over many verbs in many ways, which ask for the same few phrases.
ValueList things_named(const Turn *turn, const Kind *kind, Words words) {
  words = words_without_repeats(turn->arena, words);
  const char *key = arena_format(turn->arena, "%u %s", kind->index, words_join(turn->arena, words));
  const ValueList *known = names_get(turn->phrases, key);
  if (known)
    return *known;
  ValueList named = words.count ? find_named(turn, kind, words) : (ValueList){0};
  names_put(turn->phrases, key, arena_copy(turn->arena, &named, sizeof named));
  return named;
}

MatchRank thing_match(const Turn *turn, Entity thing, Words typed) {
  return match_entity(turn, state_record(turn->sim->state, thing), words_without_repeats(turn->arena, typed));
}

MatchRank word_match(const Turn *turn, Type type, Value word, Words typed, Match least) {
  const Schema *schema = turn->sim->world->schema;
  Lexicon *lexicon = turn->session->players->lexicon;
  Match match = words_match(typed, lexicon_split(lexicon, schema->words.items[word]));
  MatchRank best = match >= least ? rank_of(turn, match, 0) : 0;
  Label label = schema_word_label(schema, type, word);
  for (uint32_t language = 0; label && language < schema->languages.count; language++) {
    match = label[language] ? words_match(typed, lexicon_split(lexicon, label[language])) : MATCH_NONE;
    if (match >= least)
      best = GREATER(best, rank_of(turn, match, language));
  }
  return best;
}

static bool value_is_named(const Turn *turn, Type type, Value value, Words words) {
  if (type.base == TYPE_ENTITY)
    return value != STRANGER &&
           match_entity(turn, state_record(turn->sim->state, value), words) >= MATCH_INSIDE;
  if (type.base == TYPE_WORD)
    return word_match(turn, type, value, words, MATCH_INSIDE);
  Value number;
  return (type.base == TYPE_POSITION ? words_are_position : words_are_number)(words, &number) &&
         number == value;
}

void things_narrow(const Turn *turn, Type type, Values *values) {
  EACH(answer, turn->answers) {
    uint32_t kept = 0;
    EACH(value, *values)
      if (value_is_named(turn, type, *value, *answer))
        values->items[kept++] = *value;
    turn->knowledge->work += values->count;
    values->count = kept ? kept : values->count;
  }
}

static bool are_alike(const Turn *turn, Entity a, Entity b) {
  const Record *first = state_record(turn->sim->state, a);
  const Record *second = state_record(turn->sim->state, b);
  if (!first || !second)
    return false;
  const Text *texts = turn->sim->state->texts.all.items;
  uint64_t title = texts[first->values[FIELD_TITLE]].hash;
  if (title || texts[second->values[FIELD_TITLE]].hash)
    return title == texts[second->values[FIELD_TITLE]].hash;
  return first->kind->seen_as == second->kind->seen_as && name_number(first) && name_number(second);
}

bool thing_differs_from_all(const Turn *turn, ValueType type, Value value, const Values *others) {
  EACH(other, *others)
    if (*other == value || (type == TYPE_ENTITY && are_alike(turn, *other, value)))
      return false;
  return true;
}

void thing_show(Buffer *out, const Turn *turn, Type type, Value value, uint32_t language, bool as_typed) {
  Buffer shown = {0};
  prose_show_value(&shown, turn->sim->state, type, value, language);
  const char *text = buffer_string(&shown);
  Words words = as_typed ? words_split(turn->arena, text) : (Words){0};
  if (words.count > 1 && word_is_article(words.items[0]) && strchr(text, ' '))
    text = strchr(text, ' ') + 1;
  buffer_add(out, text);
  buffer_free(&shown);
}

void thing_show_command(Buffer *out, const Turn *turn, const char *english, Entity thing, uint32_t language) {
  Buffer name = {0};
  thing_show(&name, turn, (Type){.base = TYPE_ENTITY}, thing, language, true);
  buffer_add(out,
             turn_command_with(turn, phrase_in(turn->sim->world, language, english), buffer_string(&name)));
  buffer_free(&name);
}

Result things_ask_which(Turn *turn, Type type, const Values *values) {
  const char **strings = turn_strings(turn);
  const World *world = turn->sim->world;
  Buffer question = {0};
  for (uint32_t language = 0; language < turn_language_count(turn); language++) {
    buffer_truncate(&question, 0);
    for (uint32_t i = 0; i < LESSER(values->count, MOST_LISTED); i++) {
      if (i > 0 && i + 1 == values->count)
        list_conjoin(&question, phrase_in(world, language, "or"));
      else
        list_separate(&question, world->schema, language, i, values->count);
      thing_show(&question, turn, type, values->items[i], language, false);
    }
    if (values->count > MOST_LISTED) {
      list_conjoin(&question, phrase_in(world, language, "or"));
      buffer_add(&question, phrase_in(world, language, "another"));
    }
    const char *options = arena_string(turn->arena, buffer_string(&question));
    buffer_truncate(&question, 0);
    phrase_fill(&question, world, language, "Which do you mean: $what?", options);
    strings[language] = arena_string(turn->arena, question.data);
  }
  buffer_free(&question);
  turn->refusal = strings;
  turn->asks = true;
  return RESULT_REFUSED;
}
