// printf. The call's operands are the format and then every component of every argument.
#include "runtime/library/print.h"

#include "interp/builtins/rules.h"

#include <stdlib.h>

struct argument_type {
  uint32_t element_size, count;
  bool is_float, is_pointer;
};

struct print_types {
  const struct argument_type *items;
  size_t count;
};

// False after a finding.
static bool gather(const struct call *call, uint32_t lane, const char *format,
                   struct print_argument *arguments) {
  const struct print_types *types = call->data;
  const struct operand *operand = call->operands + 1;
  for (size_t i = 0; i < types->count; i++) {
    const struct argument_type type = types->items[i];
    struct print_argument *argument = &arguments[i];
    *argument = (struct print_argument){type.element_size, type.count, type.is_float};
    for (uint32_t k = 0; k < type.count; k++)
      argument->elements[k] = operand_get(call->batch, *operand++, lane);
    if (!type.is_pointer)
      continue;
    const uint64_t pointer = argument->elements[0];
    argument->elements[0] = worker_address_of(call->batch->worker, pointer);
    if (pointer && print_takes_string(format, i)) {
      argument->string = batch_string(call->batch, lane, call->place, pointer);
      if (!argument->string)
        return false;
    }
  }
  return true;
}

static void check_usage(const struct call *call, uint32_t lane, const char *format,
                        const struct print_argument *arguments, size_t count) {
  struct text fault = {0};
  if (print_find_undefined(format, arguments, count, &fault))
    batch_report(call->batch, lane, call->place, FINDING_INVALID_ARGUMENT, NULL, "%s",
                 text_string(&fault));
  text_free(&fault);
}

static int print_lane(const struct call *call, uint32_t lane, struct print_argument *arguments) {
  struct batch *batch = call->batch;
  const size_t count = ((const struct print_types *)call->data)->count;
  const char *format =
      batch_string(batch, lane, call->place, operand_get(batch, call->operands[0], lane));
  if (!format || !gather(call, lane, format, arguments))
    return -1;
  const enum print_result result = print_buffer_add(
      batch->worker->run->launch->prints, batch_work_item(batch, lane), format, arguments, count);
  if (result == PRINT_MALFORMED)
    batch_report(batch, lane, call->place, FINDING_INVALID_ACCESS, NULL,
                 "the format of printf is malformed or does not fit its arguments");
  else if (batch->worker->run->launch->settings.checks & CHECK_USAGE)
    check_usage(call, lane, format, arguments, count);
  return result == PRINT_DONE ? 0 : -1;
}

static void run_print(const struct call *call) {
  const struct print_types *types = call->data;
  struct print_argument *arguments = malloc((types->count + 1) * sizeof *arguments);
  if (!arguments) {
    worker_fail(call->batch->worker, "out of memory for the arguments of printf");
    return;
  }
  LANES_FOR_EACH (lane, &call->batch->active)
    operand_set(call->batch, call->result, lane, (uint32_t)print_lane(call, lane, arguments));
  free(arguments);
}

static struct argument_type describe(const struct expansion *expansion, size_t index) {
  const struct spirv_module *module = expansion->lowering->module;
  const struct argument_type type = {
      (operand_bits(expansion, index) + 7) / 8, operand_scalars(expansion, index).count,
      operand_is_float(expansion, index),
      spirv_opcode_of(module, operand_type(expansion, index)) == SpvOpTypePointer};
  if (type.count > COUNT_OF((struct print_argument){0}.elements))
    lower_refuse(expansion->lowering, "printf takes vectors of at most 16 components");
  return type;
}

static void print(const struct expansion *expansion) {
  struct arena *arena = expansion->function->arena;
  VECTOR(struct ir_value *) operands = {0};
  VECTOR(struct argument_type) items = {0};
  VECTOR_PUSH(arena, &operands, operand_pointer(expansion, 0));
  for (size_t index = 1; index < operand_count(expansion); index++) {
    VECTOR_PUSH(arena, &items, describe(expansion, index));
    const struct scalars components = operand_scalars(expansion, index);
    for (uint32_t i = 0; i < components.count; i++)
      VECTOR_PUSH(arena, &operands, components.items[i]);
  }
  const struct print_types types = {items.items, items.count};
  const struct ir_call call = {"printf", run_print, expansion_keep(expansion, &types, sizeof types),
                               .observes = true};
  lower_define_scalar(expansion->lowering,
                      ir_call(expansion->function, expansion_keep(expansion, &call, sizeof call),
                              IR_32, operands.items, operands.count));
}

const struct rule print_rules[] = {{STD(Printf), .whole = print}, {0}};
