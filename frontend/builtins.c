#include "frontend/builtins.h"

#include "spirv/byte_offsets.h"
#include "spirv/imports.h"

// To LLVM IR and back, which turns each call of a builtin into its instructions.
static bool translate_stubs(const char *name, const struct text *stubs, struct text *translated,
                            enum frontend_failure *failure, struct error *error) {
  const struct source spirv = {FORMAT_SPIRV_BINARY, name, stubs->data, stubs->size};
  struct text bitcode = {0};
  bool is_translated = frontend_translate(&spirv, NULL, &bitcode, failure, error);
  if (is_translated) {
    const struct source llvm = {FORMAT_LLVM_BITCODE, name, bitcode.data, bitcode.size};
    is_translated = frontend_translate(&llvm, NULL, translated, failure, error);
  }
  text_free(&bitcode);
  return is_translated;
}

static struct spirv_module *supply(struct spirv_module *module, const struct text *stubs,
                                   struct error *error) {
  struct text binary = {0};
  enum frontend_failure failure;
  if (!translate_stubs(module->name, stubs, &binary, &failure, error)) {
    text_free(&binary);
    return failure == FRONTEND_REFUSED ? module : NULL;
  }
  struct spirv_module *translated = spirv_adopt(module->name, &binary, error);
  struct spirv_module *linked =
      translated ? spirv_link_import_stubs(module, translated, error) : NULL;
  spirv_module_destroy(translated);
  return linked;
}

struct spirv_module *frontend_supply_builtins(struct spirv_module *module, struct error *error) {
  struct text stubs = {0};
  struct spirv_module *supplied = NULL;
  module = spirv_mend_byte_offsets(module, error);
  if (module && spirv_write_import_stubs(module, &stubs, error))
    supplied = stubs.size ? supply(module, &stubs, error) : module;
  text_free(&stubs);
  if (supplied != module)
    spirv_module_destroy(module);
  return supplied;
}
