// Commands as data: `do ACTION {"parameter": value}`, and `go {"to": [x, y]}`.
#include "server/session/commands/steps.h"
#include "server/sim/bindings.h"
#include "server/space/space.h"

// Two or three numbers, with anything but numbers between them.
static Value read_host_position(const Lattice *lattice, const char *list) {
  Coordinates coordinates = {0};
  uint32_t count = 0;
  for (char *end; *(list += strspn(list, "\"[(, )]")); list = end) {
    double coordinate = strtod(list, &end);
    if (end == list || count == MAX_AXES)
      return NONE;
    coordinates.at[count++] = coordinate;
  }
  return count >= 2 ? lattice_position(lattice, coordinates) : NONE;
}

// `[3, 4]`, also as a string. NONE if it is no position.
static Value read_position(const Turn *turn, const json_t *json) {
  char *list = json_dumps(json, JSON_ENCODE_ANY);
  Value position = NONE;
  const Terrain *terrain = &turn->sim->world->schema->terrain;
  if (terrain_is_hosts(terrain))
    position = read_host_position(&terrain->lattice, list ? list : "");
  else
    words_are_position(words_split(turn->arena, list), &position);
  free_foreign(list);
  return position;
}

static bool read_argument(const Turn *turn, const Parameter *parameter, const json_t *json, Value *value) {
  const char *name = json_string_value(json);
  if (parameter->type.base == TYPE_INT && json_is_integer(json))
    *value = value_saturate(json_integer_value(json));
  else if (parameter->type.base == TYPE_POSITION)
    *value = read_position(turn, json);
  else if (parameter->type.base == TYPE_WORD && name)
    *value = schema_word(turn->sim->world->schema, name);
  else if (parameter->type.base == TYPE_ENTITY && name)
    *value = state_find(turn->sim->state, name);
  else
    return false;
  if (parameter->type.base != TYPE_ENTITY)
    return parameter_allows(turn->sim, parameter, *value);
  return knowledge_of(turn->knowledge, *value) &&
         knowledge_may_be(turn->knowledge, state_record(turn->sim->state, *value), parameter->type.kind);
}

static Result read_arguments(Turn *turn, const Action *action, json_t *with, ValueList *named) {
  Parameters parameters = action->is.parameters;
  const char *key;
  const json_t *json;
  json_object_foreach(with, key, json) {
    uint32_t index = 0;
    while (index < parameters.count && strcmp(parameters.items[index].name, key) != 0)
      index++;
    Value value;
    if (index == parameters.count)
      return turn_refuse(turn, "`%s` has no parameter `%s`.", action->is.name, key);
    if (!read_argument(turn, &parameters.items[index], json, &value))
      return turn_refuse(turn, "You know of nothing like that for `%s`.", key);
    named[index] = (ValueList){arena_copy(turn->arena, &value, sizeof value), 1};
  }
  return RESULT_DONE;
}

static Result do_action(Turn *turn, const Action *action, json_t *with) {
  ValueList named[MAX_PARAMETERS] = {0};
  Result result = read_arguments(turn, action, with, named);
  if (result == RESULT_DONE) {
    Finder finder = {0};
    finder_try(&finder, turn, action, named);
    result = finder_conclude(&finder, turn);
  }
  return result == RESULT_NOT_MINE ? turn_refuse(turn, "There is nothing to do that with.") : result;
}

static Result walk_to(Turn *turn, Value tile) {
  Sim *sim = turn->sim;
  if (!turn_may_walk(turn))
    return RESULT_REFUSED;
  if (actions_current(sim, turn->player))
    return turn_refuse(turn, "You cannot do that now.");
  if (!on_map(&sim->world->schema->terrain, point_of(tile)) ||
      space_go(sim, turn->player, destination_of(TYPE_POSITION, tile), 0) == JOURNEY_NO_WAY)
    return turn_refuse(turn, "There is no way there.");
  turn->seat->waiting = WAITING_FOR_WALK;
  return RESULT_WAITING;
}

static Result read_walk_as_data(Turn *turn, const char *text) {
  json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
  const json_t *to = json_object_get(json, "to");
  Value tile = to ? read_position(turn, to) : NONE;
  json_decref(json);
  return tile ? walk_to(turn, tile) : turn_refuse(turn, "Write `go {\"to\": [X, Y]}`.");
}

Result read_as_data(Turn *turn, const char *text) {
  const char *destination = command_after(text, "go");
  if (destination && *destination == '{')
    return read_walk_as_data(turn, destination);
  const char *rest = command_after(text, "do");
  const char *brace = rest ? strchr(rest, '{') : NULL;
  if (!brace)
    return RESULT_NOT_MINE;
  const char *name = arena_substring(turn->arena, rest, strcspn(rest, " {"));
  const Action *action = names_get(&turn->sim->world->actions_by_name, name);
  if (!action || !player_may(turn, action))
    return turn_refuse(turn, "You have no action `%s`.", name);
  json_error_t problem;
  json_t *with = json_loads(brace, JSON_REJECT_DUPLICATES, &problem);
  Result result =
      with ? do_action(turn, action, with) : turn_refuse(turn, "The parameters are not a JSON object.");
  json_decref(with);
  return result;
}
