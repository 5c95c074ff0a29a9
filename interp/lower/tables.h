// What the files of this folder share.
#pragma once

#include "interp/lower/lower.h"
#include "interp/machine/batch.h"

enum leaf_kind { LEAF_NUMBER, LEAF_BOOL, LEAF_POINTER };

// One scalar of a type, and where it lies in memory.
struct type_leaf {
  uint64_t offset;
  uint8_t size, bits;
  enum leaf_kind kind;
  uint8_t shift; // 4 for a component that is the upper half of the byte before it
};

struct leaves {
  const struct type_leaf *items;
  uint32_t count;
};

// By id. No function is inlined into itself, so an id has one meaning at a time.
struct id_facts {
  union {
    struct scalars value;
    struct leaves leaves; // of a type
    struct {
      struct ir_block *block; // of a label, once something leads to it
      const struct spirv_block *source;
    };
  };
  uint32_t first_slot; // of a phi or a variable-length array
  bool is_known;
};

struct lowering_tables {
  struct id_facts **id_pages; // made when first used, since a kernel is a small part of its module
  struct map accepted;        // the enumerants that annotations.c has already looked up
  struct ir_value *entry_end; // module-scope private variables are set up before this
  uint32_t constant_depth;
  uint64_t instruction_count;
};

// One call being inlined.
struct inline_frame {
  const struct spirv_function *function;
  struct inline_frame *caller;
  uint32_t depth;
  VECTOR(spirv_id) reached; // labels, in the order in which their blocks are lowered
  spirv_id label;
  struct ir_block *continuation;
  uint32_t first_result_slot;
  struct place line;

  // See scopes.c.
  const char *name;
  const struct place *call; // or NULL in the kernel
  struct map inlined_calls; // places, by DebugInlinedAt

  // See stack.c.
  bool has_stack;
  uint32_t stack_slot;
  VECTOR(uint32_t) array_slots;
};

void lower_begin(struct lowering *lowering);
struct id_facts *lower_facts(struct lowering *lowering, spirv_id id);
void lower_instruction(struct lowering *lowering); // by its family

// scopes.c. The first gives `call`, or NULL if that is only a kernel's wrapper calling its body.
// The second moves the frame's place into the scope that the current instruction names, if it names
// one.
const struct place *lower_caller(const char *function, const struct place *call);
void lower_follow_scope(struct lowering *lowering);

// annotations.c. Each refuses what is neither honoured nor harmless to skip.
void lower_accept_decorations(struct lowering *lowering, spirv_id id);
void lower_accept_modes(struct lowering *lowering, spirv_id function);
void lower_accept_mask(struct lowering *lowering, enum spirv_kind kind, uint32_t mask);

// types.c
struct leaves lower_leaves(struct lowering *lowering, spirv_id type);
enum ir_type lower_leaf_type(struct type_leaf leaf);
uint64_t lower_size_of(struct lowering *lowering, spirv_id type);
uint32_t lower_member_count(struct lowering *lowering, spirv_id type);
spirv_id lower_member_type(struct lowering *lowering, spirv_id type, uint64_t index);
bool lower_is_packed(const struct lowering *lowering, spirv_id type); // two components to a byte
bool lower_is_function_pointer(const struct lowering *lowering, spirv_id type);
void lower_require_type(struct lowering *lowering, struct scalars value, spirv_id type);

// calls.c. Inlining leaves the lowering in the block after the call.
struct scalars lower_inline(struct lowering *lowering, spirv_id id, const struct scalars *arguments,
                            size_t count);
uint32_t lower_function_address(struct lowering *lowering, spirv_id id);
uint32_t lower_slots_for(struct lowering *lowering, spirv_id type);
void lower_set_slots(struct lowering *lowering, uint32_t first, struct scalars value);
struct scalars lower_get_slots(struct lowering *lowering, uint32_t first, spirv_id type);

// blocks.c
void lower_blocks(struct lowering *lowering);
// Ends the block with an invalid-access finding and the end of the work-item.
void lower_dead_end(struct lowering *lowering, const char *message);

// control.c. What is lowered between a guard and its end runs only where the condition holds. The
// end gives `result` there, and `otherwise` elsewhere; both may be NULL.
struct lowered_guard {
  struct ir_block *after;
  uint32_t slot;
};

struct lowered_guard lower_guard(struct lowering *lowering, struct ir_value *condition,
                                 struct ir_value *otherwise);
struct ir_value *lower_end_guard(struct lowering *lowering, struct lowered_guard guard,
                                 struct ir_value *result);

// What is lowered between a loop and its end runs `count` times, which is at least one.
struct lowered_loop {
  struct ir_block *body;
  uint32_t slot;
  struct ir_value *count, *index; // of 32 bits
};

struct lowered_loop lower_loop(struct lowering *lowering, struct ir_value *count);
void lower_end_loop(struct lowering *lowering, struct lowered_loop loop);

// variables.c. The pointer is to a new private variable.
struct ir_value *lower_new_variable(struct lowering *lowering, spirv_id id, uint64_t size);
const char *lower_variable_name(struct arena *arena, const struct spirv_module *module,
                                spirv_id id);

// stack.c. At the start of each call.
void lower_begin_stack(struct lowering *lowering);

// globals.c. The bytes of the current OpVariable's initializer, in the function's arena.
const uint8_t *lower_initial_bytes(struct lowering *lowering);

// memory.c
struct location {
  struct ir_value *pointer;
  enum memory_space space;
  unsigned alignment;
  bool is_volatile, is_copy, fills;
};

void lower_load_leaves(struct lowering *lowering, struct leaves leaves, struct location from,
                       struct ir_value **values);
void lower_store_leaves(struct lowering *lowering, struct leaves leaves, struct location to,
                        struct ir_value *const *values);

// A pointer operand with the memory operands that start at `*index`, which it moves past them.
struct location lower_memory_operand(struct lowering *lowering, size_t pointer, size_t *index);

// copies.c. Pieces cover every byte. `type` may be 0; it only suggests where to cut.
struct leaves lower_pieces(struct lowering *lowering, spirv_id type, uint64_t size,
                           unsigned alignment);
void lower_copy(struct lowering *lowering, struct location to, struct location from,
                struct ir_value *size, spirv_id type);

// pointers.c
struct ir_value *lower_to_address(struct lowering *lowering, struct ir_value *pointer,
                                  unsigned bits);
struct ir_value *lower_from_address(struct lowering *lowering, struct ir_value *address,
                                    unsigned bits);

lower_family lower_arithmetic, lower_composites, lower_constants, lower_variables, lower_memory,
    lower_copies, lower_pointers, lower_synchronization, lower_stack, lower_calls, lower_gathers,
    lower_no_meaning;
