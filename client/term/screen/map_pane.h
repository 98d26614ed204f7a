// The map around the subject, with an influence layer under it as a heat map.
#pragma once
#include "client/term/app.h"
#include "client/term/screen/canvas.h"

enum { TILE_COLUMNS = 2, MAX_ZOOM = 4 };

typedef struct MapPane {
  int zoom;  // each step out halves the width and height of a tile
  int32_t x; // the tile in the middle
  int32_t y;
  bool placed;
  bool panned;     // the user has moved it off the subject
  Buffer layer;    // the name of the one shown, or ""
  TroupeArea area; // as last drawn
  int32_t hottest; // within it
} MapPane;

// By a quarter of the pane.
void map_pane_pan(MapPane *map, int east, int south);
void map_pane_draw(MapPane *map, App *app, TermCanvas *canvas, ScreenRect box);
// Says what the heat map's shades stand for, at the right of a row.
void map_pane_draw_key(const MapPane *map, TermCanvas *canvas, ScreenRect *row);
// Draws the glyph's first character.
void draw_glyph(TermCanvas *canvas, ScreenRect cell, Style style, const char *glyph);
