#include "insides.h"

#include "client/lib/internal.h"

static const Record *find_record(const TroupeClient *client, TroupeEntity entity) {
  return client->mirror.state ? state_record(client->mirror.state, entity) : NULL;
}

StoredPosition insides_round(const TroupeClient *client, TroupeVector position) {
  if (!client->schema)
    return NONE;
  return terrain_position(&client->schema->terrain, (Coordinates){{position.x, position.y, position.z}});
}

StoredPosition insides_position(const TroupeClient *client, TroupeEntity entity) {
  const Record *record = find_record(client, entity);
  return record ? record->values[FIELD_POS] : NONE;
}

bool insides_lacks_field(const TroupeClient *client, TroupeEntity entity, const char *field) {
  const Record *record = find_record(client, entity);
  return record && !kind_field(record->kind, field);
}

bool insides_is_in_process(const TroupeClient *client) {
  return client->transport.local != NULL;
}
