#include "tests/support/stage.h"

#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/machine.h"
#include "tests/support/test.h"

enum { PATIENCE_SECONDS = 200 };

Stage stage_new(void) {
  Stage stage = {.folder = "/tmp/troupe-stage-XXXXXX"};
  assert_non_null(mkdtemp(stage.folder));
  snprintf(stage.db, sizeof stage.db, "%s/troupe.db", stage.folder);
  return stage;
}

void stage_start(Stage *stage, const char *world, bool tls) {
  setenv("XDG_STATE_HOME", stage->folder, true);
  char program[PATH_MAX];
  assert_non_null(realpath("/proc/self/exe", program));
  memcpy(strrchr(program, '/'), "/../bin/troupe", sizeof "/../bin/troupe");
  int input[2];
  int output[2];
  assert_true(pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  const char *arguments[] = {program,
                             "serve",
                             world,
                             "--db",
                             stage->db,
                             "--listen",
                             "127.0.0.1:0",
                             "--seed=1",
                             "--json",
                             "--until-eof",
                             tls ? "--tls" : NULL,
                             NULL};
  assert_int_equal(posix_spawn(&stage->server, program, &actions, NULL, (char **)arguments, environ), 0);
  posix_spawn_file_actions_destroy(&actions);
  close(input[0]);
  close(output[1]);
  stage->input = input[1];
  json_t *line = json_loadfd(output[0], JSON_DISABLE_EOF_CHECK, NULL);
  close(output[0]);
  assert_non_null(line);
  assert_true(link_parse(json_string_value(json_object_get(line, "url")), &stage->link, &(Error){0}));
  assert_true(
      link_parse(json_string_value(json_object_get(line, "host_url")), &stage->host_link, &(Error){0}));
  assert_true(link_parse(json_string_value(json_object_get(line, "spectator_url")), &stage->spectator_link,
                         &(Error){0}));
  json_decref(line);
  stage->deadline = time(NULL) + PATIENCE_SECONDS;
}

void stage_stop(const Stage *stage) {
  close(stage->input);
  int status;
  waitpid(stage->server, &status, 0);
  assert_int_equal(status, 0);
}

void stage_remove(const Stage *stage) {
  folder_remove(stage->folder);
}
