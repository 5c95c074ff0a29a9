// Functions: their types, their parameters and what their attributes say.
#include "translator/extensions/extensions.h"

#include <string.h>

// A map that grew for one large function would make clearing it slow for all the rest.
enum { REUSED_LOCALS_LIMIT = 4096 };

const struct parameter_attribute writer_parameter_attributes[] = {
    {"byval", SpvFunctionParameterAttributeByVal},
    {"noalias", SpvFunctionParameterAttributeNoAlias},
    {"sret", SpvFunctionParameterAttributeSret},
    {"readonly", SpvFunctionParameterAttributeNoWrite},
    {"readnone", SpvFunctionParameterAttributeNoWrite}, // llvm-spirv 15 aborts on NoReadWrite
    {"zeroext", SpvFunctionParameterAttributeZext},
    {"signext", SpvFunctionParameterAttributeSext},
    {0},
};

// Only a pointee can say how much memory byval or sret means.
static spirv_id type_of_parameter(struct writer *writer, LLVMValueRef function, unsigned index) {
  const spirv_id type = writer_value_type(writer, LLVMGetParam(function, index));
  if (writer_kind(writer, type) != SpvOpTypeUntypedPointerKHR || !ir_passed_type(function, index))
    return type;
  return spirv_type_pointer(writer->builder, writer_storage(writer, type),
                            writer_type(writer, ir_passed_type(function, index)));
}

struct written_function *writer_function(struct writer *writer, LLVMValueRef function) {
  struct written_function *written =
      (void *)(uintptr_t)map_get(&writer->functions, (uintptr_t)function);
  if (written)
    return written;
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_return_type(writer, function));
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    spirv_push(writer->builder, type_of_parameter(writer, function, i));
  written = ARENA_NEW(writer->arena, struct written_function);
  written->function = function;
  written->type = spirv_intern_pushed(writer->builder, SpvOpTypeFunction, 0, mark);
  written->id = spirv_new_id(writer->builder);
  written->forbids_contraction = LLVMIsDeclaration(function);
  writer_remember(writer, &writer->functions, function, (uintptr_t)written);
  writer_name(writer, written->id, function);
  return written;
}

spirv_id writer_use_function(struct writer *writer, LLVMValueRef function) {
  struct written_function *callee = writer_function(writer, function);
  VECTOR_PUSH(writer->arena, &writer->current->callees, callee);
  return callee->id;
}

static void add_attribute(struct writer *writer, spirv_id id, uint32_t attribute) {
  spirv_intern(writer->builder, SpvOpDecorate, 0,
               SPIRV_WORDS(id, SpvDecorationFuncParamAttr, attribute));
}

static void decorate_attributes(struct writer *writer, LLVMValueRef function, unsigned index,
                                spirv_id id) {
  if (!LLVMGetAttributeCountAtIndex(function, index))
    return;
  for (const struct parameter_attribute *row = writer_parameter_attributes; row->attribute; row++)
    if (llvm_attribute(function, index, row->attribute))
      add_attribute(writer, id, row->value);
}

// `dereferenceable` has no decoration: it is a least size, and MaxByteOffset a greatest.
static void decorate_pointer(struct writer *writer, LLVMValueRef function, unsigned index,
                             spirv_id id, LLVMValueRef decorations) {
  if (llvm_parameter_is_not_captured(function, index))
    add_attribute(writer, id, SpvFunctionParameterAttributeNoCapture);
  LLVMAttributeRef alignment = llvm_attribute(function, index + 1, "align");
  if (alignment)
    writer_align(writer, id,
                 writer_alignment(writer, LLVMGetEnumAttributeValue(alignment), decorations));
}

// Returns their ids.
static spirv_id *write_parameters(struct writer *writer, LLVMValueRef function, spirv_id type) {
  const unsigned count = LLVMCountParams(function);
  spirv_id *ids = ARENA_ARRAY(writer->arena, spirv_id, count);
  const struct ir_list names = writer_kernel_list(writer, function, "kernel_arg_name");
  const struct ir_list qualifiers = writer_kernel_list(writer, function, "kernel_arg_type_qual");
  const struct ir_list decorations =
      ir_node(writer->arena, ir_attachment(function, "spirv.ParameterDecorations"));
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef parameter = LLVMGetParam(function, i);
    const spirv_id parameter_type = writer_word(writer, type, i + 1);
    const spirv_id id = ids[i] =
        spirv_emit(writer->builder, SpvOpFunctionParameter, parameter_type, SPIRV_NO_WORDS);
    writer_remember(writer, &writer->locals, parameter, id);
    const char *name = ir_list_string(writer->arena, names, i);
    if (*name)
      spirv_add_name(writer->builder, id, name, strlen(name));
    else
      writer_name(writer, id, parameter);

    const char *qualifier = ir_list_string(writer->arena, qualifiers, i);
    if (strstr(qualifier, "volatile"))
      spirv_intern(writer->builder, SpvOpDecorate, 0, SPIRV_WORDS(id, SpvDecorationVolatile));
    if (strstr(qualifier, "restrict"))
      add_attribute(writer, id, SpvFunctionParameterAttributeNoAlias);
    if (!handle_type_is(writer_kind(writer, parameter_type)))
      decorate_attributes(writer, function, i + 1, id);
    LLVMValueRef described = i < decorations.count ? decorations.items[i] : NULL;
    if (writer_pointee(writer, parameter_type))
      decorate_pointer(writer, function, i, id, described);
    writer_decorate_from_metadata(writer, id, described);
  }
  return ids;
}

static uint32_t function_control(struct writer *writer, LLVMValueRef function) {
  // Const and Pure say that equal arguments give equal results, whichever work-items take part.
  const bool is_convergent = !LLVMIsDeclaration(function) &&
                             llvm_attribute(function, LLVMAttributeFunctionIndex, "convergent");
  const enum llvm_memory memory = is_convergent ? LLVM_MEMORY_ANY : llvm_function_memory(function);
  uint32_t control = memory == LLVM_MEMORY_NONE   ? SpvFunctionControlConstMask
                     : memory == LLVM_MEMORY_READ ? SpvFunctionControlPureMask
                                                  : 0;
  if (llvm_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline"))
    control |= SpvFunctionControlInlineMask;
  if (llvm_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
    control |= SpvFunctionControlDontInlineMask;
  if (llvm_attribute(function, LLVMAttributeFunctionIndex, "optnone") &&
      (spirv_allows_extension(writer->builder, "SPV_INTEL_optnone") ||
       spirv_allows_extension(writer->builder, "SPV_EXT_optnone")))
    control |= SpvFunctionControlOptNoneINTELMask;
  return control;
}

static spirv_id *open_function(struct writer *writer, LLVMValueRef function, spirv_id id) {
  const spirv_id type = writer_function(writer, function)->type;
  if (writer->locals.capacity > REUSED_LOCALS_LIMIT)
    writer->locals = (struct map){0};
  else if (writer->locals.count)
    memset(writer->locals.entries, 0, writer->locals.capacity * sizeof *writer->locals.entries);
  writer->locals.count = 0;
  writer->place = function;
  spirv_put(writer->builder, SpvOpFunction, writer_word(writer, type, 0), id,
            SPIRV_WORDS(function_control(writer, function), type));
  spirv_id *parameters = write_parameters(writer, function, type);
  extensions_write_function(writer, function, id, parameters);
  return parameters;
}

// A new function that only calls this one.
static spirv_id write_forwarder(struct writer *writer, LLVMValueRef function) {
  struct spirv_builder *builder = writer->builder;
  const struct written_function *written = writer_function(writer, function);
  const spirv_id id = spirv_new_id(builder), type = writer_word(writer, written->type, 0);
  const spirv_id *parameters = open_function(writer, function, id);
  spirv_emit(builder, SpvOpLabel, 0, SPIRV_NO_WORDS);
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, written->id);
  spirv_push_words(builder, parameters, LLVMCountParams(function));
  const spirv_id result = spirv_emit_pushed(builder, SpvOpFunctionCall, type, mark);
  if (writer_kind(writer, type) == SpvOpTypeVoid)
    spirv_emit(builder, SpvOpReturn, 0, SPIRV_NO_WORDS);
  else
    spirv_emit(builder, SpvOpReturnValue, 0, SPIRV_WORDS(result));
  spirv_emit(builder, SpvOpFunctionEnd, 0, SPIRV_NO_WORDS);
  return id;
}

// SPIR-V does not let an entry point be called, so a kernel that is gets one that calls it.
spirv_id writer_entry_wrapper(struct writer *writer, LLVMValueRef kernel) {
  return ir_is_kernel(kernel) && !ir_is_called(kernel) ? writer_function(writer, kernel)->id
                                                       : write_forwarder(writer, kernel);
}

// A function is exported under one name, so each further name needs a function of its own.
void writer_export_aliases(struct writer *writer) {
  IR_EACH(alias, LLVMGetFirstGlobalAlias(writer->module), LLVMGetNextGlobalAlias) {
    LLVMValueRef function = LLVMIsAFunction(ir_strip_casts(alias));
    if (function && !ir_is_internal(alias) && !ir_is_kernel(function))
      writer_link(writer, write_forwarder(writer, function), alias);
  }
}

static void write_function(struct writer *writer, LLVMValueRef function) {
  writer->place = function;
  struct written_function *written = writer_function(writer, function);
  const bool is_entry = ir_is_kernel(function) && !LLVMIsDeclaration(function);
  if (!is_entry || ir_is_called(function))
    writer_link(writer, written->id, function);
  open_function(writer, function, written->id);
  decorate_attributes(writer, function, LLVMAttributeReturnIndex, written->id);
  writer_decorate_from_metadata(writer, written->id, ir_attachment(function, "spirv.Decorations"));
  writer->current = written;
  if (!LLVMIsDeclaration(function))
    writer_write_body(writer, function);
  writer->current = NULL;
  spirv_emit(writer->builder, SpvOpFunctionEnd, 0, SPIRV_NO_WORDS);
}

void writer_declare_functions(struct writer *writer) {
  IR_FUNCTIONS (function, writer->module) {
    writer->place = function;
    if (LLVMIsDeclaration(function) && callee_of(writer, function)->kind == CALLEE_FUNCTION)
      writer_function(writer, function);
  }
}

// Declarations come last, since the definitions may call intrinsics that are kept as functions.
void writer_write_functions(struct writer *writer) {
  for (int declared = 0; declared < 2; declared++)
    IR_FUNCTIONS (function, writer->module) {
      if (LLVMIsDeclaration(function) == declared &&
          (!declared || map_get(&writer->functions, (uintptr_t)function)))
        write_function(writer, function);
    }
}
