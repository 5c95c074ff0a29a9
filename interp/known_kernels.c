#include "interp/known_kernels.h"

#include "frontend/cache.h"

enum { LARGE_MODULE_WORDS = 1 << 13 }; // below this, lowering costs little more than a file

struct sizes {
  size_t local_bytes, private_bytes;
};

// A module may have hundreds of kernels, so its digest is made only once.
static bool make_key(struct interp_kernel *kernel, struct text *key) {
  struct interp_program *program = kernel->program;
  const struct spirv_module *module = program->state.module;
  if (module->word_count < LARGE_MODULE_WORDS || !program->uses_cache)
    return false;
  if (!program->digest.size)
    cache_key_add_digest(&program->digest, module->words,
                         module->word_count * sizeof *module->words);
  if (program->digest.failed)
    return false;
  cache_key_add_self(key, "kernel");
  cache_key_add(key, program->digest.data, program->digest.size);
  cache_key_add(key, &kernel->index, sizeof kernel->index);
  return true;
}

bool known_kernels_find(struct interp_kernel *kernel) {
  struct text key = {0}, entry = {0};
  struct sizes sizes;
  const bool found =
      make_key(kernel, &key) && cache_find_private(&key, &entry) && entry.size == sizeof sizes;
  if (found) {
    memcpy(&sizes, entry.data, sizeof sizes);
    kernel->kernel.local_bytes = sizes.local_bytes;
    kernel->kernel.private_bytes = sizes.private_bytes;
  }
  text_free(&key);
  text_free(&entry);
  return found;
}

void known_kernels_add(struct interp_kernel *kernel) {
  struct text key = {0};
  struct sizes sizes = {kernel->kernel.local_bytes, kernel->kernel.private_bytes};
  if (make_key(kernel, &key))
    cache_store(&key, &(struct text){(char *)&sizes, sizeof sizes}, &(struct text){0});
  text_free(&key);
}
