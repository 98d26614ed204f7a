// Lays the report on an actor out for a terminal.
#include "server/record/ask/questions.h"

typedef struct ReportLayout {
  json_t *lines;
  bool has_chains;
} ReportLayout;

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

static void add_goal(const ReportLayout *layout, size_t index, const json_t *goal) {
  (void)index;
  json_array_append_new(layout->lines, json_sprintf("  %s, priority %lld, %s. %s", string_at(goal, "label"),
                                                    number_at(goal, "priority"), string_at(goal, "state"),
                                                    string_at(goal, "reason")));
  const json_t *chain = json_object_get(goal, "chain");
  for (size_t i = 0; layout->has_chains && i < json_array_size(chain); i++)
    json_array_append_new(layout->lines,
                          json_sprintf("       %s", json_string_value(json_array_get(chain, i))));
}

static void add_step(const ReportLayout *layout, size_t index, const json_t *step) {
  json_t *lines = layout->lines;
  const char *progress = string_at(step, "progress");
  json_array_append_new(lines, json_sprintf("  %d. %s%s%s", (int)index + 1, string_at(step, "reason"),
                                            progress ? ": " : "", progress ? progress : ""));
  if (!layout->has_chains)
    return;
  json_array_append_new(lines, json_sprintf("       step    %s", string_at(step, "label")));
  add_sources(lines, "       does    ", json_object_get(step, "effects"));
  add_sources(lines, "       expects ", json_object_get(step, "expects"));
  if (string_at(step, "serves"))
    json_array_append_new(lines, json_sprintf("       serves  %s", string_at(step, "serves")));
}

static void add_backoff(const ReportLayout *layout, size_t index, const json_t *step) {
  (void)index;
  const char *reason = json_string_value(json_object_get(step, "reason"));
  json_array_append_new(layout->lines,
                        json_sprintf("  %s, until tick %lld%s%s", string_at(step, "label"),
                                     number_at(step, "until"), reason ? ": " : "", reason ? reason : ""));
}

static void add_belief(const ReportLayout *layout, size_t index, const json_t *belief) {
  (void)index;
  json_array_append_new(layout->lines, json_sprintf("  %s", string_at(belief, "text")));
}

static void add_sentence(const ReportLayout *layout, size_t index, const json_t *sentence) {
  (void)index;
  json_array_append_new(layout->lines, json_sprintf("  %s", json_string_value(sentence)));
}

static void add_section(const ReportLayout *layout, const char *heading, const json_t *items,
                        void (*add_item)(const ReportLayout *, size_t, const json_t *)) {
  if (json_array_size(items))
    json_array_append_new(layout->lines, json_string(heading));
  for (size_t i = 0; i < json_array_size(items); i++)
    add_item(layout, i, json_array_get(items, i));
}

json_t *report_lines(const json_t *report, bool has_chains) {
  ReportLayout layout = {json_pack("[O]", json_object_get(report, "reason")), has_chains};
  if (!json_equal(json_object_get(report, "summary"), json_object_get(report, "reason")))
    json_array_append(layout.lines, json_object_get(report, "summary"));
  add_section(&layout, "Goals:", json_object_get(report, "goals"), add_goal);
  add_section(&layout, "Plan:", json_object_get(report, "plan"), add_step);
  add_section(&layout, "Beliefs that this rests on:", json_object_get(report, "beliefs"), add_belief);
  add_section(&layout, "Set aside after failing:", json_object_get(report, "set_aside"), add_backoff);
  add_section(&layout, "Dialogue:", json_object_get(report, "dialogue"), add_sentence);
  add_section(&layout, "Rules:", json_object_get(report, "rules"), add_sentence);
  return layout.lines;
}
