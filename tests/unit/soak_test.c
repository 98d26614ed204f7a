// Long sessions, recorded and mirrored, with players who come and go. Memory and keyframes must level off.
// With TROUPE_SOAK each runs for two game days.
#include "tests/support/test.h"

#include "proto/wire/recorded.h"
#include "server/record/recorder.h"
#include "server/session/save.h"
#include "tests/support/machine.h"
#include "tests/support/playing.h"
#include "tests/support/worlds.h"

enum { MINUTE = 60 * TICKS_PER_SECOND, HOUR = 60 * MINUTE, SAMPLES = 40 };

// Texts are overwritten, and entities come and go under cooldowns and timers that never run out.
static const char FAIR[] =
    "world: {player: {kind: guest, at: square}}\n"
    "kinds:\n"
    "  room: {}\n"
    "  guest: {fields: {diary: text}}\n"
    "  crier: {fields: {news: text, greeted: int}}\n"
    "  passer: {fields: {waved_at: bool}}\n"
    "entities: {square: {kind: room}, crier: {kind: crier, count: 5, at: square}}\n"
    "actions:\n"
    "  write: {by: guest, verbs: [write], effects: 'diary = \"It is $world.tick.\"'}\n"
    "  wave: {by: crier, with: {whom: passer}, effects: whom.waved_at = true}\n"
    "goals:\n"
    "  be_polite: {for: crier, with: {whom: passer}, do: wave, cooldown: 1000h}\n"
    "rules:\n"
    "  cry: {for: crier, every: 1s, effects: 'news = \"$self says that it is $world.tick, and "
    "$(random(9999)) is the word.\"'}\n"
    "  arrive: {for: world, every: 1s, effects: 'spawn passer in square with title = \"passer of "
    "$world.tick\"'}\n"
    "  depart: {for: passer, every: 3s, effects: remove self}\n"
    "  grow_old: {for: passer, every: 1000h, effects: remove self}\n"
    "  greet: {for: crier, with: {p: passer}, when: p.at = self.at, cooldown: 1000h, effects: greeted += 1}\n"
    "  nod: {for: crier, with: {p: passer}, when: p.at = self.at, fire: once, effects: greeted += 1}\n";

typedef struct Soak {
  Session *session;
  Recorder *recorder;
  Crowd crowd;
  StatePacker *packer;
  Buffer delta;
  State *mirror; // as a client keeps one
} Soak;

typedef struct Sizes {
  size_t heap;
  size_t keyframe;
} Sizes;

static void mirror_tick(Soak *soak, const Frame *frame) {
  buffer_truncate(&soak->delta, 0);
  if (!pack_changes(soak->packer, &soak->delta, frame->state, 0))
    return;
  msgpack_unpacked value;
  state_settle(soak->mirror);
  assert_true(unpack(soak->delta.data, soak->delta.size, &value, &(Error){0}));
  assert_true(unpack_state(&value.data, soak->mirror, &(Error){0}));
  assert_true(soak->mirror->hash == frame->state->hash);
  msgpack_unpacked_destroy(&value);
}

// The players act about once in six seconds.
static void play(Soak *soak, Tick ticks) {
  for (Tick tick = 0; tick < ticks; tick++) {
    soak->crowd.commands.count = 0;
    if (tick % 10 == 1)
      crowd_decide(&soak->crowd, soak->session);
    Frame frame = session_tick(soak->session, soak->crowd.commands.items, soak->crowd.commands.count);
    assert_true(recorder_add(soak->recorder, soak->session, soak->crowd.commands.items,
                             soak->crowd.commands.count, &(Error){0}));
    recorder_save_if_due(soak->recorder, soak->session);
    mirror_tick(soak, &frame);
  }
}

static size_t keyframe_bytes(const Session *session) {
  SavedSession saved = session_save_whole(session);
  size_t size = saved_session_size(&saved);
  saved_session_free(&saved);
  return size;
}

// Buffers fill and empty, so the least of several samples says what is kept for good.
static Sizes least_sizes(Soak *soak, Tick ticks) {
  Sizes least = {SIZE_MAX, SIZE_MAX};
  for (int sample = 0; sample < SAMPLES; sample++) {
    play(soak, ticks / SAMPLES);
    assert_true(recorder_flush(soak->recorder, &(Error){0}));
    Sizes now = {heap_bytes(), keyframe_bytes(soak->session)};
    least = (Sizes){LESSER(least.heap, now.heap), LESSER(least.keyframe, now.keyframe)};
  }
  return least;
}

static void check_levels_off(World *world, Tick quick_ticks) {
  enum { HEAP_SLACK = 512 << 10, KEYFRAME_SLACK = 2 << 10 };
  Tick third = (getenv("TROUPE_SOAK") ? 48 * HOUR : quick_ticks) / 3;
  char folder[] = "/tmp/troupe-soak-XXXXXX";
  assert_non_null(mkdtemp(folder));
  char path[64];
  snprintf(path, sizeof path, "%s/soak.db", folder);
  Soak soak = {session_new(world, 1, 1), .crowd.random = {7}, .packer = state_packer_new(),
               .mirror = state_new(world->schema)};
  soak.recorder = recorder_begin(path, soak.session, NULL, &(Error){0});
  recorder_keep(soak.recorder, 10 * MINUTE);
  play(&soak, third);
  Sizes early = least_sizes(&soak, third);
  Sizes late = least_sizes(&soak, third);
  print_message("heap %zu, then %zu bytes; keyframe %zu, then %zu bytes\n", early.heap, late.heap,
                early.keyframe, late.keyframe);
  assert_in_range(late.heap, 0, early.heap + HEAP_SLACK);
  assert_in_range(late.keyframe, 0, early.keyframe + early.keyframe / 10 + KEYFRAME_SLACK);
  assert_true(recorder_close(soak.recorder, soak.session, &(Error){0}));
  state_free(soak.mirror);
  state_packer_free(soak.packer);
  buffer_free(&soak.delta);
  crowd_free(&soak.crowd);
  session_free(soak.session);
  world_free(world);
  folder_remove(folder);
}

static void the_tower_levels_off(void **unused) {
  check_levels_off(sample_world("tower"), 6 * HOUR);
}

static void the_factory_levels_off(void **unused) {
  check_levels_off(sample_world("factory"), 3 * HOUR);
}

static void the_village_levels_off(void **unused) {
  check_levels_off(sample_world("village"), HOUR);
}

static void texts_cooldowns_and_timers_level_off(void **unused) {
  check_levels_off(world_from_text(FAIR), 3 * HOUR);
}

// Each is a record, a name and a seat, and no longer has a view.
static void a_departed_player_takes_little_memory(void **unused) {
  enum { PLAYERS = 2000, MOST_BYTES = 1500 };
  World *world = sample_world("tower");
  Session *session = session_new(world, 1, 1);
  size_t before = 0;
  for (int i = 0; i < 2 * PLAYERS; i++) {
    char name[16];
    snprintf(name, sizeof name, "guest%d", i);
    session_command(session, name, "join");
    session_command(session, name, "leave");
    before = i == PLAYERS ? heap_bytes() : before;
  }
  assert_in_range(heap_bytes(), 0, before + (size_t)PLAYERS * MOST_BYTES);
  session_free(session);
  world_free(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_tower_levels_off),
      cmocka_unit_test(the_factory_levels_off),
      cmocka_unit_test(the_village_levels_off),
      cmocka_unit_test(texts_cooldowns_and_timers_level_off),
      cmocka_unit_test(a_departed_player_takes_little_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
