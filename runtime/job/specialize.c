// Sets the specialization constants that a job gives values to.
#include "runtime/job/job.h"
#include "spirv/read.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool read_boolean(const char *text, uint64_t *bits, struct error *error) {
  *bits = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
  return *bits || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0 ||
         error_set(error, "'%.64s' is neither true nor false", text);
}

// SPIR-V's integers have no sign, so the text decides.
static enum scalar_type number_type(const struct spirv_module *module, spirv_id type,
                                    const char *text) {
  const uint32_t bits = spirv_scalar_bits(module, type);
  if (spirv_opcode_of(module, type) == SpvOpTypeFloat)
    return bits == 16 ? SCALAR_F16 : bits == 32 ? SCALAR_F32 : SCALAR_F64;
  if (*text == '-')
    return bits <= 8 ? SCALAR_I8 : bits <= 16 ? SCALAR_I16 : bits <= 32 ? SCALAR_I32 : SCALAR_I64;
  return bits <= 8 ? SCALAR_U8 : bits <= 16 ? SCALAR_U16 : bits <= 32 ? SCALAR_U32 : SCALAR_U64;
}

static bool read_constant(const struct spirv_module *module, struct job_specialization given,
                          uint64_t *bits, struct error *error) {
  const spirv_id constant = spirv_specialization_constant(module, given.id);
  if (!constant)
    return error_set(error, "%s has none with this id", module->name);
  const spirv_id type = spirv_type_of(module, constant);
  if (spirv_opcode_of(module, type) == SpvOpTypeBool)
    return read_boolean(given.value, bits, error);
  return scalar_parse(number_type(module, type, given.value), given.value, bits, error);
}

struct spirv_module *job_specialize(const struct job *job, struct spirv_module *module,
                                    struct error *error) {
  const size_t count = job->specializations.count;
  if (!count || !module)
    return module;
  struct spirv_specialization *values = calloc(count, sizeof *values);
  bool valid = values || error_out_of_memory(error);
  for (size_t i = 0; valid && i < count; i++) {
    values[i].spec_id = job->specializations.items[i].id;
    valid = read_constant(module, job->specializations.items[i], &values[i].bits, error) ||
            error_prefix(error, "specialization constant %u", values[i].spec_id);
  }
  struct spirv_module *specialized = valid ? spirv_specialize(module, values, count, error) : NULL;
  free(values);
  spirv_module_destroy(module);
  return specialized;
}
