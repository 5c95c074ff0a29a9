// Races between commands that the host has not ordered, on two queues or on one that is out of
// order.
//
// Each command that touches memory gets a number as it ends, and its footprint is kept until 64
// more have. The scheduler passes on, along every dependency and through the host, the set of those
// that happen before each command. The rest are compared with it. Any thread may call.
#pragma once

#include "runtime/footprint.h"

#include <pthread.h>
#include <stdatomic.h>

enum { UNORDERED_WINDOW = 64 };

// Bit n stands for command number `latest - n`. All zeros is empty.
struct command_set {
  uint64_t latest, bits;
};

void command_set_join(struct command_set *set, struct command_set other);

struct unordered {
  pthread_mutex_t lock;
  atomic_uint queues; // that have been made
  uint64_t count;
  struct footprint *recent[UNORDERED_WINDOW]; // owned; by number
};

// For a command that is about to run. NULL if races are not checked, or one queue orders all.
struct footprint *unordered_begin(struct unordered *unordered, bool is_out_of_order);

// Reports the command's races, takes its footprint, and adds it to its own `past`.
void unordered_end(struct unordered *unordered, struct footprint *footprint,
                   struct command_set *past);

void unordered_forget(struct unordered *unordered, const uint8_t *freed, size_t size);
