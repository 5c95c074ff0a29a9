#include "oracle/diff/tolerance.h"

#include "oracle/diff/printed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  SAMPLE_FACTOR = 4, // how much farther than any sample a device's roundings may lead
  // A result that errors move by more than this part of itself follows no straight line between
  // their limits, so the runs are only a sample again.
  ILL_CONDITIONED = 64,
  MOST_OTHER_VALUES = 3,
};

struct number_range {
  bool has_moved, is_open;
  uint8_t open_bytes; // a bit for each
  uint8_t other_value_count;
  double base, low, high, spread;
  uint8_t other_values[MOST_OTHER_VALUES][sizeof(uint64_t)];
};

// A struct may hold a double anywhere.
static size_t number_size(const struct job_object *object) {
  return object->element.scalar ? scalar_size(object->element.scalar) : sizeof(double);
}

// An integer that depends on an inexact float may be anything.
static void widen_range(struct number_range *range, enum scalar_type type, const uint8_t *base,
                        const uint8_t *moved, enum run_choice choice) {
  const bool is_first = !range->has_moved;
  range->has_moved = true;
  if (!scalar_is_float(type) || choice == CHOICE_OF_ORDER || choice == CHOICE_OF_VALUES) {
    range->is_open = true;
    return;
  }
  const double number = scalar_to_double(type, moved);
  if (is_first)
    range->base = range->low = range->high = scalar_to_double(type, base);
  if (isnan(number) != isnan(range->base) || isinf(number) != isinf(range->base)) {
    range->is_open = true;
  } else if (choice == CHOICE_OF_ROUNDINGS) {
    range->spread = fmax(range->spread, fabs(number - range->base));
  } else {
    range->low = fmin(range->low, number);
    range->high = fmax(range->high, number);
  }
}

static void open_changed_bytes(struct number_range *range, const uint8_t *base,
                               const uint8_t *moved, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (base[i] != moved[i])
      range->open_bytes |= 1U << i;
}

static void widen_object(struct tolerance *tolerance, size_t index, const struct job_object *base,
                         const struct job_object *moved, enum run_choice choice) {
  const size_t unit = number_size(base);
  struct number_range **ranges = &tolerance->objects[index];
  if (!*ranges)
    *ranges = calloc(base->size / unit + 1, sizeof **ranges);
  tolerance->has_failed |= !*ranges;
  for (size_t start = 0; *ranges && start < base->size; start += unit) {
    const size_t size = base->size - start < unit ? base->size - start : unit;
    const uint8_t *before = base->data + start, *after = moved->data + start;
    struct number_range *range = &(*ranges)[start / unit];
    const enum scalar_type type = size == unit ? base->element.scalar : SCALAR_NONE;
    if (memcmp(before, after, size) == 0)
      continue;
    // Only an integer is exact. The bytes of a struct or a pixel may hold a float.
    const bool is_integer = type != SCALAR_NONE && !scalar_is_float(type);
    if (choice == CHOICE_OF_PADDING)
      open_changed_bytes(range, before, after, size);
    else if (choice == CHOICE_OF_VALUES && is_integer &&
             range->other_value_count < MOST_OTHER_VALUES)
      memcpy(range->other_values[range->other_value_count++], after, size);
    else
      widen_range(range, type, before, after, choice);
  }
}

static void widen_text(struct tolerance *tolerance, const struct text *base,
                       const struct text *moved) {
  if (!tolerance->text_has_moved)
    text_append_string(&tolerance->steady_text, text_string(base));
  tolerance->text_has_moved = true;
  tolerance->has_failed |=
      tolerance->steady_text.failed || !printed_blank_missing(&tolerance->steady_text, moved);
}

bool tolerance_widen(struct tolerance *tolerance, const struct observation *base,
                     const struct observation *run, enum run_choice choice) {
  const size_t count = base->job->objects.count;
  if (!tolerance->objects) {
    tolerance->objects = (struct number_range **)calloc(count + 1, sizeof *tolerance->objects);
    tolerance->object_count = tolerance->objects ? count : 0;
    tolerance->has_failed |= !tolerance->objects;
  }
  bool differs = strcmp(text_string(&base->printed), text_string(&run->printed)) != 0;
  if (differs)
    widen_text(tolerance, &base->printed, &run->printed);
  for (size_t i = 0; i < tolerance->object_count; i++) {
    const struct job_object *before = &base->job->objects.items[i];
    const struct job_object *after = &run->job->objects.items[i];
    if (before->data && after->data && before->size == after->size &&
        memcmp(before->data, after->data, before->size) != 0) {
      widen_object(tolerance, i, before, after, choice);
      differs = true;
    }
  }
  return differs;
}

bool tolerance_allows(const struct tolerance *tolerance, size_t index,
                      const struct job_object *found, size_t offset) {
  const size_t unit = number_size(found);
  if (index >= tolerance->object_count || !tolerance->objects[index] ||
      found->kind == PARAMETER_PIPE)
    return false;
  const struct number_range *range = &tolerance->objects[index][offset / unit];
  const uint8_t *bytes = found->data + offset / unit * unit;
  if (range->open_bytes & 1U << (offset % unit))
    return true;
  for (size_t i = 0; i < range->other_value_count; i++)
    if (memcmp(bytes, range->other_values[i], unit) == 0)
      return true;
  if (!range->has_moved || range->is_open)
    return range->is_open;
  const double number = scalar_to_double(found->element.scalar, bytes);
  const double width = range->high - range->low;
  const bool is_ill_conditioned = width > fabs(range->base) / ILL_CONDITIONED;
  const double slack = SAMPLE_FACTOR * (range->spread + (is_ill_conditioned ? width : 0));
  return number >= range->low - slack && number <= range->high + slack;
}

bool tolerance_allows_text(const struct tolerance *tolerance, const struct text *found,
                           size_t *line) {
  const char *steady = text_string(&tolerance->steady_text);
  struct text left = {0};
  text_append_string(&left, steady);
  const bool is_compared = !left.failed && printed_blank_missing(&left, found);
  size_t same = 0;
  for (*line = 0; is_compared && steady[same] && steady[same] == left.data[same]; same++)
    *line += steady[same] == '\n';
  text_free(&left);
  return !steady[same];
}

void tolerance_free(struct tolerance *tolerance) {
  text_free(&tolerance->steady_text);
  for (size_t i = 0; i < tolerance->object_count; i++)
    free(tolerance->objects[i]);
  free((void *)tolerance->objects);
  *tolerance = (struct tolerance){0};
}
