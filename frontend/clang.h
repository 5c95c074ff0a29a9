// OpenCL C and its build options, as clang takes them. Used under arena_guard.
#pragma once

#include "frontend/tool.h"

// Adds clang's form of the options to `flags`, and fails on one that OpenCL does not define.
void clang_map_options(struct arena *arena, const char *build_options, bool linking,
                       struct words *flags);

struct source clang_compile(const struct build *build, const struct source *source); // to bitcode

bool clang_is_cxx_file(const char *path); // whether it is named as C++ for OpenCL
