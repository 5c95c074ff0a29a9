// Variables outside functions, and those that stand for builtins.
#include "translator/to_spirv/escapes.h"
#include "translator/to_spirv/pipe_storage.h"
#include "translator/to_spirv/pointers.h"

#include <string.h>

// Whether it is a variable, or a constant that may be made from one, that is new to `user`.
static bool is_first_use(struct writer *writer, spirv_id id, const void *user) {
  const SpvOp kind = writer_kind(writer, id);
  if (!writer_kind_is_variable(kind) && kind != SpvOpSpecConstantComposite &&
      kind != SpvOpSpecConstantOp)
    return false;
  uint64_t *last = map_slot(writer->arena, &writer->last_user, id);
  const bool is_first = *last != (uintptr_t)user;
  *last = (uintptr_t)user;
  return is_first;
}

void writer_use_variables(struct writer *writer, spirv_id id) {
  if (is_first_use(writer, id, writer->current))
    VECTOR_PUSH(writer->arena, &writer->current->globals, id);
}

// An OpSpecConstantOp may end in literals.
static uint32_t end_of_ids(struct spirv_instruction global) {
  switch (global.opcode == SpvOpSpecConstantOp ? global.operands[0] : SpvOpNop) {
  case SpvOpCompositeExtract: return 2;
  case SpvOpCompositeInsert:
  case SpvOpVectorShuffle: return 3;
  default: return global.operand_count;
  }
}

void writer_push_interface(struct writer *writer, const struct written_function *kernel) {
  VECTOR(spirv_id) used = {0};
  for (const struct written_function *function = kernel; function;
       function = function->next_reached)
    VECTOR_FOR_EACH (global, &function->globals)
      if (is_first_use(writer, *global, kernel->function))
        VECTOR_PUSH(writer->arena, &used, *global);
  for (size_t next = 0; next < used.count; next++) {
    const struct spirv_instruction global =
        spirv_built_definition(writer->builder, used.items[next]);
    if (writer_kind_is_variable(global.opcode))
      spirv_push(writer->builder, global.result);
    // An initializer follows a storage class, and an operation's operands follow its opcode.
    for (uint32_t i = global.opcode != SpvOpSpecConstantComposite; i < end_of_ids(global); i++)
      if (is_first_use(writer, global.operands[i], kernel->function))
        VECTOR_PUSH(writer->arena, &used, global.operands[i]);
  }
}

spirv_id writer_builtin_variable(struct writer *writer, SpvBuiltIn builtin, spirv_id type) {
  struct spirv_builder *builder = writer->builder;
  spirv_id id = (spirv_id)map_get(&writer->builtin_variables, builtin);
  if (id)
    return id;
  const char *name = arena_format(writer->arena, IR_BUILTIN_PREFIX "%s",
                                  spirv_enumerant_name(SPIRV_KIND_BUILT_IN, builtin));
  id = spirv_emit(builder, SpvOpVariable, spirv_type_pointer(builder, SpvStorageClassInput, type),
                  SPIRV_WORDS(SpvStorageClassInput));
  spirv_add_name(builder, id, name, strlen(name));
  writer_link_as(writer, id, name, SpvLinkageTypeImport);
  spirv_decorate(builder, id, SPIRV_WORDS(SpvDecorationConstant));
  spirv_decorate(builder, id, SPIRV_WORDS(SpvDecorationBuiltIn, builtin));
  if (builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask)
    spirv_require_capability(builder, SpvCapabilityGroupNonUniformBallot);
  *map_slot(writer->arena, &writer->builtin_variables, builtin) = id;
  return id;
}

// OpUndef is no initializer, but may be a member of one.
static spirv_id undefined_constant(struct writer *writer, spirv_id type) {
  if (writer_kind(writer, type) != SpvOpTypeStruct)
    return writer_null(writer, type);
  const size_t mark = spirv_mark(writer->builder);
  for (uint32_t i = 0; i < writer_member_count(writer, type); i++)
    spirv_push(writer->builder, spirv_intern(writer->builder, SpvOpUndef,
                                             writer_member_type(writer, type, i), SPIRV_NO_WORDS));
  return spirv_intern_pushed(writer->builder, SpvOpConstantComposite, type, mark);
}

static spirv_id initializer_of(struct writer *writer, LLVMValueRef variable, spirv_id contents) {
  LLVMValueRef value = LLVMGetInitializer(variable);
  // Common linkage is an exported variable without an initializer.
  if (writer_is_import(variable) || LLVMGetLinkage(variable) == LLVMCommonLinkage)
    return 0;
  if (LLVMIsUndef(value))
    return LLVMIsGlobalConstant(variable) ? undefined_constant(writer, contents) : 0;
  const spirv_id flat = writer_flat_constant(writer, value);
  return flat ? flat : writer_value_as(writer, value, contents);
}

bool writer_is_private_table(LLVMValueRef value) {
  return LLVMIsAGlobalVariable(value) && LLVMIsGlobalConstant(value) && LLVMGetInitializer(value) &&
         LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == SPACE_PRIVATE && ir_is_internal(value);
}

spirv_id writer_private_table(struct writer *writer, LLVMValueRef variable) {
  spirv_id id = (spirv_id)map_get(&writer->locals, (uintptr_t)variable);
  if (id)
    return id;
  const spirv_id contents = writer_contents_type(writer, variable);
  writer->constant_depth++;
  const spirv_id initializer = initializer_of(writer, variable, contents);
  writer->constant_depth--;
  writer_use_variables(writer, initializer);
  id = writer_new_variable(writer, SpvStorageClassFunction, writer_type_of(writer, initializer),
                           initializer);
  writer_name(writer, id, variable);
  writer_align(writer, id, LLVMGetAlignment(variable));
  writer_remember(writer, &writer->locals, variable, id);
  return id;
}

// Any other private variable is one object for all work-items, as it is in LLVM.
static SpvStorageClass storage_of(struct writer *writer, LLVMValueRef variable, spirv_id contents) {
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(variable));
  if (space == SPACE_CODE || (space == SPACE_INPUT && !writer_is_import(variable)))
    writer_refuse(writer, "SPIR-V cannot define a variable in address space %u", space);
  if (space == SPACE_PRIVATE && writer->target.vector_compute)
    return SpvStorageClassPrivate;
  const unsigned placed = space == SPACE_PRIVATE || space == SPACE_GENERIC ? SPACE_GLOBAL : space;
  return writer_storage(writer, writer_pointer_type(writer, placed, contents));
}

spirv_id writer_variable(struct writer *writer, LLVMValueRef variable) {
  if (writer_is_pipe_storage(variable))
    return writer_pipe_storage(writer, variable);
  struct spirv_builder *builder = writer->builder;
  const char *name = ir_name(variable);
  spirv_id contents = writer_contents_type(writer, variable);
  if (ir_starts_with(name, IR_BUILTIN_PREFIX)) {
    const char *stem = name + strlen(IR_BUILTIN_PREFIX);
    const struct spirv_entry *builtin =
        spirv_enumerant_named(SPIRV_KIND_BUILT_IN, stem, strcspn(stem, "."));
    if (builtin)
      return writer_builtin_variable(writer, builtin->value, contents);
  }

  LLVMValueRef user = writer->place;
  uint64_t *is_open = map_slot(writer->arena, &writer->open_variables, (uintptr_t)variable);
  if (*is_open)
    writer_refuse(writer, "SPIR-V cannot initialize @%s with something that needs its own address",
                  name);
  *is_open = true;
  writer->place = variable;
  const spirv_id initializer = initializer_of(writer, variable, contents);
  if (initializer)
    contents = writer_type_of(writer, initializer);
  const spirv_id id =
      writer_new_variable(writer, storage_of(writer, variable, contents), contents, initializer);
  writer_name(writer, id, variable);
  writer_link(writer, id, variable);
  if (LLVMIsGlobalConstant(variable))
    spirv_intern(builder, SpvOpDecorate, 0, SPIRV_WORDS(id, SpvDecorationConstant));
  LLVMValueRef decorations = ir_attachment(variable, "spirv.Decorations");
  writer_align(writer, id, writer_alignment(writer, LLVMGetAlignment(variable), decorations));
  writer_decorate_from_metadata(writer, id, decorations);
  writer->place = user;
  if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) != SPACE_GENERIC)
    return id;
  return writer_emit_1(
      writer, SpvOpPtrCastToGeneric,
      writer_with_storage(writer, writer_type_of(writer, id), SpvStorageClassGeneric), id);
}

// Without function pointers, the lists of constructors and destructors become entry points.
static bool is_for_tools(const struct writer *writer, LLVMValueRef variable) {
  const char *section = LLVMGetSection(variable), *name = ir_name(variable);
  if (strcmp(name, "llvm.global_ctors") == 0 || strcmp(name, "llvm.global_dtors") == 0)
    return !spirv_allows_extension(writer->builder, "SPV_INTEL_function_pointers");
  return (section && strcmp(section, "llvm.metadata") == 0) || ir_starts_with(name, "llvm.");
}

// A copy in each function will do only if nothing can tell the copies apart, or outlive one.
static bool is_copied_into_functions(struct writer *writer, LLVMValueRef variable) {
  return writer_is_private_table(variable) && (!pointer_escapes(writer->arena, variable) ||
                                               variable_has_one_kernel(writer->arena, variable));
}

static bool is_escaping_private_variable(struct writer *writer, LLVMValueRef variable) {
  return LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == SPACE_PRIVATE &&
         !LLVMIsGlobalConstant(variable) && !ir_starts_with(ir_name(variable), "llvm.") &&
         pointer_escapes(writer->arena, variable);
}

void writer_write_variables(struct writer *writer) {
  IR_GLOBALS (variable, writer->module)
    writer->shares_private_variable |= is_escaping_private_variable(writer, variable);
  IR_GLOBALS (variable, writer->module) {
    writer->place = variable;
    if (!is_for_tools(writer, variable) && !is_copied_into_functions(writer, variable))
      writer_constant(writer, variable);
  }
}
