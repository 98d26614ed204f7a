// What each key does. On an empty line, some steer the player, the map or time in place of editing.
#include <strings.h>
#include <unistd.h>

#include "client/term/local_commands.h"
#include "client/term/screen/view.h"
#include "client/term/text/columns.h"

#define CONTROL(letter) ((letter) - '@')
// Curses numbers its named keys like characters, so they are moved past the end of Unicode.
#define NAMED(key) (0x200000 + (key))
#define ALT(key) (0x400000 + (key))

enum {
  ESCAPE = 27,
  DELETE = 127,
  SHORT_SKIP = 5 * TROUPE_TICKS_PER_SECOND,
  LONG_SKIP = 60 * TROUPE_TICKS_PER_SECOND,
  MAX_STEPS_AHEAD = 2,
};

// With no name, goes on to the next layer, and after the last to none.
static void choose_layer(App *app, const char *name) {
  Buffer *shown = &((ScreenView *)app)->map.layer;
  size_t index = 0;
  const char *sought = *name ? name : buffer_string(shown);
  const char *layer;
  while (*sought && (layer = troupe_layer_name(app->client, index)) && strcasecmp(layer, sought) != 0)
    index++;
  layer = troupe_layer_name(app->client, index + (!*name && shown->size));
  if (!troupe_layer_name(app->client, 0))
    app_tell(app, LINE_REFUSAL, "This world has no influence layers.", NULL);
  else if (*name && !layer && strcasecmp(name, "off") != 0)
    app_tell(app, LINE_REFUSAL, "There is no layer “$what”. F2 goes through those that there are.", name);
  buffer_truncate(shown, 0);
  buffer_add(shown, layer ? layer : "");
}

static void zoom(App *app, const char *unused) {
  (void)unused;
  MapPane *map = &((ScreenView *)app)->map;
  int32_t width;
  int32_t height;
  troupe_map_size(app->client, &width, &height);
  bool shows_all = map->area.width >= width && map->area.height >= height;
  map->zoom = shows_all || map->zoom == MAX_ZOOM ? 0 : map->zoom + 1;
}

static void explain_key(App *app, const char *keys, const char *english) {
  enum { KEYS_WIDTH = 14 };
  int padding = GREATER(KEYS_WIDTH - columns_of(keys, strlen(keys)), 0);
  app_say(app, LINE_NARRATION, "%s%*s %s", keys, padding, "", troupe_phrase(app->client, english));
}

static void list_keys(App *app, const char *unused) {
  (void)unused;
  const TroupeStatus *status = troupe_status(app->client);
  explain_key(app, "Tab", "complete, and go through matches");
  explain_key(app, "Ctrl-P Ctrl-N", "earlier commands; PgUp PgDn scroll");
  if (status->role == TROUPE_PLAYER)
    explain_key(app, "Enter", "on an empty line, go on to what is said next");
  if (app_has_map(app)) {
    explain_key(app, troupe_phrase(app->client, "arrows"), "walk; with Shift, move the map");
    explain_key(app, "F2 F3", "heat maps; zoom");
  }
  if (status->role == TROUPE_HOST)
    app_show(app, LINE_NARRATION, "", "Space . + -    pause; step; faster; slower");
  if (status->replay)
    app_show(app, LINE_NARRATION, "",
             "← → [ ] ,      skip 5 s; a minute; a tick back\nHome End >     the ends; the followed one's "
             "next event");
  explain_key(app, "Ctrl-D", "leave");
  app_tell(app, LINE_NARRATION,
           status->role == TROUPE_SPECTATOR ? "`/help` lists the commands."
                                            : "`help` and `/help` list the commands.",
           NULL);
}

static void invite(App *app, const char *unused) {
  (void)unused;
  ScreenView *view = (ScreenView *)app;
  view->inviting = view->invitation != NULL;
  if (!view->invitation)
    app_tell(app, LINE_NARRATION, "Others can join with the link that the server printed.", NULL);
}

const LocalCommand SCREEN_COMMANDS[] = {
    {"layer", "[NAME]", "show an influence layer as a heat map", choose_layer},
    {"zoom", "", "show more of the map, or less again", zoom},
    {"invite", "", "show how others can join", invite},
    {"keys", "", "list what the keys do", list_keys},
    {0},
};

static bool is_spoken_to(const ScreenView *view) {
  return troupe_status(view->app.client)->role == TROUPE_PLAYER && view->talk.subtitles.count &&
         !view->talk.choices.count;
}

static void add_hint(Buffer *out, const App *app, const char *english) {
  buffer_add(out, out->size ? " · " : "");
  app_add_phrase(out, app, english, NULL);
}

void view_add_key_hints(Buffer *out, const ScreenView *view) {
  const App *app = &view->app;
  const TroupeStatus *status = troupe_status(app->client);
  if (status->role == TROUPE_HOST)
    buffer_format(out, "Space pause%s · . step · + - speed", status->replay ? " · ← → seek" : "");
  else if (is_spoken_to(view) && (talk_pane_waits(&view->talk) || !app_has_map(app)))
    buffer_format(out, "⏎ %s", troupe_phrase(app->client, "Next"));
  else if (app_has_map(app))
    add_hint(out, app,
             status->role == TROUPE_PLAYER ? "arrows walk · F2 layers" : "arrows move · F2 layers · F3 zoom");
  if (status->role != TROUPE_PLAYER)
    add_hint(out, app, "Tab commands");
  add_hint(out, app, "F1 keys");
}

static void run_line(ScreenView *view, const char *line) {
  TroupeEntity subject = app_subject(&view->app);
  if (!choice_typed(&view->app, line))
    app_show(&view->app, LINE_TYPED, "", line);
  story_pane_return(&view->story);
  enter_line(&view->app, line);
  view->map.panned &= app_subject(&view->app) == subject;
  story_pane_show_answer(&view->story);
  view->awaits_answer = true;
}

// A held key repeats faster than anyone walks, and the player must stop soon after it is let go.
static void walk(ScreenView *view, const char *heading) {
  const TroupeStatus *status = troupe_status(view->app.client);
  uint32_t most = heading == view->heading ? MAX_STEPS_AHEAD : 2 * MAX_STEPS_AHEAD;
  if (status->connection == TROUPE_ONLINE && status->unacknowledged < most)
    troupe_command(view->app.client, heading);
  view->heading = heading;
  view->map.panned = false;
}

static bool steer_map(ScreenView *view, int key) {
  static const struct {
    int key;
    int shifted;
    const char *heading;
    int east;
    int south;
  } ARROWS[] = {
      {KEY_UP, KEY_SR, "north", 0, -1},
      {KEY_DOWN, KEY_SF, "south", 0, 1},
      {KEY_LEFT, KEY_SLEFT, "west", -1, 0},
      {KEY_RIGHT, KEY_SRIGHT, "east", 1, 0},
  };
  const TroupeStatus *status = troupe_status(view->app.client);
  TroupeInfo self;
  bool plays = status->role == TROUPE_PLAYER;
  bool walks = plays && troupe_position(view->app.client, status->self, &self.x, &self.y);
  for (size_t i = 0; app_has_map(&view->app) && i < LENGTH_OF(ARROWS); i++) {
    bool bare = key == NAMED(ARROWS[i].key);
    if (bare && walks)
      walk(view, ARROWS[i].heading);
    else if (key == NAMED(ARROWS[i].shifted) || (bare && !plays))
      map_pane_pan(&view->map, ARROWS[i].east, ARROWS[i].south);
    else
      continue;
    story_pane_return(&view->story);
    view->awaits_answer = false;
    return true;
  }
  return false;
}

static void go_to_next_event(ScreenView *view) {
  Buffer command = {0};
  buffer_format(&command, "next %s", buffer_string(&view->app.followed));
  if (view->app.followed.size)
    troupe_command(view->app.client, command.data);
  else
    app_say(&view->app, LINE_REFUSAL, "Type `follow NAME` first.");
  buffer_free(&command);
}

static bool steer_replay(ScreenView *view, int key) {
  static const struct {
    int key;
    int64_t ticks;
  } SKIPS[] = {
      {NAMED(KEY_LEFT), -SHORT_SKIP},
      {NAMED(KEY_RIGHT), SHORT_SKIP},
      {'[', -LONG_SKIP},
      {']', LONG_SKIP},
      {',', -1},
      {NAMED(KEY_HOME), -INT32_MAX},
      {NAMED(KEY_END), INT32_MAX},
  };
  for (size_t i = 0; i < LENGTH_OF(SKIPS); i++)
    if (key == SKIPS[i].key) {
      if (key == ',' && !troupe_status(view->app.client)->paused)
        troupe_command(view->app.client, "pause");
      timeline_skip(&view->timeline, view->app.client, SKIPS[i].ticks);
      return true;
    }
  if (key == '>')
    go_to_next_event(view);
  return key == '>';
}

static bool steer_time(ScreenView *view, int key) {
  TroupeClient *client = view->app.client;
  const TroupeStatus *status = troupe_status(client);
  if (status->role != TROUPE_HOST)
    return false;
  if (key == ' ')
    troupe_command(client, status->paused ? "resume" : "pause");
  else if (key == '.')
    troupe_command(client, "step");
  else if (key == '+' || key == '=' || key == '-')
    timeline_change_speed(client, key == '-' ? -1 : 1);
  else
    return status->replay && steer_replay(view, key);
  return true;
}

static bool edit(Editor *editor, int key) {
  static const struct {
    int keys[3];
    void (*act)(Editor *editor, CursorMotion motion);
    CursorMotion motion;
  } EDITS[] = {
      {{NAMED(KEY_LEFT), CONTROL('B')}, editor_move, MOTION_LEFT},
      {{NAMED(KEY_RIGHT), CONTROL('F')}, editor_move, MOTION_RIGHT},
      {{NAMED(KEY_SLEFT), ALT('b')}, editor_move, MOTION_WORD_LEFT},
      {{NAMED(KEY_SRIGHT), ALT('f')}, editor_move, MOTION_WORD_RIGHT},
      {{NAMED(KEY_HOME), CONTROL('A')}, editor_move, MOTION_START},
      {{NAMED(KEY_END), CONTROL('E')}, editor_move, MOTION_END},
      {{NAMED(KEY_BACKSPACE), DELETE, CONTROL('H')}, editor_erase, MOTION_LEFT},
      {{NAMED(KEY_DC), CONTROL('D')}, editor_erase, MOTION_RIGHT},
      {{CONTROL('W'), ALT(DELETE), ALT(NAMED(KEY_BACKSPACE))}, editor_erase, MOTION_WORD_LEFT},
      {{ALT('d')}, editor_erase, MOTION_WORD_RIGHT},
      {{CONTROL('U')}, editor_erase, MOTION_START},
      {{CONTROL('K')}, editor_erase, MOTION_END},
  };
  for (size_t i = 0; i < LENGTH_OF(EDITS); i++)
    if (key == EDITS[i].keys[0] || key == EDITS[i].keys[1] || key == EDITS[i].keys[2]) {
      EDITS[i].act(editor, EDITS[i].motion);
      return true;
    }
  return false;
}

static void dismiss(ScreenView *view) {
  editor_replace(&view->prompt.editor, "");
  story_pane_return(&view->story);
  view->map.panned = false;
}

static void press(ScreenView *view, int key) {
  Editor *editor = &view->prompt.editor;
  const char *line;
  if (key == '\r' || key == '\n' || key == NAMED(KEY_ENTER)) {
    if (!editor->line.size && is_spoken_to(view))
      troupe_skip_line(view->app.client);
    else if ((line = editor_enter(editor)))
      run_line(view, line);
  } else if (key == NAMED(KEY_UP) || key == CONTROL('P')) {
    editor_recall_older(editor);
  } else if (key == NAMED(KEY_DOWN) || key == CONTROL('N')) {
    editor_recall_newer(editor);
  } else if (key == NAMED(KEY_PPAGE) || key == NAMED(KEY_NPAGE)) {
    story_pane_scroll(&view->story, key == NAMED(KEY_PPAGE) ? -1 : 1);
  } else if (key == NAMED(KEY_F(1))) {
    run_line(view, "/keys");
  } else if (key == NAMED(KEY_F(2))) {
    choose_layer(&view->app, "");
  } else if (key == NAMED(KEY_F(3))) {
    zoom(&view->app, "");
  } else if (key == CONTROL('L')) {
    canvas_resize();
  } else if (key == ESCAPE) {
    dismiss(view);
  } else if (key == CONTROL('D') && !editor->line.size) {
    view->app.leaving = true;
  } else if (!(key == NAMED(KEY_RIGHT) && prompt_accept(&view->prompt)) && !edit(editor, key) &&
             key < NAMED(0)) {
    editor_type(editor, (wchar_t)key);
  }
}

// 0 if none is waiting.
static int next_key(void) {
  wint_t key;
  int result = get_wch(&key);
  if (result == ERR)
    return 0;
  return result == KEY_CODE_YES ? NAMED((int)key) : key ? (int)key : NAMED(0);
}

// An escape that another key follows at once is Alt with that key, or starts a sequence that the
// terminal's description lacks. The rest of such a one must not be taken for typing.
static int after_escape(void) {
  int key = next_key();
  if (key != '[')
    return key ? ALT(key) : ESCAPE;
  while ((key = next_key()) >= ' ' && key < '@')
    continue;
  return NAMED(0);
}

void view_take_keys(ScreenView *view) {
  CommandPrompt *prompt = &view->prompt;
  for (int key; !view->app.leaving && (key = next_key());) {
    key = key == ESCAPE ? after_escape() : key;
    view->inviting &= key == NAMED(KEY_RESIZE);
    if (key == '\t' || key == NAMED(KEY_BTAB)) {
      prompt_complete(prompt, key == '\t' ? 1 : -1);
      if (prompt->picked)
        continue;
    } else if (key == NAMED(KEY_RESIZE) ||
               (!prompt->editor.line.size && (steer_time(view, key) || steer_map(view, key)))) {
      continue;
    } else {
      press(view, key);
    }
    prompt_edited(prompt, &view->app);
  }
  view->app.leaving |= !isatty(STDIN_FILENO); // it has hung up
}
