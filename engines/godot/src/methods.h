// The methods of the class TroupeClient. Each passes a call on to <troupe/client.h>.
#pragma once
#include "feed.h"
#include "variants.h"

enum { MAX_ARGUMENTS = 4 };

typedef struct Instance {
  const Godot *godot;
  TroupeClient *client;     // NULL until it is opened, and once it is closed
  const TroupeEvent *event; // the latest that was polled, or NULL
  Feed *feed;               // while it is open
} Instance;

typedef struct Call {
  Scratch scratch;
  const Godot *godot;
  Instance *instance;
  TroupeClient *client;
  const Variant *arguments[MAX_ARGUMENTS]; // one that was left out is nil
} Call;

typedef struct Argument {
  const char *name;
  GDExtensionVariantType type; // NIL takes any
} Argument;

// Without it, a call is an error in the script.
typedef enum Need { NEEDS_NOTHING, NEEDS_CLIENT, NEEDS_EVENT } Need;

typedef struct Method {
  const char *name; // NULL ends a table
  Variant (*run)(Call *call);
  Need need;
  GDExtensionVariantType result; // NIL for any, or none
  uint32_t required;             // of its arguments
  Argument arguments[MAX_ARGUMENTS];
} Method;

extern const Method CONNECTION_METHODS[];
extern const Method EVENT_METHODS[];
extern const Method COMMAND_METHODS[];
extern const Method WORLD_METHODS[];

#define NOTHING ((Variant){0})

static inline int64_t int_at(const Call *call, int index) {
  return int_of(call->godot, call->arguments[index]);
}

static inline TroupeEntity entity_at(const Call *call, int index) {
  return (TroupeEntity)int_at(call, index);
}

// "" if it was left out.
static inline const char *text_at(Call *call, int index) {
  const char *text = text_of(&call->scratch, call->arguments[index]);
  return text ? text : "";
}

static inline Variant give_int(const Call *call, int64_t value) {
  return variant_of_int(call->godot, value);
}

static inline Variant give_text(const Call *call, const char *text) {
  return variant_of_text(call->godot, text);
}

// The instance behind an object, or NULL if that is of another class.
Instance *instance_of(const Godot *godot, const Variant *object);
void instance_close(Instance *instance);
// A value that no field can hold passes as its text, which the session then refuses with a warning.
TroupeInput input_of(Call *call, const Variant *variant);
