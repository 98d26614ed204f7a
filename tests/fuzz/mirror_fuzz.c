// What a client reads from a server, and a player from a recording: frames of a schema, patches, states or
// events.
#include "proto/model/show.h"
#include "proto/wire/framing.h"
#include "proto/wire/json.h"
#include "proto/wire/mirror.h"
#include "proto/wire/recorded.h"
#include "proto/wire/schemas.h"
#include "tests/support/churn.h"

static void read_as_events(const Packed *packed, const State *state) {
  Events events = {0};
  unpack_events(packed, &events, state->texts.language_count, &(Error){0});
  EACH(event, events.all)
    json_decref(event_json(event, state, 0, 0));
  events_free(&events);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FrameReader reader = {0};
  framing_feed(&reader, data, size);
  Schema *schema = churn_schema();
  Mirror mirror = {.state = churn_state(schema)};
  msgpack_unpacked message;
  Error error;
  while (framing_next(&reader, MAX_SERVER_FRAME, &message, &error) == FRAMED_MESSAGE) {
    json_decref(packed_json(&message.data));
    Schema *sent = unpack_schema(&message.data, &error);
    if (sent) {
      mirror_free(&mirror);
      schema_free(schema);
      schema = sent;
      mirror.state = state_new(schema);
    }
    state_settle(mirror.state);
    mirror_apply(&mirror, &message.data, &error);
    unpack_state(&message.data, mirror.state, &error);
    read_as_events(&message.data, mirror.state);
    msgpack_unpacked_destroy(&message);
  }
  Buffer dump = {0};
  state_dump(&dump, mirror.state, 0);
  buffer_free(&dump);
  mirror_free(&mirror);
  schema_free(schema);
  framing_free(&reader);
  return 0;
}
