#include "client/term/screen/talk_pane.h"

#include <stdio.h>
#include <strings.h>

#include "client/term/narrator.h"
#include "proto/base/unicode.h"

enum { MAX_SUBTITLES = 2 };

static StoryEntry printable_passage(LineKind line_kind, const char *speaker, const char *text,
                                    const Emphasis *emphasis) {
  Buffer name = {0};
  Buffer line = {0};
  unicode_printable(&name, speaker);
  unicode_printable(&line, text);
  StoryEntry passage = passage_new(line_kind, 0, buffer_string(&name), buffer_string(&line), emphasis);
  buffer_free(&line);
  buffer_free(&name);
  return passage;
}

static void drop_subtitle(TalkPane *talk, uint32_t index) {
  free(talk->subtitles.items[index].passage.text);
  ARRAY_REMOVE(talk->subtitles, index);
}

// Those of the speaker, or with `all_waiting` also any that waits for `next`.
static void drop_subtitles(TalkPane *talk, TroupeEntity speaker, bool all_waiting) {
  for (uint32_t index = talk->subtitles.count; index--;)
    if (talk->subtitles.items[index].speaker == speaker ||
        (all_waiting && talk->subtitles.items[index].waits))
      drop_subtitle(talk, index);
}

// The ack comes after the line that follows, if any does.
static void drop_skipped(TalkPane *talk, const App *app, const TroupeEvent *ack) {
  const char *command = troupe_event_string(ack, "command");
  bool skipped = ack->ok && (strcasecmp(command, "next") == 0 ||
                             strcasecmp(command, troupe_phrase(app->client, "next")) == 0);
  for (uint32_t index = talk->subtitles.count; skipped && index--;)
    if (talk->subtitles.items[index].passage.tick < ack->tick)
      drop_subtitle(talk, index);
}

static void add_subtitle(TalkPane *talk, const App *app, const TroupeEvent *event) {
  bool waits = troupe_event_number(event, "waits") && troupe_status(app->client)->role == TROUPE_PLAYER;
  drop_subtitles(talk, event->actor_id, waits);
  if (talk->subtitles.count == MAX_SUBTITLES)
    drop_subtitle(talk, 0);
  int32_t ticks = (int32_t)GREATER(LESSER(troupe_event_number(event, "ticks"), INT32_MAX), 0);
  Arena arena = {0};
  StoryEntry passage = printable_passage(LINE_SPEECH, speaker_of(event), event->text,
                                         emphasis_of(&arena, event, "", event->text));
  passage.tick = event->tick;
  ARRAY_PUSH(talk->subtitles,
             (ShownLine){passage, event->actor_id, (int64_t)event->tick + ticks, ticks, waits});
  arena_free(&arena);
}

static void drop_choices(TalkPane *talk) {
  EACH(choice, talk->choices)
    free(choice->text);
  ARRAY_FREE(talk->choices);
}

static void offer_choices(TalkPane *talk, const App *app) {
  drop_choices(talk);
  EACH(choice, app->offer.choices) {
    char number[24];
    snprintf(number, sizeof number, "%lld", (long long)choice->number);
    ARRAY_PUSH(talk->choices, printable_passage(choice->number ? LINE_CHOICE : LINE_UNAVAILABLE, number,
                                                choice->text, choice->emphasis));
  }
  // The last line stays for a while beside its answers.
  EACH(subtitle, talk->subtitles)
    subtitle->waits &= !talk->choices.count;
}

void talk_pane_on_event(TalkPane *talk, const App *app, const TroupeEvent *event) {
  if (event->type == TROUPE_SAY)
    add_subtitle(talk, app, event);
  else if (event->type == TROUPE_CUT)
    drop_subtitles(talk, event->actor_id, true);
  else if (event->type == TROUPE_ACK)
    drop_skipped(talk, app, event);
  else if (event->type == TROUPE_CHOICES || event->type == TROUPE_JOINED)
    offer_choices(talk, app);
  else if (event->type == TROUPE_SNAPSHOT && troupe_status(app->client)->replay)
    talk_pane_free(talk);
}

bool talk_pane_advance(TalkPane *talk, double ticks, int32_t now) {
  uint32_t before = talk->subtitles.count;
  for (uint32_t index = before; index--;) {
    ShownLine *subtitle = &talk->subtitles.items[index];
    subtitle->ticks_left -= ticks;
    if (!subtitle->waits && (subtitle->ticks_left <= 0 || now > subtitle->last_tick))
      drop_subtitle(talk, index);
  }
  return talk->subtitles.count != before;
}

bool talk_pane_waits(const TalkPane *talk) {
  EACH(subtitle, talk->subtitles)
    if (subtitle->waits)
      return true;
  return false;
}

double talk_pane_next_end(const TalkPane *talk) {
  double next = -1;
  EACH(subtitle, talk->subtitles)
    if (!subtitle->waits)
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
    canvas_text(canvas, &cell, talk->choices.items[i].line_kind == LINE_UNAVAILABLE ? FAINT : PLAIN,
                talk->choices.items[i].text);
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
