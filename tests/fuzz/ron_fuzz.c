// The input is a *.d_group.ron file.
#include "tests/support/loading.h"

static const char WORLD[] = "world: {languages: [en, de], player: {kind: ai}}\n"
                            "kinds:\n"
                            "  ai:\n"
                            "    fields:\n"
                            "      recipes: set of [screw, iron_ingot]\n"
                            "      memories: {items: {iron_ore: int}}\n"
                            "      mood: {hope: int}\n"
                            "dialogue_sets: {tier1: {}}\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source sources[] = {{"world.yaml", WORLD, strlen(WORLD)}, {"a.d_group.ron", (const char *)data, size}};
  load_or_refuse(sources, LENGTH_OF(sources));
  return 0;
}
