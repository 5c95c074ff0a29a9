// The profile's model of a GPU's memory, which docs/profiling.md states for users. The work-items
// of a sub-group that execute a load or store together make one request.
#pragma once

#include "runtime/profile.h"

// Global memory moves in aligned sectors. `addresses` holds one for each work-item, at most
// LAUNCH_MAX_SUB_GROUP_SIZE, and is sorted in place. Each access has `size` bytes.
struct profile_transactions transactions_of_global(uint64_t *addresses, size_t count,
                                                   uint32_t size);

// In each pass, every bank of local memory serves one word to all that ask for it.
struct profile_transactions transactions_of_local(uint64_t *addresses, size_t count, uint32_t size);
