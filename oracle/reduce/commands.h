// The shell commands that show a fault with the tool at fault and its usual companions, and without
// Lockstep. They run in the reproducer's folder.
#pragma once

#include "oracle/diff.h"

struct plain_commands {
  const struct diff_request *request;
  const struct diff_result *result;
  const char *stem, *file; // of the reproducer
  bool has_host;           // STEM.c is there
  uint32_t spirv_version;  // of STEM.spvasm, where that is needed
};

bool commands_need_host(const struct plain_commands *commands);
bool commands_need_spirv(const struct plain_commands *commands);

void commands_format(struct text *text, const struct plain_commands *commands);      // joined by &&
void commands_format_tool(struct text *text, const struct plain_commands *commands); // and version
