// Where Yarn's variables are kept: in a field of that name if the player or the world has one, and otherwise
// in the group `story`, which both are given.
#include "server/load/yarn/syntax.h"
#include "server/world/check/check.h"

static const Node *player_kind_name(const Loader *loader) {
  return node_get(node_get(node_get(loader->root, "world"), "player"), "kind");
}

static bool has_path(Loader *loader, const Node *group, const char *path) {
  char *rest = arena_string(&loader->arena, path);
  for (const char *name; group && (name = strsep(&rest, "."));)
    group = node_find(group, name);
  return group;
}

static bool declares(Loader *loader, const Node *kind, const char *path) {
  return has_path(loader, node_get(kind, "fields"), path) ||
         has_path(loader, node_get(kind, "derived"), path);
}

// A variable that Yarn itself sets, such as `$color`, is not meant as the built-in field of that name.
static bool is_field(Loader *loader, const YarnVariable *variable) {
  const Kind *root = loader->world->schema->kinds.items[ROOT_KIND];
  if (!variable->is_written && world_member(loader->world, root, variable->name))
    return true;
  const Node *name = player_kind_name(loader);
  for (uint32_t depth = 0; name && depth < MAX_KIND_DEPTH; depth++) {
    const Node *kind = node_find(node_get(loader->root, "kinds"), name->text);
    if (declares(loader, kind, variable->name))
      return true;
    name = node_get(kind, "is");
  }
  return declares(loader, node_get(loader->root, "world"), variable->name);
}

static void add_to_story(Loader *loader, YarnVariable *variable) {
  Node *story = loader->yarn->story;
  char *name = arena_string(&loader->arena, variable->name);
  for (char *dot = name; (dot = strchr(dot, '.'));)
    *dot = '_';
  while (node_find(story, name) || strcmp(name, "seen_by") == 0)
    name = arena_format(&loader->arena, "%s_", name);
  variable->path = arena_format(&loader->world->arena, "story.%s", name);
  variable->declaration = node_put(loader, story, name, node_new(loader, NODE_MAP, variable->place));
  node_put(loader, variable->declaration, "type", node_scalar(loader, "number", variable->place));
}

static void list_story(Loader *loader) {
  Yarn *yarn = loader->yarn;
  yarn->story =
      node_new(loader, NODE_MAP, ((const YarnVariable *)yarn->variables.entries.items[0].value)->place);
  yarn->story->key = "story";
  yarn->story->key_place = yarn->story->place;
  EACH(entry, yarn->variables.entries) {
    YarnVariable *variable = (YarnVariable *)entry->value;
    variable->path = variable->name;
    if (!variable->is_smart && !is_field(loader, variable))
      add_to_story(loader, variable);
  }
}

void declare_story(Loader *loader, Kind *kind) {
  Yarn *yarn = loader->yarn;
  const Node *name = player_kind_name(loader);
  bool is_players = name && strcmp(name->text, kind->name) == 0;
  if (yarn && is_players)
    yarn->player_kind = kind;
  if (!yarn || !yarn->variables.entries.count || (!is_players && kind->index != WORLD_KIND))
    return;
  if (!yarn->story)
    list_story(loader);
  if (yarn->story->count)
    declare_hidden_group(loader, kind, yarn->story);
}

// The player's, and then the world's. Either may be NULL.
static void find_members(const Loader *loader, const YarnVariable *variable, const Member *members[2]) {
  const World *world = loader->world;
  members[0] =
      loader->yarn->player_kind ? world_member(world, loader->yarn->player_kind, variable->path) : NULL;
  members[1] = world_member(world, world->schema->kinds.items[WORLD_KIND], variable->path);
}

// A world may declare a field of `story` itself, to give it `was` or `seen_by`.
static bool is_made_for(const Member *member, const YarnVariable *variable) {
  Place place = variable->place;
  return member && member->field && variable->declaration && member->place.file == place.file &&
         member->place.line == place.line;
}

bool is_only_in_yarn(const Loader *loader, const YarnVariable *variable) {
  const Member *members[2];
  find_members(loader, variable, members);
  return is_made_for(members[1], variable) && (!members[0] || is_made_for(members[0], variable));
}

static void join_to_field(Loader *loader, const YarnVariable *variable) {
  const Member *members[2];
  find_members(loader, variable, members);
  const Member *member = members[0] ? members[0] : members[1];
  if (variable->is_smart || !member || member->faulty || member->is_group || is_made_for(member, variable))
    return;
  Type type = member->field ? member->field->type : BOOL_TYPE;
  if (!member->field && !compile_derived_type(&loader->compiler, member, &type))
    return;
  slots_join(loader->yarn, variable->slot, yarn_type_of(loader->yarn, type)->slot);
}

static const char *start_of(Loader *loader, const YarnExpr *initial) {
  if (initial->sort == YARN_STRING || initial->sort == YARN_CASE)
    return initial->text;
  if (initial->type == &loader->yarn->boolean)
    return initial->value ? "true" : "false";
  return arena_format(&loader->arena, "%.9g", number_real(initial->a ? -initial->a->value : initial->value));
}

static void give_types(Loader *loader, bool is_final) {
  EACH(entry, loader->yarn->variables.entries) {
    YarnVariable *variable = (YarnVariable *)entry->value;
    const YarnType *type = variable->type ? variable->type : slot_type(loader->yarn, variable->slot);
    const Member *members[2];
    find_members(loader, variable, members);
    for (size_t i = 0; type && i < LENGTH_OF(members); i++)
      if (is_made_for(members[i], variable))
        ((Field *)members[i]->field)->type = type->type;
    if (!is_final)
      continue;
    variable->type = type;
    const YarnExpr *initial = variable->initial;
    bool fits = initial && type && slot_type(loader->yarn, initial->slot) == type &&
                (initial->sort != YARN_CASE || case_named(type, initial->text) >= 0);
    if (fits && variable->declaration && !loader->yarn->is_broken)
      node_put(loader, variable->declaration, "start",
               node_scalar(loader, start_of(loader, initial), initial->place));
  }
}

// The world's functions may read variables in turn, so those that are known get their types first.
void settle_yarn_types(Loader *loader) {
  Yarn *yarn = loader->yarn;
  if (!yarn)
    return;
  check_shadows(loader);
  settle_enums(loader);
  settle_cases(loader);
  give_types(loader, false);
  EACH(entry, yarn->variables.entries)
    join_to_field(loader, entry->value);
  EACH(call, yarn->calls)
    settle_call(loader, *call);
  give_types(loader, true);
}

// NULL after an error.
static const Expr *read_member(Loader *loader, const Expr *owner, const YarnVariable *variable, Place place) {
  Compiler *compiler = &loader->compiler;
  Span use = compiler->span;
  compiler->steps = 0;
  const Expr *expr = check_member(compiler, owner, &(Span){variable->path, strchr(variable->path, 0)}, NULL);
  compiler->span = use;
  if (report_yarn_fault(loader, place))
    return NULL;
  if (collection_of(expr))
    report_error(loader, place, "`$%.200s` is a field that holds many values; read it with `troupe(\"…\")`",
                 variable->name);
  return collection_of(expr) ? NULL : expr;
}

// The player's field and the world's, as far as they have one. False after an error.
static bool read_members(Loader *loader, const Dialogue *dialogue, const YarnVariable *variable, Place place,
                         const Expr *fields[2]) {
  const Member *members[2];
  find_members(loader, variable, members);
  Type world = ENTITY_TYPE(loader->world->schema->kinds.items[WORLD_KIND]);
  const Expr *owners[] = {make_story_player(loader, dialogue),
                          make_constant(&loader->compiler, world, WORLD_ENTITY)};
  for (size_t i = 0; i < LENGTH_OF(members); i++) {
    fields[i] = members[i] ? read_member(loader, owners[i], variable, place) : NULL;
    if (members[i] && !fields[i])
      return false;
  }
  if (fields[0] && fields[1] &&
      yarn_type_of(loader->yarn, fields[0]->type) != yarn_type_of(loader->yarn, fields[1]->type))
    fields[1] = NULL;
  if (!fields[0] && !fields[1] && !loader->error_count)
    report_error(loader, place, "`$%.200s` cannot be the name of a field", variable->name);
  return fields[0] || fields[1];
}

static YarnValue as_variable(Loader *loader, const YarnVariable *variable, const Expr *field) {
  bool is_enum = variable->type && variable->type->cases.count && field->type.base == TYPE_WORD &&
                 type_covers(field->type, variable->type->type);
  return is_enum ? (YarnValue){field, variable->type} : yarn_from_world(loader, field);
}

static YarnValue read_stored(Loader *loader, const Dialogue *dialogue, const YarnVariable *variable,
                             Place place) {
  const Expr *fields[2];
  if (!variable->type && variable->declaration) {
    report_error(loader, variable->place,
                 "nothing says what type `$%.200s` is; declare it, as in `<<declare $%.200s = 0>>`",
                 variable->name, variable->name);
    return (YarnValue){0};
  }
  if (!read_members(loader, dialogue, variable, place, fields))
    return (YarnValue){0};
  YarnValue value = as_variable(loader, variable, fields[0] ? fields[0] : fields[1]);
  if (fields[0] && fields[1])
    value.expr = make(&loader->compiler, (Expr){.op = EXPR_IF,
                                                .type = value.expr->type,
                                                .a = make_story_player(loader, dialogue),
                                                .b = value.expr,
                                                .c = as_variable(loader, variable, fields[1]).expr});
  else
    value.expr = make_renamed(&loader->compiler, value.expr);
  return value;
}

YarnValue compile_yarn_variable(Loader *loader, const Dialogue *dialogue, YarnVariable *variable,
                                Place place) {
  if (variable->is_being_read) {
    report_error(loader, place, "the smart variable `$%.200s` depends on itself", variable->name);
    return (YarnValue){0};
  }
  if (variable->read_in == dialogue)
    return variable->value;
  Span use = loader->compiler.span;
  variable->is_being_read = true;
  variable->value = variable->is_smart ? compile_yarn_value(loader, dialogue, variable->initial)
                                       : read_stored(loader, dialogue, variable, place);
  variable->is_being_read = false;
  variable->read_in = dialogue;
  loader->compiler.span = use;
  if (variable->is_smart && variable->value.type)
    variable->value.expr = make_renamed(&loader->compiler, variable->value.expr);
  return variable->value;
}

Effects compile_yarn_set(Loader *loader, const Dialogue *dialogue, const Statement *statement) {
  Compiler *compiler = &loader->compiler;
  YarnVariable *variable = statement->variable;
  compiler->span = statement->span;
  const YarnType *type = compile_yarn_variable(loader, dialogue, variable, statement->place).type;
  const Expr *value = type ? compile_yarn_as(loader, dialogue, statement->expr, type)
                           : compile_yarn_value(loader, dialogue, statement->expr).expr;
  if (variable->is_smart)
    report_error(loader, statement->place, "`$%.200s` is a smart variable, so it cannot be set",
                 variable->name);
  const Expr *fields[2];
  if (!type || !value || variable->is_smart ||
      !read_members(loader, dialogue, variable, statement->place, fields))
    return (Effects){0};
  Effect *effects = ARENA_ARRAY(&loader->world->arena, Effect, 2);
  const char *source = arena_substring(&loader->world->arena, statement->span.start,
                                       (size_t)(statement->span.end - statement->span.start));
  uint32_t count = 0;
  for (size_t i = 0; i < LENGTH_OF(fields); i++) {
    if (!fields[i])
      continue;
    if (fields[i]->op != EXPR_FIELD || strcmp(fields[i]->field->name, variable->path) != 0) {
      report_error(loader, statement->place, "`$%.200s` is a derived field, so it cannot be set",
                   variable->name);
      break;
    }
    const Expr *stored =
        yarn_to_world(loader, (YarnValue){value, type}, fields[i]->type, statement->expr->place);
    const Expr *has_no_player =
        count ? make_operator(compiler, EXPR_NOT, make_story_player(loader, dialogue), NULL) : NULL;
    if (stored)
      effects[count++] = (Effect){EFFECT_ASSIGN,    fields[i],
                                  stored,           .condition = has_no_player,
                                  .source = source, .place = statement->place};
  }
  return (Effects){effects, report_yarn_fault(loader, statement->place) ? 0 : count};
}
