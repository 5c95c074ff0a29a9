// The floats of machine learning, held as their bits. A float can hold every value of each.
//
//   format    sign  exponent  fraction  largest
//   bfloat16    1      8         7      3.39e38
//   E4M3        1      4         3      448       no infinity; only S.1111.111 is NaN
//   E5M2        1      5         2      57344
//   TF32        1      8        10      3.40e38   in the top 19 bits of 32
#pragma once

#include "runtime/half.h"

#include <stdbool.h>

enum small_float { SMALL_BFLOAT16, SMALL_E4M3, SMALL_E5M2, SMALL_TF32, SMALL_FLOAT_COUNT };

// The format that an OpTypeFloat's FP Encoding names. A module with any other does not load.
enum small_float small_float_of_encoding(uint32_t encoding);

float small_float_widen(enum small_float format, uint32_t bits);

// Rounds once, and makes every NaN the format's positive quiet one. bfloat16 and TF32 overflow as
// IEEE 754 says. In every mode, an 8-bit format overflows to infinity, or to NaN if it has none.
// With `saturates`, what overflows or is infinite becomes the largest finite value of its sign.
uint32_t small_float_round(enum small_float format, double value, enum rounding rounding,
                           bool saturates);

// a * b + c, rounded once to the nearest even.
uint32_t bfloat16_fma(uint32_t a, uint32_t b, uint32_t c);
