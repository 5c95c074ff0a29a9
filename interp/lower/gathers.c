// SPV_INTEL_masked_gather_scatter: an ordinary access for each component that the mask selects.
#include "interp/lower/tables.h"

static void gather(struct lowering *lowering) {
  enum { POINTERS, ALIGNMENT, MASK, FILL };
  const spirv_id type = lowering->instruction.type;
  const spirv_id component = spirv_scalar_type(lowering->module, type);
  const enum memory_space space = lower_space(lowering, lower_operand_type(lowering, POINTERS));
  const unsigned alignment = lower_operand_id(lowering, ALIGNMENT);
  const struct scalars result = lower_scalars(lowering, lower_leaves(lowering, type).count);
  if (component == type ||
      spirv_scalar_bits(lowering->module, lower_operand_type(lowering, FILL)) !=
          spirv_scalar_bits(lowering->module, component))
    lower_refuse(lowering, "its result is not a vector of its last operand's type");
  for (size_t index = 0; index < result.count; index++) {
    const struct lowered_guard guard = lower_guard(lowering, lower_component(lowering, MASK, index),
                                                   lower_component(lowering, FILL, index));
    const struct scalars value =
        lower_load(lowering, component, space, lower_component(lowering, POINTERS, index),
                   alignment ? alignment : 1, false);
    result.items[index] = lower_end_guard(lowering, guard, value.items[0]);
  }
  lower_define(lowering, result);
}

// Of two components with one address, the later stays.
static void scatter(struct lowering *lowering) {
  enum { VALUES, POINTERS, ALIGNMENT, MASK };
  const spirv_id component =
      spirv_scalar_type(lowering->module, lower_operand_type(lowering, VALUES));
  const enum memory_space space = lower_space(lowering, lower_operand_type(lowering, POINTERS));
  const unsigned alignment = lower_operand_id(lowering, ALIGNMENT);
  const struct scalars values = lower_operand(lowering, VALUES);
  for (size_t index = 0; index < values.count; index++) {
    const struct lowered_guard guard =
        lower_guard(lowering, lower_component(lowering, MASK, index), NULL);
    lower_store(lowering, component, space, lower_component(lowering, POINTERS, index),
                (struct scalars){values.items + index, 1}, alignment ? alignment : 1, false);
    lower_end_guard(lowering, guard, NULL);
  }
}

bool lower_gathers(struct lowering *lowering) {
  switch (lowering->instruction.opcode) {
  case SpvOpMaskedGatherINTEL: gather(lowering); return true;
  case SpvOpMaskedScatterINTEL: scatter(lowering); return true;
  default: return false;
  }
}
