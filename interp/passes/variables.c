// The copies that inlining makes of a variable are never alive together, so they share an object.
#include "interp/ir/local_variable.h"
#include "interp/machine/code.h"
#include "interp/passes/passes.h"

#include <inttypes.h>

enum { PRIVATE_LIMIT = 16 << 20 };

void variables_number(struct ir_function *function, uint32_t first_object, struct code *code) {
  struct map numbers = {0};
  VECTOR(const struct ir_variable *) variables = {0};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      for (size_t index = 0; index < value->operand_count; index++) {
        const struct ir_value *operand = ir_operand(value, index);
        struct ir_variable *variable = operand->op == IR_OBJECT ? operand->variable : NULL;
        if (!variable ||
            (variable->space != SPACE_LOCAL && variable->space != SPACE_PRIVATE && !variable->fill))
          continue;
        uint64_t *number = map_slot(function->scratch, &numbers, (uintptr_t)variable->identity);
        if (!*number) {
          *number = first_object + variables.count;
          VECTOR_PUSH(function->arena, &variables, variable);
        }
        variable->object = (uint32_t)*number;
      }

  VECTOR_FOR_EACH (variable, &variables) {
    if ((*variable)->space == SPACE_LOCAL)
      code->local_bytes += (*variable)->size;
    else if ((*variable)->space == SPACE_PRIVATE)
      code->private_bytes += variable_room(*variable);
  }
  if (code->private_bytes > PRIVATE_LIMIT)
    arena_fail(function->arena, "it needs %" PRIu64 " bytes of private memory, and the limit is %d",
               code->private_bytes, PRIVATE_LIMIT);
  code->variables = variables.items;
  code->variable_count = variables.count;
  code->object_count = first_object + (uint32_t)variables.count;
  code->uses_work_group |= code->local_bytes != 0;
}
