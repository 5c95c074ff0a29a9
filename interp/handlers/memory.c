// Reads, writes and atomics whose lanes are all sound. The rest go to run/access.c.
#include "interp/handlers/shape.h"
#include "interp/run/access.h"
#include "interp/run/atomic.h"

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

// Private memory is a row of words for each four bytes, so eight bytes are in two rows.
struct private_rows {
  uint8_t *data;
  size_t lanes;
};

INLINE struct private_rows private_rows(const struct batch *batch, const struct object *object) {
  const size_t lanes = batch->worker->run->lanes;
  return (struct private_rows){batch->private_memory + object->private_offset * lanes, lanes};
}

INLINE uint8_t *private_address(struct private_rows rows, u64 offset, size_t lane, size_t size) {
  const u64 within = size < 4 ? offset & 3 : 0;
  return rows.data + (offset - within) * rows.lanes + within + lane * 4;
}

INLINE u64 private_load(struct private_rows rows, u64 offset, size_t lane, size_t size) {
  const uint8_t *address = private_address(rows, offset, lane, size);
  return size == 8 ? load(address, 4) | load(address + 4 * rows.lanes, 4) << 32
                   : load(address, size);
}

INLINE void private_store(struct private_rows rows, u64 offset, size_t lane, size_t size,
                          u64 value) {
  uint8_t *address = private_address(rows, offset, lane, size);
  store(address, size == 8 ? 4 : size, value);
  if (size == 8)
    store(address + 4 * rows.lanes, 4, value >> 32);
}

#define FOR_EACH_ACTIVE(lane, base)                                                                \
  for (size_t bits_ = batch->active.chunks[(base) / CHUNK_LANES], lane;                            \
       bits_ && (lane = (base) + (size_t)__builtin_ctzll(bits_), true); bits_ &= bits_ - 1)

INLINE bool is_full(const struct batch *batch, size_t base) {
  return batch->active.chunks[base / CHUNK_LANES] == UINT32_MAX;
}

HANDLER(shape) {
  FOR_ISA(shape_measure)(REGISTER(struct shape, op->result), batch, registers + op->a, op->b, op->c,
                         false);
  NEXT;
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

// Reading.

// `origin` is where lane 0 would be. Only the lanes from the first active to the last are in
// bounds.
INLINE void read_strided(void *result, const struct batch *batch, uintptr_t origin, s64 stride,
                         size_t size) {
  const size_t first = batch->first_lane, last = batch->last_lane;
  FOR_EACH_CHUNK (base, batch->chunks) {
    const uint8_t *from = (const uint8_t *)(origin + (uintptr_t)((s64)base * stride));
    if (LIKELY(base >= first && base + CHUNK_LANES - 1 <= last)) {
      FOR_EACH_IN_CHUNK (lane, base)
        row_set(result, lane, size, load(from + (s64)(lane - base) * stride, size));
    } else {
      FOR_EACH_ACTIVE (lane, base)
        row_set(result, lane, size, load(from + (s64)(lane - base) * stride, size));
    }
  }
}

INLINE void read_runs(void *result, const struct batch *batch, const uint8_t *from,
                      const s32 *distances, size_t stride, size_t size) {
  FOR_EACH_CHUNK (base, batch->chunks)
    for (size_t run = 0; run < CHUNK_LANES; run += RUN_LANES) {
      const uint8_t *start = from + distances[base + run];
      u64 values[RUN_LANES]; // all reads before any write, which lets the compiler join them
      for (size_t step = 0; step < RUN_LANES; step++)
        values[step] = load(start + step * stride, size);
      for (size_t step = 0; step < RUN_LANES; step++)
        row_set(result, base + run + step, size, values[step]);
    }
}

INLINE void read_flat(void *result, const struct batch *batch, const uint8_t *from,
                      const struct shape *shape, size_t size) {
  const s64 stride = shape->stride;
  if (shape->pattern == PATTERN_AFFINE) {
    const uintptr_t origin = (uintptr_t)from - (uintptr_t)(shape->lane * stride);
    if (stride == (s64)size)
      read_strided(result, batch, origin, (s64)size, size);
    else if (stride == 0)
      read_strided(result, batch, origin, 0, size);
    else
      read_strided(result, batch, origin, stride, size);
  } else if (shape->pattern == PATTERN_RUNS && stride == (s64)size) {
    read_runs(result, batch, from, shape->distances, size, size);
  } else if (shape->pattern == PATTERN_RUNS && stride == 0) {
    read_runs(result, batch, from, shape->distances, 0, size);
  } else {
    FOR_EACH_CHUNK (base, batch->chunks) {
      ONE_BY_ONE for (size_t step = 0; step < CHUNK_LANES; step++)
          row_set(result, base + step, size, load(from + shape->distances[base + step], size));
    }
  }
}

INLINE void read_shaped(const struct memory_op *memory, struct batch *batch, size_t size) {
  const struct shape *shape;
  u64 start;
  const struct object *object = locate(memory, batch, &shape, ACCESS_READ, &start);
  void *result = operand_lanes(batch, memory->result);
  if (!object) {
    access_read(memory, batch);
  } else if (object->data) {
    read_flat(result, batch, object->data + start + memory->component_offset, shape, size);
  } else {
    const struct private_rows rows = private_rows(batch, object);
    start += memory->component_offset;
    FOR_EACH_CHUNK (base, batch->chunks)
      FOR_EACH_ACTIVE (lane, base)
        row_set(result, lane, size,
                private_load(rows, start + (u64)shape_distance(shape, lane), lane, size));
  }
}

INLINE void read_shared(const struct memory_op *memory, struct batch *batch, size_t size) {
  u64 start;
  const struct object *object =
      shape_locate(memory, batch->registers, batch, NULL, ACCESS_READ, &start);
  void *result = operand_lanes(batch, memory->result);
  if (!object || object->data) {
    access_read(memory, batch);
    return;
  }
  const struct private_rows rows = private_rows(batch, object);
  start += memory->component_offset;
  FOR_EACH_CHUNK (base, batch->chunks)
    FOR_EACH_IN_CHUNK (lane, base)
      row_set(result, lane, size, private_load(rows, start, lane, size));
}

HANDLER(read_slowly) {
  access_read(op->detail, batch);
  NEXT;
}

// Writing.

// Neighbouring lanes write neighbouring vectors of `count` components.
INLINE void write_packed(const struct memory_op *memory, const struct batch *batch,
                         uintptr_t origin, size_t count, size_t size) {
  const void *rows[4];
  for (size_t component = 0; component < count; component++)
    rows[component] = operand_lanes(batch, memory->values[component]);
  FOR_EACH_CHUNK (base, batch->chunks) {
    uint8_t *to = (uint8_t *)(origin + base * count * size);
    if (LIKELY(is_full(batch, base))) {
      FOR_EACH_IN_CHUNK (lane, base)
        for (size_t component = 0; component < count; component++)
          store(to + ((lane - base) * count + component) * size, size,
                row_get(rows[component], lane, size));
    } else {
      FOR_EACH_ACTIVE (lane, base)
        for (size_t component = 0; component < count; component++)
          store(to + ((lane - base) * count + component) * size, size,
                row_get(rows[component], lane, size));
    }
  }
}

INLINE void write_scalars(const void *row, const struct batch *batch, uint8_t *to,
                          const struct shape *shape, size_t size) {
  const bool has_runs = shape->pattern == PATTERN_RUNS && shape->stride == (s64)size;
  FOR_EACH_CHUNK (base, batch->chunks) {
    if (has_runs && is_full(batch, base)) {
      for (size_t run = base; run < base + CHUNK_LANES; run += RUN_LANES) {
        uint8_t *start = to + shape->distances[run];
        u64 values[RUN_LANES];
        for (size_t step = 0; step < RUN_LANES; step++)
          values[step] = row_get(row, run + step, size);
        for (size_t step = 0; step < RUN_LANES; step++)
          store(start + step * size, size, values[step]);
      }
    } else if (shape->pattern != PATTERN_AFFINE) {
      FOR_EACH_ACTIVE (lane, base)
        store(to + shape->distances[lane], size, row_get(row, lane, size));
    } else {
      const s64 stride = shape->stride, first = shape->lane;
      FOR_EACH_ACTIVE (lane, base)
        store(to + ((s64)lane - first) * stride, size, row_get(row, lane, size));
    }
  }
}

INLINE void write_shaped(const struct memory_op *memory, struct batch *batch, size_t size) {
  const struct shape *shape;
  u64 start;
  const struct object *object = locate(memory, batch, &shape, ACCESS_WRITE, &start);
  const size_t count = memory->access->count;
  if (!object || batch->worker->is_watching) {
    access_write(memory, batch);
    return;
  }
  if (object->data && shape->pattern == PATTERN_AFFINE && shape->stride == (s64)memory->size &&
      (count == 1 || count == 2 || count == 4)) {
    const uintptr_t origin =
        (uintptr_t)object->data + start - (uintptr_t)shape->lane * memory->size;
    if (count == 1)
      write_packed(memory, batch, origin, 1, size);
    else if (count == 2)
      write_packed(memory, batch, origin, 2, size);
    else
      write_packed(memory, batch, origin, 4, size);
    return;
  }
  const struct private_rows rows = private_rows(batch, object);
  for (size_t component = 0; component < count; component++, start += size) {
    const void *row = operand_lanes(batch, memory->values[component]);
    if (object->data)
      write_scalars(row, batch, object->data + start, shape, size);
    else
      FOR_EACH_CHUNK (base, batch->chunks)
        FOR_EACH_ACTIVE (lane, base)
          private_store(rows, start + (u64)shape_distance(shape, lane), lane, size,
                        row_get(row, lane, size));
  }
}

INLINE void write_private_row(struct private_rows rows, const struct batch *batch, u64 offset,
                              struct operand value, size_t size) {
  const void *row = operand_lanes(batch, value);
  const u64 shared = row_get(row, 0, size);
  FOR_EACH_CHUNK (base, batch->chunks) {
    if (!is_full(batch, base)) {
      FOR_EACH_ACTIVE (lane, base)
        private_store(rows, offset, lane, size,
                      value.is_uniform ? shared : row_get(row, lane, size));
    } else if (value.is_uniform) {
      FOR_EACH_IN_CHUNK (lane, base)
        private_store(rows, offset, lane, size, shared);
    } else {
      FOR_EACH_IN_CHUNK (lane, base)
        private_store(rows, offset, lane, size, row_get(row, lane, size));
    }
  }
}

// Outside private memory the last lane's value is the one that stays.
INLINE void write_shared(const struct memory_op *memory, struct batch *batch, size_t size) {
  u64 start;
  const struct object *object =
      shape_locate(memory, batch->registers, batch, NULL, ACCESS_WRITE, &start);
  if (!object || batch->worker->is_watching) {
    access_write(memory, batch);
    return;
  }
  for (size_t component = 0; component < memory->access->count; component++, start += size) {
    const struct operand value = memory->values[component];
    if (object->data)
      store(object->data + start, size, operand_get(batch, value, batch->last_lane));
    else
      write_private_row(private_rows(batch, object), batch, start, value, size);
  }
}

#define SIZED_HANDLER(name, size)                                                                  \
  HANDLER(name##_##size) {                                                                         \
    name(op->detail, batch, size);                                                                 \
    NEXT;                                                                                          \
  }

#define SIZED_HANDLERS(size)                                                                       \
  SIZED_HANDLER(read_shaped, size)                                                                 \
  SIZED_HANDLER(read_shared, size)                                                                 \
  SIZED_HANDLER(write_shaped, size)                                                                \
  SIZED_HANDLER(write_shared, size)                                                                \
  HANDLER(read_uniform_##size) {                                                                   \
    const struct memory_op *memory = op->detail;                                                   \
    u64 start;                                                                                     \
    const struct object *object =                                                                  \
        shape_locate(memory, registers, batch, NULL, ACCESS_READ, &start);                         \
    if (!object || !object->data)                                                                  \
      TAIL_CALL(read_slowly, op);                                                                  \
    *REGISTER(u64, op->result) = load(object->data + start + memory->component_offset, size);      \
    NEXT;                                                                                          \
  }
SIZED_HANDLERS(1)
SIZED_HANDLERS(2)
SIZED_HANDLERS(4)
SIZED_HANDLERS(8)

static void update_lanes(const struct memory_op *memory, struct batch *batch) {
  const struct shape *shape = NULL;
  u64 start;
  const enum access access = atomic_access(memory->access->atomic);
  const struct object *object =
      memory->index.size ? locate(memory, batch, &shape, access, &start)
                         : shape_locate(memory, batch->registers, batch, NULL, access, &start);
  if (!object || !object->data || (uintptr_t)object->data % memory->size)
    access_update(memory, batch);
  else if (!shape)
    atomic_update_together(memory, batch, object->data + start);
  else
    atomic_update_each(memory, batch, object->data + start, shape, object->space == SPACE_LOCAL);
}

HANDLER(update) {
  update_lanes(op->detail, batch);
  NEXT;
}

#define SIZES(name) {name##_1, name##_2, name##_4, name##_8}
const struct memory_handlers FOR_ISA(memory) = {
    shape,
    update,
    SIZES(read_shaped),
    SIZES(read_shared),
    SIZES(read_uniform),
    SIZES(write_shaped),
    SIZES(write_shared),
};
