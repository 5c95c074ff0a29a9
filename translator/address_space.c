#include "translator/address_space.h"

const SpvStorageClass address_space_storage[SPACE_COUNT] = {
    SpvStorageClassFunction,         SpvStorageClassCrossWorkgroup, SpvStorageClassUniformConstant,
    SpvStorageClassWorkgroup,        SpvStorageClassGeneric,        SpvStorageClassDeviceOnlyINTEL,
    SpvStorageClassHostOnlyINTEL,    SpvStorageClassInput,          SpvStorageClassOutput,
    SpvStorageClassCodeSectionINTEL,
};

static bool is_global(unsigned space) {
  return space == SPACE_GLOBAL || space == SPACE_GLOBAL_DEVICE || space == SPACE_GLOBAL_HOST;
}

bool address_spaces_overlap(unsigned first, unsigned second) {
  if (first == SPACE_CONSTANT || second == SPACE_CONSTANT)
    return false;
  return first == second || first == SPACE_GENERIC || second == SPACE_GENERIC ||
         (is_global(first) && is_global(second));
}
