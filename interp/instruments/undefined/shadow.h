// The uninitialised bits of memory.
//
// Local and private memory have a byte of `bits` for each byte, and an origin for each four that is
// 0 until something uninitialised is stored there. A worker owns those. A buffer has only one
// enum buffer_byte for each byte, which its maker owns.
#pragma once

#include "interp/instruments/undefined/undefined.h"

enum { BYTES_PER_ORIGIN = 4 };
enum { BYTES_SCANNED_PER_ACCESS = 16 }; // so that a scan costs less than the accesses before it

// Each work-item has its own shadow of a private object, `stride` bytes further on.
struct object_shadow {
  uint8_t *bits;     // NULL if it is always initialised
  uint32_t *origins; // NULL in global memory
  uint64_t *unset;   // how many of its bits are set: one count, or one for each work-item
  uint64_t size, stride;
  const struct type_layout *layout; // or NULL
  uint64_t layout_start;            // where an argument points into it

  // Of a buffer: the accesses until all its shadow is looked at, and whether that was clear.
  int64_t accesses_to_scan;
  bool was_clear;
  bool *has_stored_padding; // the worker's
};

struct undefined_worker {
  uint8_t *bits;
  uint32_t *origins;
  uint64_t *unset;
  struct map loaded_offsets; // see members.c; in the worker's arena
  bool has_stored_padding;   // to any buffer, so that none can be taken for clear
  uint32_t object_count;
  struct object_shadow objects[];
};

// A place in one work-item's view of an object.
struct shadow_span {
  const struct object_shadow *shadow; // NULL if it is out of bounds
  uint32_t object;
  uint64_t start;
  uint64_t *unset; // NULL in global memory
};

static inline struct shadow_span span_locate(const struct undefined_worker *undefined,
                                             uint32_t item, uint64_t pointer, uint64_t size) {
  const uint64_t object = pointer_object(pointer), offset = (uint64_t)pointer_offset(pointer);
  const struct object_shadow *shadow =
      &undefined->objects[object < undefined->object_count ? object : 0];
  const bool fits = offset < shadow->size && size <= shadow->size - offset;
  return (struct shadow_span){fits ? shadow : NULL, (uint32_t)object,
                              offset + item * shadow->stride,
                              shadow->stride ? shadow->unset + item : shadow->unset};
}

static inline struct shadow_span span_after(struct shadow_span span, uint64_t bytes) {
  span.start += bytes;
  return span;
}

static inline bool span_is_tracked(struct shadow_span span) {
  return span.shadow && span.shadow->bits;
}

static inline bool span_is_global(struct shadow_span span) {
  return !span.unset;
}

// The commonest size is copied without a call.
static inline void shadow_copy(void *to, const void *from, unsigned size) {
  if (size == sizeof(uint32_t))
    memcpy(to, from, sizeof(uint32_t));
  else
    memcpy(to, from, size);
}

// `byte` in each byte in which `bits` has any bit set.
static inline uint64_t shadow_whole_bytes(uint64_t bits, uint8_t byte) {
  const uint64_t lowest_bits = UINT64_MAX / UINT8_MAX;
  bits |= bits >> 4;
  bits |= bits >> 2;
  bits |= bits >> 1;
  return (bits & lowest_bits) * byte;
}

static inline uint64_t span_bits(struct shadow_span span, unsigned size) {
  uint64_t bits = 0;
  if (span_is_tracked(span))
    shadow_copy(&bits, span.shadow->bits + span.start, size);
  return bits && span_is_global(span) ? shadow_whole_bytes(bits, UINT8_MAX) : bits;
}

// Whatever is stored in a buffer and stays uninitialised counts as padding from then on. Other
// threads may be reading a buffer's shadow, so it is written only to change it.
static inline void span_store(struct shadow_span span, unsigned size, uint64_t bits,
                              uint32_t origin) {
  if (!span_is_tracked(span))
    return;
  uint64_t old_bits = 0;
  shadow_copy(&old_bits, span.shadow->bits + span.start, size);
  if (bits && span_is_global(span)) {
    bits = shadow_whole_bytes(bits, BUFFER_BYTE_PADDING);
    *span.shadow->has_stored_padding = true;
  }
  if (old_bits != bits)
    shadow_copy(span.shadow->bits + span.start, &bits, size);
  if (span_is_global(span) || (old_bits | bits) == 0)
    return;
  *span.unset += (uint64_t)(__builtin_popcountll(bits) - __builtin_popcountll(old_bits));
  for (uint64_t byte = span.start; bits != 0; bits >>= 8, byte++)
    if (bits & UINT8_MAX)
      span.shadow->origins[byte / BYTES_PER_ORIGIN] = origin;
}

// The origin of the span's `bits`, or of those among them with the strictest role. `reader` is the
// source of any that were never stored to.
uint32_t span_origin(struct shadow_span span, uint64_t bits, uint32_t reader);

// The span starts a value of this layout, so what is uninitialised in its gaps is padding.
void span_mark_padding(struct shadow_span span, const struct type_layout *layout);

// Makes all of a local or private object uninitialised, given its start.
void span_forget(struct shadow_span span);
