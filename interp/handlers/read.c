#include "interp/handlers/memory.h"

// Reading a lane that is masked off does no harm, as long as the bounds check covered it.
INLINE bool is_all_checked(const struct batch *batch, const struct shape *shape, size_t base) {
  return shape->pattern != PATTERN_AFFINE ||
         (base >= batch->first_lane && base + CHUNK_LANES - 1 <= batch->last_lane);
}

INLINE void gather(void *row, const struct batch *batch, struct object_view view, u64 start,
                   const struct shape *shape, size_t size) {
  const s32 *distances = shape->distances;
  const uint32_t covered = (uint32_t)__builtin_popcount(batch->chunks) * CHUNK_LANES;
  const uint32_t active = lanes_count(&batch->active);
  if (shape->pattern == PATTERN_AFFINE ? active == covered : active * 4 >= covered * 3) {
    FOR_EACH_CHUNK (base, batch->chunks)
      FOR_EACH_IN_TURN (lane, base)
        row_set(row, lane, size, view_load(view, start + (u64)distances[lane], lane, size));
    return;
  }
  for (size_t base = 0; base < MAX_LANES; base += 64)
    for (u64 left = batch->active.words[base / 64]; left; left &= left - 1) {
      const size_t lane = base + (size_t)__builtin_ctzll(left);
      row_set(row, lane, size, view_load(view, start + (u64)distances[lane], lane, size));
    }
}

// Within each run of lanes the addresses are `stride` apart.
INLINE void read_runs(void *row, const struct batch *batch, struct object_view view, u64 start,
                      const struct shape *shape, size_t stride, size_t size) {
  const uint8_t *from = origin_at(view.data, start);
  FOR_EACH_CHUNK (base, batch->chunks) {
    if (!LIKELY(is_all_checked(batch, shape, base))) {
      FOR_EACH_ACTIVE (lane, base)
        row_set(row, lane, size, load(from + shape->distances[lane], size));
      continue;
    }
    for (size_t run = 0; run < CHUNK_LANES; run += RUN_LANES) {
      const uint8_t *first = from + shape->distances[base + run];
      u64 values[RUN_LANES]; // all reads before any write, which lets the compiler join them
      for (size_t step = 0; step < RUN_LANES; step++)
        values[step] = load(first + step * stride, size);
      for (size_t step = 0; step < RUN_LANES; step++)
        row_set(row, base + run + step, size, values[step]);
    }
  }
}

INLINE void read_component(void *row, const struct batch *batch, struct object_view view, u64 start,
                           const struct shape *shape, size_t size) {
  const s64 stride = shape->pattern == PATTERN_SCATTERED ? -1 : shape->stride;
  if (stride == (s64)size)
    read_runs(row, batch, view, start, shape, size, size);
  else if (stride == 0)
    read_runs(row, batch, view, start, shape, 0, size);
  else
    gather(row, batch, view, start, shape, size);
}

// Four words for each lane at once. A component that nothing uses goes to a spare row.
static void read_four_words(const struct operand *results, const struct batch *batch,
                            const uint8_t *from, const struct shape *shape, size_t ahead,
                            size_t turn) {
  u32 *rows[4];
  for (size_t word = 0; word < 4; word++)
    rows[word] = operand_lanes(batch, results[word]);
  FOR_EACH_CHUNK (base, batch->chunks) {
    if (!LIKELY(is_all_checked(batch, shape, base))) {
      FOR_EACH_ACTIVE (lane, base)
        for (size_t word = 0; word < 4; word++)
          rows[word][lane] = (u32)load(from + shape->distances[lane] + word * 4, 4);
      continue;
    }
    for (size_t run = base; run < base + CHUNK_LANES; run += RUN_LANES) {
      for (size_t step = 0; ahead && step < RUN_LANES; step += 4)
        __builtin_prefetch((const void *)((uintptr_t)from + ahead +
                                          (uintptr_t)shape->distances[run + step + turn]));
      u32x8 words[4];
      for (size_t step = 0; step < 4; step++)
        words[step] = __builtin_shufflevector(
            *(const u32x4 *)(from + shape->distances[run + step]),
            *(const u32x4 *)(from + shape->distances[run + step + 4]), 0, 1, 2, 3, 4, 5, 6, 7);
      transpose(words);
      for (size_t word = 0; word < 4; word++)
        *(u32x8 *)(rows[word] + run) = words[word];
    }
  }
}

INLINE bool uses_several_of_four(const struct operand *results) {
  return (results[0].size + results[1].size + results[2].size + results[3].size) > 4;
}

INLINE void read_shaped(const struct memory_op *memory, struct batch *batch, size_t size) {
  const struct shape *shape;
  u64 start;
  const struct object *object = locate(memory, batch, &shape, ACCESS_READ, &start);
  if (!object) {
    access_read(memory, batch);
    return;
  }
  if (object->data)
    prefetch_tile(object, batch, shape, start);
  for (size_t component = 0; component < memory->count; component++) {
    const struct operand *result = &memory->values[component];
    void *row = operand_lanes(batch, *result);
    const u64 at = start + component * size;
    if (size == 4 && component + 4 <= memory->count && object->data &&
        uses_several_of_four(result)) {
      read_four_words(result, batch, origin_at(object->data, at), shape,
                      prefetch_distance_of(object, batch, shape), component / 4 % 4);
      component += 3;
    } else if (!result->size) {
      continue;
    } else if (object->data) {
      read_component(row, batch, view_of(batch, object, LAYOUT_FLAT), at, shape, size);
    } else if (object->copies) {
      gather(row, batch, view_of(batch, object, LAYOUT_COPIES), at, shape, size);
    } else {
      gather(row, batch, view_of(batch, object, LAYOUT_PRIVATE), at, shape, size);
    }
  }
}

INLINE void read_at_one_offset(void *row, const struct batch *batch, struct object_view view,
                               u64 offset, size_t size) {
  FOR_EACH_CHUNK (base, batch->chunks)
    FOR_EACH_IN_CHUNK (lane, base)
      row_set(row, lane, size, view_load(view, offset, lane, size));
}

INLINE void read_shared(const struct memory_op *memory, struct batch *batch, size_t size) {
  u64 start;
  const struct object *object =
      shape_locate(memory, batch->registers, batch, NULL, ACCESS_READ, &start);
  if (!object) {
    access_read(memory, batch);
    return;
  }
  for (size_t component = 0; component < memory->count; component++, start += size) {
    void *row = operand_lanes(batch, memory->values[component]);
    if (!memory->values[component].size)
      continue;
    if (object->data)
      read_at_one_offset(row, batch, view_of(batch, object, LAYOUT_FLAT), start, size);
    else if (object->copies)
      read_at_one_offset(row, batch, view_of(batch, object, LAYOUT_COPIES), start, size);
    else
      read_at_one_offset(row, batch, view_of(batch, object, LAYOUT_PRIVATE), start, size);
  }
}

SIZED_HANDLERS(read_shaped)
SIZED_HANDLERS(read_shared)

// The commonest read has a handler without the loops of the general one.
#define READ_SCALAR(size)                                                                          \
  HANDLER(read_scalar_##size) {                                                                    \
    const struct memory_op *memory = op->memory;                                                   \
    const struct shape *shape = REGISTER(const struct shape, memory->shape);                       \
    u64 start;                                                                                     \
    const struct object *object =                                                                  \
        is_line(batch, shape, size)                                                                \
            ? shape_locate(memory, registers, batch, shape, ACCESS_READ, &start)                   \
            : NULL;                                                                                \
    if (!object || !object->data)                                                                  \
      TAIL_CALL(read_shaped_##size, op);                                                           \
    const uint8_t *from = origin_at(object->data, start) + shape->distances[0];                    \
    const size_t ahead = prefetch_distance(object, batch, size);                                   \
    FOR_EACH_CHUNK (base, chunks) {                                                                \
      prefetch_chunk(from + base * (size), ahead, size);                                           \
      FOR_EACH_IN_CHUNK (lane, base)                                                               \
        row_set(registers + op->result, lane, size, load(from + lane * (size), size));             \
    }                                                                                              \
    NEXT;                                                                                          \
  }
READ_SCALAR(1)
READ_SCALAR(2)
READ_SCALAR(4)
READ_SCALAR(8)

HANDLER(read_slowly) {
  access_read(op->memory, batch);
  NEXT;
}

#define READ_UNIFORM(size)                                                                         \
  HANDLER(read_uniform_##size) {                                                                   \
    const struct memory_op *memory = op->memory;                                                   \
    u64 start;                                                                                     \
    const struct object *object =                                                                  \
        shape_locate(memory, registers, batch, NULL, ACCESS_READ, &start);                         \
    if (!object || !object->data)                                                                  \
      TAIL_CALL(read_slowly, op);                                                                  \
    const uint8_t *from = object->data + start;                                                    \
    for (size_t left = memory->count; left--;)                                                     \
      *REGISTER(u64, memory->values[left].offset) = load(from + left * (size), size);              \
    NEXT;                                                                                          \
  }
READ_UNIFORM(1)
READ_UNIFORM(2)
READ_UNIFORM(4)
READ_UNIFORM(8)

const struct read_handlers FOR_ISA(read) = {BY_SIZE(read_scalar), BY_SIZE(read_shaped),
                                            BY_SIZE(read_shared), BY_SIZE(read_uniform)};
