// What the server serves over HTTP.
#include "proto/model/image.h"
#include "proto/model/labels.h"
#include "proto/model/show.h"
#include "server/net/internal.h"
#include "server/net/metrics.h"
#include "viewer_files.h"

enum { TEMPORARY_REDIRECT = 307, FORBIDDEN = 403, NOT_FOUND = 404 };

typedef struct ViewerFile {
  const char *name;
  const unsigned char *data;
  const size_t *size;
} ViewerFile;

#define DECLARE(symbol, name)          \
  extern const unsigned char symbol[]; \
  extern const size_t symbol##_size;
#define ROW(symbol, name) {name, symbol, &symbol##_size},
EACH_VIEWER_FILE(DECLARE)
static const ViewerFile VIEWER[] = {EACH_VIEWER_FILE(ROW){0}};

static const char *type_of(const char *name) {
  static const char *const TYPES[][2] = {{".html", "text/html; charset=utf-8"},
                                         {".js", "text/javascript; charset=utf-8"},
                                         {".css", "text/css; charset=utf-8"},
                                         {".svg", "image/svg+xml"},
                                         {".png", "image/png"}};
  const char *ending = strrchr(name, '.');
  for (size_t i = 0; ending && i < LENGTH_OF(TYPES); i++)
    if (strcmp(ending, TYPES[i][0]) == 0)
      return TYPES[i][1];
  return "application/octet-stream";
}

static const char *sound_type(const char *sound, size_t size) {
  static const char *const TYPES[][2] = {
      {"OggS", "audio/ogg"}, {"RIFF", "audio/wav"}, {"fLaC", "audio/flac"}};
  for (size_t i = 0; size >= 4 && i < LENGTH_OF(TYPES); i++)
    if (memcmp(sound, TYPES[i][0], 4) == 0)
      return TYPES[i][1];
  return "audio/mpeg";
}

static void refuse(HttpResponse *response, unsigned status, const char *reason) {
  response->status = status;
  buffer_format(&response->body, "%s\n", reason);
}

static void serve_viewer(const char *name, HttpResponse *response) {
  for (const ViewerFile *file = VIEWER; file->name; file++) {
    if (strcmp(file->name, name) == 0) {
      response->type = type_of(name);
      response->file = (const char *)file->data;
      response->file_size = *file->size;
      return;
    }
  }
  refuse(response, NOT_FOUND, "There is no such page.");
}

// False after refusing.
static bool serve_asset(Server *server, const char *hash, HttpResponse *response, const char *refusal) {
  response->file = server->feed.asset(server->feed.context, hash, &response->file_size);
  response->immutable = response->file != NULL;
  if (!response->file)
    refuse(response, NOT_FOUND, refusal);
  return response->file != NULL;
}

static void serve_sound(Server *server, const char *hash, HttpResponse *response) {
  if (serve_asset(server, hash, response, "There is no such sound."))
    response->type = sound_type(response->file, response->file_size);
}

static void serve_image(Server *server, const char *hash, HttpResponse *response) {
  if (!serve_asset(server, hash, response, "There is no such image."))
    return;
  const char *type = image_type(response->file, response->file_size);
  response->type = type ? type : "application/json"; // the map's art
}

// What everyone who may join can see of the world itself.
static json_t *world_json(const Server *server, uint32_t language) {
  const State *state = server->scene.state;
  const Record *world = state_record(state, WORLD_ENTITY);
  if (!world)
    return json_object();
  const Field *image = kind_field(world->kind, IMAGE_FIELD);
  const char *path = texts_get(
      &state->texts, image && image->type.base == TYPE_TEXT ? world->values[image->offset] : NONE, 0);
  return json_pack("{ss ss ss* sb}", "title", texts_get(&state->texts, world->values[FIELD_TITLE], language),
                   "description", texts_get(&state->texts, world->values[FIELD_DESCRIPTION], language),
                   "image", names_get(&state->schema->images, path), "playable",
                   server_session(server) && state->schema->player_kind);
}

static void serve_phrases(Server *server, const char *tag, HttpResponse *response) {
  const Schema *schema = server->scene.state->schema;
  uint32_t language = schema_language(schema, tag);
  json_t *phrases = json_object();
  EACH(phrase, schema->phrases.entries)
    if (label_in(phrase->value, language))
      json_object_set_new(phrases, phrase->name, json_string(label_in(phrase->value, language)));
  response->type = "application/json";
  json_append(&response->body, json_pack("{s:s*, s:o, s:o}", "language",
                                         schema->languages.count ? schema->languages.items[language] : NULL,
                                         "phrases", phrases, "world", world_json(server, language)));
}

static void serve_metrics(Server *server, HttpResponse *response) {
  Buffer *out = &response->body;
  response->type = "text/plain; version=0.0.4; charset=utf-8";
  uint32_t counts[ROLE_COUNT] = {0};
  EACH(client, server->clients)
    counts[(*client)->role] += client_is_admitted(*client);
  metric_describe(out, "clients", "gauge", "Connected clients.");
  for (Role role = 0; role < ROLE_COUNT; role++)
    buffer_format(out, "troupe_clients{role=\"%s\"} %u\n", role_name(role), counts[role]);
  metric_gauge(out, "tick", "The present tick.", server->tick);
  metric_counter(out, "sent_bytes_total", "Bytes of frames sent to clients.", (double)server->bytes_sent);
  metric_counter(out, "received_bytes_total", "Bytes of frames received.", (double)server->bytes_received);
  metric_counter(out, "refusals_total", "Connections closed with an error.", (double)server->refusals);
  metric_counter(out, "skips_total", "Times that a slow client had to skip to a snapshot.",
                 (double)server->skips);
  if (server->feed.metrics)
    server->feed.metrics(server->feed.context, out);
}

// The pages that show something of the world, and so need a link's key.
typedef struct KeyedPage {
  const char *folder;
  void (*serve)(Server *server, const char *name, HttpResponse *response);
} KeyedPage;

static const KeyedPage *keyed_page(const char *path) {
  static const KeyedPage PAGES[] = {
      {"/audio/", serve_sound}, {"/image/", serve_image}, {"/phrases/", serve_phrases}};
  for (size_t i = 0; i < LENGTH_OF(PAGES); i++)
    if (strncmp(path, PAGES[i].folder, strlen(PAGES[i].folder)) == 0)
      return &PAGES[i];
  return NULL;
}

// The start of a key is enough, so that a URL in a proxy's log lets nobody join.
static bool may_have_files(const Server *server, const char *key) {
  for (Role role = 0; role < ROLE_COUNT; role++) {
    char start[FILE_KEY_LENGTH + 1] = "";
    memcpy(start, server_key(server, role), FILE_KEY_LENGTH);
    if (secret_matches(key, start) || server_admits(server, key, role))
      return true;
  }
  return false;
}

// A proxy may take the public link's path off a request, or leave it on.
static const char *path_within_link(const ServerLink *link, const char *path) {
  size_t length = strlen(link->path);
  bool has_prefix = strncmp(path, link->path, length) == 0 && (!path[length] || path[length] == '/');
  return has_prefix ? path + length : path;
}

// The viewer finds its own files relative to the folder, so its address must end in a slash.
static void redirect_to_folder(const ServerLink *link, HttpResponse *response) {
  buffer_format(&response->body, "%s/", link->path);
  response->status = TEMPORARY_REDIRECT;
  response->location = response->body.data;
}

void respond_with_page(void *context, const HttpRequest *request, HttpResponse *response) {
  Server *server = context;
  const char *path = path_within_link(&server->link, request->path);
  const KeyedPage *page = keyed_page(path);
  // Probes and scrapers have no link, and these two pages name no one.
  if (strcmp(path, "/healthz") == 0)
    buffer_add(&response->body, "ok\n");
  else if (strcmp(path, "/metrics") == 0)
    serve_metrics(server, response);
  else if (request->refusal)
    refuse(response, FORBIDDEN, request->refusal);
  else if (!*path)
    redirect_to_folder(&server->link, response);
  else if (!page)
    serve_viewer(strcmp(path, "/") == 0 ? "index.html" : path + (*path == '/'), response);
  else if (!may_have_files(server, request->key))
    refuse(response, FORBIDDEN, "Add ?key= and the link's key.");
  else
    page->serve(server, path + strlen(page->folder), response);
}
