// Gives syntax its names and types. A `hint`, which may be NULL, is the type that the place wants:
// it only picks among the meanings of a name.
#pragma once
#include "server/world/parse/syntax.h"

// make.c: nodes, with constants folded. Their source is the compiler's `span`.
const Expr *make(Compiler *compiler, Expr expr);
const Expr *make_constant(Compiler *compiler, Type type, Value value);
const Expr *make_variable(Compiler *compiler, uint32_t variable);
const Expr *make_operator(Compiler *compiler, Operator op, const Expr *a, const Expr *b);
// An int as a number; anything else as it is.
const Expr *make_widened(Compiler *compiler, const Expr *expr);
const Expr *make_if(Compiler *compiler, const Expr *condition, const Expr *then, const Expr *otherwise);
const Expr *make_field(Compiler *compiler, const Expr *owner, const Field *field, const Expr *key);
const Expr *make_is(Compiler *compiler, const Expr *entity, const Kind *kind);
const Expr *make_tile(Compiler *compiler, const Expr *entity);
const Expr *make_nearest(Compiler *compiler, const Loop *loop);
// The same, shown as the compiler's `span`.
const Expr *make_renamed(Compiler *compiler, const Expr *expr);

// A field that several kinds declare is a chain of EXPR_IF, with an EXPR_FIELD for each. This takes
// the next one off the chain, or gives NULL.
const Expr *next_alternative(const Expr **chain);
// The field, if the expression is a whole set or table; else NULL.
const Field *collection_of(const Expr *expr);
// The type of its members or keys.
Type collection_key(Compiler *compiler, const Expr *collection);

// numbers.c. Where the hint is a number, or the other operand is one, `/` keeps the fraction.
const Expr *check_literal(Compiler *compiler, const Syntax *syntax, int64_t sign);
const Expr *check_duration(Compiler *compiler, const Syntax *syntax);
// An int or a number.
const Expr *check_numeric(Compiler *compiler, const Syntax *syntax, const Type *hint);
// For an operator on ints or numbers. `right` may be NULL.
const Expr *check_arithmetic(Compiler *compiler, Operator op, const Syntax *left, const Syntax *right,
                             const Type *hint);
// What has been checked as `expr` from `draw` on, to stand beside `other`.
const Expr *check_beside(Compiler *compiler, const Syntax *syntax, const Expr *expr, const Expr *other,
                         uint32_t draw);
// For what has a meaning of its own, such as a derived field, whose `/` does not depend on its use.
const Type *hint_without_fractions(const Type *hint);

// values.c
// May give a whole set or table.
const Expr *check_any(Compiler *compiler, const Syntax *syntax, const Type *hint);
const Expr *check_single(Compiler *compiler, const Syntax *syntax, const Type *hint);
// Something that can be of the type. An entity stands for its tile where a position is wanted.
const Expr *check_as(Compiler *compiler, const Syntax *syntax, Type type);
const Expr *fail_type(Compiler *compiler, Span span, Type found, Type wanted);
// Without its quotes and escapes, in the compiler's arena.
const char *unquote(Compiler *compiler, Span string);

// comparisons.c
const Expr *check_equality(Compiler *compiler, Operator op, const Syntax *left, const Syntax *right);
const Expr *check_membership(Compiler *compiler, const Syntax *syntax);

// names.c
const Expr *check_path(Compiler *compiler, const Syntax *syntax, const Type *hint);
// In what the host types, a text stands for the entity of that name where one is wanted.
bool is_quoted_name(const Compiler *compiler, const Syntax *syntax, const Type *hint);
// For such a text, and for `@ID`.
const Expr *check_living_entity(Compiler *compiler, const Syntax *syntax);
// As much of a path in a text as leads somewhere; `path->end` is moved to there.
const Expr *check_path_in_text(Compiler *compiler, Span *path);
// What the syntax means, if it is one name that means anything; else NULL, and no fault.
const Expr *peek_name(Compiler *compiler, const Syntax *syntax, const Type *hint);
// The number of the visible variable of that name, or -1.
int find_variable(const Compiler *compiler, Span name);
const Expr *current_self(Compiler *compiler);
// The kind that the syntax names, or NULL.
const Kind *peek_kind(Compiler *compiler, const Syntax *syntax);
// Fails if there is none.
const Kind *check_kind(Compiler *compiler, Span name);

// inlining.c
// The derived field or the function whose source is being checked.
struct Inlining {
  const char *name;
  const char *source;
  const Kind *owner; // whose fields a bare name may mean
  const Expr *self;
  const Function *function; // or NULL
  const Expr *const *arguments;
  uint32_t first_variable; // those before it are hidden
  const Inlining *outer;
};

const Expr *check_derived(Compiler *compiler, const Member *member, const Expr *self, const Type *hint);
const Expr *check_function(Compiler *compiler, const Function *function, const Expr **arguments,
                           const Type *hint);
const Expr *check_own_call(Compiler *compiler, const Function *function, const Syntax *call,
                           const Type *hint);
// What was passed for that parameter of the function that is being checked, or NULL.
const Expr *find_argument(Compiler *compiler, const char *name);

// members.c
// Reads a field, with its groups, off the front of the path.
const Expr *check_member(Compiler *compiler, const Expr *owner, Span *path, const Type *hint);
// Splits off the path's first name.
Span take_name(Span *path);

// coordinates.c
const Expr *check_host_position(Compiler *compiler, const Syntax *list);
// 0 for no position.
const Expr *make_host_coordinate(Compiler *compiler, const Expr *position, uint32_t axis);

// calls.c
const Expr *check_call(Compiler *compiler, const Syntax *syntax, const Type *hint);
// beliefs.c
// `believes(who, syntax)`, or without `who` its `truth`.
const Expr *check_believed(Compiler *compiler, const Syntax *who, const Syntax *syntax, const Type *hint);
const Expr *check_age(Compiler *compiler, const Syntax *syntax);
// `source(syntax)`
const Expr *check_teller(Compiler *compiler, const Syntax *syntax);
// For a SYNTAX_INFORM: appends copies of `base`, filled in but for their loop.
void check_belief_effect(Compiler *compiler, const Syntax *syntax, Effect base, EffectArray *out);

// loops.c
// A loop without a variable over the kind or set that the syntax names.
Loop open_loop_in(Compiler *compiler, const Syntax *syntax);
// Declares the variable of a SYNTAX_FOR until close_loop. The result's `set` may be a chain.
Loop open_loop(Compiler *compiler, const Syntax *syntax);
// The same for an unnamed variable over a set.
Loop open_loop_over(Compiler *compiler, const Expr *set);
void close_loop(Compiler *compiler, const Loop *loop);
// Fails unless it can be one.
const char *check_variable_name(Compiler *compiler, Span span);
// Declares a variable, unless there are too many.
uint8_t open_variable(Compiler *compiler, const char *name, Type type);
// A lasting copy of the loop over one alternative of its set.
const Loop *keep_loop(Compiler *compiler, Loop loop, const Expr *set);

// effects.c: appends copies of `base`, filled in.
void check_effect(Compiler *compiler, const Syntax *syntax, Effect base, EffectArray *out);

// What is to be stored in a field of the type.
const Expr *check_assigned(Compiler *compiler, const Syntax *syntax, Type type);

// templates.c
Template check_template(Compiler *compiler, const char *text);
// A bit for each variable that it reads.
uint32_t template_variables(Template template);

// selections.c
// Whether a `$` is followed by `plural(`, `ordinal(` or `select(`.
bool starts_selection(const char *name);
// Reads one, and moves past it.
Piece check_selection(Compiler *compiler, const char **at);

// quotations.c
// Text in quotes, or a map of it by language: a constant, or an EXPR_FORMAT if it has something to fill in.
const Expr *check_string(Compiler *compiler, const Syntax *syntax);
void find_quotations(Compiler *compiler, const Syntax *syntax, Quotations *out);
