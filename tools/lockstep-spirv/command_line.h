// llvm-spirv's command line. Each flag takes one dash or two, and a value after "=" or a space.
#pragma once

#include "base/text.h"
#include "tools/lockstep-spirv/variants.h"
#include "translator/options.h"

enum action {
  ACTION_TO_SPIRV,
  ACTION_TO_LLVM,
  ACTION_TO_TEXT,
  ACTION_TO_BINARY,
  ACTION_REGULARIZE,
  ACTION_LIST_SPECIALIZATIONS,
  ACTION_REPORT,
  ACTION_HELP,
  ACTION_VERSION,
};

struct command_line {
  enum action action;
  const char *input, *output; // "-" is a standard stream; no output is named after the input
  const char *specializations;
  bool uses_text, disassembles, emits_llvm_text, times_passes, keeps_linkonce, opaque_pointers;
  struct variant_flags variants;
  struct translator_options options;
  struct text extensions; // what options.extensions points into; the caller frees it
};

extern const char command_line_help[];

bool command_line_parse(int count, char **arguments, struct command_line *command,
                        struct error *error);
