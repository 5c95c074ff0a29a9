#include "oracle/native.h"

#include "base/file.h"

#include <dlfcn.h>

const struct native_module *native_load(struct error *error) {
  struct text path = {0};
  const struct native_module *module = NULL;
  if (file_own_path("lib/lockstep-native.so", &path, error)) {
    void *library = dlopen(text_string(&path), RTLD_LAZY | RTLD_LOCAL);
    module = library ? dlsym(library, "lockstep_native_module") : NULL;
    if (!module)
      error_set(error, "cannot load the native engine: %s", dlerror());
  }
  text_free(&path);
  return module;
}
