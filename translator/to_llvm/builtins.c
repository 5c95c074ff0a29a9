// Instructions that become a call to the builtin in their row of the table, or to __spirv_NAME.
#include "translator/to_llvm/calls.h"

#include <stdio.h>
#include <string.h>

static bool is_bool_vector(LLVMTypeRef type) {
  return type_lanes(type) && type_is(type, SORT_BOOL);
}

// Neither form of builtin has vectors of bools. A char vector takes their place.
static LLVMValueRef bools_to_chars(struct reader *reader, LLVMValueRef bools) {
  return LLVMBuildSExt(reader->builder, bools, type_shaped(reader->i8, LLVMTypeOf(bools)), "");
}

const char *reader_result_suffix(struct reader *reader, bool is_unsigned) {
  return arena_format(
      reader->arena, "_R%s",
      reader_type_name(reader, reader_result_of(reader, SORT_INTEGER | SORT_FLOAT), is_unsigned));
}

struct spirv_call {
  struct reader *reader;
  const struct builtin *row;
  size_t parameter; // of the row
  struct builtin_call call;
};

static void add_spirv_operand(void *context, struct spirv_instruction instruction,
                              struct spirv_operand operand) {
  struct spirv_call *state = context;
  struct reader *reader = state->reader;
  const uint32_t word = instruction.operands[operand.index];
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID) {
    if (operand.kind == SPIRV_KIND_LITERAL_STRING)
      reader_fail(reader, "the instruction is not supported");
    call_add(reader, &state->call, reader_i32(reader, word), "i");
  } else if (operand.kind != SPIRV_KIND_ID_REF) {
    state->call.traits |= operand.index == 0 ? CALL_CONVERGENT : 0; // a scope of execution
    call_add_id(reader, &state->call, word, 0);
  } else {
    const unsigned mangling = call_mangling(state->row, state->parameter++) & ~MANGLE_VOID;
    LLVMValueRef value = reader_value(reader, word);
    if (is_bool_vector(LLVMTypeOf(value)))
      call_add_number(reader, &state->call, bools_to_chars(reader, value), 0);
    else
      call_add_id(reader, &state->call, word, mangling);
  }
}

LLVMValueRef reader_spirv_builtin(struct reader *reader, const char *suffix,
                                  const struct builtin *row) {
  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "__spirv_%s%s", reader_operation_name(reader), suffix ? suffix : "");
  LLVMTypeRef type = reader_result_type(reader);
  struct spirv_call state = {.reader = reader, .row = row, .call.name = name};
  state.call.result = is_bool_vector(type) ? type_shaped(reader->i8, type) : type;
  spirv_visit_operands(reader->module, reader->at, add_spirv_operand, &state);
  LLVMValueRef result = call_emit(reader, &state.call);
  return is_bool_vector(type) ? LLVMBuildTrunc(reader->builder, result, type, "") : result;
}

// Adds the operands from `first` on. OpenCL C has ints for bools, and uints for counts and ids.
static void add_arguments(struct reader *reader, struct builtin_call *call,
                          const struct builtin *row, size_t first) {
  for (size_t i = first; i < reader->at.operand_count; i++) {
    const char letter = builtin_parameter(row, i - first);
    LLVMValueRef value = reader_operand(reader, i);
    if (letter == 'b' ||
        (letter == 'u' && i > first && type_is(LLVMTypeOf(value), SORT_INTEGER | SORT_SCALAR)))
      call_add_number(reader, call, reader_resize(reader, value, reader->i32),
                      call_mangling(row, i - first));
    else
      call_add_operand(reader, call, i, call_mangling(row, i - first));
  }
}

static LLVMValueRef read_plain(struct reader *reader, const struct builtin *row) {
  struct builtin_call call = {.name = row->name, .result = reader_result_type(reader)};
  add_arguments(reader, &call, row, 0);
  return call_emit(reader, &call);
}

static LLVMValueRef read_relational(struct reader *reader, const struct builtin *row) {
  LLVMTypeRef operand = LLVMTypeOf(reader_operand_of(reader, 0, SORT_FLOAT));
  if (!type_is_opencl(operand))
    return reader_spirv_builtin(reader, NULL, row);
  struct builtin_call call = {.name = row->name, .result = reader->i32};
  if (type_lanes(operand))
    call.result =
        type_shaped(LLVMIntTypeInContext(reader->context, type_scalar_bits(operand)), operand);
  call_add_operand(reader, &call, 0, 0);
  LLVMValueRef result = call_emit(reader, &call);
  if (type_lanes(operand))
    result = reader_resize(reader, result, type_shaped(reader->i8, operand));
  return reader_resize(reader, result, reader_result_type(reader));
}

static LLVMValueRef read_any_or_all(struct reader *reader, const struct builtin *row) {
  LLVMValueRef bools = reader_operand_of(reader, 0, SORT_BOOL);
  if (!type_is_opencl(type_shaped(reader->i8, LLVMTypeOf(bools))))
    return reader_spirv_builtin(reader, NULL, row);
  struct builtin_call call = {.name = row->name, .result = reader->i32};
  call_add_number(reader, &call, bools_to_chars(reader, bools), 0);
  return reader_resize(reader, call_emit(reader, &call), reader->i1);
}

// The row for the instruction's scope and operation, if the scope is a constant that has one.
static const struct builtin *scoped_row(struct reader *reader, const struct builtin *any) {
  uint64_t scope = 0;
  if (!spirv_integer_constant(reader->module, reader_word(reader, 0), &scope))
    return NULL;
  const bool has_operation = any->variant != BUILTIN_NO_OPERATION;
  const struct builtin *row = builtin_of_group(
      reader->at.opcode, scope, has_operation ? reader_word(reader, 1) : BUILTIN_NO_OPERATION);
  if (row && row->code == SpvOpGroupNonUniformRotateKHR && reader->at.operand_count > 3)
    return builtin_named("sub_group_clustered_rotate", strlen("sub_group_clustered_rotate"),
                         NUMBER_ANY);
  return row;
}

// A work-group's local id is one size_t for each dimension.
static void add_local_id(struct reader *reader, struct builtin_call *call) {
  LLVMValueRef id = reader_operand(reader, 2);
  for (unsigned i = 0; i < type_component_count(LLVMTypeOf(id)); i++) {
    LLVMValueRef part = type_lanes(LLVMTypeOf(id)) ? reader_extract(reader, id, i) : id;
    call_add_number(reader, call, reader_resize(reader, part, reader->size_type), MANGLE_UNSIGNED);
  }
}

static LLVMValueRef read_group(struct reader *reader, const struct builtin *row) {
  LLVMTypeRef type = reader_result_type(reader);
  struct builtin_call call = {.name = row->name,
                              .result = type == reader->i1 ? reader->i32 : type,
                              .traits = CALL_CONVERGENT};
  // What only moves bits is written for unsigned types.
  struct builtin signs = *row;
  if (row->family == BUILTIN_ASYNC_COPY || strstr(row->name, "broadcast"))
    signs.numbers = NUMBER_UNSIGNED;
  if (row->family == BUILTIN_ASYNC_COPY) {
    for (size_t i = 1; i < reader->at.operand_count; i++)
      call_add_operand(reader, &call, i, call_mangling(&signs, i - 1));
  } else if (row->code == SpvOpGroupBroadcast && row->scope == SpvScopeWorkgroup) {
    call_add_operand(reader, &call, 1, MANGLE_UNSIGNED);
    add_local_id(reader, &call);
  } else {
    add_arguments(reader, &call, &signs, row->variant == BUILTIN_NO_OPERATION ? 1 : 2);
  }
  LLVMValueRef result = call_emit(reader, &call);
  if (type != reader->i1)
    return result;
  return LLVMBuildICmp(reader->builder, LLVMIntNE, result, reader_i32(reader, 0), "");
}

// A query's row has the name that ends in _ro, and a pipe that is written takes _wo.
static const char *pipe_function_name(struct reader *reader, const struct builtin *row) {
  if (row->code != SpvOpGetNumPipePackets && row->code != SpvOpGetMaxPipePackets)
    return row->name;
  const struct handle_type pipe = reader_handle(reader, reader_operand_type(reader, 0));
  if (pipe.fields[HANDLE_ACCESS] != SpvAccessQualifierWriteOnly)
    return row->name;
  return arena_format(reader->arena, "%.*s_wo", (int)(strlen(row->name) - strlen("_ro")),
                      row->name);
}

// As clang lowers the pipe functions: unmangled, with packets behind generic byte pointers.
static LLVMValueRef read_pipe(struct reader *reader, const struct builtin *row) {
  const bool is_group = row->scope != BUILTIN_NO_SCOPE;
  struct builtin_call call = {.name = pipe_function_name(reader, row),
                              .result = reader_result_type(reader),
                              .traits = CALL_UNMANGLED | (is_group ? CALL_CONVERGENT : 0)};
  for (size_t i = is_group; i < reader->at.operand_count; i++) {
    LLVMValueRef value = reader_operand(reader, i);
    if (opcode_is_pointer(spirv_opcode_of(reader->module, reader_operand_type(reader, i))))
      value = reader_byte_pointer(reader, value, SPACE_GENERIC);
    call_add(reader, &call, value, NULL);
  }
  return call_emit(reader, &call);
}

static LLVMValueRef read_explicit_cast(struct reader *reader, int detail) {
  (void)detail;
  static const struct {
    const char *opencl, *suffix;
  } names[SPACE_COUNT] = {[SPACE_PRIVATE] = {"__to_private", "_ToPrivate"},
                          [SPACE_GLOBAL] = {"__to_global", "_ToGlobal"},
                          [SPACE_LOCAL] = {"__to_local", "_ToLocal"}};
  LLVMTypeRef type = reader_result_of(reader, SORT_POINTER | SORT_SCALAR);
  const unsigned space = LLVMGetPointerAddressSpace(type);
  if (!names[space].opencl)
    reader_fail(reader, "a generic pointer cannot point into the result's storage class");
  if (!reader_writes_opencl(reader))
    return reader_spirv_builtin(reader, names[space].suffix, NULL);
  struct builtin_call call = {.name = names[space].opencl,
                              .result = LLVMPointerType(reader->i8, space),
                              .traits = CALL_UNMANGLED};
  call_add(reader, &call, reader_byte_pointer(reader, reader_operand(reader, 0), SPACE_GENERIC),
           NULL);
  return LLVMBuildPointerCast(reader->builder, call_emit(reader, &call), type, "");
}

// OpenCL C's fence flags are SPIR-V's memory bits, moved down a byte.
static LLVMValueRef read_pointer_semantics(struct reader *reader, int detail) {
  (void)detail;
  const bool is_opencl = reader_writes_opencl(reader);
  struct builtin_call call = {.name = is_opencl ? "get_fence" : "__spirv_GenericPtrMemSemantics",
                              .result = reader->i32};
  call_add(reader, &call, reader_byte_pointer(reader, reader_operand(reader, 0), SPACE_GENERIC),
           is_opencl ? "PU3AS4Kv" : "PU3AS4Kc");
  LLVMValueRef result = call_emit(reader, &call);
  return is_opencl ? LLVMBuildShl(reader->builder, result, reader_i32(reader, 8), "") : result;
}

static bool is_for_kernels(SpvOp opcode) {
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  if (!entry || entry->instruction_class != SPIRV_CLASS_OTHER || spirv_is_terminator(opcode))
    return false;
  for (size_t i = 0; i < entry->capability_count; i++)
    if (!spirv_implies_shader(entry->capabilities[i]))
      return true;
  return entry->capability_count == 0;
}

LLVMValueRef reader_other_builtin(struct reader *reader) {
  static LLVMValueRef (*const readers[])(struct reader *, const struct builtin *) = {
      [BUILTIN_PLAIN] = read_plain,        [BUILTIN_RELATIONAL] = read_relational,
      [BUILTIN_ANY_ALL] = read_any_or_all, [BUILTIN_GROUP] = read_group,
      [BUILTIN_ASYNC_COPY] = read_group,   [BUILTIN_PIPE] = read_pipe,
  };
  const struct builtin *row = builtin_of_opcode(reader->at.opcode);
  if (reader->folding || (!row && !is_for_kernels(reader->at.opcode)))
    reader_fail(reader, "the instruction is not supported in a kernel");
  const struct builtin *exact =
      row && row->scope != BUILTIN_NO_SCOPE ? scoped_row(reader, row) : row;
  if (exact && reader_writes_opencl(reader) && exact->family < COUNT_OF(readers) &&
      readers[exact->family])
    return readers[exact->family](reader, exact);
  if (row && row->family == BUILTIN_PIPE)
    return reader_spirv_builtin(reader, NULL, NULL);
  return reader_spirv_builtin(reader, NULL, exact ? exact : row);
}

const struct reader_rule reader_builtin_rules[] = {
    {SpvOpGenericCastToPtrExplicit, read_explicit_cast},
    {SpvOpGenericPtrMemSemantics, read_pointer_semantics},
    {0},
};
