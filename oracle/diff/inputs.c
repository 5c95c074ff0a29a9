#include "oracle/diff/inputs.h"

#include "base/random.h"
#include "runtime/image.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_ELEMENTS = 8, UNKNOWN_ELEMENT_BYTES = 16, PIXEL_BYTES = 16 };

// The host API's numbers.
enum {
  ORDER_RGBA = 0x10B5,
  TYPE_SIGNED_32 = 0x10D9,
  TYPE_UNSIGNED_32 = 0x10DC,
  TYPE_FLOAT = 0x10DE
};

struct maker {
  const struct native_facts *facts;
  const struct input_plan *plan;
  struct random random;
  enum value_style style;
  bool is_value; // and no buffer
};

static uint64_t below(struct maker *maker, uint64_t bound) {
  return random_below(&maker->random, bound);
}

static int64_t with_any_sign(struct maker *maker, int64_t magnitude) {
  return below(maker, 2) ? -magnitude : magnitude;
}

static uint64_t edge_integer(struct maker *maker, unsigned bits) {
  if (maker->is_value && !below(maker, 3)) // a value gets far fewer tries than a buffer
    return 0;
  const uint64_t sign = (uint64_t)1 << (bits - 1), power = (uint64_t)1 << below(maker, bits);
  const uint64_t edges[] = {0,        1,        -1,   2,     sign,      sign - 1,
                            sign + 1, bits - 1, bits, power, power - 1, -power};
  return edges[below(maker, COUNT_OF(edges))];
}

static uint64_t make_integer(struct maker *maker, unsigned bits, size_t index) {
  const size_t constants = maker->facts ? maker->facts->integer_count : 0;
  switch (maker->style) {
  case STYLE_IOTA: return maker->is_value ? maker->plan->range.local[0] : index;
  case STYLE_SIZE: return maker->plan->range.global[0];
  case STYLE_PAST_SIZE: return maker->plan->range.global[0] + 1 + below(maker, 7);
  case STYLE_ONE: return maker->is_value;
  case STYLE_SIGNED: return with_any_sign(maker, 1 + (int64_t)below(maker, 9));
  case STYLE_MEDIUM: return with_any_sign(maker, 1 + (int64_t)below(maker, 4096));
  case STYLE_CONSTANTS:
    if (!constants)
      return below(maker, 3);
    return (uint64_t)maker->facts->integers[below(maker, constants)] +
           (below(maker, 2) ? 0 : with_any_sign(maker, 1));
  case STYLE_EDGES: return edge_integer(maker, bits);
  case STYLE_BITS: return random_next(&maker->random);
  default: return 2 + below(maker, 6);
  }
}

static double edge_real(struct maker *maker) {
  // Among them the ties and limits of half, float and the integers.
  static const double edges[] = {0,      0.5,       1,       1.5,       2.5,          INFINITY,
                                 NAN,    0x1p-24,   0x1p-25, 0x1.002p0, 0x1.006p0,    65504,
                                 65520,  0x1p-149,  FLT_MIN, FLT_MAX,   0x1.000001p0, 0x1p31,
                                 0x1p32, 0x1p-1074, DBL_MAX, 255.5};
  if (!below(maker, 6)) // it is what tells predicates apart
    return NAN;
  return edges[below(maker, COUNT_OF(edges))] * (double)with_any_sign(maker, 1);
}

// Most have a fraction that no narrower type can hold, so that rounding shows.
static double make_real(struct maker *maker, size_t index) {
  const size_t constants = maker->facts ? maker->facts->real_count : 0;
  if (maker->style == STYLE_EDGES)
    return edge_real(maker);
  if (maker->style == STYLE_CONSTANTS && constants && below(maker, 4))
    return maker->facts->reals[below(maker, constants)];
  const double whole = (double)(int64_t)make_integer(maker, 32, index);
  if (maker->style == STYLE_IOTA || maker->style == STYLE_ONE || !below(maker, 4))
    return whole;
  return whole - copysign(ldexp((double)(random_next(&maker->random) >> 11), -53), whole);
}

// Just off a tie between two halves. Rounded to a float first, it would become that tie.
static double near_tie(struct maker *maker) {
  const double tie = ldexp((double)(2049 + 2 * below(maker, 1024)), -11);
  return nextafter(tie, below(maker, 2) ? 0 : INFINITY) * (double)with_any_sign(maker, 1);
}

static bool wants_near_tie(struct maker *maker, enum scalar_type type) {
  return type == SCALAR_F64 && (maker->style == STYLE_SIGNED || maker->style == STYLE_EDGES) &&
         !below(maker, 4);
}

// A long buffer repeats itself, so that the command that replays it stays short.
static void fill(struct maker *maker, struct job_object *object, size_t position) {
  static const size_t periods[] = {37, 31, 29, 23, 19};
  const bool has_words = !object->element.scalar && object->size % sizeof(uint32_t) == 0;
  // A struct is filled with words. If it may hold sizes, one mild style keeps those small.
  const bool is_wide = maker->style == STYLE_IOTA && object->size % sizeof(uint64_t) == 0;
  const enum scalar_type type = !has_words ? job_object_scalar(object)
                                : is_wide  ? SCALAR_I64
                                           : SCALAR_I32;
  const size_t size = scalar_size(type), period = periods[position % COUNT_OF(periods)];
  const size_t count = has_words ? object->size / size : job_object_scalar_count(object);
  for (size_t i = 0; i < count; i++) {
    uint8_t *at = has_words ? object->data + i * size : job_object_scalar_at(object, i);
    if (i >= period && maker->style != STYLE_IOTA)
      memcpy(at, has_words ? at - period * size : job_object_scalar_at(object, i - period), size);
    else if (wants_near_tie(maker, type))
      scalar_store_float(type, near_tie(maker), at);
    else if (scalar_is_float(type) && maker->style != STYLE_BITS)
      scalar_store_float(type, make_real(maker, i), at);
    else
      scalar_store(type, make_integer(maker, 8 * size, i), at);
  }
}

static size_t work_items(const struct range *range) {
  size_t count = 1;
  for (unsigned d = 0; d < range->dimensions; d++)
    count *= range->global[d] + range->offset[d];
  return count;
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

size_t inputs_bytes(const struct parameter *parameter, const struct input_plan *plan,
                    size_t scale) {
  if (parameter->kind == PARAMETER_IMAGE) {
    const struct job_image image = image_for(parameter, plan, scale);
    return image.extent[0] * image.extent[1] * image.extent[2] * PIXEL_BYTES;
  }
  const size_t items = work_items(&plan->range);
  return (items < LEAST_ELEMENTS ? LEAST_ELEMENTS : items) * scale *
         (parameter->size ? parameter->size : UNKNOWN_ELEMENT_BYTES);
}

static bool uses_builtin(const struct maker *maker, const char *name) {
  for (size_t i = 0; maker->facts && i < maker->facts->operation_count; i++)
    if (strcmp(maker->facts->operations[i].name, name) == 0)
      return true;
  return false;
}

// Only the functions that a kernel calls tell what its images hold.
static void choose_format(const struct maker *maker, const struct parameter *parameter,
                          struct job_object *object) {
  const bool writes = parameter->access == ACCESS_WRITE;
  object->element = (struct element_type){SCALAR_F32, 1};
  if (uses_builtin(maker, writes ? "write_imagei" : "read_imagei")) {
    object->image.type = TYPE_SIGNED_32;
    object->element.scalar = SCALAR_I32;
  } else if (uses_builtin(maker, writes ? "write_imageui" : "read_imageui")) {
    object->image.type = TYPE_UNSIGNED_32;
    object->element.scalar = SCALAR_U32;
  }
}

static uint32_t make_sampler(struct maker *maker) {
  static const uint32_t samplers[] = {
      SAMPLER_NEAREST | SAMPLER_CLAMP_TO_EDGE, SAMPLER_NEAREST | SAMPLER_CLAMP,
      SAMPLER_LINEAR | SAMPLER_CLAMP_TO_EDGE, SAMPLER_LINEAR | SAMPLER_NORMALIZED | SAMPLER_REPEAT};
  return samplers[maker->style < STYLE_SIGNED ? 0 : below(maker, COUNT_OF(samplers))];
}

static void size_pipe(struct maker *maker, const struct parameter *parameter,
                      struct job_object *object) {
  const size_t seen =
      maker->facts ? maker->facts->packet_sizes[parameter->access == ACCESS_WRITE] : 0;
  const size_t packet_size = parameter->size ? parameter->size : seen ? seen : sizeof(uint32_t);
  if (!object->element.scalar)
    object->element = (struct element_type){SCALAR_U8, packet_size};
  object->capacity = object->size / (parameter->size ? parameter->size : UNKNOWN_ELEMENT_BYTES);
  const enum pipe_level ready = parameter->access == ACCESS_READ ? PIPE_FULL : PIPE_EMPTY;
  const enum pipe_level level = maker->plan->pipes == PIPE_READY ? ready : maker->plan->pipes;
  const size_t count = level == PIPE_EMPTY  ? 0
                       : level == PIPE_FULL ? object->capacity
                                            : 1 + below(maker, object->capacity - 1);
  object->size = count * element_size(object->element);
}

const char *inputs_name(const struct parameter *parameter, size_t position,
                        char unnamed[INPUTS_NAME_SIZE]) {
  snprintf(unnamed, INPUTS_NAME_SIZE, "argument %zu", position);
  return *parameter->name ? parameter->name : unnamed;
}

static bool add_argument(struct maker *maker, struct job *job, const struct parameter *parameter,
                         size_t position, struct error *error) {
  const struct argument_plan *plan = &maker->plan->arguments[position];
  char unnamed[INPUTS_NAME_SIZE];
  maker->style = plan->style;
  maker->is_value = parameter->kind == PARAMETER_VALUE;
  struct job_object object = {
      .kind = parameter->kind,
      .name = inputs_name(parameter, position, unnamed),
      .element = parameter->element.scalar ? parameter->element : (struct element_type){0, 1},
      .size = maker->is_value ? parameter->size : inputs_bytes(parameter, maker->plan, plan->scale),
      .access = ACCESS_READ_WRITE,
  };
  if (object.kind == PARAMETER_PIPE) {
    size_pipe(maker, parameter, &object);
  } else if (object.kind == PARAMETER_SAMPLER) {
    object.sampler = make_sampler(maker);
  } else if (object.kind == PARAMETER_IMAGE) {
    object.image = image_for(parameter, maker->plan, plan->scale);
    choose_format(maker, parameter, &object);
  }
  struct job_object *added = job_add_argument(job, &object, error);
  if (added && added->data)
    fill(maker, added, position);
  return added != NULL;
}

struct job *inputs_make(const struct signature *signature, const struct native_facts *facts,
                        const struct input_plan *plan, struct error *error) {
  struct maker maker = {facts, plan, {plan->seed}};
  struct job *job = job_create(NULL, error);
  bool made = job && job_add_launch(job, signature->name, plan->range, error);
  for (size_t i = 0; made && i < signature->parameter_count; i++)
    made = add_argument(&maker, job, &signature->parameters[i], i, error);
  if (made)
    return job;
  job_destroy(job);
  return NULL;
}
