// An inverted index from words to entities. Its vocabulary is one string, so that a single memmem finds the
// words that hold what was typed. Entries are only ever added; once too many are stale, it starts anew.
#include "server/session/commands/lexicon.h"

#include "proto/model/show.h"
#include "server/perception/perception.h"

enum { SPARE_ENTRIES = 4096, SPLITS_PER_ENTITY = 4, MOST_WORDS_IN_A_KIND = 15 };

typedef struct Posting {
  size_t offset; // of its word in the vocabulary
  Entities entities;
} Posting;

struct Lexicon {
  Arena arena;
  Names splits; // to Words
  Buffer vocabulary;
  ARRAY(Posting) entries;
  Names entries_by_word; // to the index
  uint32_t indexed;      // how many times an entity was taken in
  Entities renamed;
};

Lexicon *lexicon_new(void) {
  return NEW(Lexicon);
}

static void clear(Lexicon *lexicon) {
  EACH(entry, lexicon->entries)
    ARRAY_FREE(entry->entities);
  ARRAY_FREE(lexicon->entries);
  ARRAY_FREE(lexicon->renamed);
  names_free(&lexicon->splits);
  names_free(&lexicon->entries_by_word);
  buffer_free(&lexicon->vocabulary);
  arena_free(&lexicon->arena);
  *lexicon = (Lexicon){0};
}

void lexicon_free(Lexicon *lexicon) {
  clear(lexicon);
  free(lexicon);
}

Words lexicon_split(Lexicon *lexicon, const char *string) {
  const Words *known = names_get(&lexicon->splits, string);
  if (known)
    return *known;
  Words words = words_split(&lexicon->arena, string);
  names_put(&lexicon->splits, arena_string(&lexicon->arena, string),
            arena_copy(&lexicon->arena, &words, sizeof words));
  return words;
}

const char *name_number(const Record *record) {
  const char *number = name_after_kind(record);
  return number && *number ? number : NULL;
}

static void visit_text(Lexicon *lexicon, const Texts *texts, Value text, NameVisit *visit, void *context) {
  for (uint32_t language = 0; text && language < texts->language_count; language++)
    if (!language || texts_get(texts, text, language) != texts_get(texts, text, 0))
      visit(context, lexicon_split(lexicon, texts_get(texts, text, language)), language, false);
}

// A crowd's numbered names are put together on the spot, as keeping each would cost much memory.
static void visit_numbered(Lexicon *lexicon, const char *name, const char *number, uint32_t language,
                           NameVisit *visit, void *context) {
  Words stem = lexicon_split(lexicon, name);
  const char *few[MOST_WORDS_IN_A_KIND + 1];
  const char **words = stem.count > MOST_WORDS_IN_A_KIND ? NEW_ARRAY(const char *, stem.count + 1) : few;
  memcpy(words, stem.items, stem.count * sizeof *words);
  words[stem.count] = number;
  visit(context, (Words){words, stem.count + (*number != 0)}, language, false);
  if (words != few)
    free(words);
}

static void visit_own_name(Lexicon *lexicon, const Schema *schema, const Record *record, NameVisit *visit,
                           void *context) {
  const Kind *kind = record->kind->seen_as;
  const char *number = name_after_kind(record);
  visit_numbered(lexicon, number ? kind->name : record->name, number ? number : "", 0, visit, context);
  for (uint32_t language = 0; number && kind->label && language < schema->languages.count; language++)
    if (kind->label[language])
      visit_numbered(lexicon, kind->label[language], number, language, visit, context);
}

void lexicon_each_name(Lexicon *lexicon, const State *state, const Record *record, const Kind *kind,
                       NameVisit *visit, void *context) {
  visit_text(lexicon, &state->texts, record->values[FIELD_TITLE], visit, context);
  EACH(alias, *record_pairs(state, record, schema_builtin(state->schema, FIELD_ALIASES)))
    visit_text(lexicon, &state->texts, alias->key, visit, context);
  visit_own_name(lexicon, state->schema, record, visit, context);
  for (; kind->parent; kind = kind->parent) {
    visit(context, lexicon_split(lexicon, kind->name), 0, true);
    for (uint32_t language = 0; kind->label && language < state->texts.language_count; language++)
      if (kind->label[language])
        visit(context, lexicon_split(lexicon, kind->label[language]), language, true);
  }
}

static Posting *entry_for(Lexicon *lexicon, const char *word) {
  const uint32_t *index = names_get(&lexicon->entries_by_word, word);
  if (index)
    return &lexicon->entries.items[*index];
  names_put(&lexicon->entries_by_word, arena_string(&lexicon->arena, word),
            arena_copy(&lexicon->arena, &lexicon->entries.count, sizeof(uint32_t)));
  ARRAY_PUSH(lexicon->entries, (Posting){.offset = lexicon->vocabulary.size});
  buffer_append(&lexicon->vocabulary, word, strlen(word) + 1);
  return &ARRAY_LAST(lexicon->entries);
}

typedef struct Indexing {
  Lexicon *lexicon;
  Entity entity;
} Indexing;

static void index_name(void *context, Words name, uint32_t language, bool is_of_kind) {
  (void)language;
  (void)is_of_kind;
  const Indexing *indexing = context;
  EACH(word, name) {
    Entities *entities = &entry_for(indexing->lexicon, *word)->entities;
    if (!entities->count || ARRAY_LAST(*entities) != indexing->entity)
      ARRAY_PUSH(*entities, indexing->entity);
  }
}

void lexicon_refresh(Lexicon *lexicon, Sim *sim) {
  const State *state = sim->state;
  const Entities *nowhere = perception_nowhere(sim);
  lexicon->renamed.count = 0;
  bool is_whole = perception_take_renamed(sim, &lexicon->renamed);
  if (!is_whole || lexicon->indexed > 2 * nowhere->count + SPARE_ENTRIES ||
      lexicon->splits.entries.count >
          SPLITS_PER_ENTITY * state->texts.language_count * state->slot_count + SPARE_ENTRIES)
    clear(lexicon);
  const Entities *fresh = lexicon->indexed ? &lexicon->renamed : nowhere;
  EACH(entity, *fresh) {
    const Record *record = state_record(state, *entity);
    if (record)
      lexicon_each_name(lexicon, state, record, record->kind->seen_as, index_name,
                        &(Indexing){lexicon, *entity});
  }
  lexicon->indexed += fresh->count;
}

// Counts the entities with a word that holds this one, and appends them unless `out` is NULL.
static size_t find_word(const Lexicon *lexicon, const char *typed, Entities *out) {
  const char *start = buffer_string(&lexicon->vocabulary);
  const char *end = start + lexicon->vocabulary.size;
  size_t length = strlen(typed);
  const uint32_t *whole = names_get(&lexicon->entries_by_word, typed);
  if (length == 1) { // which matches only a whole word
    start += whole ? lexicon->entries.items[*whole].offset : 0;
    end = start + (whole != NULL);
  }
  size_t count = 0;
  for (const char *found; (found = memmem(start, (size_t)(end - start), typed, length));
       start = strchr(found, 0)) {
    size_t offset = (size_t)(found - lexicon->vocabulary.data);
    ARRAY_RANK(rank, lexicon->entries, entry, entry->offset <= offset);
    const Entities *entities = &lexicon->entries.items[rank - 1].entities;
    count += entities->count;
    for (uint32_t i = 0; out && i < entities->count; i++)
      ARRAY_PUSH(*out, entities->items[i]);
  }
  return count;
}

// Every word but a leading article has to match, so the rarest will do.
void lexicon_find(const Lexicon *lexicon, Words typed, Entities *out) {
  const char *rarest = NULL;
  size_t fewest = SIZE_MAX;
  for (uint32_t i = typed.count > 1 && word_is_article(typed.items[0]); i < typed.count && fewest; i++) {
    size_t count = find_word(lexicon, typed.items[i], NULL);
    rarest = count < fewest ? typed.items[i] : rarest;
    fewest = LESSER(fewest, count);
  }
  uint32_t first = out->count;
  if (rarest && fewest)
    find_word(lexicon, rarest, out);
  entities_order(out, first);
}
