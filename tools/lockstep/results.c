#include "tools/lockstep/results.h"

#include "base/map.h"
#include "base/printable.h"
#include "report/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VIEW_WHOLE = 16, VIEW_HEAD = 8, VIEW_TAIL = 4, JSON_VALUE_LIMIT = 1 << 16 };

static const char *const kind_names[] = {
    [PARAMETER_VALUE] = "value", [PARAMETER_BUFFER] = "buffer", [PARAMETER_LOCAL] = "local",
    [PARAMETER_PIPE] = "pipe",   [PARAMETER_IMAGE] = "image",   [PARAMETER_SAMPLER] = "sampler",
};

const char *results_kind_name(enum parameter_kind kind) {
  return kind_names[kind];
}

uint64_t results_fingerprint(const struct job_object *object) {
  return object->data ? hash_bytes(object->size, object->data, object->size) : 0;
}

static bool is_writable(const struct parameter *parameter) {
  if (parameter->kind == PARAMETER_BUFFER)
    return parameter->space != SPACE_CONSTANT && !strstr(parameter->qualifiers, "const");
  return parameter->access & ACCESS_WRITE;
}

static void choose_writable(const struct job *job, struct kernel *const *kernels, bool only_blank,
                            bool *chosen) {
  for (size_t index = 0; index < job->launches.count; index++) {
    const struct job_launch *launch = &job->launches.items[index];
    for (size_t i = 0; i < launch->arguments.count; i++) {
      const struct job_object *object = &job->objects.items[launch->arguments.items[i]];
      chosen[launch->arguments.items[i]] |= !object->is_null && (object->is_blank || !only_blank) &&
                                            is_writable(&kernels[index]->signature->parameters[i]);
    }
  }
}

void results_choose(const struct job *job, struct kernel *const *kernels,
                    const uint64_t *fingerprints, bool *chosen) {
  for (size_t i = 0; i < job->objects.count; i++)
    chosen[i] = results_fingerprint(&job->objects.items[i]) != fingerprints[i];
  choose_writable(job, kernels, true, chosen);
  if (!memchr(chosen, true, job->objects.count))
    choose_writable(job, kernels, false, chosen);
}

void results_format_view(struct text *text, const struct job *job,
                         const struct job_object *object) {
  const size_t elements = object->size / element_size(object->element);
  const size_t count = job_object_scalar_count(object);
  if (object->name) {
    printable_append(text, object->name);
    text_append_string(text, " (");
  } else
    text_format(text, "argument %zu (", job_object_position(job, object));
  if (object->kind != PARAMETER_BUFFER)
    text_format(text, "%s of ", kind_names[object->kind]);
  element_format(text, job_object_element(object));
  if (object->kind == PARAMETER_PIPE)
    text_format(text, ", %zu of %zu packets)%s", elements, object->capacity, count ? ":" : "");
  else
    text_format(text, ":%zu):", elements);
  for (size_t i = 0; i < count; i++) {
    if (i == VIEW_HEAD && count > VIEW_WHOLE) {
      text_append_string(text, " ...");
      i = count - VIEW_TAIL;
    }
    text_append_string(text, " ");
    scalar_format(text, job_object_scalar(object), job_object_scalar_at(object, i));
  }
  text_append_string(text, "\n");
}

// What JSON's numbers cannot hold is a string.
static json_t *number_json(enum scalar_type type, const void *value, struct text *scratch) {
  const uint64_t bits = scalar_load(type, value);
  if (scalar_is_signed(type) || (!scalar_is_float(type) && bits <= INT64_MAX))
    return json_integer((json_int_t)bits);
  if (scalar_is_float(type) && isfinite(scalar_to_double(type, value)))
    return json_real(scalar_to_double(type, value));
  text_clear(scratch);
  scalar_format(scratch, type, value);
  return json_string(text_string(scratch));
}

json_t *results_json(const struct job *job, const struct job_object *object, bool whole) {
  const size_t count = job_object_scalar_count(object);
  const size_t given = whole || count < JSON_VALUE_LIMIT ? count : JSON_VALUE_LIMIT;
  struct text scratch = {0};
  json_t *values = json_array();
  for (size_t i = 0; i < given; i++)
    json_array_append_new(
        values, number_json(job_object_scalar(object), job_object_scalar_at(object, i), &scratch));
  text_clear(&scratch);
  element_format(&scratch, job_object_element(object));
  json_t *result =
      json_pack("{sIso*sssssIsosb}", "position", (json_int_t)job_object_position(job, object),
                "name", object->name ? report_json_string(object->name) : NULL, "kind",
                kind_names[object->kind], "type", text_string(&scratch), "count",
                (json_int_t)(object->size / element_size(object->element)), "values", values,
                "truncated", given < count);
  text_free(&scratch);
  return result;
}
