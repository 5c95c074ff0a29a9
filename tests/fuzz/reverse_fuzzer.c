// From any module that loads, valid or not, to LLVM's bitcode.
#include "spirv/read.h"
#include "tests/fuzz/support/fuzzer.h"
#include "translator/translator.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct error error;
  struct spirv_module *module = spirv_read(SPIRV_FORM_BINARY, "input", data, size, &error);
  if (!module)
    return -1;
  const struct translator_options options = {.environment = module->generator % 3};
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef result = translate_to_llvm(module, context, &options, &error);
  if (result) {
    LLVMDisposeMemoryBuffer(LLVMWriteBitcodeToMemoryBuffer(result));
    LLVMDisposeModule(result);
  }
  LLVMContextDispose(context);
  spirv_module_destroy(module);
  return 0;
}
