// Yarn's types. The parser joins the slots of values that must be alike, so one pass infers them all.
#include "server/load/yarn/syntax.h"

uint32_t slot_new(Yarn *yarn, const YarnType *type) {
  ARRAY_PUSH(yarn->slots, (TypeSlot){yarn->slots.count, type});
  return yarn->slots.count - 1;
}

Yarn *yarn_new(void) {
  Yarn *yarn = NEW(Yarn);
  yarn->boolean = (YarnType){"bool", BOOL_TYPE, .slot = slot_new(yarn, &yarn->boolean)};
  yarn->number = (YarnType){"number", NUMBER_TYPE, .slot = slot_new(yarn, &yarn->number)};
  yarn->string = (YarnType){"string", TEXT_TYPE, .slot = slot_new(yarn, &yarn->string)};
  return yarn;
}

void yarn_free(Yarn *yarn) {
  if (!yarn)
    return;
  ARRAY_FREE(yarn->slots);
  names_free(&yarn->enums);
  names_free(&yarn->variables);
  names_free(&yarn->nodes);
  names_free(&yarn->lines_by_id);
  names_free(&yarn->unknown_functions);
  map_free(&yarn->repeats);
  map_free(&yarn->mentions);
  ARRAY_FREE(yarn->lines);
  ARRAY_FREE(yarn->effects);
  ARRAY_FREE(yarn->shadows);
  ARRAY_FREE(yarn->cases);
  ARRAY_FREE(yarn->calls);
  buffer_free(&yarn->literal);
  ARRAY_FREE(yarn->pieces);
  ARRAY_FREE(yarn->tags);
  free(yarn);
}

static TypeSlot *root_of(Yarn *yarn, uint32_t slot) {
  TypeSlot *slots = yarn->slots.items;
  while (slots[slot].parent != slot)
    slot = slots[slot].parent = slots[slots[slot].parent].parent;
  return &slots[slot];
}

void slots_join(Yarn *yarn, uint32_t a, uint32_t b) {
  TypeSlot *first = root_of(yarn, a);
  TypeSlot *second = root_of(yarn, b);
  if (!first->type)
    first->parent = second->parent;
  else if (!second->type)
    second->parent = first->parent;
}

const YarnType *slot_type(Yarn *yarn, uint32_t slot) {
  return root_of(yarn, slot)->type;
}

YarnType *enum_named(Loader *loader, const char *name) {
  YarnType *type = names_get(&loader->yarn->enums, name);
  if (type)
    return type;
  type = ARENA_NEW(&loader->arena, YarnType);
  *type = (YarnType){name, {.base = TYPE_WORD}, .slot = slot_new(loader->yarn, type)};
  names_put(&loader->yarn->enums, name, type);
  return type;
}

int case_named(const YarnType *type, const char *name) {
  for (uint32_t i = 0; i < type->cases.count; i++)
    if (strcmp(type->cases.items[i].name, name) == 0)
      return (int)i;
  return -1;
}

const YarnType *yarn_type_of(const Yarn *yarn, Type type) {
  return type.base == TYPE_BOOL ? &yarn->boolean : type_is_numeric(type.base) ? &yarn->number : &yarn->string;
}

const YarnType *raw_type_of(const Yarn *yarn, const YarnType *enumeration) {
  const YarnExpr *raw = enumeration->cases.count ? enumeration->cases.items[0].raw : NULL;
  return raw && raw->sort == YARN_STRING ? &yarn->string : &yarn->number;
}

static bool are_same_raw(const YarnExpr *a, const YarnExpr *b) {
  return a->sort == b->sort &&
         (a->sort == YARN_STRING ? strcmp(a->text, b->text) == 0 : a->value == b->value);
}

static const char *case_problem(const Yarn *yarn, const YarnType *type, const YarnCase *member) {
  const YarnExpr *raw = member->raw;
  if (&type->cases.items[case_named(type, member->name)] != member)
    return "this enum has a case of that name already";
  if (!raw != !type->cases.items[0].raw)
    return "either every case of an enum has a value, or none has";
  if (raw && (raw->sort == YARN_CASE || (raw->type != &yarn->number && raw->type != &yarn->string)))
    return "the value of a case is a plain number or string";
  if (raw && raw->type != raw_type_of(yarn, type))
    return "the values of an enum's cases are all numbers, or all strings";
  for (const YarnCase *earlier = type->cases.items; raw && earlier < member; earlier++)
    if (earlier->raw && are_same_raw(earlier->raw, raw))
      return "another case of this enum has that value";
  return NULL;
}

void settle_enums(Loader *loader) {
  Schema *schema = loader->world->schema;
  EACH(entry, loader->yarn->enums.entries) {
    YarnType *type = (YarnType *)entry->value;
    uint32_t errors = loader->error_count;
    if (type->place.file && (!type->cases.count || type->cases.count > MAX_ENUM_CASES)) {
      report_error(loader, type->place, "an enum has from 1 to %d cases", MAX_ENUM_CASES);
      type->cases.count = 0;
    }
    type->type.words.items = ARENA_ARRAY(&schema->arena, Value, type->cases.count);
    EACH(member, type->cases) {
      const char *problem = case_problem(loader->yarn, type, member);
      if (problem)
        report_error(loader, member->place, "%s", problem);
      type->type.words.items[type->type.words.count++] = schema_add_word(schema, member->name);
    }
    loader->yarn->is_broken |= loader->error_count != errors;
  }
}

// A case whose enum does not follow from its use is of the one enum that has it.
void settle_cases(Loader *loader) {
  Yarn *yarn = loader->yarn;
  EACH(member, yarn->cases) {
    if (slot_type(yarn, (*member)->slot))
      continue;
    const YarnType *found = NULL;
    uint32_t count = 0;
    EACH(entry, yarn->enums.entries)
      if (case_named(entry->value, (*member)->text) >= 0) {
        found = entry->value;
        count++;
      }
    if (count == 1)
      slots_join(yarn, (*member)->slot, found->slot);
  }
  yarn->cases.count = 0;
}
