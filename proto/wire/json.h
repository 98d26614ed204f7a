// Between msgpack and JSON. A client's events are the JSON that `run` prints, as msgpack.
#pragma once
#include <jansson.h>

#include "proto/wire/pack.h"

// What JSON cannot hold (binary, a string that is not UTF-8, NULL) becomes null.
json_t *packed_json(const Packed *packed);
void pack_json(Buffer *out, const json_t *json);
