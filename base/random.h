// Seeded random numbers (SplitMix64), the same on every machine. Any state is a valid seed.
#pragma once

#include <stdint.h>

struct random {
  uint64_t state;
};

// A bijection that spreads every bit of its input over its output.
static inline uint64_t random_mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

static inline uint64_t random_next(struct random *random) {
  return random_mix(random->state += 0x9e3779b97f4a7c15U);
}

static inline uint64_t random_below(struct random *random, uint64_t bound) {
  return random_next(random) % bound;
}
