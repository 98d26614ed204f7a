// The column is [[tick, [last_id, [texts, gone, entered, steps, [field, cells, …]]]], …], with any
// writes of the host after the patch. The map has
//   ticks:   [[tick, last_id, texts, gone, entered, {field: cells, …}, any writes], …]; see trends.h
//   walkers: for each entity that takes a step, the gap from the one before
//   counts:  of each one's steps
//   firsts:  for each one's first step, 8 times its entry's number from 1, plus its direction
//   steps:   for each other, 8 times the entries since the one before, plus the difference in direction
// The last four are bytes, with numbers as varints.
#include "server/record/file/tracks.h"

#include "proto/base/sort.h"
#include "proto/wire/patch.h"
#include "proto/wire/recorded.h"
#include "server/record/file/tokens.h"
#include "server/record/file/trends.h"

enum { TICK_ITEMS = 6, MOST_ENTRIES = 1 << 24 };

static void expect_array(ByteCursor *in, int64_t count) {
  in->failed |= token_expect(in, PACKED_ARRAY) != count;
}

static void copy_values(ByteCursor *in, int64_t count, Buffer *out) {
  for (; count > 0 && !in->failed; count--) {
    ByteCursor value = cursor_take_value(in);
    buffer_append(out, value.at, value.left);
  }
}

// Each is an entity, and then 8 times the entry's number from 1, plus the direction.
static void gather_steps(ByteCursor *in, int32_t entry, Numbers *steps) {
  int64_t entity = NONE;
  for (int64_t left = token_expect(in, PACKED_ARRAY); left && !in->failed; left--) {
    int64_t step = token_expect(in, PACKED_INT);
    entity += step / DIRECTIONS;
    in->failed |= step < DIRECTIONS || entity > INT32_MAX;
    ARRAY_PUSH(*steps, pair_key((Entity)entity, entry * DIRECTIONS + (int32_t)(step % DIRECTIONS)));
  }
}

// Gives 1 if the list has the host's writes after that many items, else 0.
static int64_t expect_writes_after(ByteCursor *in, int64_t count) {
  int64_t more = token_expect(in, PACKED_ARRAY) - count;
  in->failed |= more != 0 && more != 1;
  return more == 1;
}

static void gather_entry(ByteCursor *in, int32_t entry, Numbers *steps, Trends *trends, Buffer *out) {
  expect_array(in, 2);
  ByteCursor tick = cursor_take_value(in);
  int64_t writes = expect_writes_after(in, CHANGES_ITEMS);
  pack_array(out, (size_t)(TICK_ITEMS + writes));
  buffer_append(out, tick.at, tick.left);
  copy_values(in, 1, out);
  expect_array(in, PART_COUNT);
  copy_values(in, PART_STEPS, out);
  gather_steps(in, entry, steps);
  int64_t count = token_expect(in, PACKED_ARRAY);
  in->failed |= count % 2 != 0;
  pack_map(out, (size_t)count / 2);
  for (; count > 0 && !in->failed; count -= 2)
    trends_remove(trends, in, out);
  copy_values(in, writes, out);
}

static void move_bytes(Buffer *out, const char *key, Buffer *bytes) {
  pack_string(out, key);
  pack_and_free(out, bytes);
}

static void write_tracks(const Numbers *sorted, Buffer *out) {
  Buffer walkers = {0};
  Buffer counts = {0};
  Buffer firsts = {0};
  Buffer steps = {0};
  uint64_t walker = NONE;
  for (uint32_t first = 0, end = 0; first < sorted->count; first = end) {
    varint_write(&walkers, (sorted->items[first] >> 32) - walker);
    walker = sorted->items[first] >> 32;
    for (uint32_t last = 0; end < sorted->count && sorted->items[end] >> 32 == walker; end++) {
      uint32_t step = (uint32_t)sorted->items[end];
      varint_write(last ? &steps : &firsts,
                   (step / DIRECTIONS - last / DIRECTIONS) * DIRECTIONS + (step - last) % DIRECTIONS);
      last = step;
    }
    varint_write(&counts, end - first);
  }
  move_bytes(out, "walkers", &walkers);
  move_bytes(out, "counts", &counts);
  move_bytes(out, "firsts", &firsts);
  move_bytes(out, "steps", &steps);
}

bool tracks_gather(const Buffer *column, Buffer *out) {
  ByteCursor in = cursor_over(column->data, column->size);
  int64_t entries = token_expect(&in, PACKED_ARRAY);
  in.failed |= entries >= MOST_ENTRIES;
  pack_map(out, 5);
  pack_string(out, "ticks");
  pack_array(out, (size_t)entries);
  Numbers steps = {0};
  Numbers spare = {0};
  Trends trends = {0};
  for (int32_t entry = 1; entry <= entries && !in.failed; entry++)
    gather_entry(&in, entry, &steps, &trends, out);
  map_free(&trends);
  numbers_sort_by_high_half(&steps, &spare);
  write_tracks(&steps, out);
  ARRAY_FREE(steps);
  ARRAY_FREE(spare);
  return !in.failed;
}

// One entry's steps, as a patch lists them.
typedef ARRAY(GapList) StepLists;

static ByteCursor take_bytes(ByteCursor *in) {
  token_expect(in, PACKED_STRING);
  return token_expect_contents(in, PACKED_BYTES);
}

static bool read_track(ByteCursor *firsts, ByteCursor *steps, uint64_t count, Entity walker,
                       StepLists *lists) {
  for (uint64_t entry = 0, direction = 0; count; count--) {
    uint64_t step = varint_read(entry ? steps : firsts);
    entry += step / DIRECTIONS;
    direction = (direction + step) % DIRECTIONS;
    if (step < DIRECTIONS || entry > lists->count)
      return false;
    GapList *list = &lists->items[entry - 1];
    pack_int(&list->items, (int64_t)(walker - list->slot) * DIRECTIONS + (int64_t)direction);
    list->slot = walker;
    list->count++;
  }
  return true;
}

static bool read_tracks(ByteCursor *in, StepLists *lists) {
  ByteCursor walkers = take_bytes(in);
  ByteCursor counts = take_bytes(in);
  ByteCursor firsts = take_bytes(in);
  ByteCursor steps = take_bytes(in);
  for (Entity walker = NONE; walkers.left;) {
    uint64_t gap = varint_read(&walkers);
    if (gap > (uint64_t)(INT32_MAX - walker))
      return false;
    walker += (Entity)gap;
    if (!read_track(&firsts, &steps, varint_read(&counts), walker, lists))
      return false;
  }
  return !in->failed && !counts.failed && !firsts.failed && !steps.failed;
}

static void spread_entry(ByteCursor *in, const GapList *steps, Trends *trends, Buffer *out) {
  int64_t writes = expect_writes_after(in, TICK_ITEMS);
  pack_array(out, 2);
  copy_values(in, 1, out);
  pack_array(out, (size_t)(CHANGES_ITEMS + writes));
  copy_values(in, 1, out);
  pack_array(out, PART_COUNT);
  copy_values(in, PART_STEPS, out);
  pack_array(out, steps->count);
  buffer_append(out, steps->items.data, steps->items.size);
  int64_t count = 2 * token_expect(in, PACKED_MAP);
  pack_array(out, (size_t)count);
  for (; count > 0 && !in->failed; count -= 2)
    trends_restore(trends, in, out);
  copy_values(in, writes, out);
}

bool tracks_spread(const Buffer *map, Buffer *out) {
  ByteCursor in = cursor_over(map->data, map->size);
  token_expect(&in, PACKED_MAP);
  token_expect(&in, PACKED_STRING);
  ByteCursor ticks = cursor_take_value(&in);
  uint32_t entries = (uint32_t)token_expect(&ticks, PACKED_ARRAY);
  StepLists lists = {0};
  ARRAY_RESIZE(lists, entries);
  bool valid = read_tracks(&in, &lists);
  pack_array(out, entries);
  Trends trends = {0};
  EACH(steps, lists) {
    spread_entry(&ticks, steps, &trends, out);
    buffer_free(&steps->items);
  }
  map_free(&trends);
  ARRAY_FREE(lists);
  return valid && !ticks.failed;
}
