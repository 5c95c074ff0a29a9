// The vector routines behind math.h. routines.c is built once for each instruction set and each of
// float and double, and each build gives one table.
#pragma once

#include "runtime/library/math.h"

enum { MATH_VECTOR_BYTES = 64 }; // the widest

// Works on whole vectors, so the arrays need room up to the next multiple of MATH_VECTOR_BYTES.
// Integer operands and results are held in the same precision as the rest.
typedef void math_routine(void *result, const void *const operands[], size_t count);

// The double tables are full. What a float table lacks is computed in double.
typedef math_routine *const math_routines[MATH_FUNCTION_COUNT];

extern math_routines math_routines_32_baseline, math_routines_32_avx2, math_routines_32_avx512;
extern math_routines math_routines_64_baseline, math_routines_64_avx2, math_routines_64_avx512;
