// The commands that only a host gives.
#include <inttypes.h>

#include "client/lib/internal.h"
#include "proto/model/show.h"
#include "proto/wire/json.h"

// Frees the text.
static int64_t command_from(TroupeClient *client, Buffer *text) {
  int64_t id = troupe_command(client, buffer_string(text));
  buffer_free(text);
  return id;
}

int64_t troupe_finish_step(TroupeClient *client, int64_t step, bool done) {
  GUARD(client, 0);
  Buffer text = {0};
  buffer_format(&text, "%s %" PRId64, done ? "done" : "fail", step);
  return command_from(client, &text);
}

int64_t troupe_fail_step(TroupeClient *host, int64_t step, const char *reason) {
  GUARD(host, 0);
  Buffer text = {0};
  buffer_format(&text, "fail %" PRId64, step);
  if (reason && *reason)
    buffer_format(&text, " %s", reason);
  return command_from(host, &text);
}

int64_t troupe_remove(TroupeClient *host, TroupeEntity entity) {
  GUARD(host, 0);
  Buffer text = {0};
  buffer_format(&text, "remove @%" PRId32, entity);
  return command_from(host, &text);
}

// NULL for what JSON cannot hold: a text that is not UTF-8, or a number that is not finite.
static json_t *input_json(const TroupeInput *input) {
  Datum datum;
  if (!datum_of_input(input, &datum))
    return NULL;
  switch (datum.type) {
  case DATUM_BOOL:
    return json_boolean(datum.whole);
  case DATUM_INT:
    return json_integer(datum.whole);
  case DATUM_REAL:
    return json_real(datum.real);
  case DATUM_VECTOR:
    return json_pack("[fff]", datum.vector[0], datum.vector[1], datum.vector[2]);
  case DATUM_STRING:
    return json_string(datum.string);
  default:
    return json_null();
  }
}

static bool add_setting(json_t *fields, const char *name, const TroupeSetting *setting) {
  if (setting->key.type == TROUPE_NONE)
    return json_object_set_new(fields, name, input_json(&setting->value)) == 0;
  if (!json_object_get(fields, name))
    json_object_set_new(fields, name, json_array());
  return json_array_append_new(json_object_get(fields, name), json_pack("[oo]", input_json(&setting->key),
                                                                        input_json(&setting->value))) == 0;
}

int64_t troupe_spawn(TroupeClient *host, const char *kind, const TroupeSetting *settings, size_t count) {
  GUARD(host, 0);
  json_t *fields = json_object();
  for (size_t i = 0; i < count; i++) {
    const char *name = writes_field_name(host, settings[i].field);
    if (!name || !add_setting(fields, name, &settings[i])) {
      json_decref(fields);
      return commands_refuse(host, "spawn",
                             "A setting needs a field from troupe_field_id, finite numbers and UTF-8 text.");
    }
  }
  Buffer text = {0};
  buffer_format(&text, "spawn %s ", kind);
  json_append(&text, fields);
  return command_from(host, &text);
}

int64_t troupe_save(TroupeClient *host) {
  GUARD(host, 0);
  writes_seal(host);
  if (host->status.role == TROUPE_HOST)
    commands_send_before_save(host);
  return question_send(host, question_begin(host, ++host->last_id, TROUPE_SAVED, "save", 0));
}

int64_t troupe_load(TroupeClient *host, const void *bytes, size_t size, bool accept_losses) {
  enum { ROOM_FOR_KEYS = 64 };
  GUARD(host, 0);
  if (host->status.role != TROUPE_HOST || size > MAX_HOST_FRAME - ROOM_FOR_KEYS)
    return commands_refuse(host, "load", "Only a host can load a save, of at most 1 GiB.");
  writes_seal(host);
  PendingCommand pending = {++host->last_id, .key_count = 2, .is_urgent = true};
  pack_string(&pending.body, "load");
  pack_bytes(&pending.body, bytes, size);
  pack_string(&pending.body, "accept_losses");
  pack_bool(&pending.body, accept_losses);
  return commands_add(host, pending);
}
