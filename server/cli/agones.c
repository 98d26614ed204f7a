// A timer starts rounds of blocking calls on libuv's thread pool. Each round gets as far through the steps of
// starting up as the sidecar allows, and reports health if that is due.
#include "server/cli/agones.h"

#include "server/host/links.h"
#include "server/net/transport/http_client.h"

enum { HEALTH_MS = 2000, RETRY_MS = 100, ROUNDS_BEFORE_WARNING = 100 };

typedef enum AgonesStep { STEP_LOCATE, STEP_PUBLISH, STEP_CONFIRM, STEP_READY, STEP_SERVING } AgonesStep;

// While a round runs on the thread pool, the loop's thread may touch only the timer.
struct Agones {
  uv_timer_t timer;
  uv_work_t work;
  uint16_t port; // the sidecar's
  ServerLink links[ROLE_COUNT];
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

// The address is empty until the pod has been placed on a node.
static bool locate(Agones *agones) {
  json_t *game_server = http_call_local(agones->port, "GET", "/gameserver", NULL);
  const char *address = "";
  int port = 0;
  json_unpack(game_server, "{s{sss[{si}]}}", "status", "address", &address, "ports", "port", &port);
  bool found = *address && port;
  for (ServerLink *link = agones->links; found && link < agones->links + ROLE_COUNT; link++) {
    snprintf(link->address, sizeof link->address, "%s", address);
    link->port = (uint16_t)port;
  }
  json_decref(game_server);
  return found;
}

static bool publish(Agones *agones) {
  if (!agones->annotations)
    agones->annotations = links_json(agones->links);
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
static bool confirm(Agones *agones) {
  json_t *game_server = http_call_local(agones->port, "GET", "/gameserver", NULL);
  const json_t *annotations = json_object_get(json_object_get(game_server, "object_meta"), "annotations");
  bool confirmed = true;
  const char *key;
  json_t *link;
  json_object_foreach(agones->annotations, key, link) {
    char name[64];
    snprintf(name, sizeof name, "agones.dev/sdk-%s", key);
    confirmed &= json_equal(json_object_get(annotations, name), link);
  }
  json_decref(game_server);
  return confirmed;
}

static bool report_ready(Agones *agones) {
  return call_sidecar(agones, "POST", "/ready", json_object());
}

static void work(uv_work_t *request) {
  static bool (*const STEPS[STEP_SERVING])(Agones *) = {locate, publish, confirm, report_ready};
  Agones *agones = request->data;
  while (agones->step != STEP_SERVING && STEPS[agones->step](agones))
    agones->step++;
  if (agones->step != STEP_SERVING && ++agones->rounds == ROUNDS_BEFORE_WARNING)
    fprintf(stderr, "still waiting for the Agones sidecar on port %u\n", agones->port);
  uint64_t now = uv_hrtime() / 1000000;
  if (now >= agones->health_due && call_sidecar(agones, "POST", "/health", json_object()))
    agones->health_due = now + HEALTH_MS / 2;
}

static void on_time(uv_timer_t *timer);

static void after_work(uv_work_t *request, int status) {
  (void)status;
  Agones *agones = request->data;
  if (!uv_is_closing((uv_handle_t *)&agones->timer))
    uv_timer_start(&agones->timer, on_time, agones->step == STEP_SERVING ? HEALTH_MS : RETRY_MS, 0);
}

// The loop's own timer starts each round, so a loop that hangs stops being reported healthy.
static void on_time(uv_timer_t *timer) {
  Agones *agones = timer->data;
  uv_queue_work(timer->loop, &agones->work, work, after_work);
}

Agones *agones_start(uv_loop_t *loop, const Server *server, bool keep_address) {
  const char *port = getenv("AGONES_SDK_HTTP_PORT");
  if (!port || !*port)
    return NULL;
  Agones *agones = NEW(Agones);
  *agones = (Agones){.step = keep_address ? STEP_PUBLISH : STEP_LOCATE, .work.data = agones};
  for (Role role = 0; role < ROLE_COUNT; role++)
    agones->links[role] = server_link(server, role);
  agones->port = (uint16_t)strtol(port, NULL, 10);
  uv_timer_init(loop, &agones->timer);
  agones->timer.data = agones;
  uv_timer_start(&agones->timer, on_time, 0, 0);
  return agones;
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
