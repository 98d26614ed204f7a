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

// An id is the name's hash, so that one from another client stands for the same field here, or for none.
TroupeFieldId troupe_field_id(TroupeClient *client, const char *name) {
  GUARD(client, 0);
  if (!name || !unicode_valid(name, strlen(name)))
    return 0;
  uint32_t number = cell_writes_field(&client->writes, name);
  TroupeFieldId field = (TroupeFieldId)(hash_string(name) % INT32_MAX + 1);
  for (uint64_t taken; (taken = map_get(&client->field_numbers, field)) && taken != number;)
    field = field % INT32_MAX + 1;
  map_put(&client->field_numbers, field, number);
  return field;
}

const char *writes_field_name(const TroupeClient *client, TroupeFieldId field) {
  uint32_t number = (uint32_t)map_get(&client->field_numbers, field);
  return number ? cell_writes_field_name(&client->writes, number) : NULL;
}

// Callers mix up `number` and `real`, so the one that is set counts.
static Datum numeric_datum(const TroupeInput *input) {
  bool is_real =
      input->type == TROUPE_NUMBER ? input->real != 0 || !input->number : input->real != 0 && !input->number;
  return is_real ? (Datum){DATUM_REAL, .real = input->real} : (Datum){DATUM_INT, .whole = input->number};
}

static bool text_datum(const char *text, Datum *datum) {
  *datum = (Datum){text ? DATUM_STRING : DATUM_NONE, .string = text};
  return !text || unicode_valid(text, strlen(text));
}

static Datum vector_datum(const TroupeVector *vector) {
  return (Datum){DATUM_VECTOR, .vector = {vector->x, vector->y, vector->z}};
}

bool datum_of_input(const TroupeInput *input, Datum *datum) {
  switch (input ? input->type : TROUPE_NONE) {
  case TROUPE_BOOL:
    *datum = (Datum){DATUM_BOOL, .whole = input->number || input->real != 0};
    return true;
  case TROUPE_ENTITY:
    *datum = numeric_datum(input);
    return input->number || !input->text || !*input->text || text_datum(input->text, datum);
  case TROUPE_INT:
  case TROUPE_NUMBER:
    *datum = numeric_datum(input);
    return true;
  case TROUPE_POSITION:
    *datum = vector_datum(&input->position);
    return true;
  case TROUPE_WORD:
  case TROUPE_TEXT:
    return text_datum(input->text, datum);
  default:
    *datum = (Datum){0};
    return true;
  }
}

// As the server would.
void writes_warn(TroupeClient *client, const char *text) {
  client_notify(client, TROUPE_OTHER, 0, true, text);
}

// Its number in the client's `writes`, or 0 if it cannot be written.
static uint32_t field_to_write(TroupeClient *client, TroupeFieldId field) {
  uint32_t number = (uint32_t)map_get(&client->field_numbers, field);
  if (!number)
    writes_warn(client,
                "a write is left out: its field is not one that troupe_field_id gave for this client");
  return client->status.connection == TROUPE_OFFLINE ? 0 : number;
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
  CellWrite write = {entity, .field = field_to_write(host, field)};
  if (!datum_of_input(key, &write.key) || !datum_of_input(value, &write.value))
    writes_warn(host, "a write is left out: its text is not UTF-8");
  else if (write.field)
    add_write(host, &write);
}

void troupe_set(TroupeClient *host, TroupeEntity entity, TroupeFieldId field, const TroupeInput *value) {
  troupe_set_member(host, entity, field, NULL, value);
}

void troupe_set_ints(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                     const int32_t *values, size_t count) {
  GUARD(host, );
  uint32_t number = field_to_write(host, field);
  for (size_t i = 0; number && i < count; i++)
    cell_writes_put(&host->writes, entities[i], number, (Datum){DATUM_INT, .whole = values[i]});
}

void troupe_set_numbers(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                        const float *values, size_t count) {
  GUARD(host, );
  uint32_t number = field_to_write(host, field);
  for (size_t i = 0; number && i < count; i++)
    cell_writes_put(&host->writes, entities[i], number, (Datum){DATUM_REAL, .real = values[i]});
}

void troupe_set_positions(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                          const TroupeVector *values, size_t count) {
  GUARD(host, );
  uint32_t number = field_to_write(host, field);
  for (size_t i = 0; number && i < count; i++)
    cell_writes_put(&host->writes, entities[i], number, vector_datum(&values[i]));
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
