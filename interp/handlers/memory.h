// What the handlers of reads and writes share. They serve an op whose lanes are all sound, and
// leave any other to run/access.c.
#pragma once

#include "interp/handlers/shape.h"
#include "interp/run/access.h"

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

// Where a lane's bytes are. Each handler is stamped for the three layouts that batch.h draws.
enum layout { LAYOUT_FLAT, LAYOUT_PRIVATE, LAYOUT_COPIES };

struct view {
  uint8_t *data;
  size_t stride;          // LAYOUT_PRIVATE: lanes in a row. LAYOUT_COPIES: bytes in a copy
  const uint8_t *copy_of; // LAYOUT_COPIES: by lane
};

INLINE struct view view_of(const struct batch *batch, const struct object *object,
                           enum layout layout) {
  const struct run *run = batch->worker->run;
  if (layout == LAYOUT_PRIVATE)
    return (struct view){batch->private_memory + (size_t)object->private_offset * run->lanes,
                         run->lanes};
  if (layout == LAYOUT_COPIES)
    return (struct view){object->copies, object_copy_size(object),
                         run->group_of_item + batch->first_item};
  return (struct view){object->data};
}

INLINE uint8_t *view_address(struct view view, enum layout layout, u64 offset, size_t lane,
                             size_t size) {
  const u64 within = size < 4 ? offset & 3 : 0;
  if (layout == LAYOUT_PRIVATE)
    return view.data + (offset - within) * view.stride + within + lane * 4;
  return view.data + offset + (layout == LAYOUT_COPIES ? view.copy_of[lane] * view.stride : 0);
}

// Eight bytes of private memory are in two rows.
INLINE u64 view_load(struct view view, enum layout layout, u64 offset, size_t lane, size_t size) {
  const uint8_t *address = view_address(view, layout, offset, lane, size);
  if (layout == LAYOUT_PRIVATE && size == 8)
    return load(address, 4) | load(address + 4 * view.stride, 4) << 32;
  return load(address, size);
}

INLINE void view_store(struct view view, enum layout layout, u64 offset, size_t lane, size_t size,
                       u64 value) {
  uint8_t *address = view_address(view, layout, offset, lane, size);
  const bool is_split = layout == LAYOUT_PRIVATE && size == 8;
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

// Between the words of four neighbouring lanes, twice over, and a row for each word. It is its
// own inverse.
typedef u32 u32x4 __attribute__((vector_size(16), aligned(1), may_alias));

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

// A batch touches memory in bursts, which the processor's own prefetching is too slow to follow.
// The next batches most likely continue where this one ends.
INLINE void prefetch_ahead(const struct object *object, const struct batch *batch,
                           const struct shape *shape, u64 start) {
  enum { CACHED_SIZE = 256 * 1024, LINE = 64, NEAR = 2048 };
  if (object->size <= CACHED_SIZE || shape->pattern == PATTERN_SCATTERED || shape->stride <= 0 ||
      shape->stride > LINE)
    return;
  const uintptr_t first = (uintptr_t)object->data + start;
  if (shape->pattern == PATTERN_AFFINE) {
    const size_t span = (size_t)(batch->last_lane + 1 - batch->first_lane) * (size_t)shape->stride;
    const uintptr_t next =
        first + (uintptr_t)shape->distances[batch->first_lane] + (span > NEAR ? span : NEAR);
    for (size_t offset = 0; offset < span; offset += LINE)
      __builtin_prefetch((const void *)(next + offset), 0, 2);
    return;
  }
  FOR_EACH_CHUNK (base, batch->chunks)
    for (size_t lane = base; lane < base + CHUNK_LANES; lane += 2 * RUN_LANES)
      __builtin_prefetch((const void *)(first + (uintptr_t)shape->distances[lane] + 2 * LINE), 0,
                         2);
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
    name(op->detail, batch, size);                                                                 \
    NEXT;                                                                                          \
  }
#define SIZED_HANDLERS(name)                                                                       \
  SIZED_HANDLER(name, 1) SIZED_HANDLER(name, 2) SIZED_HANDLER(name, 4) SIZED_HANDLER(name, 8)
#define BY_SIZE(name) {name##_1, name##_2, name##_4, name##_8}
