#include <stdio.h>

#include "proto/base/unicode.h"
#include "server/load/loader.h"

const char *shown_path(Loader *loader, const char *path) {
  return arena_format(&loader->diagnostics->arena, "%s%s", loader->folder ? loader->folder : "", path);
}

const char *note_alias(Loader *loader, const char *name, Place place) {
  const char *file = arena_string(&loader->world->arena, place.file);
  ARRAY_PUSH(loader->alias_uses, (AliasUse){name, place.line});
  map_put(&loader->alias_uses_by_file, (uintptr_t)file, loader->alias_uses.count);
  return file;
}

static const char *kept_message(Loader *loader, const Diagnostic *diagnostic) {
  Arena *arena = &loader->diagnostics->arena;
  uint64_t index = map_get(&loader->alias_uses_by_file, (uintptr_t)diagnostic->place.file);
  if (!index)
    return arena_string(arena, diagnostic->message);
  AliasUse use = loader->alias_uses.items[index - 1];
  return arena_format(arena, "%s (used by `*%.100s` at line %u)", diagnostic->message, use.name, use.line);
}

static void add(Loader *loader, Diagnostic diagnostic) {
  Place place = diagnostic.place;
  uint64_t key = hash_combine(hash_string(place.file), (uint64_t)place.line << 32 | place.column);
  key = hash_combine(key, hash_string(diagnostic.message));
  uint32_t *count = diagnostic.is_error ? &loader->error_count : &loader->warning_count;
  uint32_t limit = diagnostic.is_error ? MAX_ERRORS : MAX_WARNINGS;
  if (*count > limit || map_get(&loader->reported, key)) {
    loader->unshown_count += diagnostic.is_error;
    return;
  }
  map_put(&loader->reported, key, 1);
  diagnostic.message = kept_message(loader, &diagnostic);
  if (++*count > limit)
    diagnostic.message =
        diagnostic.is_error ? "there are more errors; mend these first" : "there are more warnings";
  Arena *arena = &loader->diagnostics->arena;
  diagnostic.place.file = shown_path(loader, place.file);
  diagnostic.language = diagnostic.language ? arena_string(arena, diagnostic.language) : NULL;
  ARRAY_PUSH(loader->diagnostics->all, diagnostic);
}

static PRINTF_LIKE(4, 0) void add_formatted(Loader *loader, bool is_error, Place place, const char *format,
                                            va_list arguments) {
  char message[1000];
  message_format(message, sizeof message, format, arguments);
  add(loader, (Diagnostic){.is_error = is_error, .place = place, .message = message});
}

void report_error(Loader *loader, Place place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_formatted(loader, true, place, format, arguments);
  va_end(arguments);
}

void report_warning(Loader *loader, Place place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_formatted(loader, false, place, format, arguments);
  va_end(arguments);
}

void report_alert(Loader *loader, Place place, const char *message) {
  add(loader, (Diagnostic){.is_alert = true, .place = place, .message = message});
}

void report_on_language(Loader *loader, Place place, uint32_t language, const char *format, ...) {
  char message[600];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  add(loader, (Diagnostic){.place = place,
                           .message = message,
                           .language = loader->world->schema->languages.items[language]});
}

// Translations in YAML may move a placeholder to another line, so they are only warned of.
bool report_mismatch(Loader *loader, const Translation *translation, Place place, const char *message) {
  if (translation->is_draft)
    report_warning(loader, place, "%s, so it is not used until it is mended", message);
  else if (translation->from_file)
    report_error(loader, place, "%s", message);
  else
    report_warning(loader, place, "%s", message);
  return !translation->from_file;
}

// A file that could not be parsed may well declare the name, or give it what it lacks.
static bool may_be_unread(Loader *loader, const char *name) {
  EACH(text, loader->unread_texts)
    if (has_enough_errors(loader) || strstr(*text, name)) {
      loader->unshown_count++;
      return true;
    }
  return false;
}

void report_unknown(Loader *loader, Place place, const char *what, const Spelling *spelling) {
  if (!may_be_unread(loader, spelling->typed))
    report_error(loader, place, "%s `%.200s`%s", what, spelling->typed,
                 spelling_hint(&loader->arena, spelling));
}

void report_unknown_name(Loader *loader, Place place, const char *what, const char *name,
                         const Names *known) {
  if (has_enough_errors(loader))
    return;
  Spelling spelling = {.typed = name};
  spelling_offer_names(&spelling, known);
  report_unknown(loader, place, what, &spelling);
}

void report_missing(Loader *loader, const Node *map, const char *what) {
  if (map->faulty || (map->key && may_be_unread(loader, map->key)))
    return;
  if (map->key)
    report_error(loader, map->key_place, "`%.200s` needs %s", map->key, what);
  else
    report_error(loader, map->place, "this needs %s", what);
}

void report_twice(Loader *loader, const char *name, Place first, Place second) {
  report_error(loader, second, "`%.200s` is given twice: here and at %s:%u:%u", name,
               shown_path(loader, first.file), first.line, first.column);
}

void report_fault(Loader *loader, const Node *scalar, const char *source) {
  Fault fault = loader->compiler.fault;
  const char *last_dot = fault.unknown ? strrchr(fault.unknown, '.') : NULL;
  if (!fault.message || (fault.unknown && may_be_unread(loader, last_dot ? last_dot + 1 : fault.unknown)))
    return;
  size_t offset = (uintptr_t)fault.at - (uintptr_t)source;
  report_error(loader, node_place_of(scalar, offset <= strlen(source) ? offset : 0), "%s", fault.message);
}

static int compare_diagnostics(const void *left, const void *right) {
  const Diagnostic *a = left;
  const Diagnostic *b = right;
  int order = strcmp(a->place.file, b->place.file);
  order = order ? order : COMPARE(a->place.line, b->place.line);
  order = order ? order : COMPARE(a->place.column, b->place.column);
  return order ? order : strcmp(a->message, b->message);
}

void sort_diagnostics(Diagnostics *diagnostics) {
  ARRAY_SORT(diagnostics->all, compare_diagnostics);
}

void diagnostic_describe(Buffer *out, const Diagnostic *diagnostic) {
  unicode_printable(out, diagnostic->place.file);
  if (diagnostic->place.line)
    buffer_format(out, ":%u:%u", diagnostic->place.line, diagnostic->place.column);
  buffer_add(out, diagnostic->is_error ? ": " : ": warning: ");
  unicode_printable(out, diagnostic->message);
  buffer_add(out, "\n");
}

void diagnostics_describe_errors(Buffer *out, const Diagnostics *diagnostics) {
  EACH(diagnostic, diagnostics->all)
    if (diagnostic->is_error)
      diagnostic_describe(out, diagnostic);
}

void diagnostics_describe_alerts(Buffer *out, const Diagnostics *diagnostics) {
  EACH(diagnostic, diagnostics->all)
    if (diagnostic->is_alert)
      diagnostic_describe(out, diagnostic);
}

void diagnostics_print_errors_and_alerts(const Diagnostics *diagnostics) {
  Buffer text = {0};
  EACH(diagnostic, diagnostics->all)
    if (diagnostic->is_error || diagnostic->is_alert)
      diagnostic_describe(&text, diagnostic);
  fputs(buffer_string(&text), stderr);
  buffer_free(&text);
}

void diagnostics_free(Diagnostics *diagnostics) {
  ARRAY_FREE(diagnostics->coverage);
  ARRAY_FREE(diagnostics->all);
  arena_free(&diagnostics->arena);
}
