// Whole areas of a layer of influence, for heat maps and pictures.
#include "server/space/influence.h"
#include "server/space/internal.h"

void space_read_layer(const Sim *sim, uint32_t layer, Area area, int32_t *out) {
  const Space *space = sim->space;
  for (int32_t row = 0; row < area.height; row++) {
    for (int32_t column = 0; column < area.width; column++) {
      Point point = {area.x + column, area.y + row};
      *out++ = on_map(space->terrain, point) ? influence_at(&space->influence, layer, point) : 0;
    }
  }
}

typedef struct Painter {
  Influence kernels;
  const State *state;
  uint32_t layer;
  Area area;
  int64_t *sums; // of what it has painted
} Painter;

static Painter painter_new(const World *world, const State *state, uint32_t layer, Area area) {
  Painter painter = {
      .state = state, layer, area, NEW_ARRAY(int64_t, (size_t)area.width * (size_t)area.height)};
  influence_init(&painter.kernels, world, false);
  return painter;
}

// Adds what it has painted to the values, and frees it.
static void painter_finish(Painter *painter, int32_t *values) {
  for (size_t i = 0; i < (size_t)painter->area.width * (size_t)painter->area.height; i++)
    values[i] = value_saturate(values[i] + painter->sums[i]);
  influence_free(&painter->kernels);
  free(painter->sums);
}

static void paint(Painter *painter, const Record *record, const Kind *kind, int32_t sign) {
  const Schema *schema = painter->kernels.world->schema;
  if (schema != painter->state->schema) // a recording has a schema of its own
    kind = schema_kind(schema, kind->name);
  Value tile = kind && painter->kernels.world->traits[kind->index].emits.count
                   ? space_locate(painter->state, record->id, NULL)
                   : NONE;
  if (tile)
    influence_add_to_area(&painter->kernels, kind, tile, painter->layer, sign, painter->area, painter->sums);
}

void space_compute_layer(const World *world, const State *state, uint32_t layer, Area area, int32_t *out) {
  memset(out, 0, (size_t)area.width * (size_t)area.height * sizeof *out);
  Painter painter = painter_new(world, state, layer, area);
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND])
    paint(&painter, record, record->kind, 1);
  painter_finish(&painter, out);
}

static void censor(Painter *painter, const Record *record) {
  bool is_concealed = state_is_concealed(painter->state, record->id);
  if (is_concealed || kind_is_disguised(record->kind))
    paint(painter, record, record->kind, -1);
  if (!is_concealed && kind_is_disguised(record->kind))
    paint(painter, record, record->kind->seen_as, 1);
}

static void censor_around(Painter *painter, const Sim *sim) {
  const World *world = sim->world;
  int32_t radius = 0;
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++)
    EACH(emission, world->traits[kind].emits)
      radius = GREATER(radius, emission->radius);
  Area area = painter->area;
  Box box = box_union(box_around(sim->space->terrain, position_at(area.x, area.y), radius),
                      box_around(sim->space->terrain,
                                 position_at(area.x + area.width - 1, area.y + area.height - 1), radius));
  for (Sweep sweep = sweep_begin(&sim->space->grid, box, NULL); sweep_next(&sweep);)
    if (world->traits[sweep.spot->kind].emits.count ||
        kind_is_disguised(world->schema->kinds.items[sweep.spot->kind]))
      censor(painter, state_record(sim->state, sweep.spot->entity));
}

void space_censor_layer(const World *world, const State *state, const Sim *sim, uint32_t layer, Area area,
                        int32_t *values) {
  if (!area.width || !area.height)
    return;
  Painter painter = painter_new(world, state, layer, area);
  if (sim)
    censor_around(&painter, sim);
  else
    EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND])
      censor(&painter, record);
  painter_finish(&painter, values);
}
