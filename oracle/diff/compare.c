#include "oracle/diff/compare.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_output(const struct job_object *object) {
  return object->data && object->kind != PARAMETER_VALUE;
}

// NULL if there is no such run.
static const struct job_object *object_in(const struct observation *observation, size_t index) {
  return observation ? &observation->job->objects.items[index] : NULL;
}

// Of the `size` bytes, counted from the start of the object, that `offset` is among.
static bool same_unit(const struct job_object *a, const struct job_object *b, size_t offset,
                      size_t size) {
  offset -= offset % size;
  if (offset + size > a->size)
    size = a->size - offset;
  return a->size == b->size && memcmp(a->data + offset, b->data + offset, size) == 0;
}

static bool both_nan(const struct difference *pair, size_t start, enum scalar_type type) {
  return start + scalar_size(type) <= pair->expected->size &&
         isnan(scalar_to_double(type, pair->expected->data + start)) &&
         isnan(scalar_to_double(type, pair->found->data + start));
}

static bool is_marked(const struct job_object *marked, const struct difference *pair, size_t start,
                      enum scalar_type type) {
  const uint64_t mark = native_nan_mark(scalar_size(type));
  return both_nan(pair, start, type) && scalar_load(type, marked->data + start) == mark &&
         scalar_load(type, pair->expected->data + start) != mark;
}

// An object's type does not bind a kernel, which may store a float or an integer anywhere. Only the
// marked run tells which it stored. The runtime writes images, so they have no marks.
static bool is_in_nan(const struct variants *variants, const struct difference *pair,
                      size_t offset) {
  const struct job_object *object = pair->expected,
                          *marked = object_in(variants->marked, pair->object);
  const enum scalar_type type = object->element.scalar;
  if (object->size != pair->found->size)
    return false;
  const bool has_marks = marked && marked->size == object->size && object->kind != PARAMETER_IMAGE;
  if (scalar_is_float(type) && both_nan(pair, offset - offset % scalar_size(type), type) &&
      !(has_marks && same_unit(object, marked, offset, scalar_size(type))))
    return true;
  for (enum scalar_type real = SCALAR_F16; has_marks && real <= SCALAR_F64; real++)
    for (size_t back = 0; back < scalar_size(real) && back <= offset; back++)
      if (is_marked(marked, pair, offset - back, real))
        return true;
  return false;
}

static bool is_padding(const struct job_object *object, size_t offset) {
  return object->element.count == 3 && offset / scalar_size(object->element.scalar) % 4 == 3;
}

// A number that varies at all is open as a whole, and so is an address.
static bool varies(const struct variants *variants, size_t index, size_t offset) {
  const struct job_object *base = object_in(variants->base, index);
  if (!base || offset >= base->size)
    return false;
  if (variants->moved &&
      !same_unit(base, object_in(variants->moved, index), offset, variants->address_bytes))
    return true;
  if (variants->only_in_structs && base->element.scalar)
    return false;
  for (size_t i = 0; i < MAX_FILLS; i++)
    if (variants->filled[i] && !same_unit(base, object_in(variants->filled[i], index), offset,
                                          scalar_size(base->element.scalar)))
      return true;
  return false;
}

static bool byte_differs(const struct variants *variants, const struct difference *pair,
                         size_t offset) {
  if (pair->expected->data[offset] == pair->found->data[offset] ||
      is_padding(pair->expected, offset))
    return false;
  return !variants ||
         !(is_in_nan(variants, pair, offset) || varies(variants, pair->object, offset));
}

static bool object_differs(const struct variants *variants, struct difference *difference) {
  const struct job_object *a = difference->expected, *b = difference->found;
  if (!is_output(a) || !is_output(b) ||
      (a->size == b->size && memcmp(a->data, b->data, a->size) == 0))
    return false;
  const size_t size = a->size < b->size ? a->size : b->size;
  size_t offset = 0;
  while (offset < size && !byte_differs(variants, difference, offset))
    offset++;
  difference->offset = offset;
  return offset < size || a->size != b->size;
}

// printf shows the sign of a NaN.
static const char *skip_nan_sign(const char *text) {
  return text + (*text == '-' && strncasecmp(text + 1, "nan", strlen("nan")) == 0);
}

static bool same_line(const char *a, const char *b) {
  for (;; a++, b++) {
    a = skip_nan_sign(a);
    b = skip_nan_sign(b);
    if (*a != *b || !*a || *a == '\n')
      return *a == *b;
  }
}

static const char *next_line(const char *text) {
  const char *end = strchrnul(text, '\n');
  return end + (*end != '\0');
}

// The lines that the variants print, taken together.
struct variant_lines {
  const char *base, *others[MAX_FILLS + 1];
  size_t count;
};

static struct variant_lines first_lines(const struct variants *variants) {
  struct variant_lines lines = {variants && variants->base ? text_string(&variants->base->printed)
                                                           : ""};
  for (size_t i = 0; variants && i <= MAX_FILLS; i++) {
    const struct observation *other = i < MAX_FILLS ? variants->filled[i] : variants->moved;
    if (other)
      lines.others[lines.count++] = text_string(&other->printed);
  }
  return lines;
}

// Moves on to the next lines too.
static bool line_varies(struct variant_lines *lines) {
  bool differs = false;
  for (size_t i = 0; i < lines->count; i++) {
    differs |= !same_line(lines->base, lines->others[i]);
    lines->others[i] = next_line(lines->others[i]);
  }
  lines->base = next_line(lines->base);
  return differs;
}

static bool text_differs(const char *expected, const char *found, const struct variants *variants,
                         size_t *offset) {
  struct variant_lines lines = first_lines(variants);
  for (const char *a = expected, *b = found; *a || *b; a = next_line(a), b = next_line(b)) {
    *offset = a - expected;
    if (!line_varies(&lines) && !same_line(a, b))
      return true;
  }
  return false;
}

bool observations_differ(const struct observation *expected, const struct observation *found,
                         const struct variants *variants, struct difference *difference) {
  for (size_t i = 0; i < expected->job->objects.count; i++) {
    *difference = (struct difference){object_in(expected, i), object_in(found, i), i};
    if (object_differs(variants, difference))
      return true;
  }
  *difference = (struct difference){0};
  return text_differs(text_string(&expected->printed), text_string(&found->printed), variants,
                      &difference->offset);
}

bool observation_shows_anything(const struct observation *observation, const struct job *job,
                                const struct variants *variants) {
  for (size_t i = 0; i < job->objects.count; i++)
    if (object_differs(variants,
                       &(struct difference){object_in(observation, i), &job->objects.items[i], i}))
      return true;
  size_t offset;
  return observation->changed_exports || observation->trace->events.count ||
         text_differs(text_string(&observation->printed), "", variants, &offset);
}
