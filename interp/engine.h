// The interpreter as the scheduler sees it.
#pragma once

#include "runtime/engine.h"

extern const struct engine INTERP_ENGINE;
