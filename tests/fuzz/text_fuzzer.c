// llvm-spirv's text form.
#include "spirv/read.h"
#include "tests/fuzz/support/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct error error;
  spirv_module_destroy(spirv_read(SPIRV_FORM_TEXT, "input", data, size, &error));
  return 0;
}
