#include "runtime/isa.h"

// Every processor with these has the rest of its level too.
enum isa isa_best(void) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return ISA_BASELINE;
  if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
      !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512cd"))
    return ISA_AVX2;
  return ISA_AVX512;
}
