#include "server/session/reload.h"

#include "server/session/reload_starts.h"
#include "server/session/save_transfer.h"
#include "server/sim/space.h"
#include "server/sim/story.h"
#include "server/sim/workers.h"

// Entities that fared alike share a line.
typedef struct Loss {
  const char *what;
  const char *field; // or NULL
  const char *first; // the entity
  uint32_t count;
} Loss;

typedef struct Carry {
  const State *old_state;
  const World *old_world; // may be NULL
  const World *world;
  Sim *sim;
  Transfer *transfer;
  Entities displaced; // from tiles that are gone or walled up
  ARRAY(Loss) losses;
  Map losses_by_key; // to 1 + the index
} Carry;

// `about` tells apart losses with the same words and no field.
static void lose(Carry *carry, const Record *old, const Field *field, const char *about, const char *what) {
  uint64_t key = hash_combine(hash_string(what), hash_string(field ? field->name : about));
  if (!map_get(&carry->losses_by_key, key)) {
    ARRAY_PUSH(carry->losses, (Loss){what, field ? field->name : NULL, old->name, 0});
    map_put(&carry->losses_by_key, key, carry->losses.count);
  }
  carry->losses.items[map_get(&carry->losses_by_key, key) - 1].count++;
}

static void list_losses(const Carry *carry, Buffer *out) {
  EACH(loss, carry->losses) {
    buffer_format(out, "%s%s%s", loss->first, loss->field ? "." : "", loss->field ? loss->field : "");
    if (loss->count > 1)
      buffer_format(out, " (and %u more)", loss->count - 1);
    buffer_format(out, " %s\n", loss->what);
  }
  if (!carry->old_world) {
    buffer_add(out, "the stored world no longer loads, so entities that were removed from it start anew\n");
    return;
  }
  EACH(dialogue, carry->old_world->dialogues)
    if (!names_get(&carry->world->dialogues_by_name, dialogue->trigger.is.name))
      buffer_format(out, "dialogue %s is gone, and with it whatever of it was still to be said\n",
                    dialogue->trigger.is.name);
}

static const Blueprint *declared(const World *world, const char *name) {
  return world ? names_get(&world->entities_by_name, name) : NULL;
}

// What the entity would be made from in that world. Its kind is NULL if there is no such thing.
static Blueprint blueprint_in(const World *world, const Record *record) {
  const Blueprint *own = record->values[FIELD_IS_PLAYER] ? world->player : declared(world, record->name);
  if (record->id == WORLD_ENTITY)
    own = &world->entities.items[0];
  return own ? *own : (Blueprint){.kind = schema_kind(world->schema, record->kind->name)};
}

static bool add_old_entity(Carry *carry, const Record *old, Error *error) {
  bool was_declared = declared(carry->old_world, old->name);
  bool is_declared = declared(carry->world, old->name);
  if (old->values[FIELD_IS_PLAYER] && is_declared && !was_declared)
    return error_set(error, STATUS_BAD_INPUT,
                     "the edited world has an entity called %s, which is a player's name in this session",
                     old->name);
  const Kind *kind = blueprint_in(carry->world, old).kind;
  if (was_declared && !is_declared)
    lose(carry, old, NULL, old->kind->name, "is dropped: it is no longer in the world");
  else if (!kind)
    lose(carry, old, NULL, old->kind->name, "is dropped: its kind is gone");
  else
    state_add(carry->sim->state, old->id, kind, old->name);
  return true;
}

// One that was declared before and does not exist was removed in play, and stays so.
static void add_new_entities(Carry *carry) {
  State *state = carry->sim->state;
  state->last_id = carry->old_state->last_id;
  EACH(blueprint, carry->world->entities)
    if (!state_find(state, blueprint->name) && !declared(carry->old_world, blueprint->name))
      state_add(state, state->last_id + 1, blueprint->kind, blueprint->name);
}

// A set or table gets the starting cells that are about new entities, such as the exit to a new room.
static void add_new_cells(Carry *carry, Entity entity, const Blueprint *blueprint, const Field *field) {
  if (field->shape == SHAPE_SINGLE || field->key.base != TYPE_ENTITY)
    return;
  Starts starts = starts_for(carry->world, blueprint, field);
  EACH(start, starts) {
    Entity key = start->field == field && start->key ? carry->sim->named[start->key - 1] : NONE;
    if (key <= carry->old_state->last_id)
      continue;
    bool refers = field->type.base == TYPE_ENTITY && start->value;
    sim_write(carry->sim, entity, field, key, refers ? carry->sim->named[start->value - 1] : start->value);
  }
}

static bool is_floor(const Terrain *terrain, Value position) {
  int32_t x = position_x(position);
  int32_t y = position_y(position);
  return x < terrain->width && y < terrain->height &&
         !(terrain->walls && terrain->walls[y * terrain->width + x]);
}

// An entity as it was and as it will be.
typedef struct Passage {
  const Record *old;
  const Record *record;
  Blueprint old_blueprint;
  Blueprint blueprint;
} Passage;

// Whether the old world had the field; if so, how it started there.
static bool old_start(const Carry *carry, const Passage *passage, const Field *origin,
                      uint64_t *fingerprint) {
  const Kind *kind = passage->old_blueprint.kind;
  const Field *field = kind ? kind_field(kind, origin->name) : NULL;
  if (field)
    *fingerprint = starts_fingerprint(carry->old_world, &passage->old_blueprint, field);
  return field;
}

static void carry_field(Carry *carry, const Passage *passage, const Field *origin, const Field *field) {
  const Record *old = passage->old;
  uint64_t start = 0;
  // How a thing is presented follows the files, unless play has changed it.
  if (field->index <= FIELD_COLOR && old_start(carry, passage, origin, &start) &&
      start == cells_fingerprint(carry->old_state, old, origin)) {
    sim_apply_starts(carry->sim, old->id, &passage->blueprint, field);
    return;
  }
  if (field->index == FIELD_POS && old->values[FIELD_POS] &&
      !is_floor(&carry->world->schema->terrain, old->values[FIELD_POS])) {
    ARRAY_PUSH(carry->displaced, old->id);
    return;
  }
  Fit fit = transfer_cells(carry->transfer, old, origin, field);
  if (field->seen_by == SEEN_BY_ENGINE)
    return;
  add_new_cells(carry, old->id, &passage->blueprint, field);
  if (fit == FIT_CLAMPED) {
    lose(carry, old, field, NULL, "is brought within its new bounds");
  } else if (fit == FIT_LOST && field->shape != SHAPE_SINGLE) {
    lose(carry, old, field, NULL, "loses what it can no longer hold");
  } else if (fit == FIT_LOST) {
    lose(carry, old, field, NULL, "starts anew: it can no longer hold its value");
    sim_apply_starts(carry->sim, old->id, &passage->blueprint, field);
  } else if (passage->blueprint.name && old_start(carry, passage, origin, &start)) {
    uint64_t edited = starts_fingerprint(carry->world, &passage->blueprint, field);
    if (edited != start && edited != cells_fingerprint(carry->sim->state, passage->record, field))
      lose(carry, old, field, NULL, "keeps its value: its edited start is for new sessions");
  }
}

static void carry_entity(Carry *carry, const Record *old, const Record *record) {
  Passage passage = {old, record, .blueprint = blueprint_in(carry->world, old)};
  if (carry->old_world)
    passage.old_blueprint = blueprint_in(carry->old_world, old);
  const Field *const *origins = transfer_origins(carry->transfer, old->kind, record->kind);
  uint32_t carried = 0;
  EACH(field, record->kind->fields) {
    const Field *origin = origins[(*field)->offset];
    carried += origin != NULL;
    if (origin)
      carry_field(carry, &passage, origin, *field);
    else
      sim_apply_starts(carry->sim, old->id, &passage.blueprint, *field);
  }
  if (carried == old->kind->fields.count)
    return;
  EACH(origin, old->kind->fields) {
    const Field *field = kind_field(record->kind, (*origin)->name);
    if (!field)
      lose(carry, old, *origin, NULL, "is dropped: the field is gone");
    else if (!origins[field->offset])
      lose(carry, old, *origin, NULL, "starts anew: the field has another type");
  }
}

static void place_displaced(Carry *carry) {
  const Terrain *terrain = &carry->world->schema->terrain;
  EACH(entity, carry->displaced) {
    const Record *old = state_record(carry->old_state, *entity);
    Value was = old->values[FIELD_POS];
    Value position = terrain->width
                         ? space_near(carry->sim, position_at(LESSER(position_x(was), terrain->width - 1),
                                                              LESSER(position_y(was), terrain->height - 1)))
                         : NONE;
    sim_set_builtin(carry->sim, *entity, FIELD_POS, position);
    lose(carry, old, schema_builtin(carry->world->schema, FIELD_POS), NULL,
         position ? "moves to the nearest free tile: its own is gone"
                  : "is dropped: there is no tile for it");
  }
}

static bool carry_state(Carry *carry, Error *error) {
  const State *state = carry->sim->state;
  EACH_MEMBER(old, carry->old_state, carry->old_state->schema->kinds.items[ROOT_KIND])
    if (!add_old_entity(carry, old, error))
      return false;
  add_new_entities(carry);
  sim_find_named(carry->sim);
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND]) {
    const Record *old = state_record(carry->old_state, record->id);
    if (old)
      carry_entity(carry, old, record);
    else
      sim_apply_starts(carry->sim, record->id, declared(carry->world, record->name), NULL);
  }
  place_displaced(carry);
  return true;
}

static Session *carry_moment(const Moment *moment, const World *edited, uint32_t threads, Buffer *losses,
                             Error *error) {
  Session *session = session_new(edited, moment->seed, threads);
  if (moment->tick < 0)
    return session;
  session->sim->tick = moment->tick;
  Carry carry = {moment->state, moment->world, edited, session->sim,
                 .transfer = transfer_new(moment->state, session->sim->state)};
  transfer_adopt_translations(carry.transfer);
  if (carry_state(&carry, error)) {
    session_restore_parts(session, moment->parts, false);
    list_losses(&carry, losses);
  } else {
    session_free(session);
    session = NULL;
  }
  transfer_free(carry.transfer);
  ARRAY_FREE(carry.displaced);
  ARRAY_FREE(carry.losses);
  map_free(&carry.losses_by_key);
  return session;
}

typedef Session *Carrier(const Moment *moment, const World *edited, uint32_t threads, Buffer *losses,
                         Error *error);

static Session *carry_session(const Session *session, const World *edited, Buffer *losses, Error *error,
                              Carrier *carry) {
  const Sim *sim = session->sim;
  Buffer saved = {0};
  session_save(session, &saved);
  msgpack_unpacked parts;
  Session *carried = NULL;
  if (unpack(saved.data, saved.size, &parts, error)) {
    Moment moment = {sim->state, sim->tick, sim->seed, &parts.data, sim->world};
    carried = carry(&moment, edited, workers_count(sim->workers), losses, error);
  }
  msgpack_unpacked_destroy(&parts);
  buffer_free(&saved);
  return carried;
}

static bool cuts_an_after(const World *world, const World *edited) {
  EACH(dialogue, world->dialogues)
    if (dialogue->after.count && !names_get(&edited->dialogues_by_name, dialogue->trigger.is.name))
      return true;
  return false;
}

// An `after` that the edit takes away is run first, under the world that still has it.
Session *session_carry_over(const Moment *moment, const World *edited, uint32_t threads, Buffer *losses,
                            Error *error) {
  if (!moment->world || !moment->parts || !cuts_an_after(moment->world, edited))
    return carry_moment(moment, edited, threads, losses, error);
  Session *closing = session_restore(moment, threads);
  story_close_cut(closing->sim, edited);
  Session *carried = carry_session(closing, edited, losses, error, carry_moment);
  session_free(closing);
  return carried;
}

Session *session_reload(const Session *session, const World *edited, Buffer *losses, Error *error) {
  return carry_session(session, edited, losses, error, session_carry_over);
}

bool worlds_are_same(const World *first, const World *second) {
  if (first->sources.count != second->sources.count)
    return false;
  for (uint32_t index = 0; index < first->sources.count; index++) {
    const Source *a = &first->sources.items[index];
    const Source *b = &second->sources.items[index];
    if (strcmp(a->path, b->path) != 0 || a->size != b->size ||
        (a->size && memcmp(a->data, b->data, a->size) != 0))
      return false;
  }
  return true;
}
