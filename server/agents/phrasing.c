// A step in the words that players know things by: `walk to the office`.
#include "proto/model/labels.h"
#include "proto/model/show.h"
#include "server/agents/explainer.h"

static bool is_preposition(const char *word) {
  static const char *const PREPOSITIONS[] = {"at", "for", "from", "in", "into", "on", "onto", "to", "with"};
  for (size_t i = 0; i < LENGTH_OF(PREPOSITIONS); i++)
    if (!strcmp(word, PREPOSITIONS[i]))
      return true;
  return false;
}

static bool changes(Effects effects, uint32_t variable) {
  EACH(effect, effects)
    if (expr_is_variable(effect_field(effect) ? effect->target->a : effect->value, variable))
      return true;
  return false;
}

// Whether the first parameter can follow the action's name, as it does in `take the key` and not in `press
// button the first floor`.
static bool takes_object(const Action *action) {
  const char *last_word = strrchr(action->is.name, '_');
  if (last_word && !is_preposition(last_word + 1))
    return false;
  EACH(verb, action->verbs)
    if (verb->parts.count > 1 && !verb->parts.items[1].word && !verb->parts.items[1].parameter)
      return true;
  return changes(action->effects, SELF + 1) || changes(action->expects, SELF + 1) ||
         expr_is_variable(action->destination, SELF + 1) || expr_is_variable(action->together, SELF + 1);
}

// The length of the action's name without a last word that only says what its first parameter is, as in
// `take_key`; or 0.
static size_t length_of_verb(const Action *action) {
  const char *last_word = strrchr(action->is.name, '_');
  const Parameter *first = action->is.parameters.items;
  bool names_kind = last_word && action->is.parameters.count && first->type.base == TYPE_ENTITY &&
                    !strcmp(last_word + 1, first->type.kind->name) && !is_preposition(first->name);
  return names_kind ? (size_t)(last_word - action->is.name) : 0;
}

// Those that are named after their kind may be a crowd with one title, or have none.
static bool has_own_title(const State *state, const Record *record) {
  if (!name_after_kind(record))
    return true;
  if (!record->values[FIELD_TITLE])
    return false;
  EACH_MEMBER(other, state, record->kind)
    if (other != record && other->values[FIELD_TITLE] == record->values[FIELD_TITLE])
      return false;
  return true;
}

static void phrase_value(Buffer *out, const State *state, ValueType type, Value value) {
  const Record *record = type == TYPE_ENTITY ? state_remains(state, value) : NULL;
  if (record && has_own_title(state, record))
    show_title(out, state, value, 0);
  else
    plan_show_argument(out, state, type, value);
}

void phrase_step(Buffer *out, const State *state, const Step *step) {
  Parameters parameters = step->action->is.parameters;
  Buffer others = {0};
  size_t verb_length = length_of_verb(step->action);
  Buffer verb = {0};
  buffer_append(&verb, step->action->is.name, verb_length ? verb_length : strlen(step->action->is.name));
  label_show(out, NULL, verb.data, 0);
  buffer_free(&verb);
  for (uint32_t i = 0; i < parameters.count; i++) {
    const Parameter *parameter = &parameters.items[i];
    bool is_placed = is_preposition(parameter->name);
    Buffer *part = is_placed || (!i && (verb_length || takes_object(step->action))) ? out : &others;
    if (part == out)
      buffer_format(out, " %s%s", is_placed ? parameter->name : "", is_placed ? " " : "");
    else
      buffer_add(part, others.size ? ", " : "");
    phrase_value(part, state, parameter->type.base, step->arguments[i]);
  }
  if (others.size)
    buffer_format(out, " (%s)", others.data);
  buffer_free(&others);
}

void phrase_add_part(Buffer *out, Buffer *part) {
  if (!strstr(buffer_string(out), buffer_string(part)))
    buffer_format(out, "%s%s", out->size ? " and " : "", part->data);
  buffer_free(part);
}

void phrase_need(Buffer *out, Scope *scope, const Expr *need, bool is_provided) {
  while (need->op == EXPR_OR && evaluate(scope, need) && junction_is_written(need))
    need = evaluate(scope, need->a) ? need->a : need->b;
  bool is_possession = need->op == EXPR_EQUAL && need->a->op == EXPR_FIELD &&
                       need->a->field->index == FIELD_AT && expr_is_variable(need->b, SELF);
  Entity thing = is_possession ? evaluate(scope, need->a->a) : NONE;
  Buffer part = {0};
  if (need->op == EXPR_AND && junction_is_written(need)) {
    phrase_need(out, scope, need->a, is_provided);
    phrase_need(out, scope, need->b, is_provided);
  } else if (thing) {
    phrase_value(&part, scope->view->state, TYPE_ENTITY, thing);
  } else if (is_provided && expr_reads_world(need) && !expr_reads_builtin(need, SELF, FIELD_AT)) {
    quote_expr(&part, scope, need);
  }
  phrase_add_part(out, &part);
}
