#include "client/term/lines.h"

#include <stdio.h>
#include <unistd.h>

#include "client/term/local_commands.h"
#include "client/term/narrator.h"
#include "client/term/text/line_reader.h"
#include "proto/base/array.h"

enum {
  MAX_READ_AHEAD = 1000,          // commands; more wait in the pipe
  UNATTENDED_PATIENCE_MS = 30000, // a script must not wait for ever for a server that is gone
};

// An ack waits for the disk, so it arrives after events that happened later. A slot keeps its position in the
// output, and holds back what follows until it comes.
typedef struct AckSlot {
  int64_t command; // whose ack is awaited; 0 once it has come
  Buffer ack;
  Buffer following;
} AckSlot;

typedef struct PlainOutput {
  App app;
  const Settings *settings;
  LineReader input;
  ARRAY(AckSlot) slots;      // never empty
  ARRAY(AckSlot) overtakers; // for chat that ended before earlier commands, until those have their slots
  bool just_chatted;
  bool has_line_to_skip;
  Buffer *output; // where lines go at the moment
  int64_t last_placed;
  bool finished;
} PlainOutput;

static void show(App *app, LineKind line_kind, const char *speaker, const char *text,
                 const Emphasis *emphasis) {
  (void)emphasis;
  const PlainOutput *lines = (PlainOutput *)app;
  if (line_kind == LINE_NOTICE || line_kind == LINE_WARNING)
    fprintf(stderr, "%s\n", text);
  else if (!lines->settings->json)
    buffer_format(lines->output, "%s%s%s\n", speaker, *speaker ? ": " : "", text);
}

static void keep_place(PlainOutput *lines, int64_t command) {
  ARRAY_PUSH(lines->slots, (AckSlot){.command = command});
  lines->output = &ARRAY_LAST(lines->slots).following;
}

static void write_out(Buffer *text) {
  fputs(buffer_string(text), stdout);
  buffer_free(text);
}

// Writes the output up to the first slot that still awaits its ack, or with `all`, everything.
static void write_slots(PlainOutput *lines, bool all) {
  while (lines->slots.count && (all || !lines->slots.items[0].command)) {
    write_out(&lines->slots.items[0].ack);
    write_out(&lines->slots.items[0].following);
    ARRAY_REMOVE(lines->slots, 0);
  }
  if (!lines->slots.count)
    keep_place(lines, 0);
  lines->output = &ARRAY_LAST(lines->slots).following;
}

static bool is_overtaker_next(const PlainOutput *lines) {
  return lines->overtakers.count && lines->overtakers.items[0].command == lines->last_placed + 1;
}

// A script's commands are numbered as its lines are, and their acks keep that order.
static void add_slots_up_to(PlainOutput *lines, int64_t command) {
  narrate_new_room(&lines->app);
  while (lines->last_placed < command || is_overtaker_next(lines)) {
    bool overtook = is_overtaker_next(lines);
    keep_place(lines, ++lines->last_placed);
    if (!overtook)
      continue;
    if (lines->overtakers.items[0].ack.data)
      ARRAY_LAST(lines->slots) = (AckSlot){.ack = lines->overtakers.items[0].ack};
    ARRAY_REMOVE(lines->overtakers, 0);
  }
}

static void place_ack(PlainOutput *lines, int64_t command) {
  EACH(early, lines->overtakers)
    if (early->command == command) {
      lines->output = &early->ack;
      buffer_add(lines->output, "");
      return;
    }
  add_slots_up_to(lines, command);
  EACH(slot, lines->slots)
    if (slot->command == command) {
      lines->output = &slot->ack;
      slot->command = 0;
    }
}

static void list_choices(App *app) {
  EACH(choice, app->offer.choices) {
    if (choice->number)
      app_say(app, LINE_NARRATION, "%lld. %s", (long long)choice->number, choice->text);
    else
      app_say(app, LINE_NARRATION, "-  %s (%s)", choice->text,
              troupe_phrase(app->client, "not possible now"));
  }
}

static void invite(PlainOutput *lines) {
  if (!lines->settings->on_terminal || !lines->settings->invitation)
    return;
  Buffer text = {0};
  app_add_invitation(&text, &lines->app, lines->settings->invitation);
  app_show(&lines->app, LINE_NOTICE, "", buffer_string(&text));
  buffer_free(&text);
}

// Off a terminal, the log of a server that `troupe play` has started goes to the same standard error as this
// client's warnings.
static bool is_logged_already(const Settings *settings, const TroupeEvent *event) {
  return settings->invitation && !settings->on_terminal && troupe_event_number(event, "logged");
}

static void on_event(App *app, const TroupeEvent *event) {
  PlainOutput *lines = (PlainOutput *)app;
  bool follows_chat = lines->just_chatted;
  lines->just_chatted = event->type == TROUPE_CHAT && event->actor_id == troupe_status(app->client)->self;
  if (event->type == TROUPE_ACK_DUE) {
    if (follows_chat && event->id > lines->last_placed + 1)
      ARRAY_PUSH(lines->overtakers, (AckSlot){.command = event->id});
    else
      add_slots_up_to(lines, event->id);
    return;
  }
  if (event->type == TROUPE_SAY || event->type == TROUPE_CHOICES)
    lines->has_line_to_skip = troupe_status(app->client)->role == TROUPE_PLAYER && !app->offer.choices.count;
  if (event->type == TROUPE_JOINED && !app->has_joined)
    invite(lines);
  if (event->type == TROUPE_ACK && !lines->settings->on_terminal)
    place_ack(lines, event->id);
  if (lines->settings->json && *event->name) {
    buffer_format(lines->output, "%s\n", troupe_event_json(event, ""));
  } else if (!is_logged_already(lines->settings, event)) {
    narrate(app, event);
    if (event->type == TROUPE_CHOICES)
      list_choices(app);
  }
  lines->output = &ARRAY_LAST(lines->slots).following;
}

static void skip_line(PlainOutput *lines) {
  troupe_skip_line(lines->app.client);
  lines->has_line_to_skip = false;
}

static void on_input(App *app) {
  PlainOutput *lines = (PlainOutput *)app;
  line_reader_fill(&lines->input);
  for (const char *line; (line = line_reader_next(&lines->input));)
    if (!lines->settings->on_terminal || lines->settings->json)
      troupe_command(app->client, line);
    else if (*line)
      enter_line(app, line);
    else if (lines->has_line_to_skip)
      skip_line(lines);
}

static int present(App *app) {
  PlainOutput *lines = (PlainOutput *)app;
  uint32_t waiting = troupe_status(app->client)->unacknowledged;
  app->reading = app->has_joined && !lines->input.ended && waiting < MAX_READ_AHEAD;
  lines->finished = lines->input.ended && !waiting;
  write_slots(lines, false);
  app->leaving |= fflush(stdout) != 0 || lines->finished;
  return -1;
}

static const Frontend FACE = {.show = show, .on_event = on_event, .on_input = on_input, .present = present};

bool lines_run(const Settings *settings, Error *error) {
  Settings own = *settings;
  own.connection.give_up_ms = settings->on_terminal ? 0 : UNATTENDED_PATIENCE_MS;
  own.connection.mark_acks = !settings->on_terminal;
  PlainOutput lines = {
      .app = {.frontend = &FACE}, .settings = settings, .input = {.descriptor = STDIN_FILENO}};
  keep_place(&lines, 0);
  bool left = app_run(&lines.app, &own, error);
  write_slots(&lines, true);
  ARRAY_FREE(lines.slots);
  EACH(early, lines.overtakers)
    write_out(&early->ack);
  ARRAY_FREE(lines.overtakers);
  line_reader_free(&lines.input);
  if (lines.finished) // whatever became of the connection afterwards
    return true;
  return left && (settings->on_terminal || ferror(stdout) ||
                  error_set(error, STATUS_FAILED, "stopped before all input was acknowledged"));
}
