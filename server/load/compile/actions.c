#include "server/load/compile/compile.h"
#include "server/load/forms.h"

static void read_timing(Loader *loader, const Node *node, Action *action) {
  const Node *takes = node_get(node, "takes");
  int special = takes ? word_index((const char *const[]){"dialogue", "host", NULL}, takes->text) : -1;
  action->takes = special < 0 ? TAKES_TIME : special == 0 ? TAKES_DIALOGUE : TAKES_HOST;
  action->duration = read_duration(loader, special < 0 ? takes : NULL, "1 tick");
  const Node *timeout = node_get(node, "timeout");
  action->timeout = read_duration(loader, timeout, "30s");
  if (timeout && action->takes != TAKES_HOST && !node_get(node, "expects") && !node_get(node, "together"))
    report_warning(loader, timeout->place,
                   "`timeout` limits only a wait: for `expects`, `together` or `takes: host`");
}

static void read_others(Loader *loader, const Node *node, Action *action) {
  Type entity = ANY_ENTITY_TYPE(loader->world->schema);
  read_walk(loader, node, action);
  action->together = read_expression(loader, node_get(node, "together"), entity, NULL);
  ARRAY(const Expr *) claims = {0};
  EACH_ITEM(item, node_get(node, "claims"))
    if (!node_is_blank(item))
      ARRAY_PUSH(claims, read_expression(loader, item, entity, NULL));
  ARENA_KEEP(&loader->world->arena, action->claims, claims);
  ARRAY_FREE(claims);
}

static void read_whole_action(Loader *loader, const Node *node, Action *action) {
  if (!enter_definition(loader, &action->is, node_get(node, "by")))
    return;
  finish_parameters(loader, &action->is, node_get(node, "with"), &(ParameterArray){0});
  action->needs = read_conditions(loader, node_get(node, "needs"));
  loader->compiler.invents = true;
  action->effects = read_effects(loader, node_get(node, "effects"));
  loader->compiler.invents = false;
  action->expects = read_expected_effects(loader, node_get(node, "expects"));
  action->cost = read_expression(loader, node_get(node, "cost"), INT_TYPE, "1");
  if (action->cost && action->cost->op == EXPR_CONSTANT && action->cost->value < 0)
    report_error(loader, node_get(node, "cost")->place, "`cost` cannot be negative");
  read_timing(loader, node, action);
  read_others(loader, node, action);
  sort_filters(loader, action);
  read_verbs(loader, node_get(node, "verbs"), action);
  check_typed_positions(loader, node_get(node, "verbs"), action);
  const Node *playable = node_get(node, "playable");
  action->playable = playable ? read_flag(playable) : action->verbs.count > 0;
  if (!action->playable && action->verbs.count)
    report_error(loader, playable->place, "an action with `verbs` is playable; take out one of the two keys");
  EACH(parameter, action->is.parameters)
    if (action->playable && parameter->nearest && parameter->nearest->loop->score)
      report_error(loader, node_get(node, "with")->key_place,
                   "a `best` is for NPCs to choose; let players name `%s`", parameter->name);
  read_trait(loader, &action->noise, node_get(node, "noise"), type_of_lengths(loader));
  action->tell = read_prose(loader, node_get(node, "tell"));
  action->tell_self = read_prose(loader, node_get(node, "tell_self"));
  if (!action->tell_self)
    action->tell_self = action->tell;
}

void compile_actions(Loader *loader) {
  Action *action = (Action *)loader->world->actions.items;
  EACH_CHILD(node, node_get(loader->root, "actions"))
    read_whole_action(loader, node, action++);
}
