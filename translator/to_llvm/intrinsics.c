// Calls to LLVM's intrinsics.
#include "translator/to_llvm/calls.h"

#include <stdio.h>
#include <string.h>

LLVMValueRef reader_declare_intrinsic(struct reader *reader, const char *name, LLVMTypeRef *types,
                                      size_t type_count) {
  const unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  return LLVMGetIntrinsicDeclaration(reader->output, id, types,
                                     LLVMIntrinsicIsOverloaded(id) ? type_count : 0);
}

LLVMValueRef reader_intrinsic(struct reader *reader, const char *name, LLVMTypeRef *types,
                              size_t type_count, LLVMValueRef *arguments, size_t count) {
  LLVMValueRef function = reader_declare_intrinsic(reader, name, types, type_count);
  // The module may have taken the intrinsic's name for something else.
  if (!LLVMIsAFunction(function) || LLVMCountParams(function) != count)
    reader_fail(reader, "the module has its own %s", name);
  return LLVMBuildCall2(reader->builder, LLVMGlobalGetValueType(function), function, arguments,
                        count, "");
}

// Each takes integers of one type.
static const struct intrinsic_expansion {
  const char *prefix, *intrinsic;
  uint32_t parameter_count;
} expansions[] = {
    {"spirv.llvm_fshl_", "llvm.fshl", 3},
    {"spirv.llvm_fshr_", "llvm.fshr", 3},
    {"spirv.llvm_bswap_", "llvm.bswap", 1},
    {"spirv.llvm_umul_with_overflow_", "llvm.umul.with.overflow", 2},
};

// The name ends in the parameters' type, as i32 or v4i16.
static const struct intrinsic_expansion *expansion_of(struct reader *reader, spirv_id function) {
  const char *name = reader_symbol_name(reader, function);
  if (strncmp(name, "spirv.llvm_", strlen("spirv.llvm_")) != 0)
    return NULL;
  const struct spirv_function *source = spirv_function(reader->module, function);
  if (!source || !source->parameter_count)
    return NULL;
  LLVMTypeRef type = reader_type(reader, spirv_type_of(reader->module, source->parameters[0]));
  for (const struct intrinsic_expansion *row = expansions; row < expansions + COUNT_OF(expansions);
       row++) {
    char expected[CALL_NAME_CAPACITY];
    snprintf(expected, sizeof expected, "%s%s%.0ui%u", row->prefix, type_lanes(type) ? "v" : "",
             type_lanes(type), type_scalar_bits(type));
    if (strcmp(name, expected) == 0 && source->parameter_count == row->parameter_count)
      return row;
  }
  return NULL;
}

bool reader_stands_for_intrinsic(struct reader *reader, spirv_id function) {
  return expansion_of(reader, function) != NULL;
}

LLVMValueRef reader_restore_intrinsic(struct reader *reader, spirv_id function) {
  const struct intrinsic_expansion *expansion = expansion_of(reader, function);
  LLVMTypeRef type = LLVMTypeOf(reader_operand_of(reader, 1, SORT_INTEGER));
  LLVMValueRef *arguments = reader_list(reader, expansion->parameter_count);
  for (uint32_t i = 0; i < expansion->parameter_count; i++)
    arguments[i] = reader_operand_as(reader, 1 + i, type);
  LLVMValueRef result = reader_intrinsic(reader, expansion->intrinsic, INTRINSIC_TYPES(type),
                                         arguments, expansion->parameter_count);
  return reader_rebuild(reader, result, reader_result_type(reader));
}
