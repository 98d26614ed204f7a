// What is left to settle about minds once all expressions are compiled.
#include "server/load/compile/compile.h"

static void read_forgetting(Loader *loader, const Kind *kind, Mentality *mentality) {
  const Node *node = node_get(loader->kind_nodes.items[kind->index], "forgets");
  const Mentality *inherited = minds_of(&loader->world->minds, kind->parent);
  if (!node) {
    mentality->forgets = inherited ? inherited->forgets : NULL;
    return;
  }
  compiler_enter(&loader->compiler, kind, kind->name);
  mentality->forgets = strcmp(node->text, "never") == 0 ? NULL : read_duration(loader, node, NULL);
  if (!mentality->forgets)
    return;
  check_sense(loader, node, mentality->forgets);
  if (expr_has(mentality->forgets, OP_READS_CHANCE))
    report_error(loader, node->place, "`forgets` is asked again and again, so it cannot be random");
  if (mentality->forgets->op == EXPR_CONSTANT && !mentality->forgets->value)
    report_error(loader, node->place, "`forgets` is at least one tick, or `never`");
}

// What blocks a tile is common knowledge. One who took a shut door to be open would never set out to find
// that it is not.
static void exempt_obstacles(Loader *loader, const Kind *learner, Lesson *lesson) {
  const World *world = loader->world;
  const Field *field = lesson->own->field;
  if (field_is_place(field))
    return;
  EACH(kind, world->schema->kinds) {
    if (!lesson->by_kind[(*kind)->index] || !expr_reads_field(world->traits[(*kind)->index].solid, field))
      continue;
    lesson->by_kind[(*kind)->index] = COMMON_KNOWLEDGE;
    const Node *solid = node_get(loader->kind_nodes.items[(*kind)->index], "solid");
    if (solid)
      report_warning(loader, solid->place,
                     "`%s` does not have to learn `%s.%s`: what blocks a tile is common knowledge",
                     learner->name, (*kind)->name, field->name);
  }
  LearnedEntity *kept = ARENA_ARRAY(&loader->world->arena, LearnedEntity, lesson->entities.count);
  uint32_t count = 0;
  EACH(named, lesson->entities)
    if (!expr_reads_field(world->traits[world->entities.items[named->entity].kind->index].solid, field))
      kept[count++] = *named;
  lesson->entities.items = kept;
  lesson->entities.count = count;
}

static void track(World *world, Mentality *mentality, const Kind *kind) {
  if (kind->index == WORLD_KIND)
    return;
  if (!mentality->tracks)
    mentality->tracks = ARENA_ARRAY(&world->arena, bool, world->schema->kinds.count);
  mentality->tracks[kind->index] = world->minds.is_tracked[kind->index] = true;
}

static void find_tracked(Loader *loader, const Kind *learner, Mentality *mentality) {
  World *world = loader->world;
  EACH(lesson, mentality->lessons) {
    if (!lesson->is_visible)
      continue;
    EACH(kind, world->schema->kinds)
      if (lesson->by_kind[(*kind)->index])
        track(world, mentality, *kind);
    EACH(named, lesson->entities)
      track(world, mentality, world->entities.items[named->entity].kind);
  }
  EACH(age, loader->sightings)
    EACH(kind, world->schema->kinds)
      if (kinds_meet(age->mind, learner) && kind_is(*kind, age->subject))
        track(world, mentality, *kind);
}

// A table's name has those of the field and its kind, so it follows a renaming of either.
static void note_former_names(Loader *loader, const Field *table, const Field *learned) {
  World *world = loader->world;
  FormerNames kinds = world->traits[learned->owner->index].was;
  FormerNames fields = world_member(world, learned->owner, learned->name)->was;
  if (!table || !(kinds.count + fields.count) ||
      !may_inherit(loader, (uint64_t)kinds.count * fields.count,
                   loader->kind_nodes.items[learned->owner->index]->key_place))
    return;
  size_t length = strlen(table->name) - strlen(learned->owner->name) - strlen(learned->name) - strlen("~ .");
  const char *part = arena_substring(&loader->arena, table->name + 1, length);
  FormerName *names = ARENA_ARRAY(&world->arena, FormerName, (kinds.count + 1) * (fields.count + 1));
  uint32_t count = 0;
  for (uint32_t kind = 0; kind <= kinds.count; kind++)
    for (uint32_t field = !kind; field <= fields.count; field++)
      names[count++] = (FormerName){
          belief_table_name(&world->arena, part, kind ? kinds.items[kind - 1].name : learned->owner->name,
                            field ? fields.items[field - 1].name : learned->name),
          FORMER_STATED};
  Member member = {table->name, table->owner, table, .was = {names, count},
                   .next = names_get(&world->members_by_name, table->name)};
  names_put(&world->members_by_name, table->name, arena_copy(&world->arena, &member, sizeof member));
}

static void follow_renaming(Loader *loader, const BeliefTables *tables) {
  const Field *parts[] = {tables->value,     tables->time,     tables->source,
                          tables->row_count, tables->row_keys, tables->row_values};
  for (size_t i = 0; i < LENGTH_OF(parts); i++)
    note_former_names(loader, parts[i], tables->field);
}

static bool has_anything_to_forget(const Loader *loader, const Kind *ancestor) {
  const World *world = loader->world;
  EACH(kind, world->schema->kinds)
    if (kind_is(*kind, ancestor) && minds_of(&world->minds, *kind) &&
        minds_of(&world->minds, *kind)->lessons.count)
      return true;
  return loader->sightings.count;
}

void compile_minds(Loader *loader) {
  World *world = loader->world;
  if (!world->minds.by_kind)
    return;
  world->minds.is_tracked = ARENA_ARRAY(&world->arena, bool, world->schema->kinds.count);
  EACH(kind, world->schema->kinds) {
    Mentality *mentality = own_mentality(world, *kind);
    if (!mentality)
      continue;
    read_forgetting(loader, *kind, mentality);
    EACH(lesson, mentality->lessons)
      exempt_obstacles(loader, *kind, lesson);
    find_tracked(loader, *kind, mentality);
    const Node *forgets = node_get(loader->kind_nodes.items[(*kind)->index], "forgets");
    if (forgets && !has_anything_to_forget(loader, *kind))
      report_warning(loader, forgets->key_place,
                     "`forgets` is for what a kind `learns`; how long a deed is remembered is its `lasts`");
  }
  EACH(tables, world->minds.tables)
    follow_renaming(loader, *tables);
  EACH(tables, world->minds.starts)
    follow_renaming(loader, *tables);
}
