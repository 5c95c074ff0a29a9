#include "interp/instruments/undefined/layout.h"

#include "interp/instruments/chains.h"
#include "spirv/debug.h"

#include <string.h>

enum { LARGEST_LAYOUT = 1 << 16, LARGEST_ENCLOSURE = 256, MOST_CHAINS = 8 };
#define SEVERAL_STRUCTS UINT64_MAX

static uint64_t size_of(const struct spirv_module *module, spirv_id type) {
  return spirv_layout_of(module, type).size;
}

static uint64_t member_key(spirv_id type, uint64_t index) {
  return (uint64_t)type << 32 | index;
}

static void find_used_members(struct lowering *lowering, struct layouts *layouts) {
  const struct spirv_module *module = lowering->module;
  layouts->knows_used_members = true;
  SPIRV_FOR_EACH (chain, module, module->all) {
    spirv_id type =
        chain_first_selector(chain) ? chain_pointee(module, chain.operands[CHAIN_BASE]) : 0;
    for (uint32_t i = chain_first_selector(chain); type && i < chain.operand_count; i++) {
      const struct chain_part part = chain_select(module, type, chain.operands[i]);
      if (spirv_opcode_of(module, type) == SpvOpTypeStruct)
        *map_slot(lowering->function->arena, &layouts->used_members, member_key(type, part.index)) =
            true;
      type = part.type;
    }
  }
}

static bool is_byte_array(const struct spirv_module *module, spirv_id type) {
  const struct spirv_instruction array = spirv_definition(module, type);
  return array.opcode == SpvOpTypeArray && size_of(module, array.operands[TYPE_ELEMENT]) == 1;
}

// Where alignment alone does not give it, clang spells padding as a member that nothing uses.
static bool is_spelled_padding(struct lowering *lowering, struct layouts *layouts,
                               struct spirv_instruction type, uint32_t member) {
  if (member == 0 || !is_byte_array(lowering->module, type.operands[member]))
    return false;
  if (!layouts->knows_used_members)
    find_used_members(lowering, layouts);
  return !map_get(&layouts->used_members, member_key(type.result, member));
}

static bool is_union(const struct spirv_module *module, spirv_id type) {
  const char *name = spirv_name(module, type);
  return name && text_skip(&name, "union.");
}

// `roles` starts as padding.
static void paint(struct lowering *lowering, struct layouts *layouts, spirv_id type,
                  uint8_t *roles) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_instruction definition = spirv_definition(module, type);
  const uint64_t size = size_of(module, type);
  if (size == 0)
    return;
  if (is_byte_array(module, type) || is_union(module, type)) {
    memset(roles, BYTE_SPARE, size);
  } else if (definition.opcode == SpvOpTypeStruct) {
    for (uint32_t i = 0; i < definition.operand_count; i++)
      if (!is_spelled_padding(lowering, layouts, definition, i))
        paint(lowering, layouts, definition.operands[i],
              roles + spirv_member_offset(module, type, i));
  } else if (definition.opcode == SpvOpTypeArray) {
    const uint64_t stride = size_of(module, definition.operands[TYPE_ELEMENT]);
    paint(lowering, layouts, definition.operands[TYPE_ELEMENT], roles);
    for (uint64_t start = stride; start < size; start += stride)
      memcpy(roles + start, roles, stride);
  } else {
    memset(roles, BYTE_DATA, spirv_component_count(module, type) == 3 ? size / 4 * 3 : size);
  }
}

static void find_debug_structs(struct lowering *lowering, struct layouts *layouts) {
  struct arena *arena = lowering->function->arena;
  layouts->source_types = (struct source_types){arena, lowering->module};
  SPIRV_FOR_EACH (instruction, lowering->module, lowering->module->declarations) {
    const struct spirv_debug type = spirv_debug_decode(lowering->module, instruction);
    const bool is_typedef = type.number == SPIRV_DEBUG(DebugTypedef);
    if (!is_typedef && type.number != SPIRV_DEBUG(DebugTypeComposite))
      continue;
    const char *name = spirv_debug_string(type, 0);
    uint64_t *id = bytes_map_slot(arena, is_typedef ? &layouts->typedefs : &layouts->debug_structs,
                                  name, strlen(name));
    *id = *id ? SEVERAL_STRUCTS : type.id;
  }
}

// Debug information has no link from a SPIR-V type, but clang calls that "struct.NAME".
static const struct source_type *source_type_for(struct lowering *lowering, struct layouts *layouts,
                                                 spirv_id type) {
  const char *name = spirv_name(lowering->module, type);
  if (!name || !(text_skip(&name, "struct.") || text_skip(&name, "class.")))
    return NULL;
  if (!layouts->source_types.module)
    find_debug_structs(lowering, layouts);
  name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
  uint64_t id = bytes_map_get(&layouts->debug_structs, name, strlen(name));
  if (!id) // a struct with no name of its own takes its typedef's
    id = bytes_map_get(&layouts->typedefs, name, strlen(name));
  if (!id || id == SEVERAL_STRUCTS)
    return NULL;
  const struct source_type *found = source_type_of(&layouts->source_types, (spirv_id)id);
  return found->kind == SOURCE_RECORD && found->size == size_of(lowering->module, type) ? found
                                                                                        : NULL;
}

const struct type_layout *layout_of(struct lowering *lowering, struct layouts *layouts,
                                    spirv_id type) {
  const struct spirv_module *module = lowering->module;
  struct arena *arena = lowering->function->arena;
  while (spirv_opcode_of(module, type) == SpvOpTypeArray && !is_byte_array(module, type))
    type = spirv_definition(module, type).operands[TYPE_ELEMENT];
  const uint64_t size = size_of(module, type);
  if (size == 0 || size > LARGEST_LAYOUT || is_byte_array(module, type))
    return NULL;
  struct type_layout *layout = (struct type_layout *)(uintptr_t)map_get(&layouts->by_type, type);
  if (layout)
    return layout;
  layout = arena_allocate(arena, 1, sizeof *layout + size);
  layout->size = size;
  memset(layout->roles, BYTE_PADDING, size);
  paint(lowering, layouts, type, layout->roles);
  layout->has_padding = memchr(layout->roles, BYTE_PADDING, size) != NULL;
  layout->is_struct = spirv_opcode_of(module, type) == SpvOpTypeStruct && !is_union(module, type);
  layout->source_type = layout->is_struct ? source_type_for(lowering, layouts, type) : NULL;
  *map_slot(arena, &layouts->by_type, type) = (uintptr_t)layout;
  return layout;
}

// Widens `part`, which is what an access chain points at, to the outermost value in which the chain
// fixes its offset. Returns whether that is the value at the chain's base pointer.
static bool widen_part(const struct spirv_module *module, struct spirv_instruction chain,
                       struct chain_part *part) {
  uint64_t offset = 0;
  bool reaches_base = chain_stays_at_base(module, chain);
  spirv_id type = part->type = chain_pointee(module, chain.operands[CHAIN_BASE]);
  for (uint32_t i = chain_first_selector(chain); i < chain.operand_count; i++) {
    const struct chain_part inner = chain_select(module, type, chain.operands[i]);
    type = inner.type;
    offset += inner.offset;
    if (!inner.is_fixed) {
      part->type = type;
      offset = 0;
      reaches_base = false;
    }
  }
  part->offset += offset;
  return reaches_base;
}

static void prefer_if_padded(struct lowering *lowering, struct layouts *layouts,
                             struct chain_part part, struct enclosure *enclosure) {
  const struct type_layout *layout = layout_of(lowering, layouts, part.type);
  if (layout && layout->has_padding && layout->size <= LARGEST_ENCLOSURE)
    *enclosure = (struct enclosure){layout, part.offset % layout->size};
}

struct enclosure layout_enclosure(struct lowering *lowering, struct layouts *layouts,
                                  spirv_id pointer) {
  struct enclosure enclosure = {0};
  struct chain_part part = {chain_pointee(lowering->module, pointer)};
  prefer_if_padded(lowering, layouts, part, &enclosure);
  for (int depth = 0; depth < MOST_CHAINS; depth++) {
    const struct spirv_instruction chain = spirv_definition(lowering->module, pointer);
    bool reaches_base = true;
    if (chain_first_selector(chain))
      reaches_base = widen_part(lowering->module, chain, &part);
    else if (chain.opcode == SpvOpBitcast) // as to a first member
      part.type = chain_pointee(lowering->module, chain.operands[CHAIN_BASE]);
    else
      break;
    prefer_if_padded(lowering, layouts, part, &enclosure);
    if (!reaches_base)
      break;
    pointer = chain.operands[CHAIN_BASE];
  }
  return enclosure;
}
