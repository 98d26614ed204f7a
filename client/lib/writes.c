// The host's typed writes. They gather in `writes`, where a cell's latest wins, until they are sealed into
// one command, whose ack the caller does not see.
#include "client/lib/internal.h"
#include "proto/base/unicode.h"

// With more than this on their way, further writes wait, and so overwrite each other.
enum { MAX_WRITE_COMMANDS = 16 };

void writes_seal(TroupeClient *client) {
  if (!client->writes.all.count)
    return;
  PendingCommand pending = {.key_count = 1};
  pack_string(&pending.body, "write");
  pack_cell_writes(&pending.body, &client->writes);
  cell_writes_clear(&client->writes);
  commands_add(client, pending);
}

void writes_seal_if_room(TroupeClient *client) {
  if (client_is_online(client) && client->commands.open_writes < MAX_WRITE_COMMANDS)
    writes_seal(client);
}

TroupeFieldId troupe_field_id(TroupeClient *client, const char *name) {
  GUARD(client, 0);
  return name && unicode_valid(name, strlen(name)) ? cell_writes_field(&client->writes, name) : 0;
}

const char *writes_field_name(const TroupeClient *client, TroupeFieldId field) {
  return field && field <= client->writes.fields.count ? cell_writes_field_name(&client->writes, field)
                                                       : NULL;
}

static Datum vector_datum(const TroupeVector *vector) {
  return (Datum){DATUM_VECTOR, .vector = {vector->x, vector->y, vector->z}};
}

bool datum_of_input(const TroupeInput *input, Datum *datum) {
  switch (input ? input->type : TROUPE_NONE) {
  case TROUPE_BOOL:
    *datum = (Datum){DATUM_BOOL, .whole = input->number != 0};
    return true;
  case TROUPE_INT:
  case TROUPE_ENTITY:
    *datum = (Datum){DATUM_INT, .whole = input->number};
    return true;
  case TROUPE_NUMBER:
    *datum = (Datum){DATUM_REAL, .real = input->real};
    return true;
  case TROUPE_POSITION:
    *datum = vector_datum(&input->position);
    return true;
  case TROUPE_WORD:
  case TROUPE_TEXT:
    *datum = (Datum){input->text ? DATUM_STRING : DATUM_NONE, .string = input->text};
    return !input->text || unicode_valid(input->text, strlen(input->text));
  default:
    *datum = (Datum){0};
    return true;
  }
}

// As the server would.
void writes_warn(TroupeClient *client, const char *text) {
  client_notify(client, TROUPE_OTHER, 0, true, text);
}

static bool may_write(TroupeClient *client, TroupeFieldId field) {
  if (!writes_field_name(client, field))
    writes_warn(client,
                "a write is left out: its field is not one that troupe_field_id gave for this client");
  return writes_field_name(client, field) && client->status.connection != TROUPE_OFFLINE;
}

static void add_write(TroupeClient *client, const CellWrite *write) {
  if (write->key.type == DATUM_NONE && write->value.type != DATUM_STRING)
    cell_writes_put(&client->writes, write->entity, write->field, write->value);
  else
    cell_writes_add(&client->writes, write);
}

void troupe_set_member(TroupeClient *host, TroupeEntity entity, TroupeFieldId field, const TroupeInput *key,
                       const TroupeInput *value) {
  GUARD(host, );
  CellWrite write = {entity, .field = field};
  if (!datum_of_input(key, &write.key) || !datum_of_input(value, &write.value))
    writes_warn(host, "a write is left out: its text is not UTF-8");
  else if (may_write(host, field))
    add_write(host, &write);
}

void troupe_set(TroupeClient *host, TroupeEntity entity, TroupeFieldId field, const TroupeInput *value) {
  troupe_set_member(host, entity, field, NULL, value);
}

void troupe_set_ints(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                     const int32_t *values, size_t count) {
  GUARD(host, );
  for (size_t i = 0, end = may_write(host, field) ? count : 0; i < end; i++)
    cell_writes_put(&host->writes, entities[i], field, (Datum){DATUM_INT, .whole = values[i]});
}

void troupe_set_numbers(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                        const float *values, size_t count) {
  GUARD(host, );
  for (size_t i = 0, end = may_write(host, field) ? count : 0; i < end; i++)
    cell_writes_put(&host->writes, entities[i], field, (Datum){DATUM_REAL, .real = values[i]});
}

void troupe_set_positions(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                          const TroupeVector *values, size_t count) {
  GUARD(host, );
  for (size_t i = 0, end = may_write(host, field) ? count : 0; i < end; i++)
    cell_writes_put(&host->writes, entities[i], field, vector_datum(&values[i]));
}

size_t troupe_get_positions(const TroupeClient *client, TroupeFieldId field, const TroupeEntity *entities,
                            TroupeVector *values, size_t count) {
  const State *state = client->mirror.state;
  const char *name = writes_field_name(client, field);
  size_t found = 0;
  for (size_t i = 0; state && name && i < count; i++) {
    const Record *record = state_record(state, entities[i]);
    const Field *own = record ? kind_field(record->kind, name) : NULL;
    if (!own || own->shape != SHAPE_SINGLE || own->type.base != TYPE_POSITION || !record->values[own->offset])
      continue;
    Datum position = datum_of_value(state, TYPE_POSITION, record->values[own->offset]);
    values[i] = (TroupeVector){position.vector[0], position.vector[1], position.vector[2]};
    found++;
  }
  return found;
}
