// Reads what any tool may have made of the file: other prefixes, groups, and inline marks in a text, whose
// content counts as text. Elements that it does not know are passed over.
#include <expat.h>

#include "server/load/loader.h"
#include "server/load/translation/xliff.h"

typedef struct XliffReader {
  Loader *loader;
  XML_Parser parser;
  Xliff *xliff;
  int depth;
  int unit_depth; // 0 outside a unit
  int text_depth; // 0 outside an element whose text is kept
  bool in_previous_version;
  bool is_po_header;
  bool is_unapproved; // it says `approved="no"`
  bool in_po_reference;
  const char *po_reference[2]; // its parts before and after a colon, or NULL
  bool keeps_space[MAX_NESTING + 1];
  const char **destination; // of that text
  Buffer text;
  ARRAY(XliffNote) notes;
  bool stopped; // at an error that has been reported
} XliffReader;

static const char SPACE[] = " \t\r\n";

// Without its prefix. Having Expat resolve namespaces would be slower, and tell no more.
static const char *local_name(const char *name) {
  const char *end = strchr(name, ':');
  return end ? end + 1 : name;
}

static const char *attribute(const char **attributes, const char *name) {
  for (; *attributes; attributes += 2)
    if (strcmp(local_name(*attributes), name) == 0)
      return attributes[1];
  return "";
}

static const char *keep_attribute(XliffReader *reader, const char **attributes, const char *name) {
  return arena_string(&reader->loader->arena, attribute(attributes, name));
}

static Place place_of(const XliffReader *reader) {
  return (Place){reader->xliff->path, (uint32_t)XML_GetCurrentLineNumber(reader->parser),
                 (uint32_t)XML_GetCurrentColumnNumber(reader->parser) + 1};
}

static void refuse(XliffReader *reader, const char *message) {
  report_error(reader->loader, place_of(reader), "%s", message);
  reader->stopped = true;
  XML_StopParser(reader->parser, false);
}

static void begin_text(XliffReader *reader, const char **destination) {
  reader->destination = destination;
  reader->text_depth = reader->depth;
  buffer_truncate(&reader->text, 0);
}

static void end_text(XliffReader *reader) {
  const char *start = buffer_string(&reader->text);
  const char *end = start + reader->text.size;
  bool trims = !reader->keeps_space[reader->depth];
  start += trims ? strspn(start, SPACE) : 0;
  while (end > start && (trims ? strchr(SPACE, end[-1]) != NULL : end[-1] == '\n'))
    end--;
  *reader->destination = arena_substring(&reader->loader->arena, start, (size_t)(end - start));
  reader->text_depth = 0;
}

static void start_file(XliffReader *reader, const char **attributes) {
  Xliff *xliff = reader->xliff;
  const char *language = keep_attribute(reader, attributes, "target-language");
  if (*xliff->target_language && *language && strcmp(language, xliff->target_language) != 0)
    refuse(reader, "this has a second `target-language`; give each language a file of its own");
  xliff->target_language = *language ? language : xliff->target_language;
  xliff->original = *xliff->original ? xliff->original : keep_attribute(reader, attributes, "original");
}

static void start_unit(XliffReader *reader, const char **attributes) {
  XliffUnit unit = {keep_attribute(reader, attributes, "id"),
                    "",
                    "",
                    "",
                    .approved = strcmp(attribute(attributes, "approved"), "yes") == 0,
                    .place = place_of(reader)};
  ARRAY_PUSH(reader->xliff->units, unit);
  reader->unit_depth = reader->depth;
  reader->notes.count = 0;
  reader->is_po_header = strcmp(attribute(attributes, "restype"), "x-gettext-domain-header") == 0;
  reader->is_unapproved = strcmp(attribute(attributes, "approved"), "no") == 0;
  reader->po_reference[0] = reader->po_reference[1] = NULL;
  if (reader->xliff->units.count > MAX_XLIFF_UNITS)
    refuse(reader, arena_format(&reader->loader->arena, "a file is limited to %d units", MAX_XLIFF_UNITS));
}

static void start_part_of_unit(XliffReader *reader, const char *name, const char **attributes) {
  XliffUnit *unit = &ARRAY_LAST(reader->xliff->units);
  reader->in_previous_version = strcmp(name, "alt-trans") == 0 &&
                                strcmp(attribute(attributes, "alttranstype"), "previous-version") == 0;
  reader->in_po_reference = strcmp(attribute(attributes, "name"), "po-reference") == 0;
  if (strcmp(name, "source") == 0) {
    begin_text(reader, &unit->source);
  } else if (strcmp(name, "target") == 0) {
    unit->state = keep_attribute(reader, attributes, "state");
    unit->place = place_of(reader);
    begin_text(reader, &unit->target);
  } else if (strcmp(name, "note") == 0 && strcmp(attribute(attributes, "from"), "developer") != 0) {
    const char *from = keep_attribute(reader, attributes, "from");
    ARRAY_PUSH(reader->notes, (XliffNote){*from ? from : NULL, ""});
    begin_text(reader, &ARRAY_LAST(reader->notes).text);
  }
}

static void start_root(XliffReader *reader, const char *name, const char **attributes) {
  if (strcmp(name, "xliff") != 0)
    refuse(reader, "this is not XLIFF: it does not begin with `<xliff>`");
  else if (*attribute(attributes, "version") > '1')
    refuse(reader, "this is XLIFF 2; save it as XLIFF 1.2");
}

static void start_element(void *data, const char *whole_name, const char **attributes) {
  XliffReader *reader = data;
  const char *name = local_name(whole_name);
  if (reader->depth == MAX_NESTING) {
    refuse(reader, arena_format(&reader->loader->arena,
                                "this is nested more deeply than the limit of %d levels", MAX_NESTING));
    return;
  }
  const char *space = attribute(attributes, "space");
  reader->keeps_space[reader->depth + 1] =
      *space ? strcmp(space, "preserve") == 0 : reader->keeps_space[reader->depth];
  if (++reader->depth == 1)
    start_root(reader, name, attributes);
  else if (reader->text_depth)
    buffer_add(&reader->text, strcmp(name, "x") == 0 ? attribute(attributes, "equiv-text") : "");
  else if (reader->unit_depth && reader->depth == reader->unit_depth + 1)
    start_part_of_unit(reader, name, attributes);
  else if (reader->unit_depth && reader->in_previous_version && strcmp(name, "source") == 0)
    begin_text(reader, &ARRAY_LAST(reader->xliff->units).previous_source);
  else if (reader->unit_depth && reader->in_po_reference)
    begin_text(reader,
               &reader->po_reference[strcmp(attribute(attributes, "context-type"), "linenumber") == 0]);
  else if (!reader->unit_depth && strcmp(name, "trans-unit") == 0)
    start_unit(reader, attributes);
  else if (!reader->unit_depth && strcmp(name, "file") == 0)
    start_file(reader, attributes);
}

// A file that has been through PO has a header, its ids as references, and its fuzzy units unapproved.
static void end_unit(XliffReader *reader) {
  Arena *arena = &reader->loader->arena;
  XliffUnit *unit = &ARRAY_LAST(reader->xliff->units);
  if (reader->notes.count)
    ARENA_KEEP(arena, unit->notes, reader->notes);
  const char *const *reference = reader->po_reference;
  if (reference[0])
    unit->id = reference[1] ? arena_format(arena, "%s:%s", reference[0], reference[1]) : reference[0];
  if (reader->is_unapproved && strcmp(unit->state, "needs-translation") == 0 && *unit->target &&
      strcmp(unit->target, unit->source) != 0)
    unit->state = "needs-review-translation";
  reader->xliff->units.count -= reader->is_po_header;
  reader->unit_depth = 0;
}

static void end_element(void *data, const char *name) {
  (void)name;
  XliffReader *reader = data;
  if (reader->stopped)
    return;
  if (reader->depth == reader->text_depth)
    end_text(reader);
  if (reader->depth == reader->unit_depth)
    end_unit(reader);
  reader->depth--;
}

static void add_characters(void *data, const char *text, int length) {
  XliffReader *reader = data;
  if (reader->text_depth)
    buffer_append(&reader->text, text, (size_t)length);
}

// Entities could make a small file stand for a huge one, and no translator's tool declares any.
static void start_doctype(void *data, const char *name, const char *system_id, const char *public_id,
                          int has_declarations) {
  (void)name;
  (void)system_id;
  (void)public_id;
  if (has_declarations)
    refuse(data, "declarations inside `<!DOCTYPE>` are not read; take them out");
}

static void skip_entity(void *data, const char *name, int is_parameter) {
  (void)is_parameter;
  XliffReader *reader = data;
  refuse(reader,
         arena_format(&reader->loader->arena, "XML has no `&%.50s;`; write the character itself", name));
}

// In pieces, or Expat would first copy the whole file.
static bool parse(XML_Parser parser, const char *data, size_t size) {
  enum { PIECE = 1 << 20 };
  for (; size > PIECE; data += PIECE, size -= PIECE)
    if (XML_Parse(parser, data, PIECE, false) != XML_STATUS_OK)
      return false;
  return XML_Parse(parser, data, (int)size, true) == XML_STATUS_OK;
}

bool xliff_read(Loader *loader, const char *path, const char *data, size_t size, Xliff *out) {
  *out = (Xliff){path, "", "", "", .units = {0}};
  XliffReader reader = {loader, XML_ParserCreate(NULL), .xliff = out};
  XML_SetUserData(reader.parser, &reader);
  XML_SetElementHandler(reader.parser, start_element, end_element);
  XML_SetCharacterDataHandler(reader.parser, add_characters);
  XML_SetStartDoctypeDeclHandler(reader.parser, start_doctype);
  XML_SetSkippedEntityHandler(reader.parser, skip_entity);
  bool read = parse(reader.parser, data, size);
  if (!read && !reader.stopped)
    report_error(loader, place_of(&reader), "this is not valid XML: %s",
                 XML_ErrorString(XML_GetErrorCode(reader.parser)));
  if (!read)
    ARRAY_FREE(out->units);
  XML_ParserFree(reader.parser);
  buffer_free(&reader.text);
  ARRAY_FREE(reader.notes);
  return read;
}

// A target that is typed in by hand often keeps the state `needs-translation`.
bool xliff_awaits_review(const XliffUnit *unit) {
  return strncmp(unit->state, "needs-", strlen("needs-")) == 0 &&
         strcmp(unit->state, "needs-translation") != 0;
}

static void find_original(void *data, const char *name, const char **attributes) {
  XliffReader *reader = data;
  if (strcmp(local_name(name), "file") != 0)
    return;
  reader->xliff->original = keep_attribute(reader, attributes, "original");
  XML_StopParser(reader->parser, false);
}

const char *xliff_original(Loader *loader, const char *data, size_t size) {
  Xliff xliff = {.original = ""};
  XliffReader reader = {loader, XML_ParserCreate(NULL), .xliff = &xliff};
  XML_SetUserData(reader.parser, &reader);
  XML_SetStartElementHandler(reader.parser, find_original);
  parse(reader.parser, data, size);
  XML_ParserFree(reader.parser);
  return xliff.original;
}
