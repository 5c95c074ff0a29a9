// Cuts lane code into the regions that are compiled. A region is a run of ops that lanes enter only
// at the first, with no barrier among them, and no call but a lone work-item's on a pipe. It is
// either one whole loop, or has no back edge and then may have one atomic. The arena owns the list,
// and this runs under its guard.
#pragma once

#include "interp/compiler/frame.h"
#include "interp/machine/step.h"

// What compiled code takes from a launch, beyond the variant. Compared as bytes.
struct specialization_key {
  bool is_lone;                    // a batch is one work-item
  bool is_narrow;                  // or too few for vectors
  uint8_t group_width, task_width; // the largest power of two, up to 32, that divides each
};

struct region_target {
  const struct code *code;
  struct variant variant;
  struct specialization_key key;
};

struct code_region {
  uint32_t first, end; // the ops; a loop's last op, which goes round again, is at `end`
  bool is_loop, has_inner_loops;
  bool reloads_rows;        // those that a loop only reads would not fit the processor's registers
  uint32_t width;           // lanes that run through it together: 1, 8, 16 or 32
  uint32_t iteration_limit; // before the next lanes have their turn
  uint32_t access_count;
  uint32_t exit_count, exits[FRAME_MAX_EXITS]; // the ops at which lanes leave
};

typedef VECTOR(struct code_region) region_list;

// Only a lone work-item's loops may hold others, and each of those is a region too.
region_list regions_find(struct arena *arena, const struct region_target *target);

// The ops that a jump, a branch or a back edge leads to. Returns how many.
size_t regions_successors(const struct code *code, uint32_t op, uint32_t successors[2]);

static inline bool step_is_map(const struct step *step) {
  return step->kind == STEP_OTHER && step->operation == IR_MAP;
}

static inline bool step_is_atomic(const struct step *step) {
  return step->operation == IR_UPDATE;
}

static inline bool step_is_access(const struct step *step) {
  return step->kind == STEP_READ || step->kind == STEP_WRITE;
}
