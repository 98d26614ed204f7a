// Yarn's lines, options and commands as players get them: filled in, and with their markup taken out.
#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/dialogue/internal.h"
#include "server/lang/prose.h"

// As .NET shows a float: with the fewest digits that tell it from others.
void yarn_show_number(Buffer *out, Value number) {
  double real = number_real(number);
  if (real == floor(real) && fabs(real) < 1e15)
    buffer_format(out, "%lld", (long long)(fabs(real) < 1e7 ? real : number_decimal(number)));
  else
    buffer_format(out, "%.9G", number_decimal(number));
}

void yarn_show(Buffer *out, Scope *scope, const Expr *expr, uint32_t language) {
  if (expr->type.base == TYPE_NUMBER)
    yarn_show_number(out, evaluate(scope, expr));
  else if (expr->type.base == TYPE_BOOL)
    buffer_add(out, evaluate(scope, expr) ? "True" : "False");
  else
    template_render(out, scope, (Template){&(Piece){.expr = expr}, 1}, language);
}

// A value may bring markup along, as in Yarn, but its backslashes are its own.
static void escape_value(Buffer *text, size_t start, Arena *arena) {
  if (!strpbrk(buffer_string(text) + start, "\\" MARKUP_SPEAKER MARKUP_VALUE))
    return;
  const char *value = arena_string(arena, text->data + start);
  buffer_truncate(text, start);
  for (; *value; value++)
    if (*value != *MARKUP_SPEAKER && *value != *MARKUP_VALUE)
      buffer_append(text, *value == '\\' ? "\\\\" : value, *value == '\\' ? 2 : 1);
}

static bool opens_property(const Buffer *text) {
  return text->size >= 2 && strcmp(text->data + text->size - 2, "=" MARKUP_VALUE) == 0;
}

// `[select]` and the game look a property up by its value, which no label or translation may change.
static void show_property(Buffer *out, Scope *scope, const Expr *expr) {
  if (expr->type.base == TYPE_WORD)
    show_value(out, scope->view->state, TYPE_WORD, evaluate(scope, expr));
  else
    yarn_show(out, scope, expr, 0);
}

static const char *fill_in(Sim *sim, Scope *scope, Template template, uint32_t language, bool has_markup) {
  if (template.count == 1 && template.items[0].literal)
    return template.items[0].literal;
  Buffer *text = &sim->dialogue->text;
  buffer_truncate(text, 0);
  EACH(piece, template) {
    size_t start = text->size;
    if (piece->literal)
      buffer_add(text, piece->literal);
    else if (opens_property(text))
      show_property(text, scope, piece->expr);
    else
      yarn_show(text, scope, piece->expr, language);
    if (!piece->literal && has_markup)
      escape_value(text, start, &sim->events.arena);
  }
  return arena_string(&sim->events.arena, buffer_string(text));
}

// What goes wrong in a translation must not change what happens.
Marked yarn_render(Sim *sim, Scope *scope, Template template, Template original, uint32_t language) {
  Dialogues *dialogues = sim->dialogue;
  const char *problem = dialogues->problem;
  uint32_t effort = dialogues->effort;
  const char *text = fill_in(sim, scope, template, language, true);
  if (language) {
    dialogues->problem = problem;
    dialogues->effort = effort;
  }
  uint32_t written_in = template.items == original.items ? 0 : language;
  return markup_read(&sim->events.arena, text, sim->world->schema->languages.items[written_in]);
}

uint32_t yarn_add_tags(Sim *sim, Tags tags, Detail *out) {
  if (!tags.count)
    return 0;
  Detail *items = ARENA_ARRAY(&sim->events.arena, Detail, tags.count);
  for (uint32_t i = 0; i < tags.count; i++)
    items[i] = STRING_DETAIL(NULL, tags.items[i]);
  *out = (Detail){"tags", DETAIL_LIST, tags.count, .items = items};
  return 1;
}

static bool is_titled(const Sim *sim, Entity entity, const char *name) {
  Value title = state_builtin(sim->state, entity, FIELD_TITLE);
  return title && strcmp(texts_get(&sim->state->texts, title, 0), name) == 0;
}

// NONE if it names one of the world's entities that has been removed.
static Entity find_speaker(Sim *sim, const Play *play, const char *name) {
  Entity self = state_record(sim->state, play->here.firing.self) ? play->here.firing.self : play->firing.self;
  if (!name || is_titled(sim, self, name))
    return self;
  if (is_titled(sim, play->player, name))
    return play->player;
  speaker_key(&sim->dialogue->text, name);
  const Blueprint *named = names_get(&sim->world->speakers_by_name, sim->dialogue->text.data);
  Entity entity = named ? sim->named[named - sim->world->entities.items] : state_find(sim->state, name);
  if (named && !state_record(sim->state, entity))
    return NONE;
  return entity && entity != WORLD_ENTITY ? entity : self;
}

// The arrays have an entry for each language.
typedef struct RenderedLine {
  const char **texts;
  const char **names;
  Detail *markups;
  bool has_markup;
} RenderedLine;

static RenderedLine render_line(Sim *sim, const Play *play, Scope *scope) {
  Arena *arena = &sim->events.arena;
  const Dialogue *dialogue = frame_dialogue(&play->here);
  uint32_t language_count = sim->world->schema->languages.count;
  const char **texts = ARENA_ARRAY(arena, const char *, 2 * language_count);
  const char **names = texts + language_count;
  Detail *markups = ARENA_ARRAY(arena, Detail, language_count);
  uint32_t line = play_instruction(play)->line;
  bool has_markup = false;
  for (uint32_t language = 0; language < language_count; language++) {
    Marked marked = yarn_render(sim, scope, dialogue->lines[language].items[line].variants.items[0].text,
                                dialogue->lines[0].items[line].variants.items[0].text, language);
    texts[language] = marked.text;
    names[language] = marked.name ? marked.name : names[0];
    markups[language] = marked.markup;
    has_markup |= marked.markup.count > 0;
  }
  return (RenderedLine){texts, names, markups, has_markup};
}

// Markup has other ranges in each language, so a line that has any is sent once for each. Returns its length.
static Tick send_line(Sim *sim, const Play *play, Entity speaker, const RenderedLine *line) {
  uint32_t language_count = sim->world->schema->languages.count;
  Tick length = reading_time(unicode_length(line->texts[0]));
  Detail details[7] = {STRING_DETAIL("dialogue", frame_dialogue(&play->here)->trigger.is.name),
                       TEXT_DETAIL("text", line->texts), NUMBER_DETAIL("ticks", length)};
  uint32_t count = 3;
  if (line->names[0])
    details[count++] = TEXT_DETAIL("name", line->names);
  count += yarn_add_tags(sim, play_line(play)->tags, &details[count]);
  if (play_waits_for_next(sim, play))
    details[count++] = BOOL_DETAIL("waits", true);
  const Entities *audience = audience_find(sim, play, speaker);
  bool is_split = line->has_markup && language_count > 1;
  for (uint32_t language = 0; language < (is_split ? language_count : 1); language++) {
    details[count] = line->markups[language];
    Event *event =
        events_add(&sim->events, EVENT_SAY, speaker, details, count + (line->markups[language].count > 0));
    event->language = is_split ? (int32_t)language : EVERY_LANGUAGE;
    audience_address(sim, play, event, audience);
  }
  return length;
}

Tick yarn_say(Sim *sim, Play *play) {
  Scope scope = interpreter_scope(sim, play);
  RenderedLine line = render_line(sim, play, &scope);
  if (interpreter_stop_if_failed(sim, play))
    return 0;
  Entity speaker = find_speaker(sim, play, line.names[0]);
  if (!speaker)
    return 0;
  Tick length = send_line(sim, play, speaker, &line);
  const Entities *audience = audience_find(sim, play, speaker);
  audience_introduce(sim, audience, &scope, play_line(play)->variants.items[0].text);
  audience_hold(sim, play, audience, length);
  return length;
}

void yarn_repeat(Sim *sim, const Play *play) {
  interpreter_clear_problem(sim);
  Scope scope = interpreter_scope(sim, play);
  RenderedLine line = render_line(sim, play, &scope);
  Entity speaker = find_speaker(sim, play, line.names[0]);
  if (speaker)
    send_line(sim, play, speaker, &line);
}

void yarn_send_command(Sim *sim, Play *play) {
  const Instruction *instruction = play_instruction(play);
  Scope scope = interpreter_scope(sim, play);
  Detail details[3] = {STRING_DETAIL("dialogue", frame_dialogue(&play->here)->trigger.is.name),
                       STRING_DETAIL("text", fill_in(sim, &scope, instruction->command, 0, false))};
  if (sim->dialogue->problem)
    return;
  Entity speaker = state_record(sim->state, play->firing.self) ? play->firing.self : NONE;
  Event *event = events_add(&sim->events, EVENT_COMMAND, speaker, details,
                            2 + yarn_add_tags(sim, instruction->tags, &details[2]));
  audience_address(sim, play, event, audience_find(sim, play, speaker));
}
