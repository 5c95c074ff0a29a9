// Where lanes write the same place, the last one's value stays.
#include "interp/handlers/memory.h"
#include "interp/machine/atomic.h"

INLINE void scatter(const void *row, const struct batch *batch, struct object_view view, u64 start,
                    const struct shape *shape, size_t size) {
  const s32 *distances = shape->distances;
  const bool has_runs = view.layout == LAYOUT_FLAT && shape->pattern != PATTERN_SCATTERED &&
                        shape->stride == (s64)size;
  FOR_EACH_CHUNK (base, batch->chunks) {
    if (!is_full(batch, base)) {
      FOR_EACH_ACTIVE (lane, base)
        view_store(view, start + (u64)distances[lane], lane, size, row_get(row, lane, size));
    } else if (!has_runs) {
      FOR_EACH_IN_TURN (lane, base)
        view_store(view, start + (u64)distances[lane], lane, size, row_get(row, lane, size));
    } else {
      for (size_t run = 0; run < CHUNK_LANES; run += RUN_LANES) {
        uint8_t *first = origin_at(view.data, start) + distances[base + run];
        u64 values[RUN_LANES]; // all reads before any write, which lets the compiler join them
        for (size_t step = 0; step < RUN_LANES; step++)
          values[step] = row_get(row, base + run + step, size);
        for (size_t step = 0; step < RUN_LANES; step++)
          store(first + step * size, size, values[step]);
      }
    }
  }
}

static void write_four_words(const struct operand *values, const struct batch *batch, uint8_t *to,
                             const struct shape *shape, size_t ahead, size_t turn) {
  const u32 *rows[4];
  for (size_t word = 0; word < 4; word++)
    rows[word] = operand_lanes(batch, values[word]);
  FOR_EACH_CHUNK (base, batch->chunks) {
    if (!LIKELY(is_full(batch, base))) {
      FOR_EACH_ACTIVE (lane, base)
        for (size_t word = 0; word < 4; word++)
          store(to + shape->distances[lane] + word * 4, 4, rows[word][lane]);
      continue;
    }
    for (size_t run = base; run < base + CHUNK_LANES; run += RUN_LANES) {
      for (size_t step = 0; ahead && step < RUN_LANES; step += 4)
        __builtin_prefetch(
            (const void *)((uintptr_t)to + ahead + (uintptr_t)shape->distances[run + step + turn]));
      u32x8 words[4];
      for (size_t word = 0; word < 4; word++)
        words[word] = *(const u32x8 *)(rows[word] + run);
      transpose(words);
      for (size_t step = 0; step < 4; step++)
        *(u32x4 *)(to + shape->distances[run + step]) =
            __builtin_shufflevector(words[step], words[step], 0, 1, 2, 3);
      for (size_t step = 0; step < 4; step++)
        *(u32x4 *)(to + shape->distances[run + step + 4]) =
            __builtin_shufflevector(words[step], words[step], 4, 5, 6, 7);
    }
  }
}

INLINE void write_shaped(const struct memory_op *memory, struct batch *batch, size_t size) {
  const struct shape *shape;
  u64 start;
  const struct object *object = locate(memory, batch, &shape, ACCESS_WRITE, &start);
  if (!object || batch->worker->is_watching) {
    access_write(memory, batch);
    return;
  }
  if (object->data)
    prefetch_tile(object, batch, shape, start);
  for (size_t component = 0; component < memory->count; component++) {
    const void *row = operand_lanes(batch, memory->values[component]);
    const u64 at = start + component * size;
    if (size == 4 && component + 4 <= memory->count && object->data) {
      write_four_words(&memory->values[component], batch, origin_at(object->data, at), shape,
                       prefetch_distance_of(object, batch, shape), component / 4 % 4);
      component += 3;
    } else if (object->data) {
      scatter(row, batch, view_of(batch, object, LAYOUT_FLAT), at, shape, size);
    } else if (object->copies) {
      scatter(row, batch, view_of(batch, object, LAYOUT_COPIES), at, shape, size);
    } else {
      scatter(row, batch, view_of(batch, object, LAYOUT_PRIVATE), at, shape, size);
    }
  }
}

INLINE void write_at_one_offset(struct operand value, const struct batch *batch,
                                struct object_view view, u64 offset, size_t size) {
  const void *row = operand_lanes(batch, value);
  const u64 shared = row_get(row, 0, size);
  FOR_EACH_CHUNK (base, batch->chunks) {
    if (!is_full(batch, base) || view.layout != LAYOUT_PRIVATE) {
      FOR_EACH_ACTIVE (lane, base)
        view_store(view, offset, lane, size, value.is_uniform ? shared : row_get(row, lane, size));
    } else if (value.is_uniform) {
      FOR_EACH_IN_CHUNK (lane, base)
        view_store(view, offset, lane, size, shared);
    } else {
      FOR_EACH_IN_CHUNK (lane, base)
        view_store(view, offset, lane, size, row_get(row, lane, size));
    }
  }
}

INLINE void write_shared(const struct memory_op *memory, struct batch *batch, size_t size) {
  u64 start;
  const struct object *object =
      shape_locate(memory, batch->registers, batch, NULL, ACCESS_WRITE, &start);
  if (!object || batch->worker->is_watching) {
    access_write(memory, batch);
    return;
  }
  for (size_t component = 0; component < memory->count; component++, start += size) {
    const struct operand value = memory->values[component];
    if (object->data)
      store(object->data + start, size, operand_get(batch, value, batch->last_lane));
    else if (object->copies)
      write_at_one_offset(value, batch, view_of(batch, object, LAYOUT_COPIES), start, size);
    else
      write_at_one_offset(value, batch, view_of(batch, object, LAYOUT_PRIVATE), start, size);
  }
}

SIZED_HANDLERS(write_shaped)
SIZED_HANDLERS(write_shared)

// The commonest write has a handler without the loops of the general one.
#define WRITE_SCALAR(size)                                                                         \
  HANDLER(write_scalar_##size) {                                                                   \
    const struct memory_op *memory = op->memory;                                                   \
    const struct shape *shape = REGISTER(const struct shape, memory->shape);                       \
    u64 start;                                                                                     \
    const struct object *object =                                                                  \
        is_line(batch, shape, size) && lanes_count(&batch->active) == batch->last_lane + 1         \
            ? shape_locate(memory, registers, batch, shape, ACCESS_WRITE, &start)                  \
            : NULL;                                                                                \
    if (!object || !object->data || batch->worker->is_watching)                                    \
      TAIL_CALL(write_shaped_##size, op);                                                          \
    uint8_t *to = origin_at(object->data, start) + shape->distances[0];                            \
    const void *row = registers + memory->values[0].offset;                                        \
    const size_t ahead = prefetch_distance(object, batch, size);                                   \
    FOR_EACH_CHUNK (base, chunks) {                                                                \
      prefetch_chunk(to + base * (size), ahead, size);                                             \
      FOR_EACH_IN_CHUNK (lane, base)                                                               \
        store(to + lane * (size), size, row_get(row, lane, size));                                 \
    }                                                                                              \
    NEXT;                                                                                          \
  }
WRITE_SCALAR(1)
WRITE_SCALAR(2)
WRITE_SCALAR(4)
WRITE_SCALAR(8)

static void update_lanes(const struct memory_op *memory, struct batch *batch) {
  const struct shape *shape = NULL;
  u64 start;
  const enum access access = atomic_access(memory->access->atomic);
  const struct object *object =
      memory->index.size ? locate(memory, batch, &shape, access, &start)
                         : shape_locate(memory, batch->registers, batch, NULL, access, &start);
  if (!object || !object->data || (uintptr_t)object->data & (memory->size - 1))
    access_update(memory, batch);
  else
    atomic_update_lanes(memory, batch, origin_at(object->data, start),
                        shape ? shape->distances : NULL, object->space == SPACE_LOCAL);
}

HANDLER(update) {
  update_lanes(op->memory, batch);
  NEXT;
}

const struct write_handlers FOR_ISA(write) = {BY_SIZE(write_scalar), BY_SIZE(write_shaped),
                                              BY_SIZE(write_shared), update};
