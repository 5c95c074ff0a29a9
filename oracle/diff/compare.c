#include "oracle/diff/compare.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { POINTER_BYTES = 8 };

static bool is_output(const struct job_object *object) {
  return object->data && object->kind != PARAMETER_VALUE;
}

static bool same_bytes(const struct job_object *a, const struct job_object *b, size_t offset,
                       size_t size) {
  if (offset + size > a->size)
    size = a->size - offset;
  return a->size == b->size && memcmp(a->data + offset, b->data + offset, size) == 0;
}

static bool both_nan(const struct job_object *a, const struct job_object *b, size_t offset,
                     enum scalar_type type) {
  offset -= offset % scalar_size(type);
  return offset + scalar_size(type) <= a->size && isnan(scalar_to_double(type, a->data + offset)) &&
         isnan(scalar_to_double(type, b->data + offset));
}

// An object's type does not bind a kernel, which may store a float anywhere.
static bool is_in_nan(const struct job_object *a, const struct job_object *b, size_t offset,
                      bool stored_nan) {
  const enum scalar_type type = a->element.scalar;
  if (scalar_is_float(type))
    return both_nan(a, b, offset, type);
  return stored_nan && (both_nan(a, b, offset, SCALAR_F32) || both_nan(a, b, offset, SCALAR_F64) ||
                        (scalar_size(type) <= 2 && both_nan(a, b, offset, SCALAR_F16)));
}

static bool is_padding(const struct job_object *object, size_t offset) {
  return object->element.count == 3 && offset / scalar_size(object->element.scalar) % 4 == 3;
}

static bool varies(const struct variants *variants, size_t index, size_t offset) {
  for (size_t i = 0; i < variants->count; i++) {
    const struct job_object *base = &variants->base->job->objects.items[index];
    const struct job_object *other = &variants->others[i].job->objects.items[index];
    const bool is_address = variants->moves_addresses && i == variants->count - 1;
    if (offset >= base->size || (variants->only_in_structs && base->element.scalar && !is_address))
      continue;
    // A number that varies at all is open as a whole, and so is an address.
    const size_t size = is_address ? POINTER_BYTES : scalar_size(base->element.scalar);
    if (!same_bytes(base, other, offset - offset % size, size))
      return true;
  }
  return false;
}

static bool object_differs(const struct observation *expected, const struct observation *found,
                           const struct variants *variants, struct difference *difference) {
  const struct job_object *a = difference->expected, *b = difference->found;
  if (!is_output(a) || same_bytes(a, b, 0, a->size))
    return false;
  const bool stored_nan = expected->probe.stored_nan || found->probe.stored_nan;
  const size_t size = a->size < b->size ? a->size : b->size;
  size_t offset = 0;
  while (offset < size && (a->data[offset] == b->data[offset] || is_padding(a, offset) ||
                           (a->size == b->size && is_in_nan(a, b, offset, stored_nan)) ||
                           varies(variants, difference->object, offset)))
    offset++;
  difference->offset = offset;
  return offset < size || a->size != b->size;
}

// printf shows the sign of a NaN.
static const char *skip_nan_sign(const char *text) {
  return text + (*text == '-' && strncasecmp(text + 1, "nan", 3) == 0);
}

static bool text_differs(const struct text *expected, const struct text *found, size_t *offset) {
  const char *a = text_string(expected), *b = text_string(found);
  for (; *(a = skip_nan_sign(a)) == *(b = skip_nan_sign(b)); a++, b++)
    if (!*a)
      return false;
  *offset = a - text_string(expected);
  return true;
}

static bool text_varies(const struct variants *variants) {
  size_t offset;
  for (size_t i = 0; i < variants->count; i++)
    if (text_differs(&variants->base->printed, &variants->others[i].printed, &offset))
      return true;
  return false;
}

bool observations_differ(const struct observation *expected, const struct observation *found,
                         const struct variants *variants, struct difference *difference) {
  for (size_t i = 0; i < expected->job->objects.count; i++) {
    *difference =
        (struct difference){&expected->job->objects.items[i], &found->job->objects.items[i], i};
    if (object_differs(expected, found, variants, difference))
      return true;
  }
  *difference = (struct difference){0};
  return !text_varies(variants) &&
         text_differs(&expected->printed, &found->printed, &difference->offset);
}

bool observation_shows_anything(const struct observation *observation, const struct job *job,
                                const struct variants *variants) {
  const struct observation before = {0};
  for (size_t i = 0; i < job->objects.count; i++) {
    struct difference change = {&job->objects.items[i], &observation->job->objects.items[i], i};
    if (object_differs(&before, &before, variants, &change))
      return true;
  }
  return (observation->printed.size && !text_varies(variants)) ||
         !sync_trace_is_empty(observation->trace);
}
