// SPV_INTEL_masked_gather_scatter: llvm.masked.gather and llvm.masked.scatter. Without it,
// regularizing has made single loads and stores of them.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pointers.h"

// Before LLVM 22 the alignment is an argument after the pointers, and from then on their attribute.
enum { COUNT_WITH_ALIGNMENT = 4 };

static LLVMValueRef read_access(struct reader *reader, int scatters) {
  const size_t first = scatters ? 1 : 0; // of the pointers, the alignment and the mask
  LLVMValueRef pointers = reader_operand_of(reader, first, SORT_POINTER);
  LLVMTypeRef data = scatters ? LLVMTypeOf(reader_operand_of(reader, 0, SORT_INTEGER | SORT_FLOAT))
                              : reader_result_of(reader, SORT_INTEGER | SORT_FLOAT);
  if (!type_lanes(data) || type_lanes(data) != type_lanes(LLVMTypeOf(pointers)))
    reader_fail(reader, "the data and the pointers must be vectors of one length");
  const unsigned space = LLVMGetPointerAddressSpace(type_scalar(LLVMTypeOf(pointers)));
  pointers = LLVMBuildPointerCast(reader->builder, pointers,
                                  type_shaped(LLVMPointerType(type_scalar(data), space), data), "");
  const uint32_t stated = reader_alignment(reader, reader->at.operands[first + 1]);
  const uint32_t alignment = stated ? stated : 1;
  LLVMValueRef function =
      reader_declare_intrinsic(reader, scatters ? "llvm.masked.scatter" : "llvm.masked.gather",
                               INTRINSIC_TYPES(data, LLVMTypeOf(pointers)));
  const bool takes_alignment = LLVMCountParams(function) == COUNT_WITH_ALIGNMENT;

  LLVMValueRef arguments[COUNT_WITH_ALIGNMENT];
  unsigned count = 0;
  if (scatters)
    arguments[count++] = reader_operand(reader, 0);
  arguments[count++] = pointers;
  if (takes_alignment)
    arguments[count++] = reader_i32(reader, alignment);
  arguments[count++] = reader_operand_as(reader, first + 2, type_shaped(reader->i1, data));
  // The specification fills with one component, and llvm-spirv with a vector.
  if (!scatters && LLVMTypeOf(reader_operand(reader, 3)) == type_scalar(data))
    arguments[count++] = reader_splat(reader, reader_operand(reader, 3), type_lanes(data));
  else if (!scatters)
    arguments[count++] = reader_operand_as(reader, 3, data);
  LLVMValueRef call = LLVMBuildCall2(reader->builder, LLVMGlobalGetValueType(function), function,
                                     arguments, count, "");
  if (!takes_alignment)
    LLVMAddCallSiteAttribute(call, first + 1, reader_attribute(reader, "align", alignment));
  return call;
}

static spirv_id write_access(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const bool scatters = ir_type_is(call->result, LLVMVoidTypeKind);
  const unsigned first = scatters ? 1 : 0;
  const bool has_alignment = call->count == COUNT_WITH_ALIGNMENT;
  const spirv_id data = call_value(call, scatters ? 0 : call->count - 1),
                 type = writer_type_of(writer, data);
  spirv_id pointers = call_value(call, first);
  const spirv_id given = writer_type_of(writer, pointers);
  const spirv_id wanted = writer_with_scalar(
      writer, given,
      writer_pointer_in(writer, writer_storage(writer, writer_scalar(writer, given)),
                        writer_scalar(writer, type)));
  if (given != wanted)
    pointers = writer_emit_1(writer, SpvOpBitcast, wanted, pointers);
  const uint32_t alignment = has_alignment ? call_literal(call, first + 1)
                                           : ir_argument_alignment(call->instruction, first);
  const spirv_id mask = call_value(call, first + 1 + has_alignment);
  return scatters ? writer_emit(writer, SpvOpMaskedScatterINTEL, 0,
                                SPIRV_WORDS(data, pointers, alignment, mask))
                  : writer_emit(writer, SpvOpMaskedGatherINTEL, type,
                                SPIRV_WORDS(pointers, alignment, mask, data));
}

const struct extension extension_gather_scatter = {
    .rules = (const struct reader_rule[]){{SpvOpMaskedGatherINTEL, read_access, false},
                                          {SpvOpMaskedScatterINTEL, read_access, true},
                                          {0}},
    .call_rules = (const struct call_rule[]){{"llvm.masked.gather.", write_access},
                                             {"llvm.masked.scatter.", write_access},
                                             {0}},
};
