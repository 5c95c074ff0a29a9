// Reads a module, and brings it into the shape that the later passes expect.
#include "oracle/native/compile/compile.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

// Without a handler, LLVM prints warnings and exits on errors.
static void note_diagnostic(LLVMDiagnosticInfoRef info, void *context) {
  struct compiler *compiler = context;
  if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
    return;
  char *message = LLVMGetDiagInfoDescription(info);
  error_set(&compiler->diagnostic, "%s", message);
  LLVMDisposeMessage(message);
}

static void create_context(struct compiler *compiler) {
  LLVMContextRef context = compiler->context = LLVMContextCreate();
#if LLVM_VERSION_MAJOR < 17
  LLVMContextSetOpaquePointers(context, true);
#endif
  LLVMContextSetDiagnosticHandler(context, note_diagnostic, compiler);
  compiler->builder = LLVMCreateBuilderInContext(context);
  compiler->i8 = LLVMInt8TypeInContext(context);
  compiler->i32 = LLVMInt32TypeInContext(context);
  compiler->i64 = LLVMInt64TypeInContext(context);
  compiler->pointer = LLVMPointerTypeInContext(context, 0);
}

static _Noreturn void fail_with_first_line(struct compiler *compiler, const char *prefix,
                                           char *message) {
  const char *line = arena_copy(compiler->arena, message, strcspn(message, "\n"));
  LLVMDisposeMessage(message);
  arena_fail(compiler->arena, "%s%s", prefix, line);
}

void compile_parse(struct compiler *compiler, const struct source *source) {
  if (!compiler->context)
    create_context(compiler);
  const size_t mark = text_byte_order_mark(source->bytes, source->size);
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
      (const char *)source->bytes + mark, source->size - mark, source->name);
  char *message = NULL;
  if (LLVMParseIRInContext(compiler->context, buffer, &compiler->module, &message))
    fail_with_first_line(compiler, "", message);
}

void compile_verify(struct compiler *compiler) {
  char *message = NULL;
  if (LLVMVerifyModule(compiler->module, LLVMReturnStatusAction, &message))
    fail_with_first_line(compiler, arena_format(compiler->arena, "%s: ", compiler->program->file),
                         message);
  LLVMDisposeMessage(message);
}

// A private name keeps a definition apart from the library's, and from those that the backend
// calls.
static void claim(struct compiler *compiler, LLVMValueRef definition, const char *prefix) {
  value_rename(definition, arena_format(compiler->arena, "%s%s", prefix, value_name(definition)));
  LLVMSetVisibility(definition, LLVMDefaultVisibility);
  LLVMSetLinkage(definition, LLVMInternalLinkage);
  LLVMSetComdat(definition, NULL);
  LLVMSetSection(definition, "");
}

static bool is_given_by_job(const struct job *job, const char *name) {
  for (size_t i = 0; job && i < job->objects.count; i++)
    if (job->objects.items[i].variable && strcmp(job->objects.items[i].variable, name) == 0)
      return true;
  return false;
}

static void claim_variable(struct compiler *compiler, LLVMValueRef variable) {
  const char *name = value_name(variable);
  *bytes_map_slot(compiler->arena, &compiler->exported, name, strlen(name)) =
      LLVMGetLinkage(variable) == LLVMExternalLinkage;
  claim(compiler, variable, OWN_PREFIX);
  if (is_given_by_job(compiler->options.job, source_name(variable))) // so it is never dropped
    LLVMSetLinkage(variable, LLVMExternalLinkage);
}

static bool is_wanted_kernel(const struct compiler *compiler, LLVMValueRef function) {
  const char *name = value_name(function), *only = compiler->options.only_kernel;
  return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
         (!only || strcmp(name, only) == 0 || strcmp(name, LIFETIME_INITIALIZERS) == 0 ||
          strcmp(name, LIFETIME_FINALIZERS) == 0);
}

static void run_passes(struct compiler *compiler, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef failure = LLVMRunPasses(compiler->module, passes, NULL, options);
  LLVMDisposePassBuilderOptions(options);
  compile_check(compiler, failure);
}

// What no kernel uses is dropped.
void compile_claim_names(struct compiler *compiler) {
  LLVMModuleRef module = compiler->module;
  const char *triple = LLVMGetTarget(module);
  const bool is_32_bit =
      has_prefix(triple, "spir") && !has_prefix(triple, "spir64") && !has_prefix(triple, "spirv64");
  compiler->program->address_bits = is_32_bit ? 32 : 64;

  for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
       alias = LLVMGetNextGlobalAlias(alias)) {
    LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
    LLVMSetLinkage(alias, LLVMInternalLinkage);
  }
  compile_join_initializers(compiler);
  FOR_EACH_VARIABLE (variable, module) {
    if (has_prefix(value_name(variable), "llvm."))
      LLVMDeleteGlobal(variable);
    else if (!LLVMIsDeclaration(variable))
      claim_variable(compiler, variable);
  }
  FOR_EACH_FUNCTION (function, module) {
    if (!LLVMIsDeclaration(function))
      claim(compiler, function, is_wanted_kernel(compiler, function) ? KERNEL_PREFIX : OWN_PREFIX);
    if (has_prefix(value_name(function), KERNEL_PREFIX))
      LLVMSetLinkage(function, LLVMExternalLinkage);
  }
  run_passes(compiler, "globaldce");
}

static bool has_odd_lanes(LLVMTypeRef type) {
  if (!lane_count(type) || !is_integer(lane_type(type)))
    return false;
  const unsigned bits = LLVMGetIntTypeWidth(lane_type(type));
  return bits & (bits - 1);
}

// The x86 back end garbles some of these, such as <6 x i12>, on their way into or out of a call.
static bool passes_odd_lanes(LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (has_odd_lanes(LLVMTypeOf(LLVMGetParam(function, i))))
      return true;
  return has_odd_lanes(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
}

// Only what leaves every operation of the source in place: SROA, which puts variables in registers.
void compile_simplify(struct compiler *compiler) {
  // Work-items can only be told to be at the same point of a sub-group operation within a function.
  const bool flatten = LLVMGetNamedFunction(compiler->module, "__lockstep_gather_active");
  bool inlines = false;
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (is_own(function) && !has_prefix(value_name(function), KERNEL_PREFIX) &&
        (flatten || passes_odd_lanes(function))) {
      function_add_attribute(compiler, function, "alwaysinline");
      inlines = true;
    }
    function_add_attribute(compiler, function, "nounwind");
  }
  run_passes(compiler, inlines ? "always-inline,globaldce,function(sroa)" : "function(sroa)");
}

void compile_check(struct compiler *compiler, LLVMErrorRef failure) {
  if (!failure)
    return;
  char *message = LLVMGetErrorMessage(failure);
  const char *copy = arena_string(compiler->arena, message);
  LLVMDisposeErrorMessage(message);
  arena_fail(compiler->arena, "%s: %s", compiler->program->file, copy);
}
