#include <stdio.h>

#include "server/load/advice/advice.h"
#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"
#include "server/load/forms.h"
#include "server/load/yarn/yarn.h"

static Loader loader_new(Diagnostics *diagnostics) {
  World *world = NEW(World);
  world->schema = schema_new();
  return (Loader){.world = world,
                  .diagnostics = diagnostics,
                  .compiler = {.world = world, .texts = &world->texts, .arena = &world->arena}};
}

static void loader_free(Loader *loader) {
  EACH(index, loader->indexes)
    names_free(*index);
  ARRAY_FREE(loader->indexes);
  ARRAY_FREE(loader->unread_texts);
  ARRAY_FREE(loader->sources);
  ARRAY_FREE(loader->camel_cased);
  ARRAY_FREE(loader->kind_nodes);
  ARRAY_FREE(loader->fields);
  ARRAY_FREE(loader->derived);
  ARRAY_FREE(loader->entities);
  ARRAY_FREE(loader->sounds);
  names_free(&loader->given);
  names_free(&loader->claimants);
  names_free(&loader->sources_by_path);
  names_free(&loader->clips_by_path);
  names_free(&loader->sound_hashes);
  map_free(&loader->reported);
  map_free(&loader->last_numbers);
  yarn_free(loader->yarn);
  compiler_free(&loader->compiler);
  arena_free(&loader->arena);
}

// NULL if the file is empty or cannot be parsed. Yarn files make one document together.
static Node *read_document(Loader *loader, const Source *source) {
  if (path_ends_with(source->path, ".yarn")) {
    read_yarn(loader, source);
    return NULL;
  }
  Node *document =
      path_ends_with(source->path, ".ron") ? read_dialogue_group(loader, source) : read_yaml(loader, source);
  if (!document)
    ARRAY_PUSH(loader->unread_texts, source->data);
  else if (document->type != NODE_MAP)
    validate(loader, document, &DOCUMENT_FORM);
  return document && document->type == NODE_MAP ? document : NULL;
}

static void read_documents(Loader *loader) {
  ARRAY(Node *) documents = {0};
  for (uint32_t i = 0; i < loader->sources.count && loader->node_count <= MAX_NODES; i++) {
    Node *document = read_document(loader, loader->sources.items[i]);
    if (document)
      ARRAY_PUSH(documents, document);
  }
  Node *nodes = yarn_document(loader);
  if (nodes)
    ARRAY_PUSH(documents, nodes);
  declare_languages(loader, documents.items, documents.count);
  merge_documents(loader, documents.items, documents.count);
  ARRAY_FREE(documents);
}

// Everything is declared before anything that may name it is compiled.
static void compile_world(Loader *loader) {
  declare_kinds(loader);
  declare_layers(loader);
  declare_entities(loader);
  compile_map(loader);
  list_entities(loader);
  declare_definitions(loader);
  declare_functions(loader);
  respell_ron_names(loader);
  settle_yarn_types(loader);

  check_functions(loader);

  check_derived_fields(loader);
  compile_traits(loader);
  compile_entities(loader);
  compile_scatters(loader);
  compile_actions(loader);
  compile_goals(loader);
  compile_rules(loader);
  list_speakers(loader);
  compile_dialogues(loader);
  compile_phrases(loader);
  list_abilities(loader);
}

static void keep_sources(Loader *loader) {
  World *world = loader->world;
  Source *sources = ARENA_ARRAY(&world->arena, Source, loader->sources.count);
  for (uint32_t i = 0; i < loader->sources.count; i++) {
    sources[i] = *loader->sources.items[i];
    names_put(&loader->sources_by_path, sources[i].path, &sources[i]);
  }
  world->sources = (Sources){sources, loader->sources.count};
  EACH(sound, loader->sounds)
    sound->source = names_get(&loader->sources_by_path, sound->source->path);
  ARENA_KEEP(&world->arena, world->sounds, loader->sounds);
}

static World *load(Loader *loader, bool with_advice) {
  if (!loader->error_count) {
    read_documents(loader);
    validate(loader, loader->root, &DOCUMENT_FORM);
    compile_world(loader);
  }
  if (with_advice && !loader->error_count) {
    advise_on_triggers(loader);
    advise_on_places(loader);
  }
  World *world = loader->error_count ? NULL : loader->world;
  if (world)
    keep_sources(loader);
  else
    world_free(loader->world);
  sort_diagnostics(loader->diagnostics);
  loader_free(loader);
  return world;
}

World *world_load(const char *path, Diagnostics *diagnostics) {
  Loader loader = loader_new(diagnostics);
  find_documents(&loader, path);
  return load(&loader, false);
}

World *world_check(const char *path, Diagnostics *diagnostics) {
  Loader loader = loader_new(diagnostics);
  find_documents(&loader, path);
  return load(&loader, true);
}

World *world_load_sources(Sources sources, Diagnostics *diagnostics) {
  Loader loader = loader_new(diagnostics);
  take_documents(&loader, sources);
  return load(&loader, false);
}

World *world_open(const char *path, Error *error) {
  Diagnostics diagnostics = {0};
  World *world = world_load(path, &diagnostics);
  Buffer text = {0};
  EACH(diagnostic, diagnostics.all)
    if (diagnostic->is_error)
      diagnostic_describe(&text, diagnostic);
  fputs(buffer_string(&text), stderr);
  if (!world)
    *error = (Error){.status = STATUS_BAD_INPUT};
  buffer_free(&text);
  diagnostics_free(&diagnostics);
  return world;
}
