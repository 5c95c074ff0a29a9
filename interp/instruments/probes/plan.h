// What the files of this folder share.
#pragma once

#include "interp/instruments/probes/probes.h"
#include "interp/instruments/state.h"

// One SPIR-V function while it is lowered.
struct probed_function {
  const struct spirv_function *function;
  struct probe_frame *frame;
  struct map inlined; // the frames of the calls that the compiler inlined, by DebugInlinedAt

  // Clang wraps a kernel's body in a function of the same name, which users do not see.
  bool is_wrapper;
  struct probe_frame *body;

  spirv_id label;
  uint32_t next_offset;
  struct spirv_position position;
  spirv_id unrecorded; // the result of the instruction before
  VECTOR(const struct probe_site *) block_sites;
  const struct probe_site *site; // the latest
  bool has_called;               // since that site
};

struct probes_plan {
  bool has_lines, has_variables;
  VECTOR(struct probed_function *) stack;
  VECTOR(struct probe_variable *) variables;
  size_t record_bytes; // for each work-item
};

// A variable's record:   | kind | `size` bytes of value, or a pointer | `size` bytes: is it known |
enum record_kind { RECORD_NOWHERE, RECORD_POINTER, RECORD_VALUE };

// The instrument's state for a worker, which has one group at a time.
struct probed_group {
  struct worker *worker;
  const struct probes *probes;
  bool is_live;
  uint64_t time;
  uint8_t *records;
  const struct probe_site **positions;

  // The lanes that reached a site last. While they stay together, `positions` is not brought up to
  // date for them, so a site costs the same however many lanes there are.
  struct {
    uint32_t first_item;
    union lane_mask mask;
    const struct probe_site *site;
    const struct probe_site *previous; // NULL if each lane's is in `positions`
  } active;
};

struct probes_worker {
  struct probed_group group;
};

static inline struct probed_group *probed_group_of(const struct batch *batch) {
  return &batch->worker->checks->probes->group;
}

// sites.c
void sites_begin_kernel(struct lowering *lowering);
void sites_before_instruction(struct lowering *lowering);

// variables.c
void variables_describe(struct lowering *lowering, struct probe_frame *frame,
                        struct spirv_debug record); // a DebugDeclare or a DebugValue
void variables_add_value(struct lowering *lowering, struct probe_frame *frame, spirv_id name,
                         spirv_id value);
void variables_lay_out(struct probes_plan *plan);
bool variables_is_keep(const struct ir_value *value); // the call that keeps one in memory

// forward.c
void forward_stores(struct ir_function *function);

// events.c
void events_reach_site(const struct call *call);
void events_announce_store(const struct call *call); // of its ir_access, through its first operand
