#include "oracle/native/pages.h"

#include <sys/mman.h>

enum { RUN_SIZE = 256 << 10, GAP = 128 };

void *pages_map(size_t size, bool low) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (low ? MAP_32BIT : 0);
  void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  return start == MAP_FAILED ? NULL : start;
}

void *pages_map_at(uint64_t start, size_t size) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  void *given = mmap((void *)(uintptr_t)start, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (given != MAP_FAILED && (uintptr_t)given != start) // older kernels take it as a hint
    munmap(given, size);
  return (uintptr_t)given == start ? given : NULL;
}

void pages_unmap(void *start, size_t size) {
  if (start)
    munmap(start, size);
}

static void *take_from(struct page_run *run, size_t size, size_t alignment) {
  const size_t offset =
      align_up((uintptr_t)run->start + run->used + GAP, alignment) - (uintptr_t)run->start;
  if (offset >= run->size || size >= run->size - offset)
    return NULL;
  run->used = offset + size;
  return run->start + offset;
}

void *pages_take(struct arena *arena, struct pages *pages, size_t size, size_t alignment,
                 bool is_code) {
  alignment = alignment ? alignment : 1;
  VECTOR_FOR_EACH (run, &pages->runs) {
    void *piece = run->is_code == is_code ? take_from(run, size, alignment) : NULL;
    if (piece)
      return piece;
  }
  if (size > INT32_MAX || !VECTOR_TRY_RESERVE(arena, &pages->runs, pages->runs.count + 1))
    return NULL;
  const size_t run_size = align_up(size + alignment + 2 * GAP, RUN_SIZE);
  uint8_t *start = pages_map(run_size, true);
  if (!start)
    return NULL;
  struct page_run *run = &pages->runs.items[pages->runs.count++];
  *run = (struct page_run){start, run_size, 0, is_code};
  return take_from(run, size, alignment);
}

bool pages_seal_code(struct pages *pages) {
  VECTOR_FOR_EACH (run, &pages->runs) {
    if (run->is_code && mprotect(run->start, run->size, PROT_READ | PROT_EXEC) != 0)
      return false;
  }
  return true;
}

void pages_free(struct pages *pages) {
  VECTOR_FOR_EACH (run, &pages->runs)
    pages_unmap(run->start, run->size);
  pages->runs.count = 0;
}
