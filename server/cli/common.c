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

static uint64_t shared_language(const Printer *printer, const Event *event) {
  uint64_t shared = 0;
  EACH(listener, event->listeners) {
    uint64_t language = map_get(&printer->languages, (uint64_t)*listener);
    if (listener != event->listeners.items && language != shared)
      return 0;
    shared = language;
  }
  return shared;
}

static void warn_if_lacking(const Schema *schema, const char *tag) {
  if (schema_language(schema, tag) || languages_are_related(tag, schema->languages.items[0]))
    return;
  fprintf(stderr, "warning: the world has no language `%s`, so this is in `%s`; it has", tag,
          schema->languages.items[0]);
  EACH(known, schema->languages)
    fprintf(stderr, "%s `%s`", known == schema->languages.items ? "" : ",", *known);
  fputs("\n", stderr);
}

static uint32_t language_for(Printer *printer, const Schema *schema, const Event *event) {
  const Detail *joined = event->type == EVENT_JOIN ? event_detail(event, "language") : NULL;
  if (joined && joined->type == DETAIL_STRING)
    map_put(&printer->languages, (uint64_t)event->actor, schema_language(schema, joined->string));
  const char *chosen = option_text(printer->invocation, "lang", NULL);
  if (chosen && !printer->has_checked_language)
    warn_if_lacking(schema, chosen);
  printer->has_checked_language = true;
  if (chosen)
    return schema_language(schema, chosen);
  uint64_t language = shared_language(printer, event);
  return language < schema->languages.count ? (uint32_t)language : 0; // a reload may have dropped it
}

void printer_free(Printer *printer) {
  map_free(&printer->languages);
}

void printer_print(Printer *printer, const Frame *frame) {
  Buffer lines = {0};
  EACH(event, frame->events->all) {
    uint32_t language = language_for(printer, frame->state->schema, event);
    if (!event_in_language(event, language))
      continue;
    if (printer->invocation->json)
      json_append(&lines, event_json(event, frame->state, frame->tick, language));
    else
      event_describe(&lines, event, frame->state, frame->tick, language);
    buffer_add(&lines, "\n");
  }
  if (lines.size)
    fwrite(lines.data, 1, lines.size, stdout);
  buffer_free(&lines);
}
