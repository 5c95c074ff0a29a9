// Loads and stores of vectors and halves, shuffles, selection, and any and all.
#include "interp/builtins/rules.h"

enum { MAX_COMPONENTS = 16 };

// A rule's option.
enum {
  AS_HALF = 1,   // memory holds halves
  ALIGNED = 2,   // to the whole vector, and a vector of three takes the room of four
  WITH_MODE = 4, // the last operand is a rounding mode
};

struct vector_place {
  struct ir_access access;
  struct ir_value *pointer;
};

// From the offset at operand `index` and the pointer after it.
static struct vector_place locate(const struct expansion *expansion, size_t index, unsigned bits,
                                  uint32_t count) {
  struct lowering *lowering = expansion->lowering;
  const int option = expansion->rule->option;
  if (count > MAX_COMPONENTS || bits < 8 || bits & (bits - 1))
    lower_refuse(lowering, "the data must be up to 16 numbers of 8, 16, 32 or 64 bits");
  const unsigned size = option & AS_HALF ? sizeof(uint16_t) : bits / 8;
  const unsigned stride = size * (option & ALIGNED && count == 3 ? 4 : count);
  struct ir_value *pointer = operand_pointer(expansion, index + 1);
  return (struct vector_place){{lower_space(lowering, operand_type(expansion, index + 1)), size,
                                count, option & ALIGNED ? stride : size},
                               lower_element(lowering, pointer,
                                             lower_scalar(lowering, expansion->first + index),
                                             operand_bits(expansion, index), stride)};
}

static void load(const struct expansion *expansion) {
  const unsigned bits = expansion->result_bits;
  const struct vector_place place = locate(expansion, 0, bits, expansion->result_count);
  const struct scalars result = lower_scalars(expansion->lowering, expansion->result_count);
  ir_load(expansion->function, place.access, place.pointer, result.items);
  for (uint32_t i = 0; expansion->rule->option & AS_HALF && i < result.count; i++)
    result.items[i] = expand_float_conversion(expansion, result.items[i], 16, bits, ROUND_TO_EVEN);
  lower_define(expansion->lowering, result);
}

static void store(const struct expansion *expansion) {
  const int option = expansion->rule->option;
  const struct scalars data =
      option & AS_HALF ? operand_prepared(expansion, 0) : operand_scalars(expansion, 0);
  const unsigned bits = operand_bits(expansion, 0);
  const struct vector_place place = locate(expansion, 1, bits, data.count);
  const uint32_t mode = option & WITH_MODE ? operand_literal(expansion, 3)
                                           : float_mode_of(expansion->lowering, 16).rounding;
  if (mode >= ROUNDING_COUNT)
    lower_refuse(expansion->lowering, "there is no rounding mode %u", mode);
  for (uint32_t i = 0; option & AS_HALF && i < data.count; i++)
    data.items[i] = expand_float_conversion(expansion, data.items[i], bits, 16, mode);
  ir_store(expansion->function, place.access, place.pointer, data.items);
}

static void require_same_width(const struct expansion *expansion, size_t operands) {
  for (size_t i = 0; i < operands; i++)
    if (operand_bits(expansion, i) != expansion->result_bits)
      lower_refuse(expansion->lowering, "operand %zu has the wrong type", i + 1);
}

// One of `count` values, a power of two, by the low bits of `index`.
static struct ir_value *pick(const struct expansion *expansion, struct ir_value *const *values,
                             uint32_t count, struct ir_value *index) {
  if (index->op == IR_CONSTANT || count == 1)
    return values[index->constant & (count - 1)];
  const uint32_t half = count / 2;
  struct ir_value *lower = pick(expansion, values, half, index);
  return TERNARY(SELECT, WITH(NE, WITH(AND, index, half), 0),
                 pick(expansion, values + half, half, index), lower);
}

// The option is how many vectors come before the mask.
static void shuffle(const struct expansion *expansion) {
  const size_t sources = (size_t)expansion->rule->option;
  require_same_width(expansion, sources + 1);
  struct ir_value *values[2 * MAX_COMPONENTS];
  const uint32_t count = operand_scalars(expansion, 0).count;
  if (count > MAX_COMPONENTS || count & (count - 1))
    lower_refuse(expansion->lowering, "a vector of %u components cannot be shuffled", count);
  for (uint32_t i = 0; i < sources * count; i++)
    values[i] = lower_component(expansion->lowering, expansion->first + i / count, i % count);
  const struct scalars mask = operand_scalars(expansion, sources);
  const struct scalars result = lower_scalars(expansion->lowering, mask.count);
  for (uint32_t i = 0; i < mask.count; i++)
    result.items[i] = pick(expansion, values, sources * count, mask.items[i]);
  lower_define(expansion->lowering, result);
}

// The shorter form with XOR would let uninitialised bits that are not chosen reach the result.
static struct ir_value *select_bits(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(OR, BINARY(AND, x[0], ir_not(expansion->function, x[2])), BINARY(AND, x[1], x[2]));
}

// A vector's component chooses by its top bit, and a scalar by being other than zero.
static struct ir_value *select_value(const struct expansion *expansion, struct ir_value *const *x) {
  const unsigned spare = ir_bits(x[2]->type) - expansion->result_bits;
  struct ir_value *second =
      expansion->result_count > 1 ? WITH(SLT, WITH(SHL, x[2], spare), 0) : WITH(NE, x[2], 0);
  return TERNARY(SELECT, second, x[1], x[0]);
}

// Its three operands may be integers or floats alike.
static void selection(const struct expansion *expansion) {
  require_same_width(expansion, 3);
  const struct scalars result = lower_scalars(expansion->lowering, expansion->result_count);
  for (uint32_t i = 0; i < result.count; i++) {
    struct ir_value *operands[3];
    for (size_t k = 0; k < COUNT_OF(operands); k++)
      operands[k] = lower_component(expansion->lowering, expansion->first + k, i);
    result.items[i] = expansion->rule->each(expansion, operands);
  }
  lower_define(expansion->lowering, result);
}

static void fold_bools(const struct expansion *expansion) {
  require_same_width(expansion, 1);
  const struct scalars bools = operand_scalars(expansion, 0);
  struct ir_value *result = bools.items[0];
  for (uint32_t i = 1; i < bools.count; i++)
    result = ir_binary(expansion->function, expansion->rule->option, result, bools.items[i]);
  lower_define_scalar(expansion->lowering, result);
}

const struct rule vector_rules[] = {
    {STD(Vloadn), .whole = load},
    {STD(Vload_half), .option = AS_HALF, load},
    {STD(Vload_halfn), .option = AS_HALF, load},
    {STD(Vloada_halfn), .option = AS_HALF | ALIGNED, load},
    {STD(Vstoren), .whole = store},
    {STD(Vstore_half), "b", .option = AS_HALF, store},
    {STD(Vstore_halfn), "b", .option = AS_HALF, store},
    {STD(Vstorea_halfn), "b", .option = AS_HALF | ALIGNED, store},
    {STD(Vstore_half_r), "b", .option = AS_HALF | WITH_MODE, store},
    {STD(Vstore_halfn_r), "b", .option = AS_HALF | WITH_MODE, store},
    {STD(Vstorea_halfn_r), "b", .option = AS_HALF | ALIGNED | WITH_MODE, store},
    {STD(Shuffle), .option = 1, shuffle},
    {STD(Shuffle2), .option = 2, shuffle},
    {STD(Bitselect), .each = select_bits, .whole = selection},
    {STD(Select), .each = select_value, .whole = selection},
    {SpvOpAny, .option = IR_OR, fold_bools},
    {SpvOpAll, .option = IR_AND, fold_bools},
    {0},
};
