// Compares two runs byte by byte and line by line, passing over what the language leaves open.
#include "oracle/diff/compare.h"

#include "runtime/library/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { SPREAD_FACTOR = 8 };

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

// A float may lie several times as far off as the reruns have moved it, since they are only a
// sample. Any other number that they have moved at all is open.
static bool fast_math_allows(const struct variants *variants, const struct difference *pair,
                             size_t offset) {
  const struct job_object *base = object_in(variants->base, pair->object);
  const enum scalar_type type = pair->expected->element.scalar;
  const size_t size = type ? scalar_size(type) : sizeof(float), start = offset - offset % size;
  if (!base || base->size != pair->found->size || base->size != pair->expected->size)
    return false;
  for (size_t way = 0; way < FAST_MATH_WAYS; way++) {
    const struct job_object *relaxed = object_in(variants->relaxed[way], pair->object);
    if (!relaxed || relaxed->size != base->size || same_unit(base, relaxed, offset, size))
      continue;
    if (!scalar_is_float(type) || start + size > base->size)
      return true;
    const double exact = scalar_to_double(type, base->data + start);
    const double spread = fabs(scalar_to_double(type, relaxed->data + start) - exact);
    const double distance = fabs(scalar_to_double(type, pair->found->data + start) - exact);
    if (!isfinite(spread) || distance <= SPREAD_FACTOR * spread)
      return true;
  }
  return false;
}

// Floats in this order count up one by one, and both zeros are at 0.
static int64_t rank_of(enum scalar_type type, const uint8_t *number) {
  const uint64_t bits = scalar_load(type, number),
                 sign = (uint64_t)1 << (8 * scalar_size(type) - 1);
  if (!scalar_is_float(type))
    return (int64_t)bits;
  return bits & sign ? -(int64_t)(bits & ~sign) : (int64_t)bits;
}

static unsigned steps_allowed(const struct variants *variants, const struct job_object *object) {
  const enum scalar_type type = object->element.scalar;
  const struct image_format format = {object->image.order, object->image.type};
  const bool is_rounded_pixel = variants->rounds_pixels_freely && object->kind == PARAMETER_IMAGE &&
                                type != SCALAR_F32 && image_format_kind(format) == TEXEL_REAL;
  return scalar_is_float(type) && variants->ulps ? variants->ulps : is_rounded_pixel;
}

static bool is_near(const struct variants *variants, const struct difference *pair, size_t offset) {
  const enum scalar_type type = pair->expected->element.scalar;
  const size_t start = offset - offset % scalar_size(type), end = start + scalar_size(type);
  const unsigned steps = steps_allowed(variants, pair->expected);
  if (!steps || end > pair->expected->size || end > pair->found->size)
    return false;
  const uint8_t *a = pair->expected->data + start, *b = pair->found->data + start;
  if (isnan(scalar_to_double(type, a)) || isnan(scalar_to_double(type, b)))
    return false;
  const int64_t first = rank_of(type, a), second = rank_of(type, b);
  return (first < second ? (uint64_t)second - first : (uint64_t)first - second) <= steps;
}

static bool byte_differs(const struct variants *variants, const struct difference *pair,
                         size_t offset) {
  if (pair->expected->data[offset] == pair->found->data[offset] ||
      is_padding(pair->expected, offset))
    return false;
  return !variants ||
         !(is_in_nan(variants, pair, offset) || varies(variants, pair->object, offset) ||
           fast_math_allows(variants, pair, offset) || is_near(variants, pair, offset) ||
           (variants->tolerance &&
            tolerance_allows(variants->tolerance, pair->object, pair->found, offset)));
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
  const bool is_negative_nan = strncasecmp(text, "-nan", strlen("-nan")) == 0;
  return is_negative_nan ? text + 1 : text;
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
  return *end ? end + 1 : end;
}

// The lines that the variants print, taken together.
struct variant_lines {
  const char *base, *others[MAX_FILLS + 1 + FAST_MATH_WAYS];
  size_t count, first_relaxed;
};

static struct variant_lines first_lines(const struct variants *variants) {
  struct variant_lines lines = {variants && variants->base ? text_string(&variants->base->printed)
                                                           : ""};
  for (size_t i = 0; variants && i <= MAX_FILLS; i++) {
    const struct observation *other = i < MAX_FILLS ? variants->filled[i] : variants->moved;
    if (other)
      lines.others[lines.count++] = text_string(&other->printed);
  }
  lines.first_relaxed = lines.count;
  for (size_t way = 0; variants && way < FAST_MATH_WAYS; way++)
    if (variants->relaxed[way])
      lines.others[lines.count++] = text_string(&variants->relaxed[way]->printed);
  return lines;
}

// The word of that number in a line, or NULL if there are fewer.
static const char *word_at(const char *line, size_t number) {
  for (; number; number--) {
    line += strcspn(line, " \n");
    if (*line != ' ')
      return NULL;
    line++;
  }
  return line;
}

// False unless all of the word is a number.
static bool read_word(const char *word, double *number) {
  char *end = NULL;
  const size_t length = word ? strcspn(word, " \n") : 0;
  if (length)
    *number = strtod(word, &end);
  return length && end == word + length;
}

// As for memory, but only a number that is printed with many digits shows how far it has moved.
static bool word_is_too_far(const struct variant_lines *lines, const char *found, size_t number) {
  enum { LEAST_DIGITS = 12 };
  double exact = 0, got = 0, spread = 0;
  size_t digits = 0;
  if (!read_word(word_at(lines->base, number), &exact) || !read_word(word_at(found, number), &got))
    return false;
  for (size_t i = lines->first_relaxed; i < lines->count; i++) {
    const char *word = word_at(lines->others[i], number);
    double moved = 0;
    if (!read_word(word, &moved) || !isfinite(moved - exact))
      return false;
    if (word[strcspn(word, ". \n")] == '.')
      digits = MAX(digits, strcspn(word, " \n"));
    spread = fmax(spread, fabs(moved - exact));
  }
  return digits >= LEAST_DIGITS && spread > 0 && fabs(got - exact) > SPREAD_FACTOR * spread;
}

static bool choices_explain(const struct variant_lines *lines, const char *found) {
  bool varies_by_fast_math = false;
  for (size_t i = 0; i < lines->count; i++) {
    if (same_line(lines->base, lines->others[i]))
      continue;
    if (i < lines->first_relaxed)
      return true;
    varies_by_fast_math = true;
  }
  for (size_t number = 0; varies_by_fast_math && word_at(lines->base, number); number++)
    if (word_is_too_far(lines, found, number))
      return false;
  return varies_by_fast_math;
}

static void move_to_next_lines(struct variant_lines *lines) {
  for (size_t i = 0; i < lines->count; i++)
    lines->others[i] = next_line(lines->others[i]);
  lines->base = next_line(lines->base);
}

static bool text_differs(const char *expected, const char *found, const struct variants *variants,
                         size_t *offset) {
  struct variant_lines lines = first_lines(variants);
  for (const char *a = expected, *b = found; *a || *b; a = next_line(a), b = next_line(b)) {
    *offset = a - expected;
    if (!same_line(a, b) && !choices_explain(&lines, b))
      return true;
    move_to_next_lines(&lines);
  }
  return false;
}

// Where the language itself leaves a line open, its integers may be anything.
static bool moved_text_differs(const char *expected, const struct text *found,
                               const struct variants *variants, size_t *offset) {
  const struct variant_lines lines = first_lines(variants);
  for (size_t i = 0; i < lines.count; i++)
    if (strcmp(lines.base, lines.others[i]) != 0)
      return false;
  size_t line = 0;
  if (tolerance_allows_text(variants->tolerance, found, &line))
    return false;
  const char *start = expected;
  for (; line; line--)
    start = next_line(start);
  *offset = start - expected;
  return true;
}

bool observations_differ(const struct observation *expected, const struct observation *found,
                         const struct variants *variants, struct difference *difference) {
  for (size_t i = 0; i < expected->job->objects.count; i++) {
    *difference = (struct difference){object_in(expected, i), object_in(found, i), i};
    if (object_differs(variants, difference))
      return true;
  }
  *difference = (struct difference){0};
  if (variants && variants->tolerance && variants->tolerance->text_has_moved)
    return moved_text_differs(text_string(&expected->printed), &found->printed, variants,
                              &difference->offset);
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
