#include "server/cli/outputs.h"

#include <strings.h>

#include "proto/base/arena.h"
#include "proto/base/file.h"

enum { MOST_LINKS = 40 };

// SQLite keeps these beside a database.
static const char *const SIDE_FILES[] = {"-wal", "-shm", "-journal"};

typedef struct File {
  const char *label; // for the user
  const char *path;  // see real_path
  FileStatus status;
} File;

typedef struct Files {
  ARRAY(File) all;
  Arena arena;
} Files;

static const char *folder_of(Arena *arena, const char *path) {
  const char *name = path_name(path);
  return name > path ? arena_substring(arena, path, (size_t)(name - path)) : "./";
}

// Like realpath, but also for a file that writing to the path would make.
static const char *real_path(Arena *arena, const char *path) {
  Buffer found = {0};
  for (int links = 0; links < MOST_LINKS && file_read_link(path, &found); links++) {
    path =
        arena_format(arena, "%s%s", path_is_absolute(found.data) ? "" : folder_of(arena, path), found.data);
    buffer_truncate(&found, 0);
  }
  if (file_real_path(folder_of(arena, path), &found))
    path = arena_format(arena, "%s/%s", found.data, path_name(path));
  buffer_free(&found);
  return path;
}

static File file_at(Files *files, const char *what, const char *path) {
  return (File){arena_format(&files->arena, "%s %s", what, path), real_path(&files->arena, path),
                file_status(path)};
}

// Writing to a device or a pipe replaces nothing.
static bool are_same(const File *a, const File *b) {
  if (a->status.type == NO_FILE || b->status.type == NO_FILE)
    return strcmp(a->path, b->path) == 0;
  return a->status.type == ORDINARY_FILE && files_are_same(a->status, b->status);
}

static bool starts_with(const char *path, const char *bytes, size_t size) {
  Buffer start = {0};
  if (file_status(path).type == ORDINARY_FILE)
    file_read(path, size, &start, &(Error){0});
  bool same = start.size >= size && memcmp(start.data, bytes, size) == 0;
  buffer_free(&start);
  return same;
}

// Any SQLite file counts, since a recording's main file may be blank while all its data is in the WAL.
static bool is_database(const char *path) {
  static const char MAGIC[] = "SQLite format 3";
  return starts_with(path, MAGIC, sizeof MAGIC);
}

static bool is_side_file(Arena *arena, const char *path) {
  static const char WAL_MAGIC[] = "\x37\x7f\x06";
  const char *suffix = strrchr(path, '-');
  for (size_t index = 0; suffix && index < LENGTH_OF(SIDE_FILES); index++)
    if (strcmp(suffix, SIDE_FILES[index]) == 0 &&
        is_database(arena_substring(arena, path, (size_t)(suffix - path))))
      return true;
  return starts_with(path, WAL_MAGIC, strlen(WAL_MAGIC));
}

static void add_input(Files *files, const char *what, const char *path) {
  if (path)
    ARRAY_PUSH(files->all, file_at(files, what, path));
}

static void add_world(Files *files, const char *path, const World *world) {
  bool is_folder = file_status(path).type == FOLDER_FILE;
  const char *folder = is_folder ? arena_format(&files->arena, "%s/", path) : folder_of(&files->arena, path);
  EACH(source, world->sources)
    add_input(files, "the world's file", arena_format(&files->arena, "%s%s", folder, source->path));
}

static bool refuse(const File *output, const char *victim, Error *error) {
  return error_set(error, STATUS_BAD_INPUT, "%s would overwrite %s; name another file", output->label,
                   victim);
}

static bool add_output(Files *files, File output, Error *error) {
  EACH(file, files->all)
    if (are_same(file, &output))
      return refuse(&output, file->label, error);
  ARRAY_PUSH(files->all, output);
  return true;
}

static bool add_recording(Files *files, const char *path, Error *error) {
  File recording = file_at(files, "the recording", path);
  if (is_side_file(&files->arena, recording.path))
    return refuse(&recording, "a part of another recording", error);
  if (!add_output(files, recording, error))
    return false;
  for (size_t index = 0; index < LENGTH_OF(SIDE_FILES); index++) {
    File side = file_at(files, "the recording's",
                        arena_format(&files->arena, "%s%s", recording.path, SIDE_FILES[index]));
    if (is_database(side.path))
      return refuse(&side, "another recording", error);
    if (!add_output(files, side, error))
      return false;
  }
  return true;
}

// A dump under such a name would replace a world's file, or be taken for one.
static bool has_world_suffix(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && (!strcasecmp(dot, ".yaml") || !strcasecmp(dot, ".yml") || !strcasecmp(dot, ".ron") ||
                 !strcasecmp(dot, ".yarn"));
}

static bool add_state_output(Files *files, const char *option, const char *path, Error *error) {
  if (!path || strcmp(path, "-") == 0)
    return true;
  File output = file_at(files, option, path);
  if (!add_output(files, output, error))
    return false;
  if (has_world_suffix(output.path))
    return error_set(error, STATUS_BAD_INPUT, "%s is named like a world's file; name another file",
                     output.label);
  return !(is_database(output.path) || is_side_file(&files->arena, output.path)) ||
         refuse(&output, "a recording or another database", error);
}

bool outputs_check(const Invocation *invocation, CommandFiles given, Error *error) {
  Files files = {0};
  add_input(&files, "the script", option_text(invocation, "script", NULL));
  add_input(&files, "the certificate", option_text(invocation, "cert", NULL));
  add_input(&files, "the key", option_text(invocation, "cert-key", NULL));
  add_input(&files, "the events printed to", given.prints_events ? "/dev/stdout" : NULL);
  if (given.world)
    add_world(&files, given.world_path, given.world);
  bool safe = (!given.recording || add_recording(&files, given.recording, error)) &&
              add_state_output(&files, "--png", option_text(invocation, "png", NULL), error) &&
              add_state_output(&files, "--dump", option_text(invocation, "dump", NULL), error);
  ARRAY_FREE(files.all);
  arena_free(&files.arena);
  return safe;
}
