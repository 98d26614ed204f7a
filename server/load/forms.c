#include "server/load/forms.h"

#define FORM(...) (&(const Form){__VA_ARGS__})
#define KEYS(...) ((const Key[]){__VA_ARGS__, {0}})
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define KEY(name, form, help) \
  { name, form, help, false }
#define REQUIRED(name, form, help) \
  { name, form, help, true }
#define NAMED(form) FORM(.expected = "a map by name", .others = (form))
#define ONE_OF(list) FORM(.expected = "a word", .scalar = SCALAR_ANY, .words = (list))

const char *const SEEN_BY_WORDS[] = {"all", "self", "host", NULL};
const char *const PACE_WORDS[] = {"clock", "player", NULL};
const char *const SALIENCY_WORDS[] = {"random_best_least_recently_seen", "best_least_recently_seen", "best",
                                      "first", NULL};
const char *const FIRE_WORDS[] = {"always", "once", NULL};
const char *const SEARCH_WORDS[] = {"auto", "optimal", "greedy", "shallow", NULL};

// Values.
static const Form NAME = {"name", "a name", .scalar = SCALAR_ANY};
static const Form STRING = {"string", "text", .scalar = SCALAR_ANY};
static const Form INTEGER = {"integer", "a whole number", .scalar = SCALAR_INTEGER};
static const Form NUMBER = {"number", "a number", .scalar = SCALAR_ANY};
static const Form FLAG = {"flag", "`true` or `false`", .scalar = SCALAR_BOOL};
static const Form EXPRESSION = {"expression", "an expression", .scalar = SCALAR_ANY};
static const Form DURATION = {"duration", "a duration such as `2s`", .scalar = SCALAR_ANY};
static const Form PAIR = {"pair", "two numbers such as [3, 4]", .items = &INTEGER};
static const Form EXPRESSIONS = {"expressions", "an expression or a list of them", .scalar = SCALAR_ANY,
                                 .items = &EXPRESSION};
static const Form STRINGS = {"strings", "text or a list of texts", .scalar = SCALAR_ANY, .items = &STRING};
const Form TEXT_FORM = {"text", "text, or a map of it by language", .scalar = SCALAR_ANY, .others = &STRING,
                        .by_language = true};
static const Form TEXTS = {"texts",
                           "a list of texts, or a map of them by language",
                           .scalar = SCALAR_ANY,
                           .items = &STRING,
                           .others = &STRINGS,
                           .by_language = true};
static const Form VALUE = {"value", "a value", .scalar = SCALAR_ANY, .items = &VALUE, .others = &VALUE};
static const Form STARTS = {"starts", "a map of fields to their values", .others = &VALUE};

#define LABEL_HELP "What players read for it. Default: its name."

// Renaming.
#define WAS_HELP "Its former name, or a list of them, so that saved sessions follow a renaming."
static const Form FORMER_NAMES = {"former_names", "a former name, or a list of them", .scalar = SCALAR_ANY,
                                  .items = &NAME};
static const Form FORMER_WORDS = {"former_words", "a former name, or a map of words to their former names",
                                  .scalar = SCALAR_ANY, .others = &FORMER_NAMES};
static const Form FIELD_WAS = {"field_was",
                               "a former name, a map of words to their former names, or a list of these",
                               .scalar = SCALAR_ANY, .items = &FORMER_WORDS, .others = &FORMER_NAMES};
static const Form WORD = {
    "word", "a word", .scalar = SCALAR_ANY,
    .others = FORM(.expected = "a map with `label` or `was`",
                   .keys = KEYS(KEY("was", &FORMER_NAMES, WAS_HELP), KEY("label", &TEXT_FORM, LABEL_HELP)))};

// Kinds.
static const Form TYPE = {"type", "a type such as `int`, or a list of words", .scalar = SCALAR_ANY,
                          .items = &WORD};
static const Form DRIFT = {"drift", "a map with `to`, `by` and `every`",
                           .keys =
                               KEYS(KEY("to", &EXPRESSION, "The resting value. Default: the field's start."),
                                    KEY("by", &EXPRESSION, "The size of a step; 0 pauses. Default: 1."),
                                    KEY("every", &DURATION, "The time between steps. Default: 1s."))};
static const Form FIELD;
static const Form GROUP = {
    "fields", "a map of fields to their types", .others = &FIELD,
    .keys = KEYS(KEY("seen_by", ONE_OF(SEEN_BY_WORDS), "The default for the fields of this group."),
                 KEY("was", &FIELD,
                     "The former names of this group, with commas between them. With a type, a field."))};
static const Form FIELD = {
    "field",
    "a type, a map with `type`, or a group of fields",
    .scalar = SCALAR_ANY,
    .items = &WORD,
    .marker = "type",
    .unmarked = &GROUP,
    .keys = KEYS(
        REQUIRED("type", &TYPE,
                 "bool, int, number, text, position, a kind, a list of words, `set of X` or `X per Y`."),
        KEY("start", &VALUE, "Its first value."), KEY("min", &NUMBER, "A number never falls below this."),
        KEY("max", &NUMBER, "A number never rises above this."),
        KEY("drifts", &DRIFT, "Moves a number towards a resting value by itself."),
        KEY("seen_by", ONE_OF(SEEN_BY_WORDS), "Which clients get it. Default: all; self under `memories`."),
        KEY("label", &TEXT_FORM, "What players read for it. Once a kind has one, they see no field without."),
        KEY("labels", NAMED(&TEXT_FORM), "What players read for its words, by word."),
        KEY("was", &FIELD_WAS,
            "Its former name, a map of its words to their former names, or a list of these."))};
static const Form DERIVED = {"derived", "an expression, a list of conditions, or a group of them",
                             .scalar = SCALAR_ANY, .items = &EXPRESSION, .others = &DERIVED};
static const Form FUNCTION = {
    "function", "a map with `is`",
    .keys = KEYS(KEY("with", NAMED(&TYPE), "Its parameters, in order, with their types."),
                 REQUIRED("is", &EXPRESSIONS, "What it gives: an expression, or a list of conditions."))};

static const Form EMISSION = {
    "emission", "a map with `strength` and `radius`",
    .keys =
        KEYS(REQUIRED("strength", &INTEGER, "What it adds to its own tile."),
             REQUIRED("radius", &INTEGER, "How far it reaches, in tiles."),
             KEY("decay", &INTEGER, "The per cent that is lost with each tile of distance. Default: 0."))};
static const Form PREFERENCE = {
    "preference", "a map with `where`, `highest` or `lowest`",
    .keys = KEYS(KEY("where", &EXPRESSIONS, "The neighbouring tiles that this applies to."),
                 KEY("highest", &EXPRESSION, "Picks the tile where this is highest."),
                 KEY("lowest", &EXPRESSION, "Picks the tile where this is lowest."))};
static const Form ROAM = {
    "roam", "a map with `skip` or `prefer`; `{}` roams at random",
    .keys = KEYS(KEY("skip", &EXPRESSIONS, "Rules out the neighbouring tiles where this holds."),
                 KEY("prefer", FORM(.expected = "a list", .items = &PREFERENCE),
                     "The first that fits picks the tile."))};

#define IMAGE_HELP "A picture in the world's folder, or a part of one as `FILE#xywh=X,Y,WIDTH,HEIGHT`."
static const Key LOOKS[] = {KEY("title", &TEXT_FORM, "What players call it. Default: its name."),
                            KEY("description", &TEXT_FORM, "What `examine` shows."),
                            KEY("aliases", &TEXTS, "Other names that players may type."),
                            KEY("glyph", &STRING, "One character that shows it on the map."),
                            KEY("color", &STRING, "A colour's name, or \"#rrggbb\"."),
                            KEY("image", &VALUE, IMAGE_HELP),
                            KEY("hidden", &FLAG, "Whether nobody else perceives it."),
                            {0}};

const Form KIND_FORM = {
    "kind", "a map such as `{fields: …}`", .shared_keys = LOOKS,
    .keys =
        KEYS(KEY("is", &NAME, "The kind that it inherits from."), KEY("was", &FORMER_NAMES, WAS_HELP),
             KEY("label", &TEXT_FORM, LABEL_HELP),
             KEY("seen_as", &NAME, "The kind that other players and spectators take it for."),
             KEY("fields", &GROUP, "Its state."),
             KEY("derived", NAMED(&DERIVED), "Named expressions that are read like fields."),
             KEY("start", &STARTS, "First values, also of inherited fields."),
             KEY("speed", &EXPRESSION, "Tiles a second."),
             KEY("solid", &EXPRESSION, "Whether it blocks its tile."),
             KEY("yields", &FLAG, "Whether a solid walker makes way for others. Default: true."),
             KEY("sight", &EXPRESSION,
                 "How far it sees, or `host` if the game says whom. Default: without limit."),
             KEY("field_of_view", &EXPRESSION, "The degrees around its `facing` that it sees. Default: 360."),
             KEY("facing", &NAME, "The direction that it starts in. Default: south."),
             KEY("conceals", &EXPRESSION, "Whether those outside cannot see what it holds."),
             KEY("opaque", &EXPRESSION, "Whether it conceals, and blocks sight through its tile."),
             KEY("aware", &EXPRESSION, "Whether it sees and hears. Default: true."),
             KEY("learns", &STRINGS, "The fields of others that it has to find out, such as `person.pos`."),
             KEY("knows", &STRINGS, "Those whose starting values it believes from the start."),
             KEY("forgets", &DURATION, "How long it keeps a belief that is not refreshed. Default: never."),
             KEY("remembers", &INTEGER, "The most deeds that it holds in `memories.deeds`."),
             KEY("of", &NAME, "For a kind of deed: the action that it records."),
             KEY("lasts", &DURATION,
                 "For a kind of deed: how long after its time it is forgotten. Default: forever."),
             KEY("avoid", &EXPRESSION, "What `tile` costs extra on its way."),
             KEY("roam", &ROAM, "How it moves when it has nothing to do."),
             KEY("emits", NAMED(&EMISSION), "The layers of influence that it adds to."))};

// Entities.
#define BLUEPRINT_KEYS                                                                                     \
  REQUIRED("kind", &NAME, "Its kind."), KEY("at", &NAME, "The room, container or carrier that it is in."), \
      KEY("pos", &VALUE, "[x, y] on the map, or [x, y, z] in the host's space.")
const Form BLUEPRINT_FORM = {"blueprint", "a map with `kind`", .keys = KEYS(BLUEPRINT_KEYS),
                             .shared_keys = LOOKS, .others = &VALUE};
static const Form ENTITY = {
    "entity", "a map with `kind`", .shared_keys = LOOKS, .others = &VALUE,
    .keys = KEYS(BLUEPRINT_KEYS, KEY("count", &VALUE, "Makes so many, named NAME_1, NAME_2 and so on."),
                 KEY("was", &VALUE, WAS_HELP))};
static const Form SCATTER = {
    "scatter", "a map with `kind` and `count`", .shared_keys = LOOKS, .others = &VALUE,
    .keys = KEYS(
        REQUIRED("kind", &NAME, "What to place."), REQUIRED("count", &INTEGER, "How many."),
        KEY("around", FORM(.expected = "an entity or [x, y]", .scalar = SCALAR_ANY, .items = &INTEGER),
            "The centre: an entity or [x, y]. Default: anywhere."),
        KEY("range", &INTEGER, "The greatest distance from the centre."),
        KEY("spacing", &INTEGER, "Uses only every so-manyth tile. Default: 1."),
        KEY("keep_from", NAMED(&INTEGER), "Kinds or entities, and the radius to leave free around them."))};
static const Form DIALOGUE_SETTINGS = {
    "dialogue_settings", "a map with `timeout`, `lingers`, `pace` or `saliency`",
    .keys = KEYS(
        KEY("timeout", &DURATION, "The silence that ends a conversation, or `never`. Default: 30s."),
        KEY("lingers", &FLAG, "Whether a conversation goes on after its dialogue has ended. Default: true."),
        KEY("pace", ONE_OF(PACE_WORDS), "With `player`, each line in a conversation waits for `next`."),
        KEY("saliency", ONE_OF(SALIENCY_WORDS), "How one of a Yarn group's members is picked."))};
static const Form CORNER = {"corner", "two or three numbers such as [-50, 0, -50]", .items = &NUMBER};
static const Form BOUNDS = {"bounds", "a map with `from` and `to`",
                            .keys = KEYS(REQUIRED("from", &CORNER, "The lowest corner."),
                                         REQUIRED("to", &CORNER, "The highest corner."))};
static const Form WORLD = {
    "world", "a map such as `{title: …}`",
    .keys = KEYS(
        KEY("title", &TEXT_FORM, "The world's name."), KEY("description", &TEXT_FORM, "What it is about."),
        KEY("image", &STRING, "A picture for the screen on which players join."),
        KEY("languages", &STRINGS, "Tags such as `en` or `pt-BR`; the first is the fallback. Default: en."),
        KEY("phrases", NAMED(&TEXT_FORM), "The engine's own commands and answers, in other words."),
        KEY("player", &BLUEPRINT_FORM, "The entity that a joining player gets."),
        KEY("clock", ONE_OF(WORDS("real", "turns")), "With `turns`, time passes only while a player acts."),
        KEY("space", ONE_OF(WORDS("host")),
            "With `host`, the game's engine moves everything, in its own units."),
        KEY("bounds", &BOUNDS,
            "The box that the host's positions lie in. A smaller one makes them more precise."),
        KEY("dialogue", &DIALOGUE_SETTINGS, "How conversations go."),
        KEY("fields", &GROUP, "State that belongs to no one, read as `world.NAME`."),
        KEY("derived", NAMED(&DERIVED), "Named expressions that are read like fields."))};
static const Form LEGEND_ENTRY = {
    "legend_entry",       "`floor`, `wall`, a kind, an entity, or a map with `kind`",
    .scalar = SCALAR_ANY, .keys = KEYS(REQUIRED("kind", &NAME, "Its kind.")),
    .shared_keys = LOOKS, .others = &VALUE};
static const Form MAP = {
    "map", "a map with `size`, `rows` or `tiled`",
    .keys = KEYS(KEY("size", &PAIR, "[width, height] of an open field."),
                 KEY("rows", &STRINGS, "The map drawn in characters, from north to south."),
                 KEY("legend", NAMED(&LEGEND_ENTRY), "What each character of `rows` stands for."),
                 KEY("tiled", &STRING, "A map that Tiled saved: .tmx or .tmj."),
                 KEY("walls", &STRINGS,
                     "The layers, classes and properties that mark a Tiled map's walls. Default: those with "
                     "usual names."),
                 KEY("ground", &STRING, "A picture that is repeated under everything."),
                 KEY("tile_size", &INTEGER, "How many pixels of a picture make a tile. Default: 16."))};

// Actions and goals.
static const Form PARAMETERS = {
    "parameters", "a map of parameters to kinds",
    .others = FORM(.expected = "a kind, a list of words, a range, `position` or `nearest KIND`",
                   .scalar = SCALAR_ANY, .items = &WORD)};
static const Key NEED_KEYS[] = {REQUIRED("check", &EXPRESSIONS, "The condition."),
                                KEY("else", &TEXT_FORM, "What a player reads when it does not hold."),
                                {0}};
static const Form NEED = {"need", "a condition, or a map with `check` and `else`", .scalar = SCALAR_ANY,
                          .keys = NEED_KEYS};
static const Form NEEDS = {"needs", "a condition or a list of them", .scalar = SCALAR_ANY, .items = &NEED,
                           .keys = NEED_KEYS};
static const Form ACTION = {
    "action", "a map with `by`",
    .keys = KEYS(
        REQUIRED("by", &NAME, "The kind or entity that can do it."),
        KEY("with", &PARAMETERS, "Its parameters."),
        KEY("needs", &NEEDS, "What must hold from its start to its end."),
        KEY("effects", &EXPRESSIONS, "What it changes when it ends."),
        KEY("expects", &EXPRESSIONS, "Effects that someone else brings about, and that it waits for."),
        KEY("cost", &EXPRESSION, "What the planner weighs. Default: 1."),
        KEY("takes", &DURATION, "A duration, `dialogue` or `host`. Default: one tick."),
        KEY("timeout", &DURATION, "When waiting for `expects` or the host fails. Default: 30s."),
        KEY("goto", &EXPRESSIONS, "The entity or position to walk to first."),
        KEY("reach", &EXPRESSION, "How many tiles from its `goto` it can be done. Default: next to it."),
        KEY("noise", &EXPRESSION, "Over how many tiles or rooms it is heard. Default: 0."),
        KEY("claims", &EXPRESSIONS, "Entities that one actor at a time may hold."),
        KEY("together", &EXPRESSION, "Another actor who takes part."), KEY("label", &TEXT_FORM, LABEL_HELP),
        KEY("verbs", &TEXTS, "What a player types, with `$parameter`."),
        KEY("playable", &FLAG, "Whether players may do it, also with `do`. Default: if it has `verbs`."),
        KEY("tell", &TEXT_FORM, "What onlookers read when it ends."),
        KEY("tell_self", &TEXT_FORM, "What the doer reads. Default: `tell`."))};
static const Form GOAL = {
    "goal", "a map with `for` and one of `want`, `do` and `keep`",
    .keys = KEYS(REQUIRED("for", &NAME, "The kind or entity that has it."),
                 KEY("with", &PARAMETERS, "Its parameters: there is a goal for each binding."),
                 KEY("want", &EXPRESSIONS, "It is met when this holds."),
                 KEY("do", &NAME, "It is met by doing this action once."),
                 KEY("keep", &EXPRESSIONS, "The actor brings this about, and then stays as it is."),
                 KEY("when", &EXPRESSIONS, "What must hold for it to begin."),
                 KEY("while", &EXPRESSIONS, "What must hold for it to begin and to last."),
                 KEY("priority", &EXPRESSION, "The highest goes first. Default: 0."),
                 KEY("commitment", &EXPRESSION,
                     "By how much another goal's priority must pass its own to break off a step."),
                 KEY("cooldown", &DURATION, "The least time from its end to its next beginning."),
                 KEY("pressing", &FLAG, "Whether it interrupts a conversation."),
                 KEY("counts_on", &EXPRESSIONS, "Effects that are assumed before planning."),
                 KEY("search", ONE_OF(SEARCH_WORDS), "How to plan. Default: auto."),
                 KEY("depth", &INTEGER, "How many steps a shallow search looks ahead. Default: 4."),
                 KEY("estimate", &EXPRESSION, "Replaces the planner's estimate of the remaining cost."))};

// Rules and dialogue.
static const Key TRIGGER[] = {
    KEY("for", &NAME, "The kind or entity that it is about."),
    KEY("with", &PARAMETERS, "Its parameters: it fires for each binding."),
    KEY("when", &EXPRESSIONS, "Alone, it fires when this turns true; else this must hold."),
    KEY("on", &NAME, "Fires for the doer: `ACTION`, `start ACTION`, `join`, `leave` or `talk`."),
    KEY("on_seeing", &NAME, "Like `on`, for those who see `actor` do it."),
    KEY("on_hearing", &NAME, "Fires for those who hear the action, from `where`, and do not see it."),
    KEY("every", &DURATION, "Fires at this interval."),
    KEY("fire", ONE_OF(FIRE_WORDS), "With `once`, only once for each entity and binding."),
    KEY("cooldown", &DURATION, "The least time between firings."),
    {0}};
static const Form RULE = {
    "rule", "a map with `for` and `effects`", .shared_keys = TRIGGER,
    .keys = KEYS(KEY("effects", &EXPRESSIONS, "What happens."), KEY("was", &FORMER_NAMES, WAS_HELP))};
static const Form LINE = {
    "line",
    "text, or a map with `text`",
    .scalar = SCALAR_ANY,
    .others = &STRINGS,
    .by_language = true,
    .keys = KEYS(KEY("text", &TEXTS, "What is said, or a list of variants."),
                 KEY("audio", &TEXTS, "A sound file in the world's folder, or one for each variant."),
                 KEY("speaker", &EXPRESSION, "Who says it. Default: self."),
                 KEY("when", &EXPRESSIONS, "The line is left out unless this holds."),
                 KEY("effects", &EXPRESSIONS, "What changes as the line begins."),
                 KEY("until", &EXPRESSIONS, "The dialogue waits after this line until this holds."),
                 KEY("length", &DURATION, "Default: that of its audio, else 1s and a tick per character."),
                 KEY("pre_delay", &DURATION, "A pause before it."),
                 KEY("post_delay", &DURATION, "A pause after it."))};
static const Form LINE_LIST = {"line_list", "a list of lines", .scalar = SCALAR_ANY, .items = &LINE};
static const Form LINES = {"lines",
                           "a list of lines, or a map of them by language",
                           .scalar = SCALAR_ANY,
                           .items = &LINE,
                           .others = &LINE_LIST,
                           .by_language = true};
static const Form SEQUELS = {"sequels", "a dialogue, or a list of them", .scalar = SCALAR_ANY,
                             .items = &NAME};
static const Form CHOICE = {
    "choice", "a map with `text`",
    .keys = KEYS(REQUIRED("text", &TEXT_FORM, "What the player picks."),
                 KEY("when", &EXPRESSIONS, "When it is on offer."),
                 KEY("effects", &EXPRESSIONS, "What picking it changes."),
                 KEY("fire", ONE_OF(FIRE_WORDS), "With `once`, each player can pick it only once."),
                 KEY("then", &SEQUELS, "The dialogue that follows: of a list, the first that fits."))};
#define SPEECH_KEYS                                                                        \
  KEY("priority", &EXPRESSION, "The highest goes first. Default: 0."),                     \
      KEY("while", &EXPRESSIONS, "It is dropped, or cut off, if this fails."),             \
      KEY("interrupts", &FLAG, "Whether it cuts into a dialogue of lower priority."),      \
      KEY("then", &SEQUELS, "The dialogue that follows: of a list, the first that fits."), \
      KEY("heard_by", &EXPRESSION, "`here`, `all`, or one entity. Default: here."),        \
      KEY("before", &EXPRESSIONS, "Effects as it starts."),                                \
      KEY("after", &EXPRESSIONS, "Effects as it ends."),                                   \
      KEY("choices", NAMED(&CHOICE), "What the listener may answer.")
static const Form DIALOGUE_SET = {"dialogue_set", "a map of defaults", .shared_keys = TRIGGER,
                                  .keys = KEYS(SPEECH_KEYS)};
static const Form DIALOGUE = {
    "dialogue", "a map with `for` and `lines`", .shared_keys = TRIGGER,
    .keys =
        KEYS(SPEECH_KEYS, KEY("set", &NAME, "The entry of `dialogue_sets` that it takes its defaults from."),
             KEY("lines", &LINES, "What is said."), KEY("was", &FORMER_NAMES, WAS_HELP))};

const Form DOCUMENT_FORM = {
    NULL, "a map with keys such as `kinds` and `entities`",
    .keys = KEYS(KEY("world", &WORLD, "What concerns the whole world."),
                 KEY("kinds", NAMED(&KIND_FORM), "The sorts of entities, and their fields."),
                 KEY("entities", NAMED(&ENTITY), "What exists at the start."),
                 KEY("functions", NAMED(&FUNCTION), "Named expressions with parameters."),
                 KEY("actions", NAMED(&ACTION), "What characters and players can do."),
                 KEY("goals", NAMED(&GOAL), "What characters want."),
                 KEY("rules", NAMED(&RULE), "What happens by itself."),
                 KEY("dialogue", NAMED(&DIALOGUE), "What is said, and when."),
                 KEY("dialogue_sets", NAMED(&DIALOGUE_SET), "Defaults and conditions that dialogues share."),
                 KEY("map", &MAP, "The ground, for a world of tiles."),
                 KEY("scatter", FORM(.expected = "a list", .items = &SCATTER),
                     "Entities that are placed at random."))};
