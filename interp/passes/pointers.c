// A pointer in a register names its object. What a kernel stores or turns into an integer is an
// address, which differs from it with 32-bit addressing and in shared virtual memory.
#include "interp/machine/batch.h"
#include "interp/passes/passes.h"

static void run_to_address(const void *data, const struct worker *worker, void *result,
                           const void *const *operands, size_t count) {
  (void)data;
  for (size_t lane = 0; lane < count; lane++)
    ((uint64_t *)result)[lane] = worker_address_of(worker, ((const uint64_t *)operands[0])[lane]);
}

static void run_from_address(const void *data, const struct worker *worker, void *result,
                             const void *const *operands, size_t count) {
  (void)data;
  for (size_t lane = 0; lane < count; lane++)
    ((uint64_t *)result)[lane] = worker_pointer_at(worker, ((const uint64_t *)operands[0])[lane]);
}

static const struct ir_map TO_ADDRESS = {"address of", run_to_address};
static const struct ir_map FROM_ADDRESS = {"pointer at", run_from_address};

struct ir_value *pointers_to_address(struct ir_function *function, struct ir_value *pointer) {
  return pointer->op == IR_CONSTANT ? pointer : ir_map(function, &TO_ADDRESS, IR_64, &pointer, 1);
}

struct ir_value *pointers_from_address(struct ir_function *function, struct ir_value *address) {
  return address->op == IR_CONSTANT ? address : ir_map(function, &FROM_ADDRESS, IR_64, &address, 1);
}

bool pointers_is_translation(const struct ir_value *value) {
  return value->op == IR_MAP && (value->map == &TO_ADDRESS || value->map == &FROM_ADDRESS);
}

static bool is_address_at_hand(const struct ir_value *address) {
  return address->op == IR_INPUT || (address->op == IR_MAP && address->map == &TO_ADDRESS);
}

bool pointers_come_from_data(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_MAP && value->map == &FROM_ADDRESS &&
          !is_address_at_hand(ir_operand(value, 0)))
        return true;
  return false;
}

static void translate(struct ir_function *function, struct ir_value *value) {
  struct ir_access access = *value->access;
  const unsigned bits = access.size * 8U;
  access.is_pointer = false;
  ir_insert_before(function, value);
  if (value->op == IR_LOAD) {
    struct ir_value *addresses[UINT8_MAX];
    ir_load(function, access, ir_operand(value, 0), addresses);
    struct ir_value *address = ir_resize(function, addresses[value->constant], bits, 64, false);
    ir_replace(value, pointers_from_address(function, address));
    return;
  }
  for (size_t index = 1; index < value->operand_count; index++)
    value->operands[index] = ir_resize(
        function, pointers_to_address(function, ir_operand(value, index)), 64, bits, false);
  value->access = arena_copy(function->arena, &access, sizeof access);
}

void pointers_translate(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if ((value->op == IR_LOAD || value->op == IR_STORE) && value->access->is_pointer)
        translate(function, value);
}
