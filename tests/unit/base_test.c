#include "proto/base/map.h"
#include "proto/base/sort.h"
#include "proto/base/spelling.h"
#include "proto/base/unicode.h"
#include "proto/wire/pack.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static void a_map_agrees_with_an_array(void **unused) {
  (void)unused;
  enum { KEYS = 500 };
  uint64_t plain[KEYS] = {0};
  Map map = {0};
  Random random = {1};
  for (int round = 0; round < 50000; round++) {
    int32_t key = random_below(&random, KEYS);
    plain[key] = (uint64_t)random_below(&random, 3);
    map_put(&map, (uint64_t)key, plain[key]);
    key = random_below(&random, KEYS);
    assert_int_equal(map_get(&map, (uint64_t)key), plain[key]);
  }
  map_free(&map);
}

static void check_sorting(Random *random, int32_t size, int32_t limit, Numbers *spare) {
  Numbers numbers = {0};
  Map seen = {0};
  for (int32_t i = 0; i < size; i++) {
    int32_t high = random_below(random, limit);
    ARRAY_PUSH(numbers, pair_key(high, random_below(random, 3)));
    map_put(&seen, ARRAY_LAST(numbers), 1);
  }
  numbers_sort_unique(&numbers, spare);
  assert_int_equal(numbers.count, seen.count);
  for (uint32_t i = 0; i < numbers.count; i++)
    assert_true(map_get(&seen, numbers.items[i]) && (i == 0 || numbers.items[i - 1] < numbers.items[i]));
  ARRAY_FREE(numbers);
  map_free(&seen);
}

static void sorting_keeps_each_number_once_in_order(void **unused) {
  (void)unused;
  Random random = {2};
  Numbers spare = {0};
  for (int32_t size = 0; size < 6000; size += size < 300 ? 7 : size / 4) {
    check_sorting(&random, size, 700, &spare);
    check_sorting(&random, size, INT32_MAX, &spare);
  }
  ARRAY_FREE(spare);
}

static void the_nearest_name_is_found_only_if_it_is_close(void **unused) {
  (void)unused;
  Spelling close = {.typed = "Lobyb"};
  Spelling far = {.typed = "zebra"};
  const char *const known[] = {"office", "lobby", "hobby_room"};
  for (size_t i = 0; i < LENGTH_OF(known); i++) {
    spelling_offer(&close, known[i]);
    spelling_offer(&far, known[i]);
  }
  assert_string_equal(close.nearest, "lobby");
  assert_null(far.nearest);
}

static void nothing_that_steers_a_terminal_is_printable(void **unused) {
  (void)unused;
  Buffer out = {0};
  unicode_printable(&out, "a\x1B[2J\xC2\x9B\xFF\n\u00E9");
  assert_string_equal(out.data, "a\uFFFD[2J\uFFFD\uFFFD \u00E9");
  buffer_free(&out);
}

static bool unpacks(const char *data, size_t size) {
  msgpack_unpacked unpacked;
  Error error;
  bool done = unpack(data, size, &unpacked, &error);
  msgpack_unpacked_destroy(&unpacked);
  return done;
}

static void msgpack_must_hold_what_it_claims(void **unused) {
  (void)unused;
  assert_true(unpacks("\x92\x01\xA1x", 4));
  assert_false(unpacks("\xDD\x7F\xFF\xFF\xFF", 5));
  assert_false(unpacks("\xDB\x7F\xFF\xFF\xFF", 5));
  assert_false(unpacks("\x01\x01", 2));
  assert_false(unpacks("", 0));
  char nested[MAX_PACKED_DEPTH + 2] = {0};
  memset(nested, 0x91, MAX_PACKED_DEPTH + 1);
  assert_false(unpacks(nested, sizeof nested));
  assert_true(unpacks(nested + 1, sizeof nested - 1));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_map_agrees_with_an_array),
      cmocka_unit_test(sorting_keeps_each_number_once_in_order),
      cmocka_unit_test(the_nearest_name_is_found_only_if_it_is_close),
      cmocka_unit_test(nothing_that_steers_a_terminal_is_printable),
      cmocka_unit_test(msgpack_must_hold_what_it_claims),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
