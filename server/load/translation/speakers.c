// The speaker's name in a translated line of Yarn. A translator may keep it, translate it or leave it off, so
// what comes before a colon can also be the first words of the line.

#include "server/load/translation/catalog.h"
#include "server/load/translation/checks.h"
#include "server/world/markup.h"

static const char WIDE_COLON[] = "：";

// The first that could end a name, or NULL.
static const char *find_colon(const char *text) {
  int depth = 0;
  for (const char *at = text; *at; at += at[0] == '\\' && at[1] ? 2 : 1) {
    depth += (*at == '[' || *at == '{') - (depth && (*at == ']' || *at == '}'));
    size_t size = *at == ':' ? 1 : strncmp(at, WIDE_COLON, strlen(WIDE_COLON)) == 0 ? strlen(WIDE_COLON) : 0;
    if (size && !depth && at > text && at[size] && !is_time_or_link(at, at + size))
      return at;
  }
  return NULL;
}

// It lasts until the next call.
static const char *key_of(Loader *loader, const char *name) {
  speaker_key(&loader->yarn->literal, name);
  return buffer_string(&loader->yarn->literal);
}

static const char *title_of(Loader *loader, const Blueprint *entity, uint32_t language) {
  World *world = loader->world;
  Value title = NONE;
  EACH(start, starts_for(world, entity, schema_builtin(world->schema, FIELD_TITLE)))
    title = start->field->index == FIELD_TITLE ? start->value : title;
  return texts_get(&world->texts, title, language);
}

// Whether the key is its title or an alias, or a part of one.
static bool goes_by(Loader *loader, const Blueprint *entity, const char *key, uint32_t language) {
  World *world = loader->world;
  EACH(start, starts_for(world, entity, schema_builtin(world->schema, FIELD_ALIASES)))
    if (start->field->index == FIELD_ALIASES &&
        strstr(key_of(loader, texts_get(&world->texts, start->key, language)), key))
      return true;
  return strstr(key_of(loader, title_of(loader, entity, language)), key);
}

static const Blueprint *entity_called(Loader *loader, const char *key, uint32_t language) {
  Names *titles = &loader->catalog->speakers_by_title;
  const char *listed = arena_format(&loader->arena, "%u", language);
  if (!names_get(titles, listed)) {
    names_put(titles, listed, listed);
    EACH(entity, loader->world->entities)
      if (entity->kind && entity->kind->index != WORLD_KIND && *title_of(loader, entity, language))
        names_put(titles,
                  arena_format(&loader->arena, "%u %s", language,
                               key_of(loader, title_of(loader, entity, language))),
                  entity);
  }
  const Blueprint *titled = names_get(titles, arena_format(&loader->arena, "%u %s", language, key));
  return titled ? titled : names_get(&loader->world->speakers_by_name, key);
}

static bool is_name(Loader *loader, const YarnLine *line, const Node *translation, const char *name) {
  if (strcmp(name, line->speaker) == 0 || strpbrk(line->speaker, "[{"))
    return true;
  uint32_t language = translation->language;
  const char *key = arena_string(&loader->arena, key_of(loader, name));
  const char *original = arena_string(&loader->arena, key_of(loader, line->speaker));
  const Blueprint *speaker = names_get(&loader->world->speakers_by_name, original);
  if (strcmp(key, original) == 0 || (speaker && goes_by(loader, speaker, key, language)))
    return true;
  const Blueprint *named = entity_called(loader, key, language);
  if (named && named != speaker && !goes_by(loader, named, original, 0))
    report_warning(loader, translation->place, "this names `%.100s`, but the line is said by `%.100s`", name,
                   line->speaker);
  if (named || !speaker)
    return true;
  // While its title is as in the first language, a new name is told from words only by its length.
  bool is_renamed = strcmp(title_of(loader, speaker, language), title_of(loader, speaker, 0)) != 0;
  if (!is_renamed && (!strchr(key, ' ') || strchr(original, ' ')))
    return true;
  report_warning(
      loader, translation->place,
      "`%.100s` is no title or alias of `%s`, so it is read as words of the line; begin with `%.100s:`", name,
      speaker->name, line->speaker);
  return false;
}

YarnPieces parse_translated_line(Loader *loader, const YarnLine *line, const Node *translation) {
  const char *text = translation->text + strspn(translation->text, " \t");
  const char *colon = line->speaker ? find_colon(text) : NULL;
  const char *end = colon;
  while (end && end[-1] == ' ')
    end--;
  const char *name = end ? arena_substring(&loader->arena, text, (size_t)(end - text)) : NULL;
  YarnLine read_as = *line;
  Node written = *translation;
  if (!name || !is_name(loader, line, translation, name))
    read_as.speaker = NULL;
  else if (*colon != ':')
    written.text = arena_format(&loader->arena, "%s: %s", name, colon + strlen(WIDE_COLON));
  return parse_translation(loader, &read_as, &written);
}
