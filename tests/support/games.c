#include "tests/support/games.h"

#include <stdio.h>
#include <uv.h>

#include "proto/base/file.h"
#include "tests/support/test.h"

enum { PATIENCE_MS = 60000, QUICK_TICKS = 200 };

TroupeClient *game_host(const char *yaml, TroupeHostOptions options) {
  options.files = &(TroupeFile){"world.yaml", yaml, strlen(yaml)};
  options.file_count = 1;
  return troupe_host(&options);
}

TroupeClient *game_serve(Stage *stage, const char *yaml) {
  Buffer text = {0};
  buffer_format(&text, "%s/world.yaml", stage->folder);
  assert_true(file_write(text.data, yaml, strlen(yaml), &(Error){0}));
  stage_start(stage, text.data, false);
  buffer_truncate(&text, 0);
  link_format(&text, &stage->host_link);
  TroupeClient *host = troupe_connect(&(TroupeOptions){.link = text.data});
  buffer_free(&text);
  return host;
}

const TroupeEvent *game_await(TroupeClient *host, TroupeClient *client, TroupeEventType type,
                              const char *name) {
  bool may_need_disk = type == TROUPE_ACK || type == TROUPE_WHY;
  for (int round = 0; round < PATIENCE_MS; round++) {
    for (const TroupeEvent *event; (event = troupe_poll(client));) {
      if (event->type == type && (!name || strcmp(event->name, name) == 0))
        return event;
      if (event->type == TROUPE_ENDED)
        fail_msg("%s", event->text);
    }
    if (!troupe_advance(host, 1.0 / TROUPE_TICKS_PER_SECOND) || round > (may_need_disk ? 2 : QUICK_TICKS))
      uv_sleep(1);
  }
  fail_msg("no event of type %d came", type);
  return NULL;
}

const TroupeEvent *game_ack(TroupeClient *host, int64_t command) {
  const TroupeEvent *ack;
  while ((ack = game_await(host, host, TROUPE_ACK, NULL))->id != command)
    continue;
  return ack;
}

void game_carry_out(TroupeClient *host, int64_t command) {
  const TroupeEvent *ack = game_ack(host, command);
  if (!ack->ok)
    fail_msg("%s", ack->text);
}

void game_run(TroupeClient *host, int ticks) {
  for (int i = 0; i < ticks; i++) {
    assert_int_equal(troupe_advance(host, 1.0 / TROUPE_TICKS_PER_SECOND), 1);
    while (troupe_poll(host))
      continue;
  }
}

Buffer game_save(TroupeClient *host) {
  troupe_save(host);
  size_t size;
  const void *bytes = troupe_event_bytes(game_await(host, host, TROUPE_SAVED, NULL), &size);
  assert_non_null(bytes);
  Buffer save = {0};
  buffer_append(&save, bytes, size);
  return save;
}

Buffer program_output(const char *format, ...) {
  char self[4096];
  assert_int_equal(uv_exepath(self, &(size_t){sizeof self}), 0);
  Buffer command = {0};
  buffer_format(&command, "'%.*s/../bin/troupe' ", (int)(strrchr(self, '/') - self), self);
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&command, format, arguments);
  va_end(arguments);
  FILE *pipe = popen(command.data, "r");
  Buffer output = {0};
  for (char line[4096]; fgets(line, sizeof line, pipe);)
    buffer_add(&output, line);
  if (pclose(pipe) != 0)
    fail_msg("%s failed: %s", command.data, buffer_string(&output));
  buffer_free(&command);
  return output;
}
