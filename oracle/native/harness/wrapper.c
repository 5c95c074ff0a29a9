// Adds a kernel that calls a plain function and prints its result. A pointer to private memory gets
// a copy of a buffer, which is copied back after the call.
#include "oracle/native/harness/llvm_builder.h"

#include <string.h>

struct llvm_wrapper {
  struct llvm_builder *builder;
  struct compiler *compiler;
  LLVMValueRef function, kernel;
  LLVMValueRef *arguments;
  LLVMValueRef *buffers; // for each argument that is a private copy
};

// Whether the kernel takes a pointer to global memory in its place.
static bool is_made_from_buffer(LLVMTypeRef type) {
  if (!is_pointer(type))
    return false;
  const unsigned space = LLVMGetPointerAddressSpace(type);
  return space == SPIR_PRIVATE || (space >= SPIR_GENERIC && space <= SPIR_HOST);
}

// What the code first takes the pointer to lead to, or NULL.
static LLVMTypeRef accessed_type(LLVMValueRef pointer) {
  LLVMTypeRef type = NULL;
  for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsALoadInst(user))
      type = LLVMTypeOf(user);
    else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer)
      type = LLVMTypeOf(LLVMGetOperand(user, 0));
    else if (LLVMIsAGetElementPtrInst(user))
      type = LLVMGetGEPSourceElementType(user);
  }
  return type;
}

static LLVMTypeRef copy_type(const struct llvm_wrapper *wrapper, unsigned index) {
  LLVMTypeRef type = parameter_attribute_type(wrapper->function, index, "byval");
  if (!type)
    type = parameter_attribute_type(wrapper->function, index, "sret");
  if (type)
    return LLVMArrayType(type, 1);
  type = accessed_type(LLVMGetParam(wrapper->function, index));
  if (!type || !LLVMTypeIsSized(type))
    type = wrapper->compiler->i32;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(wrapper->compiler->module);
  return LLVMArrayType(type, harness_array_length(LLVMABISizeOfType(layout, type)));
}

static void build_copy(const struct llvm_wrapper *wrapper, LLVMValueRef to, LLVMValueRef from,
                       LLVMTypeRef type) {
  const struct compiler *compiler = wrapper->compiler;
  const uint64_t size = LLVMABISizeOfType(LLVMGetModuleDataLayout(compiler->module), type);
  LLVMBuildMemCpy(compiler->builder, to, 1, from, 1, LLVMConstInt(compiler->i32, size, false));
}

static LLVMValueRef receive_pointer(struct llvm_wrapper *wrapper, unsigned index,
                                    LLVMValueRef buffer) {
  LLVMBuilderRef builder = wrapper->compiler->builder;
  LLVMTypeRef wanted = LLVMTypeOf(LLVMGetParam(wrapper->function, index));
  LLVMTypeRef type = copy_type(wrapper, index);
  // This step tells a translator what the buffer holds.
  LLVMValueRef zero = LLVMConstNull(wrapper->compiler->i32);
  LLVMValueRef start = LLVMBuildGEP2(builder, LLVMGetElementType(type), buffer, &zero, 1, "");
  if (LLVMGetPointerAddressSpace(wanted) != SPIR_PRIVATE)
    return LLVMBuildAddrSpaceCast(builder, start, wanted, "");
  LLVMValueRef copy = LLVMBuildAlloca(builder, type, "");
  LLVMSetAlignment(copy, BUFFER_ALIGNMENT);
  build_copy(wrapper, copy, start, type);
  wrapper->buffers[index] = start;
  return copy;
}

static bool declare_kernel(struct llvm_wrapper *wrapper, const char *name) {
  struct compiler *compiler = wrapper->compiler;
  harness_list inputs = {0};
  for (unsigned i = 0; i < LLVMCountParams(wrapper->function); i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(wrapper->function, i));
    if (is_made_from_buffer(type))
      type = LLVMPointerTypeInContext(compiler->context, SPIR_GLOBAL);
    if (!harness_list_inputs(&wrapper->builder->builder, (uintptr_t)type, &inputs))
      return false;
  }
  LLVMTypeRef *types = ARENA_ARRAY(compiler->arena, LLVMTypeRef, inputs.count + 1);
  for (size_t i = 0; i < inputs.count; i++)
    types[i] = (LLVMTypeRef)inputs.items[i];
  if (LLVMGetFunctionCallConv(wrapper->function) == LLVMSPIRKERNELCallConv) {
    LLVMSetFunctionCallConv(wrapper->function, LLVMSPIRFUNCCallConv);
    value_rename(wrapper->function, arena_format(compiler->arena, "%s.body", name));
  }
  wrapper->kernel = LLVMAddFunction(
      compiler->module, name,
      LLVMFunctionType(LLVMVoidTypeInContext(compiler->context), types, inputs.count, false));
  LLVMSetFunctionCallConv(wrapper->kernel, LLVMSPIRKERNELCallConv);
  return true;
}

static void receive_arguments(struct llvm_wrapper *wrapper) {
  const unsigned count = LLVMCountParams(wrapper->kernel);
  harness_value *inputs = ARENA_ARRAY(wrapper->compiler->arena, harness_value, count + 1);
  for (unsigned i = 0; i < count; i++)
    inputs[i] = (uintptr_t)LLVMGetParam(wrapper->kernel, i);
  const harness_value *cursor = inputs;
  for (unsigned i = 0; i < LLVMCountParams(wrapper->function); i++) {
    LLVMValueRef parameter = LLVMGetParam(wrapper->function, i);
    LLVMTypeRef type = LLVMTypeOf(parameter);
    if (cursor < inputs + count)
      value_rename(as_value(*cursor), value_name(parameter));
    wrapper->arguments[i] =
        is_made_from_buffer(type)
            ? receive_pointer(wrapper, i, as_value(*cursor++))
            : as_value(harness_receive(&wrapper->builder->builder, (uintptr_t)type, &cursor));
  }
}

// A call has to repeat the attributes that say how values are passed.
static void copy_passing_attributes(LLVMValueRef function, LLVMValueRef call) {
  static const char *const names[] = {"byval", "sret", "zeroext", "signext"};
  for (unsigned index = 0; index <= LLVMCountParams(function); index++) {
    for (size_t i = 0; i < COUNT_OF(names); i++) {
      LLVMAttributeRef attribute = attribute_at(function, index, names[i]);
      if (attribute)
        LLVMAddCallSiteAttribute(call, index, attribute);
    }
  }
}

// Addresses differ from leg to leg, but not whether two are equal.
static void print_pointer(const struct llvm_wrapper *wrapper, LLVMValueRef result) {
  LLVMBuilderRef builder = wrapper->compiler->builder;
  harness_list answers = {0};
  VECTOR_PUSH(wrapper->compiler->arena, &answers, (uintptr_t)LLVMBuildIsNull(builder, result, ""));
  for (unsigned i = 0; i < LLVMCountParams(wrapper->function); i++)
    if (LLVMTypeOf(wrapper->arguments[i]) == LLVMTypeOf(result))
      VECTOR_PUSH(wrapper->compiler->arena, &answers,
                  (uintptr_t)LLVMBuildICmp(builder, LLVMIntEQ, result, wrapper->arguments[i], ""));
  harness_print(&wrapper->builder->builder, "result is null, or an argument:", answers.items,
                answers.count);
}

unsigned llvm_add_wrapper(struct llvm_builder *builder, LLVMValueRef function, const char *name,
                          bool prints_pointer) {
  struct compiler *compiler = builder->compiler;
  const unsigned count = LLVMCountParams(function);
  struct llvm_wrapper wrapper = {builder, compiler, function,
                                 .arguments = ARENA_ARRAY(compiler->arena, LLVMValueRef, count + 1),
                                 .buffers = ARENA_ARRAY(compiler->arena, LLVMValueRef, count + 1)};
  if (!declare_kernel(&wrapper, name))
    return HARNESS_CANNOT_WRAP;
  LLVMPositionBuilderAtEnd(compiler->builder,
                           LLVMAppendBasicBlockInContext(compiler->context, wrapper.kernel, ""));
  LLVMSetCurrentDebugLocation2(compiler->builder, NULL);
  receive_arguments(&wrapper);
  LLVMValueRef call = LLVMBuildCall2(compiler->builder, LLVMGlobalGetValueType(function), function,
                                     wrapper.arguments, count, "");
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
  copy_passing_attributes(function, call);
  for (unsigned i = 0; i < count; i++)
    if (wrapper.buffers[i] && !parameter_attribute_type(function, i, "byval"))
      build_copy(&wrapper, wrapper.buffers[i], wrapper.arguments[i], copy_type(&wrapper, i));
  const harness_value result = (uintptr_t)call;
  const harness_type type = (uintptr_t)LLVMTypeOf(call);
  if (harness_can_print(&builder->builder, type))
    harness_print(&builder->builder, "result:", &result, 1);
  else if (prints_pointer && is_pointer(LLVMTypeOf(call)))
    print_pointer(&wrapper, call);
  LLVMBuildRetVoid(compiler->builder);
  const bool is_void = LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind;
  return is_void || harness_prints_all(&builder->builder, type) ? 0 : HARNESS_HIDES_RESULT;
}
