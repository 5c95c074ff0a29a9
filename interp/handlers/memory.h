// What the handlers of reads and writes share. They serve an op whose lanes are all sound, and
// leave any other to machine/access.c.
#pragma once

#include "interp/handlers/shape.h"
#include "interp/machine/access.h"
#include "interp/machine/view.h"

// Components of 1, 2 and 4 bytes live in rows of 32 bits.
INLINE u64 row_get(const void *row, size_t lane, size_t size) {
  return size == 8 ? ((const u64 *)row)[lane] : ((const u32 *)row)[lane];
}

INLINE void row_set(void *row, size_t lane, size_t size, u64 value) {
  if (size == 8)
    ((u64 *)row)[lane] = value;
  else
    ((u32 *)row)[lane] = (u32)value;
}

INLINE u64 load(const uint8_t *address, size_t size) {
  u64 value = 0;
  memcpy(&value, address, size);
  return value;
}

INLINE void store(uint8_t *address, size_t size, u64 value) {
  memcpy(address, &value, size);
}

// The lane that distances are measured from may be masked off, and before the object's start.
INLINE uint8_t *origin_at(uint8_t *data, u64 start) {
  return (uint8_t *)((uintptr_t)data + start);
}

// Eight bytes of private memory are in two rows.
INLINE u64 view_load(struct object_view view, u64 offset, size_t lane, size_t size) {
  const uint8_t *address = view_address(view, offset, lane, size);
  if (view.layout == LAYOUT_PRIVATE && size == 8)
    return load(address, 4) | load(address + 4 * view.stride, 4) << 32;
  return load(address, size);
}

INLINE void view_store(struct object_view view, u64 offset, size_t lane, size_t size, u64 value) {
  uint8_t *address = view_address(view, offset, lane, size);
  const bool is_split = view.layout == LAYOUT_PRIVATE && size == 8;
  store(address, is_split ? 4 : size, value);
  if (is_split)
    store(address + 4 * view.stride, 4, value >> 32);
}

INLINE bool is_full(const struct batch *batch, size_t base) {
  return batch->active.chunks[base / CHUNK_LANES] == UINT32_MAX;
}

#define FOR_EACH_ACTIVE(lane, base)                                                                \
  for (size_t bits_ = batch->active.chunks[(base) / CHUNK_LANES], lane;                            \
       bits_ && (lane = (base) + (size_t)__builtin_ctzll(bits_), true); bits_ &= bits_ - 1)

#define FOR_EACH_IN_TURN(lane, base)                                                               \
  ONE_BY_ONE for (size_t step_ = 0, lane = base; step_ < CHUNK_LANES; step_++, lane++)

typedef u32 u32x4 __attribute__((vector_size(16), aligned(1), may_alias));

// Between the words of four neighbouring lanes, twice over, and a row for each word. It is its
// own inverse.
INLINE void transpose(u32x8 *rows) {
  const u32x8 low_01 = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const u32x8 low_23 = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const u32x8 high_01 = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const u32x8 high_23 = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
  rows[0] = __builtin_shufflevector(low_01, low_23, 0, 1, 8, 9, 4, 5, 12, 13);
  rows[1] = __builtin_shufflevector(low_01, low_23, 2, 3, 10, 11, 6, 7, 14, 15);
  rows[2] = __builtin_shufflevector(high_01, high_23, 0, 1, 8, 9, 4, 5, 12, 13);
  rows[3] = __builtin_shufflevector(high_01, high_23, 2, 3, 10, 11, 6, 7, 14, 15);
}

// Whether whole chunks, from lane 0 on, have their components side by side.
INLINE bool is_line(const struct batch *batch, const struct shape *shape, size_t size) {
  return shape->pattern == PATTERN_AFFINE && shape->stride == (s64)size && batch->first_lane == 0 &&
         batch->last_lane % CHUNK_LANES == CHUNK_LANES - 1;
}

// A batch touches memory in bursts, which the processor's own prefetching is too slow to follow.
// The next batches most likely go on where this one ends. Gives 0 for an object that stays cached.
enum { CACHE_LINE = 64 };

INLINE size_t prefetch_distance(const struct object *object, const struct batch *batch,
                                size_t stride) {
  enum { CACHED_SIZE = 256 * 1024, NEAREST = 2048 };
  const size_t span = (batch->last_lane + 1 - batch->first_lane) * stride;
  return object->size <= CACHED_SIZE ? 0 : span > NEAREST ? span : NEAREST;
}

INLINE void prefetch_chunk(const uint8_t *first, size_t distance, size_t stride) {
  for (size_t offset = 0; distance && offset < CHUNK_LANES * stride; offset += CACHE_LINE)
    __builtin_prefetch((const void *)((uintptr_t)first + distance + offset));
}

// In a tile, the next group is beside this one.
INLINE void prefetch_tile(const struct object *object, const struct batch *batch,
                          const struct shape *shape, u64 start) {
  if (shape->pattern != PATTERN_RUNS || shape->stride <= 0 || !prefetch_distance(object, batch, 1))
    return;
  const uintptr_t next = (uintptr_t)object->data + start + 2 * CACHE_LINE;
  FOR_EACH_CHUNK (base, batch->chunks)
    for (size_t lane = base; lane < base + CHUNK_LANES; lane += 2 * RUN_LANES)
      __builtin_prefetch((const void *)(next + (uintptr_t)shape->distances[lane]));
}

// For vectors that lie in a line. Each pass over four of their words fetches for one lane in four.
INLINE size_t prefetch_distance_of(const struct object *object, const struct batch *batch,
                                   const struct shape *shape) {
  const bool is_stream =
      shape->pattern == PATTERN_AFFINE && shape->stride > 0 && shape->stride <= CACHE_LINE;
  return is_stream ? prefetch_distance(object, batch, (size_t)shape->stride) : 0;
}

// A shape may take in lanes that are masked off here, so a failure earns a second, exact one.
INLINE const struct object *locate(const struct memory_op *memory, const struct batch *batch,
                                   const struct shape **shape, enum access access, u64 *start) {
  const uint8_t *registers = batch->registers;
  *shape = REGISTER(const struct shape, memory->shape);
  const struct object *object = shape_locate(memory, registers, batch, *shape, access, start);
  if (LIKELY(object))
    return object;
  FOR_ISA(shape_measure)(batch->worker->spare_shape, batch, registers + memory->index.offset,
                         memory->index.size, memory->scale, true);
  *shape = batch->worker->spare_shape;
  return shape_locate(memory, registers, batch, *shape, access, start);
}

#define SIZED_HANDLER(name, size)                                                                  \
  HANDLER(name##_##size) {                                                                         \
    name(op->memory, batch, size);                                                                 \
    NEXT;                                                                                          \
  }
#define SIZED_HANDLERS(name)                                                                       \
  SIZED_HANDLER(name, 1) SIZED_HANDLER(name, 2) SIZED_HANDLER(name, 4) SIZED_HANDLER(name, 8)
#define BY_SIZE(name) {name##_1, name##_2, name##_4, name##_8}
