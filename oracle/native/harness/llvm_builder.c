#include "oracle/native/harness/llvm_builder.h"

#include <string.h>

static struct compiler *compiler_of(struct builder *self) {
  return ((struct llvm_builder *)self)->compiler;
}

static LLVMTypeRef as_type(harness_type type) {
  return (LLVMTypeRef)type;
}

static bool is_handle(LLVMTypeRef type) {
#if LLVM_VERSION_MAJOR >= 17
  if (LLVMGetTypeKind(type) != LLVMTargetExtTypeKind)
    return false;
  char *name = LLVMPrintTypeToString(type);
  const bool is_known = strstr(name, "\"spirv.Image\"") || strstr(name, "\"spirv.Sampler\"") ||
                        strstr(name, "\"spirv.Pipe\"");
  LLVMDisposeMessage(name);
  return is_known;
#else
  (void)type;
  return false;
#endif
}

static struct type_facts describe(struct builder *self, harness_type described) {
  LLVMTypeRef type = as_type(described);
  (void)self;
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind: return (struct type_facts){TYPE_INTEGER, LLVMGetIntTypeWidth(type)};
  case LLVMHalfTypeKind: return (struct type_facts){TYPE_FLOAT, 16};
  case LLVMFloatTypeKind: return (struct type_facts){TYPE_FLOAT, 32};
  case LLVMDoubleTypeKind: return (struct type_facts){TYPE_FLOAT, 64};
  case LLVMBFloatTypeKind: return (struct type_facts){TYPE_SMALL_FLOAT, 16};
  case LLVMVectorTypeKind: return (struct type_facts){TYPE_VECTOR, LLVMGetVectorSize(type)};
  case LLVMArrayTypeKind: return (struct type_facts){TYPE_AGGREGATE, LLVMGetArrayLength(type)};
  case LLVMStructTypeKind:
    return (struct type_facts){TYPE_AGGREGATE, LLVMCountStructElementTypes(type)};
  case LLVMPointerTypeKind: {
    const unsigned space = LLVMGetPointerAddressSpace(type);
    const bool suits_kernel = space >= SPIR_GLOBAL && space <= SPIR_LOCAL;
    return (struct type_facts){suits_kernel ? TYPE_KERNEL_POINTER : TYPE_POINTER};
  }
  default: return (struct type_facts){is_handle(type) ? TYPE_HANDLE : TYPE_OTHER};
  }
}

static harness_type member_type(struct builder *self, harness_type whole, unsigned index) {
  LLVMTypeRef type = as_type(whole);
  (void)self;
  const bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
  return (uintptr_t)(is_struct ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type));
}

// The only float that is asked for is a double.
static harness_type number_type(struct builder *self, bool is_float, unsigned bits) {
  LLVMContextRef context = compiler_of(self)->context;
  return (uintptr_t)(is_float ? LLVMDoubleTypeInContext(context)
                              : LLVMIntTypeInContext(context, bits));
}

static harness_type type_of(struct builder *self, harness_value value) {
  (void)self;
  return (uintptr_t)LLVMTypeOf(as_value(value));
}

static harness_value constant(struct builder *self, harness_type type, uint32_t number) {
  (void)self;
  return (uintptr_t)(number ? LLVMConstInt(as_type(type), number, false)
                            : LLVMConstNull(as_type(type)));
}

static harness_value extract(struct builder *self, harness_value whole, unsigned index) {
  const struct compiler *compiler = compiler_of(self);
  LLVMValueRef value = as_value(whole);
  if (!lane_count(LLVMTypeOf(value)))
    return (uintptr_t)LLVMBuildExtractValue(compiler->builder, value, index, "");
  return (uintptr_t)LLVMBuildExtractElement(compiler->builder, value,
                                            LLVMConstInt(compiler->i32, index, false), "");
}

static harness_value insert(struct builder *self, harness_value whole, harness_value member,
                            unsigned index) {
  const struct compiler *compiler = compiler_of(self);
  LLVMValueRef value = as_value(whole);
  if (!lane_count(LLVMTypeOf(value)))
    return (uintptr_t)LLVMBuildInsertValue(compiler->builder, value, as_value(member), index, "");
  return (uintptr_t)LLVMBuildInsertElement(compiler->builder, value, as_value(member),
                                           LLVMConstInt(compiler->i32, index, false), "");
}

static harness_value from_bits(struct builder *self, harness_type type, uint64_t bits) {
  LLVMTypeRef integer = as_type(number_type(self, false, describe(self, type).size));
  return (uintptr_t)LLVMConstBitCast(LLVMConstInt(integer, bits, false), as_type(type));
}

// LLVM folds each insertion.
static harness_value compose(struct builder *self, harness_type type, const harness_value *members,
                             unsigned count) {
  harness_value whole = constant(self, type, 0);
  for (unsigned i = 0; i < count; i++)
    whole = insert(self, whole, members[i], i);
  return whole;
}

static harness_value convert(struct builder *self, harness_value number, harness_type wanted) {
  LLVMBuilderRef builder = compiler_of(self)->builder;
  LLVMValueRef value = as_value(number);
  LLVMTypeRef from = LLVMTypeOf(value), to = as_type(wanted);
  if (is_integer(from) && is_integer(to))
    return (uintptr_t)LLVMBuildIntCast2(builder, value, to, false, "");
  if (is_real(to))
    return (uintptr_t)(is_real(from) ? LLVMBuildFPCast(builder, value, to, "")
                                     : LLVMBuildUIToFP(builder, value, to, ""));
  return (uintptr_t)LLVMBuildBitCast(builder, value, to, "");
}

static harness_value compute(struct builder *self, enum harness_operation operation,
                             harness_value left, harness_value right) {
  static const LLVMOpcode opcodes[] = {[HARNESS_ADD] = LLVMAdd,
                                       [HARNESS_MULTIPLY] = LLVMMul,
                                       [HARNESS_SHIFT_LEFT] = LLVMShl,
                                       [HARNESS_SHIFT_RIGHT] = LLVMLShr};
  return (uintptr_t)LLVMBuildBinOp(compiler_of(self)->builder, opcodes[operation], as_value(left),
                                   as_value(right), "");
}

// The module may have a printf of another type, or of its own.
static LLVMValueRef declare_printf(struct compiler *compiler) {
  static const char *const names[] = {"printf", "_Z18__spirv_ocl_printfPU3AS2Kcz"};
  LLVMTypeRef format = LLVMPointerTypeInContext(compiler->context, SPIR_CONSTANT);
  LLVMTypeRef type = LLVMFunctionType(compiler->i32, &format, 1, true);
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    LLVMValueRef function = LLVMGetNamedFunction(compiler->module, names[i]);
    if (!function) {
      function = LLVMAddFunction(compiler->module, names[i], type);
      LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    }
    if (LLVMIsDeclaration(function) && LLVMGlobalGetValueType(function) == type)
      return function;
  }
  arena_fail(compiler->arena, "the module has another meaning for printf");
}

static void print(struct builder *self, const char *format, const harness_value *values,
                  unsigned count) {
  struct llvm_builder *builder = (struct llvm_builder *)self;
  struct compiler *compiler = builder->compiler;
  if (!builder->printf)
    builder->printf = declare_printf(compiler);
  LLVMValueRef string = LLVMConstStringInContext(compiler->context, format, strlen(format), false);
  LLVMValueRef *operands = ARENA_ARRAY(compiler->arena, LLVMValueRef, count + 1);
  operands[0] = LLVMAddGlobalInAddressSpace(compiler->module, LLVMTypeOf(string), "lockstep.format",
                                            SPIR_CONSTANT);
  LLVMSetInitializer(operands[0], string);
  LLVMSetGlobalConstant(operands[0], true);
  LLVMSetLinkage(operands[0], LLVMInternalLinkage);
  for (unsigned i = 0; i < count; i++)
    operands[i + 1] = as_value(values[i]);
  LLVMValueRef call = LLVMBuildCall2(compiler->builder, LLVMGlobalGetValueType(builder->printf),
                                     builder->printf, operands, count + 1, "");
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(builder->printf));
}

struct llvm_builder llvm_builder_for(struct compiler *compiler) {
  const struct builder builder = {compiler->arena, describe,  member_type, number_type, type_of,
                                  constant,        extract,   insert,      convert,     compute,
                                  print,           from_bits, compose};
  return (struct llvm_builder){builder, compiler};
}

LLVMTypeRef parameter_attribute_type(LLVMValueRef function, unsigned index, const char *name) {
  LLVMAttributeRef attribute = attribute_at(function, index + 1, name);
  return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}
