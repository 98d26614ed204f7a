// What is worth knowing at a glance, as sections of rows: the place, who is here, what is carried, mood
// and memories. It is all found by looking at the mirror's fields, so it suits any world.
#pragma once
#include "client/term/app.h"
#include "proto/base/arena.h"
#include "proto/base/array.h"

typedef struct PanelRow {
  const char *glyph; // these four are never NULL
  const char *color;
  const char *label;
  const char *value;
  bool has_bar;
  double fill; // from 0 to 1
} PanelRow;

typedef struct Section {
  const char *heading;
  ARRAY(PanelRow) rows;
  uint32_t omitted; // rows past the most that any screen could show
} Section;

typedef struct Panel {
  App *app;
  ARRAY(Section) sections; // none is empty
  Arena arena;
} Panel;

// On a map, it tells of what is within `area`.
Panel panel_build(App *app, TroupeArea area);
// Tells it all as lines of the story.
void panel_print(const Panel *panel);
void panel_free(Panel *panel);

bool area_holds(TroupeArea area, int32_t x, int32_t y);
// What stands for an entity on the map. The result may have several characters.
const char *glyph_of(const TroupeInfo *info);
