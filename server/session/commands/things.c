#include "server/session/commands/things.h"

#include "proto/base/sort.h"
#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/sim/prose.h"
#include "server/sim/space.h"
#include "server/world/phrases.h"

enum { MOST_NAMED = 64, MOST_LISTED = 8 };

static const Field *builtin(const Turn *turn, BuiltinField field) {
  return schema_builtin(turn->sim->world->schema, field);
}

Acquaintance acquaintance_of(const Turn *turn, Entity entity) {
  const State *state = turn->sim->state;
  if (state_builtin(state, turn->player, FIELD_SEES_ALL_MAP) && space_tile_of(turn->sim, entity, NULL) &&
      !state_builtin(state, entity, FIELD_HIDDEN))
    return IN_SIGHT;
  return (Acquaintance)state_get(state, turn->player, builtin(turn, FIELD_PERCEIVES), entity);
}

static void list_known(const Turn *turn, const Kind *kind, Acquaintance least, Values *out) {
  const State *state = turn->sim->state;
  if (state_builtin(state, turn->player, FIELD_SEES_ALL_MAP)) {
    EACH_MEMBER(record, state, kind)
      if (record->id != WORLD_ENTITY && acquaintance_of(turn, record->id) >= least)
        ARRAY_PUSH(*out, record->id);
    return;
  }
  EACH(known, *state_pairs(state, turn->player, builtin(turn, FIELD_PERCEIVES))) {
    const Record *record = state_record(state, known->key);
    if (record && record->id != WORLD_ENTITY && known->value >= (Value)least && kind_is(record->kind, kind))
      ARRAY_PUSH(*out, record->id);
  }
}

static void keep_nearest(const Turn *turn, const Values *found, uint32_t limit, Values *out) {
  Value here = space_tile_of(turn->sim, turn->player, NULL);
  Numbers order = {0};
  Numbers spare = {0};
  EACH(entity, *found)
    ARRAY_PUSH(order, pair_key(space_distance(here, space_tile_of(turn->sim, *entity, NULL)), *entity));
  numbers_sort_unique(&order, &spare);
  for (uint32_t i = 0; i < LESSER(order.count, limit); i++)
    ARRAY_PUSH(*out, (Entity)order.items[i]);
  ARRAY_FREE(order);
  ARRAY_FREE(spare);
}

void things_known(const Turn *turn, const Kind *kind, Acquaintance least, uint32_t limit, Values *out) {
  Values known = {0};
  list_known(turn, kind, least, &known);
  keep_nearest(turn, &known, limit, out);
  ARRAY_FREE(known);
}

typedef struct Namer {
  const Turn *turn;
  Words typed;
  Map matches; // 1 + the Match of each string, by address: a crowd shares a few titles
  Arena arena;
} Namer;

static Match match_string(Namer *namer, const char *string) {
  // Folding is slow, and most names in a crowd can be ruled out without it.
  bool is_ascii = unicode_length(string) == strlen(string);
  if (is_ascii && !strcasestr(string, ARRAY_LAST(namer->typed)))
    return MATCH_NONE;
  uint64_t known = map_get(&namer->matches, (uintptr_t)string);
  if (!known) {
    known = 1U + words_match(namer->typed, words_split(&namer->arena, string));
    map_put(&namer->matches, (uintptr_t)string, known);
    arena_reset(&namer->arena);
  }
  return (Match)(known - 1);
}

static Match better(Match a, Match b) {
  return GREATER(a, b);
}

static Match match_text(Namer *namer, Value text) {
  Match best = MATCH_NONE;
  for (uint32_t language = 0; text && language < turn_language_count(namer->turn); language++)
    best = better(best, match_string(namer, texts_get(&namer->turn->sim->state->texts, text, language)));
  return best;
}

// Whether its name is only its kind's and a number.
static bool is_numbered(const Record *record) {
  size_t length = strlen(record->kind->name);
  return strncmp(record->name, record->kind->name, length) == 0 && record->name[length] == '_' &&
         !record->name[length + 1 + strspn(record->name + length + 1, "0123456789")];
}

static Match match_entity(Namer *namer, Entity entity) {
  const Record *record = state_record(namer->turn->sim->state, entity);
  Match best = match_text(namer, record->values[FIELD_TITLE]);
  EACH(alias, *state_pairs(namer->turn->sim->state, entity, builtin(namer->turn, FIELD_ALIASES)))
    best = better(best, match_text(namer, alias->key));
  if (!is_numbered(record) || strstr(record->name, ARRAY_LAST(namer->typed)))
    best = better(best, match_string(namer, record->name));
  for (const Kind *kind = record->kind; kind->parent && best < MATCH_BEGINNINGS; kind = kind->parent)
    if (match_string(namer, kind->name) >= MATCH_BEGINNINGS)
      best = MATCH_BEGINNINGS;
  bool is_me = namer->typed.count == 1 &&
               (!strcmp(namer->typed.items[0], "me") || !strcmp(namer->typed.items[0], "myself"));
  return is_me && entity == namer->turn->player ? MATCH_WHOLE : best;
}

static void namer_free(Namer *namer) {
  map_free(&namer->matches);
  arena_free(&namer->arena);
}

void things_named(const Turn *turn, const Kind *kind, Words words, Values *out) {
  Namer namer = {.turn = turn, .typed = words};
  Values found = {0};
  if (words.count)
    list_known(turn, kind, KNOWN_BY_NAME, &found);
  Match best = MATCH_INSIDE;
  uint32_t kept = 0;
  EACH(entity, found) {
    Match match = match_entity(&namer, *entity);
    if (match > best)
      kept = 0;
    if (match >= best)
      found.items[kept++] = *entity;
    best = better(best, match);
  }
  found.count = kept;
  keep_nearest(turn, &found, MOST_NAMED, out);
  ARRAY_FREE(found);
  namer_free(&namer);
}

bool value_is_named(const Turn *turn, ValueType type, Value value, Words words) {
  Namer namer = {.turn = turn, .typed = words};
  Buffer shown = {0};
  show_value(&shown, turn->sim->state, type, value);
  Match match = type == TYPE_ENTITY ? match_entity(&namer, value) : match_string(&namer, shown.data);
  buffer_free(&shown);
  namer_free(&namer);
  return match >= (type == TYPE_INT ? MATCH_WHOLE : MATCH_INSIDE);
}

bool things_are_alike(const Turn *turn, Entity a, Entity b) {
  const Record *first = state_record(turn->sim->state, a);
  const Record *second = state_record(turn->sim->state, b);
  const Text *texts = turn->sim->state->texts.all.items;
  uint64_t title = texts[first->values[FIELD_TITLE]].hash;
  if (title || texts[second->values[FIELD_TITLE]].hash)
    return title == texts[second->values[FIELD_TITLE]].hash;
  return first->kind == second->kind && is_numbered(first) && is_numbered(second);
}

void thing_show(Buffer *out, const Turn *turn, ValueType type, Value value, uint32_t language,
                bool as_typed) {
  Buffer shown = {0};
  prose_show_value(&shown, turn->sim->state, type, value, language);
  const char *text = buffer_string(&shown);
  Words words = as_typed ? words_split(turn->arena, text) : (Words){0};
  if (words.count > 1 && word_is_article(words.items[0]) && strchr(text, ' '))
    text = strchr(text, ' ') + 1;
  buffer_add(out, text);
  buffer_free(&shown);
}

Result things_ask_which(Turn *turn, ValueType type, const Values *values) {
  const char **strings = turn_strings(turn);
  const World *world = turn->sim->world;
  Buffer question = {0};
  for (uint32_t language = 0; language < turn_language_count(turn); language++) {
    buffer_truncate(&question, 0);
    for (uint32_t i = 0; i < LESSER(values->count, MOST_LISTED); i++) {
      if (i > 0 && i + 1 == values->count)
        buffer_format(&question, " %s ", phrase_in(world, language, "or"));
      else if (i > 0)
        buffer_add(&question, ", ");
      thing_show(&question, turn, type, values->items[i], language, false);
    }
    if (values->count > MOST_LISTED)
      buffer_format(&question, " %s %s", phrase_in(world, language, "or"),
                    phrase_in(world, language, "another"));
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
