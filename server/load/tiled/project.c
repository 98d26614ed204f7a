// Tiled keeps custom classes and enums in the project's file. A map stores only the members that differ from
// their class's defaults, and does not name its project.
#include "server/load/tiled/tiled.h"

static bool is_project(const char *path) {
  return path_ends_with(path, ".tiled-project");
}

// A type is found by its use and its name, and a member by its class and its name.
static uint64_t key_of(uint64_t owner, const char *name) {
  return hash_combine(owner, hash_string(name));
}

static void add_definition(Tiled *tiled, uint64_t key, const json_t *json) {
  ARRAY_PUSH(tiled->definitions, json);
  map_put(&tiled->definitions_by_key, key, tiled->definitions.count);
}

static const json_t *find_definition(const Tiled *tiled, uint64_t key) {
  uint64_t index = map_get(&tiled->definitions_by_key, key);
  return index ? tiled->definitions.items[index - 1] : NULL;
}

static void add_type(Tiled *tiled, const json_t *type) {
  const char *name = string_at(type, "name");
  if (!json_object_get(type, "useAs")) // as an enum has none, nor a class of Tiled 1.8
    add_definition(tiled, key_of(hash_string("property"), name), type);
  EACH_JSON(use, type, "useAs")
    if (json_is_string(use))
      add_definition(tiled, key_of(hash_string(json_string_value(use)), name), type);
  EACH_JSON(member, type, "members")
    add_definition(tiled, key_of((uintptr_t)type, string_at(member, "name")), member);
}

void read_project(Tiled *tiled, const json_t *map) {
  FileNames paths = find_files_above(tiled->loader, json_place(tiled, map).file, is_project);
  if (!paths.count)
    return;
  for (uint32_t i = 1; i < paths.count; i++)
    report_warning(tiled->loader, (Place){.file = paths.items[i]},
                   "this is passed over, as the map's classes come from `%.200s`", path_name(paths.items[0]));
  const json_t *project = read_tiled_file(tiled, path_name(paths.items[0]), (Place){.file = paths.items[0]});
  EACH_JSON(type, project, "propertyTypes")
    add_type(tiled, type);
}

const json_t *custom_type(const Tiled *tiled, const char *use, const char *name) {
  return tiled->definitions.count ? find_definition(tiled, key_of(hash_string(use), name)) : NULL;
}

const json_t *class_member(const Tiled *tiled, const json_t *type, const char *name) {
  return find_definition(tiled, key_of((uintptr_t)type, name));
}
