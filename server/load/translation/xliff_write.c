#include "server/load/translation/xliff.h"

// The size of the character here if XML has no way to write it; else 0.
static size_t forbidden_size(const char *at) {
  if ((unsigned char)*at < ' ')
    return !strchr("\t\n\r", *at);
  bool is_noncharacter = at[0] == '\xEF' && at[1] == '\xBF' && (at[2] == '\xBE' || at[2] == '\xBF');
  return is_noncharacter ? 3 : 0;
}

static void add_allowed(Buffer *out, const char *text) {
  for (size_t size; *text; text += GREATER(size, 1)) {
    size = forbidden_size(text);
    buffer_append(out, size ? "\uFFFD" : text, size ? strlen("\uFFFD") : 1);
  }
}

const char *xliff_text(Arena *arena, const char *text) {
  const char *at = text;
  while (*at && !forbidden_size(at))
    at++;
  if (!*at)
    return text;
  Buffer allowed = {0};
  add_allowed(&allowed, text);
  text = arena_string(arena, allowed.data);
  buffer_free(&allowed);
  return text;
}

// `special` has the characters that need escaping where this stands.
static void add_escaped(Buffer *out, const char *text, const char *special) {
  while (*text) {
    size_t plain = strcspn(text, special);
    buffer_append(out, text, plain);
    text += plain;
    const char *name = *text == '&' ? "amp" : *text == '<' ? "lt" : *text == '>' ? "gt" : NULL;
    if (name)
      buffer_format(out, "&%s;", name);
    else if (*text)
      buffer_format(out, "&#%d;", *text);
    text += *text != 0;
  }
}

static void add_attribute(Buffer *out, const char *name, const char *value) {
  if (!value || !*value)
    return;
  buffer_format(out, " %s=\"", name);
  add_escaped(out, value, "&<>\"\t\n\r");
  buffer_add(out, "\"");
}

static void add_content(Buffer *out, const char *before, const char *text, const char *after) {
  buffer_add(out, before);
  add_escaped(out, text, "&<>\r");
  buffer_add(out, after);
}

static void add_note(Buffer *out, XliffNote note) {
  buffer_add(out, "  <note");
  add_attribute(out, "from", note.from);
  add_content(out, ">", note.text, "</note>\n");
}

static void add_unit(Buffer *out, const XliffUnit *unit) {
  buffer_add(out, "<trans-unit");
  add_attribute(out, "id", unit->id);
  add_attribute(out, "approved", unit->approved ? "yes" : NULL);
  add_attribute(out, "translate", unit->is_closed ? "no" : NULL);
  add_content(out, " xml:space=\"preserve\">\n  <source>", unit->source, "</source>\n  <target");
  add_attribute(out, "state", unit->state);
  add_content(out, ">", unit->target, "</target>\n");
  if (unit->guidance)
    add_note(out, (XliffNote){"developer", unit->guidance});
  EACH(note, unit->notes)
    add_note(out, *note);
  if (unit->place.line) {
    add_content(out, "  <context-group purpose=\"location\"><context context-type=\"sourcefile\">",
                unit->place.file, "</context>");
    buffer_format(out, "<context context-type=\"linenumber\">%u</context></context-group>\n",
                  unit->place.line);
  }
  if (unit->previous_source) {
    add_content(out, "  <alt-trans alttranstype=\"previous-version\"><source>", unit->previous_source,
                "</source>");
    add_content(out, "<target>", unit->target, "</target></alt-trans>\n");
  }
  buffer_add(out, "</trans-unit>\n");
}

void xliff_write(Buffer *out, const Xliff *xliff) {
  buffer_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<xliff version=\"1.2\" xmlns=\"urn:oasis:names:tc:xliff:document:1.2\">\n<file");
  add_attribute(out, "original", xliff->original);
  add_attribute(out, "source-language", xliff->source_language);
  add_attribute(out, "target-language", xliff->target_language);
  buffer_add(out, " datatype=\"plaintext\">\n<body>\n");
  EACH(unit, xliff->units)
    add_unit(out, unit);
  buffer_add(out, "</body>\n</file>\n</xliff>\n");
}
