// Conversions of arrays. With AVX2, the usual ones go eight at a time through double, which holds
// their sources exactly. The rest go through convert_scalar.
#include "runtime/library/convert.h"

#include "runtime/bits.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,f16c"), always_inline)) static inline

enum { STEP = 8, ROUND_TO_ODD = ROUNDING_COUNT };

AVX2 __m256 load_floats(enum scalar_type from, const void *source, size_t index) {
  if (from == SCALAR_F16)
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)((const uint16_t *)source + index)));
  return _mm256_loadu_ps((const float *)source + index);
}

// Four values.
AVX2 __m256d load_doubles(enum scalar_type from, const void *source, size_t index) {
  if (from == SCALAR_F64)
    return _mm256_loadu_pd((const double *)source + index);
  if (from == SCALAR_F16)
    return _mm256_cvtps_pd(
        _mm_cvtph_ps(_mm_loadl_epi64((const void *)((const uint16_t *)source + index))));
  const __m128i words = _mm_loadu_si128((const void *)((const uint32_t *)source + index));
  if (from == SCALAR_U32)
    return _mm256_cvtepi32_pd(_mm_xor_si128(words, _mm_set1_epi32(INT32_MIN))) + 0x1p31;
  return from == SCALAR_I32 ? _mm256_cvtepi32_pd(words) : _mm256_cvtps_pd((__m128)words);
}

// -1 for each double in which the condition holds, and 0 for the others.
AVX2 __m128i narrow_mask(__m256d condition) {
  return (__m128i)_mm_shuffle_ps((__m128)_mm256_castpd256_pd128(condition),
                                 (__m128)_mm256_extractf128_pd(condition, 1), 0x88);
}

// Rounding to odd keeps enough for a second rounding, to half, to be right in any mode.
AVX2 __m128 round_to_floats(__m256d exact, unsigned rounding) {
  const __m128 nearest = _mm256_cvtpd_ps(exact);
  if (rounding == ROUND_TO_EVEN)
    return nearest;
  const __m256d sign = _mm256_set1_pd(-0.0), back = _mm256_cvtps_pd(nearest);
  const __m256d overshot =
      _mm256_cmp_pd(_mm256_andnot_pd(sign, back), _mm256_andnot_pd(sign, exact), _CMP_GT_OQ);
  const __m128i inward = _mm_add_epi32((__m128i)nearest, narrow_mask(overshot));
  const __m128i inexact = narrow_mask(_mm256_cmp_pd(back, exact, _CMP_NEQ_OQ));
  const __m128i negative = _mm_srai_epi32(inward, 31);
  switch (rounding) {
  case ROUND_UP: return (__m128)_mm_sub_epi32(inward, _mm_andnot_si128(negative, inexact));
  case ROUND_DOWN: return (__m128)_mm_sub_epi32(inward, _mm_and_si128(negative, inexact));
  case ROUND_TO_ODD: return (__m128)_mm_or_si128(inward, _mm_srli_epi32(inexact, 31));
  default: return (__m128)inward;
  }
}

// The instruction takes its rounding mode as an immediate.
AVX2 __m128i round_to_halves(__m256 floats, enum rounding rounding) {
  switch (rounding) {
  case ROUND_TO_ZERO: return _mm256_cvtps_ph(floats, _MM_FROUND_TO_ZERO);
  case ROUND_UP: return _mm256_cvtps_ph(floats, _MM_FROUND_TO_POS_INF);
  case ROUND_DOWN: return _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEG_INF);
  default: return _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT);
  }
}

AVX2 __m256 load_as_floats(enum scalar_type from, const void *source, size_t index,
                           unsigned rounding) {
  if (from == SCALAR_F16 || from == SCALAR_F32)
    return load_floats(from, source, index);
  return _mm256_set_m128(round_to_floats(load_doubles(from, source, index + 4), rounding),
                         round_to_floats(load_doubles(from, source, index), rounding));
}

AVX2 __m128i round_to_integers(__m256d values) {
  values = _mm256_and_pd(values, _mm256_cmp_pd(values, values, _CMP_ORD_Q));
  return _mm256_cvtpd_epi32(
      _mm256_min_pd(values, _mm256_set1_pd(INT32_MAX))); // too low is INT32_MIN
}

// Does whole steps if it can, and returns how many values that was.
__attribute__((target("avx2,f16c"))) static size_t
convert_steps(struct conversion conversion, void *result, const void *source, size_t count) {
  const enum scalar_type from = conversion.from;
  const bool from_float = scalar_is_float(from);
  if (from == conversion.to || (!from_float && from != SCALAR_I32 && from != SCALAR_U32))
    return 0;
  count -= count % STEP;
  if (conversion.to == SCALAR_F16)
    for (size_t i = 0; i < count; i += STEP)
      _mm_storeu_si128(
          (void *)((uint16_t *)result + i),
          round_to_halves(load_as_floats(from, source, i, ROUND_TO_ODD), conversion.rounding));
  else if (conversion.to == SCALAR_F32)
    for (size_t i = 0; i < count; i += STEP)
      _mm256_storeu_ps((float *)result + i, load_as_floats(from, source, i, conversion.rounding));
  else if (conversion.to == SCALAR_F64)
    for (size_t i = 0; i < count; i += STEP / 2)
      _mm256_storeu_pd((double *)result + i, load_doubles(from, source, i));
  else if (conversion.to == SCALAR_I32 && from_float && conversion.rounding == ROUND_TO_EVEN)
    for (size_t i = 0; i < count; i += STEP / 2)
      _mm_storeu_si128((void *)((int32_t *)result + i),
                       round_to_integers(load_doubles(from, source, i)));
  else
    return 0;
  return count;
}

void convert_lanes(enum isa isa, struct conversion conversion, void *result, const void *source,
                   size_t count) {
  const size_t from_size = scalar_size(conversion.from), to_size = scalar_size(conversion.to);
  for (size_t i = isa >= ISA_AVX2 ? convert_steps(conversion, result, source, count) : 0; i < count;
       i++)
    bits_store(result, i, to_size, convert_scalar(conversion, bits_load(source, i, from_size)));
}
