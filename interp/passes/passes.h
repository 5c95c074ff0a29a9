// The passes between lowering and lane code. pipeline.c runs them in order, and each is one file.
// A pass that returns a bool says whether it changed anything.
#pragma once

#include "interp/ir/cfg.h"
#include "interp/ir/variant.h"

struct code;

// Gives each loop with several entries one header that dispatches to them. Runs before ssa_build.
void reducible_make(struct ir_function *function);

// Turns slots into phis.
void ssa_build(struct ir_function *function);

// Refuses a value that is used where it may not have been computed.
void ssa_verify(struct ir_function *function);

// Simplifies and merges values, then folds branches and drops dead code, until nothing changes.
// Leaves the graph analysed.
void optimize(struct ir_function *function);

// Parts of that which keep the graph and what divergence_analyze found.
void optimize_repeats(struct ir_function *function);
void optimize_dead_code(struct ir_function *function);

// Turns private variables that are only accessed at fixed offsets into SSA values.
bool promote_variables(struct ir_function *function, const struct variant *variant);

// Lets all work-items read the original of a private variable that is a copy and never changes.
// Runs once nothing more can be promoted.
bool share_unchanged_copies(struct ir_function *function);

// Replaces a loop that retries a compare-exchange by one atomic.
bool retries_remove(struct ir_function *function);

// Makes the store that was just added write only the components that an assignment changes.
void components_narrow_store(struct ir_function *function);

// Whether `load` is a plain load, and nothing from there up to `latest` changes memory.
bool components_still_hold(const struct ir_value *load, const struct ir_value *latest);

// Replaces short loops of a known length by copies of their body.
bool unroll_loops(struct ir_function *function);

// Converts the pointers that go to or come from memory, where an address differs from a pointer.
void pointers_translate(struct ir_function *function);
struct ir_value *pointers_to_address(struct ir_function *function, struct ir_value *pointer);
struct ir_value *pointers_from_address(struct ir_function *function, struct ir_value *address);
bool pointers_is_translation(const struct ir_value *value);
bool pointers_come_from_data(struct ir_function *function); // and not only from the arguments

// Gives the local and private variables that are left their objects, and lists them in the code.
void variables_number(struct ir_function *function, uint32_t first_object, struct code *code);

// Drops UNDEFINED and FORGET, which only the checkers need.
void optimize_undefined(struct ir_function *function);

// Turns accesses to vectors of bytes or shorts into accesses to words.
void widen_small_vectors(struct ir_function *function);

// Gives each loop one preheader and one latch, and each edge out of a loop or into a join a block.
void loops_normalize(struct ir_function *function);

// Finds the values that vary, the joins and the divergent loops. Needs normalized loops.
void divergence_analyze(struct ir_function *function);

// Replaces short divergent branches by selects.
bool flatten_branches(struct ir_function *function);

// Splits a variable that all lanes step alike into its start and a uniform count.
bool induction_split(struct ir_function *function);

// Adds a KEEP for each value that is used after a divergent loop.
void keep_loop_results(struct ir_function *function);

// Turns LOAD, STORE and ATOMIC into READ, WRITE and UPDATE, and spreads operands that must be rows.
void addresses_fuse(struct ir_function *function);

// Moves pure values out of loops, and those that no work-group changes into a new first block.
void hoist_invariants(struct ir_function *function);

// Merges pairs of operations that one handler can do. Each BRANCH then has two operands, and in
// `constant` the comparison to make of them.
void fuse_operations(struct ir_function *function);
