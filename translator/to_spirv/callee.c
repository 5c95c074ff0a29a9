#include "translator/to_spirv/callee.h"

#include "translator/extensions/extensions.h"
#include "translator/to_spirv/intrinsic_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  enum number_kind kind;
} scalar_names[] = {
    {"char", NUMBER_SIGNED},     {"uchar", NUMBER_UNSIGNED}, {"short", NUMBER_SIGNED},
    {"ushort", NUMBER_UNSIGNED}, {"int", NUMBER_SIGNED},     {"uint", NUMBER_UNSIGNED},
    {"long", NUMBER_SIGNED},     {"ulong", NUMBER_UNSIGNED}, {"half", NUMBER_FLOAT},
    {"float", NUMBER_FLOAT},     {"double", NUMBER_FLOAT},
};

static void read_components(const char **cursor, struct callee *callee) {
  char *end;
  if (!isdigit((unsigned char)**cursor))
    return;
  callee->components = (uint32_t)strtoul(*cursor, &end, 10);
  *cursor = end;
}

static bool read_result(const char **cursor, struct callee *callee) {
  for (size_t i = 0; i < COUNT_OF(scalar_names); i++)
    if (text_skip(cursor, scalar_names[i].name)) {
      callee->result = scalar_names[i].kind;
      read_components(cursor, callee);
      return true;
    }
  return false;
}

bool callee_read_modifiers(const char *cursor, struct callee *callee) {
  callee->saturates = text_skip(&cursor, "_sat");
  for (unsigned mode = 0; mode < COUNT_OF(builtin_rounding_names); mode++)
    if (*cursor == '_' && strcmp(cursor + 1, builtin_rounding_names[mode]) == 0) {
      callee->rounds = true;
      callee->rounding = mode;
      return true;
    }
  return !*cursor;
}

static void read_spirv_suffixes(const char *cursor, struct callee *callee) {
  if (text_skip(&cursor, "_R"))
    read_result(&cursor, callee);
  // A matrix's type has underscores of its own, so the modifiers are what ends the name.
  while (!callee_read_modifiers(cursor, callee))
    cursor++;
}

// `name` follows "__spirv_".
static enum callee_kind classify_spirv(const char *name, struct callee *callee) {
  const struct spirv_entry *entry;
  enum callee_kind kind = CALLEE_INSTRUCTION;
  size_t length;
  if (text_skip(&name, "ocl_")) {
    const char *suffix = strstr(name, "_R");
    length = suffix ? (size_t)(suffix - name) : strlen(name);
    if (length && name[length - 1] == '_') // the suffix may have two underscores
      length--;
    entry = spirv_extended_named(SPIRV_SET_OPENCL, name, length);
    kind = CALLEE_EXTENDED;
  } else if (text_skip(&name, "BuiltIn")) {
    length = strlen(name);
    entry = spirv_enumerant_named(SPIRV_KIND_BUILT_IN, name, length);
    kind = CALLEE_VARIABLE;
  } else {
    length = strcspn(name, "_");
    entry = spirv_opcode_named(name, length);
  }
  if (!entry)
    return CALLEE_FUNCTION;
  callee->code = entry->value;
  read_spirv_suffixes(name + length, callee);
  return kind;
}

enum number_kind callee_number_kind(const struct mangled_type *mangled, LLVMTypeRef type) {
  if (mangled->base == MANGLED_FLOAT || (type && (ir_float_bits(type) || ir_is_bfloat(type))))
    return NUMBER_FLOAT;
  return mangled->base == MANGLED_UNSIGNED ? NUMBER_UNSIGNED : NUMBER_SIGNED;
}

static const struct builtin *vector_memory_row(const char *name, struct callee *callee) {
  size_t length = strcspn(name, "0123456789");
  const char *rounding = strstr(name, "_rt");
  if (rounding && (size_t)(rounding - name) < length)
    length = (size_t)(rounding - name);
  const struct builtin *row = builtin_named(name, length, NUMBER_ANY);
  name += length;
  read_components(&name, callee);
  return row && row->family == BUILTIN_VECTOR_MEMORY && callee_read_modifiers(name, callee) ? row
                                                                                            : NULL;
}

static const struct builtin *opencl_row(struct writer *writer, LLVMValueRef function,
                                        struct callee *callee) {
  const char *name = callee->name;
  if (ir_starts_with(name, "vload") || ir_starts_with(name, "vstore"))
    return vector_memory_row(name, callee);
  if (ir_starts_with(name, "intel_sub_group_") && !builtin_named(name, strlen(name), NUMBER_ANY))
    text_skip(&name, "intel_"); // Intel's forms for char and short mean the same
  if (text_skip(&name, "atom_"))
    name = arena_format(writer->arena, "atomic_%s", name);
  // SPIR 2.0 mangles the pipe builtins that clang now calls by plain names.
  if (strstr(name, "_pipe") && *name != '_') {
    const bool moves_packet = !strcmp(name, "read_pipe") || !strcmp(name, "write_pipe");
    name = arena_format(writer->arena, "__%s%s", name,
                        !moves_packet                   ? ""
                        : LLVMCountParams(function) > 4 ? "_4"
                                                        : "_2");
  }
  if (ir_starts_with(name, "to_"))
    name = arena_format(writer->arena, "__%s", name);
  size_t length = strlen(name);
  const char *explicit = strstr(name, "_explicit");
  if (explicit && ir_starts_with(name, "atomic_"))
    length = (size_t)(explicit - name);
  LLVMTypeRef first = LLVMCountParams(function) ? LLVMTypeOf(LLVMGetParam(function, 0)) : NULL;
  const struct builtin *row =
      builtin_named(name, length, callee_number_kind(callee->signature->parameters, first));
  if (!row) {
    row = builtin_named(name, length, NUMBER_ANY);
    // These are named for their texels or results, whatever their first parameter is.
    if (row && row->family != BUILTIN_IMAGE_READ && row->family != BUILTIN_IMAGE_WRITE &&
        row->family != BUILTIN_NDRANGE)
      return NULL;
  }
  return row;
}

static enum callee_kind classify_intrinsic(LLVMValueRef function, struct callee *callee) {
  callee->intrinsic = LLVMGetIntrinsicID(function) ? intrinsic_named(callee->name) : NULL;
  if (!callee->intrinsic)
    return CALLEE_INTRINSIC;
  callee->code = callee->intrinsic->code;
  switch (callee->intrinsic->form) {
  case INTRINSIC_VARIABLE: return CALLEE_VARIABLE;
  case INTRINSIC_INSTRUCTION: return CALLEE_INSTRUCTION;
  default: return CALLEE_INTRINSIC;
  }
}

// C++ lets a program overload a builtin on numbers for a type of its own, as in max(point, point).
static bool is_own_overload(const struct callee *callee) {
  const enum builtin_family family = callee->builtin->family;
  const bool takes_numbers = family == BUILTIN_EXTENDED || family == BUILTIN_RELATIONAL ||
                             family == BUILTIN_ANY_ALL || family == BUILTIN_DOT_PRODUCT;
  for (size_t i = 0; takes_numbers && i < callee->signature->parameter_count; i++)
    if (callee->signature->parameters[i].base == MANGLED_NAMED)
      return true;
  return false;
}

static enum callee_kind classify(struct writer *writer, LLVMValueRef function,
                                 struct callee *callee) {
  const char *name = callee->name;
  callee->extension = callee->signature->is_nested ? NULL : extensions_call_rule(name);
  if (callee->extension)
    return CALLEE_EXTENSION;
  if (ir_starts_with(ir_name(function), "llvm."))
    return classify_intrinsic(function, callee);
  if (text_skip(&name, "__spirv_"))
    return classify_spirv(name, callee);
  if (strcmp(name, "__translate_sampler_initializer") == 0)
    return CALLEE_SAMPLER;
  const bool may_be_builtin = callee->signature->is_mangled
                                  ? !callee->signature->is_nested
                                  : ir_starts_with(name, "__") || strcmp(name, "printf") == 0;
  if (!may_be_builtin)
    return CALLEE_FUNCTION;
  if (text_skip(&name, "convert_"))
    return read_result(&name, callee) && callee_read_modifiers(name, callee) ? CALLEE_CONVERSION
                                                                             : CALLEE_FUNCTION;
  callee->builtin = opencl_row(writer, function, callee);
  if (callee->builtin && is_own_overload(callee))
    callee->builtin = NULL;
  if (!callee->builtin)
    return CALLEE_FUNCTION;
  callee->code = callee->builtin->code;
  return callee->builtin->family == BUILTIN_VARIABLE ? CALLEE_VARIABLE : CALLEE_OPENCL;
}

const struct callee *callee_of(struct writer *writer, LLVMValueRef function) {
  static const struct demangled no_signature = {.name = ""};
  static const struct callee defined = {CALLEE_FUNCTION, .signature = &no_signature, .name = ""};
  if (!LLVMIsDeclaration(function))
    return &defined;
  struct callee *callee = (void *)(uintptr_t)map_get(&writer->found.callees, (uintptr_t)function);
  if (callee)
    return callee;
  struct demangled *signature = ARENA_NEW(writer->arena, struct demangled);
  demangle(ir_name(function), signature);
  char *name = arena_copy(writer->arena, signature->name, signature->name_length);
  // LLVM numbers a second declaration of one name.
  if (!ir_starts_with(name, "llvm."))
    name[strcspn(name, ".")] = 0;
  callee = ARENA_NEW(writer->arena, struct callee);
  callee->signature = signature;
  callee->name = name;
  LLVMAttributeRef stored = llvm_attribute(function, 1, "sret");
  callee->stored_result = stored ? LLVMGetTypeAttributeValue(stored) : NULL;
  callee->kind = classify(writer, function, callee);
  writer_remember(writer, &writer->found.callees, function, (uintptr_t)callee);
  return callee;
}

static const struct {
  SpvOp opcode;
  int index;
  SpvOp handle;
} handle_operands[] = {
    {SpvOpReadPipe, 0, SpvOpTypePipe},
    {SpvOpWritePipe, 0, SpvOpTypePipe},
    {SpvOpReadPipeBlockingINTEL, 0, SpvOpTypePipe},
    {SpvOpWritePipeBlockingINTEL, 0, SpvOpTypePipe},
    {SpvOpReservedReadPipe, 0, SpvOpTypePipe},
    {SpvOpReservedReadPipe, 1, SpvOpTypeReserveId},
    {SpvOpReservedWritePipe, 0, SpvOpTypePipe},
    {SpvOpReservedWritePipe, 1, SpvOpTypeReserveId},
    {SpvOpReserveReadPipePackets, CALLEE_RESULT, SpvOpTypeReserveId},
    {SpvOpReserveReadPipePackets, 0, SpvOpTypePipe},
    {SpvOpReserveWritePipePackets, CALLEE_RESULT, SpvOpTypeReserveId},
    {SpvOpReserveWritePipePackets, 0, SpvOpTypePipe},
    {SpvOpCommitReadPipe, 0, SpvOpTypePipe},
    {SpvOpCommitReadPipe, 1, SpvOpTypeReserveId},
    {SpvOpCommitWritePipe, 0, SpvOpTypePipe},
    {SpvOpCommitWritePipe, 1, SpvOpTypeReserveId},
    {SpvOpIsValidReserveId, 0, SpvOpTypeReserveId},
    {SpvOpGetNumPipePackets, 0, SpvOpTypePipe},
    {SpvOpGetMaxPipePackets, 0, SpvOpTypePipe},
    {SpvOpGroupReserveReadPipePackets, CALLEE_RESULT, SpvOpTypeReserveId},
    {SpvOpGroupReserveReadPipePackets, 1, SpvOpTypePipe},
    {SpvOpGroupReserveWritePipePackets, CALLEE_RESULT, SpvOpTypeReserveId},
    {SpvOpGroupReserveWritePipePackets, 1, SpvOpTypePipe},
    {SpvOpGroupCommitReadPipe, 1, SpvOpTypePipe},
    {SpvOpGroupCommitReadPipe, 2, SpvOpTypeReserveId},
    {SpvOpGroupCommitWritePipe, 1, SpvOpTypePipe},
    {SpvOpGroupCommitWritePipe, 2, SpvOpTypeReserveId},
    {SpvOpGroupAsyncCopy, CALLEE_RESULT, SpvOpTypeEvent},
    {SpvOpGroupAsyncCopy, 5, SpvOpTypeEvent},
    {SpvOpEnqueueKernel, 0, SpvOpTypeQueue},
    {SpvOpEnqueueMarker, 0, SpvOpTypeQueue},
    {SpvOpGetDefaultQueue, CALLEE_RESULT, SpvOpTypeQueue},
    {SpvOpCreateUserEvent, CALLEE_RESULT, SpvOpTypeDeviceEvent},
    {SpvOpRetainEvent, 0, SpvOpTypeDeviceEvent},
    {SpvOpReleaseEvent, 0, SpvOpTypeDeviceEvent},
    {SpvOpIsValidEvent, 0, SpvOpTypeDeviceEvent},
    {SpvOpSetUserEventStatus, 0, SpvOpTypeDeviceEvent},
    {SpvOpCaptureEventProfilingInfo, 0, SpvOpTypeDeviceEvent},
    {SpvOpSampledImage, 1, SpvOpTypeSampler},
    {SpvOpConstantSampler, CALLEE_RESULT, SpvOpTypeSampler},
};

SpvOp callee_handle_at(SpvOp opcode, int index) {
  for (size_t i = 0; i < COUNT_OF(handle_operands); i++)
    if (handle_operands[i].opcode == opcode && handle_operands[i].index == index)
      return handle_operands[i].handle;
  return SpvOpNop;
}
