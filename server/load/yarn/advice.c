// Warnings about Yarn that is valid, but most likely not what its writer meant.
#include "server/load/yarn/syntax.h"
#include "server/world/markup.h"

static void advise_on_speaker(Loader *loader, const YarnLine *line) {
  const Names *speakers = &loader->world->speakers_by_name;
  if (!line->speaker || !is_first_mention(loader->yarn, "speaker", line->speaker))
    return;
  speaker_key(&loader->yarn->literal, line->speaker);
  Spelling spelling = {.typed = loader->yarn->literal.data};
  if (names_get(speakers, spelling.typed))
    return;
  spelling_offer_names(&spelling, speakers);
  if (is_slip(&spelling))
    report_warning(loader, line->place,
                   "no entity is called `%.200s`, so the node's own speaker says this; did you mean `%s`?",
                   line->speaker, spelling.nearest);
}

static void advise_on_dollars(Loader *loader, const char *literal, Place place) {
  const Yarn *yarn = loader->yarn;
  for (const char *at = strchr(literal, '$'); at; at = strchr(at + 1, '$')) {
    const char *name = arena_substring(&loader->arena, at + 1, (size_t)(yarn_name_end(at + 1) - at - 1));
    if (names_get(&yarn->variables, name) || is_reachable_field(loader, name))
      report_warning(loader, place, "`$%.200s` is shown as it is written; for its value, write `{$%.200s}`",
                     name, name);
    else if (names_an_entity(loader, name))
      report_warning(loader, place,
                     "`$%.200s` is shown as it is written; for its name, write `{troupe(\"%.200s\")}`", name,
                     name);
  }
}

static void advise_on_text(Loader *loader, const YarnText *text) {
  advise_on_speaker(loader, &text->line);
  EACH(piece, text->pieces)
    if (piece->literal)
      advise_on_dollars(loader, piece->literal, text->line.place);
}

// Without a `===`, the next node's headers and its `---` are lines of this one.
static void advise_on_missing_end(Loader *loader, const Statement *first) {
  const YarnLine *title = NULL;
  for (const Statement *statement = first; statement; statement = statement->next) {
    const YarnLine *line = statement->sort == STATEMENT_LINE ? &statement->text->line : NULL;
    if (!line)
      title = NULL;
    else if (line->speaker && strcmp(line->speaker, "title") == 0)
      title = line;
    else if (title && strcmp(line->source, "---") == 0)
      report_warning(
          loader, title->place,
          "`%.200s` is spoken as a line of `%.200s`; end that node with `===` before these headers",
          title->source, title->node);
  }
}

static void advise_on_block(Loader *loader, const Statement *first) {
  advise_on_missing_end(loader, first);
  for (const Statement *statement = first; statement; statement = statement->next) {
    if (statement->sort == STATEMENT_COMMAND)
      advise_on_command(loader, statement);
    else if (statement->text && statement->text->line.id && !loader->error_count)
      advise_on_text(loader, statement->text);
    advise_on_block(loader, statement->body);
  }
}

void advise_on_yarn(Loader *loader) {
  if (!loader->yarn)
    return;
  EACH(entry, loader->yarn->nodes.entries)
    for (const YarnNode *node = entry->value; node; node = node->next)
      advise_on_block(loader, node->body);
  if (!loader->error_count)
    advise_on_variables(loader);
}
