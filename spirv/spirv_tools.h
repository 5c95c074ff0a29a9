// The call into SPIRV-Tools' validator. Private to this folder; forms.h has the other two calls.
#pragma once

#include "base/text.h"

enum spirv_tools_answer {
  SPIRV_TOOLS_ACCEPTED,
  SPIRV_TOOLS_REJECTED, // the error holds its complaint
  SPIRV_TOOLS_FAILED,   // it crashed, or could not be run
};

// `binary` is in host order.
enum spirv_tools_answer spirv_tools_validate(const struct text *binary, struct error *error);
