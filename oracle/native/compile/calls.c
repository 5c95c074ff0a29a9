// Gives each kernel an entry, and makes every call one that the backend can compile and the engine
// can check.
#include "oracle/native/compile/compile.h"

#include <string.h>

enum { SLOT_ALIGNMENT = 128 };

bool is_engine_call(const char *symbol) {
  const struct mangled name = mangled_split(symbol);
  if (mangled_is(name, "__lockstep_handle") || has_prefix(symbol, "__lockstep_math_"))
    return true;
#define IS_CALL(call, count) mangled_is(name, "__lockstep_" #call) ||
  return NATIVE_CALLS(IS_CALL) false;
}

bool is_printf(LLVMValueRef function) {
  const struct mangled name = mangled_split(value_name(function));
  return mangled_is(name, "printf") || mangled_is(name, "__spirv_ocl_printf");
}

static LLVMTypeRef by_value_type(LLVMAttributeRef attribute) {
  return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

static unsigned by_value_kind(void) {
  return LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
}

static void read_buffer_locations(struct compiler *compiler, LLVMValueRef kernel,
                                  struct entry *entry) {
  static const char name[] = "kernel_arg_buffer_location";
  const unsigned kind = LLVMGetMDKindIDInContext(compiler->context, name, strlen(name));
  size_t count;
  LLVMValueMetadataEntry *attached = LLVMGlobalCopyAllMetadata(kernel, &count);
  LLVMMetadataRef node = NULL;
  for (size_t i = 0; i < count; i++)
    if (LLVMValueMetadataEntriesGetKind(attached, i) == kind)
      node = LLVMValueMetadataEntriesGetMetadata(attached, i);
  LLVMDisposeValueMetadataEntries(attached);

  unsigned given = 0;
  LLVMValueRef *locations =
      node
          ? metadata_operands(compiler->arena, LLVMMetadataAsValue(compiler->context, node), &given)
          : NULL;
  entry->buffer_locations = ARENA_ARRAY(compiler->arena, int32_t, entry->parameter_count + 1);
  for (size_t i = 0; i < entry->parameter_count; i++) {
    const bool has_one =
        i < given && entry->slots[i].is_pointer && LLVMIsAConstantInt(locations[i]);
    entry->buffer_locations[i] = has_one ? (int32_t)LLVMConstIntGetSExtValue(locations[i]) : -1;
  }
}

// LLVM packs the lanes of a vector such as <2 x i1>. An argument has them apart, as SPIR-V does.
static LLVMTypeRef stored_type(struct compiler *compiler, LLVMTypeRef type) {
  if (!lane_count(type) || !is_integer(lane_type(type)))
    return type;
  unsigned bits = 8;
  while (bits < LLVMGetIntTypeWidth(lane_type(type)))
    bits *= 2;
  return with_lanes(LLVMIntTypeInContext(compiler->context, bits), lane_count(type));
}

// The entry takes the address of a block that holds the arguments.
static void add_entry(struct compiler *compiler, LLVMValueRef kernel) {
  LLVMBuilderRef builder = compiler->builder;
  const unsigned count = LLVMCountParams(kernel);
  struct entry entry = {.name = arena_string(compiler->arena, source_name(kernel)),
                        .slots = ARENA_ARRAY(compiler->arena, struct slot, count + 1),
                        .parameter_count = count};
  LLVMValueRef function = LLVMAddFunction(
      compiler->module, arena_format(compiler->arena, ENTRY_PREFIX "%s", entry.name),
      LLVMFunctionType(LLVMVoidTypeInContext(compiler->context), &compiler->i64, 1, false));
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(compiler->context, function, ""));

  LLVMValueRef block = build_cast(compiler, LLVMGetParam(function, 0), compiler->pointer);
  LLVMValueRef *operands = ARENA_ARRAY(compiler->arena, LLVMValueRef, count + 1);
  for (unsigned i = 0; i < count; i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, i));
    LLVMTypeRef pointee = by_value_type(attribute_at(kernel, i + 1, "byval"));
    const size_t size =
        LLVMABISizeOfType(compiler->layout, pointee ? pointee : stored_type(compiler, type));
    entry.slots[i] = (struct slot){entry.block_size, size, is_pointer(type) && !pointee};
    LLVMValueRef offset = build_number(compiler, entry.block_size);
    LLVMValueRef address = LLVMBuildGEP2(builder, compiler->i8, block, &offset, 1, "");
    operands[i] =
        pointee ? build_cast(compiler, address, type)
                : LLVMBuildTrunc(builder,
                                 LLVMBuildLoad2(builder, stored_type(compiler, type), address, ""),
                                 type, "");
    entry.block_size += align_up(size, SLOT_ALIGNMENT);
  }
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(kernel), kernel, operands, count, "");
  LLVMBuildRetVoid(builder);
  read_buffer_locations(compiler, kernel, &entry);
  VECTOR_PUSH(compiler->arena, &compiler->program->entries, entry);
  *bytes_map_slot(compiler->arena, &compiler->program->entry_numbers, entry.name,
                  strlen(entry.name)) = compiler->program->entries.count;
}

void compile_add_entries(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (has_prefix(value_name(function), KERNEL_PREFIX))
      add_entry(compiler, function);
  }
}

// Pointers, handles and size_t differ between the producers of IR, and between spir and spir64.
static bool type_can_be_adapted(const struct compiler *compiler, LLVMTypeRef given,
                                LLVMTypeRef wanted) {
  if (given == wanted)
    return true;
  if (given == compiler->i32 && wanted == compiler->i64)
    return compiler->program->address_bits == 32;
  const bool is_handle = is_pointer(wanted) || LLVMGetTypeKind(wanted) > LLVMX86_AMXTypeKind;
  return is_handle && (is_pointer(given) || given == compiler->i32 ||
                       LLVMGetTypeKind(given) > LLVMX86_AMXTypeKind);
}

static bool is_void(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVoidTypeKind;
}

bool call_can_be_adapted(struct compiler *compiler, LLVMTypeRef type, LLVMValueRef callee) {
  const unsigned count = LLVMCountParamTypes(type);
  if (count != LLVMCountParams(callee))
    return false;
  LLVMTypeRef *types = ARENA_ARRAY(compiler->arena, LLVMTypeRef, count + 1);
  LLVMGetParamTypes(type, types);
  for (unsigned i = 0; i < count; i++)
    if (!type_can_be_adapted(compiler, types[i], LLVMTypeOf(LLVMGetParam(callee, i))))
      return false;
  LLVMTypeRef given = LLVMGetReturnType(type);
  LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(callee));
  return is_void(given) || type_can_be_adapted(compiler, given, result) ||
         (is_integer(given) && is_integer(result) &&
          (LLVMGetIntTypeWidth(given) == 1 || LLVMGetIntTypeWidth(result) == 1));
}

static void adapt_call(struct compiler *compiler, LLVMValueRef call, LLVMValueRef callee) {
  const unsigned count = LLVMCountParams(callee);
  LLVMValueRef *operands = ARENA_ARRAY(compiler->arena, LLVMValueRef, count + 1);
  build_before(compiler, call);
  for (unsigned i = 0; i < count; i++)
    operands[i] =
        build_cast(compiler, LLVMGetOperand(call, i), LLVMTypeOf(LLVMGetParam(callee, i)));
  LLVMValueRef result = LLVMBuildCall2(compiler->builder, LLVMGlobalGetValueType(callee), callee,
                                       operands, count, "");
  replace_instruction(compiler, call, result);
}

// The backend would copy the value to the machine's stack, where the engine knows no objects.
static void copy_by_value_parameters(struct compiler *compiler, LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMTypeRef type = by_value_type(attribute_at(function, i + 1, "byval"));
    if (!type)
      continue;
    LLVMRemoveEnumAttributeAtIndex(function, i + 1, by_value_kind());
    LLVMValueRef parameter = LLVMGetParam(function, i);
    build_before(compiler, first_instruction(function));
    LLVMValueRef copy = LLVMBuildAlloca(compiler->builder, type, value_name(parameter));
    LLVMSetAlignment(copy, SLOT_ALIGNMENT);
    LLVMReplaceAllUsesWith(parameter, build_cast(compiler, copy, LLVMTypeOf(parameter)));
    LLVMBuildMemCpy(compiler->builder, copy, 1, parameter, 1,
                    build_number(compiler, LLVMABISizeOfType(compiler->layout, type)));
  }
}

void compile_adapt_calls(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (LLVMIsDeclaration(function))
      continue;
    copy_by_value_parameters(compiler, function);
    FOR_EACH_INSTRUCTION (call, function) {
      if (!LLVMIsACallInst(call))
        continue;
      for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        LLVMRemoveCallSiteEnumAttribute(call, i + 1, by_value_kind());
      LLVMValueRef callee = called_function(call);
      LLVMTypeRef type = LLVMGetCalledFunctionType(call);
      if (callee && !LLVMIsDeclaration(callee) && type != LLVMGlobalGetValueType(callee) &&
          call_can_be_adapted(compiler, type, callee))
        adapt_call(compiler, call, callee);
    }
  }
}
