// Finds an instruction's rule, and prepares its operands and result.
#include "interp/builtins/rules.h"

#include "interp/builtins/builtins.h"

static const struct rule *const tables[] = {
    math_rules,  conversion_rules, integer_rules, geometric_rules, vector_rules,      print_rules,
    image_rules, group_rules,      copy_rules,    extension_rules, small_float_rules,
};

const struct rule *rule_find(const struct lowering *lowering, const struct rule *table) {
  const struct spirv_instruction instruction = lowering->instruction;
  uint32_t code = instruction.opcode;
  if (code == SpvOpExtInst) {
    if (spirv_set_of(lowering->module, instruction.operands[0]) != SPIRV_SET_OPENCL ||
        instruction.operands[1] >= EXTENDED)
      return NULL;
    code = EXTENDED | instruction.operands[1];
  }
  for (const struct rule *rule = table; rule->code; rule++)
    if (rule->code == code)
      return rule;
  return NULL;
}

static SpvOp component_kind(const struct spirv_module *module, spirv_id type) {
  return spirv_opcode_of(module, spirv_scalar_type(module, type));
}

spirv_id operand_type(const struct expansion *expansion, size_t index) {
  return lower_operand_type(expansion->lowering, expansion->first + index);
}

unsigned operand_bits(const struct expansion *expansion, size_t index) {
  const unsigned bits =
      spirv_scalar_bits(expansion->lowering->module, operand_type(expansion, index));
  if (bits == 0 || bits > 64)
    lower_refuse(expansion->lowering, "operand %zu must be made of numbers of at most 64 bits",
                 index + 1);
  return bits;
}

bool operand_is_float(const struct expansion *expansion, size_t index) {
  return component_kind(expansion->lowering->module, operand_type(expansion, index)) ==
         SpvOpTypeFloat;
}

struct scalars operand_scalars(const struct expansion *expansion, size_t index) {
  return lower_operand(expansion->lowering, expansion->first + index);
}

struct ir_value *operand_pointer(const struct expansion *expansion, size_t index) {
  if (spirv_opcode_of(expansion->lowering->module, operand_type(expansion, index)) !=
      SpvOpTypePointer)
    lower_refuse(expansion->lowering, "operand %zu must be a pointer", index + 1);
  return lower_scalar(expansion->lowering, expansion->first + index);
}

size_t operand_count(const struct expansion *expansion) {
  return expansion->lowering->instruction.operand_count - expansion->first;
}

uint32_t operand_literal(const struct expansion *expansion, size_t index) {
  if (index >= operand_count(expansion))
    lower_refuse(expansion->lowering, "operand %zu is missing", index + 1);
  return expansion->lowering->instruction.operands[expansion->first + index];
}

static struct ir_value *prepare(const struct expansion *expansion, char letter,
                                struct ir_value *value, unsigned bits) {
  switch (letter) {
  case 'f': return lower_from_half(expansion->lowering, value, bits);
  case 's': return lower_sign_extend(expansion->lowering, value, bits);
  case 'i': return ir_resize(expansion->function, value, bits, 32, true);
  default: return value;
  }
}

struct scalars operand_prepared(const struct expansion *expansion, size_t index) {
  const char letter = expansion->rule->operands[index];
  const unsigned bits = operand_bits(expansion, index);
  const SpvOp kind = letter == 'f' || letter == 'b' ? SpvOpTypeFloat : SpvOpTypeInt;
  if (component_kind(expansion->lowering->module, operand_type(expansion, index)) != kind ||
      (letter != 'i' && bits != expansion->bits))
    lower_refuse(expansion->lowering, "operand %zu has the wrong type", index + 1);
  const struct scalars given = operand_scalars(expansion, index);
  const struct scalars prepared = lower_scalars(expansion->lowering, given.count);
  for (uint32_t i = 0; i < given.count; i++)
    prepared.items[i] = prepare(expansion, letter, given.items[i], bits);
  return prepared;
}

struct scalars expand_components(const struct expansion *expansion,
                                 struct ir_value *(*each)(const struct expansion *,
                                                          struct ir_value *const *)) {
  const size_t count = strlen(expansion->rule->operands);
  struct scalars operands[RULE_MAX_OPERANDS] = {0};
  for (size_t k = 0; k < count; k++) {
    operands[k] = operand_prepared(expansion, k);
    if (operands[k].count != 1 && operands[k].count != expansion->result_count)
      lower_refuse(expansion->lowering, "operand %zu has the wrong number of components", k + 1);
  }
  const struct scalars result = lower_scalars(expansion->lowering, expansion->result_count);
  for (uint32_t i = 0; i < result.count; i++) {
    struct ir_value *components[RULE_MAX_OPERANDS] = {0};
    for (size_t k = 0; k < count; k++)
      components[k] = operands[k].items[operands[k].count == 1 ? 0 : i];
    result.items[i] = each(expansion, components);
  }
  return result;
}

void define_prepared(const struct expansion *expansion, struct scalars result) {
  for (uint32_t i = 0; i < result.count; i++) {
    if (expansion->result_is_float && expansion->rule->operands[0] == 'f')
      result.items[i] = lower_to_half(expansion->lowering, result.items[i], expansion->result_bits);
    else if (!expansion->result_is_float && expansion->result_bits > 1)
      result.items[i] = lower_wrap(expansion->lowering, result.items[i], expansion->result_bits);
  }
  lower_define(expansion->lowering, result);
}

const void *expansion_keep(const struct expansion *expansion, const void *bytes, size_t size) {
  return arena_copy(expansion->function->arena, bytes, size);
}

struct ir_value *expansion_built_in(const struct expansion *expansion, SpvBuiltIn built_in) {
  return ir_resize(expansion->function, lower_built_in(expansion->lowering, built_in, 0), 64, 32,
                   false);
}

void rule_apply(struct lowering *lowering, const struct rule *rule) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_instruction instruction = lowering->instruction;
  struct expansion expansion = {
      .lowering = lowering,
      .function = lowering->function,
      .rule = rule,
      .first = rule->code & EXTENDED ? 2 : 0,
      .is_signed = rule->operands && rule->operands[0] == 's',
      .result_bits = spirv_scalar_bits(module, instruction.type),
      .result_count = lower_component_count(lowering, instruction.type),
      .result_is_float = component_kind(module, instruction.type) == SpvOpTypeFloat,
  };
  if (rule->operands)
    expansion.bits = operand_bits(&expansion, 0);
  if (expansion.result_bits > 64 || (!rule->whole && !expansion.result_bits))
    lower_refuse(lowering, "the result must be made of numbers of at most 64 bits");
  if (rule->whole)
    rule->whole(&expansion);
  else
    define_prepared(&expansion, expand_components(&expansion, rule->each));
}

bool lower_builtins(struct lowering *lowering) {
  for (size_t table = 0; table < COUNT_OF(tables); table++) {
    const struct rule *rule = rule_find(lowering, tables[table]);
    if (rule) {
      rule_apply(lowering, rule);
      return true;
    }
  }
  return false;
}
