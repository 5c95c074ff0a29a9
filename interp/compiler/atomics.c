// An atomic in compiled code: one check of the bounds for a vector, and then its lanes in rising
// order, as machine/atomic.c serves them. A vector that fails the check goes to the interpreter.
#include "interp/compiler/writer.h"
#include "interp/ir/formula.h"

#define FORMAT(writer, ...) arena_format((writer)->arena, __VA_ARGS__)

// The values of a memory_op leave the pointer out.
enum { OPERAND = IR_ATOMIC_OPERAND - 1, FIRST_INPUT = IR_ATOMIC_OPERAND_COUNT - 1 };

static size_t input_count(const struct memory_op *memory) {
  return memory->access->formula ? memory->access->formula->input_count : 1;
}

static struct operand input_of(const struct memory_op *memory, size_t index) {
  return memory->values[memory->access->formula ? FIRST_INPUT + index : OPERAND];
}

// An expression for the input in the lane at hand. An array is cheaper to index than a vector.
static const char *declare_input(struct c_writer *writer, struct operand input, size_t index) {
  const char *value = variable_read(writer, input);
  if (!variable_is_vector(writer, input))
    return value;
  WRITE(writer, "u%u input_%zu[%u];\nAT(%s, input_%zu) = %s;\n", input.size * 8, index,
        writer->region->width, variable_type(writer, input.size, true), index, value);
  return FORMAT(writer, "input_%zu[lane]", index);
}

// Statements that make `new` of `old`, which is the first slot.
static void write_new_value(struct c_writer *writer, const struct memory_op *memory,
                            const char **slots) {
  const struct ir_formula *formula = memory->access->formula;
  const bool is_swapped = memory->access->atomic == IR_ATOMIC_FADD_SWAPPED;
  const char *value = NULL;
  if (!formula)
    value =
        rows_call(writer, ir_atomic_operation(memory->access->atomic), memory->size, memory->size,
                  1, (const char *[]){slots[is_swapped], slots[!is_swapped], "0"});
  for (size_t index = 0; formula && index < formula->step_count; index++) {
    const struct formula_step *step = &formula->steps[index];
    const char *arguments[] = {slots[step->slots[0]], slots[step->slots[1]], slots[step->slots[2]]};
    WRITE(writer, "const u%u step_%zu = %s;\n", ir_bits(step->type), index,
          rows_call(writer, step->op, ir_bits(step->type) / 8, ir_bits(step->operand_type) / 8, 1,
                    arguments));
    value = slots[1 + FORMULA_MAX_INPUTS + index] = FORMAT(writer, "step_%zu", index);
  }
  WRITE(writer, "new = %s;\n", value);
}

static void write_lanes(struct c_writer *writer, const struct memory_op *memory) {
  const uint32_t bits = memory->size * 8, width = writer->region->width;
  const bool is_local = memory->access->space == SPACE_LOCAL;
  const char *slots[FORMULA_SLOT_COUNT] = {"old"};
  for (size_t index = 0; index < input_count(memory); index++)
    slots[1 + index] = declare_input(writer, input_of(memory, index), index);
  WRITE(writer, "const volatile u32 *distances = set_aside_x%u(frame, each);\n", width);
  WRITE(writer, "u%u results[%u], changed_bits = 0;\n", bits, width);
  WRITE(writer, "for (u32 left = mask; left; left &= left - 1) {\n");
  WRITE(writer, "const u64 lane = __builtin_ctz(left);\n");
  WRITE(writer, "u%u *cell = (void *)(view.data + distances[lane]), old, new;\n", bits);
  if (!is_local && memory->access->atomic == IR_ATOMIC_ADD) {
    WRITE(writer, "old = __atomic_fetch_add(cell, %s, __ATOMIC_SEQ_CST);\n", slots[1]);
    write_new_value(writer, memory, slots);
  } else if (!is_local) {
    WRITE(writer, "do {\nold = __atomic_load_n(cell, __ATOMIC_SEQ_CST);\n");
    write_new_value(writer, memory, slots);
    WRITE(writer, "} while (new != old && !__sync_bool_compare_and_swap(cell, old, new));\n");
  } else {
    WRITE(writer, "old = *cell;\n");
    write_new_value(writer, memory, slots);
    WRITE(writer, "*cell = new;\n");
  }
  WRITE(writer, "results[lane] = old, changed_bits |= old ^ new;\n}\n");
  WRITE(writer, "frame->changed_bits |= changed_bits;\nresult = AT(u%ux%u, results);\n", bits,
        width);
}

static void write_interpreted(struct c_writer *writer, uint32_t op) {
  const struct memory_op *memory = writer->code->prologue[op].memory;
  variable_hand_over(writer, (struct operand){memory->root, 8, true});
  variable_hand_over(writer, (struct operand){memory->offset, 8, true});
  variable_hand_over(writer, (struct operand){memory->bias, 4, true});
  if (memory->index.size)
    variable_hand_over(writer, memory->index);
  for (size_t index = 0; index < input_count(memory); index++)
    variable_hand_over(writer, input_of(memory, index));
  WRITE(writer, "frame->interpret_atomic(frame, registers, %u, first, mask);\nresult = %s;\n", op,
        variable_place(writer, memory->result));
}

void atomics_write(struct c_writer *writer, uint32_t op) {
  const struct memory_op *memory = writer->code->prologue[op].memory;
  WRITE(writer, "{\n%s result;\n", variable_type(writer, memory->size, true));
  accesses_check_atomic(writer, op);
  write_lanes(writer, memory);
  WRITE(writer, "} else {\n");
  write_interpreted(writer, op);
  WRITE(writer, "}\n");
  variable_write(writer, writer->code->steps[op].result, "result");
  WRITE(writer, "}\n");
}
