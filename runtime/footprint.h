// The bytes of global memory that one command touched, for finding races between commands that
// nothing orders. A footprint owns copies of all that is added, and belongs to one thread at a
// time.
#pragma once

#include "runtime/findings.h"

enum { FOOTPRINT_MAX_RUNS = 1 << 16 }; // of bytes that one place touched; further ones are dropped

struct footprint;

// Where a command touches an object, and how.
struct touch {
  const char *kernel; // NULL for a transfer, whose place has the name of its call as its file
  struct place place;
  const char *object; // or NULL
  const uint8_t *object_start;
  bool writes, is_atomic;
  bool may_synchronize; // the kernel has the means to order itself with another as it runs
};

struct footprint *footprint_create(void);
void footprint_destroy(struct footprint *footprint); // accepts NULL

// A copy that lasts as long as the footprint, or NULL when memory runs out.
const struct touch *footprint_keep(struct footprint *footprint, const struct touch *touch);

// `touch` comes from footprint_keep, and may be NULL.
void footprint_add(struct footprint *footprint, const struct touch *touch, const uint8_t *start,
                   size_t size);

// False if memory ran out, and something is missing.
bool footprint_is_complete(const struct footprint *footprint);

// Drops memory that is freed, since its addresses may be used again.
void footprint_forget(struct footprint *footprint, const uint8_t *start, size_t size);

// Adds a data-race finding for each pair of places that touch one byte, unless both only read or
// both are atomics.
void footprint_compare(struct footprint *earlier, struct footprint *later,
                       struct findings *findings);
