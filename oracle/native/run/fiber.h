// A coroutine with a stack and private memory of its own: what a work-item runs on until it ends.
#pragma once

#include "oracle/native/program.h"

struct fiber {
  struct fiber *next; // while it is idle
  uint8_t *pages;
  void *stack_pointer, *caller;

  uint64_t private_start, private_top, private_end;
  struct region *variables; // by address
  size_t variable_count, variable_capacity;
};

// Takes one from the list if it can. NULL when memory runs out.
struct fiber *fiber_take(struct fiber **idle, size_t private_bytes, bool low);
void fiber_give_back(struct fiber **idle, struct fiber *fiber);
void fibers_destroy(struct fiber *idle);

// The next fiber_resume starts `body`, which must never return.
void fiber_start(struct fiber *fiber, void (*body)(void));
void fiber_resume(struct fiber *fiber);
void fiber_suspend(struct fiber *fiber); // called on it

// A hash of the registers, stack and private memory of a fiber that is suspended.
uint64_t fiber_state(const struct fiber *fiber);
