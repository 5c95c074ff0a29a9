// Machine code always rounds to even and keeps subnormals. In a module that asks for anything else,
// the engine does the arithmetic that such modes govern. A function sets its modes on entry, so it
// has its caller's except for what it says itself.
#include "oracle/native/compile/compile.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { CALCULATION_OPERANDS = 3 };

struct modes {
  unsigned mask, bits; // see calls.h
  const char *refused; // a mode that the engine lacks, or NULL
};

struct governor {
  struct compiler *compiler;
  struct map modes; // from a function to its struct modes
  bool is_needed;   // some mode is not the usual one
};

static struct modes *modes_of(struct governor *self, LLVMValueRef function) {
  uint64_t *slot = map_slot(self->compiler->arena, &self->modes, (uintptr_t)function);
  if (!*slot)
    *slot = (uintptr_t)ARENA_NEW(self->compiler->arena, struct modes);
  return (struct modes *)(uintptr_t)*slot;
}

static void refuse_mode(struct governor *self, LLVMValueRef function, const char *mode) {
  modes_of(self, function)->refused = mode;
  self->is_needed = true;
}

// The node is {kernel, mode, width}.
static void read_execution_mode(struct governor *self, LLVMValueRef node) {
  static const struct {
    SpvExecutionMode mode;
    unsigned mask, bits;
  } rows[] = {
      {SpvExecutionModeDenormFlushToZero, FLOAT_MODE_FLUSHES, FLOAT_MODE_FLUSHES},
      {SpvExecutionModeRoundingModeRTZ, FLOAT_MODE_ROUNDING, NATIVE_RTZ},
      {SpvExecutionModeRoundingModeRTPINTEL, FLOAT_MODE_ROUNDING, NATIVE_RTP},
      {SpvExecutionModeRoundingModeRTNINTEL, FLOAT_MODE_ROUNDING, NATIVE_RTN},
  };
  unsigned count;
  LLVMValueRef *operands = metadata_operands(self->compiler->arena, node, &count);
  if (count != 3 || !LLVMIsAFunction(operands[0]) || !LLVMIsAConstantInt(operands[1]) ||
      !LLVMIsAConstantInt(operands[2]))
    return;
  const uint64_t mode = LLVMConstIntGetZExtValue(operands[1]);
  const uint64_t width = LLVMConstIntGetZExtValue(operands[2]);
  const unsigned shift = FLOAT_MODE_BITS * (width == 16 ? 0 : width == 32 ? 1 : 2);
  if (mode == SpvExecutionModeFloatingPointModeALTINTEL)
    refuse_mode(self, operands[0], "the ALT float mode");
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    if (rows[i].mode != mode)
      continue;
    struct modes *modes = modes_of(self, operands[0]);
    modes->mask |= rows[i].mask << shift;
    modes->bits |= rows[i].bits << shift;
    self->is_needed = true;
  }
}

static void read_execution_modes(struct governor *self) {
  static const char list[] = "spirv.ExecutionMode";
  const struct compiler *compiler = self->compiler;
  const unsigned count = LLVMGetNamedMetadataNumOperands(compiler->module, list);
  LLVMValueRef *nodes = ARENA_ARRAY(compiler->arena, LLVMValueRef, count + 1);
  LLVMGetNamedMetadataOperands(compiler->module, list, nodes);
  for (unsigned i = 0; i < count; i++)
    read_execution_mode(self, nodes[i]);
}

// SPV_INTEL_vector_compute packs the modes into one attribute. diff does not ask a translator for
// that extension, so to honour them would blame it for their loss.
static void read_attribute(struct governor *self, LLVMValueRef function) {
  enum { ALTERNATE = 1, ROUNDING = 3 << 4, KEEPS_SUBNORMALS = 1 << 6 | 1 << 7 | 1 << 10 };
  static const char name[] = "VCFloatControl";
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  if (!attribute)
    return;
  unsigned length;
  const char *text = LLVMGetStringAttributeValue(attribute, &length);
  struct arena *arena = self->compiler->arena;
  const unsigned long control = strtoul(arena_copy(arena, text, length), NULL, 10);
  if ((control & (ALTERNATE | ROUNDING | KEEPS_SUBNORMALS)) != KEEPS_SUBNORMALS)
    refuse_mode(self, function, arena_format(arena, "the mode %s=%lu", name, control));
}

static void build_refusal(struct compiler *compiler, const char *reason) {
  build_call(compiler, arena_format(compiler->arena, REFUSAL_PREFIX "%s", reason), compiler->i8,
             NULL, 0);
}

static bool find_calculation(LLVMValueRef instruction, enum native_calculation *calculation) {
  static const struct {
    LLVMOpcode opcode;
    const char *builtin, *intrinsic;
    enum native_calculation calculation;
  } rows[] = {
      {LLVMFAdd, .calculation = CALCULATE_ADD},
      {LLVMFSub, .calculation = CALCULATE_SUBTRACT},
      {LLVMFMul, .calculation = CALCULATE_MULTIPLY},
      {LLVMFDiv, .calculation = CALCULATE_DIVIDE},
      {LLVMCall, "fma", "llvm.fma.", CALCULATE_FMA},
      {LLVMCall, "mad", "llvm.fmuladd.", CALCULATE_FMA},
      {LLVMCall, "sqrt", "llvm.sqrt.", CALCULATE_SQRT},
  };
  LLVMValueRef callee = called_function(instruction);
  const char *name = callee ? value_name(callee) : "";
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    *calculation = rows[i].calculation;
    if (rows[i].opcode == LLVMGetInstructionOpcode(instruction) &&
        (!rows[i].builtin || mangled_is(mangled_split(name), rows[i].builtin) ||
         has_prefix(name, rows[i].intrinsic)))
      return true;
  }
  return false;
}

static LLVMValueRef build_type(struct compiler *compiler, LLVMValueRef value, bool is_unsigned) {
  return build_number(compiler, number_spelling(LLVMTypeOf(value), is_unsigned)->scalar);
}

static LLVMValueRef build_calculation(struct compiler *compiler, LLVMValueRef instruction,
                                      enum native_calculation calculation, unsigned lane) {
  const unsigned count = LLVMGetNumOperands(instruction) - (LLVMIsACallInst(instruction) != NULL);
  LLVMValueRef x[CALCULATION_OPERANDS];
  for (unsigned i = 0; i < CALCULATION_OPERANDS; i++)
    x[i] = i < count ? build_lane(compiler, LLVMGetOperand(instruction, i), lane)
                     : build_number(compiler, 0);
  return BUILD_ENGINE_CALL(compiler, calculate, build_number(compiler, calculation),
                           build_type(compiler, instruction, false), x[0], x[1], x[2]);
}

static LLVMValueRef build_conversion(struct compiler *compiler, LLVMValueRef cast, unsigned lane) {
  LLVMValueRef from = build_lane(compiler, LLVMGetOperand(cast, 0), lane);
  const bool is_unsigned = LLVMIsAUIToFPInst(cast);
  if (is_integer(LLVMTypeOf(from))) {
    if (LLVMGetIntTypeWidth(LLVMTypeOf(from)) > 64)
      build_refusal(compiler, "a conversion of more than 64 bits in a float mode");
    from = LLVMBuildIntCast2(compiler->builder, from, compiler->i64, !is_unsigned, "");
  }
  return BUILD_ENGINE_CALL(compiler, convert, build_type(compiler, from, is_unsigned),
                           build_type(compiler, cast, false),
                           build_number(compiler, NATIVE_ROUNDING_IN_FORCE),
                           build_number(compiler, NATIVE_MAY_FLUSH), from);
}

static void govern_instruction(struct compiler *compiler, LLVMValueRef instruction) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  const bool converts = LLVMIsACastInst(instruction) && !LLVMIsABitCastInst(instruction);
  enum native_calculation calculation = CALCULATE_ADD;
  if (!is_real(lane_type(type)) || !(converts || find_calculation(instruction, &calculation)))
    return;
  build_before(compiler, instruction);
  LLVMValueRef result = LLVMConstNull(type);
  for (unsigned lane = 0; lane == 0 || lane < lane_count(type); lane++) {
    LLVMValueRef bits = converts ? build_conversion(compiler, instruction, lane)
                                 : build_calculation(compiler, instruction, calculation, lane);
    LLVMValueRef real = build_cast(compiler, bits, lane_type(type));
    result = lane_count(type) ? LLVMBuildInsertElement(compiler->builder, result, real,
                                                       build_number(compiler, lane), "")
                              : real;
  }
  replace_instruction(compiler, instruction, result);
}

static void govern_function(struct governor *self, LLVMValueRef function) {
  struct compiler *compiler = self->compiler;
  const struct modes *modes = modes_of(self, function);
  LLVMValueRef mask = build_number(compiler, modes->mask);
  build_before(compiler, first_instruction(function));
  if (modes->refused)
    build_refusal(compiler, modes->refused);
  LLVMValueRef before =
      BUILD_ENGINE_CALL(compiler, float_modes, mask, build_number(compiler, modes->bits));
  FOR_EACH_INSTRUCTION (instruction, function) {
    if (LLVMIsAReturnInst(instruction)) {
      build_before(compiler, instruction);
      BUILD_ENGINE_CALL(compiler, float_modes, mask, before);
    } else {
      govern_instruction(compiler, instruction);
    }
  }
}

void compile_apply_float_modes(struct compiler *compiler) {
  struct governor self = {compiler};
  read_execution_modes(&self);
  FOR_EACH_FUNCTION (function, compiler->module)
    read_attribute(&self, function);
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (self.is_needed && is_own(function))
      govern_function(&self, function);
  }
}
