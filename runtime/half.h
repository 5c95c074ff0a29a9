// IEEE binary16, held as its bits. Narrowing rounds once, whatever the source type. A NaN stays a
// NaN of the same sign, becomes quiet and keeps the top of its payload, as it does with F16C.
#pragma once

#include <stdint.h>

// In the order of SPIR-V's FPRoundingMode.
enum rounding { ROUND_TO_EVEN, ROUND_TO_ZERO, ROUND_UP, ROUND_DOWN, ROUNDING_COUNT };

float half_to_float(uint16_t half);
uint16_t half_from_float(float value, enum rounding rounding);
uint16_t half_from_double(double value, enum rounding rounding);
