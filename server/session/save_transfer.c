#include "server/session/save_transfer.h"

struct Transfer {
  const State *from;
  State *to;
  Arena arena;
  Value *words;      // by old number; NONE if it is gone
  Value *texts;      // by old number; NONE until it is first needed
  uint32_t *tongues; // for each new language, the old one that serves it
  const char **strings;
  Map texts_by_hash; // those whose translations are adopted
  ARRAY(const Field **) origins;
  Map origins_by_kinds; // to 1 + the index
};

Transfer *transfer_new(const State *from, State *to) {
  Transfer *transfer = NEW(Transfer);
  Arena *arena = &transfer->arena;
  transfer->from = from;
  transfer->to = to;
  transfer->words = ARENA_ARRAY(arena, Value, from->schema->words.count);
  for (uint32_t word = 1; word < from->schema->words.count; word++)
    transfer->words[word] = schema_word(to->schema, from->schema->words.items[word]);
  transfer->texts = ARENA_ARRAY(arena, Value, from->texts.all.count);
  transfer->strings = ARENA_ARRAY(arena, const char *, to->texts.language_count);
  transfer->tongues = ARENA_ARRAY(arena, uint32_t, to->texts.language_count);
  for (uint32_t language = 0; language < to->schema->languages.count; language++)
    transfer->tongues[language] = schema_language(from->schema, to->schema->languages.items[language]);
  return transfer;
}

void transfer_free(Transfer *transfer) {
  map_free(&transfer->texts_by_hash);
  map_free(&transfer->origins_by_kinds);
  ARRAY_FREE(transfer->origins);
  arena_free(&transfer->arena);
  free(transfer);
}

void transfer_adopt_translations(Transfer *transfer) {
  const Texts *texts = &transfer->to->texts;
  for (uint32_t text = 1; text < texts->pinned; text++)
    if (texts->all.items[text].hash)
      map_put(&transfer->texts_by_hash, texts->all.items[text].hash, text);
}

bool fields_are_alike(const Field *first, const Field *second) {
  return first->shape == second->shape && first->type.base == second->type.base &&
         (first->shape == SHAPE_SINGLE || first->key.base == second->key.base);
}

// By offset in the new kind: the old kind's field of the same name, shape and types, or NULL.
static const Field *const *transfer_origins(Transfer *transfer, const Kind *old_kind, const Kind *new_kind) {
  uint64_t key = pair_key(old_kind->index, new_kind->index);
  uint64_t known = map_get(&transfer->origins_by_kinds, key);
  if (known)
    return transfer->origins.items[known - 1];
  const Field **origins = ARENA_ARRAY(&transfer->arena, const Field *, new_kind->fields.count);
  EACH(field, new_kind->fields) {
    const Field *origin = kind_field(old_kind, (*field)->name);
    origins[(*field)->offset] = origin && fields_are_alike(origin, *field) ? origin : NULL;
  }
  ARRAY_PUSH(transfer->origins, origins);
  map_put(&transfer->origins_by_kinds, key, transfer->origins.count);
  return origins;
}

Value transfer_text(Transfer *transfer, const Field *field, Value text) {
  const Text *old = &transfer->from->texts.all.items[text];
  Texts *texts = &transfer->to->texts;
  if (field->seen_by == SEEN_BY_ENGINE &&
      !field_is_of_minds(field)) // these are names, which no translation may touch
    return texts_add_plain(texts, old->strings[0]);
  Value *known = &transfer->texts[text];
  if (!*known)
    *known = (Value)map_get(&transfer->texts_by_hash, old->hash);
  if (!*known) {
    for (uint32_t language = 0; language < texts->language_count; language++)
      transfer->strings[language] = old->strings[transfer->tongues[language]];
    *known = texts_add(texts, transfer->strings);
  }
  return *known;
}

static bool allows_word(const Type *type, Value word) {
  EACH(allowed, type->words)
    if (*allowed == word)
      return true;
  return word && !type->words.count;
}

// A mind drops what is gone in its own time.
static bool allows_entity(const Transfer *transfer, const Field *field, const Type *type, Entity entity) {
  const Record *record = state_record(transfer->to, entity);
  return record ? !type->kind || kind_is(record->kind, type->kind) : field_is_of_minds(field);
}

// False if the type cannot hold it.
static bool transfer_value(Transfer *transfer, const Field *field, const Type *type, Value *value) {
  if (!*value)
    return true;
  if (type->base == TYPE_TEXT)
    *value = transfer_text(transfer, field, *value);
  if (type->base == TYPE_WORD) {
    *value = transfer->words[*value];
    return allows_word(type, *value);
  }
  return type->base != TYPE_ENTITY || allows_entity(transfer, field, type, *value);
}

static void transfer_cell(Transfer *transfer, Entity entity, const Field *field, Pair cell) {
  if (transfer_value(transfer, field, &field->key, &cell.key) &&
      transfer_value(transfer, field, &field->type, &cell.value))
    state_set(transfer->to, entity, field, cell.key, cell.value);
}

static void transfer_record(Transfer *transfer, const Record *old, const Record *record) {
  const Field *const *origins = transfer_origins(transfer, old->kind, record->kind);
  EACH(field, record->kind->fields) {
    const Field *origin = origins[(*field)->offset];
    if (!origin || !old->values[origin->offset])
      continue;
    if (origin->shape == SHAPE_SINGLE)
      transfer_cell(transfer, old->id, *field, (Pair){0, old->values[origin->offset]});
    else
      EACH(pair, *record_pairs(transfer->from, old, origin))
        transfer_cell(transfer, old->id, *field, *pair);
  }
}

void transfer_entities(const State *from, State *to) {
  state_reserve(to, from->populations[ROOT_KIND].alive);
  EACH_MEMBER(old, from, from->schema->kinds.items[ROOT_KIND]) {
    const Kind *kind = schema_kind(to->schema, old->kind->name);
    if (kind)
      state_add(to, old->id, kind, old->name);
    state_drop_log(to);
  }
  to->last_id = from->last_id;
}

void transfer_cells(const State *from, State *to) {
  Transfer *transfer = transfer_new(from, to);
  EACH_MEMBER(record, to, to->schema->kinds.items[ROOT_KIND]) {
    transfer_record(transfer, state_record(from, record->id), record);
    state_drop_log(to);
  }
  transfer_free(transfer);
}
