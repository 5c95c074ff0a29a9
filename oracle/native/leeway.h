// What OpenCL leaves to a device in floating point: how far a division or a math function is off,
// whether a product and a sum are fused, and whether subnormals are flushed. Code that is compiled
// `with_leeway` asks the engine at each such place, and each run answers in another way.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum leeway_kind {
  LEEWAY_FUNCTION = 1 << 0,     // the amount is a limit in halves of a unit in the last place
  LEEWAY_DIVISION = 1 << 1,     // the same for a quotient or a square root, whose zeros are exact
  LEEWAY_PRODUCTS = 1 << 2,     // it counts epsilons, times the square of the largest operand
  LEEWAY_ABSOLUTE = 1 << 3,     // it counts millionths
  LEEWAY_OPERAND = 1 << 4,      // not a result: an operand of the next LEEWAY_PRODUCTS
  LEEWAY_UNBOUNDED = 1 << 5,    // the specification sets no limit
  LEEWAY_SIGN_OF_ZERO = 1 << 6, // of the lesser or greater of two zeros
  LEEWAY_CONTRACTION = 1 << 7,  // the answer is an enum fusion
  LEEWAY_SUBNORMAL = 1 << 8,
  LEEWAY_REMAINDER = 1 << 9, // OpFRem defines neither the sign of a zero nor a remainder of x / 0

  LEEWAY_OF_LIBRARY = LEEWAY_FUNCTION | LEEWAY_PRODUCTS | LEEWAY_ABSOLUTE | LEEWAY_OPERAND |
                      LEEWAY_UNBOUNDED | LEEWAY_SIGN_OF_ZERO,
};

// The question is the third operand of the engine's call `relax`: the amount, then the kind, above
// the bits that hold the freedoms of fast math.
enum { LEEWAY_KIND_SHIFT = 8, LEEWAY_AMOUNT_SHIFT = 24 };

enum fusion { FUSE_NEITHER, FUSE_LEFT, FUSE_RIGHT, FUSION_COUNT }; // which product of a sum

// The first two ways take every choice to one extreme and to the other. The rest are random.
enum { LEEWAY_OUTWARDS, LEEWAY_INWARDS };

struct native_leeway {
  unsigned kinds;         // enum leeway_kind: those that this run uses
  unsigned flushed_types; // a bit for each enum scalar_type
  unsigned least_ulps;    // raises the limits that are lower
  unsigned way;

  // The run fills these in.
  uint64_t choices; // how many it made
  bool met_unbounded;
  double largest_operand;
};

// In the engine: the answer to a question about the float whose bits these are.
uint64_t leeway_answer(struct native_leeway *leeway, uint64_t bits, uint64_t type,
                       uint64_t question);
