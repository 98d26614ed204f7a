// Loading goes in four steps: files are found (files.c), read into trees (formats/), merged into one
// (merge.c) and held against the language's keys (validate.c), and compiled (compile/). Each step
// reports what it finds and goes on, so that the author gets every error at once.
#pragma once
#include "server/load/limits.h"
#include "server/load/load.h"
#include "server/load/node.h"
#include "server/world/compiler.h"

typedef struct Yarn Yarn;

typedef struct FieldEntry {
  Field *field;
  Member *member;
  const Node *node;
} FieldEntry;

typedef struct EntityEntry {
  Blueprint blueprint;
  const Node *node; // with its starting values; several may share one
} EntityEntry;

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

  // Files.
  const char *folder; // "" or ends in a slash; NULL if they all come from `given`
  Names given;
  ARRAY(const Source *) sources;
  Names sources_by_path;
  size_t total_size;

  // Trees.
  Node *root;
  size_t node_count;
  ARRAY(Names *) indexes;
  ARRAY(Node *) camel_cased; // scalars from RON that are respelled once names are known

  Yarn *yarn; // NULL without Yarn files

  // What is declared, until it is compiled.
  ARRAY(const Node *) kind_nodes; // by index
  ARRAY(FieldEntry) fields;
  ARRAY(FieldEntry) derived;
  ARRAY(EntityEntry) entities;
  Map last_numbers; // of the entities that the map makes, by kind
  EntityEntry player;
  bool is_full; // of entities
  uint64_t inherited_count;
  uint64_t cell_count;
  Names claimants; // of former names
  uint64_t former_name_count;
  ARRAY(Sound) sounds;
  Names clips_by_path;
  Names sound_hashes;
};

// Whether looking for more is wasted work. If so, loading fails.
static inline bool has_enough_errors(const Loader *loader) {
  return loader->error_count > MAX_ERRORS || loader->unshown_count > 4 * MAX_ERRORS;
}

// diagnostics.c. The same message at the same place is reported once.
void report_error(Loader *loader, Place place, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Loader *loader, Place place, const char *format, ...) PRINTF_LIKE(3, 4);
void report_untranslated(Loader *loader, Place place, uint32_t language, const char *what);
// "WHAT `typed`", with the nearest name that was offered.
void report_unknown(Loader *loader, Place place, const char *what, const Spelling *spelling);
// The same, for a name that is not among these.
void report_unknown_name(Loader *loader, Place place, const char *what, const char *name, const Names *known);
// That a definition lacks a key, unless that follows from another error.
void report_missing(Loader *loader, const Node *map, const char *what);
void report_twice(Loader *loader, const char *name, Place first, Place second);
// The compiler's fault in `source`, which is a copy of the scalar's text.
void report_fault(Loader *loader, const Node *scalar, const char *source);
// The file as the user would open it.
const char *shown_path(Loader *loader, const char *path);
void sort_diagnostics(Diagnostics *diagnostics);

// files.c. These two add the documents to `sources`, in path order.
void find_documents(Loader *loader, const char *path);
void take_documents(Loader *loader, Sources sources);
bool path_ends_with(const char *path, const char *ending);
// Adds a map or audio file to `sources`. Its path is from the folder of the file `beside`, or else
// from the world's. If there is none, it gives NULL and says why.
const Source *find_asset(Loader *loader, const char *path, const char *beside, const char **why);
extern const char NO_SUCH_FILE[]; // one such reason
// Its text after any byte order mark.
const char *source_text(const Source *source);

// merge.c: sets `root`.
void merge_documents(Loader *loader, Node **documents, uint32_t count);

// languages.c
void declare_languages(Loader *loader, Node **documents, uint32_t count);
// Its index, or -1.
int language_named(const Loader *loader, const char *tag);
// The next to try for a reader of this language: `pt` after `pt-BR`, and at last 0.
uint32_t fallback_language(const Loader *loader, uint32_t language);
// What a value, or a map of them by language, gives for exactly this one; NULL if blank.
const Node *given_in_language(const Loader *loader, const Node *node, uint32_t language);
// The same, with fallback.
const Node *in_language(const Loader *loader, const Node *node, uint32_t language);
// Whether readers of the language get text in another one.
bool is_untranslated(const Loader *loader, const Node *node, uint32_t language);
void check_translated(Loader *loader, const Node *node, const char *what);
