#include "variants.h"

#include <string.h>

struct Block {
  Block *next;
  Variant kept;
  max_align_t bytes[];
};

static Block *add_block(Scratch *scratch, size_t size) {
  Block *block = memset(scratch->godot->mem_alloc(sizeof(Block) + size), 0, sizeof(Block) + size);
  block->next = scratch->blocks;
  return scratch->blocks = block;
}

void *scratch_take(Scratch *scratch, size_t size) {
  return add_block(scratch, size)->bytes;
}

const Variant *scratch_keep(Scratch *scratch, Variant variant) {
  Block *block = add_block(scratch, 0);
  block->kept = variant;
  return &block->kept;
}

void scratch_free(Scratch *scratch) {
  while (scratch->blocks) {
    Block *block = scratch->blocks;
    scratch->blocks = block->next;
    scratch->godot->variant_destroy(&block->kept);
    scratch->godot->mem_free(block);
  }
}

Name name_new(const Godot *godot, const char *text) {
  Name name;
  godot->string_name_new_with_utf8_chars(&name, text);
  return name;
}

void name_free(const Godot *godot, Name *name) {
  godot->variant_get_ptr_destructor(TYPE(STRING_NAME))(name);
}

// With one argument, or for NULL with none.
static Variant call_method(const Godot *godot, const Variant *self, const char *method,
                           const Variant *argument) {
  Name name = name_new(godot, method);
  Variant result;
  godot->variant_call((Variant *)self, &name, &(GDExtensionConstVariantPtr){argument}, argument != NULL,
                      &result, &(GDExtensionCallError){0});
  name_free(godot, &name);
  return result;
}

Variant variant_of(const Godot *godot, GDExtensionVariantType type, void *value) {
  Variant variant;
  godot->get_variant_from_type_constructor(type)(&variant, value);
  return variant;
}

Variant variant_empty(const Godot *godot, GDExtensionVariantType type) {
  Variant variant;
  godot->variant_construct(type, &variant, NULL, 0, &(GDExtensionCallError){0});
  return variant;
}

Variant variant_of_bool(const Godot *godot, bool value) {
  return variant_of(godot, TYPE(BOOL), &(GDExtensionBool){value});
}

Variant variant_of_int(const Godot *godot, int64_t value) {
  return variant_of(godot, TYPE(INT), &value);
}

Variant variant_of_real(const Godot *godot, double value) {
  return variant_of(godot, TYPE(FLOAT), &value);
}

Variant variant_of_text(const Godot *godot, const char *text) {
  Name string;
  godot->string_new_with_utf8_chars(&string, text);
  Variant variant = variant_of(godot, TYPE(STRING), &string);
  godot->variant_get_ptr_destructor(TYPE(STRING))(&string);
  return variant;
}

Variant variant_of_vector(const Godot *godot, TroupeVector vector) {
  return variant_of(godot, TYPE(VECTOR3), &vector);
}

Variant variant_of_bytes(const Godot *godot, const void *bytes, size_t size) {
  Variant array = variant_empty(godot, TYPE(PACKED_BYTE_ARRAY));
  Variant count = variant_of_int(godot, (int64_t)size);
  call_method(godot, &array, "resize", &count);
  if (size)
    memcpy(godot->packed_byte_array_operator_index(contents_of(godot, &array, TYPE(PACKED_BYTE_ARRAY)), 0),
           bytes, size);
  return array;
}

void dictionary_put(const Godot *godot, Variant *dictionary, Variant key, Variant value) {
  Variant *slot = godot->dictionary_operator_index(contents_of(godot, dictionary, TYPE(DICTIONARY)), &key);
  godot->variant_destroy(slot);
  *slot = value;
  godot->variant_destroy(&key);
}

void dictionary_put_named(const Godot *godot, Variant *dictionary, const char *key, Variant value) {
  dictionary_put(godot, dictionary, variant_of_text(godot, key), value);
}

void array_append(const Godot *godot, Variant *array, Variant value) {
  call_method(godot, array, "push_back", &value);
  godot->variant_destroy(&value);
}

int64_t int_of(const Godot *godot, const Variant *variant) {
  int64_t value;
  godot->get_variant_to_type_constructor(TYPE(INT))(&value, (Variant *)variant);
  return value;
}

double real_of(const Godot *godot, const Variant *variant) {
  double value;
  godot->get_variant_to_type_constructor(TYPE(FLOAT))(&value, (Variant *)variant);
  return value;
}

TroupeVector vector_of(const Godot *godot, const Variant *variant) {
  TroupeVector vector;
  godot->get_variant_to_type_constructor(TYPE(VECTOR3))(&vector, (Variant *)variant);
  return vector;
}

const char *text_of(Scratch *scratch, const Variant *variant) {
  const Godot *godot = scratch->godot;
  if (godot->variant_get_type(variant) == TYPE(NIL))
    return NULL;
  Name string;
  godot->get_variant_to_type_constructor(TYPE(STRING))(&string, (Variant *)variant);
  GDExtensionInt length = godot->string_to_utf8_chars(&string, NULL, 0);
  char *text = scratch_take(scratch, (size_t)length + 1);
  godot->string_to_utf8_chars(&string, text, length);
  godot->variant_get_ptr_destructor(TYPE(STRING))(&string);
  return text;
}

size_t size_of(const Godot *godot, const Variant *variant) {
  Variant size = call_method(godot, variant, "size", NULL);
  return (size_t)int_of(godot, &size);
}

void *contents_of(const Godot *godot, const Variant *variant, GDExtensionVariantType type) {
  return godot->variant_get_ptr_internal_getter(type)((Variant *)variant);
}

const void *bytes_of(const Godot *godot, const Variant *variant, size_t *size) {
  *size = godot->variant_get_type(variant) == TYPE(PACKED_BYTE_ARRAY) ? size_of(godot, variant) : 0;
  if (!*size)
    return "";
  return godot->packed_byte_array_operator_index_const(contents_of(godot, variant, TYPE(PACKED_BYTE_ARRAY)),
                                                       0);
}

const Variant *dictionary_get(Scratch *scratch, const Variant *dictionary, const char *key) {
  const Godot *godot = scratch->godot;
  if (godot->variant_get_type(dictionary) != TYPE(DICTIONARY))
    return scratch_keep(scratch, (Variant){0});
  return scratch_keep(
      scratch, call_method(godot, dictionary, "get", scratch_keep(scratch, variant_of_text(godot, key))));
}

static const Variant *item_of(const Godot *godot, const Variant *array, size_t index) {
  return godot->array_operator_index_const(contents_of(godot, array, TYPE(ARRAY)), (GDExtensionInt)index);
}

const Entry *dictionary_entries(Scratch *scratch, const Variant *dictionary, size_t *count) {
  const Godot *godot = scratch->godot;
  *count = godot->variant_get_type(dictionary) == TYPE(DICTIONARY) ? size_of(godot, dictionary) : 0;
  if (!*count)
    return NULL;
  const Variant *keys = scratch_keep(scratch, call_method(godot, dictionary, "keys", NULL));
  const Variant *values = scratch_keep(scratch, call_method(godot, dictionary, "values", NULL));
  Entry *entries = scratch_take(scratch, *count * sizeof(Entry));
  for (size_t i = 0; i < *count; i++)
    entries[i] = (Entry){item_of(godot, keys, i), item_of(godot, values, i)};
  return entries;
}
