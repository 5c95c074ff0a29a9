// Carries whether code was optimised from clang, through linking, into SPIR-V.
//
// Clang records a mark as the module's command line. That is metadata, which llvm-link gathers from
// all the modules that it joins.
#pragma once

#include "frontend/tool.h"

void origin_add_clang_flags(struct arena *arena, bool optimizes, struct words *command);

// A module of LLVM IR to link with `modules`, which marks the result as foreign. It is empty, with
// a size of 0, unless some of them are foreign and some are not.
struct source origin_mark_for_link(struct arena *arena, const struct source *modules, size_t count);

// The translation of `llvm`, with the mark that `llvm` has.
struct source origin_pass_on(const struct build *build, const struct source *llvm,
                             struct source spirv);
