// The shape of a world's state: all that a client or a recording needs in order to show it.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/names.h"
#include "proto/model/lattice.h"

typedef struct Kind Kind;
// A string for each language, or NULL where there is none. See labels.h.
typedef const char *const *Label;

typedef struct Type {
  ValueType base;
  const Kind *kind;  // TYPE_ENTITY: what it refers to
  LIST(Value) words; // TYPE_WORD: the words that it allows, in the author's order; empty allows any
} Type;

typedef enum Shape {
  SHAPE_SINGLE,
  SHAPE_SET,   // a cell per `key` member, holding 1
  SHAPE_TABLE, // a cell per `key` whose value is not 0
} Shape;

// SEEN_BY_ENGINE is bookkeeping: recorded, but in no dump and sent to no client.
typedef enum SeenBy { SEEN_BY_ALL, SEEN_BY_SELF, SEEN_BY_HOST, SEEN_BY_ENGINE } SeenBy;

typedef struct Field {
  const char *name;  // with its groups: "mood.fear"
  const Kind *owner; // which declares it; descendants have it too, at the same offset
  uint16_t index;    // in the schema
  uint16_t offset;   // in an entity's values
  Shape shape;
  Type type; // of a cell; TYPE_BOOL for a set
  Type key;  // of a set's members or a table's keys
  Value min;
  Value max;
  SeenBy seen_by;
  bool labelled; // by its author; one that only a translator has named is not
  bool is_image; // it is the IMAGE_FIELD
  Label label;
  uint64_t name_hash;
} Field;

// The fields of the root kind. Each one's index and offset is its number here.
typedef enum BuiltinField {
  FIELD_TITLE, // none shows as the name, with spaces for underscores
  FIELD_DESCRIPTION,
  FIELD_ALIASES, // a set of texts
  FIELD_GLYPH,
  FIELD_COLOR,
  FIELD_HIDDEN,
  FIELD_AT,
  FIELD_POS,
  FIELD_DOING, // the word that is the action's name
  FIELD_AWAY,
  // The rest are SEEN_BY_ENGINE.
  FIELD_IS_PLAYER,
  FIELD_PERCEIVES,    // of a player: a table from entity to Acquaintance
  FIELD_SEES_ALL_MAP, // of a player: also sees all that is on the map and not hidden, without a cell for each
  FIELD_PLAYED,       // a table from a dialogue's name (a text) to how often it was finished
  FIELD_MARKS,        // a table from text to number, for what must outlive an edit of the world
  BUILTIN_FIELD_COUNT,
} BuiltinField;

// The field of the look `image`, in worlds that have it: the path of a picture, which nobody is to read.
#define IMAGE_FIELD "~image"

typedef enum Acquaintance { UNKNOWN, KNOWN_BY_NAME, IN_SIGHT } Acquaintance;

enum { ROOT_KIND, WORLD_KIND, MAX_KIND_DEPTH = 16, MAX_KINDS = 20000, MAX_FIELDS = 60000 };

struct Kind {
  const char *name;
  const Kind *parent;  // NULL only for the root, "entity"
  const Kind *seen_as; // itself, unless it is in disguise; it has a field of each name that this one shows
  uint16_t index;
  uint16_t depth;
  const Kind *lineage[MAX_KIND_DEPTH]; // from the root down to itself, then NULL
  ARRAY(const Field *) fields;         // by offset, so inherited ones come first
  Label label;
};

// A map's fixed ground, or the tiles that stand for the host's space. A world with neither has width 0.
typedef struct Terrain {
  int32_t width;
  int32_t height;
  uint8_t *walls;    // in the schema's arena: row by row, 1 for a wall; NULL if there is none at all
  const char *art;   // the hash of the file that says how to draw it, or NULL
  int32_t fine_bits; // of a tile's x and y, which the indexes drop; 0 on a map
  Lattice lattice;
} Terrain;

static inline bool terrain_is_hosts(const Terrain *terrain) {
  return terrain->lattice.dimensions;
}

static inline bool terrain_is_map(const Terrain *terrain) {
  return terrain->width && !terrain_is_hosts(terrain);
}

// The nearest point or tile, or NONE if that is outside. A map has no height, so the third number is not
// used.
Value terrain_position(const Terrain *terrain, Coordinates coordinates);

// The indexes see it as a map of at most 512 tiles a side.
static inline Terrain terrain_of_lattice(const Lattice *lattice) {
  return (Terrain){.width = lattice->count[lattice->axes[ACROSS]] * lattice->spread,
                   .height = lattice->count[lattice->axes[ALONG]] * lattice->spread,
                   .fine_bits = 6,
                   .lattice = *lattice};
}

typedef struct Schema {
  Arena arena;
  ARRAY(Kind *) kinds; // parents come before their children
  ARRAY(Field *) fields;
  ARRAY(const char *) words; // [0] is "none"
  ARRAY(uint64_t) word_hashes;
  ARRAY(const char *) languages; // the first is the fallback
  ARRAY(const char *) layers;    // of influence
  Terrain terrain;
  const Kind *player_kind; // or NULL
  Names kinds_by_name;
  Names words_by_name;
  ARRAY(Label) word_labels;
  Map word_labels_by_key;
  Names phrases; // from their English to a Label
  Names images;  // from each value of an IMAGE_FIELD to the address that clients are sent for it
} Schema;

// Has the root kind with the built-in fields, the world's kind, and no language yet.
Schema *schema_new(void);
void schema_free(Schema *schema);
// The caller keeps within the limits above. A kind gets all its fields before it gets a child.
Kind *schema_add_kind(Schema *schema, const char *name, const Kind *parent);
// Starts as a single int without bounds, seen by all; the caller sets the rest.
Field *schema_add_field(Schema *schema, Kind *kind, const char *name);
// The same for a kind that may have children already. It renumbers later fields.
Field *schema_insert_field(Schema *schema, Kind *kind, const char *name);
Value schema_add_word(Schema *schema, const char *word);

const Kind *schema_kind(const Schema *schema, const char *name);
// NONE if unknown.
Value schema_word(const Schema *schema, const char *word);
const Field *kind_field(const Kind *kind, const char *name);
// The field of one kind that stands for a field of another where one is seen as the other, or NULL.
const Field *kind_counterpart(const Kind *kind, const Field *field);
// The index of the language that suits a tag: `pt-BR`, then `pt`, then the first. Takes NULL, and
// `pt_BR.UTF-8`.
uint32_t schema_language(const Schema *schema, const char *tag);
// The index of the language with the first `length` bytes of this tag, or -1.
int schema_language_named(const Schema *schema, const char *tag, size_t length);
// The next to try for a reader of this language: `pt` after `pt-BR`, and at last 0.
uint32_t schema_fallback(const Schema *schema, uint32_t language);
// Whether two tags are of one language, as `en` and `en-GB` are.
bool languages_are_related(const char *a, const char *b);

static inline const Field *schema_builtin(const Schema *schema, BuiltinField field) {
  return schema->fields.items[field];
}

// Whether it is one of the engine's fields that only worlds with senses or minds have.
static inline bool field_is_of_minds(const Field *field) {
  return field->seen_by == SEEN_BY_ENGINE && field->index >= BUILTIN_FIELD_COUNT;
}

static inline bool kind_is_disguised(const Kind *kind) {
  return kind->seen_as != kind;
}

static inline bool kind_is(const Kind *kind, const Kind *ancestor) {
  return kind->lineage[ancestor->depth] == ancestor;
}
