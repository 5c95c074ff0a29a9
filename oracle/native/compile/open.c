// Notes when a kernel depends on what two right translations need not agree on: the bits of a NaN,
// the number that an address is, a rounded float that its integer cannot hold, or a NaN or an
// infinity that fast math has ruled out.
#include "oracle/native/compile/compile.h"

#include <math.h>
#include <string.h>

enum { ARITHMETIC_DEPTH = 4, CALL_DEPTH = 3 };

void build_use_report(struct compiler *compiler, LLVMValueRef condition, enum native_use use) {
  LLVMValueRef cause =
      LLVMBuildZExt(compiler->builder, condition,
                    with_lanes(compiler->i8, lane_count(LLVMTypeOf(condition))), "");
  if (lane_count(LLVMTypeOf(cause)))
    cause = build_intrinsic(compiler, "llvm.vector.reduce.or", &cause, 1);
  BUILD_ENGINE_CALL(compiler, undefined, cause, build_number(compiler, use));
}

void build_open_report(struct compiler *compiler, LLVMValueRef condition) {
  build_use_report(compiler, condition, USE_LEAVES_OPEN);
}

// Also reports a NaN.
static void report_magnitude(struct compiler *compiler, LLVMValueRef value, double least) {
  value = build_intrinsic(compiler, "llvm.fabs", &value, 1);
  build_open_report(compiler, build_real_test(compiler, LLVMRealUGE, value, least));
}

static void report_special(struct compiler *compiler, LLVMValueRef value, unsigned promises) {
  if (!is_real(lane_type(LLVMTypeOf(value))))
    return;
  if (promises & PROMISE_NINF)
    report_magnitude(compiler, value, INFINITY);
  else
    build_open_report(compiler, build_real_test(compiler, LLVMRealUNO, value, 0));
}

// lround, llround, lrint and llrint, constrained or not.
static bool rounds_to_integer(const char *name) {
  return has_prefix(name, "llvm.") && (strstr(name, "lround.") || strstr(name, "lrint."));
}

// Whether an address that has become a number is used for more than a difference, a comparison, a
// test of its alignment, or another address.
static bool escapes(LLVMValueRef number, unsigned depth) {
  for (LLVMUseRef use = LLVMGetFirstUse(number); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
    LLVMValueRef second = LLVMIsABinaryOperator(user) ? LLVMGetOperand(user, 1) : NULL;
    const bool is_difference = opcode == LLVMSub && LLVMIsAPtrToIntInst(second);
    const bool is_low_bits = (opcode == LLVMAnd || opcode == LLVMURem) &&
                             LLVMIsAConstantInt(second) &&
                             LLVMConstIntGetZExtValue(second) < BUFFER_ALIGNMENT;
    if (opcode == LLVMICmp || opcode == LLVMIntToPtr || is_difference || is_low_bits)
      continue;
    if (!depth || !(second || LLVMIsACastInst(user)) || escapes(user, depth - 1))
      return true;
  }
  return false;
}

// Whether the value is an argument of the launch, which calls only hand on. No arithmetic has then
// chosen the sign of a NaN.
static bool is_launch_argument(LLVMValueRef value, unsigned depth) {
  if (!depth || !LLVMIsAArgument(value))
    return false;
  LLVMValueRef function = LLVMGetParamParent(value);
  unsigned position = 0;
  while (LLVMGetParam(function, position) != value)
    position++;
  for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef call = LLVMGetUser(use);
    if (called_function(call) != function || position >= LLVMGetNumArgOperands(call))
      return false;
    if (is_own(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call))) &&
        !is_launch_argument(LLVMGetOperand(call, position), depth - 1))
      return false;
  }
  return true;
}

static void instrument(struct compiler *compiler, LLVMValueRef instruction) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMValueRef callee = called_function(instruction);
  const char *name = callee && !is_own(callee) ? value_name(callee) : "";
  const bool copies_sign = strstr(name, "copysign");
  build_before(compiler, instruction);
  if (copies_sign || strstr(name, "signbit")) {
    if (!is_launch_argument(LLVMGetOperand(instruction, copies_sign), CALL_DEPTH))
      report_special(compiler, LLVMGetOperand(instruction, copies_sign), PROMISE_NNAN);
  } else if (opcode == LLVMBitCast || strstr(name, "bitselect")) {
    report_special(compiler, LLVMGetOperand(instruction, 0), PROMISE_NNAN);
  } else if (opcode == LLVMPtrToInt && escapes(instruction, ARITHMETIC_DEPTH)) {
    build_open_report(compiler, LLVMConstAllOnes(LLVMInt1TypeInContext(compiler->context)));
  } else if (rounds_to_integer(name)) {
    const int bits = (int)LLVMGetIntTypeWidth(lane_type(LLVMTypeOf(instruction)));
    report_magnitude(compiler, LLVMGetOperand(instruction, 0), ldexp(1, bits - 1) - 0.5);
  } else if (has_prefix(name, "llvm.experimental.constrained.fpto")) {
    const bool is_signed = strstr(name, "fptosi");
    const int bits = (int)LLVMGetIntTypeWidth(lane_type(LLVMTypeOf(instruction)));
    report_magnitude(compiler, LLVMGetOperand(instruction, 0), ldexp(1, bits - is_signed));
    if (!is_signed)
      build_open_report(compiler,
                        build_real_test(compiler, LLVMRealOLE, LLVMGetOperand(instruction, 0), -1));
  }

  const unsigned promises = instruction_promises(compiler, instruction);
  if (!(promises & (PROMISE_NNAN | PROMISE_NINF)))
    return;
  build_after(compiler, instruction);
  report_special(compiler, instruction, promises);
  for (int i = 0; opcode != LLVMPHI && i < LLVMGetNumOperands(instruction); i++)
    report_special(compiler, LLVMGetOperand(instruction, i), promises);
}

void open_instrument(struct compiler *compiler, const LLVMValueRef *instructions, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!is_check_of_excluded_value(compiler, instructions[i]))
      instrument(compiler, instructions[i]);
}
