// The driver's side of finding races between commands that the host has not ordered. The scheduler
// passes on, along every dependency and through the host, the set of those that happen before each
// command, and runtime/history.h does the rest. Any thread may call.
#pragma once

#include "host/opencl/context.h"
#include "runtime/history.h"

#include <stdatomic.h>

struct unordered {
  struct history *history; // NULL if races are not checked
  atomic_uint queues;      // that have been made
  atomic_bool has_out_of_order_queue;
};

// For a command that is about to run. NULL if races are not checked.
struct footprint *unordered_begin(struct chain_end *queue, const struct command_set *past);

// The footprint, which may be NULL, if a command that can reach this many bytes should fill it.
// While one queue orders all commands, large ones are spared the cost.
struct footprint *unordered_select(struct footprint *footprint, size_t bytes);

// Reports the command's races, takes its footprint, and adds it to its own `past`.
void unordered_end(cl_context context, struct footprint *footprint, struct command_set *past);
