#include "spirv/module.h"

#include "spirv/index.h"
#include "spirv/operands.h"

void spirv_module_destroy(struct spirv_module *module) {
  if (!module)
    return;
  text_free(&module->index->storage);
  arena_destroy(module->index->arena);
}

struct spirv_instruction spirv_at(const struct spirv_module *module, uint32_t offset) {
  return offset && offset < module->all.end ? spirv_decode(module->words, offset)
                                            : spirv_absent_instruction();
}

struct spirv_instruction spirv_definition(const struct spirv_module *module, spirv_id id) {
  return spirv_at(module, spirv_record(module, id).definition);
}

SpvOp spirv_opcode_of(const struct spirv_module *module, spirv_id id) {
  const uint32_t offset = spirv_record(module, id).definition;
  return offset ? module->words[offset] & SpvOpCodeMask : SpvOpNop;
}

spirv_id spirv_type_of(const struct spirv_module *module, spirv_id id) {
  return spirv_definition(module, id).type;
}

const char *spirv_name(const struct spirv_module *module, spirv_id id) {
  const uint32_t offset = spirv_record(module, id).name;
  return offset ? spirv_string_at(module->words + offset) : NULL;
}

const char *spirv_string(const struct spirv_module *module, spirv_id id) {
  const struct spirv_instruction string = spirv_definition(module, id);
  return string.opcode == SpvOpString ? spirv_string_at(string.operands) : NULL;
}

// The index of the first annotation whose target is not below `target`.
static size_t lower_bound(const spirv_annotations *annotations, uint64_t target) {
  size_t low = 0, high = annotations->count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (annotations->items[middle].target < target)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

struct spirv_decorations spirv_annotations_of(const spirv_annotations *annotations,
                                              spirv_id target) {
  if (!annotations->count)
    return (struct spirv_decorations){0};
  const size_t first = lower_bound(annotations, target);
  return (struct spirv_decorations){annotations->items + first,
                                    lower_bound(annotations, (uint64_t)target + 1) - first};
}

static const struct spirv_decoration *find(struct spirv_decorations decorations, uint32_t member,
                                           uint32_t kind) {
  for (size_t index = 0; index < decorations.count; index++)
    if (decorations.items[index].kind == kind && decorations.items[index].member == member)
      return &decorations.items[index];
  return NULL;
}

struct spirv_decorations spirv_decorations(const struct spirv_module *module, spirv_id id) {
  if (!spirv_record(module, id).is_decorated)
    return (struct spirv_decorations){0};
  return spirv_annotations_of(&module->index->decorations, id);
}

struct spirv_decorations spirv_execution_modes(const struct spirv_module *module,
                                               spirv_id function) {
  return spirv_annotations_of(&module->index->execution_modes, function);
}

const struct spirv_decoration *spirv_decoration(const struct spirv_module *module, spirv_id id,
                                                SpvDecoration kind) {
  return spirv_member_decoration(module, id, SPIRV_NO_MEMBER, kind);
}

const struct spirv_decoration *spirv_member_decoration(const struct spirv_module *module,
                                                       spirv_id id, uint32_t member,
                                                       SpvDecoration kind) {
  return find(spirv_decorations(module, id), member, kind);
}

const struct spirv_decoration *spirv_execution_mode(const struct spirv_module *module,
                                                    spirv_id function, SpvExecutionMode kind) {
  return find(spirv_execution_modes(module, function), SPIRV_NO_MEMBER, kind);
}

const char *spirv_linkage(const struct spirv_module *module, spirv_id id, SpvLinkageType *type) {
  const struct spirv_decoration *linkage =
      spirv_decoration(module, id, SpvDecorationLinkageAttributes);
  if (!linkage)
    return NULL;
  const char *name = spirv_string_at(linkage->operands);
  if (type)
    *type = linkage->operands[spirv_string_words(name)];
  return name;
}

const struct spirv_function *spirv_function(const struct spirv_module *module, spirv_id id) {
  const uint32_t detail = spirv_record(module, id).detail;
  return detail && spirv_opcode_of(module, id) == SpvOpFunction ? &module->functions[detail - 1]
                                                                : NULL;
}

const struct spirv_entry_point *spirv_entry_point_of(const struct spirv_module *module,
                                                     spirv_id function) {
  const struct spirv_function *found = spirv_function(module, function);
  return found ? module->index->entry_point_of[found - module->functions] : NULL;
}

enum spirv_set spirv_set_of(const struct spirv_module *module, spirv_id import) {
  return spirv_opcode_of(module, import) == SpvOpExtInstImport ? spirv_record(module, import).detail
                                                               : SPIRV_SET_UNKNOWN;
}

bool spirv_has_capability(const struct spirv_module *module, SpvCapability capability) {
  return map_get(&module->index->capabilities, capability);
}
