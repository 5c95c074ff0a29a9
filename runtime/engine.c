#include "runtime/engine.h"

bool kernel_fits_local_memory(const struct kernel *kernel, const struct launch *launch,
                              struct error *error) {
  size_t total = kernel->local_bytes;
  for (size_t i = 0; i < launch->argument_count; i++)
    if (launch->arguments[i].kind == PARAMETER_LOCAL)
      total += launch->arguments[i].size;
  return total <= LAUNCH_MAX_LOCAL_BYTES ||
         error_set(error, "kernel '%s' needs %zu bytes of local memory, and the limit is %d",
                   kernel->signature->name, total, LAUNCH_MAX_LOCAL_BYTES);
}
