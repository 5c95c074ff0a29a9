#include "interp/handlers/shape.h"

enum { RUNS_IN_CHUNK = CHUNK_LANES / RUN_LANES, STRIDE_LIMIT = INT32_MAX / MAX_LANES };

#define RUN(row, lane) (*(u32x8 *)((row) + (lane)))
#define FOR_EACH_RUN(lane, batch)                                                                  \
  FOR_EACH_CHUNK (base, (batch)->chunks)                                                           \
    for (size_t run_ = 0, lane = base; run_ < RUNS_IN_CHUNK; run_++, lane += RUN_LANES)

// The smallest, the largest and the union of some differences, in eight lanes.
struct spread {
  s32x8 low, high;
  u32x8 bits;
};

INLINE u32 any_bits(const u32x8 *run) {
  u32 bits = 0;
  for (size_t lane = 0; lane < RUN_LANES; lane++)
    bits |= (*run)[lane];
  return bits;
}

INLINE void spread_add(struct spread *spread, const u32x8 *differences) {
  const s32x8 run = (s32x8)*differences;
#ifdef __clang__
  spread->low = __builtin_elementwise_min(spread->low, run);
  spread->high = __builtin_elementwise_max(spread->high, run);
#else
  spread->low ^= (spread->low ^ run) & (run < spread->low);
  spread->high ^= (spread->high ^ run) & (run > spread->high);
#endif
  spread->bits |= *differences;
}

INLINE void spread_finish(const struct spread *spread, struct shape *shape, u32 scale,
                          enum pattern pattern) {
  s32 low = 0, high = 0;
  for (size_t lane = 0; lane < RUN_LANES; lane++) {
    low = spread->low[lane] < low ? spread->low[lane] : low;
    high = spread->high[lane] > high ? spread->high[lane] : high;
  }
  const bool fits = (s64)low * scale >= INT32_MIN && (s64)high * scale <= INT32_MAX;
  shape->pattern = fits ? pattern : PATTERN_IRREGULAR;
  shape->low = (s32)((u32)low * scale);
  shape->high = (s32)((u32)high * scale);
  shape->bits = any_bits(&spread->bits) * scale;
}

INLINE bool is_affine(const struct batch *batch, const u32 *index, u32 first, u32 step) {
  const u32x8 origin = (EIGHT_STEPS - batch->first_lane) * step + first;
  u32x8 wrong = {0};
  FOR_EACH_CHUNK (base, batch->chunks) {
    u32x8 expected = origin + (u32)base * step;
    for (size_t run = 0; run < RUNS_IN_CHUNK; run++, expected += RUN_LANES * step)
      wrong |= RUN(index, base + run * RUN_LANES) ^ expected;
  }
  return !any_bits(&wrong);
}

INLINE bool is_in_runs(const struct batch *batch, const u32 *index, u32 step) {
  u32x8 wrong = {0};
  FOR_EACH_RUN (lane, batch)
    wrong |= RUN(index, lane) ^ (EIGHT_STEPS * step + index[lane]);
  return !any_bits(&wrong);
}

// A lane that is masked off gets the address of the first active one, so reading it is safe.
INLINE void measure_each(struct shape *shape, const struct batch *batch, const u32 *index,
                         u32 first, u32 scale, enum pattern pattern) {
  struct spread spread = {0};
  FOR_EACH_RUN (lane, batch) {
    u32x8 differences = RUN(index, lane) - first;
    const u32 active = batch->active.chunks[base / CHUNK_LANES];
    if (pattern == PATTERN_SCATTERED && active != UINT32_MAX)
      differences &= (u32x8)EIGHT_MASKS(active >> (lane - base));
    spread_add(&spread, &differences);
    RUN(shape->distances, lane) = differences * scale;
  }
  spread_finish(&spread, shape, scale, pattern);
}

// Leaves each lane's difference from the first in `differences`, if all of them fit 32 bits.
INLINE bool narrow_index(const struct batch *batch, const u64 *index, u32 *differences) {
  const u64 first = index[batch->first_lane];
  FOR_EACH_CHUNK (base, batch->chunks) {
    u64 excess = 0;
    FOR_EACH_IN_CHUNK (lane, base) {
      differences[lane] = (u32)(index[lane] - first);
      excess |= index[lane] - first + ((u64)1 << 31);
    }
    for (u32 left = excess >> 32 ? batch->active.chunks[base / CHUNK_LANES] : 0; left;
         left &= left - 1)
      if ((index[base + (size_t)__builtin_ctz(left)] - first + ((u64)1 << 31)) >> 32)
        return false;
  }
  return true;
}

void FOR_ISA(shape_measure)(struct shape *shape, const struct batch *batch, const void *row,
                            size_t index_size, u32 scale, bool is_exact) {
  const u32 *index = row;
  const u32 first_lane = batch->first_lane;
  if (index_size == sizeof(u64)) {
    shape->first = ((const u64 *)row)[first_lane];
    shape->pattern = PATTERN_IRREGULAR;
    index = (const u32 *)shape->distances;
    if (!narrow_index(batch, row, (u32 *)shape->distances))
      return;
  } else {
    shape->first = index[first_lane];
  }

  const size_t run = first_lane / RUN_LANES * RUN_LANES;
  const u32 first = index[first_lane], step = index[run + 1] - index[run];
  const s64 stride = (s64)(s32)step * scale;
  const bool may_be_regular = stride > -STRIDE_LIMIT && stride < STRIDE_LIMIT &&
                              index[run + RUN_LANES - 1] - index[run] == (RUN_LANES - 1) * step;
  shape->stride = (s32)stride;
  if (may_be_regular && is_affine(batch, index, first, step)) {
    shape->pattern = PATTERN_AFFINE;
    shape->bits = (u32)stride;
    FOR_EACH_RUN (lane, batch)
      RUN(shape->distances, lane) = (EIGHT_STEPS + ((u32)lane - first_lane)) * (u32)stride;
  } else if (may_be_regular && !is_exact && is_in_runs(batch, index, step)) {
    measure_each(shape, batch, index, first, scale, PATTERN_RUNS);
    // The stride holds modulo 2^32, which is not enough if the differences span more than that.
    if ((s64)shape->high - shape->low > INT32_MAX)
      shape->pattern = PATTERN_IRREGULAR;
  } else {
    measure_each(shape, batch, index, first, scale, PATTERN_SCATTERED);
  }
}
