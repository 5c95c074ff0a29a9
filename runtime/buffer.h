// Global memory as a kernel sees it. Whoever makes a buffer owns the struct and the bytes, and
// keeps both alive while a launch uses them.
#pragma once

#include "runtime/signature.h"

enum { BUFFER_ALIGNMENT = 128 }; // of long16, the largest type

// An address that is this near to a buffer still counts as a pointer into it.
enum { BUFFER_MARGIN = 1 << 15 };

enum buffer_byte {
  BUFFER_BYTE_WRITTEN = 0,
  BUFFER_BYTE_PADDING = 1, // never written, and a kernel has shown that it need not be
  BUFFER_BYTE_UNWRITTEN = UINT8_MAX,
};

struct buffer {
  uint8_t *data;
  size_t size;
  enum access access;    // what kernels may do
  bool is_shared;        // SVM or USM: a kernel sees it at exactly its `address`
  bool has_host_atomics; // the host can synchronise with a running kernel through it

  // With an address other than 0, a pointer into the buffer means the same in each launch, so a
  // kernel may keep one in memory. Its maker lays its buffers out with buffer_address_span.
  uint64_t address;

  // For the uninitialised-value check: an enum buffer_byte for each byte of `data`. NULL means that
  // all of it is written. Whoever writes `data` from the host clears the same range here.
  uint8_t *undefined;

  // What the host has mapped while the launch runs.
  const struct mapped_range *mapped;
  size_t mapped_count;
};

// Addresses are taken modulo this.
#define BUFFER_ADDRESS_LIMIT ((uint64_t)1 << 46)

// How far it is from the address of a buffer of `size` bytes to that of the next.
static inline uint64_t buffer_address_span(uint64_t size) {
  const uint64_t gap = 1 << 17;
  return size / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT + BUFFER_ALIGNMENT + gap;
}

struct mapped_range {
  size_t offset, size;
  enum access access; // the host's
};
