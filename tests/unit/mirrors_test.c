// Real clients play on the real `troupe serve`, and note what they hold at every tick. Afterwards that is
// compared with their views as worked out from the recording.
#include "tests/support/test.h"

#include <stdio.h>

#include "client/lib/internal.h"
#include "proto/base/file.h"
#include "server/record/read/replay.h"
#include "tests/support/bad_network.h"
#include "tests/support/stage.h"
#include "tests/support/true_view.h"

enum { COMMANDS = 80 };

typedef struct Sighting {
  Tick tick;
  uint64_t view;
  bool unbroken; // no tick was skipped since the sighting before
} Sighting;

typedef struct Guest {
  const char *name; // NULL for a spectator or the host
  SeenBy reach;
  bool websocket;
  TroupeClient *client;
  ARRAY(Sighting) sightings;
  int sent;
  int acknowledged;
  int carried_out;
} Guest;

static void join(Guest *guest, const Stage *stage, uint16_t port) {
  ServerLink link = guest->reach == SEEN_BY_HOST ? stage->host_link
                    : guest->name                ? stage->link
                                                 : stage->spectator_link;
  link.port = port;
  link.websocket = guest->websocket;
  Buffer text = {0};
  link_format(&text, &link);
  guest->client = troupe_connect(&(TroupeOptions){.link = text.data, .name = guest->name});
  buffer_free(&text);
}

static void poll_guest(Guest *guest) {
  for (const TroupeEvent *event; (event = troupe_poll(guest->client));) {
    if (event->type == TROUPE_ENDED)
      fail_msg("%s", event->text);
    if (event->type == TROUPE_SNAPSHOT || event->type == TROUPE_DELTA)
      ARRAY_PUSH(guest->sightings,
                 (Sighting){troupe_status(guest->client)->tick, mirrored_view(&guest->client->mirror),
                            event->type == TROUPE_DELTA});
    guest->acknowledged += event->type == TROUPE_ACK;
    guest->carried_out += event->type == TROUPE_ACK && event->ok;
  }
}

static void poll_all(const Stage *stage, Guest *guests, size_t count) {
  assert_true(time(NULL) < stage->deadline);
  for (size_t i = 0; i < count; i++)
    poll_guest(&guests[i]);
  nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void send_command(Guest *guest, const char *text) {
  troupe_command(guest->client, text);
  guest->sent++;
}

static bool all_acknowledged(const Guest *guests, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (guests[i].acknowledged < guests[i].sent || !guests[i].sightings.count)
      return false;
  return true;
}

// Returns how many ticks were compared.
static int check_sightings(const Guest *guest, Replay *replay) {
  int compared = 0;
  for (uint32_t i = 0; i < guest->sightings.count; i++) {
    const Sighting *sighting = &guest->sightings.items[i];
    bool lasts = i + 1 < guest->sightings.count && sighting[1].unbroken;
    for (Tick tick = sighting->tick; tick < (lasts ? sighting[1].tick : sighting->tick + 1);
         tick++, compared++) {
      bool follows = replay->frame.state && replay->frame.tick + 1 == tick;
      assert_true(follows ? replay_skip(replay, &(Error){0}) : replay_seek(replay, tick, &(Error){0}));
      if (sighting->view != true_view(replay->frame.state, guest->reach, guest->name, 0))
        fail_msg("at tick %d, the mirror of %s (reach %d) is not its view", tick, guest->name, guest->reach);
    }
  }
  return compared;
}

static void finish(Stage *stage, Guest *guests, size_t count,
                   void (*check_end)(const State *, const Guest *)) {
  for (size_t i = 0; i < count; i++)
    troupe_close(guests[i].client);
  stage_stop(stage);
  Recording recording;
  assert_true(recording_open(stage->db, ACCESS_READ, LATEST_SESSION, &recording, &(Error){0}));
  Replay *replay = replay_new(&recording);
  for (size_t i = 0; i < count; i++) {
    assert_int_equal(guests[i].acknowledged, guests[i].sent);
    assert_true(check_sightings(&guests[i], replay) > 20);
    assert_true(replay_seek(replay, recording.last, &(Error){0}));
    check_end(replay->frame.state, &guests[i]);
    ARRAY_FREE(guests[i].sightings);
  }
  replay_free(replay);
  database_close(recording.database);
  stage_remove(stage);
}

static void check_remembers(const State *state, const Guest *guest) {
  const Record *record = guest->name ? state_record(state, state_find(state, guest->name)) : NULL;
  if (record)
    assert_true(record_pairs(state, record, kind_field(record->kind, "memories.knows"))->count > 0);
}

static void two_visitors_of_the_tower_hold_exactly_their_views(void **unused) {
  Stage stage = stage_new();
  stage_start(&stage, TROUPE_SOURCE_DIR "/worlds/tower", false);
  Guest guests[] = {{"ann", SEEN_BY_SELF}, {"bob", SEEN_BY_SELF}, {NULL, SEEN_BY_HOST}, {NULL, SEEN_BY_ALL}};
  for (size_t i = 0; i < LENGTH_OF(guests); i++)
    join(&guests[i], &stage, stage.link.port);
  while (!all_acknowledged(guests, LENGTH_OF(guests)))
    poll_all(&stage, guests, LENGTH_OF(guests));
  send_command(&guests[2], "set ann.memories.knows += the_plan");
  send_command(&guests[2], "set bob.memories.knows += the_signal");
  send_command(&guests[2], "speed 40");
  static const char *const WALK[] = {"go to security", "go to lobby", "go to first floor", "press button",
                                     "wait",           "go in",       "go to lobby"};
  for (size_t i = 0; i < 4 * LENGTH_OF(WALK); i++) {
    send_command(&guests[0], WALK[i % LENGTH_OF(WALK)]);
    send_command(&guests[1], WALK[(i + 2) % LENGTH_OF(WALK)]);
  }
  while (!all_acknowledged(guests, LENGTH_OF(guests)))
    poll_all(&stage, guests, LENGTH_OF(guests));
  finish(&stage, guests, LENGTH_OF(guests), check_remembers);
}

static const char MEADOW[] =
    "world: {player: {kind: walker, pos: [10, 10]}, fields: {rung: int}}\n"
    "map: {size: [24, 24]}\n"
    "kinds:\n"
    "  water: {}\n"
    "  beast: {speed: 10, roam: {}, fields: {fat: int, chases: beast}}\n"
    "  walker:\n"
    "    {speed: 20, sight: 6, fields: {memories: {rung: int}}}\n"
    "entities: {pond: {kind: water, pos: [12, 12]}}\n"
    "actions: {ring: {by: walker, effects: memories.rung += 1, verbs: [ring]}}\n"
    "rules:\n"
    "  breed: {for: world, every: 2 ticks, when: count(beast) < 30, effects: spawn beast near pond}\n"
    "  graze:\n"
    "    for: beast\n"
    "    every: 5 ticks\n"
    "    effects: [fat += random(9), hidden = random(5) = 0, chases = nearest(beast)]\n"
    "  burst: {for: beast, when: fat > 50, effects: remove self}\n";

static void check_rang_once_each(const State *state, const Guest *guest) {
  Entity entity = guest->name ? state_find(state, guest->name) : WORLD_ENTITY;
  const Field *rung = kind_field(state_record(state, entity)->kind, guest->name ? "memories.rung" : "rung");
  if (guest->sent)
    assert_int_equal(state_get(state, entity, rung, 0), COMMANDS);
}

static void play_through_bad_network(uint64_t seed, bool tls) {
  Stage stage = stage_new();
  char world[64];
  snprintf(world, sizeof world, "%s/meadow.yaml", stage.folder);
  assert_true(file_write(world, MEADOW, strlen(MEADOW), &(Error){0}));
  stage_start(&stage, world, tls);
  BadNetwork network = bad_network_open(stage.link.port, seed);
  Guest guests[] = {{NULL, SEEN_BY_HOST}, {"ann", SEEN_BY_SELF}, {"bob", SEEN_BY_SELF}, {NULL, SEEN_BY_ALL}};
  for (size_t i = 0; i < LENGTH_OF(guests); i++) {
    guests[i].websocket = (i + seed) % 2;
    join(&guests[i], &stage, network.port);
  }
  send_command(&guests[0], "speed 4");
  static const char *const WAYS[] = {"north", "south", "east", "west"};
  for (int round = 0; round < COMMANDS || !all_acknowledged(guests, LENGTH_OF(guests));) {
    // A client gives up if its first connection fails.
    network.calm = round == COMMANDS || (round == 0 && !all_acknowledged(guests, LENGTH_OF(guests)));
    if (!network.calm && random_below(&network.random, 20) == 0) {
      send_command(&guests[0], "set world.rung += 1");
      for (int i = 1; i <= 2; i++) {
        send_command(&guests[i], "ring");
        send_command(&guests[i], WAYS[random_below(&network.random, LENGTH_OF(WAYS))]);
      }
      round++;
    }
    bad_network_pump(&network);
    poll_all(&stage, guests, LENGTH_OF(guests));
  }
  assert_true(network.drops > 0);
  assert_int_equal(guests[0].carried_out, guests[0].sent);
  bad_network_close(&network);
  finish(&stage, guests, LENGTH_OF(guests), check_rang_once_each);
}

static void stalls_drops_and_split_packets_spoil_no_mirror_and_repeat_no_command(void **unused) {
  uint64_t seeds = getenv("TROUPE_SOAK") ? 30 : 2;
  for (uint64_t seed = 1; seed <= seeds; seed++)
    play_through_bad_network(seed, seed % 2 == 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_visitors_of_the_tower_hold_exactly_their_views),
      cmocka_unit_test(stalls_drops_and_split_packets_spoil_no_mirror_and_repeat_no_command),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
