// Phis become moves at the end of each predecessor, ordered so that none overwrites a source.
#include "interp/emit/emit.h"

struct move {
  struct operand to, from;
  enum register_class class;
  struct live_span live;
};

// The lanes that come first may write the whole row, since nobody has a value there yet.
static bool needs_mask(const struct ir_block *from, const struct ir_block *to) {
  if (!to->is_join)
    return false;
  VECTOR_FOR_EACH (other, &to->predecessors)
    if ((*other)->order < from->order)
      return true;
  return from->stays_in_loop;
}

static void emit_move(struct emitter *emitter, struct move move, bool is_masked) {
  const bool is_wide = move.to.size == 8;
  const enum ir_op kind = move.to.is_uniform ? IR_PHI : is_masked ? IR_KEEP : IR_SPREAD;
  emit_op(
      emitter,
      (struct op){(*emitter->handlers.arithmetic)[kind][is_wide][is_wide][!move.from.is_uniform],
                  move.to.offset, move.from.offset},
      (struct step){STEP_MOVE, (uint8_t)kind, .result = {move.to, move.live},
                    .operands = {move.from}});
}

void emit_phi_moves(struct emitter *emitter, const struct ir_block *from,
                    const struct ir_block *to) {
  if (to->first->op != IR_PHI)
    return;
  struct arena *scratch = emitter->function->scratch;
  const size_t edge = cfg_predecessor_index(to, from);
  const bool is_masked = needs_mask(from, to);
  VECTOR(struct move) moves = {0};
  struct map readers = {0}; // by register: how many moves still need it
  for (const struct ir_value *phi = to->first; phi->op == IR_PHI; phi = phi->next) {
    const struct move move = {emit_operand(emitter, phi),
                              emit_operand(emitter, ir_operand(phi, edge)), registers_class(phi),
                              emitter->registers.lives[phi->id]};
    if (move.to.offset == move.from.offset)
      continue;
    VECTOR_PUSH(scratch, &moves, move);
    ++*map_slot(scratch, &readers, move.from.offset);
  }

  while (moves.count) {
    size_t left = 0;
    VECTOR_FOR_EACH (move, &moves) {
      if (map_get(&readers, move->to.offset)) {
        moves.items[left++] = *move;
      } else {
        emit_move(emitter, *move, is_masked);
        --*map_slot(scratch, &readers, move->from.offset);
      }
    }
    if (left == moves.count) { // only cycles are left: set one source aside
      struct move *move = &moves.items[0], aside = *move;
      aside.to.offset = emitter->registers.spare[move->class];
      aside.live = (struct live_span){0};
      emit_move(emitter, aside, false);
      --*map_slot(scratch, &readers, move->from.offset);
      move->from = aside.to;
      ++*map_slot(scratch, &readers, move->from.offset);
    }
    moves.count = left;
  }
}
