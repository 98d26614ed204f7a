#include "server/load/advice/advice.h"
#include "server/sim/sim.h"
#include "server/systems/systems.h"

static void check_standing(Loader *loader, const Blueprint *blueprint) {
  const Terrain *terrain = &loader->world->schema->terrain;
  const Traits *traits = &loader->world->traits[blueprint->kind->index];
  if (blueprint->name && !traits->speed && !traits->roam && !traits->goals.count)
    return;
  EACH(start, blueprint->starts)
    if (start->field->index == FIELD_POS && start->value &&
        terrain->walls[position_y(start->value) * terrain->width + position_x(start->value)])
      report_warning(loader, blueprint->place, "`%s` starts inside a wall, at [%d, %d]",
                     blueprint->name ? blueprint->name : "player", position_x(start->value),
                     position_y(start->value));
}

// The simulation words its warnings as `file:line:col: message`, in the order of the scatters.
static void check_scatters(Loader *loader) {
  const World *world = loader->world;
  Sim *sim = sim_new(world, 1, 1);
  sim_populate(sim);
  uint32_t next = 0;
  EACH(event, sim->events.all) {
    const Detail *text = event->type == EVENT_WARNING ? event_detail(event, "text") : NULL;
    while (text && next < world->scatters.count) {
      Place place = world->scatters.items[next++].blueprint.place;
      const char *prefix = arena_format(&loader->arena, "%s:%u:%u: ", place.file, place.line, place.column);
      if (strncmp(text->string, prefix, strlen(prefix)) == 0) {
        report_warning(loader, place, "%s", text->string + strlen(prefix));
        break;
      }
    }
  }
  sim_free(sim);
}

void advise_on_places(Loader *loader) {
  const World *world = loader->world;
  if (world->schema->terrain.walls) {
    EACH(entity, world->entities)
      check_standing(loader, entity);
    if (world->player)
      check_standing(loader, world->player);
  }
  if (world->scatters.count)
    check_scatters(loader);
}
