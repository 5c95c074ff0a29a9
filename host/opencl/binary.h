// What a build, compile or link makes, and how clGetProgramInfo stores it. Its holder calls
// binary_free. All zeros is no binary. In the stored form, numbers are in the host's byte order:
//
//   0          8         12     16       20      24           32          40
//   | LOCKSTEP | version | type | format | flags | code bytes | checksum  | code | files
//
// The checksum is of everything else. A change to any of this, or to what the code means, needs a
// new version.
#pragma once

#include "frontend/frontend.h"
#include "host/opencl/call.h"

struct binary {
  cl_program_binary_type type;
  enum source_format format; // SPIR-V, or bitcode that waits for a link
  bool needs_uniform_groups; // the local size must divide the global size
  struct text code;
  struct text files; // sources to quote, and recipe.h's: name, text, name..., each with a zero byte
};

void binary_add_file(struct binary *binary, const char *name, const char *text);
void binary_free(struct binary *binary);

bool binary_copy(struct binary *copy, const struct binary *binary, struct error *error);

size_t binary_stored_size(const struct binary *binary); // 0 for no binary
void binary_store(const struct binary *binary, unsigned char *bytes);
bool binary_restore(struct binary *binary, const unsigned char *bytes, size_t size,
                    struct error *error);
