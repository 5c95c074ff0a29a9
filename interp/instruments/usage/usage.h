// --check usage: calls and accesses whose behaviour is undefined, whatever becomes of their result.
// Each is reported where it happens.
#pragma once

#include "interp/instruments/state.h"

// Adds a check at the cursor. The message is `before`, and unless `after` is NULL, then `number`
// and `after`. Both must last as long as the code.
void usage_forbid(struct ir_function *function, struct ir_value *condition, const char *before,
                  struct ir_value *number, const char *after);

// These two are called after each instruction.
void usage_check_collective(struct lowering *lowering); // collectives.c
void usage_check_object(struct lowering *lowering);     // objects.c

void usage_check_sampler(const struct accessor *by, const struct argument *argument,
                         const struct image_place *pixel, const union texel *written);

// scopes.c, in the order in which they are called.
void usage_note_end_of_scope(struct lowering *lowering);
void usage_mark_scopes(struct ir_function *function);
void usage_check_scopes(struct ir_function *function);
