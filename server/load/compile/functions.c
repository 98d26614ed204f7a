// A world's own functions.
#include "server/load/compile/compile.h"

static void read_function_parameters(Loader *loader, const Node *with, Function *function) {
  ParameterArray parameters = {0};
  EACH_CHILD(node, with) {
    Parameter parameter = {.name = keep_string(loader, node->key)};
    if (parameters.count == MAX_PARAMETERS)
      report_error(loader, node->key_place, "a function is limited to %d parameters", MAX_PARAMETERS);
    else if (check_name(loader, node->key, node->key_place, "a parameter") &&
             read_single_type(loader, node, &parameter.type))
      ARRAY_PUSH(parameters, parameter);
  }
  function->faulty |= parameters.count < node_count(with);
  ARENA_KEEP(&loader->world->arena, function->parameters, parameters);
  ARRAY_FREE(parameters);
}

void declare_functions(Loader *loader) {
  EACH_CHILD(node, node_get(loader->root, "functions")) {
    const Node *body = node_get(node, "is");
    Function *function = ARENA_NEW(&loader->world->arena, Function);
    *function = (Function){.name = keep_string(loader, node->key),
                           .source = body ? read_inlined_source(loader, body) : NULL,
                           .faulty = !check_name(loader, node->key, node->key_place, "a function") || !body ||
                                     body->faulty};
    read_function_parameters(loader, node_get(node, "with"), function);
    names_put(&loader->world->functions_by_name, function->name, function);
  }
}

void check_functions(Loader *loader) {
  loader->compiler.allows_random = true; // whether it is allowed depends on where the function is called
  EACH_CHILD(node, node_get(loader->root, "functions")) {
    Function *function = names_get(&loader->world->functions_by_name, node->key);
    if (!function->faulty && !has_enough_errors(loader) && !compile_function(&loader->compiler, function)) {
      report_inlined_fault(loader, node_get(node, "is"), function->source);
      function->faulty = true;
    }
  }
  loader->compiler.allows_random = false;
}
