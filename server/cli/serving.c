#include "server/cli/serving.h"

#include <unistd.h>

#include "proto/base/platform/process.h"

#include "proto/model/show.h"
#include "server/host/links.h"
#include "server/net/transport/origins.h"

enum { MOST_CLIENTS = 1000000 };

static bool read_origin(const char *given, Arena *arena, const char **origin, Error *error) {
  Buffer normal = {0};
  bool valid = origin_normalize(&normal, given);
  *origin = arena_string(arena, buffer_string(&normal));
  buffer_free(&normal);
  return valid ||
         error_set(error, STATUS_BAD_INPUT, "--allow-origin %s: %s", given,
                   strcmp(given, "null") == 0 ? "any site can send that origin, so it cannot be allowed"
                                              : "an origin looks like https://example.org or file://");
}

static bool read_proxy(const char *given, IpNetwork *proxy, Error *error) {
  return ip_network_parse(given, proxy) ||
         error_set(error, STATUS_BAD_INPUT,
                   "--trust-proxy %s: give an address or a network, such as 10.0.0.0/8", given);
}

bool serving_options(const Invocation *invocation, Arena *arena, ServerOptions *options, Error *error) {
  const char **origins = ARENA_ARRAY(arena, const char *, invocation->options.count);
  IpNetwork *proxies = ARENA_ARRAY(arena, IpNetwork, invocation->options.count);
  *options = (ServerOptions){.listen = option_text(invocation, "listen", "127.0.0.1:7420"),
                             .public_name = option_text(invocation, "public", NULL),
                             .tls = option_given(invocation, "tls"),
                             .certificate = option_text(invocation, "cert", NULL),
                             .private_key = option_text(invocation, "cert-key", NULL),
                             .origins.items = origins,
                             .proxies.items = proxies};
  if (!options->certificate != !options->private_key)
    return error_set(error, STATUS_BAD_INPUT, "--cert and --cert-key go together");
  EACH(option, invocation->options) {
    if (strcmp(option->name, "allow-origin") == 0 &&
        !read_origin(option->value, arena, &origins[options->origins.count++], error))
      return false;
    if (strcmp(option->name, "trust-proxy") == 0 &&
        !read_proxy(option->value, &proxies[options->proxies.count++], error))
      return false;
  }
  int64_t max_clients = 0;
  bool valid = option_number(invocation, "max-clients", 1, MOST_CLIENTS, &max_clients, error);
  options->max_clients = (uint32_t)max_clients;
  return valid;
}

static const char *string_at(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

static void announce(const Server *server, bool json) {
  json_t *line = json_pack("{sssi}", "event", "listening", "port", server_port(server));
  ServerLink links[ROLE_COUNT];
  for (Role role = 0; role < ROLE_COUNT; role++)
    links[role] = server_link(server, role);
  json_object_update_new(line, links_json(links));
  if (json)
    json_print_line(json_incref(line));
  else
    printf("Play:     troupe play '%s'\n"
           "          %s\n"
           "Watch:    troupe play '%s'\n"
           "          %s\n"
           "As host:  troupe play '%s'\n"
           "          %s\n"
           "Keep the host's links to yourself. Ctrl-C stops the server.\n",
           string_at(line, "url"), string_at(line, "web_url"), string_at(line, "spectator_url"),
           string_at(line, "web_spectator_url"), string_at(line, "host_url"),
           string_at(line, "web_host_url"));
  fflush(stdout);
  json_decref(line);
}

typedef struct StopHandles {
  uv_signal_t signals[3];
  union uv_any_handle input;
  char ignored[256]; // of the input
  int open;
} StopHandles;

static void on_signal(uv_signal_t *handle, int number) {
  (void)number;
  uv_stop(handle->loop);
}

static void offer_room(uv_handle_t *input, size_t suggested, uv_buf_t *room) {
  (void)suggested;
  StopHandles *handles = input->data;
  *room = uv_buf_init(handles->ignored, sizeof handles->ignored);
}

static void on_input(uv_stream_t *input, ssize_t size, const uv_buf_t *room) {
  (void)room;
  if (size < 0)
    uv_stop(input->loop);
}

// False if it is no terminal, pipe or socket.
static bool watch_input(uv_loop_t *loop, StopHandles *handles) {
  uv_handle_type type = uv_guess_handle(STDIN_FILENO);
  bool is_pipe = type == UV_NAMED_PIPE || type == UV_TCP;
  if (is_pipe) {
    uv_pipe_init(loop, &handles->input.pipe, false);
    uv_pipe_open(&handles->input.pipe, STDIN_FILENO);
  } else if (type != UV_TTY || uv_tty_init(loop, &handles->input.tty, STDIN_FILENO, true) != 0) {
    return false;
  }
  handles->input.handle.data = handles;
  uv_read_start(&handles->input.stream, offer_room, on_input);
  return true;
}

static void on_closed(uv_handle_t *handle) {
  StopHandles *handles = handle->data;
  if (--handles->open == 0)
    free(handles);
}

static void close_handle(StopHandles *handles, uv_handle_t *handle) {
  handle->data = handles;
  handles->open++;
  uv_close(handle, on_closed);
}

void serving_run(uv_loop_t *loop, const Server *server, const Invocation *invocation) {
  static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};
  pipe_signal_ignore(); // a client that has gone is an error to handle
  StopHandles *handles = NEW(StopHandles);
  for (size_t i = 0; i < LENGTH_OF(SIGNALS); i++) {
    uv_signal_init(loop, &handles->signals[i]);
    if (SIGNALS[i] != SIGHUP || !signal_is_ignored(SIGHUP)) // as under nohup
      uv_signal_start(&handles->signals[i], on_signal, SIGNALS[i]);
  }
  bool watches_input = option_given(invocation, "until-eof") && watch_input(loop, handles);
  announce(server, invocation->json);
  uv_run(loop, UV_RUN_DEFAULT);
  for (size_t i = 0; i < LENGTH_OF(SIGNALS); i++) {
    close_handle(handles, (uv_handle_t *)&handles->signals[i]);
    signal_ignore(SIGNALS[i]); // a second signal must not interrupt the last writes
  }
  if (watches_input)
    close_handle(handles, &handles->input.handle);
}
