// The values of a definition's parameters.
#pragma once
#include "server/sim/earlier.h"
#include "server/sim/wakeups.h"

// Binds the scope's parameters from `first` on to each combination of values in turn, and calls `visit`
// until it returns false. A `nearest` has one value or none. The state must not change meanwhile.
// Returns whether it got to the end.
bool bindings_each(Scope *scope, Parameters parameters, uint32_t first, bool (*visit)(Scope *, void *),
                   void *context);
// Whether the value is of the parameter's kind, words or range.
bool parameter_allows(const Sim *sim, const Parameter *parameter, Value value);
// An event's `with`, in this tick's arena.
Detail bindings_detail(Sim *sim, Parameters parameters, const Value *arguments);
Detail position_detail(Sim *sim, const char *name, Value position);
// Appends `name(a, b)`, or just the name if it has no parameters.
void bindings_show(Buffer *out, const Sim *sim, const Definition *definition, const Value *arguments);

// What saved values were bound to before an edit. A zeroed one takes their words as they are.
typedef struct Rebinding {
  const Earlier *earlier;
  const Definition *definition;
} Rebinding;

// Saved by name, so that they can be read under an edited world: false if they no longer fit.
void bindings_save(Buffer *out, const Sim *sim, Parameters parameters, const Value *arguments);
bool bindings_restore(const Sim *sim, Parameters parameters, const Packed *saved, Rebinding rebinding,
                      Value *arguments);
// The same from the values themselves. The rebinding must have both its parts.
bool bindings_carry(const Sim *sim, Parameters parameters, const Value *old_arguments, Rebinding rebinding,
                    Value *arguments);
