// The states that a search has come upon, each once, with the way to it.
#pragma once
#include "proto/base/array.h"

enum { ROOT_NODE, MAX_NODES = 1 << 24 };
#define DEAD_END INT64_MAX

typedef struct SearchNode {
  int64_t cost; // of the way to it; DEAD_END until it has one
  int64_t estimate;
  uint32_t parent;
  uint32_t move;
  uint32_t notes; // where the search keeps what else it knows of it
  uint32_t note_count;
  uint32_t trust; // for A*: how many nodes in a row, down to this one, go without an estimate of their own
} SearchNode;

typedef struct Nodes {
  uint32_t width;
  ARRAY(SearchNode) all;
  ARRAY(uint64_t) states;
  ARRAY(uint32_t) table; // 1 + a node
} Nodes;

void nodes_reset(Nodes *nodes, uint32_t width);
void nodes_free(Nodes *nodes);
void nodes_grow(Nodes *nodes);

static inline const uint64_t *nodes_state(const Nodes *nodes, uint32_t node) {
  return nodes->states.items + (size_t)node * nodes->width;
}

// Where the next state is to be put together. Making room moves all states.
static inline uint64_t *nodes_draft(Nodes *nodes) {
  return nodes->states.items + nodes->states.count;
}

// Makes room for so many more, after which no state or node moves until they have been added.
static inline void nodes_reserve(Nodes *nodes, uint32_t more) {
  ARRAY_RESERVE(nodes->all, nodes->all.count + more);
  ARRAY_RESERVE(nodes->states, nodes->states.count + (more + 1) * nodes->width);
}

static inline uint32_t *nodes_probe(const Nodes *nodes, const uint64_t *state) {
  uint64_t hash = 0;
  for (uint32_t word = 0; word < nodes->width; word++)
    hash = (hash ^ hash >> 29 ^ state[word]) * 0x9E3779B97F4A7C15U;
  uint32_t last = nodes->table.count - 1;
  for (uint32_t at = (uint32_t)(hash >> __builtin_clzll(last));; at = (at + 1) & last) {
    uint32_t *entry = &nodes->table.items[at];
    if (!*entry)
      return entry;
    const uint64_t *other = nodes_state(nodes, *entry - 1);
    uint32_t word = 0;
    while (word < nodes->width && other[word] == state[word])
      word++;
    if (word == nodes->width)
      return entry;
  }
}

// The node of the draft, which is added if it is new.
static inline uint32_t nodes_intern(Nodes *nodes) {
  uint32_t *entry = nodes_probe(nodes, nodes_draft(nodes));
  if (*entry)
    return *entry - 1;
  nodes->all.items[nodes->all.count] = (SearchNode){.cost = DEAD_END};
  nodes->states.count += nodes->width;
  *entry = ++nodes->all.count;
  if (nodes->all.count * 2 > nodes->table.count)
    nodes_grow(nodes);
  return nodes->all.count - 1;
}
