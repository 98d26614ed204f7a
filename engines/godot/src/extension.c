// The entry point, which registers the class TroupeClient. The add-on's nodes are scripts on top of it.
#include <stdlib.h>

#include "methods.h"

#define CLASS_NAME "TroupeClient"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { USAGE_DEFAULT = 6, USAGE_NIL_IS_VARIANT = 1 << 17 };

typedef struct Constant {
  const char *name;
  int64_t value;
} Constant;

#define CONSTANT(name) \
  { #name, TROUPE_##name }

static const Constant CONSTANTS[] = {
    {"NO_EVENT", -1}, CONSTANT(JOINED), CONSTANT(DROPPED),   CONSTANT(ENDED),   CONSTANT(SNAPSHOT),
    CONSTANT(DELTA),  CONSTANT(STATUS), CONSTANT(WHY),       CONSTANT(AUDIO),   CONSTANT(ACK),
    CONSTANT(SAY),    CONSTANT(TELL),   CONSTANT(CHAT),      CONSTANT(CHOICES), CONSTANT(START),
    CONSTANT(FINISH), CONSTANT(OTHER),  CONSTANT(CUT),       CONSTANT(COMMAND), CONSTANT(SAVED),
    CONSTANT(LOADED), CONSTANT(PLAYER), CONSTANT(SPECTATOR), CONSTANT(HOST),    CONSTANT(TICKS_PER_SECOND)};

static const Method *const TABLES[] = {CONNECTION_METHODS, EVENT_METHODS, COMMAND_METHODS, WORLD_METHODS};

Instance *instance_of(const Godot *godot, const Variant *object) {
  GDExtensionObjectPtr pointer;
  godot->get_variant_to_type_constructor(TYPE(OBJECT))(&pointer, (Variant *)object);
  return pointer ? godot->object_get_instance_binding(pointer, godot->library, NULL) : NULL;
}

void instance_close(Instance *instance) {
  if (instance->client)
    troupe_close(instance->client);
  feed_free(instance->feed);
  *instance = (Instance){.godot = instance->godot};
}

static GDExtensionObjectPtr create_instance(void *context, GDExtensionBool notifies) {
  static const GDExtensionInstanceBindingCallbacks NO_CALLBACKS;
  const Godot *godot = context;
  (void)notifies; // RefCounted does nothing on NOTIFICATION_POSTINITIALIZE
  Name parent = name_new(godot, "RefCounted");
  Name name = name_new(godot, CLASS_NAME);
  GDExtensionObjectPtr object = godot->classdb_construct_object2(&parent);
  Instance *instance = godot->mem_alloc(sizeof(Instance));
  *instance = (Instance){.godot = godot};
  godot->object_set_instance(object, &name, instance);
  godot->object_set_instance_binding(object, godot->library, instance, &NO_CALLBACKS);
  name_free(godot, &parent);
  name_free(godot, &name);
  return object;
}

static void free_instance(void *context, GDExtensionClassInstancePtr instance) {
  const Godot *godot = context;
  instance_close(instance);
  godot->mem_free(instance);
}

static uint32_t count_arguments(const Method *method) {
  uint32_t count = 0;
  while (count < MAX_ARGUMENTS && method->arguments[count].name)
    count++;
  return count;
}

// Arrays are read in place, so they must be of the very type.
static bool fits(const Godot *godot, const Variant *variant, GDExtensionVariantType type) {
  GDExtensionVariantType own = godot->variant_get_type(variant);
  return !type || own == type || (type < TYPE(DICTIONARY) && godot->variant_can_convert_strict(own, type));
}

static GDExtensionCallError check_call(const Method *method, const Instance *instance,
                                       const GDExtensionConstVariantPtr *arguments, uint32_t count) {
  if (count < method->required)
    return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS,
                                  .expected = (int32_t)method->required};
  if (count > count_arguments(method))
    return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                                  .expected = (int32_t)count_arguments(method)};
  for (uint32_t i = 0; i < count; i++)
    if (!fits(instance->godot, arguments[i], method->arguments[i].type))
      return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, (int32_t)i,
                                    (int32_t)method->arguments[i].type};
  return (GDExtensionCallError){.error = GDEXTENSION_CALL_OK};
}

// What a call lacks, or NULL.
static const char *unmet_need(const Method *method, const Instance *instance) {
  if (method->need >= NEEDS_CLIENT && !instance->client)
    return "This TroupeClient is not open.";
  return method->need == NEEDS_EVENT && !instance->event ? "The latest poll gave no event." : NULL;
}

static void dispatch(void *row, GDExtensionClassInstancePtr self, const GDExtensionConstVariantPtr *arguments,
                     GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
  static const Variant NIL;
  const Method *method = row;
  Instance *instance = self;
  const Godot *godot = instance->godot;
  *error = check_call(method, instance, arguments, (uint32_t)count);
  if (error->error)
    return;
  const char *lack = unmet_need(method, instance);
  if (lack) {
    godot->print_error(lack, method->name, CLASS_NAME, 0, true);
    *(Variant *)result = variant_empty(godot, method->result);
    return;
  }
  Call call = {{.godot = godot}, godot, instance, .client = instance->client};
  for (int i = 0; i < MAX_ARGUMENTS; i++)
    call.arguments[i] = i < count ? arguments[i] : &NIL;
  *(Variant *)result = method->run(&call);
  scratch_free(&call.scratch);
}

static GDExtensionPropertyInfo describe(GDExtensionVariantType type, Name *name, Name *empty) {
  return (GDExtensionPropertyInfo){type, name, empty, .hint_string = empty,
                                   .usage = USAGE_DEFAULT | (type ? 0 : USAGE_NIL_IS_VARIANT)};
}

// As one with any number of arguments, which Godot always calls with Variants.
static void register_method(const Godot *godot, const Name *class_name, const Method *method) {
  Name empty = {0};
  Name name = name_new(godot, method->name);
  Name names[MAX_ARGUMENTS];
  GDExtensionPropertyInfo arguments[MAX_ARGUMENTS];
  for (uint32_t i = 0; i < method->required; i++) {
    names[i] = name_new(godot, method->arguments[i].name);
    arguments[i] = describe(method->arguments[i].type, &names[i], &empty);
  }
  GDExtensionPropertyInfo result = describe(method->result, &empty, &empty);
  GDExtensionClassMethodInfo info = {
      .name = &name,
      .method_userdata = (void *)method,
      .call_func = dispatch,
      .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
      .has_return_value = true,
      .return_value_info = &result,
      .argument_count = method->required,
      .arguments_info = arguments,
      .arguments_metadata = (GDExtensionClassMethodArgumentMetadata[MAX_ARGUMENTS]){0}};
  godot->classdb_register_extension_class_method(godot->library, class_name, &info);
  for (uint32_t i = 0; i < method->required; i++)
    name_free(godot, &names[i]);
  name_free(godot, &name);
}

static void log_line(void *context, const char *line) {
  const Godot *godot = context;
  godot->print_warning(line, "", "Troupe", 0, true);
}

static void initialize(void *context, GDExtensionInitializationLevel level) {
  const Godot *godot = context;
  if (level != GDEXTENSION_INITIALIZATION_SCENE)
    return;
  troupe_set_hooks(&(TroupeHooks){context, .log = log_line});
  Name name = name_new(godot, CLASS_NAME);
  Name parent = name_new(godot, "RefCounted");
  GDExtensionClassCreationInfo5 info = {.is_exposed = true,
                                        .create_instance_func = create_instance,
                                        .free_instance_func = free_instance,
                                        .class_userdata = context};
  godot->classdb_register_extension_class5(godot->library, &name, &parent, &info);
  for (size_t i = 0; i < COUNT_OF(TABLES); i++)
    for (const Method *method = TABLES[i]; method->name; method++)
      register_method(godot, &name, method);
  for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++) {
    Name constant = name_new(godot, CONSTANTS[i].name);
    godot->classdb_register_extension_class_integer_constant(godot->library, &name, &(Name){0}, &constant,
                                                             CONSTANTS[i].value, false);
    name_free(godot, &constant);
  }
  name_free(godot, &name);
  name_free(godot, &parent);
}

static void deinitialize(void *context, GDExtensionInitializationLevel level) {
  Godot *godot = context;
  if (level != GDEXTENSION_INITIALIZATION_SCENE)
    return;
  Name name = name_new(godot, CLASS_NAME);
  godot->classdb_unregister_extension_class(godot->library, &name);
  name_free(godot, &name);
  troupe_set_hooks(NULL);
  free(godot);
}

GDExtensionBool troupe_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                  GDExtensionInitialization *out);

__attribute__((visibility("default"))) GDExtensionBool
troupe_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                  GDExtensionInitialization *out) {
  Godot *godot = malloc(sizeof(Godot));
  if (!godot)
    return false;
#define FIND_FUNCTION(type, name) .name = (GDExtensionInterface##type)(void (*)(void))find(#name),
  *godot = (Godot){library, GODOT_FUNCTIONS(FIND_FUNCTION)};
  *out = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, godot, initialize, deinitialize};
  return true;
}
