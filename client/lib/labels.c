// What players read for names, and for a client's own words. The schema holds one language, so that is number
// 0.
#include "proto/model/labels.h"

#include "client/lib/internal.h"

static const char *shown(TroupeClient *client, Label label, const char *name) {
  buffer_truncate(&client->title, 0);
  label_show(&client->title, label, name, 0);
  return arena_string(&client->scratch, buffer_string(&client->title));
}

static const Kind *kind_of(const TroupeClient *client, TroupeEntity entity) {
  const Record *record = client->mirror.state ? state_remains(client->mirror.state, entity) : NULL;
  return record ? record->kind : NULL;
}

const char *troupe_phrase(const TroupeClient *client, const char *english) {
  return client->schema ? schema_phrase(client->schema, 0, english) : english;
}

const char *troupe_list_separator(TroupeClient *client, size_t index, size_t count) {
  GUARD(client, "");
  buffer_truncate(&client->title, 0);
  if (client->schema)
    list_separate(&client->title, client->schema, 0, (uint32_t)index, (uint32_t)count);
  return arena_string(&client->scratch, buffer_string(&client->title));
}

const char *troupe_kind_label(TroupeClient *client, TroupeEntity entity) {
  GUARD(client, "");
  const Kind *kind = kind_of(client, entity);
  return kind ? shown(client, kind->label, kind->name) : "";
}

// A world's own `facing` is told from the built-in one by its words.
static bool is_facing(const Schema *schema, const Field *field) {
  enum { DIRECTIONS = 8 };
  return strcmp(field->name, "facing") == 0 && field->type.words.count == DIRECTIONS &&
         field->type.words.items[1] == schema_word(schema, "northeast");
}

const char *troupe_field_label(TroupeClient *client, TroupeEntity entity, const char *field) {
  GUARD(client, NULL);
  const Kind *kind = kind_of(client, entity);
  const Field *found = kind ? kind_field(kind, field) : NULL;
  bool may_be_left_out = found && !found->labelled && client->status.role != TROUPE_HOST;
  if (!found || (may_be_left_out && (kind_has_labelled_field(kind) || is_facing(client->schema, found))))
    return NULL;
  return shown(client, found->label, strrchr(field, '.') ? strrchr(field, '.') + 1 : field);
}

const char *troupe_word_label(TroupeClient *client, TroupeEntity entity, const char *field,
                              const char *word) {
  GUARD(client, word);
  const Kind *kind = kind_of(client, entity);
  const Field *found = kind ? kind_field(kind, field) : NULL;
  if (!found || !*word)
    return word;
  Value value = schema_word(client->schema, word);
  Label label = schema_word_label(client->schema, found->type, value);
  return shown(client, label ? label : schema_word_label(client->schema, found->key, value), word);
}
