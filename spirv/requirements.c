// Works out the capabilities, extensions and version that a built module needs.
#include "spirv/building.h"
#include "spirv/operands.h"

#include <string.h>

// The entries of the grammar that the module uses, each once.
struct requirement_survey {
  struct spirv_builder *builder;
  VECTOR(const struct spirv_entry *) entries;
  struct map is_listed;
  bool has_opcode[SPIRV_OPCODE_LIMIT];
};

bool spirv_allows_extension(const struct spirv_builder *builder, const char *name) {
  const struct spirv_target *target = &builder->target;
  return !target->allows_extension || target->allows_extension(target->context, name);
}

bool spirv_allows_version(const struct spirv_builder *builder, uint32_t version) {
  return version <= builder->target.max_version;
}

void spirv_require_version(struct spirv_builder *builder, uint32_t version) {
  if (!spirv_allows_version(builder, version))
    arena_fail(builder->arena, "the module needs SPIR-V 1.%u, but 1.%u is the highest allowed",
               SPIRV_VERSION_MINOR(version), SPIRV_VERSION_MINOR(builder->target.max_version));
  if (version > builder->version)
    builder->version = version;
}

static bool has_extension(const struct spirv_builder *builder, const char *name) {
  VECTOR_FOR_EACH (extension, &builder->extensions)
    if (strcmp(*extension, name) == 0)
      return true;
  return false;
}

// The first two lines are llvm-spirv's, which scripts look for.
static _Noreturn void refuse_extension(struct spirv_builder *builder, const char *extension,
                                       const char *user) {
  arena_fail(builder->arena,
             "RequiresExtension: Feature requires the following SPIR-V extension:\n%s\n"
             "%s needs it; allow it with --spirv-ext=+%s",
             extension, user, extension);
}

void spirv_require_extension(struct spirv_builder *builder, const char *name) {
  if (has_extension(builder, name))
    return;
  if (!spirv_allows_extension(builder, name))
    refuse_extension(builder, name, "the module");
  VECTOR_PUSH(builder->arena, &builder->extensions, arena_string(builder->arena, name));
}

static bool has_capability(const struct spirv_builder *builder, uint32_t capability) {
  VECTOR_FOR_EACH (declared, &builder->capabilities)
    if (*declared == capability)
      return true;
  return false;
}

void spirv_require_capability(struct spirv_builder *builder, SpvCapability capability) {
  if (has_capability(builder, capability))
    return;
  const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_CAPABILITY, capability);
  if (!entry)
    arena_fail(
        builder->arena,
        "the module needs capability %u, which is newer than the SPIRV-Headers of this build",
        capability);
  VECTOR_PUSH(builder->arena, &builder->capabilities, capability);
  for (unsigned index = 0; index < entry->capability_count; index++)
    spirv_require_capability(builder, entry->capabilities[index]);
}

// What the specification asks of types and operands, beyond the grammar.

static void require_for_integer(struct spirv_builder *builder, uint32_t bits) {
  switch (bits) {
  case 8: spirv_require_capability(builder, SpvCapabilityInt8); break;
  case 16: spirv_require_capability(builder, SpvCapabilityInt16); break;
  case 32: break;
  case 64: spirv_require_capability(builder, SpvCapabilityInt64); break;
  default:
    if (bits != 4 || !has_capability(builder, SpvCapabilityInt4TypeINTEL))
      spirv_require_capability(builder, SpvCapabilityArbitraryPrecisionIntegersINTEL);
  }
}

static bool is_bfloat(struct spirv_instruction type) {
  return type.opcode == SpvOpTypeFloat && type.operand_count > 1 &&
         type.operands[1] == SpvFPEncodingBFloat16KHR;
}

static void require_for_float(struct spirv_builder *builder, struct spirv_instruction type) {
  if (type.operand_count > 1) // the grammar has each encoding's capability
    return;
  if (type.operands[0] != 32)
    spirv_require_capability(builder, type.operands[0] == 16 ? SpvCapabilityFloat16Buffer
                                                             : SpvCapabilityFloat64);
}

static void require_for_matrix(struct spirv_builder *builder, struct spirv_instruction component) {
  if (is_bfloat(component))
    spirv_require_capability(builder, SpvCapabilityBFloat16CooperativeMatrixKHR);
  else if (component.opcode == SpvOpTypeFloat && component.operands[0] == 8)
    spirv_require_capability(builder, SpvCapabilityFloat8CooperativeMatrixEXT);
  else if (component.opcode == SpvOpTypeInt && component.operands[0] == 4 &&
           has_capability(builder, SpvCapabilityInt4TypeINTEL))
    spirv_require_capability(builder, SpvCapabilityInt4CooperativeMatrixINTEL);
}

static void require_for_vector(struct spirv_builder *builder, struct spirv_instruction vector) {
  const SpvOp component = spirv_built_definition(builder, vector.operands[0]).opcode;
  const uint32_t count = vector.operands[1];
  if (component == SpvOpTypePointer || component == SpvOpTypeUntypedPointerKHR)
    spirv_require_capability(builder, SpvCapabilityMaskedGatherScatterINTEL);
  if (count == 8 || count == 16)
    spirv_require_capability(builder, SpvCapabilityVector16);
  else if ((count < 2 || count > 4) && !has_capability(builder, SpvCapabilityLongVectorEXT))
    spirv_require_capability(builder, SpvCapabilityVectorAnyINTEL);
}

static void require_for_image(struct spirv_builder *builder, struct spirv_instruction image) {
  enum { MULTISAMPLED = 4, ACCESS = 7 };
  spirv_require_capability(builder, SpvCapabilityImageBasic);
  if (spirv_operand_or(image, ACCESS, 0) == SpvAccessQualifierReadWrite)
    spirv_require_capability(builder, SpvCapabilityImageReadWrite);
  if (image.operands[MULTISAMPLED])
    spirv_require_capability(builder, SpvCapabilityImageMipmap);
}

// The grammar lists one capability for each width, from the narrowest.
static void require_for_float_atomic(struct spirv_builder *builder,
                                     struct spirv_instruction atomic) {
  const uint32_t bits = spirv_built_definition(builder, atomic.type).operands[0];
  if (bits == 16 || bits == 32 || bits == 64)
    spirv_require_capability(builder, spirv_opcode_entry(atomic.opcode)->capabilities[bits / 32]);
}

static void require_for_atomic(struct spirv_builder *builder, struct spirv_instruction atomic) {
  enum { STORED = 3 };
  const struct spirv_instruction type = spirv_built_definition(
      builder, atomic.type ? atomic.type : spirv_built_type_of(builder, atomic.operands[STORED]));
  if (type.opcode == SpvOpTypeInt && type.operands[0] == 64)
    spirv_require_capability(builder, SpvCapabilityInt64Atomics);
}

static void require_for_import(struct spirv_builder *builder, const char *name) {
  static const char extension[] = "SPV_KHR_non_semantic_info";
  if (!spirv_set_is_non_semantic(spirv_set_named(name)))
    return;
  if (spirv_allows_version(builder, SPIRV_VERSION(1, 6)) &&
      !spirv_allows_extension(builder, extension))
    spirv_require_version(builder, SPIRV_VERSION(1, 6));
  else
    spirv_require_extension(builder, extension);
}

static void require_by_rule(struct spirv_builder *builder, struct spirv_instruction instruction) {
  const uint32_t *operands = instruction.operands;
  switch (instruction.opcode) {
  case SpvOpExtInstImport: require_for_import(builder, spirv_string_at(operands)); break;
  case SpvOpTypeInt: require_for_integer(builder, operands[0]); break;
  case SpvOpTypeFloat: require_for_float(builder, instruction); break;
  case SpvOpTypeVector: require_for_vector(builder, instruction); break;
  case SpvOpTypeCooperativeMatrixKHR:
    require_for_matrix(builder, spirv_built_definition(builder, operands[0]));
    break;
  case SpvOpDot:
    if (is_bfloat(spirv_built_definition(builder, instruction.type)))
      spirv_require_capability(builder, SpvCapabilityBFloat16DotProductKHR);
    break;
  case SpvOpTypeImage: require_for_image(builder, instruction); break;
  case SpvOpAtomicFAddEXT:
  case SpvOpAtomicFMinEXT:
  case SpvOpAtomicFMaxEXT: require_for_float_atomic(builder, instruction); break;
  default:
    if (instruction.opcode >= SpvOpAtomicLoad && instruction.opcode <= SpvOpAtomicXor)
      require_for_atomic(builder, instruction);
  }
}

// What the grammar asks.

static void list_entry(struct requirement_survey *survey, const struct spirv_entry *entry) {
  if (!entry)
    return;
  uint64_t *is_listed = map_slot(survey->builder->arena, &survey->is_listed, (uintptr_t)entry);
  if (!*is_listed)
    VECTOR_PUSH(survey->builder->arena, &survey->entries, entry);
  *is_listed = true;
}

static void check_defined(const struct spirv_builder *builder, SpvOp user, spirv_id id) {
  if (id >= builder->ids.count || !builder->ids.items[id].definition.offset)
    arena_fail(builder->arena, "internal error: %s uses %%%u, which is never defined",
               spirv_opcode_name(user), id);
}

static void survey_operand(void *context, struct spirv_instruction instruction,
                           struct spirv_operand operand) {
  struct requirement_survey *survey = context;
  const uint32_t value = instruction.operands[operand.index];
  const enum spirv_category category = spirv_kind_tables[operand.kind].category;
  if (category == SPIRV_CATEGORY_ID) {
    check_defined(survey->builder, instruction.opcode, value);
  } else if (instruction.opcode == SpvOpExtInst) {
    return; // debug information names languages and storage classes without using them
  } else if (category == SPIRV_CATEGORY_VALUE_ENUM) {
    list_entry(survey, spirv_enumerant(operand.kind, value));
  } else if (category == SPIRV_CATEGORY_BIT_ENUM) {
    for (uint32_t bits = value; bits; bits &= bits - 1)
      list_entry(survey, spirv_enumerant(operand.kind, bits & -bits));
  } else if (operand.kind == SPIRV_KIND_LITERAL_SPEC_CONSTANT_OP_INTEGER) {
    list_entry(survey, spirv_opcode_entry(value));
  }
}

static enum spirv_set set_of(const struct spirv_builder *builder, spirv_id import) {
  return spirv_set_named(spirv_string_at(spirv_built_definition(builder, import).operands));
}

static void survey_instruction(struct requirement_survey *survey,
                               struct spirv_instruction instruction) {
  struct spirv_builder *builder = survey->builder;
  const spirv_id first = spirv_operand_or(instruction, 0, 0);
  struct spirv_walk walk = {.visit = survey_operand, .context = survey};
  if (instruction.opcode == SpvOpExtInst)
    walk.set = set_of(builder, first);
  if (instruction.opcode == SpvOpSwitch)
    walk.selector_bits =
        spirv_built_definition(builder, spirv_built_type_of(builder, first)).operands[0];
  const char *problem = spirv_walk_operands(instruction, &walk);
  if (problem)
    arena_fail(builder->arena, "internal error: %s: %s", spirv_opcode_name(instruction.opcode),
               problem);
  const struct spirv_entry *entry = spirv_opcode_entry(instruction.opcode);
  if (entry->has_type)
    check_defined(builder, instruction.opcode, instruction.type);
  if (!survey->has_opcode[instruction.opcode])
    list_entry(survey, entry);
  survey->has_opcode[instruction.opcode] = true;
  require_by_rule(builder, instruction);
}

static const char *allowed_extension(const struct spirv_builder *builder,
                                     const struct spirv_entry *entry) {
  for (unsigned index = 0; index < entry->extension_count; index++)
    if (spirv_allows_extension(builder, entry->extensions[index]))
      return entry->extensions[index];
  return NULL;
}

// Lower is better.
static unsigned cost_of(const struct spirv_builder *builder, uint32_t capability) {
  const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_CAPABILITY, capability);
  if (has_capability(builder, capability))
    return 0;
  if (spirv_implies_shader(capability))
    return 4;
  if (spirv_allows_version(builder, entry->version))
    return 1;
  return allowed_extension(builder, entry) ? 2 : 3;
}

static void choose_capability(struct spirv_builder *builder, const struct spirv_entry *entry) {
  uint32_t best = entry->capabilities[0];
  for (unsigned index = 1; index < entry->capability_count; index++)
    if (cost_of(builder, entry->capabilities[index]) < cost_of(builder, best))
      best = entry->capabilities[index];
  spirv_require_capability(builder, best);
}

static void make_available(struct spirv_builder *builder, const struct spirv_entry *entry) {
  for (unsigned index = 0; index < entry->extension_count; index++)
    if (has_extension(builder, entry->extensions[index]))
      return;
  const char *extension = allowed_extension(builder, entry);
  if (spirv_allows_version(builder, entry->version))
    spirv_require_version(builder, entry->version);
  else if (extension)
    spirv_require_extension(builder, extension);
  else if (entry->extension_count)
    refuse_extension(builder, entry->extensions[0], entry->name);
  else if (entry->version != SPIRV_VERSION_NEVER) // otherwise its capability has the extension
    arena_fail(builder->arena, "%s needs SPIR-V 1.%u, but 1.%u is the highest allowed", entry->name,
               SPIRV_VERSION_MINOR(entry->version),
               SPIRV_VERSION_MINOR(builder->target.max_version));
}

void spirv_derive_requirements(struct spirv_builder *builder) {
  struct requirement_survey survey = {builder};
  for (size_t section = 0; section < SPIRV_SECTION_CODE; section++) {
    const spirv_words *list = &builder->sections[section];
    SPIRV_FOR_EACH_BUILT (offset, list)
      survey_instruction(&survey, spirv_decode(list->items, offset));
  }
  // Those with no choice go first, since they may settle the others' choices.
  VECTOR_FOR_EACH (entry, &survey.entries)
    if ((*entry)->capability_count == 1)
      choose_capability(builder, *entry);
  VECTOR_FOR_EACH (entry, &survey.entries)
    if ((*entry)->capability_count > 1)
      choose_capability(builder, *entry);
  VECTOR_FOR_EACH (capability, &builder->capabilities)
    list_entry(&survey, spirv_enumerant(SPIRV_KIND_CAPABILITY, *capability));
  VECTOR_FOR_EACH (entry, &survey.entries)
    make_available(builder, *entry);
}
