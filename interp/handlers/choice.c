#include "interp/handlers/handlers.h"

struct handlers handlers_for(enum isa isa) {
  static const struct handlers SETS[ISA_COUNT] = {
      [ISA_BASELINE] = {&arithmetic_baseline, &control_baseline, &read_baseline, &write_baseline},
      [ISA_AVX2] = {&arithmetic_avx2, &control_avx2, &read_avx2, &write_avx2},
      [ISA_AVX512] = {&arithmetic_avx512, &control_avx512, &read_avx512, &write_avx512},
  };
  return SETS[isa];
}
