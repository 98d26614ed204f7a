#include <stdio.h>

#include "proto/base/file.h"
#include "proto/base/folders.h"
#include "proto/base/program.h"
#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/load/load.h"

extern const unsigned char starter_world[];
extern const unsigned char starter_script[];

// Hidden files, such as a repository's, may be there already.
static bool check_empty(const char *path, Error *error) {
  Arena arena = {0};
  FileNames names;
  int failure = folder_list(path, &arena, &names);
  bool empty = true;
  EACH(name, names)
    empty &= **name == '.';
  arena_free(&arena);
  if (failure)
    return error_set(error, STATUS_BAD_INPUT, "cannot use %s as a folder: %s", path, failure_text(failure));
  return empty || error_set(error, STATUS_BAD_INPUT, "%s is not empty; name a new or empty folder", path);
}

static bool write_files(const char *folder, Error *error) {
  json_t *schema = language_json_schema();
  char *schema_text = json_dumps(schema, JSON_INDENT(1));
  const char *const files[][2] = {{"world.yaml", (const char *)starter_world},
                                  {"test.txt", (const char *)starter_script},
                                  {"world.schema.json", schema_text}};
  bool written = true;
  Buffer path = {0};
  for (size_t i = 0; written && i < LENGTH_OF(files); i++) {
    buffer_truncate(&path, 0);
    buffer_format(&path, "%s/%s", folder, files[i][0]);
    written = file_write(path.data, files[i][1], strlen(files[i][1]), error);
  }
  buffer_free(&path);
  free(schema_text);
  json_decref(schema);
  return written;
}

static bool write_world(const Invocation *invocation, Error *error) {
  const char *folder = invocation->arguments.items[0];
  if (!make_folders(folder, 0777, error) || !check_empty(folder, error) || !write_files(folder, error))
    return false;
  Buffer shown = {0};
  unicode_printable(&shown, folder);
  if (invocation->json)
    json_print_line(json_pack("{s:s, s:s}", "event", "created", "world", shown.data));
  else
    printf("Wrote a world to %s. Read world.yaml there, then try:\n  troupe play %s\n"
           "  troupe run %s --ticks 400 --script %s/test.txt\n",
           shown.data, shown.data, shown.data, shown.data);
  buffer_free(&shown);
  return true;
}

const Program new_program = {.name = "troupe new",
                             .arguments = "DIR",
                             .summary = "Writes a small commented world to start from.",
                             .example = "troupe new cottage",
                             .run = write_world};
