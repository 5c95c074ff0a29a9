// Proves, before a launch, that no two work-groups or no two work-items reach the same bytes.
//
// Most kernels write where their ids say, as in `out[y * width + x]`. Lowering keeps the expression
// of each address that depends only on ids and arguments. A launch evaluates it, for each work-item
// of a group, as
//
//   offset = of_item[local linear id] + step[0] * group id 0 + step[1] * group id 1 + step[2] * ...
//
// and tests whether the copies that the steps make of one group's bytes can meet.
// The IR function's arena owns the plan.
#pragma once

#include "interp/instruments/roots.h"
#include "interp/machine/batch.h"

// A node of an expression. Its operands are earlier nodes.
struct address_term {
  enum ir_op op;
  enum ir_type type;
  uint32_t operand_count, operands[3];
  uint64_t constant;
};

struct predicted_access {
  struct pointer_root root;
  uint32_t offset; // its term
  uint32_t size;
};

struct partition_plan {
  VECTOR(struct address_term) terms;
  VECTOR(struct predicted_access) accesses;
};

// Adds a load, a store or an atomic. False if its address cannot be predicted. `term_numbers` is
// the caller's, starts empty and is in the function's scratch arena.
bool partition_add_access(struct ir_function *function, struct partition_plan *plan,
                          struct map *term_numbers, const struct ir_value *access);

// Who may share a byte. The later are the stronger claims.
enum partition { PARTITION_NONE, PARTITION_BY_GROUP, PARTITION_BY_ITEM };

// An access of the plan, and where its root points in the memory that is judged.
struct placed_access {
  const struct predicted_access *access;
  int64_t start;
};

// What can be proved of some memory, given all the accesses to it.
enum partition partition_judge(const struct run *run, const struct partition_plan *plan,
                               const struct placed_access *accesses, size_t count);
