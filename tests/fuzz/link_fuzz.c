// A link that is accepted reads the same once it has been written out again.
#include "proto/wire/link.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Buffer texts[3] = {0};
  buffer_append(&texts[0], data, size);
  ServerLink link;
  if (link_parse(texts[0].data, &link, &(Error){0})) {
    link_format(&texts[1], &link);
    if (!link_parse(texts[1].data, &link, &(Error){0}))
      abort();
    link_format(&texts[2], &link);
    if (strcmp(texts[1].data, texts[2].data) != 0)
      abort();
  }
  for (size_t i = 0; i < LENGTH_OF(texts); i++)
    buffer_free(&texts[i]);
  return 0;
}
