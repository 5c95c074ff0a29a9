// Splits each address into what all lanes share and one index that varies; ir.h has the formula.
// The index is often the same in every iteration or work-group, and then its SHAPE is hoisted.
#include "interp/passes/passes.h"

enum { SPLIT_BUDGET = 32, SCALE_LIMIT = 1 << 24 };

// A sum. The uniform part is 0 and the varying part NULL where there is none.
struct parts {
  struct ir_value *uniform, *varying;
};

static struct ir_value *combine(struct ir_function *function, enum ir_op op, struct ir_value *a,
                                struct ir_value *b) {
  if (!b || (!a && op == IR_ADD))
    return b ? b : a;
  return ir_binary(function, op, a ? a : ir_constant(function, b->type, 0), b);
}

// All of this is arithmetic modulo a power of two, so it holds whether or not anything overflows.
static struct parts split(struct ir_function *function, struct ir_value *value, int *budget) {
  if (!value->is_varying)
    return (struct parts){value, NULL};
  const struct parts whole = {ir_constant(function, value->type, 0), value};
  if (--*budget < 0 || !value->operand_count)
    return whole;
  const enum ir_op op = value->op;
  struct ir_value *a = ir_operand(value, 0), *b = ir_operand(value, value->operand_count - 1);
  if (op == IR_ADD || op == IR_SUB) {
    const struct parts left = split(function, a, budget), right = split(function, b, budget);
    if (left.varying == a && right.varying == b)
      return whole;
    return (struct parts){ir_binary(function, op, left.uniform, right.uniform),
                          combine(function, op, left.varying, right.varying)};
  }
  if (op == IR_MUL && !a->is_varying) {
    b = a;
    a = ir_operand(value, 1);
  }
  if (op != IR_NARROW && !((op == IR_MUL || op == IR_SHL) && !b->is_varying))
    return whole;
  const struct parts inner = split(function, a, budget);
  if (inner.varying == a || !inner.varying)
    return whole;
  if (op == IR_NARROW)
    return (struct parts){ir_unary(function, op, IR_32, inner.uniform),
                          ir_unary(function, op, IR_32, inner.varying)};
  return (struct parts){
      ir_is_constant(inner.uniform, 0) ? inner.uniform : ir_binary(function, op, inner.uniform, b),
      ir_binary(function, op, inner.varying, b)};
}

static struct parts split_sum(struct ir_function *function, struct ir_value *value) {
  int budget = SPLIT_BUDGET;
  const struct parts parts = split(function, value, &budget);
  if (parts.varying && !parts.varying->is_varying)
    return (struct parts){ir_binary(function, IR_ADD, parts.uniform, parts.varying), NULL};
  return parts;
}

// Takes constant factors out of `*index`, as far as they are common to all its terms.
static uint32_t take_scale(struct ir_function *function, struct ir_value **index, int depth) {
  struct ir_value *value = *index;
  if (!depth || (value->op != IR_MUL && value->op != IR_SHL && value->op != IR_ADD))
    return 1;
  struct ir_value *a = ir_operand(value, 0), *b = ir_operand(value, 1);
  if (value->op == IR_ADD) {
    const uint32_t left = take_scale(function, &a, depth - 1);
    const uint32_t right = take_scale(function, &b, depth - 1);
    const uint32_t common = left < right ? left : right;
    if (common == 1 || left % common || right % common)
      return 1;
    *index = ir_binary(function, IR_ADD, ir_with(function, IR_MUL, a, left / common),
                       ir_with(function, IR_MUL, b, right / common));
    return common;
  }
  const uint64_t factor = value->op == IR_MUL ? b->constant : (uint64_t)1 << (b->constant & 63);
  if (b->op != IR_CONSTANT || !factor || factor > SCALE_LIMIT)
    return 1;
  const uint64_t scale = factor * take_scale(function, &a, depth - 1);
  if (scale > SCALE_LIMIT)
    return 1;
  *index = a;
  return (uint32_t)scale;
}

static void set_index(struct ir_function *function, struct ir_value **address,
                      struct ir_value *index, enum ir_index kind, uint32_t scale) {
  address[IR_INDEX] = index;
  address[IR_INDEX_SHAPE] = ir_add(function, IR_SHAPE, IR_32, &index, 1);
  address[IR_INDEX_SHAPE]->constant = ir_shape_constant(kind, scale);
}

static void split_address(struct ir_function *function, struct ir_value *pointer,
                          struct ir_value **address) {
  struct ir_value *zero = ir_constant(function, IR_64, 0);
  struct ir_value *root = pointer->op == IR_OFFSET ? ir_operand(pointer, 0) : pointer;
  const struct parts offset = split_sum(function, root == pointer ? zero : ir_operand(pointer, 1));
  address[IR_ROOT] = root;
  address[IR_OFFSET_BYTES] = offset.uniform;
  address[IR_BIAS] = address[IR_INDEX] = address[IR_INDEX_SHAPE] = ir_constant(function, IR_32, 0);
  if (root->is_varying) {
    address[IR_ROOT] = zero;
    if (offset.varying)
      address[IR_OFFSET_BYTES] = zero;
    set_index(function, address, offset.varying ? pointer : root, IR_INDEX_POINTER, 1);
    return;
  }
  if (!offset.varying)
    return;
  struct ir_value *index = offset.varying;
  const uint32_t scale = take_scale(function, &index, 4);
  if (index->op != IR_SEXT && index->op != IR_ZEXT) {
    set_index(function, address, index, IR_INDEX_64, scale);
    return;
  }
  struct parts narrow = split_sum(function, ir_operand(index, 0));
  if (!narrow.varying)
    narrow = (struct parts){address[IR_BIAS], ir_operand(index, 0)};
  address[IR_BIAS] = narrow.uniform;
  set_index(function, address, narrow.varying,
            index->op == IR_SEXT ? IR_INDEX_SIGNED_32 : IR_INDEX_UNSIGNED_32, scale);
}

static struct ir_value *spread(struct ir_function *function, struct ir_value *value) {
  if (value->is_varying)
    return value;
  value = ir_add(function, IR_SPREAD, value->type, &value, 1);
  value->is_varying = true;
  return value;
}

static void fuse_access(struct ir_function *function, struct ir_value *value) {
  const size_t rest = value->operand_count - 1;
  struct ir_value **operands =
      ARENA_ARRAY(function->values, struct ir_value *, IR_ADDRESS_COUNT + rest);
  const struct ir_value *before = value->previous;
  if (ir_continues_read(value)) {
    for (size_t index = 0; index < IR_ADDRESS_COUNT; index++)
      operands[index] = before->operands[index];
  } else {
    split_address(function, ir_operand(value, 0), operands);
  }
  const bool needs_rows = value->op == IR_STORE && operands[IR_INDEX]->is_varying;
  for (size_t index = 0; index < rest; index++) {
    struct ir_value *operand = ir_operand(value, index + 1);
    operands[IR_ADDRESS_COUNT + index] = needs_rows ? spread(function, operand) : operand;
  }
  value->op = value->op == IR_LOAD ? IR_READ : value->op == IR_STORE ? IR_WRITE : IR_UPDATE;
  value->operands = operands;
  value->operand_count = (uint32_t)(IR_ADDRESS_COUNT + rest);
}

void addresses_fuse(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function) {
    struct ir_value *last_read = NULL;
    IR_FOR_EACH_VALUE (value, block) {
      // The components of a vector become one op, so a checker's calls must not stand between them.
      if (value->op == IR_LOAD && last_read && last_read->access == value->access &&
          last_read->next != value) {
        ir_insert_after(function, last_read);
        ir_move(function, value);
      }
      last_read = value->op == IR_LOAD ? value : last_read;
      ir_insert_before(function, value);
      if (value->op == IR_LOAD || value->op == IR_STORE || value->op == IR_ATOMIC)
        fuse_access(function, value);
      for (size_t index = 0;
           value->op == IR_MAP && value->is_varying && index < value->operand_count; index++)
        value->operands[index] = spread(function, ir_operand(value, index));
    }
  }
}
