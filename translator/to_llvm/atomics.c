// Atomic instructions.
#include "translator/to_llvm/calls.h"

#include <stdio.h>
#include <string.h>

enum { POINTER, SCOPE, SEMANTICS, VALUE };             // the operands of most
enum { UNEQUAL_SEMANTICS = VALUE, DESIRED, EXPECTED }; // of a comparison

static const struct builtin *row_of(enum builtin_family family, SpvOp opcode) {
  const struct builtin *row = NULL;
  for (size_t i = 0; (row = builtin_at(i)); i++)
    if (row->code == opcode && row->family == family)
      break;
  return row;
}

static spirv_id object_type(struct reader *reader) {
  const spirv_id type = reader_pointee(reader, reader_operand_type(reader, POINTER));
  if (!type_is(reader_type(reader, type), SORT_INTEGER | SORT_FLOAT | SORT_SCALAR))
    reader_fail(reader, "the pointer is not to a number");
  return type;
}

static void add_value(struct reader *reader, struct builtin_call *call, size_t index,
                      unsigned sign) {
  call_add_number(reader, call,
                  reader_operand_as(reader, index, reader_type(reader, object_type(reader))), sign);
}

static void add_order(struct reader *reader, struct builtin_call *call, size_t index) {
  call_add(reader, call, reader_memory_order(reader, reader->at.operands[index]),
           MANGLED_MEMORY_ORDER);
}

static LLVMValueRef to_generic(struct reader *reader, LLVMValueRef pointer, LLVMTypeRef object) {
  size_t length = 0;
  const char *name = LLVMGetValueName2(pointer, &length);
  text_clear(&reader->text);
  if (length)
    text_format(&reader->text, "%s.as", name);
  return LLVMBuildPointerCast(reader->builder, pointer, LLVMPointerType(object, SPACE_GENERIC),
                              text_string(&reader->text));
}

static LLVMValueRef call_explicit(struct reader *reader) {
  const SpvOp opcode = reader->at.opcode;
  const bool steps = opcode == SpvOpAtomicIIncrement || opcode == SpvOpAtomicIDecrement;
  const SpvOp stepped = opcode == SpvOpAtomicIIncrement ? SpvOpAtomicIAdd : SpvOpAtomicISub;
  const struct builtin *row = row_of(BUILTIN_ATOMIC, steps ? stepped : opcode);
  const unsigned sign = call_mangling(row, 1);
  const spirv_id type = object_type(reader);
  LLVMTypeRef object = reader_type(reader, type);
  if (steps && !type_is(object, SORT_INTEGER))
    reader_fail(reader, "the pointer is not to an integer");

  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "%s_explicit", row->name);
  struct builtin_call call = {.name = name, .result = reader_result_type(reader)};
  call_add(
      reader, &call, to_generic(reader, reader_operand(reader, POINTER), object),
      reader_mangle_pointer(reader, SPACE_GENERIC, type, sign | MANGLE_VOLATILE | MANGLE_ATOMIC));
  LLVMValueRef found = NULL;
  if (opcode == SpvOpAtomicCompareExchange) {
    found = reader_spill(reader, reader_operand_as(reader, EXPECTED, object));
    LLVMSetValueName(found, "expected");
    call_add(reader, &call, to_generic(reader, found, object),
             reader_mangle_pointer(reader, SPACE_GENERIC, type, 0));
    add_value(reader, &call, DESIRED, 0);
    call.result = reader->i1;
  } else if (steps) {
    call_add_number(reader, &call, LLVMConstInt(object, 1, false), 0);
  } else if (reader->at.operand_count > VALUE) {
    add_value(reader, &call, VALUE, sign);
  }
  add_order(reader, &call, SEMANTICS);
  if (opcode == SpvOpAtomicCompareExchange)
    add_order(reader, &call, UNEQUAL_SEMANTICS);
  call_add(reader, &call, reader_memory_scope(reader, reader->at.operands[SCOPE]),
           MANGLED_MEMORY_SCOPE);
  LLVMValueRef result = call_emit(reader, &call);
  return found ? LLVMBuildLoad2(reader->builder, object, found, "") : result;
}

// OpenCL C 1.2 has no atomic loads, stores or flags: an addition or an exchange does their work.
enum { OWN_VALUE = -1 };
static const struct substitute {
  SpvOp opcode, by;
  int value;
} substitutes[] = {
    {SpvOpAtomicLoad, SpvOpAtomicIAdd, 0},
    {SpvOpAtomicStore, SpvOpAtomicExchange, OWN_VALUE},
    {SpvOpAtomicFlagTestAndSet, SpvOpAtomicExchange, 1},
    {SpvOpAtomicFlagClear, SpvOpAtomicExchange, 0},
};

static LLVMValueRef call_legacy(struct reader *reader) {
  struct substitute used = {.by = reader->at.opcode, .value = OWN_VALUE};
  for (size_t i = 0; i < COUNT_OF(substitutes); i++)
    if (substitutes[i].opcode == reader->at.opcode)
      used = substitutes[i];
  const struct builtin *row = row_of(BUILTIN_ATOMIC_LEGACY, used.by);
  const unsigned sign = call_mangling(row, 1);
  LLVMTypeRef object = reader_type(reader, object_type(reader));
  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "%s_%s", object == reader->i64 ? "atom" : "atomic",
           row->name + strlen("atomic_"));
  struct builtin_call call = {.name = name, .result = object};
  call_add_operand(reader, &call, POINTER, sign | MANGLE_VOLATILE);
  if (used.by == SpvOpAtomicCompareExchange) {
    add_value(reader, &call, EXPECTED, sign);
    add_value(reader, &call, DESIRED, sign);
  } else if (used.value != OWN_VALUE) {
    call_add_number(reader, &call, LLVMConstInt(object, used.value, false), sign);
  } else if (reader->at.operand_count > VALUE) {
    add_value(reader, &call, VALUE, sign);
  }
  LLVMValueRef result = call_emit(reader, &call);
  return used.opcode == SpvOpAtomicFlagTestAndSet ? reader_resize(reader, result, reader->i1)
                                                  : result;
}

// OpenCL C 1.2's atomics are relaxed, so fences around one give it its ordering.
static LLVMValueRef call_legacy_in_order(struct reader *reader) {
  enum { LOCAL_AND_GLOBAL = 3 };
  const uint64_t order =
      LLVMConstIntGetZExtValue(reader_memory_order(reader, reader->at.operands[SEMANTICS]));
  if (order == ORDER_RELAXED)
    return call_legacy(reader);
  LLVMValueRef flags = reader_i32(reader, LOCAL_AND_GLOBAL);
  LLVMValueRef scope = reader_memory_scope(reader, reader->at.operands[SCOPE]);
  if (order != ORDER_ACQUIRE)
    reader_fence(reader, flags, reader_i32(reader, order), scope);
  LLVMValueRef result = call_legacy(reader);
  if (order != ORDER_RELEASE)
    reader_fence(reader, flags, reader_i32(reader, order), scope);
  return result;
}

static LLVMValueRef read_atomic(struct reader *reader, int takes_floats) {
  if (reader->at.opcode == SpvOpAtomicCompareExchangeWeak) // SPIR-V defines the two alike
    reader->at.opcode = SpvOpAtomicCompareExchange;
  if (!reader_writes_opencl(reader))
    return reader_spirv_builtin(reader, NULL, builtin_of_opcode(reader->at.opcode));
  uint64_t semantics = 0;
  if (reader->options->environment == ENVIRONMENT_CL_1_2 &&
      spirv_integer_constant(reader->module, reader->at.operands[SEMANTICS], &semantics) &&
      (takes_floats || type_is(reader_type(reader, object_type(reader)), SORT_INTEGER)))
    return call_legacy_in_order(reader);
  return call_explicit(reader);
}

const struct reader_rule reader_atomic_rules[] = {
    {SpvOpAtomicLoad, read_atomic},
    {SpvOpAtomicStore, read_atomic, true},
    {SpvOpAtomicExchange, read_atomic, true},
    {SpvOpAtomicCompareExchange, read_atomic},
    {SpvOpAtomicCompareExchangeWeak, read_atomic},
    {SpvOpAtomicIIncrement, read_atomic},
    {SpvOpAtomicIDecrement, read_atomic},
    {SpvOpAtomicIAdd, read_atomic},
    {SpvOpAtomicISub, read_atomic},
    {SpvOpAtomicSMin, read_atomic},
    {SpvOpAtomicUMin, read_atomic},
    {SpvOpAtomicSMax, read_atomic},
    {SpvOpAtomicUMax, read_atomic},
    {SpvOpAtomicAnd, read_atomic},
    {SpvOpAtomicOr, read_atomic},
    {SpvOpAtomicXor, read_atomic},
    {SpvOpAtomicFlagTestAndSet, read_atomic},
    {SpvOpAtomicFlagClear, read_atomic},
    {SpvOpAtomicFAddEXT, read_atomic, true},
    {SpvOpAtomicFMinEXT, read_atomic, true},
    {SpvOpAtomicFMaxEXT, read_atomic, true},
    {0},
};
