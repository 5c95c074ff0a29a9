// The common and geometric functions, by the formulas of docs/builtins.md.
#include "library.h"

#define DECLARE_MATH(T, ...)                                                                       \
  BUILTIN T fma(T, T, T);                                                                          \
  BUILTIN T sqrt(T);                                                                               \
  BUILTIN T fabs(T);                                                                               \
  BUILTIN T copysign(T, T);
FLOATS(DECLARE_MATH)

// clang-format off
#define SCALAR_THIRD(N, T) BUILTIN T##N mix(T##N x, T##N y, T z) BY_LANE(T, N, mix(x[i], y[i], z))
#define SCALAR_EDGES(N, T) \
  BUILTIN T##N step(T edge, T##N x) BY_LANE(T, N, step(edge, x[i])) \
  BUILTIN T##N smoothstep(T low, T high, T##N x) BY_LANE(T, N, smoothstep(low, high, x[i]))

// W is the type that T is computed in.
#define COMMON(T, W) \
  DEFINE_2(T, min, T, T, LESSER(x, y)) WIDTHS(SCALAR_SECOND, T, min, T) \
  DEFINE_2(T, max, T, T, GREATER(x, y)) WIDTHS(SCALAR_SECOND, T, max, T) \
  DEFINE_3(T, clamp, T, T, T, min(max(x, y), z)) WIDTHS(SCALAR_LAST_TWO, T, clamp) \
  DEFINE_1(T, degrees, T, (W)x * (W)57.295779513082320876798) \
  DEFINE_1(T, radians, T, (W)x * (W)0.017453292519943295769237) \
  DEFINE_1(T, sign, T, x > 0 ? (T)1 : x < 0 ? (T)-1 : x != x ? (T)0 : x) \
  DEFINE_3(T, mix, T, T, T, fma((W)y - (W)x, (W)z, (W)x)) WIDTHS(SCALAR_THIRD, T) \
  DEFINE_2(T, step, T, T, y < x ? 0 : 1) \
  BUILTIN T smoothstep(T low, T high, T x) { \
    const W t = clamp(((W)x - (W)low) / ((W)high - (W)low), (W)0, (W)1); \
    return (t * t) * fma((W)-2, t, (W)3); \
  } \
  WIDTHS(VECTOR_3, T, smoothstep, T, T, T) WIDTHS(SCALAR_EDGES, T)
COMMON(float, float)
COMMON(double, double)
COMMON(half, float)

// The factor that keeps a sum of squares in range.
HELPER float scale(float sum) { return sum == INFINITY ? 0x1p-66f : sum < 0x1p-100f ? 0x1p100f : 1; }
HELPER double scale(double sum) { return sum == INFINITY ? 0x1p-514 : sum < 0x1p-900 ? 0x1p600 : 1; }

#define DIRECTION(T, x) (fabs(x) == INFINITY ? copysign((T)1, x) : 0 * x)

#define VECTOR_LENGTH(N, T) \
  BUILTIN T dot(T##N p, T##N q) { \
    T sum = p.x * q.x; \
    for (int i = 1; i < N; i++) \
      sum = fma(p[i], q[i], sum); \
    return sum; \
  } \
  HELPER T##N direction(T##N v) BY_LANE(T, N, DIRECTION(T, v[i])) \
  BUILTIN T length(T##N p) { \
    const T k = scale(dot(p, p)); \
    return sqrt(dot(p * k, p * k)) * (1 / k); \
  }
#define SCALAR_LENGTH(T) \
  BUILTIN T dot(T p, T q) { return p * q; } \
  HELPER T direction(T v) { return DIRECTION(T, v); } \
  BUILTIN T length(T p) { return fabs(p); }

#define FROM_LENGTH(T, V) \
  BUILTIN T distance(V p, V q) { return length(p - q); } \
  BUILTIN V normalize(V p) { \
    V v = p * scale(dot(p, p)); \
    if (dot(v, v) == INFINITY) \
      v = direction(v); \
    const T sum = dot(v, v); \
    return sum == 0 ? p : v / sqrt(sum); \
  } \
  BUILTIN T fast_length(V p) { return sqrt(dot(p, p)); } \
  BUILTIN T fast_distance(V p, V q) { return fast_length(p - q); } \
  BUILTIN V fast_normalize(V p) { \
    const T sum = dot(p, p); \
    return sum == 0 ? p : p * (1 / sqrt(sum)); \
  }
#define VECTOR_GEOMETRY(N, T) VECTOR_LENGTH(N, T) FROM_LENGTH(T, T##N)

#define GEOMETRY(T) \
  SCALAR_LENGTH(T) FROM_LENGTH(T, T) WIDTHS(VECTOR_GEOMETRY, T) \
  BUILTIN T##3 cross(T##3 p, T##3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; } \
  BUILTIN T##4 cross(T##4 p, T##4 q) { return (T##4)(cross(p.xyz, q.xyz), 0); }
GEOMETRY(float)
GEOMETRY(double)

HELPER float wide(half x) { return x; }
HELPER half narrow(float x) { return x; }
#define WIDE_AND_NARROW(N, ...) VECTOR_1(N, float, wide, half) VECTOR_1(N, half, narrow, float)
WIDTHS(WIDE_AND_NARROW)

#define IN_FLOAT(N, ...) \
  BUILTIN half dot(half##N p, half##N q) { return dot(wide(p), wide(q)); } \
  BUILTIN half length(half##N p) { return length(wide(p)); } \
  BUILTIN half distance(half##N p, half##N q) { return distance(wide(p), wide(q)); } \
  BUILTIN half##N normalize(half##N p) { return narrow(normalize(wide(p))); }
IN_FLOAT()
WIDTHS(IN_FLOAT)
BUILTIN half3 cross(half3 p, half3 q) { return narrow(cross(wide(p), wide(q))); }
BUILTIN half4 cross(half4 p, half4 q) { return narrow(cross(wide(p), wide(q))); }
