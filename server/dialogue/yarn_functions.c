// Yarn's built-in functions, with the rounding of .NET. One that fails sets the dialogues' `problem`.
#include "server/world/yarn_functions.h"

#include <ctype.h>
#include <strings.h>

#include "proto/model/show.h"
#include "server/dialogue/internal.h"
#include "server/world/types.h"

enum {
  MAX_STRING_BYTES = 64 << 10,
  MAX_EFFORT = 1 << 20,
  BYTES_PER_EFFORT = 16,
  MAX_GROUP_NESTING = 16,
  MAX_PLACES = 15
};

static PRINTF_LIKE(2, 3) Value give_up(const Sim *sim, const char *format, ...) {
  Dialogues *dialogues = sim->dialogue;
  if (dialogues->problem)
    return 0;
  va_list arguments;
  va_start(arguments, format);
  buffer_truncate(&dialogues->message, 0);
  buffer_vformat(&dialogues->message, format, arguments);
  va_end(arguments);
  dialogues->problem = dialogues->message.data;
  return 0;
}

static const char *string_of(Scope *scope, const Expr *expr) {
  Value text = evaluate(scope, expr);
  return texts_get(&scope->view->state->texts, text, 0);
}

// .NET's `{0}`, `{0:F2}`, `{0:N0}`, `{0:D3}` and `{0:0.00}`.
static void add_formatted_number(Buffer *out, double real, const char *form, size_t length) {
  int letter = toupper((unsigned char)*form);
  const char *dot = memchr(form, '.', length);
  int digits = (int)LESSER(llabs(strtoll(form + 1, NULL, 10)), MAX_PLACES);
  int places = letter == 'F' || letter == 'N' ? (length > 1 ? digits : 2)
               : dot                          ? (int)LESSER(strspn(dot + 1, "0"), MAX_PLACES)
                                              : 0;
  int width = letter == 'D' ? digits : (int)LESSER(strspn(form, "0"), MAX_PLACES);
  Buffer plain = {0};
  buffer_format(&plain, "%0*.*f", width + (places ? places + 1 : 0), places, fabs(real));
  buffer_add(out, real < 0 ? "-" : "");
  size_t whole = strcspn(plain.data, ".");
  for (size_t i = 0; i < plain.size; i++) {
    buffer_add(out, letter == 'N' && i && i < whole && (whole - i) % 3 == 0 ? "," : "");
    buffer_append(out, &plain.data[i], 1);
  }
  buffer_free(&plain);
}

static void add_formatted(Buffer *out, Scope *scope, const char *format, const Expr *operand,
                          uint32_t language) {
  for (const char *at = format; *at && out->size <= MAX_STRING_BYTES; at++) {
    const char *end = strncmp(at, "{0", 2) == 0 ? strchr(at, '}') : NULL;
    if (end && at[2] == ':' && operand->type.base == TYPE_NUMBER)
      add_formatted_number(out, number_real(evaluate(scope, operand)), at + 3, (size_t)(end - at - 3));
    else if (end)
      yarn_show(out, scope, operand, language);
    else
      buffer_append(out, at, 1);
    at = end ? end : at + ((*at == '{' || *at == '}') && at[1] == *at);
  }
}

// Operands are worked out once, however many languages there are.
static Expr constant_of(Scope *scope, const Expr *expr) {
  return (Expr){.op = EXPR_CONSTANT, .type = expr->type, .value = evaluate(scope, expr)};
}

static Value make_string(Scope *scope, const Expr *call) {
  const Sim *sim = scope_sim(scope);
  Texts *texts = &sim->state->texts;
  bool is_filled_in =
      call->value == YARN_TO_STRING && call->a->type.base == TYPE_TEXT && call->a->op != EXPR_YARN;
  Expr a = is_filled_in ? *call->a : constant_of(scope, call->a);
  Expr b = call->b ? constant_of(scope, call->b) : a;
  char **strings = NEW_ARRAY(char *, texts->language_count);
  for (uint32_t language = 0; language < texts->language_count; language++) {
    Buffer text = {0};
    buffer_add(&text, "");
    if (call->value == YARN_FORMAT)
      add_formatted(&text, scope, texts_get(texts, a.value, language), &b, language);
    else if (a.type.base == TYPE_WORD || a.type.base == TYPE_ENTITY) // by name, so that it can be compared
      show_value(&text, sim->state, a.type.base, a.value);
    else
      yarn_show(&text, scope, &a, language);
    if (call->value == YARN_JOIN)
      yarn_show(&text, scope, &b, language);
    if (language && text.size > (size_t)4 * MAX_STRING_BYTES)
      buffer_free(&text);
    strings[language] = text.data;
  }
  size_t size = strlen(strings[0]);
  sim->dialogue->effort += 1 + (uint32_t)(size / BYTES_PER_EFFORT);
  Value text = size > MAX_STRING_BYTES ? give_up(sim, "a string is limited to %d KiB", MAX_STRING_BYTES >> 10)
                                       : texts_add(texts, (const char *const *)strings);
  for (uint32_t language = 0; language < texts->language_count; language++)
    free(strings[language]);
  free(strings);
  return text;
}

static Value convert(Scope *scope, const Expr *call) {
  bool wants_number = call->value == YARN_TO_NUMBER;
  if (call->a->type.base != TYPE_TEXT) {
    Value value = evaluate(scope, call->a);
    return !wants_number ? value != 0 : call->a->type.base == TYPE_BOOL ? number_of(value) : value;
  }
  const char *text = string_of(scope, call->a);
  Value number;
  if (wants_number && number_parse(text, &number))
    return number;
  if (!wants_number && (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0))
    return tolower((unsigned char)*text) == 't';
  return give_up(scope_sim(scope), "\"%s\" is not a %s", text, wants_number ? "number" : "bool");
}

static Value find_named(Scope *scope, const Expr *call) {
  const Sim *sim = scope_sim(scope);
  const char *name = string_of(scope, call->a);
  bool is_word = call->type.base == TYPE_WORD;
  Value value = is_word ? schema_word(sim->world->schema, name) : state_find(sim->state, name);
  bool fits = value || strcmp(name, "none") == 0;
  if (fits && is_word)
    fits = type_has_word(call->type, value);
  else if (value)
    fits = kind_is(state_record(sim->state, value)->kind, call->type.kind);
  return fits ? value : give_up(sim, "\"%s\" is not one of the values that are allowed here", name);
}

static Value count_visits(Scope *scope, const Expr *call) {
  const Sim *sim = scope_sim(scope);
  const char *name = string_of(scope, call->a);
  const Dialogue *dialogue = names_get(&sim->world->dialogues_by_name, name);
  const char *dot = strrchr(name, '.');
  Value key = dialogue && !dialogue->is_untracked ? dialogue->heard_key : NONE;
  if (!dialogue && dot) {
    Arena arena = {0};
    const char *title = arena_substring(&arena, name, (size_t)(dot - name));
    key = texts_find_plain(&sim->state->texts, arena_format(&arena, SUBTITLE_KEY, title, dot + 1));
    arena_free(&arena);
  }
  return key ? state_get(sim->state, evaluate(scope, call->b),
                         schema_builtin(sim->world->schema, FIELD_PLAYED), key)
             : 0;
}

static Value has_content(Scope *scope, const Expr *call) {
  const Sim *sim = scope_sim(scope);
  const Dialogue *dialogue = names_get(&sim->world->dialogues_by_name, string_of(scope, call->a));
  if (!dialogue)
    return false;
  if (sim->dialogue->nesting == MAX_GROUP_NESTING)
    return give_up(sim, "`has_any_content` of `%s` depends on itself", dialogue->trigger.is.name);
  Entity holder = evaluate(scope, call->b);
  Entity player = holder == WORLD_ENTITY ? NONE : holder;
  Firing firing = firing_handed_on(sim, dialogue, &(Firing){.self = scope->variables[SELF]}, player);
  sim->dialogue->nesting++;
  bool result = saliency_has_content(sim, &firing, player);
  sim->dialogue->nesting--;
  return result;
}

// From 0 up to 1, without it.
static double draw(Scope *scope, const Expr *call) {
  enum { STEPS = 1 << 24 };
  return view_random(scope->view, scope->variables[SELF], pair_key(call->c->value, (int32_t)scope->salt),
                     STEPS) /
         (double)STEPS;
}

static double round_to_places(double real, double places) {
  double scale = 1;
  for (int i = 0; i < LESSER(nearbyint(places), MAX_PLACES); i++)
    scale *= 10;
  return nearbyint(real * scale) / scale;
}

// Halves round to the even neighbour.
static double calculate(Scope *scope, const Expr *call) {
  double a = call->a ? number_real(evaluate(scope, call->a)) : 0;
  double b = call->b ? number_real(evaluate(scope, call->b)) : 0;
  switch (call->value) {
  case YARN_REMAINDER:
    return fmod(nearbyint(a), nearbyint(b));
  case YARN_MIN:
    return LESSER(a, b);
  case YARN_MAX:
    return GREATER(a, b);
  case YARN_ROUND:
    return nearbyint(a);
  case YARN_ROUND_PLACES:
    return round_to_places(a, b);
  case YARN_FLOOR:
    return floor(a);
  case YARN_CEIL:
    return ceil(a);
  case YARN_INC:
    return floor(a) + 1;
  case YARN_DEC:
    return ceil(a) - 1;
  case YARN_DECIMAL:
    return a - trunc(a);
  case YARN_INT:
    return trunc(a);
  case YARN_RANDOM_RANGE:
    return a + floor(draw(scope, call) * (trunc(b) - trunc(a) + 1));
  case YARN_RANDOM_FLOAT:
    return a + draw(scope, call) * (b - a);
  case YARN_DICE:
    return 1 + floor(draw(scope, call) * nearbyint(a));
  default:
    return draw(scope, call);
  }
}

Value dialogue_call(Scope *scope, const Expr *call) {
  const Sim *sim = scope_sim(scope);
  if (sim->dialogue->problem || sim->dialogue->effort > MAX_EFFORT)
    return give_up(sim, "it does too much work without a line");
  switch (call->value) {
  case YARN_UNDEFINED:
    return give_up(sim, "`%s` is not one of the world's `functions`", string_of(scope, call->a));
  case YARN_TO_STRING:
  case YARN_JOIN:
  case YARN_FORMAT:
    return make_string(scope, call);
  case YARN_TO_NUMBER:
  case YARN_TO_BOOL:
    return convert(scope, call);
  case YARN_TO_NAMED:
    return find_named(scope, call);
  case YARN_VISITED:
    return count_visits(scope, call) > 0;
  case YARN_VISITED_COUNT:
    return number_of(count_visits(scope, call));
  case YARN_HAS_CONTENT:
    return has_content(scope, call);
  default:
    return number_of(calculate(scope, call));
  }
}
