#include "interp/ir/ir.h"

#include <string.h>

enum { VALUE_LIMIT = 1 << 23 };

static const struct {
  const char *name;
  unsigned flags;
} OPS[IR_OP_COUNT] = {
#define X(name, flags) {#name, flags},
    IR_OPS(X)
#undef X
};

const char *ir_op_name(enum ir_op op) {
  return OPS[op].name;
}

const char *ir_space_name(enum memory_space space) {
  static const char *const NAMES[] = {"private", "global", "constant", "local", "generic"};
  return NAMES[space];
}

bool ir_has_flag(enum ir_op op, enum ir_flag flag) {
  return OPS[op].flags & flag;
}

void ir_insert_before(struct ir_function *function, struct ir_value *value) {
  function->block = value->block;
  function->cursor = value;
  function->place = value->place;
}

void ir_insert_after(struct ir_function *function, struct ir_value *value) {
  ir_insert_before(function, value);
  do
    function->cursor = function->cursor->next;
  while (function->cursor && function->cursor->op == IR_PHI);
}

void ir_insert_at_end(struct ir_function *function, struct ir_block *block) {
  function->block = block;
  function->cursor = NULL;
}

static struct ir_value *create(struct ir_function *function, enum ir_op op, enum ir_type type,
                               size_t count) {
  if (function->value_count == VALUE_LIMIT)
    arena_fail(function->arena, "with its calls inlined it passes the limit of %d operations",
               VALUE_LIMIT);
  struct ir_value *value =
      arena_allocate(function->values, 1, sizeof *value + count * sizeof(struct ir_value *));
  value->op = op;
  value->type = type;
  value->id = function->value_count++;
  value->operand_count = (uint32_t)count;
  value->operands = (struct ir_value **)(value + 1);
  value->place = function->place;
  return value;
}

static void link_before(struct ir_block *block, struct ir_value *next, struct ir_value *value) {
  value->block = block;
  value->next = next;
  value->previous = next ? next->previous : block->last;
  if (value->previous)
    value->previous->next = value;
  else
    block->first = value;
  if (next)
    next->previous = value;
  else
    block->last = value;
}

struct ir_value *ir_add(struct ir_function *function, enum ir_op op, enum ir_type type,
                        struct ir_value *const *operands, size_t count) {
  struct ir_value *value = create(function, op, type, count);
  for (size_t index = 0; operands && index < count; index++) {
    value->operands[index] = ir_resolve(operands[index]);
    value->is_varying |= value->operands[index]->is_varying;
  }
  link_before(function->block, function->cursor, value);
  return value;
}

static struct ir_value *intern(struct ir_function *function, struct map *map, uint64_t key,
                               enum ir_op op, enum ir_type type) {
  uint64_t *slot = map_slot(function->values, map, key);
  if (!*slot)
    *slot = (uintptr_t)create(function, op, type, 0);
  return (struct ir_value *)(uintptr_t)*slot;
}

struct ir_value *ir_constant(struct ir_function *function, enum ir_type type, uint64_t bits) {
  bits &= ir_ones(ir_bits(type));
  struct ir_value *value =
      intern(function, &function->constants[type == IR_64], bits, IR_CONSTANT, type);
  value->constant = bits;
  return value;
}

struct ir_value *ir_object(struct ir_function *function, struct ir_variable *variable) {
  struct ir_value *value =
      intern(function, &function->objects, (uintptr_t)variable, IR_OBJECT, IR_64);
  value->variable = variable;
  return value;
}

struct ir_value *ir_float(struct ir_function *function, enum ir_type type, double number) {
  const float single = (float)number;
  uint64_t bits = 0;
  if (type == IR_64)
    memcpy(&bits, &number, sizeof number);
  else
    memcpy(&bits, &single, sizeof single);
  return ir_constant(function, type, bits);
}

static struct ir_value *build(struct ir_function *function, enum ir_op op, enum ir_type type,
                              struct ir_value **operands, size_t count) {
  for (size_t index = 0; index < count; index++)
    operands[index] = ir_resolve(operands[index]);
  struct ir_value *simpler = ir_simplify(function, op, type, operands);
  return simpler ? simpler : ir_add(function, op, type, operands, count);
}

struct ir_value *ir_unary(struct ir_function *function, enum ir_op op, enum ir_type result,
                          struct ir_value *a) {
  return build(function, op, result, (struct ir_value *[3]){a}, 1);
}

struct ir_value *ir_binary(struct ir_function *function, enum ir_op op, struct ir_value *a,
                           struct ir_value *b) {
  return build(function, op, ir_is_comparison(op) ? IR_32 : a->type, (struct ir_value *[3]){a, b},
               2);
}

struct ir_value *ir_with(struct ir_function *function, enum ir_op op, struct ir_value *a,
                         uint64_t constant) {
  return ir_binary(function, op, a, ir_constant(function, a->type, constant));
}

struct ir_value *ir_ternary(struct ir_function *function, enum ir_op op, struct ir_value *a,
                            struct ir_value *b, struct ir_value *c) {
  return build(function, op, b->type, (struct ir_value *[3]){a, b, c}, 3);
}

struct ir_value *ir_not(struct ir_function *function, struct ir_value *a) {
  return ir_with(function, IR_XOR, a, UINT64_MAX);
}

struct ir_value *ir_input(struct ir_function *function, enum ir_type type, uint32_t input) {
  struct ir_value *value = ir_add(function, IR_INPUT, type, NULL, 0);
  value->constant = input;
  return value;
}

struct ir_value *ir_resize(struct ir_function *function, struct ir_value *a, unsigned from,
                           unsigned to, bool is_signed) {
  if (from == to)
    return a;
  is_signed &= to > from;
  if (is_signed) {
    const unsigned spare = ir_bits(a->type) - from;
    a = ir_with(function, IR_ASHR, ir_with(function, IR_SHL, a, spare), spare);
  }
  const enum ir_type type = ir_type_for(to);
  if (a->type != type)
    a = ir_unary(function, type == IR_32 ? IR_NARROW : is_signed ? IR_SEXT : IR_ZEXT, type, a);
  return is_signed || to < from ? ir_with(function, IR_AND, a, ir_ones(to)) : a;
}

static struct ir_value *add_described(struct ir_function *function, enum ir_op op,
                                      const void *detail, enum ir_type type,
                                      struct ir_value *const *operands, size_t count) {
  struct ir_value *value = ir_add(function, op, type, operands, count);
  value->detail = detail;
  return value;
}

struct ir_value *ir_map(struct ir_function *function, const struct ir_map *map, enum ir_type type,
                        struct ir_value *const *operands, size_t count) {
  return add_described(function, IR_MAP, map, type, operands, count);
}

struct ir_value *ir_call(struct ir_function *function, const struct ir_call *call,
                         enum ir_type type, struct ir_value *const *operands, size_t count) {
  return add_described(function, IR_CALL, call, type, operands, count);
}

struct ir_value *ir_result(struct ir_function *function, enum ir_type type, unsigned index) {
  struct ir_value *value = ir_add(function, IR_RESULT, type, NULL, 0);
  value->constant = index;
  return value;
}

struct ir_value *ir_meet(struct ir_function *function, const struct ir_collective *collective,
                         enum ir_type type, struct ir_value *const *operands, size_t count) {
  return add_described(function, IR_MEET, collective, type, operands, count);
}

void ir_load(struct ir_function *function, struct ir_access access, struct ir_value *pointer,
             struct ir_value **values) {
  const struct ir_access *shared = arena_copy(function->arena, &access, sizeof access);
  const enum ir_type type = access.is_pointer ? IR_64 : ir_type_for(access.size * 8U);
  for (unsigned component = 0; component < access.count; component++) {
    values[component] = add_described(function, IR_LOAD, shared, type, &pointer, 1);
    values[component]->constant = component;
  }
}

void ir_store(struct ir_function *function, struct ir_access access, struct ir_value *pointer,
              struct ir_value *const *values) {
  const struct ir_access *kept = arena_copy(function->arena, &access, sizeof access);
  struct ir_value *store = add_described(function, IR_STORE, kept, IR_VOID, NULL, 1 + access.count);
  store->operands[0] = pointer;
  memcpy((void *)(store->operands + 1), (const void *)values, access.count * sizeof *values);
}

uint32_t ir_slot(struct ir_function *function, enum ir_type type, struct ir_variable *variable) {
  VECTOR_PUSH(function->values, &function->slots, (struct ir_slot){type, variable});
  return (uint32_t)function->slots.count - 1;
}

struct ir_value *ir_get(struct ir_function *function, uint32_t slot) {
  struct ir_value *value = ir_add(function, IR_GET, function->slots.items[slot].type, NULL, 0);
  value->constant = slot;
  return value;
}

void ir_set(struct ir_function *function, uint32_t slot, struct ir_value *value) {
  ir_add(function, IR_SET, IR_VOID, &value, 1)->constant = slot;
}

struct ir_value *ir_phi(struct ir_function *function, struct ir_block *block, enum ir_type type) {
  struct ir_value *phi = create(function, IR_PHI, type, block->predecessors.count);
  link_before(block, block->first, phi);
  return phi;
}

struct ir_block *ir_block(struct ir_function *function) {
  struct ir_block *block = ARENA_NEW(function->values, struct ir_block);
  block->order = (uint32_t)function->blocks.count;
  VECTOR_PUSH(function->values, &function->blocks, block);
  return block;
}

static void add_edge(struct ir_function *function, struct ir_block *target) {
  struct ir_block *block = function->block;
  block->successors[block->successor_count++] = target;
  VECTOR_PUSH(function->values, &target->predecessors, block);
}

void ir_jump(struct ir_function *function, struct ir_block *target) {
  ir_add(function, IR_JUMP, IR_VOID, NULL, 0);
  add_edge(function, target);
}

void ir_branch(struct ir_function *function, struct ir_value *condition, struct ir_block *if_true,
               struct ir_block *if_false) {
  if (if_true == if_false) {
    ir_jump(function, if_true);
    return;
  }
  ir_add(function, IR_BRANCH, IR_VOID, &condition, 1);
  add_edge(function, if_true);
  add_edge(function, if_false);
}

void ir_remove(struct ir_value *value) {
  if (value->previous)
    value->previous->next = value->next;
  else
    value->block->first = value->next;
  if (value->next)
    value->next->previous = value->previous;
  else
    value->block->last = value->previous;
  value->block = NULL;
}

void ir_replace(struct ir_value *value, struct ir_value *replacement) {
  value->replacement = replacement;
  ir_remove(value);
}

void ir_move(struct ir_function *function, struct ir_value *value) {
  ir_remove(value);
  link_before(function->block, function->cursor, value);
}

struct ir_variable *ir_pointer_variable(struct ir_value *pointer) {
  pointer = ir_resolve(pointer);
  while (pointer->op == IR_OFFSET)
    pointer = ir_operand(pointer, 0);
  return pointer->op == IR_OBJECT ? pointer->variable : NULL;
}
