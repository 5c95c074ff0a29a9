// From a valid module to lane code.
#include "interp/interp.h"
#include "spirv/read.h"
#include "spirv/validate.h"
#include "tests/fuzz/support/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct error error;
  struct spirv_module *module = spirv_read(SPIRV_FORM_BINARY, "input", data, size, &error);
  const bool is_valid = module && spirv_validate(module, &error);
  struct interp_program *program = is_valid ? interp_program_create(module, "input", &error) : NULL;
  for (size_t index = 0; program && index < interp_kernel_count(program); index++) {
    struct text code = {0};
    interp_print_lowered(program, index, &code, &error);
    text_free(&code);
  }
  if (program)
    interp_program_destroy(program);
  spirv_module_destroy(module);
  return is_valid ? 0 : -1; // an invalid module is not worth keeping
}
