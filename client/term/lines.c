#include "client/term/lines.h"

#include <stdio.h>
#include <unistd.h>

#include "client/term/local_commands.h"
#include "client/term/narrator.h"
#include "client/term/text/line_reader.h"

enum {
  MAX_READ_AHEAD = 1000,          // commands; more wait in the pipe
  UNATTENDED_PATIENCE_MS = 30000, // a script must not wait for ever for a server that is gone
};

typedef struct Lines {
  App app;
  const Settings *settings;
  LineReader input;
  bool finished;
} Lines;

static void show(App *app, Voice voice, const char *speaker, const char *text) {
  const Lines *lines = (Lines *)app;
  bool is_result = voice != VOICE_NOTICE;
  if (is_result && lines->settings->json)
    return;
  fflush(is_result ? stderr : stdout);
  fprintf(is_result ? stdout : stderr, "%s%s%s\n", speaker, *speaker ? ": " : "", text);
}

static void list_choices(App *app, const TroupeEvent *event) {
  for (size_t i = 0; i < choice_count(app, event); i++)
    app_say(app, VOICE_NARRATION, "%zu. %s", i + 1, choice_text(event, i));
}

static void on_event(App *app, const TroupeEvent *event) {
  const Lines *lines = (Lines *)app;
  if (lines->settings->json && *event->name) {
    puts(troupe_event_json(event, ""));
    return;
  }
  narrate(app, event);
  if (event->type == TROUPE_CHOICES)
    list_choices(app, event);
}

static void on_input(App *app) {
  Lines *lines = (Lines *)app;
  line_reader_fill(&lines->input);
  for (const char *line; (line = line_reader_next(&lines->input));)
    if (lines->settings->on_terminal && !lines->settings->json)
      enter_line(app, line);
    else
      troupe_command(app->client, line);
}

static int present(App *app) {
  Lines *lines = (Lines *)app;
  uint32_t waiting = troupe_status(app->client)->unacknowledged;
  app->reading = app->has_joined && !lines->input.ended && waiting < MAX_READ_AHEAD;
  lines->finished = lines->input.ended && !waiting;
  app->leaving |= fflush(stdout) != 0 || lines->finished;
  return -1;
}

static const Face FACE = {.show = show, .on_event = on_event, .on_input = on_input, .present = present};

bool lines_run(const Settings *settings, Error *error) {
  Settings own = *settings;
  own.connection.give_up_ms = settings->on_terminal ? 0 : UNATTENDED_PATIENCE_MS;
  Lines lines = {.app = {.face = &FACE}, .settings = settings, .input = {.descriptor = STDIN_FILENO}};
  if (settings->on_terminal && settings->invitation)
    app_show(&lines.app, VOICE_NOTICE, "", settings->invitation);
  bool left = app_run(&lines.app, &own, error);
  line_reader_free(&lines.input);
  if (lines.finished) // whatever became of the connection afterwards
    return true;
  return left && (settings->on_terminal || ferror(stdout) ||
                  error_set(error, STATUS_FAILED, "stopped before all input was acknowledged"));
}
