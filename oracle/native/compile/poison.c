// Finds arithmetic that has no defined result, where that matters.
//
// A value that may be poison gets a shadow with one word for each lane: 0, or the cause (see
// calls.h). Shadows follow LLVM's rules, so a select ignores the arm that it does not take. The
// engine is told when one reaches memory, an address, a branch, a divisor, a call or a return.
#include "oracle/native/compile/compile.h"

#include <math.h>
#include <string.h>

struct tracker {
  struct compiler *compiler;
  LLVMBuilderRef builder;
  struct map tainted; // the instructions whose result may be poison
  struct map shadows;
};

static LLVMTypeRef shadow_type(const struct tracker *self, LLVMValueRef value) {
  return with_lanes(self->compiler->i32, lane_count(LLVMTypeOf(value)));
}

static LLVMValueRef shadow_of(const struct tracker *self, LLVMValueRef value) {
  return (LLVMValueRef)(uintptr_t)map_get(&self->shadows, (uintptr_t)value);
}

static LLVMValueRef shadow_or_zero(const struct tracker *self, LLVMValueRef value) {
  LLVMValueRef shadow = shadow_of(self, value);
  return shadow ? shadow : LLVMConstNull(shadow_type(self, value));
}

static LLVMValueRef compare(struct tracker *self, LLVMIntPredicate predicate, LLVMValueRef a,
                            LLVMValueRef b) {
  return LLVMBuildICmp(self->builder, predicate, a, b ? b : LLVMConstNull(LLVMTypeOf(a)), "");
}

static LLVMValueRef either(struct tracker *self, LLVMValueRef a, LLVMValueRef b) {
  return a && b ? LLVMBuildOr(self->builder, a, b, "") : a ? a : b;
}

static LLVMValueRef integer_like(struct tracker *self, LLVMValueRef model, uint64_t number) {
  LLVMTypeRef type = LLVMTypeOf(model);
  return build_splat(self->compiler, LLVMConstInt(lane_type(type), number, false),
                     lane_count(type));
}

static unsigned width_of(LLVMValueRef value) {
  return LLVMGetIntTypeWidth(lane_type(LLVMTypeOf(value)));
}

static LLVMValueRef is_least(struct tracker *self, LLVMValueRef value) {
  LLVMValueRef least = LLVMBuildShl(self->builder, integer_like(self, value, 1),
                                    integer_like(self, value, width_of(value) - 1), "");
  return compare(self, LLVMIntEQ, value, least);
}

// A shadow with `lanes` lanes. If it had others, each is poison where any of those was.
static LLVMValueRef reshape(struct tracker *self, LLVMValueRef shadow, unsigned lanes) {
  if (!shadow || lane_count(LLVMTypeOf(shadow)) == lanes)
    return shadow;
  if (lane_count(LLVMTypeOf(shadow)))
    shadow = build_intrinsic(self->compiler, "llvm.vector.reduce.umax", &shadow, 1);
  return build_splat(self->compiler, shadow, lanes);
}

static LLVMValueRef merge(struct tracker *self, LLVMValueRef first, LLVMValueRef second) {
  if (!first || !second)
    return first ? first : second;
  return LLVMBuildSelect(self->builder, compare(self, LLVMIntNE, first, NULL), first, second, "");
}

// The shadow that has this instruction as its cause where `condition` holds, or NULL for never.
static LLVMValueRef caused(struct tracker *self, LLVMValueRef instruction, LLVMValueRef condition,
                           enum native_undefined kind) {
  if (!condition || LLVMIsNull(condition))
    return NULL;
  LLVMValueRef none = LLVMConstNull(shadow_type(self, condition));
  const uint64_t cause = (uint64_t)site_add(self->compiler, instruction) * UNDEFINED_LIMIT + kind;
  return LLVMBuildSelect(self->builder, condition, integer_like(self, none, cause), none, "");
}

static void report(struct tracker *self, LLVMValueRef shadow, enum native_use use) {
  if (!shadow)
    return;
  LLVMValueRef cause = reshape(self, shadow, 0);
  BUILD_ENGINE_CALL(self->compiler, undefined, cause, build_number(self->compiler, use));
}

// Sources of poison. Each gives the lanes in which the result is not defined, or NULL.

static LLVMValueRef overflows(struct tracker *self, LLVMValueRef instruction, const char *operation,
                              char sign) {
  LLVMValueRef operands[] = {LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1)};
  const char *name =
      arena_format(self->compiler->arena, "llvm.%c%s.with.overflow", sign, operation);
  return LLVMBuildExtractValue(self->builder, build_intrinsic(self->compiler, name, operands, 2), 1,
                               "");
}

// Whether `inverse` fails to bring the first operand back.
static LLVMValueRef loses_bits(struct tracker *self, LLVMValueRef instruction, LLVMOpcode inverse) {
  LLVMValueRef first = LLVMGetOperand(instruction, 0);
  LLVMValueRef back =
      LLVMIsACastInst(instruction)
          ? LLVMBuildCast(self->builder, inverse, instruction, LLVMTypeOf(first), "")
          : LLVMBuildBinOp(self->builder, inverse, instruction, LLVMGetOperand(instruction, 1), "");
  return compare(self, LLVMIntNE, back, first);
}

static LLVMValueRef wraps(struct tracker *self, LLVMValueRef instruction, bool is_signed) {
  const char sign = is_signed ? 's' : 'u';
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMAdd: return overflows(self, instruction, "add", sign);
  case LLVMSub: return overflows(self, instruction, "sub", sign);
  case LLVMMul: return overflows(self, instruction, "mul", sign);
  case LLVMShl: return loses_bits(self, instruction, is_signed ? LLVMAShr : LLVMLShr);
  case LLVMTrunc: return loses_bits(self, instruction, is_signed ? LLVMSExt : LLVMZExt);
  default: return NULL;
  }
}

static LLVMValueRef breaks_promise(struct tracker *self, LLVMValueRef instruction,
                                   unsigned promises) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMValueRef first = LLVMGetOperand(instruction, 0);
  LLVMValueRef last = LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1);
  if (promises & PROMISE_EXACT)
    return loses_bits(self, instruction,
                      opcode == LLVMUDiv || opcode == LLVMSDiv ? LLVMMul : LLVMShl);
  if (promises & PROMISE_DISJOINT)
    return compare(self, LLVMIntNE, LLVMBuildAnd(self->builder, first, last, ""), NULL);
  if (promises & PROMISE_NNEG)
    return compare(self, LLVMIntSLT, first, NULL);
  if (promises & PROMISE_SAMESIGN && is_integer(lane_type(LLVMTypeOf(first))))
    return compare(self, LLVMIntSLT, LLVMBuildXor(self->builder, first, last, ""), NULL);
  return NULL;
}

static LLVMValueRef does_not_fit(struct tracker *self, LLVMValueRef conversion, bool is_signed) {
  LLVMValueRef value = LLVMGetOperand(conversion, 0);
  LLVMTypeRef wide = LLVMDoubleTypeInContext(self->compiler->context);
  value =
      LLVMBuildFPCast(self->builder, value, with_lanes(wide, lane_count(LLVMTypeOf(value))), "");
  const double end = ldexp(1, (int)width_of(conversion) - is_signed), least = is_signed ? -end : 0;
  const double below = least - 1 < least ? least - 1 : nextafter(least, -INFINITY);
  return LLVMBuildOr(self->builder, build_real_test(self->compiler, LLVMRealULE, value, below),
                     build_real_test(self->compiler, LLVMRealUGE, value, end), "");
}

static LLVMValueRef reaches(struct tracker *self, LLVMValueRef value, uint64_t limit) {
  const bool can_reach = width_of(value) >= 64 || limit >> width_of(value) == 0;
  return can_reach ? compare(self, LLVMIntUGE, value, integer_like(self, value, limit)) : NULL;
}

// ctlz, cttz and abs may each be told that one operand gives poison.
static LLVMValueRef takes_excluded_operand(struct tracker *self, LLVMValueRef call) {
  LLVMValueRef callee = called_function(call);
  const char *name = callee ? value_name(callee) : "";
  const bool counts = has_prefix(name, "llvm.ctlz.") || has_prefix(name, "llvm.cttz.");
  if ((!counts && !has_prefix(name, "llvm.abs.")) || LLVMIsNull(LLVMGetOperand(call, 1)))
    return NULL;
  LLVMValueRef value = LLVMGetOperand(call, 0);
  return counts ? compare(self, LLVMIntEQ, value, NULL) : is_least(self, value);
}

// The lanes in which a float is a NaN or an infinity that the promises rule out.
static LLVMValueRef is_ruled_out(struct tracker *self, LLVMValueRef value, unsigned promises) {
  if (!is_real(lane_type(LLVMTypeOf(value))))
    return NULL;
  if (!(promises & PROMISE_NINF))
    return build_real_test(self->compiler, LLVMRealUNO, value, 0);
  LLVMValueRef magnitude = build_intrinsic(self->compiler, "llvm.fabs", &value, 1);
  return build_real_test(self->compiler, promises & PROMISE_NNAN ? LLVMRealUEQ : LLVMRealOEQ,
                         magnitude, INFINITY);
}

// A select promises nothing of the value that it does not take.
static LLVMValueRef fast_math_poison(struct tracker *self, LLVMValueRef instruction,
                                     unsigned promises) {
  if (!(promises & (PROMISE_NNAN | PROMISE_NINF)))
    return NULL;
  LLVMValueRef broken = is_ruled_out(self, instruction, promises);
  const unsigned lanes = lane_count(LLVMTypeOf(instruction));
  for (int i = 0; !LLVMIsASelectInst(instruction) && i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (lane_count(LLVMTypeOf(operand)) == lanes)
      broken = either(self, broken, is_ruled_out(self, operand, promises));
  }
  return caused(self, instruction, broken, UNDEFINED_NOT_FINITE);
}

static LLVMValueRef operand_poison(struct tracker *self, LLVMValueRef instruction) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMValueRef first = LLVMGetOperand(instruction, 0);
  LLVMValueRef last = LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1);
  switch (opcode) {
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
    return caused(self, instruction, reaches(self, last, width_of(last)), UNDEFINED_SHIFT);
  case LLVMFPToSI:
  case LLVMFPToUI:
    return caused(self, instruction, does_not_fit(self, instruction, opcode == LLVMFPToSI),
                  UNDEFINED_CONVERSION);
  case LLVMExtractElement:
  case LLVMInsertElement:
    return caused(self, instruction, reaches(self, last, lane_count(LLVMTypeOf(first))),
                  UNDEFINED_INDEX);
  case LLVMCall:
    return caused(self, instruction, takes_excluded_operand(self, instruction), UNDEFINED_PROMISE);
  default: return NULL;
  }
}

static LLVMValueRef own_poison(struct tracker *self, LLVMValueRef instruction) {
  const unsigned promises = instruction_promises(self->compiler, instruction);
  LLVMValueRef shadow =
      reshape(self, operand_poison(self, instruction), lane_count(LLVMTypeOf(instruction)));
  if (!promises)
    return shadow;
  LLVMValueRef wrapped = promises & PROMISE_NSW ? wraps(self, instruction, true) : NULL;
  wrapped = either(self, wrapped, promises & PROMISE_NUW ? wraps(self, instruction, false) : NULL);
  shadow = merge(self, shadow, caused(self, instruction, wrapped, UNDEFINED_OVERFLOW));
  shadow = merge(self, shadow, fast_math_poison(self, instruction, promises));
  return merge(
      self, shadow,
      caused(self, instruction, breaks_promise(self, instruction, promises), UNDEFINED_PROMISE));
}

// How poison spreads.

// A builtin that only computes may have been hoisted past the test that guards it.
static bool only_computes(LLVMValueRef call) {
  LLVMValueRef callee = called_function(call);
  if (!callee || is_own(callee) || LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
    return false;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (is_pointer(LLVMTypeOf(LLVMGetOperand(call, i))))
      return false;
  return LLVMGetIntrinsicID(callee) || !strstr(value_name(callee), "group_");
}

static bool passes_poison_on(LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMLoad:
  case LLVMStore:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
  case LLVMAlloca:
  case LLVMFence:
  case LLVMFreeze: return false;
  case LLVMCall: return only_computes(instruction);
  default: return !LLVMIsATerminatorInst(instruction);
  }
}

// It may say yes too often.
static bool may_make_poison(const struct tracker *self, LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
  case LLVMExtractElement:
  case LLVMInsertElement: {
    LLVMValueRef amount = LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1);
    if (!LLVMIsAConstantInt(amount))
      return true;
    break;
  }
  case LLVMFPToSI:
  case LLVMFPToUI: return true;
  default: break;
  }
  return LLVMIsAIntrinsicInst(instruction) || instruction_promises(self->compiler, instruction);
}

// Only phis need this: their shadows must exist before those of their operands do.
static void find_tainted(struct tracker *self, const LLVMValueRef *instructions, size_t count) {
  struct arena *arena = self->compiler->arena;
  VECTOR(LLVMValueRef) pending = {0};
  for (size_t i = 0; i < count; i++)
    if (may_make_poison(self, instructions[i]))
      VECTOR_PUSH(arena, &pending, instructions[i]);
  while (pending.count) {
    LLVMValueRef instruction = pending.items[--pending.count];
    if (!passes_poison_on(instruction) ||
        (*map_slot(arena, &self->tainted, (uintptr_t)instruction))++)
      continue;
    for (LLVMUseRef use = LLVMGetFirstUse(instruction); use; use = LLVMGetNextUse(use))
      VECTOR_PUSH(arena, &pending, LLVMGetUser(use));
  }
}

static LLVMValueRef shuffle_shadow(struct tracker *self, LLVMValueRef shuffle) {
  const unsigned lanes = LLVMGetNumMaskElements(shuffle);
  LLVMValueRef first = shadow_or_zero(self, LLVMGetOperand(shuffle, 0));
  LLVMValueRef *indexes = ARENA_ARRAY(self->compiler->arena, LLVMValueRef, lanes);
  LLVMValueRef *kept = ARENA_ARRAY(self->compiler->arena, LLVMValueRef, lanes);
  for (unsigned lane = 0; lane < lanes; lane++) {
    const int index = LLVMGetMaskValue(shuffle, lane);
    indexes[lane] = LLVMConstInt(self->compiler->i32, index < 0 ? 0 : index, false);
    kept[lane] = LLVMConstInt(self->compiler->i32, index < 0 ? 0 : UINT32_MAX, false);
  }
  LLVMValueRef moved =
      LLVMBuildShuffleVector(self->builder, first, shadow_or_zero(self, LLVMGetOperand(shuffle, 1)),
                             LLVMConstVector(indexes, lanes), "");
  return LLVMBuildAnd(self->builder, moved, LLVMConstVector(kept, lanes), "");
}

enum { FIRST_OPERAND = 1, SECOND_OPERAND = 2, THIRD_OPERAND = 4 };

// For the operations that move lanes or choose between values, the same operation on the shadows.
// Sets `moved` to the operands that this accounts for, one bit each.
static LLVMValueRef moved_shadow(struct tracker *self, LLVMValueRef instruction, unsigned *moved) {
  LLVMValueRef operands[3] = {0};
  for (int i = 0; i < 3 && i < LLVMGetNumOperands(instruction); i++)
    operands[i] = LLVMGetOperand(instruction, i);
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMSelect:
    *moved = SECOND_OPERAND | THIRD_OPERAND;
    return LLVMBuildSelect(self->builder, operands[0], shadow_or_zero(self, operands[1]),
                           shadow_or_zero(self, operands[2]), "");
  case LLVMExtractElement:
    *moved = FIRST_OPERAND;
    return LLVMBuildExtractElement(self->builder, shadow_or_zero(self, operands[0]), operands[1],
                                   "");
  case LLVMInsertElement:
    *moved = FIRST_OPERAND | SECOND_OPERAND;
    return LLVMBuildInsertElement(self->builder, shadow_or_zero(self, operands[0]),
                                  shadow_or_zero(self, operands[1]), operands[2], "");
  case LLVMShuffleVector:
    *moved = FIRST_OPERAND | SECOND_OPERAND;
    return shuffle_shadow(self, instruction);
  default: return NULL;
  }
}

static LLVMValueRef inherited_poison(struct tracker *self, LLVMValueRef instruction) {
  const int count = LLVMGetNumOperands(instruction);
  bool inherits = false;
  for (int i = 0; i < count; i++)
    inherits |= shadow_of(self, LLVMGetOperand(instruction, i)) != NULL;
  if (!inherits)
    return NULL;
  unsigned moved = 0;
  LLVMValueRef shadow = moved_shadow(self, instruction, &moved);
  const unsigned lanes = lane_count(LLVMTypeOf(instruction));
  for (int i = 0; i < count; i++, moved >>= 1)
    if (!(moved & 1))
      shadow = merge(self, reshape(self, shadow_of(self, LLVMGetOperand(instruction, i)), lanes),
                     shadow);
  return shadow;
}

// What is undefined at once.

// The divisor becomes 1, so that the machine does not trap.
static void guard_division(struct tracker *self, LLVMValueRef division, bool is_signed) {
  LLVMValueRef divisor = LLVMGetOperand(division, 1);
  report(self, shadow_of(self, divisor), USE_MATTERS);
  LLVMValueRef traps = compare(self, LLVMIntEQ, divisor, NULL);
  LLVMValueRef negates =
      is_signed ? compare(self, LLVMIntEQ, divisor, LLVMConstAllOnes(LLVMTypeOf(divisor))) : NULL;
  if (negates && !LLVMIsNull(negates))
    traps = either(
        self, traps,
        LLVMBuildAnd(self->builder, negates, is_least(self, LLVMGetOperand(division, 0)), ""));
  if (LLVMIsNull(traps))
    return;
  report(self, caused(self, division, traps, UNDEFINED_DIVISION), USE_MATTERS);
  LLVMSetOperand(
      division, 1,
      LLVMBuildSelect(self->builder, traps, integer_like(self, divisor, 1), divisor, ""));
}

static void check_before(struct tracker *self, LLVMValueRef instruction) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMValueRef callee = called_function(instruction);
  const char *name = callee && !is_own(callee) ? value_name(callee) : "";
  build_before(self->compiler, instruction);
  if (opcode == LLVMUDiv || opcode == LLVMURem || opcode == LLVMSDiv || opcode == LLVMSRem) {
    guard_division(self, instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
  } else if (opcode == LLVMUnreachable || strcmp(name, "llvm.trap") == 0 ||
             strcmp(name, "llvm.ubsantrap") == 0) {
    LLVMValueRef always = LLVMConstAllOnes(LLVMInt1TypeInContext(self->compiler->context));
    const enum native_undefined kind =
        opcode == LLVMUnreachable ? UNDEFINED_UNREACHABLE : UNDEFINED_TRAP;
    report(self, caused(self, instruction, always, kind), USE_MATTERS);
  } else if (strcmp(name, "llvm.assume") == 0) {
    LLVMValueRef fails = LLVMBuildNot(self->builder, LLVMGetOperand(instruction, 0), "");
    report(self, caused(self, instruction, fails, UNDEFINED_PROMISE), USE_MATTERS);
  } else if (!passes_poison_on(instruction)) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
      report(self, shadow_of(self, LLVMGetOperand(instruction, i)),
             opcode == LLVMFreeze ? USE_LEAVES_OPEN : USE_MATTERS);
  }
}

static LLVMValueRef build_shadow(struct tracker *self, LLVMValueRef instruction) {
  if (LLVMIsAPHINode(instruction)) {
    if (!map_get(&self->tainted, (uintptr_t)instruction))
      return NULL;
    LLVMPositionBuilderBefore(self->builder, instruction);
    return LLVMBuildPhi(self->builder, shadow_type(self, instruction), "");
  }
  check_before(self, instruction);
  if (!passes_poison_on(instruction))
    return NULL;
  build_after(self->compiler, instruction);
  LLVMValueRef inherited = inherited_poison(self, instruction);
  return merge(self, inherited, own_poison(self, instruction));
}

void poison_instrument(struct compiler *compiler, const LLVMValueRef *instructions, size_t count) {
  struct tracker self = {compiler, compiler->builder};
  find_tainted(&self, instructions, count);
  for (size_t i = 0; i < count; i++) {
    LLVMValueRef shadow = build_shadow(&self, instructions[i]);
    if (shadow)
      *map_slot(compiler->arena, &self.shadows, (uintptr_t)instructions[i]) = (uintptr_t)shadow;
  }
  for (size_t i = 0; i < count; i++) {
    LLVMValueRef phi = instructions[i], shadow = LLVMIsAPHINode(phi) ? shadow_of(&self, phi) : NULL;
    for (unsigned edge = 0; shadow && edge < LLVMCountIncoming(phi); edge++) {
      LLVMValueRef incoming = shadow_or_zero(&self, LLVMGetIncomingValue(phi, edge));
      LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, edge);
      LLVMAddIncoming(shadow, &incoming, &block, 1);
    }
  }
}
