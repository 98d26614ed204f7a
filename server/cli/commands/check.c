#include <stdio.h>

#include "proto/base/program.h"
#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/load/load.h"

// A message may be cut in the middle of a character, and a file's name may be any bytes.
static json_t *printable_json(const char *text) {
  Buffer printable = {0};
  unicode_printable(&printable, text);
  json_t *json = json_string(buffer_string(&printable));
  buffer_free(&printable);
  return json;
}

static void print_diagnostic(const Diagnostic *diagnostic, bool as_json) {
  Place place = diagnostic->place;
  if (as_json) {
    json_print_line(json_pack("{s:s, s:o, s:I, s:I, s:o, s:s*}", "event",
                              diagnostic->is_error ? "error" : "warning", "file", printable_json(place.file),
                              "line", (json_int_t)place.line, "column", (json_int_t)place.column, "message",
                              printable_json(diagnostic->message), "language", diagnostic->language));
    return;
  }
  Buffer line = {0};
  diagnostic_describe(&line, diagnostic);
  fputs(buffer_string(&line), stderr);
  buffer_free(&line);
}

static json_t *count_untranslated(const Diagnostics *diagnostics) {
  json_t *counts = json_object();
  EACH(coverage, diagnostics->coverage)
    json_object_set_new(counts, coverage->language, json_integer(coverage->untranslated));
  return counts;
}

static json_t *count_to_review(const Diagnostics *diagnostics) {
  json_t *counts = json_object();
  EACH(coverage, diagnostics->coverage)
    if (coverage->to_review)
      json_object_set_new(counts, coverage->language, json_integer(coverage->to_review));
  return counts;
}

static json_t *count_contents(const World *world) {
  return json_pack("{s:i, s:i, s:i, s:i, s:i, s:i}", "kinds", world->schema->kinds.count - WORLD_KIND - 1,
                   "entities", world->entities.count - 1, "actions", world->actions.count, "goals",
                   world->goals.count, "rules", world->rules.count, "dialogues", world->dialogues.count);
}

static void print_counts(const char *heading, json_t *counts) {
  const char *separator = heading;
  const char *name;
  json_t *count;
  json_object_foreach(counts, name, count) {
    printf("%s%s %lld", separator, name, json_integer_value(count));
    separator = ", ";
  }
  if (json_object_size(counts))
    putchar('\n');
}

static void print_summary(const World *world, const Diagnostics *diagnostics, bool as_json) {
  int errors = 0;
  EACH(diagnostic, diagnostics->all)
    errors += diagnostic->is_error;
  int warnings = (int)diagnostics->all.count - errors;
  json_t *summary =
      json_pack("{s:s, s:b, s:i, s:i, s:o*, s:o, s:o}", "event", "checked", "ok", world != NULL, "errors",
                errors, "warnings", warnings, "holds", world ? count_contents(world) : NULL, "untranslated",
                count_untranslated(diagnostics), "to_review", count_to_review(diagnostics));
  if (as_json) {
    json_print_line(summary);
    return;
  }
  print_counts("Holds: ", json_object_get(summary, "holds"));
  print_counts("Untranslated: ", json_object_get(summary, "untranslated"));
  print_counts("To review: ", json_object_get(summary, "to_review"));
  printf("%d error%s, %d warning%s\n", errors, errors == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s");
  json_decref(summary);
}

static bool check(const Invocation *invocation, Error *error) {
  Diagnostics diagnostics = {0};
  World *world = world_check(invocation->arguments.items[0], &diagnostics);
  EACH(diagnostic, diagnostics.all)
    print_diagnostic(diagnostic, invocation->json);
  print_summary(world, &diagnostics, invocation->json);
  bool loaded = world != NULL;
  world_free(world);
  diagnostics_free(&diagnostics);
  *error = (Error){.status = STATUS_BAD_INPUT};
  return loaded;
}

const Program check_program = {
    .name = "troupe check",
    .arguments = "WORLD",
    .summary = "Loads a world, and prints every error and warning.",
    .example = "troupe check worlds/tower",
    .options = (const Option[]){{"threads", "N", "accepted as elsewhere; loading runs on one thread"}, {0}},
    .run = check};
