// Compiles the merged tree, which has been validated: each node is blank or has its form's shape.
// A function that takes a node takes NULL too, unless it reads a definition.
#pragma once
#include "server/lang/lengths.h"
#include "server/load/loader.h"

typedef ARRAY(Start) StartArray;
typedef ARRAY(Condition) ConditionArray;
typedef ARRAY(Parameter) ParameterArray;
typedef ARRAY(Instruction) InstructionArray;

// The steps, in the order of load.c.
void declare_space(Loader *loader);
void declare_kinds(Loader *loader);
void declare_deeds(Loader *loader);
void declare_layers(Loader *loader);
void declare_entities(Loader *loader);
void compile_map(Loader *loader);
void list_entities(Loader *loader);
void declare_definitions(Loader *loader);
void declare_senses(Loader *loader);
void declare_minds(Loader *loader);
void declare_functions(Loader *loader);
void check_functions(Loader *loader);
void check_derived_fields(Loader *loader);
void compile_traits(Loader *loader);
void compile_entities(Loader *loader);
void compile_scatters(Loader *loader);
void compile_actions(Loader *loader);
void compile_deeds(Loader *loader);
void compile_goals(Loader *loader);
void compile_rules(Loader *loader);
void compile_dialogues(Loader *loader);
void compile_minds(Loader *loader);
void compile_phrases(Loader *loader);
void compile_labels(Loader *loader);
void list_abilities(Loader *loader);
void list_assigned_images(Loader *loader);

// values.c. Each reports what is wrong, and then gives its fallback, NULL or nothing.
// A copy for the world.
const char *keep_string(Loader *loader, const char *string);
// Whether expressions can use it as the name of `what`, such as "a field".
bool check_name(Loader *loader, const char *name, Place place, const char *what);
Value read_integer(Loader *loader, const Node *node, Value least, Value most, Value fallback);
Value read_number(Loader *loader, const Node *node, Value least, Value most, Value fallback);
bool read_flag(const Node *node);
// Its index among the words, or 0.
int read_word(const Node *node, const char *const *words);
const Kind *read_kind(Loader *loader, const char *name, Place place);
const Blueprint *read_entity(Loader *loader, const char *name, Place place);
// Its kind is NULL if it names neither a kind nor an entity.
Subject read_subject(Loader *loader, const char *name, Place place);
Value read_position(Loader *loader, const Node *node);
// Adds the scalars of a list to the world's words.
Type read_word_list(Loader *loader, const Node *list);
// Counts what kinds pass on against MAX_INHERITED.
bool may_inherit(Loader *loader, uint64_t count, Place place);

// expressions.c: in the compiler's current scope. A `fallback` is the source of a default, or NULL.
const Expr *read_expression(Loader *loader, const Node *node, Type type, const char *fallback);
const Expr *read_duration(Loader *loader, const Node *node, const char *fallback);
const Expr *read_destination(Loader *loader, const Node *node);
// An action's `goto` and `reach`. Its needs must have been read.
void read_walk(Loader *loader, const Node *node, Action *action);
// Sorts the filters of an action's parameters into needs and criteria. Its effects must have been read.
void sort_filters(Loader *loader, Action *action);
Tick read_fixed_duration(Loader *loader, const Node *node, Tick fallback);
void append_conditions(Loader *loader, const Node *node, ConditionArray *out);
Conditions read_conditions(Loader *loader, const Node *node);
Effects read_effects(Loader *loader, const Node *node);
// Those that are only taken to come about, and so make no entity that could be named.
Effects read_expected_effects(Loader *loader, const Node *node);
Template read_template(Loader *loader, const Node *scalar);
const Prose *read_prose(Loader *loader, const Node *node);

// Of a derived field or a function, in which a list of conditions means all of them.
const char *read_inlined_source(Loader *loader, const Node *node);
void report_inlined_fault(Loader *loader, const Node *node, const char *source);

// verbs.c
void read_verbs(Loader *loader, const Node *node, Action *action);

// labels.c
// NULL if it has no text in any language.
Label read_label(Loader *loader, const Node *node);
void declare_word_label(Loader *loader, Type type, Value word, Node *label);
// From a field's `labels`.
void declare_field_word_labels(Loader *loader, const Field *field, const Node *labels);

// fields.c
void declare_fields(Loader *loader, Kind *kind, const Node *node);
// Those of its fields that the kind lacks, seen only by the host.
void declare_hidden_group(Loader *loader, Kind *kind, const Node *group);
// Gives a kind in disguise the fields that it lacks of the kind that it is seen as.
void borrow_fields(Loader *loader, Kind *kind);
// implied_fields.c: before any kind is declared.
void add_implied_fields(Loader *loader);

// traits.c: sets the trait if the node is not NULL.
void read_trait(Loader *loader, const Expr **trait, const Node *node, Type type);

// senses.c
void read_senses(Loader *loader, const Kind *kind, const Node *node, Traits *traits);
// Reports if the node's expression asks what is seen or believed.
void check_sense(Loader *loader, const Node *node, const Expr *expr);
// Once all kinds have their traits.
void check_sights(Loader *loader);

// minds.c
// Before any expression is compiled, as it renumbers other fields.
Field *add_engine_field(Loader *loader, Kind *kind, const char *name, Type type);
const char *belief_table_name(Arena *arena, const char *part, const char *kind, const char *field);
// NULL if the kind has none, or only inherits one.
Mentality *own_mentality(const World *world, const Kind *kind);

// deeds.c
void read_deed_traits(Loader *loader, const Kind *kind, const Node *node, Traits *traits);

// field_types.c
// Any type but a set or a table. False after an error.
bool read_single_type(Loader *loader, const Node *node, Type *type);
void read_field_type(Loader *loader, const FieldEntry *entry);

// former_names.c. Each reports a name that another thing of its scope, such as "rule", has had too.
FormerNames read_former_names(Loader *loader, const char *scope, const char *name, const Node *was);
FormerNames read_former_kind_names(Loader *loader, const Kind *kind, const Node *was);
// `copy` is the entity's number among those of a `count`, or 0.
FormerNames read_former_entity_names(Loader *loader, const char *name, Value copy, const Node *was);
// Full names, with their groups, for the field or group that `node` declares. `group` is NULL at the top.
FormerNames read_former_member_names(Loader *loader, const Member *group, const Member *member,
                                     const Node *node, const Node *was);
void read_former_words(Loader *loader, Type list, Value word, const Node *was);
// From the maps in a field's `was`.
void read_former_field_words(Loader *loader, const Field *field, const Node *was);

// disguises.c
void check_disguise(Loader *loader, const Kind *kind);
// Appends the first values that make a kind look like the one that it is seen as.
void borrow_starts(Loader *loader, const Kind *kind, StartArray *out);

// starts.c. `inherited` gives the first language of a text that is only translated here.
void read_field_start(Loader *loader, const Field *field, const Node *node, Starts inherited,
                      StartArray *out);
void report_unknown_field(Loader *loader, const Kind *kind, const char *name, Place place);
// For a text that is not filled in.
const char *read_plain_text(Loader *loader, const Node *scalar);
// One entry of a map of fields to values.
void read_start(Loader *loader, const Kind *kind, const Node *entry, Starts inherited, StartArray *out);

// entities.c
// Adds an entity that the map places, and gives its name, or NULL after an error. Without a name it
// gets the next of `kind_1`, `kind_2`, …. `object` is its id in Tiled, or 0.
const char *add_placed_entity(Loader *loader, const char *name, const Node *node, Value position,
                              uint32_t object);
// The kind of the entity that `entities` declares under this name, or of "player"; else NULL.
const Kind *placeable_kind(const Loader *loader, const char *name);
// What the YAML says of such an entity.
const Node *placeable_node(const Loader *loader, const char *name);
// Gives such an entity its position, and the values in a node that stands where the map says so.
void place_named_entity(Loader *loader, const char *name, Value position, const Node *values);
// From a map with `kind`. Its keys that are among `other_keys`, which ends in NULL, are not fields.
Blueprint read_blueprint(Loader *loader, const Node *node, const char *const *other_keys);
// Counts so many entities against MAX_CELLS.
void count_cells(Loader *loader, const Blueprint *blueprint, uint32_t count);

// map.c
// The parts of the file that tells clients how to draw the map. The buffers hold the items of JSON lists.
typedef struct MapArt {
  double tile_width;
  double tile_height;
  Buffer tiles;
  uint32_t tile_count;
  Buffer pieces;
  uint32_t layer_count;
} MapArt;
bool set_map_size(Loader *loader, int64_t width, int64_t height, Place place);
void set_wall(Loader *loader, int32_t x, int32_t y);

// host_space.c
Value read_host_position(Loader *loader, const Node *node);
// Whether the kind's own node says `sight: host`.
bool has_hosts_sight(const Loader *loader, const Node *kind);
void check_typed_positions(Loader *loader, const Node *verbs, const Action *action);

static inline bool is_hosts_space(const Loader *loader) {
  return terrain_is_hosts(&loader->world->schema->terrain);
}

static inline Type type_of_lengths(const Loader *loader) {
  return (Type){.base = length_type(&loader->world->schema->terrain)};
}

// definitions.c
// Reads whom it is for, and starts its scope. False if that is not known.
bool enter_definition(Loader *loader, Definition *definition, const Node *subject);
void add_parameter(Loader *loader, Parameter parameter, Place place, ParameterArray *parameters);
// Adds those of `with`, and keeps them all in the definition.
void finish_parameters(Loader *loader, Definition *definition, const Node *with, ParameterArray *parameters);
// The index of the parameter of that name, or -1.
int find_parameter(Parameters parameters, const char *name);
// Reports if a value passed from one to the other, which have one name, can never fit.
void check_passed(Loader *loader, const Parameter *from, const Parameter *to, const Definition *receiver,
                  Place place);
const Action *read_action(Loader *loader, const char *name, Place place);
// Reports unless some entity can be both.
void check_subjects_meet(Loader *loader, const Definition *own, const Definition *other, Place place);

// position_parameters.c: sets `among` for the parameters from `first` on.
void find_position_sources(Loader *loader, const Definition *definition, uint32_t first,
                           Conditions conditions, Conditions more);

// triggers.c
typedef LIST(const Node *) ThenNames;

// A rule or dialogue, and the set that gives it defaults or NULL.
typedef struct Entry {
  const Node *own;
  const Node *set;
  bool is_sequel; // a `then` names it, and it has no `on`, `on_seeing` or `every`
  Parameters inherited;
  ThenNames then;
} Entry;

const Node *entry_get(Entry entry, const char *key);
// False if it is not known whom it is for, or what it answers.
bool read_trigger(Loader *loader, Entry entry, const Node *subject, Trigger *trigger);

// sequels.c. `entries` are those of all dialogues.
// The names in the dialogue's `then`, and in those of its choices.
ThenNames then_names(Loader *loader, Entry entry);
// NULL if there is none of that name.
const Dialogue *dialogue_named(const Loader *loader, const Node *name);
void inherit_parameters(Loader *loader, const Entry *entries, Entry *entry, Parameters earlier);

// instructions.c: these append the code for `lines`, and for what follows them: `choices` and `then`.
void read_line_code(Loader *loader, const Node *lines, InstructionArray *code);
void read_ending_code(Loader *loader, Entry entry, InstructionArray *code);
// Keeps the code in a dialogue whose lines and effects have been read, and frees the array.
void keep_code(Loader *loader, Dialogue *dialogue, InstructionArray *code);

// lines.c: one list for each language.
const Lines *read_lines(Loader *loader, const Node *node);

// assets.c: lets clients fetch the file, and gives so many digits of its hash as the name to ask for.
const char *add_asset(Loader *loader, const Source *source, size_t digits);

// images.c
// Images are named in every patch that shows one, and are cached for one server only, so this is short.
enum { IMAGE_HASH_LENGTH = 16 };

// Both end in `#xywh=…` if it is a part of a file.
typedef struct FoundImage {
  const char *path;    // from the world's folder
  const char *address; // the file's hash; NULL if it cannot be drawn
} FoundImage;

bool world_may_have_images(const Loader *loader);
// Before the kind's own fields.
void declare_image_field(Loader *loader, Kind *kind);
// After all kinds: lets expressions call the look `image`, unless some kind has its own of that name.
void name_image_fields(Loader *loader);
// The look's field, if this key of a first value stands for it; else NULL.
const Field *image_field(const Loader *loader, const Kind *kind, const char *key);
// Warns if it cannot be drawn, unless it `is_optional` and the file is not there.
FoundImage find_image(Loader *loader, const char *written, Place place, bool is_optional);
// A value for the look's field.
Value read_image(Loader *loader, const Node *node);

// audio.c
typedef struct Clip {
  const char *hash;
  Tick length;
} Clip;

// Zeroed if it is missing.
Clip read_audio(Loader *loader, const Node *path);
