// The host's `spawn KIND {"field": value}` and `remove ENTITY`.
#include "proto/wire/json.h"
#include "server/effects/effects.h"
#include "server/session/commands/turn.h"
#include "server/sim/aggregates.h"

// A set or table takes a list of [key, value].
static bool read_field(Turn *turn, const Field *field, const Packed *given, HostCells *cells, Error *error) {
  bool is_single = field->shape == SHAPE_SINGLE;
  bool valid = is_single || given->type == MSGPACK_OBJECT_ARRAY;
  for (uint32_t i = 0; valid && i < (is_single ? 1 : packed_count(given)); i++) {
    const Packed *pair = packed_item(given, i);
    CellWrite write = {0};
    HostCell cell;
    valid = is_single
                ? unpack_datum(given, turn->arena, &write.value)
                : packed_count(pair) == 2 && unpack_datum(packed_item(pair, 0), turn->arena, &write.key) &&
                      unpack_datum(packed_item(pair, 1), turn->arena, &write.value);
    if (valid && !write_resolve(turn->sim, field, &write, &cell, error))
      return false;
    if (valid)
      ARRAY_PUSH(*cells, cell);
  }
  return valid || error_set(error, STATUS_BAD_INPUT,
                            is_single ? "it takes one value" : "it takes a list of [key, value]");
}

static bool read_fields(Turn *turn, const Kind *kind, const Packed *map, HostCells *cells, Error *error) {
  for (uint32_t i = 0; i < map->via.map.size; i++) {
    const char *name = packed_string(&map->via.map.ptr[i].key, turn->arena);
    const Field *field = write_find_field(kind, name ? name : "", error);
    if (!field)
      return false;
    if (!read_field(turn, field, &map->via.map.ptr[i].val, cells, error))
      return error_set(error, STATUS_BAD_INPUT, "for `%s`, %s", name, error->message);
  }
  return true;
}

static bool read_json(Turn *turn, const Kind *kind, const char *text, HostCells *cells, Error *error) {
  json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
  Buffer bytes = {0};
  msgpack_unpacked packed = {0};
  pack_json(&bytes, json);
  bool valid = json_is_object(json) ? unpack(bytes.data, bytes.size, &packed, error) &&
                                          read_fields(turn, kind, &packed.data, cells, error)
                                    : error_set(error, STATUS_BAD_INPUT,
                                                "write `spawn KIND` or `spawn KIND {\"field\": value}`");
  msgpack_unpacked_destroy(&packed);
  buffer_free(&bytes);
  json_decref(json);
  return valid;
}

static Result spawn(Turn *turn, const Kind *kind, const HostCells *cells) {
  Sim *sim = turn->sim;
  turn->spawned = effects_spawn(sim, kind);
  if (!turn->spawned)
    return turn_refuse(turn, "the session has as many entities as it may");
  sim->cause.is_written = true;
  EACH(cell, *cells)
    sim_write(sim, turn->spawned, sim->world->schema->fields.items[cell->field], cell->key, cell->value);
  sim->cause.is_written = false;
  effects_report_spawn(sim, turn->spawned);
  aggregates_refresh(sim);
  return RESULT_DONE;
}

Result host_spawn(Turn *turn, const char *rest) {
  const Schema *schema = turn->sim->world->schema;
  const char *name = arena_substring(turn->arena, rest, strcspn(rest, " \t{"));
  const char *fields = rest + strlen(name) + strspn(rest + strlen(name), " \t");
  const Kind *kind = schema_kind(schema, name);
  if (!kind)
    return host_refuse_unknown(turn, "kind", name, names_nearest(&schema->kinds_by_name, name));
  HostCells cells = {0};
  Error error;
  bool valid = kind->index > WORLD_KIND ? !*fields || read_json(turn, kind, fields, &cells, &error)
                                        : error_set(&error, STATUS_BAD_INPUT,
                                                    "`%s` cannot be spawned; name a kind of your own", name);
  Result result = valid ? spawn(turn, kind, &cells) : host_refuse_invalid(turn, &error);
  ARRAY_FREE(cells);
  return result;
}

Result host_remove(Turn *turn, const char *rest) {
  Sim *sim = turn->sim;
  const char *name = command_take_name(sim->state, &rest, "", turn->arena);
  Entity entity = state_find(sim->state, name);
  if (!entity)
    return host_refuse_unknown(turn, "entity", name, names_nearest(&sim->world->entities_by_name, name));
  if (entity == WORLD_ENTITY)
    return turn_refuse(turn, "the world cannot be removed");
  sim->cause.is_written = true;
  effects_remove(sim, entity);
  sim->cause.is_written = false;
  aggregates_refresh(sim);
  return RESULT_DONE;
}
