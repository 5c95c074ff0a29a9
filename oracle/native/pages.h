// Whole pages of memory. Low pages lie in the first 2 GiB, where 32-bit code can address them.
#pragma once

#include "base/vector.h"

#include <stdint.h>

// Zeroed and writable. NULL when memory runs out.
void *pages_map(size_t size, bool low);
void *pages_map_at(uint64_t start, size_t size); // whole pages; NULL if any of them is in use
void pages_unmap(void *start, size_t size);      // accepts NULL

struct page_run {
  uint8_t *start;
  size_t size, used;
  bool is_code;
};

// Low memory that is freed all at once. All zeros is empty.
struct pages {
  VECTOR(struct page_run) runs;
};

// Pieces never touch, so a pointer just past one is in no other. NULL when memory runs out.
void *pages_take(struct arena *arena, struct pages *pages, size_t size, size_t alignment,
                 bool is_code);
bool pages_seal_code(struct pages *pages); // makes it executable, and no longer writable
void pages_free(struct pages *pages);

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}
