#include "server/cli/bots/swarm.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "client/lib/clock.h"
#include "proto/base/buffer.h"
#include "proto/base/hash.h"
#include "proto/base/signals.h"

enum {
  JOINING_AT_ONCE = 50,
  SPARE_DESCRIPTORS = 16,
  MOST_READY = 512,
  // The loop sleeps this long and does not block on the sockets, because waking it would cost the server time
  // on each write. Measured latencies are up to this much too long.
  SLEEP_US = 2000,
  SIGNALS = INT32_MAX, // in place of a bot's number
  GRACE_US = 5000000,  // for the last commands to be answered
};

typedef struct BotSlot {
  Bot bot;
  TroupeWait watched; // as epoll knows it
  int64_t due;        // when its client wants polling in any case
} BotSlot;

typedef struct Swarm {
  const SwarmPlan *plan;
  BotStats *stats;
  int epoll;
  int signals;
  ARRAY(BotSlot) slots;
  bool may_act;
  bool interrupted;
} Swarm;

// Closing a socket takes it out of the epoll, and the next one may get the same number.
static void watch(const Swarm *swarm, int descriptor, short events, uint32_t index) {
  struct epoll_event event = {.events = events & POLLOUT ? EPOLLIN | EPOLLOUT : EPOLLIN, .data.u32 = index};
  if (descriptor >= 0 && epoll_ctl(swarm->epoll, EPOLL_CTL_MOD, descriptor, &event) != 0)
    epoll_ctl(swarm->epoll, EPOLL_CTL_ADD, descriptor, &event);
}

static void poll_bot(Swarm *swarm, uint32_t index) {
  BotSlot *slot = &swarm->slots.items[index];
  bool was_online = troupe_status(slot->bot.client)->connection == TROUPE_ONLINE;
  bot_poll(&slot->bot, swarm->may_act, swarm->stats);
  TroupeWait wait = troupe_waiting_for(slot->bot.client);
  if (!was_online || wait.descriptor != slot->watched.descriptor || wait.events != slot->watched.events)
    watch(swarm, wait.descriptor, wait.events, index);
  slot->watched = wait;
  slot->due = wait.timeout_ms < 0 ? INT64_MAX : clock_us() + wait.timeout_ms * INT64_C(1000);
}

static void run_round(Swarm *swarm) {
  struct epoll_event ready[MOST_READY];
  int count = epoll_wait(swarm->epoll, ready, MOST_READY, 0);
  for (int i = 0; i < count; i++)
    if (ready[i].data.u32 == SIGNALS)
      swarm->interrupted = signals_next(swarm->signals);
    else
      poll_bot(swarm, ready[i].data.u32);
  int64_t now = clock_us();
  for (uint32_t i = 0; i < swarm->slots.count; i++)
    if (swarm->slots.items[i].due <= now || (swarm->may_act && swarm->slots.items[i].bot.acts_at <= now))
      poll_bot(swarm, i);
  if (count < MOST_READY)
    usleep(SLEEP_US);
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
  result->cpu_seconds += sign * (double)clock() / CLOCKS_PER_SEC;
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
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = GREATER(limit.rlim_cur, (rlim_t)count + SPARE_DESCRIPTORS);
  return setrlimit(RLIMIT_NOFILE, &limit) == 0 ||
         error_set(error, STATUS_FAILED, "each bot needs a socket, and this process may open only %llu files",
                   (unsigned long long)limit.rlim_max);
}

bool swarm_run(const SwarmPlan *plan, SwarmResult *result, Error *error) {
  *result = (SwarmResult){0};
  int signals = signals_catch((const int[]){SIGINT, SIGTERM, 0}, error);
  if (signals < 0)
    return false;
  Swarm swarm = {.plan = plan, .stats = &result->stats, .epoll = epoll_create1(0), .signals = signals};
  watch(&swarm, signals, POLLIN, SIGNALS);
  bool joined =
      (swarm.epoll >= 0 || error_set(error, STATUS_FAILED, "cannot wait on sockets: %s", strerror(errno))) &&
      allow_descriptors(plan->count, error) && join_all(&swarm, error);
  if (joined)
    play(&swarm, result);
  EACH(slot, swarm.slots)
    bot_free(&slot->bot);
  ARRAY_FREE(swarm.slots);
  close(swarm.epoll);
  close(signals);
  return joined;
}

void swarm_result_free(SwarmResult *result) {
  ARRAY_FREE(result->stats.joins);
  ARRAY_FREE(result->stats.one_tick);
  ARRAY_FREE(result->stats.others);
}
