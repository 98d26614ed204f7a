#include "server/cli/bots/bot.h"

#include "client/lib/clock.h"
#include "proto/base/hash.h"

enum {
  PICKS_PER_ASKING = 4,
  ONE_TICK_PERCENT = 20,
  WALK_PERCENT = 65, // on a map
};

static uint64_t draw(Bot *bot, uint64_t bound) {
  return hash_number(++bot->random) % bound;
}

void bot_start(Bot *bot, const TroupeOptions *options, uint64_t seed, int64_t pause_us) {
  *bot = (Bot){.random = seed, .pause_us = pause_us, .acts_at = INT64_MAX, .since = clock_us()};
  bot->client = troupe_connect(options);
}

static void rest(Bot *bot, Latencies *latencies) {
  int64_t now = clock_us();
  ARRAY_PUSH(*latencies, (uint32_t)LESSER(now - bot->since, UINT32_MAX));
  bot->acts_at = now + (int64_t)draw(bot, 2 * (uint64_t)bot->pause_us + 1);
  bot->timed = NULL;
}

static void send_command(Bot *bot, const char *command, Latencies *timed) {
  troupe_command(bot->client, command);
  bot->since = clock_us();
  bot->timed = timed;
}

static void pick_suggestion(Bot *bot, BotStats *stats) {
  bot->picks_left--;
  send_command(bot, bot->possible.count ? bot->possible.items[draw(bot, bot->possible.count)] : "wait",
               &stats->others);
}

static void act(Bot *bot, BotStats *stats) {
  static const char *const COMPASS[] = {"north", "northeast", "east", "southeast",
                                        "south", "southwest", "west", "northwest"};
  int32_t width;
  int32_t height;
  uint64_t roll = draw(bot, 100);
  bot->acts_at = INT64_MAX;
  if (roll < ONE_TICK_PERCENT)
    send_command(bot, "inventory", &stats->one_tick);
  else if (roll < ONE_TICK_PERCENT + WALK_PERCENT && troupe_map_size(bot->client, &width, &height))
    send_command(bot, COMPASS[draw(bot, LENGTH_OF(COMPASS))], &stats->others);
  else if (bot->picks_left)
    pick_suggestion(bot, stats);
  else
    troupe_ask_suggestions(bot->client);
}

// Keeps only as many as it will use, since thousands of bots share one process.
static void learn(Bot *bot, const TroupeEvent *event) {
  arena_reset(&bot->arena);
  bot->possible.count = 0;
  size_t count = troupe_event_count(event, "");
  for (int i = 0; count && i < PICKS_PER_ASKING; i++) {
    const char *index = arena_format(&bot->arena, "%zu", (size_t)draw(bot, count));
    ARRAY_PUSH(bot->possible, arena_string(&bot->arena, troupe_event_string(event, index)));
  }
  bot->picks_left = PICKS_PER_ASKING;
}

static void on_event(Bot *bot, const TroupeEvent *event, bool may_act, BotStats *stats) {
  if (event->type == TROUPE_JOINED && !bot->joined) {
    bot->joined = true;
    rest(bot, &stats->joins);
  } else if (event->type == TROUPE_ACK) {
    stats->refused += !event->ok;
    bot->picks_left *= event->ok;
    rest(bot, bot->timed);
  } else if (event->type == TROUPE_SUGGESTIONS && may_act) {
    learn(bot, event);
    pick_suggestion(bot, stats);
  } else if (event->type == TROUPE_CHOICES) {
    bot->picks_left = 0;
  } else if (event->type == TROUPE_DROPPED) {
    stats->reconnections++;
  } else if (event->type == TROUPE_ENDED) {
    if (!stats->ended++)
      error_set(&stats->problem, troupe_status(bot->client)->refused ? STATUS_BAD_INPUT : STATUS_FAILED, "%s",
                event->text);
    bot->acts_at = INT64_MAX;
    bot->timed = NULL;
  }
}

void bot_poll(Bot *bot, bool may_act, BotStats *stats) {
  if (may_act && clock_us() >= bot->acts_at)
    act(bot, stats);
  for (const TroupeEvent *event; (event = troupe_poll(bot->client));)
    on_event(bot, event, may_act, stats);
}

void bot_free(Bot *bot) {
  troupe_close(bot->client);
  ARRAY_FREE(bot->possible);
  arena_free(&bot->arena);
}
