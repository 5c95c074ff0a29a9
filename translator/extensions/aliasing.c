// SPV_INTEL_memory_access_aliasing: LLVM's alias.scope and noalias metadata.
#include "translator/extensions/extensions.h"

static const struct {
  const char *metadata;
  uint32_t memory_bit;
  SpvDecoration decoration;
} roles[] = {
    {"alias.scope", SpvMemoryAccessAliasScopeINTELMaskMask, SpvDecorationAliasScopeINTEL},
    {"noalias", SpvMemoryAccessNoAliasINTELMaskMask, SpvDecorationNoAliasINTEL},
};

static LLVMMetadataRef read_node(struct reader *reader, spirv_id id, SpvOp opcode) {
  const struct spirv_instruction declaration = spirv_definition(reader->module, id);
  if (declaration.opcode != opcode)
    reader_fail(reader, "%%%u is not an %s", id, spirv_opcode_name(opcode));
  LLVMMetadataRef node = (LLVMMetadataRef)(uintptr_t)map_get(&reader->nodes, id);
  if (node)
    return node;
  LLVMMetadataRef *parts = reader_metadata_list(reader, declaration.operand_count + 1);
  if (opcode == SpvOpAliasScopeListDeclINTEL) {
    for (uint32_t i = 0; i < declaration.operand_count; i++)
      parts[i] = read_node(reader, declaration.operands[i], SpvOpAliasScopeDeclINTEL);
    node = LLVMMDNodeInContext2(reader->context, parts, declaration.operand_count);
  } else if (opcode == SpvOpAliasScopeDeclINTEL) {
    parts[1] = read_node(reader, declaration.operands[0], SpvOpAliasDomainDeclINTEL);
    node = reader_distinct_node(reader, parts, 2);
  } else {
    node = reader_distinct_node(reader, parts, 1);
  }
  *map_slot(reader->arena, &reader->nodes, id) = (uintptr_t)node;
  return node;
}

void extensions_read_memory_operands(struct reader *reader, LLVMValueRef access, uint32_t mask,
                                     size_t first_operand) {
  for (size_t i = 0; i < COUNT_OF(roles); i++)
    if (mask & roles[i].memory_bit)
      reader_attach(
          reader, access, roles[i].metadata,
          read_node(reader, reader_word(reader, first_operand++), SpvOpAliasScopeListDeclINTEL));
}

static LLVMValueRef read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value) {
  for (size_t i = 0; i < COUNT_OF(roles); i++) {
    const struct spirv_decoration *list = spirv_decoration(reader->module, id, roles[i].decoration);
    if (list && LLVMIsACallInst(value))
      reader_attach(reader, value, roles[i].metadata,
                    read_node(reader, list->operands[0], SpvOpAliasScopeListDeclINTEL));
  }
  return value;
}

const struct extension extension_aliasing = {
    .read_decorations = read_decorations,
};
