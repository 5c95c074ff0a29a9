// What a debug instruction's operands say, whichever set it is from.
#include "translator/debug/reader.h"

bool debug_is_instruction(const struct debug_reader *reader, struct spirv_instruction instruction) {
  return instruction.opcode == SpvOpExtInst &&
         spirv_set_is_debug(spirv_set_of(reader->source, instruction.operands[0]));
}

struct debug_entity debug_decode(const struct debug_reader *reader,
                                 struct spirv_instruction instruction) {
  struct debug_entity entity = {instruction, instruction.operands[1],
                                spirv_set_of(reader->source, instruction.operands[0])};
  entity.instruction.operands += 2;
  entity.instruction.operand_count -= 2;
  return entity;
}

static struct debug_entity *find_exactly(const struct debug_reader *reader, spirv_id id) {
  return (struct debug_entity *)(uintptr_t)map_get(&reader->by_id, id);
}

struct debug_entity *debug_find(const struct debug_reader *reader, spirv_id id) {
  struct debug_entity *entity = find_exactly(reader, id);
  if (entity && entity->exact)
    entity = entity->exact;
  if (debug_is(entity, DEBUG_OPENCL(DebugTypeTemplate)))
    entity = find_exactly(reader, debug_id_at(entity, TEMPLATE_TARGET));
  return entity;
}

spirv_id debug_id_at(const struct debug_entity *entity, unsigned index) {
  return entity ? spirv_operand_or(entity->instruction, index, 0) : 0;
}

struct debug_entity *debug_entity_at(const struct debug_reader *reader,
                                     const struct debug_entity *entity, unsigned index) {
  return debug_find(reader, debug_id_at(entity, index));
}

const char *debug_string_at(const struct debug_reader *reader, const struct debug_entity *entity,
                            unsigned index) {
  const char *string = spirv_string(reader->source, debug_id_at(entity, index));
  return string ? string : "";
}

uint64_t debug_constant_at(const struct debug_reader *reader, const struct debug_entity *entity,
                           unsigned index) {
  uint64_t value = 0;
  spirv_integer_constant(reader->source, debug_id_at(entity, index), &value);
  return value;
}

uint32_t debug_number_at(const struct debug_reader *reader, const struct debug_entity *entity,
                         unsigned index) {
  return entity && spirv_set_is_non_semantic(entity->set) ? debug_constant_at(reader, entity, index)
                                                          : debug_id_at(entity, index);
}

bool debug_is(const struct debug_entity *entity, uint32_t number) {
  return entity && entity->number == number;
}

bool debug_is_type(const struct debug_entity *entity) {
  return entity && !entity->is_link &&
         ((entity->number >= DEBUG_OPENCL(DebugTypeBasic) &&
           entity->number <= DEBUG_OPENCL(DebugTypePtrToMember)) ||
          entity->number == DEBUG_TYPE_ARRAY_DYNAMIC || entity->number == DEBUG_TYPE_STRING);
}

bool debug_is_namespace(const struct debug_entity *entity) {
  return debug_is(entity, DEBUG_OPENCL(DebugLexicalBlock)) &&
         entity->instruction.operand_count > BLOCK_NAME;
}

struct debug_entity *debug_parent(const struct debug_reader *reader,
                                  const struct debug_entity *entity) {
  switch (entity->number) {
  case DEBUG_OPENCL(DebugTypeMember):
    if (entity->owner || spirv_set_is_non_semantic(entity->set))
      return entity->owner;
    return debug_entity_at(reader, entity, NAMED_PARENT);
  case DEBUG_OPENCL(DebugTypedef):
  case DEBUG_OPENCL(DebugTypeEnum):
  case DEBUG_OPENCL(DebugTypeComposite):
  case DEBUG_OPENCL(DebugGlobalVariable):
  case DEBUG_OPENCL(DebugFunctionDeclaration):
  case DEBUG_OPENCL(DebugFunction):
  case DEBUG_OPENCL(DebugLocalVariable): return debug_entity_at(reader, entity, NAMED_PARENT);
  case DEBUG_OPENCL(DebugLexicalBlock): return debug_entity_at(reader, entity, BLOCK_PARENT);
  case DEBUG_OPENCL(DebugModuleINTEL):
  case DEBUG_MODULE: return debug_entity_at(reader, entity, MODULE_PARENT);
  case DEBUG_OPENCL(DebugLexicalBlockDiscriminator):
    return debug_entity_at(reader, entity, DISCRIMINATOR_PARENT);
  case DEBUG_OPENCL(DebugImportedEntity):
    return debug_entity_at(reader, entity, entity->instruction.operand_count - 1);
  default: return entity->owner;
  }
}

static bool is_block(const struct debug_entity *entity) {
  return debug_is(entity, DEBUG_OPENCL(DebugLexicalBlockDiscriminator)) ||
         (debug_is(entity, DEBUG_OPENCL(DebugLexicalBlock)) && !debug_is_namespace(entity));
}

static struct debug_entity *trace(const struct debug_reader *reader, struct debug_entity *entity,
                                  unsigned depth) {
  if (debug_is(entity, DEBUG_OPENCL(DebugFunction)))
    return entity;
  const bool is_call = debug_is(entity, DEBUG_OPENCL(DebugInlinedAt));
  if (!is_call && !is_block(entity))
    return NULL;
  if (entity->is_traced || depth > DEBUG_CHAIN_LIMIT)
    return entity->function;
  entity->is_traced = true;

  const unsigned scope_index = is_call && debug_call_has_column(reader, entity) ? 2 : 1;
  struct debug_entity *scope =
      is_call ? debug_entity_at(reader, entity, scope_index) : debug_parent(reader, entity);
  struct debug_entity *outer = is_call ? debug_entity_at(reader, entity, scope_index + 1) : NULL;
  struct debug_entity *function =
      debug_is(scope, DEBUG_OPENCL(DebugInlinedAt)) ? NULL : trace(reader, scope, depth + 1);
  if (function && debug_is(outer, DEBUG_OPENCL(DebugInlinedAt)))
    function = trace(reader, outer, depth + 1);
  return entity->function = function;
}

struct debug_entity *debug_function_around(const struct debug_reader *reader,
                                           struct debug_entity *scope) {
  return debug_is(scope, DEBUG_OPENCL(DebugInlinedAt)) ? NULL : trace(reader, scope, 0);
}

struct debug_entity *debug_function_inlined_into(const struct debug_reader *reader,
                                                 struct debug_entity *call) {
  return debug_is(call, DEBUG_OPENCL(DebugInlinedAt)) ? trace(reader, call, 0) : NULL;
}

struct debug_entity *debug_unit_around(const struct debug_reader *reader,
                                       struct debug_entity *entity) {
  for (unsigned step = 0; entity && step < DEBUG_CHAIN_LIMIT; step++) {
    if (debug_is(entity, DEBUG_OPENCL(DebugCompilationUnit)))
      return entity;
    entity = debug_parent(reader, entity);
  }
  return reader->first_unit;
}

bool debug_call_has_column(const struct debug_reader *reader, const struct debug_entity *call) {
  return call->set == SPIRV_SET_DEBUG_SHADER_200 && !debug_entity_at(reader, call, 1);
}
