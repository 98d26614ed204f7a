// A schema, with its terrain, as one msgpack value.
#pragma once
#include "proto/wire/lens.h"
#include "proto/wire/pack.h"

void pack_schema(Buffer *out, const Schema *schema, const Lens *lens);
// A field that was withheld comes back as SEEN_BY_ENGINE, under a name that no author can write.
Schema *unpack_schema(const Packed *packed, Error *error);
