// What a user can say of a module that was compiled elsewhere, where Lockstep would have to guess.
#pragma once

#include "base/text.h"

enum assumption {
  ASSUME_UNOPTIMIZED = 1, // each access and subscript is one that the source has
  ASSUME_OPTIMIZED = 2,
  ASSUME_LEGACY_ATOMICS = 4, // a relaxed atomic with work-group scope stands for atomic_add
  ASSUME_SCOPES_AS_WRITTEN = 8,
};

// Adds to `assumptions` those in a list of names with commas between them.
bool assumptions_parse(const char *list, unsigned *assumptions, struct error *error);
void assumptions_format(unsigned assumptions, struct text *list);
