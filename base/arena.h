// Memory that is freed all at once. An arena belongs to one thread at a time.
//
// An allocation's name says what it does when memory or the arena's limit runs out:
//   - With `try` in its name it returns NULL, or false. It may be called anywhere.
//   - Any other jumps out to arena_guard, as arena_fail does, so deep code needs no error plumbing.
//     It may be called only under that arena's guard. The tests set LOCKSTEP_CHECK_GUARDS, with
//     which a call outside the guard ends the process even if there is memory.
// The same rule holds for vectors and maps.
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

void *arena_try_allocate(struct arena *arena, size_t count, size_t size);
#define ARENA_TRY_NEW(arena, type) ((type *)arena_try_allocate(arena, 1, sizeof(type)))
#define ARENA_TRY_ARRAY(arena, type, count) ((type *)arena_try_allocate(arena, count, sizeof(type)))

void *arena_try_allocate_aligned(struct arena *arena, size_t size, size_t alignment);

// Returns a larger block with the same first `old_size` bytes; the rest is not zeroed.
// The old block must not be used again.
void *arena_try_grow(struct arena *arena, void *block, size_t old_size, size_t new_size);

// The copy has a zero byte after its end, so it also serves for a piece of a string.
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_string(struct arena *arena, const char *string);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

void *arena_try_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_try_string(struct arena *arena, const char *string);
char *arena_try_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

// Makes a jumping allocation of a `try` one: returns `allocated`, or jumps if that is NULL.
void *arena_require(struct arena *arena, void *allocated);

// Runs work(context). Returns false, with the message in `error`, if it failed. Guards nest.
bool arena_guard(struct arena *arena, void (*work)(void *), void *context, struct error *error);
_Noreturn void arena_fail(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
