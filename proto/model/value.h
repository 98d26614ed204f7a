// Everything that a field can hold is one 32-bit number, in which 0 is none, false or empty.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include <assert.h>

#include "proto/base/array.h"

typedef int32_t Value;
typedef int32_t Tick;
// Counts up from 1 in order of creation and is never used again, so a stale one finds nothing.
typedef int32_t Entity;
typedef ARRAY(Entity) Entities;
typedef ARRAY(Value) Values;

enum {
  NONE = 0,
  WORLD_ENTITY = 1,
  TICKS_PER_SECOND = 20,
  POSITION_BITS = 15,
  MAX_MAP_SIDE = 1 << POSITION_BITS
};

typedef enum ValueType {
  TYPE_BOOL,
  TYPE_INT,
  TYPE_WORD, // an index into the schema's words
  TYPE_TEXT, // an index into the state's texts
  TYPE_ENTITY,
  TYPE_POSITION, // see position_at
  TYPE_NUMBER,   // see number.h
} ValueType;

static inline bool type_is_numeric(ValueType type) {
  return type == TYPE_INT || type == TYPE_NUMBER;
}

static inline Value position_at(int32_t x, int32_t y) {
  return (y << POSITION_BITS | x) + 1;
}

static inline int32_t position_x(Value position) {
  return (position - 1) & (MAX_MAP_SIDE - 1);
}

static inline int32_t position_y(Value position) {
  return (position - 1) >> POSITION_BITS;
}

static inline Value value_saturate(int64_t number) {
  return number > INT32_MAX ? INT32_MAX : (Value)GREATER(number, INT32_MIN);
}

// For entities in ascending order: how many are below this one.
static inline uint32_t entities_rank(const Entities *sorted, Entity entity) {
  if (sorted->count && ARRAY_LAST(*sorted) < entity)
    return sorted->count;
  ARRAY_RANK(below, *sorted, other, *other < entity);
  return below;
}

static inline bool entities_have(const Entities *sorted, Entity entity) {
  uint32_t rank = entities_rank(sorted, entity);
  return rank < sorted->count && sorted->items[rank] == entity;
}

// Adds it to those in ascending order, or takes it out, unless that is so already.
void entities_put(Entities *sorted, Entity entity, bool is_member);
// Sorts those from `first` on, and drops their repeats.
void entities_order(Entities *entities, uint32_t first);
