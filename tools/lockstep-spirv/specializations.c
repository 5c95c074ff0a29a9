#include "tools/lockstep-spirv/specializations.h"

#include "spirv/read.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

static bool is_float(const struct spirv_module *module, spirv_id type) {
  return spirv_opcode_of(module, type) == SpvOpTypeFloat;
}

void specializations_list(const struct spirv_module *module, struct text *output) {
  struct text lines = {0};
  size_t count = 0;
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    const struct spirv_decoration *number =
        instruction.type ? spirv_decoration(module, instruction.result, SpvDecorationSpecId) : NULL;
    if (!number)
      continue;
    const uint32_t bits = spirv_scalar_bits(module, instruction.type);
    text_format(&lines, "Spec const id = %u, size in bytes = %u, type = %c%u\n",
                number->operands[0], (bits + 7) / 8, is_float(module, instruction.type) ? 'f' : 'i',
                bits);
    count++;
  }
  text_format(output, "Number of scalar specialization constants in the module = %zu\n%s", count,
              text_string(&lines));
  output->failed |= lines.failed;
  text_free(&lines);
}

// LLVM rounds the decimal form once, to any of the three widths.
static uint64_t float_bits(const char *spelling, size_t length, unsigned bits) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMTypeRef type = bits == 16   ? LLVMHalfTypeInContext(context)
                     : bits == 32 ? LLVMFloatTypeInContext(context)
                                  : LLVMDoubleTypeInContext(context);
  const bool is_decimal = strspn(spelling, "+-.0123456789eE") == length;
  LLVMValueRef value = is_decimal ? LLVMConstRealOfStringAndSize(type, spelling, (unsigned)length)
                                  : LLVMConstReal(type, strtod(spelling, NULL));
  const uint64_t result =
      LLVMConstIntGetZExtValue(LLVMConstBitCast(value, LLVMIntTypeInContext(context, bits)));
  LLVMContextDispose(context);
  return result;
}

static bool parse_value(const char *spelling, size_t length, char kind, unsigned bits,
                        uint64_t *value) {
  char *end;
  if (kind == 'f') {
    strtod(spelling, &end);
    if (!length || end != spelling + length)
      return false;
    *value = float_bits(spelling, length, bits);
    return true;
  }
  errno = 0;
  const bool negative = *spelling == '-';
  *value = negative ? (uint64_t)strtoll(spelling, &end, 10) : strtoull(spelling, &end, 10);
  const bool fits = bits >= 64 || (negative ? !(~*value >> (bits - 1)) : !(*value >> bits));
  return length && end == spelling + length && !errno && fits;
}

static bool parse_item(const struct spirv_module *module, const char *item, int length,
                       struct spirv_specialization *result, struct error *error) {
  char *end;
  const unsigned long number = strtoul(item, &end, 10);
  const char kind = end > item && *end == ':' ? end[1] : 0;
  const unsigned long bits = kind == 'i' || kind == 'f' ? strtoul(end + 2, &end, 10) : 0;
  if (!bits || *end != ':' || number > UINT32_MAX || end >= item + length)
    return error_set(error, "--spec-const: '%.*s' is not ID:TYPE:VALUE", length, item);
  result->spec_id = (uint32_t)number;
  const spirv_id type =
      spirv_type_of(module, spirv_specialization_constant(module, result->spec_id));
  if (!type)
    return error_set(error, "--spec-const: there is no specialization constant with id %lu",
                     number);
  // An integer may give the bits of a float.
  if (bits != spirv_scalar_bits(module, type) || (kind == 'f' && !is_float(module, type)))
    return error_set(error, "--spec-const: '%.*s' does not have the constant's type, %c%u", length,
                     item, is_float(module, type) ? 'f' : 'i', spirv_scalar_bits(module, type));
  return parse_value(end + 1, (size_t)(item + length - end - 1), kind, (unsigned)bits,
                     &result->bits) ||
         error_set(error, "--spec-const: '%.*s' has no value of its type", length, item);
}

struct spirv_module *specializations_apply(const struct spirv_module *module, const char *list,
                                           struct error *error) {
  struct spirv_specialization *values = calloc(strlen(list) + 1, sizeof *values);
  size_t count = 0;
  bool parsed = values || error_out_of_memory(error);
  while (parsed && *(list += strspn(list, " \t\r\n"))) {
    const size_t length = strcspn(list, " \t\r\n");
    parsed = parse_item(module, list, (int)length, &values[count++], error);
    list += length;
  }
  struct spirv_module *result = parsed ? spirv_specialize(module, values, count, error) : NULL;
  free(values);
  return result;
}
