#include "server/space/paths/tolls.h"

void tolls_init(Tolls *tolls, const Sim *sim, const Record *walker) {
  tolls->sim = sim;
  tolls->obstacles = passage_obstacles(PASSAGE_NOW);
  tolls->passing = NULL;
  tolls->query = NULL;
  tolls->are_fleeting = walker && sim->space->kinds[walker->kind->index].avoids_roamers;
  tolls->avoid = walker ? sim_traits(sim, walker)->avoid : NULL;
  tolls->crosses_districts = walker && !tolls->avoid;
  if (!tolls->avoid)
    return;
  tolls->avoided_layers = sim->space->kinds[walker->kind->index].layers_avoided;
  tolls->terrain = sim->space->terrain;
  tolls->layer = is_just_a_layer(tolls->avoid) ? &sim->space->influence.layers[tolls->avoid->value] : NULL;
  if (!tolls->layer)
    tolls->scope = scope_of(sim, walker->id, NULL, 0);
}

typedef struct TileUses {
  uint32_t layers;
  int32_t others;
} TileUses;

static bool note_use(const Expr *expr, void *context) {
  TileUses *uses = context;
  uses->others += expr_is_variable(expr, TILE_VARIABLE) || expr->op == EXPR_RANDOM;
  if (expr->op == EXPR_INFLUENCE && expr_is_variable(expr->a, TILE_VARIABLE) && expr->value < 32) {
    uses->layers |= 1U << expr->value;
    uses->others--; // for its operand, which comes next
  }
  return true;
}

uint32_t layers_avoided(const Traits *traits) {
  TileUses uses = {0};
  expr_each(traits->avoid, note_use, &uses);
  return uses.others ? 0 : uses.layers;
}

uint32_t lasting_layers(const World *world) {
  uint32_t layers = 0;
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++)
    EACH(emission, world->traits[kind].emits)
      if (!world->traits[kind].roam && emission->layer < 32)
        layers |= 1U << emission->layer;
  return layers;
}
