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
// As block_enter, for one that has `avoid`.
void enter_warily(GraphSearch *search, End end, const Cluster *cluster, uint32_t node, int64_t cost,
                  uint32_t parent);
// They change from tick to tick.
void forget_tolls(GraphSearch *search);
