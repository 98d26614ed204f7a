// Landmarks (ALT; Goldberg and Harrelson, 2005): two nodes are at least as far apart as their distances from
// a third differ. Those are measured once, among the walls alone. Entities can only make ways longer, so the
// bound holds whatever is built or shut. Each part of the map that is cut off from the rest has landmarks of
// its own.
#include "server/space/paths/clusters.h"
#include "server/space/paths/queue.h"

// A node of one bare cluster. Those of a cluster are side by side.
typedef struct Site {
  const Cluster *cluster;
  uint32_t index; // in the cluster
  uint32_t twin;  // the same portal's site in the other cluster
} Site;

typedef struct Survey {
  ARRAY(Site) sites;
  uint32_t *costs;
  uint32_t *nearest; // the cost from the nearest landmark so far
  ARRAY(uint32_t) reached;
  Numbers queue;
} Survey;

static void list_sites(Survey *survey, const Graph *graph) {
  const Terrain *terrain = graph->ground->terrain;
  uint32_t *firsts = NEW_ARRAY(uint32_t, cluster_count(terrain) + 1);
  for (uint32_t i = 0; i < cluster_count(terrain); i++)
    firsts[i + 1] = firsts[i] + graph->bare[i]->count;
  for (uint32_t i = 0; i < cluster_count(terrain); i++) {
    const Cluster *cluster = graph->bare[i];
    for (uint32_t j = 0; j < cluster->count; j++) {
      GraphNode node = cluster->nodes[j];
      uint32_t other =
          cluster_index(terrain, cluster_beside(cluster_by_index(terrain, i), node.direction / 2));
      ARRAY_PUSH(survey->sites,
                 (Site){cluster, j, firsts[other] + cluster_find(graph->bare[other], node.id)});
    }
  }
  free(firsts);
}

static void lower(Survey *survey, uint32_t site, uint32_t cost) {
  if (survey->costs[site] == UINT32_MAX)
    ARRAY_PUSH(survey->reached, site);
  survey->costs[site] = cost;
}

static void enter(Survey *survey, uint32_t site, uint32_t cost) {
  if (cost >= survey->costs[site])
    return;
  lower(survey, site, cost);
  queue_push(&survey->queue, (uint64_t)cost << 32 | site);
}

// Dijkstra's algorithm. Returns the greatest cost.
static uint32_t measure_from(Survey *survey, uint32_t source) {
  EACH(site, survey->reached)
    survey->costs[*site] = UINT32_MAX;
  survey->reached.count = 0;
  enter(survey, source, 0);
  enter(survey, survey->sites.items[source].twin, STRAIGHT_COST);
  while (survey->queue.count) {
    uint64_t top = queue_pop(&survey->queue);
    uint32_t cost = (uint32_t)(top >> 32);
    if (cost > survey->costs[(uint32_t)top])
      continue;
    Site site = survey->sites.items[(uint32_t)top];
    uint32_t first = (uint32_t)top - site.index;
    const uint16_t *row = site.cluster->costs + (size_t)site.index * site.cluster->count;
    for (uint32_t i = 0; i < site.cluster->count; i++) {
      if ((row[i] == UNREACHED) | (cost + row[i] >= survey->costs[first + i]))
        continue;
      lower(survey, first + i, cost + row[i]);
      enter(survey, survey->sites.items[first + i].twin, cost + row[i] + STRAIGHT_COST);
    }
  }
  uint32_t greatest = 0;
  EACH(site, survey->reached)
    greatest = GREATER(greatest, survey->costs[*site]);
  return greatest;
}

static uint32_t remotest(const Survey *survey, const uint32_t *costs) {
  uint32_t best = survey->reached.items[0];
  EACH(site, survey->reached)
    best = costs[*site] > costs[best] ? *site : best;
  return best;
}

// Each landmark is as far as it can be from those before it.
static void mark_part(Survey *survey, uint32_t landmark, int mark_bits) {
  for (int k = 0; k < LANDMARKS; k++) {
    measure_from(survey, landmark);
    EACH(index, survey->reached) {
      Site site = survey->sites.items[*index];
      uint32_t cost = survey->costs[*index];
      site.cluster->marks[site.index].from[k] = (int16_t)LESSER(cost >> mark_bits, MAX_MARK);
      survey->nearest[*index] = LESSER(survey->nearest[*index], cost);
    }
    landmark = remotest(survey, survey->nearest);
  }
}

void landmarks_place(Graph *graph) {
  Survey survey = {0};
  list_sites(&survey, graph);
  survey.costs = NEW_ARRAY(uint32_t, survey.sites.count);
  survey.nearest = NEW_ARRAY(uint32_t, survey.sites.count);
  memset(survey.costs, UINT8_MAX, survey.sites.count * sizeof(uint32_t));
  ARRAY(uint32_t) first_landmarks = {0};
  for (uint32_t start = 0; start < survey.sites.count; start++) {
    if (survey.nearest[start])
      continue;
    uint64_t widest = 2 * (uint64_t)measure_from(&survey, start);
    while (widest >> graph->mark_bits > MAX_MARK)
      graph->mark_bits++;
    ARRAY_PUSH(first_landmarks, remotest(&survey, survey.costs));
    EACH(site, survey.reached)
      survey.nearest[*site] = UINT32_MAX;
  }
  EACH(landmark, first_landmarks)
    mark_part(&survey, *landmark, graph->mark_bits);
  ARRAY_FREE(first_landmarks);
  ARRAY_FREE(survey.sites);
  ARRAY_FREE(survey.reached);
  ARRAY_FREE(survey.queue);
  free(survey.costs);
  free(survey.nearest);
}
