// The local size of a launch whose caller has left the choice to the device.
#pragma once

#include "runtime/launch.h"

// A work-group gets at most `limit` work-items, unless the kernel requires a size.
void local_size_choose(struct range *range, const struct signature *signature, size_t limit);
