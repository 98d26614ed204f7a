// One connection to a session, the loop that waits on it and on the keyboard, and what the client's two
// frontends share.
#pragma once
#include <troupe/client.h>

#include "client/term/offer.h"
#include "client/term/sound.h"
#include "proto/base/buffer.h"
#include "proto/base/error.h"

// What kind of line of the story this is, from which a frontend chooses its style.
typedef enum LineKind {
  LINE_NARRATION,
  LINE_SPEECH,
  LINE_CHAT,
  LINE_CHOICE, // its number stands in for the speaker
  LINE_UNAVAILABLE,
  LINE_TYPED,
  LINE_REFUSAL,
  LINE_NOTICE,
  LINE_WARNING,
  LINE_HEADING,
  LINE_LOG,
  LINE_JUMP, // in time
} LineKind;

typedef struct App App;

// A command that the client carries out itself.
typedef struct LocalCommand {
  const char *name;     // NULL ends a table
  const char *argument; // such as "[NAME]"
  const char *help;
  void (*run)(App *app, const char *argument);
} LocalCommand;

// The full screen, or plain lines. Each is a struct that starts with its App.
typedef struct Frontend {
  // One printable line. `speaker` may be "", and `emphasis` NULL.
  void (*show)(App *app, LineKind line_kind, const char *speaker, const char *text, const Emphasis *emphasis);
  void (*on_event)(App *app, const TroupeEvent *event);
  void (*on_input)(App *app);
  void (*on_resize)(App *app); // may be NULL
  // Brings the output up to date before each sleep. Returns how many milliseconds that may last, or -1.
  int (*present)(App *app);
  const LocalCommand *commands; // in addition to those that both frontends have; may be NULL
} Frontend;

typedef struct Settings {
  TroupeOptions connection;
  bool on_terminal;
  bool json;
  bool mute;
  const char *invitation; // how others can join, in several lines; may be NULL
} Settings;

struct App {
  const Frontend *frontend;
  TroupeClient *client;
  AudioPlayer sound;
  OpenOffer offer;
  Buffer followed;   // the name of the entity that is shown in place of the player, or ""
  TroupeEntity room; // the last one announced
  Buffer new_room;   // a title that is yet to be announced
  Buffer new_room_description;
  int64_t chains_asked; // the id of the last `why` that asked for them
  bool has_joined;
  bool reading; // whether to wait on standard input
  bool leaving;
};

// Connects, and returns when the user leaves or the connection has ended.
bool app_run(App *app, const Settings *settings, Error *error);

// Shows text of any origin, line by line.
void app_show(App *app, LineKind line_kind, const char *speaker, const char *text);
void app_say(App *app, LineKind line_kind, const char *format, ...) PRINTF_LIKE(3, 4);
void app_show_emphasised(App *app, LineKind line_kind, const char *speaker, const char *text,
                         const Emphasis *emphasis);
// The client's own words are phrases, which a world may translate. `what` fills the blank, and may be NULL.
void app_add_phrase(Buffer *out, const App *app, const char *english, const char *what);
void app_add_count(Buffer *out, const App *app, const char *english, int64_t count);
void app_tell(App *app, LineKind line_kind, const char *english, const char *what);
// Appends lines such as `Browser: LINK`, with what is before each colon as a phrase.
void app_add_invitation(Buffer *out, const App *app, const char *invitation);
// The entity that the panes are about: the followed one, else the player; 0 if neither is in view.
TroupeEntity app_subject(const App *app);
bool app_has_map(const App *app);
// Of two timeouts, where -1 is none.
int sooner_timeout(int timeout, int other);
