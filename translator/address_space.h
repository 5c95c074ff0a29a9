// LLVM's address spaces for SPIR, and the storage class of each.
#pragma once

#include "spirv/grammar.h"

enum address_space {
  SPACE_PRIVATE,
  SPACE_GLOBAL,
  SPACE_CONSTANT,
  SPACE_LOCAL,
  SPACE_GENERIC,
  SPACE_GLOBAL_DEVICE,
  SPACE_GLOBAL_HOST,
  SPACE_INPUT,
  SPACE_OUTPUT,
  SPACE_CODE,
  SPACE_COUNT,
};

extern const SpvStorageClass address_space_storage[SPACE_COUNT];

// Whether memory that can be written may be in both.
bool address_spaces_overlap(unsigned first, unsigned second);
