// Landmarks (ALT; Goldberg and Harrelson, 2005): two nodes are at least as far apart as their distances from
// a third differ. Those are measured once, among the walls alone. Entities can only make ways longer, so the
// bound holds whatever is built or shut. Each area that is cut off from the rest has landmarks of its own.
#include "server/space/paths/portal_costs.h"

static uint32_t remotest(const PortalCosts *portals, const uint32_t *costs) {
  uint32_t best = portals->reached.items[0];
  EACH(site, portals->reached)
    best = costs[*site] > costs[best] ? *site : best;
  return best;
}

// Each landmark is as far as it can be from those before it. `nearest` has each site's cost from the nearest
// so far.
static void mark_area(PortalCosts *portals, uint32_t landmark, uint32_t *nearest, int mark_bits) {
  for (int k = BEARINGS; k < LANDMARKS; k++) {
    portal_costs_measure(portals, landmark, false);
    EACH(index, portals->reached) {
      Site site = portals->sites.items[*index];
      uint32_t cost = portals->costs[*index];
      site.cluster->marks[site.index].from[k] = (int16_t)LESSER(cost >> mark_bits, MAX_MARK);
      nearest[*index] = LESSER(nearest[*index], cost);
    }
    landmark = remotest(portals, nearest);
  }
}

void landmarks_place(Graph *graph, PortalCosts *portals) {
  uint32_t *nearest = NEW_ARRAY(uint32_t, portals->sites.count);
  ARRAY(uint32_t) first_landmarks = {0};
  for (uint32_t start = 0; start < portals->sites.count; start++) {
    if (nearest[start])
      continue;
    portal_costs_measure(portals, start, false);
    ARRAY_PUSH(first_landmarks, remotest(portals, portals->costs));
    uint64_t widest = 2 * (uint64_t)portals->costs[ARRAY_LAST(first_landmarks)];
    while (widest >> graph->mark_bits > MAX_MARK)
      graph->mark_bits++;
    EACH(site, portals->reached)
      nearest[*site] = UINT32_MAX;
  }
  EACH(landmark, first_landmarks)
    mark_area(portals, *landmark, nearest, graph->mark_bits);
  ARRAY_FREE(first_landmarks);
  free(nearest);
}
