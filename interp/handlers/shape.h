// Finding out how the lanes' addresses lie, and whether they are all in bounds.
#pragma once

#include "interp/handlers/lanes.h"

// `row` holds indexes of 32 or 64 bits. An exact shape leaves out the lanes that are masked off;
// otherwise a regular pattern may take them in.
void FOR_ISA(shape_measure)(struct shape *shape, const struct batch *batch, const void *row,
                            size_t index_size, u32 scale, bool is_exact);

// The object that all lanes can access without a closer look, or NULL. `start` is where a lane
// with no distance is in it.
INLINE const struct object *shape_locate(const struct memory_op *memory, const uint8_t *registers,
                                         const struct batch *batch, const struct shape *shape,
                                         enum access access, u64 *start) {
  u64 root = *REGISTER(const u64, memory->root), position = *REGISTER(const u64, memory->offset);
  s64 low = 0, high = 0;
  u32 bits = 0;
  if (shape) {
    low = shape->low;
    high = shape->high;
    bits = shape->bits;
    if (shape->pattern == PATTERN_AFFINE) {
      const s64 first = shape->distances[batch->first_lane];
      const s64 last = shape->distances[batch->last_lane];
      low = first < last ? first : last;
      high = first < last ? last : first;
    } else if (shape->pattern == PATTERN_IRREGULAR) {
      return NULL;
    }
    if (memory->kind <= IR_INDEX_UNSIGNED_32) {
      const u32 index = (u32)shape->first + *REGISTER(const u32, memory->bias);
      const s64 bytes =
          (memory->kind == IR_INDEX_SIGNED_32 ? (s64)(s32)index : index) * memory->scale;
      if (bytes + low < memory->lowest || bytes + high > memory->highest) // it wraps in some lane
        return NULL;
      position += (u64)bytes;
    } else if (memory->kind == IR_INDEX_64) {
      position += shape->first * memory->scale;
    } else {
      root = shape->first;
    }
  }
  const struct object *object = worker_object(batch->worker, root);
  *start = position += (u64)pointer_offset(root);
  const u64 begin = position + (u64)low, length = (u64)(high - low) + memory->size;
  const unsigned allowed = (access & ACCESS_READ ? object->readable : UINT8_MAX) &
                           (access & ACCESS_WRITE ? object->writable : UINT8_MAX);
  // No component may straddle two words of private memory, which are not side by side.
  const u32 alignment_mask =
      memory->alignment_mask | (object->data ? 0 : (memory->access->size - 1U) & 3);
  const bool is_sound = begin <= object->size && length <= object->size - begin &&
                        (allowed & memory->space_bit) && !((position | bits) & alignment_mask);
  return LIKELY(is_sound) ? object : NULL;
}
