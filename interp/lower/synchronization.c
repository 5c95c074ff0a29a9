// Barriers, fences and atomics.
#include "interp/lower/tables.h"

static const struct atomic_rule {
  SpvOp opcode;
  enum ir_atomic kind;
  uint8_t value;   // which operand holds it, or 0
  int8_t constant; // the value if there is no such operand
} ATOMICS[] = {
    {SpvOpAtomicLoad, IR_ATOMIC_LOAD},
    {SpvOpAtomicStore, IR_ATOMIC_STORE, 3},
    {SpvOpAtomicExchange, IR_ATOMIC_EXCHANGE, 3},
    {SpvOpAtomicCompareExchange, IR_ATOMIC_COMPARE_EXCHANGE, 4},
    {SpvOpAtomicCompareExchangeWeak, IR_ATOMIC_COMPARE_EXCHANGE, 4},
    {SpvOpAtomicIIncrement, IR_ATOMIC_ADD, 0, 1},
    {SpvOpAtomicIDecrement, IR_ATOMIC_ADD, 0, -1},
    {SpvOpAtomicIAdd, IR_ATOMIC_ADD, 3},
    {SpvOpAtomicISub, IR_ATOMIC_SUB, 3},
    {SpvOpAtomicSMin, IR_ATOMIC_SMIN, 3},
    {SpvOpAtomicSMax, IR_ATOMIC_SMAX, 3},
    {SpvOpAtomicUMin, IR_ATOMIC_UMIN, 3},
    {SpvOpAtomicUMax, IR_ATOMIC_UMAX, 3},
    {SpvOpAtomicAnd, IR_ATOMIC_AND, 3},
    {SpvOpAtomicOr, IR_ATOMIC_OR, 3},
    {SpvOpAtomicXor, IR_ATOMIC_XOR, 3},
    {SpvOpAtomicFlagTestAndSet, IR_ATOMIC_EXCHANGE, 0, 1},
    {SpvOpAtomicFlagClear, IR_ATOMIC_STORE},
    {SpvOpAtomicFAddEXT, IR_ATOMIC_FADD, 3},
    {SpvOpAtomicFMinEXT, IR_ATOMIC_FMIN, 3},
    {SpvOpAtomicFMaxEXT, IR_ATOMIC_FMAX, 3},
};

static struct ir_value *word(struct lowering *lowering, size_t index) {
  return lower_integer(lowering, index, 32, false);
}

static void lower_atomic(struct lowering *lowering, const struct atomic_rule *rule) {
  struct ir_function *function = lowering->function;
  const spirv_id pointer_type = lower_operand_type(lowering, 0);
  const struct leaves leaves = lower_leaves(lowering, lower_pointee(lowering, pointer_type));
  if (leaves.count != 1 || leaves.items[0].kind != LEAF_NUMBER ||
      leaves.items[0].bits != leaves.items[0].size * 8 ||
      (rule->kind >= IR_ATOMIC_FADD && leaves.items[0].bits < 16))
    lower_refuse(lowering, "the interpreter has no atomics of this type");
  const struct type_leaf leaf = leaves.items[0];
  const enum ir_type type = lower_leaf_type(leaf);
  const bool compares = rule->kind == IR_ATOMIC_COMPARE_EXCHANGE;

  struct ir_value *operands[IR_ATOMIC_OPERAND_COUNT];
  operands[IR_ATOMIC_POINTER] = lower_scalar(lowering, 0);
  operands[IR_ATOMIC_OPERAND] =
      rule->value ? lower_scalar(lowering, rule->value)
                  : ir_constant(function, type, (uint64_t)rule->constant & ir_ones(leaf.bits));
  operands[IR_ATOMIC_COMPARATOR] =
      compares ? lower_scalar(lowering, 5) : ir_constant(function, type, 0);
  operands[IR_ATOMIC_SCOPE] = word(lowering, 1);
  operands[IR_ATOMIC_SEMANTICS] = word(lowering, 2);
  operands[IR_ATOMIC_FAILURE_SEMANTICS] = word(lowering, compares ? 3 : 2);
  if (operands[IR_ATOMIC_OPERAND]->type != type || operands[IR_ATOMIC_COMPARATOR]->type != type)
    lower_refuse(lowering, "its operands differ in width");

  struct ir_access *access = ARENA_NEW(function->arena, struct ir_access);
  *access = (struct ir_access){lower_space(lowering, pointer_type), leaf.size, 1, leaf.size,
                               .atomic = rule->kind};
  struct ir_value *old = ir_add(function, IR_ATOMIC, type, operands, COUNT_OF(operands));
  old->access = access;
  if (rule->opcode == SpvOpAtomicFlagTestAndSet)
    old = ir_with(function, IR_NE, old, 0);
  if (lowering->instruction.result)
    lower_define_scalar(lowering, old);
}

enum sync_scope lower_execution_scope(struct lowering *lowering, size_t index) {
  const uint64_t scope = lower_constant_operand(lowering, index);
  if (scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup)
    lower_refuse(lowering, "the interpreter has no execution scope %s",
                 spirv_enumerant_name(SPIRV_KIND_SCOPE, (uint32_t)scope));
  return scope == SpvScopeWorkgroup ? SCOPE_WORK_GROUP : SCOPE_SUB_GROUP;
}

static void lower_barrier(struct lowering *lowering) {
  static const struct ir_collective BARRIERS[] = {
      {"barrier", .scope = SCOPE_WORK_GROUP, .is_barrier = true},
      {"sub-group barrier", .scope = SCOPE_SUB_GROUP, .is_barrier = true},
  };
  struct ir_value *operands[] = {word(lowering, 1), word(lowering, 2)};
  ir_meet(lowering->function, &BARRIERS[lower_execution_scope(lowering, 0) == SCOPE_SUB_GROUP],
          IR_VOID, operands, COUNT_OF(operands));
}

static void lower_fence(struct lowering *lowering, size_t first) {
  struct ir_value *operands[] = {word(lowering, first), word(lowering, first + 1)};
  ir_add(lowering->function, IR_FENCE, IR_VOID, operands, COUNT_OF(operands));
}

// To atomics, an arrival is also a release fence.
static void lower_split_barrier(struct lowering *lowering, enum barrier_half half) {
  static const struct ir_collective HALVES[] = {
      [BARRIER_ARRIVE] = {"barrier's arrival", .scope = SCOPE_WORK_GROUP, .half = BARRIER_ARRIVE},
      [BARRIER_WAIT] = {"barrier's wait", .scope = SCOPE_WORK_GROUP, .is_barrier = true,
                        .half = BARRIER_WAIT},
  };
  if (lower_execution_scope(lowering, 0) != SCOPE_WORK_GROUP)
    lower_refuse(lowering, "OpenCL has split barriers only for work-groups");
  if (half == BARRIER_ARRIVE)
    lower_fence(lowering, 1);
  struct ir_value *operands[] = {word(lowering, 1), word(lowering, 2)};
  ir_meet(lowering->function, &HALVES[half], IR_VOID, operands, COUNT_OF(operands));
}

bool lower_synchronization(struct lowering *lowering) {
  switch (lowering->instruction.opcode) {
  case SpvOpControlBarrier: lower_barrier(lowering); return true;
  case SpvOpControlBarrierArriveINTEL: lower_split_barrier(lowering, BARRIER_ARRIVE); return true;
  case SpvOpControlBarrierWaitINTEL: lower_split_barrier(lowering, BARRIER_WAIT); return true;
  case SpvOpMemoryBarrier: lower_fence(lowering, 0); return true;
  default: break;
  }
  for (size_t index = 0; index < COUNT_OF(ATOMICS); index++)
    if (ATOMICS[index].opcode == lowering->instruction.opcode) {
      lower_atomic(lowering, &ATOMICS[index]);
      return true;
    }
  return false;
}
