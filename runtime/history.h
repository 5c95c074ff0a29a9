// Races between commands: which commands happen before which, and which touched each byte last.
//
// Commands that follow each other, as on an in-order queue, form a chain, and a set of commands is
// a vector clock over the chains. A command takes two times on its chain. The first stands for its
// accesses that precede a release, and the second for all. A running kernel passes what it knows,
// and its own first time, through a channel: an atomic or a pipe.
//
// For each byte the history keeps the last plain write, and the reads and atomics that no later
// access stands for. So it grows with the memory that is touched, not with the number of commands.
//
// Any thread may call. The history owns the clocks of all sets, and its lock guards them.
#pragma once

#include "runtime/footprint.h"

struct clock;

// All zeros is empty.
struct command_set {
  struct clock *clock;
};

// The command that a queue began last. All zeros is none.
struct chain_end {
  uint32_t chain, time;
};

struct history *history_create(void);
void history_destroy(struct history *history); // accepts NULL

// These do nothing if the history is NULL. The host's set is what it knows to be complete.
void history_join(struct history *history, struct command_set *set,
                  const struct command_set *other);
void history_join_host(struct history *history, struct command_set *set);
void history_tell_host(struct history *history, const struct command_set *set);
void history_clear_set(struct history *history, struct command_set *set);

// Drops memory that is freed, since its addresses may be used again. Accepts a NULL history.
void history_forget(struct history *history, const uint8_t *start, size_t size);

// For a command that is about to run after all of `past`. NULL when memory runs out.
struct footprint *history_begin(struct history *history, struct chain_end *queue,
                                const struct command_set *past);

// The command's accesses will not be in its footprint. If another may be unordered with it,
// there is a notice, for which `description` is a constant such as "a native kernel".
void history_skip(const struct footprint *footprint, const char *description);

// Call the first before the operation on the channel, and the second after. NULL is the channel of
// all atomics that the host shares.
void history_release(const struct footprint *footprint, const void *channel);
void history_acquire(const struct footprint *footprint, const void *channel);

// Adds a data-race finding for each pair of places that touch one byte in no order, unless both
// only read or both are atomics. Then `past` gains the command, and the footprint is destroyed.
// False if memory ran out, and something was not checked.
bool history_end(struct footprint *footprint, struct command_set *past, struct findings *findings);
