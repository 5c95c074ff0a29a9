// Cooperative matrices, which spirv/legalize.h has made vectors. Counted row by row, element e is
// component e / S of work-item e % S, where S is the size of the work-item's own sub-group.
//
// A value has as many components, called slots, as the launch's smallest sub-group needs. A slot
// that holds no element is a copy of element 0, so arithmetic on it raises no finding of its own.
#include "interp/builtins/builtins.h"
#include "interp/builtins/collectives.h"
#include "interp/builtins/small_floats.h"
#include "interp/lower/tables.h"

// SPIR-V's Cooperative Matrix Layouts and Operands, which an older grammar lacks.
enum { ROW_MAJOR, COLUMN_MAJOR };
enum { A_IS_SIGNED = 1, RESULT_IS_SIGNED = 8, SATURATES = 16, KNOWN_OPERANDS = 31 };

static const struct party SUB_GROUP = {SCOPE_SUB_GROUP};

struct cooperative_matrix {
  spirv_id type, component;
  uint32_t rows, columns, count, slots;
};

static const struct spirv_decoration *columns_of(const struct lowering *lowering, spirv_id type) {
  return spirv_decoration(lowering->module, type, SpvDecorationMatrixStride);
}

uint32_t lower_component_count(const struct lowering *lowering, spirv_id type) {
  const uint32_t count = spirv_component_count(lowering->module, type);
  const uint32_t holders = lowering->variant->smallest_sub_group;
  return holders && columns_of(lowering, type) ? (count + holders - 1) / holders : count;
}

static struct cooperative_matrix matrix_of(struct lowering *lowering, spirv_id type) {
  lower_leaves(lowering, type); // refuses another scope
  const struct spirv_decoration *columns = columns_of(lowering, type);
  const uint32_t count = spirv_component_count(lowering->module, type);
  if (!columns || !columns->operands[0] || count % columns->operands[0])
    lower_refuse(lowering, "type %%%u is not a cooperative matrix", type);
  return (struct cooperative_matrix){type,
                                     spirv_scalar_type(lowering->module, type),
                                     count / columns->operands[0],
                                     columns->operands[0],
                                     count,
                                     lower_component_count(lowering, type)};
}

static struct ir_value *number(const struct expansion *expansion, uint32_t value) {
  return ir_constant(expansion->function, IR_32, value);
}

static struct ir_value *sub_group_size(const struct expansion *expansion) {
  return expansion_built_in(expansion, SpvBuiltInSubgroupSize);
}

static struct ir_value *own_id(const struct expansion *expansion) {
  return expansion_built_in(expansion, SpvBuiltInSubgroupLocalInvocationId);
}

struct matrix_position {
  struct ir_value *exists, *row, *column; // the first element's, if the slot holds none
};

static struct matrix_position position_of(const struct expansion *expansion,
                                          struct cooperative_matrix matrix, uint32_t slot) {
  struct ir_value *element =
      BINARY(ADD, WITH(MUL, sub_group_size(expansion), slot), own_id(expansion));
  struct ir_value *exists = WITH(ULT, element, matrix.count);
  element = TERNARY(SELECT, exists, element, number(expansion, 0));
  struct ir_value *row = WITH(UDIV, element, matrix.columns);
  return (struct matrix_position){exists, row,
                                  BINARY(SUB, element, WITH(MUL, row, matrix.columns))};
}

// Also makes the whole sub-group meet, which finds one that has diverged.
static void define_matrix(const struct expansion *expansion, struct cooperative_matrix matrix,
                          struct scalars slots) {
  struct ir_value *first =
      collective_pick(expansion, SUB_GROUP, slots.items[0], number(expansion, 0));
  for (uint32_t slot = 0; slot < slots.count; slot++)
    slots.items[slot] =
        TERNARY(SELECT, position_of(expansion, matrix, slot).exists, slots.items[slot], first);
  lower_define(expansion->lowering, slots);
}

static void length(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const spirv_id operand = lower_operand_id(lowering, 0); // old translators give a value
  const spirv_id value_type = spirv_type_of(lowering->module, operand);
  const struct cooperative_matrix matrix = matrix_of(lowering, value_type ? value_type : operand);
  struct ir_value *size = sub_group_size(expansion);
  struct ir_value *end = BINARY(SUB, WITH(ADD, size, matrix.count - 1), own_id(expansion));
  lower_define_scalar(lowering, BINARY(UDIV, end, size));
}

// Loads and stores.

struct storage {
  struct location start;
  struct ir_value *stride; // in bytes
  bool is_column_major;
  unsigned element_bits;
};

// The layout is at operand `index`, and then come the stride and the memory operands.
static struct storage storage_of(const struct expansion *expansion,
                                 struct cooperative_matrix matrix, size_t index) {
  struct lowering *lowering = expansion->lowering;
  const uint64_t layout = lower_constant_operand(lowering, index);
  if (layout != ROW_MAJOR && layout != COLUMN_MAJOR)
    lower_refuse(lowering, "the interpreter has no matrix layout %u", (unsigned)layout);
  const unsigned bits = spirv_scalar_bits(lowering->module, matrix.component);
  const uint64_t unit =
      lower_size_of(lowering, lower_pointee(lowering, operand_type(expansion, 0)));
  struct ir_value *stride = WITH(MUL, lower_integer(lowering, index + 1, 64, false), unit);
  size_t memory_operands = index + 2;
  return (struct storage){lower_memory_operand(lowering, 0, &memory_operands), stride,
                          layout == COLUMN_MAJOR,
                          bits == 4 ? 4 : 8 * (unsigned)lower_size_of(lowering, matrix.component)};
}

// Where in its row or column an element starts, in bits.
static struct ir_value *bit_offset(const struct expansion *expansion, struct storage storage,
                                   struct matrix_position position) {
  return WITH(MUL, storage.is_column_major ? position.row : position.column, storage.element_bits);
}

static struct ir_value *address_of(const struct expansion *expansion, struct storage storage,
                                   struct matrix_position position) {
  struct lowering *lowering = expansion->lowering;
  struct ir_value *line = ir_resize(
      expansion->function, storage.is_column_major ? position.column : position.row, 32, 64, false);
  struct ir_value *start =
      lower_element(lowering, storage.start.pointer, BINARY(MUL, line, storage.stride), 64, 1);
  return lower_element(lowering, start, WITH(LSHR, bit_offset(expansion, storage, position), 3), 32,
                       1);
}

static struct ir_value *load_element(const struct expansion *expansion,
                                     struct cooperative_matrix matrix, struct storage storage,
                                     struct matrix_position position) {
  struct ir_value *pointer = address_of(expansion, storage, position);
  if (storage.element_bits != 4)
    return lower_load(expansion->lowering, matrix.component, storage.start.space, pointer, 0,
                      storage.start.is_volatile)
        .items[0];
  struct ir_value *byte;
  ir_load(expansion->function,
          (struct ir_access){storage.start.space, 1, 1, 1, storage.start.is_volatile}, pointer,
          &byte);
  return WITH(AND, BINARY(LSHR, byte, WITH(AND, bit_offset(expansion, storage, position), 4)), 0xf);
}

static void load(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const struct cooperative_matrix matrix = matrix_of(lowering, lowering->instruction.type);
  const struct storage storage = storage_of(expansion, matrix, 1);
  const struct scalars slots = lower_scalars(lowering, matrix.slots);
  for (uint32_t slot = 0; slot < matrix.slots; slot++) {
    const struct matrix_position position = position_of(expansion, matrix, slot);
    const struct lowered_guard guard =
        lower_guard(lowering, position.exists,
                    ir_constant(expansion->function, ir_type_for(expansion->result_bits), 0));
    slots.items[slot] =
        lower_end_guard(lowering, guard, load_element(expansion, matrix, storage, position));
  }
  define_matrix(expansion, matrix, slots);
}

static void store(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const struct cooperative_matrix matrix = matrix_of(lowering, operand_type(expansion, 1));
  const struct storage storage = storage_of(expansion, matrix, 2);
  const struct scalars slots = operand_scalars(expansion, 1);
  if (storage.element_bits == 4)
    lower_refuse(lowering, "the interpreter cannot store a matrix of 4-bit integers");
  collective_pick(expansion, SUB_GROUP, own_id(expansion), number(expansion, 0)); // all must come
  for (uint32_t slot = 0; slot < matrix.slots; slot++) {
    const struct matrix_position position = position_of(expansion, matrix, slot);
    const struct lowered_guard guard = lower_guard(lowering, position.exists, NULL);
    lower_store(lowering, matrix.component, storage.start.space,
                address_of(expansion, storage, position), (struct scalars){slots.items + slot, 1},
                0, storage.start.is_volatile);
    lower_end_guard(lowering, guard, NULL);
  }
}

// Multiplication. Every work-item collects both factors in a private array, and works out its own
// elements from there. The checks then follow the values as they do through any other code.

enum { A, B, C, MATRIX_OPERANDS };

struct product {
  struct cooperative_matrix matrices[MATRIX_OPERANDS];
  uint32_t flags;
  bool is_float;
  enum ir_type type;        // that the sums are formed in
  struct ir_value *factors; // the array: A's elements, B's, and one for slots that hold none
};

static struct scalars widened_operand(const struct expansion *expansion,
                                      const struct product *product, size_t index) {
  const struct scalars given = operand_scalars(expansion, index);
  const struct scalars wide = lower_scalars(expansion->lowering, given.count);
  if (operand_is_float(expansion, index) != product->is_float)
    lower_refuse(expansion->lowering, "the interpreter cannot mix integer and float matrices");
  for (uint32_t slot = 0; slot < given.count; slot++) {
    struct ir_value *value = given.items[slot];
    if (product->is_float)
      value = expand_to_native_float(expansion, value, operand_type(expansion, index));
    wide.items[slot] = product->is_float
                           ? expand_float_conversion(expansion, value, ir_bits(value->type),
                                                     ir_bits(product->type), ROUND_TO_EVEN)
                           : ir_resize(expansion->function, value, operand_bits(expansion, index),
                                       64, product->flags & A_IS_SIGNED << index);
  }
  return wide;
}

static struct ir_access factor_access(const struct product *product) {
  return (struct ir_access){SPACE_PRIVATE, ir_bits(product->type) / 8, 1, 1, .is_check = true};
}

static struct ir_value *factor_address(const struct expansion *expansion,
                                       const struct product *product, struct ir_value *index) {
  return lower_element(expansion->lowering, product->factors, index, 32,
                       factor_access(product).size);
}

static void collect_factors(const struct expansion *expansion, struct product *product) {
  struct lowering *lowering = expansion->lowering;
  const uint32_t spare = product->matrices[A].count + product->matrices[B].count;
  const struct scalars slots[] = {widened_operand(expansion, product, A),
                                  widened_operand(expansion, product, B)};
  product->factors = lower_new_variable(lowering, lowering->instruction.result,
                                        (spare + 1ULL) * factor_access(product).size);
  const struct lowered_loop holders = lower_loop(lowering, sub_group_size(expansion));
  for (size_t which = A; which <= B; which++)
    for (uint32_t slot = 0; slot < slots[which].count; slot++) {
      struct ir_value *value =
          collective_pick(expansion, SUB_GROUP, slots[which].items[slot], holders.index);
      struct ir_value *element =
          BINARY(ADD, WITH(MUL, sub_group_size(expansion), slot), holders.index);
      struct ir_value *index =
          TERNARY(SELECT, WITH(ULT, element, product->matrices[which].count),
                  WITH(ADD, element, which == B ? product->matrices[A].count : 0),
                  number(expansion, spare));
      ir_store(expansion->function, factor_access(product),
               factor_address(expansion, product, index), &value);
    }
  lower_end_loop(lowering, holders);
}

static struct ir_value *factor_at(const struct expansion *expansion, const struct product *product,
                                  size_t which, struct ir_value *row, struct ir_value *column) {
  struct ir_value *element = BINARY(ADD, WITH(MUL, row, product->matrices[which].columns), column);
  struct ir_value *index = WITH(ADD, element, which == B ? product->matrices[A].count : 0), *value;
  ir_load(expansion->function, factor_access(product), factor_address(expansion, product, index),
          &value);
  return value;
}

// Adds the products to the IR's slots from `first_sum` on, in the order of A's columns.
static void accumulate(const struct expansion *expansion, const struct product *product,
                       uint32_t first_sum) {
  struct ir_function *function = expansion->function;
  const struct lowered_loop inner =
      lower_loop(expansion->lowering, number(expansion, product->matrices[A].columns));
  for (uint32_t slot = 0; slot < product->matrices[C].slots; slot++) {
    const struct matrix_position position = position_of(expansion, product->matrices[C], slot);
    struct ir_value *a = factor_at(expansion, product, A, position.row, inner.index);
    struct ir_value *b = factor_at(expansion, product, B, inner.index, position.column);
    struct ir_value *sum = ir_get(function, first_sum + slot);
    ir_set(function, first_sum + slot,
           product->is_float ? TERNARY(FMA, a, b, sum) : BINARY(ADD, BINARY(MUL, a, b), sum));
  }
  lower_end_loop(expansion->lowering, inner);
}

// Both terms have 64 bits. The second is first limited to what the first has room for.
static struct ir_value *add_saturating(const struct expansion *expansion, struct ir_value *x,
                                       struct ir_value *y, bool is_signed) {
  const unsigned bits = expansion->result_bits;
  if (!is_signed && bits == 64)
    return BINARY(ADD, x, BINARY(UMIN, y, NOT(x)));
  struct ir_value *low = BINARY(SUB, INTEGER_LIKE(x, sign_bit(64)), WITH(SMIN, x, 0));
  struct ir_value *high = BINARY(SUB, INTEGER_LIKE(x, INT64_MAX), WITH(SMAX, x, 0));
  struct ir_value *sum = BINARY(ADD, x, BINARY(SMIN, BINARY(SMAX, y, low), high));
  return WITH(SMIN, WITH(SMAX, sum, is_signed ? -sign_bit(bits) : 0), ir_ones(bits) >> is_signed);
}

static struct product product_of(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const struct cooperative_matrix result = matrix_of(lowering, lowering->instruction.type);
  struct product product = {.flags = spirv_operand_or(lowering->instruction, MATRIX_OPERANDS, 0),
                            .is_float = expansion->result_is_float};
  bool is_wide = !product.is_float || expansion->result_bits == 64;
  for (size_t index = 0; index < MATRIX_OPERANDS; index++) {
    product.matrices[index] = matrix_of(lowering, operand_type(expansion, index));
    is_wide |= operand_bits(expansion, index) == 64;
  }
  product.type = is_wide ? IR_64 : IR_32;
  const struct cooperative_matrix *m = product.matrices;
  if (m[A].columns != m[B].rows || m[A].rows != m[C].rows || m[B].columns != m[C].columns ||
      m[C].rows != result.rows || m[C].columns != result.columns)
    lower_refuse(lowering, "the matrices do not fit each other");
  if (product.flags & ~(uint32_t)KNOWN_OPERANDS)
    lower_refuse(lowering, "the interpreter has no matrix operands %#x",
                 product.flags & ~(uint32_t)KNOWN_OPERANDS);
  return product;
}

static void multiply_add(const struct expansion *expansion) {
  struct ir_function *function = expansion->function;
  struct product product = product_of(expansion);
  const bool saturates = !product.is_float && product.flags & SATURATES;
  const struct scalars slots = widened_operand(expansion, &product, C);
  collect_factors(expansion, &product);
  const uint32_t first_sum = (uint32_t)function->slots.count;
  for (uint32_t slot = 0; slot < slots.count; slot++)
    ir_set(function, ir_slot(function, product.type, NULL),
           saturates ? ir_constant(function, IR_64, 0) : slots.items[slot]);
  accumulate(expansion, &product, first_sum);
  for (uint32_t slot = 0; slot < slots.count; slot++) {
    struct ir_value *sum = ir_get(function, first_sum + slot);
    if (saturates)
      sum = add_saturating(expansion, sum, slots.items[slot], product.flags & RESULT_IS_SIGNED);
    slots.items[slot] = product.is_float
                            ? expand_to_result_float(expansion, sum)
                            : ir_resize(function, sum, 64, expansion->result_bits, false);
  }
  define_matrix(expansion, matrix_of(expansion->lowering, expansion->lowering->instruction.type),
                slots);
}

// A kernel may name a component that it has only in a smaller sub-group, behind a test of the
// length.
static bool lower_absent_component(struct lowering *lowering) {
  const bool extracts = lowering->instruction.opcode == SpvOpCompositeExtract;
  if (!extracts && lowering->instruction.opcode != SpvOpCompositeInsert)
    return false;
  const size_t composite = extracts ? 0 : 1;
  const spirv_id type = lower_operand_type(lowering, composite);
  if (!columns_of(lowering, type) ||
      lower_operand_id(lowering, composite + 1) < lower_component_count(lowering, type))
    return false;
  const struct scalars slots = lower_operand(lowering, composite);
  if (extracts)
    lower_define_scalar(lowering,
                        ir_add(lowering->function, IR_UNDEFINED, slots.items[0]->type, NULL, 0));
  else
    lower_define(lowering, slots);
  return true;
}

bool lower_matrices(struct lowering *lowering) {
  static const struct rule RULES[] = {
      {SpvOpCooperativeMatrixLoadKHR, .whole = load},
      {SpvOpCooperativeMatrixStoreKHR, .whole = store},
      {SpvOpCooperativeMatrixMulAddKHR, .whole = multiply_add},
      {SpvOpCooperativeMatrixLengthKHR, .whole = length},
      {0},
  };
  const struct rule *rule = rule_find(lowering, RULES);
  if (!rule)
    return lower_absent_component(lowering);
  rule_apply(lowering, rule);
  return true;
}
