#include "oracle/native/run/strand.h"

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
void strand_switch(void **save, void *resume);
__asm__(".pushsection .text\n"
        ".globl strand_switch\n"
        ".hidden strand_switch\n"
        "strand_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection\n");

static void strand_destroy(struct strand *strand) {
  pages_unmap(strand->pages, strand->private_end - (uintptr_t)strand->pages);
  free(strand->variables);
  free(strand);
}

static struct strand *strand_create(size_t private_bytes, bool low) {
  struct strand *strand = calloc(1, sizeof *strand);
  if (!strand)
    return NULL;
  strand->pages = pages_map(GUARD_BYTES + STACK_BYTES + private_bytes, low);
  strand->private_start = (uintptr_t)strand->pages + GUARD_BYTES + STACK_BYTES;
  strand->private_end = strand->private_start + private_bytes;
  if (strand->pages && mprotect(strand->pages, GUARD_BYTES, PROT_NONE) == 0)
    return strand;
  strand_destroy(strand);
  return NULL;
}

struct strand *strand_take(struct strand **idle, size_t private_bytes, bool low) {
  while (*idle) {
    struct strand *strand = *idle;
    *idle = strand->next;
    if (strand->private_end - strand->private_start >= private_bytes)
      return strand;
    strand_destroy(strand);
  }
  return strand_create(private_bytes, low);
}

void strand_give_back(struct strand **idle, struct strand *strand) {
  if (__asan_unpoison_memory_region) // frames that never returned have left their marks
    __asan_unpoison_memory_region(strand->pages + GUARD_BYTES, STACK_BYTES);
  strand->next = *idle;
  *idle = strand;
}

void strands_destroy(struct strand *idle) {
  for (struct strand *next; idle; idle = next) {
    next = idle->next;
    strand_destroy(idle);
  }
}

void strand_start(struct strand *strand, void (*body)(void)) {
  uintptr_t *top = (uintptr_t *)(uintptr_t)strand->private_start;
  *--top = 0; // where `body` would return to; it also aligns the stack as a call does
  *--top = (uintptr_t)body;
  strand->stack_pointer = top - SAVED_REGISTERS;
  strand->private_top = strand->private_start;
  strand->variable_count = 0;
}

void strand_resume(struct strand *strand) {
  strand_switch(&strand->caller, strand->stack_pointer);
}

void strand_suspend(struct strand *strand) {
  strand_switch(&strand->stack_pointer, strand->caller);
}
