#include "server/sim/bindings.h"

#include "proto/model/show.h"
#include "server/lang/tiles.h"

typedef struct Binder {
  Scope *scope;
  Parameters parameters;
  bool (*visit)(Scope *, void *);
  void *context;
} Binder;

static bool bind_from(const Binder *binder, uint32_t index);

static bool bind_to(const Binder *binder, uint32_t index, Value value) {
  binder->scope->variables[index + 1] = value;
  return bind_from(binder, index + 1);
}

static bool bind_position(const Binder *binder, uint32_t index, const Expr *among) {
  Scope *scope = binder->scope;
  if (among->op != EXPR_FIELD || among->field->shape != SHAPE_SET) {
    Value position = evaluate(scope, among);
    return !position || bind_to(binder, index, position);
  }
  Entity holder = evaluate_holder(scope, among, 0);
  EACH_CELL(member, scope->view, holder, among->field)
    if (!bind_to(binder, index, member.key))
      return false;
  return true;
}

static bool bind_from(const Binder *binder, uint32_t index) {
  if (index >= binder->parameters.count)
    return binder->visit(binder->scope, binder->context);
  const Parameter *parameter = &binder->parameters.items[index];
  if (parameter->nearest) {
    Entity nearest = evaluate(binder->scope, parameter->nearest);
    return !nearest || bind_to(binder, index, nearest);
  }
  if (parameter->type.base == TYPE_POSITION)
    return !parameter->among || bind_position(binder, index, parameter->among);
  if (parameter->type.base == TYPE_ENTITY) {
    reads_add(binder->scope->reads, topic_of(CHANNEL_MEMBERS, parameter->type.kind->index));
    const View *view = binder->scope->view;
    uint32_t cursor = 0;
    for (Entity member; (member = view->member(view, parameter->type.kind, &cursor, false));)
      if (!bind_to(binder, index, member))
        return false;
  } else if (parameter->type.base == TYPE_WORD) {
    EACH(word, parameter->type.words)
      if (!bind_to(binder, index, *word))
        return false;
  } else {
    for (int64_t number = parameter->least; number <= parameter->most; number++)
      if (!bind_to(binder, index, (Value)number))
        return false;
  }
  return true;
}

bool bindings_each(Scope *scope, Parameters parameters, uint32_t first, bool (*visit)(Scope *, void *),
                   void *context) {
  return bind_from(&(Binder){scope, parameters, visit, context}, first);
}

bool parameter_allows(const Sim *sim, const Parameter *parameter, Value value) {
  if (parameter->type.base == TYPE_ENTITY) {
    const Record *record = state_record(sim->state, value);
    return record && kind_is(record->kind, parameter->type.kind);
  }
  if (parameter->type.base == TYPE_POSITION)
    return value > 0 && on_map(&sim->world->schema->terrain, point_of(value));
  EACH(word, parameter->type.words)
    if (*word == value)
      return true;
  return parameter->type.base != TYPE_WORD && value >= parameter->least && value <= parameter->most;
}

Detail position_detail(Sim *sim, const char *name, Value position) {
  const Lattice *lattice = &sim->world->schema->terrain.lattice;
  Detail axes[MAX_AXES] = {NUMBER_DETAIL(NULL, position_x(position)),
                           NUMBER_DETAIL(NULL, position_y(position))};
  for (uint32_t axis = 0; axis < lattice->dimensions; axis++)
    axes[axis] = REAL_DETAIL(NULL, number_of(lattice_coordinates(lattice, position).at[axis]));
  uint32_t count = GREATER(lattice->dimensions, 2);
  return (Detail){name, DETAIL_LIST, count,
                  .items = arena_copy(&sim->events.arena, axes, count * sizeof *axes)};
}

Detail bindings_detail(Sim *sim, Parameters parameters, const Value *arguments) {
  Detail *items = arena_take(&sim->events.arena, parameters.count * sizeof(Detail));
  for (uint32_t i = 0; i < parameters.count; i++) {
    const Parameter *parameter = &parameters.items[i];
    if (parameter->type.base == TYPE_ENTITY)
      items[i] = ENTITY_DETAIL(parameter->name, arguments[i]);
    else if (parameter->type.base == TYPE_WORD)
      items[i] = STRING_DETAIL(parameter->name, sim->world->schema->words.items[arguments[i]]);
    else if (parameter->type.base == TYPE_POSITION)
      items[i] = position_detail(sim, parameter->name, arguments[i]);
    else
      items[i] = NUMBER_DETAIL(parameter->name, arguments[i]);
  }
  return (Detail){"with", DETAIL_MAP, parameters.count, .items = items};
}

void bindings_show(Buffer *out, const Sim *sim, const Definition *definition, const Value *arguments) {
  buffer_add(out, definition->name);
  for (uint32_t i = 0; i < definition->parameters.count; i++) {
    buffer_add(out, i ? ", " : "(");
    show_value(out, sim->state, definition->parameters.items[i].type.base, arguments[i]);
  }
  buffer_add(out, definition->parameters.count ? ")" : "");
}

void bindings_save(Buffer *out, const Sim *sim, Parameters parameters, const Value *arguments) {
  pack_map(out, parameters.count);
  for (uint32_t i = 0; i < parameters.count; i++) {
    pack_string(out, parameters.items[i].name);
    if (parameters.items[i].type.base == TYPE_WORD)
      pack_string(out, sim->world->schema->words.items[arguments[i]]);
    else
      pack_int(out, arguments[i]);
  }
}

static Value saved_word(const Schema *schema, Type list, const Packed *saved) {
  EACH(word, list.words)
    if (packed_equals(saved, schema->words.items[*word]))
      return *word;
  return NONE;
}

static Value restore_word(const Sim *sim, const Parameter *parameter, const Packed *saved,
                          Rebinding rebinding) {
  const Parameter *old =
      rebinding.definition ? parameters_find(rebinding.definition->parameters, parameter->name) : NULL;
  if (!old || old->type.base != TYPE_WORD)
    return saved_word(sim->world->schema, parameter->type, saved);
  Renames *renames = rebinding.earlier->renames;
  Value word = saved_word(renames->old->schema, old->type, saved);
  return rename_word(renames, old->type, parameter->type, &word) ? word : NONE;
}

// False if the parameter can no longer have the value. `earlier` may be NULL.
static bool fit_argument(const Sim *sim, const Parameter *parameter, const Earlier *earlier, Value *value) {
  const Terrain *terrain = &sim->world->schema->terrain;
  const Terrain *old = earlier ? &earlier->state->schema->terrain : NULL;
  if (old && parameter->type.base == TYPE_POSITION && (terrain_is_hosts(old) || terrain_is_hosts(terrain)))
    *value = lattice_convert(&old->lattice, &terrain->lattice, *value);
  // What holds a binding may outlast an entity in it, and must then be restored as it was.
  bool is_gone = parameter->type.base == TYPE_ENTITY && !state_record(sim->state, *value);
  return is_gone || parameter_allows(sim, parameter, *value);
}

bool bindings_restore(const Sim *sim, Parameters parameters, const Packed *saved, Rebinding rebinding,
                      Value *arguments) {
  for (uint32_t i = 0; i < parameters.count; i++) {
    const Parameter *parameter = &parameters.items[i];
    const Packed *value = packed_get(saved, parameter->name);
    arguments[i] = parameter->type.base == TYPE_WORD ? restore_word(sim, parameter, value, rebinding)
                                                     : (Value)packed_int(value);
    if (!value || !fit_argument(sim, parameter, rebinding.earlier, &arguments[i]))
      return false;
  }
  return true;
}

bool bindings_carry(const Sim *sim, Parameters parameters, const Value *old_arguments, Rebinding rebinding,
                    Value *arguments) {
  Parameters origins = rebinding.definition->parameters;
  for (uint32_t i = 0; i < parameters.count; i++) {
    const Parameter *parameter = &parameters.items[i];
    const Parameter *old = parameters_find(origins, parameter->name);
    if (!old)
      return false;
    bool is_word = parameter->type.base == TYPE_WORD;
    arguments[i] = is_word == (old->type.base == TYPE_WORD) ? old_arguments[old - origins.items] : NONE;
    if (is_word && arguments[i] &&
        !rename_word(rebinding.earlier->renames, old->type, parameter->type, &arguments[i]))
      return false;
    if (!fit_argument(sim, parameter, rebinding.earlier, &arguments[i]))
      return false;
  }
  return true;
}
