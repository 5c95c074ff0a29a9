// A coroutine with a stack and private memory of its own: what a work-item runs on until it ends.
#pragma once

#include "oracle/native/program.h"

struct strand {
  struct strand *next; // while it is idle
  uint8_t *pages;
  void *stack_pointer, *caller;

  uint64_t private_start, private_top, private_end;
  struct region *variables; // by address
  size_t variable_count, variable_capacity;
};

// Takes one from the list if it can. NULL when memory runs out.
struct strand *strand_take(struct strand **idle, size_t private_bytes, bool low);
void strand_give_back(struct strand **idle, struct strand *strand);
void strands_destroy(struct strand *idle);

// The next strand_resume starts `body`, which must never return.
void strand_start(struct strand *strand, void (*body)(void));
void strand_resume(struct strand *strand);
void strand_suspend(struct strand *strand); // called on it
