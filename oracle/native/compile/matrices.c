// Calls on cooperative matrices. A work-item holds its elements at the front of a vector, as
// library/matrix.cl describes. What works element by element becomes an instruction on that vector,
// and the rest calls the library.
#include "oracle/native/compile/formats.h"

#include <stdlib.h>
#include <string.h>

#if LLVM_VERSION_MAJOR >= 19

#define LIBRARY_PREFIX "__lockstep_sub_group_matrix_"

enum { SPIRV_SUB_GROUP = 3, SPIRV_COLUMN_MAJOR = 1, GENERIC_SPACE = 4, ELEMENT_LIMIT = 1 << 16 };
enum { A_IS_SIGNED = 1, RESULT_IS_SIGNED = 8, SATURATES = 16, KNOWN_OPERANDS = 31 };

struct matrix {
  LLVMTypeRef element; // NULL for any other type
  unsigned scope, rows, columns;
};

static struct matrix matrix_of(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) != LLVMTargetExtTypeKind ||
      strcmp(LLVMGetTargetExtTypeName(type), "spirv.CooperativeMatrixKHR") != 0 ||
      LLVMGetTargetExtTypeNumTypeParams(type) != 1 || LLVMGetTargetExtTypeNumIntParams(type) != 4)
    return (struct matrix){0};
  return (struct matrix){
      LLVMGetTargetExtTypeTypeParam(type, 0), LLVMGetTargetExtTypeIntParam(type, 0),
      LLVMGetTargetExtTypeIntParam(type, 1), LLVMGetTargetExtTypeIntParam(type, 2)};
}

static LLVMTypeRef vector_of(struct matrix matrix, LLVMTypeRef lane) {
  return LLVMVectorType(lane, matrix.rows * matrix.columns);
}

static unsigned element_bits(struct matrix matrix) {
  if (is_integer(matrix.element))
    return LLVMGetIntTypeWidth(matrix.element);
  return is_bfloat(matrix.element) ? 16 : number_spelling(matrix.element, false)->bits;
}

static bool is_supported(struct matrix matrix) {
  const unsigned bits = element_bits(matrix);
  const uint64_t count = (uint64_t)matrix.rows * matrix.columns;
  return matrix.scope == SPIRV_SUB_GROUP && count && count <= ELEMENT_LIMIT && bits >= 4 &&
         bits <= 64 && !(bits & (bits - 1));
}

static LLVMValueRef build_word(struct compiler *compiler, unsigned number) {
  return LLVMConstInt(compiler->i32, number, false);
}

// A variable with room for the matrix in any form, at the start of the function.
static LLVMValueRef build_room(struct compiler *compiler, struct matrix matrix, LLVMTypeRef lane) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(compiler->context);
  LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(compiler->builder));
  LLVMPositionBuilderBefore(builder, first_instruction(function));
  LLVMValueRef room = LLVMBuildAlloca(builder, vector_of(matrix, lane), "matrix");
  LLVMSetAlignment(room, sizeof(uint64_t));
  LLVMDisposeBuilder(builder);
  return room;
}

static LLVMValueRef build_read(struct compiler *compiler, LLVMValueRef room, LLVMTypeRef type) {
  LLVMValueRef load = LLVMBuildLoad2(compiler->builder, type, room, "");
  LLVMSetAlignment(load, 1);
  return load;
}

static LLVMValueRef build_spill(struct compiler *compiler, struct matrix matrix, LLVMTypeRef lane,
                                LLVMValueRef value) {
  LLVMValueRef room = build_room(compiler, matrix, lane);
  LLVMSetAlignment(LLVMBuildStore(compiler->builder, value, room), 1);
  return room;
}

// A 4-bit element has a byte to itself.
static LLVMTypeRef held_type(const struct compiler *compiler, struct matrix matrix) {
  return element_bits(matrix) < 8 ? compiler->i8 : matrix.element;
}

// Only memory can turn a target's type into another. Any other value stays as it is.
static LLVMValueRef to_vector(struct compiler *compiler, LLVMValueRef value) {
  const struct matrix matrix = matrix_of(LLVMTypeOf(value));
  if (!matrix.element)
    return value;
  LLVMTypeRef held = held_type(compiler, matrix);
  value = build_read(compiler, build_spill(compiler, matrix, held, value), vector_of(matrix, held));
  return LLVMBuildTruncOrBitCast(compiler->builder, value, vector_of(matrix, matrix.element), "");
}

static LLVMValueRef from_vector(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef type) {
  const struct matrix matrix = matrix_of(type);
  if (!matrix.element || !value)
    return value;
  LLVMTypeRef held = held_type(compiler, matrix);
  value = LLVMBuildZExtOrBitCast(compiler->builder, value, vector_of(matrix, held), "");
  return build_read(compiler, build_spill(compiler, matrix, held, value), type);
}

static LLVMValueRef call_library(struct compiler *compiler, const char *name,
                                 LLVMValueRef *operands, unsigned count) {
  return build_call(compiler, arena_format(compiler->arena, LIBRARY_PREFIX "%s", name),
                    LLVMVoidTypeInContext(compiler->context), operands, count);
}

// Loads and stores.

// A stride counts what the pointer points to, which only the mangled name says.
static unsigned stride_unit(LLVMValueRef call, struct matrix matrix) {
  static const struct {
    const char *code;
    unsigned size;
  } codes[] = {{"c", 1}, {"a", 1}, {"h", 1}, {"s", 2}, {"t", 2}, {"Dh", 2}, {"DF16", 2},
               {"i", 4}, {"j", 4}, {"f", 4}, {"l", 8}, {"m", 8}, {"d", 8}};
  const char *code = mangled_split(value_name(called_function(call))).parameters;
  unsigned lanes = 1;
  if (text_skip(&code, "P")) {
    code += has_prefix(code, "U3AS") ? strlen("U3AS1") : 0;
    code += strspn(code, "VK");
    if (text_skip(&code, "Dv")) {
      lanes = (unsigned)strtoul(code, NULL, 10);
      code += strspn(code, "0123456789_");
    }
    for (size_t i = 0; i < COUNT_OF(codes); i++)
      if (has_prefix(code, codes[i].code))
        return codes[i].size * (lanes == 3 ? 4 : lanes);
  }
  return (element_bits(matrix) + 7) / 8;
}

// The layout is operand `index`, and the stride comes next. NULL if either is lacking.
static LLVMValueRef build_transfer(struct compiler *compiler, LLVMValueRef call, const char *name,
                                   struct matrix matrix, LLVMValueRef room, unsigned index) {
  if (LLVMGetNumArgOperands(call) < index + 2)
    return NULL;
  LLVMValueRef layout = LLVMIsAConstantInt(LLVMGetOperand(call, index));
  if (!layout || LLVMConstIntGetZExtValue(layout) > SPIRV_COLUMN_MAJOR)
    return NULL;
  LLVMValueRef stride = build_cast(compiler, LLVMGetOperand(call, index + 1), compiler->i64);
  LLVMValueRef operands[] = {room,
                             build_cast(compiler, LLVMGetOperand(call, 0),
                                        LLVMPointerTypeInContext(compiler->context, GENERIC_SPACE)),
                             LLVMBuildMul(compiler->builder, stride,
                                          build_number(compiler, stride_unit(call, matrix)), ""),
                             build_word(compiler, element_bits(matrix)),
                             build_word(compiler, matrix.rows),
                             build_word(compiler, matrix.columns),
                             build_cast(compiler, layout, compiler->i32)};
  return call_library(compiler, name, operands, COUNT_OF(operands));
}

static LLVMValueRef expand_load(struct compiler *compiler, LLVMValueRef call) {
  const struct matrix matrix = matrix_of(LLVMTypeOf(call));
  if (!matrix.element)
    return NULL;
  LLVMValueRef room = build_room(compiler, matrix, held_type(compiler, matrix));
  return build_transfer(compiler, call, "load", matrix, room, 1)
             ? build_read(compiler, room, LLVMTypeOf(call))
             : NULL;
}

static LLVMValueRef expand_store(struct compiler *compiler, LLVMValueRef call) {
  LLVMValueRef value = LLVMGetOperand(call, 1);
  const struct matrix matrix = matrix_of(LLVMTypeOf(value));
  if (!matrix.element || element_bits(matrix) < 8)
    return NULL;
  return build_transfer(compiler, call, "store", matrix,
                        build_spill(compiler, matrix, matrix.element, value), 2);
}

// Multiplication.

static LLVMValueRef expand_multiply_add(struct compiler *compiler, LLVMValueRef call) {
  enum { A, B, C, FLAGS };
  LLVMValueRef given =
      LLVMGetNumArgOperands(call) > FLAGS ? LLVMGetOperand(call, FLAGS) : build_word(compiler, 0);
  const struct matrix result = matrix_of(LLVMTypeOf(call));
  if (!result.element || !LLVMIsAConstantInt(given) ||
      LLVMConstIntGetZExtValue(given) > KNOWN_OPERANDS)
    return NULL;
  const uint64_t flags = LLVMConstIntGetZExtValue(given);
  const bool on_integers = is_integer(result.element);
  bool is_wide = element_bits(result) == 64;
  struct matrix m[FLAGS];
  for (unsigned i = 0; i < FLAGS; i++) {
    m[i] = matrix_of(LLVMTypeOf(LLVMGetOperand(call, i)));
    if (!m[i].element || is_integer(m[i].element) != on_integers)
      return NULL;
    is_wide |= element_bits(m[i]) == 64;
  }
  if (m[A].columns != m[B].rows || m[A].rows != result.rows || m[B].columns != result.columns ||
      m[C].rows != result.rows || m[C].columns != result.columns)
    return NULL;

  LLVMTypeRef lane = on_integers ? compiler->i64
                     : is_wide   ? LLVMDoubleTypeInContext(compiler->context)
                                 : LLVMFloatTypeInContext(compiler->context);
  LLVMValueRef operands[] = {[FLAGS] = build_word(compiler, result.rows),
                             build_word(compiler, m[A].columns),
                             build_word(compiler, result.columns),
                             build_word(compiler, flags & SATURATES ? element_bits(result) : 0),
                             build_word(compiler, (flags & RESULT_IS_SIGNED) != 0)};
  for (unsigned i = 0; i < FLAGS; i++) {
    LLVMValueRef value = to_vector(compiler, LLVMGetOperand(call, i));
    value = on_integers ? LLVMBuildIntCast2(compiler->builder, value, vector_of(m[i], lane),
                                            (flags & A_IS_SIGNED << i) != 0, "")
                        : build_float_cast(compiler, value, lane, true);
    operands[i] = build_spill(compiler, m[i], lane, value);
  }
  call_library(compiler,
               arena_format(compiler->arena, "multiply_%s", number_spelling(lane, false)->opencl),
               operands, COUNT_OF(operands));
  LLVMValueRef sums = build_read(compiler, operands[C], vector_of(result, lane));
  return from_vector(compiler,
                     on_integers ? LLVMBuildTruncOrBitCast(compiler->builder, sums,
                                                           vector_of(result, result.element), "")
                                 : build_float_cast(compiler, sums, result.element, true),
                     LLVMTypeOf(call));
}

// Elements.

static LLVMValueRef expand_length(struct compiler *compiler, LLVMValueRef call) {
  const struct matrix matrix = matrix_of(LLVMTypeOf(LLVMGetOperand(call, 0)));
  LLVMValueRef count = build_word(compiler, matrix.rows * matrix.columns);
  return build_call(compiler, LIBRARY_PREFIX "length", compiler->i32, &count, 1);
}

// The type that is loaded or stored through a pointer, or NULL.
static LLVMTypeRef accessed_type(LLVMValueRef pointer) {
  LLVMTypeRef type = NULL;
  for (LLVMUseRef use = LLVMGetFirstUse(pointer); use && !type; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsALoadInst(user))
      type = LLVMTypeOf(user);
    else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer)
      type = LLVMTypeOf(LLVMGetOperand(user, 0));
    else if (LLVMIsAAddrSpaceCastInst(user) || LLVMIsABitCastInst(user))
      type = accessed_type(user);
  }
  return type;
}

static LLVMValueRef expand_access_chain(struct compiler *compiler, LLVMValueRef call) {
  LLVMValueRef base = LLVMGetOperand(call, 0), index = LLVMGetOperand(call, 1);
  LLVMTypeRef allocated = LLVMIsAAllocaInst(base) ? LLVMGetAllocatedType(base) : NULL;
  LLVMTypeRef element = allocated ? matrix_of(allocated).element : NULL;
  element = element ? element : accessed_type(call);
  return element ? LLVMBuildGEP2(compiler->builder, element, base, &index, 1, "") : NULL;
}

// The type of a matrix, or of the matrices in an array or at the start of a struct. Otherwise NULL.
static LLVMTypeRef first_matrix_in(LLVMTypeRef type) {
  for (;;) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
      type = LLVMGetElementType(type);
    else if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type))
      type = LLVMStructGetTypeAtIndex(type, 0);
    else
      return matrix_of(type).element ? type : NULL;
  }
}

// Optimised code steps through matrices by bytes, at the size that LLVM gives them. They grow when
// they become vectors, so the step is restated in matrices.
static LLVMValueRef expand_byte_step(struct compiler *compiler, LLVMValueRef address) {
  LLVMTypeRef unit = LLVMGetGEPSourceElementType(address);
  if (LLVMGetNumOperands(address) != 2 || !is_pointer(LLVMTypeOf(address)) || first_matrix_in(unit))
    return NULL;
  LLVMValueRef root = pointer_root(address);
  LLVMTypeRef held = LLVMIsAAllocaInst(root) ? LLVMGetAllocatedType(root) : accessed_type(address);
  LLVMTypeRef matrix = held ? first_matrix_in(held) : NULL;
  if (!matrix)
    return NULL;
  LLVMBuilderRef builder = compiler->builder;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(compiler->module);
  LLVMValueRef unit_size = build_number(compiler, LLVMABISizeOfType(layout, unit));
  LLVMValueRef matrix_size = build_number(compiler, LLVMABISizeOfType(layout, matrix));
  LLVMValueRef steps =
      LLVMBuildIntCast2(builder, LLVMGetOperand(address, 1), compiler->i64, true, "");
  LLVMValueRef index =
      LLVMBuildSDiv(builder, LLVMBuildMul(builder, steps, unit_size, ""), matrix_size, "");
  return LLVMBuildGEP2(builder, matrix, LLVMGetOperand(address, 0), &index, 1, "");
}

static const struct {
  const char *name;
  LLVMOpcode opcode;
} binary_instructions[] = {{"FAdd", LLVMFAdd}, {"FSub", LLVMFSub}, {"FMul", LLVMFMul},
                           {"FDiv", LLVMFDiv}, {"IAdd", LLVMAdd},  {"ISub", LLVMSub},
                           {"IMul", LLVMMul},  {"SDiv", LLVMSDiv}, {"UDiv", LLVMUDiv}};

static LLVMValueRef build_unary(struct compiler *compiler, struct mangled name, LLVMValueRef x,
                                LLVMTypeRef type) {
  LLVMBuilderRef builder = compiler->builder;
  if (mangled_is(name, "CompositeConstruct"))
    return build_splat(compiler, x, lane_count(type));
  if (mangled_is(name, "FNegate"))
    return LLVMBuildFNeg(builder, x, "");
  if (mangled_is(name, "SNegate"))
    return LLVMBuildNeg(builder, x, "");
  if (mangled_is(name, "Bitcast"))
    return LLVMBuildBitCast(builder, x, type, "");
  if (mangled_is(name, "SConvert") || mangled_is(name, "UConvert"))
    return LLVMBuildIntCast2(builder, x, type, *name.name == 'S', "");
  if (mangled_is(name, "ConvertFToS") || mangled_is(name, "ConvertFToU"))
    return LLVMBuildCast(builder, mangled_is(name, "ConvertFToS") ? LLVMFPToSI : LLVMFPToUI, x,
                         type, "");
  if (mangled_is(name, "FConvert") || mangled_is(name, "ConvertSToF") ||
      mangled_is(name, "ConvertUToF"))
    return build_float_cast(compiler, x, lane_type(type), !mangled_is(name, "ConvertUToF"));
  return NULL;
}

// The call on each element by itself, for what no instruction of LLVM's says.
static LLVMValueRef build_each(struct compiler *compiler, LLVMValueRef call, LLVMValueRef x,
                               LLVMTypeRef type) {
  const struct mangled symbol = mangled_split(value_name(called_function(call)));
  const char *name = arena_copy(compiler->arena, symbol.name, symbol.length);
  LLVMValueRef result = LLVMConstNull(type), model = NULL;
  for (unsigned lane = 0; lane < lane_count(type); lane++) {
    LLVMValueRef element = build_lane(compiler, x, lane);
    model = model ? LLVMBuildCall2(compiler->builder, LLVMGetCalledFunctionType(model),
                                   LLVMGetCalledValue(model), &element, 1, "")
                  : build_retyped_call(compiler, name, lane_type(type), &element, 1);
    result =
        LLVMBuildInsertElement(compiler->builder, result, model, build_number(compiler, lane), "");
  }
  return result;
}

static LLVMValueRef build_on_vectors(struct compiler *compiler, LLVMValueRef call,
                                     struct mangled name, bool has_mode) {
  LLVMBuilderRef builder = compiler->builder;
  const struct matrix matrix = matrix_of(LLVMTypeOf(call));
  const unsigned count = LLVMGetNumArgOperands(call);
  LLVMValueRef x[3] = {0};
  for (unsigned i = 0; i < count && i < COUNT_OF(x); i++)
    x[i] = to_vector(compiler, LLVMGetOperand(call, i));
  if (count == 2 &&
      (mangled_is(name, "CompositeExtract") || mangled_is(name, "VectorExtractDynamic")))
    return LLVMBuildExtractElement(builder, x[0], x[1], "");
  if (!matrix.element)
    return NULL;
  LLVMTypeRef type = vector_of(matrix, matrix.element);
  if (count == 1) {
    LLVMValueRef result = has_mode ? NULL : build_unary(compiler, name, x[0], type);
    return result ? result : build_each(compiler, call, x[0], type);
  }
  if (count == 3 && mangled_is(name, "CompositeInsert"))
    return LLVMBuildInsertElement(builder, x[1], x[0], x[2], "");
  if (count == 3 && mangled_is(name, "VectorInsertDynamic"))
    return LLVMBuildInsertElement(builder, x[0], x[1], x[2], "");
  if (count == 2 && mangled_is(name, "MatrixTimesScalar"))
    return LLVMBuildBinOp(builder, is_integer(matrix.element) ? LLVMMul : LLVMFMul, x[0],
                          build_splat(compiler, x[1], lane_count(type)), "");
  for (size_t i = 0; count == 2 && i < COUNT_OF(binary_instructions); i++)
    if (mangled_is(name, binary_instructions[i].name))
      return LLVMBuildBinOp(builder, binary_instructions[i].opcode, x[0], x[1], "");
  return NULL;
}

static bool takes_supported_matrices(LLVMValueRef call) {
  bool has_any = false;
  for (unsigned i = 0; i <= LLVMGetNumArgOperands(call); i++) {
    const struct matrix matrix = matrix_of(LLVMTypeOf(i ? LLVMGetOperand(call, i - 1) : call));
    if (matrix.element && !is_supported(matrix))
      return false;
    has_any |= matrix.element != NULL;
  }
  return has_any;
}

// A call that is left as it is gets refused by its name, since nothing defines it.
static LLVMValueRef expand_call(struct compiler *compiler, LLVMValueRef call) {
  LLVMValueRef callee = called_function(call);
  if (!callee || !LLVMIsDeclaration(callee))
    return NULL;
  const struct mangled symbol = mangled_split(value_name(callee));
  const unsigned count = LLVMGetNumArgOperands(call);
  if (count == 2 && mangled_is(symbol, "__spirv_AccessChain"))
    return expand_access_chain(compiler, call);
  if (!count || !takes_supported_matrices(call))
    return NULL;
  const char *text = arena_copy(compiler->arena, symbol.name, symbol.length);
  text_skip(&text, "__spirv_");
  const struct mangled name = {text, strcspn(text, "_")};
  if (mangled_is(name, "CooperativeMatrixLoadKHR"))
    return expand_load(compiler, call);
  if (mangled_is(name, "CooperativeMatrixStoreKHR"))
    return count > 1 ? expand_store(compiler, call) : NULL;
  if (mangled_is(name, "CooperativeMatrixMulAddKHR"))
    return count > 2 ? expand_multiply_add(compiler, call) : NULL;
  if (mangled_is(name, "CooperativeMatrixLengthKHR"))
    return expand_length(compiler, call);
  const bool has_mode = strstr(text, "_rt") || strstr(text, "_sat");
  return from_vector(compiler, build_on_vectors(compiler, call, name, has_mode), LLVMTypeOf(call));
}

static LLVMValueRef expand(struct compiler *compiler, LLVMValueRef instruction) {
  return LLVMIsAGetElementPtrInst(instruction) ? expand_byte_step(compiler, instruction)
                                               : expand_call(compiler, instruction);
}

void compile_expand_matrices(struct compiler *compiler) {
  expand_instructions(compiler, expand);
}

#else // The C API cannot read a target extension type, so the calls stay and are refused.

void compile_expand_matrices(struct compiler *compiler) {
  (void)compiler;
}

#endif
