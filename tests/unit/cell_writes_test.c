// Gathering, packing and unpacking a host's writes keep each cell's latest, whatever order they come in.
#include "proto/wire/cell_writes.h"

#include <stdio.h>

#include "tests/support/test.h"

enum { ENTITIES = 6, FIELDS = 3, ROUNDS = 400 };

static void write_some(CellWrites *writes, uint64_t round, float latest[ENTITIES][FIELDS]) {
  static const char *const NAMES[FIELDS] = {"heat", "spot", "motto"};
  uint64_t order = round / 4; // the same cells come in the same order for a few rounds
  for (uint64_t i = 0; i < hash_combine(round / 2, 1) % 30; i++) {
    uint64_t draw = hash_combine(order, i);
    uint32_t field = (uint32_t)(draw >> 8) % FIELDS;
    CellWrite write = {(Entity)(draw % ENTITIES), .field = cell_writes_field(writes, NAMES[field])};
    float value = latest[write.entity][field] = (float)(round * 100 + i + 1);
    char text[32];
    snprintf(text, sizeof text, "%.0f", value);
    if (field == 2) {
      write.value = (Datum){DATUM_STRING, .string = text};
      cell_writes_add(writes, &write);
    } else {
      cell_writes_put(writes, write.entity, write.field,
                      (Datum){field ? DATUM_VECTOR : DATUM_REAL, .vector = {value}});
    }
  }
}

static void each_cell_comes_once_with_its_latest_value(void **unused) {
  CellWrites sent = {0};
  CellWrites received = {0};
  for (uint64_t round = 0; round < ROUNDS; round++) {
    float latest[ENTITIES][FIELDS] = {0};
    write_some(&sent, round, latest);
    Buffer bytes = {0};
    msgpack_unpacked packed;
    pack_cell_writes(&bytes, &sent);
    assert_true(unpack(bytes.data, bytes.size, &packed, &(Error){0}));
    assert_true(unpack_cell_writes(&packed.data, &received, &(Error){0}));
    assert_int_equal(received.all.count, sent.all.count);
    EACH(write, received.all) {
      DatumType type = write->value.type;
      float *expected = &latest[write->entity][type == DATUM_REAL ? 0 : type == DATUM_VECTOR ? 1 : 2];
      assert_true(*expected ==
                  (type == DATUM_STRING ? strtof(write->value.string, NULL) : write->value.real));
      *expected = 0;
    }
    assert_memory_equal(latest, (float[ENTITIES * FIELDS]){0}, sizeof latest);
    msgpack_unpacked_destroy(&packed);
    buffer_free(&bytes);
    cell_writes_clear(&sent);
    cell_writes_clear(&received);
  }
  cell_writes_free(&sent);
  cell_writes_free(&received);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_cell_comes_once_with_its_latest_value)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
