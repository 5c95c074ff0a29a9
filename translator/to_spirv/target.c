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

struct target target_of_module(struct arena *arena, LLVMModuleRef module,
                               const struct translator_options *options) {
  struct target target = {
      .address_bits = 64,
      .max_version = options->max_version ? options->max_version : SPIRV_VERSION_LATEST,
      .any_integer_width =
          options_allow_extension(options, "SPV_INTEL_arbitrary_precision_integers", false),
      .any_vector_length = options_allow_extension(options, "SPV_INTEL_vector_compute", false),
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
