// Gives untyped pointers a type. Variables and access chains get the one that they state, and
// parameters the one that they are first used with. Any other points to bytes, and is cast where an
// instruction takes a size from its pointer.
#include "spirv/legalize/rewriter.h"

#include <spirv/unified1/OpenCL.std.h>

static struct spirv_instruction pointer_type(const struct spirv_module *module, spirv_id type) {
  return spirv_definition(module, spirv_scalar_type(module, type));
}

static bool is_untyped(const struct spirv_module *module, spirv_id value) {
  return pointer_type(module, spirv_type_of(module, value)).opcode == SpvOpTypeUntypedPointerKHR;
}

static spirv_id integer_type(struct rewriter *rewriter, uint32_t bits) {
  return REWRITER_TYPE(rewriter, SpvOpTypeInt, bits, 0);
}

// 0 if nothing is known.
static spirv_id pointee_of(const struct rewriter *rewriter, spirv_id value) {
  const struct spirv_instruction type =
      pointer_type(rewriter->module, spirv_type_of(rewriter->module, value));
  return type.opcode == SpvOpTypePointer ? type.operands[1]
                                         : (spirv_id)map_get(&rewriter->pointees, value);
}

// A pointer, or a vector of them, in the storage class of `model`.
static spirv_id pointer_like(struct rewriter *rewriter, spirv_id model, spirv_id pointee) {
  const struct spirv_instruction type = pointer_type(rewriter->module, model);
  if (type.opcode != SpvOpTypePointer && type.opcode != SpvOpTypeUntypedPointerKHR)
    spirv_fail(rewriter->arena, rewriter->module, rewriter->original, "type %%%u is not a pointer",
               model);
  return rewriter_type_like(rewriter, model,
                            REWRITER_TYPE(rewriter, SpvOpTypePointer, type.operands[0], pointee));
}

static void set_result_pointee(struct rewriter *rewriter, struct spirv_instruction *instruction,
                               spirv_id pointee) {
  instruction->type = pointer_like(rewriter, instruction->type, pointee);
  *map_slot(rewriter->arena, &rewriter->pointees, instruction->result) = pointee;
}

static void cast_operand(struct rewriter *rewriter, struct spirv_instruction *instruction,
                         size_t index, spirv_id pointee) {
  const spirv_id pointer = instruction->operands[index];
  if (!pointee || pointee_of(rewriter, pointer) == pointee)
    return;
  const spirv_id type = pointer_like(rewriter, spirv_type_of(rewriter->module, pointer), pointee);
  rewriter_edit(rewriter, instruction)[index] =
      rewriter_apply(rewriter, SpvOpBitcast, type, pointer);
}

static void remove_operand(struct rewriter *rewriter, struct spirv_instruction *instruction,
                           size_t index) {
  uint32_t *operands = rewriter_edit(rewriter, instruction);
  for (instruction->operand_count--; index < instruction->operand_count; index++)
    operands[index] = operands[index + 1];
}

// OpNop for what is not an untyped access chain.
static SpvOp typed_chain(SpvOp opcode) {
  switch (opcode) {
  case SpvOpUntypedAccessChainKHR: return SpvOpAccessChain;
  case SpvOpUntypedInBoundsAccessChainKHR: return SpvOpInBoundsAccessChain;
  case SpvOpUntypedPtrAccessChainKHR: return SpvOpPtrAccessChain;
  case SpvOpUntypedInBoundsPtrAccessChainKHR: return SpvOpInBoundsPtrAccessChain;
  default: return SpvOpNop;
  }
}

// A selector that selects nothing is left for lowering to refuse.
static spirv_id selected_type(const struct spirv_module *module, spirv_id type, spirv_id selector) {
  const struct spirv_instruction whole = spirv_definition(module, type);
  uint64_t member = 0;
  switch (whole.opcode) {
  case SpvOpTypeStruct:
    spirv_integer_constant(module, selector, &member);
    return spirv_operand_or(whole, member, type);
  case SpvOpTypeArray:
  case SpvOpTypeRuntimeArray:
  case SpvOpTypeMatrix:
  case SpvOpTypeVector: return whole.operands[0];
  default: return type;
  }
}

static void rewrite_chain(struct rewriter *rewriter, struct spirv_instruction *chain) {
  spirv_id type = chain->operands[0];
  chain->opcode = typed_chain(chain->opcode);
  remove_operand(rewriter, chain, 0);
  cast_operand(rewriter, chain, 0, type);
  const bool has_element =
      chain->opcode == SpvOpPtrAccessChain || chain->opcode == SpvOpInBoundsPtrAccessChain;
  for (uint32_t index = 1 + has_element; index < chain->operand_count; index++)
    type = selected_type(rewriter->module, type, chain->operands[index]);
  set_result_pointee(rewriter, chain, type);
}

static void rewrite_constant_chain(struct rewriter *rewriter, struct spirv_instruction *constant) {
  struct spirv_instruction chain = spirv_constant_operation(*constant);
  rewrite_chain(rewriter, &chain);
  uint32_t *operands = rewriter_edit(rewriter, constant);
  operands[0] = chain.opcode;
  for (uint32_t index = 0; index < chain.operand_count; index++)
    operands[index + 1] = chain.operands[index];
  constant->operand_count = chain.operand_count + 1;
  constant->type = chain.type;
}

// The type that an instruction takes its first operand to point to, or 0.
static spirv_id implied_pointee(struct rewriter *rewriter, struct spirv_instruction instruction) {
  const SpvOp opcode = instruction.opcode;
  switch (opcode) {
  case SpvOpPtrDiff:
  case SpvOpCooperativeMatrixLoadKHR:
  case SpvOpCooperativeMatrixStoreKHR: return integer_type(rewriter, 8);
  case SpvOpCopyMemory: return pointee_of(rewriter, instruction.operands[1]);
  case SpvOpAtomicFlagTestAndSet:
  case SpvOpAtomicFlagClear: return integer_type(rewriter, 32);
  case SpvOpAtomicStore: return spirv_type_of(rewriter->module, instruction.operands[3]);
  case SpvOpAtomicFAddEXT:
  case SpvOpAtomicFMinEXT:
  case SpvOpAtomicFMaxEXT: return instruction.type;
  default: return opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor ? instruction.type : 0;
  }
}

// The type that a math function stores through its last operand, or 0.
static spirv_id second_result_type(struct rewriter *rewriter, struct spirv_instruction call) {
  switch (legalize_opencl_number(rewriter->module, call)) {
  case OpenCLstd_Fract:
  case OpenCLstd_Modf:
  case OpenCLstd_Sincos: return call.type;
  case OpenCLstd_Frexp:
  case OpenCLstd_Lgamma_r:
  case OpenCLstd_Remquo: return rewriter_type_like(rewriter, call.type, integer_type(rewriter, 32));
  default: return 0;
  }
}

static void cast_implied_operand(struct rewriter *rewriter, struct spirv_instruction *instruction) {
  const bool is_extended = instruction->opcode == SpvOpExtInst;
  const size_t index = is_extended ? instruction->operand_count - 1 : 0;
  if (instruction->operand_count && is_untyped(rewriter->module, instruction->operands[index]))
    cast_operand(rewriter, instruction, index,
                 is_extended ? second_result_type(rewriter, *instruction)
                             : implied_pointee(rewriter, *instruction));
}

static void rewrite_type(struct rewriter *rewriter, struct spirv_instruction type) {
  const uint32_t storage = type.operands[0];
  const uint32_t operands[] = {storage,
                               storage == SpvStorageClassCodeSectionINTEL
                                   ? REWRITER_TYPE(rewriter, SpvOpTypeFunction,
                                                   rewriter_type(rewriter, SpvOpTypeVoid, NULL, 0))
                                   : integer_type(rewriter, 8)};
  rewriter_emit(rewriter, (struct spirv_instruction){operands, COUNT_OF(operands), SpvOpTypePointer,
                                                     .result = type.result});
}

static void rewrite_parameter(struct rewriter *rewriter, struct spirv_instruction *parameter) {
  const struct spirv_decorations decorations =
      spirv_decorations(rewriter->module, parameter->result);
  for (size_t index = 0; index < decorations.count; index++)
    if (decorations.items[index].kind == SpvDecorationFuncParamAttr &&
        decorations.items[index].operands[0] == SpvFunctionParameterAttributeByVal)
      spirv_fail(rewriter->arena, rewriter->module, *parameter,
                 "an untyped pointer does not say how much ByVal is to copy");
  const spirv_id pointee = pointee_of(rewriter, parameter->result);
  if (pointee)
    set_result_pointee(rewriter, parameter, pointee);
}

static void rewrite(struct rewriter *rewriter, struct spirv_instruction instruction) {
  enum { DATA_TYPE = 1 };
  const SpvOp opcode = instruction.opcode;
  if (opcode == SpvOpTypeUntypedPointerKHR) {
    rewrite_type(rewriter, instruction);
    return;
  }
  if (typed_chain(opcode)) {
    rewrite_chain(rewriter, &instruction);
  } else if (opcode == SpvOpSpecConstantOp && typed_chain(instruction.operands[0])) {
    rewrite_constant_chain(rewriter, &instruction);
  } else if (opcode == SpvOpUntypedVariableKHR && instruction.operand_count > DATA_TYPE) {
    instruction.opcode = SpvOpVariable;
    set_result_pointee(rewriter, &instruction, instruction.operands[DATA_TYPE]);
    remove_operand(rewriter, &instruction, DATA_TYPE);
  } else if (opcode == SpvOpUntypedVariableLengthArrayINTEL) {
    instruction.opcode = SpvOpVariableLengthArrayINTEL;
    set_result_pointee(rewriter, &instruction, instruction.operands[0]);
    remove_operand(rewriter, &instruction, 0);
  } else if (opcode == SpvOpFunctionParameter && is_untyped(rewriter->module, instruction.result)) {
    rewrite_parameter(rewriter, &instruction);
  } else {
    cast_implied_operand(rewriter, &instruction);
  }
  rewriter_emit(rewriter, instruction);
}

static void suggest(struct rewriter *rewriter, spirv_id pointer, spirv_id pointee) {
  const struct spirv_module *module = rewriter->module;
  while (spirv_opcode_of(module, pointee) == SpvOpTypeArray)
    pointee = spirv_definition(module, pointee).operands[0];
  // Bytes are how an optimiser spells any offset.
  if (spirv_opcode_of(module, pointer) == SpvOpFunctionParameter &&
      !pointee_of(rewriter, pointer) && spirv_layout_of(module, pointee).size > 1)
    *map_slot(rewriter->arena, &rewriter->pointees, pointer) = pointee;
}

// This decides only how a kernel's signature reads, and which inputs diff derives for it.
static void suggest_parameter_types(struct rewriter *rewriter) {
  const struct spirv_module *module = rewriter->module;
  SPIRV_FOR_EACH (use, module, module->all) {
    if (typed_chain(use.opcode))
      suggest(rewriter, use.operands[1], use.operands[0]);
    else if (use.opcode == SpvOpLoad)
      suggest(rewriter, use.operands[0], use.type);
    else if (use.opcode == SpvOpStore)
      suggest(rewriter, use.operands[0], spirv_type_of(module, use.operands[1]));
  }
  SPIRV_FOR_EACH (call, module, module->all) {
    const struct spirv_function *callee =
        call.opcode == SpvOpFunctionCall ? spirv_function(module, call.operands[0]) : NULL;
    for (uint32_t index = 0; callee && index < callee->parameter_count; index++)
      suggest(rewriter, spirv_operand_or(call, index + 1, 0),
              pointee_of(rewriter, callee->parameters[index]));
  }
}

static bool is_needed_by(struct spirv_instruction declaration) {
  return declaration.opcode == SpvOpTypeUntypedPointerKHR;
}

const struct legalizing_step LEGALIZE_POINTERS = {is_needed_by, suggest_parameter_types, rewrite};
