#include <stdio.h>

#include "proto/base/file.h"
#include "proto/base/program.h"
#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/load/load.h"

// A server that watches the world need not reload it for nothing.
static bool is_up_to_date(const TranslationFile *file) {
  Buffer old = {0};
  Error ignored;
  bool is_same = file_read(file->path, file->contents.size, &old, &ignored) &&
                 old.size == file->contents.size && memcmp(old.data, file->contents.data, old.size) == 0;
  buffer_free(&old);
  return is_same;
}

static bool move_over(const char *draft, const char *path, Error *error) {
  FileStatus old = file_status(path);
  int failure = old.type == NO_FILE ? 0 : file_set_permissions(draft, old.permissions);
  if (!failure)
    failure = file_rename(draft, path);
  return !failure || error_set(error, STATUS_FAILED, "cannot write %s: %s", path, failure_text(failure));
}

// It holds a translator's work, which a full disk must not cut short.
static bool replace_file(const TranslationFile *file, Error *error) {
  Buffer linked = {0};
  const char *path = file_real_path(file->path, &linked) ? linked.data : file->path;
  Buffer draft = {0};
  buffer_format(&draft, "%s.new", path);
  bool replaced = file_write(draft.data, file->contents.data, file->contents.size, error) &&
                  move_over(draft.data, path, error);
  if (!replaced)
    file_remove(draft.data);
  buffer_free(&draft);
  buffer_free(&linked);
  return replaced;
}

static void print_summary(const TranslationFile *file, bool as_json) {
  Buffer path = {0};
  unicode_printable(&path, file->path);
  Coverage coverage = file->coverage;
  if (as_json)
    json_print_line(json_pack("{s:s, s:s, s:s, s:i, s:i, s:i}", "event", "translated", "file", path.data,
                              "language", coverage.language, "texts", coverage.texts, "untranslated",
                              coverage.untranslated, "to_review", coverage.to_review));
  else
    printf("%s has %u texts: %u untranslated, %u to review.\n", path.data, coverage.texts,
           coverage.untranslated, coverage.to_review);
  buffer_free(&path);
}

static bool translate(const Invocation *invocation, Error *error) {
  Diagnostics diagnostics = {0};
  TranslationFile file = {0};
  bool done =
      world_translate(invocation->arguments.items[0], invocation->arguments.items[1], &file, &diagnostics);
  diagnostics_print_errors_and_alerts(&diagnostics);
  *error = (Error){.status = STATUS_BAD_INPUT};
  done = done && (is_up_to_date(&file) || replace_file(&file, error));
  if (done)
    print_summary(&file, invocation->json);
  buffer_free(&file.contents);
  diagnostics_free(&diagnostics);
  return done;
}

const Program translate_program = {.name = "troupe translate",
                                   .arguments = "WORLD LANGUAGE",
                                   .summary =
                                       "Writes or updates LANGUAGE.xlf, with all that players read or type.",
                                   .example = "troupe translate cottage de",
                                   .run = translate};
