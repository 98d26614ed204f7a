// Costs over the bare clusters, from which landmarks and districts are made when a map is loaded.
#pragma once
#include "proto/base/sort.h"
#include "server/space/paths/graph.h"

// A node of one bare cluster. Those of a cluster are side by side.
typedef struct Site {
  const Cluster *cluster;
  uint16_t index; // in the cluster
  bool leaves_district;
  uint32_t twin; // the same portal's site in the other cluster
} Site;

typedef struct PortalCosts {
  ARRAY(Site) sites;
  uint32_t *firsts; // by cluster
  uint32_t *costs;  // by site; UINT32_MAX if it has not been reached
  ARRAY(uint32_t) reached;
  Numbers queue;
} PortalCosts;

void portal_costs_init(PortalCosts *portals, const Graph *graph);
void portal_costs_free(PortalCosts *portals);
// Replaces `costs` and `reached`.
void portal_costs_measure(PortalCosts *portals, uint32_t source, bool within_district);

// Fills in the marks of the bare clusters, but for the bearings. It may raise `mark_bits`.
void landmarks_place(Graph *graph, PortalCosts *portals);
// The bare clusters must have their marks.
void districts_make(Graph *graph, PortalCosts *portals);
