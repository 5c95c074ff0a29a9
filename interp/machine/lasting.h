// The 64-bit addresses that outlast a launch, as kernels store them and captures hold them.
#pragma once

#include "interp/ir/operations.h"
#include "runtime/buffer.h"

// They are spread out, so that even a far overrun meets no other buffer. They take the place of the
// highest object numbers: one range for buffers, and one for all else.
enum {
  LASTING_SPREAD = 1024,
  LASTING_RANGE = BUFFER_ADDRESS_LIMIT * LASTING_SPREAD >> POINTER_OBJECT_SHIFT,
  FIRST_LASTING_BUFFER = POINTER_OBJECT_LIMIT - 1 - LASTING_RANGE,
};

// For a buffer that has an address and is not shared.
static inline uint64_t lasting_address_of(const struct buffer *buffer) {
  return pointer_to_object(FIRST_LASTING_BUFFER) +
         buffer->address % BUFFER_ADDRESS_LIMIT * LASTING_SPREAD;
}
