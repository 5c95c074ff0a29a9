// Goes through a module of LLVM IR, and adds each part of the harness where it is needed.
#include "oracle/native/harness/llvm_builder.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

struct llvm_harness_addition {
  struct llvm_builder builder;
  struct compiler *compiler;
  const struct harness_options *options;
  VECTOR(LLVMValueRef) defined; // as `functions` lists them
  struct harness_functions functions;
  struct map notes;     // from a function to its struct harness_function
  struct map variables; // from one that the harness changes to its enum harness_change
};

static struct harness_function *note_of(const struct llvm_harness_addition *addition,
                                        LLVMValueRef function) {
  return (struct harness_function *)(uintptr_t)map_get(&addition->notes, (uintptr_t)function);
}

static void define_variable(struct llvm_harness_addition *addition, LLVMValueRef variable) {
  LLVMTypeRef type = LLVMGlobalGetValueType(variable);
  // The other file may be SPIR-V, whose harness gives zeros.
  LLVMValueRef value =
      addition->options->is_one_of_two
          ? LLVMConstNull(type)
          : as_value(harness_first_value(&addition->builder.builder, (uintptr_t)type,
                                         addition->variables.count));
  LLVMSetInitializer(variable, value);
}

// diff compares what is left in a variable only if it is exported.
static bool is_static_variable(LLVMValueRef variable) {
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(variable));
  return !LLVMIsDeclaration(variable) && !LLVMIsGlobalConstant(variable) &&
         LLVMGetFirstUse(variable) && *value_name(variable) &&
         LLVMGetLinkage(variable) != LLVMExternalLinkage &&
         (space == SPIR_GLOBAL || space == SPIR_PRIVATE) &&
         !type_holds(LLVMGlobalGetValueType(variable), is_pointer);
}

static void change_variables(struct llvm_harness_addition *addition) {
  FOR_EACH_VARIABLE (variable, addition->compiler->module) {
    const bool is_declared = LLVMIsDeclaration(variable) &&
                             LLVMTypeIsSized(LLVMGlobalGetValueType(variable)) &&
                             harness_is_declared(addition->options, value_name(variable));
    if (is_declared)
      define_variable(addition, variable);
    else if (addition->options->is_one_of_two || !is_static_variable(variable))
      continue;
    LLVMSetLinkage(variable, LLVMExternalLinkage);
    *map_slot(addition->compiler->arena, &addition->variables, (uintptr_t)variable) =
        is_declared ? HARNESS_DEFINES_VARIABLE : HARNESS_EXPORTS_VARIABLE;
  }
}

// The parameter that the declaration promises to return, or NULL.
static LLVMValueRef returned_parameter(LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (attribute_at(function, i + 1, "returned"))
      return LLVMGetParam(function, i);
  return NULL;
}

static void define_function(struct llvm_harness_addition *addition, LLVMValueRef function) {
  struct compiler *compiler = addition->compiler;
  struct builder *builder = &addition->builder.builder;
  const unsigned count = LLVMCountParams(function);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMGlobalClearMetadata(function);
  LLVMPositionBuilderAtEnd(compiler->builder,
                           LLVMAppendBasicBlockInContext(compiler->context, function, ""));
  LLVMSetCurrentDebugLocation2(compiler->builder, NULL);
  harness_value *arguments = ARENA_ARRAY(compiler->arena, harness_value, count + 1);
  for (unsigned i = 0; i < count; i++) {
    LLVMTypeRef copied = parameter_attribute_type(function, i, "byval");
    LLVMValueRef argument = LLVMGetParam(function, i);
    if (copied && harness_can_print(builder, (uintptr_t)copied))
      argument = LLVMBuildLoad2(compiler->builder, copied, argument, "");
    arguments[i] = (uintptr_t)argument;
  }
  const struct harness_call call =
      harness_answer_call(builder, value_name(function), arguments, count);
  LLVMTypeRef stored = count ? parameter_attribute_type(function, 0, "sret") : NULL;
  if (stored)
    LLVMBuildStore(compiler->builder,
                   as_value(harness_make_result(builder, (uintptr_t)stored, call)),
                   LLVMGetParam(function, 0));
  LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  LLVMValueRef returned = returned_parameter(function);
  if (LLVMGetTypeKind(result) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(compiler->builder);
  else if (returned)
    LLVMBuildRet(compiler->builder, LLVMBuildBitCast(compiler->builder, returned, result, ""));
  else
    LLVMBuildRet(compiler->builder,
                 as_value(harness_make_result(builder, (uintptr_t)result, call)));
}

// A variadic function cannot be defined in SPIR-V, and not every handle has a null.
static bool can_define(struct llvm_harness_addition *addition, LLVMValueRef function) {
  struct builder *builder = &addition->builder.builder;
  LLVMTypeRef type = LLVMGlobalGetValueType(function), result = LLVMGetReturnType(type);
  const enum type_kind kind = builder->describe(builder, (uintptr_t)result).kind;
  return !LLVMIsFunctionVarArg(type) && kind != TYPE_HANDLE &&
         (kind != TYPE_OTHER || LLVMGetTypeKind(result) == LLVMVoidTypeKind);
}

static bool has_private_pointer(LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
    if (is_pointer(type) && LLVMGetPointerAddressSpace(type) == SPIR_PRIVATE &&
        !parameter_attribute_type(function, i, "byval"))
      return true;
  }
  return false;
}

static void list_functions(struct llvm_harness_addition *addition) {
  struct arena *arena = addition->compiler->arena;
  FOR_EACH_FUNCTION (function, addition->compiler->module) {
    const char *name = value_name(function);
    const bool is_declared = LLVMIsDeclaration(function);
    if (is_declared &&
        !(harness_is_declared(addition->options, name) && can_define(addition, function)))
      continue;
    LLVMValueRef first = first_instruction(function);
    struct harness_function *note = ARENA_NEW(arena, struct harness_function);
    *note = (struct harness_function){
        .name =
            *name ? arena_string(arena, name) : arena_format(arena, "%zu", addition->defined.count),
        .is_kernel = !is_declared && LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv,
        .is_exported = LLVMGetLinkage(function) == LLVMExternalLinkage,
        .is_used = LLVMGetFirstUse(function) != NULL,
        .is_empty = first && LLVMIsAReturnInst(first) && !LLVMGetNumOperands(first),
        .has_private_pointer = has_private_pointer(function),
        .changes = is_declared ? HARNESS_DEFINES_FUNCTION : 0,
    };
    VECTOR_PUSH(arena, &addition->defined, function);
    VECTOR_PUSH(arena, &addition->functions.all, note);
    *map_slot(arena, &addition->notes, (uintptr_t)function) = (uintptr_t)note;
  }
}

static void note_operand(struct llvm_harness_addition *addition, struct harness_function *user,
                         LLVMValueRef operand) {
  if (note_of(addition, operand))
    VECTOR_PUSH(addition->compiler->arena, &user->callees, note_of(addition, operand));
  user->changes |= map_get(&addition->variables, (uintptr_t)operand);
  for (int i = 0; LLVMIsAConstantExpr(operand) && i < LLVMGetNumOperands(operand); i++)
    note_operand(addition, user, LLVMGetOperand(operand, i));
}

static void note_operands(struct llvm_harness_addition *addition, LLVMValueRef function) {
  FOR_EACH_INSTRUCTION (instruction, function) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
      note_operand(addition, note_of(addition, function), LLVMGetOperand(instruction, i));
  }
}

static bool is_defined_in_full(LLVMValueRef constant) {
  if (LLVMIsUndef(constant))
    return false;
  for (int i = 0; !LLVMIsAGlobalValue(constant) && i < LLVMGetNumOperands(constant); i++)
    if (!is_defined_in_full(LLVMGetOperand(constant, i)))
      return false;
  return true;
}

static bool is_unused_variable(struct llvm_harness_addition *addition, LLVMValueRef variable) {
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(variable));
  return (space == SPIR_GLOBAL || space == SPIR_CONSTANT) && !LLVMGetFirstUse(variable) &&
         LLVMGetInitializer(variable) && is_defined_in_full(LLVMGetInitializer(variable)) &&
         !has_prefix(value_name(variable), "llvm.") &&
         !map_get(&addition->variables, (uintptr_t)variable) &&
         harness_can_print(&addition->builder.builder, (uintptr_t)LLVMGlobalGetValueType(variable));
}

// Stands at the start of the first kernel, or in a new one if the module has none.
static struct harness_function *enter_kernel(struct llvm_harness_addition *addition) {
  struct compiler *compiler = addition->compiler;
  VECTOR_FOR_EACH (function, &addition->defined) {
    if (note_of(addition, *function)->is_kernel) {
      LLVMPositionBuilderBefore(compiler->builder,
                                LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(*function)));
      return note_of(addition, *function);
    }
  }
  struct harness_function *note =
      harness_add_wrapper(compiler->arena, &addition->functions, NULL, addition->options);
  LLVMValueRef kernel =
      LLVMAddFunction(compiler->module, note->name,
                      LLVMFunctionType(LLVMVoidTypeInContext(compiler->context), NULL, 0, false));
  LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
  LLVMPositionBuilderAtEnd(compiler->builder,
                           LLVMAppendBasicBlockInContext(compiler->context, kernel, ""));
  LLVMSetCurrentDebugLocation2(compiler->builder, NULL);
  LLVMPositionBuilderBefore(compiler->builder, LLVMBuildRetVoid(compiler->builder));
  return note;
}

static unsigned print_unused_variables(struct llvm_harness_addition *addition) {
  struct compiler *compiler = addition->compiler;
  struct harness_function *kernel = NULL;
  FOR_EACH_VARIABLE (variable, compiler->module) {
    if (!is_unused_variable(addition, variable))
      continue;
    if (!kernel)
      kernel = enter_kernel(addition);
    LLVMValueRef value =
        LLVMBuildLoad2(compiler->builder, LLVMGlobalGetValueType(variable), variable, "");
    LLVMSetAlignment(value, 1);
    harness_print_discarded(&addition->builder.builder, "the module", value_name(variable),
                            (uintptr_t)value);
    kernel->changes |= HARNESS_PRINTS_VARIABLES;
  }
  return kernel ? HARNESS_PRINTS_VARIABLES : 0;
}

// Any of the module's functions may now print, or call one that does.
static void withdraw_purity(const struct llvm_harness_addition *addition, LLVMValueRef function) {
  static const char *const names[] = {"memory",    "readnone",   "readonly",
                                      "writeonly", "argmemonly", "speculatable"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const unsigned kind = LLVMGetEnumAttributeKindForName(names[i], strlen(names[i]));
    if (!kind)
      continue;
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
    FOR_EACH_INSTRUCTION (call, function) {
      if (note_of(addition, called_function(call)))
        LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, kind);
    }
  }
}

static void write_module(struct compiler *compiler, struct text *module) {
  compile_verify(compiler);
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(compiler->module);
  text_append(module, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
  LLVMDisposeMemoryBuffer(bitcode);
}

void llvm_add_harness(struct compiler *compiler, const struct harness_options *options,
                      struct harness *harness) {
  struct llvm_harness_addition addition = {llvm_builder_for(compiler), compiler, options};
  addition.builder.builder.numbers = options->numbers;
  change_variables(&addition);
  list_functions(&addition);
  VECTOR_FOR_EACH (function, &addition.defined)
    note_operands(&addition, *function);
  harness_mark_reached(compiler->arena, &addition.functions);
  unsigned changes = 0;
  VECTOR_FOR_EACH (function, &addition.defined) {
    struct harness_function *note = note_of(&addition, *function);
    if (harness_wants_wrapper(note, options)) {
      struct harness_function *wrapper =
          harness_add_wrapper(compiler->arena, &addition.functions, note, addition.options);
      harness_finish_wrapper(wrapper, llvm_add_wrapper(&addition.builder, *function, wrapper->name,
                                                       !options->is_one_of_two));
    }
    if (note->changes & HARNESS_DEFINES_FUNCTION)
      define_function(&addition, *function);
    else if (!options->is_one_of_two)
      note->changes |= llvm_print_discarded(&addition.builder, *function);
    changes |= note->changes;
  }
  if (!options->is_one_of_two)
    changes |= print_unused_variables(&addition);
  VECTOR_FOR_EACH (function, &addition.defined) {
    if (changes)
      withdraw_purity(&addition, *function);
  }
  harness_list_entries(compiler->arena, &addition.functions, &harness->entries);
  if (harness->entries.size)
    write_module(compiler, &harness->module);
}
