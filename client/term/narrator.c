#include "client/term/narrator.h"

#include <jansson.h>
#include <strings.h>

void format_clock(Buffer *out, int32_t tick) {
  int seconds = GREATER(tick, 0) / TROUPE_TICKS_PER_SECOND;
  if (seconds >= 3600)
    buffer_format(out, "%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
  else
    buffer_format(out, "%d:%02d", seconds / 60, seconds % 60);
}

// A room's heading is held back until the tick's events have told how the subject came there.
static void notice_room(App *app) {
  TroupeEntity room = troupe_holder(app->client, app_subject(app));
  TroupeInfo info;
  if (room != app->room && troupe_info(app->client, room, &info)) {
    buffer_add(&app->new_room, info.title);
    buffer_add(&app->new_room_description, info.description);
  }
  app->room = room;
}

void narrate_new_room(App *app) {
  if (app->new_room.size)
    app_show(app, LINE_HEADING, "", app->new_room.data);
  if (app->new_room_description.size)
    app_show(app, LINE_NARRATION, "", app->new_room_description.data);
  buffer_free(&app->new_room);
  buffer_free(&app->new_room_description);
}

static void welcome(App *app) {
  TroupeInfo world;
  if (app->has_joined)
    app_tell(app, LINE_NOTICE, "Connected again.", NULL);
  else if (troupe_info(app->client, TROUPE_WORLD, &world) && *world.description)
    app_show(app, LINE_NARRATION, "", world.description);
}

static void add_parameters(Buffer *out, const TroupeEvent *event) {
  json_t *details = json_loads(troupe_event_json(event, "with"), 0, NULL);
  const char *name;
  json_t *value;
  const char *separator = "(";
  json_object_foreach(details, name, value) {
    char *other = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
    buffer_format(out, "%s%s", separator, other ? other : json_string_value(value));
    separator = ", ";
    free(other);
  }
  buffer_add(out, json_object_size(details) ? ")" : "");
  json_decref(details);
}

typedef struct EventWording {
  const char *event;
  const char *wording;
  const char *detail;
  bool routine; // too frequent to tell of anyone but the followed actor
} EventWording;

static const EventWording WORDINGS[] = {
    {"goal", "takes up", "goal", false},
    {"met", "has met", "goal", true},
    {"dropped", "drops", "goal", true},
    {"stuck", "is stuck on", "goal", false},
    {"start", "starts", "action", true},
    {"done", "has done", "action", true},
    {"fail", "fails to", "action", true},
    {"rule", "sets off the rule", "rule", true},
    {"replan", "gives up the plan for", "goal", false},
};

static const EventWording *deed_of(const TroupeEvent *event) {
  for (size_t i = 0; i < LENGTH_OF(WORDINGS); i++)
    if (strcmp(event->name, WORDINGS[i].event) == 0)
      return &WORDINGS[i];
  return NULL;
}

static bool worth_logging(const App *app, const TroupeEvent *event, const EventWording *wording) {
  if (app->followed.size)
    return strcmp(event->actor, app->followed.data) == 0;
  if (event->type == TROUPE_START && event->id)
    return troupe_status(app->client)->role == TROUPE_HOST;
  // On a map there are crowds, and the story has only a few rows.
  return !troupe_status(app->client)->self && !wording->routine && !app_has_map(app);
}

static void log_deed(App *app, const TroupeEvent *event) {
  const EventWording *wording = deed_of(event);
  if (!wording || !worth_logging(app, event, wording))
    return;
  Buffer line = {0};
  format_clock(&line, event->tick);
  buffer_format(&line, " %s %s %s", event->actor, wording->wording,
                troupe_event_string(event, wording->detail));
  add_parameters(&line, event);
  if (*troupe_event_string(event, "reason"))
    buffer_format(&line, ": %s", troupe_event_string(event, "reason"));
  if (event->type == TROUPE_START && event->id)
    buffer_format(&line, ", and waits for `done %lld`", (long long)event->id);
  app_show(app, LINE_LOG, "", line.data);
  buffer_free(&line);
}

// The host also reads what each player alone is told, where "you" could be anyone.
static void narrate_tell(App *app, const TroupeEvent *event) {
  const TroupeStatus *status = troupe_status(app->client);
  if (status->role == TROUPE_HOST && !status->self && !strcasestr(event->text, event->actor_title))
    app_say(app, LINE_NARRATION, "[%s] %s", event->actor_title, event->text);
  else
    app_show(app, LINE_NARRATION, "", event->text);
}

static void narrate_other(App *app, const TroupeEvent *event) {
  bool about_self = event->actor_id == troupe_status(app->client)->self;
  bool joins = strcmp(event->name, "join") == 0;
  if (strcmp(event->name, "warning") == 0)
    app_show(app, LINE_WARNING, "", event->text);
  else if ((joins || strcmp(event->name, "leave") == 0) && !about_self)
    app_tell(app, LINE_LOG, joins ? "$what has joined." : "$what has left.", event->actor_title);
  else
    log_deed(app, event);
}

const char *speaker_of(const TroupeEvent *line) {
  const char *name = troupe_event_string(line, "name");
  return *name && strcasecmp(name, line->actor) != 0 ? name : line->actor_title;
}

static void narrate_line(App *app, const TroupeEvent *event) {
  Arena arena = {0};
  app_show_emphasised(app, LINE_SPEECH, speaker_of(event), event->text,
                      emphasis_of(&arena, event, "", event->text));
  arena_free(&arena);
}

void narrate(App *app, const TroupeEvent *event) {
  if (!*event->name || event->type == TROUPE_SAY || event->type == TROUPE_CHOICES)
    narrate_new_room(app);
  switch (event->type) {
  case TROUPE_JOINED:
    welcome(app);
    break;
  case TROUPE_DROPPED:
    app_tell(app, LINE_NOTICE, "The connection is lost: $what. Trying again…",
             troupe_phrase(app->client, event->text));
    break;
  case TROUPE_SAY:
    narrate_line(app, event);
    break;
  case TROUPE_CHAT:
    app_show(app, LINE_CHAT, event->actor_title, event->text);
    break;
  case TROUPE_TELL:
    narrate_tell(app, event);
    break;
  case TROUPE_WHY:
    app_show(app, event->ok ? LINE_NARRATION : LINE_REFUSAL, "",
             event->ok && event->id == app->chains_asked ? troupe_event_string(event, "text_with_chains")
                                                         : event->text);
    break;
  case TROUPE_ACK:
  case TROUPE_LAYER:
    if (!event->ok)
      app_show(app, LINE_REFUSAL, "", troupe_phrase(app->client, event->text));
    break;
  case TROUPE_START:
  case TROUPE_FINISH:
  case TROUPE_OTHER:
    narrate_other(app, event);
    break;
  case TROUPE_SNAPSHOT:
  case TROUPE_DELTA:
    notice_room(app);
    break;
  default:
    break;
  }
}
