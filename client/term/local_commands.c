#include "client/term/local_commands.h"

#include <strings.h>

#include "client/term/panel.h"
#include "proto/base/spelling.h"
#include "proto/base/unicode.h"

enum { MAX_NAMES_SUGGESTED = 200 };

// By name, else by the start of a word of its title.
static const char *name_meant(App *app, const char *typed) {
  if (troupe_find(app->client, typed))
    return typed;
  Buffer wanted = {0};
  Buffer title = {0};
  buffer_add(&wanted, " ");
  unicode_fold(&wanted, typed);
  const char *name = NULL;
  TroupeInfo info;
  for (TroupeEntity entity = TROUPE_WORLD; !name && (entity = troupe_next(app->client, entity));) {
    troupe_info(app->client, entity, &info);
    buffer_truncate(&title, 0);
    buffer_add(&title, " ");
    unicode_fold(&title, info.title);
    name = strstr(title.data, wanted.data) ? info.name : NULL;
  }
  buffer_free(&title);
  buffer_free(&wanted);
  return name;
}

static void follow(App *app, const char *typed) {
  const char *name = *typed ? name_meant(app, typed) : "";
  if (!name) {
    app_tell(app, LINE_REFUSAL, "Nothing in view is called “$what”.", typed);
    return;
  }
  buffer_truncate(&app->followed, 0);
  buffer_add(&app->followed, name);
  app_tell(app, LINE_NOTICE, "Following $what.", *name ? name : troupe_phrase(app->client, "nobody"));
}

static void ask_why(App *app, const char *argument) {
  const char *flag = strstr(argument, "--chain");
  char *typed = string_copy(argument);
  size_t length = flag ? (size_t)(flag - argument) : strlen(typed);
  while (length && typed[length - 1] == ' ')
    length--;
  typed[length] = 0;
  const char *name = *typed ? name_meant(app, typed) : buffer_string(&app->followed);
  if (name && !*name) {
    app_tell(app, LINE_REFUSAL, "Name an actor, or follow one first.", NULL);
  } else {
    int64_t id = troupe_ask_why(app->client, name ? name : typed, NULL, -1);
    app->chains_asked = flag ? id : app->chains_asked;
  }
  free(typed);
}

static void recite_status(App *app, const char *unused) {
  (void)unused;
  Panel panel = panel_build(app, (TroupeArea){0, 0, INT32_MAX, INT32_MAX});
  panel_print(&panel);
  panel_free(&panel);
}

static void toggle_sound(App *app, const char *unused) {
  (void)unused;
  sound_stop(&app->sound);
  app->sound.muted = !app->sound.muted;
  app_tell(app, LINE_NOTICE, app->sound.muted ? "Sound is off." : "Sound is on.", NULL);
}

static void quit(App *app, const char *unused) {
  (void)unused;
  app->leaving = true;
}

static void list_commands(App *app, const char *unused);

static const LocalCommand COMMANDS[] = {
    {"help", "", "list these commands", list_commands},
    {"status", "", "tell all that the side pane knows", recite_status},
    {"follow", "[NAME]", "show someone else in the panes, or stop", follow},
    {"why", "[NAME]", "explain an actor (needs the host link)", ask_why},
    {"mute", "", "turn sound off or on", toggle_sound},
    {"quit", "", "leave", quit},
    {0},
};

// Iterates over the shared commands and then the frontend's. Pass NULL to start; NULL is returned at the end.
static const LocalCommand *next_command(const App *app, const LocalCommand *previous) {
  const LocalCommand *next = previous ? previous + 1 : COMMANDS;
  if (next == &COMMANDS[LENGTH_OF(COMMANDS) - 1])
    next = app->frontend->commands;
  return next && next->name ? next : NULL;
}

static void list_commands(App *app, const char *unused) {
  (void)unused;
  for (const LocalCommand *command = NULL; (command = next_command(app, command));)
    app_say(app, LINE_NARRATION, "/%s %-*s %s", command->name, 13 - (int)strlen(command->name),
            command->argument, troupe_phrase(app->client, command->help));
}

static const LocalCommand *command_named(const App *app, const char *name, Spelling *spelling) {
  for (const LocalCommand *command = NULL; (command = next_command(app, command));) {
    if (strcasecmp(name, command->name) == 0)
      return command;
    spelling_offer(spelling, command->name);
  }
  return NULL;
}

// A player's words belong to the world's verbs, so only `quit` may go without its slash. The host's
// `help` is the server's to answer.
static bool slash_is_needless(const App *app, const LocalCommand *command, const char *argument) {
  TroupeRole role = troupe_status(app->client)->role;
  if (role == TROUPE_PLAYER)
    return command->run == quit && !*argument;
  return role == TROUPE_SPECTATOR || command->run != list_commands;
}

static void refuse_command(App *app, const Spelling *spelling) {
  Arena arena = {0};
  Buffer text = {0};
  app_add_phrase(&text, app, "There is no $what.", arena_format(&arena, "/%s", spelling->typed));
  buffer_add(&text, " ");
  if (spelling->nearest)
    app_add_phrase(&text, app, "Did you mean $what?", arena_format(&arena, "/%s", spelling->nearest));
  else
    app_add_phrase(&text, app, "Try /help.", NULL);
  app_show(app, LINE_REFUSAL, "", text.data);
  buffer_free(&text);
  arena_free(&arena);
}

const OfferedChoice *choice_typed(const App *app, const char *line) {
  return troupe_status(app->client)->role == TROUPE_PLAYER ? offer_find(&app->offer, line) : NULL;
}

void enter_line(App *app, const char *line) {
  const OfferedChoice *choice = choice_typed(app, line);
  if (choice) {
    app_show_emphasised(app, LINE_TYPED, "", choice->text, choice->emphasis);
    troupe_choose(app->client, app->offer.dialogue, choice->name);
    return;
  }
  bool slashed = *line == '/';
  char *words = string_copy(line + slashed);
  char *rest = words;
  Spelling spelling = {.typed = strsep(&rest, " ")};
  const char *argument = rest ? rest + strspn(rest, " ") : "";
  const LocalCommand *command = command_named(app, spelling.typed, &spelling);
  if (command && (slashed || slash_is_needless(app, command, argument)))
    command->run(app, argument);
  else if (!slashed)
    troupe_command(app->client, line);
  else
    refuse_command(app, &spelling);
  free(words);
}

static size_t shared_length(const char *a, const char *b) {
  size_t length = 0;
  while (a[length] && a[length] == b[length])
    length++;
  return length;
}

static void suggest_names(App *app, const char *typed, Phrases *out) {
  static const char *const TAKE_NAMES[] = {"follow ", "why ", "next ", "view ", "kick ", "ban "};
  const char *verb = typed + (*typed == '/');
  const char *start = NULL;
  for (size_t i = 0; i < LENGTH_OF(TAKE_NAMES); i++)
    if (strncmp(verb, TAKE_NAMES[i], strlen(TAKE_NAMES[i])) == 0)
      start = verb + strlen(TAKE_NAMES[i]);
  uint32_t most = out->all.count + MAX_NAMES_SUGGESTED;
  const char *first = NULL;
  size_t shared = SIZE_MAX;
  TroupeInfo info;
  for (TroupeEntity entity = TROUPE_WORLD; start && (entity = troupe_next(app->client, entity));) {
    if (!troupe_info(app->client, entity, &info) || strncasecmp(info.name, start, strlen(start)) != 0)
      continue;
    first = first ? first : info.name;
    size_t same = shared_length(first, info.name);
    // Tab completes as far as all agree, so a name that differs sooner than the others is never left out.
    if (out->all.count < most || same < shared)
      phrases_add(out, arena_format(&out->arena, "%.*s%s", (int)(start - typed), typed, info.name));
    shared = LESSER(shared, same);
  }
}

static void suggest_all(const char *const *commands, Phrases *out) {
  for (; *commands; commands++)
    phrases_add(out, *commands);
}

void suggest_local_commands(App *app, const char *typed, Phrases *out) {
  static const char *const TIME[] = {"pause", "resume", "step", "speed ", "view ", NULL};
  static const char *const REPLAY[] = {"seek ", "next ", NULL};
  static const char *const LIVE[] = {"set ",   "play ", "reload", "kick ", "ban ",
                                     "unban ", "done ", "fail ",  NULL};
  const TroupeStatus *status = troupe_status(app->client);
  bool slashed = *typed == '/';
  if (!slashed && status->role == TROUPE_PLAYER)
    return;
  suggest_names(app, typed, out);
  if (!slashed && status->role == TROUPE_HOST) {
    suggest_all(TIME, out);
    suggest_all(status->replay ? REPLAY : LIVE, out);
  }
  for (const LocalCommand *command = NULL; !strchr(typed, ' ') && (command = next_command(app, command));)
    phrases_add(out, arena_format(&out->arena, "%s%s%s", slashed ? "/" : "", command->name,
                                  *command->argument ? " " : ""));
}
