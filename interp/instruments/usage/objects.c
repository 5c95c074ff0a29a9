// Images, samplers and pipes that do not suit their use.
#include "interp/instruments/usage/usage.h"

#include "runtime/bits.h"
#include "runtime/library/image.h"

static size_t index_of(const struct run *run, const struct argument *argument) {
  return (size_t)(argument - run->launch->arguments);
}

static const char *name_of(const struct run *run, const struct argument *argument) {
  const char *name = launch_argument_name(run->launch, run->signature, index_of(run, argument));
  return name ? name : "?";
}

static bool has_finite_coordinates(const struct image *image, const struct image_place *pixel) {
  for (unsigned i = 0; i < image_coordinate_count(image->shape); i++)
    if (!isfinite(bits_as_float(pixel->coordinates[i])))
      return false;
  return true;
}

// NULL if the read is defined.
static const char *sampling_fault(const struct image *image, const struct image_place *pixel) {
  const uint32_t address = pixel->sampler & SAMPLER_ADDRESS_MASK;
  const bool repeats = address == SAMPLER_REPEAT || address == SAMPLER_MIRRORED_REPEAT;
  const bool is_linear = pixel->sampler & SAMPLER_LINEAR;
  const bool is_normalized = pixel->sampler & SAMPLER_NORMALIZED;
  const bool at_integers = pixel->method == IMAGE_SAMPLES_INTEGERS;
  if (is_linear && image_format_kind(image->format) != TEXEL_REAL)
    return "an image of integers is read with CLK_FILTER_LINEAR";
  if (at_integers && is_linear)
    return "integer coordinates are used with CLK_FILTER_LINEAR";
  if (at_integers && is_normalized)
    return "integer coordinates are used with CLK_NORMALIZED_COORDS_TRUE";
  if (repeats && !is_normalized)
    return "a sampler that repeats is used without CLK_NORMALIZED_COORDS_TRUE";
  if (!at_integers && !has_finite_coordinates(image, pixel))
    return "a coordinate is a NaN or an infinity";
  return NULL;
}

void usage_check_sampler(const struct accessor *by, const struct argument *argument,
                         const struct image_place *pixel, const union texel *written) {
  if (!pixel || written || pixel->method == IMAGE_READS)
    return;
  const char *fault = sampling_fault(argument->image, pixel);
  if (fault)
    batch_report(by->batch, by->lane, by->place, FINDING_INVALID_ARGUMENT,
                 name_of(by->batch->worker->run, argument), "%s", fault);
}

static const struct argument *argument_of(const struct call *call, uint32_t lane,
                                          enum parameter_kind kind) {
  return worker_argument(call->batch->worker, operand_get(call->batch, call->operands[0], lane),
                         kind);
}

// Floats for integers, and the reverse, are reported without this check.
static void judge_sign(const struct call *call) {
  const enum texel_kind used = *(const enum texel_kind *)call->data;
  const struct argument *sound = NULL;
  LANES_FOR_EACH (lane, &call->batch->active) {
    const struct argument *argument = argument_of(call, lane, PARAMETER_IMAGE);
    if (!argument || argument == sound)
      continue;
    const enum texel_kind held = image_format_kind(argument->image->format);
    if (held == used || held == TEXEL_REAL)
      sound = argument;
    else
      batch_report(call->batch, lane, call->place, FINDING_INVALID_ARGUMENT,
                   name_of(call->batch->worker->run, argument),
                   "an image of %s integers is used as one of %s integers",
                   held == TEXEL_SIGNED ? "signed" : "unsigned",
                   held == TEXEL_SIGNED ? "unsigned" : "signed");
  }
}

static void check_sign(struct lowering *lowering, size_t mask_index) {
  const uint32_t mask = spirv_operand_or(lowering->instruction, mask_index, 0);
  const enum texel_kind used =
      mask & SpvImageOperandsSignExtendMask ? TEXEL_SIGNED : TEXEL_UNSIGNED;
  if (mask & (SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask))
    instrument_add_call(lowering->function, "usage.sign", judge_sign, &used, sizeof used, IR_VOID,
                        lower_operand(lowering, 0).items, 1);
}

static bool is_same_object(const struct argument *a, const struct argument *b) {
  if (a->kind != b->kind)
    return false;
  if (a->kind == PARAMETER_PIPE)
    return a->pipe == b->pipe;
  return a->image->buffer->data == b->image->buffer->data && a->image->shape == b->image->shape &&
         a->image->format.order == b->image->format.order &&
         a->image->format.type == b->image->format.type;
}

// The same object, passed with another access qualifier; or NULL.
static const struct argument *other_use(const struct run *run, const struct argument *argument) {
  const struct parameter *parameters = run->signature->parameters;
  const enum access access = parameters[index_of(run, argument)].access;
  for (size_t i = 0; i < run->launch->argument_count; i++)
    if (parameters[i].access != access && is_same_object(argument, &run->launch->arguments[i]))
      return &run->launch->arguments[i];
  return NULL;
}

static void judge_written(const struct call *call) {
  const enum parameter_kind kind = *(const enum parameter_kind *)call->data;
  const struct run *run = call->batch->worker->run;
  const struct parameter *parameters = run->signature->parameters;
  const struct argument *sound = NULL;
  LANES_FOR_EACH (lane, &call->batch->active) {
    const struct argument *argument = argument_of(call, lane, kind);
    if (!argument || argument == sound)
      continue;
    const struct argument *other = other_use(run, argument);
    if (!other)
      sound = argument;
    else
      batch_report(call->batch, lane, call->place, FINDING_INVALID_ARGUMENT, name_of(run, argument),
                   "one %s is passed both to be written, as '%s', and with another access, as '%s'",
                   kind == PARAMETER_PIPE ? "pipe" : "image",
                   parameters[index_of(run, argument)].name, parameters[index_of(run, other)].name);
  }
}

static void check_written(struct lowering *lowering, size_t index, enum parameter_kind kind) {
  instrument_add_call(lowering->function, "usage.written", judge_written, &kind, sizeof kind,
                      IR_VOID, lower_operand(lowering, index).items, 1);
}

void usage_check_object(struct lowering *lowering) {
  enum { OBJECT = 0, OBJECT_AFTER_SCOPE = 1, READ_MASK = 2, WRITE_MASK = 3 };
  switch (lowering->instruction.opcode) {
  case SpvOpImageRead:
  case SpvOpImageSampleExplicitLod: check_sign(lowering, READ_MASK); break;
  case SpvOpImageWrite:
    check_sign(lowering, WRITE_MASK);
    check_written(lowering, OBJECT, PARAMETER_IMAGE);
    break;
  case SpvOpWritePipe:
  case SpvOpWritePipeBlockingINTEL:
  case SpvOpReserveWritePipePackets: check_written(lowering, OBJECT, PARAMETER_PIPE); break;
  case SpvOpGroupReserveWritePipePackets:
    check_written(lowering, OBJECT_AFTER_SCOPE, PARAMETER_PIPE);
    break;
  default: break;
  }
}
