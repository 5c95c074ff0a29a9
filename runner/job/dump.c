// Prints the buffers that a .sim file marks with `dump`.
#include "runner/job/job.h"

#include <inttypes.h>
#include <stdio.h>

// Oclgrind prints through C++'s streams, which widen a char to an int and pad whatever they print.
static void format_dumped(struct text *text, const struct job_object *object, const void *value) {
  const enum scalar_type type = job_object_scalar(object);
  const int width = object->hex ? 2 * (int)scalar_size(type) : 0;
  if (object->hex)
    text_append_string(text, "0x");
  if (scalar_is_float(type)) {
    char digits[32];
    const int length = snprintf(digits, sizeof digits, "%g", scalar_to_double(type, value));
    for (int i = length; i < width; i++)
      text_append(text, "0", 1);
    text_append_string(text, digits);
  } else if (object->hex) {
    const size_t bytes = scalar_size(type == SCALAR_I8 ? SCALAR_I32 : type);
    const uint64_t mask = UINT64_MAX >> (64 - 8 * bytes);
    text_format(text, "%0*" PRIx64, width, scalar_load(type, value) & mask);
  } else {
    scalar_format(text, type, value);
  }
}

void job_format_dumps(struct text *text, const struct job *job) {
  for (size_t index = 0; index < job->objects.count; index++) {
    const struct job_object *object = &job->objects.items[index];
    if (!object->dump)
      continue;
    const char *name = object->name ? object->name : "";
    text_format(text, "\nArgument '%s': %zu bytes\n", name, object->size);
    for (size_t i = 0; i < job_object_scalar_count(object); i++) {
      text_format(text, "  %s[%zu] = ", name, i);
      format_dumped(text, object, job_object_scalar_at(object, i));
      text_append(text, "\n", 1);
    }
    text_append(text, "\n", 1);
  }
}
