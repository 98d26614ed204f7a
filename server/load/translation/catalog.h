// The catalog lists every text that players read or type. It is gathered from the tree before anything is
// compiled (gather.c), and each text is paired with its unit in each language's XLIFF file (pairing.c). The
// targets are then put into the tree (apply.c), so the compiler takes them as it takes translations that
// are written in YAML. `check` reports on the catalog, and `translate` writes it out again (export.c).
#pragma once
#include "server/load/loader.h"
#include "server/load/translation/xliff.h"

// A text in one language.
typedef struct Rendition {
  Node *node;            // where the tree has it, which may be blank; NULL if it has no place there
  bool is_apart;         // `node` translates it together with others, and not one for one
  const XliffUnit *unit; // or NULL
  bool is_guess;         // that unit may have been written for another text with the same words
  const char *target;    // that is used, or NULL
  bool needs_review;
} Rendition;

typedef enum TextSort {
  TEXT_SINGLE,
  TEXT_LIST,   // verbs or aliases, one to a line
  TEXT_YARN,   // a line or an option, in Yarn's syntax
  TEXT_PHRASE, // the engine's own, whose source is English
} TextSort;

typedef struct CatalogText {
  // A path. If its last part begins with a digit, it is only a position among the texts of one list.
  const char *id;
  const char *what;     // for messages, such as "`title`"
  const char *guidance; // for translators, or NULL
  TextSort sort;
  bool is_optional; // the world has no such text, but a language may need one
  const char *source;
  Place place;
  const Node *original;  // NULL if the source is a name, or the engine's
  Rendition *renditions; // by language
} CatalogText;

// A text in quotes. The compiler reads it from its expression, and so gets its translations by a table.
typedef struct QuotedText {
  const char *written;
  uint32_t index; // in `texts`
} QuotedText;

struct Catalog {
  Xliff *files[MAX_LANGUAGES]; // NULL for a language that has none
  ARRAY(CatalogText) texts;
  ARRAY(QuotedText) quoted;
  Names quoted_translations;
  Names speakers_by_title; // from a language's number and a title in it to the entity; made when first needed
  Map gathered;            // the nodes whose texts are in it
};

// catalog.c
// Reads an .xlf file, and declares its language.
void catalog_read_file(Loader *loader, const Source *source);
// Whether players of any language could read English where they should not.
bool catalog_is_of_use(const Loader *loader);
bool catalog_has_files(const Loader *loader);
// Gathers, pairs and applies. Kinds and entities have been declared.
void catalog_translate(Loader *loader);
void catalog_free(Catalog *catalog);

// Makes `holder` a map by language if it must, and gives its entry for the language, or NULL.
Node *catalog_place_in(Loader *loader, Node *holder, uint32_t language);
// Adds a text, and gives its renditions. It has at least an `id`, a `what`, and an `original` or a `source`.
Rendition *catalog_add(Loader *loader, CatalogText text);
// The same for what `holder` gives in the first language, with the renditions that it has in the others.
// It takes NULL, and adds nothing if there is no source, or if the holder is in the catalog already.
void catalog_add_held(Loader *loader, Node *holder, CatalogText text);
// A scalar's text, or a list's with one to a line, as XLIFF holds it.
const char *catalog_text_of(Loader *loader, const Node *node);
// The length of the part of an id that names its list, or all of it.
size_t id_list_length(const char *id);

// gather.c and gather_speech.c
void gather_texts(Loader *loader);
void gather_dialogue(Loader *loader, const char *path, Node *dialogue);
// Those in quotes, in the effects or expressions of `node`.
void gather_quoted(Loader *loader, const char *path, const Node *node, bool are_effects);

// yarn_lines.c
void gather_yarn(Loader *loader);
// Why the translation does not fill in what its original does; NULL if it does.
const char *yarn_mismatch(Loader *loader, const char *original, const char *translation, bool is_draft);

// typed.c: warns of verbs, aliases and built-in commands that players could not type as they were meant.
void check_typed_texts(Loader *loader, uint32_t language);

// pairing.c: sets each text's `unit` for the language.
void pair_units(Loader *loader, uint32_t language);

// apply.c
void apply_translations(Loader *loader);
Coverage count_coverage(Loader *loader, uint32_t language);
// Warns of what is untranslated or needs review, and adds the counts to the diagnostics.
void report_coverage(Loader *loader);

// export.c
void export_catalog(Loader *loader, uint32_t language, TranslationFile *out);
