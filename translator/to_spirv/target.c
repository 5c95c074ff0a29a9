#include "translator/to_spirv/target.h"

#include "spirv/grammar.h"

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

// Standard types mean the same, and spirv-val and most drivers take no others. So "+all" brings an
// extension's types only to a module that needs them to link, or is written for that extension.
static bool keeps_types(LLVMModuleRef module, const struct translator_options *options,
                        const char *extension, struct target without, const char *attribute) {
  if (!options_allow_extension(options, extension, false))
    return false;
  IR_FUNCTIONS (function, module) {
    if (links_with_other_types(&without, function) ||
        (attribute && LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute,
                                                    (unsigned)strlen(attribute))))
      return true;
  }
  return options_name_extension(options, extension);
}

struct target target_of_module(struct arena *arena, LLVMModuleRef module,
                               const struct translator_options *options) {
  struct target target = {
      .address_bits = 64,
      .max_version = options->max_version ? options->max_version : SPIRV_VERSION_LATEST,
      .any_integer_width = keeps_types(module, options, "SPV_INTEL_arbitrary_precision_integers",
                                       (struct target){.any_vector_length = true}, NULL),
      .any_vector_length = keeps_types(module, options, "SPV_INTEL_vector_compute",
                                       (struct target){.any_integer_width = true}, "VCFunction"),
  };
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
  return target->any_integer_width || bits == 1 ||
         (bits <= 64 && bits == target_container_bits(bits));
}

bool target_has_type(const struct target *target, LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind: return target_has_integer(target, LLVMGetIntTypeWidth(type));
  case LLVMVectorTypeKind: {
    const unsigned count = LLVMGetVectorSize(type);
    LLVMTypeRef element = LLVMGetElementType(type);
    return (target->any_vector_length || (count >= 2 && count <= 4) || count == 8 || count == 16) &&
           !ir_type_is(element, LLVMPointerTypeKind) && target_has_type(target, element);
  }
  default: return true;
  }
}

bool target_packs_bits(const struct target *target, LLVMTypeRef type) {
  LLVMTypeRef element = ir_scalar_type(type);
  return ir_components(type) && LLVMSizeOfTypeInBits(target->layout, element) !=
                                    8 * LLVMABISizeOfType(target->layout, element);
}
