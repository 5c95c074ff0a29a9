// Which blocks of a function must run before, or after, which others. The arena owns the result.
#pragma once

#include "base/dominators.h"
#include "base/map.h"
#include "translator/to_spirv/ir.h"

struct flow {
  struct map numbers; // of the blocks, from 1
  const struct dominance *nodes;
};

struct flow flow_dominators(struct arena *arena, LLVMValueRef function);
struct flow flow_post_dominators(struct arena *arena, LLVMValueRef function);

// Every block dominates and post-dominates itself.
bool flow_dominates(const struct flow *flow, LLVMBasicBlockRef above, LLVMBasicBlockRef below);
