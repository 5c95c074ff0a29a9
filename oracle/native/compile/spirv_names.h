// What SPIR-V friendly IR calls __spirv_NAME, as a call of OpenCL C.
#pragma once

#include "oracle/native/compile/overload.h"

// In `builtin`:
//   %n  the number of lanes              %t %u  the result's type, signed or unsigned
//   %m  the name's own _sat and _rt*     %r     the rounding mode in the last operand
//   %g  work_group or sub_group          %c     f, h or i, for a texel
//   %o  reduce or a scan                 %a     the same among the active work-items
// In `operands`, a digit is that operand, and "*" is all that follow. A letter before a digit reads
// it as a SPIR-V scope (s), the order (o) or the memory (m) of memory semantics, or a bool (b), or
// keeps the spelling of a pointer (p). "k" is a 1 of the result's type.
struct spirv_name {
  const char *name, *builtin, *operands;
  bool is_unsigned;
  bool gives_truth; // 1 for true, also in a vector
};

// `name` is without __spirv_. The OpenCL.std instructions with no row keep their name and operands.
const struct spirv_name *spirv_name_find(struct mangled name);
