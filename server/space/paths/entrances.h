// Where a graph search needs the costs of tiles, and floods a cluster: at its two ends, and where there are
// tolls.
#pragma once
#include "server/space/paths/visits.h"

// Reaches the nodes around the actor and the target, and finds a way that passes no node.
void enter_at_ends(GraphSearch *search);
// Reaches those around the target again.
void enter_at_target(GraphSearch *search);
// Reaches the nodes of the tile's cluster.
void enter_at_tile(GraphSearch *search, End end, Point point, int64_t cost, uint32_t parent);
// Whether any tile of the cluster that has this one costs extra.
bool cluster_has_tolls(GraphSearch *search, Point point);
// They change from tick to tick.
void forget_tolls(GraphSearch *search);
