// The call into SPIRV-Tools' validator. Private to this folder; forms.h has the other two calls.
#pragma once

#include "base/text.h"

// `binary` is in host order. The message starts with "invalid SPIR-V", unless memory ran out.
bool spirv_tools_validate(const struct text *binary, struct error *error);
