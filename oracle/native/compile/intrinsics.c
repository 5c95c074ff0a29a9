// The intrinsics whose results are not exact become calls of the builtins that they stand for.
// The backend would take them from the host's C library.
#include "oracle/native/compile/compile.h"

#include <string.h>

static const struct {
  const char *intrinsic, *builtin;
} builtins[] = {
    {"acos", "acos"},
    {"asin", "asin"},
    {"atan", "atan"},
    {"atan2", "atan2"},
    {"cos", "cos"},
    {"cosh", "cosh"},
    {"sin", "sin"},
    {"sinh", "sinh"},
    {"tan", "tan"},
    {"tanh", "tanh"},
    {"exp", "exp"},
    {"exp2", "exp2"},
    {"exp10", "exp10"},
    {"log", "log"},
    {"log2", "log2"},
    {"log10", "log10"},
    {"pow", "pow"},
    {"powi", "pown"},
    {"ldexp", "ldexp"},
    {"fma", "fma"},
    {"minnum", "fmin"},
    {"maxnum", "fmax"},
    {"fmuladd", "__lockstep_fmuladd"},
};

enum { MAX_OPERANDS = 3 };

static const char *builtin_for(const char *name) {
  if (!has_prefix(name, "llvm."))
    return NULL;
  name += strlen("llvm.");
  const struct mangled stem = {name, strcspn(name, ".")};
  for (size_t i = 0; i < COUNT_OF(builtins); i++)
    if (mangled_is(stem, builtins[i].intrinsic))
      return builtins[i].builtin;
  return NULL;
}

static LLVMValueRef build_scalar_call(struct compiler *compiler, LLVMValueRef function,
                                      const char *builtin, unsigned lane) {
  const char *name = arena_format(compiler->arena, "_Z%zu%s", strlen(builtin), builtin);
  const unsigned count = LLVMCountParams(function);
  LLVMValueRef operands[MAX_OPERANDS] = {0};
  for (unsigned i = 0; i < count; i++) {
    operands[i] = build_lane(compiler, LLVMGetParam(function, i), lane);
    if (is_integer(LLVMTypeOf(operands[i])))
      operands[i] = LLVMBuildIntCast2(compiler->builder, operands[i], compiler->i32, true, "");
    name = arena_format(compiler->arena, "%s%s", name,
                        number_spelling(LLVMTypeOf(operands[i]), false)->mangled);
  }
  return build_call(compiler, name, LLVMTypeOf(operands[0]), operands, count);
}

static LLVMValueRef build_are_opposite_zeros(struct compiler *compiler, LLVMValueRef negative,
                                             LLVMValueRef positive) {
  enum { NEGATIVE_ZERO = 0x20, POSITIVE_ZERO = 0x40 }; // as llvm.is.fpclass numbers the classes
  return LLVMBuildAnd(compiler->builder, build_class_test(compiler, negative, NEGATIVE_ZERO),
                      build_class_test(compiler, positive, POSITIVE_ZERO), "");
}

// minnum and maxnum need not give the zero that fmin and fmax do.
static void note_choice_of_zero(struct compiler *compiler, LLVMValueRef function) {
  LLVMValueRef first = LLVMGetParam(function, 0), second = LLVMGetParam(function, 1);
  build_open_report(compiler, build_are_opposite_zeros(compiler, first, second));
  build_open_report(compiler, build_are_opposite_zeros(compiler, second, first));
}

static void expand(struct compiler *compiler, LLVMValueRef intrinsic, const char *builtin) {
  LLVMTypeRef type = LLVMGlobalGetValueType(intrinsic), result_type = LLVMGetReturnType(type);
  const char *name =
      arena_format(compiler->arena, "_Z%zu%s.%s", strlen(builtin), builtin, value_name(intrinsic));
  LLVMValueRef function = LLVMAddFunction(compiler->module, name, type);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(compiler->builder,
                           LLVMAppendBasicBlockInContext(compiler->context, function, ""));
  if (strcmp(builtin, "fmin") == 0 || strcmp(builtin, "fmax") == 0)
    note_choice_of_zero(compiler, function);
  const unsigned lanes = lane_count(result_type);
  LLVMValueRef result =
      lanes ? LLVMConstNull(result_type) : build_scalar_call(compiler, function, builtin, 0);
  for (unsigned lane = 0; lane < lanes; lane++)
    result = LLVMBuildInsertElement(compiler->builder, result,
                                    build_scalar_call(compiler, function, builtin, lane),
                                    build_number(compiler, lane), "");
  LLVMBuildRet(compiler->builder, result);
  LLVMReplaceAllUsesWith(intrinsic, function);
}

// These count for a profiler. Passes that do not run here remove them, and the backend aborts on
// one.
static void remove_counters(LLVMValueRef function) {
  FOR_EACH_INSTRUCTION (call, function) {
    if (called_function(call) && has_prefix(value_name(called_function(call)), "llvm.instrprof."))
      LLVMInstructionEraseFromParent(call);
  }
}

void compile_expand_intrinsics(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    remove_counters(function);
    const char *builtin = LLVMGetIntrinsicID(function) ? builtin_for(value_name(function)) : NULL;
    if (builtin && is_real(lane_type(LLVMGetReturnType(LLVMGlobalGetValueType(function)))))
      expand(compiler, function, builtin);
  }
}
