// Turns the language's short strings into the trees of expression.h: they are parsed (parse/), then
// given their names and types (check/). Results point into their source, which must outlive them.
#pragma once
#include "proto/base/spelling.h"
#include "proto/model/state.h"
#include "server/world/lexer.h"
#include "server/world/types.h"
#include "server/world/world.h"

// Why the last string did not compile.
typedef struct Fault {
  const char *at;      // in the source; NULL if there is no fault
  const char *message; // NULL if it only follows from one that was reported before
  const char *unknown; // the name, if the fault is that nothing is called so
} Fault;

typedef struct Variable {
  const char *name;
  Type type;
  bool faulty;
  const Spawn *spawn; // if it is the name of a new entity
  bool is_candidate;  // a `nearest` or `best` parameter is being tried with it
} Variable;

// What a translator's file gives for a text in quotes, in one language.
typedef struct QuotedTranslation {
  const char *text;  // or NULL
  const char *place; // for messages
  bool is_draft;     // if it does not fit, it is passed over
} QuotedTranslation;

// An `age(X)`: minds of the one kind have to note when they see those of the other.
typedef struct SightingAge {
  const Kind *mind;
  const Kind *subject;
} SightingAge;
typedef ARRAY(SightingAge) SightingAges;

typedef struct Inlining Inlining;

typedef struct Compiler {
  const World *world;
  const State *state;        // if set, names are those of its entities, which become constants
  Texts *texts;              // gets the texts in quotes
  Arena *arena;              // gets the results
  const Names *translations; // from a text in quotes, as written, to a QuotedTranslation per language
  uint32_t language;         // that the text at hand is written in
  SightingAges *sightings;   // gets each `age(X)`, if it is set
  const Field *running;      // if set, it is read in place of self's `doing`
  bool invents;              // the deeds that its effects spawn are lies
  bool allows_random;
  uint32_t draw; // the number of the next `random`
  Variable variables[MAX_VARIABLES];
  uint32_t variable_count;
  uint64_t work; // on all strings so far

  // These hold for one string.
  Fault fault;
  Arena scratch;
  Span span;                // of what is being checked
  const Inlining *inlining; // or NULL
  const Expr *believer;     // inside a `believes`
  const Expr *last_derived;
  uint32_t depth;
  uint32_t steps;
  bool saw_unit;
} Compiler;

typedef ARRAY(Effect) EffectArray;

// Starts a definition, with no variable but `self`. Its draws depend on `name` alone, so that they
// stay the same whatever else is added to the world.
void compiler_enter(Compiler *compiler, const Kind *self, const char *name);
// Adds a variable. The caller keeps below MAX_VARIABLES.
void compiler_declare(Compiler *compiler, Variable variable);
void compiler_free(Compiler *compiler);

// These give NULL or false, and set `fault`, if the source is wrong.
const Expr *compile_value(Compiler *compiler, const char *source, Type type);
// One value of any type.
const Expr *compile_single(Compiler *compiler, const char *source);
// With arguments that have been checked. They may be replaced.
const Expr *compile_call(Compiler *compiler, const Function *function, const Expr **arguments);
// An entity or a position.
const Expr *compile_destination(Compiler *compiler, const char *source);
const Expr *compile_duration(Compiler *compiler, const char *source);
// The entity of the latest variable's kind that is nearest, of those for which `filter` (or NULL) holds.
const Expr *compile_nearest(Compiler *compiler, const char *source, const char *filter);
// The same for `[if CONDITION] by NUMBER`, in which the kind's name stands for the variable too.
const Expr *compile_best(Compiler *compiler, const char *source, const char *rest);
// These only check it: each use is compiled where it stands.
bool compile_derived(Compiler *compiler, const Member *member);
// The same, but it leaves no fault.
bool compile_derived_type(Compiler *compiler, const Member *member, Type *type);
bool compile_function(Compiler *compiler, const Function *function);
// Appends one or more. `spawn … as NAME` declares a variable, which the caller drops after the list.
bool compile_effect(Compiler *compiler, const char *source, Place place, EffectArray *out);
bool compile_template(Compiler *compiler, const char *source, Template *out);
// Sets `fault`, at `at`, unless the translation fills in what the original does.
bool compare_placeholders(Compiler *compiler, Template original, Template translation, const char *at);

// A text in quotes that players may come to read: one that is not only compared.
typedef struct Quotation {
  Span span;
  const char *const *texts; // for each language, or NULL
} Quotation;
typedef ARRAY(Quotation) Quotations;

// Appends those of an effect, or of an expression, without checking it.
void list_quotations(Compiler *compiler, const char *source, bool is_effect, Quotations *out);

// Offers so many of the names that a great many errors in a huge world are still quick.
void spelling_offer_names(Spelling *spelling, const Names *names);
// "; did you mean `x`?", or "".
const char *spelling_hint(Arena *arena, const Spelling *spelling);
