// Lays an explanation out for a terminal.
#include "server/agents/mind.h"

static const char *string_at(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

static json_int_t number_at(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

static void add_sources(json_t *lines, const char *heading, const json_t *sources) {
  Buffer text = {0};
  for (size_t i = 0; i < json_array_size(sources); i++)
    buffer_format(&text, "%s%s", i ? "; " : heading, json_string_value(json_array_get(sources, i)));
  if (text.size)
    json_array_append_new(lines, json_string(text.data));
  buffer_free(&text);
}

static void add_goal(json_t *lines, size_t index, const json_t *goal) {
  (void)index;
  json_array_append_new(lines, json_sprintf("  %s, priority %lld, %s. %s", string_at(goal, "label"),
                                            number_at(goal, "priority"), string_at(goal, "state"),
                                            string_at(goal, "text")));
}

static void add_step(json_t *lines, size_t index, const json_t *step) {
  const char *progress = string_at(step, "progress");
  json_array_append_new(lines, json_sprintf("  %zu. %s%s%s", index + 1, string_at(step, "label"),
                                            progress ? ": " : "", progress ? progress : ""));
  add_sources(lines, "       does    ", json_object_get(step, "effects"));
  add_sources(lines, "       expects ", json_object_get(step, "expects"));
  if (string_at(step, "serves"))
    json_array_append_new(lines, json_sprintf("       serves  %s", string_at(step, "serves")));
}

static void add_backoff(json_t *lines, size_t index, const json_t *step) {
  (void)index;
  const char *reason = string_at(step, "reason");
  json_array_append_new(lines,
                        json_sprintf("  %s, until tick %lld%s%s", string_at(step, "label"),
                                     number_at(step, "until"), reason ? ": " : "", reason ? reason : ""));
}

static void add_section(json_t *lines, const char *heading, const json_t *items,
                        void (*add_item)(json_t *, size_t, const json_t *)) {
  if (json_array_size(items))
    json_array_append_new(lines, json_string(heading));
  for (size_t i = 0; i < json_array_size(items); i++)
    add_item(lines, i, json_array_get(items, i));
}

json_t *explanation_lines(const json_t *explanation) {
  json_t *lines = json_array();
  json_array_append(lines, json_object_get(explanation, "summary"));
  add_section(lines, "Goals:", json_object_get(explanation, "goals"), add_goal);
  add_section(lines, "Plan:", json_object_get(explanation, "plan"), add_step);
  add_section(lines, "Set aside after failing:", json_object_get(explanation, "set_aside"), add_backoff);
  return lines;
}
