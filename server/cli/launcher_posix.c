// `troupe play WORLD` is three processes: this one, a server and the terminal client. The server is started
// first, and the client once the server's first line has given its links. When either ends, the other is
// stopped. The server's standard input is a pipe from here, so it stops even if this process is killed.
#include "server/cli/launcher.h"

#include <errno.h>
#include <jansson.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "client/term/options.h"
#include "proto/base/array.h"
#include "proto/base/buffer.h"

enum { STDIO_COUNT = 3, MAX_HELD_BYTES = 1 << 16 };

static const int CAUGHT_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGPIPE, SIGCHLD};

typedef ARRAY(const char *) ArgumentList;

typedef struct ChildProcess {
  uv_process_t process; // first, so that its callback can cast it to the child
  bool running;
  int64_t exit_status;
  int end_signal; // or 0
} ChildProcess;

typedef struct Launcher {
  uv_loop_t loop;
  char *self;
  bool on_terminal;
  uv_signal_t signals[LENGTH_OF(CAUGHT_SIGNALS)];
  ChildProcess server;
  ChildProcess client;
  uv_pipe_t server_pipes[STDIO_COUNT]; // by the server's descriptor
  char read_buffer[4096];
  Buffer first_line;
  Buffer held_errors; // the server's latest, held back while the client has the terminal
} Launcher;

static void add_arguments(ArgumentList *list, const char *const *more) {
  for (; more && *more; more++)
    ARRAY_PUSH(*list, *more);
}

static char *own_path(Error *error) {
  char *path = realpath("/proc/self/exe", NULL);
  if (!path)
    error_set(error, STATUS_FAILED, "cannot find this program's own file: %s", strerror(errno));
  return path;
}

// The link is passed in the environment, where other users cannot read its key.
static ArgumentList client_command(const char *self, Buffer *path, const char *link,
                                   const char *const *arguments) {
  setenv(LINK_VARIABLE, link, true);
  buffer_format(path, "%.*s/troupe-client", (int)(strrchr(self, '/') - self), self);
  ArgumentList command = {0};
  ARRAY_PUSH(command, path->data);
  add_arguments(&command, arguments);
  return command;
}

static bool cannot_start(const char *path, int cause, Error *error) {
  return error_set(error, STATUS_FAILED, "cannot start %s: %s", path, strerror(cause));
}

bool launch_client(const char *link, const char *const *client_arguments, Error *error) {
  char *self = own_path(error);
  if (!self)
    return false;
  Buffer path = {0};
  ArgumentList command = client_command(self, &path, link, client_arguments);
  ARRAY_PUSH(command, NULL);
  execv(path.data, (char *const *)command.items);
  cannot_start(path.data, errno, error);
  ARRAY_FREE(command);
  buffer_free(&path);
  free(self);
  return false;
}

static void on_child_exit(uv_process_t *process, int64_t exit_status, int end_signal) {
  ChildProcess *child = (ChildProcess *)process;
  child->running = false;
  child->exit_status = exit_status;
  child->end_signal = end_signal;
}

// Frees the command.
static bool spawn(uv_loop_t *loop, ChildProcess *child, ArgumentList *command, uv_stdio_container_t *stdio,
                  unsigned flags, Error *error) {
  ARRAY_PUSH(*command, NULL);
  uv_process_options_t options = {.exit_cb = on_child_exit,
                                  .file = command->items[0],
                                  .args = (char **)command->items,
                                  .flags = flags,
                                  .stdio_count = STDIO_COUNT,
                                  .stdio = stdio};
  int failure = uv_spawn(loop, &child->process, &options);
  child->running = !failure || cannot_start(options.file, -failure, error);
  ARRAY_FREE(*command);
  return child->running;
}

static bool is_listening(const Launcher *launcher) {
  return strchr(buffer_string(&launcher->first_line), '\n') != NULL;
}

static void offer_buffer(uv_handle_t *pipe, size_t suggested, uv_buf_t *buffer) {
  (void)suggested;
  Launcher *launcher = pipe->loop->data;
  *buffer = uv_buf_init(launcher->read_buffer, sizeof launcher->read_buffer);
}

static void on_server_output(uv_stream_t *pipe, ssize_t size, const uv_buf_t *buffer) {
  Launcher *launcher = pipe->loop->data;
  if (size < 0)
    uv_read_stop(pipe);
  else if (!is_listening(launcher))
    buffer_append(&launcher->first_line, buffer->base, (size_t)size);
}

static void on_server_errors(uv_stream_t *pipe, ssize_t size, const uv_buf_t *buffer) {
  Launcher *launcher = pipe->loop->data;
  if (size < 0) {
    uv_read_stop(pipe);
  } else if (launcher->client.running && launcher->on_terminal) {
    if (launcher->held_errors.size > MAX_HELD_BYTES) {
      buffer_truncate(&launcher->held_errors, 0);
      buffer_add(&launcher->held_errors, "troupe: the server's earlier messages are left out\n…");
    }
    buffer_append(&launcher->held_errors, buffer->base, (size_t)size);
  } else {
    fwrite(buffer->base, 1, (size_t)size, stderr);
  }
}

// It is detached from the terminal, so that Ctrl-C and Ctrl-Z reach only the client.
static bool start_server(Launcher *launcher, const char *const *arguments, Error *error) {
  ArgumentList command = {0};
  ARRAY_PUSH(command, launcher->self);
  add_arguments(&command, arguments);
  add_arguments(&command, (const char *[]){"--json", "--until-eof", NULL});
  uv_stdio_container_t stdio[STDIO_COUNT];
  for (int i = 0; i < STDIO_COUNT; i++)
    stdio[i] =
        (uv_stdio_container_t){UV_CREATE_PIPE | (i == STDIN_FILENO ? UV_READABLE_PIPE : UV_WRITABLE_PIPE),
                               .data.stream = (uv_stream_t *)&launcher->server_pipes[i]};
  if (!spawn(&launcher->loop, &launcher->server, &command, stdio, UV_PROCESS_DETACHED, error))
    return false;
  uv_read_start(stdio[STDOUT_FILENO].data.stream, offer_buffer, on_server_output);
  uv_read_start(stdio[STDERR_FILENO].data.stream, offer_buffer, on_server_errors);
  return true;
}

static void set_invitation(const json_t *links) {
  static const struct {
    const char *key;
    const char *label;
    bool is_command;
  } WAYS[] = {{"url", "Second terminal:", true},
              {"web_url", "Browser:", false},
              {"web_host_url", "Inspector:", false}};
  Buffer text = {0};
  for (size_t i = 0; i < LENGTH_OF(WAYS); i++) {
    const char *link = json_string_value(json_object_get(links, WAYS[i].key));
    const char *quote = link && strpbrk(link, "?[") ? "'" : "";
    if (link && WAYS[i].is_command)
      buffer_format(&text, "%s troupe play %s%s%s --name bob\n", WAYS[i].label, quote, link, quote);
    else if (link)
      buffer_format(&text, "%s %s\n", WAYS[i].label, link);
  }
  setenv(INVITATION_VARIABLE, buffer_string(&text), true);
  buffer_free(&text);
}

static bool start_client(Launcher *launcher, const char *link_key, const char *const *arguments,
                         Error *error) {
  json_t *links = json_loads(launcher->first_line.data, JSON_DISABLE_EOF_CHECK, NULL);
  const char *link = json_string_value(json_object_get(links, link_key));
  bool started = link || error_set(error, STATUS_FAILED, "the server did not say where it listens");
  if (started) {
    set_invitation(links);
    Buffer path = {0};
    ArgumentList command = client_command(launcher->self, &path, link, arguments);
    uv_stdio_container_t stdio[STDIO_COUNT];
    for (int i = 0; i < STDIO_COUNT; i++)
      stdio[i] = (uv_stdio_container_t){UV_INHERIT_FD, .data.fd = i};
    started = spawn(&launcher->loop, &launcher->client, &command, stdio, 0, error);
    buffer_free(&path);
  }
  json_decref(links);
  return started;
}

// libuv reports only that a child has ended, not that it has been suspended.
static bool was_suspended(const ChildProcess *child) {
  siginfo_t info = {0};
  return child->running && waitid(P_PID, (id_t)child->process.pid, &info, WSTOPPED | WNOHANG) == 0 &&
         info.si_pid;
}

// Ctrl-Z suspends this process only after the client, which must first restore the terminal for the shell.
static void on_signal(uv_signal_t *handle, int number) {
  Launcher *launcher = handle->loop->data;
  ChildProcess *foreground = launcher->client.running ? &launcher->client : &launcher->server;
  if (number == SIGCHLD) {
    if (was_suspended(&launcher->client))
      raise(SIGSTOP);
  } else if (number != SIGTSTP && number != SIGPIPE && foreground->running) {
    uv_process_kill(&foreground->process, SIGTERM);
  }
}

static void open_handles(Launcher *launcher) {
  uv_loop_init(&launcher->loop);
  launcher->loop.data = launcher;
  for (size_t i = 0; i < LENGTH_OF(CAUGHT_SIGNALS); i++) {
    uv_signal_init(&launcher->loop, &launcher->signals[i]);
    uv_signal_start(&launcher->signals[i], on_signal, CAUGHT_SIGNALS[i]);
    uv_unref((uv_handle_t *)&launcher->signals[i]);
  }
  for (int i = 0; i < STDIO_COUNT; i++)
    uv_pipe_init(&launcher->loop, &launcher->server_pipes[i], false);
}

static void close_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  uv_close(handle, NULL);
}

// Closing its input stops the server. The loop runs until it has ended and all its output has been read.
static void stop_server_and_close(Launcher *launcher) {
  uv_close((uv_handle_t *)&launcher->server_pipes[STDIN_FILENO], NULL);
  uv_run(&launcher->loop, UV_RUN_DEFAULT);
  uv_walk(&launcher->loop, close_handle, NULL);
  uv_run(&launcher->loop, UV_RUN_DEFAULT);
  uv_loop_close(&launcher->loop);
}

static bool ended_well(const char *what, const ChildProcess *child, Error *error) {
  if (child->end_signal)
    return error_set(error, STATUS_FAILED, "the %s was ended by a signal: %s", what,
                     strsignal(child->end_signal));
  *error = (Error){.status = (Status)LESSER(child->exit_status, STATUS_FAILED)};
  return child->exit_status == 0;
}

// Returns once the client has ended, or if the server ends before the client starts.
static bool run_client(Launcher *launcher, const char *link_key, const char *const *arguments, Error *error) {
  while (launcher->server.running && !is_listening(launcher))
    uv_run(&launcher->loop, UV_RUN_ONCE);
  if (!launcher->server.running)
    return true;
  if (!start_client(launcher, link_key, arguments, error))
    return false;
  while (launcher->client.running && launcher->server.running)
    uv_run(&launcher->loop, UV_RUN_ONCE);
  if (launcher->client.running)
    uv_process_kill(&launcher->client.process, SIGTERM);
  while (launcher->client.running)
    uv_run(&launcher->loop, UV_RUN_ONCE);
  fputs(buffer_string(&launcher->held_errors), stderr);
  return true;
}

bool launch_served(const char *const *server_arguments, const char *link_key,
                   const char *const *client_arguments, Error *error) {
  Launcher launcher = {.self = own_path(error), .on_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)};
  open_handles(&launcher);
  bool ran = launcher.self && start_server(&launcher, server_arguments, error) &&
             run_client(&launcher, link_key, client_arguments, error);
  stop_server_and_close(&launcher);
  buffer_free(&launcher.first_line);
  buffer_free(&launcher.held_errors);
  free(launcher.self);
  return ran && ended_well("server", &launcher.server, error) &&
         ended_well("client", &launcher.client, error);
}
