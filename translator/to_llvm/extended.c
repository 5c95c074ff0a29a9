// OpExtInst: the instructions of OpenCL.std.
#include "translator/to_llvm/calls.h"

#include <spirv/unified1/OpenCL.std.h>
#include <stdio.h>

enum { FIRST_ARGUMENT = 2 }; // after the set and the instruction's number

static bool is_load(uint32_t number) {
  return number == OpenCLstd_Vloadn || number == OpenCLstd_Vload_half ||
         number == OpenCLstd_Vload_halfn || number == OpenCLstd_Vloada_halfn;
}

static bool has_rounding(uint32_t number) {
  return number == OpenCLstd_Vstore_half_r || number == OpenCLstd_Vstore_halfn_r ||
         number == OpenCLstd_Vstorea_halfn_r;
}

static size_t id_count(struct reader *reader, const struct builtin *row) {
  if (row->family != BUILTIN_VECTOR_MEMORY)
    return reader->at.operand_count - FIRST_ARGUMENT;
  return is_load(row->code) ? 2 : 3;
}

static LLVMValueRef call_spirv(struct reader *reader, const struct builtin *row) {
  // The name says what the arguments do not.
  const bool names_result =
      is_load(row->code) ||
      (row->code == OpenCLstd_Nan &&
       LLVMGetTypeKind(type_scalar(reader_result_type(reader))) == LLVMBFloatTypeKind);
  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "__spirv_ocl_%s%s", spirv_extended_name(SPIRV_SET_OPENCL, row->code),
           names_result ? reader_result_suffix(reader, false) : "");
  struct builtin_call call = {.name = name, .result = reader_result_type(reader)};
  // Consumers of typed pointers know offsets as signed, and none has a const format.
  unsigned dropped = row->code == OpenCLstd_Printf ? MANGLE_CONST : 0;
  if (row->family == BUILTIN_VECTOR_MEMORY && reader->typed_pointers)
    dropped = MANGLE_UNSIGNED;
  const size_t count = id_count(reader, row);
  for (size_t i = 0; i < count; i++)
    call_add_operand(reader, &call, FIRST_ARGUMENT + i, call_mangling(row, i) & ~dropped);
  for (size_t i = FIRST_ARGUMENT + count; i < reader->at.operand_count; i++)
    call_add(reader, &call, reader_i32(reader, reader->at.operands[i]), "i");
  return call_emit(reader, &call);
}

static LLVMValueRef call_printf(struct reader *reader) {
  struct builtin_call call = {.name = "printf",
                              .result = reader_result_of(reader, SORT_INTEGER | SORT_SCALAR),
                              .traits = CALL_UNMANGLED | CALL_VARIADIC};
  LLVMValueRef format = reader_operand_of(reader, FIRST_ARGUMENT, SORT_POINTER | SORT_SCALAR);
  call_add(reader, &call,
           reader_byte_pointer(reader, format, LLVMGetPointerAddressSpace(LLVMTypeOf(format))),
           NULL);
  for (size_t i = FIRST_ARGUMENT + 1; i < reader->at.operand_count; i++)
    call_add(reader, &call, reader_operand(reader, i), NULL);
  return call_emit(reader, &call);
}

// vload4, vstorea_half2_rtz and the like.
static void spell_memory_name(struct reader *reader, const struct builtin *row, char *name) {
  LLVMTypeRef data = is_load(row->code) ? reader_result_type(reader)
                                        : LLVMTypeOf(reader_operand(reader, FIRST_ARGUMENT));
  const char *stem = row->name;
  if (!type_lanes(data) && row->code != OpenCLstd_Vloadn && row->code != OpenCLstd_Vstoren)
    stem = is_load(row->code) ? "vload_half" : "vstore_half";
  // A precision of 0 prints nothing for a scalar.
  const int length = snprintf(name, CALL_NAME_CAPACITY, "%s%.0u", stem, type_lanes(data));
  if (!has_rounding(row->code))
    return;
  const SpvFPRoundingMode mode =
      reader_rounding_mode(reader, reader_word(reader, FIRST_ARGUMENT + 3));
  snprintf(name + length, CALL_NAME_CAPACITY - length, "_%s", builtin_rounding_names[mode]);
}

static LLVMValueRef call_opencl(struct reader *reader, const struct builtin *row) {
  char name[CALL_NAME_CAPACITY];
  struct builtin_call call = {.name = row->name, .result = reader_result_type(reader)};
  if (row->family == BUILTIN_VECTOR_MEMORY) {
    spell_memory_name(reader, row, name);
    call.name = name;
  }
  const bool takes_size = row->family == BUILTIN_VECTOR_MEMORY || row->code == OpenCLstd_Prefetch;
  for (size_t i = 0; i < id_count(reader, row); i++) {
    const size_t index = FIRST_ARGUMENT + i;
    if (takes_size && builtin_parameter(row, i) == 'u')
      call_add_number(reader, &call,
                      reader_resize(reader, reader_operand(reader, index), reader->size_type),
                      MANGLE_UNSIGNED);
    else
      call_add_operand(reader, &call, index, call_mangling(row, i));
  }
  return call_emit(reader, &call);
}

static LLVMValueRef read_extended(struct reader *reader, int detail) {
  (void)detail;
  const spirv_id import = reader->at.operands[0];
  const enum spirv_set set = spirv_set_of(reader->module, import);
  if (set == SPIRV_SET_UNKNOWN)
    reader_fail(reader, "the instruction set %s is not supported",
                spirv_string_at(spirv_definition(reader->module, import).operands));
  if (set != SPIRV_SET_OPENCL) // the others do not change what a module means
    return reader->at.type && reader_result_type(reader) != reader->void_type
               ? LLVMGetUndef(reader_sized_type(reader, reader->at.type))
               : NULL;
  const struct builtin *row = builtin_of_extended(reader->at.operands[1]);
  if (!row)
    reader_fail(reader, "OpenCL.std has no instruction %u", reader->at.operands[1]);
  if (!reader_writes_opencl(reader))
    return call_spirv(reader, row);
  return row->code == OpenCLstd_Printf ? call_printf(reader) : call_opencl(reader, row);
}

const struct reader_rule reader_extended_rules[] = {
    {SpvOpExtInst, read_extended},
    {0},
};
