// Functions: their declarations, their bodies, and calls to them.
#include "translator/extensions/extensions.h"
#include "translator/to_llvm/calls.h"

#include <string.h>

struct function_use {
  uint32_t calls;
  bool address_taken;
  bool has_kernel_name;      // which its wrapper must get
  spirv_id wrapper, wrapped; // an entry point that only passes its arguments on, and to what
};

static struct function_use *use_of(struct reader *reader, spirv_id function) {
  uint64_t *slot = map_slot(reader->arena, &reader->function_uses, function);
  if (!*slot)
    *slot = (uintptr_t)ARENA_NEW(reader->arena, struct function_use);
  return (struct function_use *)(uintptr_t)*slot;
}

static bool is_line(SpvOp opcode) {
  return opcode == SpvOpLine || opcode == SpvOpNoLine;
}

// The function that this one calls with its own arguments, if that is all that it does.
static const struct spirv_function *forwarded_to(const struct spirv_module *module,
                                                 const struct spirv_function *function) {
  if (function->block_count != 1)
    return NULL;
  const struct spirv_function *callee = NULL;
  SPIRV_FOR_EACH (instruction, module, function->blocks[0].body) {
    if (is_line(instruction.opcode) || instruction.opcode == SpvOpReturn)
      continue;
    if (callee || instruction.opcode != SpvOpFunctionCall ||
        instruction.operand_count != function->parameter_count + 1)
      return NULL;
    for (uint32_t i = 0; i < function->parameter_count; i++)
      if (instruction.operands[1 + i] != function->parameters[i])
        return NULL;
    callee = spirv_function(module, instruction.operands[0]);
    if (!callee)
      return NULL;
  }
  return callee;
}

// SPIR-V cannot call an entry point, so some producers give every kernel a wrapper of its name.
static void find_wrapper(struct reader *reader, const struct spirv_entry_point *entry) {
  const struct spirv_module *module = reader->module;
  const struct spirv_function *wrapper = spirv_function(module, entry->function);
  const struct spirv_function *callee = forwarded_to(module, wrapper);
  if (!callee || !callee->block_count || callee->type != wrapper->type ||
      spirv_entry_point_of(module, callee->id) ||
      strcmp(reader_symbol_name(reader, callee->id), entry->name) != 0)
    return;
  struct function_use *use = use_of(reader, callee->id);
  use->has_kernel_name = true;
  if (use->calls == 1 && !use->address_taken) {
    use->wrapper = wrapper->id;
    use_of(reader, wrapper->id)->wrapped = callee->id;
  }
}

void reader_survey_functions(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  SPIRV_FOR_EACH (instruction, module, module->all) {
    if (instruction.opcode == SpvOpFunctionCall)
      use_of(reader, instruction.operands[0])->calls++;
    else if (instruction.opcode == SpvOpConstantFunctionPointerINTEL)
      use_of(reader, instruction.operands[0])->address_taken = true;
  }
  for (size_t i = 0; i < module->entry_point_count; i++)
    find_wrapper(reader, &module->entry_points[i]);
}

const struct spirv_function *reader_unwrapped(struct reader *reader,
                                              const struct spirv_function *function) {
  const spirv_id wrapped = use_of(reader, function->id)->wrapped;
  return wrapped ? spirv_function(reader->module, wrapped) : function;
}

static LLVMValueRef add_function(struct reader *reader, spirv_id id, LLVMTypeRef type) {
  const bool in_code_space =
      reader->options->function_pointer_address_space &&
      (use_of(reader, id)->address_taken ||
       spirv_decoration(reader->module, id, SpvDecorationReferencedIndirectlyINTEL));
  // The C API takes a function's address space from the data layout alone.
  if (in_code_space)
    reader_set_layout(reader, SPACE_CODE);
  LLVMValueRef function = LLVMAddFunction(reader->output, "", type);
  if (in_code_space)
    reader_set_layout(reader, 0);
  return function;
}

static LLVMValueRef declare_function(struct reader *reader, const struct spirv_function *source) {
  const struct spirv_module *module = reader->module;
  const struct function_use *use = use_of(reader, source->id);
  const struct spirv_entry_point *entry =
      spirv_entry_point_of(module, use->wrapper ? use->wrapper : source->id);
  const char *name = entry ? entry->name : reader_symbol_name(reader, source->id);
  LLVMTypeRef type = reader_type(reader, source->type);

  LLVMValueRef known = LLVMGetNamedFunction(reader->output, name);
  if (known && !source->block_count && LLVMGlobalGetValueType(known) == type &&
      LLVMGetLinkage(known) != LLVMInternalLinkage)
    return known;
  LLVMValueRef function = add_function(reader, source->id, type);
  if (!entry && source->block_count)
    LLVMSetLinkage(function,
                   use->has_kernel_name ? LLVMInternalLinkage : reader_linkage(reader, source->id));
  reader_name_symbol(reader, function, name);
  if (strncmp(name, "llvm.", strlen("llvm.")) == 0)
    return function;
  LLVMSetFunctionCallConv(function, entry ? LLVMSPIRKERNELCallConv : LLVMSPIRFUNCCallConv);
  reader_add_attributes(reader, source, function);
  return function;
}

LLVMValueRef reader_function(struct reader *reader, spirv_id id) {
  const struct spirv_function *source = spirv_function(reader->module, id);
  if (!source)
    reader_fail(reader, "%%%u is not a function", id);
  if (!reader->values[id]) {
    const spirv_id wrapped = use_of(reader, id)->wrapped;
    reader->values[id] =
        wrapped ? reader_function(reader, wrapped) : declare_function(reader, source);
  }
  return reader->values[id];
}

static const char *name_of(struct reader *reader, spirv_id id) {
  const char *name = spirv_name(reader->module, id);
  return name ? name : "";
}

static void begin_body(struct reader *reader, const struct spirv_function *source) {
  LLVMValueRef function = reader_function(reader, source->id);
  reader->body.source = source;
  reader->body.function = function;
  for (uint32_t i = 0; i < source->parameter_count; i++) {
    const spirv_id id = source->parameters[i];
    LLVMValueRef parameter = LLVMGetParam(function, i);
    reader->at = spirv_definition(reader->module, id);
    if (LLVMTypeOf(parameter) != reader_result_type(reader))
      reader_fail(reader, "the parameter's type is not the one in its function's type");
    LLVMSetValueName2(parameter, name_of(reader, id), strlen(name_of(reader, id)));
    reader_define(reader, id, parameter);
  }
  for (uint32_t i = 0; i < source->block_count; i++) {
    const spirv_id label = source->blocks[i].label;
    reader->blocks[label] =
        LLVMAppendBasicBlockInContext(reader->context, function, name_of(reader, label));
  }
}

// What extensions say of a parameter may take code, so it waits for the entry block.
static void decorate_parameters(struct reader *reader) {
  const struct spirv_function *source = reader->body.source;
  LLVMPositionBuilderAtEnd(reader->builder, reader->blocks[source->blocks[0].label]);
  for (uint32_t i = 0; i < source->parameter_count; i++) {
    const spirv_id id = source->parameters[i];
    reader->at = spirv_definition(reader->module, id);
    if (spirv_decorations(reader->module, id).count)
      reader->values[id] = extensions_read_decorations(reader, id, reader->values[id]);
  }
}

static void end_body(struct reader *reader) {
  struct reader_body *body = &reader->body;
  reader_finish_control(reader);
  VECTOR_FOR_EACH (instruction, &body->maybe_unused)
    if (!LLVMGetFirstUse(*instruction))
      LLVMInstructionEraseFromParent(*instruction);
  VECTOR_FOR_EACH (id, &body->locals)
    reader->values[*id] = NULL;
  for (uint32_t i = 0; i < body->source->block_count; i++)
    reader->blocks[body->source->blocks[i].label] = NULL;
  body->locals.count = body->phis.count = body->loops.count = body->maybe_unused.count = 0;
  body->source = NULL;
  body->function = NULL;
  LLVMPositionBuilderAtEnd(reader->builder, reader->scratch);
}

static void read_body(struct reader *reader, const struct spirv_function *source) {
  begin_body(reader, source);
  decorate_parameters(reader);
  debug_read_function(reader->debug, source->id, reader->body.function);
  for (uint32_t i = 0; i < source->block_count; i++) {
    reader->body.label = source->blocks[i].label;
    LLVMPositionBuilderAtEnd(reader->builder, reader->blocks[reader->body.label]);
    debug_read_block(reader->debug, &source->blocks[i]);
    SPIRV_FOR_EACH (instruction, reader->module, source->blocks[i].body) {
      reader->at = instruction;
      if (!debug_read_instruction(reader->debug, instruction, reader->builder))
        reader_read_instruction(reader);
    }
  }
  LLVMSetCurrentDebugLocation2(reader->builder, NULL);
  end_body(reader);
}

// In order of first mention, and ahead of the builtins that the bodies will declare.
static void declare_functions(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  SPIRV_FOR_EACH (instruction, module, module->all) {
    reader->at = instruction;
    if (instruction.opcode != SpvOpFunction && instruction.opcode != SpvOpFunctionCall)
      continue;
    const spirv_id id =
        instruction.opcode == SpvOpFunction ? instruction.result : instruction.operands[0];
    if (!reader_stands_for_intrinsic(reader, id))
      reader_function(reader, id);
  }
}

void reader_read_functions(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  if (reader->options->environment != ENVIRONMENT_SPV_IR)
    declare_functions(reader);
  for (size_t i = 0; i < module->function_count; i++) {
    const struct spirv_function *source = &module->functions[i];
    reader->at = spirv_at(module, source->range.begin);
    if (reader_stands_for_intrinsic(reader, source->id))
      continue;
    reader_function(reader, source->id);
    if (source->block_count && !use_of(reader, source->id)->wrapped)
      read_body(reader, source);
  }
}

LLVMValueRef reader_call(struct reader *reader, LLVMTypeRef type, LLVMValueRef callee,
                         size_t first_argument) {
  const unsigned count = LLVMCountParamTypes(type);
  if (reader->at.operand_count != first_argument + count)
    reader_fail(reader, "the function takes %u arguments", count);
  LLVMTypeRef *parameters = ARENA_ARRAY(reader->arena, LLVMTypeRef, count);
  LLVMValueRef *arguments = reader_list(reader, count);
  LLVMGetParamTypes(type, parameters);
  for (unsigned i = 0; i < count; i++)
    arguments[i] = reader_operand_as(reader, first_argument + i, parameters[i]);
  return LLVMBuildCall2(reader->builder, type, callee, arguments, count, "");
}

static LLVMValueRef read_call(struct reader *reader, int detail) {
  (void)detail;
  const spirv_id id = reader->at.operands[0];
  if (reader_stands_for_intrinsic(reader, id))
    return reader_restore_intrinsic(reader, id);
  LLVMValueRef callee = reader_function(reader, id);
  LLVMValueRef call = reader_call(reader, LLVMGlobalGetValueType(callee), callee, 1);
  const unsigned convention = LLVMGetFunctionCallConv(callee);
  if (convention == LLVMSPIRKERNELCallConv)
    reader_fail(reader, "an entry point cannot be called");
  LLVMSetInstructionCallConv(call, convention);
  if (convention == LLVMSPIRFUNCCallConv)
    reader_copy_attributes(callee, call);
  return call;
}

const struct reader_rule reader_function_rules[] = {
    {SpvOpFunctionCall, read_call},
    {0},
};
