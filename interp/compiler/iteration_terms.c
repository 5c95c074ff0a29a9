// The values of several iterations. One that grows by a constant is also followed as a scalar, so
// that an address needs no vector to be checked.
#include "interp/compiler/iterations.h"
#include "interp/compiler/plan.h"

#include <inttypes.h>

enum { MASKED_STEP_LIMIT = 1 << 16 };

const char *term_type(const struct vectorizing_attempt *attempt, uint32_t size, bool is_vector) {
  return is_vector ? FORMAT(attempt, "u%ux%u", size * 8, attempt->width)
                   : FORMAT(attempt, "u%u", size * 8);
}

void term_bind(struct vectorizing_attempt *attempt, struct operand operand,
               struct iteration_term term) {
  struct arena *arena = attempt->writer->arena;
  *map_slot(arena, &attempt->terms, term_key(operand)) =
      (uintptr_t)arena_copy(arena, &term, sizeof term);
}

struct iteration_term term_of(const struct vectorizing_attempt *attempt, struct operand operand) {
  const struct iteration_term *term =
      (void *)(uintptr_t)map_get(&attempt->terms, term_key(operand));
  if (term)
    return *term;
  const char *name = variable_read(attempt->writer, operand);
  return (struct iteration_term){KIND_INVARIANT, name, {name, "1"}};
}

static int64_t extend_sign(uint64_t bits, uint32_t size) {
  return size == 8 ? (int64_t)bits : (int32_t)bits;
}

bool term_is_constant(const struct vectorizing_attempt *attempt, struct operand operand,
                      int64_t *value) {
  const struct code *code = attempt->writer->code;
  if (!plan_is_constant(code, operand.offset))
    return false;
  *value = extend_sign(code->constants[operand.offset / sizeof(uint64_t)], operand.size);
  return true;
}

const char *term_use(const struct vectorizing_attempt *attempt, struct operand operand,
                     enum term_kind kind) {
  const struct iteration_term term = term_of(attempt, operand);
  if (kind_is_vector(term.kind) == kind_is_vector(kind))
    return term.name;
  return kind_is_vector(kind)
             ? FORMAT(attempt, "(%s)%s", term_type(attempt, operand.size, true), term.name)
             : FORMAT(attempt, "%s[turn]", term.name);
}

// Extending a value, or keeping its low bits, leaves its step unless some iteration wraps. If the
// last iteration has not wrapped, none has.
static const char *does_not_wrap(const struct vectorizing_attempt *attempt, enum ir_op operation,
                                 uint32_t result_size, uint32_t size, struct linear_value value,
                                 const char *mask) {
  const uint64_t reach = (uint64_t)value.step * (attempt->width - 1);
  const char *last = FORMAT(attempt, "%s + 0x%" PRIx64 "UL", value.first, reach);
  return FORMAT(attempt, "(%s - %s == (u%u)0x%" PRIx64 "UL)",
                rows_call(attempt->writer, operation, result_size, size, 1,
                          (const char *[]){last, mask, "0"}),
                rows_call(attempt->writer, operation, result_size, size, 1,
                          (const char *[]){value.first, mask, "0"}),
                result_size * 8, reach);
}

// Finds the step of the op's result from those of its operands, if it has one.
static bool find_step(const struct vectorizing_attempt *attempt, const struct step *step,
                      const uint64_t steps[3], uint64_t *result) {
  int64_t second = 0;
  const bool has_constant =
      step->operands[1].size && term_is_constant(attempt, step->operands[1], &second);
  const uint64_t constant = (uint64_t)second;
  *result = steps[0];
  switch (step->operation) {
  case IR_ADD:
  case IR_ADD_ADD: *result = steps[0] + steps[1] + steps[2]; return true;
  case IR_SUB: *result = steps[0] - steps[1]; return true;
  case IR_ZEXT:
  case IR_SEXT:
  case IR_NARROW: return true;
  case IR_AND: return has_constant && !(constant & (constant + 1)) && steps[0] < MASKED_STEP_LIMIT;
  case IR_SHL: *result <<= constant & (step->operands[0].size * 8U - 1); return has_constant;
  case IR_MUL:
  case IR_MUL_ADD:
    *result = steps[0] * constant + steps[2];
    return has_constant || (!steps[0] && !steps[1]);
  default: return false;
  }
}

static bool find_progression(struct vectorizing_attempt *attempt, uint32_t op, uint32_t size,
                             struct linear_value *result) {
  const struct step *step = &attempt->writer->code->steps[op];
  const char *firsts[3] = {"0", "0", "0"}, *holds = "1";
  uint64_t steps[3] = {0}, result_step;
  for (size_t index = 0; index < COUNT_OF(firsts) && step->operands[index].size; index++) {
    const struct linear_value operand = term_of(attempt, step->operands[index]).progression;
    firsts[index] = operand.first;
    steps[index] = (uint64_t)operand.step;
    holds = FORMAT(attempt, "%s & %s", holds, operand.holds);
  }
  if (!find_step(attempt, step, steps, &result_step))
    return false;
  if (step->operation == IR_ZEXT || step->operation == IR_SEXT || step->operation == IR_AND)
    holds = FORMAT(attempt, "%s & %s", holds,
                   does_not_wrap(attempt, step->operation, size, step->operands[0].size,
                                 term_of(attempt, step->operands[0]).progression, firsts[1]));
  *result = (struct linear_value){rows_compute(attempt->writer, op, size, 1, firsts), holds,
                                  extend_sign(result_step, size)};
  return true;
}

struct iteration_term term_apply(struct vectorizing_attempt *attempt, uint32_t op, uint32_t size) {
  const struct step *step = &attempt->writer->code->steps[op];
  struct iteration_term term = {KIND_INVARIANT};
  for (size_t index = 0; index < COUNT_OF(step->operands) && step->operands[index].size; index++) {
    const enum term_kind own = term_of(attempt, step->operands[index]).kind;
    term.kind = own > term.kind ? own : term.kind;
  }
  if (term.kind == KIND_LINEAR && !find_progression(attempt, op, size, &term.progression))
    term.kind = KIND_VECTOR;
  const char *arguments[3] = {"0", "0", "0"};
  for (size_t index = 0; index < COUNT_OF(arguments) && step->operands[index].size; index++)
    arguments[index] = term_use(attempt, step->operands[index], term.kind);
  term.name = rows_compute(attempt->writer, op, size,
                           kind_is_vector(term.kind) ? attempt->width : 1, arguments);
  return term;
}

struct iteration_term term_declare(struct vectorizing_attempt *attempt, uint32_t size,
                                   struct iteration_term term) {
  const char *name = FORMAT(attempt, "t%zu", attempt->trying.count + attempt->in_turn.count);
  const char *line = FORMAT(attempt, "%s %s = %s;",
                            term_type(attempt, size, kind_is_vector(term.kind)), name, term.name);
  if (term.kind == KIND_SERIAL)
    ADD(attempt, in_turn, "%s", line);
  else
    ADD(attempt, trying, "%s", line);
  if (term.kind != KIND_LINEAR)
    return (struct iteration_term){term.kind, name, {name, "1"}};
  ADD(attempt, trying, "u%u %s_first = %s; int %s_holds = %s;", size * 8, name,
      term.progression.first, name, term.progression.holds);
  return (struct iteration_term){KIND_LINEAR,
                                 name,
                                 {FORMAT(attempt, "%s_first", name),
                                  FORMAT(attempt, "%s_holds", name), term.progression.step}};
}

static struct linear_value add_scaled(const struct vectorizing_attempt *attempt, uint32_t size,
                                      struct linear_value a, struct linear_value b,
                                      uint32_t scale) {
  return (struct linear_value){
      FORMAT(attempt, "(u%u)(%s + %s * %uUL)", size * 8, a.first, b.first, scale),
      FORMAT(attempt, "%s & %s", a.holds, b.holds),
      extend_sign((uint64_t)a.step + (uint64_t)b.step * scale, size)};
}

struct linear_value term_distance(const struct vectorizing_attempt *attempt,
                                  const struct memory_op *memory) {
  const struct linear_value offset =
      term_of(attempt, (struct operand){memory->offset, 8, true}).progression;
  if (!memory->index.size)
    return offset;
  struct linear_value index = term_of(attempt, memory->index).progression;
  if (memory->kind != IR_INDEX_64) {
    const enum ir_op extension = memory->kind == IR_INDEX_SIGNED_32 ? IR_SEXT : IR_ZEXT;
    index = add_scaled(attempt, 4, index,
                       term_of(attempt, (struct operand){memory->bias, 4, true}).progression, 1);
    index.holds = FORMAT(attempt, "%s & %s", index.holds,
                         does_not_wrap(attempt, extension, 8, 4, index, "0"));
    index.first =
        rows_call(attempt->writer, extension, 8, 4, 1, (const char *[]){index.first, "0", "0"});
  }
  return add_scaled(attempt, 8, offset, index, memory->scale);
}
