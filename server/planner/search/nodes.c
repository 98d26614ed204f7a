#include "server/planner/search/nodes.h"

enum { SMALLEST_TABLE = 128 };

void nodes_reset(Nodes *nodes, uint32_t width) {
  nodes->width = width;
  nodes->all.count = nodes->states.count = nodes->table.count = 0;
  ARRAY_RESIZE(nodes->table, SMALLEST_TABLE);
}

void nodes_free(Nodes *nodes) {
  ARRAY_FREE(nodes->all);
  ARRAY_FREE(nodes->states);
  ARRAY_FREE(nodes->table);
}

void nodes_grow(Nodes *nodes) {
  uint32_t size = nodes->table.count * 4;
  nodes->table.count = 0;
  ARRAY_RESIZE(nodes->table, size);
  for (uint32_t node = 0; node < nodes->all.count; node++)
    *nodes_probe(nodes, nodes_state(nodes, node)) = node + 1;
}
