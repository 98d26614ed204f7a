// What can change on the map. A topic covers a square of tiles, so that a move wakes only those nearby.
#pragma once
#include "server/lang/reads.h"
#include "server/lang/tiles.h"

// Where a kind's members are is told at several scales, so that a wide look needs few topics too.
enum { SCALES = 4, KIND_CHANNELS = 512, SQUARE_BITS = 3, MAX_PROXIMITY_TRIGGERS = 64 };

enum {
  CHANNEL_JOINED = CHANNEL_SPACE, // two parts of the map that had no way between them may have one
  CHANNEL_CLEARED,                // of a cluster: a fixed obstacle or a barrier in or next to it has gone
  CHANNEL_SOLID,                  // of a tile: something solid came or went
  CHANNEL_LAYERS = CHANNEL_SPACE + 16,
  CHANNEL_PROXIMITY = CHANNEL_SPACE + 384,
  CHANNEL_KINDS = CHANNEL_SPACE + 512,
};

static inline int scale_bits(uint32_t scale) {
  return scale == SCALES - 1 ? POSITION_BITS : SQUARE_BITS + 2 * (int)scale;
}

static inline uint32_t kind_channel(const Kind *kind, uint32_t scale) {
  return CHANNEL_KINDS + (uint32_t)kind->index % KIND_CHANNELS * SCALES + scale;
}

static inline Topic square_topic(uint32_t channel, int bits, Value position) {
  return topic_of(channel, position_at(position_x(position) >> bits, position_y(position) >> bits));
}

static inline void reads_add_box(Reads *reads, uint32_t channel, int bits, Box box) {
  Box squares = box_coarse(box, bits);
  for (int32_t y = squares.low.y; reads && y <= squares.high.y; y++)
    for (int32_t x = squares.low.x; x <= squares.high.x; x++)
      reads_add(reads, topic_of(channel, position_at(x, y)));
}
