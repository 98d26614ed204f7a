// What kinds have beside their fields. Each starts as a copy of its parent's.
#include "server/load/compile/compile.h"

typedef ARRAY(Drift) DriftArray;

static const char *const LOOKS[] = {"title", "description", "aliases", "glyph",
                                    "color", "image",       "hidden",  "facing"};

void declare_layers(Loader *loader) {
  World *world = loader->world;
  Schema *schema = world->schema;
  ARRAY_RESERVE(schema->layers, MAX_LAYERS); // so that pointers into it last
  EACH(kind, loader->kind_nodes)
    EACH_CHILD(emission, node_get(*kind, "emits")) {
      if (names_get(&world->layers_by_name, emission->key) ||
          !check_name(loader, emission->key, emission->key_place, "a layer"))
        continue;
      if (schema->layers.count == MAX_LAYERS) {
        report_error(loader, emission->key_place, "a world is limited to %d layers", MAX_LAYERS);
        continue;
      }
      ARRAY_PUSH(schema->layers, arena_string(&schema->arena, emission->key));
      names_put(&world->layers_by_name, ARRAY_LAST(schema->layers), &ARRAY_LAST(schema->layers));
    }
}

// Replaces the cells of each field that `changes` has, and empties that.
static void override_starts(StartArray *starts, StartArray *changes) {
  Map changed = {0};
  EACH(change, *changes)
    map_put(&changed, change->field->index, true);
  uint32_t kept = 0;
  EACH(start, *starts)
    if (!map_get(&changed, start->field->index))
      starts->items[kept++] = *start;
  starts->count = kept;
  EACH(change, *changes)
    if (change->value)
      ARRAY_PUSH(*starts, *change);
  changes->count = 0;
  map_free(&changed);
}

static bool is_outside(const Expr *expr, Value least, Value most) {
  return expr && expr->op == EXPR_CONSTANT && (expr->value < least || expr->value > most);
}

static void read_drift(Loader *loader, const FieldEntry *entry, Value start, DriftArray *out) {
  const Field *field = entry->field;
  const Node *node = node_get(entry->node, "drifts");
  if (!node)
    return;
  if (!type_is_numeric(field->type.base)) {
    report_error(loader, node->key_place, "only an `int` or a `number` drifts");
    return;
  }
  Drift drift = {.field = field};
  drift.to = read_expression(loader, node_get(node, "to"), field->type, NULL);
  if (is_outside(drift.to, field->min, field->max))
    report_error(loader, node_get(node, "to")->place, "`to` must be within the field's `min` and `max`");
  if (!drift.to)
    drift.to = arena_copy(&loader->world->arena,
                          &(Expr){EXPR_CONSTANT, start, .type = field->type, .source = ""}, sizeof(Expr));
  drift.by = read_expression(loader, node_get(node, "by"), field->type, "1");
  if (is_outside(drift.by, 1, INT32_MAX))
    report_error(loader, node_get(node, "by")->place, "`by` must be above 0%s",
                 drift.by->value ? "; the field moves towards `to`"
                                 : "; for less than 1, use a `number` or a longer `every`");
  drift.every = read_duration(loader, node_get(node, "every"), "1s");
  if (is_outside(drift.every, 1, INT32_MAX))
    report_error(loader, node_get(node, "every")->place, "`every` is at least one tick");
  ARRAY_PUSH(*out, drift);
}

static void read_own_field(Loader *loader, const FieldEntry *entry, StartArray *starts, DriftArray *drifts) {
  const Field *field = entry->field;
  Value first =
      field->type.words.count ? field->type.words.items[0] : LESSER(GREATER(0, field->min), field->max);
  uint32_t count_before = starts->count;
  read_field_start(loader, field, node_find(entry->node, "start"), (Starts){0}, starts);
  if (field->shape == SHAPE_SINGLE && starts->count > count_before)
    first = ARRAY_LAST(*starts).value;
  else if (field->shape == SHAPE_SINGLE)
    ARRAY_PUSH(*starts, (Start){.field = field, .value = first});
  read_drift(loader, entry, first, drifts);
}

// `fields` moves past the kind's own.
static void read_state(Loader *loader, const Kind *kind, const Node *node, uint32_t *fields, Traits *traits) {
  StartArray starts = {0};
  StartArray changes = {0};
  DriftArray drifts = {0};
  if (node && may_inherit(loader, traits->starts.count, node->key_place)) {
    EACH(start, traits->starts)
      ARRAY_PUSH(starts, *start);
    EACH(drift, traits->drifts)
      ARRAY_PUSH(drifts, *drift);
  }
  for (; *fields < loader->fields.count && loader->fields.items[*fields].field->owner == kind; ++*fields)
    if (!loader->fields.items[*fields].member->faulty)
      read_own_field(loader, &loader->fields.items[*fields], &changes, &drifts);
  override_starts(&starts, &changes);
  if (node_get(node, "seen_as"))
    borrow_starts(loader, kind, &changes);
  override_starts(&starts, &changes);
  Starts inherited = {starts.items, starts.count};
  const Node *given = node_get(node, "start");
  for (size_t i = 0; i < LENGTH_OF(LOOKS); i++) {
    const Node *look = node_find(node, LOOKS[i]);
    if (i == FIELD_TITLE && minds_is_deed(&loader->world->minds, kind)) // which is filled in for each
      continue;
    if (!node_is_blank(look) && node_get(given, LOOKS[i]))
      report_twice(loader, LOOKS[i], look->key_place, node_find(given, LOOKS[i])->key_place);
    else if (look)
      read_start(loader, kind, look, inherited, &changes);
  }
  EACH_CHILD(entry, given)
    read_start(loader, kind, entry, inherited, &changes);
  override_starts(&starts, &changes);
  ARENA_KEEP(&loader->world->arena, traits->starts, starts);
  ARENA_KEEP(&loader->world->arena, traits->drifts, drifts);
  ARRAY_FREE(starts);
  ARRAY_FREE(changes);
  ARRAY_FREE(drifts);
}

static void read_emissions(Loader *loader, const Node *emits, Traits *traits) {
  World *world = loader->world;
  if (!emits)
    return;
  ARRAY(Emission) all = {0};
  EACH(inherited, traits->emits)
    if (!node_find(emits, world->schema->layers.items[inherited->layer]))
      ARRAY_PUSH(all, *inherited);
  EACH_CHILD(node, emits) {
    const char **layer = names_get(&world->layers_by_name, node->key);
    Emission emission = {.layer = layer ? (uint32_t)(layer - world->schema->layers.items) : 0};
    emission.strength =
        read_integer(loader, node_get(node, "strength"), -MAX_EMISSION_STRENGTH, MAX_EMISSION_STRENGTH, 0);
    emission.radius = read_integer(loader, node_get(node, "radius"), 0, MAX_EMISSION_RADIUS, 0);
    emission.decay = read_integer(loader, node_get(node, "decay"), 0, 100, 0);
    if (layer)
      ARRAY_PUSH(all, emission);
  }
  ARENA_KEEP(&world->arena, traits->emits, all);
  ARRAY_FREE(all);
}

static const Roam *read_roam(Loader *loader, const Node *node) {
  Roam *roam = ARENA_NEW(&loader->world->arena, Roam);
  roam->skip = read_conditions(loader, node_get(node, "skip"));
  const Node *prefer = node_get(node, "prefer");
  Preference *preferences = ARENA_ARRAY(&loader->world->arena, Preference, node_count(prefer));
  roam->prefer.items = preferences;
  EACH_CHILD(entry, prefer) {
    const Node *highest = node_get(entry, "highest");
    const Node *lowest = node_get(entry, "lowest");
    if (highest && lowest)
      report_error(loader, lowest->key_place, "give `highest` or `lowest`, not both");
    Preference *preference = &preferences[roam->prefer.count++];
    preference->where = read_conditions(loader, node_get(entry, "where"));
    preference->score = read_expression(loader, lowest ? lowest : highest, INT_TYPE, NULL);
    preference->lowest = lowest != NULL;
  }
  return roam;
}

void read_trait(Loader *loader, const Expr **trait, const Node *node, Type type) {
  if (!node)
    return;
  *trait = read_expression(loader, node, type, NULL);
  if (*trait && (*trait)->op == EXPR_CONSTANT && (*trait)->value < 0)
    report_error(loader, node->place, "`%s` cannot be negative", node->key);
}

static void read_movement(Loader *loader, const Node *node, Traits *traits) {
  Compiler *compiler = &loader->compiler;
  read_trait(loader, &traits->solid, node_get(node, "solid"), BOOL_TYPE);
  if (node_get(node, "yields"))
    traits->stands_firm = !read_flag(node_get(node, "yields"));
  compiler->allows_random = true;
  read_trait(loader, &traits->speed, node_get(node, "speed"), INT_TYPE);
  compiler_declare(compiler, (Variable){.name = "tile", .type = POSITION_TYPE});
  read_trait(loader, &traits->avoid, node_get(node, "avoid"), INT_TYPE);
  if (node_get(node, "roam"))
    traits->roam = read_roam(loader, node_get(node, "roam"));
  compiler->allows_random = false;
}

void compile_traits(Loader *loader) {
  World *world = loader->world;
  world->traits = ARENA_ARRAY(&world->arena, Traits, world->schema->kinds.count);
  uint32_t fields = 0;
  for (uint32_t index = WORLD_KIND; index < world->schema->kinds.count; index++) {
    const Kind *kind = world->schema->kinds.items[index];
    const Node *node = loader->kind_nodes.items[index];
    Traits *traits = &world->traits[index];
    *traits = world->traits[kind->parent->index];
    traits->was = read_former_kind_names(loader, kind, node_get(node, "was"));
    compiler_enter(&loader->compiler, kind, kind->name);
    read_state(loader, kind, node, &fields, traits);
    compiler_enter(&loader->compiler, kind, kind->name);
    read_emissions(loader, node_get(node, "emits"), traits);
    traits->way_cost = is_hosts_space(loader) && index != WORLD_KIND ? kind_field(kind, "way_cost") : NULL;
    read_senses(loader, kind, node, traits);
    read_deed_traits(loader, kind, node, traits);
    compiler_enter(&loader->compiler, kind, kind->name);
    read_movement(loader, node, traits);
  }
  check_sights(loader);
}

static bool is_for(const Definition *definition, const Kind *kind) {
  Subject subject = definition->subject;
  return subject.entity == WHOLE_KIND ? kind_is(kind, subject.kind) : kind == subject.kind;
}

// An action that is open to every entity does not make walkers of doors and trees, which have no goals.
static bool walks(const Traits *traits) {
  EACH(action, traits->actions)
    if ((*action)->destination && ((*action)->is.subject.kind->index != ROOT_KIND || traits->goals.count))
      return true;
  return traits->roam != NULL;
}

void list_abilities(Loader *loader) {
  World *world = loader->world;
  ARRAY(const Action *) actions = {0};
  ARRAY(const Goal *) goals = {0};
  for (uint32_t index = 0; index < world->schema->kinds.count && !loader->error_count; index++) {
    const Kind *kind = world->schema->kinds.items[index];
    actions.count = goals.count = 0;
    EACH(action, world->actions)
      if (is_for(&action->is, kind))
        ARRAY_PUSH(actions, action);
    EACH(goal, world->goals)
      if (is_for(&goal->is, kind))
        ARRAY_PUSH(goals, goal);
    ARENA_KEEP(&world->arena, world->traits[index].actions, actions);
    ARENA_KEEP(&world->arena, world->traits[index].goals, goals);
    world->traits[index].walks = walks(&world->traits[index]);
    if (loader->kind_nodes.items[index])
      may_inherit(loader, actions.count + goals.count, loader->kind_nodes.items[index]->key_place);
  }
  ARRAY_FREE(actions);
  ARRAY_FREE(goals);
}
