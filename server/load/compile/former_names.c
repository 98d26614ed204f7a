// `was`: the names that something had in earlier versions of the files.
#include "server/load/compile/compile.h"

typedef ARRAY(FormerName) FormerNameArray;

// Who has a former name. Two things of one scope cannot share one.
typedef struct Claimant {
  const char *name;
  Place place;
} Claimant;

static void add_former_name(Loader *loader, FormerNameArray *names, const char *name, Evidence evidence,
                            Place place) {
  if (loader->former_name_count++ == MAX_FORMER_NAMES)
    report_error(loader, place, "a world is limited to %d former names", MAX_FORMER_NAMES);
  if (loader->former_name_count <= MAX_FORMER_NAMES)
    ARRAY_PUSH(*names, (FormerName){keep_string(loader, name), evidence});
}

static FormerNames keep_former_names(Loader *loader, FormerNameArray *names) {
  FormerNames kept;
  ARENA_KEEP(&loader->world->arena, kept, *names);
  ARRAY_FREE(*names);
  return kept;
}

static const char *claim_key(Loader *loader, const char *scope, FormerName former) {
  return arena_format(&loader->arena, "%s %d %s", scope, former.evidence, former.name);
}

static void check_unclaimed(Loader *loader, const char *scope, Claimant claimant, FormerName former) {
  const Claimant *other = names_get(&loader->claimants, claim_key(loader, scope, former));
  if (other && strcmp(other->name, claimant.name) != 0)
    report_error(loader, claimant.place,
                 "`was` is ambiguous: `%s` and `%s` (%s:%u) cannot both have been `%s`", claimant.name,
                 other->name, shown_path(loader, other->place.file), other->place.line, former.name);
}

static void claim(Loader *loader, const char *scope, Claimant claimant, FormerNames names) {
  EACH(former, names) {
    if (former->evidence == FORMER_GUESSED)
      continue;
    check_unclaimed(loader, scope, claimant, *former);
    names_put(&loader->claimants, claim_key(loader, scope, *former),
              arena_copy(&loader->arena, &claimant, sizeof claimant));
  }
}

static bool is_former_name(Loader *loader, const Node *item) {
  bool is_name = item->type == NODE_SCALAR && *item->text && strlen(item->text) <= LONGEST_NAME &&
                 !strpbrk(item->text, " \t\n\r,");
  if (!is_name && !item->faulty)
    report_error(loader, item->place, "`was` takes a former name, or a list of them");
  return is_name;
}

static bool is_built_in(Loader *loader, const Node *item, bool is) {
  if (is)
    report_error(loader, item->place, "`%s` is built in, so nothing else can have had that name", item->text);
  return is;
}

FormerNames read_former_names(Loader *loader, const char *scope, const char *name, const Node *was) {
  FormerNameArray names = {0};
  EACH_ITEM(item, was)
    if (is_former_name(loader, item) && strcmp(item->text, name) != 0)
      add_former_name(loader, &names, item->text, FORMER_STATED, item->place);
  FormerNames kept = keep_former_names(loader, &names);
  if (kept.count)
    claim(loader, scope, (Claimant){name, was->place}, kept);
  return kept;
}

FormerNames read_former_kind_names(Loader *loader, const Kind *kind, const Node *was) {
  EACH_ITEM(item, was)
    is_built_in(loader, item, strcmp(item->text, "world") == 0 || strcmp(item->text, "entity") == 0);
  return read_former_names(loader, "kind", kind->name, was);
}

// The first copy may have been a single entity, and a single entity the first copy.
FormerNames read_former_entity_names(Loader *loader, const char *name, Value copy, const Node *was) {
  FormerNameArray names = {0};
  EACH_ITEM(item, was) {
    if (!is_former_name(loader, item) || is_built_in(loader, item, strcmp(item->text, "world") == 0))
      continue;
    const char *numbered = arena_format(&loader->arena, "%s_%d", item->text, GREATER(copy, 1));
    const char *stated = copy ? numbered : item->text;
    if (strcmp(stated, name) != 0)
      add_former_name(loader, &names, stated, FORMER_STATED, item->place);
    if (copy <= 1)
      add_former_name(loader, &names, copy ? item->text : numbered, FORMER_GUESSED, item->place);
  }
  FormerNames kept = keep_former_names(loader, &names);
  if (kept.count)
    claim(loader, "entity", (Claimant){name, was->place}, kept);
  return kept;
}

static void add_in_former_groups(Loader *loader, FormerNameArray *names, FormerNames groups, const char *key,
                                 Evidence evidence, Place place) {
  EACH(group, groups)
    if (loader->former_name_count <= MAX_FORMER_NAMES)
      add_former_name(loader, names, arena_format(&loader->arena, "%s.%s", group->name, key),
                      group->evidence == FORMER_GUESSED ? FORMER_GUESSED : evidence, place);
}

// A name without a dot is from the member's own group, or failing that from outside all groups.
static void add_member_name(Loader *loader, FormerNameArray *names, const Member *group, const Node *member,
                            const Node *item) {
  const Kind *root = loader->world->schema->kinds.items[ROOT_KIND];
  bool is_own_name = strcmp(item->text, member->key) == 0;
  if (group && !strchr(item->text, '.') && !is_own_name) {
    add_former_name(loader, names, arena_format(&loader->arena, "%s.%s", group->name, item->text),
                    FORMER_STATED, item->place);
    add_in_former_groups(loader, names, group->was, item->text, FORMER_STATED, item->place);
    add_former_name(loader, names, item->text, FORMER_GUESSED, item->place);
  } else if ((group || !is_own_name) && !is_built_in(loader, item, kind_field(root, item->text))) {
    add_former_name(loader, names, item->text, FORMER_STATED, item->place);
  }
}

FormerNames read_former_member_names(Loader *loader, const Member *group, const Member *member,
                                     const Node *node, const Node *was) {
  FormerNameArray names = {0};
  EACH(inherited, member->was)
    add_former_name(loader, &names, inherited->name, inherited->evidence, node->key_place);
  EACH_ITEM(item, was)
    if (item->type != NODE_MAP && is_former_name(loader, item))
      add_member_name(loader, &names, group, node, item);
  if (group)
    add_in_former_groups(loader, &names, group->was, node->key, FORMER_BY_GROUP, node->key_place);
  FormerNames kept = keep_former_names(loader, &names);
  if (member->is_group || !kept.count)
    return kept;
  Claimant claimant = {member->name, was ? was->place : node->key_place};
  for (const Kind *kind = member->owner->parent; kind; kind = kind->parent)
    EACH(former, kept)
      check_unclaimed(loader, arena_format(&loader->arena, "field of %s", kind->name), claimant, *former);
  claim(loader, arena_format(&loader->arena, "field of %s", member->owner->name), claimant, kept);
  return kept;
}

void read_former_words(Loader *loader, Type list, Value word, const Node *was) {
  World *world = loader->world;
  const char *name = world->schema->words.items[word];
  const char *scope = arena_format(&loader->arena, "word of %p", (void *)list.words.items);
  RenamedWord renamed = {.list = list.words.items,
                         .was = read_former_names(loader, scope, name, was),
                         .next = names_get(&world->renamed_words, name)};
  names_put(&world->renamed_words, name, arena_copy(&world->arena, &renamed, sizeof renamed));
}

static bool lists_word(Type type, Value word) {
  return type.words.count && type_has_word(type, word);
}

static void read_field_word(Loader *loader, const Field *field, const Node *entry) {
  Value word = schema_word(loader->world->schema, entry->key);
  bool is_known = word || strcmp(entry->key, "none") == 0;
  if (!is_known || !(lists_word(field->type, word) || lists_word(field->key, word))) {
    report_error(loader, entry->key_place,
                 "`%s` has no word `%.200s`; a map under `was` goes from present words to former ones",
                 field->name, entry->key);
    return;
  }
  if (lists_word(field->type, word))
    read_former_words(loader, field->type, word, entry);
  if (lists_word(field->key, word))
    read_former_words(loader, field->key, word, entry);
}

void read_former_field_words(Loader *loader, const Field *field, const Node *was) {
  EACH_ITEM(item, was)
    if (item->type == NODE_MAP)
      EACH_CHILD(entry, item)
        read_field_word(loader, field, entry);
}
