#include <strings.h>

#include "proto/base/folders.h"
#include "proto/base/unicode.h"
#include "server/load/loader.h"
#include "server/load/translation/xliff.h"

enum { LONGEST_XLIFF_HEAD = 1 << 16 };

typedef ARRAY(const char *) Paths;

const char NO_SUCH_FILE[] = "there is no such file";

bool path_ends_with(const char *path, const char *ending) {
  size_t length = strlen(path);
  return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

static bool is_document(const char *path) {
  return path_ends_with(path, ".yaml") || path_ends_with(path, ".yml") || path_ends_with(path, ".yarn") ||
         path_ends_with(path, ".d_group.ron");
}

static bool is_translation(const char *path) {
  return path_ends_with(path, ".xlf");
}

static bool is_read(const char *path) {
  return is_document(path) || is_translation(path);
}

const char *source_text(const Source *source) {
  return source->data + (strncmp(source->data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
}

// The copy ends in a NUL that its size does not count.
const Source *keep_source_file(Loader *loader, Source source, const char **why) {
  loader->total_size += source.size;
  if (loader->total_size > MAX_WORLD_SIZE) {
    *why = arena_format(&loader->arena, "the world's files are past the limit of %d MiB in all",
                        MAX_WORLD_SIZE >> 20);
    return NULL;
  }
  Arena *arena = &loader->world->arena;
  Source *kept = ARENA_NEW(&loader->arena, Source);
  *kept = (Source){arena_string(arena, source.path), arena_substring(arena, source.data, source.size),
                   source.size};
  ARRAY_PUSH(loader->sources, kept);
  names_put(&loader->sources_by_path, kept->path, kept);
  return kept;
}

static const Source *read_source(Loader *loader, const char *path, const char **why) {
  Buffer contents = {0};
  Error error;
  const Source *source = NULL;
  size_t limit = is_translation(path) ? MAX_XLIFF_SIZE : MAX_FILE_SIZE;
  if (file_read(arena_format(&loader->arena, "%s%s", loader->folder, path), limit, &contents, &error))
    source = keep_source_file(loader, (Source){path, buffer_string(&contents), contents.size}, why);
  else
    *why = arena_string(&loader->arena, error.message);
  buffer_free(&contents);
  return source;
}

static int compare_paths(const void *left, const void *right) {
  const char *a = *(const char *const *)left;
  const char *b = *(const char *const *)right;
  return is_translation(a) != is_translation(b) ? is_translation(a) - is_translation(b) : strcmp(a, b);
}

static uint32_t count_documents(const Paths *paths) {
  uint32_t count = 0;
  EACH(path, *paths)
    count += !is_translation(*path);
  return count;
}

typedef struct DocumentSearch {
  Loader *loader;
  Paths *paths;
  uint32_t seen;
} DocumentSearch;

static WalkOrder visit(void *context, const FolderEntry *entry) {
  DocumentSearch *search = context;
  Loader *loader = search->loader;
  const char *path = arena_string(&loader->arena, entry->path + strlen(loader->folder));
  if (++search->seen > MAX_FILES)
    return WALK_NO_FURTHER;
  if (is_hidden_file(entry->name))
    return WALK_PAST;
  if (entry->listing_failure)
    report_error(loader, (Place){.file = path}, "cannot read this folder: %s",
                 failure_text(entry->listing_failure));
  else if (entry->status.type == SPECIAL_FILE && is_read(path))
    report_error(loader, (Place){.file = path}, "this is not an ordinary file");
  else if (entry->status.type != FOLDER_FILE && is_read(path))
    ARRAY_PUSH(*search->paths, path);
  return WALK_ON;
}

static void walk_folder(Loader *loader, Paths *paths) {
  DocumentSearch search = {loader, paths, 0};
  dependencies_add(loader->dependencies, (Dependency){loader->folder, is_read, .is_deep = true});
  folder_walk(loader->folder, visit, &search);
  if (search.seen > MAX_FILES) {
    report_error(loader, (Place){.file = ""}, "this folder holds more than the limit of %d files", MAX_FILES);
    paths->count = 0;
  } else if (!count_documents(paths) && !loader->error_count) {
    report_error(loader, (Place){.file = ""}, "this folder holds no .yaml, .yml, .yarn or .d_group.ron file");
  }
  ARRAY_SORT(*paths, compare_paths);
}

static bool is_translation_of(Loader *loader, const char *name, const char *document) {
  const char *path = arena_format(&loader->arena, "%s%s", loader->folder, name);
  Buffer start = {0};
  Error ignored;
  if (file_status(path).type == ORDINARY_FILE)
    file_read(path, LONGEST_XLIFF_HEAD, &start, &ignored);
  bool is_own = strcmp(xliff_original(loader, buffer_string(&start), start.size), document) == 0;
  buffer_free(&start);
  if (!is_own)
    report_warning(loader, (Place){.file = name},
                   "this is passed over, as it does not have `original=\"%s\"`", document);
  return is_own;
}

// The wanted files of one of the world's folders, in order. `folder` is "" or ends in a slash.
static Paths search_folder(Loader *loader, const char *folder, FileFilter *is_wanted) {
  FileNames names = {0};
  if (loader->folder) {
    const char *path = arena_format(&loader->arena, "%s%s.", loader->folder, folder);
    dependencies_add(loader->dependencies, (Dependency){.path = path, .is_wanted = is_wanted});
    folder_list(path, &loader->arena, &names);
  }
  Paths paths = {0};
  EACH(name, names)
    if (!is_hidden_file(*name) && is_wanted(*name))
      ARRAY_PUSH(paths, arena_format(&loader->arena, "%s%s", folder, *name));
  EACH(given, loader->given.entries) {
    const char *name = path_name(given->name);
    bool is_inside =
        name == given->name + strlen(folder) && strncmp(given->name, folder, strlen(folder)) == 0;
    if (is_inside && !is_hidden_file(name) && is_wanted(name))
      ARRAY_PUSH(paths, given->name);
  }
  ARRAY_SORT(paths, compare_paths);
  return paths;
}

// A world of one file may share its folder with others, so it reads only the translations that name it.
static void find_translations_beside(Loader *loader, const char *document, Paths *paths) {
  Paths translations = search_folder(loader, "", is_translation);
  EACH(name, translations)
    if (is_translation_of(loader, *name, document))
      ARRAY_PUSH(*paths, *name);
  ARRAY_FREE(translations);
}

static void depend_on_file(Loader *loader, const char *path) {
  dependencies_add(loader->dependencies, (Dependency){.path = path});
}

void find_documents(Loader *loader, const char *path) {
  FileStatus status = file_status(path);
  if (status.type != FOLDER_FILE)
    depend_on_file(loader, path);
  if (status.type == NO_FILE) {
    report_error(loader, (Place){.file = path}, "cannot open this world: %s", failure_text(status.failure));
    return;
  }
  Paths paths = {0};
  if (status.type == FOLDER_FILE) {
    size_t length = strlen(path);
    while (length && is_path_separator(path[length - 1]))
      length--;
    loader->folder = arena_format(&loader->arena, "%.*s/", (int)length, path);
    walk_folder(loader, &paths);
  } else {
    const char *name = path_name(path);
    loader->folder = arena_substring(&loader->arena, path, (size_t)(name - path));
    ARRAY_PUSH(paths, name);
    if (is_translation(name))
      report_error(loader, (Place){.file = name}, "this is a translation; name the world that it is of");
    else
      find_translations_beside(loader, name, &paths);
  }
  loader->document_count = count_documents(&paths);
  EACH(document, paths) {
    const char *why = "the name of this file is not UTF-8";
    if (!unicode_valid(*document, strlen(*document)) || !read_source(loader, *document, &why))
      report_error(loader, (Place){.file = *document}, "%s", why);
    if (loader->total_size > MAX_WORLD_SIZE)
      break;
  }
  ARRAY_FREE(paths);
}

void take_documents(Loader *loader, Sources sources) {
  Paths paths = {0};
  EACH(source, sources) {
    if (is_read(source->path) && !names_get(&loader->given, source->path))
      ARRAY_PUSH(paths, source->path);
    names_put(&loader->given, source->path, source);
  }
  if (!count_documents(&paths) && sources.count && !is_translation(sources.items[0].path))
    ARRAY_PUSH(paths, sources.items[0].path); // a world of one file may have any name
  loader->document_count = count_documents(&paths);
  if (!loader->document_count)
    report_error(loader, (Place){.file = "world"}, "it has no files");
  ARRAY_SORT(paths, compare_paths);
  EACH(path, paths) {
    const char *why;
    if (!keep_source_file(loader, *(const Source *)names_get(&loader->given, *path), &why))
      report_error(loader, (Place){.file = *path}, "%s", why);
  }
  ARRAY_FREE(paths);
}

// Without `.`, `..` and backslashes; NULL if it leaves the world's folder.
static const char *normal_path(Loader *loader, const char *base, size_t base_length, const char *path) {
  if (*path == '/' || *path == '\\' || (*path && path[1] == ':'))
    return NULL;
  char *rest = arena_format(&loader->arena, "%.*s%s", (int)base_length, base, path);
  char *normal = arena_zeroed(&loader->arena, strlen(rest) + 2);
  for (const char *part; (part = strsep(&rest, "/\\"));) {
    if (strcmp(part, "..") == 0) {
      if (!*normal)
        return NULL;
      *strrchr(normal, '/') = 0;
    } else if (*part && strcmp(part, ".") != 0) {
      stpcpy(stpcpy(strchr(normal, 0), "/"), part);
    }
  }
  return normal + (*normal == '/');
}

static bool is_passed_over(const char *path) {
  return is_read(path) && (*path == '.' || *path == '#' || strstr(path, "/.") || strstr(path, "/#"));
}

// NULL if it is not wanted, or has been reported.
static const char *path_in_folder(Loader *loader, const Source *file, Names *seen) {
  const char *given = file->path ? file->path : "";
  const char *path = normal_path(loader, "", 0, given);
  size_t limit = is_translation(given) ? MAX_XLIFF_SIZE : MAX_FILE_SIZE;
  Place place = {.file = given};
  if (!unicode_valid(given, strlen(given)))
    report_error(loader, place, "the name of this file is not UTF-8");
  else if (!path || !*path)
    report_error(loader, place, "a file needs a path inside the world's folder, such as `town/inn.yaml`");
  else if (names_get(seen, path))
    report_error(loader, place, "this file is given twice");
  else if (is_read(path) && file->size > limit)
    report_error(loader, place, "this file is larger than the limit of %zu bytes", limit);
  else if (!is_passed_over(path))
    return path;
  return NULL;
}

void take_folder(Loader *loader, Sources files) {
  Source *taken = ARENA_ARRAY(&loader->arena, Source, files.count);
  uint32_t count = 0;
  bool has_document = false;
  Names seen = {0};
  EACH(file, files) {
    const char *path = path_in_folder(loader, file, &seen);
    if (!path)
      continue;
    names_put(&seen, path, file);
    has_document |= is_document(path);
    taken[count++] = (Source){path, file->data, file->size};
  }
  names_free(&seen);
  if (has_document)
    take_documents(loader, (Sources){taken, count});
  else
    report_error(loader, (Place){.file = "world"}, "it has no .yaml, .yml, .yarn or .d_group.ron file");
}

// Assets are sent to players, so no link may lead them to another file of the host.
static const Source *read_asset(Loader *loader, const char *path, const char **why) {
  Buffer root = {0};
  Buffer real = {0};
  const char *full_path = arena_format(&loader->arena, "%s%s", loader->folder, path);
  depend_on_file(loader, full_path);
  bool exists = file_real_path(*loader->folder ? loader->folder : ".", &root) &&
                file_real_path(full_path, &real) && file_status(real.data).type == ORDINARY_FILE;
  size_t length = exists ? root.size - is_path_separator(root.data[root.size - 1]) : 0;
  bool inside = exists && strncmp(real.data, root.data, length) == 0 && is_path_separator(real.data[length]);
  buffer_free(&root);
  buffer_free(&real);
  if (exists && !inside)
    *why = "it is a link to outside the world's folder";
  return inside ? read_source(loader, path, why) : NULL;
}

static const Source *open_asset(Loader *loader, const char *path, const char **why) {
  const Source *source = names_get(&loader->sources_by_path, path);
  if (source || is_read(path))
    return source;
  if (loader->folder)
    return read_asset(loader, path, why);
  source = names_get(&loader->given, path);
  return source ? keep_source_file(loader, *source, why) : NULL;
}

const Source *find_asset(Loader *loader, const char *path, const char *beside, const char **why) {
  const char *slash = strrchr(beside, '/');
  const char *near = normal_path(loader, beside, slash ? (size_t)(slash + 1 - beside) : 0, path);
  const char *from_top = normal_path(loader, "", 0, path);
  *why = near ? NO_SUCH_FILE : "it is outside the world's folder";
  const Source *source = near ? open_asset(loader, near, why) : NULL;
  return source || !from_top ? source : open_asset(loader, from_top, why);
}

FileNames find_files_above(Loader *loader, const char *beside, FileFilter *is_wanted) {
  Paths paths = {0};
  for (size_t length = strlen(beside); !paths.count && length-- > 0;)
    if (!length || beside[length - 1] == '/')
      paths = search_folder(loader, arena_substring(&loader->arena, beside, length), is_wanted);
  FileNames found;
  ARENA_KEEP(&loader->arena, found, paths);
  ARRAY_FREE(paths);
  return found;
}
