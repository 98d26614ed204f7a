#include "client/term/screen/talk_pane.h"

#include <stdio.h>

#include "client/term/narrator.h"
#include "proto/base/unicode.h"

enum { MAX_SUBTITLES = 2 };

static StoryEntry printable_passage(LineKind line_kind, const char *speaker, const char *text) {
  Buffer name = {0};
  Buffer line = {0};
  unicode_printable(&name, speaker);
  unicode_printable(&line, text);
  StoryEntry passage = passage_new(line_kind, 0, buffer_string(&name), buffer_string(&line));
  buffer_free(&line);
  buffer_free(&name);
  return passage;
}

static void drop_subtitle(TalkPane *talk, uint32_t index) {
  free(talk->subtitles.items[index].passage.text);
  ARRAY_REMOVE(talk->subtitles, index);
}

static void add_subtitle(TalkPane *talk, const TroupeEvent *event) {
  for (uint32_t index = talk->subtitles.count; index--;)
    if (talk->subtitles.items[index].speaker == event->actor_id)
      drop_subtitle(talk, index);
  if (talk->subtitles.count == MAX_SUBTITLES)
    drop_subtitle(talk, 0);
  int32_t ticks = (int32_t)GREATER(LESSER(troupe_event_number(event, "ticks"), INT32_MAX), 0);
  ARRAY_PUSH(talk->subtitles, (Subtitle){printable_passage(LINE_SPEECH, event->actor_title, event->text),
                                         event->actor_id, (int64_t)event->tick + ticks, ticks});
}

static void drop_choices(TalkPane *talk) {
  EACH(choice, talk->choices)
    free(choice->text);
  ARRAY_FREE(talk->choices);
}

static void offer_choices(TalkPane *talk, const App *app, const TroupeEvent *event) {
  drop_choices(talk);
  for (size_t i = 0; i < choice_count(app, event); i++) {
    char number[24];
    snprintf(number, sizeof number, "%zu", i + 1);
    ARRAY_PUSH(talk->choices, printable_passage(LINE_CHOICE, number, choice_text(event, i)));
  }
}

void talk_pane_on_event(TalkPane *talk, const App *app, const TroupeEvent *event) {
  if (event->type == TROUPE_SAY)
    add_subtitle(talk, event);
  else if (event->type == TROUPE_CHOICES)
    offer_choices(talk, app, event);
  else if (event->type == TROUPE_JOINED) // those that are still open are offered again
    drop_choices(talk);
  else if (event->type == TROUPE_SNAPSHOT && troupe_status(app->client)->replay)
    talk_pane_free(talk);
}

bool talk_pane_advance(TalkPane *talk, double ticks, int32_t now) {
  uint32_t before = talk->subtitles.count;
  for (uint32_t index = before; index--;) {
    Subtitle *subtitle = &talk->subtitles.items[index];
    subtitle->ticks_left -= ticks;
    if (subtitle->ticks_left <= 0 || now > subtitle->last_tick)
      drop_subtitle(talk, index);
  }
  return talk->subtitles.count != before;
}

double talk_pane_next_end(const TalkPane *talk) {
  double next = -1;
  EACH(subtitle, talk->subtitles)
    next = next < 0 ? subtitle->ticks_left : LESSER(next, subtitle->ticks_left);
  return next;
}

static int choice_rows(const TalkPane *talk, int width) {
  int rows = 0;
  EACH(choice, talk->choices)
    rows += passage_rows(choice, width);
  return rows;
}

int talk_pane_rows(const TalkPane *talk, int width) {
  int rows = choice_rows(talk, width);
  EACH(subtitle, talk->subtitles)
    rows += passage_rows(&subtitle->passage, width);
  return rows;
}

// When they do not fit one under another, they go in columns and are cut short.
static void draw_crowded_choices(const TalkPane *talk, TermCanvas *canvas, ScreenRect box) {
  int columns = ((int)talk->choices.count + box.height - 1) / box.height;
  for (int i = 0; i < (int)talk->choices.count; i++) {
    int width = box.width / columns;
    ScreenRect cell = {box.x + i / box.height * width, box.y + i % box.height, width - 1, 1};
    canvas_text(canvas, &cell, PLAIN, talk->choices.items[i].text);
  }
}

void talk_pane_draw(const TalkPane *talk, TermCanvas *canvas, ScreenRect box) {
  int wanted = choice_rows(talk, box.width);
  ScreenRect choices = cut_bottom(&box, wanted);
  EACH(subtitle, talk->subtitles)
    passage_draw(&subtitle->passage, canvas, &box, 0);
  if (choices.height && choices.height < wanted) {
    draw_crowded_choices(talk, canvas, choices);
    return;
  }
  EACH(choice, talk->choices)
    passage_draw(choice, canvas, &choices, 0);
}

void talk_pane_free(TalkPane *talk) {
  while (talk->subtitles.count)
    drop_subtitle(talk, 0);
  ARRAY_FREE(talk->subtitles);
  drop_choices(talk);
}
