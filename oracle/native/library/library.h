// What the files of the builtin library share: macros that stamp out overloads, and the calls into
// the engine. Clang mangles every name here, so the library is a witness for the translator.
#pragma once

#include <opencl-c-base.h>

#include "oracle/native/calls.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define BUILTIN __attribute__((overloadable))
#define HELPER static __attribute__((overloadable))

// clang-format off
#define OPERANDS_1 ulong
#define OPERANDS_2 ulong, ulong
#define OPERANDS_3 ulong, ulong, ulong
#define OPERANDS_4 ulong, ulong, ulong, ulong
#define OPERANDS_5 ulong, ulong, ulong, ulong, ulong
#define DECLARE_CALL(name, count) ulong __lockstep_##name(OPERANDS_##count);
NATIVE_CALLS(DECLARE_CALL)

// The signed and unsigned integers that are as large as a type. Paste the width after them.
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long
#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define SIGNED(T) PASTE(SIGNED_, T)
#define UNSIGNED(T) PASTE(u, SIGNED(T))

#define BIT_COUNT(T) (8 * sizeof(T))
#define BITS(T, x) ((ulong)__builtin_astype((T)(x), UNSIGNED(T)))
#define FROM_BITS(T, bits) __builtin_astype((UNSIGNED(T))(bits), T)
#define IS_SIGNED(T) ((T)-1 < 0)
#define GREATEST(T) ((T)(~0UL >> (64 - BIT_COUNT(T) + IS_SIGNED(T))))
#define LEAST(T) ((T)~GREATEST(T))

#define SIGNED_INTEGERS(X, ...) \
  X(char, __VA_ARGS__) X(short, __VA_ARGS__) X(int, __VA_ARGS__) X(long, __VA_ARGS__)
#define INTEGERS(X, ...) SIGNED_INTEGERS(X, __VA_ARGS__) \
  X(uchar, __VA_ARGS__) X(ushort, __VA_ARGS__) X(uint, __VA_ARGS__) X(ulong, __VA_ARGS__)
#define FLOATS(X, ...) X(half, __VA_ARGS__) X(float, __VA_ARGS__) X(double, __VA_ARGS__)
#define NUMBERS(X, ...) INTEGERS(X, __VA_ARGS__) FLOATS(X, __VA_ARGS__)
#define WIDTHS(X, ...) \
  X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define WRITABLE_SPACES(X, ...) \
  X(global, __VA_ARGS__) X(local, __VA_ARGS__) X(private, __VA_ARGS__) X(generic, __VA_ARGS__)
#define SPACES(X, ...) WRITABLE_SPACES(X, __VA_ARGS__) X(constant, __VA_ARGS__)

// The body of a function whose result has `lane` in each lane `i`.
#define BY_LANE(R, N, lane) { PASTE(R, N) r; for (int i = 0; i < N; i++) r[i] = lane; return r; }

// The vector forms of a scalar function: VECTORS_2(result, name, first, second).
#define VECTOR_1(N, R, name, A) BUILTIN PASTE(R, N) name(PASTE(A, N) x) BY_LANE(R, N, name(x[i]))
#define VECTOR_2(N, R, name, A, B) \
  BUILTIN PASTE(R, N) name(PASTE(A, N) x, PASTE(B, N) y) BY_LANE(R, N, name(x[i], y[i]))
#define VECTOR_3(N, R, name, A, B, C) \
  BUILTIN PASTE(R, N) name(PASTE(A, N) x, PASTE(B, N) y, PASTE(C, N) z) \
      BY_LANE(R, N, name(x[i], y[i], z[i]))

// A function of each lane, given by its value for the scalars x, y and z.
#define DEFINE_1(R, name, A, value) \
  BUILTIN R name(A x) { return value; } WIDTHS(VECTOR_1, R, name, A)
#define DEFINE_2(R, name, A, B, value) \
  BUILTIN R name(A x, B y) { return value; } WIDTHS(VECTOR_2, R, name, A, B)
#define DEFINE_3(R, name, A, B, C, value) \
  BUILTIN R name(A x, B y, C z) { return value; } WIDTHS(VECTOR_3, R, name, A, B, C)

// The forms in which one scalar stands for all lanes of the second operand, or of the last two.
#define SCALAR_SECOND(N, T, name, B) BUILTIN T##N name(T##N x, B y) BY_LANE(T, N, name(x[i], y))
#define SCALAR_LAST_TWO(N, T, name) \
  BUILTIN T##N name(T##N x, T y, T z) BY_LANE(T, N, name(x[i], y, z))
// clang-format on

// For floats these ignore a NaN, and keep the first of two zeros.
#define LESSER(x, y) ((y) < (x) || (x) != (x) ? (y) : (x))
#define GREATER(x, y) ((x) < (y) || (x) != (x) ? (y) : (x))

#define CONVERT(From, To, rounding, flags, x)                                                      \
  FROM_BITS(To, __lockstep_convert(PASTE(TYPE_, From), PASTE(TYPE_, To), rounding, flags,          \
                                   BITS(From, x)))

// OpenCL C lacks these, and SPIR-V has them. Binding does not tell a plain type from an atomic one.
typedef char atomic_char;
typedef uchar atomic_uchar;
typedef short atomic_short;
typedef ushort atomic_ushort;

// The number that stands for an image, a sampler or a reservation.
#define DECLARE_HANDLE(T) BUILTIN uint __lockstep_handle(T);

// The calling work-item's place in its work-group or sub-group.
BUILTIN size_t get_local_linear_id(void);
BUILTIN uint get_sub_group_local_id(void);
BUILTIN uint get_sub_group_size(void);
BUILTIN uint get_max_sub_group_size(void);
size_t __lockstep_group_size(void);
