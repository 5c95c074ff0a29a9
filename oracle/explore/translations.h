// The two modules that a translator makes of a file: after one direction, and after the round trip.
// Where the translator gives LLVM IR, Lockstep's own takes that on to SPIR-V.
#pragma once

#include "frontend/frontend.h"

enum { TRANSLATION_COUNT = 2 };

struct translation {
  const char *label; // "the round trip"
  const char *file;  // a name to keep it under
  struct text spirv; // the caller frees it
};

bool translations_make(const struct source *source, const struct frontend_options *options,
                       struct translation translations[TRANSLATION_COUNT], struct error *error);
