#include "tests/support/test.h"

#include "proto/model/show.h"
#include "proto/wire/framing.h"
#include "proto/wire/json.h"
#include "proto/wire/link.h"
#include "proto/wire/mirror.h"
#include "proto/wire/recorded.h"
#include "proto/wire/schemas.h"
#include "proto/wire/staged_state.h"
#include "proto/wire/whole_state.h"
#include "tests/support/churn.h"
#include "tests/support/true_view.h"

static msgpack_unpacked unpacked(const Buffer *bytes) {
  msgpack_unpacked value;
  assert_true(unpack(bytes->data, bytes->size, &value, &(Error){0}));
  return value;
}

static void apply(Buffer *bytes, State *state) {
  msgpack_unpacked value = unpacked(bytes);
  assert_true(unpack_state(&value.data, state, &(Error){0}));
  msgpack_unpacked_destroy(&value);
  bytes->size = 0;
}

static Schema *sent_schema(const Schema *schema, Lens lens, Buffer *bytes) {
  pack_schema(bytes, schema, &lens);
  msgpack_unpacked value = unpacked(bytes);
  Schema *copy = unpack_schema(&value.data, &(Error){0});
  msgpack_unpacked_destroy(&value);
  assert_non_null(copy);
  return copy;
}

static void assert_same_state(const State *state, const State *copy) {
  assert_int_equal(state->hash, copy->hash);
  assert_int_equal(state->last_id, copy->last_id);
  for (uint32_t language = 0; language < CHURN_LANGUAGES; language++)
    assert_int_equal(true_view(state, SEEN_BY_ENGINE, NULL, language),
                     true_view(copy, SEEN_BY_ENGINE, NULL, language));
}

static void recorded_changes_reproduce_the_state_from_any_keyframe(void **unused) {
  Buffer bytes = {0};
  Schema *schema = churn_schema();
  Schema *copied_schema = sent_schema(schema, RECORDING_LENS, &bytes);
  StatePacker *packer = state_packer_new();
  bytes.size = 0;
  for (uint64_t seed = 1; seed <= 10; seed++) {
    Random random = {seed};
    State *state = churn_state(schema);
    State *copy = NULL;
    for (Tick tick = 0; tick < 300; tick++) {
      churn(state, &random, tick % 50 ? 20 : 600);
      if (tick % 35 == 0) {
        state_free(copy);
        copy = state_new(copied_schema);
        pack_state_chunk(&bytes, state, NONE, state->last_id);
        apply(&bytes, copy);
      } else if (pack_changes(packer, &bytes, state, 0)) {
        apply(&bytes, copy);
        EACH(gone, state->removed)
          assert_string_equal(state_remains(copy, (*gone)->id)->name, (*gone)->name);
      }
      assert_same_state(state, copy);
      state_settle(state);
      state_settle(copy);
    }
    state_free(copy);
    state_free(state);
  }
  state_packer_free(packer);
  schema_free(copied_schema);
  schema_free(schema);
  buffer_free(&bytes);
}

// Backwards, as no job may depend on another.
static void run_stage(StagedState *staged, uint32_t jobs) {
  while (jobs)
    staged_state_run_job(staged, --jobs);
  staged_state_end_stage(staged);
}

static void a_state_packed_while_it_changes_is_the_state_at_the_end(void **unused) {
  static const StageSizes SIZES[] = {{1, 0}, {1, 1}, {1, 3}, {2000, 2000}, {1 << 20, 1 << 20}};
  Schema *schema = churn_schema();
  StatePacker *packer = state_packer_new();
  Random random = {1};
  State *state = churn_state(schema);
  uint32_t most_stages = 0;
  for (size_t round = 0; round < 6 * LENGTH_OF(SIZES); round++) {
    while (state->populations[ROOT_KIND].alive < 600) {
      Buffer name = {0};
      buffer_format(&name, "extra_%d", state->last_id + 1);
      state_add(state, state->last_id + 1, ARRAY_LAST(schema->kinds), name.data);
      buffer_free(&name);
    }
    churn(state, &random, 600);
    StagedState staged;
    run_stage(&staged, staged_state_first(&staged, state, SIZES[round % LENGTH_OF(SIZES)]));
    most_stages = GREATER(most_stages, staged.stages_left + 1);
    while (staged.stages_left) {
      state_settle(state);
      churn(state, &random, random_below(&random, 4) * 100);
      run_stage(&staged, staged_state_next(&staged, packer));
    }
    State *copy = state_new(schema);
    apply(&staged.bytes, copy);
    assert_same_state(state, copy);
    for (Entity id = 0; id <= state->last_id + 1; id++)
      assert_int_equal(state_slot(state, id),
                       state_record(state, id) ? state_record(state, id)->slot : NO_SLOT);
    state_free(copy);
    staged_state_free(&staged);
    state_settle(state);
  }
  assert_true(most_stages > 8);
  state_free(state);
  state_packer_free(packer);
  schema_free(schema);
}

static void writes_that_undo_each_other_come_to_nothing(void **unused) {
  Schema *schema = churn_schema();
  State *state = churn_state(schema);
  state_settle(state);
  const Field *day = kind_field(schema->kinds.items[WORLD_KIND], "day");
  state_set(state, WORLD_ENTITY, day, 0, 5);
  state_set(state, WORLD_ENTITY, day, 0, 0);
  StatePacker *packer = state_packer_new();
  Buffer bytes = {0};
  assert_false(pack_changes(packer, &bytes, state, 0));
  assert_int_equal(bytes.size, 0);
  state_packer_free(packer);
  state_free(state);
  schema_free(schema);
}

static void a_schema_comes_back_the_same(void **unused) {
  Schema *schema = churn_schema();
  Buffer first = {0};
  Buffer second = {0};
  Schema *copy = sent_schema(schema, RECORDING_LENS, &first);
  pack_schema(&second, copy, &RECORDING_LENS);
  assert_int_equal(first.size, second.size);
  assert_memory_equal(first.data, second.data, first.size);
  assert_memory_equal(copy->terrain.walls, schema->terrain.walls, 15);
  assert_int_equal(kind_field(schema_kind(copy, "world"), "day")->max, 1000);
  assert_int_equal(kind_field(schema_kind(copy, "player"), "partner")->offset,
                   kind_field(schema_kind(schema, "player"), "partner")->offset);
  schema_free(copy);
  schema_free(schema);
  buffer_free(&first);
  buffer_free(&second);
}

static void a_schema_names_no_secret(void **unused) {
  static const struct {
    SeenBy reach;
    const char *word;
    bool sent;
  } CASES[] = {{SEEN_BY_HOST, "murderer", true},  {SEEN_BY_SELF, "murderer", false},
               {SEEN_BY_SELF, "guilt", false},    {SEEN_BY_SELF, "motto", true},
               {SEEN_BY_ALL, "motto", false},     {SEEN_BY_ALL, "cook", true},
               {SEEN_BY_HOST, "perceives", false}};
  Schema *schema = churn_schema();
  for (size_t i = 0; i < LENGTH_OF(CASES); i++) {
    Buffer bytes = {0};
    schema_free(sent_schema(schema, (Lens){.reach = CASES[i].reach}, &bytes));
    assert_int_equal(memmem(bytes.data, bytes.size, CASES[i].word, strlen(CASES[i].word)) != NULL,
                     CASES[i].sent);
    buffer_free(&bytes);
  }
  schema_free(schema);
}

static void recorded_events_keep_every_detail_and_their_audience(void **unused) {
  Schema *schema = churn_schema();
  State *state = churn_state(schema);
  Events events = {0};
  const char *const words[] = {"Hello", "Hallo"};
  Detail choice[] = {STRING_DETAIL("name", "greet"), TEXT_DETAIL("text", words)};
  Detail choices[] = {{NULL, DETAIL_MAP, 2, .items = choice}};
  Event *event = EVENTS_ADD(&events, EVENT_CHOICES, 2, {"choices", DETAIL_LIST, 1, .items = choices},
                            ENTITY_DETAIL("to", 3), BOOL_DETAIL("ok", true), NUMBER_DETAIL("id", -5000000000),
                            STRING_DETAIL("audio", NULL));
  event->language = 1;
  event->for_spectators = true;
  event_set_listeners(&events, event, (Entity[]){2, 4}, 2);
  Buffer bytes = {0};
  pack_events(&bytes, event, 1, CHURN_LANGUAGES);
  msgpack_unpacked value = unpacked(&bytes);
  Events read = {0};
  assert_true(unpack_events(&value.data, &read, CHURN_LANGUAGES, &(Error){0}));
  msgpack_unpacked_destroy(&value);
  buffer_free(&bytes);
  assert_int_equal(read.all.count, 1);
  const Event *copy = read.all.items;
  assert_true(copy->for_spectators && copy->language == 1 && copy->listeners.count == 2);
  assert_int_equal(copy->listeners.items[1], 4);
  for (uint32_t language = 0; language < CHURN_LANGUAGES; language++) {
    json_t *both[] = {event_json(event, state, 7, language), event_json(copy, state, 7, language)};
    assert_true(json_equal(both[0], both[1]));
    json_decref(both[0]);
    json_decref(both[1]);
  }
  events_free(&read);
  events_free(&events);
  state_free(state);
  schema_free(schema);
}

static bool accepts_patch(State *state, const char *text) {
  json_t *json = json_loads(text, 0, NULL);
  assert_non_null(json);
  Buffer bytes = {0};
  pack_json(&bytes, json);
  msgpack_unpacked value = unpacked(&bytes);
  Mirror mirror = {.state = state};
  bool accepted = mirror_apply(&mirror, &value.data, &(Error){0});
  mirror.state = NULL;
  mirror_free(&mirror);
  msgpack_unpacked_destroy(&value);
  buffer_free(&bytes);
  json_decref(json);
  return accepted;
}

static void patches_mean_what_the_manual_says_and_bad_ones_are_refused(void **unused) {
  static const char *const BAD[] = {
      "[]",
      "[[], [99], [], [], []]",                      // nothing in that slot
      "[[], [], [[1, null, 99, \"x\", 2]], [], []]", // no such kind
      "[[], [], [], [8], []]",                       // a step of what has no position
      "[[], [], [], [], [0, [1, 1]]]",               // no such text
      "[[], [], [], [], [8, [1, 99]]]",              // no such word
      "[[], [], [], [], [15, [1, 1]]]",              // a field of another kind
      "[[], [], [], [], [7, [1, [32768, 0]]]]",
      "[[], [4294967296], [], [], []]",
  };
  Schema *schema = churn_schema();
  State *state = churn_state(schema);
  for (size_t i = 0; i < LENGTH_OF(BAD); i++)
    assert_false(accepts_patch(state, BAD[i]));
  assert_true(accepts_patch(state, "[[], [], [], [], [7, [3, [5, 5], 0, [5, 5]], 15, [3, 10]]]"));
  assert_true(accepts_patch(state, "[[], [], [[5, null, 2, 7, 2, 7, [1, 1]]], [], []]"));
  assert_true(accepts_patch(state, "[[], [], [], [28, 17], [15, [3, -4]]]"));
  assert_int_equal(state_builtin(state, 3, FIELD_POS), position_at(6, 5));
  assert_int_equal(state_builtin(state, state_find(state, "thing_7"), FIELD_POS), position_at(1, 0));
  assert_int_equal(state_get(state, 3, schema->fields.items[15], 0), 6);
  state_free(state);
  schema_free(schema);
}

static void frames_come_whole_however_they_are_split(void **unused) {
  Buffer stream = {0};
  for (int64_t i = 0; i < 200; i++) {
    size_t start = framing_begin(&stream);
    pack_int(&stream, i * i * i);
    framing_end(&stream, start);
  }
  FrameReader reader = {0};
  Random random = {1};
  msgpack_unpacked message;
  Error error;
  int64_t count = 0;
  for (size_t at = 0, size; at < stream.size; at += size) {
    size = (size_t)random_below(&random, 12);
    size = LESSER(size, stream.size - at);
    framing_feed(&reader, stream.data + at, size);
    for (; framing_next(&reader, 100, &message, &error) == FRAMED_MESSAGE; count++) {
      assert_int_equal(packed_int(&message.data), count * count * count);
      msgpack_unpacked_destroy(&message);
    }
  }
  assert_int_equal(count, 200);
  framing_feed(&reader, "\0\0\0\5\xDD\xFF\xFF\xFF\xFF\0\0\0\x65", 13);
  assert_int_equal(framing_next(&reader, 100, &message, &error), FRAMED_MALFORMED);
  assert_int_equal(framing_next(&reader, 100, &message, &error), FRAMED_TOO_LARGE);
  framing_free(&reader);
  buffer_free(&stream);
}

#define PIN "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static void links_are_read_as_people_paste_them(void **unused) {
  static const char *const CASES[][2] = {
      {"troupe://127.0.0.1:7420", "troupe://127.0.0.1:7420"},
      {" TROUPE://example.org/\r\n", "troupe://example.org:7420"},
      {"troupe://[::1]:9/?host=abc", "troupe://[::1]:9/?host=abc"},
      {"https://example.org/#key=k&pin=" PIN, "https://example.org/#key=k&pin=" PIN},
      {"http://example.org:443/a/b//?host=k\n", "http://example.org:443/a/b/#host=k"},
      {"https://example.org:443/a/index.html#key=k", "https://example.org/a/#key=k"},
      {"wss://[::1]:9/a/ws?role=spectator", "https://[::1]:9/a/#role=spectator"},
      {"ws://example.org/ws", "http://example.org"},
      {"https://example.org/ws/", "https://example.org/ws/"},
      {"https://example.org/a\x1b[2J", NULL},
      {"troupes://h:1?new=1&pin=" PIN, "troupes://h:1/?pin=" PIN},
      {"ftp://example.org", NULL},
      {"troupe://", NULL},
      {"troupe://h:65536", NULL},
      {"troupe://h:", NULL},
      {"troupe://[::1", NULL},
      {"troupe://h\x1b[2J:1", NULL},
      {"troupes://h/?key=k&pin=0123", NULL},
      {"troupes://h/?key=", NULL},
  };
  for (size_t i = 0; i < LENGTH_OF(CASES); i++) {
    ServerLink link;
    assert_int_equal(link_parse(CASES[i][0], &link, &(Error){0}), CASES[i][1] != NULL);
    if (!CASES[i][1])
      continue;
    Buffer text = {0};
    link_format(&text, &link);
    assert_string_equal(text.data, CASES[i][1]);
    buffer_free(&text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(recorded_changes_reproduce_the_state_from_any_keyframe),
      cmocka_unit_test(a_state_packed_while_it_changes_is_the_state_at_the_end),
      cmocka_unit_test(writes_that_undo_each_other_come_to_nothing),
      cmocka_unit_test(a_schema_comes_back_the_same),
      cmocka_unit_test(a_schema_names_no_secret),
      cmocka_unit_test(recorded_events_keep_every_detail_and_their_audience),
      cmocka_unit_test(patches_mean_what_the_manual_says_and_bad_ones_are_refused),
      cmocka_unit_test(frames_come_whole_however_they_are_split),
      cmocka_unit_test(links_are_read_as_people_paste_them),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
