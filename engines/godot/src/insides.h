// What the add-on reads of a client beyond <troupe/client.h>.
#pragma once
#include <troupe/client.h>

// A position as the session stores it, so that two which round alike are equal. 0 is none.
typedef int32_t StoredPosition;

// 0 if it is outside the world.
StoredPosition insides_round(const TroupeClient *client, TroupeVector position);
StoredPosition insides_position(const TroupeClient *client, TroupeEntity entity);
// False if the entity is not in view.
bool insides_lacks_field(const TroupeClient *client, TroupeEntity entity, const char *field);
bool insides_is_in_process(const TroupeClient *client);
