#include "tests/support/villages.h"

#include <sys/stat.h>

#include "proto/base/file.h"

enum { PLOT_WIDTH = 56, PLOT_HEIGHT = 32, LARGEST_RULES = 1 << 20 };

static void add_scatter(Buffer *out, int32_t village) {
  static const struct {
    const char *entry;
    const char *around;
    bool has_home;
  } entries[] = {
      {"kind: house, count: 3, range: 4, spacing: 2, keep_from: {town: 2}", "hall", true},
      {"kind: tree, count: 24, range: 14, spacing: 2, keep_from: {town: 5}", "hall", false},
      {"kind: sheep, count: 10, range: 14, spacing: 3, keep_from: {town: 4, tree: 1}", "hall", false},
      {"kind: farmer, count: 8, range: 10", "hall", true},
      {"kind: soldier, count: 6, range: 12", "hall", true},
      {"kind: goblin, count: 6, range: 8", "camp", true},
  };
  for (size_t i = 0; i < LENGTH_OF(entries); i++) {
    buffer_format(out, "  - {%s, around: %s_%d", entries[i].entry, entries[i].around, village);
    if (entries[i].has_home)
      buffer_format(out, ", home: hall_%d", village);
    buffer_add(out, "}\n");
  }
}

static void lay_out(Buffer *out, int32_t villages) {
  int32_t columns = 1;
  while (columns * columns * PLOT_WIDTH < villages * PLOT_HEIGHT)
    columns++;
  int32_t rows = (villages + columns - 1) / columns;
  buffer_format(out, "map:\n  size: [%d, %d]\nentities:\n", columns * PLOT_WIDTH, rows * PLOT_HEIGHT);
  for (int32_t i = 0; i < villages; i++) {
    int32_t x = i % columns * PLOT_WIDTH;
    int32_t y = i / columns * PLOT_HEIGHT;
    buffer_format(out, "  hall_%d: {kind: town, pos: [%d, %d]}\n", i + 1, x + 16, y + 16);
    buffer_format(out, "  camp_%d: {kind: camp, pos: [%d, %d], prey: hall_%d}\n", i + 1, x + 46, y + 6,
                  i + 1);
  }
  buffer_add(out, "scatter:\n");
  for (int32_t i = 0; i < villages; i++)
    add_scatter(out, i + 1);
}

static bool write_into(const char *folder, const char *name, const Buffer *text, Error *error) {
  Buffer path = {0};
  buffer_format(&path, "%s/%s", folder, name);
  bool written = file_write(path.data, text->data, text->size, error);
  buffer_free(&path);
  return written;
}

bool villages_write(const char *folder, int32_t villages, Error *error) {
  Buffer rules = {0};
  Buffer land = {0};
  mkdir(folder, 0777); // if this fails, so does writing, with the reason
  lay_out(&land, villages);
  bool written =
      file_read(TROUPE_SOURCE_DIR "/tests/bench/villages/rules.yaml", LARGEST_RULES, &rules, error) &&
      write_into(folder, "rules.yaml", &rules, error) && write_into(folder, "land.yaml", &land, error);
  buffer_free(&rules);
  buffer_free(&land);
  return written;
}
