// Atomic instructions.
#include "translator/to_llvm/calls.h"
#include "translator/to_spirv/ir.h"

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

static LLVMTypeRef object_type(struct reader *reader) {
  LLVMTypeRef type = reader_accessed_type(reader, reader_word(reader, POINTER));
  if (!type_is(type, SORT_INTEGER | SORT_FLOAT | SORT_SCALAR))
    reader_fail(reader, "the pointer is not to a number");
  return type;
}

static void add_value(struct reader *reader, struct builtin_call *call, size_t index,
                      unsigned sign) {
  call_add_number(reader, call, reader_operand_as(reader, index, object_type(reader)), sign);
}

// OpenCL C wants an exchange to order at least as much when it succeeds as when it fails.
static LLVMValueRef order_of(struct reader *reader) {
  LLVMValueRef order = reader_memory_order(reader, reader->at.operands[SEMANTICS]);
  uint64_t unequal = 0;
  if (reader->at.opcode != SpvOpAtomicCompareExchange || !LLVMIsAConstantInt(order) ||
      !spirv_integer_constant(reader->module, reader->at.operands[UNEQUAL_SEMANTICS], &unequal))
    return order;
  const uint64_t success = LLVMConstIntGetZExtValue(order);
  const uint64_t failure =
      LLVMConstIntGetZExtValue(reader_memory_order(reader, reader->at.operands[UNEQUAL_SEMANTICS]));
  const bool are_halves = (success == ORDER_RELEASE && failure == ORDER_ACQUIRE) ||
                          (success == ORDER_ACQUIRE && failure == ORDER_RELEASE);
  return reader_i32(reader, are_halves ? ORDER_BOTH : success > failure ? success : failure);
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

// Where an instruction's scope and order are not constants, each takes a call, so they are made
// once.
struct atomic_ordering {
  LLVMValueRef order, failure, scope;
};

static LLVMValueRef call_explicit(struct reader *reader, const struct atomic_ordering *ordering) {
  const SpvOp opcode = reader->at.opcode;
  const bool steps = opcode == SpvOpAtomicIIncrement || opcode == SpvOpAtomicIDecrement;
  const SpvOp stepped = opcode == SpvOpAtomicIIncrement ? SpvOpAtomicIAdd : SpvOpAtomicISub;
  const struct builtin *row = row_of(BUILTIN_ATOMIC, steps ? stepped : opcode);
  const unsigned sign = call_mangling(row, 1);
  LLVMTypeRef object = object_type(reader);
  if (steps && !type_is(object, SORT_INTEGER))
    reader_fail(reader, "the pointer is not to an integer");

  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "%s_explicit", row->name);
  struct builtin_call call = {.name = name, .result = reader_result_type(reader)};
  call_add(reader, &call, to_generic(reader, reader_operand(reader, POINTER), object),
           reader_mangle_pointer_to(reader, SPACE_GENERIC, object,
                                    sign | MANGLE_VOLATILE | MANGLE_ATOMIC));
  LLVMValueRef found = NULL;
  if (opcode == SpvOpAtomicCompareExchange) {
    found = reader_spill(reader, reader_operand_as(reader, EXPECTED, object));
    LLVMSetValueName(found, "expected");
    call_add(reader, &call, to_generic(reader, found, object),
             reader_mangle_pointer_to(reader, SPACE_GENERIC, object, 0));
    add_value(reader, &call, DESIRED, 0);
    call.result = reader->i1;
  } else if (steps) {
    call_add_number(reader, &call, LLVMConstInt(object, 1, false), 0);
  } else if (reader->at.operand_count > VALUE) {
    add_value(reader, &call, VALUE, sign);
  }
  call_add(reader, &call, ordering->order, MANGLED_MEMORY_ORDER);
  if (ordering->failure)
    call_add(reader, &call, ordering->failure, MANGLED_MEMORY_ORDER);
  call_add(reader, &call, ordering->scope, MANGLED_MEMORY_SCOPE);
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
  LLVMTypeRef object = object_type(reader);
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

// The memories that the instruction's semantics name. False if they are not constants.
static bool find_memories(struct reader *reader, uint64_t *memories) {
  uint64_t unequal = 0;
  const bool is_known =
      spirv_integer_constant(reader->module, reader->at.operands[SEMANTICS], memories) &&
      (reader->at.opcode != SpvOpAtomicCompareExchange ||
       spirv_integer_constant(reader->module, reader->at.operands[UNEQUAL_SEMANTICS], &unequal));
  *memories = (*memories | unequal) &
              (SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask);
  return is_known;
}

static unsigned space_of_object(struct reader *reader) {
  LLVMValueRef object = ir_strip_casts(reader_operand_of(reader, POINTER, SORT_POINTER));
  return LLVMGetPointerAddressSpace(LLVMTypeOf(object));
}

// As a mask of semantics, or 0 if a generic pointer hides it.
static uint64_t memory_of_object(struct reader *reader) {
  const unsigned space = space_of_object(reader);
  if (space == SPACE_GENERIC)
    return 0;
  return space == SPACE_LOCAL ? SpvMemorySemanticsWorkgroupMemoryMask
                              : SpvMemorySemanticsCrossWorkgroupMemoryMask;
}

static bool may_be_shared_between_devices(struct reader *reader) {
  const unsigned space = space_of_object(reader);
  return space != SPACE_PRIVATE && space != SPACE_LOCAL;
}

// OpenCL C 1.2's atomics reach across one device. Those on floats are llvm-spirv's own, and its
// consumers expect them at every scope.
static bool has_legacy_form(struct reader *reader, bool takes_floats) {
  if (reader->options->environment != ENVIRONMENT_CL_1_2)
    return false;
  if (!type_is(object_type(reader), SORT_INTEGER))
    return takes_floats;
  uint64_t scope = SpvScopeDevice;
  spirv_integer_constant(reader->module, reader->at.operands[SCOPE], &scope);
  return scope != SpvScopeCrossDevice || !may_be_shared_between_devices(reader);
}

// OpenCL C 1.2's atomics order nothing, and later ones only the memory that their object is in.
// Fences around one order the rest.
static LLVMValueRef read_atomic(struct reader *reader, int takes_floats) {
  enum { LOCAL_AND_GLOBAL = 3 };
  if (reader->at.opcode == SpvOpAtomicCompareExchangeWeak) // SPIR-V defines the two alike
    reader->at.opcode = SpvOpAtomicCompareExchange;
  if (!reader_writes_opencl(reader))
    return reader_spirv_builtin(reader, NULL, builtin_of_opcode(reader->at.opcode));
  uint64_t memories = 0;
  const bool is_known = find_memories(reader, &memories);
  const bool is_legacy = is_known && has_legacy_form(reader, takes_floats);
  struct atomic_ordering ordering = {order_of(reader)};
  const uint64_t order = is_known ? LLVMConstIntGetZExtValue(ordering.order) : ORDER_SEQUENTIAL;
  if (is_legacy && order == ORDER_RELAXED)
    return call_legacy(reader);
  if (reader->at.opcode == SpvOpAtomicCompareExchange)
    ordering.failure = reader_memory_order(reader, reader->at.operands[UNEQUAL_SEMANTICS]);
  ordering.scope = reader_memory_scope(reader, reader->at.operands[SCOPE]);

  const bool is_fenced =
      order != ORDER_RELAXED && (is_legacy || !is_known || (memories & ~memory_of_object(reader)));
  LLVMValueRef flags = reader_i32(reader, LOCAL_AND_GLOBAL);
  if (is_fenced && order != ORDER_ACQUIRE)
    reader_fence(reader, flags, ordering.order, ordering.scope);
  LLVMValueRef result = is_legacy ? call_legacy(reader) : call_explicit(reader, &ordering);
  if (is_fenced && order != ORDER_RELEASE)
    reader_fence(reader, flags, ordering.order, ordering.scope);
  return result;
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
