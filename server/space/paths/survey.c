#include "server/space/paths/survey.h"

#include "server/space/paths/queue.h"

void survey_init(Survey *survey, const Graph *graph) {
  const Terrain *terrain = graph->ground->terrain;
  *survey = (Survey){.firsts = NEW_ARRAY(uint32_t, cluster_count(terrain) + 1)};
  for (uint32_t i = 0; i < cluster_count(terrain); i++)
    survey->firsts[i + 1] = survey->firsts[i] + graph->bare[i]->count;
  for (uint32_t i = 0; i < cluster_count(terrain); i++) {
    const Cluster *cluster = graph->bare[i];
    for (uint32_t j = 0; j < cluster->count; j++) {
      GraphNode node = cluster->nodes[j];
      Point beyond = point_step(point_of(node.tile), node.direction);
      uint32_t other = cluster_index(terrain, beyond);
      uint32_t twin = cluster_find(graph->bare[other], position_of(beyond), direction_back(node.direction));
      ARRAY_PUSH(survey->sites, (Site){cluster, (uint16_t)j, !in_one_district(point_of(node.tile), beyond),
                                       survey->firsts[other] + twin});
    }
  }
  survey->costs = NEW_ARRAY(uint32_t, survey->sites.count);
  memset(survey->costs, UINT8_MAX, survey->sites.count * sizeof(uint32_t));
}

void survey_free(Survey *survey) {
  ARRAY_FREE(survey->sites);
  ARRAY_FREE(survey->reached);
  ARRAY_FREE(survey->queue);
  free(survey->firsts);
  free(survey->costs);
}

static inline void lower(Survey *survey, uint32_t site, uint32_t cost) {
  if (survey->costs[site] == UINT32_MAX)
    ARRAY_PUSH(survey->reached, site);
  survey->costs[site] = cost;
}

static inline void enter(Survey *survey, uint32_t site, uint32_t cost) {
  if (cost >= survey->costs[site])
    return;
  lower(survey, site, cost);
  queue_push(&survey->queue, (uint64_t)cost << 32 | site);
}

static inline void cross(Survey *survey, uint32_t site, bool within_district) {
  if (!within_district || !survey->sites.items[site].leaves_district)
    enter(survey, survey->sites.items[site].twin, survey->costs[site] + STRAIGHT_COST);
}

// Dijkstra's algorithm.
void survey_measure(Survey *survey, uint32_t source, bool within_district) {
  EACH(site, survey->reached)
    survey->costs[*site] = UINT32_MAX;
  survey->reached.count = 0;
  enter(survey, source, 0);
  cross(survey, source, within_district);
  while (survey->queue.count) {
    uint64_t top = queue_pop(&survey->queue);
    uint32_t cost = (uint32_t)(top >> 32);
    if (cost > survey->costs[(uint32_t)top])
      continue;
    Site site = survey->sites.items[(uint32_t)top];
    Part part = site.cluster->parts[site.cluster->nodes[site.index].part];
    uint32_t first = (uint32_t)top - site.index + part.first;
    const uint16_t *row = cluster_costs_from(site.cluster, site.index);
    for (uint32_t i = 0; i < part.count; i++) {
      if (cost + row[i] >= survey->costs[first + i])
        continue;
      lower(survey, first + i, cost + row[i]);
      cross(survey, first + i, within_district);
    }
  }
}
