// Whatever is shredded or gathered into tracks comes back as it was, and damage is refused or harmless.
#include "server/record/file/shredding.h"

#include "proto/wire/recorded.h"
#include "proto/wire/whole_state.h"
#include "server/record/file/columns.h"
#include "server/record/file/tracks.h"
#include "tests/support/churn.h"
#include "tests/support/test.h"

enum { LIMIT = 1 << 22 };

static int64_t random_number(Random *random) {
  static const int64_t EDGES[] = {0, -1, -33, 127, 128, 65536, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
  return random_below(random, 3) ? random_below(random, 100000)
                                 : EDGES[random_below(random, LENGTH_OF(EDGES))];
}

static void random_value(Buffer *out, Random *random, int depth) {
  static const char LETTERS[300] = "start done goal";
  int32_t sort = random_below(random, depth ? 9 : 6);
  size_t count = (size_t)random_below(random, random_below(random, 4) ? 6 : 40);
  size_t length = random_below(random, 20) ? count : sizeof LETTERS;
  if (sort == 0)
    pack_nil(out);
  else if (sort == 1)
    pack_bool(out, count % 2);
  else if (sort == 2)
    pack_int(out, random_number(random));
  else if (sort == 3)
    pack_number(out, random_below(random, INT32_MAX));
  else if (sort == 4)
    pack_substring(out, LETTERS, length);
  else if (sort == 5)
    pack_bytes(out, LETTERS, length);
  else
    (sort == 6 ? pack_map : pack_array)(out, count);
  for (size_t left = sort < 6 ? 0 : sort == 6 ? 2 * count : count; left; left--)
    random_value(out, random, depth - 1);
}

static void assert_same_bytes(const Buffer *first, const Buffer *second) {
  assert_int_equal(first->size, second->size);
  assert_memory_equal(first->data, second->data, first->size);
}

static void damage(Buffer *bytes, Random *random) {
  bytes->data[random_below(random, (int32_t)bytes->size)] = (char)random_below(random, 256);
}

static void a_shredded_value_comes_back(void **unused) {
  for (uint64_t seed = 1; seed <= 400; seed++) {
    Random random = {seed};
    Buffer value = {0};
    Buffer back = {0};
    Shredded shredded = {0};
    random_value(&value, &random, 4);
    assert_false(shred(value.data, value.size - 1, &shredded));
    assert_true(shred(value.data, value.size, &shredded));
    assert_true(is_shredded(&shredded.bytes) && !is_shredded(&value));
    assert_true(unshred(&shredded.bytes, LIMIT, &back));
    assert_same_bytes(&value, &back);
    shredded.bytes.size--;
    assert_false(unshred(&shredded.bytes, LIMIT, &back));
    shredded.bytes.size++;
    for (int round = 0; round < 10; round++) {
      damage(&shredded.bytes, &random);
      back.size = 0;
      unshred(&shredded.bytes, LIMIT, &back);
    }
    shredded_free(&shredded);
    buffer_free(&value);
    buffer_free(&back);
  }
}

static Buffer churned_column(State *state, Random *random) {
  StatePacker *packer = state_packer_new();
  ColumnWriter column = {0};
  Buffer bytes = {0};
  for (Tick tick = 0; tick < 120; tick++) {
    churn(state, random, tick % 30 ? 10 : 300);
    bytes.size = 0;
    pack_changes(packer, &bytes, state, 0);
    column_add(&column, tick, bytes.data, bytes.size);
    state_settle(state);
  }
  bytes.size = 0;
  pack_array(&bytes, column.count);
  buffer_append(&bytes, column.entries.data, column.entries.size);
  buffer_free(&column.entries);
  state_packer_free(packer);
  return bytes;
}

static void tracks_spread_into_the_same_deltas(void **unused) {
  Schema *schema = churn_schema();
  for (uint64_t seed = 1; seed <= 10; seed++) {
    Random random = {seed};
    State *state = churn_state(schema);
    Buffer column = churned_column(state, &random);
    Buffer tracks = {0};
    Buffer back = {0};
    assert_true(tracks_gather(&column, &tracks));
    assert_true(tracks_spread(&tracks, &back));
    assert_same_bytes(&column, &back);
    msgpack_unpacked map;
    assert_true(unpack(tracks.data, tracks.size, &map, &(Error){0}));
    assert_true(packed_bytes(packed_get(&map.data, "steps")).left > 0);
    msgpack_unpacked_destroy(&map);
    for (tracks.size--; tracks.size > 100; tracks.size /= 2)
      assert_false(tracks_spread(&tracks, &back));
    buffer_free(&column);
    buffer_free(&tracks);
    buffer_free(&back);
    state_free(state);
  }
  schema_free(schema);
}

static void a_damaged_state_is_refused_or_is_one_that_can_be_stored(void **unused) {
  Schema *schema = churn_schema();
  Random random = {1};
  State *state = churn_state(schema);
  churn(state, &random, 600);
  int refused = 0;
  for (int round = 0; round < 500; round++) {
    Buffer bytes = {0};
    pack_state_chunk(&bytes, state, NONE, state->last_id);
    damage(&bytes, &random);
    State *copy = state_new(schema);
    if (state_decode(bytes.data, bytes.size, copy, &(Error){0})) {
      State *again = state_new(schema);
      bytes.size = 0;
      pack_state_chunk(&bytes, copy, NONE, copy->last_id);
      assert_true(state_decode(bytes.data, bytes.size, again, &(Error){0}));
      assert_int_equal(again->hash, copy->hash);
      state_free(again);
    } else {
      refused++;
    }
    state_free(copy);
    buffer_free(&bytes);
  }
  assert_true(refused > 100);
  state_free(state);
  schema_free(schema);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_shredded_value_comes_back),
      cmocka_unit_test(tracks_spread_into_the_same_deltas),
      cmocka_unit_test(a_damaged_state_is_refused_or_is_one_that_can_be_stored),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
