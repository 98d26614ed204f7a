// `believes`, `truth`, `age` and `source`, and the effects `inform` and `forget`.
//
// `believes(W, …)` is pushed down to the fields that it reads, and each becomes a cell of W's own tables.
// `inform` is written as an effect on those same cells. So the planner foresees one from the other as it does
// any write, and knows nothing of beliefs.
#include "server/world/check/check.h"

static FieldRole role_of(const Compiler *compiler, const Expr *expr) {
  return expr->op == EXPR_FIELD ? minds_role(&compiler->world->minds, expr->field) : (FieldRole){0};
}

typedef struct LearnedSearch {
  const Compiler *compiler;
  bool found;
} LearnedSearch;

static bool look_for_learned(const Expr *expr, void *context) {
  LearnedSearch *search = context;
  FieldRole role = role_of(search->compiler, expr);
  search->found |= role.is_learned || role.is_memory || expr->op == EXPR_FORMAT ||
                   (operator_has(expr->op, OP_READS_MAP) && expr->op != EXPR_INFLUENCE);
  return !role.stands_for && expr->op != EXPR_BELIEVES && expr->op != EXPR_TRUTH;
}

// Whether two minds can disagree about it.
static bool is_a_matter_of_belief(const Compiler *compiler, const Expr *expr) {
  LearnedSearch search = {.compiler = compiler};
  if (compiler->world->minds.by_kind)
    expr_each(expr, look_for_learned, &search);
  return search.found;
}

static const Expr *make_in_view(Compiler *compiler, const Expr *mind, const Expr *expr) {
  return make(compiler, mind ? (Expr){EXPR_BELIEVES, .a = mind, .b = expr, .type = expr->type}
                             : (Expr){EXPR_TRUTH, .a = expr, .type = expr->type});
}

static bool may_keep(const Expr *mind, const BeliefTables *tables, const Field *field) {
  return tables->field == field && kinds_meet(mind->type.kind, tables->value->owner);
}

static const Expr *as_believed(Compiler *compiler, const Expr *mind, const Expr *expr);

// The cell of whichever table the mind has for the field.
static const Expr *believed_cell(Compiler *compiler, const Expr *mind, const Expr *cell) {
  const Expr *subject = as_believed(compiler, mind, cell->a);
  const Expr *result = make_in_view(compiler, mind, cell);
  EACH(each, compiler->world->minds.tables) {
    if (!may_keep(mind, *each, cell->field))
      continue;
    const Expr *stored = make_field(compiler, mind, (*each)->value, subject);
    const Kind *owner = (*each)->value->owner;
    result = kind_is(mind->type.kind, owner)
                 ? stored
                 : make_if(compiler, make_is(compiler, mind, owner), stored, result);
  }
  return result;
}

static const Expr *position_of_entity(Compiler *compiler, const Expr *entity) {
  return make_field(compiler, entity, schema_builtin(compiler->world->schema, FIELD_POS), NULL);
}

static const Expr *make_is_set(Compiler *compiler, const Expr *value) {
  return make_operator(compiler, EXPR_NOT_EQUAL, value, make_constant(compiler, value->type, NONE));
}

// As the mind sees it, or without one as it is.
static const Expr *as_believed(Compiler *compiler, const Expr *mind, const Expr *expr) {
  if (!expr || failed(compiler) || !is_a_matter_of_belief(compiler, expr))
    return expr;
  FieldRole role = role_of(compiler, expr);
  if (mind && role.is_learned && expr->field->shape == SHAPE_SINGLE)
    return believed_cell(compiler, mind, expr);
  if (mind && expr->op == EXPR_TILE) {
    const Expr *position = as_believed(compiler, mind, position_of_entity(compiler, expr->a));
    return make_if(compiler, make_is_set(compiler, position), position, make_in_view(compiler, mind, expr));
  }
  if (role.is_learned || role.is_memory || operator_has(expr->op, OP_LOOPS | OP_READS_MAP | OP_READS_CHANCE))
    return make_in_view(compiler, mind, expr);
  Expr copy = *expr;
  copy.variables = 0;
  copy.a = operator_has(expr->op, OP_READS_MINDS) ? expr->a : as_believed(compiler, mind, expr->a);
  copy.b = as_believed(compiler, mind, expr->b);
  copy.c = as_believed(compiler, mind, expr->c);
  return make(compiler, copy);
}

const Expr *check_believed(Compiler *compiler, const Syntax *who, const Syntax *syntax, const Type *hint) {
  const Expr *mind = who ? check_as(compiler, who, ANY_ENTITY_TYPE(compiler->world->schema)) : NULL;
  const Expr *outer = compiler->believer;
  compiler->believer = mind;
  const Expr *expr = check_single(compiler, syntax, hint);
  compiler->believer = outer;
  return make_renamed(compiler, as_believed(compiler, mind, expr));
}

// Whose beliefs `age` and `source` are about.
static const Expr *check_own_mind(Compiler *compiler, const char *what) {
  const Expr *mind = compiler->believer ? compiler->believer : current_self(compiler);
  if (failed(compiler))
    return mind;
  EACH(kind, compiler->world->schema->kinds)
    if (kind_is(*kind, mind->type.kind) && minds_of(&compiler->world->minds, *kind))
      return mind;
  return fail(compiler, compiler->span.start, "`%s` needs a mind: give `%s` a `learns` or a `remembers`",
              what, mind->type.kind->name);
}

// `x.tile` stands for its place. The result may be a chain.
static const Expr *check_subject(Compiler *compiler, const Syntax *syntax) {
  const Expr *expr = check_any(compiler, syntax, NULL);
  return expr->op == EXPR_TILE ? position_of_entity(compiler, expr->a) : expr;
}

static bool is_learned(const Compiler *compiler, const Expr *cells) {
  for (const Expr *cell; (cell = next_alternative(&cells));)
    if (role_of(compiler, cell).is_learned)
      return true;
  return false;
}

static const Expr *fail_unlearned(Compiler *compiler, const Syntax *syntax, const Expr *cells) {
  const Expr *cell = next_alternative(&cells);
  if (cell->type.base == TYPE_ENTITY && minds_is_deed(&compiler->world->minds, cell->type.kind))
    return fail(compiler, syntax->span.start,
                "a deed is told with `WHO.memories.deeds += %.*s`, and forgotten with `-=`",
                SHOW_SPAN(syntax->span));
  if (cell->op != EXPR_FIELD || cell == compiler->last_derived)
    return fail(compiler, syntax->span.start, "`%.*s` is no stored field; name one such as `thief.pos`",
                SHOW_SPAN(syntax->span));
  return fail(compiler, syntax->span.start, "everyone knows `%.*s`: no kind has `%s` in its `learns`",
              SHOW_SPAN(syntax->span), cell->field->name);
}

static const Expr *make_recall(Compiler *compiler, Operator op, const Expr *mind, const Expr *subject,
                               const Field *field) {
  Type type = op == EXPR_SOURCE ? ANY_ENTITY_TYPE(compiler->world->schema) : INT_TYPE;
  return make(compiler, (Expr){op, .a = mind, .b = subject, .field = field, .type = type});
}

// Of whichever field the subject has.
static const Expr *recall_field(Compiler *compiler, Operator op, const Expr *mind, const Expr *cells) {
  if (cells->op != EXPR_IF)
    return make_recall(compiler, op, mind, cells->a, cells->field);
  const Expr *then = recall_field(compiler, op, mind, cells->b);
  return make_if(compiler, cells->a, then, recall_field(compiler, op, mind, cells->c));
}

static bool is_stored(const Expr *cells) {
  for (const Expr *cell; (cell = next_alternative(&cells));)
    if (cell->op != EXPR_FIELD)
      return false;
  return true;
}

static bool is_deed(const Compiler *compiler, const Expr *expr) {
  return expr->type.base == TYPE_ENTITY && !collection_of(expr) &&
         minds_is_deed(&compiler->world->minds, expr->type.kind);
}

static const Expr *time_of(Compiler *compiler, const Syntax *syntax) {
  const Expr *expr = check_subject(compiler, syntax);
  if (failed(compiler))
    return expr;
  if (is_stored(expr) && is_learned(compiler, expr))
    return recall_field(compiler, EXPR_LEARNED_AT, check_own_mind(compiler, "age"), expr);
  if (is_deed(compiler, expr))
    return make_if(compiler, make_is_set(compiler, expr),
                   make_field(compiler, expr, compiler->world->minds.deed.time, NULL),
                   make_constant(compiler, INT_TYPE, NEVER_LEARNED));
  if (expr->type.base != TYPE_ENTITY || collection_of(expr))
    return fail_unlearned(compiler, syntax, expr);
  const Expr *mind = check_own_mind(compiler, "age");
  if (compiler->sightings && !failed(compiler))
    ARRAY_PUSH(*compiler->sightings, (SightingAge){mind->type.kind, expr->type.kind});
  return make_recall(compiler, EXPR_LEARNED_AT, mind, expr, NULL);
}

// As arithmetic on the time, so that a condition on it sleeps until it can change.
const Expr *check_age(Compiler *compiler, const Syntax *syntax) {
  const Expr *time = time_of(compiler, syntax);
  const Expr *now = make(compiler, (Expr){.op = EXPR_TICK, .type = INT_TYPE});
  return make_operator(compiler, EXPR_MAX, make_operator(compiler, EXPR_SUBTRACT, now, time),
                       make_constant(compiler, INT_TYPE, 0));
}

const Expr *check_teller(Compiler *compiler, const Syntax *syntax) {
  const Expr *mind = check_own_mind(compiler, "source");
  const Expr *expr = check_subject(compiler, syntax);
  if (failed(compiler))
    return expr;
  if (is_stored(expr) && is_learned(compiler, expr))
    return recall_field(compiler, EXPR_SOURCE, mind, expr);
  if (is_deed(compiler, expr))
    return make_recall(compiler, EXPR_SOURCE, mind, expr, NULL);
  return fail_unlearned(compiler, syntax, expr);
}

// One `inform` or `forget` that is being spelled out.
typedef struct Telling {
  Compiler *compiler;
  const Syntax *syntax;
  const Expr *mind;
  Effect base;
  EffectArray *out;
} Telling;

static const Expr *make_and(Compiler *compiler, const Expr *a, const Expr *b) {
  return a ? make_operator(compiler, EXPR_AND, a, b) : b;
}

// Fills in the value, and the condition on which the hearer takes it.
static Effect with_news(const Telling *telling, Effect effect, const Expr *subject, const Expr *cell) {
  Compiler *compiler = telling->compiler;
  const Field *field = cell->field;
  if (effect.type == EFFECT_CLAIM) {
    effect.value = check_assigned(compiler, telling->syntax->b->b, field->type);
  } else {
    const Expr *theirs = make_recall(compiler, EXPR_LEARNED_AT, effect.teller, subject, field);
    const Expr *own = make_recall(compiler, EXPR_LEARNED_AT, telling->mind, subject, field);
    effect.condition =
        make_and(compiler, effect.condition, make_operator(compiler, EXPR_GREATER, theirs, own));
    if (field->shape == SHAPE_SINGLE)
      effect.value = as_believed(compiler, effect.teller, cell);
    if (field_is_place(field))
      effect.condition = make_and(compiler, effect.condition, make_is_set(compiler, effect.value));
  }
  Expr heeds = {EXPR_HEEDS,     .a = telling->mind,
                .b = subject,   .c = field_is_place(field) ? effect.value : NULL,
                .field = field, .type = BOOL_TYPE};
  effect.condition = make_and(compiler, effect.condition, make(compiler, heeds));
  return effect;
}

static void add_for_cell(const Telling *telling, const Expr *cell) {
  Compiler *compiler = telling->compiler;
  const Expr *teller = telling->base.teller ? telling->base.teller : telling->mind;
  const Expr *subject = as_believed(compiler, teller, cell->a);
  EACH(tables, compiler->world->minds.tables) {
    if (failed(compiler) || !may_keep(telling->mind, *tables, cell->field))
      continue;
    Effect effect = telling->base;
    effect.target = make_field(compiler, telling->mind, (*tables)->value, subject);
    effect.value = make_constant(compiler, effect.target->type, NONE);
    ARRAY_PUSH(*telling->out,
               effect.type == EFFECT_FORGET ? effect : with_news(telling, effect, subject, cell));
  }
}

// A place is passed on, or forgotten, whichever of `pos` and `at` holds it.
static void add_for_cells(const Telling *telling, const Expr *cells) {
  Compiler *compiler = telling->compiler;
  for (const Expr *cell; (cell = next_alternative(&cells));) {
    add_for_cell(telling, cell);
    if (field_is_place(cell->field) && telling->base.type != EFFECT_CLAIM) {
      BuiltinField twin = cell->field->index == FIELD_AT ? FIELD_POS : FIELD_AT;
      add_for_cell(telling,
                   make_field(compiler, cell->a, schema_builtin(compiler->world->schema, twin), NULL));
    }
  }
}

void check_belief_effect(Compiler *compiler, const Syntax *syntax, Effect base, EffectArray *out) {
  Type anyone = ANY_ENTITY_TYPE(compiler->world->schema);
  bool is_claim = syntax->b->type == SYNTAX_CHANGE;
  const Syntax *path = is_claim ? syntax->b->a : syntax->b;
  base.type = !syntax->a ? EFFECT_FORGET : is_claim ? EFFECT_CLAIM : EFFECT_INFORM;
  const Expr *mind = syntax->a ? check_as(compiler, syntax->a, anyone) : current_self(compiler);
  if (syntax->a)
    base.teller = syntax->c ? check_as(compiler, syntax->c, anyone) : current_self(compiler);
  const Expr *cells = check_subject(compiler, path);
  if (failed(compiler))
    return;
  const Expr *first = next_alternative(&(const Expr *){cells});
  if (!is_stored(cells) || !is_learned(compiler, cells))
    fail_unlearned(compiler, path, cells);
  else if (is_claim && (first->field->shape != SHAPE_SINGLE || syntax->b->op != EXPR_EQUAL))
    fail(compiler, path->span.start,
         "a claim gives one value to a single field: `inform WHO that X.FIELD = VALUE`");
  else if (first->b)
    fail(compiler, path->span.start, "a set or a table is believed as a whole; leave out the [ ]");
  uint32_t count = out->count;
  if (!failed(compiler))
    add_for_cells(&(Telling){compiler, syntax, mind, base, out}, cells);
  if (out->count == count)
    fail(compiler, syntax->span.start, "`%s` knows `%.*s` anyway, as its `learns` does not list that",
         mind->type.kind->name, SHOW_SPAN(path->span));
}
