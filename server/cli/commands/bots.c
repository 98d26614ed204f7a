#include <stdio.h>

#include "proto/base/program.h"
#include "proto/model/show.h"
#include "server/cli/bots/swarm.h"

enum { MAX_BOTS = 50000, MAX_SECONDS = 86400, MAX_PAUSE_MS = 3600000 };

static const struct {
  const char *name;
  uint32_t percent;
} PERCENTILES[] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};

typedef struct Series {
  const char *key;
  const char *label;
  Latencies *latencies;
} Series;

static int compare_latencies(const void *one, const void *other) {
  return COMPARE(*(const uint32_t *)one, *(const uint32_t *)other);
}

// By nearest rank. They are sorted, and there is at least one.
static double percentile_ms(const Latencies *latencies, uint32_t percent) {
  uint64_t rank = ((uint64_t)latencies->count * percent + 99) / 100;
  return latencies->items[rank - 1] / 1000.0;
}

static double per_bot_second(const SwarmResult *result, uint64_t bytes) {
  return (double)bytes / result->stats.joins.count / result->seconds;
}

static uint32_t commands_of(const BotStats *stats) {
  return stats->one_tick.count + stats->others.count;
}

static void print_json(const SwarmResult *result, const Series *series) {
  const BotStats *stats = &result->stats;
  json_t *report =
      json_pack("{sisfsisisisisisfsfsf}", "bots", stats->joins.count, "seconds", result->seconds, "commands",
                commands_of(stats), "refused", stats->refused, "unanswered", result->unanswered,
                "reconnections", stats->reconnections, "lost", stats->ended, "received_per_bot_second",
                per_bot_second(result, result->bytes_received), "sent_per_bot_second",
                per_bot_second(result, result->bytes_sent), "cpu_seconds", result->cpu_seconds);
  for (; series->key; series++) {
    json_t *figures = json_pack("{si}", "count", series->latencies->count);
    for (size_t i = 0; series->latencies->count && i < LENGTH_OF(PERCENTILES); i++)
      json_object_set_new(figures, PERCENTILES[i].name,
                          json_real(percentile_ms(series->latencies, PERCENTILES[i].percent)));
    json_object_set_new(report, series->key, figures);
  }
  json_print_line(report);
}

static void print_table(const SwarmResult *result, const Series *series) {
  const BotStats *stats = &result->stats;
  printf("%u bots played for %.1f s: %u commands, %u refused, %u unanswered, %u reconnections.\n\n",
         stats->joins.count, result->seconds, commands_of(stats), stats->refused, result->unanswered,
         stats->reconnections);
  printf("%-20s%8s", "latency in ms", "count");
  for (size_t i = 0; i < LENGTH_OF(PERCENTILES); i++)
    printf("%9s", PERCENTILES[i].name);
  for (; series->key; series++) {
    printf("\n%-20s%8u", series->label, series->latencies->count);
    for (size_t i = 0; series->latencies->count && i < LENGTH_OF(PERCENTILES); i++)
      printf("%9.1f", percentile_ms(series->latencies, PERCENTILES[i].percent));
  }
  printf("\n\nEach bot received %.0f and sent %.0f bytes a second. Together they used %.0f%% of a core.\n",
         per_bot_second(result, result->bytes_received), per_bot_second(result, result->bytes_sent),
         100 * result->cpu_seconds / result->seconds);
}

static bool report(SwarmResult *result, bool json, Error *error) {
  BotStats *stats = &result->stats;
  const Series series[] = {{"join_ms", "joining", &stats->joins},
                           {"one_tick_ms", "one-tick commands", &stats->one_tick},
                           {"other_ms", "other commands", &stats->others},
                           {0}};
  for (const Series *one = series; one->key; one++)
    ARRAY_SORT(*one->latencies, compare_latencies);
  (json ? print_json : print_table)(result, series);
  return !stats->ended || error_set(error, STATUS_FAILED, "%u of the bots were lost: %s", stats->ended,
                                    stats->problem.message);
}

static bool run_bots(const Invocation *invocation, Error *error) {
  SwarmPlan plan = {.link = invocation->arguments.items[0],
                    .prefix = option_text(invocation, "name", "bot"),
                    .count = 10,
                    .seconds = 10,
                    .pause_ms = 1000,
                    .seed = 1,
                    .mirrors = option_given(invocation, "mirror")};
  if (!option_number(invocation, "count", 1, MAX_BOTS, &plan.count, error) ||
      !option_number(invocation, "seconds", 1, MAX_SECONDS, &plan.seconds, error) ||
      !option_number(invocation, "pause", 0, MAX_PAUSE_MS, &plan.pause_ms, error) ||
      !option_number(invocation, "seed", 0, INT64_MAX, &plan.seed, error))
    return false;
  SwarmResult result;
  bool done = swarm_run(&plan, &result, error) && report(&result, invocation->json, error);
  swarm_result_free(&result);
  return done;
}

const Program bots_program = {
    .name = "troupe bots",
    .arguments = "URL",
    .summary = "Connects real clients that play at random, and reports latency and traffic.",
    .example = "troupe bots troupe://127.0.0.1:7420 --count 200",
    .options =
        (const Option[]){{"count", "N", "how many (default: 10)"},
                         {"seconds", "N", "how long they play once all have joined (default: 10)"},
                         {"pause", "MS", "how long each waits between commands, on average (default: 1000)"},
                         {"name", "PREFIX", "what they are called, before their number (default: bot)"},
                         {"seed", "N", "the seed of their choices (default: 1)"},
                         {"mirror", NULL, "have each keep and check a mirror of what it sees"},
                         {0}},
    .run = run_bots,
};
