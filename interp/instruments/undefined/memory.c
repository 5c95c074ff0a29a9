// The calls that move shadows between registers and memory, and judge what reaches global memory.
#include "interp/instruments/undefined/members.h"
#include "interp/machine/code.h"

static struct undefined_worker *state_of(const struct call *call) {
  return call->batch->worker->checks->undefined;
}

static struct shadow_span locate_lane(const struct call *call, uint32_t lane, uint64_t skipped,
                                      uint64_t size) {
  return span_locate(state_of(call), call->batch->first_item + lane,
                     operand_get(call->batch, call->operands[SHADOW_POINTER], lane) + skipped,
                     size);
}

static bool bytes_are_clear(const uint8_t *bytes, size_t size) {
  return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

// Unless the kernel communicates, what another thread stores reaches this one only through a race.
static bool stays_clear(const struct batch *batch, struct object_shadow *shadow) {
  if (shadow->accesses_to_scan >= 0) {
    shadow->accesses_to_scan -= batch->last_lane - batch->first_lane + 1;
    shadow->was_clear = shadow->accesses_to_scan < 0 && !batch->worker->run->code->communicates &&
                        bytes_are_clear(shadow->bits, shadow->size);
  }
  return shadow->was_clear && !*shadow->has_stored_padding;
}

static bool is_line(const uint64_t *pointers, size_t count, uint64_t size) {
  uint64_t wrong = 0, expected = pointers[0];
  for (size_t lane = 0; lane < count; lane++, expected += size)
    wrong |= pointers[lane] ^ expected;
  return !wrong;
}

// A buffer keeps no count, so its shadow is read wherever a lane points, active or not.
static bool buffer_is_clear(const struct call *call, struct object_shadow *shadow) {
  const struct batch *batch = call->batch;
  if (stays_clear(batch, shadow))
    return true;
  const struct shadow_access *access = call->data;
  const uint64_t size = (uint64_t)access->size * access->count;
  const struct operand operand = call->operands[SHADOW_POINTER];
  const uint64_t *pointers = operand_lanes(batch, operand);
  const size_t first = operand.is_uniform ? 0 : batch->first_lane;
  const size_t last = operand.is_uniform ? 0 : batch->last_lane;
  const uint64_t start = (uint64_t)pointer_offset(pointers[first]), count = last - first + 1;
  if (start <= shadow->size && count * size <= shadow->size - start &&
      pointers[last] - pointers[first] == (count - 1) * size &&
      is_line(pointers + first, count, size))
    return bytes_are_clear(shadow->bits + start, count * size);
  if (size > shadow->size || size % sizeof(uint32_t))
    return false;
  uint32_t any = 0;
  for (size_t lane = first; lane <= last; lane++) {
    const uint64_t offset = (uint64_t)pointer_offset(pointers[lane]);
    if (offset > shadow->size - size)
      return false;
    for (uint64_t done = 0; done < size; done += sizeof(uint32_t)) {
      uint32_t word;
      memcpy(&word, shadow->bits + offset + done, sizeof word);
      any |= word;
    }
  }
  return any == 0;
}

// Whether all that the lanes access of their one object is initialised, as most soon is.
static bool object_is_clear(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  const uint64_t object =
      pointer_object(operand_get(batch, call->operands[SHADOW_POINTER], batch->first_lane));
  if (!access->has_one_object || object >= state_of(call)->object_count)
    return false;
  struct object_shadow *shadow = &state_of(call)->objects[object];
  if (!shadow->stride)
    return shadow->unset ? *shadow->unset == 0 : !shadow->bits || buffer_is_clear(call, shadow);
  uint64_t unset = 0;
  for (size_t lane = batch->first_lane; lane <= batch->last_lane; lane++)
    unset |= shadow->unset[batch->first_item + lane];
  return unset == 0;
}

static void clear_result(const struct call *call) {
  memset(operand_lanes(call->batch, call->result), 0,
         (size_t)call->batch->worker->run->lanes * call->result.size);
}

void undefined_load(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct shadow_access access = *(const struct shadow_access *)call->data;
  clear_result(call);
  if (object_is_clear(call))
    return;
  LANES_FOR_EACH (lane, &batch->active) {
    const struct shadow_span span = locate_lane(call, lane, access.skipped, access.size);
    const uint64_t bits = span_bits(span, access.size);
    if (bits == 0)
      continue;
    operand_set(batch, call->result, lane, bits);
    const uint32_t origin = span_origin(span, bits, access.origin);
    batch->worker->extra_results[0][lane] = origin;
    members_note_load(batch->worker, span, bits, origin);
  }
}

// The bits then count as initialised, so that one fault is one finding.
static void report_write(const struct worker *worker, struct shadow_span target,
                         const struct place *place, uint32_t item, uint32_t origin) {
  undefined_report(worker, &(struct undefined_use){place, "is written to",
                                                   &worker->objects[target.object], item, origin});
}

// Whether a component of a store only carries along bits that nothing had to write.
static bool is_excused(const struct call *call, unsigned component, uint64_t bits,
                       uint32_t origin) {
  const struct shadow_access *access = call->data;
  if (origin_role(origin) == BYTE_DATA)
    return false;
  if (access->is_copy)
    return true;
  if (origin_role(origin) == BYTE_PADDING && (access->is_move || access->size == 1))
    return true;

  // A compiler turns a short copy into a load and a store, and a vector of three into one of four.
  if (access->is_move && bits != ir_ones(access->size * 8U))
    return true;
  return access->count == 4 && component == 3 &&
         (origin_role(origin) == BYTE_PADDING ||
          undefined_source_of(call->batch->worker, origin)->kind == SOURCE_COMPILER);
}

static void store_component(const struct call *call, uint32_t lane, struct shadow_span span,
                            unsigned component) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  const struct operand *shadow = &call->operands[1 + 2 * component];
  uint64_t bits = operand_get(batch, shadow[0], lane) & ir_ones(access->size * 8U);
  const uint32_t origin = bits ? (uint32_t)operand_get(batch, shadow[1], lane) : 0;
  if (bits && span_is_global(span) && !is_excused(call, component, bits, origin)) {
    report_write(batch->worker, span, call->place, batch->first_item + lane, origin);
    bits = 0;
  }
  span_store(span, access->size, bits, origin);
}

static void mark_enclosure(const struct call *call, const struct enclosure *enclosure) {
  LANES_FOR_EACH (lane, &call->batch->active) {
    const struct shadow_span span =
        locate_lane(call, lane, -enclosure->offset, enclosure->layout->size);
    if (span_is_tracked(span) && (span_is_global(span) || span.shadow->layout != enclosure->layout))
      span_mark_padding(span, enclosure->layout);
  }
}

// The commonest store that changes a shadow: initialised words go to a local or private object.
static bool define_words(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  const struct operand operand = call->operands[SHADOW_POINTER];
  const uint64_t size = (uint64_t)access->size * access->count;
  const uint64_t object = pointer_object(operand_get(batch, operand, batch->first_lane));
  if (!access->has_one_object || object >= state_of(call)->object_count || access->enclosure)
    return false;
  const struct object_shadow shadow = state_of(call)->objects[object];
  if (!shadow.unset || size > shadow.size || size % sizeof(uint32_t))
    return false;
  const uint64_t *pointers = operand_lanes(batch, operand);
  for (size_t word = 0; word < COUNT_OF(batch->active.words); word++)
    for (uint64_t left = batch->active.words[word]; left; left &= left - 1) {
      const size_t lane = word * 64 + (size_t)__builtin_ctzll(left),
                   item = batch->first_item + lane;
      const uint64_t offset = pointers[operand.is_uniform ? 0 : lane] - pointer_to_object(object);
      for (uint64_t done = 0; offset <= shadow.size - size && done < size;
           done += sizeof(uint32_t)) {
        uint8_t *bits = shadow.bits + item * shadow.stride + offset + done;
        uint32_t old;
        memcpy(&old, bits, sizeof old);
        if (!old)
          continue;
        memset(bits, 0, sizeof old);
        shadow.unset[shadow.stride ? item : 0] -=
            old == UINT32_MAX ? 32 : (uint64_t)__builtin_popcount(old);
      }
    }
  return true;
}

void undefined_store(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct shadow_access access = *(const struct shadow_access *)call->data;
  bool is_clear = true;
  for (unsigned i = 0; i < access.count && is_clear; i++)
    is_clear = row_is_clear(batch, call->operands[1 + 2 * i]);
  if (is_clear && (object_is_clear(call) || define_words(call)))
    return;
  LANES_FOR_EACH (lane, &batch->active) {
    struct shadow_span span = locate_lane(call, lane, 0, (uint64_t)access.size * access.count);
    for (unsigned i = 0; span.shadow && i < access.count; i++, span.start += access.size)
      if (is_clear)
        span_store(span, access.size, 0, 0);
      else
        store_component(call, lane, span, i);
  }
  if (access.enclosure)
    mark_enclosure(call, access.enclosure);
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
  case IR_ATOMIC_ADD:
  case IR_ATOMIC_SUB: return (bits | old_bits) | -(bits | old_bits); // carries only go upwards
  default: return UINT64_MAX;
  }
}

static void update_lane(const struct call *call, uint32_t lane) {
  const struct batch *batch = call->batch;
  const struct shadow_access *access = call->data;
  const uint64_t all = ir_ones(access->size * 8U);
  const struct shadow_span span = locate_lane(call, lane, 0, access->size);
  const uint64_t old_bits = span_bits(span, access->size);
  uint64_t bits = operand_get(batch, call->operands[SHADOW_BITS], lane) & all;
  if (!span.shadow || (old_bits | bits) == 0)
    return;
  const uint32_t old_origin = span_origin(span, old_bits, access->origin);
  const uint32_t origin =
      bits ? (uint32_t)operand_get(batch, call->operands[SHADOW_ORIGIN], lane) : old_origin;
  operand_set(batch, call->result, lane, old_bits);
  batch->worker->extra_results[0][lane] = old_origin;
  if (access->atomic == IR_ATOMIC_LOAD)
    return;
  const uint64_t operand = operand_get(batch, call->operands[SHADOW_ATOMIC_OPERAND], lane);
  bits = bits_after(access->atomic, old_bits, bits, operand) & all;
  if (bits && span_is_global(span)) {
    report_write(batch->worker, span, call->place, batch->first_item + lane, origin);
    bits = 0;
  }
  span_store(span, access->size, bits, origin);
}

void undefined_atomic(const struct call *call) {
  clear_result(call);
  if (row_is_clear(call->batch, call->operands[SHADOW_BITS]) && object_is_clear(call))
    return;
  LANES_FOR_EACH (lane, &call->batch->active)
    update_lane(call, lane);
}

void undefined_forget(const struct call *call) {
  LANES_FOR_EACH (lane, &call->batch->active) {
    const struct shadow_span span = locate_lane(call, lane, 0, 0);
    if (span.shadow && !span_is_global(span))
      span_forget(span);
  }
}

void undefined_read(const struct worker *worker, uint32_t item, const struct place *place,
                    uint64_t pointer, size_t size) {
  struct shadow_span span = span_locate(worker->checks->undefined, item, pointer, size);
  for (size_t i = 0; span_is_tracked(span) && i < size; i++, span.start++) {
    const uint32_t origin = span_origin(span, span_bits(span, 1), 0);
    if (origin_role(origin) == BYTE_DATA) {
      undefined_report(worker, &(struct undefined_use){place, "is passed to this call",
                                                       .item = item, .origin = origin});
      return;
    }
  }
}

void undefined_define(const struct worker *worker, uint32_t item, uint64_t pointer, size_t size) {
  const struct shadow_span span = span_locate(worker->checks->undefined, item, pointer, size);
  for (size_t i = 0; span_is_tracked(span) && i < size; i++)
    span_store(span_after(span, i), 1, 0, 0);
}

void undefined_copy(const struct worker *worker, uint32_t item, const struct place *place,
                    uint64_t to, uint64_t from, size_t size) {
  const struct undefined_worker *undefined = worker->checks->undefined;
  const struct shadow_span target = span_locate(undefined, item, to, size);
  const struct shadow_span source = span_locate(undefined, item, from, size);
  if (!target.shadow || !span_is_tracked(source)) {
    undefined_define(worker, item, to, size);
    return;
  }
  bool is_reported = false;
  for (size_t i = 0; i < size; i++) {
    uint64_t bits = span_bits(span_after(source, i), 1);
    const uint32_t origin = span_origin(span_after(source, i), bits, 0);
    const bool is_data = origin_role(origin) == BYTE_DATA ||
                         (origin_role(origin) == BYTE_SPARE && !source.shadow->layout);
    if (is_data && span_is_global(target)) {
      if (!is_reported)
        report_write(worker, target, place, item, origin);
      is_reported = true;
      bits = 0;
    }
    span_store(span_after(target, i), 1, bits, origin);
  }
}
