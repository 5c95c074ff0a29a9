// Checks that types and constants are well founded, and lays the types out by OpenCL's rules.
#include "spirv/index.h"
#include "spirv/operands.h"

enum { INTEGER_BITS_LIMIT = 1 << 16, COMPONENT_LIMIT = 1 << 16, ALIGNMENT_LIMIT = 1 << 30 };

#define SIZE_LIMIT ((uint64_t)1 << 62)

static const struct spirv_facts *facts_of(const struct spirv_module *module, spirv_id id) {
  static const struct spirv_facts none;
  const SpvOp opcode = spirv_opcode_of(module, id);
  const uint32_t detail = spirv_record(module, id).detail;
  return detail && (spirv_is_type(opcode) || spirv_is_constant(opcode))
             ? &module->index->facts.items[detail - 1]
             : &none;
}

struct spirv_layout spirv_layout_of(const struct spirv_module *module, spirv_id type) {
  // A struct may hold a pointer that is defined after it.
  if (spirv_opcode_of(module, type) == SpvOpTypePointer)
    return (struct spirv_layout){module->address_bits / 8, module->address_bits / 8};
  return facts_of(module, type)->layout;
}

uint64_t spirv_member_offset(const struct spirv_module *module, spirv_id type, uint32_t member) {
  const struct spirv_facts *facts = facts_of(module, type);
  return member < facts->member_count ? facts->member_offsets[member] : 0;
}

bool spirv_integer_constant(const struct spirv_module *module, spirv_id id, uint64_t *value) {
  const struct spirv_facts *facts = facts_of(module, id);
  if (facts->has_value)
    *value = facts->value;
  return facts->has_value;
}

static bool is_vector(SpvOp opcode) {
  return opcode == SpvOpTypeVector || opcode == SpvOpTypeVectorIdEXT;
}

spirv_id spirv_scalar_type(const struct spirv_module *module, spirv_id type) {
  const struct spirv_instruction definition = spirv_definition(module, type);
  return is_vector(definition.opcode) ? definition.operands[0] : type;
}

uint32_t spirv_component_count(const struct spirv_module *module, spirv_id type) {
  const struct spirv_instruction definition = spirv_definition(module, type);
  if (definition.opcode != SpvOpTypeVectorIdEXT)
    return definition.opcode == SpvOpTypeVector ? definition.operands[1] : 1;
  uint64_t count = 0;
  spirv_integer_constant(module, definition.operands[1], &count);
  return count < UINT32_MAX ? count : UINT32_MAX;
}

uint32_t spirv_scalar_bits(const struct spirv_module *module, spirv_id type) {
  const struct spirv_instruction scalar = spirv_definition(module, spirv_scalar_type(module, type));
  switch (scalar.opcode) {
  case SpvOpTypeBool: return 1;
  case SpvOpTypeInt:
  case SpvOpTypeFloat: return scalar.operands[0];
  case SpvOpTypePointer:
  case SpvOpTypeUntypedPointerKHR: return module->address_bits;
  default: return 0;
  }
}

// Checks.

struct nesting {
  const struct spirv_module *module;
  unsigned depth;
};

static bool points_to_struct(const struct spirv_module *module, struct spirv_instruction type) {
  return type.opcode == SpvOpTypePointer &&
         spirv_opcode_of(module, type.operands[1]) == SpvOpTypeStruct;
}

static void check_part(struct nesting *nesting, struct spirv_instruction whole, spirv_id id) {
  const struct spirv_module *module = nesting->module;
  const struct spirv_instruction part = spirv_definition(module, id);
  // Every cycle passes through one of these.
  if (points_to_struct(module, whole) || points_to_struct(module, part) ||
      (whole.type && (part.opcode == SpvOpVariable || part.opcode == SpvOpUntypedVariableKHR ||
                      part.opcode == SpvOpFunction)))
    return;
  if (!spirv_is_type(part.opcode) && !spirv_is_constant(part.opcode) && part.opcode != SpvOpUndef &&
      part.opcode != SpvOpPoisonKHR)
    SPIRV_REFUSE(module, whole, "%%%u is neither a type nor a constant", id);
  if (part.offset >= whole.offset)
    SPIRV_REFUSE(module, whole, "%%%u is used before it is defined", id);
  const unsigned depth = facts_of(module, id)->depth + 1U;
  if (depth > SPIRV_NESTING_LIMIT)
    SPIRV_REFUSE(module, whole, "it is nested deeper than the limit of %d", SPIRV_NESTING_LIMIT);
  if (depth > nesting->depth)
    nesting->depth = depth;
}

static bool takes_type_at(struct spirv_instruction whole, uint32_t index) {
  switch (whole.opcode) {
  case SpvOpTypeArray:
  case SpvOpTypeVectorIdEXT:
  case SpvOpTypeCooperativeMatrixKHR:
  case SpvOpTypeCooperativeMatrixNV: return index == 0;
  case SpvOpSpecConstantOp: {
    const uint32_t operation = whole.operands[0];
    return index == 1 && (operation == SpvOpUntypedAccessChainKHR ||
                          operation == SpvOpUntypedInBoundsAccessChainKHR ||
                          operation == SpvOpUntypedPtrAccessChainKHR ||
                          operation == SpvOpUntypedInBoundsPtrAccessChainKHR ||
                          operation == SpvOpCooperativeMatrixLengthKHR);
  }
  default: return !whole.type && !spirv_is_constant(whole.opcode);
  }
}

static void visit_part(void *context, struct spirv_instruction whole,
                       struct spirv_operand operand) {
  const struct nesting *nesting = context;
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID)
    return;
  const spirv_id id = whole.operands[operand.index];
  const bool wants_type = takes_type_at(whole, operand.index);
  if (wants_type != spirv_is_type(spirv_opcode_of(nesting->module, id)))
    SPIRV_REFUSE(nesting->module, whole, "%%%u is not a %s", id, wants_type ? "type" : "constant");
  check_part(context, whole, id);
}

static void check_float(const struct spirv_module *module, struct spirv_instruction type) {
  const uint32_t bits = type.operands[0];
  if (type.operand_count == 1) {
    if (bits != 16 && bits != 32 && bits != 64)
      SPIRV_REFUSE(module, type, "a float cannot have %u bits", bits);
    return;
  }
  const uint32_t encoding = type.operands[1];
  const bool is_float8 =
      encoding == SpvFPEncodingFloat8E4M3EXT || encoding == SpvFPEncodingFloat8E5M2EXT;
  if (!is_float8 && encoding != SpvFPEncodingBFloat16KHR)
    SPIRV_REFUSE(module, type, "the floating-point encoding %u is not supported", encoding);
  if (bits != (is_float8 ? 8 : 16))
    SPIRV_REFUSE(module, type, "a float of this encoding cannot have %u bits", bits);
}

static void check_components(const struct spirv_module *module, struct spirv_instruction type,
                             uint32_t count) {
  if (!count || count > COMPONENT_LIMIT)
    SPIRV_REFUSE(module, type, "it cannot have %u components", count);
}

static void check_numbers(const struct spirv_module *module, struct spirv_instruction instruction) {
  const uint32_t *operands = instruction.operands;
  switch (instruction.opcode) {
  case SpvOpTypeInt:
    if (!operands[0] || operands[0] > INTEGER_BITS_LIMIT)
      SPIRV_REFUSE(module, instruction, "an integer cannot have %u bits", operands[0]);
    break;
  case SpvOpTypeFloat: check_float(module, instruction); break;
  case SpvOpTypeVector:
  case SpvOpTypeVectorIdEXT:
  case SpvOpTypeCooperativeMatrixKHR:
    if (is_vector(spirv_opcode_of(module, operands[0])) || !spirv_scalar_bits(module, operands[0]))
      SPIRV_REFUSE(module, instruction, "its component type is not a scalar");
    check_components(module, instruction, spirv_component_count(module, instruction.result));
    break;
  case SpvOpTypeMatrix: check_components(module, instruction, operands[1]); break;
  case SpvOpConstant:
  case SpvOpSpecConstant: {
    const struct spirv_instruction type = spirv_definition(module, instruction.type);
    if (type.opcode != SpvOpTypeInt && type.opcode != SpvOpTypeFloat)
      SPIRV_REFUSE(module, instruction, "its type is neither an integer nor a float");
    if (instruction.operand_count < spirv_words_for_bits(type.operands[0]))
      SPIRV_REFUSE(module, instruction, "it has too few words for %u bits", type.operands[0]);
    break;
  }
  default: break;
  }
}

// Layout.

static uint64_t align_up(uint64_t offset, uint32_t alignment) {
  return (offset + alignment - 1) & ~(uint64_t)(alignment - 1);
}

static struct spirv_layout naturally_aligned(uint64_t bytes) {
  uint64_t size = 1;
  while (size < bytes)
    size *= 2;
  return (struct spirv_layout){size, size < ALIGNMENT_LIMIT ? size : ALIGNMENT_LIMIT};
}

static struct spirv_layout repeated(struct spirv_layout element, uint64_t count) {
  if (__builtin_mul_overflow(element.size, count, &element.size) || element.size > SIZE_LIMIT)
    return (struct spirv_layout){0};
  return element;
}

static void lay_out_struct(const struct spirv_module *module, struct spirv_instruction type,
                           struct spirv_facts *facts) {
  const bool is_packed = spirv_decoration(module, type.result, SpvDecorationCPacked);
  struct spirv_layout whole = {0, 1};
  VECTOR(uint64_t) offsets = {0};
  do {
    VECTOR_RESERVE(module->index->arena, &offsets, offsets.count + type.operand_count);
    for (uint32_t index = 0; index < type.operand_count; index++) {
      const struct spirv_layout member = spirv_layout_of(module, type.operands[index]);
      if (!member.alignment || whole.size + member.size > SIZE_LIMIT)
        return;
      const uint32_t alignment = is_packed ? 1 : member.alignment;
      const uint64_t offset = align_up(whole.size, alignment);
      offsets.items[offsets.count++] = offset;
      whole.size = offset + member.size;
      if (alignment > whole.alignment)
        whole.alignment = alignment;
    }
    type = spirv_at(module, type.end);
  } while (type.opcode == SpvOpTypeStructContinuedINTEL);
  facts->layout = (struct spirv_layout){align_up(whole.size, whole.alignment), whole.alignment};
  facts->member_offsets = offsets.items;
  facts->member_count = offsets.count;
}

static struct spirv_layout layout_of_vector(const struct spirv_module *module,
                                            struct spirv_instruction type) {
  const uint64_t count = spirv_component_count(module, type.result);
  // SPV_INTEL_int4 keeps two components in a byte.
  if (spirv_scalar_bits(module, type.result) == 4 &&
      spirv_has_capability(module, SpvCapabilityInt4TypeINTEL))
    return naturally_aligned((count + 1) / 2);
  return naturally_aligned(spirv_layout_of(module, type.operands[0]).size * count);
}

static struct spirv_layout layout_of_type(const struct spirv_module *module,
                                          struct spirv_instruction type) {
  const uint32_t *operands = type.operands;
  uint64_t length;
  switch (type.opcode) {
  case SpvOpTypeVoid:
  case SpvOpTypeFunction:
  case SpvOpTypeOpaque:
  case SpvOpTypeRuntimeArray: return (struct spirv_layout){0};
  case SpvOpTypeBool: return naturally_aligned(1);
  case SpvOpTypeInt:
  case SpvOpTypeFloat: return naturally_aligned((operands[0] + 7) / 8);
  case SpvOpTypeVector:
  case SpvOpTypeVectorIdEXT: return layout_of_vector(module, type);
  case SpvOpTypeMatrix: return repeated(spirv_layout_of(module, operands[0]), operands[1]);
  case SpvOpTypeArray:
    return spirv_integer_constant(module, operands[1], &length)
               ? repeated(spirv_layout_of(module, operands[0]), length)
               : (struct spirv_layout){0};
  default: return naturally_aligned(module->address_bits / 8);
  }
}

static void index_declaration(struct spirv_module *module, struct spirv_instruction instruction) {
  struct nesting nesting = {module};
  if (instruction.type)
    check_part(&nesting, instruction, instruction.type);
  spirv_visit_operands(module, instruction, visit_part, &nesting);
  check_numbers(module, instruction);
  if (!instruction.result)
    return;

  struct spirv_facts facts = {.depth = nesting.depth};
  if (instruction.type)
    facts.has_value = spirv_fold_constant(module, instruction, &facts.value);
  else if (instruction.opcode == SpvOpTypeStruct)
    lay_out_struct(module, instruction, &facts);
  else
    facts.layout = layout_of_type(module, instruction);
  VECTOR_PUSH(module->index->arena, &module->index->facts, facts);
  module->index->ids[instruction.result].detail = module->index->facts.count;
}

void spirv_index_types(struct spirv_module *module) {
  SPIRV_FOR_EACH (instruction, module, module->declarations)
    if ((spirv_is_type(instruction.opcode) || spirv_is_constant(instruction.opcode)) &&
        instruction.opcode != SpvOpTypeForwardPointer)
      index_declaration(module, instruction);
}
