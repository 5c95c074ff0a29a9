// Writes ARGs: those that make a job again, with its options, and examples for a parameter.
#include "base/printable.h"
#include "runner/job/job.h"
#include "runner/job/names.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_PERIOD = 256 };

void job_quote_word(struct text *text, const char *word) {
  static const char plain[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=:,./@%";
  if (*word && !word[strspn(word, plain)]) {
    text_append_string(text, word);
    return;
  }
  text_append_string(text, "'");
  for (; *word; word++) {
    if (*word == '\'')
      text_append_string(text, "'\\''");
    else
      text_append(text, word, 1);
  }
  text_append_string(text, "'");
}

static bool is_printable(const char *word) {
  for (; *word; word += printable_character(word).size)
    if (!printable_character(word).is_printable)
      return false;
  return true;
}

// Other bytes would not survive a terminal or JSON, so the shell's printf makes them. It cannot
// make the newlines that end a word.
void job_format_word(struct text *text, const char *word) {
  if (is_printable(word)) {
    job_quote_word(text, word);
    return;
  }
  size_t length = strlen(word);
  while (length && word[length - 1] == '\n')
    length--;
  text_append_string(text, "\"$(printf '");
  for (size_t i = 0; i < length; i++) {
    const unsigned char byte = word[i];
    if (byte >= ' ' && byte <= '~' && !strchr("%\\'-", byte))
      text_append(text, &word[i], 1);
    else
      text_format(text, "\\%03o", byte);
  }
  text_format(text, "')%s\"", word + length);
}

static uint64_t bits_at(const struct job_object *object, size_t index) {
  return scalar_load(job_object_scalar(object), job_object_scalar_at(object, index));
}

// How many numbers at the start give all the rest when repeated.
static size_t period_of(const struct job_object *object) {
  const size_t count = job_object_scalar_count(object);
  for (size_t period = 1; period < count && period <= LONGEST_PERIOD; period++) {
    size_t i = period;
    while (i < count && bits_at(object, i) == bits_at(object, i - period))
      i++;
    if (i == count)
      return period;
  }
  return count;
}

static bool is_iota(const struct job_object *object) {
  const size_t count = job_object_scalar_count(object);
  for (size_t i = 0; i < count; i++)
    if (scalar_to_double(job_object_scalar(object), job_object_scalar_at(object, i)) != (double)i)
      return false;
  return count > 2 && bits_at(object, 0) == 0;
}

static void format_list(struct text *text, const struct job_object *object, size_t count) {
  const enum scalar_type type = job_object_scalar(object);
  for (size_t i = 0; i < count; i++) {
    text_append_string(text, i ? "," : "=");
    if (isnan(scalar_to_double(type, job_object_scalar_at(object, i))))
      text_format(text, "nan:%" PRIx64, bits_at(object, i));
    else
      scalar_format(text, type, job_object_scalar_at(object, i));
  }
}

static void format_contents(struct text *text, const struct job_object *object) {
  const size_t period = period_of(object);
  if (object->is_undefined)
    text_append_string(text, "=undefined");
  else if (is_iota(object))
    text_append_string(text, "=iota");
  else if (period > 1 || (period && bits_at(object, 0)))
    format_list(text, object, period);
}

static const char *name_of(const struct job_name *table, uint32_t value) {
  while (table->name && table->value != value)
    table++;
  return table->name ? table->name : "unknown";
}

static void format_image(struct text *text, const struct job_object *object) {
  text_format(text, "image:%s:%s", name_of(job_channel_orders, object->image.order),
              name_of(job_channel_types, object->image.type));
  for (unsigned i = 0; i < object->image.extent_count; i++)
    text_format(text, "%c%zu", i ? 'x' : ':', object->image.extent[i]);
}

static void format_sampler(struct text *text, uint32_t sampler) {
  const char *before = "sampler:";
  for (const struct job_name *word = job_sampler_words; word->name; word++)
    if ((sampler & word->detail) == word->value) {
      text_format(text, "%s%s", before, word->name);
      before = ",";
    }
}

static void format_pipe(struct text *text, const struct job_object *object) {
  const size_t packet_size = element_size(object->element);
  text_append_string(text, "pipe:");
  if (job_object_scalar(object) == SCALAR_U8 && object->element.count != 3 && packet_size > 1)
    text_format(text, "%zu", packet_size);
  else
    element_format(text, job_object_element(object));
  text_format(text, ":%zu", object->capacity);
  if (object->size)
    text_format(text, ":%zu", object->size / packet_size);
}

void job_format_head(struct text *text, const struct job_object *object) {
  const struct element_type element =
      object->element.scalar ? object->element : (struct element_type){SCALAR_U8, 1};
  switch (object->kind) {
  case PARAMETER_LOCAL: text_format(text, "local:%zu", object->size); break;
  case PARAMETER_SAMPLER: format_sampler(text, object->sampler); break;
  case PARAMETER_IMAGE: format_image(text, object); break;
  case PARAMETER_PIPE: format_pipe(text, object); break;
  case PARAMETER_VALUE:
    text_append_string(text, object->element.scalar ? "" : "struct:");
    element_format(text, element);
    format_list(text, object, job_object_scalar_count(object));
    break;
  case PARAMETER_BUFFER:
    if (object->is_null) {
      text_append_string(text, "null");
      break;
    }
    element_format(text, element);
    text_format(text, ":%zu", object->size / element_size(element));
  }
}

static void format_object(struct text *text, const struct job_object *object) {
  job_format_head(text, object);
  const bool has_contents = object->kind == PARAMETER_IMAGE ||
                            (object->kind == PARAMETER_BUFFER && !object->is_null) ||
                            (object->kind == PARAMETER_PIPE && object->size);
  if (has_contents)
    format_contents(text, object);
}

static void format_sizes(struct text *text, const char *option, const size_t *sizes,
                         unsigned count) {
  text_append_string(text, option);
  for (unsigned i = 0; i < count; i++)
    text_format(text, "%c%zu", i ? ',' : ' ', sizes[i]);
}

static void format_options(struct text *text, const struct job *job,
                           const struct job_launch *launch) {
  const struct range *range = &launch->range;
  if (launch->kernel) {
    text_append_string(text, "--kernel ");
    job_format_word(text, launch->kernel);
    text_append_string(text, " ");
  }
  format_sizes(text, "--global", range->global, range->dimensions);
  if (range->local[0])
    format_sizes(text, " --local", range->local, range->dimensions);
  if (range->offset[0] || range->offset[1] || range->offset[2])
    format_sizes(text, " --offset", range->offset, range->dimensions);
  for (size_t i = 0; i < job->specializations.count; i++) {
    text_format(text, " --spec %" PRIu32 "=", job->specializations.items[i].id);
    job_format_word(text, job->specializations.items[i].value);
  }
}

void job_format_command(struct text *text, const struct job *job) {
  if (job->file || !job->launches.count)
    return;
  const struct job_launch *launch = job->launches.items;
  format_options(text, job, launch);
  for (size_t i = 0; i < launch->arguments.count; i++) {
    const struct job_object *object = &job->objects.items[launch->arguments.items[i]];
    size_t first = 0;
    while (launch->arguments.items[first] != launch->arguments.items[i])
      first++;
    text_append_string(text, " ");
    if (first < i)
      text_format(text, "same:%zu", first);
    else if (object->text)
      job_format_word(text, object->text);
    else
      format_object(text, object);
  }
}

void job_format_example(struct text *text, const struct parameter *parameter) {
  static const char *const image_sizes[] = {[IMAGE_1D] = "16",           [IMAGE_1D_ARRAY] = "16x2",
                                            [IMAGE_1D_BUFFER] = "16",    [IMAGE_2D] = "16x8",
                                            [IMAGE_2D_ARRAY] = "16x8x2", [IMAGE_3D] = "16x8x4"};
  const struct element_type element =
      parameter->element.scalar ? parameter->element : (struct element_type){SCALAR_U8, 1};
  switch (parameter->kind) {
  case PARAMETER_LOCAL: text_append_string(text, "local:1024"); return;
  case PARAMETER_SAMPLER: text_append_string(text, "sampler:nearest,clamp"); return;
  case PARAMETER_IMAGE:
    text_format(text, "image:rgba:f32:%s", image_sizes[parameter->shape]);
    return;
  case PARAMETER_PIPE:
    text_append_string(text, "pipe:");
    if (!parameter->element.scalar && parameter->size)
      text_format(text, "%zu", parameter->size);
    else
      element_format(text, element);
    text_append_string(text, ":16");
    return;
  case PARAMETER_BUFFER:
    element_format(text, element);
    text_append_string(text, ":64");
    return;
  case PARAMETER_VALUE:
    if (!parameter->element.scalar) {
      text_format(text, "struct:TYPE=VALUE/... (%zu bytes)", parameter->size);
      return;
    }
    element_format(text, element);
    text_append_string(text, "=1");
  }
}
