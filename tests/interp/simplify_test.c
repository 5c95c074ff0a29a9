// Random expressions, as the builder simplifies them, against C's own arithmetic.
#include "base/random.h"
#include "interp/ir/arenas.h"
#include "tests/support/unit.h"

enum { INPUTS = 4, SAMPLES = 16, NODES = 40, TRIALS = 6000 };

struct node {
  struct ir_value *value;
  uint64_t expected[SAMPLES];
};

struct trial {
  struct ir_function function;
  struct random random;
  uint64_t inputs[INPUTS][SAMPLES];
  struct node nodes[NODES];
  size_t count;
};

static uint64_t awkward_number(struct random *random) {
  static const uint64_t SMALL[] = {0, 1, 2, 3, 7, 8, 16, 24, 31, 32, 255, 1000, 65535};
  const uint64_t small = SMALL[random_below(random, COUNT_OF(SMALL))];
  switch (random_below(random, 8)) {
  case 0: return -small;
  case 1: return ((uint64_t)1 << random_below(random, 64)) - random_below(random, 2);
  case 2: return random_next(random) >> random_below(random, 64);
  default: return small;
  }
}

static int64_t as_signed(uint64_t bits, unsigned width) {
  return width == 32 ? (int32_t)bits : (int64_t)bits;
}

static uint64_t reference(enum ir_op op, unsigned width, uint64_t a, uint64_t b) {
  const int64_t x = as_signed(a, width), y = as_signed(b, width);
  switch (op) {
  case IR_ADD: return a + b;
  case IR_SUB: return a - b;
  case IR_MUL: return a * b;
  case IR_UDIV: return b ? a / b : a;
  case IR_SDIV: return y == -1 ? -a : y ? (uint64_t)(x / y) : a;
  case IR_AND: return a & b;
  case IR_OR: return a | b;
  case IR_XOR: return a ^ b;
  case IR_SHL: return a << b % width;
  case IR_LSHR: return a >> b % width;
  case IR_ASHR: return (uint64_t)(x >> b % width);
  case IR_EQ: return -(uint64_t)(a == b);
  case IR_NE: return -(uint64_t)(a != b);
  case IR_ULT: return -(uint64_t)(a < b);
  default: return -(uint64_t)(x <= y);
  }
}

static uint64_t evaluate(const struct trial *trial, const struct ir_value *value, size_t sample,
                         const uint64_t *known) {
  if (value->op == IR_CONSTANT)
    return value->constant;
  if (value->op == IR_INPUT)
    return trial->inputs[value->constant][sample] & ir_ones(ir_bits(value->type));
  uint64_t operands[3] = {0};
  for (size_t index = 0; index < value->operand_count; index++) {
    const struct ir_value *operand = value->operands[index];
    operands[index] = operand->block ? known[operand->id] : operand->constant;
  }
  return ir_evaluate(value->op, value->type, value->operands[0]->type, operands);
}

// Recent nodes are likeliest, which makes the chains that the rules look for.
static struct node pick(struct trial *trial, enum ir_type type, bool may_be_constant) {
  for (int tries = 0; tries < 20 && !(may_be_constant && random_next(&trial->random) & 1);
       tries++) {
    const size_t back =
        random_below(&trial->random, 1 + random_below(&trial->random, trial->count));
    if (trial->nodes[trial->count - 1 - back].value->type == type)
      return trial->nodes[trial->count - 1 - back];
  }
  struct node node = {ir_constant(&trial->function, type, awkward_number(&trial->random))};
  for (size_t sample = 0; sample < SAMPLES; sample++)
    node.expected[sample] = node.value->constant;
  return node;
}

static struct node random_node(struct trial *trial) {
  static const enum ir_op OPS[] = {IR_ADD, IR_SUB, IR_MUL,    IR_UDIV, IR_SDIV, IR_AND,   IR_AND,
                                   IR_OR,  IR_XOR, IR_SHL,    IR_LSHR, IR_ASHR, IR_EQ,    IR_NE,
                                   IR_ULT, IR_SLE, IR_SELECT, IR_ZEXT, IR_SEXT, IR_NARROW};
  struct ir_function *function = &trial->function;
  const enum ir_op op = OPS[random_below(&trial->random, COUNT_OF(OPS))];
  const bool converts = op >= IR_ZEXT;
  const enum ir_type type =
      (converts ? op == IR_NARROW : random_next(&trial->random) & 1) ? IR_64 : IR_32;
  const struct node a = pick(trial, type, false), b = pick(trial, type, true);
  const struct node condition = pick(trial, IR_32, false);
  struct node node = {converts ? ir_unary(function, op, type == IR_64 ? IR_32 : IR_64, a.value)
                      : op == IR_SELECT
                          ? ir_ternary(function, op, condition.value, a.value, b.value)
                          : ir_binary(function, op, a.value, b.value)};
  for (size_t sample = 0; sample < SAMPLES; sample++) {
    const uint64_t x = a.expected[sample], y = b.expected[sample];
    const uint64_t bits = op == IR_SEXT     ? (uint64_t)as_signed(x, 32)
                          : converts        ? x
                          : op == IR_SELECT ? (condition.expected[sample] >> 31 ? x : y)
                                            : reference(op, ir_bits(type), x, y);
    node.expected[sample] = bits & ir_ones(ir_bits(node.value->type));
  }
  return node;
}

static void run_trial(void *context) {
  struct trial *trial = context;
  struct ir_function *function = &trial->function;
  ir_insert_at_end(function, ir_block(function));
  for (; trial->count < INPUTS; trial->count++) {
    struct node *node = &trial->nodes[trial->count];
    node->value = ir_input(function, trial->count % 2 ? IR_64 : IR_32, (uint32_t)trial->count);
    for (size_t sample = 0; sample < SAMPLES; sample++) {
      trial->inputs[trial->count][sample] = awkward_number(&trial->random);
      node->expected[sample] = evaluate(trial, node->value, sample, NULL);
    }
  }
  for (; trial->count < NODES; trial->count++)
    trial->nodes[trial->count] = random_node(trial);

  uint64_t *known = IR_VALUE_TABLE(function, uint64_t);
  for (size_t sample = 0; sample < SAMPLES; sample++) {
    IR_FOR_EACH_VALUE (value, function->block)
      known[value->id] = evaluate(trial, value, sample, known);
    for (size_t index = 0; index < NODES; index++)
      assert_int_equal(evaluate(trial, trial->nodes[index].value, sample, known),
                       trial->nodes[index].expected[sample]);
  }
}

TEST(simplifying_never_changes_a_value) {
  for (uint64_t seed = 0; seed < TRIALS; seed++) {
    struct trial trial = {.random = {random_mix(seed)}};
    struct error error;
    assert_true(ir_create_arenas(&trial.function, &error));
    assert_true(ir_run_step(&trial.function, run_trial, &trial, &error));
    arena_destroy(trial.function.arena);
    arena_destroy(trial.function.values);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(simplifying_never_changes_a_value)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
