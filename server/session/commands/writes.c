#include "server/session/commands/writes.h"

#include "proto/base/spelling.h"
#include "proto/model/number.h"
#include "server/effects/effects.h"
#include "server/sim/aggregates.h"
#include "server/space/space.h"
#include "server/world/types.h"

const Field *write_find_field(const Kind *kind, const char *name, Error *error) {
  const Field *field = kind_field(kind, name);
  if (field && (field->index == FIELD_DOING || field->index == FIELD_AWAY)) {
    error_set(error, STATUS_BAD_INPUT, "`%s` is kept by the engine, and can only be read", name);
    return NULL;
  }
  if (field && field->seen_by != SEEN_BY_ENGINE)
    return field;
  Spelling spelling = {.typed = name};
  EACH(known, kind->fields)
    if ((*known)->seen_by != SEEN_BY_ENGINE)
      spelling_offer(&spelling, (*known)->name);
  error_set(error, STATUS_BAD_INPUT, "`%s` has no stored field `%.200s`", kind->name, name);
  if (spelling.nearest)
    error_set(error, STATUS_BAD_INPUT, "%s; did you mean `%s`?", error->message, spelling.nearest);
  return NULL;
}

static bool refuse_type(Sim *sim, const Type *type, Error *error) {
  return error_set(error, STATUS_BAD_INPUT, "this must be %s",
                   type_describe(&sim->events.arena, sim->world->schema, *type));
}

static bool read_number(const Type *type, const Datum *datum, Value *value, Error *error) {
  double real = datum->type == DATUM_INT ? (double)datum->whole : (double)datum->real;
  if (!isfinite(real))
    return error_set(error, STATUS_BAD_INPUT, "%g is not a finite number", real);
  *value = type->base == TYPE_NUMBER ? number_of(real) : (Value)fmax(fmin(round(real), INT32_MAX), INT32_MIN);
  return true;
}

static bool refuse_host_position(const Lattice *lattice, Coordinates coordinates, Error *error) {
  Buffer refusal = {0};
  lattice_show_refusal(&refusal, lattice, coordinates);
  error_set(error, STATUS_BAD_INPUT, "%s", refusal.data);
  buffer_free(&refusal);
  return false;
}

static bool read_tile(const Terrain *terrain, const float *vector, Value *value, Error *error) {
  Coordinates coordinates = {{vector[0], vector[1], vector[2]}};
  *value = terrain_position(terrain, coordinates);
  if (*value)
    return true;
  if (terrain_is_hosts(terrain))
    return refuse_host_position(&terrain->lattice, coordinates, error);
  if (!terrain->width)
    return error_set(error, STATUS_BAD_INPUT, "a position needs a `map`, and this world has none");
  return error_set(error, STATUS_BAD_INPUT, "[%g, %g] is off the map, which is %d by %d", vector[0],
                   vector[1], terrain->width, terrain->height);
}

// A reference to an entity that has gone is none.
static bool read_entity(Sim *sim, const Type *type, const Datum *datum, Value *value, Error *error) {
  bool is_name = datum->type == DATUM_STRING;
  const Record *record =
      state_record(sim->state, is_name ? state_find(sim->state, datum->string) : datum->whole);
  if (is_name && !record)
    return error_set(error, STATUS_BAD_INPUT, "there is no entity `%.200s`", datum->string);
  *value = record ? record->id : NONE;
  return !record || kind_is(record->kind, type->kind) || refuse_type(sim, type, error);
}

static bool read_text(Sim *sim, const char *string, Value *value, Error *error) {
  if (strlen(string) > MAX_TEXT_BYTES)
    return error_set(error, STATUS_BAD_INPUT, "a text has at most %d bytes", MAX_TEXT_BYTES);
  *value = texts_add_plain(&sim->state->texts, string);
  return true;
}

static bool read_word(Sim *sim, const Type *type, const char *word, Value *value, Error *error) {
  *value = schema_word(sim->world->schema, word);
  bool is_known = *value || strcmp(word, "none") == 0;
  return (is_known && type_has_word(*type, *value)) || refuse_type(sim, type, error);
}

static bool read_datum(Sim *sim, const Type *type, const Datum *datum, Value *value, Error *error) {
  *value = NONE;
  if (datum->type == DATUM_NONE)
    return true;
  bool is_string = datum->type == DATUM_STRING;
  switch (type->base) {
  case TYPE_BOOL:
    *value = datum->whole != 0;
    return datum->type == DATUM_BOOL || datum->type == DATUM_INT || refuse_type(sim, type, error);
  case TYPE_INT:
  case TYPE_NUMBER:
    return datum->type == DATUM_INT || datum->type == DATUM_REAL ? read_number(type, datum, value, error)
                                                                 : refuse_type(sim, type, error);
  case TYPE_WORD:
    return is_string ? read_word(sim, type, datum->string, value, error) : refuse_type(sim, type, error);
  case TYPE_TEXT:
    return is_string ? read_text(sim, datum->string, value, error) : refuse_type(sim, type, error);
  case TYPE_ENTITY:
    return is_string || datum->type == DATUM_INT ? read_entity(sim, type, datum, value, error)
                                                 : refuse_type(sim, type, error);
  case TYPE_POSITION:
    break;
  }
  return datum->type == DATUM_VECTOR ? read_tile(&sim->world->schema->terrain, datum->vector, value, error)
                                     : refuse_type(sim, type, error);
}

bool write_resolve(Sim *sim, const Field *field, const CellWrite *write, HostCell *cell, Error *error) {
  *cell = (HostCell){write->entity, .field = field->index};
  bool has_key = write->key.type != DATUM_NONE;
  if (has_key != (field->shape != SHAPE_SINGLE))
    return error_set(error, STATUS_BAD_INPUT,
                     has_key ? "it is no set or table, so it takes no key"
                             : "it is a set or table, so it takes a key");
  if (has_key && !read_datum(sim, &field->key, &write->key, &cell->key, error))
    return error_set(error, STATUS_BAD_INPUT, "for the key, %s", error->message);
  if (!has_key && field->type.base == TYPE_WORD && write->value.type == DATUM_NONE)
    return read_word(sim, &field->type, "none", &cell->value, error);
  return read_datum(sim, &field->type, &write->value, &cell->value, error);
}

// Troupe walks on a map itself, so a host that keeps feeding a walker's position holds it in place for ever.
// Watching one walker at a time is enough to find that out.
static void watch_walker(const Sim *sim, const Record *record, HostCell cell, HostWrites *writes) {
  bool is_watching = writes->fed_walker.entity && sim->tick - writes->walker_fed_at <= TICKS_PER_SECOND;
  if ((is_watching && writes->fed_walker.entity != record->id) ||
      space_journey(sim, record->id) != JOURNEY_UNDER_WAY)
    return;
  bool puts_back =
      is_watching && cell.value == writes->fed_walker.value && cell.value != record->values[FIELD_POS];
  if (puts_back && !writes->warnings++)
    error_set(&writes->first_warning, STATUS_BAD_INPUT,
              "the writes to `%s.pos` keep undoing its walk: on a map, Troupe carries out a `goto` itself. "
              "Feed no position while it walks, or have the engine do the walking, with `space: host`",
              record->name);
  writes->fed_walker = cell;
  writes->walker_fed_at = sim->tick;
}

// One that changes nothing is not listed, so that a recording need not hold it.
static bool write_cell(Sim *sim, const Record *record, const Field *field, const CellWrite *write,
                       HostWrites *writes, Error *error) {
  HostCell cell;
  if (!write_resolve(sim, field, write, &cell, error))
    return false;
  if (field->index == FIELD_POS && cell.value && record->values[FIELD_POS] &&
      terrain_is_map(&sim->world->schema->terrain)) {
    watch_walker(sim, record, cell, writes);
    space_face(sim, record->id, destination_of(TYPE_POSITION, cell.value));
  }
  uint32_t changes = sim->state->changes.count;
  if (!sim_write(sim, cell.entity, field, cell.key, cell.value))
    return error_set(error, STATUS_BAD_INPUT, "nothing can be inside itself");
  cell.value = LESSER(GREATER(cell.value, field->min), field->max);
  if (sim->state->changes.count != changes)
    ARRAY_PUSH(writes->written, cell);
  return true;
}

// `field` is the one that the last write of that name went to, or NULL.
static void apply_write(Sim *sim, const CellWrite *write, const Field **field, HostWrites *writes) {
  const char *name = cell_writes_field_name(&writes->waiting, write->field);
  if (write->entity <= NONE && !writes->warnings++)
    error_set(&writes->first_warning, STATUS_BAD_INPUT,
              "a write to `%.200s` is left out: %d is no entity's id", name, write->entity);
  const Record *record = state_record(sim->state, write->entity);
  if (!record)
    return;
  Error error;
  if (!*field || !kind_is(record->kind, (*field)->owner))
    *field = write_find_field(record->kind, name, &error);
  if ((!*field || !write_cell(sim, record, *field, write, writes, &error)) && !writes->warnings++)
    error_set(&writes->first_warning, STATUS_BAD_INPUT, "the write to `%s.%.200s` is left out: %s",
              record->name, name, error.message);
}

// Those to `facing` come last, so that they win over the turn that a new position makes.
void writes_apply(Sim *sim, HostWrites *writes) {
  writes->written.count = 0;
  if (!writes->waiting.all.count)
    return;
  uint32_t facing = cell_writes_field(&writes->waiting, "facing");
  const Field **latest = ARENA_ARRAY(&sim->events.arena, const Field *, writes->waiting.fields.count + 1);
  sim->cause.is_written = true;
  EACH(write, writes->waiting.all)
    if (write->field != facing)
      apply_write(sim, write, &latest[write->field], writes);
  EACH(write, writes->waiting.all)
    if (write->field == facing)
      apply_write(sim, write, &latest[facing], writes);
  sim->cause.is_written = false;
  cell_writes_clear(&writes->waiting);
  aggregates_refresh(sim);
}

void writes_free(HostWrites *writes) {
  cell_writes_free(&writes->waiting);
  ARRAY_FREE(writes->written);
}
