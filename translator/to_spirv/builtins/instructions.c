// A call whose arguments are an instruction's operands: any __spirv_OpName, and most of OpenCL C's
// group, pipe and event functions. The grammar says which operands are ids and which are literals.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pointers.h"

#include <string.h>

static bool within(SpvOp opcode, SpvOp first, SpvOp last) {
  return opcode >= first && opcode <= last;
}

static bool is_logical_group(SpvOp opcode) {
  return within(opcode, SpvOpGroupNonUniformLogicalAnd, SpvOpGroupNonUniformLogicalXor) ||
         within(opcode, SpvOpGroupLogicalAndKHR, SpvOpGroupLogicalXorKHR) ||
         within(opcode, SpvOpGroupAll, SpvOpGroupAny) ||
         within(opcode, SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAny);
}

// OpenCL C has ints where these have bools.
static bool gives_bool(SpvOp opcode) {
  return (within(opcode, SpvOpAny, SpvOpFUnordGreaterThanEqual) && opcode != SpvOpSelect) ||
         is_logical_group(opcode) || opcode == SpvOpGroupNonUniformElect ||
         opcode == SpvOpGroupNonUniformAllEqual || opcode == SpvOpIsValidEvent ||
         opcode == SpvOpIsValidReserveId || within(opcode, SpvOpPtrEqual, SpvOpPtrNotEqual) ||
         within(opcode, SpvOpGroupNonUniformInverseBallot, SpvOpGroupNonUniformBallotBitExtract);
}

static bool takes_bool(SpvOp opcode, unsigned operand) {
  if (is_logical_group(opcode) || opcode == SpvOpGroupNonUniformBallot)
    return operand == (spirv_opcode_entry(opcode)->operand_count > 2 ? 2U : 1U);
  return (within(opcode, SpvOpAny, SpvOpAll) || opcode == SpvOpSelect) && operand == 0;
}

static SpvOp pointed_handle(SpvOp opcode, unsigned operand) {
  if (opcode == SpvOpGroupWaitEvents && operand == 2)
    return SpvOpTypeEvent;
  const bool is_event_list = (opcode == SpvOpEnqueueMarker && (operand == 2 || operand == 3)) ||
                             (opcode == SpvOpEnqueueKernel && (operand == 4 || operand == 5));
  return is_event_list ? SpvOpTypeDeviceEvent : SpvOpNop;
}

static bool is_packet(SpvOp opcode, unsigned operand) {
  if (opcode == SpvOpReservedReadPipe || opcode == SpvOpReservedWritePipe)
    return operand == 3;
  return operand == 1 &&
         (opcode == SpvOpReadPipe || opcode == SpvOpWritePipe ||
          opcode == SpvOpReadPipeBlockingINTEL || opcode == SpvOpWritePipeBlockingINTEL);
}

// work_group_broadcast takes the components of a local id one by one.
static spirv_id local_id(const struct llvm_call *call, unsigned *next) {
  struct writer *writer = call->writer;
  const unsigned count = call->count - *next;
  const spirv_id type = spirv_type_vector(
      writer->builder, writer_type(writer, LLVMTypeOf(call_argument(call, *next))), count);
  spirv_id vector = spirv_intern(writer->builder, SpvOpUndef, type, SPIRV_NO_WORDS);
  for (uint32_t i = 0; i < count; i++)
    vector = writer_emit(writer, SpvOpCompositeInsert, type,
                         SPIRV_WORDS(call_value(call, *next + i), vector, i));
  *next = call->count;
  return vector;
}

static spirv_id id_operand(const struct llvm_call *call, SpvOp opcode, unsigned operand,
                           unsigned *next) {
  if (opcode == SpvOpGroupBroadcast && operand == 2 && call->count - *next > 1)
    return local_id(call, next);
  const unsigned index = (*next)++;
  const SpvOp handle = callee_handle_at(opcode, (int)operand);
  if (handle)
    return call_handle(call, index, handle);
  if (pointed_handle(opcode, operand))
    return call_handle_pointer(call, index, pointed_handle(opcode, operand));
  LLVMValueRef function = LLVMIsAFunction(ir_strip_casts(call_argument(call, index)));
  if (function && (within(opcode, SpvOpEnqueueKernel, SpvOpGetKernelMaxNumSubgroups) ||
                   opcode == SpvOpTaskSequenceCreateINTEL))
    return writer_use_function(call->writer, function);
  if (opcode == SpvOpCooperativeMatrixLengthKHR)
    return writer_type(call->writer, LLVMTypeOf(call_argument(call, index)));
  if (operand == 0 && extensions_accesses_matrix(opcode))
    return extensions_matrix_pointer(call, opcode);
  if (call->writer->target.untyped_pointers &&
      (opcode == SpvOpPtrDiff || opcode == SpvOpCopyMemory))
    return writer_typed_pointer_to(call->writer, call_argument(call, index), call_pointee(call, 0));
  if (call->writer->target.untyped_pointers && is_packet(opcode, operand) &&
      ir_is_pointer(call_argument(call, index)))
    return writer_typed_pointer_to(call->writer, call_argument(call, index),
                                   spirv_type_int(call->writer->builder, 8));
  if (operand == 0 && (opcode == SpvOpLoad || opcode == SpvOpStore))
    return writer_pointer_to(call->writer, call_argument(call, index),
                             opcode == SpvOpLoad
                                 ? call_type(call)
                                 : writer_value_type(call->writer, call_argument(call, 1)));
  if (opcode == SpvOpStore || (within(opcode, SpvOpPtrEqual, SpvOpPtrDiff)))
    return writer_value_as(
        call->writer, call_argument(call, index),
        writer_value_type(call->writer, call_argument(call, opcode == SpvOpStore)));
  const spirv_id value = call_value(call, index);
  return takes_bool(opcode, operand) ? writer_to_bool(call->writer, value) : value;
}

static void push_operand(const struct llvm_call *call, SpvOp opcode, enum spirv_kind kind,
                         unsigned operand, unsigned *next) {
  struct spirv_builder *builder = call->writer->builder;
  const enum spirv_category category = spirv_kind_category(kind);
  if (category == SPIRV_CATEGORY_ID) {
    spirv_push(builder, id_operand(call, opcode, operand, next));
    return;
  }
  const uint32_t literal = call_literal(call, (*next)++);
  spirv_push(builder, literal);
  if (category == SPIRV_CATEGORY_VALUE_ENUM && !spirv_enumerant(kind, literal))
    writer_refuse(call->writer, "InvalidFunctionCall: %u is no %s", literal, spirv_kind_name(kind));
  for (unsigned bit = 0; category == SPIRV_CATEGORY_BIT_ENUM && bit < 32; bit++) {
    const struct spirv_entry *entry = literal >> bit & 1 ? spirv_enumerant(kind, 1U << bit) : NULL;
    for (unsigned i = 0; entry && i < entry->operand_count; i++)
      push_operand(call, SpvOpNop, entry->operands[i].kind, 0, next);
  }
}

static void push_operands(const struct llvm_call *call, SpvOp opcode, size_t mark) {
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  unsigned next = 0;
  for (unsigned operand = (unsigned)(spirv_mark(call->writer->builder) - mark);
       operand < entry->operand_count;) {
    const struct spirv_operand_rule rule = entry->operands[operand];
    if (rule.quantity != SPIRV_ONE && next == call->count)
      break;
    push_operand(call, opcode, rule.kind, operand, &next);
    operand += rule.quantity != SPIRV_MANY;
  }
  if (next != call->count)
    writer_refuse(call->writer, "InvalidFunctionCall: %s takes %u arguments, and is given %u",
                  call->callee->name, next, call->count);
}

// The grammar lists several capabilities for some, of which a kernel needs a particular one.
static void require_capabilities(const struct llvm_call *call, SpvOp opcode) {
  struct spirv_builder *builder = call->writer->builder;
  if (within(opcode, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor)) {
    const uint32_t operation =
        call->callee->builtin ? call->callee->builtin->variant : call_literal(call, 1);
    spirv_require_capability(builder, operation == SpvGroupOperationClusteredReduce
                                          ? SpvCapabilityGroupNonUniformClustered
                                          : SpvCapabilityGroupNonUniformArithmetic);
  } else if (within(opcode, SpvOpBitFieldInsert, SpvOpBitReverse)) {
    writer_need_extension(call->writer, "SPV_KHR_bit_instructions", spirv_opcode_name(opcode));
    spirv_require_capability(builder, SpvCapabilityBitInstructions);
  } else if (opcode == SpvOpGroupNonUniformBroadcast &&
             !LLVMIsAConstant(call_argument(call, call->count - 1)) &&
             spirv_allows_version(builder, SPIRV_VERSION(1, 5))) {
    spirv_require_version(builder, SPIRV_VERSION(1, 5));
  }
}

spirv_id call_write_instruction(const struct llvm_call *call, SpvOp opcode, size_t mark) {
  struct writer *writer = call->writer;
  if (!spirv_opcode_entry(opcode))
    writer_refuse(writer, "%s needs opcode %u, which is newer than the SPIRV-Headers of this build",
                  call->callee->name, opcode);
  if (opcode == SpvOpLessOrGreater) // deprecated, and gone from SPIR-V 1.6
    opcode = SpvOpFOrdNotEqual;
  if (opcode == SpvOpDot && !ir_components(LLVMTypeOf(call_argument(call, 0))))
    opcode = SpvOpFMul;
  const spirv_id type = spirv_opcode_entry(opcode)->has_type ? call_type(call) : 0;
  if (strstr(call->callee->name, "_clustered_") && call->count)
    call_literal(call, call->count - 1); // refuses a cluster's size that is not a constant
  push_operands(call, opcode, mark);
  require_capabilities(call, opcode);
  extensions_check_pushed(writer, opcode, type, mark);
  if (!gives_bool(opcode))
    return spirv_emit_pushed(writer->builder, opcode, type, mark);
  const spirv_id bools = writer_with_scalar(writer, type, spirv_type_bool(writer->builder));
  return writer_from_bool(writer, spirv_emit_pushed(writer->builder, opcode, bools, mark), type,
                          writer_components(writer, type) ? UINT64_MAX : 1);
}

static spirv_id specialization_constant(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const uint32_t number = call_literal(call, 0);
  const spirv_id type = call_type(call);
  uint64_t bits;
  if (!ir_number_bits(call_argument(call, 1), &bits) || ir_components(call->result) ||
      ir_integer_bits(call->result) > 64 ||
      !(ir_integer_bits(call->result) || ir_float_bits(call->result)))
    writer_refuse(writer,
                  "InvalidFunctionCall: a specialization constant's default must be a number");
  // A SpecId belongs to one constant, however many calls ask for it.
  uint64_t *known = map_slot(writer->arena, &writer->specializations, number);
  if (*known && writer_type_of(writer, (spirv_id)*known) == type)
    return (spirv_id)*known;
  const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
  const spirv_id id =
      ir_integer_bits(call->result) == 1
          ? spirv_emit(writer->builder, bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse, type,
                       SPIRV_NO_WORDS)
          : spirv_emit(writer->builder, SpvOpSpecConstant, type, words,
                       writer_word(writer, type, 0) > 32 ? 2 : 1);
  spirv_decorate(writer->builder, id, SPIRV_WORDS(SpvDecorationSpecId, number));
  *known = id;
  return id;
}

static spirv_id constant(const struct llvm_call *call, SpvOp opcode) {
  const size_t mark = spirv_mark(call->writer->builder);
  push_operands(call, opcode, mark);
  return spirv_intern_pushed(call->writer->builder, opcode, call_type(call), mark);
}

static spirv_id atomic(const struct llvm_call *call, SpvOp opcode) {
  if (opcode == SpvOpAtomicCompareExchangeWeak) // means the same, and is gone from SPIR-V 1.4
    opcode = SpvOpAtomicCompareExchange;
  const size_t count = spirv_opcode_entry(opcode)->operand_count - 1U;
  uint32_t operands[5];
  for (unsigned i = 0; i < count; i++)
    operands[i] = call_value(call, i + 1);
  const spirv_id type =
      opcode == SpvOpAtomicStore ? writer_type_of(call->writer, operands[2]) : call_type(call);
  const spirv_id result =
      writer_emit_atomic(call->writer, opcode, type, call_argument(call, 0), operands, count);
  return opcode == SpvOpAtomicFlagTestAndSet ? writer_from_bool(call->writer, result, type, 1)
                                             : result;
}

spirv_id call_write_spirv(const struct llvm_call *call) {
  const SpvOp opcode = call->callee->code;
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  if (ir_starts_with(entry->name, "OpAtomic"))
    return atomic(call, opcode);
  switch (opcode) {
  case SpvOpSpecConstant: return specialization_constant(call);
  case SpvOpSpecConstantComposite:
  case SpvOpConstantSampler:
  case SpvOpConstantPipeStorage: return constant(call, opcode);
  case SpvOpGenericCastToPtr:
  case SpvOpGenericCastToPtrExplicit: return call_write_address_space(call);
  case SpvOpGroupAsyncCopy: return call_write_async_copy(call);
  case SpvOpSampledImage:
  case SpvOpImageRead:
  case SpvOpImageWrite:
  case SpvOpImageSampleExplicitLod: return call_write_image_instruction(call);
  default: break;
  }
  if (within(opcode, SpvOpUConvert, SpvOpFConvert) &&
      LLVMTypeOf(call_argument(call, 0)) == call->result) // these must change the width
    return call_value(call, 0);
  if (opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain)
    return extensions_write_matrix_element(call, opcode);
  if (within(opcode, SpvOpSDot, SpvOpSUDotAccSat))
    return call_write_dot_product(call);
  if (entry->instruction_class != SPIRV_CLASS_OTHER || spirv_is_terminator(opcode) ||
      (opcode < SpvOpVectorExtractDynamic && !within(opcode, SpvOpLoad, SpvOpCopyMemorySized) &&
       opcode != SpvOpGenericPtrMemSemantics) ||
      within(opcode, SpvOpPhi, SpvOpLabel))
    writer_refuse(call->writer, "InvalidFunctionCall: %s cannot be written as a call", entry->name);
  return call_decorate_conversion(
      call, call_write_instruction(call, opcode, spirv_mark(call->writer->builder)));
}
