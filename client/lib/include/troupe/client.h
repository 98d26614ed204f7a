// The C client of a Troupe server, for games, bots and tools.
//
//   TroupeClient *client = troupe_connect(&(TroupeOptions){.link = link, .name = "ann"});
//   troupe_command(client, "go to security");
//   for (const TroupeEvent *event; (event = troupe_poll(client));)   // once a frame
//     if (event->type == TROUPE_SAY)
//       show_subtitle(event->actor, event->text);
//
// <troupe/host.h> has a second way to get a client: with the session in the game's own process.
//
// A client has no thread of its own: all of its work is done in troupe_poll. Use each client from one
// thread at a time. Strings are UTF-8. Those that the library returns are valid until the next
// troupe_poll, and are other people's text: escape them for wherever they are shown.
#ifndef TROUPE_CLIENT_H
#define TROUPE_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

enum { TROUPE_TICKS_PER_SECOND = 20 };

// Never used for another entity within a session. 0 is none.
typedef int32_t TroupeEntity;
enum { TROUPE_WORLD = 1 };

// --- Connecting ---

typedef struct TroupeClient TroupeClient;

typedef struct TroupeOptions {
  const char *link;     // as the server printed it
  const char *name;     // the player to join as; NULL for a spectator or, with the host link, the host
  const char *language; // a tag such as "pt-BR"; NULL for the world's first
  // Proves that the name is ours. If NULL, it is made from a secret kept under $XDG_STATE_HOME/troupe.
  const char *token;
  bool spectate;    // without a name, be a spectator even with the host link
  bool events_only; // keep no mirror, which makes a client much lighter
  bool mark_acks;   // get TROUPE_ACK_DUE
  int give_up_ms;   // how long to go on trying to reconnect; 0 for ever
} TroupeOptions;

typedef enum TroupeConnection {
  TROUPE_CONNECTING,
  TROUPE_ONLINE,
  TROUPE_RECONNECTING, // the mirror keeps its last state, and commands wait
  TROUPE_OFFLINE,      // for good
} TroupeConnection;

typedef enum TroupeRole { TROUPE_PLAYER, TROUPE_SPECTATOR, TROUPE_HOST } TroupeRole;

typedef struct TroupeStatus {
  TroupeConnection connection;
  const char *problem; // why the last connection ended, or ""
  bool refused;        // the problem lies with the link or the name, not with the network
  TroupeRole role;
  TroupeEntity self; // the player whose view this is, or 0: a new player exists from the next tick on
  int32_t tick;      // of the latest news; in process, the present one once troupe_poll gives NULL
  bool paused;
  double speed; // 1 is TROUPE_TICKS_PER_SECOND
  bool replay;
  int32_t first_tick; // of a replay
  int32_t last_tick;
  uint32_t unacknowledged; // commands
  uint64_t bytes_received;
  uint64_t bytes_sent;
} TroupeStatus;

// Starts to connect. It blocks only to look up a host name, and never returns NULL: a failure arrives
// as TROUPE_ENDED. A client that has been online reconnects by itself for as long as it is polled.
TroupeClient *troupe_connect(const TroupeOptions *options);
// A player's or spectator's client for the session of another client, in this process or far away. The
// options' link is not used. A host's own players need no token, and get none of its rights.
TroupeClient *troupe_join(TroupeClient *host, const TroupeOptions *options);
// Leaves the session and frees the client.
void troupe_close(TroupeClient *client);
const TroupeStatus *troupe_status(const TroupeClient *client);

// --- Events ---

typedef enum TroupeEventType {
  // From the library.
  TROUPE_JOINED,      // online, for the first time or again; the mirror is filled
  TROUPE_DROPPED,     // the connection is lost, and being made again; `text` says why
  TROUPE_ENDED,       // the last event; `text` says why
  TROUPE_SNAPSHOT,    // the mirror was replaced: read again whatever you keep of it
  TROUPE_DELTA,       // the mirror moved on by a tick; see troupe_change
  TROUPE_STATUS,      // paused, resumed, or another change of TroupeStatus
  TROUPE_SUGGESTIONS, // its details are a list of what this player could type now
  TROUPE_WHY,         // `text` explains an actor in several lines, and "report" as data
  TROUPE_AUDIO,       // `text` is the path of the file
  TROUPE_LAYER,       // troupe_layer_value has new values
  // From the world, with the details that `troupe run --json` prints.
  TROUPE_ACK,     // a command was carried out if `ok`; if not, `text` says why
  TROUPE_ACK_DUE, // a command ended here among the events; its TROUPE_ACK waits for the server's disk
  TROUPE_SAY,     // a line of dialogue: "dialogue", "ticks"; perhaps "audio", "name", "tags" and "waits"
  TROUPE_TELL,    // narration
  TROUPE_CHAT,    // what a player said
  TROUPE_CHOICES, // "choices" and "unavailable" list {name, number, text}; no choices withdraws them
  TROUPE_START,   // "action", "with"; `id` if it waits for the host's `done` or `fail`
  TROUPE_FINISH,  // `name` is "done", "fail" or "stop", with the details of the start
  TROUPE_OTHER,   // see `name`
  TROUPE_CUT,     // "dialogue" was cut off, for a "reason"
  TROUPE_COMMAND, // `text` is a command of a Yarn script, for the game to carry out

  // From the library.
  TROUPE_SAVED,  // troupe_event_bytes has the save
  TROUPE_LOADED, // the mirror is that of a loaded save: forget all steps, lines and entity ids that you keep
} TroupeEventType;

typedef struct TroupeEvent {
  TroupeEventType type;
  const char *name; // of an event of the world, such as "say" or "goal"; else ""
  int32_t tick;
  const char *actor; // an entity's name, or ""
  const char *actor_title;
  TroupeEntity actor_id; // which need not be in view
  const char *text;      // or ""
  int64_t id;            // of the command, request or step that it is about, or 0
  bool ok;               // false if a command or request was refused; `text` then says why
} TroupeEvent;

// Sends and receives what it can without waiting, and returns the next event, or NULL if there is none
// yet. Call it until it returns NULL. During an event of the world, the mirror stands at its tick.
const TroupeEvent *troupe_poll(TroupeClient *client);

// A path leads into an event's details, as in "with.to" or "choices.0.text"; "" is all of them.
// What is missing gives "" or 0.
const char *troupe_event_string(const TroupeEvent *event, const char *path);
int64_t troupe_event_number(const TroupeEvent *event, const char *path);
// The same for a number that may have a fraction.
float troupe_event_real(const TroupeEvent *event, const char *path);
// The length of a list or map.
size_t troupe_event_count(const TroupeEvent *event, const char *path);
// Of a TROUPE_SAVED; else NULL.
const void *troupe_event_bytes(const TroupeEvent *event, size_t *size);
// As one line of JSON, in which control characters are escaped.
const char *troupe_event_json(const TroupeEvent *event, const char *path);

// A part of a text that has markup, such as `[b]…[/b]`.
typedef struct TroupeMarkup {
  const char *name;
  size_t start; // in bytes of the text
  size_t end;
} TroupeMarkup;
// For the text under a path: "" for a line, or one such as "choices.0". False past the last. Its properties
// are at a path such as "markup.0.properties".
bool troupe_event_markup(const TroupeEvent *event, const char *path, size_t index, TroupeMarkup *markup);

// For programs that sleep between events: call troupe_poll again when the descriptor is ready, or the
// time is up. Ask anew before each sleep, as all three change.
typedef struct TroupeWait {
  int descriptor; // -1 while there is none
  short events;   // POLLIN and POLLOUT, as for poll()
  int timeout_ms; // -1 for none
} TroupeWait;
TroupeWait troupe_waiting_for(const TroupeClient *client);
// Sleeps until there is an event, and returns it. NULL if the time is up first, or after TROUPE_ENDED.
// A negative timeout has no end.
const TroupeEvent *troupe_wait(TroupeClient *client, int timeout_ms);

// --- Commands ---

// Each command is carried out once, in order, across lost connections too, and is answered by one
// TROUPE_ACK with the id returned here. The host's and a replay's controls are commands as well. Only chat
// and the host's controls, such as `pause`, `resume` and `step`, do not wait for the commands before them.
// If the server has begun a new session when the connection is back, those that were waiting are refused.
int64_t troupe_command(TroupeClient *client, const char *text);

// An action's parameter: an entity's name, a word or a position such as "3, 4"; or else, if `text` is NULL, a
// number.
typedef struct TroupeParameter {
  const char *name;
  const char *text;
  int32_t number;
} TroupeParameter;
// A command as data.
int64_t troupe_do(TroupeClient *client, const char *action, const TroupeParameter *parameters, size_t count);
// Answers a TROUPE_CHOICES by the "dialogue" and the choice's "name". If the offer has changed meanwhile, it
// is refused, and never taken for another choice.
int64_t troupe_choose(TroupeClient *client, const char *dialogue, const char *choice);
// Ends the line that is being said to this player, as `next` does. A host has troupe_skip_line_as.
int64_t troupe_skip_line(TroupeClient *client);
// The host's answer to a TROUPE_START with an id.
int64_t troupe_finish_step(TroupeClient *client, int64_t step, bool done);

// --- Requests, each answered by one event with the id that it returns ---

int64_t troupe_ask_suggestions(TroupeClient *client);
// Needs the host link. `field` may be NULL, and a negative tick is the present.
int64_t troupe_ask_why(TroupeClient *client, const char *actor, const char *field, int32_t tick);
// Likewise, these follow a belief such as "thief.pos", or a deed, from teller to teller.
int64_t troupe_ask_why_believes(TroupeClient *client, const char *actor, const char *belief, int32_t tick);
int64_t troupe_ask_why_remembers(TroupeClient *client, const char *actor, const char *deed, int32_t tick);
// Takes the "audio" of a TROUPE_SAY. A file is fetched once, and kept under $XDG_CACHE_HOME/troupe.
int64_t troupe_ask_audio(TroupeClient *client, const char *audio);

// --- The mirror: what this client perceives of the world ---

typedef struct TroupeInfo {
  TroupeEntity id;
  const char *name;
  const char *kind;
  const char *title;       // what players call it
  const char *description; // this and the next three may be ""
  const char *glyph;
  const char *color;
  const char *doing;
  TroupeEntity at; // its room, container or carrier
  bool on_map;
  int32_t x;
  int32_t y;
  bool away;     // a player who is not connected
  bool in_sight; // if not, it is only known by its name and title
} TroupeInfo;

// The entity after `previous`, in order of creation; 0 starts and ends the walk.
TroupeEntity troupe_next(const TroupeClient *client, TroupeEntity previous);
// 0 if none of that name is in view.
TroupeEntity troupe_find(const TroupeClient *client, const char *name);
// False if it is not in view. What left it in the latest delta can still be described.
bool troupe_info(TroupeClient *client, TroupeEntity entity, TroupeInfo *info);
// TroupeInfo's `at`, and its `on_map`, `x` and `y`, at much less cost.
TroupeEntity troupe_holder(const TroupeClient *client, TroupeEntity entity);
bool troupe_position(const TroupeClient *client, TroupeEntity entity, int32_t *x, int32_t *y);
// Whether it is of this kind or one that descends from it.
bool troupe_is(const TroupeClient *client, TroupeEntity entity, const char *kind);

typedef enum TroupeType {
  TROUPE_NONE,
  TROUPE_BOOL,
  TROUPE_INT,
  TROUPE_WORD,
  TROUPE_TEXT,
  TROUPE_ENTITY,
  TROUPE_POSITION,
  TROUPE_NUMBER,
} TroupeType;

typedef struct TroupeValue {
  TroupeType type; // TROUPE_NONE for `none`, and for a field that is unknown here; a text is never none
  union {
    int32_t number; // a bool, an int or an entity
    float real;     // a TROUPE_NUMBER
  };
  const char *text; // a word, a text, or an entity's name if it is in view; else ""
  int32_t x;        // with `space: host`, these two are rounded to whole units; see troupe_get_positions
  int32_t y;
} TroupeValue;

typedef enum TroupeShape { TROUPE_SINGLE, TROUPE_SET, TROUPE_TABLE } TroupeShape;

typedef struct TroupeField {
  const char *name; // with its groups, as in "mood.fear"
  TroupeShape shape;
  TroupeType type; // of its value, a set's members or a table's values
  union {
    int32_t min;    // INT32_MIN without a bound
    float real_min; // of a TROUPE_NUMBER; -FLT_MAX without a bound
  };
  union {
    int32_t max;
    float real_max;
  };
} TroupeField;

// The fields that the world gives an entity, beside those in TroupeInfo. False past the last.
bool troupe_field(const TroupeClient *client, TroupeEntity entity, size_t index, TroupeField *field);
TroupeValue troupe_get(const TroupeClient *client, TroupeEntity entity, const char *field);
// A set's members, or a table's keys and values. False past the last. `value` may be NULL.
bool troupe_member(const TroupeClient *client, TroupeEntity entity, const char *field, size_t index,
                   TroupeValue *key, TroupeValue *value);

typedef enum TroupeChangeType { TROUPE_ENTERED, TROUPE_LEFT, TROUPE_CHANGED } TroupeChangeType;

typedef struct TroupeChange {
  TroupeChangeType type;
  TroupeEntity entity;
  const char *field; // this and the rest are for TROUPE_CHANGED
  TroupeValue key;   // in a set or table
  TroupeValue before;
  TroupeValue after;
} TroupeChange;

// What the latest TROUPE_DELTA changed. False past the last.
bool troupe_change(const TroupeClient *client, size_t index, TroupeChange *change);

// --- For the host, whether the session is in this process or far away ---

// Call once a frame, with the game's time since the last. A session in this process runs the ticks that are
// due, and their number is returned. One far away has its own clock; what waits is sent to it.
int32_t troupe_advance(TroupeClient *host, double seconds);

// Stands for a field's name, such as "mood.fear", in any kind that has it. It may be asked for at any time,
// and outlasts reloads and loads. Ask each client that is to use it. 0 is none.
typedef uint32_t TroupeFieldId;
TroupeFieldId troupe_field_id(TroupeClient *client, const char *name);

// On a map, x and y are rounded to a tile, and z is not used. With `space: host`, all are rounded to the
// world's precision.
typedef struct TroupeVector {
  float x;
  float y;
  float z;
} TroupeVector;

// A value to write. The type says which of the others is read, but `number` and `real` stand in for each
// other. TROUPE_NONE, which is the type if none is given, unsets.
typedef struct TroupeInput {
  TroupeType type;
  int32_t number; // a bool, an int or an entity
  float real;
  TroupeVector position;
  const char *text; // a word, a text, or the name of an entity whose `number` is 0
} TroupeInput;

// Writes take effect at the start of the next tick, and a cell's latest wins. They get no ack. One for an
// entity that has gone is passed over, and one that does not fit is reported by a TROUPE_OTHER named
// "warning".
void troupe_set(TroupeClient *host, TroupeEntity entity, TroupeFieldId field, const TroupeInput *value);
// One cell of a table, or with a bool, one member of a set.
void troupe_set_member(TroupeClient *host, TroupeEntity entity, TroupeFieldId field, const TroupeInput *key,
                       const TroupeInput *value);
// A value for each of `count` entities. Ints also serve for bools and entities.
void troupe_set_ints(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                     const int32_t *values, size_t count);
void troupe_set_numbers(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                        const float *values, size_t count);
void troupe_set_positions(TroupeClient *host, TroupeFieldId field, const TroupeEntity *entities,
                          const TroupeVector *values, size_t count);
// Reads them from any client's mirror, and returns how many had one. The others are left as they are.
size_t troupe_get_positions(const TroupeClient *client, TroupeFieldId field, const TroupeEntity *entities,
                            TroupeVector *values, size_t count);

typedef struct TroupeSetting {
  TroupeFieldId field;
  TroupeInput value;
  TroupeInput key; // for a set or table
} TroupeSetting;

// These are commands. The ack of a spawn has the new entity's "entity_id", and its name as "entity".
int64_t troupe_spawn(TroupeClient *host, const char *kind, const TroupeSetting *settings, size_t count);
int64_t troupe_remove(TroupeClient *host, TroupeEntity entity);
// Fails a step, with a reason that its `fail` event, `stuck` and `why` show.
int64_t troupe_fail_step(TroupeClient *host, int64_t step, const char *reason);

// As the functions without `_as`, for the player of that name, who needs no client. The
// commands "join", "join LANGUAGE" and "leave" have one come and go. Lines and choices name their
// "listeners".
int64_t troupe_command_as(TroupeClient *host, const char *player, const char *text);
int64_t troupe_do_as(TroupeClient *host, const char *player, const char *action,
                     const TroupeParameter *parameters, size_t count);
int64_t troupe_choose_as(TroupeClient *host, const char *player, const char *dialogue, const char *choice);
int64_t troupe_skip_line_as(TroupeClient *host, const char *player);

// Answered by TROUPE_SAVED, at the next poll if the session is in this process. No time passes, and the save
// has the writes and commands that this client gave before it.
int64_t troupe_save(TroupeClient *host);
// A command that replaces the session with a saved one, also under patched files. Unless `accept_losses`, it
// is refused if those would drop played data. Every client gets TROUPE_LOADED, and then the steps, lines and
// choices that wait for it. What a client gives before it has polled that event is meant for the old session:
// writes are dropped, and commands refused, but for controls such as `resume`.
int64_t troupe_load(TroupeClient *host, const void *bytes, size_t size, bool accept_losses);

// --- For a host that owns the space ---

typedef struct TroupeWalk {
  TroupeVector to; // where the actor believes its target to be
  float reach;     // how near to there it has to come
} TroupeWalk;

// Whether a TROUPE_START or TROUPE_FINISH is that of a walk to a `goto`, which the host carries out and
// answers like any step. "with.target" names the entity, if it leads to one, and "with.then" the action that
// follows.
bool troupe_event_walk(const TroupeEvent *event, TroupeWalk *walk);

// These two are writes, and hold until the next for that pair. The viewer's kind has `sight: host`.
void troupe_set_sight(TroupeClient *host, TroupeEntity viewer, TroupeEntity target, bool sees);
// A negative cost says that there is no way, and 0 brings the straight line back.
void troupe_set_way_cost(TroupeClient *host, TroupeEntity walker, TroupeEntity target, float cost);

// --- Hooks ---

// Any may be NULL, but the last two go together. Any of the library's threads may call them, and they must
// not call the library.
typedef struct TroupeHooks {
  void *context;
  // As realloc, but a size of 0 frees. The libraries that Troupe links, such as SQLite, do not use it.
  void *(*reallocate)(void *context, void *memory, size_t size);
  // True tries again, as after freeing a cache. Otherwise, and without this hook, the client gets
  // TROUPE_ENDED. So do all of a session in this process if that was at work; what it held is then not given
  // back.
  bool (*out_of_memory)(void *context, size_t size);
  // One line, without its line break. The default is standard error.
  void (*log)(void *context, const char *line);
  // Returns what join_thread takes, or NULL if it cannot.
  void *(*start_thread)(void *context, const char *name, void (*run)(void *argument), void *argument);
  void (*join_thread)(void *context, void *thread);
} TroupeHooks;

// For the whole process. Call it only while there is no client. NULL brings the defaults back.
void troupe_set_hooks(const TroupeHooks *hooks);

// --- What players read, in this client's language ---

const char *troupe_kind_label(TroupeClient *client, TroupeEntity entity);
// NULL for a field that is not meant for players: its kind has labelled fields, and this is not one.
const char *troupe_field_label(TroupeClient *client, TroupeEntity entity, const char *field);
// For a word that the field holds. An action is a word of the field "doing".
const char *troupe_word_label(TroupeClient *client, TroupeEntity entity, const char *field, const char *word);
// The world's wording of one of the phrases in the manual, or else the English. With `events_only`, the
// English.
const char *troupe_phrase(const TroupeClient *client, const char *english);
// What goes before the item at `index` in a list of `count`.
const char *troupe_list_separator(TroupeClient *client, size_t index, size_t count);

// --- The map ---

// False in a world without a map.
bool troupe_map_size(const TroupeClient *client, int32_t *width, int32_t *height);
bool troupe_is_wall(const TroupeClient *client, int32_t x, int32_t y);
// The influence layers. NULL past the last.
const char *troupe_layer_name(const TroupeClient *client, size_t index);

typedef struct TroupeArea {
  int32_t x;
  int32_t y;
  int32_t width;
  int32_t height;
} TroupeArea;

// Keeps one layer's values within an area up to date, ten times a second at most. NULL stops it, and so
// does a refusal.
void troupe_watch_layer(TroupeClient *client, const char *layer, TroupeArea area);
// 0 outside what has been sent.
int32_t troupe_layer_value(const TroupeClient *client, int32_t x, int32_t y);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
