#include "server/space/paths/portal_costs.h"

#include "server/space/paths/queue.h"

void portal_costs_init(PortalCosts *portals, const Graph *graph) {
  const Terrain *terrain = graph->ground->terrain;
  *portals = (PortalCosts){.firsts = NEW_ARRAY(uint32_t, cluster_count(terrain) + 1)};
  for (uint32_t i = 0; i < cluster_count(terrain); i++)
    portals->firsts[i + 1] = portals->firsts[i] + graph->bare[i]->count;
  for (uint32_t i = 0; i < cluster_count(terrain); i++) {
    Cluster *cluster = graph->bare[i];
    for (uint32_t j = 0; j < cluster->count; j++) {
      GraphNode node = cluster->nodes[j];
      Point beyond = tile_beyond(node);
      uint32_t other = cluster_index(terrain, beyond);
      uint32_t twin = cluster_find_twin(graph->bare[other], node);
      cluster->nodes[j].twin = (uint8_t)twin;
      ARRAY_PUSH(portals->sites, (Site){cluster, (uint16_t)j, !in_one_district(point_of(node.tile), beyond),
                                        portals->firsts[other] + twin});
    }
  }
  portals->costs = NEW_ARRAY(uint32_t, portals->sites.count);
  memset(portals->costs, UINT8_MAX, portals->sites.count * sizeof(uint32_t));
}

void portal_costs_free(PortalCosts *portals) {
  ARRAY_FREE(portals->sites);
  ARRAY_FREE(portals->reached);
  ARRAY_FREE(portals->queue);
  free(portals->firsts);
  free(portals->costs);
}

static inline void lower(PortalCosts *portals, uint32_t site, uint32_t cost) {
  if (portals->costs[site] == UINT32_MAX)
    ARRAY_PUSH(portals->reached, site);
  portals->costs[site] = cost;
}

static inline void enter(PortalCosts *portals, uint32_t site, uint32_t cost) {
  if (cost >= portals->costs[site])
    return;
  lower(portals, site, cost);
  queue_push(&portals->queue, (uint64_t)cost << 32 | site);
}

static inline void cross(PortalCosts *portals, uint32_t site, bool within_district) {
  if (!within_district || !portals->sites.items[site].leaves_district)
    enter(portals, portals->sites.items[site].twin, portals->costs[site] + STRAIGHT_COST);
}

// Dijkstra's algorithm.
void portal_costs_measure(PortalCosts *portals, uint32_t source, bool within_district) {
  EACH(site, portals->reached)
    portals->costs[*site] = UINT32_MAX;
  portals->reached.count = 0;
  enter(portals, source, 0);
  cross(portals, source, within_district);
  while (portals->queue.count) {
    uint64_t top = queue_pop(&portals->queue);
    uint32_t cost = (uint32_t)(top >> 32);
    if (cost > portals->costs[(uint32_t)top])
      continue;
    Site site = portals->sites.items[(uint32_t)top];
    Part part = site.cluster->parts[site.cluster->nodes[site.index].part];
    uint32_t first = (uint32_t)top - site.index + part.first;
    const uint16_t *row = cluster_costs_from(site.cluster, site.index);
    for (uint32_t i = 0; i < part.count; i++) {
      if (cost + row[i] >= portals->costs[first + i])
        continue;
      lower(portals, first + i, cost + row[i]);
      cross(portals, first + i, within_district);
    }
  }
}
