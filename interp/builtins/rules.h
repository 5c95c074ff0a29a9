// A rule says how one instruction expands to the scalar IR. Each file of this folder has a table of
// rules, so a new builtin is one row and, at most, one function.
#pragma once

#include "interp/lower/lower.h"
#include "interp/machine/batch.h"
#include "runtime/library/convert.h"

#include <spirv/unified1/OpenCL.std.h>

// The code of an instruction of OpenCL.std. That of a core instruction is its opcode.
enum { EXTENDED = 1 << 16 };
#define STD(name) (EXTENDED | OpenCLstd_##name)

struct expansion;

// `operands` has a letter for each operand that is prepared for the rule:
//
//   f  a float; a half is widened to float, and a half result is narrowed again
//   b  a float as its bits
//   s  a signed integer, extended to fill its register
//   u  an unsigned integer
//   i  an integer of any width, as an int32_t
//
// All but `i` must be as wide as the first. An integer result is cut to its width.
struct rule {
  uint32_t code;
  const char *operands;
  // Gives one component of the result from the same component of each operand.
  struct ir_value *(*each)(const struct expansion *expansion, struct ir_value *const *operands);
  int option; // for the function to use as it likes
  // Or does everything itself.
  void (*whole)(const struct expansion *expansion);
};

enum { RULE_MAX_OPERANDS = 4 };

// A rule at work on the current instruction.
struct expansion {
  struct lowering *lowering;
  struct ir_function *function;
  const struct rule *rule;
  size_t first;   // where the operands start: an OpExtInst has its set and number before them
  unsigned bits;  // of a component of the first operand, if the rule has `operands`
  bool is_signed; // its letter is `s`
  unsigned result_bits;
  uint32_t result_count;
  bool result_is_float;
};

// Each ends with a row of zeros.
extern const struct rule integer_rules[], math_rules[], geometric_rules[], conversion_rules[],
    vector_rules[], print_rules[], image_rules[], group_rules[], copy_rules[], extension_rules[],
    small_float_rules[];

// The current instruction's rule in a table, or NULL.
const struct rule *rule_find(const struct lowering *lowering, const struct rule *table);
void rule_apply(struct lowering *lowering, const struct rule *rule);

// These count operands from `first`.
spirv_id operand_type(const struct expansion *expansion, size_t index);
unsigned operand_bits(const struct expansion *expansion, size_t index);
bool operand_is_float(const struct expansion *expansion, size_t index);
struct scalars operand_scalars(const struct expansion *expansion, size_t index);
struct scalars operand_prepared(const struct expansion *expansion, size_t index);
struct ir_value *operand_pointer(const struct expansion *expansion, size_t index);
uint32_t operand_literal(const struct expansion *expansion, size_t index);
size_t operand_count(const struct expansion *expansion);

// The result that `each` gives, before it is narrowed or cut; and that last step, with defining it.
struct scalars expand_components(const struct expansion *expansion,
                                 struct ir_value *(*each)(const struct expansion *,
                                                          struct ir_value *const *));
void define_prepared(const struct expansion *expansion, struct scalars result);

// A copy that lasts as long as the code.
const void *expansion_keep(const struct expansion *expansion, const void *bytes, size_t size);

// A built-in variable's first component, in 32 bits.
struct ir_value *expansion_built_in(const struct expansion *expansion, SpvBuiltIn built_in);

// Shared between files.
struct ir_value *expand_float_conversion(const struct expansion *expansion, struct ir_value *value,
                                         unsigned from, unsigned to, enum rounding rounding);

// What SPV_KHR_float_controls and SPV_INTEL_float_controls2 ask of floats of one width.
struct float_mode {
  enum rounding rounding;
  bool flushes; // subnormals are zero
};

// An FPRoundingMode on the current instruction comes before the mode of its function.
enum rounding rounding_of_instruction(const struct lowering *lowering, enum rounding otherwise);
struct float_mode float_mode_of(struct lowering *lowering, unsigned bits);
struct ir_value *expand_flush(const struct expansion *expansion, struct ir_value *value,
                              unsigned bits); // if the mode says so

// For maps: a half has a 32-bit lane in a register, but the runtime works on packed arrays.
void halves_pack(uint16_t *halves, const uint32_t *lanes, size_t count);
void halves_unpack(uint32_t *lanes, const uint16_t *halves, size_t count);

// Formulas read best in few words. These take the function from a variable named `expansion`.
#define UNARY(op, a) expand_unary(expansion->function, IR_##op, a)
#define BINARY(op, a, b) ir_binary(expansion->function, IR_##op, a, b)
#define WITH(op, a, constant) ir_with(expansion->function, IR_##op, a, constant)
#define TERNARY(op, a, b, c) ir_ternary(expansion->function, IR_##op, a, b, c)
#define NOT(a) ir_not(expansion->function, a)
#define INTEGER_LIKE(model, bits) expand_integer(expansion->function, model, bits)
#define FLOAT_LIKE(model, number) ir_float(expansion->function, (model)->type, number)

static inline struct ir_value *expand_unary(struct ir_function *function, enum ir_op op,
                                            struct ir_value *a) {
  return ir_unary(function, op, a->type, a);
}

static inline struct ir_value *expand_integer(struct ir_function *function,
                                              const struct ir_value *model, uint64_t bits) {
  return ir_constant(function, model->type, bits & ir_ones(ir_bits(model->type)));
}

static inline uint64_t sign_bit(unsigned bits) {
  return UINT64_C(1) << (bits - 1);
}

// The bits of the smallest normal float of a width, and of infinity.
static inline uint64_t smallest_normal(unsigned bits) {
  return UINT64_C(1) << (bits == 16 ? 10 : bits == 32 ? 23 : 52);
}

static inline uint64_t infinity(unsigned bits) {
  return sign_bit(bits) - smallest_normal(bits);
}

static inline struct ir_value *expand_without_subnormals(const struct expansion *expansion,
                                                         struct ir_value *value, unsigned bits) {
  struct ir_value *is_tiny = WITH(EQ, WITH(AND, value, infinity(bits)), 0);
  return TERNARY(SELECT, is_tiny, WITH(AND, value, sign_bit(bits)), value);
}
