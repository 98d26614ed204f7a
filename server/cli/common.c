#include "server/cli/common.h"

#include <uv.h>

#include "proto/base/file.h"
#include "proto/model/show.h"
#include "server/cli/picture.h"

enum { MOST_DEFAULT_THREADS = 8, MOST_THREADS = 256 };

bool option_threads(const Invocation *invocation, uint32_t *threads, Error *error) {
  int64_t number = LESSER(uv_available_parallelism(), MOST_DEFAULT_THREADS);
  bool valid = option_number(invocation, "threads", 1, MOST_THREADS, &number, error);
  *threads = (uint32_t)number;
  return valid;
}

bool state_options_check(const Invocation *invocation, const Schema *schema, Error *error) {
  const char *layer = option_text(invocation, "layer", NULL);
  if (option_given(invocation, "png"))
    return picture_check(schema, layer, error);
  return !layer || error_set(error, STATUS_BAD_INPUT, "--layer goes with --png FILE");
}

bool state_options_write(const Invocation *invocation, const State *state, Tick tick, const World *world,
                         Error *error) {
  const char *png = option_text(invocation, "png", NULL);
  if (png && !picture_write(png, state, world, option_text(invocation, "layer", NULL), error))
    return false;
  const char *path = option_text(invocation, "dump", NULL);
  if (!path)
    return true;
  Buffer dump = {0};
  state_dump(&dump, state, tick);
  bool written = file_write(path, dump.data, dump.size, error);
  buffer_free(&dump);
  return written;
}

void frame_print(const Frame *frame, uint32_t language, bool json) {
  Buffer lines = {0};
  EACH(event, frame->events->all) {
    if (!event_in_language(event, language))
      continue;
    if (json)
      json_append(&lines, event_json(event, frame->state, frame->tick, language));
    else
      event_describe(&lines, event, frame->state, frame->tick, language);
    buffer_add(&lines, "\n");
  }
  if (lines.size)
    fwrite(lines.data, 1, lines.size, stdout);
  buffer_free(&lines);
}
