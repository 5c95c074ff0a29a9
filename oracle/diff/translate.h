// Makes the legs, by running clang and the translator. Either way, the caller frees them.
#pragma once

#include "oracle/diff/leg.h"

// False for bad input. If a translation fails, `failure` says how, and the legs after it are left
// out.
bool legs_translate(struct legs *legs, const struct diff_request *request,
                    struct diff_result *failure, struct error *error);
void legs_free(struct legs *legs);
