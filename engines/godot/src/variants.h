// The few things that the add-on needs of Godot, through its C interface. Every value passes as a Variant.
#pragma once
#include <gdextension_interface.h>
#include <troupe/client.h>

// clang-format off
#define GODOT_FUNCTIONS(ROW)                                                     \
  ROW(ClassdbConstructObject2, classdb_construct_object2)                        \
  ROW(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)         \
  ROW(ClassdbRegisterExtensionClassIntegerConstant, classdb_register_extension_class_integer_constant) \
  ROW(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method) \
  ROW(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)       \
  ROW(GetVariantFromTypeConstructor, get_variant_from_type_constructor)          \
  ROW(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)             \
  ROW(GetVariantToTypeConstructor, get_variant_to_type_constructor)              \
  ROW(ArrayOperatorIndexConst, array_operator_index_const)                       \
  ROW(DictionaryOperatorIndex, dictionary_operator_index)                        \
  ROW(MemAlloc, mem_alloc)                                                       \
  ROW(MemFree, mem_free)                                                         \
  ROW(ObjectGetInstanceBinding, object_get_instance_binding)                     \
  ROW(ObjectSetInstance, object_set_instance)                                    \
  ROW(ObjectSetInstanceBinding, object_set_instance_binding)                     \
  ROW(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)            \
  ROW(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const) \
  ROW(PackedInt32ArrayOperatorIndexConst, packed_int32_array_operator_index_const) \
  ROW(PackedVector3ArrayOperatorIndexConst, packed_vector3_array_operator_index_const) \
  ROW(PrintError, print_error)                                                   \
  ROW(PrintWarning, print_warning)                                               \
  ROW(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)               \
  ROW(StringNewWithUtf8Chars, string_new_with_utf8_chars)                        \
  ROW(StringToUtf8Chars, string_to_utf8_chars)                                   \
  ROW(VariantCall, variant_call)                                                 \
  ROW(VariantCanConvertStrict, variant_can_convert_strict)                       \
  ROW(VariantConstruct, variant_construct)                                       \
  ROW(VariantDestroy, variant_destroy)                                           \
  ROW(VariantGetPtrDestructor, variant_get_ptr_destructor)                       \
  ROW(VariantGetType, variant_get_type)
// clang-format on

typedef struct Godot {
  GDExtensionClassLibraryPtr library;
#define GODOT_MEMBER(type, name) GDExtensionInterface##type name;
  GODOT_FUNCTIONS(GODOT_MEMBER)
} Godot;

#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

// As large as they are in Godot's usual build, with single precision. All zero is nil, or the empty string.
typedef struct Variant {
  uint64_t opaque[3];
} Variant;

typedef struct Name {
  void *opaque;
} Name;

// What one call from a script has made, which is freed when it returns.
typedef struct Block Block;
typedef struct Scratch {
  const Godot *godot;
  Block *blocks;
} Scratch;

// Zeroed.
void *scratch_take(Scratch *scratch, size_t size);
// Has the variant destroyed with the scratch.
const Variant *scratch_keep(Scratch *scratch, Variant variant);
void scratch_free(Scratch *scratch);

// A StringName.
Name name_new(const Godot *godot, const char *text);
void name_free(const Godot *godot, Name *name);

// The caller owns what these make.
Variant variant_of(const Godot *godot, GDExtensionVariantType type, void *value);
Variant variant_empty(const Godot *godot, GDExtensionVariantType type);
Variant variant_of_bool(const Godot *godot, bool value);
Variant variant_of_int(const Godot *godot, int64_t value);
Variant variant_of_real(const Godot *godot, double value);
Variant variant_of_text(const Godot *godot, const char *text);
Variant variant_of_vector(const Godot *godot, TroupeVector vector);
Variant variant_of_bytes(const Godot *godot, const void *bytes, size_t size);

// These take over the key and the value.
void dictionary_put(const Godot *godot, Variant *dictionary, Variant key, Variant value);
void dictionary_put_named(const Godot *godot, Variant *dictionary, const char *key, Variant value);
void array_append(const Godot *godot, Variant *array, Variant value);

// These convert as a script would, and give 0 for nil.
int64_t int_of(const Godot *godot, const Variant *variant);
double real_of(const Godot *godot, const Variant *variant);
// A Vector2 has a z of 0.
TroupeVector vector_of(const Godot *godot, const Variant *variant);
// NULL for nil.
const char *text_of(Scratch *scratch, const Variant *variant);

// Of any array or dictionary.
size_t size_of(const Godot *godot, const Variant *variant);
// The value inside, which must be of that type.
void *contents_of(const Godot *godot, const Variant *variant, GDExtensionVariantType type);
// Of a PackedByteArray.
const void *bytes_of(const Godot *godot, const Variant *variant, size_t *size);
// Nil if it lacks the key, or is nil itself.
const Variant *dictionary_get(Scratch *scratch, const Variant *dictionary, const char *key);

typedef struct Entry {
  const Variant *key;
  const Variant *value;
} Entry;

// Nil has none.
const Entry *dictionary_entries(Scratch *scratch, const Variant *dictionary, size_t *count);
