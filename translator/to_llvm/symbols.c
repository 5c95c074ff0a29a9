// The names and linkage of what a module defines, and its variables.
#include "translator/extensions/extensions.h"
#include "translator/to_llvm/calls.h"

#include <string.h>

LLVMLinkage reader_linkage(struct reader *reader, spirv_id id) {
  SpvLinkageType type = SpvLinkageTypeExport;
  if (!spirv_linkage(reader->module, id, &type))
    return LLVMInternalLinkage;
  return type == SpvLinkageTypeLinkOnceODR ? LLVMLinkOnceODRLinkage : LLVMExternalLinkage;
}

const char *reader_symbol_name(struct reader *reader, spirv_id id) {
  const char *name = spirv_linkage(reader->module, id, NULL);
  if (!name)
    name = spirv_name(reader->module, id);
  return name ? name : "";
}

// LLVM adds a number to a name that is taken. That must happen to the symbol that nothing links to.
void reader_name_symbol(struct reader *reader, LLVMValueRef symbol, const char *name) {
  LLVMValueRef holder = LLVMGetNamedFunction(reader->output, name);
  if (!holder)
    holder = LLVMGetNamedGlobal(reader->output, name);
  const bool displaces = holder && LLVMGetLinkage(symbol) != LLVMInternalLinkage &&
                         LLVMGetLinkage(holder) == LLVMInternalLinkage;
  if (displaces)
    LLVMSetValueName2(holder, "", 0);
  LLVMSetValueName2(symbol, name, strlen(name));
  if (displaces)
    LLVMSetValueName2(holder, name, strlen(name));
}

static void note_export(struct reader *reader, const char *name) {
  *bytes_map_slot(reader->arena, &reader->exports, name, strlen(name)) = true;
}

void reader_collect_exports(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  for (size_t i = 0; i < module->entry_point_count; i++)
    note_export(reader, module->entry_points[i].name);
  for (size_t i = 0; i < module->function_count; i++) {
    const char *name = spirv_linkage(module, module->functions[i].id, NULL);
    if (name && module->functions[i].block_count)
      note_export(reader, name);
  }
}

bool reader_exports(const struct reader *reader, const char *name) {
  return bytes_map_get(&reader->exports, name, strlen(name));
}

static bool is_imported(struct reader *reader, struct spirv_instruction variable) {
  SpvLinkageType type = SpvLinkageTypeExport;
  spirv_linkage(reader->module, variable.result, &type);
  return !reader_variable_initializer(variable) &&
         (type == SpvLinkageTypeImport || variable.operands[0] == SpvStorageClassInput ||
          spirv_decoration(reader->module, variable.result, SpvDecorationBuiltIn));
}

static bool is_appended_to(const char *name) {
  static const char *const names[] = {"llvm.used", "llvm.compiler.used", "llvm.global_ctors",
                                      "llvm.global_dtors"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strcmp(name, names[i]) == 0)
      return true;
  return false;
}

static void declare_variable(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  const spirv_id id = reader->at.result;
  const bool imported = is_imported(reader, reader->at);
  LLVMTypeRef type = reader_type(reader, reader_variable_contents(reader, reader->at));
  if (type == reader->void_type)
    type = reader->i8;
  if (!LLVMTypeIsSized(type) && (!imported || LLVMGetTypeKind(type) != LLVMStructTypeKind))
    reader_fail(reader, "the variable's type has no size");
  const unsigned space =
      LLVMGetPointerAddressSpace(reader_result_of(reader, SORT_POINTER | SORT_SCALAR));
  LLVMValueRef variable = LLVMAddGlobalInAddressSpace(reader->output, type, "", space);
  reader->values[id] = variable;

  const char *name = reader_symbol_name(reader, id);
  const struct spirv_decoration *builtin = spirv_decoration(module, id, SpvDecorationBuiltIn);
  if (builtin && !spirv_enumerant(SPIRV_KIND_BUILT_IN, builtin->operands[0]))
    reader_fail(reader, "the builtin variable %u is unknown", builtin->operands[0]);
  if (builtin)
    name = arena_format(reader->arena, "__spirv_BuiltIn%s",
                        spirv_enumerant_name(SPIRV_KIND_BUILT_IN, builtin->operands[0]));
  if (is_appended_to(name) && LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
    LLVMSetLinkage(variable, LLVMAppendingLinkage);
    if (strstr(name, "used"))
      LLVMSetSection(variable, "llvm.metadata");
  } else if (!imported) {
    LLVMSetLinkage(variable, reader_linkage(reader, id));
  }
  reader_name_symbol(reader, variable, name);

  const bool is_constant =
      space == SPACE_CONSTANT || builtin || spirv_decoration(module, id, SpvDecorationConstant);
  LLVMSetGlobalConstant(variable, is_constant);
  reader_align_variable(reader, variable);
}

// OpenCL starts global memory at zero, and local memory at nothing in particular.
static void give_default_contents(LLVMValueRef variable) {
  LLVMTypeRef type = LLVMGlobalGetValueType(variable);
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(variable));
  if (space == SPACE_LOCAL) {
    LLVMSetInitializer(variable, LLVMGetPoison(type));
  } else if (space == SPACE_PRIVATE || LLVMIsGlobalConstant(variable)) {
    LLVMSetInitializer(variable, LLVMGetUndef(type));
  } else {
    LLVMSetInitializer(variable, LLVMConstNull(type));
    if (LLVMGetLinkage(variable) == LLVMExternalLinkage)
      LLVMSetLinkage(variable, LLVMCommonLinkage);
  }
}

static void define_variable(struct reader *reader) {
  const spirv_id id = reader->at.result;
  LLVMValueRef variable = reader->values[id];
  const spirv_id initializer = reader_variable_initializer(reader->at);
  if (initializer)
    LLVMSetInitializer(variable,
                       reader_value_as(reader, initializer, LLVMGlobalGetValueType(variable)));
  else if (!is_imported(reader, reader->at))
    give_default_contents(variable);
  if (!spirv_decorations(reader->module, id).count)
    return;
  if (!reader_writes_opencl(reader))
    reader_attach(reader, variable, "spirv.Decorations", reader_metadata_decorations(reader, id));
  else
    reader_keep_opaque_decorations(reader, id, variable);
  extensions_read_decorations(reader, id, variable);
}

spirv_id reader_sampler_in(struct reader *reader, spirv_id pointer) {
  const struct spirv_instruction variable = spirv_definition(reader->module, pointer);
  if (!opcode_is_variable(variable.opcode) || variable.offset >= reader->module->globals.end)
    return 0;
  const spirv_id contents = reader_variable_initializer(variable);
  return spirv_opcode_of(reader->module, contents) == SpvOpConstantSampler ? contents : 0;
}

static void for_each_variable(struct reader *reader, void (*step)(struct reader *)) {
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->globals) {
    reader->at = instruction;
    if (opcode_is_variable(instruction.opcode) && !reader_sampler_in(reader, instruction.result))
      step(reader);
  }
}

void reader_read_variables(struct reader *reader) {
  for_each_variable(reader, declare_variable);
  for_each_variable(reader, define_variable);
}
