// A result that OpenCL C leaves undefined is reported where it is used. Each repaired twin stands at
// the edge of what the specification defines, or computes the bad value and discards it.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --check arithmetic --global 4 --local 4 i32:8=iota i32:16
// UNDER: --check all --seed 1
#define ARGUMENTS global int *in, global int *out
#define I in[ID]

// FINDS: undefined-result
// SAYS: the result of a division by zero is written to 'out'
// SAYS: work-item 0
// SAYS: note: the divisor is zero here
kernel void division(ARGUMENTS) {
  int quotient = 100 / I;
  out[ID] = TWIN(quotient, I ? quotient : 0);
}

// FINDS: undefined-result
// SAYS: the result of a division by zero decides this branch
kernel void remainder_of_longs(ARGUMENTS) {
  if (7UL % (ulong)(I + TWIN(0, 1))) out[ID] = 1;
}

// FINDS: undefined-result
// PRINTS: 1: 0 12 6 4 0 0 0 0 0 0 0 0 0 0 0 0
kernel void vector_choice_discards_a_component(ARGUMENTS) {
  int4 divisors = vload4(0, in);
  if (ID == 0) vstore4(divisors != TWIN(1, 0) ? 12 / divisors : 0, 0, out);
}

// FINDS: undefined-result
// SAYS: the least integer of its type is divided by -1
kernel void least_by_minus_one(ARGUMENTS) { out[ID] = (INT_MIN + TWIN(0, 1) + I) / -in[1]; }

// FINDS: undefined-result
// SAYS: the result of a signed overflow
// SAYS: work-item 3
kernel void sum(ARGUMENTS) { out[ID] = INT_MAX - TWIN(2, 3) + I; }

// FINDS: undefined-result
kernel void sum_of_negatives(ARGUMENTS) { out[ID] = (INT_MIN + TWIN(2, 3)) + -I; }

// FINDS: undefined-result
kernel void difference(ARGUMENTS) { out[ID] = (I - TWIN(0, 4)) - (INT_MIN + in[0]); }

// FINDS: undefined-result
kernel void product(ARGUMENTS) { out[ID] = (I & 2) * TWIN(0x40000000, -0x40000000); }

// FINDS: undefined-result
kernel void product_of_longs(ARGUMENTS) { out[ID] = (I & 2) * TWIN((1L << 62), -(1L << 62)) >> 60; }

// FINDS: undefined-result
kernel void vectors_unsigned_numbers_and_shifts_wrap(ARGUMENTS) {
  short narrow = SHRT_MAX;
  narrow += I;
  out[ID] = ((int2)INT_MAX + I).x ^ (UINT_MAX + I) ^ (I << (30 + I)) ^ narrow ^ TWIN(INT_MAX + I, 0);
}

// FINDS: undefined-result
// SAYS: decides this address
kernel void overflow_in_an_unrolled_loop(ARGUMENTS) {
  int power = 1;
  for (int i = 0; i < TWIN(8, 7); i++) power *= 16;
  out[ID + (power & 4)] = 1;
}

// FINDS: undefined-result
// SAYS: the result of a division by zero is written to 'out'
// SAYS: work-item 3
kernel void through_local_and_private_memory(ARGUMENTS) {
  local int shared[4];
  int own[4];
  own[I] = 12 / I;
  shared[ID] = own[in[I]];
  barrier(LOCAL);
  if (ID < TWIN(4, 3)) out[ID] = shared[3 - ID];
}

// FINDS: undefined-result
// SAYS: convert_int_sat
kernel void large_float(ARGUMENTS) { out[ID] = TWIN(convert_int, convert_int_sat)(I * 1e9f); }

// FINDS: undefined-result
kernel void least_int_fits(ARGUMENTS) { out[ID] = (int)(in[1] * TWIN(0x1p31f, -0x1p31f)); }

// FINDS: undefined-result
kernel void rounding_comes_first(ARGUMENTS) {
  out[ID] = TWIN(convert_uchar_rte, convert_uchar_rtz)(in[1] * 255.75f) + (uint)(in[1] * -0.75f);
}

// FINDS: undefined-result
kernel void nan_to_integer(ARGUMENTS) { out[ID] = (long)sqrt(I - TWIN(1.0, 0.0)); }

// FINDS: undefined-result
// SAYS: the vector has no such component
kernel void vector_read(ARGUMENTS) { out[ID] = ((int3)(1, 2, 3))[I - TWIN(0, (I == 3))]; }

// FINDS: undefined-result
kernel void vector_write(ARGUMENTS) {
  int4 v = 0;
  v[I + TWIN(1, 0)] = 1;
  out[ID] = v.x;
}

// FINDS: undefined-result
kernel void vector_write_in_memory(ARGUMENTS) { (*(global int4 *)out)[I + TWIN(1, 0)] = 1; }

// FINDS: undefined-result
// SAYS: a factor does not fit in 24 bits
kernel void signed_factor(ARGUMENTS) { out[ID] = mul24(-(1 << 23) + I - TWIN(1, 0), (1 << 23) - 1); }

// FINDS: undefined-result
kernel void unsigned_factor(ARGUMENTS) { out[ID] = mad24(3u, (1u << 24) - TWIN(3, 4) + I, ~0u); }

// FINDS: undefined-result
// SAYS: the minimum is above the maximum
kernel void integer_limits(ARGUMENTS) { out[ID] = clamp(5, I - 1, TWIN(1, 2)); }

// FINDS: undefined-result
kernel void float_limits(ARGUMENTS) { out[ID] = clamp((float2)1, (float)I, TWIN(2.5f, 3.0f)).y; }

// FINDS: undefined-result
kernel void edges(ARGUMENTS) { out[ID] = smoothstep((float)I, TWIN(3.0f, 3.5f), 1.0f); }

// FINDS: undefined-result
kernel void weight(ARGUMENTS) { out[ID] = mix(0.0f, 8.0f, I / TWIN(2.0f, 3.0f)); }

// FINDS: undefined-result
// SAYS: fmin and fmax
kernel void minimum_of_infinity(ARGUMENTS) { out[ID] = TWIN(min, fmin)(INFINITY, (float)I); }

// FINDS: undefined-result
kernel void angle(ARGUMENTS) { out[ID] = half_cos(TWIN(65534.0f, 65533.0f) + I); }

// FINDS: undefined-result
kernel void long_vector(ARGUMENTS) { out[ID] = fast_normalize((float2)(I + 1) * TWIN(1e19f, 1e18f)).x; }

// FINDS: undefined-result
kernel void bit_field(ARGUMENTS) { out[ID] = bitfield_extract_unsigned(I, I, TWIN(30, 29)); }

// FINDS: undefined-result
kernel void empty_ballot(ARGUMENTS) {
  out[ID] = sub_group_ballot_find_lsb(sub_group_ballot(I > TWIN(3, 2)));
}

// FINDS: undefined-result
kernel void ballot_index(ARGUMENTS) {
  out[ID] = sub_group_ballot_bit_extract(sub_group_ballot(1), I + TWIN(1, 0));
}

// With --check uninit these two are reported as uninitialised.
// UNDER:
// FINDS: undefined-result
// SAYS: a value from a work-item that does not take part
kernel void absent_work_item(ARGUMENTS) { out[ID] = sub_group_shuffle_xor(I, TWIN(4, 2)); }

// FINDS: undefined-result
kernel void constant_division_and_no_other_check(ARGUMENTS) {
#pragma clang diagnostic ignored "-Wdivision-by-zero"
  int unset[4];
  out[ID] = TWIN(7 / 0, unset[I]);
}
