#include "oracle/native/run/fiber.h"

#include "base/random.h"
#include "oracle/native/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

// From the lowest address: a guard, the stack, private memory.
enum { GUARD_BYTES = 64 << 10, STACK_BYTES = 384 << 10, SAVED_REGISTERS = 6 };

// Present only under AddressSanitizer.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
void __asan_unpoison_memory_region(const volatile void *start, size_t size)
    __attribute__((weak, visibility("default")));

// swapcontext would make a system call each time.
void fiber_switch(void **save, void *resume);
__asm__(".pushsection .text\n"
        ".globl fiber_switch\n"
        ".hidden fiber_switch\n"
        "fiber_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection\n");

static void fiber_destroy(struct fiber *fiber) {
  pages_unmap(fiber->pages, fiber->private_end - (uintptr_t)fiber->pages);
  free(fiber->variables);
  free(fiber);
}

static struct fiber *fiber_create(size_t private_bytes, bool low) {
  struct fiber *fiber = calloc(1, sizeof *fiber);
  if (!fiber)
    return NULL;
  fiber->pages = pages_map(GUARD_BYTES + STACK_BYTES + private_bytes, low);
  fiber->private_start = (uintptr_t)fiber->pages + GUARD_BYTES + STACK_BYTES;
  fiber->private_end = fiber->private_start + private_bytes;
  if (fiber->pages && mprotect(fiber->pages, GUARD_BYTES, PROT_NONE) == 0)
    return fiber;
  fiber_destroy(fiber);
  return NULL;
}

struct fiber *fiber_take(struct fiber **idle, size_t private_bytes, bool low) {
  while (*idle) {
    struct fiber *fiber = *idle;
    *idle = fiber->next;
    if (fiber->private_end - fiber->private_start >= private_bytes)
      return fiber;
    fiber_destroy(fiber);
  }
  return fiber_create(private_bytes, low);
}

void fiber_give_back(struct fiber **idle, struct fiber *fiber) {
  if (__asan_unpoison_memory_region) // frames that never returned have left their marks
    __asan_unpoison_memory_region(fiber->pages + GUARD_BYTES, STACK_BYTES);
  fiber->next = *idle;
  *idle = fiber;
}

void fibers_destroy(struct fiber *idle) {
  for (struct fiber *next; idle; idle = next) {
    next = idle->next;
    fiber_destroy(idle);
  }
}

void fiber_start(struct fiber *fiber, void (*body)(void)) {
  uintptr_t *top = (uintptr_t *)(uintptr_t)fiber->private_start;
  *--top = 0; // where `body` would return to; it also aligns the stack as a call does
  *--top = (uintptr_t)body;
  fiber->stack_pointer = top - SAVED_REGISTERS;
  fiber->private_top = fiber->private_start;
  fiber->variable_count = 0;
}

void fiber_resume(struct fiber *fiber) {
  fiber_switch(&fiber->caller, fiber->stack_pointer);
}

void fiber_suspend(struct fiber *fiber) {
  fiber_switch(&fiber->stack_pointer, fiber->caller);
}

// The stack holds the sanitizer's red zones.
__attribute__((no_sanitize("address"))) uint64_t fiber_state(const struct fiber *fiber) {
  uint64_t hash = 0;
  for (const uint64_t *word = fiber->stack_pointer; (uintptr_t)word < fiber->private_top; word++)
    hash = random_mix(hash + *word + 1);
  return hash;
}
