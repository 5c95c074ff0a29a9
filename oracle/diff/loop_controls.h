// SPIR-V's loop controls under LLVM's names, and one spelling for what can be said in several ways.
// The table is diff's own: one shared with the translator would agree with its mistakes.
#pragma once

#include "oracle/outline.h"

#define UNROLL_ENABLE "llvm.loop.unroll.enable"
#define UNROLL_FULL "llvm.loop.unroll.full"
#define UNROLL_COUNT "llvm.loop.unroll.count"
#define UNROLL_DISABLE "llvm.loop.unroll.disable"

struct loop_control {
  uint32_t mask;
  unsigned words; // of its operand
  const char *name;
};

// In the order of their operands. A row with no name ends it.
extern const struct loop_control loop_controls[];

struct annotations {
  VECTOR(struct annotation) list;
};

// The languages that can say it.
enum hint_language { IN_LLVM = 1, IN_SPIRV = 2, IN_BOTH = IN_LLVM | IN_SPIRV };
enum hint_language loop_control_languages(const char *name);

// Rewrites the controls of one loop, and drops those that ask for nothing.
void loop_controls_normalize(struct annotations *controls, enum hint_language language);

const struct annotation *annotations_find(const struct annotations *annotations, const char *name);
