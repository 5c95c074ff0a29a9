// SPV_KHR_cooperative_matrix, and what SPV_INTEL_joint_matrix adds to it. In LLVM IR a matrix is
// target("spirv.CooperativeMatrixKHR", component, scope, rows, columns, use), and every instruction
// on one is a call to __spirv_ and its name.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pointers.h"

#include <string.h>

#define TYPE_NAME "spirv.CooperativeMatrixKHR"

enum { SCOPE, ROWS, COLUMNS, USE, PARAMETER_COUNT };

bool extensions_is_matrix(LLVMTypeRef type) {
  struct llvm_target_type parts;
  return llvm_read_target_type(type, &parts) && strcmp(parts.name, TYPE_NAME) == 0;
}

static struct llvm_target_type parts_of(LLVMTypeRef matrix) {
  struct llvm_target_type parts = {0};
  llvm_read_target_type(matrix, &parts);
  return parts;
}

// To LLVM IR.

LLVMTypeRef extensions_read_matrix_type(struct reader *reader, struct spirv_instruction type) {
  struct llvm_target_type parts = {TYPE_NAME, reader_type(reader, type.operands[0]),
                                   .integer_count = PARAMETER_COUNT};
  for (size_t i = 0; i < PARAMETER_COUNT; i++)
    parts.integers[i] = reader_known_integer(reader, type.operands[1 + i]);
  LLVMTypeRef matrix = llvm_make_target_type(reader->context, &parts);
  if (!matrix || !extensions_is_matrix(matrix))
    reader_fail(reader, "cooperative matrices need a build with LLVM 19 or later");
  return matrix;
}

static const char *component_name(struct reader *reader, LLVMTypeRef component) {
  if (ir_is_bfloat(component))
    return "bfloat16";
  if (type_scalar_bits(component) == 4)
    return "int4";
  return reader_type_name(reader, component, component == reader->i32);
}

const char *extensions_mangle_matrix(struct reader *reader, LLVMTypeRef matrix) {
  const struct llvm_target_type parts = parts_of(matrix);
  const char *name =
      arena_format(reader->arena, "__spirv_CooperativeMatrixKHR__%s_%u_%u_%u_%u",
                   component_name(reader, parts.type), parts.integers[SCOPE], parts.integers[ROWS],
                   parts.integers[COLUMNS], parts.integers[USE]);
  return arena_format(reader->arena, "PU3AS%u%zu%s", SPACE_GLOBAL, strlen(name), name);
}

LLVMValueRef extensions_read_matrix_element(struct reader *reader, LLVMValueRef address,
                                            LLVMTypeRef matrix, size_t index) {
  if (index + 1 != reader->at.operand_count || type_lanes(LLVMTypeOf(address)))
    reader_fail(reader, "a matrix takes one pointer and one index");
  struct builtin_call call = {.name = "__spirv_AccessChain",
                              .result = reader_result_of(reader, SORT_POINTER | SORT_SCALAR)};
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(address));
  call_add(reader, &call, address,
           arena_format(reader->arena, "P%s%s",
                        space ? arena_format(reader->arena, "U3AS%u", space) : "",
                        extensions_mangle_matrix(reader, matrix)));
  call_add_number(reader, &call, reader_operand_of(reader, index, SORT_INTEGER | SORT_SCALAR), 0);
  return call_emit(reader, &call);
}

static bool is_matrix_type(struct reader *reader, spirv_id type) {
  return spirv_opcode_of(reader->module, type) == SpvOpTypeCooperativeMatrixKHR;
}

static LLVMValueRef read_filled(struct reader *reader) {
  struct builtin_call call = {.name = "__spirv_CompositeConstruct",
                              .result = reader_result_type(reader)};
  if (reader->at.operand_count != 1)
    reader_fail(reader, "a matrix is made from one component");
  call_add_number(reader, &call, reader_operand_as(reader, 0, parts_of(call.result).type), 0);
  return call_emit(reader, &call);
}

// The operands do not say what type it gives, so its name does.
static LLVMValueRef read_with_type(struct reader *reader, int detail) {
  (void)detail;
  return reader_spirv_builtin(reader,
                              arena_format(reader->arena, "%s%s", reader_mangled_suffix(reader),
                                           extension_conversion_modifiers(reader)),
                              NULL);
}

// The operand is a type, but older producers give a value.
static LLVMValueRef read_length(struct reader *reader, int detail) {
  (void)detail;
  const spirv_id operand = reader->at.operands[0];
  LLVMValueRef matrix = is_matrix_type(reader, operand)
                            ? LLVMGetPoison(reader_type(reader, operand))
                            : reader_value(reader, operand);
  if (!extensions_is_matrix(LLVMTypeOf(matrix)))
    reader_fail(reader, "%%%u is not a matrix type", operand);
  struct builtin_call call = {.name = "__spirv_CooperativeMatrixLengthKHR",
                              .result = reader_result_of(reader, SORT_INTEGER | SORT_SCALAR)};
  call_add(reader, &call, matrix, extensions_mangle_matrix(reader, LLVMTypeOf(matrix)));
  return call_emit(reader, &call);
}

static LLVMValueRef read_by_type(struct reader *reader) {
  const SpvOp opcode = reader->at.opcode;
  if (opcode == SpvOpCompositeExtract || opcode == SpvOpVectorExtractDynamic)
    return is_matrix_type(reader, reader_operand_type(reader, 0))
               ? reader_spirv_builtin(reader, NULL, NULL)
               : NULL;
  if (!is_matrix_type(reader, reader->at.type))
    return NULL;
  switch (opcode) {
  case SpvOpConstantComposite:
  case SpvOpSpecConstantComposite:
  case SpvOpCompositeConstruct:
  case SpvOpConstantCompositeReplicateEXT:
  case SpvOpSpecConstantCompositeReplicateEXT:
  case SpvOpCompositeConstructReplicateEXT: return read_filled(reader);
  case SpvOpCompositeInsert:
  case SpvOpVectorInsertDynamic: return reader_spirv_builtin(reader, NULL, NULL);
  case SpvOpBitcast: // from 8-bit floats to bytes, it changes nothing in LLVM IR
    return LLVMTypeOf(reader_operand(reader, 0)) == reader_result_type(reader)
               ? reader_operand(reader, 0)
               : read_with_type(reader, 0);
  default: break;
  }
  if (opcode >= SpvOpConvertFToU && opcode <= SpvOpFConvert)
    return read_with_type(reader, 0);
  return opcode >= SpvOpSNegate && opcode <= SpvOpMatrixTimesScalar
             ? reader_spirv_builtin(reader, NULL, NULL)
             : NULL;
}

// To SPIR-V.

spirv_id extensions_write_matrix_type(struct writer *writer, LLVMTypeRef matrix) {
  struct spirv_builder *builder = writer->builder;
  const struct llvm_target_type parts = parts_of(matrix);
  writer_need_extension(writer, "SPV_KHR_cooperative_matrix", "a cooperative matrix");
  if (!parts.type || parts.integer_count != PARAMETER_COUNT || ir_components(parts.type) ||
      !(ir_integer_bits(parts.type) > 1 || ir_float_bits(parts.type) || ir_is_bfloat(parts.type)))
    writer_refuse(writer, "%s needs a number's type, a scope, rows, columns and a use",
                  ir_describe_type(writer->arena, matrix));
  if (ir_integer_bits(parts.type) == 4 && !target_has_type(&writer->target, parts.type))
    spirv_require_capability(builder, SpvCapabilityInt4TypeINTEL);
  else if (!target_has_type(&writer->target, parts.type))
    writer_need_extension(writer, "SPV_INTEL_arbitrary_precision_integers",
                          "a matrix of such integers");
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, target_has_type(&writer->target, parts.type)
                          ? writer_type(writer, parts.type)
                          : spirv_type_int(builder, ir_integer_bits(parts.type)));
  for (size_t i = 0; i < PARAMETER_COUNT; i++)
    spirv_push(builder, spirv_constant_u32(builder, parts.integers[i]));
  extensions_check_pushed(writer, SpvOpTypeCooperativeMatrixKHR, 0, mark);
  return spirv_intern_pushed(builder, SpvOpTypeCooperativeMatrixKHR, 0, mark);
}

static const struct access {
  SpvOp opcode;
  int matrix; // among the operands
  unsigned layout;
} accesses[] = {
    {SpvOpCooperativeMatrixLoadKHR, CALLEE_RESULT, 1},
    {SpvOpCooperativeMatrixStoreKHR, 1, 2},
    {SpvOpCooperativeMatrixLoadCheckedINTEL, CALLEE_RESULT, 3},
    {SpvOpCooperativeMatrixStoreCheckedINTEL, 3, 4},
};

static const struct access *access_of(SpvOp opcode) {
  for (size_t i = 0; i < COUNT_OF(accesses); i++)
    if (accesses[i].opcode == opcode)
      return &accesses[i];
  return NULL;
}

bool extensions_accesses_matrix(SpvOp opcode) {
  return access_of(opcode) != NULL;
}

// The stride counts pointees, so no guess will do: the pointee is the number in the mangled name,
// or else a component. SYCL wraps a half or a bfloat16 in a struct of that size, which may stay.
static spirv_id stride_unit(const struct llvm_call *call, spirv_id component) {
  struct writer *writer = call->writer;
  const struct mangled_type *mangled = call_mangled(call, 0);
  if (mangled->pointers == 1 && mangled->bits >= 8)
    return call_pointee(call, 0);
  const spirv_id guessed = writer_contents_type(writer, call_argument(call, 0));
  const bool wraps_component = writer_kind(writer, guessed) == SpvOpTypeStruct &&
                               writer_member_count(writer, guessed) == 1 &&
                               writer_member_type(writer, guessed, 0) == component;
  return wraps_component ? guessed : component;
}

spirv_id extensions_matrix_pointer(const struct llvm_call *call, SpvOp opcode) {
  enum { PACKED_LAYOUT = 2 };
  struct writer *writer = call->writer;
  const struct access *access = access_of(opcode);
  LLVMTypeRef matrix = access->matrix == CALLEE_RESULT
                           ? call->result
                           : LLVMTypeOf(call_argument(call, (unsigned)access->matrix));
  LLVMValueRef pointer = call_argument(call, 0);
  if (!extensions_is_matrix(matrix) || !ir_is_pointer(pointer))
    writer_refuse(writer, "InvalidFunctionCall: %s needs a pointer and a matrix",
                  call->callee->name);
  uint64_t layout = 0;
  if (ir_integer(call_argument(call, access->layout), &layout) && layout == PACKED_LAYOUT &&
      extension_is_allowed(writer, "SPV_INTEL_joint_matrix"))
    spirv_require_capability(writer->builder, SpvCapabilityPackedCooperativeMatrixINTEL);
  const spirv_id component = writer_word(writer, writer_type(writer, matrix), 0);
  return writer_typed_pointer_to(writer, pointer, stride_unit(call, component));
}

// The type of the matrix at that address, or 0. SYCL passes a struct that starts with one.
static spirv_id leading_matrix(struct writer *writer, LLVMValueRef address) {
  spirv_id type = ir_is_pointer(address) ? writer_contents_type(writer, address) : 0;
  while (writer_kind(writer, type) == SpvOpTypeStruct ||
         writer_kind(writer, type) == SpvOpTypeArray)
    type = writer_member_type(writer, type, 0);
  return writer_kind(writer, type) == SpvOpTypeCooperativeMatrixKHR ? type : 0;
}

spirv_id extensions_write_matrix_element(const struct llvm_call *call, SpvOp opcode) {
  struct writer *writer = call->writer;
  LLVMValueRef address = call_argument(call, 0);
  spirv_id matrix = leading_matrix(writer, address);
  if (!matrix)
    matrix = leading_matrix(writer, ir_strip_casts(address));
  if (!matrix || call->count != 2)
    writer_refuse(writer,
                  "InvalidFunctionCall: %s cannot be written as a call, except with a "
                  "pointer to a cooperative matrix and an index",
                  spirv_opcode_name(opcode));
  const spirv_id base = writer_typed_pointer_to(writer, address, matrix);
  const spirv_id type =
      spirv_type_pointer(writer->builder, writer_storage(writer, writer_type_of(writer, base)),
                         writer_word(writer, matrix, 0));
  return writer_emit_2(writer, opcode, type, base, call_value(call, 1));
}

const struct extension extension_cooperative_matrix = {
    .rules = (const struct reader_rule[]){{SpvOpCooperativeMatrixLoadKHR, read_with_type},
                                          {SpvOpCooperativeMatrixLoadCheckedINTEL, read_with_type},
                                          {SpvOpCooperativeMatrixLengthKHR, read_length},
                                          {0}},
    .read_by_type = read_by_type,
};
