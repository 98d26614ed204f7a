#include "client/term/screen/prompt.h"

#include <stdio.h>

#include "client/term/local_commands.h"
#include "client/term/text/columns.h"

enum { ASK_INTERVAL_MS = 250 };

static const char SEPARATOR[] = " · ";

static void suggest_layers(const App *app, const char *typed, Phrases *out) {
  const char *verb = typed + (*typed == '/');
  const char *layer;
  for (size_t i = 0;
       strncmp(verb, "layer ", strlen("layer ")) == 0 && (layer = troupe_layer_name(app->client, i)); i++)
    phrases_add(out, arena_format(&out->arena, "%slayer %s", *typed == '/' ? "/" : "", layer));
}

void prompt_edited(CommandPrompt *prompt, App *app) {
  const char *typed = buffer_string(&prompt->editor.line);
  prompt->picked = 0;
  phrases_clear(&prompt->matches);
  completion_find(&prompt->possible, typed, &prompt->matches);
  if (prompt->matches.all.count)
    return;
  Phrases local = {0};
  suggest_local_commands(app, typed, &local);
  suggest_layers(app, typed, &local);
  completion_find(&local, typed, &prompt->matches);
  phrases_free(&local);
}

static void take_suggestions(CommandPrompt *prompt, const TroupeEvent *event) {
  prompt->question = 0;
  phrases_clear(&prompt->possible);
  for (size_t i = 0; i < troupe_event_count(event, ""); i++) {
    char index[24];
    snprintf(index, sizeof index, "%zu", i);
    phrases_add(&prompt->possible, troupe_event_string(event, index));
  }
}

void prompt_on_event(CommandPrompt *prompt, App *app, const TroupeEvent *event) {
  // On a map something changes at every tick, so there the answer matters only while one types.
  bool change_matters = prompt->editor.line.size || !app_has_map(app);
  prompt->stale |= event->type == TROUPE_SNAPSHOT || event->type == TROUPE_ACK ||
                   (event->type == TROUPE_DELTA && change_matters);
  if (event->type == TROUPE_SUGGESTIONS)
    take_suggestions(prompt, event);
  if ((event->type == TROUPE_SUGGESTIONS || event->type == TROUPE_SNAPSHOT) && !prompt->picked)
    prompt_edited(prompt, app);
}

int prompt_refresh(CommandPrompt *prompt, App *app, int64_t now) {
  if (!prompt->stale || prompt->question || troupe_status(app->client)->role != TROUPE_PLAYER)
    return -1;
  if (now < prompt->asked_at + ASK_INTERVAL_MS)
    return (int)(prompt->asked_at + ASK_INTERVAL_MS - now);
  prompt->question = troupe_ask_suggestions(app->client);
  prompt->asked_at = now;
  prompt->stale = false;
  return -1;
}

static bool extend_to_shared_start(CommandPrompt *prompt) {
  Buffer shared = {0};
  completion_shared_start(&prompt->matches, &shared);
  bool longer = shared.size > prompt->editor.line.size &&
                strncasecmp(shared.data, buffer_string(&prompt->editor.line), prompt->editor.line.size) == 0;
  if (longer)
    editor_replace(&prompt->editor, shared.data);
  buffer_free(&shared);
  return longer;
}

void prompt_complete(CommandPrompt *prompt, int direction) {
  uint32_t count = prompt->matches.all.count;
  if (!count || (!prompt->picked && extend_to_shared_start(prompt)))
    return;
  if (direction > 0)
    prompt->picked = prompt->picked % count + 1;
  else
    prompt->picked = prompt->picked > 1 ? prompt->picked - 1 : count;
  editor_replace(&prompt->editor, prompt->matches.all.items[prompt->picked - 1]);
}

// The rest of the first match, if that goes on from the cursor.
static const char *inline_completion(const CommandPrompt *prompt) {
  const Buffer *line = &prompt->editor.line;
  if (!line->size || prompt->editor.cursor < line->size || prompt->picked || !prompt->matches.all.count)
    return "";
  const char *match = prompt->matches.all.items[0];
  return strncasecmp(match, line->data, line->size) == 0 ? match + line->size : "";
}

bool prompt_accept(CommandPrompt *prompt) {
  bool has_ghost = *inline_completion(prompt);
  if (has_ghost)
    editor_replace(&prompt->editor, prompt->matches.all.items[0]);
  return has_ghost;
}

void prompt_draw(const CommandPrompt *prompt, TermCanvas *canvas, ScreenRect row) {
  canvas_text(canvas, &row, (Style){A_BOLD, TERM_COLOR(COLOR_GREEN), 0}, "> ");
  const char *line = buffer_string(&prompt->editor.line);
  const char *cursor = line + prompt->editor.cursor;
  int before = columns_of(line, prompt->editor.cursor);
  while (line < cursor && before > row.width - 2) {
    size_t size = character_size(line);
    before -= columns_of(line, size);
    line += size;
  }
  int x = row.x + before;
  canvas_text(canvas, &row, PLAIN, line);
  canvas_text(canvas, &row, FAINT, inline_completion(prompt));
  move(row.y, x);
}

// Starts late enough for the picked match to be seen.
static uint32_t first_match_shown(const CommandPrompt *prompt, TermCanvas *canvas, int width) {
  uint32_t first = prompt->picked;
  for (; first; first--) {
    width -= canvas_measure(canvas, prompt->matches.all.items[first - 1]) + canvas_measure(canvas, SEPARATOR);
    if (width < 0 && first < prompt->picked)
      break;
  }
  return first;
}

void prompt_draw_matches(const CommandPrompt *prompt, TermCanvas *canvas, ScreenRect row) {
  uint32_t first = first_match_shown(prompt, canvas, row.width);
  for (uint32_t i = first; i < prompt->matches.all.count && row.width; i++) {
    const char *match = prompt->matches.all.items[i];
    canvas_text(canvas, &row, FAINT, i > first ? SEPARATOR : "");
    if (i > first && canvas_measure(canvas, match) > row.width) {
      canvas_text(canvas, &row, FAINT, "…");
      break;
    }
    size_t size = strlen(match);
    size -= size && match[size - 1] == ' ';
    canvas_span(canvas, &row, i + 1 == prompt->picked ? (Style){.attributes = A_REVERSE} : FAINT, match,
                size);
  }
}

void prompt_free(CommandPrompt *prompt) {
  editor_free(&prompt->editor);
  phrases_free(&prompt->possible);
  phrases_free(&prompt->matches);
}
