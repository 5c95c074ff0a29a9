// Makes the values of a derived launch, each argument in the style that the plan gives it.
#include "oracle/diff/inputs.h"

#include "oracle/diff/numbers.h"
#include "runtime/library/image.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LEAST_ELEMENTS = 8, UNKNOWN_ELEMENT_BYTES = 16, PIXEL_BYTES = 16 };
enum { GROWTH = 4 };
enum { BUFFER_LIMIT = 16 << 20, LOCAL_LIMIT = 256 << 10, LARGEST_ACCESS = 1 << 14 }; // bytes

// A target is a buffer that a pointer in an argument leads to. These addresses suit 32 bits too.
enum { ADDRESS_START = 0x20000000, ADDRESS_END = 0x30000000, ADDRESS_GAP = 1 << 18 };
enum { TARGET_NAME_SIZE = 256 };
#define TARGET_NAME_LINK " behind " // "buffer 2 behind closure"

// The host API's numbers.
enum {
  ORDER_RGBA = 0x10B5,
  TYPE_SIGNED_32 = 0x10D9,
  TYPE_UNSIGNED_32 = 0x10DC,
  TYPE_FLOAT = 0x10DE
};

struct input_generator {
  const struct derived_kernel *kernel;
  struct number_source numbers;
  struct job *job;
  struct error *error;

  size_t position;       // of the argument in hand
  size_t target_count;   // of that argument
  uint64_t next_address; // for a target
};

static size_t work_items(const struct range *range) {
  size_t count = 1;
  for (unsigned d = 0; d < range->dimensions; d++)
    count *= range->global[d] + range->offset[d];
  return count;
}

static size_t buffer_bytes(size_t element_bytes, const struct input_plan *plan, size_t scale) {
  return MAX(work_items(&plan->range), LEAST_ELEMENTS) * scale *
         (element_bytes ? element_bytes : UNKNOWN_ELEMENT_BYTES);
}

// A long buffer repeats itself, so that the command that replays it stays short.
static size_t period_of(const struct input_generator *generator) {
  static const size_t periods[] = {37, 31, 29, 23, 19};
  return generator->numbers.style == STYLE_IOTA ? SIZE_MAX
                                                : periods[generator->position % COUNT_OF(periods)];
}

static void fill_numbers(struct input_generator *generator, const struct job_object *object) {
  const bool has_words = !object->element.scalar && object->size % sizeof(uint32_t) == 0;
  // What has no known type is filled with words. It may hold sizes, so one style keeps those small.
  const bool is_wide =
      generator->numbers.style == STYLE_IOTA && object->size % sizeof(uint64_t) == 0;
  const enum scalar_type type = !has_words ? job_object_scalar(object)
                                : is_wide  ? SCALAR_I64
                                           : SCALAR_I32;
  const size_t size = scalar_size(type), period = period_of(generator);
  const size_t count = has_words ? object->size / size : job_object_scalar_count(object);
  for (size_t i = 0; i < count; i++) {
    uint8_t *at = has_words ? object->data + i * size : job_object_scalar_at(object, i);
    if (i >= period)
      memcpy(at, has_words ? at - period * size : job_object_scalar_at(object, i - period), size);
    else
      numbers_store(&generator->numbers, type, i, at);
  }
}

// Each member of a struct is a value of its own. Those as wide as an address are likely offsets and
// ranges, and one harsh offset spoils the launch, so they often stay as they were found to fit.
static void fill_member(struct input_generator *generator, const struct job_object *object,
                        size_t stride, const struct field *field) {
  struct number_source *numbers = &generator->numbers;
  const enum value_style style = numbers->style;
  const struct argument_plan *plan = &numbers->plan->arguments[generator->position];
  const bool is_size = !scalar_is_float(field->scalar) &&
                       8 * scalar_size(field->scalar) == generator->kernel->signature->address_bits;
  if (style >= STYLE_SIGNED && !scalar_is_float(field->scalar) &&
      numbers_below(numbers, 4) < (is_size ? 3 : 1))
    numbers->style = numbers->is_value ? plan->mild_style : STYLE_SMALL;
  const size_t period = period_of(generator);
  for (size_t i = 0; i < object->size / stride; i++) {
    uint8_t *at = object->data + i * stride + field->offset;
    if (i >= period)
      memcpy(at, at - period * stride, scalar_size(field->scalar));
    else if (field->kind == FIELD_BOOL)
      *at = (uint8_t)numbers_below(numbers, 2);
    else
      numbers_store(numbers, field->scalar, i, at);
  }
  numbers->style = style;
}

static bool fill(struct input_generator *generator, struct job_object object,
                 const struct layout *layout);

// Gives a pointer a buffer to lead to. In an array of pointers each leads to a part of its own.
static bool fill_pointer(struct input_generator *generator, const struct job_object *object,
                         size_t stride, const struct field *field) {
  const struct input_plan *plan = generator->numbers.plan;
  const struct argument_plan *argument = &plan->arguments[generator->position];
  const struct layout *layout = field->target;
  const size_t count = object->size / stride;
  const size_t step = !layout ? 0 : layout->size ? layout->size : UNKNOWN_ELEMENT_BYTES;
  const size_t part = layout && layout->fields.count ? step : step * LEAST_ELEMENTS;
  const size_t size = (count - 1) * part + buffer_bytes(step, plan, argument->target_scale);
  const bool has_target = layout && size <= ADDRESS_END - generator->next_address;
  const uint64_t address = generator->next_address;
  for (size_t i = 0; i < count; i++)
    scalar_store(field->scalar, has_target ? address + i * part : 0,
                 object->data + i * stride + field->offset);
  if (!has_target)
    return true;
  generator->next_address = MIN(address + roundup(size, ADDRESS_GAP) + ADDRESS_GAP, ADDRESS_END);

  char unnamed[INPUTS_NAME_SIZE], name[TARGET_NAME_SIZE];
  const struct parameter *parameter =
      &generator->kernel->signature->parameters[generator->position];
  snprintf(name, sizeof name, "buffer %zu" TARGET_NAME_LINK "%s", ++generator->target_count,
           inputs_name(parameter, generator->position, unnamed));
  const struct job_object target = {.kind = PARAMETER_BUFFER,
                                    .name = name,
                                    .element = layout->element,
                                    .size = size,
                                    .access = ACCESS_READ_WRITE,
                                    .address = address,
                                    .is_shared = true};
  const struct job_object *added = job_add_object(generator->job, &target, generator->error);
  const struct number_source holder = generator->numbers;
  generator->numbers.style = argument->target_style;
  generator->numbers.is_value = false;
  const bool is_filled = added && fill(generator, *added, layout);
  generator->numbers.style = holder.style;
  generator->numbers.is_value = holder.is_value;
  return is_filled;
}

// It takes a copy of the object, since adding another moves it. Its data stays where it is.
static bool fill(struct input_generator *generator, struct job_object object,
                 const struct layout *layout) {
  fill_numbers(generator, &object);
  VECTOR_FOR_EACH (field, &layout->fields) {
    if (field->kind != FIELD_POINTER)
      fill_member(generator, &object, layout->size, field);
  }
  VECTOR_FOR_EACH (field, &layout->fields) {
    if (field->kind == FIELD_POINTER && !fill_pointer(generator, &object, layout->size, field))
      return false;
  }
  return true;
}

static struct job_image image_for(const struct parameter *parameter, const struct input_plan *plan,
                                  size_t scale) {
  struct job_image image = {
      ORDER_RGBA, TYPE_FLOAT, {1, 1, 1}, image_coordinate_count(parameter->shape)};
  const size_t stretch = (size_t)ceil(pow((double)scale, 1.0 / image.extent_count));
  for (unsigned d = 0; d < image.extent_count; d++) {
    const size_t ids =
        d < plan->range.dimensions ? plan->range.global[d] + plan->range.offset[d] : 1;
    image.extent[d] = (ids + 1 + d) * stretch; // no two are equal
  }
  return image;
}

static size_t argument_bytes(const struct parameter *parameter, const struct input_plan *plan,
                             size_t scale) {
  if (parameter->kind == PARAMETER_IMAGE) {
    const struct job_image image = image_for(parameter, plan, scale);
    return image.extent[0] * image.extent[1] * image.extent[2] * PIXEL_BYTES;
  }
  return buffer_bytes(parameter->size, plan, scale);
}

bool inputs_calls(const struct native_facts *facts, const char *part) {
  for (size_t i = 0; facts && i < facts->operation_count; i++)
    if (strstr(facts->operations[i].name, part))
      return true;
  return false;
}

// Only the functions that a kernel calls tell what its images hold.
static void choose_format(const struct input_generator *generator,
                          const struct parameter *parameter, struct job_object *object) {
  const bool writes = parameter->access == ACCESS_WRITE;
  object->element = (struct element_type){SCALAR_F32, 1};
  if (inputs_calls(generator->kernel->facts, writes ? "write_imagei" : "read_imagei")) {
    object->image.type = TYPE_SIGNED_32;
    object->element.scalar = SCALAR_I32;
  } else if (inputs_calls(generator->kernel->facts, writes ? "write_imageui" : "read_imageui")) {
    object->image.type = TYPE_UNSIGNED_32;
    object->element.scalar = SCALAR_U32;
  }
}

static uint32_t make_sampler(struct input_generator *generator) {
  static const uint32_t samplers[] = {
      SAMPLER_NEAREST | SAMPLER_CLAMP_TO_EDGE, SAMPLER_NEAREST | SAMPLER_CLAMP,
      SAMPLER_LINEAR | SAMPLER_CLAMP_TO_EDGE, SAMPLER_LINEAR | SAMPLER_NORMALIZED | SAMPLER_REPEAT};
  return samplers[generator->numbers.style < STYLE_SIGNED
                      ? 0
                      : numbers_below(&generator->numbers, COUNT_OF(samplers))];
}

static void size_pipe(struct input_generator *generator, const struct parameter *parameter,
                      struct job_object *object) {
  const size_t seen =
      generator->kernel->facts
          ? generator->kernel->facts->packet_sizes[parameter->access == ACCESS_WRITE]
          : 0;
  const size_t packet_size = parameter->size ? parameter->size : seen ? seen : sizeof(uint32_t);
  if (!object->element.scalar)
    object->element = (struct element_type){SCALAR_U8, packet_size};
  object->capacity = object->size / (parameter->size ? parameter->size : UNKNOWN_ELEMENT_BYTES);
  const enum pipe_level ready = parameter->access == ACCESS_READ ? PIPE_FULL : PIPE_EMPTY;
  const enum pipe_level level =
      generator->numbers.plan->pipes == PIPE_READY ? ready : generator->numbers.plan->pipes;
  const size_t count = level == PIPE_EMPTY ? 0
                       : level == PIPE_FULL
                           ? object->capacity
                           : 1 + numbers_below(&generator->numbers, object->capacity - 1);
  object->size = count * element_size(object->element);
}

const char *inputs_name(const struct parameter *parameter, size_t position,
                        char unnamed[INPUTS_NAME_SIZE]) {
  snprintf(unnamed, INPUTS_NAME_SIZE, "argument %zu", position);
  return *parameter->name ? parameter->name : unnamed;
}

static bool add_argument(struct input_generator *generator) {
  const size_t position = generator->position;
  const struct parameter *parameter = &generator->kernel->signature->parameters[position];
  const struct input_plan *plan = generator->numbers.plan;
  const struct argument_plan *argument = &plan->arguments[position];
  const bool is_value = parameter->kind == PARAMETER_VALUE;
  char unnamed[INPUTS_NAME_SIZE];
  generator->numbers.style = argument->style;
  generator->numbers.is_value = is_value;
  generator->target_count = 0;
  struct job_object object = {
      .kind = parameter->kind,
      .name = inputs_name(parameter, position, unnamed),
      .element = parameter->element.scalar ? parameter->element : (struct element_type){0, 1},
      .size = is_value ? parameter->size : argument_bytes(parameter, plan, argument->scale),
      .access = ACCESS_READ_WRITE,
  };
  if (object.kind == PARAMETER_PIPE) {
    size_pipe(generator, parameter, &object);
  } else if (object.kind == PARAMETER_SAMPLER) {
    object.sampler = make_sampler(generator);
  } else if (object.kind == PARAMETER_IMAGE) {
    object.image = image_for(parameter, plan, argument->scale);
    choose_format(generator, parameter, &object);
  }
  const struct job_object *added = job_add_argument(generator->job, &object, generator->error);
  return added && (!added->data || fill(generator, *added, &generator->kernel->layouts[position]));
}

struct job *inputs_make(const struct derived_kernel *kernel, const struct input_plan *plan,
                        struct error *error) {
  struct job *job = job_create(NULL, error);
  struct input_generator generator = {
      kernel, {kernel->facts, plan, {plan->seed}}, job, error, .next_address = ADDRESS_START};
  bool made = job && job_add_launch(job, kernel->signature->name, plan->range, error);
  for (; made && generator.position < kernel->signature->parameter_count; generator.position++)
    made = add_argument(&generator);
  if (made)
    return job;
  job_destroy(job);
  return NULL;
}

static bool grow_argument(const struct parameter *parameter, const struct input_plan *plan,
                          size_t *scale, uint64_t offset) {
  const size_t limit = parameter->kind == PARAMETER_LOCAL ? LOCAL_LIMIT : BUFFER_LIMIT;
  // An access that is far off has the offset 0. So has one that is larger than the buffer.
  if (offset == 0 && argument_bytes(parameter, plan, *scale) > LARGEST_ACCESS)
    return false;
  for (size_t grown = *scale * GROWTH; argument_bytes(parameter, plan, grown) <= limit;
       grown *= GROWTH) {
    if (argument_bytes(parameter, plan, grown) > offset) {
      *scale = grown;
      return true;
    }
  }
  return false;
}

bool inputs_grow(const struct signature *signature, struct input_plan *plan, const char *object,
                 int64_t offset) {
  static const struct parameter target = {.kind = PARAMETER_BUFFER}; // of an unknown type
  const char *link = strstr(object, TARGET_NAME_LINK);
  const char *holder = link ? link + strlen(TARGET_NAME_LINK) : "";
  for (size_t i = 0; offset >= 0 && i < signature->parameter_count; i++) {
    const struct parameter *parameter = &signature->parameters[i];
    char unnamed[INPUTS_NAME_SIZE];
    const char *name = inputs_name(parameter, i, unnamed);
    if (parameter->kind != PARAMETER_VALUE && strcmp(object, name) == 0)
      return grow_argument(parameter, plan, &plan->arguments[i].scale, offset);
    if (strcmp(holder, name) == 0)
      return grow_argument(&target, plan, &plan->arguments[i].target_scale, offset);
  }
  return false;
}
