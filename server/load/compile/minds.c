// `learns`, `knows` and `remembers`: gives kinds their minds, and the engine's fields to keep those in.
#include "server/load/compile/compile.h"

typedef ARRAY(Lesson) LessonArray;
typedef ARRAY(const BeliefTables *) TablesArray;

typedef struct MindReader {
  Loader *loader;
  Kind *kind;
  LessonArray lessons; // of that kind
  TablesArray tables;  // of all so far
  TablesArray starts;
} MindReader;

static const char *const MIND_KEYS[] = {"learns", "knows", "forgets", "remembers"};

Field *add_engine_field(Loader *loader, Kind *kind, const char *name, Type type) {
  Field *field = schema_insert_field(loader->world->schema, kind, name);
  field->type = type;
  field->seen_by = SEEN_BY_ENGINE;
  if (loader->world->schema->fields.count > MAX_FIELDS)
    report_error(loader, loader->kind_nodes.items[kind->index]->key_place,
                 "with those that hold beliefs, a world is limited to %d fields", MAX_FIELDS);
  return field;
}

static Field *add_table(Loader *loader, Kind *kind, const char *name, Type type, Type key) {
  Field *table = add_engine_field(loader, kind, name, type);
  table->shape = SHAPE_TABLE;
  table->key = key;
  return table;
}

const char *belief_table_name(Arena *arena, const char *part, const char *kind, const char *field) {
  return arena_format(arena, "~%s %s.%s", part, kind, field);
}

static Field *add_part(Loader *loader, Kind *keeper, const Field *field, const char *part, Type type,
                       Type key) {
  return add_table(loader, keeper, belief_table_name(&loader->arena, part, field->owner->name, field->name),
                   type, key);
}

// `twin` has the tables that `pos` and `at` share, if it is not NULL.
static const BeliefTables *make_tables(Loader *loader, Kind *keeper, const Field *field,
                                       const BeliefTables *twin) {
  Type entity = ANY_ENTITY_TYPE(loader->world->schema);
  bool is_single = field->shape == SHAPE_SINGLE;
  BeliefTables *tables = ARENA_NEW(&loader->world->arena, BeliefTables);
  tables->field = field;
  tables->value = add_part(loader, keeper, field, is_single ? "value" : "first row",
                           is_single ? field->type : INT_TYPE, entity);
  tables->time = twin ? twin->time : add_part(loader, keeper, field, "time", INT_TYPE, entity);
  if (keeper->index != WORLD_KIND)
    tables->source = twin ? twin->source : add_part(loader, keeper, field, "source", entity, entity);
  if (is_single)
    return tables;
  tables->row_count = add_part(loader, keeper, field, "rows", INT_TYPE, entity);
  tables->row_keys = add_part(loader, keeper, field, "keys", field->key, INT_TYPE);
  if (field->shape == SHAPE_TABLE)
    tables->row_values = add_part(loader, keeper, field, "values", field->type, INT_TYPE);
  return tables;
}

static Lesson *find_lesson(const LessonArray *lessons, const Field *field) {
  EACH(lesson, *lessons)
    if (lesson->own->field == field)
      return lesson;
  return NULL;
}

static const Field *twin_of(const Schema *schema, const Field *field) {
  return field_is_place(field) ? schema_builtin(schema, field->index == FIELD_AT ? FIELD_POS : FIELD_AT)
                               : NULL;
}

static const BeliefTables *find_start(const MindReader *reader, const Field *field) {
  EACH(tables, reader->starts)
    if ((*tables)->field == field)
      return *tables;
  return NULL;
}

static const BeliefTables *start_of(MindReader *reader, const Field *field) {
  Schema *schema = reader->loader->world->schema;
  if (!find_start(reader, field)) {
    const BeliefTables *twin = find_start(reader, twin_of(schema, field));
    ARRAY_PUSH(reader->starts, make_tables(reader->loader, schema->kinds.items[WORLD_KIND], field, twin));
  }
  return find_start(reader, field);
}

static Lesson *lesson_of(MindReader *reader, const Field *field) {
  World *world = reader->loader->world;
  if (!find_lesson(&reader->lessons, field)) {
    const Lesson *twin = find_lesson(&reader->lessons, twin_of(world->schema, field));
    const BeliefTables *own = make_tables(reader->loader, reader->kind, field, twin ? twin->own : NULL);
    ARRAY_PUSH(reader->tables, own);
    ARRAY_PUSH(reader->lessons,
               (Lesson){own, .by_kind = ARENA_ARRAY(&world->arena, uint8_t, world->schema->kinds.count),
                        .is_visible = strncmp(field->name, "memories.", strlen("memories.")) != 0});
  }
  return find_lesson(&reader->lessons, field);
}

static void learn_field(MindReader *reader, Subject subject, const Field *field, Familiarity familiarity) {
  World *world = reader->loader->world;
  Lesson *lesson = lesson_of(reader, field);
  if (familiarity == KNOWN_AT_START)
    lesson->start = start_of(reader, field);
  if (subject.entity != WHOLE_KIND) {
    LearnedEntity *all = ARENA_ARRAY(&world->arena, LearnedEntity, lesson->entities.count + 1);
    for (uint32_t i = 0; i < lesson->entities.count; i++)
      all[i] = lesson->entities.items[i];
    all[lesson->entities.count++] = (LearnedEntity){subject.entity, familiarity};
    lesson->entities.items = all;
    return;
  }
  EACH(kind, world->schema->kinds)
    if (kind_is(*kind, subject.kind) && (*kind)->index != WORLD_KIND && !minds_is_deed(&world->minds, *kind))
      lesson->by_kind[(*kind)->index] = (uint8_t)GREATER(lesson->by_kind[(*kind)->index], familiarity);
}

static bool is_memory(const Loader *loader, const Field *field) {
  return loader->world->minds.deed.kind && strcmp(field->name, "memories.deeds") == 0;
}

static bool is_in_group(const Field *field, const Member *group) {
  size_t length = strlen(group->name);
  return strncmp(field->name, group->name, length) == 0 && field->name[length] == '.';
}

static void learn_member(MindReader *reader, Subject subject, const Member *member, Familiarity familiarity) {
  if (member->field) {
    learn_field(reader, subject, member->field, familiarity);
    const Field *twin = twin_of(reader->loader->world->schema, member->field);
    if (twin)
      learn_field(reader, subject, twin, familiarity);
    return;
  }
  for (uint32_t offset = 0; offset < subject.kind->fields.count; offset++) { // which may grow meanwhile
    const Field *field = subject.kind->fields.items[offset];
    if (is_in_group(field, member) && !is_memory(reader->loader, field))
      learn_field(reader, subject, field, familiarity);
  }
}

// NULL if it can be.
static const char *why_not_learned(const Loader *loader, Subject subject, const Member *member) {
  const Field *field = member->field;
  if (subject.kind->index == WORLD_KIND)
    return "everyone sees `world`; put a secret into a `hidden` entity";
  if (minds_is_deed(&loader->world->minds, subject.kind) || (field && is_memory(loader, field)))
    return "deeds are not learned but remembered; see `remembers`";
  if (member->derived)
    return "a derived field follows from others; list the fields that it reads";
  return field && (field->index < FIELD_HIDDEN || field->index == FIELD_AWAY)
             ? "looks and `away` are common knowledge"
             : NULL;
}

static void read_lesson(MindReader *reader, const Node *item, Familiarity familiarity) {
  Loader *loader = reader->loader;
  const char *dot = strchr(item->text, '.');
  if (!dot) {
    report_error(loader, item->place,
                 "this takes a kind or an entity with one of its fields, such as `person.pos`");
    return;
  }
  Subject subject = read_subject(
      loader, arena_substring(&loader->arena, item->text, (size_t)(dot - item->text)), item->place);
  if (!subject.kind)
    return;
  const char *name = strcmp(dot + 1, "tile") == 0 ? "pos" : dot + 1;
  Place place = node_place_of(item, (size_t)(dot + 1 - item->text));
  const Member *member = world_member(loader->world, subject.kind, name);
  const char *objection = member ? why_not_learned(loader, subject, member) : NULL;
  if (!member)
    report_unknown_field(loader, subject.kind, name, place);
  else if (objection)
    report_error(loader, item->place, "%s", objection);
  else if (!member->faulty && !has_enough_errors(loader))
    learn_member(reader, subject, member, familiarity);
}

static void read_lessons(MindReader *reader, const Node *node, Mentality *mentality) {
  Arena *arena = &reader->loader->world->arena;
  uint32_t kind_count = reader->loader->world->schema->kinds.count;
  reader->lessons.count = 0;
  EACH(inherited, mentality->lessons) {
    ARRAY_PUSH(reader->lessons, *inherited);
    ARRAY_LAST(reader->lessons).by_kind = arena_copy(arena, inherited->by_kind, kind_count);
  }
  EACH_ITEM(item, node_get(node, "learns"))
    read_lesson(reader, item, LEARNED);
  EACH_ITEM(item, node_get(node, "knows"))
    read_lesson(reader, item, KNOWN_AT_START);
  ARENA_KEEP(arena, mentality->lessons, reader->lessons);
}

// There is a bit for each memory and at least one more, so that a new deed always finds a spare one.
static void read_memory(Loader *loader, Kind *kind, const Node *remembers, Mentality *mentality) {
  Type entity = ANY_ENTITY_TYPE(loader->world->schema);
  mentality->remembers = (uint32_t)read_integer(loader, remembers, 0, MAX_REMEMBERED, 0);
  if (!mentality->deeds) {
    mentality->deeds = kind_field(kind, "memories.deeds");
    mentality->tellers = add_table(loader, kind, "~tellers", entity, entity);
    mentality->bits = add_table(loader, kind, "~bits", INT_TYPE, entity);
  }
  uint32_t count = GREATER(mentality->remembers / DEEDS_PER_MASK + 1, mentality->masks.count);
  const Field **masks = ARENA_ARRAY(&loader->world->arena, const Field *, count);
  for (uint32_t i = 0; i < count; i++)
    masks[i] = i < mentality->masks.count
                   ? mentality->masks.items[i]
                   : add_table(loader, kind, arena_format(&loader->arena, "~shared %u", i), INT_TYPE, entity);
  mentality->masks.items = masks;
  mentality->masks.count = count;
}

static bool has_mind_key(const Node *node) {
  for (size_t i = 0; i < LENGTH_OF(MIND_KEYS); i++)
    if (node_get(node, MIND_KEYS[i]))
      return true;
  return false;
}

static const Mentality *read_mentality(MindReader *reader, const Node *node, const Mentality *inherited) {
  Loader *loader = reader->loader;
  const Schema *schema = loader->world->schema;
  if (!has_mind_key(node) ||
      !may_inherit(loader, schema->fields.count + schema->kinds.count, node->key_place))
    return inherited;
  Mentality *mentality = ARENA_NEW(&loader->world->arena, Mentality);
  if (inherited)
    *mentality = *inherited;
  else
    mentality->seen = add_table(loader, reader->kind, "~seen", INT_TYPE, ANY_ENTITY_TYPE(schema));
  read_lessons(reader, node, mentality);
  if (node_get(node, "remembers") && loader->world->minds.deed.kind)
    read_memory(loader, reader->kind, node_get(node, "remembers"), mentality);
  return mentality;
}

// Once no more fields are added, and so renumbered.
static void index_lessons(World *world, Mentality *mentality) {
  Minds *minds = &world->minds;
  mentality->by_field = ARENA_ARRAY(&world->arena, const Lesson *, world->schema->fields.count);
  EACH(lesson, mentality->lessons) {
    mentality->by_field[lesson->own->field->index] = lesson;
    minds->roles[lesson->own->field->index].is_learned = true;
    minds->roles[lesson->own->value->index].stands_for = lesson->own->field;
  }
  EACH(lesson, mentality->lessons) {
    const Field *twin = twin_of(world->schema, lesson->own->field);
    lesson->twin = twin ? mentality->by_field[twin->index] : NULL;
  }
  if (mentality->deeds)
    minds->roles[mentality->deeds->index].is_memory = true;
}

Mentality *own_mentality(const World *world, const Kind *kind) {
  const Mentality *mentality = minds_of(&world->minds, kind);
  return mentality && mentality != minds_of(&world->minds, kind->parent) ? (Mentality *)mentality : NULL;
}

void declare_minds(Loader *loader) {
  World *world = loader->world;
  Schema *schema = world->schema;
  const Mentality **by_kind = ARENA_ARRAY(&world->arena, const Mentality *, schema->kinds.count);
  MindReader reader = {.loader = loader};
  for (uint32_t index = WORLD_KIND + 1; index < schema->kinds.count; index++) {
    reader.kind = schema->kinds.items[index];
    by_kind[index] =
        read_mentality(&reader, loader->kind_nodes.items[index], by_kind[reader.kind->parent->index]);
    if (by_kind[index])
      world->minds.by_kind = by_kind;
  }
  ARENA_KEEP(&world->arena, world->minds.tables, reader.tables);
  ARENA_KEEP(&world->arena, world->minds.starts, reader.starts);
  ARRAY_FREE(reader.lessons);
  ARRAY_FREE(reader.tables);
  ARRAY_FREE(reader.starts);
  if (!world->minds.by_kind && !world->minds.deed.kind)
    return;
  world->minds.roles = ARENA_ARRAY(&world->arena, FieldRole, schema->fields.count);
  EACH(kind, schema->kinds)
    if (own_mentality(world, *kind))
      index_lessons(world, own_mentality(world, *kind));
}
