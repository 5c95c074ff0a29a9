// Work-group and sub-group instructions, uniform and not.
#include "interp/builtins/collectives.h"

#include "runtime/bits.h"

_Static_assert(LAUNCH_MAX_SUB_GROUP_SIZE <= 64, "a ballot is held in 64 bits");

// A rule's option is an enum ir_op or a value of the function's own, and these.
enum {
  OPTION_MASK = 0xff,
  ACTIVE = 0x100,            // it takes the work-items of the sub-group that are here
  UNSCOPED = ACTIVE | 0x200, // and has no scope operand
};

static int option_of(const struct expansion *expansion) {
  return expansion->rule->option & OPTION_MASK;
}

// The index of the first operand after the scope.
static size_t start_of(const struct expansion *expansion) {
  return (expansion->rule->option & UNSCOPED) != UNSCOPED;
}

static struct party party_of(const struct expansion *expansion) {
  const struct party party = {start_of(expansion) ? lower_execution_scope(expansion->lowering, 0)
                                                  : SCOPE_SUB_GROUP,
                              expansion->rule->option & ACTIVE};
  if (party.active_only && party.scope != SCOPE_SUB_GROUP)
    lower_refuse(expansion->lowering,
                 "a non-uniform instruction must have the scope of a sub-group");
  return party;
}

static struct ir_value *own_id(const struct expansion *expansion) {
  return expansion_built_in(expansion, SpvBuiltInSubgroupLocalInvocationId);
}

static struct ir_value *widen(const struct expansion *expansion, struct ir_value *value) {
  return ir_resize(expansion->function, value, ir_bits(value->type), 64, false);
}

static struct ir_value *reduce(const struct expansion *expansion, enum ir_op op,
                               struct ir_value *value) {
  return collective_fold(expansion, party_of(expansion), (struct fold){op}, value);
}

// Reductions and scans.

static uint64_t identity_of(enum ir_op op, unsigned bits) {
  const double number = op == IR_FMUL ? 1 : op == IR_FMIN ? INFINITY : -INFINITY;
  switch (op) {
  case IR_MUL: return 1;
  case IR_AND:
  case IR_UMIN: return UINT64_MAX;
  case IR_SMIN: return sign_bit(bits) - 1;
  case IR_SMAX: return sign_bit(bits);
  case IR_FMUL:
  case IR_FMIN:
  case IR_FMAX: return bits == 64 ? bits_of_double(number) : bits_of_float((float)number);
  default: return 0;
  }
}

static void arithmetic(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const unsigned bits = operand_bits(expansion, 2);
  const bool is_float = operand_is_float(expansion, 2);
  const enum ir_op op = option_of(expansion);
  struct fold fold = {op, operand_literal(expansion, 1), 0, identity_of(op, bits),
                      is_float && bits == 16};
  if (fold.operation > SpvGroupOperationClusteredReduce)
    lower_refuse(lowering, "the group operation %s is not supported",
                 spirv_enumerant_name(SPIRV_KIND_GROUP_OPERATION, fold.operation));
  if (fold.operation == SpvGroupOperationClusteredReduce)
    fold.cluster_size = (uint32_t)lower_constant_operand(lowering, 3);

  const struct scalars values = operand_scalars(expansion, 2),
                       result = lower_scalars(lowering, values.count);
  for (uint32_t i = 0; i < values.count; i++) {
    struct ir_value *value = values.items[i];
    if (is_float)
      value = lower_from_half(lowering, value, bits);
    else if (op == IR_SMIN || op == IR_SMAX)
      value = lower_sign_extend(lowering, value, bits);
    value = collective_fold(expansion, party_of(expansion), fold, value);
    result.items[i] = is_float   ? lower_to_half(lowering, value, bits)
                      : bits > 1 ? lower_wrap(lowering, value, bits)
                                 : value;
  }
  lower_define(lowering, result);
}

// Votes and ballots.

static void vote(const struct expansion *expansion) {
  struct ir_value *predicate = lower_scalar(expansion->lowering, start_of(expansion));
  lower_define_scalar(expansion->lowering, reduce(expansion, option_of(expansion), predicate));
}

static struct ir_value *first_id(const struct expansion *expansion) {
  return reduce(expansion, IR_UMIN, own_id(expansion));
}

static void elect(const struct expansion *expansion) {
  lower_define_scalar(expansion->lowering, BINARY(EQ, first_id(expansion), own_id(expansion)));
}

static void all_equal(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const size_t index = start_of(expansion);
  const bool is_float = operand_is_float(expansion, index);
  const struct scalars values = operand_scalars(expansion, index);
  struct ir_value *first = first_id(expansion), *equal = INTEGER_LIKE(first, UINT32_MAX);
  for (uint32_t i = 0; i < values.count; i++) {
    struct ir_value *own =
        is_float ? lower_from_half(lowering, values.items[i], operand_bits(expansion, index))
                 : values.items[i];
    struct ir_value *other = collective_pick(expansion, party_of(expansion), own, first);
    equal = BINARY(AND, equal, is_float ? BINARY(FEQ, own, other) : BINARY(EQ, own, other));
  }
  lower_define_scalar(lowering, reduce(expansion, IR_AND, equal));
}

static struct ir_value *bit_at(const struct expansion *expansion, struct ir_value *id) {
  return BINARY(SHL, ir_constant(expansion->function, IR_64, 1), widen(expansion, id));
}

static void ballot(const struct expansion *expansion) {
  struct ir_value *own = bit_at(expansion, own_id(expansion));
  struct ir_value *predicate = lower_scalar(expansion->lowering, start_of(expansion));
  struct ir_value *votes =
      reduce(expansion, IR_OR, TERNARY(SELECT, predicate, own, INTEGER_LIKE(own, 0)));
  const struct scalars words = lower_scalars(expansion->lowering, 4);
  for (uint32_t i = 0; i < words.count; i++)
    words.items[i] =
        ir_resize(expansion->function, i < 2 ? WITH(LSHR, votes, 32 * i) : INTEGER_LIKE(votes, 0),
                  64, 32, false);
  lower_define(expansion->lowering, words);
}

// Half of the ballot at operand `index`.
static struct ir_value *ballot_half(const struct expansion *expansion, size_t index, size_t half) {
  struct ir_value *low = lower_component(expansion->lowering, index, 2 * half);
  struct ir_value *high = lower_component(expansion->lowering, index, 2 * half + 1);
  return BINARY(OR, widen(expansion, low), WITH(SHL, widen(expansion, high), 32));
}

// The bits of the ballot at operand `index`, up to and including that of work-item `last`.
static struct ir_value *ballot_through(const struct expansion *expansion, size_t index,
                                       struct ir_value *last) {
  return BINARY(AND, ballot_half(expansion, index, 0),
                WITH(SUB, WITH(SHL, bit_at(expansion, last), 1), 1));
}

static struct ir_value *whole_ballot(const struct expansion *expansion, size_t index) {
  return ballot_through(expansion, index,
                        WITH(SUB, expansion_built_in(expansion, SpvBuiltInSubgroupMaxSize), 1));
}

static void define_count(const struct expansion *expansion, struct ir_value *count) {
  if (!expansion->result_bits)
    lower_refuse(expansion->lowering, "the result must be an integer");
  lower_define_scalar(expansion->lowering,
                      ir_resize(expansion->function, count, 64, expansion->result_bits, false));
}

// The bit that the last operand names, or the work-item's own.
static void ballot_bit(const struct expansion *expansion) {
  struct ir_value *id = operand_count(expansion) > 2
                            ? lower_integer(expansion->lowering, 2, 32, false)
                            : own_id(expansion);
  struct ir_value *half = TERNARY(SELECT, WITH(ULT, id, 64), ballot_half(expansion, 1, 0),
                                  ballot_half(expansion, 1, 1));
  lower_define_scalar(expansion->lowering, WITH(NE, BINARY(AND, half, bit_at(expansion, id)), 0));
}

static void ballot_count(const struct expansion *expansion) {
  const SpvGroupOperation operation = operand_literal(expansion, 1);
  struct ir_value *bits = operation == SpvGroupOperationReduce
                              ? whole_ballot(expansion, 2)
                              : ballot_through(expansion, 2, own_id(expansion));
  if (operation == SpvGroupOperationExclusiveScan)
    bits = BINARY(AND, bits, NOT(bit_at(expansion, own_id(expansion))));
  define_count(expansion, UNARY(POPCOUNT, bits));
}

static void ballot_lowest(const struct expansion *expansion) {
  define_count(expansion, UNARY(CTZ, whole_ballot(expansion, 1)));
}

static void ballot_highest(const struct expansion *expansion) {
  struct ir_value *zeros = UNARY(CLZ, whole_ballot(expansion, 1));
  define_count(expansion, BINARY(SUB, INTEGER_LIKE(zeros, 63), zeros));
}

// Broadcasts and shuffles.

static struct scalars pick_all(const struct expansion *expansion, size_t index,
                               struct ir_value *source) {
  const struct scalars values = operand_scalars(expansion, index),
                       result = lower_scalars(expansion->lowering, values.count);
  for (uint32_t i = 0; i < values.count; i++)
    result.items[i] = collective_pick(expansion, party_of(expansion), values.items[i], source);
  return result;
}

// The linear form of a local id of one to three dimensions.
static struct ir_value *linear_id(const struct expansion *expansion, size_t index) {
  const struct scalars id = operand_scalars(expansion, index);
  if (id.count == 0 || id.count > 3)
    lower_refuse(expansion->lowering, "a local id has one to three components");
  struct ir_value *linear = widen(expansion, id.items[id.count - 1]);
  for (uint32_t i = id.count - 1; i-- > 0;) {
    struct ir_value *size = lower_built_in(expansion->lowering, SpvBuiltInWorkgroupSize, i);
    linear = BINARY(ADD, BINARY(MUL, linear, size), widen(expansion, id.items[i]));
  }
  return ir_resize(expansion->function, WITH(UMIN, linear, UINT32_MAX), 64, 32, false);
}

enum shuffle_pattern {
  FROM_ID,
  FROM_FIRST,
  FROM_XOR,
  FROM_BELOW,
  FROM_ABOVE,
  FROM_ROTATION,
  FROM_QUAD,
  FROM_QUAD_SWAP
};

static struct ir_value *source_of(const struct expansion *expansion) {
  const enum shuffle_pattern pattern = option_of(expansion);
  if (pattern == FROM_FIRST)
    return first_id(expansion);
  struct ir_value *given = linear_id(expansion, start_of(expansion) + 1);
  if (pattern == FROM_ID)
    return given;
  struct ir_value *own = own_id(expansion);
  switch (pattern) {
  case FROM_XOR: return BINARY(XOR, own, given);
  case FROM_BELOW: return BINARY(SUB, own, given);
  case FROM_ABOVE: return BINARY(ADD, own, given);
  case FROM_QUAD: return BINARY(ADD, WITH(AND, own, ~3U), given);
  case FROM_QUAD_SWAP: return BINARY(XOR, own, WITH(ADD, given, 1));
  default: break;
  }
  struct ir_value *size = operand_count(expansion) > 3
                              ? lower_integer(expansion->lowering, 3, 32, false)
                              : expansion_built_in(expansion, SpvBuiltInSubgroupMaxSize);
  struct ir_value *within = WITH(SUB, size, 1);
  return BINARY(ADD, BINARY(AND, BINARY(ADD, own, given), within), BINARY(AND, own, NOT(within)));
}

static void shuffle(const struct expansion *expansion) {
  lower_define(expansion->lowering, pick_all(expansion, start_of(expansion), source_of(expansion)));
}

// SPV_INTEL_subgroups: a window that slides over two values of each work-item, laid end to end.
static void shuffle_pair(const struct expansion *expansion) {
  struct ir_value *size = expansion_built_in(expansion, SpvBuiltInSubgroupMaxSize);
  struct ir_value *delta = lower_integer(expansion->lowering, 2, 32, false);
  struct ir_value *source =
      BINARY(ADD, own_id(expansion),
             option_of(expansion) == FROM_ABOVE ? delta : BINARY(SUB, size, delta));
  if (operand_type(expansion, 0) != operand_type(expansion, 1))
    lower_refuse(expansion->lowering, "the operands differ in type");
  const struct scalars result = pick_all(expansion, 0, source);
  const struct scalars second = pick_all(expansion, 1, BINARY(SUB, source, size));
  for (uint32_t i = 0; i < result.count; i++)
    result.items[i] = TERNARY(SELECT, BINARY(ULT, source, size), result.items[i], second.items[i]);
  lower_define(expansion->lowering, result);
}

#define RULE(opcode, function, choice) {SpvOp##opcode, .option = (choice), .whole = (function)}

// The uniform instruction and the non-uniform one. Those from an extension have a suffix.
#define ARITHMETIC(name, suffix, op)                                                               \
  RULE(Group##name##suffix, arithmetic, op), RULE(GroupNonUniform##name, arithmetic, (op) | ACTIVE)

const struct rule group_rules[] = {
    ARITHMETIC(IAdd, , IR_ADD),
    ARITHMETIC(FAdd, , IR_FADD),
    ARITHMETIC(SMin, , IR_SMIN),
    ARITHMETIC(UMin, , IR_UMIN),
    ARITHMETIC(FMin, , IR_FMIN),
    ARITHMETIC(SMax, , IR_SMAX),
    ARITHMETIC(UMax, , IR_UMAX),
    ARITHMETIC(FMax, , IR_FMAX),
    ARITHMETIC(IMul, KHR, IR_MUL),
    ARITHMETIC(FMul, KHR, IR_FMUL),
    ARITHMETIC(BitwiseAnd, KHR, IR_AND),
    ARITHMETIC(BitwiseOr, KHR, IR_OR),
    ARITHMETIC(BitwiseXor, KHR, IR_XOR),
    ARITHMETIC(LogicalAnd, KHR, IR_AND),
    ARITHMETIC(LogicalOr, KHR, IR_OR),
    ARITHMETIC(LogicalXor, KHR, IR_XOR),

    RULE(GroupAll, vote, IR_AND),
    RULE(GroupAny, vote, IR_OR),
    RULE(GroupBroadcast, shuffle, FROM_ID),

    RULE(GroupNonUniformElect, elect, ACTIVE),
    RULE(GroupNonUniformAll, vote, IR_AND | ACTIVE),
    RULE(GroupNonUniformAny, vote, IR_OR | ACTIVE),
    RULE(GroupNonUniformAllEqual, all_equal, ACTIVE),
    RULE(GroupNonUniformBallot, ballot, ACTIVE),
    RULE(GroupNonUniformInverseBallot, ballot_bit, 0),
    RULE(GroupNonUniformBallotBitExtract, ballot_bit, 0),
    RULE(GroupNonUniformBallotBitCount, ballot_count, 0),
    RULE(GroupNonUniformBallotFindLSB, ballot_lowest, 0),
    RULE(GroupNonUniformBallotFindMSB, ballot_highest, 0),
    RULE(GroupNonUniformBroadcast, shuffle, FROM_ID | ACTIVE),
    RULE(GroupNonUniformBroadcastFirst, shuffle, FROM_FIRST | ACTIVE),
    RULE(GroupNonUniformShuffle, shuffle, FROM_ID | ACTIVE),
    RULE(GroupNonUniformShuffleXor, shuffle, FROM_XOR | ACTIVE),
    RULE(GroupNonUniformShuffleUp, shuffle, FROM_BELOW | ACTIVE),
    RULE(GroupNonUniformShuffleDown, shuffle, FROM_ABOVE | ACTIVE),
    RULE(GroupNonUniformRotateKHR, shuffle, FROM_ROTATION | ACTIVE),
    RULE(GroupNonUniformQuadBroadcast, shuffle, FROM_QUAD | ACTIVE),
    RULE(GroupNonUniformQuadSwap, shuffle, FROM_QUAD_SWAP | ACTIVE),

    RULE(SubgroupAllKHR, vote, IR_AND | UNSCOPED),
    RULE(SubgroupAnyKHR, vote, IR_OR | UNSCOPED),
    RULE(SubgroupAllEqualKHR, all_equal, UNSCOPED),
    RULE(SubgroupBallotKHR, ballot, UNSCOPED),
    RULE(SubgroupFirstInvocationKHR, shuffle, FROM_FIRST | UNSCOPED),
    RULE(SubgroupReadInvocationKHR, shuffle, FROM_ID | UNSCOPED),
    RULE(SubgroupShuffleINTEL, shuffle, FROM_ID | UNSCOPED),
    RULE(SubgroupShuffleXorINTEL, shuffle, FROM_XOR | UNSCOPED),
    RULE(SubgroupShuffleDownINTEL, shuffle_pair, FROM_ABOVE | UNSCOPED),
    RULE(SubgroupShuffleUpINTEL, shuffle_pair, FROM_BELOW | UNSCOPED),
    {0},
};
