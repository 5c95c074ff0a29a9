// --check nan names the operation that first makes a NaN or an infinity that is then used.
// RUN: %python %S/../support/twins.py %s
// RUN: lockstep run %s -I %S/../support --kernel division --global 4 f32:8=iota f32:4 --check all
#include "twins.h"

// LAUNCH: --check nan --global 4 --local 4 f32:8=iota f32:4
#define ARGUMENTS global float *in, global float *out
#define X in[ID]

// FINDS: non-finite
// SAYS: an infinity from a division is written to 'out'
kernel void division(ARGUMENTS) { out[ID] = 1 / (X + TWIN(0, 1)); }

// FINDS: non-finite
// SAYS: a NaN from sqrt is written to 'out'
kernel void first_of_several(ARGUMENTS) { out[ID] = exp(sqrt(X - TWIN(1, 0))) * 2 + 1; }

// FINDS: non-finite
// SAYS: an infinity from exp
kernel void finite_again(ARGUMENTS) { out[ID] = TWIN(1 *, 1 /)(1 + exp(X * 100)); }

// FINDS: non-finite
kernel void tested_and_replaced(ARGUMENTS) {
  float ratio = X / X;
  out[ID] = isnan(TWIN(X, ratio)) ? 0 : ratio;
}

// FINDS: non-finite
// SAYS: a NaN from a subtraction
kernel void given_infinity_is_not_made(ARGUMENTS) { out[ID] = (X + INFINITY) - TWIN(INFINITY, 1); }

// FINDS: non-finite
// SAYS: an infinity from a conversion
kernel void narrowing(ARGUMENTS) { out[ID] = X * TWIN(1e39, 1e38); }

// FINDS: non-finite
// SAYS: a NaN from log decides this branch
kernel void one_component(ARGUMENTS) {
  float2 logarithms = log((float2)(X + 1, -1 - X));
  if (logarithms.TWIN(y, x) > 1) out[ID] = 1;
}
