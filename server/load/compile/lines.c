// A dialogue is translated as a list of lines for each language, or line by line inside one list.
#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"

typedef struct LineScript {
  Loader *loader;
  const Node *node; // `lines`
  Lines *by_language;
  uint32_t first_draw;
} LineScript;

// A line is its text, a map of that by language, or a map with `text`.
static const Node *text_of(const Node *line) {
  const Node *text = node_find(line, "text");
  return text ? text : line;
}

static void read_variants(Loader *loader, const Node *texts, const Node *audio, Line *line) {
  uint32_t count = texts->type == NODE_LIST ? texts->count : 1;
  if (audio && (audio->type == NODE_LIST ? audio->count : 1) != count)
    report_error(loader, audio->place, "this line has %u texts, so `audio` takes as many files", count);
  check_commas_in_list(loader, texts);
  Variant *variants = ARENA_ARRAY(&loader->world->arena, Variant, count);
  line->variants.items = variants;
  const Node *path = node_first_item(audio);
  EACH_ITEM(text, texts) {
    Clip clip = read_audio(loader, path);
    Template template = read_template(loader, text);
    if (!node_is_blank(text))
      variants[line->variants.count++] = (Variant){template, clip.hash};
    line->length = GREATER(line->length, clip.length);
    path = path && path != audio ? path->next : NULL;
  }
}

// It has no variants if it is blank in this language.
static Line read_line(Loader *loader, const Node *node, uint32_t text_language) {
  Line line = {0};
  const Node *texts = given_in_language(loader, text_of(node), text_language);
  if (texts)
    read_variants(loader, texts, given_in_language(loader, node_get(node, "audio"), text_language), &line);
  else
    check_comment_in_text(loader, text_of(node), true);
  line.speaker =
      read_expression(loader, node_get(node, "speaker"), ANY_ENTITY_TYPE(loader->world->schema), NULL);
  line.until = read_conditions(loader, node_get(node, "until"));
  Tick written = read_fixed_duration(loader, node_get(node, "length"), -1);
  line.length = written < 0 ? line.length : GREATER(written, 1);
  line.pre_delay = read_fixed_duration(loader, node_get(node, "pre_delay"), 0);
  line.post_delay = read_fixed_duration(loader, node_get(node, "post_delay"), 0);
  return line;
}

static Line *new_lines(const LineScript *script, uint32_t language, const Node *list) {
  Line *lines = ARENA_ARRAY(&script->loader->world->arena, Line, GREATER(list->count, 1));
  script->by_language[language].items = lines;
  script->loader->compiler.draw = script->first_draw;
  check_commas_in_list(script->loader, list);
  return lines;
}

static void read_original(const LineScript *script, const Node *list) {
  Loader *loader = script->loader;
  Line *lines = new_lines(script, 0, list);
  EACH_ITEM(node, list) {
    uint32_t errors_before = loader->error_count;
    Line line = lines[script->by_language[0].count++] = read_line(loader, node, 0);
    if (!line.variants.count && loader->error_count == errors_before && !node->faulty)
      report_error(loader, node->place, "this line has no text in `%s`, the first language",
                   loader->world->schema->languages.items[0]);
  }
}

// A blank line falls back, and one for one with the original it keeps that line's speaker.
static void read_translated_list(const LineScript *script, const Node *list, uint32_t language) {
  Loader *loader = script->loader;
  Lines original = script->by_language[0];
  Lines fallback = script->by_language[schema_fallback(loader->world->schema, language)];
  Line *lines = new_lines(script, language, list);
  uint32_t index = 0;
  EACH_ITEM(node, list) {
    Line line = read_line(loader, node, 0);
    if (!line.speaker && GREATER(list->count, 1) == original.count)
      line.speaker = original.items[index].speaker;
    if (!line.variants.count && index < fallback.count)
      line = fallback.items[index];
    if (line.variants.count)
      lines[script->by_language[language].count++] = line;
    index++;
  }
  if (!script->by_language[language].count)
    script->by_language[language] = fallback;
}

static bool has_own_text(const LineScript *script, const Node *list, uint32_t language) {
  EACH_ITEM(node, list)
    if (given_in_language(script->loader, text_of(node), language))
      return true;
  return false;
}

static void read_translated_texts(const LineScript *script, const Node *list, uint32_t language) {
  Loader *loader = script->loader;
  Lines fallback = script->by_language[schema_fallback(loader->world->schema, language)];
  if (fallback.count != script->by_language[0].count)
    fallback = script->by_language[0];
  Line *lines = new_lines(script, language, list);
  EACH_ITEM(node, list) {
    uint32_t index = script->by_language[language].count++;
    lines[index] = read_line(loader, node, language);
    if (!lines[index].variants.count)
      lines[index] = fallback.items[index];
  }
}

static void read_translation(const LineScript *script, const Node *original, uint32_t language) {
  Loader *loader = script->loader;
  if (!language || script->by_language[language].items)
    return;
  uint32_t fallback = schema_fallback(loader->world->schema, language);
  read_translation(script, original, fallback);
  const Node *list = given_in_language(loader, script->node, language);
  if (list) {
    read_translated_list(script, list, language);
  } else if (has_own_text(script, original, language)) {
    read_translated_texts(script, original, language);
  } else {
    script->by_language[language] = script->by_language[fallback];
  }
}

const Lines *read_lines(Loader *loader, const Node *node) {
  const Schema *schema = loader->world->schema;
  LineScript script = {loader, node, ARENA_ARRAY(&loader->world->arena, Lines, schema->languages.count),
                       loader->compiler.draw};
  const Node *original = given_in_language(loader, node, 0);
  if (!original && node_count(node))
    report_missing(
        loader, node,
        arena_format(&loader->arena, "lines in `%s`, the first language", schema->languages.items[0]));
  if (!original)
    return script.by_language;
  read_original(&script, original);
  for (uint32_t language = 1; language < schema->languages.count; language++)
    read_translation(&script, original, language);
  return script.by_language;
}
