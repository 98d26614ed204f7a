#include "server/host/losses.h"

#include "server/host/internal.h"

void host_warn(Host *host, const char *lines, const char *for_others) {
  char *text = string_copy(lines);
  text[strlen(text) - 1] = '\0';
  host->options.log(text);
  server_warn(host->server, text, for_others);
  free(text);
}

void host_report(Host *host, const char *headline, const Buffer *details, const char *for_others) {
  Buffer text = {0};
  buffer_format(&text, "%s\n%s", headline, buffer_string(details));
  host_warn(host, text.data, for_others);
  buffer_free(&text);
}

void refuse_losses(const char *subject, const Buffer *losses, const char *way_on, Error *error) {
  const char *first = buffer_string(losses);
  size_t length = strcspn(first, "\n");
  error_set(error, STATUS_BAD_INPUT, "%s would lose played data: %.*s%s. %s", subject, (int)length, first,
            length + 1 < losses->size ? "; the warning lists the rest" : "", way_on);
}
