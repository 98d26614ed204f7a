#include <ctype.h>

#include "proto/base/unicode.h"
#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"
#include "server/load/forms.h"

typedef ARRAY(VerbPart) VerbParts;

static void add_verb_parameter(Loader *loader, const Action *action, const Node *node, Span name,
                               VerbParts *parts) {
  Spelling spelling = {.typed = arena_substring(&loader->arena, name.start, (size_t)(name.end - name.start))};
  Place place = node_place_of(node, (size_t)(name.start - node->text));
  int index = find_parameter(action->is.parameters, spelling.typed);
  if (index < 0) {
    EACH(parameter, action->is.parameters)
      spelling_offer(&spelling, parameter->name);
    report_unknown(loader, place, arena_format(&loader->arena, "`%s` has no parameter", action->is.name),
                   &spelling);
    return;
  }
  EACH(part, *parts)
    if (!part->word && part->parameter == (uint32_t)index)
      report_error(loader, place, "this verb names `$%s` twice", spelling.typed);
  ARRAY_PUSH(*parts, (VerbPart){.parameter = (uint32_t)index});
}

static bool starts_parameter(const char *at) {
  return *at == '$' && name_end(at + 1) > at + 1;
}

static Verb read_verb(Loader *loader, const Action *action, const Node *node, uint32_t language) {
  check_comment_in_text(loader, node, false);
  VerbParts parts = {0};
  Buffer word = {0};
  for (const char *at = node->text, *end; *at && !has_enough_errors(loader); at = end) {
    end = at + 1;
    if (starts_parameter(at)) {
      end = name_end(end);
      add_verb_parameter(loader, action, node, (Span){at + 1, end}, &parts);
    } else if (!isspace((unsigned char)*at)) {
      while (*end && !isspace((unsigned char)*end) && !starts_parameter(end))
        end++;
      buffer_truncate(&word, 0);
      unicode_fold(&word, arena_substring(&loader->arena, at, (size_t)(end - at)));
      ARRAY_PUSH(parts, (VerbPart){.word = keep_string(loader, buffer_string(&word))});
    }
  }
  Verb verb = {.language = language};
  ARENA_KEEP(&loader->world->arena, verb.parts, parts);
  ARRAY_FREE(parts);
  buffer_free(&word);
  return verb;
}

static void read_verbs(Loader *loader, const Node *node, Action *action) {
  ARRAY(Verb) verbs = {0};
  check_translated(loader, node, "verbs");
  for (uint32_t language = 0; language < loader->world->schema->languages.count; language++)
    EACH_ITEM(item, in_language(loader, node, language))
      if (!node_is_blank(item))
        ARRAY_PUSH(verbs, read_verb(loader, action, item, language));
  ARENA_KEEP(&loader->world->arena, action->verbs, verbs);
  ARRAY_FREE(verbs);
}

static void read_timing(Loader *loader, const Node *node, Action *action) {
  const Node *takes = node_get(node, "takes");
  int special = takes ? word_index((const char *const[]){"dialogue", "host", NULL}, takes->text) : -1;
  action->takes = special < 0 ? TAKES_TIME : special == 0 ? TAKES_DIALOGUE : TAKES_HOST;
  action->duration = read_duration(loader, special < 0 ? takes : NULL, "1 tick");
  const Node *timeout = node_get(node, "timeout");
  action->timeout = read_duration(loader, timeout, "30s");
  if (timeout && action->takes != TAKES_HOST && !node_get(node, "expects") && !node_get(node, "together"))
    report_warning(loader, timeout->place,
                   "`timeout` limits only a wait: for `expects`, `together` or `takes: host`");
}

static void read_others(Loader *loader, const Node *node, Action *action) {
  Type entity = ANY_ENTITY_TYPE(loader->world->schema);
  read_walk(loader, node, action);
  action->together = read_expression(loader, node_get(node, "together"), entity, NULL);
  ARRAY(const Expr *) claims = {0};
  EACH_ITEM(item, node_get(node, "claims"))
    if (!node_is_blank(item))
      ARRAY_PUSH(claims, read_expression(loader, item, entity, NULL));
  ARENA_KEEP(&loader->world->arena, action->claims, claims);
  ARRAY_FREE(claims);
}

static void read_whole_action(Loader *loader, const Node *node, Action *action) {
  if (!enter_definition(loader, &action->is, node_get(node, "by")))
    return;
  finish_parameters(loader, &action->is, node_get(node, "with"), &(ParameterArray){0});
  action->needs = read_conditions(loader, node_get(node, "needs"));
  action->effects = read_effects(loader, node_get(node, "effects"));
  action->expects = read_expected_effects(loader, node_get(node, "expects"));
  action->cost = read_expression(loader, node_get(node, "cost"), INT_TYPE, "1");
  if (action->cost && action->cost->op == EXPR_CONSTANT && action->cost->value < 0)
    report_error(loader, node_get(node, "cost")->place, "`cost` cannot be negative");
  read_timing(loader, node, action);
  read_others(loader, node, action);
  read_verbs(loader, node_get(node, "verbs"), action);
  const Node *playable = node_get(node, "playable");
  action->playable = playable ? read_flag(playable) : action->verbs.count > 0;
  if (!action->playable && action->verbs.count)
    report_error(loader, playable->place, "an action with `verbs` is playable; take out one of the two keys");
  action->tell = read_prose(loader, node_get(node, "tell"));
  action->tell_self = read_prose(loader, node_get(node, "tell_self"));
  if (!action->tell_self)
    action->tell_self = action->tell;
}

void compile_actions(Loader *loader) {
  Action *action = (Action *)loader->world->actions.items;
  EACH_CHILD(node, node_get(loader->root, "actions"))
    read_whole_action(loader, node, action++);
}
