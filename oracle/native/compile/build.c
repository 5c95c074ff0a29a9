// Small things that several passes ask of LLVM.
#include "oracle/native/compile/compile.h"

#include <string.h>

LLVMValueRef first_instruction(LLVMValueRef function) {
  LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
  return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef next_instruction(LLVMValueRef instruction) {
  LLVMValueRef next = LLVMGetNextInstruction(instruction);
  if (next)
    return next;
  LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
  return block ? LLVMGetFirstInstruction(block) : NULL;
}

const char *value_name(LLVMValueRef value) {
  size_t length;
  const char *name = LLVMGetValueName2(value, &length);
  return length ? name : "";
}

void value_rename(LLVMValueRef value, const char *name) {
  LLVMSetValueName2(value, name, strlen(name));
}

bool has_prefix(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool is_own(LLVMValueRef value) {
  return has_prefix(value_name(value), OWN_PREFIX);
}

const char *source_name(LLVMValueRef value) {
  // Clang moves a kernel's body into a function of the second name.
  static const char *const prefixes[] = {KERNEL_PREFIX, OWN_PREFIX "__clang_ocl_kern_imp_",
                                         OWN_PREFIX};
  const char *name = value_name(value);
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (has_prefix(name, prefixes[i]))
      return name + strlen(prefixes[i]);
  return name;
}

LLVMValueRef called_function(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

LLVMValueRef instruction_metadata(const struct compiler *compiler, LLVMValueRef instruction,
                                  const char *kind) {
  return LLVMGetMetadata(instruction,
                         LLVMGetMDKindIDInContext(compiler->context, kind, strlen(kind)));
}

LLVMValueRef *metadata_operands(struct arena *arena, LLVMValueRef node, unsigned *count) {
  *count = LLVMGetMDNodeNumOperands(node);
  LLVMValueRef *operands = ARENA_ARRAY(arena, LLVMValueRef, *count + 1);
  LLVMGetMDNodeOperands(node, operands);
  return operands;
}

void function_add_attribute(struct compiler *compiler, LLVMValueRef function, const char *name) {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(compiler->context, kind, 0));
}

unsigned lane_count(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

LLVMTypeRef lane_type(LLVMTypeRef type) {
  return lane_count(type) ? LLVMGetElementType(type) : type;
}

LLVMTypeRef with_lanes(LLVMTypeRef type, unsigned lanes) {
  return lanes ? LLVMVectorType(type, lanes) : type;
}

bool is_real(LLVMTypeRef type) {
  const LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

bool is_pointer(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

bool is_integer(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

bool type_holds(LLVMTypeRef type, bool (*is_wanted)(LLVMTypeRef scalar)) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMArrayTypeKind:
    return LLVMGetArrayLength(type) && type_holds(LLVMGetElementType(type), is_wanted);
  case LLVMStructTypeKind:
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
      if (type_holds(LLVMStructGetTypeAtIndex(type, i), is_wanted))
        return true;
    return false;
  default: return is_wanted(lane_type(type));
  }
}

const struct spelling *number_spelling(LLVMTypeRef type, bool is_unsigned) {
  static const struct spelling other = {0, "", "S_"};
  static const struct spelling reals[] = {{16, "half", "Dh", SCALAR_F16},
                                          {32, "float", "f", SCALAR_F32},
                                          {64, "double", "d", SCALAR_F64}};
  static const struct spelling integers[][2] = {
      {{8, "char", "c", SCALAR_I8}, {8, "uchar", "h", SCALAR_U8}},
      {{16, "short", "s", SCALAR_I16}, {16, "ushort", "t", SCALAR_U16}},
      {{32, "int", "i", SCALAR_I32}, {32, "uint", "j", SCALAR_U32}},
      {{64, "long", "l", SCALAR_I64}, {64, "ulong", "m", SCALAR_U64}}};
  type = lane_type(type);
  if (is_real(type))
    return &reals[LLVMGetTypeKind(type) - LLVMHalfTypeKind];
  for (size_t i = 0; is_integer(type) && i < COUNT_OF(integers); i++)
    if (integers[i]->bits == LLVMGetIntTypeWidth(type))
      return &integers[i][is_unsigned];
  return &other;
}

struct place instruction_place(struct compiler *compiler, LLVMValueRef instruction) {
  LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
  struct place place = {.file = compiler->program->file,
                        .line = LLVMGetDebugLocLine(instruction),
                        .function = arena_string(compiler->arena, source_name(function))};
  if (place.line) {
    unsigned length;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    if (length)
      place.file = arena_copy(compiler->arena, file, length);
    place.column = LLVMGetDebugLocColumn(instruction);
  }
  return place;
}

uint32_t site_add(struct compiler *compiler, LLVMValueRef instruction) {
  struct native_program *program = compiler->program;
  struct site *site = ARENA_NEW(compiler->arena, struct site);
  site->place = instruction_place(compiler, instruction);
  site->place.instruction = program->sites.count;
  if (LLVMIsAAllocaInst(instruction) && *value_name(instruction))
    site->name = // without the suffixes that inlining adds
        arena_copy(compiler->arena, value_name(instruction), strcspn(value_name(instruction), "."));
  VECTOR_PUSH(compiler->arena, &program->sites, site);
  return site->place.instruction;
}

void build_before(struct compiler *compiler, LLVMValueRef instruction) {
  while (LLVMIsAPHINode(instruction))
    instruction = LLVMGetNextInstruction(instruction);
  LLVMPositionBuilderBefore(compiler->builder, instruction);
}

void build_after(struct compiler *compiler, LLVMValueRef instruction) {
  build_before(compiler, LLVMGetNextInstruction(instruction));
}

LLVMValueRef build_number(struct compiler *compiler, uint64_t number) {
  return LLVMConstInt(compiler->i64, number, false);
}

LLVMValueRef build_splat(struct compiler *compiler, LLVMValueRef scalar, unsigned lanes) {
  if (!lanes)
    return scalar;
  LLVMValueRef zeros = LLVMConstNull(LLVMVectorType(LLVMTypeOf(scalar), lanes));
  LLVMValueRef first =
      LLVMBuildInsertElement(compiler->builder, zeros, scalar, build_number(compiler, 0), "");
  return LLVMBuildShuffleVector(compiler->builder, first, zeros,
                                LLVMConstNull(LLVMVectorType(compiler->i32, lanes)), "");
}

LLVMValueRef build_lane(struct compiler *compiler, LLVMValueRef value, unsigned lane) {
  if (!lane_count(LLVMTypeOf(value)))
    return value;
  return LLVMBuildExtractElement(compiler->builder, value, build_number(compiler, lane), "");
}

LLVMValueRef build_real_test(struct compiler *compiler, LLVMRealPredicate predicate,
                             LLVMValueRef value, double number) {
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMValueRef other =
      build_splat(compiler, LLVMConstReal(lane_type(type), number), lane_count(type));
  return LLVMBuildFCmp(compiler->builder, predicate, value, other, "");
}

LLVMValueRef build_class_test(struct compiler *compiler, LLVMValueRef value, unsigned classes) {
  LLVMValueRef operands[] = {value, LLVMConstInt(compiler->i32, classes, false)};
  return build_intrinsic(compiler, "llvm.is.fpclass", operands, COUNT_OF(operands));
}

LLVMValueRef build_cast(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef type) {
  LLVMBuilderRef builder = compiler->builder;
  LLVMTypeRef from = LLVMTypeOf(value);
  if (from == type)
    return value;
  if (is_pointer(from))
    return LLVMBuildPointerCast(builder, value, type, "");
  if (!is_integer(from)) {
    const unsigned bits = is_real(from) ? number_spelling(from, false)->bits
                                        : LLVMSizeOfTypeInBits(compiler->layout, from);
    value = LLVMBuildBitCast(builder, value, LLVMIntTypeInContext(compiler->context, bits), "");
  }
  if (is_pointer(type))
    return LLVMBuildIntToPtr(builder, value, type, "");
  if (!is_real(type))
    return LLVMBuildIntCast2(builder, value, type, false, "");
  LLVMTypeRef bits = LLVMIntTypeInContext(compiler->context, number_spelling(type, false)->bits);
  return LLVMBuildBitCast(builder, LLVMBuildIntCast2(builder, value, bits, false, ""), type, "");
}

void replace_instruction(struct compiler *compiler, LLVMValueRef instruction, LLVMValueRef value) {
  if (LLVMGetFirstUse(instruction))
    LLVMReplaceAllUsesWith(instruction, build_cast(compiler, value, LLVMTypeOf(instruction)));
  LLVMInstructionEraseFromParent(instruction);
}

LLVMValueRef build_call(struct compiler *compiler, const char *name, LLVMTypeRef result,
                        LLVMValueRef *operands, unsigned count) {
  LLVMTypeRef types[MAX_CALL_OPERANDS];
  for (unsigned i = 0; i < count; i++)
    types[i] = LLVMTypeOf(operands[i]);
  LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
  LLVMValueRef function = LLVMGetNamedFunction(compiler->module, name);
  if (!function)
    function = LLVMAddFunction(compiler->module, name, type);
  return LLVMBuildCall2(compiler->builder, type, function, operands, count, "");
}

LLVMValueRef build_intrinsic(struct compiler *compiler, const char *name, LLVMValueRef *operands,
                             unsigned count) {
  LLVMTypeRef type = LLVMTypeOf(operands[0]);
  LLVMValueRef function = LLVMGetIntrinsicDeclaration(
      compiler->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
  return LLVMBuildCall2(compiler->builder, LLVMGlobalGetValueType(function), function, operands,
                        count, "");
}

LLVMValueRef build_engine_call(struct compiler *compiler, const char *name, LLVMValueRef *operands,
                               unsigned count) {
  for (unsigned i = 0; i < count; i++)
    operands[i] = build_cast(compiler, operands[i], compiler->i64);
  return build_call(compiler, name, compiler->i64, operands, count);
}

void *shared_storage(struct compiler *compiler, const char *name, size_t size, size_t alignment) {
  void *storage = pages_take(compiler->arena, &compiler->program->pages, size, alignment, false);
  if (!storage)
    arena_fail(compiler->arena, "%s: the variables do not fit in memory", compiler->program->file);
  VECTOR_PUSH(compiler->arena, &compiler->symbols, (struct symbol){name, storage});
  return storage;
}

LLVMValueRef shared_variable(struct compiler *compiler, const char *name) {
  LLVMValueRef variable = LLVMGetNamedGlobal(compiler->module, name);
  return variable ? variable : LLVMAddGlobal(compiler->module, compiler->i8, name);
}

LLVMAttributeRef attribute_at(LLVMValueRef owner, unsigned index, const char *name) {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  if (!kind) // this LLVM is older than the attribute
    return NULL;
  return LLVMIsAFunction(owner) ? LLVMGetEnumAttributeAtIndex(owner, index, kind)
                                : LLVMGetCallSiteEnumAttribute(owner, index, kind);
}
