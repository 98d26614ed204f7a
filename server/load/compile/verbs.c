// What players type for an action: `give $thing to $other`, or without spaces, `$(thing)を取る`.
#include <ctype.h>

#include "proto/base/unicode.h"
#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"

typedef ARRAY(VerbPart) VerbParts;

static const char *span_text(Loader *loader, Span span) {
  return arena_substring(&loader->arena, span.start, (size_t)(span.end - span.start));
}

// The name in the `$name` or `$(name)` at `at`; empty if there is none. Scripts that put no space after a
// name end it where its ASCII ends, as in a text.
static Span parameter_at(Loader *loader, const Action *action, const char *at) {
  if (*at != '$')
    return (Span){at, at};
  Span name = {at + 1 + (at[1] == '('), name_end(at + 1 + (at[1] == '('))};
  if (at[1] == '(')
    return *name.end == ')' ? name : (Span){at, at};
  Span ascii = {name.start, name.start};
  while (ascii.end < name.end && (unsigned char)*ascii.end < 0x80)
    ascii.end++;
  bool is_known = find_parameter(action->is.parameters, span_text(loader, name)) >= 0;
  return is_known || ascii.end == ascii.start ? name : ascii;
}

static bool starts_parameter(Loader *loader, const Action *action, const char *at) {
  Span name = parameter_at(loader, action, at);
  return name.end > name.start;
}

// A bit for each parameter that it names, and the highest for a name that is none or comes twice.
static uint32_t parameters_named(Loader *loader, const Action *action, const Node *verb) {
  uint32_t named = 0;
  for (const char *at = verb->text; (at = strchr(at, '$')); at++) {
    if (!starts_parameter(loader, action, at))
      continue;
    int index = find_parameter(action->is.parameters, span_text(loader, parameter_at(loader, action, at)));
    named |= 1U << (index < 0 || named >> index & 1 ? MAX_PARAMETERS : index);
  }
  return named;
}

static void add_parameter_part(Loader *loader, const Action *action, const Node *node, Span name,
                               bool is_joined, VerbParts *parts) {
  Spelling spelling = {.typed = span_text(loader, name)};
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
  ARRAY_PUSH(*parts, (VerbPart){.parameter = (uint32_t)index, .is_joined = is_joined});
}

static Verb read_verb(Loader *loader, const Action *action, const Node *node, uint32_t language) {
  check_comment_in_text(loader, node, false);
  VerbParts parts = {0};
  Buffer word = {0};
  for (const char *at = node->text, *end; *at && !has_enough_errors(loader); at = end) {
    end = at + 1;
    bool is_joined = at > node->text && !isspace((unsigned char)at[-1]);
    Span name = parameter_at(loader, action, at);
    if (name.end > name.start) {
      end = name.end + (at[1] == '(');
      add_parameter_part(loader, action, node, name, is_joined, &parts);
    } else if (!isspace((unsigned char)*at)) {
      while (*end && !isspace((unsigned char)*end) && !starts_parameter(loader, action, end))
        end++;
      buffer_truncate(&word, 0);
      const char *written = keep_string(loader, span_text(loader, (Span){at, end}));
      unicode_fold(&word, written);
      ARRAY_PUSH(parts, (VerbPart){keep_string(loader, buffer_string(&word)), .is_joined = is_joined,
                                   .written = written});
    }
  }
  Verb verb = {.language = language};
  ARENA_KEEP(&loader->world->arena, verb.parts, parts);
  ARRAY_FREE(parts);
  buffer_free(&word);
  return verb;
}

// Which parameters the verbs name decides what a player may find without knowing of it, so a translator must
// not change that.
static bool fits_original(Loader *loader, const Action *action, const Node *verbs) {
  const Translation *translation = verbs ? verbs->translation : NULL;
  if (!translation || !translation->original)
    return true;
  EACH_ITEM(verb, verbs) {
    uint32_t named = parameters_named(loader, action, verb);
    bool fits = node_is_blank(verb);
    EACH_ITEM(original, translation->original)
      fits |= parameters_named(loader, action, original) == named;
    if (!fits)
      return report_mismatch(
          loader, translation, verb->place,
          arena_format(&loader->arena,
                       "`%.100s` does not name the same parameters as any verb of the original", verb->text));
  }
  return true;
}

void read_verbs(Loader *loader, const Node *node, Action *action) {
  ARRAY(Verb) verbs = {0};
  for (uint32_t language = 0; language < loader->world->schema->languages.count; language++) {
    const Node *own = in_language(loader, node, language);
    EACH_ITEM(item, fits_original(loader, action, own) ? own : own->translation->original)
      if (!node_is_blank(item))
        ARRAY_PUSH(verbs, read_verb(loader, action, item, language));
  }
  ARENA_KEEP(&loader->world->arena, action->verbs, verbs);
  ARRAY_FREE(verbs);
}
