// The kinds that are a `deed`: `of`, `lasts` and their `title`.
#include "server/load/compile/compile.h"

void declare_deeds(Loader *loader) {
  const Kind *kind = schema_kind(loader->world->schema, "deed");
  if (!kind || !loader->kind_nodes.items[kind->index]->is_implied)
    return;
  loader->world->minds.deed = (DeedFields){kind, kind_field(kind, "actor"), kind_field(kind, "where"),
                                           kind_field(kind, "time"), kind_field(kind, "real")};
}

void read_deed_traits(Loader *loader, const Kind *kind, const Node *node, Traits *traits) {
  const Node *lasts = node_get(node, "lasts");
  const Node *key = lasts ? lasts : node_get(node, "of");
  if (!minds_is_deed(&loader->world->minds, kind)) {
    if (key)
      report_error(loader, key->key_place, "`%s` is only for a kind that `is: deed`, the built-in one",
                   key->key);
    return;
  }
  if (node_get(node, "title"))
    traits->title = read_prose(loader, node_get(node, "title"));
  if (!lasts)
    return;
  traits->lasts = strcmp(lasts->text, "forever") == 0 ? NULL : read_duration(loader, lasts, NULL);
  if (expr_has(traits->lasts, OP_READS_CHANCE))
    report_error(loader, lasts->place, "`lasts` is asked again and again, so it cannot be random");
}

static DeedRecipe read_recipe(Loader *loader, const Kind *kind, const Action *action, Place place) {
  Parameters parameters = action->is.parameters;
  const Field **arguments = ARENA_ARRAY(&loader->world->arena, const Field *, parameters.count);
  for (uint32_t i = 0; i < parameters.count && !loader->error_count; i++) {
    const Parameter *parameter = &parameters.items[i];
    const Field *field = arguments[i] = kind_field(kind, parameter->name);
    if (!field || field->shape != SHAPE_SINGLE || !type_covers(field->type, parameter->type))
      report_error(loader, place, "`%s` has a `%s` that cannot hold that parameter of `%s`, which is %s",
                   kind->name, parameter->name, action->is.name,
                   type_describe(&loader->arena, loader->world->schema, parameter->type));
  }
  return (DeedRecipe){kind, arguments};
}

static bool anyone_remembers(const World *world) {
  EACH(kind, world->schema->kinds)
    if (minds_memory(&world->minds, *kind))
      return true;
  return false;
}

void compile_deeds(Loader *loader) {
  World *world = loader->world;
  EACH(kind, world->schema->kinds) {
    const Node *of = node_get(loader->kind_nodes.items[(*kind)->index], "of");
    Action *action =
        of && minds_is_deed(&world->minds, *kind) ? (Action *)read_action(loader, of->text, of->place) : NULL;
    if (!action)
      continue;
    if (!anyone_remembers(world))
      report_warning(loader, of->key_place, "no kind has `remembers`, so each `%s` is removed at once",
                     (*kind)->name);
    DeedRecipe *recipes = ARENA_ARRAY(&world->arena, DeedRecipe, action->deeds.count + 1);
    for (uint32_t i = 0; i < action->deeds.count; i++)
      recipes[i] = action->deeds.items[i];
    recipes[action->deeds.count++] = read_recipe(loader, *kind, action, of->place);
    action->deeds.items = recipes;
  }
}
