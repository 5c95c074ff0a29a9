#include "runner/specialize.h"

#include "runtime/library/small_float.h"
#include "runtime/scalar.h"
#include "spirv/legalize.h"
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

static bool read_small_float(struct spirv_instruction type, const char *text, uint64_t *bits,
                             struct error *error) {
  double value;
  if (!scalar_parse(SCALAR_F64, text, &value, error))
    return false;
  *bits = small_float_round(small_float_of_encoding(type.operands[1]), value, ROUND_TO_EVEN, false);
  return true;
}

static bool read_constant(const struct spirv_module *module, struct specialization given,
                          uint64_t *bits, struct error *error) {
  if (!given.value) {
    *bits = given.bits;
    return true;
  }
  const spirv_id constant = spirv_specialization_constant(module, given.id);
  if (!constant)
    return error_set(error, "%s has none with this id", module->name);
  const spirv_id type = spirv_type_of(module, constant);
  if (spirv_opcode_of(module, type) == SpvOpTypeBool)
    return read_boolean(given.value, bits, error);
  if (spirv_has_small_floats(module, type))
    return read_small_float(spirv_definition(module, type), given.value, bits, error);
  return scalar_parse(number_type(module, type, given.value), given.value, bits, error);
}

static struct spirv_module *specialized_copy(const struct spirv_module *module,
                                             const struct specialization *given,
                                             struct spirv_specialization *values, size_t count,
                                             struct error *error) {
  for (size_t i = 0; i < count; i++) {
    values[i].spec_id = given[i].id;
    if (!read_constant(module, given[i], &values[i].bits, error)) {
      error_prefix(error, "specialization constant %u", given[i].id);
      return NULL;
    }
  }
  return spirv_specialize(module, values, count, error);
}

struct spirv_module *specialize_module(struct spirv_module *module,
                                       const struct specialization *specializations, size_t count,
                                       struct error *error) {
  if (!count || !module)
    return module;
  struct spirv_module *specialized = NULL;
  struct spirv_specialization *values = calloc(count, sizeof *values);
  if (values)
    specialized = specialized_copy(module, specializations, values, count, error);
  else
    error_out_of_memory(error);
  free(values);
  spirv_module_destroy(module);
  return specialized;
}
