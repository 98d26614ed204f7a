// A token bucket: limits how often something may happen, while allowing a burst.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct RateLimit {
  double per_second;
  double burst;
} RateLimit;

// The bucket is stored as the time, in milliseconds, at which it will be full again. A zeroed one is full.
typedef struct Rate {
  double full_at;
} Rate;

static inline bool rate_allows(const Rate *rate, RateLimit limit, uint64_t now) {
  return rate->full_at <= (double)now + (limit.burst - 1) * 1000 / limit.per_second;
}

// Takes that many tokens, even if the bucket has fewer.
static inline void rate_charge(Rate *rate, RateLimit limit, double amount, uint64_t now) {
  rate->full_at =
      (rate->full_at > (double)now ? rate->full_at : (double)now) + amount * 1000 / limit.per_second;
}

static inline bool rate_take(Rate *rate, RateLimit limit, uint64_t now) {
  if (!rate_allows(rate, limit, now))
    return false;
  rate_charge(rate, limit, 1, now);
  return true;
}

static inline bool rate_is_full(const Rate *rate, uint64_t now) {
  return rate->full_at <= (double)now;
}
