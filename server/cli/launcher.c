#include "server/cli/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/term/options.h"
#include "proto/base/array.h"
#include "proto/base/buffer.h"
#include "proto/base/signals.h"

enum { READ_END, WRITE_END, MAX_HELD_BYTES = 1 << 16 };

typedef ARRAY(const char *) Words;

typedef struct Launch {
  char *self;
  bool on_terminal;
  int signals;
  pid_t server; // each 0 unless running
  pid_t client;
  int server_status; // as from waitpid
  int client_status;
  int server_input; // closing it stops the server, as our death does
  int server_output;
  int server_errors;
  Buffer first_line;
  Buffer complaints; // the server's latest, held back while the client has the terminal
} Launch;

static void add_words(Words *words, const char *const *more) {
  for (; more && *more; more++)
    ARRAY_PUSH(*words, *more);
}

static char *own_path(Error *error) {
  char *path = realpath("/proc/self/exe", NULL);
  if (!path)
    error_set(error, STATUS_FAILED, "cannot find this program's own file: %s", strerror(errno));
  return path;
}

// The link goes by the environment, where other users cannot read its key.
static Words client_words(const char *self, Buffer *path, const char *link, const char *const *arguments) {
  setenv(LINK_VARIABLE, link, true);
  buffer_format(path, "%.*s/troupe-client", (int)(strrchr(self, '/') - self), self);
  Words words = {0};
  ARRAY_PUSH(words, path->data);
  add_words(&words, arguments);
  return words;
}

static bool cannot_start(const char *path, int cause, Error *error) {
  return error_set(error, STATUS_FAILED, "cannot start %s: %s", path, strerror(cause));
}

bool launch_client(const char *link, const char *const *client_arguments, Error *error) {
  char *self = own_path(error);
  if (!self)
    return false;
  Buffer path = {0};
  Words words = client_words(self, &path, link, client_arguments);
  ARRAY_PUSH(words, NULL);
  execv(path.data, (char *const *)words.items);
  cannot_start(path.data, errno, error);
  ARRAY_FREE(words);
  buffer_free(&path);
  free(self);
  return false;
}

// The child gets one end of a new pipe as its descriptor `number`, and we keep the other.
typedef struct Pipe {
  int number;
  int childs_end;
  int *ours;
} Pipe;

// Frees the words.
static bool spawn(Words *words, const Pipe *pipes, size_t count, short flags, pid_t *child, Error *error) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  ARRAY(int) theirs = {0};
  int failure = 0;
  for (size_t i = 0; i < count && !failure; i++) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
      failure = errno;
      break;
    }
    ARRAY_PUSH(theirs, ends[pipes[i].childs_end]);
    *pipes[i].ours = ends[!pipes[i].childs_end];
    fcntl(*pipes[i].ours, F_SETFL, O_NONBLOCK);
    posix_spawn_file_actions_adddup2(&files, ARRAY_LAST(theirs), pipes[i].number);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, (short)(flags | POSIX_SPAWN_SETSIGMASK)); // to none blocked
  ARRAY_PUSH(*words, NULL);
  if (!failure)
    failure = posix_spawn(child, words->items[0], &files, &attributes, (char *const *)words->items, environ);
  if (failure)
    cannot_start(words->items[0], failure, error);
  EACH(end, theirs)
    close(*end);
  ARRAY_FREE(theirs);
  ARRAY_FREE(*words);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return !failure;
}

// In a process group of its own, so that Ctrl-C and Ctrl-Z are the client's alone.
static bool start_server(Launch *launch, const char *const *arguments, Error *error) {
  Words words = {0};
  ARRAY_PUSH(words, launch->self);
  add_words(&words, arguments);
  add_words(&words, (const char *[]){"--json", "--until-eof", NULL});
  const Pipe pipes[] = {{STDIN_FILENO, READ_END, &launch->server_input},
                        {STDOUT_FILENO, WRITE_END, &launch->server_output},
                        {STDERR_FILENO, WRITE_END, &launch->server_errors}};
  return spawn(&words, pipes, LENGTH_OF(pipes), POSIX_SPAWN_SETPGROUP, &launch->server, error);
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

static bool start_client(Launch *launch, const char *link_key, const char *const *arguments, Error *error) {
  json_t *links = json_loads(launch->first_line.data, JSON_DISABLE_EOF_CHECK, NULL);
  const char *link = json_string_value(json_object_get(links, link_key));
  bool started = link || error_set(error, STATUS_FAILED, "the server did not say where it listens");
  if (started) {
    set_invitation(links);
    Buffer path = {0};
    Words words = client_words(launch->self, &path, link, arguments);
    started = spawn(&words, NULL, 0, 0, &launch->client, error);
    buffer_free(&path);
  }
  json_decref(links);
  return started;
}

static void close_once(int *descriptor) {
  if (*descriptor >= 0)
    close(*descriptor);
  *descriptor = -1;
}

static size_t read_some(int *descriptor, char *chunk, size_t capacity) {
  ssize_t size = read(*descriptor, chunk, capacity);
  if (size == 0 || (size < 0 && errno != EAGAIN))
    close_once(descriptor);
  return (size_t)GREATER(size, 0);
}

static bool is_listening(const Launch *launch) {
  return strchr(buffer_string(&launch->first_line), '\n') != NULL;
}

static void relay_errors(Launch *launch, const char *chunk, size_t size) {
  if (launch->complaints.size > MAX_HELD_BYTES)
    buffer_truncate(&launch->complaints, 0);
  if (launch->client && launch->on_terminal)
    buffer_append(&launch->complaints, chunk, size);
  else
    fwrite(chunk, 1, size, stderr);
}

static void reap(Launch *launch) {
  int status;
  for (pid_t child; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;)
    if (WIFSTOPPED(status)) {
      if (child == launch->client) // only now has it given the terminal back, for the shell to take
        raise(SIGSTOP);
    } else if (child == launch->client) {
      launch->client = 0;
      launch->client_status = status;
    } else if (child == launch->server) {
      launch->server = 0;
      launch->server_status = status;
    }
}

static void take_signal(Launch *launch) {
  int number = signals_next(launch->signals);
  pid_t foremost = launch->client ? launch->client : launch->server;
  if (number == SIGCHLD)
    reap(launch);
  else if (number != SIGTSTP && number != SIGPIPE && foremost)
    kill(foremost, SIGTERM);
}

static void attend(Launch *launch) {
  struct pollfd sources[] = {{.fd = launch->server_output, .events = POLLIN},
                             {.fd = launch->server_errors, .events = POLLIN},
                             {.fd = launch->signals, .events = POLLIN}};
  char chunk[4096];
  if (poll(sources, LENGTH_OF(sources), -1) <= 0)
    return;
  if (sources[1].revents) {
    relay_errors(launch, chunk, read_some(&launch->server_errors, chunk, sizeof chunk));
  } else if (sources[0].revents) {
    size_t size = read_some(&launch->server_output, chunk, sizeof chunk);
    buffer_append(&launch->first_line, chunk, is_listening(launch) ? 0 : size);
  } else {
    take_signal(launch);
  }
}

static bool ended_well(const char *what, int status, Error *error) {
  if (WIFSIGNALED(status))
    return error_set(error, STATUS_FAILED, "the %s was ended by a signal: %s", what,
                     strsignal(WTERMSIG(status)));
  *error = (Error){.status = (Status)LESSER(WEXITSTATUS(status), STATUS_FAILED)};
  return WEXITSTATUS(status) == 0;
}

// Returns when the server is running and the client is not, or neither is.
static bool run_both(Launch *launch, const char *link_key, const char *const *client_arguments,
                     Error *error) {
  while (launch->server && !is_listening(launch))
    attend(launch);
  if (!launch->server)
    return true;
  if (!start_client(launch, link_key, client_arguments, error))
    return false;
  while (launch->client && launch->server)
    attend(launch);
  if (launch->client)
    kill(launch->client, SIGTERM);
  while (launch->client)
    attend(launch);
  fputs(buffer_string(&launch->complaints), stderr);
  return true;
}

bool launch_served(const char *const *server_arguments, const char *link_key,
                   const char *const *client_arguments, Error *error) {
  static const int CAUGHT[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGPIPE, SIGCHLD, 0};
  Launch launch = {.self = own_path(error),
                   .on_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO),
                   .signals = signals_catch(CAUGHT, error),
                   .server_input = -1,
                   .server_output = -1,
                   .server_errors = -1};
  bool ran = launch.self && launch.signals >= 0 && start_server(&launch, server_arguments, error) &&
             run_both(&launch, link_key, client_arguments, error);
  close_once(&launch.server_input);
  while (launch.server)
    attend(&launch);
  int *open[] = {&launch.server_output, &launch.server_errors, &launch.signals};
  for (size_t i = 0; i < LENGTH_OF(open); i++)
    close_once(open[i]);
  buffer_free(&launch.first_line);
  buffer_free(&launch.complaints);
  free(launch.self);
  return ran && ended_well("server", launch.server_status, error) &&
         ended_well("client", launch.client_status, error);
}
