// bfloat16, the 8-bit floats and TF32.
#include "oracle/native/run/run.h"

#include "runtime/bits.h"
#include "runtime/library/convert.h"
#include "runtime/library/small_float.h"

uint64_t call_widen_small(uint64_t format, uint64_t bits) {
  return bits_of_float(small_float_widen(format, (uint32_t)bits));
}

// LLVM rounds once. An integer that lies between two doubles takes the odd one, which is on the
// same side of every boundary of a narrower format.
uint64_t call_round_small(uint64_t from, uint64_t format, uint64_t rounding, uint64_t saturates,
                          uint64_t bits) {
  const uint64_t above = convert_scalar((struct conversion){from, SCALAR_F64, ROUND_UP}, bits);
  const uint64_t below = convert_scalar((struct conversion){from, SCALAR_F64, ROUND_DOWN}, bits);
  return small_float_round(format, bits_as_double(above & 1 ? above : below), rounding, saturates);
}

uint64_t call_fma_bfloat(uint64_t a, uint64_t b, uint64_t c) {
  return bfloat16_fma((uint32_t)a, (uint32_t)b, (uint32_t)c);
}
