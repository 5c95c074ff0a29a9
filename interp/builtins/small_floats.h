// Between floats of any format and the float and double that the IR computes in.
#pragma once

#include "interp/builtins/rules.h"

// A component of `type`, exactly: a double stays one, and any other becomes a float.
struct ir_value *expand_to_native_float(const struct expansion *expansion, struct ir_value *value,
                                        spirv_id type);

// A float or a double, rounded to a component of the current instruction's result.
struct ir_value *expand_to_result_float(const struct expansion *expansion, struct ir_value *value);
