// What the debugger sees of a running kernel. A launch with `probes` runs on one thread, and tells
// its listener whenever work-items reach a source line or are about to write memory. Without lines,
// each SPIR-V instruction counts as one.
//
// Variables that have names are kept in private memory, so the listener can read those of any
// work-item in the group. Sites, frames and variables last as long as the program, and a group
// until its end.
#pragma once

#include "base/vector.h"
#include "runtime/launch.h"
#include "spirv/debug.h"

struct ir_variable;
struct probed_group;

// One variable of one inlined call.
struct probe_variable {
  spirv_id id; // a DebugLocalVariable, a value that has none, or for a result the DebugFunction
  spirv_id storage; // the SPIR-V type of what holds it, or 0
  spirv_id block;   // in which it is first described
  bool is_indirect; // its location holds a pointer to it, as for a struct that C++ passes by value

  // The rest is for this folder. A variable is always in `memory`, or else each work-item has a
  // record that says where it is.
  const struct ir_variable *memory;
  size_t record, size;
};

// One call, whether Lockstep or the compiler inlined it.
struct probe_frame {
  const char *name;
  spirv_id function;             // its DebugFunction, or 0
  const struct probe_site *call; // NULL for the kernel
  uint32_t depth;
  VECTOR(struct probe_variable *) variables;
};

struct probe_site {
  struct spirv_line line; // line 0 of the module's file, in a kernel without lines
  uint32_t instruction;   // its offset in probe_module
  spirv_id scope;         // or 0
  const struct probe_frame *frame;
  spirv_id block;
  bool resumes_line; // its block has been on this line before
  bool repeats_line; // a loop that is all on one line goes round here
};

// It is in bounds, and is about to happen. A compare-exchange is told of twice: as tentative
// before, and again afterwards if it has written.
struct probe_write {
  uint32_t item;
  uint64_t pointer, size;
  bool is_tentative;
};

struct probes {
  void *listener;
  void (*begin_group)(void *listener, struct probed_group *group);
  void (*end_group)(void *listener, struct probed_group *group);
  // Once no more can be read from it, whether or not it has ended.
  void (*drop_group)(void *listener, struct probed_group *group);

  // For the work-items that probe_next_active gives.
  void (*reach_site)(void *listener, struct probed_group *group, const struct probe_site *site);
  void (*write)(void *listener, struct probed_group *group, const struct probe_write *write);
  unsigned watched_spaces; // a bit for each enum memory_space whose writes are wanted
};

// Work-items are named by their local linear ids.
enum { PROBE_NO_ITEM = UINT32_MAX };

const struct launch *probe_launch(const struct probed_group *group);
const struct signature *probe_signature(const struct probed_group *group);
const struct spirv_module *probe_module(const struct probed_group *group); // it keeps the ids
const struct group *probe_group(const struct probed_group *group);
uint32_t probe_item_count(const struct probed_group *group);
uint32_t probe_sub_group_size(const struct probed_group *group);

// Counts the sites that the group has reached and its stores, whether or not anybody listens.
uint64_t probe_time(const struct probed_group *group);

void probe_abandon(struct probed_group *group); // ends the launch soon, without a finding

// The first work-item from `from` on that has just reached the site, or PROBE_NO_ITEM.
uint32_t probe_next_active(const struct probed_group *group, uint32_t from);

// The last site that a work-item reached, and for an active one the site before. NULL at the start.
const struct probe_site *probe_position(const struct probed_group *group, uint32_t item);
const struct probe_site *probe_previous(const struct probed_group *group, uint32_t item);

enum probe_state {
  PROBE_NOT_STARTED,
  PROBE_RUNNING,
  PROBE_DIVERGED, // it has branched ahead, and waits for the rest of its batch
  PROBE_AT_BARRIER,
  PROBE_ENDED,
};

enum probe_state probe_state_of(const struct probed_group *group, uint32_t item);

// A variable is in memory, or has a value of which some bytes may be known, or is nowhere.
struct probe_location {
  uint64_t pointer; // or 0
  const uint8_t *bytes, *is_known;
  size_t size;
};

struct probe_location probe_locate(const struct probed_group *group, uint32_t item,
                                   const struct probe_variable *variable);

// A pointer to an OpVariable outside functions, or 0 if the kernel does not use it.
uint64_t probe_locate_global(const struct probed_group *group, spirv_id variable);

// Pointers are as interp/ir/operations.h draws them. Memory holds addresses, which may differ.
uint64_t probe_pointer_at(const struct probed_group *group, uint64_t address);
uint64_t probe_address_of(const struct probed_group *group, uint64_t pointer);

struct probe_object {
  const char *name; // NULL if the pointer is null or wild
  enum memory_space space;
  uint64_t size;
  const uint8_t *data; // NULL for private memory
  bool is_buffer;
};

struct probe_object probe_object_at(const struct probed_group *group, uint64_t pointer);

// The bytes must be in bounds. No checker sees the access.
void probe_read(const struct probed_group *group, uint32_t item, uint64_t pointer, void *bytes,
                size_t size);
