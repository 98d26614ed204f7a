// Dijkstra's search over states of one word. Where a move takes a few nanoseconds, no estimate pays.
#include "server/planner/search/phases.h"

enum { BLIND_NODES = 30000, FIRST_TABLE_BITS = 9, LAST_TABLE_BITS = 16, BUCKETS = TINY_COST + 1 };

typedef struct BlindNode {
  uint64_t state;
  uint32_t cost;
  uint16_t parent;
  uint16_t next; // in its bucket
  uint16_t entry;
  uint8_t move;
  bool stale; // a later node has its state, at a lower cost
} BlindNode;

// Node 0 stands for none. The table is left empty after each search.
struct Blind {
  uint16_t buckets[BUCKETS]; // by cost, round and round
  uint32_t bits; // of the part of the table in use, which grows so that small searches stay in the cache
  uint16_t table[1 << LAST_TABLE_BITS];
  BlindNode nodes[BLIND_NODES + TINY_MOVES + 1];
};

void blind_reserve(Search *search) {
  if (search->blind)
    return;
  search->blind = NEW(Blind);
  memset(search->blind->table, 0, sizeof(uint16_t) << (FIRST_TABLE_BITS + 3));
  memset(search->blind->nodes, 0, 2 * FEW_NODES * sizeof(BlindNode));
}

static inline uint32_t probe(const Blind *blind, uint64_t state) {
  uint32_t entry = (uint32_t)(state * 0x9E3779B97F4A7C15U >> (64 - blind->bits));
  while (blind->table[entry] && blind->nodes[blind->table[entry]].state != state)
    entry = (entry + 1) & ((1U << blind->bits) - 1);
  return entry;
}

static void empty_table(Blind *blind, uint32_t count) {
  for (uint32_t index = 1; index < count; index++)
    blind->table[blind->nodes[index].entry] = 0;
}

static void grow_table(Blind *blind, uint32_t count) {
  empty_table(blind, count);
  blind->bits = LESSER(blind->bits + 3, LAST_TABLE_BITS);
  for (uint32_t index = 1; index < count; index++) {
    BlindNode *node = &blind->nodes[index];
    node->entry = (uint16_t)probe(blind, node->state);
    blind->table[node->entry] = (uint16_t)index;
  }
}

static void trace(Search *search, BlindNode last) {
  const BlindNode *nodes = search->blind->nodes;
  uint32_t length = 0;
  for (const BlindNode *node = &last; node->parent; node = &nodes[node->parent])
    length++;
  ARRAY_RESERVE(search->plan, length);
  search->plan.count = length;
  for (const BlindNode *node = &last; node->parent; node = &nodes[node->parent])
    search->plan.items[--length] = node->move;
  search->cost = last.cost;
  search->optimal = true;
}

static inline uint64_t moves_allowed(const Tiny *tiny, uint64_t state, uint64_t moves) {
  for (uint32_t nibble = 0; nibble < tiny->nibbles; nibble++, state >>= 4)
    moves &= tiny->sieve[nibble][state & (NIBBLES - 1)];
  return moves;
}

PlanStatus search_blindly(Search *search) {
  blind_reserve(search);
  Blind *blind = search->blind;
  BlindNode *nodes = blind->nodes;
  const Tiny *tiny = search->task->tiny;
  uint64_t moves = search->task->moves.count ? UINT64_MAX >> (TINY_MOVES - search->task->moves.count) : 0;
  EACH(move, search->barred)
    moves &= ~((uint64_t)1 << *move);
  uint64_t start = search->start.items[0];
  blind->bits = FIRST_TABLE_BITS;
  nodes[1] = (BlindNode){start, .entry = (uint16_t)probe(blind, start)};
  blind->table[nodes[1].entry] = blind->buckets[0] = 1;
  BlindNode best = {.cost = (start & tiny->goal.mask) == tiny->goal.value ? 0 : UINT32_MAX};
  uint32_t count = 2;
  uint32_t expanded = 0;
  uint32_t cost = 0;
  uint64_t filled = 1; // a bit for each bucket, from that of `cost` on
  while (filled && count < BLIND_NODES) {
    cost += (uint32_t)__builtin_ctzll(filled);
    filled >>= __builtin_ctzll(filled);
    if (cost + tiny->least_cost >= best.cost)
      break;
    uint16_t index = blind->buckets[cost % BUCKETS];
    blind->buckets[cost % BUCKETS] = nodes[index].next;
    filled ^= !nodes[index].next;
    if (nodes[index].stale)
      continue;
    if (count >> (blind->bits - 2) && blind->bits < LAST_TABLE_BITS)
      grow_table(blind, count);
    expanded++;
    uint64_t state = nodes[index].state;
    for (uint64_t left = moves_allowed(tiny, state, moves); left; left &= left - 1) {
      uint8_t move = (uint8_t)__builtin_ctzll(left);
      uint64_t next = (state & tiny->keep[move]) | tiny->set[move];
      uint32_t total = cost + tiny->cost[move];
      if ((next & tiny->goal.mask) == tiny->goal.value) {
        if (total < best.cost)
          best = (BlindNode){next, total, index, .move = move};
        continue;
      }
      uint32_t entry = probe(blind, next);
      BlindNode *known = &nodes[blind->table[entry]];
      if (known != nodes && known->cost <= total)
        continue;
      known->stale = true;
      uint16_t *bucket = &blind->buckets[total % BUCKETS];
      nodes[count] = (BlindNode){
          next, total, index, filled >> tiny->cost[move] & 1 ? *bucket : 0, (uint16_t)entry, move, false};
      filled |= (uint64_t)1 << tiny->cost[move];
      blind->table[entry] = *bucket = (uint16_t)count++;
    }
  }
  empty_table(blind, count);
  search->expanded += expanded;
  search->work += 1 + count;
  if (count >= BLIND_NODES)
    return PLAN_UNFINISHED;
  if (best.cost == UINT32_MAX)
    return PLAN_IMPOSSIBLE;
  trace(search, best);
  return PLAN_FOUND;
}
