#include "interp/instruments/undefined/shadow.h"

#include "interp/ir/local_variable.h"
#include "interp/machine/code.h"

#include <stdlib.h>

static uint64_t whole_origins(uint64_t size) {
  return (size + BYTES_PER_ORIGIN - 1) / BYTES_PER_ORIGIN * BYTES_PER_ORIGIN;
}

// How many shadows of the object a worker keeps.
static size_t copies_of(const struct run *run, const struct object *object) {
  const size_t *local = run->launch->range.local;
  return object->space == SPACE_PRIVATE ? local[0] * local[1] * local[2]
                                        : object->space == SPACE_LOCAL;
}

static void lay_out(struct undefined_worker *undefined, const struct run *run) {
  for (size_t i = 0, start = 0, counts = 0; i < run->object_count; i++) {
    const struct object *object = &run->objects[i];
    struct object_shadow *shadow = &undefined->objects[i];
    const size_t copies = copies_of(run, object);
    *shadow = (struct object_shadow){.bits = object->buffer ? object->buffer->undefined : NULL,
                                     .size = object->size,
                                     .accesses_to_scan =
                                         (int64_t)(object->size / BYTES_SCANNED_PER_ACCESS),
                                     .has_stored_padding = &undefined->has_stored_padding};
    if (copies == 0)
      continue;
    shadow->bits = undefined->bits + start;
    shadow->origins = undefined->origins + start / BYTES_PER_ORIGIN;
    shadow->unset = undefined->unset + counts;
    shadow->stride = object->space == SPACE_PRIVATE ? whole_origins(object->size) : 0;
    start += copies * whole_origins(object->size);
    counts += copies;
  }
}

static void find_layouts(struct undefined_worker *undefined, const struct worker *worker) {
  const struct run *run = worker->run;
  const struct undefined_plan *plan = worker->checks->run->plan->undefined;
  for (size_t i = 0; i < run->object_count; i++)
    if (run->objects[i].variable)
      undefined->objects[i].layout = (const struct type_layout *)(uintptr_t)map_get(
          &plan->variable_layouts, (uintptr_t)run->objects[i].variable->identity);
  for (size_t i = 0; i < run->code->piece_count; i++) {
    const uint32_t argument = run->code->pieces[i].argument;
    const enum parameter_kind kind = run->launch->arguments[argument].kind;
    if (kind != PARAMETER_BUFFER && kind != PARAMETER_LOCAL)
      continue;
    const uint64_t pointer = run->inputs[IR_INPUT_ARGUMENTS + i];
    struct object_shadow *shadow = &undefined->objects[pointer_object(pointer)];
    shadow->layout = plan->argument_layouts[argument];
    shadow->layout_start = (uint64_t)pointer_offset(pointer);
  }
}

struct undefined_worker *undefined_begin_worker(const struct worker *worker) {
  const struct run *run = worker->run;
  struct undefined_worker *undefined =
      calloc(1, sizeof *undefined + run->object_count * sizeof(struct object_shadow));
  if (!undefined)
    return NULL;
  size_t size = 0, counts = 0;
  for (size_t i = 0; i < run->object_count; i++) {
    size += copies_of(run, &run->objects[i]) * whole_origins(run->objects[i].size);
    counts += copies_of(run, &run->objects[i]);
  }
  undefined->object_count = run->object_count;
  undefined->bits = calloc(size + 1, 1);
  undefined->origins = calloc(size / BYTES_PER_ORIGIN + 1, sizeof(uint32_t));
  undefined->unset = calloc(counts + 1, sizeof(uint64_t));
  if (!undefined->bits || !undefined->origins || !undefined->unset) {
    undefined_end_worker(undefined);
    return NULL;
  }
  lay_out(undefined, run);
  find_layouts(undefined, worker);
  return undefined;
}

void undefined_end_worker(struct undefined_worker *undefined) {
  free(undefined->bits);
  free(undefined->origins);
  free(undefined->unset);
  free(undefined);
}

void span_forget(struct shadow_span span) {
  const uint64_t room = whole_origins(span.shadow->size);
  memset(span.shadow->bits + span.start, UINT8_MAX, room);
  memset(span.shadow->origins + span.start / BYTES_PER_ORIGIN, 0,
         room / BYTES_PER_ORIGIN * sizeof(uint32_t));
  *span.unset = 8 * span.shadow->size;
}

// The code itself forgets each private variable, where its life starts.
void undefined_begin_group(struct worker *worker) {
  const struct undefined_worker *undefined = worker->checks->undefined;
  for (uint32_t i = 0; i < undefined->object_count; i++) {
    const struct object *object = &worker->objects[i];
    if (object->space != SPACE_LOCAL || object->size == 0)
      continue;
    const struct shadow_span span = span_locate(undefined, 0, pointer_to_object(i), 0);
    span_forget(span);
    if (local_initial_bytes(object->variable)) {
      memset(span.shadow->bits + span.start, 0, object->size);
      *span.unset = 0;
    }
  }
}

static enum byte_role declared_role(struct shadow_span byte) {
  const struct object_shadow *shadow = byte.shadow;
  const uint64_t offset = shadow->stride ? byte.start % shadow->stride : byte.start;
  if (span_is_global(byte) && shadow->bits[byte.start] == BUFFER_BYTE_PADDING)
    return BYTE_PADDING;
  return offset < shadow->layout_start ? BYTE_SPARE
                                       : layout_role(shadow->layout, offset - shadow->layout_start);
}

// Padding shares a stored origin with the members beside it, so there the layout knows better.
static uint32_t byte_origin(struct shadow_span byte, uint32_t reader) {
  const struct object_shadow *shadow = byte.shadow;
  const uint32_t stored = shadow->origins ? shadow->origins[byte.start / BYTES_PER_ORIGIN] : 0;
  if (stored && !(shadow->layout && shadow->layout->has_padding))
    return stored;
  return origin_with_role(stored ? stored : reader | byte.object, declared_role(byte));
}

uint32_t span_origin(struct shadow_span span, uint64_t bits, uint32_t reader) {
  uint32_t strictest = 0;
  for (; bits != 0 && origin_role(strictest) != BYTE_DATA; bits >>= 8, span.start++) {
    const uint32_t origin = bits & UINT8_MAX ? byte_origin(span, reader) : 0;
    if (origin && (!strictest || origin_role(origin) < origin_role(strictest)))
      strictest = origin;
  }
  return strictest;
}

// Whether a byte's origin also speaks for an uninitialised member of the value.
static bool shares_origin_with_data(struct shadow_span value, const struct type_layout *layout,
                                    uint64_t offset) {
  const uint64_t first = offset - (value.start + offset) % BYTES_PER_ORIGIN;
  for (uint64_t i = 0; i < BYTES_PER_ORIGIN; i++)
    if (first + i < layout->size && layout->roles[first + i] != BYTE_PADDING &&
        span_bits(span_after(value, first + i), 1))
      return true;
  return false;
}

void span_mark_padding(struct shadow_span span, const struct type_layout *layout) {
  for (uint64_t offset = 0; offset < layout->size; offset++) {
    const struct shadow_span byte = span_after(span, offset);
    const uint64_t bits = layout->roles[offset] == BYTE_PADDING ? span_bits(byte, 1) : 0;
    if (bits && (span_is_global(span) || !shares_origin_with_data(span, layout, offset)))
      span_store(byte, 1, bits, origin_with_role(byte_origin(byte, 0), BYTE_PADDING));
  }
}
