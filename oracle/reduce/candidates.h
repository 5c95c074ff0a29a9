// The ways to find smaller forms of a file. Each offers candidates to one judge.
#pragma once

#include "frontend/frontend.h"

struct judge {
  struct text best; // the smallest text that is known to fail
  bool has_stopped; // no further candidate will be kept

  // If the candidate fails as the file does, it becomes `best`. It may be binary SPIR-V.
  bool (*keeps)(struct judge *judge, const struct text *candidate);
};

// Takes out runs of lines, blocks in braces, and the braces round a block.
void lines_reduce(struct judge *judge);

// These run llvm-reduce on `best`, and spirv-reduce on its binary form. False if they cannot start.
bool outside_reduce_llvm(struct judge *judge, const struct frontend_options *options,
                         struct error *error);
bool outside_reduce_spirv(struct judge *judge, const struct text *binary, struct error *error);
