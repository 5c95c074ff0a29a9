// SPV_INTEL_function_variants. LLVM IR has no conditional parts, so spirv_choose_variants must have
// taken them out.
#include "translator/extensions/extensions.h"

static void read_module(struct reader *reader) {
  if (spirv_has_capability(reader->module, SpvCapabilitySpecConditionalINTEL) ||
      spirv_has_capability(reader->module, SpvCapabilityFunctionVariantsINTEL))
    reader_fail(reader,
                "the module has variants for several devices (SPV_INTEL_function_variants); "
                "choose among them with lockstep-spirv --fnvar-spec-enable");
}

const struct extension extension_function_variants = {.read_module = read_module};
