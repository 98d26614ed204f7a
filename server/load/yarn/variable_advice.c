// Warns of a story variable that was most likely meant as a field, or as another variable.
#include "server/load/yarn/syntax.h"

typedef struct KnownNames {
  Names fields;   // that `$name` reaches
  Names written;  // the variables that Yarn sets or declares
  Names assigned; // the paths of the fields that any effect changes
} KnownNames;

static bool has_field(const Loader *loader, const Kind *kind, const char *name) {
  return kind && world_member(loader->world, kind, name);
}

bool is_reachable_field(const Loader *loader, const char *name) {
  return has_field(loader, loader->yarn->player_kind, name) ||
         has_field(loader, loader->world->schema->kinds.items[WORLD_KIND], name);
}

static bool is_authored(const Member *member) {
  return member && !member->is_group && member->owner->index != ROOT_KIND;
}

static void note_assigned(void *context, Effects effects) {
  EACH(effect, effects)
    if (effect->target && effect->target->op == EXPR_FIELD)
      names_put(context, effect->target->field->name, effect->target->field);
}

static KnownNames list_known_names(const Loader *loader) {
  KnownNames known = {0};
  EACH(entry, loader->world->members_by_name.entries)
    if (is_authored(entry->value) && is_reachable_field(loader, entry->name))
      names_put(&known.fields, entry->name, entry->value);
  EACH(entry, loader->yarn->variables.entries)
    if (((const YarnVariable *)entry->value)->is_written)
      names_put(&known.written, entry->name, entry->value);
  world_each_effects(loader->world, note_assigned, &known.assigned);
  return known;
}

bool names_an_entity(const Loader *loader, const char *name) {
  return strcmp(name, "self") == 0 || strcmp(name, "other") == 0 || strcmp(name, "world") == 0 ||
         names_get(&loader->world->entities_by_name, name);
}

// `$world.crates`, `$mara.trust`
static bool warn_of_owner(Loader *loader, const YarnVariable *variable) {
  const char *dot = strchr(variable->name, '.');
  if (!dot)
    return false;
  const char *owner = arena_substring(&loader->arena, variable->name, (size_t)(dot - variable->name));
  const char *field = dot + 1;
  bool is_implied =
      strcmp(owner, "world") == 0 || strcmp(owner, "other") == 0 || strcmp(owner, "player") == 0;
  if ((is_implied && is_reachable_field(loader, field)) ||
      (strcmp(owner, "story") == 0 && names_get(&loader->yarn->variables, field)))
    report_warning(loader, variable->place,
                   "`$%.200s` is a story variable of its own, and no field; write `$%.200s`", variable->name,
                   field);
  else if (names_an_entity(loader, owner) && names_get(&loader->world->members_by_name, field))
    report_warning(loader, variable->place,
                   "`$%.200s` is a story variable of its own, and no field; read the field with "
                   "`troupe(\"%.200s\")`, and change it with `<<troupe %.200s = …>>`",
                   variable->name, variable->name, variable->name);
  else
    return false;
  return true;
}

static void advise_on_undeclared(Loader *loader, const KnownNames *known, const YarnVariable *variable) {
  const char *name = variable->name;
  const Member *namesake = names_get(&loader->world->members_by_name, name);
  Spelling spelling = {.typed = name};
  spelling_offer_names(&spelling, &known->fields);
  if (is_authored(namesake)) {
    report_warning(
        loader, variable->place,
        "`$%.200s` is a story variable, not the field of `%s`; for that, write "
        "`troupe(\"self.%.200s\")` or `<<troupe self.%.200s = …>>`, or else `<<declare>>` the variable",
        name, namesake->owner->name, name, name);
  } else if (is_slip(&spelling)) {
    report_warning(
        loader, variable->place,
        "`$%.200s` is a new story variable; did you mean the field `$%s`? If not, `<<declare>>` it", name,
        spelling.nearest);
  } else if (!variable->is_written && !names_get(&known->assigned, variable->path)) {
    spelling_offer_names(&spelling, &known->written);
    bool is_close = spelling.nearest && spelling.distance <= 1 + strlen(name) / 8;
    report_warning(loader, variable->place, "`$%.200s` is read but never set; %s", name,
                   is_close ? arena_format(&loader->arena, "did you mean `$%s`?", spelling.nearest)
                            : "if the host sets it, `<<declare>>` it");
  }
}

void advise_on_variables(Loader *loader) {
  KnownNames known = list_known_names(loader);
  EACH(entry, loader->yarn->variables.entries) {
    const YarnVariable *variable = entry->value;
    if (is_only_in_yarn(loader, variable) && !warn_of_owner(loader, variable) && !variable->initial)
      advise_on_undeclared(loader, &known, variable);
  }
  names_free(&known.fields);
  names_free(&known.written);
  names_free(&known.assigned);
}
