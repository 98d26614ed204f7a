#include "server/cli/launcher.h"

static bool refuse(const char *advice, Error *error) {
  return error_set(error, STATUS_BAD_INPUT, "there is no terminal client for Windows; %s", advice);
}

bool launch_client(const char *link, const char *const *client_arguments, Error *error) {
  (void)link;
  (void)client_arguments;
  return refuse("open the session's http link in a browser", error);
}

bool launch_served(const char *const *server_arguments, const char *link_key,
                   const char *const *client_arguments, Error *error) {
  (void)link_key;
  (void)client_arguments;
  return refuse(strcmp(server_arguments[0], "serve") == 0
                    ? "run `troupe serve WORLD`, and open its link in a browser"
                    : "add --serve, and open its link in a browser",
                error);
}
