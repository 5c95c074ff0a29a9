#include "translator/to_spirv/target.h"

#include "spirv/grammar.h"
#include "translator/extensions/printed.h"

#include <string.h>

#define VECTOR_LAYOUT                                                                              \
  "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"

// spir, spir64, spirv, spirv32 or spirv64, the last three with a version such as v1.2.
static bool parse_triple(const char *cursor, struct target *target) {
  if (!text_skip(&cursor, "spir"))
    return false;
  const bool is_spirv = text_skip(&cursor, "v");
  target->address_bits =
      text_skip(&cursor, "64") || (is_spirv && !text_skip(&cursor, "32")) ? 64 : 32;
  if ((text_skip(&cursor, "v1.") || text_skip(&cursor, "1.")) && *cursor >= '0' && *cursor <= '6')
    target->version = SPIRV_VERSION(1, *cursor++ - '0');
  return !*cursor || *cursor == '-' || *cursor == '_';
}

// Of a function that other modules call or define: whether `target` lacks a type that it passes.
static bool links_with_other_types(const struct target *target, LLVMValueRef function) {
  if (ir_is_internal(function) || LLVMGetIntrinsicID(function))
    return false;
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMTypeRef passed = ir_passed_type(function, i);
    if (!target_has_type(target, passed ? passed : LLVMTypeOf(LLVMGetParam(function, i))))
      return true;
  }
  return !target_has_type(target, LLVMGetReturnType(LLVMGlobalGetValueType(function)));
}

static bool has_function_with(LLVMModuleRef module, const char *attribute) {
  IR_FUNCTIONS (function, module) {
    if (LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute,
                                      (unsigned)strlen(attribute)))
      return true;
  }
  return false;
}

static bool has_variable_with(struct arena *arena, LLVMModuleRef module, const char *attribute) {
  const struct printed_module printed = printed_module(arena, module);
  IR_GLOBALS (variable, module) {
    const struct printed_attributes *own =
        (void *)(uintptr_t)map_get(&printed.variable_attributes, (uintptr_t)variable);
    for (size_t i = 0; own && i < own->list.count; i++)
      if (strcmp(own->list.items[i].name, attribute) == 0)
        return true;
  }
  return false;
}

// Standard types mean the same, and spirv-val and most drivers take no others. So "+all" brings an
// extension's types only to a module that needs them to link, or is written for that extension.
static bool keeps_types(LLVMModuleRef module, const struct translator_options *options,
                        const char *extension, struct target without) {
  if (!options_allow_extension(options, extension, false))
    return false;
  IR_FUNCTIONS (function, module) {
    if (links_with_other_types(&without, function))
      return true;
  }
  return options_name_extension(options, extension);
}

static bool uses_vector_compute(struct arena *arena, LLVMModuleRef module,
                                const struct translator_options *options) {
  static const char extension[] = "SPV_INTEL_vector_compute";
  if (!options_allow_extension(options, extension, false))
    return false;
  if (has_function_with(module, "VCFunction"))
    return true;
  if (options_name_extension(options, "SPV_EXT_long_vector"))
    return has_variable_with(arena, module, "VCGlobalVariable");
  return keeps_types(module, options, extension, (struct target){.any_integer_width = true});
}

static bool computes_with_int4(LLVMValueRef instruction) {
  const bool computes = LLVMIsABinaryOperator(instruction) || LLVMIsAICmpInst(instruction) ||
                        LLVMIsASwitchInst(instruction) || LLVMIsATruncInst(instruction) ||
                        LLVMIsAGetElementPtrInst(instruction);
  for (int i = 0; computes && i < LLVMGetNumOperands(instruction); i++)
    if (ir_integer_bits(ir_operand_type(instruction, (unsigned)i)) == 4)
      return true;
  return false;
}

// SPV_INTEL_int4's integers can only be moved and converted.
static bool uses_int4(LLVMModuleRef module, const struct translator_options *options) {
  if (!options_name_extension(options, "SPV_INTEL_int4"))
    return false;
  IR_FUNCTIONS (function, module) {
    IR_BLOCKS (block, function) {
      IR_INSTRUCTIONS (instruction, block) {
        if (computes_with_int4(instruction))
          return false;
      }
    }
  }
  return true;
}

static bool uses_float_controls2(struct arena *arena, LLVMModuleRef module,
                                 const struct translator_options *options) {
  static const char extension[] = "SPV_KHR_float_controls2";
  const struct ir_list modes = ir_named_metadata(arena, module, "spirv.ExecutionMode");
  for (size_t i = 0; i < modes.count; i++)
    if (ir_list_integer(ir_list_node(arena, modes, i), 1, 0) == SpvExecutionModeFPFastMathDefault)
      return options_allow_extension(options, extension, false);
  return options_name_extension(options, extension);
}

struct target target_of_module(struct arena *arena, LLVMModuleRef module,
                               const struct translator_options *options) {
  struct target target = {
      .address_bits = 64,
      .max_version = options->max_version ? options->max_version : SPIRV_VERSION_LATEST,
      .any_integer_width = keeps_types(module, options, "SPV_INTEL_arbitrary_precision_integers",
                                       (struct target){.any_vector_length = true}),
      .vector_compute = uses_vector_compute(arena, module, options),
      .int4 = uses_int4(module, options),
      .pointer_vectors = options_name_extension(options, "SPV_INTEL_masked_gather_scatter"),
      .untyped_pointers = options_name_extension(options, "SPV_KHR_untyped_pointers"),
      .bfloat_arithmetic = options_name_extension(options, "SPV_INTEL_bfloat16_arithmetic"),
      .float_controls2 = uses_float_controls2(arena, module, options),
      .poison_freeze = options_name_extension(options, "SPV_KHR_poison_freeze"),
  };
  target.any_vector_length =
      target.vector_compute || options_name_extension(options, "SPV_EXT_long_vector");
  const char *triple = LLVMGetTarget(module);
  if (*triple && !parse_triple(triple, &target))
    arena_fail(arena,
               "InvalidTargetTriple: Expects spir-unknown-unknown or "
               "spir64-unknown-unknown. Actual target triple is %s",
               triple);
  if (target.version > target.max_version)
    arena_fail(
        arena,
        "TripleMaxVersionIncompatible: Triple version and maximum version are incompatible.");
  if (target.version)
    target.max_version = target.version;

  if (!*LLVMGetDataLayoutStr(module))
    LLVMSetDataLayout(module,
                      target.address_bits == 32 ? "e-p:32:32-" VECTOR_LAYOUT : "e-" VECTOR_LAYOUT);
  target.layout = LLVMGetModuleDataLayout(module);
  if (LLVMByteOrder(target.layout) == LLVMBigEndian)
    arena_fail(arena, "the data layout is big-endian, and only little-endian is supported");
  return target;
}

unsigned target_container_bits(unsigned bits) {
  return bits <= 8 ? 8 : bits <= 16 ? 16 : bits <= 32 ? 32 : (bits + 63) / 64 * 64;
}

unsigned target_alignment_at(unsigned alignment, uint64_t offset) {
  return 1U << __builtin_ctzll(alignment | offset);
}

bool target_has_integer(const struct target *target, unsigned bits) {
  return target->any_integer_width || bits == 1 || (bits == 4 && target->int4) ||
         (bits <= 64 && bits == target_container_bits(bits));
}

bool target_has_type(const struct target *target, LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind: return target_has_integer(target, LLVMGetIntTypeWidth(type));
  case LLVMVectorTypeKind: {
    const unsigned count = LLVMGetVectorSize(type);
    LLVMTypeRef element = LLVMGetElementType(type);
    return (target->any_vector_length || (count >= 2 && count <= 4) || count == 8 || count == 16) &&
           (target->pointer_vectors || !ir_type_is(element, LLVMPointerTypeKind)) &&
           target_has_type(target, element);
  }
  default: return true;
  }
}

bool target_packs_bits(const struct target *target, LLVMTypeRef type) {
  LLVMTypeRef element = ir_scalar_type(type);
  return ir_components(type) && LLVMSizeOfTypeInBits(target->layout, element) !=
                                    8 * LLVMABISizeOfType(target->layout, element);
}
