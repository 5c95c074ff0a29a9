// Global memory as a kernel sees it. Whoever makes a buffer owns the struct and the bytes, and
// keeps both alive while a launch uses them.
#pragma once

#include "runtime/signature.h"

enum { BUFFER_ALIGNMENT = 128 }; // of long16, the largest type

enum buffer_byte {
  BUFFER_BYTE_WRITTEN = 0,
  BUFFER_BYTE_PADDING = 1, // never written, and a kernel has shown that it need not be
  BUFFER_BYTE_UNWRITTEN = UINT8_MAX,
};

struct buffer {
  uint8_t *data;
  size_t size;
  enum access access; // what kernels may do
  bool is_shared;     // SVM: a kernel sees the host's address of it

  // A sub-buffer's `data` and `undefined` point into those of its parent.
  const struct buffer *parent;

  // For the uninitialised-value check: an enum buffer_byte for each byte of `data`. NULL means that
  // all of it is written. Whoever writes `data` from the host clears the same range here.
  uint8_t *undefined;

  // What the host has mapped while the launch runs.
  const struct mapped_range *mapped;
  size_t mapped_count;
};

struct mapped_range {
  size_t offset, size;
  enum access access; // the host's
};
