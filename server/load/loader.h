// Loading goes in four steps: files are found (files.c), read into trees (formats/), merged into one
// (merge.c) and held against the language's keys (validate.c), and compiled (compile/). Each step
// reports what it finds and goes on, so that the author gets every error at once.
#pragma once
#include "proto/base/folders.h"
#include "proto/model/labels.h"
#include "server/load/limits.h"
#include "server/load/load.h"
#include "server/load/node.h"
#include "server/world/compiler.h"

typedef struct Catalog Catalog;
typedef struct Yarn Yarn;

typedef struct FieldEntry {
  Field *field;
  Member *member;
  const Node *node;
  Node *label; // or NULL
} FieldEntry;

typedef struct WordLabel {
  Type list;
  Value word;
  Node *label;
} WordLabel;

typedef struct EntityEntry {
  Blueprint blueprint;
  const Node *node; // with its starting values; several may share one
  Node *name_label; // for one without a title: its name in other languages, or NULL
} EntityEntry;

// Its name, without the number that a `count` gives it.
static inline const char *entity_stem(const EntityEntry *entry) {
  return entry->node->key && !entry->blueprint.placement.is_made ? entry->node->key : entry->blueprint.name;
}

// Where YAML says `*name`.
typedef struct AliasUse {
  const char *name;
  uint32_t line;
} AliasUse;

struct Loader {
  World *world;
  Arena arena; // for all that the world does not keep
  Compiler compiler;

  // Reports.
  Diagnostics *diagnostics;
  uint32_t error_count;
  uint32_t unshown_count; // of errors that repeat or follow from others
  uint32_t warning_count;
  Map reported;
  ARRAY(const char *) unread_texts; // of the files that could not be parsed
  ARRAY(AliasUse) alias_uses;
  Map alias_uses_by_file; // from what note_alias gave, to indexes from 1

  // Files.
  const char *folder; // "" or ends in a slash; NULL if they all come from `given`
  Names given;
  Dependencies *dependencies; // NULL unless they are wanted
  ARRAY(const Source *) sources;
  uint32_t document_count; // they come first; then the XLIFF files
  Names sources_by_path;
  size_t total_size;

  // Trees.
  Node *root;
  size_t node_count;
  size_t aliased_count; // of values
  size_t aliased_size;  // of their text
  ARRAY(Names *) indexes;
  ARRAY(Node *) camel_cased; // scalars from RON that are respelled once names are known

  Yarn *yarn; // NULL without Yarn files

  // Translations.
  Catalog *catalog;
  ARRAY(WordLabel) word_labels;
  Map word_labels_by_key;
  Names plain_word_labels; // to the translations of a word that has no label

  // What is declared, until it is compiled.
  ARRAY(const Node *) kind_nodes; // by index
  ARRAY(FieldEntry) fields;
  ARRAY(FieldEntry) derived;
  ARRAY(EntityEntry) entities;
  Map last_numbers; // of the entities that the map makes, by kind
  EntityEntry player;
  bool has_facing; // the built-in one
  SightingAges sightings;
  bool is_full; // of entities
  uint64_t inherited_count;
  uint64_t cell_count;
  Names claimants; // of former names
  uint64_t former_name_count;
  ARRAY(Asset) assets;
  bool may_have_images;
  Names images_by_path; // with the file that names each
  Names clips_by_path;
  Names asset_hashes;
};

// Whether looking for more is wasted work. If so, loading fails.
static inline bool has_enough_errors(const Loader *loader) {
  return loader->error_count > MAX_ERRORS || loader->unshown_count > 4 * MAX_ERRORS;
}

// diagnostics.c. The same message at the same place is reported once.
void report_error(Loader *loader, Place place, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Loader *loader, Place place, const char *format, ...) PRINTF_LIKE(3, 4);
// A warning that the game will be plainly wrong. The author must have a way to silence it.
void report_alert(Loader *loader, Place place, const char *message);
// A warning about the translation into that language.
void report_on_language(Loader *loader, Place place, uint32_t language, const char *format, ...)
    PRINTF_LIKE(4, 5);
// That a translation does not fit its original. Returns whether to use it all the same.
bool report_mismatch(Loader *loader, const Translation *translation, Place place, const char *message);
// "WHAT `typed`", with the nearest name that was offered.
void report_unknown(Loader *loader, Place place, const char *what, const Spelling *spelling);
// The same, for a name that is not among these.
void report_unknown_name(Loader *loader, Place place, const char *what, const char *name, const Names *known);
// That a definition lacks a key, unless that follows from another error.
void report_missing(Loader *loader, const Node *map, const char *what);
void report_twice(Loader *loader, const char *name, Place first, Place second);
// The compiler's fault in `source`, which is a copy of the scalar's text.
void report_fault(Loader *loader, const Node *scalar, const char *source);
// Gives a copy of the place's `file`, to be used by all places in what the alias there stands for. A report
// at one of those is known by that copy's address, and then names the alias too.
const char *note_alias(Loader *loader, const char *name, Place place);
// The file as the user would open it.
const char *shown_path(Loader *loader, const char *path);
void sort_diagnostics(Diagnostics *diagnostics);

// files.c. These two add the documents to `sources`, in path order, and then the XLIFF files.
void find_documents(Loader *loader, const char *path);
void take_documents(Loader *loader, Sources sources);
// For a folder's files that are in memory: passes over those that find_documents would.
void take_folder(Loader *loader, Sources files);
bool path_ends_with(const char *path, const char *ending);
// Adds a copy to `sources`. Past their limit, it gives NULL and says why.
const Source *keep_source_file(Loader *loader, Source source, const char **why);
// Adds a map, sound or image to `sources`. Its path is from the folder of the file `beside`, or else
// from the world's. If there is none, it gives NULL and says why.
const Source *find_asset(Loader *loader, const char *path, const char *beside, const char **why);
extern const char NO_SUCH_FILE[]; // one such reason
// The paths, in order, of the wanted files in the folder of the file `beside`, or else in the nearest folder
// above it that has any. It looks no further than the world's folder.
FileNames find_files_above(Loader *loader, const char *beside, FileFilter *is_wanted);
// Its text after any byte order mark.
const char *source_text(const Source *source);

// merge.c: sets `root`.
void merge_documents(Loader *loader, Node **documents, uint32_t count);

// languages.c
void declare_languages(Loader *loader, Node **documents, uint32_t count);
bool is_language_tag(const char *tag);
// Gives its index, declaring it if it is new; or -1 after an error.
int add_language(Loader *loader, const char *tag, Place place);
// Its index, or -1.
int language_named(const Loader *loader, const char *tag);
// What a value, or a map of them by language, gives for exactly this one; NULL if blank.
const Node *given_in_language(const Loader *loader, const Node *node, uint32_t language);
// The same, with fallback.
const Node *in_language(const Loader *loader, const Node *node, uint32_t language);

// compile/labels.c: the word's `label` in this very list, or NULL.
Node *word_label_node(const Loader *loader, Type type, Value word);
