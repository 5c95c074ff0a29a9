// One op for each value of the IR.
#include "interp/emit/emit.h"

static const struct operand *list_operands(struct emitter *emitter, const struct ir_value *value) {
  struct operand *operands =
      ARENA_ARRAY(emitter->function->arena, struct operand, value->operand_count);
  for (size_t index = 0; index < value->operand_count; index++)
    operands[index] = emit_operand(emitter, ir_operand(value, index));
  return operands;
}

static struct op arithmetic_op(struct emitter *emitter, const struct ir_value *value) {
  uint32_t offsets[3] = {0};
  unsigned rows = 0;
  for (size_t index = 0; index < value->operand_count; index++) {
    const struct operand operand = emit_operand(emitter, ir_operand(value, index));
    offsets[index] = operand.offset;
    rows |= (unsigned)!operand.is_uniform << index;
  }
  const bool is_wide = ir_operand(value, 0)->type == IR_64;
  handler *run = (*emitter->handlers.arithmetic)[value->op][value->type == IR_64][is_wide][rows];
  if (!run)
    arena_fail(emitter->function->arena, "%s:%u: %s has operands of the wrong type",
               value->place->file, value->place->line, ir_op_name(value->op));
  return (struct op){run, 0, offsets[0], offsets[1], offsets[2]};
}

static const struct memory_op *describe_access(struct emitter *emitter,
                                               const struct ir_value *value) {
  const struct ir_access *access = value->access;
  const struct ir_value *shape = ir_operand(value, IR_INDEX_SHAPE);
  const uint32_t *offsets = emitter->registers.offsets;
  const bool is_read = value->op == IR_READ;
  const size_t count = is_read ? access->count : value->operand_count - IR_ADDRESS_COUNT;
  struct memory_op *memory =
      arena_allocate(emitter->function->arena, 1, sizeof *memory + count * sizeof(struct operand));
  *memory = (struct memory_op){
      .root = offsets[ir_operand(value, IR_ROOT)->id],
      .offset = offsets[ir_operand(value, IR_OFFSET_BYTES)->id],
      .bias = offsets[ir_operand(value, IR_BIAS)->id],
      .size = (uint32_t)access->size * access->count,
      .count = access->count,
      .alignment_mask = access->alignment ? access->alignment - 1U : 0,
      .space_bit = (uint8_t)(1U << access->space),
      .result = emit_operand(emitter, value),
      .access = access,
      .place = value->place,
  };
  if (shape->op == IR_SHAPE) {
    memory->shape = offsets[shape->id];
    memory->index = emit_operand(emitter, ir_operand(value, IR_INDEX));
    memory->kind = (enum ir_index)(shape->constant >> 32);
    memory->scale = (uint32_t)shape->constant;
    const bool is_signed = memory->kind == IR_INDEX_SIGNED_32;
    memory->lowest = (is_signed ? INT32_MIN : 0) * (int64_t)memory->scale;
    memory->highest = (is_signed ? (int64_t)INT32_MAX : (int64_t)UINT32_MAX) * memory->scale;
  }
  const struct operand unused = {emitter->registers.spare[registers_class(value)]};
  for (size_t index = 0; index < count; index++)
    memory->values[index] =
        is_read ? unused : emit_operand(emitter, ir_operand(value, IR_ADDRESS_COUNT + index));
  for (; is_read && value->detail == access; value = value->next)
    memory->values[value->constant] = emit_operand(emitter, value);
  return memory;
}

static struct op memory_op(struct emitter *emitter, const struct ir_value *value) {
  const struct read_handlers *read = emitter->handlers.read;
  const struct write_handlers *write = emitter->handlers.write;
  const struct memory_op *memory = describe_access(emitter, value);
  const int size = __builtin_ctz(value->access->size);
  handler *run = write->update;
  if (value->op == IR_WRITE)
    run = (!memory->index.size ? write->shared
           : memory->count > 1 ? write->shaped
                               : write->scalar)[size];
  else if (value->op == IR_READ)
    run = (memory->index.size  ? (memory->count > 1 ? read->shaped : read->scalar)
           : value->is_varying ? read->shared
                               : read->uniform)[size];
  else
    emitter->code->cannot_be_packed |= value->access->space == SPACE_LOCAL; // it would be slower
  return (struct op){run, .memory = memory};
}

static struct op call_op(struct emitter *emitter, const struct ir_value *value) {
  const bool is_map = value->op == IR_MAP;
  struct call_op *call = ARENA_NEW(emitter->function->arena, struct call_op);
  *call = (struct call_op){is_map ? NULL : value->call,
                           is_map ? value->map : NULL,
                           {NULL, is_map ? NULL : value->call->data, value->place,
                            list_operands(emitter, value), value->operand_count,
                            emit_operand(emitter, value)}};
  const struct service_handlers *service = emitter->handlers.service;
  if (is_map)
    return (struct op){service->map, .call = call};
  return (struct op){value->call->pauses ? service->pause : service->call, .call = call};
}

static struct op meet_op(struct emitter *emitter, const struct ir_value *value) {
  struct arena *arena = emitter->function->arena;
  const struct ir_collective *collective = value->collective;
  VECTOR(uint32_t) records = {0};
  for (const struct ir_loop *loop = value->block->loop; loop; loop = loop->parent)
    if (!loop->last->is_merged_latch)
      VECTOR_PUSH(arena, &records, emit_loop_record(emitter, loop));
  struct meet_op *meet = ARENA_NEW(arena, struct meet_op);
  *meet = (struct meet_op){collective,
                           {NULL, collective->data, value->place, list_operands(emitter, value),
                            value->operand_count, emit_operand(emitter, value)},
                           records.items,
                           records.count};
  meet->compares_arguments = collective->is_barrier && collective->half == BARRIER_UNSPLIT &&
                             (ir_operand(value, BARRIER_SCOPE)->op != IR_CONSTANT ||
                              ir_operand(value, BARRIER_SEMANTICS)->op != IR_CONSTANT);
  emitter->code->uses_work_group = true;
  emitter->code->uses_sub_groups |= collective->scope == SCOPE_SUB_GROUP;
  emitter->code->cannot_be_packed |= collective->run || collective->scope == SCOPE_SUB_GROUP ||
                                     collective->half != BARRIER_UNSPLIT;
  emitter->code->uses_active_lanes |= collective->active_only;
  return (struct op){emitter->handlers.service->meet, .meet = meet};
}

static struct op op_for(struct emitter *emitter, const struct ir_value *value) {
  const struct service_handlers *service = emitter->handlers.service;
  switch (value->op) {
  case IR_INPUT: return (struct op){service->input, .a = (uint32_t)value->constant};
  case IR_LANE: return (struct op){service->lane};
  case IR_FENCE: return (struct op){service->fence};
  case IR_RESULT:
    return (struct op){service->result[value->type == IR_64], .a = (uint32_t)value->constant};
  case IR_SHAPE: {
    const struct operand index = emit_operand(emitter, ir_operand(value, 0));
    return (struct op){service->shape, .a = index.offset, .b = index.size,
                       .c = (uint32_t)value->constant};
  }
  case IR_READ:
  case IR_WRITE:
  case IR_UPDATE: return memory_op(emitter, value);
  case IR_MAP:
  case IR_CALL: return call_op(emitter, value);
  case IR_MEET: return meet_op(emitter, value);
  default: return arithmetic_op(emitter, value);
  }
}

static void describe_components(struct emitter *emitter, const struct ir_value *read,
                                struct step *step) {
  struct step_result *components =
      ARENA_ARRAY(emitter->function->arena, struct step_result, read->access->count);
  for (const struct ir_value *value = read; value->detail == read->detail; value = value->next)
    components[value->constant] = emit_result(emitter, value);
  step->components = components;
}

static struct step step_for(struct emitter *emitter, const struct ir_value *value) {
  struct step step = {STEP_OTHER, (uint8_t)value->op, .result = emit_result(emitter, value)};
  switch (value->op) {
  case IR_INPUT: step.kind = STEP_INPUT; break;
  case IR_SHAPE: step.kind = STEP_SHAPE; break;
  case IR_KEEP:
  case IR_SPREAD: step.kind = STEP_MOVE; break;
  case IR_READ: step.kind = STEP_READ; break;
  case IR_WRITE: step.kind = STEP_WRITE; break;
  default: step.kind = ir_is_arithmetic(value->op) ? STEP_ARITHMETIC : STEP_OTHER;
  }
  if (step.kind == STEP_READ)
    describe_components(emitter, value, &step);
  if (step.kind == STEP_READ || step.kind == STEP_WRITE)
    step.stride = emitter->strides[ir_operand(value, IR_INDEX)->id];
  else
    for (size_t index = 0; index < value->operand_count && index < COUNT_OF(step.operands); index++)
      step.operands[index] = emit_operand(emitter, ir_operand(value, index));
  return step;
}

void emit_value(struct emitter *emitter, const struct ir_value *value) {
  if (value->op == IR_PHI || ir_continues_read(value))
    return;
  emitter->code->communicates |= value->op == IR_UPDATE || value->op == IR_FENCE ||
                                 (value->op == IR_CALL && value->call->polls);
  struct op op = op_for(emitter, value);
  op.result = emitter->registers.offsets[value->id];
  emitter->position = emitter->registers.positions[value->id];
  emit_op(emitter, op, step_for(emitter, value));
}
