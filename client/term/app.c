#include "client/term/app.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "client/term/narrator.h"
#include "proto/base/platform/signals.h"
#include "proto/base/unicode.h"
#include "proto/model/labels.h"

// A flood of events must not keep the keyboard waiting.
enum { MAX_EVENTS_AT_ONCE = 20000 };

void app_show_emphasised(App *app, LineKind line_kind, const char *speaker, const char *text,
                         const Emphasis *emphasis) {
  Buffer name = {0};
  Buffer line = {0};
  unicode_printable(&name, speaker);
  char *copy = string_copy(text);
  for (char *rest = copy; rest && (rest == copy || *rest);) {
    buffer_truncate(&line, 0);
    unicode_printable(&line, strsep(&rest, "\n"));
    app->frontend->show(app, line_kind, buffer_string(&name), buffer_string(&line), emphasis);
    emphasis = emphasis ? emphasis + unicode_length(buffer_string(&line)) + 1 : NULL;
  }
  free(copy);
  buffer_free(&line);
  buffer_free(&name);
}

void app_show(App *app, LineKind line_kind, const char *speaker, const char *text) {
  app_show_emphasised(app, line_kind, speaker, text, NULL);
}

void app_add_phrase(Buffer *out, const App *app, const char *english, const char *what) {
  blank_fill(out, troupe_phrase(app->client, english), PHRASE_BLANK, what ? what : "");
}

void app_add_count(Buffer *out, const App *app, const char *english, int64_t count) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRId64, count);
  app_add_phrase(out, app, english, digits);
}

void app_tell(App *app, LineKind line_kind, const char *english, const char *what) {
  Buffer text = {0};
  app_add_phrase(&text, app, english, what);
  app_show(app, line_kind, "", buffer_string(&text));
  buffer_free(&text);
}

void app_add_invitation(Buffer *out, const App *app, const char *invitation) {
  char *copy = string_copy(invitation);
  for (char *rest = copy; rest && *rest;) {
    char *line = strsep(&rest, "\n");
    app_add_phrase(out, app, strsep(&line, ":"), NULL);
    buffer_format(out, "%s%s\n", line ? ":" : "", line ? line : "");
  }
  free(copy);
}

void app_say(App *app, LineKind line_kind, const char *format, ...) {
  Buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&text, format, arguments);
  va_end(arguments);
  app_show(app, line_kind, "", buffer_string(&text));
  buffer_free(&text);
}

TroupeEntity app_subject(const App *app) {
  TroupeEntity followed = app->followed.size ? troupe_find(app->client, app->followed.data) : 0;
  return followed ? followed : troupe_status(app->client)->self;
}

bool app_has_map(const App *app) {
  int32_t width;
  int32_t height;
  return troupe_map_size(app->client, &width, &height);
}

// False if there may be more.
static bool take_events(App *app) {
  for (int taken = 0; taken < MAX_EVENTS_AT_ONCE; taken++) {
    const TroupeEvent *event = troupe_poll(app->client);
    if (!event)
      return true;
    sound_on_event(&app->sound, app->client, event);
    offer_on_event(&app->offer, app->client, event);
    app->frontend->on_event(app, event);
    app->has_joined |= event->type == TROUPE_JOINED;
    app->leaving |= event->type == TROUPE_ENDED;
  }
  return false;
}

static void take_signal(App *app, int signals) {
  int number = signals_next(signals);
  if (number == SIGCHLD)
    sound_reap(&app->sound);
  else if (number != SIGWINCH && number != SIGCONT)
    app->leaving = true;
  else if (app->frontend->on_resize)
    app->frontend->on_resize(app);
}

int sooner_timeout(int timeout, int other) {
  return timeout < 0 || (other >= 0 && other < timeout) ? other : timeout;
}

static void wait_for_anything(App *app, int signals, int timeout) {
  enum { SERVER, INPUT, SIGNALS, SOURCE_COUNT };
  TroupeWait wait = troupe_waiting_for(app->client);
  struct pollfd sources[SOURCE_COUNT] = {
      [SERVER] = {.fd = wait.descriptor, .events = wait.events},
      [INPUT] = {.fd = app->reading ? STDIN_FILENO : -1, .events = POLLIN},
      [SIGNALS] = {.fd = signals, .events = POLLIN},
  };
  if (poll(sources, SOURCE_COUNT, sooner_timeout(timeout, wait.timeout_ms)) <= 0)
    return;
  if (sources[SIGNALS].revents)
    take_signal(app, signals);
  if (sources[INPUT].revents)
    app->frontend->on_input(app);
}

bool app_run(App *app, const Settings *settings, Error *error) {
  int signals =
      signals_catch((const int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGCONT, SIGCHLD, 0}, error);
  if (signals < 0)
    return false;
  app->sound.muted = settings->mute;
  app->client = troupe_connect(&settings->connection);
  while (!app->leaving) {
    bool all_taken = take_events(app);
    narrate_new_room(app);
    int timeout = app->frontend->present(app);
    if (!app->leaving)
      wait_for_anything(app, signals, all_taken ? timeout : 0);
  }
  const TroupeStatus *status = troupe_status(app->client);
  bool left = status->connection != TROUPE_OFFLINE ||
              error_set(error, status->refused ? STATUS_BAD_INPUT : STATUS_FAILED, "%s", status->problem);
  troupe_close(app->client);
  sound_stop(&app->sound);
  offer_free(&app->offer);
  buffer_free(&app->followed);
  close(signals);
  return left;
}
