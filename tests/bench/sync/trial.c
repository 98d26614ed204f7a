#include "tests/bench/sync/trial.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "server/net/pacer.h"
#include "tests/support/machine.h"
#include "tests/support/random.h"
#include "tests/support/worlds.h"

enum { SIDE = 256, WARM_TICKS = 30, TIMED_TICKS = 120, AHEAD = 8 };

typedef enum Fate { FATE_STEPS = 1, FATE_HURT = 2 } Fate;

typedef struct Run {
  Trial trial;
  uv_loop_t loop;
  Pacer pacer;
  atomic_ullong *bytes; // shared with the readers
  int ticks;            // since all have joined
  Measures measures;

  Session *session;
  Server *server;
  Entities movers;
  const Field *health;
  Random random;

  uv_tcp_t listener;
  ARRAY(uv_tcp_t *) sockets;
} Run;

// The kth of a shuffle, so that no entity is picked twice in one round.
static Entity pick(Run *run, uint32_t k) {
  Entity *movers = run->movers.items;
  uint32_t other = k + (uint32_t)random_below(&run->random, (int32_t)(run->movers.count - k));
  Entity picked = movers[other];
  movers[other] = movers[k];
  return movers[k] = picked;
}

static int32_t step(int32_t from, int32_t by) {
  return from + by < 0 || from + by >= SIDE ? from - by : from + by;
}

// Places those who have just been made.
static void spread_out(Run *run) {
  Sim *sim = run->session->sim;
  for (Entity entity = WORLD_ENTITY + 1 + (Entity)run->movers.count; entity <= sim->state->last_id;
       entity++) {
    int32_t x = random_below(&run->random, SIDE);
    sim_set_builtin(sim, entity, FIELD_POS, position_at(x, random_below(&run->random, SIDE)));
    ARRAY_PUSH(run->movers, entity);
  }
}

static void carry_out(Run *run, Entity entity, Fate fate) {
  Sim *sim = run->session->sim;
  if (fate & FATE_STEPS) {
    Value from = state_builtin(sim->state, entity, FIELD_POS);
    int32_t direction = random_below(&run->random, 4);
    int32_t by = direction & 1 ? 1 : -1;
    sim_set_builtin(sim, entity, FIELD_POS,
                    position_at(step(position_x(from), direction & 2 ? by : 0),
                                step(position_y(from), direction & 2 ? 0 : by)));
  }
  if (fate & FATE_HURT) {
    Value health = state_get(sim->state, entity, run->health, 0);
    sim_write(sim, entity, run->health, 0, (health + 89 + random_below(&run->random, 10)) % 100 + 1);
  }
}

// Picks at random, then goes in order of creation, as every phase of a tick does.
static void change_the_world(void *context, Phase phase) {
  Run *run = context;
  if (phase != PHASE_ACTIONS)
    return;
  spread_out(run);
  const State *state = run->session->sim->state;
  uint8_t *fates = NEW_ARRAY(uint8_t, (size_t)state->last_id + 1);
  for (uint32_t k = 0; k < run->movers.count / 4; k++)
    fates[pick(run, k)] |= FATE_STEPS;
  for (uint32_t k = 0; k < run->movers.count / 50; k++)
    fates[pick(run, k)] |= FATE_HURT;
  Entity *picked = NEW_ARRAY(Entity, run->movers.count + 1);
  uint32_t count = 0;
  for (Entity entity = 1; entity <= state->last_id; entity++) {
    picked[count] = entity;
    count += fates[entity] != 0;
  }
  // The peer's driver reads positions from arrays of its own; this one asks for the records ahead of time.
  for (uint32_t i = 0; i < count; i++) {
    const Record *ahead = state_remains(state, picked[LESSER(i + AHEAD, count - 1)]);
    __builtin_prefetch(ahead);
    __builtin_prefetch(&ahead->values[run->health->offset]);
    carry_out(run, picked[i], fates[picked[i]]);
  }
  free(picked);
  free(fates);
}

static Measures totals(const Run *run) {
  return (Measures){.cpu_ms = clock_ms(CLOCK_PROCESS_CPUTIME_ID), .bytes = (double)*run->bytes};
}

static bool tick(void *context) {
  Run *run = context;
  if (run->ticks == WARM_TICKS)
    run->measures = totals(run);
  if (run->ticks == WARM_TICKS + TIMED_TICKS) {
    Measures now = totals(run);
    run->measures.cpu_ms = (now.cpu_ms - run->measures.cpu_ms) / TIMED_TICKS;
    run->measures.bytes = (now.bytes - run->measures.bytes) / TIMED_TICKS / run->trial.clients;
    uv_stop(&run->loop);
    return false;
  }
  if (run->server) {
    CommandList commands = server_take_commands(run->server);
    Frame frame = session_tick(run->session, commands.items, commands.count);
    server_publish(run->server, &frame);
  }
  static const char FILLER[1 << 16];
  EACH(socket, run->sockets)
    uv_try_write((uv_stream_t *)*socket, &(uv_buf_t){(char *)FILLER, (size_t)run->trial.bytes}, 1);
  run->ticks += run->movers.count == (uint32_t)run->trial.entities ||
                run->sockets.count == (uint32_t)run->trial.clients;
  return true;
}

static const Session *session_of(void *context) {
  return ((Run *)context)->session;
}

static void wake(void *context) {
  pacer_wake(&((Run *)context)->pacer);
}

static void keep_no_claim(void *context, const NameClaim *claim) {
}

static ServerLink start_server(Run *run) {
  Buffer yaml = {0};
  buffer_format(&yaml,
                "world: {player: {kind: avatar, pos: [0, 0]}}\nmap: {size: [%d, %d]}\n"
                "entities: {npc: {kind: npc, count: %d}}\n"
                "kinds:\n  unit: {fields: {hp: {type: int, start: 100}, action: int}}\n  npc: {is: unit}\n",
                SIDE, SIDE, run->trial.entities - run->trial.clients);
  buffer_format(&yaml, run->trial.sight ? "  avatar: {is: unit, sight: %d}\n" : "  avatar: {is: unit}\n",
                run->trial.sight);
  run->session = session_new(world_from_text(yaml.data), 1, 1);
  buffer_free(&yaml);
  run->health = kind_field(schema_kind(run->session->sim->state->schema, "unit"), "hp");
  run->session->phase_ended = change_the_world;
  run->session->phase_context = run;
  Frame first = session_tick(run->session, NULL, 0);
  Error error;
  Feed feed = {.context = run, .session = session_of, .commands_waiting = wake, .keep_claim = keep_no_claim};
  ServerOptions options = {.listen = "127.0.0.1:0", .tls = run->trial.carriage == OVER_TLS};
  run->server = server_open(&run->loop, &options, &feed, &error);
  if (!run->server)
    exit((int)error_print(&error));
  server_reset(run->server, first.state, first.tick, true);
  return server_link(run->server, ROLE_PLAYER);
}

static void accept_socket(uv_stream_t *listener, int status) {
  Run *run = listener->data;
  ARRAY_PUSH(run->sockets, NEW(uv_tcp_t));
  uv_tcp_init(&run->loop, ARRAY_LAST(run->sockets));
  uv_accept(listener, (uv_stream_t *)ARRAY_LAST(run->sockets));
  uv_tcp_nodelay(ARRAY_LAST(run->sockets), true);
}

static ServerLink start_bare_listener(Run *run) {
  struct sockaddr_in address;
  uv_ip4_addr("127.0.0.1", 0, &address);
  uv_tcp_init(&run->loop, &run->listener);
  run->listener.data = run;
  uv_tcp_bind(&run->listener, (struct sockaddr *)&address, 0);
  uv_listen((uv_stream_t *)&run->listener, run->trial.clients, accept_socket);
  uv_tcp_getsockname(&run->listener, (struct sockaddr *)&address, &(int){sizeof address});
  return (ServerLink){.port = ntohs(address.sin_port)};
}

Measures trial_run(Trial trial) {
  Run run = {.trial = trial, .random = {1}};
  run.bytes = mmap(NULL, sizeof *run.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  uv_loop_init(&run.loop);
  ServerLink link = trial.carriage == LIBUV_ALONE ? start_bare_listener(&run) : start_server(&run);
  pacer_start(&run.pacer, &run.loop, tick, &run);
  pid_t readers = readers_start(trial, link.port, link.key, run.bytes);
  uv_run(&run.loop, UV_RUN_DEFAULT);
  size_t resident;
  uv_resident_set_memory(&resident);
  run.measures.resident_mb = (double)resident / (1 << 20);
  kill(readers, SIGKILL);
  waitpid(readers, NULL, 0);
  return run.measures;
}
