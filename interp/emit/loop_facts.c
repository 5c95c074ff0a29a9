// What machine/watch.c needs to know of a loop to tell whether it will ever end.
#include "interp/emit/emit.h"

struct loop_survey {
  struct ir_function *function;
  const struct ir_loop *loop;
  struct loop_op *facts;
  uint32_t *marks; // by value id: the index, plus one, of the last loop whose behaviour it decides
  VECTOR(const struct ir_value *) work;
  bool has_exit, has_choice, waits_for_pipe, has_atomic;
};

static void mark(struct loop_survey *survey, const struct ir_value *value) {
  if (survey->marks[value->id] == survey->loop->index + 1 ||
      !loop_contains(survey->loop, value->block))
    return;
  survey->marks[value->id] = survey->loop->index + 1;
  VECTOR_PUSH(survey->function->scratch, &survey->work, value);
}

static bool uses_atomic(const struct ir_loop *loop, const struct ir_value *user) {
  for (size_t index = 0; index < user->operand_count; index++) {
    const struct ir_value *operand = ir_operand(user, index);
    if (operand->op == IR_UPDATE && loop_contains(loop, operand->block))
      return true;
  }
  return false;
}

static void survey_value(struct loop_survey *survey, const struct ir_value *value) {
  struct loop_op *facts = survey->facts;
  if (value->op == IR_CALL && value->call->observes)
    return;
  if (ir_has_flag(value->op, IR_EFFECT))
    mark(survey, value);
  const bool polls_by_call = value->op == IR_CALL && value->call->polls;
  survey->waits_for_pipe |= polls_by_call;
  for (size_t index = 0; value->op == IR_BRANCH && index < value->operand_count; index++)
    survey->has_choice |= loop_contains(survey->loop, ir_operand(value, index)->block);
  survey->has_atomic |= value->op == IR_UPDATE;
  facts->polls |= polls_by_call || uses_atomic(survey->loop, value) ||
                  (value->op == IR_READ && value->access->is_volatile);
  facts->meets |= value->op == IR_MEET;
  facts->reads_memory |= value->op == IR_READ || value->op == IR_UPDATE || value->op == IR_CALL ||
                         value->op == IR_MEET;
}

static bool is_invariant(const struct ir_loop *loop, const struct ir_value *value) {
  return !loop_contains(loop, value->block);
}

// A phi of the header to which each iteration adds the same amount.
static bool is_induction(const struct ir_loop *loop, const struct ir_value *value) {
  if (value->op != IR_PHI || value->block != loop->header)
    return false;
  const struct ir_value *next = ir_operand(value, cfg_predecessor_index(loop->header, loop->last));
  if (next->op != IR_ADD)
    return false;
  const struct ir_value *left = ir_operand(next, 0), *right = ir_operand(next, 1);
  return (left == value && is_invariant(loop, right)) ||
         (right == value && is_invariant(loop, left));
}

// As in `for (i = first; i < end; i += step)`, which ends whatever other work-items do.
static bool is_counted(const struct ir_loop *loop) {
  const struct ir_block *header = loop->header;
  const struct ir_value *branch = header->last;
  if (branch->op != IR_BRANCH ||
      !(loop_is_exit(loop, header->successors[0]) || loop_is_exit(loop, header->successors[1])))
    return false;
  const struct ir_value *left = ir_operand(branch, 0), *right = ir_operand(branch, 1);
  return (is_induction(loop, left) && is_invariant(loop, right)) ||
         (is_induction(loop, right) && is_invariant(loop, left));
}

// With a small step, it takes millions of iterations to come back to any value.
static bool is_counter(const struct ir_loop *loop, const struct ir_value *phi) {
  enum { STEP_LIMIT = 256 };
  const struct ir_value *next = ir_operand(phi, cfg_predecessor_index(loop->header, loop->last));
  if (next->op != IR_ADD || ir_operand(next, 0) != phi || ir_operand(next, 1)->op != IR_CONSTANT)
    return false;
  const uint32_t step = (uint32_t)ir_operand(next, 1)->constant;
  return step && step + STEP_LIMIT <= 2 * STEP_LIMIT;
}

const struct loop_op *emit_loop_facts(struct emitter *emitter, const struct ir_loop *loop,
                                      uint32_t *marks) {
  struct ir_function *function = emitter->function;
  struct loop_op *facts = ARENA_NEW(function->arena, struct loop_op);
  struct loop_survey survey = {function, loop, facts, marks};
  for (size_t order = loop->header->order; order <= loop->last->order; order++) {
    const struct ir_block *block = function->blocks.items[order];
    survey.has_exit |= loop_is_exit(loop, block);
    IR_FOR_EACH_VALUE (value, block)
      survey_value(&survey, value);
  }
  while (survey.work.count) {
    const struct ir_value *value = survey.work.items[--survey.work.count];
    for (size_t index = 0; index < value->operand_count; index++)
      mark(&survey, ir_operand(value, index));
  }

  VECTOR(struct operand) state = {0};
  for (const struct ir_value *phi = loop->header->first; phi->op == IR_PHI; phi = phi->next)
    if (marks[phi->id] == loop->index + 1) {
      VECTOR_PUSH(function->arena, &state, emit_operand(emitter, phi));
      facts->has_counter |= is_counter(loop, phi);
    }
  // A counted loop that only adds to totals waits for nothing. To watch it would keep all that it
  // holds from compiled code.
  facts->polls |= survey.has_atomic && !is_counted(loop);
  facts->state = state.items;
  facts->state_count = state.count;
  facts->place = loop->last->last->place;
  facts->record = emit_loop_record(emitter, loop);
  facts->is_endless = !(survey.has_exit && survey.has_choice) && !survey.waits_for_pipe;
  return facts;
}
