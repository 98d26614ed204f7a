#include "server/load/advice/advice.h"
#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"
#include "server/load/forms.h"
#include "server/load/translation/catalog.h"
#include "server/load/yarn/yarn.h"

// What is wanted beside the world.
typedef struct Extras {
  bool advice;
  const char *language; // whose XLIFF file goes into `file`
  TranslationFile *file;
} Extras;

static Loader loader_new(Diagnostics *diagnostics) {
  World *world = NEW(World);
  world->schema = schema_new();
  return (Loader){.world = world,
                  .diagnostics = diagnostics,
                  .catalog = NEW(Catalog),
                  .compiler = {.world = world, .texts = &world->texts, .arena = &world->arena}};
}

static void loader_free(Loader *loader) {
  EACH(index, loader->indexes)
    names_free(*index);
  ARRAY_FREE(loader->indexes);
  ARRAY_FREE(loader->unread_texts);
  ARRAY_FREE(loader->alias_uses);
  map_free(&loader->alias_uses_by_file);
  ARRAY_FREE(loader->sources);
  ARRAY_FREE(loader->camel_cased);
  ARRAY_FREE(loader->kind_nodes);
  ARRAY_FREE(loader->fields);
  ARRAY_FREE(loader->derived);
  ARRAY_FREE(loader->sightings);
  ARRAY_FREE(loader->entities);
  ARRAY_FREE(loader->assets);
  names_free(&loader->given);
  names_free(&loader->claimants);
  names_free(&loader->sources_by_path);
  names_free(&loader->images_by_path);
  names_free(&loader->clips_by_path);
  names_free(&loader->asset_hashes);
  map_free(&loader->reported);
  map_free(&loader->last_numbers);
  catalog_free(loader->catalog);
  ARRAY_FREE(loader->word_labels);
  map_free(&loader->word_labels_by_key);
  names_free(&loader->plain_word_labels);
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

static void read_languages(Loader *loader, Node **documents, uint32_t count, const char *new_language) {
  declare_languages(loader, documents, count);
  for (uint32_t i = loader->document_count; i < loader->sources.count; i++)
    catalog_read_file(loader, loader->sources.items[i]);
  if (new_language && add_language(loader, new_language, (Place){.file = ""}) == 0 &&
      languages_are_related(new_language, "en"))
    report_error(loader, (Place){.file = ""}, "the world is written in `%s`; name another language",
                 new_language);
  texts_init(&loader->world->texts, loader->world->schema->languages.count);
}

static void read_documents(Loader *loader, const char *new_language) {
  ARRAY(Node *) documents = {0};
  for (uint32_t i = 0; i < loader->document_count && loader->node_count <= MAX_NODES; i++) {
    Node *document = read_document(loader, loader->sources.items[i]);
    if (document)
      ARRAY_PUSH(documents, document);
  }
  Node *nodes = yarn_document(loader);
  if (nodes)
    ARRAY_PUSH(documents, nodes);
  read_languages(loader, documents.items, documents.count, new_language);
  merge_documents(loader, documents.items, documents.count);
  ARRAY_FREE(documents);
}

// Everything is declared before anything that may name it is compiled.
static void compile_world(Loader *loader, bool wants_catalog) {
  loader->compiler.sightings = &loader->sightings;
  declare_space(loader);
  declare_kinds(loader);
  declare_deeds(loader);
  declare_layers(loader);
  declare_entities(loader);
  compile_map(loader);
  list_entities(loader);
  declare_definitions(loader);
  declare_senses(loader);
  declare_minds(loader);
  declare_functions(loader);
  respell_ron_names(loader);
  settle_yarn_types(loader);
  if (wants_catalog && !loader->error_count)
    catalog_translate(loader);

  check_functions(loader);

  check_derived_fields(loader);
  compile_traits(loader);
  compile_entities(loader);
  compile_scatters(loader);
  compile_actions(loader);
  compile_deeds(loader);
  compile_goals(loader);
  compile_rules(loader);
  list_speakers(loader);
  loader->compiler.invents = true;
  compile_dialogues(loader);
  compile_minds(loader);
  compile_phrases(loader);
  compile_labels(loader);
  list_abilities(loader);
  list_assigned_images(loader);
}

static void keep_sources(Loader *loader) {
  World *world = loader->world;
  Source *sources = ARENA_ARRAY(&world->arena, Source, loader->sources.count);
  for (uint32_t i = 0; i < loader->sources.count; i++) {
    sources[i] = *loader->sources.items[i];
    names_put(&loader->sources_by_path, sources[i].path, &sources[i]);
  }
  world->sources = (Sources){sources, loader->sources.count};
  EACH(asset, loader->assets)
    asset->source = names_get(&loader->sources_by_path, asset->source->path);
  ARENA_KEEP(&world->arena, world->assets, loader->assets);
}

static void export_language(Loader *loader, Extras extras) {
  uint32_t language = (uint32_t)language_named(loader, extras.language);
  export_catalog(loader, language, extras.file);
  extras.file->coverage = count_coverage(loader, language);
}

static World *load(Loader *loader, Extras extras) {
  if (!loader->error_count) {
    read_documents(loader, extras.language);
    validate(loader, loader->root, &DOCUMENT_FORM);
    compile_world(loader,
                  catalog_has_files(loader) || ((extras.advice || extras.file) && catalog_is_of_use(loader)));
  }
  if (extras.file && !loader->error_count)
    export_language(loader, extras);
  if (!loader->error_count)
    advise_on_player_start(loader);
  if (extras.advice)
    advise_on_yarn(loader);
  if (extras.advice && !loader->error_count) {
    report_coverage(loader);
    advise_on_triggers(loader);
    advise_on_markup(loader);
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
  return world_load_watched(path, NULL, diagnostics);
}

World *world_load_watched(const char *path, Dependencies *dependencies, Diagnostics *diagnostics) {
  Loader loader = loader_new(diagnostics);
  loader.dependencies = dependencies;
  find_documents(&loader, path);
  return load(&loader, (Extras){0});
}

World *world_check(const char *path, Diagnostics *diagnostics) {
  Loader loader = loader_new(diagnostics);
  find_documents(&loader, path);
  return load(&loader, (Extras){.advice = true});
}

World *world_load_sources(Sources sources, Diagnostics *diagnostics) {
  Loader loader = loader_new(diagnostics);
  take_documents(&loader, sources);
  return load(&loader, (Extras){0});
}

World *world_load_files(Sources files, Diagnostics *diagnostics) {
  Loader loader = loader_new(diagnostics);
  take_folder(&loader, files);
  return load(&loader, (Extras){0});
}

bool world_translate(const char *path, const char *language, TranslationFile *out, Diagnostics *diagnostics) {
  Loader loader = loader_new(diagnostics);
  find_documents(&loader, path);
  World *world = load(&loader, (Extras){.language = language, .file = out});
  bool loaded = world != NULL;
  world_free(world);
  return loaded;
}

World *world_open(const char *path, Error *error) {
  return world_open_watched(path, NULL, error);
}

World *world_open_watched(const char *path, Dependencies *dependencies, Error *error) {
  Diagnostics diagnostics = {0};
  World *world = world_load_watched(path, dependencies, &diagnostics);
  diagnostics_print_errors_and_alerts(&diagnostics);
  if (!world)
    *error = (Error){.status = STATUS_BAD_INPUT};
  diagnostics_free(&diagnostics);
  return world;
}
