#include "server/cli/bots/swarm.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "client/lib/clock.h"
#include "proto/base/buffer.h"
#include "proto/base/hash.h"
#include "proto/base/signals.h"

enum {
  JOINING_AT_ONCE = 50,
  SPARE_DESCRIPTORS = 16,
  // poll() costs as much as there are bots, so let a few answers gather between calls.
  ROUND_US_PER_BOT = 2,
  GRACE_US = 5000000, // for the last commands to be answered
};

typedef struct Swarm {
  const SwarmPlan *plan;
  Tally *tally;
  ARRAY(Bot) bots;
  ARRAY(struct pollfd) sockets; // the signals', then one for each bot
  ARRAY(int64_t) due;           // when each bot's client wants polling in any case
  bool may_act;
  bool interrupted;
} Swarm;

static void attend(Swarm *swarm, uint32_t index) {
  Bot *bot = &swarm->bots.items[index];
  bot_attend(bot, swarm->may_act, swarm->tally);
  TroupeWait wait = troupe_waiting_for(bot->client);
  swarm->sockets.items[index + 1] = (struct pollfd){.fd = wait.descriptor, .events = wait.events};
  swarm->due.items[index] = wait.timeout_ms < 0 ? INT64_MAX : clock_us() + wait.timeout_ms * INT64_C(1000);
}

static int64_t due_of(const Swarm *swarm, uint32_t index) {
  return LESSER(swarm->due.items[index], swarm->may_act ? swarm->bots.items[index].acts_at : INT64_MAX);
}

static void run_round(Swarm *swarm, int64_t deadline) {
  int64_t start = clock_us();
  for (uint32_t i = 0; i < swarm->bots.count; i++)
    deadline = LESSER(deadline, due_of(swarm, i));
  poll(swarm->sockets.items, swarm->sockets.count, (int)(GREATER(deadline - start + 999, 0) / 1000));
  if (swarm->sockets.items[0].revents)
    swarm->interrupted = signals_next(swarm->sockets.items[0].fd);
  int64_t now = clock_us();
  for (uint32_t i = 0; i < swarm->bots.count; i++)
    if (swarm->sockets.items[i + 1].revents || due_of(swarm, i) <= now)
      attend(swarm, i);
  usleep((useconds_t)GREATER(start + swarm->bots.count * ROUND_US_PER_BOT - clock_us(), 0));
}

static void add_bot(Swarm *swarm) {
  const SwarmPlan *plan = swarm->plan;
  uint32_t index = swarm->bots.count;
  Buffer name = {0};
  buffer_format(&name, "%s%u", plan->prefix, index + 1);
  ARRAY_RESIZE(swarm->bots, index + 1);
  ARRAY_RESIZE(swarm->due, index + 1);
  ARRAY_RESIZE(swarm->sockets, index + 2);
  bot_start(&swarm->bots.items[index],
            &(TroupeOptions){.link = plan->link, .name = name.data, .events_only = !plan->mirrors},
            hash_combine((uint64_t)plan->seed, index), plan->pause_ms * 1000);
  buffer_free(&name);
  attend(swarm, index);
}

static bool join_all(Swarm *swarm, Error *error) {
  const Tally *tally = swarm->tally;
  while (tally->joins.count < swarm->plan->count && !tally->ended && !swarm->interrupted)
    if (swarm->bots.count < swarm->plan->count && swarm->bots.count - tally->joins.count < JOINING_AT_ONCE)
      add_bot(swarm);
    else
      run_round(swarm, clock_us() + GRACE_US);
  return tally->joins.count == swarm->plan->count ||
         error_set(error, tally->ended ? tally->problem.status : STATUS_FAILED, "%u of the bots joined: %s",
                   tally->joins.count, tally->ended ? tally->problem.message : "interrupted");
}

// Adds (1) or takes off (-1) the totals so far.
static void meter(const Swarm *swarm, SwarmResult *result, int sign) {
  result->seconds += sign * (double)clock_us() / 1e6;
  result->cpu_seconds += sign * (double)clock() / CLOCKS_PER_SEC;
  EACH(bot, swarm->bots) {
    result->bytes_received += (uint64_t)sign * troupe_status(bot->client)->bytes_received;
    result->bytes_sent += (uint64_t)sign * troupe_status(bot->client)->bytes_sent;
  }
}

static uint32_t count_waiting(const Swarm *swarm) {
  uint32_t count = 0;
  EACH(bot, swarm->bots)
    count += bot->timed != NULL;
  return count;
}

static void play(Swarm *swarm, SwarmResult *result) {
  int64_t start = clock_us();
  for (uint32_t i = 0; i < swarm->bots.count; i++) // spread out, not all at the first tick
    swarm->bots.items[i].acts_at = start + swarm->plan->pause_ms * 1000 * i / swarm->bots.count;
  int64_t end = start + swarm->plan->seconds * 1000000;
  meter(swarm, result, -1);
  swarm->may_act = true;
  while (clock_us() < end && !swarm->interrupted && swarm->tally->ended < swarm->bots.count)
    run_round(swarm, end);
  swarm->may_act = swarm->interrupted = false;
  meter(swarm, result, 1);
  end = clock_us() + GRACE_US;
  while ((result->unanswered = count_waiting(swarm)) && clock_us() < end && !swarm->interrupted)
    run_round(swarm, end);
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
  Swarm swarm = {.plan = plan, .tally = &result->tally};
  ARRAY_PUSH(swarm.sockets, (struct pollfd){.fd = signals, .events = POLLIN});
  bool joined = allow_descriptors(plan->count, error) && join_all(&swarm, error);
  if (joined)
    play(&swarm, result);
  EACH(bot, swarm.bots)
    bot_free(bot);
  ARRAY_FREE(swarm.bots);
  ARRAY_FREE(swarm.sockets);
  ARRAY_FREE(swarm.due);
  close(signals);
  return joined;
}

void swarm_result_free(SwarmResult *result) {
  ARRAY_FREE(result->tally.joins);
  ARRAY_FREE(result->tally.one_tick);
  ARRAY_FREE(result->tally.others);
}
