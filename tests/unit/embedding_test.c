// The library as a guest in a game's process: its hooks, and what it leaves alone.
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <uv.h>

#include "tests/support/games.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

// What other libraries had allocated for an abandoned session is lost with it.
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/lsan_interface.h>
#define ALLOW_LEAKS() __lsan_disable()
#define FORBID_LEAKS() __lsan_enable()
#else
#define ALLOW_LEAKS()
#define FORBID_LEAKS()
#endif

static const char WORLD[] = "world: {player: {kind: guest, at: hall}}\n"
                            "kinds: {room: {}, guest: {}, cat: {fields: {naps: int, warmth: number}}}\n"
                            "entities: {hall: {kind: room}, tom: {kind: cat, at: hall, count: 300}}\n"
                            "actions: {nap: {by: cat, effects: naps += 1 + random(2)}}\n"
                            "goals: {rest: {for: cat, do: nap}}\n";

// Each block lies behind a header, so that one which reaches another allocator's `free` is a crash. All are
// linked, so that those of an abandoned session are no leak to the sanitizer.
typedef struct Header {
  struct Header *before;
  struct Header *after;
} Header;

typedef struct Tally {
  uv_mutex_t lock;
  Header all;
  int64_t blocks;
  int64_t calls;
  int64_t failing_call; // or 0
  int retries;
  atomic_int threads;
  char last_line[256];
} Tally;

static void *counted_reallocate(void *context, void *memory, size_t size) {
  Tally *tally = context;
  uv_mutex_lock(&tally->lock);
  bool fails = size && ++tally->calls == tally->failing_call;
  Header *header = memory && !fails ? (Header *)memory - 1 : NULL;
  if (header) {
    header->before->after = header->after;
    header->after->before = header->before;
    tally->blocks--;
  }
  if (!size)
    free_foreign(header);
  header = size && !fails ? realloc(header, sizeof(Header) + size) : NULL;
  if (header) {
    *header = (Header){&tally->all, tally->all.after};
    header->after->before = tally->all.after = header;
    tally->blocks++;
  }
  uv_mutex_unlock(&tally->lock);
  return header ? header + 1 : NULL;
}

static bool retry(void *context, size_t size) {
  return ((Tally *)context)->retries-- > 0;
}

static void keep_line(void *context, const char *line) {
  snprintf(((Tally *)context)->last_line, sizeof((Tally *)context)->last_line, "%s", line);
}

static void *start_thread(void *context, const char *name, void (*run)(void *), void *argument) {
  uv_thread_t *thread = malloc(sizeof *thread);
  ((Tally *)context)->threads++;
  uv_thread_create(thread, run, argument);
  return thread;
}

static void join_thread(void *context, void *thread) {
  uv_thread_join(thread);
  ((Tally *)context)->threads--;
  free_foreign(thread);
}

static int hook(void **state) {
  static Tally tally; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
  if (!tally.all.after) {
    uv_mutex_init(&tally.lock);
    tally.all = (Header){&tally.all, &tally.all};
  }
  tally.blocks = tally.calls = tally.failing_call = tally.retries = 0;
  *state = &tally;
  troupe_set_hooks(&(TroupeHooks){&tally, counted_reallocate, retry, keep_line, start_thread, join_thread});
  return 0;
}

static int unhook(void **state) {
  troupe_set_hooks(NULL);
  return 0;
}

static void all_memory_and_threads_come_from_the_hooks(void **state) {
  Tally *tally = *state;
  Stage stage = stage_new();
  TroupeClient *host = troupe_host(&(TroupeHostOptions){
      .world = TROUPE_SOURCE_DIR "/worlds/village", .recording = stage.db, .threads = 2});
  game_carry_out(host, troupe_command_as(host, "Änn", "join"));
  assert_non_null(
      strstr(troupe_event_json(game_ack(host, troupe_do_as(host, "Änn", "chop", NULL, 0)), ""), "chop"));
  Buffer save = game_save(host);
  game_carry_out(host, troupe_load(host, save.data, save.size, false));
  buffer_free(&save);
  game_carry_out(host, troupe_command(host, "reload"));
  assert_true(tally->threads > 0 && tally->blocks > 100);
  troupe_close(host);
  stage_remove(&stage);
  assert_int_equal(tally->threads, 0);
  assert_int_equal(tally->blocks, 0);
}

// Returns whether the host was told that memory ran out.
static bool play_a_little(void) {
  TroupeClient *host = game_host(WORLD, (TroupeHostOptions){.seed = 1});
  TroupeClient *ann = troupe_join(host, &(TroupeOptions){.name = "ann"});
  bool ran_out = false;
  troupe_command(ann, "look");
  troupe_save(host);
  for (int tick = 0; tick < 3; tick++) {
    troupe_set_numbers(host, troupe_field_id(host, "warmth"), &(TroupeEntity){3}, &(float){2.5F}, 1);
    troupe_advance(host, 0.05);
    for (TroupeClient *const *client = (TroupeClient *[]){host, ann, NULL}; *client; client++) {
      for (const TroupeEvent *event; (event = troupe_poll(*client));) {
        size_t size;
        const void *bytes = troupe_event_bytes(event, &size);
        if (bytes)
          troupe_load(host, bytes, size, false);
        troupe_event_json(event, "");
        troupe_info(*client, TROUPE_WORLD, &(TroupeInfo){0});
      }
      ran_out |= strcmp(troupe_status(*client)->problem, "out of memory") == 0;
    }
  }
  troupe_close(host);
  troupe_close(ann);
  return ran_out;
}

// An abandoned session keeps a few descriptors, so only some allocations are made to fail.
static void running_out_of_memory_ends_the_client_and_not_the_process(void **state) {
  enum { FIRST_CALLS = 12, SPREAD = 80 };
  Tally *tally = *state;
  assert_false(play_a_little());
  int64_t calls = tally->calls;
  ALLOW_LEAKS();
  for (int64_t i = 1; i < FIRST_CALLS + SPREAD; i++) {
    tally->calls = tally->retries = 0;
    tally->failing_call = i <= FIRST_CALLS ? i : (i - FIRST_CALLS) * (calls - 20) / SPREAD;
    assert_true(play_a_little());
  }
  FORBID_LEAKS();
  tally->calls = 0;
  tally->retries = 1;
  assert_false(play_a_little());
}

static void a_bad_world_ends_the_client_and_is_logged(void **state) {
  const Tally *tally = *state;
  const TroupeFile files[] = {{"./a\\inn.yaml", "entities: {x: {kind: y}}", 24}, {".git/old.yaml", "{", 1}};
  TroupeClient *host = troupe_host(&(TroupeHostOptions){.files = files, .file_count = LENGTH_OF(files)});
  assert_int_equal(troupe_status(host)->connection, TROUPE_OFFLINE);
  assert_non_null(strstr(tally->last_line, "a/inn.yaml:1:"));
  assert_string_equal(troupe_poll(host)->text, tally->last_line);
  assert_int_equal(troupe_advance(host, 1), 0);
  TroupeClient *ann = troupe_join(host, &(TroupeOptions){.name = "ann"});
  assert_int_equal(troupe_poll(ann)->type, TROUPE_ENDED);
  troupe_close(host);
  troupe_close(ann);
  host = troupe_host(&(TroupeHostOptions){.files = &(TroupeFile){"../x.yaml", "", 0}, .file_count = 1});
  assert_int_equal(troupe_poll(host)->type, TROUPE_ENDED);
  troupe_close(host);
  assert_int_equal(tally->blocks, 0);
}

static void count_naps(void *argument) {
  TroupeClient *host = game_host(WORLD, (TroupeHostOptions){.seed = 7, .threads = 2});
  for (int frame = 0; frame < 300; frame++) {
    troupe_advance(host, 1.0F / 60);
    while (troupe_poll(host))
      continue;
  }
  for (TroupeEntity cat = 0; (cat = troupe_next(host, cat));)
    *(uint32_t *)argument = *(uint32_t *)argument * 31 + (uint32_t)troupe_get(host, cat, "naps").number;
  troupe_close(host);
}

static void sessions_run_side_by_side(void **state) {
  uint32_t naps[3] = {0};
  uv_thread_t threads[2];
  count_naps(&naps[2]);
  for (int i = 0; i < 2; i++)
    uv_thread_create(&threads[i], count_naps, &naps[i]);
  for (int i = 0; i < 2; i++)
    uv_thread_join(&threads[i]);
  assert_true(naps[2] && naps[0] == naps[2] && naps[1] == naps[2]);
}

static void on_broken_pipe(int number) {
}

static void friends_join_and_the_process_is_left_alone(void **state) {
  signal(SIGPIPE, on_broken_pipe);
  struct rlimit before;
  struct rlimit after;
  getrlimit(RLIMIT_NOFILE, &before);
  TroupeClient *host = game_host(WORLD, (TroupeHostOptions){.listen = "127.0.0.1:0"});
  TroupeClient *ann = troupe_join(host, &(TroupeOptions){.name = "ann"});
  TroupeOptions options = {troupe_link(host, TROUPE_PLAYER, false), "bob",
                           .token = "sixteen or more letters"};
  TroupeClient *bob = troupe_connect(&options);
  options.name = "ANN";
  TroupeClient *impostor = troupe_connect(&options);
  game_await(host, bob, TROUPE_JOINED, NULL);
  assert_non_null(strstr(game_await(host, impostor, TROUPE_ENDED, NULL)->text, "someone else has the name"));
  troupe_command(bob, "say hello");
  troupe_poll(bob);
  troupe_advance(bob, 0);
  assert_string_equal(game_await(host, ann, TROUPE_CHAT, NULL)->text, "hello");

  TroupeClient *rival =
      game_host(WORLD, (TroupeHostOptions){.listen = strstr(troupe_link(host, TROUPE_PLAYER, false), "127")});
  assert_non_null(strstr(troupe_status(rival)->problem, "cannot listen"));
  troupe_close(rival);
  troupe_close(impostor);
  troupe_close(bob);
  troupe_close(host);
  assert_string_equal(game_await(ann, ann, TROUPE_ENDED, NULL)->text, "the host has ended the session");
  troupe_close(ann);
  getrlimit(RLIMIT_NOFILE, &after);
  assert_int_equal(after.rlim_cur, before.rlim_cur);
  assert_true(signal(SIGPIPE, SIG_DFL) == on_broken_pipe);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(all_memory_and_threads_come_from_the_hooks, hook, unhook),
      cmocka_unit_test_setup_teardown(a_bad_world_ends_the_client_and_is_logged, hook, unhook),
      cmocka_unit_test(sessions_run_side_by_side),
      cmocka_unit_test(friends_join_and_the_process_is_left_alone),
      cmocka_unit_test_setup_teardown(running_out_of_memory_ends_the_client_and_not_the_process, hook,
                                      unhook),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
