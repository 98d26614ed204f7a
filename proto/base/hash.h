// Hashes that are the same on every machine.
#pragma once
#include <stddef.h>
#include <stdint.h>

// The SplitMix64 finaliser: every bit of the result depends on every bit of the input.
static inline uint64_t hash_number(uint64_t number) {
  number = (number ^ (number >> 30)) * 0xBF58476D1CE4E5B9U;
  number = (number ^ (number >> 27)) * 0x94D049BB133111EBU;
  return number ^ (number >> 31);
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t number) {
  return hash_number(hash + 0x9E3779B97F4A7C15U * (number + 1));
}

static inline uint64_t pair_key(int32_t high, int32_t low) {
  return (uint64_t)(uint32_t)high << 32 | (uint32_t)low;
}

uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_string(const char *string);
