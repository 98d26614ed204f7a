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

static bool gives_place(Starts starts) {
  EACH(start, starts)
    if (field_is_place(start->field))
      return true;
  return false;
}

static bool places_on_joining(const World *world) {
  EACH(rule, world->rules)
    if (rule->trigger.cue == CUE_JOIN)
      EACH(effect, rule->effects)
        if (effect_field(effect) && field_is_place(effect_field(effect)))
          return true;
  return false;
}

void advise_on_player_start(Loader *loader) {
  const World *world = loader->world;
  const Node *map = node_get(loader->root, "map");
  if (!map || !world->player || gives_place(world->player->starts) ||
      gives_place(world->traits[world->player->kind->index].starts) || places_on_joining(world))
    return;
  const char *on_map = node_get(map, "tiled")  ? ", or call an object `player` in Tiled"
                       : node_get(map, "rows") ? ", or map a character to `player` in the `legend`"
                                               : "";
  report_alert(loader, loader->player.node->key_place,
               arena_format(&loader->arena,
                            "players have no start, so they will be nowhere on the map. Give `player` a "
                            "position, as in `pos: [1, 1]`%s; `pos: none` says that they start off the map",
                            on_map));
}
