// SPV_INTEL_bindless_images, to LLVM IR. One integer can become an image of any type, so the
// call's name says which. The other way its calls are plain instructions.
#include "translator/extensions/extensions.h"

static LLVMValueRef read_conversion(struct reader *reader, int detail) {
  (void)detail;
  const bool is_sampler = reader->at.opcode == SpvOpConvertHandleToSamplerINTEL;
  return reader_spirv_builtin(reader, is_sampler ? NULL : reader_mangled_suffix(reader),
                              &(struct builtin){.numbers = NUMBER_UNSIGNED});
}

const struct extension extension_bindless_images = {
    .rules = (const struct reader_rule[]){{SpvOpConvertHandleToImageINTEL, read_conversion,
                                           .last = SpvOpConvertHandleToSampledImageINTEL},
                                          {0}},
};
