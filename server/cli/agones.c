// A timer starts rounds of blocking calls on libuv's thread pool. Until the GameServer is allocated, each
// round reads it and gets as far through the steps as that allows. Any round reports health if that is due.
// The sidecar answers from its own copy of the GameServer, so polling puts no load on Kubernetes.
#include "server/cli/agones.h"

#include "server/host/links.h"
#include "server/net/transport/http_client.h"

enum { HEALTH_MS = 2000, POLL_MS = 200, ROUNDS_BEFORE_WARNING = 50 };

typedef enum AgonesStep {
  STEP_LOCATE,
  STEP_PUBLISH,
  STEP_CONFIRM,
  STEP_READY,
  STEP_AWAIT_ALLOCATION,
  STEP_SERVING
} AgonesStep;

struct Agones {
  uv_timer_t timer;
  Host *host;
  uint64_t allocated_at;

  // While a round runs, only the pool's thread may touch these.
  uv_work_t work;
  uint16_t port; // the sidecar's
  ServerLink links[ROLE_COUNT];
  bool keeps_address; // that --public gave
  bool keeps_port;
  bool publishes_host_links;
  json_t *annotations;
  AgonesStep step;
  uint32_t rounds;
  uint64_t health_due;
};

// Releases the body.
static bool call_sidecar(const Agones *agones, const char *method, const char *path, json_t *body) {
  json_t *answer = http_call_local(agones->port, method, path, body);
  bool done = answer != NULL;
  json_decref(answer);
  return done;
}

// The address and the ports are empty until the pod has been placed on a node.
static bool locate(Agones *agones, json_t *game_server) {
  if (agones->keeps_port)
    return true;
  const char *address = "";
  int port = 0;
  json_unpack(game_server, "{s{sss[{si}]}}", "status", "address", &address, "ports", "port", &port);
  if (!*address || !port)
    return false;
  for (ServerLink *link = agones->links; link < agones->links + ROLE_COUNT; link++) {
    if (!agones->keeps_address)
      snprintf(link->address, sizeof link->address, "%s", address);
    link->port = (uint16_t)port;
  }
  return true;
}

// Whoever may list GameServers can read annotations, so none may hold the host's key.
static json_t *make_annotations(const Agones *agones) {
  json_t *annotations = links_json(agones->links);
  if (!agones->publishes_host_links) {
    json_object_del(annotations, "host_url");
    json_object_del(annotations, "web_host_url");
  }
  return annotations;
}

static bool publish(Agones *agones, json_t *game_server) {
  (void)game_server;
  if (!agones->annotations)
    agones->annotations = make_annotations(agones);
  const char *key;
  json_t *link;
  json_object_foreach(agones->annotations, key, link) {
    if (!call_sidecar(agones, "PUT", "/metadata/annotation", json_pack("{sssO}", "key", key, "value", link)))
      return false;
  }
  return true;
}

// The sidecar writes annotations asynchronously. They must be there before the server is ready to be
// allocated.
static bool confirm(Agones *agones, json_t *game_server) {
  const json_t *annotations = json_object_get(json_object_get(game_server, "object_meta"), "annotations");
  bool confirmed = true;
  const char *key;
  json_t *link;
  json_object_foreach(agones->annotations, key, link) {
    char name[64];
    snprintf(name, sizeof name, "agones.dev/sdk-%s", key);
    confirmed &= json_equal(json_object_get(annotations, name), link);
  }
  return confirmed;
}

static bool is_allocated(Agones *agones, json_t *game_server) {
  (void)agones;
  const char *state = "";
  json_unpack(game_server, "{s{ss}}", "status", "state", &state);
  return strcmp(state, "Allocated") == 0;
}

// An earlier report may have arrived though its answer was lost. Another would put an allocated GameServer
// back among the ready ones.
static bool report_ready(Agones *agones, json_t *game_server) {
  return is_allocated(agones, game_server) || call_sidecar(agones, "POST", "/ready", json_object());
}

static void take_steps(Agones *agones) {
  static bool (*const STEPS[STEP_SERVING])(Agones *, json_t *) = {locate, publish, confirm, report_ready,
                                                                  is_allocated};
  json_t *game_server = http_call_local(agones->port, "GET", "/gameserver", NULL);
  while (game_server && agones->step != STEP_SERVING && STEPS[agones->step](agones, game_server))
    agones->step++;
  json_decref(game_server);
  if (agones->step < STEP_AWAIT_ALLOCATION && ++agones->rounds == ROUNDS_BEFORE_WARNING)
    fprintf(stderr, "still waiting for the Agones sidecar on port %u\n", agones->port);
}

static void work(uv_work_t *request) {
  Agones *agones = request->data;
  if (agones->step != STEP_SERVING)
    take_steps(agones);
  uint64_t now = uv_hrtime() / 1000000;
  bool is_due = agones->step == STEP_SERVING || now >= agones->health_due;
  if (is_due && call_sidecar(agones, "POST", "/health", json_object()))
    agones->health_due = now + HEALTH_MS - POLL_MS;
}

static void on_time(uv_timer_t *timer);

static void after_work(uv_work_t *request, int status) {
  (void)status;
  Agones *agones = request->data;
  if (uv_is_closing((uv_handle_t *)&agones->timer))
    return;
  if (agones->step == STEP_SERVING && !agones->allocated_at) {
    agones->allocated_at = uv_now(request->loop);
    host_release(agones->host);
  }
  uv_timer_start(&agones->timer, on_time, agones->allocated_at ? HEALTH_MS : POLL_MS, 0);
}

// The loop's own timer starts each round, so a loop that hangs stops being reported healthy.
static void on_time(uv_timer_t *timer) {
  Agones *agones = timer->data;
  uv_queue_work(timer->loop, &agones->work, work, after_work);
}

// Whether --public is a name alone, and neither NAME:PORT nor a URL.
static bool lacks_port(const char *public_name) {
  ServerLink link = {0};
  return link_parse_address(public_name, strlen(public_name), &link, &(Error){0}) && !link.port;
}

Agones *agones_start(uv_loop_t *loop, Host *host, const ServerOptions *options) {
  const char *port = getenv("AGONES_SDK_HTTP_PORT");
  if (!port || !*port)
    return NULL;
  Agones *agones = NEW(Agones);
  *agones = (Agones){.host = host,
                     .work.data = agones,
                     .port = (uint16_t)strtol(port, NULL, 10),
                     .keeps_address = options->public_name != NULL,
                     .keeps_port = options->public_name && !lacks_port(options->public_name),
                     .publishes_host_links = options->host_key != NULL}; // which they then do not hold
  for (Role role = 0; role < ROLE_COUNT; role++)
    agones->links[role] = server_link(host_server(host), role);
  host_hold(host);
  uv_timer_init(loop, &agones->timer);
  agones->timer.data = agones;
  uv_timer_start(&agones->timer, on_time, 0, 0);
  return agones;
}

uint64_t agones_allocated_at(const Agones *agones) {
  return agones ? agones->allocated_at : 0;
}

void agones_close(Agones *agones) {
  if (agones)
    uv_close((uv_handle_t *)&agones->timer, NULL);
}

void agones_finish(Agones *agones) {
  if (!agones)
    return;
  call_sidecar(agones, "POST", "/shutdown", json_object());
  json_decref(agones->annotations);
  free(agones);
}
