// A compiled world: all that its author wrote, checked and never changed again.
// A pointer may be NULL, and a list empty, where the author gave nothing and no default is named.
#pragma once
#include "proto/model/texts.h"
#include "server/lang/effects.h"
#include "server/lang/evaluate.h"
#include "server/world/instructions.h"
#include "server/world/minds.h"

enum { WHOLE_KIND = -1, MAX_PARAMETERS = 10, MAX_REACH = 2 * MAX_MAP_SIDE };

// What says that something had a name. The surer sorts are tried first.
typedef enum Evidence {
  FORMER_STATED,   // by its own `was`
  FORMER_BY_GROUP, // it has kept its name in a group that was renamed
  FORMER_GUESSED,  // another reading of a `was`, for what nothing else has a claim to
} Evidence;

typedef struct FormerName {
  const char *name;
  Evidence evidence;
} FormerName;
typedef LIST(const FormerName) FormerNames;

// The `was` of a word in one list.
typedef struct RenamedWord RenamedWord;
struct RenamedWord {
  const Value *list; // the items of that type's words
  FormerNames was;
  const RenamedWord *next; // of the same word
};

// Whom `by` or `for` names.
typedef struct Subject {
  const Kind *kind;
  int32_t entity; // an index into world->entities, or WHOLE_KIND
} Subject;

typedef struct Parameter {
  const char *name;
  Type type; // an entity of a kind, one of some words, a position, or an int from `least` to `most`
  Value least;
  Value most;
  const Expr *nearest; // an EXPR_NEAREST whose loop's variable is this parameter; also for a `best`
  const Expr *among;   // of a goal's or a trigger's position: that position, or a whole set of them
} Parameter;
typedef LIST(const Parameter) Parameters; // parameter i is variable i + 1

// What actions, goals, rules and dialogues all start with.
typedef struct Definition {
  const char *name;
  uint32_t index; // in the world's list of its sort
  Place place;
  Subject subject;
  Parameters parameters;
} Definition;

// A word, case-folded, or if that is NULL the parameter of this index.
typedef struct VerbPart {
  const char *word;
  uint32_t parameter;
  bool is_joined;      // to the part before it, with no space between
  const char *written; // the word as players are shown it
} VerbPart;

typedef struct Verb {
  uint32_t language;
  LIST(const VerbPart) parts;
} Verb;

typedef enum Takes { TAKES_TIME, TAKES_DIALOGUE, TAKES_HOST } Takes;

// A part, joined by `and`, of the filter of an action's `nearest`. It must hold for the step to be taken up,
// but not while the step is under way. Parts that the action itself uses up are among its needs instead.
typedef struct Criterion {
  const Expr *expr;
  uint32_t parameter; // its index
  bool is_of_range;   // it asks how near or visible the candidate is, which matters only while choosing
} Criterion;

typedef struct Action {
  Definition is;
  Value word; // its name, for `doing`
  Conditions needs;
  LIST(const Criterion) criteria;
  Effects effects;
  Effects expects;
  const Expr *cost; // never NULL
  Takes takes;
  const Expr *duration;    // in ticks, as are all durations; never NULL
  const Expr *timeout;     // never NULL
  const Expr *destination; // `goto`: an entity or a position
  const Expr *reach;       // never NULL; 0 if the author gave none
  Conditions nearness;     // needs on the distance to the destination, which the walk meets; not in `needs`
  LIST(const Expr *const) claims;
  const Expr *together;
  LIST(const Verb) verbs; // for every language, with fallbacks filled in
  bool playable;
  const Prose *tell;
  const Prose *tell_self; // already defaulted to `tell`
  const Expr *noise;
  LIST(const DeedRecipe) deeds;
} Action;

// In the host's space, the name of the step that walks to an action's `goto`.
#define HOST_WALK "goto"

// As the map takes it. In the host's space it is a number.
static inline Value action_reach(const Action *action, Scope *scope) {
  Value reach = evaluate_operand(scope, action->reach);
  return GREATER(action->reach->type.base == TYPE_NUMBER ? reach : LESSER(reach, MAX_REACH), 0);
}

// Whether those hold that are not of range.
bool criteria_hold(Scope *scope, const Action *action);

// An action with its parameters filled in.
typedef struct Step {
  const Action *action;
  Value arguments[MAX_PARAMETERS];
} Step;
typedef LIST(const Step) Steps;

static inline bool steps_equal(const Step *a, const Step *b) {
  return a->action == b->action &&
         !memcmp(a->arguments, b->arguments, a->action->is.parameters.count * sizeof(Value));
}

typedef enum GoalForm { GOAL_WANT, GOAL_DO, GOAL_KEEP } GoalForm;
typedef enum SearchMode { SEARCH_AUTO, SEARCH_OPTIMAL, SEARCH_GREEDY, SEARCH_SHALLOW } SearchMode;

typedef struct Goal {
  Definition is;
  GoalForm form;
  Conditions want;      // also of `keep`
  const Action *action; // of `do`
  // For each of that action's parameters, the goal's variable of the same name, or SELF to leave it free.
  uint8_t action_arguments[MAX_PARAMETERS];
  Conditions when;
  Conditions during;    // `while`, already defaulted for `keep`
  const Expr *priority; // never NULL
  const Expr *commitment;
  const Expr *cooldown;
  bool pressing;
  Effects counts_on;
  SearchMode search;
  int32_t depth;
  const Expr *estimate;
} Goal;

typedef enum Cue {
  CUE_NONE,
  CUE_WHEN,
  CUE_DONE, // `on: ACTION`
  CUE_START,
  CUE_SEEING,
  CUE_EVERY,
  CUE_JOIN,
  CUE_LEAVE,
  CUE_TALK,
  CUE_SEEING_START,
  CUE_SEEING_JOIN,
  CUE_SEEING_LEAVE,
  CUE_HEARING,
} Cue;

static inline bool cue_is_for_onlookers(Cue cue) {
  return cue == CUE_SEEING || (cue >= CUE_SEEING_START && cue <= CUE_SEEING_LEAVE);
}

// How a rule or a dialogue fires. The first `given` of its parameters come from the cue: the
// action's, then `actor` for onlookers; `other` for CUE_TALK; only `where` for CUE_HEARING. Those of its own
// `with` follow.
typedef struct Trigger {
  Definition is;
  FormerNames was;
  Cue cue;
  const Action *action;
  uint32_t given;
  const Expr *interval;
  Conditions when; // with its set's
  bool once;
  const Expr *cooldown;
} Trigger;

typedef struct Rule {
  Trigger trigger;
  Effects effects;
} Rule;

typedef struct Variant {
  Template text;
  const char *audio; // the hash of an Asset
} Variant;

typedef struct Line {
  LIST(const Variant) variants;
  const Expr *speaker;
  Conditions until;
  Tags tags;
  // The rest set the clock in the first language only.
  Tick length; // written or from the audio; 0 is 1s and a tick per character
  Tick pre_delay;
  Tick post_delay;
} Line;
typedef LIST(const Line) Lines;

typedef enum HeardBy {
  HEARD_HERE,
  HEARD_BY_ALL,
  HEARD_BY_ONE,
  HEARD_BY_PLAYER, // by `self` alone if that is a player, and otherwise here
} HeardBy;

// A member of a node group whose visits are counted under a name of their own.
typedef struct NamedMember {
  uint32_t first; // of its instructions
  uint32_t end;
  Value visits_key;
} NamedMember;

struct Dialogue {
  Trigger trigger;
  Value name_text;      // its key in its speaker's FIELD_PLAYED
  Value heard_key;      // and in its listener's
  const Expr *priority; // never NULL
  Conditions during;    // `while`
  bool interrupts;
  HeardBy heard_by;
  const Expr *listener; // of HEARD_BY_ONE
  Effects before;
  Effects after;
  const Lines *lines; // for each of the schema's languages, with fallbacks filled in
  Instructions code;  // the last one returns or ends
  bool has_effects;   // it may do more than say its lines

  // Of a Yarn node. The variable after its parameters is the player whose story it is, or none.
  bool from_yarn;
  bool is_group;     // it begins by selecting one of its members
  bool is_untracked; // `visited` is false of it
  LIST(const NamedMember) subtitles;
};

typedef enum Saliency {
  SALIENCY_RANDOM_BEST_LEAST_RECENTLY_SEEN,
  SALIENCY_BEST_LEAST_RECENTLY_SEEN,
  SALIENCY_BEST,
  SALIENCY_FIRST,
} Saliency;

// `world.dialogue`
typedef struct DialogueSettings {
  Tick timeout; // INT32_MAX for never
  bool waits_for_next;
  bool lingers; // a conversation goes on after its dialogue
  Saliency saliency;
} DialogueSettings;

// A cell's first value. An entity, as a key or as a value, is 1 + its index in world->entities.
typedef struct Start {
  const Field *field;
  Value key;
  Value value;
} Start;
typedef LIST(const Start) Starts;

// How the map has an entity. All is zero for one that it does not place.
typedef struct Placement {
  Value position;
  uint32_t object;  // Tiled's id, if the map makes it from an object
  uint32_t symbol;  // the hash of its character, if `rows` makes it
  bool is_made;     // by the map, rather than by `entities`
  bool is_numbered; // its name only says that it is the map's nth of its kind
} Placement;

// Its starts come after its kind's; those for a set or table replace the kind's cells.
typedef struct Blueprint {
  const char *name; // NULL for the player's
  const Kind *kind;
  Starts starts;
  Place place;
  FormerNames was;
  Placement placement;
} Blueprint;

typedef struct Drift {
  const Field *field;
  const Expr *to;
  const Expr *by; // at 0 or less it pauses
  const Expr *every;
} Drift;

typedef struct Emission {
  uint32_t layer;
  int32_t strength;
  int32_t radius;
  int32_t decay;
} Emission;

// In `avoid` and `roam`, the variable after self is the tile being scored.
enum { TILE_VARIABLE = 1 };

typedef struct Preference {
  Conditions where;
  const Expr *score; // NULL makes all that pass equal
  bool lowest;
} Preference;

typedef struct Roam {
  Conditions skip;
  LIST(const Preference) prefer;
} Roam;

// What may follow a dot: a field, a derived field, or a group of them.
typedef struct Member Member;
struct Member {
  const char *name; // with its groups
  const Kind *owner;
  const Field *field;
  const char *derived; // its expression
  bool is_group;
  bool faulty; // only while loading: its error has been reported, so its uses report none
  Place place;
  FormerNames was;
  const Member *next; // of the same name, in another kind
};

typedef struct Function {
  const char *name;
  Parameters parameters; // of any single type
  const char *source;    // of its expression
  bool faulty;           // as for a Member
} Function;

// What a kind has beside its fields, with all that it inherits.
typedef struct Traits {
  Starts starts;
  LIST(const Drift) drifts;
  // Those for this kind, or for one entity of it.
  LIST(const Action *const) actions;
  LIST(const Goal *const) goals;
  const Expr *speed;
  const Expr *solid;
  const Expr *sight;
  const Expr *field_of_view;
  const Expr *conceals;
  const Expr *opaque;
  const Expr *aware;
  const Field *in_sight; // with `sight: host`: those whom the host says that it sees
  const Field *way_cost; // in the host's space: by target, what the host says that a way costs
  const Field *facing;   // its words are in the order of the directions
  const Field *running;  // `doing`, but none while it walks there: what `aware` reads in its place
  const Prose *title;    // of a deed, as is the next
  const Expr *lasts;
  const Expr *avoid;
  const Roam *roam;
  bool walks;       // it roams, or has an action with `goto`
  bool stands_firm; // `yields: false`
  LIST(const Emission) emits;
  FormerNames was; // its own
} Traits;

typedef struct Exclusion {
  Subject from;
  int32_t radius;
} Exclusion;

typedef struct Scatter {
  Blueprint blueprint;
  int32_t count;
  int32_t around; // an index into world->entities, or if negative:
  Value position; // NONE for anywhere on the map
  int32_t range;
  int32_t spacing;
  LIST(const Exclusion) keep_from;
} Scatter;

// A file that the world was made from, by its path inside the world.
typedef struct Source {
  const char *path;
  const char *data;
  size_t size;
} Source;
typedef LIST(const Source) Sources;

// A file that clients may fetch: a sound, an image or the map's art.
typedef struct Asset {
  const char *hash; // of its bytes, in hex: what clients ask for and cache it by
  const Source *source;
} Asset;

typedef struct World {
  Arena arena;
  Schema *schema;
  Texts texts;
  Sources sources; // with maps and assets: enough to load it again
  LIST(const Asset) assets;
  bool turn_based;
  DialogueSettings talk;
  // Set by tests before a session begins. Indexes and caches are then passed over, which must change nothing.
  bool shuns_fast_paths;
  const Blueprint *player;
  Minds minds;
  Traits *traits;                 // by kind
  LIST(const Blueprint) entities; // [0] is the world itself; a `count` is spelled out
  LIST(const Scatter) scatters;
  LIST(const Action) actions;
  LIST(const Goal) goals;
  LIST(const Rule) rules;
  LIST(const Dialogue) dialogues;
  Names members_by_name;
  Names functions_by_name;
  Names layers_by_name; // to their places in schema->layers
  Names entities_by_name;
  Names actions_by_name;
  Names goals_by_name;
  Names rules_by_name;
  Names dialogues_by_name;
  Names speakers_by_name; // for Yarn: entities by the speaker_key of their names and titles
  Names renamed_words;    // to the first RenamedWord
} World;

// The kind's own or inherited member of that name, or NULL.
const Member *world_member(const World *world, const Kind *kind, const char *name);
// NULL if there is none of that name.
const Parameter *parameters_find(Parameters parameters, const char *name);
// A bit for the variable of each that is a `nearest`.
uint32_t nearest_variables(Parameters parameters);
// Visits every list of effects that can come about: those of actions, rules, dialogues and choices.
void world_each_effects(const World *world, void (*visit)(void *context, Effects effects), void *context);
// The list that gives the field its starts: the blueprint's, or else its kind's.
Starts starts_for(const World *world, const Blueprint *blueprint, const Field *field);
void world_free(World *world);
