// What an image read or write does while the kernel runs.
#pragma once

#include "interp/machine/batch.h"
#include "runtime/library/image.h"

// The operands of the call. A write ends with the texel, and only a sampled read has a sampler.
enum { IMAGE, X, Y, Z, SAMPLER, TEXEL = SAMPLER, MAX_OPERANDS = TEXEL + 4 };

// Its data.
struct image_access {
  enum image_method method;
  bool is_real;        // the kernel's texel is made of floats
  unsigned block_size; // if not 0, this many raw bytes move, and x counts bytes
};

// A read leaves its texel in the extra results.
void image_call_run(const struct call *call);

struct image_place image_call_place(const struct call *call, uint32_t lane);
