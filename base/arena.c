#include "base/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An allocation of LARGE_SIZE or more has a block to itself, so that growing it can use realloc.
// Under AddressSanitizer they all do, or it would see no overrun from one into the next.
#ifdef __SANITIZE_ADDRESS__
enum { LARGE_SIZE = 1 };
#else
enum { LARGE_SIZE = 4 * 1024 };
#endif
enum { BLOCK_SIZE = 32 * 1024, ALIGNMENT = alignof(max_align_t) };

struct arena_block {
  struct arena_block *previous, *next;
  alignas(max_align_t) unsigned char bytes[];
};

struct guard {
  jmp_buf escape;
  struct error *error;
};

struct arena {
  struct arena_block *blocks;
  unsigned char *free;
  size_t free_size, used, limit;
  bool is_over_limit; // why the latest allocation that failed did so
  struct guard *guard;
};

struct arena *arena_create(void) {
  struct arena *arena = calloc(1, sizeof *arena);
  if (arena)
    arena->limit = SIZE_MAX / 4;
  return arena;
}

void *arena_create_owner(size_t size, size_t arena_offset) {
  struct arena *arena = arena_create();
  unsigned char *owner = arena ? arena_try_allocate(arena, 1, size) : NULL;
  if (owner)
    *(struct arena **)(owner + arena_offset) = arena;
  else
    arena_destroy(arena);
  return owner;
}

void arena_destroy(struct arena *arena) {
  if (!arena)
    return;
  for (struct arena_block *block = arena->blocks, *next; block; block = next) {
    next = block->next;
    free(block);
  }
  free(arena);
}

void arena_set_limit(struct arena *arena, size_t bytes) {
  arena->limit = bytes;
}

static bool exceeds_limit(const struct arena *arena, size_t size) {
  return size > arena->limit || arena->used + size > arena->limit;
}

static void *refuse(struct arena *arena, size_t size) {
  arena->is_over_limit = exceeds_limit(arena, size);
  return NULL;
}

static void *link_block(struct arena *arena, struct arena_block *block) {
  if (block->previous)
    block->previous->next = block;
  else
    arena->blocks = block;
  if (block->next)
    block->next->previous = block;
  return block->bytes;
}

static void *add_block(struct arena *arena, size_t size) {
  struct arena_block *block = exceeds_limit(arena, size) ? NULL : calloc(1, sizeof *block + size);
  if (!block)
    return refuse(arena, size);
  arena->used += size;
  block->next = arena->blocks;
  return link_block(arena, block);
}

void *arena_try_allocate(struct arena *arena, size_t count, size_t size) {
  size_t total;
  if (__builtin_mul_overflow(count, size, &total))
    return refuse(arena, SIZE_MAX);
  if (total >= LARGE_SIZE)
    return add_block(arena, total);
  total = (total + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (!arena->free || total > arena->free_size) {
    unsigned char *bytes = add_block(arena, BLOCK_SIZE);
    if (!bytes)
      return NULL;
    arena->free = bytes;
    arena->free_size = BLOCK_SIZE;
  }
  void *result = arena->free;
  arena->free += total;
  arena->free_size -= total;
  return result;
}

void *arena_try_allocate_aligned(struct arena *arena, size_t size, size_t alignment) {
  unsigned char *bytes = size > SIZE_MAX - alignment
                             ? refuse(arena, size)
                             : arena_try_allocate(arena, 1, size + alignment);
  return bytes ? bytes + -(uintptr_t)bytes % alignment : NULL;
}

void *arena_try_grow(struct arena *arena, void *block, size_t old_size, size_t new_size) {
  if (old_size < LARGE_SIZE) {
    void *larger = arena_try_allocate(arena, 1, new_size);
    if (larger && old_size)
      memcpy(larger, block, old_size);
    return larger;
  }
  const size_t growth = new_size - old_size;
  void *header = (unsigned char *)block - offsetof(struct arena_block, bytes);
  struct arena_block *moved =
      exceeds_limit(arena, growth) ? NULL : realloc(header, sizeof *moved + new_size);
  if (!moved)
    return refuse(arena, growth);
  arena->used += growth;
  return link_block(arena, moved);
}

void *arena_try_copy(struct arena *arena, const void *bytes, size_t size) {
  void *copy = arena_try_allocate(arena, 1, size + 1);
  if (copy && size)
    memcpy(copy, bytes, size);
  return copy;
}

char *arena_try_string(struct arena *arena, const char *string) {
  return arena_try_copy(arena, string, strlen(string));
}

static char *try_format_list(struct arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *string = arena_try_allocate(arena, 1, size);
  if (string)
    vsnprintf(string, size, format, arguments);
  return string;
}

char *arena_try_format(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *string = try_format_list(arena, format, arguments);
  va_end(arguments);
  return string;
}

void *arena_require(struct arena *arena, void *allocated) {
  if (!arena->guard && getenv("LOCKSTEP_CHECK_GUARDS")) {
    fputs("lockstep: internal error: an allocation without `try` is outside arena_guard\n", stderr);
    abort();
  }
  if (allocated || !arena->guard)
    return allocated;
  if (arena->is_over_limit)
    arena_fail(arena, "this needs more than the limit of %zu MiB of memory", arena->limit >> 20);
  arena_fail(arena, "out of memory");
}

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
  return arena_require(arena, arena_try_allocate(arena, count, size));
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size) {
  return arena_require(arena, arena_try_copy(arena, bytes, size));
}

char *arena_string(struct arena *arena, const char *string) {
  return arena_require(arena, arena_try_string(arena, string));
}

char *arena_format(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *string = try_format_list(arena, format, arguments);
  va_end(arguments);
  return arena_require(arena, string);
}

bool arena_guard(struct arena *arena, void (*work)(void *), void *context, struct error *error) {
  struct guard guard = {.error = error};
  struct guard *const outer = arena->guard;
  if (setjmp(guard.escape)) {
    arena->guard = outer;
    return false;
  }
  arena->guard = &guard;
  work(context);
  arena->guard = outer;
  return true;
}

void arena_fail(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_set_list(arena->guard->error, format, arguments);
  va_end(arguments);
  longjmp(arena->guard->escape, 1);
}
