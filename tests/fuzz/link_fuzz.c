// A link that is accepted reads the same once it has been written out again. The same text is also read as
// each header that holds an address.
#include "server/net/transport/origins.h"
#include "server/net/transport/proxies.h"

// Cuts the text up.
static void read_as_headers(char *text) {
  Buffer origin = {0};
  origin_normalize(&origin, text);
  buffer_free(&origin);
  origin_is_at_host("https://play.example", text);
  Forwarding forwarding = proxy_read_forwarding((TrustedProxies){0}, text);
  if (forwarding.has_client && (!forwarding.is_from_outside || ip_is_loopback(forwarding.client)))
    abort();
}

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
  read_as_headers(texts[0].data);
  for (size_t i = 0; i < LENGTH_OF(texts); i++)
    buffer_free(&texts[i]);
  return 0;
}
