// The input is a YAML file, or two with a form feed between them.
#include "tests/support/loading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *text = (const char *)data;
  const char *feed = memchr(text, '\f', size);
  size_t first = feed ? (size_t)(feed - text) : size;
  Source sources[] = {{"a.yaml", text, first}, {"b.yaml", feed ? feed + 1 : "", feed ? size - first - 1 : 0}};
  load_or_refuse(sources, LENGTH_OF(sources));
  return 0;
}
