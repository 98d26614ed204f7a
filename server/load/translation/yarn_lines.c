// Yarn's lines and options. Translators get them as they were written, with the speaker's name, markup and
// `{expressions}`.
#include "server/load/translation/catalog.h"
#include "server/load/yarn/yarn.h"

// `counts` has how many lines without a tag each node has had so far.
static const char *id_of(Loader *loader, const YarnLine *line, Map *counts) {
  if (strncmp(line->id, "line:", strlen("line:")) == 0)
    return line->id;
  uint64_t key = hash_string(line->node);
  map_put(counts, key, map_get(counts, key) + 1);
  return arena_format(&loader->arena, "dialogue/%s/lines/%u", line->node, (uint32_t)map_get(counts, key));
}

static const char *guidance_for(Loader *loader, const YarnLine *line) {
  if (line->is_option)
    return arena_format(&loader->arena, "An answer that the player may choose, in %s.", line->node);
  const Node *subject = node_get(node_get(node_get(loader->root, "dialogue"), line->node), "for");
  const char *speaker = line->speaker ? line->speaker : subject ? subject->text : "whoever plays it";
  return xliff_text(&loader->arena, arena_format(&loader->arena, "Said by %s, in %s.", speaker, line->node));
}

static void gather_line(Loader *loader, YarnLine *line, const char *id) {
  uint32_t language_count = loader->world->schema->languages.count;
  const char *what =
      arena_format(&loader->arena, "%s of `%s`", line->is_option ? "an option" : "a line", line->node);
  Rendition *renditions =
      catalog_add(loader, (CatalogText){id, what, guidance_for(loader, line), TEXT_YARN,
                                        .original = node_scalar(loader, line->source, line->place)});
  line->translations = ARENA_ARRAY(&loader->arena, const Node *, language_count);
  for (uint32_t language = 1; language < language_count; language++)
    if (loader->catalog->files[language])
      line->translations[language] = renditions[language].node = node_scalar(loader, "", line->place);
}

void gather_yarn(Loader *loader) {
  Map counts = {0};
  EACH(line, yarn_lines(loader))
    if (*(*line)->source)
      gather_line(loader, *line, id_of(loader, *line, &counts));
  uint32_t number = 0;
  EACH(effect, yarn_effects(loader))
    if (strpbrk((*effect)->source, "\"'"))
      gather_quoted(loader, arena_format(&loader->arena, "yarn/effects/%u", ++number),
                    yarn_effect_list(loader, *effect), true);
  map_free(&counts);
}

// The `{expressions}` of a text, without their spaces.
typedef struct YarnPlaceholders {
  Names all;
  Names shown; // not in a tag, where `[select]` or `[plural]` picks by them
} YarnPlaceholders;

// Moves from the opening brace to the closing one.
static const char *read_placeholder(Loader *loader, const char **at) {
  Buffer key = {0};
  bool in_string = false;
  for (; (*at)[1] && (in_string || **at != '}'); ++*at) {
    in_string ^= **at == '"' && (*at)[-1] != '\\';
    if (in_string || **at != ' ')
      buffer_append(&key, *at, 1);
  }
  buffer_append(&key, *at, 1);
  const char *kept = arena_string(&loader->arena, key.data);
  buffer_free(&key);
  return kept;
}

static YarnPlaceholders placeholders_of(Loader *loader, const char *text) {
  YarnPlaceholders found = {0};
  bool is_in_tag = false;
  for (const char *at = text; *at; at++) {
    is_in_tag = *at == '[' || (is_in_tag && *at != ']');
    if (*at == '\\' && at[1]) {
      at++;
    } else if (*at == '{') {
      const char *key = read_placeholder(loader, &at);
      names_put(&found.all, key, key);
      if (!is_in_tag)
        names_put(&found.shown, key, key);
    }
  }
  return found;
}

static const char *first_missing(const Names *wanted, const Names *present) {
  EACH(entry, wanted->entries)
    if (!names_get(present, entry->name))
      return entry->name;
  return NULL;
}

// A translation may pick its words by any variable, but one that awaits review may name a variable that is
// gone.
const char *yarn_mismatch(Loader *loader, const char *original, const char *translation, bool is_draft) {
  YarnPlaceholders sides[] = {placeholders_of(loader, original), placeholders_of(loader, translation)};
  const char *extra = first_missing(is_draft ? &sides[1].all : &sides[1].shown, &sides[0].all);
  const char *lacking = first_missing(&sides[0].shown, &sides[1].all);
  for (size_t i = 0; i < LENGTH_OF(sides); i++) {
    names_free(&sides[i].all);
    names_free(&sides[i].shown);
  }
  if (extra)
    return arena_format(&loader->arena, "this translation has `%.120s`, which the original does not", extra);
  return lacking ? arena_format(&loader->arena, "this translation lacks `%.120s`, which the original has",
                                lacking)
                 : NULL;
}
