// Calls in Yarn: of the world's functions, of Yarn's own, and of `troupe`.
#include "server/load/yarn/syntax.h"
#include "server/world/check/check.h"

// A type is a letter: b for bool, n for number, s for string, and a for any.
typedef struct YarnBuiltin {
  const char *name;
  const char *parameters;
  char result;
  YarnFunction function;
} YarnBuiltin;

static const YarnBuiltin YARN_BUILTINS[] = {
    {"string", "a", 's', YARN_TO_STRING},
    {"number", "a", 'n', YARN_TO_NUMBER},
    {"bool", "a", 'b', YARN_TO_BOOL},
    {"format_invariant", "n", 's', YARN_TO_STRING},
    {"format", "sa", 's', YARN_FORMAT},
    {"min", "nn", 'n', YARN_MIN},
    {"max", "nn", 'n', YARN_MAX},
    {"round", "n", 'n', YARN_ROUND},
    {"round_places", "nn", 'n', YARN_ROUND_PLACES},
    {"floor", "n", 'n', YARN_FLOOR},
    {"ceil", "n", 'n', YARN_CEIL},
    {"inc", "n", 'n', YARN_INC},
    {"dec", "n", 'n', YARN_DEC},
    {"decimal", "n", 'n', YARN_DECIMAL},
    {"int", "n", 'n', YARN_INT},
    {"visited", "s", 'b', YARN_VISITED},
    {"visited_count", "s", 'n', YARN_VISITED_COUNT},
    {"has_any_content", "s", 'b', YARN_HAS_CONTENT},
    {"random", "", 'n', YARN_RANDOM},
    {"random_range", "nn", 'n', YARN_RANDOM_RANGE},
    {"random_range_float", "nn", 'n', YARN_RANDOM_FLOAT},
    {"dice", "n", 'n', YARN_DICE},
};

static const YarnBuiltin *builtin_named(const char *name) {
  for (size_t i = 0; i < LENGTH_OF(YARN_BUILTINS); i++)
    if (strcmp(YARN_BUILTINS[i].name, name) == 0)
      return &YARN_BUILTINS[i];
  return NULL;
}

// NULL for any.
static const YarnType *type_lettered(const Yarn *yarn, char letter) {
  return letter == 'b'   ? &yarn->boolean
         : letter == 'n' ? &yarn->number
         : letter == 's' ? &yarn->string
                         : NULL;
}

static uint32_t count_arguments(const YarnExpr *call) {
  uint32_t count = 0;
  for (const YarnExpr *argument = call->a; argument; argument = argument->next)
    count++;
  return count;
}

static bool check_count(Loader *loader, const YarnExpr *call, size_t count) {
  if (count_arguments(call) != count)
    report_error(loader, call->place, "`%.200s` takes %zu value%s, not %u", call->text, count,
                 count == 1 ? "" : "s", count_arguments(call));
  return count_arguments(call) == count;
}

static void check_node_named(Loader *loader, const YarnExpr *name) {
  if (name->sort == YARN_STRING && !strchr(name->text, '.') &&
      !names_get(&loader->world->dialogues_by_name, name->text))
    report_warning(loader, name->place, "there is no node `%.200s`", name->text);
}

static YarnValue compile_builtin(Loader *loader, const Dialogue *dialogue, const YarnExpr *call,
                                 const YarnBuiltin *builtin) {
  if (!check_count(loader, call, strlen(builtin->parameters)))
    return (YarnValue){0};
  const Expr *arguments[2] = {0};
  uint32_t index = 0;
  for (const YarnExpr *argument = call->a; argument; argument = argument->next, index++) {
    const YarnType *type = type_lettered(loader->yarn, builtin->parameters[index]);
    arguments[index] = type ? compile_yarn_as(loader, dialogue, argument, type)
                            : yarn_raw(loader, compile_yarn_value(loader, dialogue, argument)).expr;
    if (!arguments[index])
      return (YarnValue){0};
  }
  loader->compiler.span = call->span;
  if (builtin->function >= YARN_VISITED && builtin->function <= YARN_HAS_CONTENT) {
    check_node_named(loader, call->a);
    arguments[1] = make_story_holder(loader, dialogue);
  }
  const YarnType *result = type_lettered(loader->yarn, builtin->result);
  return (YarnValue){make_yarn_call(loader, builtin->function, result->type, arguments[0], arguments[1]),
                     result};
}

static YarnValue compile_worlds_own(Loader *loader, const Dialogue *dialogue, const YarnExpr *call,
                                    const Function *function) {
  if (function->faulty || !check_count(loader, call, function->parameters.count))
    return (YarnValue){0};
  const Expr *arguments[MAX_PARAMETERS];
  uint32_t index = 0;
  for (const YarnExpr *argument = call->a; argument; argument = argument->next, index++) {
    arguments[index] = yarn_to_world(loader, compile_yarn_value(loader, dialogue, argument),
                                     function->parameters.items[index].type, argument->place);
    if (!arguments[index])
      return (YarnValue){0};
  }
  const Expr *expr = compile_call(&loader->compiler, function, arguments);
  loader->compiler.span = call->span;
  return expr ? yarn_from_world(loader, make_renamed(&loader->compiler, expr)) : (YarnValue){0};
}

static bool is_troupe(const YarnExpr *call) {
  return strcmp(call->text, "troupe") == 0 && call->a && call->a->sort == YARN_STRING && !call->a->next;
}

static YarnValue compile_troupe(Loader *loader, const YarnExpr *call) {
  if (!is_troupe(call)) {
    report_error(loader, call->place,
                 "`troupe` takes one expression in quotes, as in `troupe(\"other.coins\")`");
    return (YarnValue){0};
  }
  const char *source = call->a->text;
  const Expr *expr = compile_single(&loader->compiler, source);
  if (!expr) {
    Place place = call->a->place;
    size_t offset = (uintptr_t)loader->compiler.fault.at - (uintptr_t)source;
    place.column++;
    report_yarn_fault(loader, place_after(place, source, source + (offset <= strlen(source) ? offset : 0)));
    return (YarnValue){0};
  }
  loader->compiler.span = call->span;
  return yarn_from_world(loader, make_renamed(&loader->compiler, expr));
}

// The game that the file was written for may have had it. A result that is only shown is a string.
static YarnValue compile_unknown(Loader *loader, const Dialogue *dialogue, const YarnExpr *call) {
  Yarn *yarn = loader->yarn;
  const YarnExpr *first = names_get(&yarn->unknown_functions, call->text);
  first = first ? first : call;
  if (!check_count(loader, call, count_arguments(first)))
    return (YarnValue){0};
  for (const YarnExpr *argument = call->a; argument; argument = argument->next)
    compile_yarn_value(loader, dialogue, argument);
  if (first == call) {
    Spelling spelling = {.typed = call->text};
    spelling_offer_names(&spelling, &loader->world->functions_by_name);
    for (size_t i = 0; i < LENGTH_OF(YARN_BUILTINS); i++)
      spelling_offer(&spelling, YARN_BUILTINS[i].name);
    report_warning(loader, call->place,
                   "`%.200s` is not one of the world's `functions`, so a dialogue ends where it calls it%s",
                   call->text, spelling_hint(&loader->arena, &spelling));
  }
  const YarnType *type = slot_type(yarn, first->slot) ? slot_type(yarn, first->slot) : &yarn->string;
  loader->compiler.span = call->span;
  return (YarnValue){
      make_yarn_call(loader, YARN_UNDEFINED, type->type, make_yarn_string(loader, call->text), NULL), type};
}

YarnValue compile_yarn_call(Loader *loader, const Dialogue *dialogue, const YarnExpr *call) {
  const Function *function = names_get(&loader->world->functions_by_name, call->text);
  if (function)
    return compile_worlds_own(loader, dialogue, call, function);
  if (strcmp(call->text, "troupe") == 0)
    return compile_troupe(loader, call);
  const YarnBuiltin *builtin = builtin_named(call->text);
  return builtin ? compile_builtin(loader, dialogue, call, builtin) : compile_unknown(loader, dialogue, call);
}

// The node's real scope is not known yet, as it may depend on actions that read its variables.
static void enter_likely_scope(Loader *loader, const YarnNode *node) {
  const World *world = loader->world;
  const Node *subject =
      node->title ? node_get(node_get(node_get(loader->root, "dialogue"), node->title), "for") : NULL;
  const Blueprint *entity = subject ? names_get(&world->entities_by_name, subject->text) : NULL;
  const Kind *kind = entity ? entity->kind : subject ? schema_kind(world->schema, subject->text) : NULL;
  const Kind *root = world->schema->kinds.items[ROOT_KIND];
  compiler_enter(&loader->compiler, kind ? kind : root, "");
  compiler_declare(
      &loader->compiler,
      (Variable){"other", .type = ENTITY_TYPE(loader->yarn->player_kind ? loader->yarn->player_kind : root)});
  compiler_declare(&loader->compiler, (Variable){"actor", .type = ENTITY_TYPE(root)});
}

// Errors are left to the real compiling. NULL if there is one.
static const Expr *try_compiling(Loader *loader, LateCall late, const Function *function) {
  Compiler *compiler = &loader->compiler;
  enter_likely_scope(loader, late.node);
  const Expr *arguments[MAX_PARAMETERS];
  compiler->span = late.call->span;
  for (uint32_t i = 0; function && i < function->parameters.count; i++)
    arguments[i] = make_variable(compiler, open_variable(compiler, "", function->parameters.items[i].type));
  compiler->allows_random = true;
  const Expr *expr =
      function ? compile_call(compiler, function, arguments) : compile_single(compiler, late.call->a->text);
  compiler->allows_random = false;
  compiler->fault = (Fault){0};
  return expr;
}

void settle_call(Loader *loader, LateCall late) {
  Yarn *yarn = loader->yarn;
  const YarnExpr *call = late.call;
  const Function *function = names_get(&loader->world->functions_by_name, call->text);
  const YarnBuiltin *builtin = function ? NULL : builtin_named(call->text);
  uint32_t index = 0;
  for (const YarnExpr *argument = call->a; argument; argument = argument->next, index++) {
    const YarnType *type = NULL;
    if (function && index < function->parameters.count)
      type = yarn_type_of(yarn, function->parameters.items[index].type);
    else if (builtin && index < strlen(builtin->parameters))
      type = type_lettered(yarn, builtin->parameters[index]);
    if (type && argument->sort != YARN_CASE)
      slots_join(yarn, argument->slot, type->slot);
  }
  const YarnExpr *first = names_get(&yarn->unknown_functions, call->text);
  if (builtin) {
    slots_join(yarn, call->slot, type_lettered(yarn, builtin->result)->slot);
  } else if (function ? !function->faulty : is_troupe(call)) {
    const Expr *expr = slot_type(yarn, call->slot) ? NULL : try_compiling(loader, late, function);
    if (expr)
      slots_join(yarn, call->slot, yarn_type_of(yarn, expr->type)->slot);
  } else if (first) {
    slots_join(yarn, call->slot, first->slot);
  } else {
    names_put(&yarn->unknown_functions, call->text, call);
  }
}
