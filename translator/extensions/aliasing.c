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

// 0 for metadata that does not have the shape of a list, a scope or a domain.
static spirv_id write_node(struct writer *writer, LLVMValueRef node, SpvOp opcode) {
  if (!node || !LLVMIsAMDNode(node))
    return 0;
  const uintptr_t key = (uintptr_t)node + (opcode - SpvOpAliasDomainDeclINTEL); // one for each role
  spirv_id id = map_get(&writer->alias_declarations, key);
  if (id)
    return id;
  const struct ir_list parts = ir_node(writer->arena, node);
  const bool is_list = opcode == SpvOpAliasScopeListDeclINTEL;
  const size_t count = is_list ? parts.count : opcode == SpvOpAliasScopeDeclINTEL;
  if (parts.count < (is_list ? 1 : count + 1))
    return 0;
  spirv_id *operands = ARENA_ARRAY(writer->arena, spirv_id, count);
  for (size_t i = 0; i < count; i++) {
    operands[i] = is_list ? write_node(writer, parts.items[i], SpvOpAliasScopeDeclINTEL)
                          : write_node(writer, parts.items[1], SpvOpAliasDomainDeclINTEL);
    if (!operands[i])
      return 0;
  }
  id = spirv_emit(writer->builder, opcode, 0, operands, count);
  *map_slot(writer->arena, &writer->alias_declarations, key) = id;
  return id;
}

static spirv_id write_list(struct writer *writer, LLVMValueRef instruction, const char *metadata) {
  LLVMValueRef node = ir_attachment(instruction, metadata);
  return node && extension_is_allowed(writer, "SPV_INTEL_memory_access_aliasing")
             ? write_node(writer, node, SpvOpAliasScopeListDeclINTEL)
             : 0;
}

uint32_t extensions_write_memory_operands(struct writer *writer, LLVMValueRef access,
                                          spirv_id lists[2]) {
  uint32_t mask = 0;
  for (size_t i = 0; i < COUNT_OF(roles); i++) {
    const spirv_id list = write_list(writer, access, roles[i].metadata);
    if (list) {
      mask |= roles[i].memory_bit;
      *lists++ = list;
    }
  }
  return mask;
}

void extensions_write_call_aliasing(struct writer *writer, LLVMValueRef call, spirv_id id) {
  for (size_t i = 0; i < COUNT_OF(roles); i++) {
    const spirv_id list = write_list(writer, call, roles[i].metadata);
    if (list)
      spirv_emit(writer->builder, SpvOpDecorateId, 0, SPIRV_WORDS(id, roles[i].decoration, list));
  }
}

const struct extension extension_aliasing = {
    .read_decorations = read_decorations,
};
