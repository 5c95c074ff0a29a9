// The instruction sets that vector code is built for. All give the same bits.
#pragma once

#include <stdbool.h>

enum isa {
  ISA_BASELINE, // any x86-64
  ISA_AVX2,     // x86-64-v3, which includes FMA and F16C
  ISA_AVX512,   // x86-64-v4
  ISA_COUNT,
};

// The widest that this processor runs. It runs all those before it too.
enum isa isa_best(void);
