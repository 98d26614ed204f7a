// What actions, goals, rules and dialogues have in common.
#include "server/load/compile/compile.h"
#include "server/load/forms.h"

// Commands and `played` take these names too, so they hold no spaces.
static void check_label(Loader *loader, const Node *node) {
  if (!*node->key || strlen(node->key) > LONGEST_NAME || strpbrk(node->key, " \t\n\r"))
    report_error(loader, node->key_place,
                 "`%.200s` cannot be a name: it has from 1 to %d characters, and no spaces", node->key,
                 LONGEST_NAME);
}

// Makes the list of one sort, whose items are `size` bytes and start with a Definition.
static void *declare_all(Loader *loader, const char *key, size_t size, Names *by_name, uint32_t *count) {
  const Node *map = node_get(loader->root, key);
  char *items = arena_zeroed(&loader->world->arena, size * node_count(map));
  EACH_CHILD(node, map) {
    Definition *definition = (Definition *)(items + size * *count);
    *definition =
        (Definition){.name = keep_string(loader, node->key), .index = (*count)++, .place = node->key_place};
    names_put(by_name, definition->name, definition);
    check_label(loader, node);
  }
  return items;
}

#define DECLARE_ALL(loader, key, list, by_name) \
  ((list).items = declare_all(loader, key, sizeof *(list).items, &(by_name), &(list).count))

void declare_definitions(Loader *loader) {
  World *world = loader->world;
  DECLARE_ALL(loader, "actions", world->actions, world->actions_by_name);
  DECLARE_ALL(loader, "goals", world->goals, world->goals_by_name);
  DECLARE_ALL(loader, "rules", world->rules, world->rules_by_name);
  DECLARE_ALL(loader, "dialogue", world->dialogues, world->dialogues_by_name);
  Type *doing = &world->schema->fields.items[FIELD_DOING]->type;
  doing->words.items = ARENA_ARRAY(&world->schema->arena, Value, world->actions.count + 1);
  doing->words.items[doing->words.count++] = NONE;
  EACH(action, world->actions) {
    if (strcmp(action->is.name, "none") == 0)
      report_error(loader, action->is.place,
                   "`none` is a word of the language, so it cannot be the name of an action");
    ((Action *)action)->word = schema_add_word(world->schema, action->is.name);
    doing->words.items[doing->words.count++] = action->word;
  }
  EACH(dialogue, world->dialogues) {
    const char *name = dialogue->trigger.is.name;
    ((Dialogue *)dialogue)->name_text = texts_add_plain(&world->texts, name);
    ((Dialogue *)dialogue)->heard_key =
        texts_add_plain(&world->texts, arena_format(&loader->arena, "%s heard", name));
  }
}

bool enter_definition(Loader *loader, Definition *definition, const Node *subject) {
  if (!subject)
    return false;
  definition->subject = read_subject(loader, subject->text, subject->place);
  if (definition->subject.kind)
    compiler_enter(&loader->compiler, definition->subject.kind, definition->name);
  return definition->subject.kind;
}

int find_parameter(Parameters parameters, const char *name) {
  const Parameter *parameter = parameters_find(parameters, name);
  return parameter ? (int)(parameter - parameters.items) : -1;
}

// One whose type could not be read is an entity of no kind.
static bool is_faulty(const Parameter *parameter) {
  return parameter->type.base == TYPE_ENTITY && !parameter->type.kind;
}

void add_parameter(Loader *loader, Parameter parameter, Place place, ParameterArray *parameters) {
  if (parameters->count == MAX_PARAMETERS) {
    report_error(loader, place, "a definition is limited to %d parameters", MAX_PARAMETERS);
  } else if (find_parameter((Parameters){parameters->items, parameters->count}, parameter.name) >= 0) {
    report_error(loader, place, "there is a parameter `%s` already, from what this answers", parameter.name);
  } else {
    ARRAY_PUSH(*parameters, parameter);
    compiler_declare(&loader->compiler,
                     (Variable){parameter.name, parameter.type, .faulty = is_faulty(&parameter)});
  }
}

static void read_range(Loader *loader, const Node *node, Parameter *parameter) {
  char *end;
  int64_t least = strtoll(node->text, &end, 10);
  Token dots = token_at(end);
  int64_t most;
  if (end == node->text || !span_is(dots.span, "..") || !parse_integer(dots.span.end, &most))
    report_error(loader, node->place, "a range is two whole numbers, such as `1..5`");
  else if (least != value_saturate(least) || most != value_saturate(most) || most < least ||
           most - least >= MAX_RANGE_SIZE)
    report_error(loader, node->place, "a range goes upwards, through at most %d numbers", MAX_RANGE_SIZE);
  else
    *parameter = (Parameter){parameter->name, INT_TYPE, .least = (Value)least, .most = (Value)most};
}

static const Kind *read_kind_at(Loader *loader, const Node *node, const char *source, Span name) {
  Place place = node_place_of(node, (size_t)(name.start - source));
  return read_kind(loader, arena_substring(&loader->arena, name.start, (size_t)(name.end - name.start)),
                   place);
}

// `KIND`, `nearest KIND [if CONDITION]`, or `best KIND [if CONDITION] by NUMBER`.
static void read_entity_parameter(Loader *loader, const Node *node, Parameter parameter,
                                  ParameterArray *parameters) {
  const char *source = keep_string(loader, node->text);
  Token kind = token_at(source);
  bool is_chosen = token_at(kind.span.end).type == TOKEN_NAME;
  bool best = is_chosen && span_is(kind.span, "best");
  bool nearest = best || (is_chosen && span_is(kind.span, "nearest"));
  kind = nearest ? token_at(kind.span.end) : kind;
  Token after = token_at(kind.span.end);
  bool filtered = nearest && span_is(after.span, "if");
  if (kind.type != TOKEN_NAME || (after.type != TOKEN_END && !filtered && !best) || span_is(kind.span, "int"))
    report_error(loader, node->place,
                 "a parameter is a kind, a list of words, a range such as `1..5`, `position`, `nearest "
                 "KIND if CONDITION`, or `best KIND by NUMBER`");
  else
    parameter.type.kind = read_kind_at(loader, node, source, kind.span);
  uint32_t index = parameters->count;
  add_parameter(loader, parameter, node->key_place, parameters);
  if (!nearest || !parameter.type.kind || parameters->count == index)
    return;
  parameters->items[index].nearest =
      best ? compile_best(&loader->compiler, source, after.span.start)
           : compile_nearest(&loader->compiler, source, filtered ? after.span.end : NULL);
  if (!parameters->items[index].nearest)
    report_fault(loader, node, source);
}

static void read_parameter(Loader *loader, const Node *node, ParameterArray *parameters) {
  Parameter parameter = {.name = keep_string(loader, node->key), .type.base = TYPE_ENTITY};
  if (!check_name(loader, node->key, node->key_place, "a parameter"))
    return;
  if (node->type == NODE_LIST) {
    parameter.type = read_word_list(loader, node);
  } else if (strstr(node->text, "..") && token_at(node->text).type != TOKEN_NAME) {
    read_range(loader, node, &parameter);
  } else if (strcmp(node->text, "position") == 0 && !schema_kind(loader->world->schema, node->text)) {
    parameter.type = POSITION_TYPE;
  } else if (!node->faulty) {
    read_entity_parameter(loader, node, parameter, parameters);
    return;
  }
  add_parameter(loader, parameter, node->key_place, parameters);
}

void finish_parameters(Loader *loader, Definition *definition, const Node *with, ParameterArray *parameters) {
  EACH_CHILD(node, with)
    read_parameter(loader, node, parameters);
  ARENA_KEEP(&loader->world->arena, definition->parameters, *parameters);
  ARRAY_FREE(*parameters);
}

void check_passed(Loader *loader, const Parameter *from, const Parameter *to, const Definition *receiver,
                  Place place) {
  const Schema *schema = loader->world->schema;
  if (!is_faulty(from) && !is_faulty(to) && !types_meet(from->type, to->type))
    report_error(loader, place, "`%s` is %s here, but `%s` takes %s", from->name,
                 type_describe(&loader->arena, schema, from->type), receiver->name,
                 type_describe(&loader->arena, schema, to->type));
}

const Action *read_action(Loader *loader, const char *name, Place place) {
  const Action *action = names_get(&loader->world->actions_by_name, name);
  if (!action)
    report_unknown_name(loader, place, "unknown action", name, &loader->world->actions_by_name);
  return action && action->is.subject.kind ? action : NULL;
}

static const char *subject_name(const World *world, Subject subject) {
  return subject.entity == WHOLE_KIND ? subject.kind->name : world->entities.items[subject.entity].name;
}

static bool subject_covers(Subject whole, Subject part) {
  return whole.entity == WHOLE_KIND ? kind_is(part.kind, whole.kind) : whole.entity == part.entity;
}

void check_subjects_meet(Loader *loader, const Definition *own, const Definition *other, Place place) {
  if (!subject_covers(own->subject, other->subject) && !subject_covers(other->subject, own->subject))
    report_error(loader, place, "`%s` is only for `%s`, and this is for `%s`", other->name,
                 subject_name(loader->world, other->subject), subject_name(loader->world, own->subject));
}
