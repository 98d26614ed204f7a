#include "server/sim/hindsight.h"

#include "server/lang/forecast.h"
#include "server/sim/batches.h"

void hindsight_free(Hindsight *hindsight) {
  if (!hindsight)
    return;
  EACH(recollection, hindsight->recollections)
    free(recollection->text);
  map_free(&hindsight->writes_by_cell);
  ARRAY_FREE(hindsight->writes);
  map_free(&hindsight->recollections_by_key);
  ARRAY_FREE(hindsight->recollections);
  map_free(&hindsight->names_by_entity);
  ARRAY_FREE(hindsight->names);
  arena_free(&hindsight->arena);
  free(hindsight);
}

static void keep_write(Hindsight *hindsight, uint64_t cell, const LastWrite *write) {
  uint64_t number = map_get(&hindsight->writes_by_cell, cell);
  if (number) {
    hindsight->writes.items[number - 1] = *write;
    return;
  }
  ARRAY_PUSH(hindsight->writes, *write);
  map_put(&hindsight->writes_by_cell, cell, hindsight->writes.count);
}

static const LastWrite *find_write(const Sim *sim, uint64_t cell) {
  uint64_t number = sim->hindsight ? map_get(&sim->hindsight->writes_by_cell, cell) : 0;
  return number ? &sim->hindsight->writes.items[number - 1] : NULL;
}

static Entity deed_in_hand(const Sim *sim) {
  const Minds *minds = &sim->world->minds;
  Parameters parameters =
      minds->deed.kind ? effect_owner(sim->world, sim->cause.effect).parameters : (Parameters){0};
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && minds_is_deed(minds, parameters.items[i].type.kind))
      return sim->cause.arguments[i];
  return NONE;
}

static uint64_t fellow_key(uint64_t cell, uint32_t index) {
  return hash_combine(cell, index + 1);
}

static bool adds(const LastWrite *write) {
  return write->effect && effect_field(write->effect) && merging_adds(effect_merging(write->effect));
}

// Two who each take one in a tick have together left none.
static void count_fellows(const Sim *sim, uint64_t cell, LastWrite *write) {
  const LastWrite *last = adds(write) ? find_write(sim, cell) : NULL;
  if (!last || last->tick != write->tick || !adds(last) || last->actor == write->actor ||
      (last->after > last->before) != (write->after > write->before))
    return;
  write->fellows = last->fellows + 1;
  LastWrite fellow = *last;
  keep_write(sim->hindsight, fellow_key(cell, fellow.fellows), &fellow);
}

void hindsight_notice(const Sim *sim, const Record *record, const Change *change) {
  Hindsight *hindsight = sim->hindsight;
  const Effect *effect = sim->cause.effect;
  bool is_engines = change->type == CHANGE_SET &&
                    sim->state->schema->fields.items[change->field]->seen_by == SEEN_BY_ENGINE;
  if (change->type == CHANGE_ADD || (is_engines && !(effect && effect_is_on_beliefs(effect))))
    return;
  LastWrite write = {sim->tick,
                     record->id,
                     change->before,
                     change->after,
                     sim->cause.actor,
                     .deed = effect ? deed_in_hand(sim) : NONE,
                     .is_claim = effect && effect->type == EFFECT_CLAIM,
                     .is_at_start = record->id > hindsight->last_old && (!effect || effect->spawn),
                     .is_in_commands = hindsight->is_in_commands,
                     .is_written = sim->cause.is_written && !effect};
  if (effect && effect->place.file)
    write.effect = effect;
  else if (effect)
    write.typed = arena_string(&hindsight->arena, effect->source);
  if (change->type == CHANGE_REMOVE) {
    keep_write(hindsight, hash_string(record->name), &write);
    ARRAY_PUSH(hindsight->names, arena_string(&hindsight->arena, record->name));
    map_put(&hindsight->names_by_entity, (uint64_t)record->id, hindsight->names.count);
    return;
  }
  uint64_t cell = hash_of_cell(record->id, change->field, change->key);
  const LastWrite *last = write_has_author(&write) ? NULL : find_write(sim, cell);
  if (write_has_author(last)) {
    LastWrite overwritten = *last;
    keep_write(hindsight, hash_number(cell), &overwritten);
  }
  count_fellows(sim, cell, &write);
  keep_write(hindsight, cell, &write);
  if (effect)
    keep_write(hindsight, hash_of_cell(NONE, change->field, change->key), &write);
}

void hindsight_prefetch_move(const Sim *sim, const Record *record, uint32_t level) {
  uint64_t cell = hash_of_cell(record->id, FIELD_POS, 0);
  const LastWrite *last = level == 2 ? find_write(sim, cell) : NULL;
  if (level == 0)
    prefetch_entry(&sim->hindsight->writes_by_cell, cell);
  else if (last)
    prefetch_bytes(last, sizeof *last);
}

const LastWrite *hindsight_overwritten(const Sim *sim, Entity entity, const Field *field, Value key) {
  return find_write(sim, hash_number(hash_of_cell(entity, field->index, key)));
}

const LastWrite *hindsight_write(const Sim *sim, Entity entity, const Field *field, Value key) {
  return find_write(sim, hash_of_cell(entity, field->index, key));
}

const LastWrite *hindsight_fellow(const Sim *sim, Entity entity, const Field *field, Value key,
                                  uint32_t index) {
  return find_write(sim, fellow_key(hash_of_cell(entity, field->index, key), index));
}

const LastWrite *hindsight_removal(const Sim *sim, const char *name) {
  return find_write(sim, hash_string(name));
}

const char *hindsight_name(const Sim *sim, Entity entity) {
  uint64_t number = sim->hindsight ? map_get(&sim->hindsight->names_by_entity, (uint64_t)entity) : 0;
  return number ? sim->hindsight->names.items[number - 1] : state_name(sim->state, entity);
}

void hindsight_remember(const Sim *sim, RecollectionType type, uint64_t key, const char *text) {
  Hindsight *hindsight = sim->hindsight;
  uint64_t number = map_get(&hindsight->recollections_by_key, hash_combine(key, type));
  if (!number) {
    ARRAY_PUSH(hindsight->recollections, (Recollection){0});
    number = hindsight->recollections.count;
    map_put(&hindsight->recollections_by_key, hash_combine(key, type), number);
  }
  Recollection *recollection = &hindsight->recollections.items[number - 1];
  free(recollection->text);
  *recollection = (Recollection){sim->tick, string_copy(text)};
}

const Recollection *hindsight_recall(const Sim *sim, Entity entity, RecollectionType type, uint64_t key) {
  if (!hindsight_follows(sim, entity))
    return NULL;
  uint64_t number = map_get(&sim->hindsight->recollections_by_key, hash_combine(key, type));
  return number ? &sim->hindsight->recollections.items[number - 1] : NULL;
}
