// Machine code always rounds to even and keeps subnormals. In a module that asks for anything else,
// the engine does the arithmetic that such modes govern. A function sets its modes on entry, so it
// has its caller's except for what it says itself. A constrained intrinsic sets its own rounding.
#include "oracle/native/compile/compile.h"
#include "spirv/grammar.h"

#include <stdlib.h>
#include <string.h>

#define CONSTRAINED_PREFIX "llvm.experimental.constrained."

enum { CALCULATION_OPERANDS = 3, CONSTRAINTS = 2 }; // the rounding, and then the exceptions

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

// What the modes govern, by opcode, or by the name of a builtin or an intrinsic.
static const struct governed {
  LLVMOpcode opcode;
  const char *name;
  enum native_calculation calculation;
  bool converts, is_unsigned;
} governed[] = {
    {LLVMFAdd, "fadd", CALCULATE_ADD},
    {LLVMFSub, "fsub", CALCULATE_SUBTRACT},
    {LLVMFMul, "fmul", CALCULATE_MULTIPLY},
    {LLVMFDiv, "fdiv", CALCULATE_DIVIDE},
    {LLVMCall, "fma", CALCULATE_FMA},
    {LLVMCall, "mad", CALCULATE_FMA},
    {LLVMCall, "fmuladd", CALCULATE_FMA},
    {LLVMCall, "sqrt", CALCULATE_SQRT},
    {LLVMFPTrunc, "fptrunc", .converts = true},
    {LLVMFPExt, "fpext", .converts = true},
    {LLVMSIToFP, "sitofp", .converts = true},
    {LLVMUIToFP, "uitofp", .converts = true, .is_unsigned = true},
};

// NULL if they do not govern it.
static const struct governed *find_governed(LLVMValueRef instruction) {
  LLVMValueRef callee = called_function(instruction);
  const char *symbol = callee ? value_name(callee) : "";
  const bool is_intrinsic = text_skip(&symbol, CONSTRAINED_PREFIX) || text_skip(&symbol, "llvm.");
  const struct mangled name =
      is_intrinsic ? (struct mangled){symbol, strcspn(symbol, ".")} : mangled_split(symbol);
  for (size_t i = 0; is_real(lane_type(LLVMTypeOf(instruction))) && i < COUNT_OF(governed); i++)
    if (LLVMIsACallInst(instruction) ? mangled_is(name, governed[i].name)
                                     : LLVMGetInstructionOpcode(instruction) == governed[i].opcode)
      return &governed[i];
  return NULL;
}

static LLVMValueRef build_type(struct compiler *compiler, LLVMValueRef value, bool is_unsigned) {
  return build_number(compiler, number_spelling(LLVMTypeOf(value), is_unsigned)->scalar);
}

static LLVMValueRef build_calculation(struct compiler *compiler, LLVMValueRef instruction,
                                      enum native_calculation calculation, unsigned lane) {
  const unsigned count = calculation == CALCULATE_SQRT ? 1 : calculation == CALCULATE_FMA ? 3 : 2;
  LLVMValueRef x[CALCULATION_OPERANDS];
  for (unsigned i = 0; i < CALCULATION_OPERANDS; i++)
    x[i] = i < count ? build_lane(compiler, LLVMGetOperand(instruction, i), lane)
                     : build_number(compiler, 0);
  return BUILD_ENGINE_CALL(compiler, calculate, build_number(compiler, calculation),
                           build_type(compiler, instruction, false), x[0], x[1], x[2]);
}

static LLVMValueRef build_conversion(struct compiler *compiler, LLVMValueRef cast, bool is_unsigned,
                                     unsigned lane) {
  LLVMValueRef from = build_lane(compiler, LLVMGetOperand(cast, 0), lane);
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

// Builds what is to replace the instruction.
static LLVMValueRef build_governed(struct compiler *compiler, LLVMValueRef instruction,
                                   const struct governed *row) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  LLVMValueRef result = LLVMConstNull(type);
  for (unsigned lane = 0; lane == 0 || lane < lane_count(type); lane++) {
    LLVMValueRef bits = row->converts
                            ? build_conversion(compiler, instruction, row->is_unsigned, lane)
                            : build_calculation(compiler, instruction, row->calculation, lane);
    LLVMValueRef real = build_cast(compiler, bits, lane_type(type));
    result = lane_count(type) ? LLVMBuildInsertElement(compiler->builder, result, real,
                                                       build_number(compiler, lane), "")
                              : real;
  }
  return result;
}

// The rounding that a constrained intrinsic names, or NATIVE_ROUNDING_IN_FORCE.
static unsigned named_rounding(LLVMValueRef instruction) {
  static const char *const names[] = {[NATIVE_RTE] = "round.tonearest",
                                      [NATIVE_RTZ] = "round.towardzero",
                                      [NATIVE_RTP] = "round.upward",
                                      [NATIVE_RTN] = "round.downward"};
  LLVMValueRef callee = called_function(instruction);
  if (!callee || !has_prefix(value_name(callee), CONSTRAINED_PREFIX))
    return NATIVE_ROUNDING_IN_FORCE;
  unsigned length = 0, rounding = 0;
  const char *name = LLVMGetMDString(
      LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - CONSTRAINTS), &length);
  while (rounding < COUNT_OF(names) && !mangled_is((struct mangled){name, length}, names[rounding]))
    rounding++;
  return rounding;
}

static void govern_instruction(struct governor *self, LLVMValueRef instruction) {
  enum { EACH_WIDTH = 1 | 1 << FLOAT_MODE_BITS | 1 << 2 * FLOAT_MODE_BITS };
  struct compiler *compiler = self->compiler;
  const unsigned rounding = named_rounding(instruction);
  const bool is_named = rounding != NATIVE_ROUNDING_IN_FORCE,
             is_directed = is_named && rounding != NATIVE_RTE;
  if (!self->is_needed && !is_directed)
    return;
  const struct governed *row = find_governed(instruction);
  build_before(compiler, instruction);
  if (!row && is_directed)
    build_refusal(compiler, "a directed rounding of this intrinsic");
  if (!row)
    return;
  LLVMValueRef mask = build_number(compiler, FLOAT_MODE_ROUNDING * EACH_WIDTH);
  LLVMValueRef before = is_named ? BUILD_ENGINE_CALL(compiler, float_modes, mask,
                                                     build_number(compiler, rounding * EACH_WIDTH))
                                 : NULL;
  LLVMValueRef result = build_governed(compiler, instruction, row);
  if (before)
    BUILD_ENGINE_CALL(compiler, float_modes, mask, before);
  replace_instruction(compiler, instruction, result);
}

static void set_modes_within(struct governor *self, LLVMValueRef function) {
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
      set_modes_within(&self, function);
    FOR_EACH_INSTRUCTION (instruction, function)
      govern_instruction(&self, instruction);
  }
}
