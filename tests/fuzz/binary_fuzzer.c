// Whatever loads can be questioned, and comes back from the text form with the same instructions.
#include "spirv/write.h"
#include "tests/fuzz/support/fuzzer.h"

#include <stdlib.h>

static void question(const struct spirv_module *module) {
  SPIRV_FOR_EACH (instruction, module, module->all) {
    const spirv_id id = instruction.operands[0];
    spirv_name(module, id);
    spirv_linkage(module, id, &(SpvLinkageType){0});
    spirv_member_offset(module, id, instruction.operands[1]);
    spirv_layout_of(module, id);
    spirv_scalar_bits(module, id);
    spirv_entry_point_of(module, id);
    spirv_execution_modes(module, id);
  }
  struct error error;
  spirv_error(module, spirv_definition(module, module->bound - 1), &error, "a place");
  spirv_module_destroy(spirv_specialize(module, &(struct spirv_specialization){1, 7}, 1, &error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct error error;
  struct spirv_module *module = spirv_read(SPIRV_FORM_BINARY, "input", data, size, &error);
  if (!module)
    return 0;
  question(module);
  struct text text = {0};
  spirv_write(module, SPIRV_FORM_TEXT, &text, &error);
  struct spirv_module *copy = spirv_read(SPIRV_FORM_TEXT, "copy", text.data, text.size, &error);
  if (!copy || copy->word_count != module->word_count)
    abort();
  text_free(&text);
  spirv_module_destroy(copy);
  spirv_module_destroy(module);
  return 0;
}
