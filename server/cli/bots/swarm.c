#include "server/cli/bots/swarm.h"

#include "client/lib/clock.h"
#include "proto/base/buffer.h"
#include "proto/base/hash.h"
#include "proto/base/platform/files.h"
#include "proto/base/platform/process.h"
#include "proto/base/platform/sockets.h"

enum {
  JOINING_AT_ONCE = 50,
  SPARE_DESCRIPTORS = 16,
  // The loop sleeps this long and does not block on the sockets, because waking it would cost the server time
  // on each write. Measured latencies are up to this much too long.
  SLEEP_MS = 2,
  GRACE_US = 5000000, // for the last commands to be answered
};

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};

typedef struct BotSlot {
  Bot bot;
  TroupeWait watched; // as the set of sockets knows it
  int64_t due;        // when its client wants polling in any case
} BotSlot;

typedef struct Swarm {
  const SwarmPlan *plan;
  BotStats *stats;
  SocketSet *sockets;
  uv_loop_t loop; // for the signals
  uv_signal_t signals[LENGTH_OF(STOP_SIGNALS)];
  ARRAY(BotSlot) slots;
  bool may_act;
  bool interrupted;
} Swarm;

static void poll_bot(Swarm *swarm, uint32_t index) {
  BotSlot *slot = &swarm->slots.items[index];
  bool was_online = troupe_status(slot->bot.client)->connection == TROUPE_ONLINE;
  bot_poll(&slot->bot, swarm->may_act, swarm->stats);
  TroupeWait wait = troupe_waiting_for(slot->bot.client);
  if (!was_online || wait.descriptor != slot->watched.descriptor || wait.events != slot->watched.events)
    socket_set_watch(swarm->sockets, index, wait.descriptor, wait.events);
  slot->watched = wait;
  slot->due = wait.timeout_ms < 0 ? INT64_MAX : clock_us() + wait.timeout_ms * INT64_C(1000);
}

static void run_round(Swarm *swarm) {
  uv_run(&swarm->loop, UV_RUN_NOWAIT);
  uint32_t ready[MOST_READY_SOCKETS];
  int count = socket_set_ready(swarm->sockets, ready);
  for (int i = 0; i < count; i++)
    poll_bot(swarm, ready[i]);
  int64_t now = clock_us();
  for (uint32_t i = 0; i < swarm->slots.count; i++)
    if (swarm->slots.items[i].due <= now || (swarm->may_act && swarm->slots.items[i].bot.acts_at <= now))
      poll_bot(swarm, i);
  if (count < MOST_READY_SOCKETS)
    uv_sleep(SLEEP_MS);
}

static void add_bot(Swarm *swarm) {
  const SwarmPlan *plan = swarm->plan;
  uint32_t index = swarm->slots.count;
  Buffer name = {0};
  buffer_format(&name, "%s%u", plan->prefix, index + 1);
  ARRAY_RESIZE(swarm->slots, index + 1);
  bot_start(&swarm->slots.items[index].bot,
            &(TroupeOptions){.link = plan->link, .name = name.data, .events_only = !plan->mirrors},
            hash_combine((uint64_t)plan->seed, index), plan->pause_ms * 1000);
  buffer_free(&name);
  poll_bot(swarm, index);
}

static bool join_all(Swarm *swarm, Error *error) {
  const BotStats *stats = swarm->stats;
  while (stats->joins.count < swarm->plan->count && !stats->ended && !swarm->interrupted)
    if (swarm->slots.count < swarm->plan->count && swarm->slots.count - stats->joins.count < JOINING_AT_ONCE)
      add_bot(swarm);
    else
      run_round(swarm);
  return stats->joins.count == swarm->plan->count ||
         error_set(error, stats->ended ? stats->problem.status : STATUS_FAILED, "%u of the bots joined: %s",
                   stats->joins.count, stats->ended ? stats->problem.message : "interrupted");
}

// Adds the running totals to the result (sign 1) or subtracts them (-1), which leaves the difference.
static void add_totals(const Swarm *swarm, SwarmResult *result, int sign) {
  result->seconds += sign * (double)clock_us() / 1e6;
  struct timespec cpu;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
  result->cpu_seconds += sign * ((double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9);
  EACH(slot, swarm->slots) {
    result->bytes_received += (uint64_t)sign * troupe_status(slot->bot.client)->bytes_received;
    result->bytes_sent += (uint64_t)sign * troupe_status(slot->bot.client)->bytes_sent;
  }
}

static uint32_t count_waiting(const Swarm *swarm) {
  uint32_t count = 0;
  EACH(slot, swarm->slots)
    count += slot->bot.timed != NULL;
  return count;
}

static void play(Swarm *swarm, SwarmResult *result) {
  int64_t start = clock_us();
  for (uint32_t i = 0; i < swarm->slots.count; i++) // spread out, not all at the first tick
    swarm->slots.items[i].bot.acts_at = start + swarm->plan->pause_ms * 1000 * i / swarm->slots.count;
  int64_t end = start + swarm->plan->seconds * 1000000;
  add_totals(swarm, result, -1);
  swarm->may_act = true;
  while (clock_us() < end && !swarm->interrupted && swarm->stats->ended < swarm->slots.count)
    run_round(swarm);
  swarm->may_act = swarm->interrupted = false;
  add_totals(swarm, result, 1);
  end = clock_us() + GRACE_US;
  while ((result->unanswered = count_waiting(swarm)) && clock_us() < end && !swarm->interrupted)
    run_round(swarm);
}

static bool allow_descriptors(int64_t count, Error *error) {
  uint64_t wanted = GREATER(open_files_limit(), (uint64_t)count + SPARE_DESCRIPTORS);
  uint64_t limit = open_files_set_limit(wanted);
  return limit == wanted ||
         error_set(error, STATUS_FAILED, "each bot needs a socket, and this process may open only %llu files",
                   (unsigned long long)limit);
}

static void on_signal(uv_signal_t *handle, int number) {
  (void)number;
  Swarm *swarm = handle->loop->data;
  swarm->interrupted = true;
}

static bool open_swarm(Swarm *swarm, Error *error) {
  int failure = uv_loop_init(&swarm->loop);
  if (!failure && !(swarm->sockets = socket_set_new(&failure)))
    uv_loop_close(&swarm->loop);
  if (failure)
    return error_set(error, STATUS_FAILED, "cannot wait on sockets: %s", failure_text(failure));
  swarm->loop.data = swarm;
  for (size_t i = 0; i < LENGTH_OF(STOP_SIGNALS); i++) {
    uv_signal_init(&swarm->loop, &swarm->signals[i]);
    uv_signal_start(&swarm->signals[i], on_signal, STOP_SIGNALS[i]);
  }
  return true;
}

static void close_swarm(Swarm *swarm) {
  EACH(slot, swarm->slots)
    bot_free(&slot->bot);
  ARRAY_FREE(swarm->slots);
  socket_set_free(swarm->sockets);
  for (size_t i = 0; i < LENGTH_OF(STOP_SIGNALS); i++) {
    uv_close((uv_handle_t *)&swarm->signals[i], NULL);
    signal_ignore(STOP_SIGNALS[i]); // the figures are still to be printed
  }
  uv_run(&swarm->loop, UV_RUN_DEFAULT);
  uv_loop_close(&swarm->loop);
}

bool swarm_run(const SwarmPlan *plan, SwarmResult *result, Error *error) {
  *result = (SwarmResult){0};
  Swarm swarm = {.plan = plan, .stats = &result->stats};
  if (!open_swarm(&swarm, error))
    return false;
  bool joined = allow_descriptors(plan->count, error) && join_all(&swarm, error);
  if (joined)
    play(&swarm, result);
  close_swarm(&swarm);
  return joined;
}

void swarm_result_free(SwarmResult *result) {
  ARRAY_FREE(result->stats.joins);
  ARRAY_FREE(result->stats.one_tick);
  ARRAY_FREE(result->stats.others);
}
