#include "client/term/screen/map_pane.h"

#include <stdio.h>

#include "client/term/panel.h"
#include "client/term/text/columns.h"

enum { HEAT_LEVELS = 6, LAYER_MARGIN = 8, MOST_LAYER_SIDE = 512 };

// How tiles lie on the screen. A cell is one tile of two columns, or when zoomed out, several in one.
typedef struct TileLayout {
  ScreenRect box;
  int cell_columns;
  int32_t tiles_across; // in a cell
  int32_t tiles_down;
  TroupeArea area;
  int32_t map_width;
  int32_t map_height;
} TileLayout;

void map_pane_pan(MapPane *map, int east, int south) {
  map->x += east * GREATER(map->area.width / 4, 1);
  map->y += south * GREATER(map->area.height / 4, 1);
  map->panned = true;
}

static void aim_at_everything(MapPane *map, const TroupeClient *client) {
  int64_t count = 0;
  int64_t sum_x = 0;
  int64_t sum_y = 0;
  int32_t x;
  int32_t y;
  for (TroupeEntity entity = 0; (entity = troupe_next(client, entity));)
    if (troupe_position(client, entity, &x, &y)) {
      count++;
      sum_x += x;
      sum_y += y;
    }
  map->placed = count > 0;
  map->x = count ? (int32_t)(sum_x / count) : 0;
  map->y = count ? (int32_t)(sum_y / count) : 0;
}

static void aim(MapPane *map, const App *app) {
  if (map->panned)
    return;
  // What is carried is where its carrier is. The bound is for a server that sends a loop.
  TroupeEntity entity = app_subject(app);
  for (int depth = 0; depth < 100 && troupe_holder(app->client, entity); depth++)
    entity = troupe_holder(app->client, entity);
  if (troupe_position(app->client, entity, &map->x, &map->y))
    map->placed = true;
  else if (!map->placed)
    aim_at_everything(map, app->client);
}

// The first tile shown along one side, keeping `middle` there as far as the map's edges allow.
static int32_t first_tile(int32_t *middle, int32_t shown, int32_t size, int32_t per_cell) {
  int32_t last_start = (size - shown + per_cell - 1) / per_cell * per_cell;
  int32_t first = shown >= size ? (size - shown) / 2 : GREATER(LESSER(*middle - shown / 2, last_start), 0);
  *middle = first + shown / 2;
  return first / per_cell * per_cell;
}

static TileLayout lay_out(MapPane *map, const TroupeClient *client, ScreenRect box) {
  TileLayout grid = {
      box, map->zoom ? 1 : TILE_COLUMNS, GREATER((1 << map->zoom) / 2, 1), 1 << map->zoom, {0}, 0, 0};
  troupe_map_size(client, &grid.map_width, &grid.map_height);
  grid.area.width = box.width / grid.cell_columns * grid.tiles_across;
  grid.area.height = box.height * grid.tiles_down;
  grid.area.x = first_tile(&map->x, grid.area.width, grid.map_width, grid.tiles_across);
  grid.area.y = first_tile(&map->y, grid.area.height, grid.map_height, grid.tiles_down);
  return grid;
}

static ScreenRect cell_at(const TileLayout *grid, int32_t x, int32_t y) {
  return (ScreenRect){grid->box.x + (x - grid->area.x) / grid->tiles_across * grid->cell_columns,
                      grid->box.y + (y - grid->area.y) / grid->tiles_down, grid->cell_columns, 1};
}

// The part of the map that is shown, and so far beyond it.
static TroupeArea shown_of_map(const TileLayout *grid, int32_t margin) {
  int32_t x = GREATER(grid->area.x - margin, 0);
  int32_t y = GREATER(grid->area.y - margin, 0);
  return (TroupeArea){x, y, LESSER(grid->area.x + grid->area.width + margin, grid->map_width) - x,
                      LESSER(grid->area.y + grid->area.height + margin, grid->map_height) - y};
}

// A little more than is shown, so that walking never runs off it, but no more than a server will send.
static TroupeArea layer_area(const TileLayout *grid) {
  TroupeArea area = shown_of_map(grid, LAYER_MARGIN);
  int32_t width = LESSER(area.width, MOST_LAYER_SIDE);
  int32_t height = LESSER(area.height, MOST_LAYER_SIDE);
  return (TroupeArea){area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height};
}

static int32_t strength_at(const TroupeClient *client, int32_t x, int32_t y) {
  return abs(GREATER(troupe_layer_value(client, x, y), -INT32_MAX));
}

static int32_t hottest_in(const TroupeClient *client, TroupeArea area) {
  int32_t hottest = 0;
  for (int32_t y = area.y; y < area.y + area.height; y++)
    for (int32_t x = area.x; x < area.x + area.width; x++)
      hottest = GREATER(hottest, strength_at(client, x, y));
  return hottest;
}

// From 1 to HEAT_LEVELS, or 0 for none.
static int heat_at(const MapPane *map, const TroupeClient *client, int32_t x, int32_t y) {
  int64_t strength = LESSER(strength_at(client, x, y), map->hottest);
  return strength ? (int)((strength * HEAT_LEVELS + map->hottest - 1) / map->hottest) : 0;
}

// Dark enough for any glyph to be read on.
static int heat_background(const TermCanvas *canvas, int heat) {
  static const int OF_256[HEAT_LEVELS] = {17, 53, 89, 125, 160, 166};
  static const int OF_8[HEAT_LEVELS] = {COLOR_BLUE,    COLOR_BLUE, COLOR_MAGENTA,
                                        COLOR_MAGENTA, COLOR_RED,  COLOR_RED};
  if (!heat || !canvas->colors)
    return 0;
  return TERM_COLOR(canvas->colors >= 256 ? OF_256[heat - 1] : OF_8[heat - 1]);
}

static void draw_heat(TermCanvas *canvas, ScreenRect cell, int heat) {
  static const char *const SHADES[HEAT_LEVELS] = {"░", "░", "▒", "▒", "▓", "▓"};
  canvas_fill(canvas, cell, (Style){.background = heat_background(canvas, heat)},
              canvas->colors ? " " : SHADES[heat - 1]);
}

static void draw_ground(const MapPane *map, const TroupeClient *client, TermCanvas *canvas,
                        const TileLayout *grid) {
  TroupeArea shown = shown_of_map(grid, 0);
  for (int32_t y = shown.y; y < shown.y + shown.height; y += grid->tiles_down)
    for (int32_t x = shown.x; x < shown.x + shown.width; x += grid->tiles_across) {
      ScreenRect cell = cell_at(grid, x, y);
      int heat = heat_at(map, client, x, y);
      if (troupe_is_wall(client, x, y) || troupe_is_wall(client, x, y + grid->tiles_down / 2))
        canvas_fill(canvas, cell, FAINT, "█");
      else if (heat)
        draw_heat(canvas, cell, heat);
      else
        canvas_fill(canvas, cut_left(&cell, 1), FAINT, "·");
    }
}

void draw_glyph(TermCanvas *canvas, ScreenRect cell, Style style, const char *glyph) {
  canvas_span(canvas, &cell, style, glyph, character_size(glyph));
}

static void draw_entity(const MapPane *map, App *app, TermCanvas *canvas, const TileLayout *grid,
                        TroupeEntity entity, attr_t attributes) {
  TroupeInfo info;
  if (!troupe_position(app->client, entity, &info.x, &info.y) || !area_holds(grid->area, info.x, info.y))
    return;
  troupe_info(app->client, entity, &info);
  if (info.away)
    return;
  Style style = {attributes, canvas_color(canvas, info.color),
                 heat_background(canvas, heat_at(map, app->client, info.x, info.y))};
  if (style.background &&
      (!style.foreground || style.foreground == TERM_COLOR(COLOR_RED) || canvas->colors < 256))
    style.foreground = TERM_COLOR(COLOR_WHITE);
  ScreenRect cell = cell_at(grid, info.x, info.y);
  canvas_fill(canvas, cell, (Style){.background = style.background}, " ");
  bool is_self = entity == troupe_status(app->client)->self;
  draw_glyph(canvas, cell, style, is_self && !*info.glyph ? "@" : glyph_of(&info));
}

void map_pane_draw(MapPane *map, App *app, TermCanvas *canvas, ScreenRect box) {
  if (box.width < TILE_COLUMNS || !box.height)
    return;
  aim(map, app);
  TileLayout grid = lay_out(map, app->client, box);
  map->area = grid.area;
  troupe_watch_layer(app->client, map->layer.size ? map->layer.data : NULL, layer_area(&grid));
  map->hottest = map->layer.size ? hottest_in(app->client, shown_of_map(&grid, 0)) : 0;
  draw_ground(map, app->client, canvas, &grid);
  for (TroupeEntity entity = 0; (entity = troupe_next(app->client, entity));)
    draw_entity(map, app, canvas, &grid, entity, A_BOLD);
  draw_entity(map, app, canvas, &grid, app_subject(app), A_BOLD | A_REVERSE);
}

void map_pane_draw_key(const MapPane *map, TermCanvas *canvas, ScreenRect *row) {
  if (!map->layer.size)
    return;
  char most[16];
  snprintf(most, sizeof most, " %d ", map->hottest);
  canvas_text_right(canvas, row, PLAIN, most);
  for (int heat = HEAT_LEVELS; heat; heat--)
    draw_heat(canvas, cut_right(row, 1), heat);
  canvas_text_right(canvas, row, PLAIN, " 0 ");
  canvas_text_right(canvas, row, STRONG, map->layer.data);
  canvas_text_right(canvas, row, PLAIN, " ");
}
