// Long runs of every sample and test world must give the hashes in tests/golden/hashes.txt, which belong to
// one ENGINE_VERSION. After raising that, TROUPE_PIN=1 writes the file anew.
#include "tests/support/test.h"

#include <glob.h>
#include <inttypes.h>

#include "proto/model/show.h"
#include "server/load/load.h"
#include "server/session/save.h"
#include "tests/support/playing.h"
#include "tests/support/puzzles.h"
#include "tests/support/worlds.h"

#define PINS TROUPE_SOURCE_DIR "/tests/golden/hashes.txt"

enum { LONG_RUN = 18000, PUZZLES = 100, PUZZLE_TICKS = 60 };

static uint64_t add_frame(uint64_t hash, const Frame *frame, Buffer *scratch) {
  buffer_truncate(scratch, 0);
  EACH(event, frame->events->all) {
    json_append(scratch, event_json(event, frame->state, frame->tick, 0));
    json_append(scratch, event_listeners_json(event, frame->state));
  }
  return hash_combine(hash_combine(hash, frame->state->hash), hash_string(buffer_string(scratch)));
}

// Of every tick's state and events, with players who come, go and type at random.
static uint64_t hash_of_run(World *world, uint64_t seed, Tick ticks) {
  Session *session = session_new(world, seed, 1);
  Crowd crowd = {.random = {seed}};
  Buffer scratch = {0};
  uint64_t hash = 0;
  for (Tick tick = 0; tick < ticks; tick++) {
    crowd.commands.count = 0;
    if (world->player && tick % 5 == 1)
      crowd_decide(&crowd, session);
    Frame frame = session_tick(session, crowd.commands.items, crowd.commands.count);
    hash = add_frame(hash, &frame, &scratch);
  }
  buffer_free(&scratch);
  crowd_free(&crowd);
  session_free(session);
  return hash;
}

static void list_folder(Buffer *out, const char *path, bool shuns_fast_paths) {
  Diagnostics diagnostics = {0};
  World *world = world_load(path, &diagnostics);
  assert_non_null(world);
  world->shuns_fast_paths = shuns_fast_paths;
  buffer_format(out, "%016" PRIx64 " %s\n", hash_of_run(world, 1, LONG_RUN),
                path + strlen(TROUPE_SOURCE_DIR "/"));
  world_free(world);
  diagnostics_free(&diagnostics);
}

static void list_puzzles(Buffer *out, SearchMode search, bool shuns_fast_paths) {
  uint64_t hash = 0;
  for (uint64_t seed = 1; seed <= PUZZLES; seed++) {
    Buffer text = {0};
    puzzle_write(&text, seed, search, seed % 2);
    World *world = world_from_text(text.data);
    world->shuns_fast_paths = shuns_fast_paths;
    hash = hash_combine(hash, hash_of_run(world, seed, PUZZLE_TICKS));
    world_free(world);
    buffer_free(&text);
  }
  buffer_format(out, "%016" PRIx64 " random worlds, search mode %d\n", hash, search);
}

static Buffer list_hashes(bool shuns_fast_paths) {
  Buffer out = {0};
  buffer_format(&out, "engine %d\n", ENGINE_VERSION);
  glob_t folders;
  const char *pattern = TROUPE_SOURCE_DIR "/{worlds/*,tests/worlds/*,examples/engine}";
  assert_int_equal(glob(pattern, GLOB_BRACE | GLOB_ONLYDIR, NULL, &folders), 0);
  for (size_t i = 0; i < folders.gl_pathc; i++)
    list_folder(&out, folders.gl_pathv[i], shuns_fast_paths);
  globfree(&folders);
  for (SearchMode search = SEARCH_AUTO; search <= SEARCH_SHALLOW; search++)
    list_puzzles(&out, search, shuns_fast_paths);
  return out;
}

static Buffer read_pins(void) {
  Buffer pins = {0};
  FILE *file = fopen(PINS, "r");
  assert_non_null(file);
  for (char line[256]; fgets(line, sizeof line, file);)
    buffer_add(&pins, line);
  fclose(file);
  return pins;
}

// Hashes that are pinned stay so for their version.
static void pin(const Buffer *hashes) {
  Buffer pins = read_pins();
  bool is_new_version = strncmp(buffer_string(&pins), hashes->data, strcspn(hashes->data, "\n") + 1) != 0;
  FILE *file = is_new_version ? fopen(PINS, "w") : NULL;
  if (file) {
    fputs(hashes->data, file);
    fclose(file);
  }
  buffer_free(&pins);
}

static void check(bool shuns_fast_paths) {
  Buffer hashes = list_hashes(shuns_fast_paths);
  if (getenv("TROUPE_PIN"))
    pin(&hashes);
  Buffer pins = read_pins();
  assert_string_equal(hashes.data, buffer_string(&pins));
  buffer_free(&pins);
  buffer_free(&hashes);
}

static void sessions_are_as_pinned(void **state) {
  (void)state;
  check(false);
}

static void they_are_the_same_without_fast_paths(void **state) {
  (void)state;
  check(true);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(sessions_are_as_pinned),
                                     cmocka_unit_test(they_are_the_same_without_fast_paths)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
