#include "server/load/compile/compile.h"
#include "server/load/forms.h"
#include "server/load/yarn/yarn.h"

static const char *const OWN_WORDS[] = {"kind", "tile"};
static const char *const WORLD_WORDS[] = {"tick", "seconds"};

// Where the fields that are being declared go.
typedef struct Group {
  Kind *kind;
  const Member *member; // NULL at the top
  SeenBy seen_by;
  bool is_borrowed; // from another kind: those that this one has already are passed over
} Group;

static bool is_free_name(Loader *loader, Group group, const Node *node) {
  if (group.member && name_is_reserved(node->key))
    return true;
  for (size_t i = 0; !group.member && i < LENGTH_OF(OWN_WORDS); i++)
    if (strcmp(node->key, OWN_WORDS[i]) == 0 ||
        (group.kind->index == WORLD_KIND && strcmp(node->key, WORLD_WORDS[i]) == 0)) {
      report_error(loader, node->key_place, "`%s` is built in; choose another name for this field",
                   node->key);
      return false;
    }
  return check_name(loader, node->key, node->key_place, "a field");
}

// Gives the group of that name that is there already, or NULL after an error.
static Member *add_member(Loader *loader, Group group, const Node *node, bool is_group) {
  World *world = loader->world;
  if (!is_free_name(loader, group, node))
    return NULL;
  const char *name = group.member ? arena_format(&world->arena, "%s.%s", group.member->name, node->key)
                                  : keep_string(loader, node->key);
  const Member *known = world_member(world, group.kind, name);
  if (known && known->is_group && is_group)
    return (Member *)known;
  if (known && group.is_borrowed)
    return NULL;
  if (known && !known->owner->parent)
    report_error(loader, node->key_place, "every entity has `%s` already; choose another name", name);
  else if (known && known->owner != group.kind)
    report_error(loader, node->key_place,
                 "`%s` is inherited from `%s`; to give it another first value, use `start`", name,
                 known->owner->name);
  else if (known)
    report_twice(loader, name, known->place, node->key_place);
  if (known)
    return NULL;
  Member *member = ARENA_NEW(&world->arena, Member);
  *member = (Member){.name = name,
                     .owner = group.kind,
                     .is_group = is_group,
                     .place = node->key_place,
                     .next = names_get(&world->members_by_name, name)};
  names_put(&world->members_by_name, name, member);
  return member;
}

static SeenBy read_seen_by(const Node *map, SeenBy fallback) {
  const Node *word = node_get(map, "seen_by");
  return word ? (SeenBy)read_word(word, SEEN_BY_WORDS) : fallback;
}

static bool is_type_name(const Loader *loader, const char *text) {
  static const char *const NAMES[] = {"bool", "int", "number", "text", "position", "entity", "world"};
  for (size_t i = 0; i < LENGTH_OF(NAMES); i++)
    if (strcmp(text, NAMES[i]) == 0)
      return true;
  return node_find(node_get(loader->root, "kinds"), text);
}

// In a group, `was` with a type after it is a field like any other, and a list is a type. So a group's former
// names have commas between them. Gives them as a list, or NULL.
static const Node *former_group_names(Loader *loader, const Node *group) {
  const Node *was = node_get(group, "was");
  if (!was || was->type != NODE_SCALAR)
    return NULL;
  Node *names = node_new(loader, NODE_LIST, was->place);
  for (const char *at = was->text + strspn(was->text, ", \n"); *at; at += strspn(at, ", \n")) {
    char *name = arena_substring(&loader->arena, at, strcspn(at, ", \n"));
    at += strlen(name);
    char next = at[strspn(at, " \n")];
    if (strchr(name, '[') || (next && next != ','))
      return NULL;
    node_append(loader, names, node_scalar(loader, name, was->place));
  }
  return names->count == 1 && is_type_name(loader, names->first->text) ? NULL : names;
}

// `{start: 3, max: 9}` is hardly meant as a group of two fields, nor `{was: trust}` as one of none.
static bool lacks_type(Loader *loader, const Node *map) {
  if (map->count == 1 && former_group_names(loader, map))
    return true;
  Value number;
  EACH_CHILD(entry, map)
    if (number_parse(entry->text, &number) || parse_bool(entry->text) >= 0)
      return word_index((const char *const[]){"start", "min", "max", NULL}, entry->key) >= 0;
  return false;
}

static void declare_group(Loader *loader, Group group, const Node *map) {
  Schema *schema = loader->world->schema;
  group.seen_by = read_seen_by(map, group.seen_by);
  bool is_renamed = group.member && former_group_names(loader, map);
  EACH_CHILD(node, map) {
    if (strcmp(node->key, "seen_by") == 0 || (is_renamed && strcmp(node->key, "was") == 0))
      continue;
    bool is_group = node->type == NODE_MAP && !node_find(node, "type") && !lacks_type(loader, node);
    Member *member = add_member(loader, group, node, is_group);
    if (!member)
      continue;
    SeenBy seen_by =
        strcmp(member->name, "memories") == 0 ? GREATER(group.seen_by, SEEN_BY_SELF) : group.seen_by;
    member->was =
        read_former_member_names(loader, group.member, member, node,
                                 is_group ? former_group_names(loader, node) : node_get(node, "was"));
    if (is_group) {
      declare_group(loader, (Group){group.kind, member, seen_by, group.is_borrowed}, node);
    } else if (schema->fields.count == MAX_FIELDS) {
      report_error(loader, map->place, "a world is limited to %d fields", MAX_FIELDS);
      member->faulty = true;
    } else {
      Field *field = schema_add_field(schema, group.kind, member->name);
      field->seen_by = read_seen_by(node, seen_by);
      member->field = field;
      field->labelled = given_in_language(loader, node_get(node, "label"), 0) != NULL;
      ARRAY_PUSH(loader->fields, (FieldEntry){field, member, node, node_get(node, "label")});
    }
  }
}

static void declare_derived(Loader *loader, Group group, const Node *map) {
  EACH_CHILD(node, map) {
    Member *member = add_member(loader, group, node, node->type == NODE_MAP);
    if (member && member->is_group) {
      declare_derived(loader, (Group){.kind = group.kind, .member = member}, node);
    } else if (member) {
      member->derived = read_inlined_source(loader, node);
      member->faulty = node->faulty;
      ARRAY_PUSH(loader->derived, (FieldEntry){.member = member, .node = node});
    }
  }
}

void declare_fields(Loader *loader, Kind *kind, const Node *node) {
  declare_image_field(loader, kind);
  declare_group(loader, (Group){.kind = kind}, node_get(node, "fields"));
  declare_derived(loader, (Group){.kind = kind}, node_get(node, "derived"));
  declare_story(loader, kind);
}

void declare_hidden_group(Loader *loader, Kind *kind, const Node *group) {
  const Member *member = add_member(loader, (Group){.kind = kind}, group, true);
  if (member)
    declare_group(loader, (Group){kind, member, SEEN_BY_HOST, .is_borrowed = true}, group);
}

void borrow_fields(Loader *loader, Kind *kind) {
  for (uint32_t depth = 1; depth <= kind->seen_as->depth; depth++) {
    const Node *lender = loader->kind_nodes.items[kind->seen_as->lineage[depth]->index];
    declare_group(loader, (Group){.kind = kind, .is_borrowed = true}, node_get(lender, "fields"));
  }
}

void check_derived_fields(Loader *loader) {
  loader->compiler.allows_random = true; // whether it is allowed depends on where the field is read
  EACH(entry, loader->derived) {
    Member *member = entry->member;
    if (!member->faulty && !has_enough_errors(loader) && !compile_derived(&loader->compiler, member)) {
      report_inlined_fault(loader, entry->node, member->derived);
      member->faulty = true;
    }
  }
  loader->compiler.allows_random = false;
}
