#include "translator/to_llvm/calls.h"

#include "translator/extensions/extensions.h"
#include "translator/mangle.h"

#include <string.h>

bool reader_writes_opencl(const struct reader *reader) {
  return (reader->options->environment != ENVIRONMENT_SPV_IR) != reader->uses_other_spelling;
}

const char *reader_operation_name(const struct reader *reader) {
  return spirv_opcode_name(reader->at.opcode) + strlen("Op");
}

struct number_names {
  unsigned bits;
  bool is_float;
  const char *opencl[2], *mangled[2]; // signed, unsigned
};

static const struct number_names *names_of(LLVMTypeRef type) {
  static const struct number_names names[] = {
      {1, false, {"bool", "bool"}, {"b", "b"}},     {8, false, {"char", "uchar"}, {"c", "h"}},
      {16, false, {"short", "ushort"}, {"s", "t"}}, {32, false, {"int", "uint"}, {"i", "j"}},
      {64, false, {"long", "ulong"}, {"l", "m"}},   {16, true, {"half", "half"}, {"Dh", "Dh"}},
      {32, true, {"float", "float"}, {"f", "f"}},   {64, true, {"double", "double"}, {"d", "d"}},
  };
  static const struct number_names bfloat = {16, true, {"DF16b", "DF16b"}, {"DF16b", "DF16b"}};
  if (ir_is_bfloat(type))
    return &bfloat;
  const unsigned bits = type_scalar_bits(type);
  const bool is_float = type_is(type, SORT_FLOAT);
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (names[i].bits == bits && names[i].is_float == is_float)
      return &names[i];
  return NULL;
}

bool type_is_opencl(LLVMTypeRef type) {
  const unsigned lanes = type_lanes(type);
  return names_of(type) && !type_is(type, SORT_BOOL) && !ir_is_bfloat(type) &&
         (lanes == 0 || (lanes >= 2 && lanes <= 4) || lanes == 8 || lanes == 16);
}

const char *reader_type_name(struct reader *reader, LLVMTypeRef type, bool is_unsigned) {
  const struct number_names *names = names_of(type);
  const char *scalar = names ? names->opencl[is_unsigned]
                             : arena_format(reader->arena, "%sint%u_t", is_unsigned ? "u" : "",
                                            type_scalar_bits(type));
  return type_lanes(type) ? arena_format(reader->arena, "%s%u", scalar, type_lanes(type)) : scalar;
}

static const char *mangle_number(struct reader *reader, LLVMTypeRef type, bool is_unsigned) {
  const bool is_int4 = type_scalar_bits(type) == 4 &&
                       spirv_has_capability(reader->module, SpvCapabilityInt4TypeINTEL);
  const struct number_names *names = names_of(is_int4 ? reader->i32 : type); // as llvm-spirv does
  const char *scalar = names ? names->mangled[is_unsigned]
                             : arena_format(reader->arena, "D%c%u_", is_unsigned ? 'U' : 'B',
                                            type_scalar_bits(type));
  return type_lanes(type) ? arena_format(reader->arena, "Dv%u_%s", type_lanes(type), scalar)
                          : scalar;
}

static const char *mangle_name(struct reader *reader, const char *name) {
  return arena_format(reader->arena, "%zu%s", strlen(name), name);
}

static const char *mangle_handle(struct reader *reader, spirv_id type, unsigned mangling) {
  const struct handle_type handle = reader_handle(reader, type);
  text_clear(&reader->text);
  handle_type_spell(&handle, mangling & MANGLE_SPIRV ? HANDLE_SPIRV_MANGLED : HANDLE_OPENCL_MANGLED,
                    &reader->text);
  const char *name = mangle_name(reader, text_string(&reader->text));
  if (!strstr(name, "__spirv_"))
    return name;
  const unsigned space = handle_type_address_space(handle.opcode);
  return space ? arena_format(reader->arena, "PU3AS%u%s", space, name)
               : arena_format(reader->arena, "P%s", name);
}

static const char *mangle_struct(struct reader *reader, spirv_id type) {
  const char *name = LLVMGetStructName(reader_type(reader, type));
  if (!name)
    return "v";
  text_skip(&name, "struct.");
  return mangle_name(reader, name);
}

static const char *mangled_type(struct reader *reader, spirv_id type, unsigned mangling);

static const char *mangle_pointer(struct reader *reader, unsigned space, const char *inner,
                                  unsigned mangling) {
  const char *qualifier =
      space || !(mangling & MANGLE_SPIRV) ? arena_format(reader->arena, "U3AS%u", space) : "";
  return arena_format(reader->arena, "P%s%s%s%s%s", qualifier,
                      mangling & MANGLE_VOLATILE ? "V" : "", mangling & MANGLE_CONST ? "K" : "",
                      mangling & MANGLE_ATOMIC ? "U7_Atomic" : "",
                      mangling & MANGLE_VOID ? "v" : inner);
}

const char *reader_mangle_pointer(struct reader *reader, unsigned space, spirv_id pointee,
                                  unsigned mangling) {
  return mangle_pointer(reader, space,
                        mangled_type(reader, pointee, mangling & (MANGLE_UNSIGNED | MANGLE_SPIRV)),
                        mangling);
}

const char *reader_mangle_pointer_to(struct reader *reader, unsigned space, LLVMTypeRef pointee,
                                     unsigned mangling) {
  LLVMTypeRef number = type_scalar_bits(pointee) ? pointee : reader->i8;
  return mangle_pointer(reader, space, mangle_number(reader, number, mangling & MANGLE_UNSIGNED),
                        mangling);
}

static const char *mangle_type(struct reader *reader, spirv_id type, unsigned mangling) {
  enum { POINTER_DEPTH_LIMIT = 16 };
  const struct spirv_instruction definition = spirv_definition(reader->module, type);
  LLVMTypeRef translated = reader_type(reader, type);
  if (handle_type_is(definition.opcode))
    return mangle_handle(reader, type, mangling);
  if (definition.opcode == SpvOpTypeCooperativeMatrixKHR)
    return extensions_mangle_matrix(reader, translated);
  if (definition.opcode == SpvOpTypeUntypedPointerKHR)
    return reader_mangle_pointer_to(reader, LLVMGetPointerAddressSpace(translated), reader->i8,
                                    mangling);
  if (type_scalar_bits(translated))
    return mangle_number(reader, translated, mangling & MANGLE_UNSIGNED);
  if (definition.opcode == SpvOpTypeStruct || definition.opcode == SpvOpTypeOpaque)
    return mangle_struct(reader, type);
  if (definition.opcode == SpvOpTypeArray)
    return mangled_type(reader, definition.operands[0], mangling);
  if (definition.opcode != SpvOpTypePointer || reader->depth > POINTER_DEPTH_LIMIT)
    return "v";
  reader->depth++;
  const char *pointer = reader_mangle_pointer(reader, LLVMGetPointerAddressSpace(translated),
                                              definition.operands[1], mangling);
  reader->depth--;
  return pointer;
}

static const char *mangled_type(struct reader *reader, spirv_id type, unsigned mangling) {
  const uint64_t key = (uint64_t)mangling << 32 | type;
  const char *mangled = (const char *)(uintptr_t)map_get(&reader->mangled_types, key);
  if (!mangled) {
    mangled = mangle_type(reader, type, mangling);
    *map_slot(reader->arena, &reader->mangled_types, key) = (uintptr_t)mangled;
  }
  return mangled;
}

const char *reader_mangled_suffix(struct reader *reader) {
  return arena_format(reader->arena, "_R%s", mangled_type(reader, reader->at.type, MANGLE_SPIRV));
}

unsigned call_mangling(const struct builtin *row, size_t parameter) {
  if (!row)
    return 0;
  const unsigned own = row->numbers == NUMBER_UNSIGNED ? MANGLE_UNSIGNED : 0;
  switch (builtin_parameter(row, parameter)) {
  case 'u': return MANGLE_UNSIGNED;
  case 'c': return own | MANGLE_CONST;
  case 'o': return MANGLE_VOID;
  case 's':
  case 'b': return 0;
  default: return own;
  }
}

void call_add(struct reader *reader, struct builtin_call *call, LLVMValueRef value,
              const char *type) {
  if (call->count == CALL_ARGUMENT_LIMIT - 1) // one is kept for the result
    reader_fail(reader, "a builtin takes at most %d arguments", CALL_ARGUMENT_LIMIT - 1);
  call->values[call->count] = value;
  call->types[call->count++] = type;
}

void call_add_number(struct reader *reader, struct builtin_call *call, LLVMValueRef value,
                     unsigned mangling) {
  if (!type_scalar_bits(LLVMTypeOf(value)))
    reader_fail(reader, "an operand is not a number");
  call_add(reader, call, value,
           mangle_number(reader, LLVMTypeOf(value), mangling & MANGLE_UNSIGNED));
}

void call_add_id(struct reader *reader, struct builtin_call *call, spirv_id id, unsigned mangling) {
  LLVMValueRef value = reader_value(reader, id);
  if (strncmp(call->name, "__spirv_", strlen("__spirv_")) == 0)
    mangling |= MANGLE_SPIRV;
  const spirv_id type = spirv_type_of(reader->module, id);
  if (spirv_opcode_of(reader->module, type) != SpvOpTypeUntypedPointerKHR ||
      LLVMIsAFunction(value)) {
    call_add(reader, call, value,
             LLVMIsAFunction(value) ? "Pv" : mangled_type(reader, type, mangling));
    return;
  }
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(value));
  LLVMTypeRef accessed = reader_accessed_type(reader, id);
  if (type_scalar_bits(accessed))
    value = LLVMBuildPointerCast(reader->builder, value, LLVMPointerType(accessed, space), "");
  call_add(reader, call, value, reader_mangle_pointer_to(reader, space, accessed, mangling));
}

void call_add_operand(struct reader *reader, struct builtin_call *call, size_t index,
                      unsigned mangling) {
  call_add_id(reader, call, reader_word(reader, index), mangling);
}

static void add_function_attribute(struct reader *reader, LLVMValueRef function, const char *name) {
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, reader_attribute(reader, name, 0));
}

// Whether the current instruction is one that several work-items execute together.
static bool is_collective(const struct reader *reader) {
  static const char *const words[] = {"Group", "Subgroup", "NamedBarrier", "CooperativeMatrix",
                                      "JointMatrix"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (strncmp(reader_operation_name(reader), words[i], strlen(words[i])) == 0)
      return true;
  return false;
}

static LLVMValueRef declare(struct reader *reader, const struct builtin_call *call,
                            const char *symbol, LLVMTypeRef type) {
  LLVMValueRef function = LLVMGetNamedFunction(reader->output, symbol);
  if (function && !reader_exports(reader, symbol) && LLVMGlobalGetValueType(function) == type &&
      LLVMGetLinkage(function) == LLVMExternalLinkage &&
      LLVMGetFunctionCallConv(function) == LLVMSPIRFUNCCallConv)
    return function;
  function = LLVMAddFunction(reader->output, "", type);
  reader_name_symbol(reader, function, symbol);
  VECTOR_PUSH(reader->arena, &reader->builtin_declarations, function);
  if (!(call->traits & CALL_C_CONVENTION))
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
  add_function_attribute(reader, function, "nounwind");
  if (call->traits & CALL_CONVERGENT || is_collective(reader))
    add_function_attribute(reader, function, "convergent");
  if (call->traits & CALL_PURE) {
    add_function_attribute(reader, function, "willreturn");
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            llvm_memory_attribute(reader->context, LLVM_MEMORY_NONE));
  }
  return function;
}

// Leaves the symbol in the reader's text.
static const char *spell_symbol(struct reader *reader, const struct builtin_call *call,
                                unsigned unmangled_count) {
  text_clear(&reader->text);
  if (call->traits & CALL_UNMANGLED)
    text_append_string(&reader->text, call->name);
  else
    mangle_function(&reader->text, call->name, call->types + unmangled_count,
                    call->count - unmangled_count);
  return text_string(&reader->text);
}

bool call_name_is_taken(struct reader *reader, const struct builtin_call *call) {
  return reader_exports(reader, spell_symbol(reader, call, 0));
}

// One symbol may be needed with several types, and then LLVM numbers the later ones.
static LLVMValueRef find_or_declare(struct reader *reader, const struct builtin_call *call,
                                    LLVMTypeRef type, unsigned unmangled_count) {
  struct text *key = &reader->text;
  spell_symbol(reader, call, unmangled_count);
  text_append(key, "", 1);
  text_append(key, (const void *)&type, sizeof type);
  uint64_t *slot = bytes_map_slot(reader->arena, &reader->builtins, text_string(key), key->size);
  if (!*slot)
    *slot = (uintptr_t)declare(reader, call, text_string(key), type);
  return (LLVMValueRef)(uintptr_t)*slot;
}

static LLVMValueRef put_result_first(struct reader *reader, struct builtin_call *call) {
  memmove(call->values + 1, call->values, call->count * sizeof *call->values);
  memmove(call->types + 1, call->types, call->count * sizeof *call->types);
  call->count++;
  LLVMValueRef temporary = reader_temporary(reader, call->result);
  const unsigned space = call->traits & CALL_GENERIC_RESULT ? SPACE_GENERIC : SPACE_PRIVATE;
  call->values[0] =
      LLVMBuildPointerCast(reader->builder, temporary, LLVMPointerType(call->result, space), "");
  return call->values[0];
}

LLVMValueRef call_emit(struct reader *reader, struct builtin_call *call) {
  const LLVMTypeKind kind = LLVMGetTypeKind(call->result);
  if (kind == LLVMFunctionTypeKind)
    reader_fail(reader, "the result cannot be a function");
  const bool is_misnamed = call_name_is_taken(reader, call);
  if (is_misnamed && reader->uses_other_spelling)
    reader_fail(reader, "the module exports its own %s, which is this builtin's name",
                text_string(&reader->text));
  LLVMValueRef result = kind == LLVMStructTypeKind || call->traits & CALL_STORES_RESULT
                            ? put_result_first(reader, call)
                            : NULL;
  LLVMTypeRef parameters[CALL_ARGUMENT_LIMIT];
  for (unsigned i = 0; i < call->count; i++)
    parameters[i] = LLVMTypeOf(call->values[i]);
  const bool is_variadic = call->traits & CALL_VARIADIC;
  LLVMTypeRef type = LLVMFunctionType(result ? reader->void_type : call->result, parameters,
                                      is_variadic ? 1 : call->count, is_variadic);
  LLVMValueRef function = find_or_declare(reader, call, type, result != NULL);
  if (result)
    LLVMAddAttributeAtIndex(function, 1, reader_type_attribute(reader, "sret", call->result));

  LLVMValueRef value =
      LLVMBuildCall2(reader->builder, type, function, call->values, call->count, "");
  LLVMSetInstructionCallConv(value, LLVMGetFunctionCallConv(function));
  reader_copy_attributes(function, value);
  if (is_misnamed)
    VECTOR_PUSH(reader->arena, &reader->misnamed_calls, value);
  return result ? LLVMBuildLoad2(reader->builder, call->result, result, "") : value;
}
