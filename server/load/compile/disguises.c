// `seen_as`: clients get an entity in disguise as one of the other kind, field by field of the same name.
#include "server/load/compile/compile.h"

static bool types_are_same(const Type *a, const Type *b) {
  return a->base == b->base && a->kind == b->kind && a->words.count == b->words.count &&
         (!a->words.count || memcmp(a->words.items, b->words.items, a->words.count * sizeof(Value)) == 0);
}

static bool can_pass_for(const Field *own, const Field *shown) {
  return own && own->seen_by == SEEN_BY_ALL && own->shape == shown->shape &&
         types_are_same(&own->type, &shown->type) && types_are_same(&own->key, &shown->key);
}

void check_disguise(Loader *loader, const Kind *kind) {
  EACH(shown, kind->seen_as->fields) {
    const Member *own = world_member(loader->world, kind, (*shown)->name);
    if ((*shown)->seen_by == SEEN_BY_ALL && own && !own->faulty && !can_pass_for(own->field, *shown))
      report_error(loader, own->place,
                   "`%s` is seen as `%s`, so its `%s` must have the same type as there, and be seen by all",
                   kind->name, kind->seen_as->name, own->name);
  }
}

// Whether the field is declared in the kind's own `fields`, with a first value of its own.
static bool is_own(const Loader *loader, const Field *own, const Field *shown) {
  Place here = world_member(loader->world, own->owner, own->name)->place;
  Place there = world_member(loader->world, shown->owner, shown->name)->place;
  return here.file != there.file || here.line != there.line || here.column != there.column;
}

void borrow_starts(Loader *loader, const Kind *kind, StartArray *out) {
  EACH(each, kind->seen_as->fields) {
    const Field *shown = *each;
    const Field *own = kind_field(kind, shown->name);
    bool is_look = shown->index <= FIELD_COLOR || shown->index >= BUILTIN_FIELD_COUNT;
    if (!is_look || !can_pass_for(own, shown) ||
        (own->owner == kind && !own->is_image && is_own(loader, own, shown)))
      continue;
    ARRAY_PUSH(*out, (Start){.field = own});
    EACH(start, loader->world->traits[kind->seen_as->index].starts)
      if (start->field == shown)
        ARRAY_PUSH(*out, (Start){own, start->key, start->value});
  }
}
