#include "insides.h"

#include <math.h>

#include "client/lib/internal.h"

static const Record *find_record(const TroupeClient *client, TroupeEntity entity) {
  return client->mirror.state ? state_record(client->mirror.state, entity) : NULL;
}

StoredPosition insides_round(const TroupeClient *client, TroupeVector position) {
  if (!client->schema)
    return NONE;
  const Terrain *terrain = &client->schema->terrain;
  if (terrain_is_hosts(terrain))
    return lattice_position(&terrain->lattice, (Coordinates){{position.x, position.y, position.z}});
  double x = floor((double)position.x + 0.5);
  double y = floor((double)position.y + 0.5);
  bool is_on_map = x >= 0 && y >= 0 && x < terrain->width && y < terrain->height;
  return is_on_map ? position_at((int32_t)x, (int32_t)y) : NONE;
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
