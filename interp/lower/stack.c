// SPV_INTEL_variable_length_array: arrays that a function allocates as it runs.
//
// Each allocating instruction has a private variable of a fixed size, and fills it from the end, so
// that an overrun of its first array leaves the variable. One counter for the whole call says how
// many bytes are in use; that is what OpSaveMemoryINTEL gives. Each instruction remembers the count
// at its oldest live array, and puts a new one as far from the end as the count has grown since.
#include "interp/lower/tables.h"

enum { ROOM = 64 * 1024 };

#define NO_ARRAY UINT64_MAX

void lower_begin_stack(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  struct inline_frame *frame = lowering->frame;
  frame->has_stack = spirv_has_capability(lowering->module, SpvCapabilityVariableLengthArrayINTEL);
  if (!frame->has_stack)
    return;
  frame->stack_slot = ir_slot(function, IR_64, NULL);
  ir_set(function, frame->stack_slot, ir_constant(function, IR_64, 0));
  SPIRV_FOR_EACH (instruction, lowering->module, frame->function->range) {
    if (instruction.opcode != SpvOpVariableLengthArrayINTEL)
      continue;
    const uint32_t oldest = ir_slot(function, IR_64, NULL);
    ir_set(function, oldest, ir_constant(function, IR_64, NO_ARRAY));
    lower_facts(lowering, instruction.result)->first_slot = oldest;
    VECTOR_PUSH(function->scratch, &frame->array_slots, oldest);
  }
}

static void run_exhausted(const struct call *call) {
  worker_fail(call->batch->worker,
              "%s:%u: the variable-length arrays of a function pass the limit of %d bytes",
              call->place->file, call->place->line, ROOM);
}

static void require_room(struct ir_function *function, struct ir_value *fits) {
  static const struct ir_call exhausted = {"stack_exhausted", run_exhausted};
  struct ir_block *failure = ir_block(function), *rest = ir_block(function);
  ir_branch(function, fits, rest, failure);
  ir_insert_at_end(function, failure);
  ir_call(function, &exhausted, IR_VOID, NULL, 0);
  ir_add(function, IR_RETURN, IR_VOID, NULL, 0);
  ir_insert_at_end(function, rest);
}

static void run_neighbours(const struct call *call) {
  findings_add_notice(call->batch->worker->run->launch->findings, NOTICE_NOT_CHECKED,
                      "whether an access runs from one into another of the objects that a loop in "
                      "'%s' allocates",
                      call->place->function);
}

// The variable starts a new life only if it holds no older array.
static struct ir_value *room_for_arrays(struct lowering *lowering, struct ir_value *is_empty) {
  struct ir_function *function = lowering->function;
  static const struct ir_call neighbours = {"stack_neighbours", run_neighbours};
  struct ir_block *renewal = ir_block(function), *addition = ir_block(function);
  struct ir_block *rest = ir_block(function);
  ir_branch(function, is_empty, renewal, addition);
  ir_insert_at_end(function, addition);
  ir_call(function, &neighbours, IR_VOID, NULL, 0);
  ir_jump(function, rest);
  ir_insert_at_end(function, renewal);
  struct ir_value *room = lower_new_variable(lowering, lowering->instruction.result, ROOM);
  ir_jump(function, rest);
  ir_insert_at_end(function, rest);
  return room;
}

static uint64_t alignment_of_array(const struct lowering *lowering, spirv_id element) {
  const struct spirv_decoration *given =
      spirv_decoration(lowering->module, lowering->instruction.result, SpvDecorationAlignment);
  const uint32_t natural = spirv_layout_of(lowering->module, element).alignment;
  return given && given->operands[0] > natural ? given->operands[0] : natural;
}

static void lower_array(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  const spirv_id element = lower_pointee(lowering, lowering->instruction.type);
  const uint64_t size = lower_size_of(lowering, element);
  const uint64_t alignment = alignment_of_array(lowering, element);
  const uint32_t used_slot = lowering->frame->stack_slot;
  const uint32_t oldest_slot = lower_facts(lowering, lowering->instruction.result)->first_slot;

  struct ir_value *length = lower_integer(lowering, 0, 64, false);
  struct ir_value *used = ir_get(function, used_slot);
  struct ir_value *oldest = ir_binary(function, IR_UMIN, ir_get(function, oldest_slot), used);
  struct ir_value *taken = ir_binary(function, IR_SUB, used, oldest);
  struct ir_value *end =
      ir_binary(function, IR_ADD, taken, ir_with(function, IR_MUL, length, size));
  end = ir_with(function, IR_AND, ir_with(function, IR_ADD, end, alignment - 1), -alignment);
  ir_set(function, oldest_slot, oldest);
  ir_set(function, used_slot, ir_binary(function, IR_ADD, oldest, end));

  // The length is tested too, since its product may have wrapped.
  require_room(function,
               ir_with(function, IR_ULE, ir_binary(function, IR_UMAX, end, length), ROOM));
  struct ir_value *room = room_for_arrays(lowering, ir_with(function, IR_EQ, taken, 0));
  struct ir_value *start = ir_binary(function, IR_SUB, ir_constant(function, IR_64, ROOM), end);
  lower_define_scalar(lowering, ir_binary(function, IR_OFFSET, room, start));
}

static void lower_restore(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  struct ir_value *used = lower_scalar(lowering, 0);
  ir_set(function, lowering->frame->stack_slot, used);
  VECTOR_FOR_EACH (slot, &lowering->frame->array_slots) {
    struct ir_value *oldest = ir_get(function, *slot);
    ir_set(function, *slot,
           ir_ternary(function, IR_SELECT, ir_binary(function, IR_ULT, oldest, used), oldest,
                      ir_constant(function, IR_64, NO_ARRAY)));
  }
}

bool lower_stack(struct lowering *lowering) {
  if (!lowering->frame || !lowering->frame->has_stack)
    return false;
  switch (lowering->instruction.opcode) {
  case SpvOpVariableLengthArrayINTEL: lower_array(lowering); break;
  case SpvOpSaveMemoryINTEL:
    lower_define_scalar(lowering, ir_get(lowering->function, lowering->frame->stack_slot));
    break;
  case SpvOpRestoreMemoryINTEL: lower_restore(lowering); break;
  default: return false;
  }
  return true;
}
