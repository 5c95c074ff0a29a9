// From the scalar IR, after all its passes, to lane code.
#pragma once

#include "interp/emit/registers.h"
#include "interp/handlers/handlers.h"

struct emitter {
  struct ir_function *function;
  struct code *code;
  struct handlers handlers;
  struct registers registers;
  const struct stride *strides; // by value id
  VECTOR(struct op) ops;
  VECTOR(struct step) steps;
  uint32_t position; // of the ops that are added
};

// Fills in the code's ops and registers. Its variables must be there already.
void emit_code(struct ir_function *function, const struct variant *variant, struct code *code);

// Shared by the files of the emitter.
struct operand emit_operand(const struct emitter *emitter, const struct ir_value *value);
struct step_result emit_result(const struct emitter *emitter, const struct ir_value *value);
void emit_op(struct emitter *emitter, struct op op, struct step step);
const struct stride *emit_guess_strides(struct ir_function *function);
void emit_value(struct emitter *emitter, const struct ir_value *value);
void emit_phi_moves(struct emitter *emitter, const struct ir_block *from,
                    const struct ir_block *to);
const struct loop_op *emit_loop_facts(struct emitter *emitter, const struct ir_loop *loop,
                                      uint32_t *marks);

static inline uint32_t emit_loop_record(const struct emitter *emitter, const struct ir_loop *loop) {
  return emitter->registers.loop_records + loop->index * (uint32_t)sizeof(struct loop_record);
}
