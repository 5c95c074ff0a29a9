// Blocks and the ops that join them.
#include "interp/emit/emit.h"

#include "interp/machine/task.h"

// The distance from op number `op` to a block, which goes in its field b or c.
struct jump {
  size_t op;
  const struct ir_block *target;
  bool is_second;
};

struct op_layout {
  struct emitter *emitter;
  size_t *starts;                 // by order
  const struct ir_block **passes; // by order: where an empty block leads, or NULL
  const struct loop_op **loops;
  VECTOR(struct jump) jumps;
};

static struct handlers handlers_for(enum isa isa) {
  static const struct handlers SETS[ISA_COUNT] = {
      [ISA_BASELINE] = {&arithmetic_baseline, &control_baseline, &service_baseline, &read_baseline,
                        &write_baseline},
      [ISA_AVX2] = {&arithmetic_avx2, &control_avx2, &service_avx2, &read_avx2, &write_avx2},
      [ISA_AVX512] = {&arithmetic_avx512, &control_avx512, &service_avx512, &read_avx512,
                      &write_avx512},
  };
  return SETS[isa];
}

struct operand emit_operand(const struct emitter *emitter, const struct ir_value *value) {
  const uint8_t size = value->type == IR_VOID ? 0 : (uint8_t)(ir_bits(value->type) / 8);
  return (struct operand){emitter->registers.offsets[value->id], size, !value->is_varying};
}

struct step_result emit_result(const struct emitter *emitter, const struct ir_value *value) {
  return (struct step_result){emit_operand(emitter, value), emitter->registers.lives[value->id]};
}

void emit_op(struct emitter *emitter, struct op op, struct step step) {
  step.position = emitter->position;
  VECTOR_PUSH(emitter->function->arena, &emitter->ops, op);
  VECTOR_PUSH(emitter->function->arena, &emitter->steps, step);
}

static bool is_latch(const struct ir_block *block) {
  return block->loop && block->loop->last == block;
}

// A block that would hold only a jump is left out.
static void find_empty_blocks(const struct op_layout *layout) {
  struct emitter *emitter = layout->emitter;
  for (size_t order = emitter->function->blocks.count; order-- > 2;) {
    const struct ir_block *block = emitter->function->blocks.items[order];
    const struct ir_block *next = block->successors[0];
    if (block->first->op != IR_JUMP || cfg_is_header(next) || cfg_is_header(block))
      continue;
    const size_t before = emitter->ops.count;
    emit_phi_moves(emitter, block, next);
    if (emitter->ops.count == before)
      layout->passes[order] = layout->passes[next->order] ? layout->passes[next->order] : next;
    emitter->ops.count = emitter->steps.count = before;
  }
}

static const struct ir_block *destination(const struct op_layout *layout,
                                          const struct ir_block *block) {
  return layout->passes[block->order] ? layout->passes[block->order] : block;
}

static void add_jump(struct op_layout *layout, const struct ir_block *target, bool is_second) {
  VECTOR_PUSH(layout->emitter->function->scratch, &layout->jumps,
              (struct jump){layout->emitter->ops.count, destination(layout, target), is_second});
}

// Whether the target is the next op, and no lanes can be waiting there.
static bool falls_through(const struct op_layout *layout, const struct ir_block *from,
                          const struct ir_block *target) {
  for (; layout->passes[target->order]; target = target->successors[0])
    if (target->is_join)
      return false;
  size_t next = from->order + 1;
  while (layout->passes[next])
    next++;
  return next == target->order && !target->is_join;
}

static void emit_jump(struct op_layout *layout, const struct ir_block *block) {
  struct emitter *emitter = layout->emitter;
  const struct control_handlers *control = emitter->handlers.control;
  const struct ir_block *target = block->successors[0];
  emit_phi_moves(emitter, block, target);
  emitter->position++; // the moves have been written
  if (is_latch(block)) {
    const struct loop_op *loop = layout->loops[block->loop->index];
    add_jump(layout, target, false);
    emit_op(emitter, (struct op){control->loop_again, .a = loop->record, .loop = loop},
            (struct step){STEP_LOOP_AGAIN});
    return;
  }
  if (cfg_is_header(target)) {
    const struct loop_op *loop = layout->loops[target->loop->index];
    emit_op(emitter,
            (struct op){control->loop_enter, .a = loop->record, .b = watch_first_check(loop)},
            (struct step){STEP_LOOP_ENTER});
  }
  if (!falls_through(layout, block, target)) {
    add_jump(layout, target, false);
    emit_op(emitter, (struct op){control->jump}, (struct step){STEP_JUMP});
  }
}

static void emit_terminator(struct op_layout *layout, const struct ir_block *block) {
  struct emitter *emitter = layout->emitter;
  const struct control_handlers *control = emitter->handlers.control;
  emitter->position = emitter->registers.positions[block->last->id];
  if (!block->order || !block->successor_count) {
    emit_op(emitter, (struct op){control->leave}, (struct step){STEP_LEAVE});
  } else if (block->successor_count == 1) {
    emit_jump(layout, block);
  } else {
    const struct operand a = emit_operand(emitter, ir_operand(block->last, 0));
    const struct operand b = emit_operand(emitter, ir_operand(block->last, 1));
    const unsigned rows = (a.is_uniform ? 0 : 1) | (b.is_uniform ? 0 : 2);
    add_jump(layout, block->successors[0], false);
    add_jump(layout, block->successors[1], true);
    emit_op(
        emitter,
        (struct op){control->branch[block->last->constant][a.size == 8][rows], b.offset, a.offset},
        (struct step){STEP_BRANCH, (uint8_t)block->last->constant, .operands = {a, b}});
  }
}

void emit_code(struct ir_function *function, const struct variant *variant, struct code *code) {
  struct emitter emitter = {function, code, handlers_for(variant->isa),
                            registers_allocate(function, variant, code),
                            emit_guess_strides(function)};
  struct op_layout layout = {
      &emitter, IR_BLOCK_TABLE(function, size_t), IR_BLOCK_TABLE(function, const struct ir_block *),
      ARENA_ARRAY(function->scratch, const struct loop_op *, function->loops.count)};
  uint32_t *marks = IR_VALUE_TABLE(function, uint32_t);
  VECTOR_FOR_EACH (loop, &function->loops)
    layout.loops[(*loop)->index] = emit_loop_facts(&emitter, *loop, marks);

  find_empty_blocks(&layout);
  IR_FOR_EACH_BLOCK (block, function) {
    if (layout.passes[block->order])
      continue;
    layout.starts[block->order] = emitter.ops.count;
    for (const struct ir_value *value = block->first; value->next; value = value->next)
      emit_value(&emitter, value);
    emit_terminator(&layout, block);
  }
  VECTOR_FOR_EACH (jump, &layout.jumps) {
    struct op *op = &emitter.ops.items[jump->op];
    const uint32_t distance = (uint32_t)(layout.starts[jump->target->order] - jump->op);
    if (jump->is_second)
      op->c = distance;
    else
      op->b = distance;
  }
  code->prologue = emitter.ops.items;
  code->steps = emitter.steps.items;
  code->op_count = (uint32_t)emitter.ops.count;
  code->body = emitter.ops.items + layout.starts[1];
  code->pending_capacity =
      (function->blocks.count < code->lanes ? (uint32_t)function->blocks.count : code->lanes) + 1;
}
