#include "server/sim/changed_owners.h"

Entities changed_owners_save(Buffer *out, const Entities *changed) {
  Entities owners = {0};
  EACH(owner, *changed)
    ARRAY_PUSH(owners, *owner);
  entities_order(&owners, 0);
  pack_array(out, owners.count);
  for (uint32_t i = 0; i < owners.count; i++)
    pack_int(out, owners.items[i] - (i ? owners.items[i - 1] : NONE));
  return owners;
}

Entities changed_owners_restore(const Packed *saved) {
  Entities owners = {0};
  uint32_t owner = NONE;
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    owner += (uint32_t)packed_int(packed_item(saved, i));
    ARRAY_PUSH(owners, (Entity)owner);
  }
  return owners;
}
