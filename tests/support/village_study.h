// Watches worlds/village for a while, and counts what its people do.
#pragma once
#include "proto/model/value.h"

typedef enum VillageVariant {
  VILLAGE_AS_WRITTEN,
  VILLAGE_WITHOUT_AVOID,
  VILLAGE_WITHOUT_COUNTS_ON
} VillageVariant;

// Sums over one run or several.
typedef struct VillageStudy {
  int32_t runs;
  int32_t grown;         // runs that reached 8 farmers, 5 soldiers and 3 houses
  int64_t ticks_to_grow; // of those
  int64_t spare_goods;   // food and wood in the hall or on the way to it, at that moment
  Tick longest_idleness; // of any farmer while the stores were short and it could have helped
  int64_t farmers_lost;
  int64_t calm_ticks;     // of a soldier with farmers around and no goblin
  int64_t calm_influence; // the farmers', on such a soldier's tile
  int64_t farmer_ticks;
  int64_t farmer_influence;
  int64_t alert_steps;   // of a soldier within a goblin's influence
  int64_t closing_steps; // those that led closer to the nearest goblin
  int64_t soldier_steps;
  int64_t shared_tiles; // times that two soldiers stood on one
} VillageStudy;

// Adds one run to the study.
void village_study(VillageStudy *study, VillageVariant variant, uint64_t seed, Tick ticks);
