// What the server serves over HTTP.
#include "proto/model/labels.h"
#include "proto/model/show.h"
#include "server/net/internal.h"
#include "server/net/metrics.h"
#include "viewer_files.h"

enum { FORBIDDEN = 403, NOT_FOUND = 404 };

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
      buffer_append(&response->body, file->data, *file->size);
      return;
    }
  }
  refuse(response, NOT_FOUND, "There is no such page.");
}

static void serve_sound(Server *server, const char *hash, HttpResponse *response) {
  size_t size;
  const char *sound = server->feed.audio(server->feed.context, hash, &size);
  if (!sound) {
    refuse(response, NOT_FOUND, "There is no such sound.");
    return;
  }
  response->type = sound_type(sound, size);
  response->immutable = true;
  buffer_append(&response->body, sound, size);
}

static void serve_phrases(const Server *server, const char *tag, HttpResponse *response) {
  const Schema *schema = server->scene.state->schema;
  uint32_t language = schema_language(schema, tag);
  json_t *phrases = json_object();
  EACH(phrase, schema->phrases.entries)
    if (label_in(phrase->value, language))
      json_object_set_new(phrases, phrase->name, json_string(label_in(phrase->value, language)));
  response->type = "application/json";
  json_append(&response->body, json_pack("{s:s*, s:o}", "language",
                                         schema->languages.count ? schema->languages.items[language] : NULL,
                                         "phrases", phrases));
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

void respond_with_page(void *context, const HttpRequest *request, HttpResponse *response) {
  static const char AUDIO[] = "/audio/";
  static const char PHRASES_PATH[] = "/phrases/";
  Server *server = context;
  const char *path = request->path;
  bool is_sound = strncmp(path, AUDIO, strlen(AUDIO)) == 0;
  // Probes and scrapers have no link, and these two pages name no one.
  if (strcmp(path, "/healthz") == 0)
    buffer_add(&response->body, "ok\n");
  else if (strcmp(path, "/metrics") == 0)
    serve_metrics(server, response);
  else if (!request->admitted)
    refuse(response, FORBIDDEN, "Use the link that the server printed.");
  else if (!is_sound && strncmp(path, PHRASES_PATH, strlen(PHRASES_PATH)) != 0)
    serve_viewer(strcmp(path, "/") == 0 ? "index.html" : path + (*path == '/'), response);
  else if (!server_admits(server, request->key, ROLE_PLAYER) &&
           !server_admits(server, request->key, ROLE_SPECTATOR))
    refuse(response, FORBIDDEN, "Add ?key= and the link's key.");
  else if (is_sound)
    serve_sound(server, path + strlen(AUDIO), response);
  else
    serve_phrases(server, path + strlen(PHRASES_PATH), response);
}
