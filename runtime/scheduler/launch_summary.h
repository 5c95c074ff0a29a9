// Tells findings which launch they happened in.
#pragma once

#include "runtime/launch.h"

// Gives the launch's number, sizes and arguments to its findings that have none yet. The device
// does this as a launch ends, so only what is added later needs another call.
void launch_summarize(const struct launch *launch, const struct signature *signature);
