// The shadow of memory, and the calls that move shadows between it and registers.
#include "interp/check/undefined/undefined.h"

#include <stdlib.h>

enum { ORIGIN_BYTES = 4 }; // of memory for each origin

// An object's shadow. Each work-item has its own of a private one, `stride` bytes further on.
struct shade {
  uint8_t *bits; // NULL if it is always initialised
  uint32_t *origins;
  uint64_t *unset; // how many of its bits are set: one count, or one for each work-item
  uint64_t size, stride;
};

struct undefined_worker {
  uint8_t *bits;
  uint32_t *origins;
  uint64_t *unset;
  size_t size, item_count;
  uint32_t object_count;
  struct shade shades[];
};

// A run of bytes in one work-item's view of an object.
struct span {
  const struct shade *shade; // NULL if it is out of bounds
  uint32_t object;
  uint64_t start;
  uint64_t *unset; // NULL in global memory
};

static uint64_t whole_origins(uint64_t size) {
  return (size + ORIGIN_BYTES - 1) / ORIGIN_BYTES * ORIGIN_BYTES;
}

// How many shadows of the object a worker keeps.
static size_t copies_of(const struct undefined_worker *undefined, const struct object *object) {
  return object->space == SPACE_PRIVATE ? undefined->item_count : object->space == SPACE_LOCAL;
}

static void lay_out(struct undefined_worker *undefined, const struct object *objects) {
  for (size_t i = 0, start = 0, counts = 0; i < undefined->object_count; i++) {
    const struct object *object = &objects[i];
    struct shade *shade = &undefined->shades[i];
    const size_t copies = copies_of(undefined, object);
    *shade = (struct shade){.bits = object->buffer ? object->buffer->undefined : NULL,
                            .size = object->size};
    if (copies == 0)
      continue;
    shade->bits = undefined->bits + start;
    shade->origins = undefined->origins + start / ORIGIN_BYTES;
    shade->unset = undefined->unset + counts;
    shade->stride = object->space == SPACE_PRIVATE ? whole_origins(object->size) : 0;
    start += copies * whole_origins(object->size);
    counts += copies;
  }
}

struct undefined_worker *undefined_begin_worker(const struct worker *worker) {
  const uint32_t count = worker->run->object_count;
  const size_t *local = worker->run->launch->range.local;
  struct undefined_worker *undefined = calloc(1, sizeof *undefined + count * sizeof(struct shade));
  if (!undefined)
    return NULL;
  undefined->object_count = count;
  undefined->item_count = local[0] * local[1] * local[2];
  size_t counts = 0;
  for (const struct object *object = worker->objects; object < worker->objects + count; object++) {
    undefined->size += copies_of(undefined, object) * whole_origins(object->size);
    counts += copies_of(undefined, object);
  }
  undefined->bits = malloc(undefined->size + 1);
  undefined->origins = malloc(undefined->size + sizeof(uint32_t));
  undefined->unset = calloc(counts + 1, sizeof(uint64_t));
  if (!undefined->bits || !undefined->origins || !undefined->unset) {
    undefined_end_worker(undefined);
    return NULL;
  }
  lay_out(undefined, worker->objects);
  return undefined;
}

void undefined_end_worker(struct undefined_worker *undefined) {
  free(undefined->bits);
  free(undefined->origins);
  free(undefined->unset);
  free(undefined);
}

void undefined_begin_group(const struct worker *worker) {
  const struct undefined_worker *undefined = checks_of(worker)->undefined;
  memset(undefined->bits, 0xff, undefined->size);
  memset(undefined->origins, 0, undefined->size);
  for (uint32_t i = 0; i < undefined->object_count; i++)
    for (size_t copy = copies_of(undefined, &worker->objects[i]); copy-- > 0;)
      undefined->shades[i].unset[copy] = 8 * undefined->shades[i].size;
}

static inline struct span locate(const struct undefined_worker *undefined, uint32_t item,
                                 uint64_t pointer, uint64_t size) {
  const uint64_t object = pointer_object(pointer), offset = (uint64_t)pointer_offset(pointer);
  const struct shade *shade = &undefined->shades[object < undefined->object_count ? object : 0];
  const bool fits = offset < shade->size && size <= shade->size - offset;
  return (struct span){fits ? shade : NULL, (uint32_t)object, offset + item * shade->stride,
                       shade->stride ? shade->unset + item : shade->unset};
}

static inline uint64_t get_bits(struct span span, unsigned size) {
  uint64_t bits = 0;
  if (!span.shade || !span.shade->bits)
    return 0;
  if (size == sizeof(uint32_t))
    memcpy(&bits, span.shade->bits + span.start, sizeof(uint32_t));
  else
    memcpy(&bits, span.shade->bits + span.start, size);
  return bits;
}

// `unwritten` is the origin of memory that has never been stored to.
static uint32_t get_origin(struct span span, uint64_t bits, uint32_t unwritten) {
  const uint64_t first = span.start + (unsigned)__builtin_ctzll(bits) / 8;
  const uint32_t origin = span.shade->origins ? span.shade->origins[first / ORIGIN_BYTES] : 0;
  return origin ? origin : unwritten | span.object;
}

// Other threads may be reading a buffer's shadow, so it is written only to change it.
static inline void put_bits(struct span span, unsigned size, uint64_t bits, uint32_t origin) {
  const uint64_t old_bits = get_bits(span, size);
  if (span.shade->bits && old_bits != bits) {
    if (span.unset)
      *span.unset += (uint64_t)(__builtin_popcountll(bits) - __builtin_popcountll(old_bits));
    if (size == sizeof(uint32_t))
      memcpy(span.shade->bits + span.start, &bits, sizeof(uint32_t));
    else
      memcpy(span.shade->bits + span.start, &bits, size);
  }
  for (uint64_t byte = span.start; bits != 0 && span.shade->origins; bits >>= 8, byte++)
    if (bits & UINT8_MAX)
      span.shade->origins[byte / ORIGIN_BYTES] = origin;
}

static const struct undefined_worker *state_of(const struct call *call) {
  return checks_of(call->batch->worker)->undefined;
}

// Whether the one object that all lanes access is wholly initialised, as most soon are.
static bool object_is_clear(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  const uint64_t object = pointer_object(operand_get(batch, call->operands[0], batch->first_lane));
  if (!access->has_one_object || object >= state_of(call)->object_count)
    return false;
  const struct shade *shade = &state_of(call)->shades[object];
  if (!shade->stride)
    return shade->unset ? *shade->unset == 0 : !shade->bits;
  uint64_t unset = 0;
  for (size_t lane = batch->first_lane; lane <= batch->last_lane; lane++)
    unset |= shade->unset[batch->first_item + lane];
  return unset == 0;
}

static void clear_result(const struct call *call) {
  memset(operand_lanes(call->batch, call->result), 0,
         (size_t)call->batch->worker->run->lanes * call->result.size);
}

void undefined_load(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  clear_result(call);
  if (object_is_clear(call))
    return;
  const struct undefined_worker *undefined = state_of(call);
  LANES_FOR_EACH (lane, &batch->active) {
    const uint64_t pointer = operand_get(batch, call->operands[0], lane) + access->skipped;
    const struct span span = locate(undefined, batch->first_item + lane, pointer, access->size);
    const uint64_t bits = get_bits(span, access->size);
    if (bits == 0)
      continue;
    operand_set(batch, call->result, lane, bits);
    batch->worker->extra_results[0][lane] = get_origin(span, bits, access->origin);
  }
}

// The bits that stay after a write to global memory: none, once they have been reported.
static uint64_t leave_in_global(const struct worker *worker, struct span span, uint64_t bits,
                                bool may_be_padding, struct undefined_use *use) {
  if (may_be_padding && undefined_may_be_padding(worker, use->origin))
    return bits;
  use->what = "is written to";
  use->into = &worker->objects[span.object];
  undefined_report(worker, use);
  return 0;
}

// A compiler turns a short copy into a load and a store, and a vector of three into one of four.
static bool may_move_padding(const struct shadow_access *access, unsigned component,
                             uint64_t bits) {
  return access->is_copy || (access->count == 4 && component == 3) ||
         (access->is_move && bits != ir_ones(access->size * 8U));
}

static inline void store_component(const struct call *call, uint32_t lane, struct span span,
                                   unsigned component) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  const struct operand *shadow = &call->operands[1 + 2 * component];
  uint64_t bits = operand_get(batch, shadow[0], lane) & ir_ones(access->size * 8U);
  const uint32_t origin = bits ? (uint32_t)operand_get(batch, shadow[1], lane) : 0;
  if (bits && !span.unset)
    bits = leave_in_global(
        batch->worker, span, bits,
        may_move_padding(access, component, bits) ||
            (access->size == 1 && undefined_may_be_gap(batch->worker, origin)),
        &(struct undefined_use){call->place, .item = batch->first_item + lane, .origin = origin});
  put_bits(span, access->size, bits, origin);
}

void undefined_store(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  bool is_clear = true;
  for (unsigned i = 0; i < access->count && is_clear; i++)
    is_clear = undefined_row_is_clear(batch, call->operands[1 + 2 * i]);
  if (is_clear && object_is_clear(call))
    return;
  const struct undefined_worker *undefined = state_of(call);
  LANES_FOR_EACH (lane, &batch->active) {
    struct span span =
        locate(undefined, batch->first_item + lane, operand_get(batch, call->operands[0], lane),
               (uint64_t)access->size * access->count);
    for (unsigned i = 0; span.shade && i < access->count; i++, span.start += access->size)
      if (is_clear)
        put_bits(span, access->size, 0, 0);
      else
        store_component(call, lane, span, i);
  }
}

// The uninitialised bits that an atomic leaves, from those of the old value and of the operand.
static uint64_t bits_after(enum ir_atomic atomic, uint64_t old_bits, uint64_t bits,
                           uint64_t operand) {
  switch (atomic) {
  case IR_ATOMIC_STORE:
  case IR_ATOMIC_EXCHANGE: return bits;
  case IR_ATOMIC_AND: return bits | (old_bits & operand);
  case IR_ATOMIC_OR: return bits | (old_bits & ~operand);
  case IR_ATOMIC_XOR: return bits | old_bits;
  default: return UINT64_MAX;
  }
}

void undefined_atomic(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  const uint64_t all = ir_ones(access->size * 8U);
  clear_result(call);
  if (undefined_row_is_clear(batch, call->operands[1]) && object_is_clear(call))
    return;
  LANES_FOR_EACH (lane, &batch->active) {
    const uint32_t item = batch->first_item + lane;
    const struct span span =
        locate(state_of(call), item, operand_get(batch, call->operands[0], lane), access->size);
    const uint64_t old_bits = get_bits(span, access->size);
    uint64_t bits = operand_get(batch, call->operands[1], lane) & all;
    operand_set(batch, call->result, lane, old_bits);
    if (!span.shade || (old_bits | bits) == 0)
      continue;
    const uint32_t old_origin = old_bits ? get_origin(span, old_bits, access->origin) : 0;
    const uint32_t origin =
        bits ? (uint32_t)operand_get(batch, call->operands[2], lane) : old_origin;
    batch->worker->extra_results[0][lane] = old_origin;
    if (access->atomic == IR_ATOMIC_LOAD)
      continue;
    bits = all &
           bits_after(access->atomic, old_bits, bits, operand_get(batch, call->operands[3], lane));
    if (bits && !span.unset)
      bits = leave_in_global(batch->worker, span, bits, false,
                             &(struct undefined_use){call->place, .item = item, .origin = origin});
    put_bits(span, access->size, bits, origin);
  }
}

void undefined_forget(const struct call *call) {
  const struct batch *batch = call->batch;
  LANES_FOR_EACH (lane, &batch->active) {
    const struct span span = locate(state_of(call), batch->first_item + lane,
                                    operand_get(batch, call->operands[0], lane), 0);
    if (!span.shade || !span.shade->origins)
      continue;
    memset(span.shade->bits + span.start, 0xff, span.shade->stride);
    memset(span.shade->origins + span.start / ORIGIN_BYTES, 0, span.shade->stride);
    *span.unset = 8 * span.shade->size;
  }
}

void undefined_read(const struct worker *worker, uint32_t item, const struct place *place,
                    uint64_t pointer, size_t size) {
  struct span span = locate(checks_of(worker)->undefined, item, pointer, size);
  for (size_t i = 0; span.shade && span.shade->bits && i < size; i++, span.start++) {
    const uint64_t bits = get_bits(span, 1);
    const uint32_t origin = bits ? get_origin(span, bits, 0) : 0;
    if (bits && !undefined_may_be_padding(worker, origin)) {
      undefined_report(worker, &(struct undefined_use){place, "is passed to this call",
                                                       .item = item, .origin = origin});
      return;
    }
  }
}

void undefined_define(const struct worker *worker, uint32_t item, uint64_t pointer, size_t size) {
  struct span span = locate(checks_of(worker)->undefined, item, pointer, size);
  for (size_t i = 0; span.shade && span.shade->bits && i < size; i++, span.start++)
    put_bits(span, 1, 0, 0);
}

void undefined_copy(const struct worker *worker, uint32_t item, const struct place *place,
                    uint64_t to, uint64_t from, size_t size) {
  const struct undefined_worker *undefined = checks_of(worker)->undefined;
  const struct span target = locate(undefined, item, to, size);
  const struct span source = locate(undefined, item, from, size);
  if (!target.shade || !source.shade || !source.shade->bits) {
    undefined_define(worker, item, to, size);
    return;
  }
  bool is_reported = false;
  for (size_t step = 0; step < size; step++) {
    const size_t i = to > from ? size - 1 - step : step; // the two may overlap
    const struct span byte = {source.shade, source.object, source.start + i};
    uint64_t bits = get_bits(byte, 1);
    const uint32_t origin = bits ? get_origin(byte, bits, 0) : 0;
    if (bits && !target.unset) {
      struct undefined_use use = {place, .item = item, .origin = origin};
      bits = is_reported ? 0 : leave_in_global(worker, target, bits, true, &use);
      is_reported = bits == 0;
    }
    put_bits((struct span){target.shade, target.object, target.start + i, target.unset}, 1, bits,
             origin);
  }
}
