#include "client/term/screen/story_pane.h"

#include "client/term/narrator.h"
#include "client/term/text/columns.h"

enum { MAX_PASSAGES = 10000, HANGING_INDENT = 2, ROOMY_HEIGHT = 10, GREY = 246 };

typedef struct Look {
  Style speaker;
  Style text;
} Look;

static const Look LOOKS[] = {
    [LINE_NARRATION] = {{0}, {0}},
    [LINE_SPEECH] = {{A_BOLD, TERM_COLOR(COLOR_CYAN), 0}, {0}},
    [LINE_CHAT] = {{A_BOLD, TERM_COLOR(COLOR_MAGENTA), 0}, {0}},
    [LINE_CHOICE] = {{A_BOLD, TERM_COLOR(COLOR_GREEN), 0}, {0}},
    [LINE_UNAVAILABLE] = {{A_DIM, 0, 0}, {A_DIM, TERM_COLOR(GREY), 0}},
    [LINE_TYPED] = {{A_BOLD, TERM_COLOR(COLOR_GREEN), 0}, {0, TERM_COLOR(COLOR_GREEN), 0}},
    [LINE_REFUSAL] = {{0}, {0, TERM_COLOR(COLOR_RED), 0}},
    [LINE_NOTICE] = {{0}, {A_DIM, 0, 0}},
    [LINE_WARNING] = {{0}, {0, TERM_COLOR(COLOR_YELLOW), 0}},
    [LINE_HEADING] = {{0}, {A_BOLD, TERM_COLOR(COLOR_YELLOW), 0}},
    [LINE_JUMP] = {{0}, {0, TERM_COLOR(COLOR_CYAN), 0}},
    [LINE_LOG] = {{0}, {A_DIM, 0, 0}},
};

// Appends one for each byte of the text that `whole` holds, after its NUL.
static const Emphasis *append_emphasis(Buffer *whole, size_t speaker_size, const Emphasis *by_character) {
  size_t size = whole->size;
  buffer_reserve(whole, size + 1);
  Emphasis *by_byte = memset(whole->data + size + 1, 0, size);
  for (size_t at = speaker_size; at < size; at++)
    by_byte[at] = (whole->data[at] & 0xC0) == 0x80 ? by_byte[at - 1] : *by_character++;
  return by_byte;
}

StoryEntry passage_new(LineKind line_kind, int32_t tick, const char *speaker, const char *text,
                       const Emphasis *emphasis) {
  Buffer whole = {0};
  if (line_kind == LINE_TYPED)
    buffer_add(&whole, "> ");
  else if (line_kind == LINE_UNAVAILABLE)
    buffer_add(&whole, "-  ");
  else if (*speaker)
    buffer_format(&whole, "%s%s ", speaker, line_kind == LINE_CHOICE ? "." : ":");
  size_t speaker_size = whole.size;
  buffer_add(&whole, text);
  if (line_kind == LINE_HEADING)
    capitalize(&whole);
  const Emphasis *by_byte = emphasis ? append_emphasis(&whole, speaker_size, emphasis) : NULL;
  return (StoryEntry){line_kind, tick, speaker_size, whole.data, by_byte};
}

// The wrapped rows of a speech are indented, so that nobody can fake a line by another speaker. So are those
// of a line that starts indented.
static int indent_of(const StoryEntry *passage, int row, int width) {
  int own = (int)strspn(passage->text, " ");
  return row && (own || passage->speaker_size) ? LESSER(own + HANGING_INDENT, width / 3) : 0;
}

int passage_rows(const StoryEntry *passage, int width) {
  int rows = 0;
  for (const char *rest = passage->text; !rows || *rest; rows++)
    rest = columns_next_row(rest, columns_wrap(rest, width - indent_of(passage, rows, width)));
  return rows;
}

static void draw_words(const StoryEntry *passage, TermCanvas *canvas, ScreenRect *row, size_t start,
                       size_t end) {
  for (size_t stop; start < end; start = stop) {
    Emphasis emphasis = passage->emphasis ? passage->emphasis[start] : 0;
    for (stop = passage->emphasis ? start : end; stop < end && passage->emphasis[stop] == emphasis;)
      stop += character_size(passage->text + stop);
    Style style = LOOKS[passage->line_kind].text;
    style.attributes |= (emphasis & EMPHASIS_BOLD ? A_BOLD : 0) | (emphasis & EMPHASIS_ITALIC ? A_ITALIC : 0);
    canvas_span(canvas, row, style, passage->text + start, LESSER(stop, end) - start);
  }
}

void passage_draw(const StoryEntry *passage, TermCanvas *canvas, ScreenRect *box, int skipped) {
  const Look *look = &LOOKS[passage->line_kind];
  const char *rest = passage->text;
  for (int index = 0; (!index || *rest) && box->height; index++) {
    size_t size = columns_wrap(rest, box->width - indent_of(passage, index, box->width));
    if (index >= skipped) {
      size_t offset = (size_t)(rest - passage->text);
      size_t of_speaker = offset < passage->speaker_size ? LESSER(passage->speaker_size - offset, size) : 0;
      ScreenRect row = cut_top(box, 1);
      cut_left(&row, indent_of(passage, index, box->width));
      canvas_span(canvas, &row, look->speaker, rest, of_speaker);
      draw_words(passage, canvas, &row, offset + of_speaker, offset + size);
    }
    rest = columns_next_row(rest, size);
  }
}

static int gap_before(const StoryPane *story, uint32_t index) {
  LineKind line_kind = story->passages.items[index].line_kind;
  return index && story->box.height >= ROOMY_HEIGHT && (line_kind == LINE_TYPED || line_kind == LINE_HEADING);
}

static int rows_of(const StoryPane *story, uint32_t index) {
  return gap_before(story, index) + passage_rows(&story->passages.items[index], story->box.width);
}

// Walking into a wall is refused at every repeat of the key.
static bool repeats_refusal(const StoryPane *story, const StoryEntry *passage) {
  return passage->line_kind == LINE_REFUSAL && story->passages.count &&
         strcmp(ARRAY_LAST(story->passages).text, passage->text) == 0;
}

void story_pane_add(StoryPane *story, StoryEntry passage) {
  if (repeats_refusal(story, &passage)) {
    free(passage.text);
    return;
  }
  if (story->passages.count == MAX_PASSAGES) {
    enum { DROPPED = MAX_PASSAGES / 10 };
    for (uint32_t i = 0; i < DROPPED; i++)
      free(story->passages.items[i].text);
    story->passages.count -= DROPPED;
    memmove(story->passages.items, story->passages.items + DROPPED, story->passages.count * sizeof passage);
  }
  ARRAY_PUSH(story->passages, passage);
  if (story->scrolled) // what is being read stays where it is
    story->scrolled += rows_of(story, story->passages.count - 1);
}

static void forget_after(StoryPane *story, int32_t tick) {
  for (; story->passages.count && ARRAY_LAST(story->passages).tick > tick; story->passages.count--)
    free(ARRAY_LAST(story->passages).text);
}

void story_pane_jump(StoryPane *story, int32_t tick) {
  story_pane_return(story);
  forget_after(story, tick);
  if (story->passages.count && ARRAY_LAST(story->passages).line_kind == LINE_JUMP)
    free(story->passages.items[--story->passages.count].text);
  if (!story->passages.count || ARRAY_LAST(story->passages).tick == tick)
    return;
  Buffer mark = {0};
  buffer_add(&mark, "— ");
  format_clock(&mark, tick);
  buffer_add(&mark, " —");
  story_pane_add(story, (StoryEntry){LINE_JUMP, tick, 0, mark.data, NULL});
}

void story_pane_scroll(StoryPane *story, int pages) {
  story->scrolled = GREATER(story->scrolled - pages * GREATER(story->box.height - 2, 1), 0);
}

// An answer is the narration that came last, all in one tick, with the command if that is just before it.
static int answer_rows(const StoryPane *story) {
  int rows = 0;
  for (uint32_t index = story->passages.count; index--;) {
    const StoryEntry *passage = &story->passages.items[index];
    bool belongs = passage->line_kind == LINE_NARRATION || passage->line_kind == LINE_REFUSAL ||
                   passage->line_kind == LINE_WARNING;
    belongs &= passage->tick == ARRAY_LAST(story->passages).tick;
    if (belongs || passage->line_kind == LINE_TYPED)
      rows += passage_rows(passage, story->box.width);
    if (!belongs)
      break;
  }
  return rows;
}

void story_pane_show_answer(StoryPane *story) {
  story->answer_rows = answer_rows(story);
  story->starts_at_answer = true;
}

void story_pane_return(StoryPane *story) {
  story->scrolled = story->answer_rows = 0;
}

void story_pane_draw(StoryPane *story, TermCanvas *canvas, ScreenRect box) {
  story->box = box;
  if (story->starts_at_answer)
    story->scrolled = GREATER(story->answer_rows - box.height, story->scrolled);
  story->starts_at_answer = false;
  uint32_t first = story->passages.count;
  int rows = 0;
  while (first && rows < box.height + story->scrolled)
    rows += rows_of(story, --first);
  story->scrolled = GREATER(LESSER(story->scrolled, rows - box.height), 0);
  int skipped = GREATER(rows - box.height - story->scrolled, 0);
  for (uint32_t index = first; index < story->passages.count && box.height; index++) {
    int gap = gap_before(story, index);
    cut_top(&box, gap - skipped);
    passage_draw(&story->passages.items[index], canvas, &box, skipped - gap);
    skipped = 0;
  }
}

void story_pane_free(StoryPane *story) {
  forget_after(story, INT32_MIN);
  ARRAY_FREE(story->passages);
}
