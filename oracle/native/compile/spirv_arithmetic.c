// The instructions of SPIR-V friendly IR that OpenCL C has no function for, or none for every type.
#include "oracle/native/compile/compile.h"

#include <string.h>
#include <strings.h>

// Holds any dot product of 32-bit lanes, and any product of two 64-bit integers.
static LLVMValueRef widen(struct compiler *compiler, LLVMValueRef value, bool is_signed) {
  LLVMTypeRef wide = LLVMInt128TypeInContext(compiler->context);
  return LLVMBuildIntCast2(compiler->builder, value,
                           with_lanes(wide, lane_count(LLVMTypeOf(value))), is_signed, "");
}

// A scalar holds four packed bytes.
static LLVMValueRef unpack(struct compiler *compiler, LLVMValueRef value) {
  return LLVMTypeOf(value) == compiler->i32
             ? LLVMBuildBitCast(compiler->builder, value, LLVMVectorType(compiler->i8, 4), "")
             : value;
}

static LLVMValueRef build_limit(struct compiler *compiler, LLVMValueRef value,
                                const char *intrinsic, uint64_t limit, bool is_negative) {
  LLVMValueRef operands[] = {value, LLVMConstInt(LLVMTypeOf(value), limit, is_negative)};
  return build_intrinsic(compiler, intrinsic, operands, 2);
}

// Only the last addition saturates. The result is not defined if a product or a sum before it
// overflows.
static void require_fit(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef type,
                        bool is_signed) {
  LLVMValueRef kept =
      widen(compiler, LLVMBuildTrunc(compiler->builder, value, type, ""), is_signed);
  LLVMValueRef cause = LLVMBuildSelect(
      compiler->builder, LLVMBuildICmp(compiler->builder, LLVMIntEQ, kept, value, ""),
      build_number(compiler, UNDEFINED_NONE), build_number(compiler, UNDEFINED_OVERFLOW), "");
  BUILD_ENGINE_CALL(compiler, undefined, cause, build_number(compiler, USE_MATTERS));
}

static LLVMValueRef build_dot(struct compiler *compiler, const char *name, LLVMValueRef call) {
  LLVMBuilderRef builder = compiler->builder;
  const bool is_signed = *name == 'S', saturates = strstr(name, "AccSat");
  if (LLVMGetNumArgOperands(call) < 2U + saturates || !is_integer(LLVMTypeOf(call)))
    return NULL;
  LLVMValueRef x = unpack(compiler, LLVMGetOperand(call, 0)),
               y = unpack(compiler, LLVMGetOperand(call, 1));
  LLVMValueRef sum = LLVMConstNull(LLVMInt128TypeInContext(compiler->context));
  for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(x)); lane++) {
    LLVMValueRef a = widen(compiler, build_lane(compiler, x, lane), is_signed);
    LLVMValueRef b = widen(compiler, build_lane(compiler, y, lane), has_prefix(name, "SDot"));
    LLVMValueRef product = LLVMBuildMul(builder, a, b, "");
    sum = LLVMBuildAdd(builder, sum, product, "");
    if (saturates) {
      require_fit(compiler, product, LLVMTypeOf(call), is_signed);
      require_fit(compiler, sum, LLVMTypeOf(call), is_signed);
    }
  }
  if (saturates)
    sum = LLVMBuildAdd(builder, sum, widen(compiler, LLVMGetOperand(call, 2), is_signed), "");
  const unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(call));
  if (saturates && bits <= 64) {
    const uint64_t greatest = UINT64_MAX >> (64 - bits + is_signed);
    sum = build_limit(compiler, sum, "llvm.smin", greatest, false);
    sum = build_limit(compiler, sum, "llvm.smax", is_signed ? ~greatest : 0, is_signed);
  }
  return LLVMBuildTrunc(builder, sum, LLVMTypeOf(call), "");
}

// The two halves go in the struct that is returned, or in the one that the first operand points to.
static LLVMValueRef build_halves(struct compiler *compiler, LLVMValueRef call, LLVMOpcode opcode,
                                 bool is_signed) {
  LLVMBuilderRef builder = compiler->builder;
  const unsigned count = LLVMGetNumArgOperands(call);
  LLVMTypeRef type = count >= 2 ? LLVMTypeOf(LLVMGetOperand(call, count - 1)) : NULL;
  if (!type || !is_integer(lane_type(type)))
    return NULL;
  LLVMValueRef x = widen(compiler, LLVMGetOperand(call, count - 2), is_signed);
  LLVMValueRef y = widen(compiler, LLVMGetOperand(call, count - 1), is_signed);
  LLVMValueRef whole = LLVMBuildBinOp(builder, opcode, x, y, "");
  const unsigned shift = opcode == LLVMSub ? 127 : LLVMGetIntTypeWidth(lane_type(type));
  LLVMValueRef amount = LLVMConstInt(lane_type(LLVMTypeOf(whole)), shift, false);
  LLVMValueRef high =
      LLVMBuildLShr(builder, whole, build_splat(compiler, amount, lane_count(type)), "");
  LLVMTypeRef members[] = {type, type};
  LLVMValueRef pair =
      LLVMConstNull(count == 2 ? LLVMTypeOf(call)
                               : LLVMStructTypeInContext(compiler->context, members, 2, false));
  pair = LLVMBuildInsertValue(builder, pair, LLVMBuildTrunc(builder, whole, type, ""), 0, "");
  pair = LLVMBuildInsertValue(builder, pair, LLVMBuildTrunc(builder, high, type, ""), 1, "");
  if (count == 2)
    return pair;
  LLVMValueRef store = LLVMBuildStore(builder, pair, LLVMGetOperand(call, 0));
  LLVMSetAlignment(store, 1);
  return store;
}

// The OR of the combinations of operand bits that the table lists. NULL unless that is a constant.
static LLVMValueRef build_bitwise_function(struct compiler *compiler, LLVMValueRef call) {
  LLVMBuilderRef builder = compiler->builder;
  LLVMValueRef table = LLVMIsAConstantInt(LLVMGetOperand(call, 3));
  if (!table || LLVMConstIntGetZExtValue(table) > UINT8_MAX)
    return NULL;
  LLVMValueRef result = LLVMConstNull(LLVMTypeOf(call));
  for (unsigned row = 0; row < 8; row++) {
    if (!(LLVMConstIntGetZExtValue(table) >> row & 1))
      continue;
    LLVMValueRef term = LLVMConstAllOnes(LLVMTypeOf(call));
    for (unsigned i = 0; i < 3; i++) {
      LLVMValueRef operand = LLVMGetOperand(call, i);
      term = LLVMBuildAnd(builder, term,
                          row >> i & 1 ? operand : LLVMBuildNot(builder, operand, ""), "");
    }
    result = LLVMBuildOr(builder, result, term, "");
  }
  return result;
}

// Its range has been checked against the SPIR-V.
static uint64_t parse_specialization(struct compiler *compiler, LLVMTypeRef type,
                                     const char *text) {
  if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
    return strcasecmp(text, "true") == 0;
  const enum scalar_type scalar = is_real(type)  ? number_spelling(type, false)->scalar
                                  : *text == '-' ? SCALAR_I64
                                                 : SCALAR_U64;
  uint64_t bits = 0;
  struct error error;
  if (!scalar_parse(scalar, text, &bits, &error))
    arena_fail(compiler->arena, "%s: %s", compiler->program->file, error.message);
  return bits;
}

// The operands are its id and its default.
static LLVMValueRef build_specialization(struct compiler *compiler, LLVMValueRef call) {
  const struct job *job = compiler->options.job;
  LLVMValueRef id = LLVMIsAConstantInt(LLVMGetOperand(call, 0)), value = LLVMGetOperand(call, 1);
  for (size_t i = 0; job && id && i < job->specializations.count; i++) {
    const struct specialization *given = &job->specializations.items[i];
    if (given->id == LLVMConstIntGetZExtValue(id))
      value =
          build_number(compiler, parse_specialization(compiler, LLVMTypeOf(call), given->value));
  }
  return build_cast(compiler, value, LLVMTypeOf(call));
}

static LLVMValueRef build_composite(struct compiler *compiler, LLVMValueRef call) {
  LLVMTypeRef type = LLVMTypeOf(call);
  if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
    return NULL;
  LLVMValueRef whole = LLVMConstNull(type);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef member = LLVMGetOperand(call, i);
    whole = lane_count(type) ? LLVMBuildInsertElement(compiler->builder, whole, member,
                                                      build_number(compiler, i), "")
                             : LLVMBuildInsertValue(compiler->builder, whole, member, i, "");
  }
  return whole;
}

// NULL unless the name is that of a comparison of floats.
static LLVMValueRef build_comparison(struct compiler *compiler, const char *name,
                                     LLVMValueRef call) {
  static const struct {
    const char *relation;
    LLVMRealPredicate ordered, unordered;
  } rows[] = {
      {"Equal", LLVMRealOEQ, LLVMRealUEQ},       {"NotEqual", LLVMRealONE, LLVMRealUNE},
      {"LessThan", LLVMRealOLT, LLVMRealULT},    {"LessThanEqual", LLVMRealOLE, LLVMRealULE},
      {"GreaterThan", LLVMRealOGT, LLVMRealUGT}, {"GreaterThanEqual", LLVMRealOGE, LLVMRealUGE},
  };
  const bool is_ordered = text_skip(&name, "FOrd");
  if ((!is_ordered && !text_skip(&name, "FUnord")) || LLVMGetNumArgOperands(call) != 2)
    return NULL;
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    if (strcmp(name, rows[i].relation) != 0)
      continue;
    LLVMValueRef truth =
        LLVMBuildFCmp(compiler->builder, is_ordered ? rows[i].ordered : rows[i].unordered,
                      LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), "");
    return LLVMBuildIntCast2(compiler->builder, truth, LLVMTypeOf(call),
                             lane_count(LLVMTypeOf(call)) != 0, "");
  }
  return NULL;
}

LLVMValueRef build_spirv_arithmetic(struct compiler *compiler, struct mangled name,
                                    LLVMValueRef call) {
  const unsigned count = LLVMGetNumArgOperands(call);
  if (has_prefix(name.name, "SDot") || has_prefix(name.name, "UDot") ||
      has_prefix(name.name, "SUDot"))
    return build_dot(compiler, name.name, call);
  if (mangled_is(name, "IAddCarry"))
    return build_halves(compiler, call, LLVMAdd, false);
  if (mangled_is(name, "ISubBorrow"))
    return build_halves(compiler, call, LLVMSub, false);
  if (mangled_is(name, "UMulExtended") || mangled_is(name, "SMulExtended"))
    return build_halves(compiler, call, LLVMMul, *name.name == 'S');
  if (mangled_is(name, "BitwiseFunctionINTEL") && count == 4)
    return build_bitwise_function(compiler, call);
  if (mangled_is(name, "SubgroupBlockPrefetchINTEL") ||
      mangled_is(name, "CooperativeMatrixPrefetchINTEL"))
    return LLVMGetOperand(call, 0); // a hint has no result, so any value will do
  if (mangled_is(name, "SpecConstant") && count == 2)
    return build_specialization(compiler, call);
  if (mangled_is(name, "SpecConstantComposite"))
    return build_composite(compiler, call);
  if (mangled_is(name, "Select") && count == 3) {
    LLVMValueRef choice = LLVMGetOperand(call, 0);
    choice =
        LLVMBuildICmp(compiler->builder, LLVMIntNE, choice, LLVMConstNull(LLVMTypeOf(choice)), "");
    return LLVMBuildSelect(compiler->builder, choice, LLVMGetOperand(call, 1),
                           LLVMGetOperand(call, 2), "");
  }
  return build_comparison(compiler, name.name, call);
}
