// Memory that is freed all at once. An arena belongs to one thread at a time.
//
// Work that keeps everything it owns in an arena can run under arena_guard. There an allocation
// never returns NULL and arena_fail abandons the work, so deep code needs no error plumbing.
// Outside a guard an allocation returns NULL when memory or the arena's limit runs out.
#pragma once

#include "base/error.h"

#include <stddef.h>

struct arena;

struct arena *arena_create(void);
void arena_destroy(struct arena *arena); // accepts NULL
void arena_set_limit(struct arena *arena, size_t bytes);

// A new arena and, in it, a zeroed struct that owns it through its member `arena`. NULL when memory
// runs out. Destroying the arena frees the struct too.
#define ARENA_CREATE_OWNER(type) ((type *)arena_create_owner(sizeof(type), offsetof(type, arena)))
void *arena_create_owner(size_t size, size_t arena_offset);

// Zeroed, and aligned for any scalar type.
void *arena_allocate(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

void *arena_allocate_aligned(struct arena *arena, size_t size, size_t alignment);

// Returns a larger block with the same first `old_size` bytes; the rest is not zeroed.
// The old block must not be used again.
void *arena_grow(struct arena *arena, void *block, size_t old_size, size_t new_size);

// The copy has a zero byte after its end, so it also serves for a piece of a string.
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_string(struct arena *arena, const char *string);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

// Runs work(context). Returns false, with the message in `error`, if it failed. Guards nest.
bool arena_guard(struct arena *arena, void (*work)(void *), void *context, struct error *error);
_Noreturn void arena_fail(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
