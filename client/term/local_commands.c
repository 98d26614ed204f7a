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

// An option of `/why` that narrows it to one thing.
typedef struct WhyTopic {
  const char *option;
  int64_t (*ask)(TroupeClient *client, const char *actor, const char *subject, int32_t tick);
} WhyTopic;

static const WhyTopic WHY_TOPICS[] = {
    {"field", troupe_ask_why}, {"belief", troupe_ask_why_believes}, {"deed", troupe_ask_why_remembers}};

typedef struct WhyRequest {
  const char *actor; // as typed
  const WhyTopic *topic;
  const char *subject; // NULL for the actor as a whole
  bool wants_chains;
} WhyRequest;

// Cuts off what comes before the next option, without blanks around it. `rest` becomes NULL after the last.
static char *take_until_option(char **rest) {
  char *start = *rest;
  char *end = strncmp(start, "--", 2) == 0 ? start : strstr(start, " --");
  *rest = end ? strstr(end, "--") + 2 : NULL;
  end = end ? end : start + strlen(start);
  while (end > start && end[-1] == ' ')
    end--;
  *end = 0;
  return start;
}

static bool read_why_option(char *option, WhyRequest *request) {
  if (strcmp(option, "chain") == 0) {
    request->wants_chains = true;
    return true;
  }
  const char *name = strsep(&option, " =");
  for (size_t i = 0; option && *option && !request->subject && i < LENGTH_OF(WHY_TOPICS); i++) {
    if (strcmp(name, WHY_TOPICS[i].option) == 0) {
      request->topic = &WHY_TOPICS[i];
      request->subject = option + strspn(option, " ");
      return true;
    }
  }
  return false;
}

static void send_why(App *app, const WhyRequest *request) {
  const char *name = *request->actor ? name_meant(app, request->actor) : buffer_string(&app->followed);
  if (name && !*name) {
    app_tell(app, LINE_REFUSAL, "Name an actor, or follow one first.", NULL);
    return;
  }
  int64_t id = request->topic->ask(app->client, name ? name : request->actor, request->subject, -1);
  app->chains_asked = request->wants_chains ? id : app->chains_asked;
}

static void ask_why(App *app, const char *argument) {
  char *words = string_copy(argument);
  char *rest = words;
  WhyRequest request = {take_until_option(&rest), .topic = WHY_TOPICS};
  bool is_understood = true;
  while (rest && is_understood)
    is_understood = read_why_option(take_until_option(&rest), &request);
  if (is_understood)
    send_why(app, &request);
  else
    app_show(app, LINE_REFUSAL, "", "/why [NAME] [--chain | --field FIELD | --belief X.FIELD | --deed NAME]");
  free(words);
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
