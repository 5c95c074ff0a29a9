#include "spirv/validate/repairs.h"

#include "base/vector.h"
#include "spirv/initializers.h"
#include "spirv/validate/view.h"

#include <string.h>

enum { VERSION_WORD = 1, LONGEST_INSTRUCTION = 0xffff };

static const SpvCapability kernel_capabilities[] = {
    SpvCapabilityAddresses,
    SpvCapabilityLinkage,
    SpvCapabilityVector16,
    SpvCapabilityFloat16Buffer,
    SpvCapabilityFloat16,
    SpvCapabilityFloat64,
    SpvCapabilityInt8,
    SpvCapabilityInt16,
    SpvCapabilityInt64,
    SpvCapabilityInt64Atomics,
    SpvCapabilityImageBasic,
    SpvCapabilityImageReadWrite,
    SpvCapabilityImageMipmap,
    SpvCapabilitySampled1D,
    SpvCapabilityImage1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilityImageBuffer,
    SpvCapabilityLiteralSampler,
    SpvCapabilityPipes,
    SpvCapabilityGroups,
    SpvCapabilityDeviceEnqueue,
    SpvCapabilityGenericPointer,
    SpvCapabilitySubgroupDispatch,
    SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformArithmetic,
    SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle,
    SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformClustered,
};

static void append_word(struct text *binary, uint32_t word) {
  text_append(binary, &word, sizeof word);
}

static void append_capability(struct text *binary, uint32_t capability) {
  append_word(binary, 2U << SpvWordCountShift | SpvOpCapability);
  append_word(binary, capability);
}

static void append_extension(struct text *binary, const char *name) {
  const uint32_t words = spirv_string_words(name), padding = 0;
  append_word(binary, (1 + words) << SpvWordCountShift | SpvOpExtension);
  text_append_string(binary, name);
  text_append(binary, &padding, words * sizeof padding - strlen(name));
}

static void append_extensions_of(struct text *binary, uint32_t capability) {
  const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_CAPABILITY, capability);
  for (unsigned index = 0; entry && index < entry->extension_count; index++)
    append_extension(binary, entry->extensions[index]);
}

void spirv_repair_header(const struct spirv_module *module, struct text *binary) {
  // 1.6 is not chosen freely, since it forbids some things that 1.5 allows.
  uint32_t header[SPIRV_HEADER_WORDS];
  memcpy(header, module->words, sizeof header);
  if (module->version < SPIRV_VERSION(1, 5))
    header[VERSION_WORD] = SPIRV_VERSION(1, 5);
  text_append(binary, header, sizeof header);

  for (size_t index = 0; index < COUNT_OF(kernel_capabilities); index++)
    append_capability(binary, kernel_capabilities[index]);
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (instruction.opcode == SpvOpCapability &&
        !spirv_is_hidden_from_validator(module, instruction))
      append_capability(binary, instruction.operands[0]);

  append_extension(binary, "SPV_VALIDATOR_ignore_type_decl_unique");
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    if (instruction.opcode == SpvOpCapability)
      append_extensions_of(binary, instruction.operands[0]);
    if (instruction.opcode == SpvOpExtension)
      append_extension(binary, spirv_string_at(instruction.operands));
  }
}

// Lowering reads each of these where it applies, and so one in another place does nothing.
static bool may_be_misplaced(uint32_t decoration) {
  switch (decoration) {
  case SpvDecorationAlignment:
  case SpvDecorationMaxByteOffset:
  case SpvDecorationRestrict:
  case SpvDecorationAliased:
  case SpvDecorationVolatile:
  case SpvDecorationConstant:
  case SpvDecorationFuncParamAttr:
  case SpvDecorationFPFastMathMode:
  case SpvDecorationNoContraction:
  case SpvDecorationNoSignedWrap:
  case SpvDecorationNoUnsignedWrap:
  case SpvDecorationUserSemantic: return true;
  default: return false;
  }
}

// With two rounding modes for one instruction, its result depends on which is taken.
static bool rounds_in_two_ways(const struct spirv_module *module, spirv_id id) {
  const struct spirv_decoration *one = spirv_decoration(module, id, SpvDecorationFPRoundingMode);
  const struct spirv_decorations all = spirv_decorations(module, id);
  for (size_t index = 0; one && index < all.count; index++)
    if (all.items[index].kind == one->kind && all.items[index].operands[0] != one->operands[0])
      return true;
  return false;
}

// Once it is left out, a module whose code uses it is still refused.
static bool is_misplaced_list(const struct spirv_module *module, spirv_id id) {
  const struct spirv_instruction variable = spirv_definition(module, id);
  return spirv_is_function_list(module, variable) && variable.offset < module->globals.end &&
         variable.operands[0] == SpvStorageClassFunction;
}

bool spirv_repair_drops(const struct spirv_module *module, struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpCapability: // the header has these two
  case SpvOpExtension:
  case SpvOpName:
  case SpvOpMemberName:
  case SpvOpModuleProcessed:
  case SpvOpLine:
  case SpvOpNoLine:
  case SpvOpLifetimeStart:
  case SpvOpLifetimeStop:
  case SpvOpLoopMerge:
  case SpvOpSelectionMerge: return true;
  case SpvOpVariable: return is_misplaced_list(module, instruction.result);
  case SpvOpDecorate:
  case SpvOpDecorateString:
    if (instruction.operands[1] == SpvDecorationFPRoundingMode)
      return !rounds_in_two_ways(module, instruction.operands[0]);
    return may_be_misplaced(instruction.operands[1]) ||
           is_misplaced_list(module, instruction.operands[0]);
  default: return false;
  }
}

// Its interface becomes every variable of the slice.
static void append_entry_point(const struct spirv_slice *slice,
                               struct spirv_instruction entry_point, struct text *binary) {
  enum { NAME = 2 };
  const size_t start = binary->size;
  uint32_t count = 1 + NAME + spirv_string_words(spirv_string_at(entry_point.operands + NAME));
  text_append(binary, slice->module->words + entry_point.offset, count * sizeof(uint32_t));
  SPIRV_FOR_EACH (instruction, slice->module, slice->module->globals) {
    const bool is_variable =
        instruction.opcode == SpvOpVariable || instruction.opcode == SpvOpUntypedVariableKHR;
    if (is_variable && !is_misplaced_list(slice->module, instruction.result) &&
        spirv_slice_holds(slice, instruction) && count < LONGEST_INSTRUCTION) {
      append_word(binary, instruction.result);
      count++;
    }
  }
  if (!binary->failed)
    *(uint32_t *)(binary->data + start) = count << SpvWordCountShift | SpvOpEntryPoint;
}

// Returns the words of the copy, or NULL if there is no memory for it.
static uint32_t *append_copy(const struct spirv_module *module,
                             struct spirv_instruction instruction, struct text *binary) {
  const uint32_t count = instruction.end - instruction.offset;
  text_append(binary, module->words + instruction.offset, count * sizeof(uint32_t));
  return binary->failed ? NULL : (uint32_t *)(binary->data + binary->size) - count;
}

static void append_as(const struct spirv_module *module, struct spirv_instruction instruction,
                      SpvOp opcode, struct text *binary) {
  uint32_t *words = append_copy(module, instruction, binary);
  if (words)
    words[0] = (words[0] & ~SpvOpCodeMask) | opcode;
}

static bool point_to_one_space(const struct spirv_module *module, spirv_id left, spirv_id right) {
  const struct spirv_instruction a = spirv_definition(module, left),
                                 b = spirv_definition(module, right);
  return a.opcode == SpvOpTypePointer && b.opcode == SpvOpTypePointer &&
         a.operands[0] == b.operands[0];
}

// Whether all that is wrong with an array or a struct is that some of its pointers are variables
// themselves, or point to another type.
static bool has_only_loose_pointers(const struct spirv_module *module,
                                    struct spirv_instruction composite) {
  const struct spirv_instruction type = spirv_definition(module, composite.type);
  const bool is_array = type.opcode == SpvOpTypeArray;
  uint64_t length = type.opcode == SpvOpTypeStruct ? type.operand_count : 0;
  if ((is_array && !spirv_integer_constant(module, type.operands[1], &length)) ||
      length != composite.operand_count)
    return false;
  bool has_loose_pointer = false;
  for (uint32_t index = 0; index < composite.operand_count; index++) {
    const struct spirv_instruction part = spirv_definition(module, composite.operands[index]);
    const spirv_id wanted = type.operands[is_array ? 0 : index];
    if (part.offset >= composite.offset || !part.type ||
        (part.type != wanted && !point_to_one_space(module, part.type, wanted)))
      return false;
    has_loose_pointer |= part.type != wanted || part.opcode == SpvOpVariable;
  }
  return has_loose_pointer;
}

// llvm-spirv puts variables and specialization constants in an OpConstantComposite. LLVM's
// back end does not cast them to the type of their place.
static void append_composite(const struct spirv_module *module, struct spirv_instruction composite,
                             struct text *binary) {
  if (has_only_loose_pointers(module, composite)) {
    const uint32_t stand_in[] = {3U << SpvWordCountShift | SpvOpConstantNull, composite.type,
                                 composite.result};
    text_append(binary, stand_in, sizeof stand_in);
    return;
  }
  append_as(module, composite, SpvOpSpecConstantComposite, binary);
}

// LLVM's back end gives a copy without a stride a 32-bit 1. The count stands in for it.
static void append_async_copy(const struct spirv_module *module, struct spirv_instruction copy,
                              struct text *binary) {
  enum { FIRST_OPERAND = 3, COUNT = 3, STRIDE = 4 };
  const struct spirv_instruction stride = spirv_definition(module, copy.operands[STRIDE]);
  uint32_t *words = append_copy(module, copy, binary);
  if (words && stride.opcode == SpvOpConstant &&
      spirv_opcode_of(module, stride.type) == SpvOpTypeInt)
    words[FIRST_OPERAND + STRIDE] = copy.operands[COUNT];
}

bool spirv_repair_rewrite(const struct spirv_slice *slice, struct spirv_instruction instruction,
                          struct text *binary) {
  switch (instruction.opcode) {
  case SpvOpEntryPoint: append_entry_point(slice, instruction, binary); return true;
  case SpvOpConstantComposite:
  case SpvOpSpecConstantComposite:
    append_composite(slice->module, instruction, binary);
    return true;
  case SpvOpAtomicCompareExchangeWeak: // gone since 1.4; it always meant the same as this
    append_as(slice->module, instruction, SpvOpAtomicCompareExchange, binary);
    return true;
  case SpvOpGroupAsyncCopy: append_async_copy(slice->module, instruction, binary); return true;
  default: return false;
  }
}
