// From SPIR-V to the scalar IR. Calls are inlined as they are met, and every value becomes a list
// of scalars: a vector's components, or the leaves of a struct or array in order.
//
// An image or a pipe is the number of its kernel argument, plus one. A sampler is its CLK_ bits,
// and a sampled image is an image and a sampler. These, events and reserve ids are integers as
// wide as an address, and zero is null.
//
// Everything lives in the IR function's arena. A refusal does not return.
#pragma once

#include "interp/ir/ir.h"
#include "interp/ir/variant.h"
#include "interp/machine/instrument.h"
#include "interp/machine/program_state.h"
#include "spirv/initializers.h"

struct code;

struct scalars {
  struct ir_value **items;
  uint32_t count;
};

struct lowering;

// A family of instructions. It returns false if the current instruction is not one of its own.
// The list of families is in interp/families.c.
typedef bool lower_family(struct lowering *lowering);

struct lowering {
  struct ir_function *function;
  const struct spirv_module *module;
  const struct variant *variant;
  struct program_state *program;
  lower_family *const *families;
  struct instruments instruments;
  struct spirv_instruction instruction; // the one being lowered
  struct inline_frame *frame;           // the call being inlined
  struct lowering_tables *tables;
};

_Noreturn void lower_refuse(struct lowering *lowering, const char *format, ...) PRINTF_LIKE(2);

struct scalars lower_value(struct lowering *lowering, spirv_id id);
struct scalars lower_scalars(struct lowering *lowering, size_t count); // to be filled in

// Operands of the current instruction, counted as in spirv_instruction. Each refuses an operand
// that is missing, and lower_scalar one that is not a single scalar.
spirv_id lower_operand_id(struct lowering *lowering, size_t index);
spirv_id lower_operand_type(struct lowering *lowering, size_t index);
struct scalars lower_operand(struct lowering *lowering, size_t index);
struct ir_value *lower_scalar(struct lowering *lowering, size_t index);
uint64_t lower_constant_operand(struct lowering *lowering, size_t index);

// Component `component` of an operand; a scalar operand serves for every component.
struct ir_value *lower_component(struct lowering *lowering, size_t index, size_t component);

// An integer operand of any width, resized to `bits`.
struct ir_value *lower_integer(struct lowering *lowering, size_t index, unsigned bits,
                               bool is_signed);

// Gives the current instruction its result, which must fit its type.
void lower_define(struct lowering *lowering, struct scalars result);
void lower_define_scalar(struct lowering *lowering, struct ir_value *result);

// Numbers narrower than their register. `bits` is that of the SPIR-V type.
struct ir_value *lower_sign_extend(struct lowering *lowering, struct ir_value *value,
                                   unsigned bits);
struct ir_value *lower_wrap(struct lowering *lowering, struct ir_value *value, unsigned bits);
struct ir_value *lower_from_half(struct lowering *lowering, struct ir_value *value, unsigned bits);
struct ir_value *lower_to_half(struct lowering *lowering, struct ir_value *value, unsigned bits);

// As spirv_component_count, but of a cooperative matrix only those that one work-item holds.
uint32_t lower_component_count(const struct lowering *lowering, spirv_id type);

// Memory.
spirv_id lower_pointee(struct lowering *lowering, spirv_id pointer_type);
enum memory_space lower_space(struct lowering *lowering, spirv_id pointer_type);

// pointer + index * stride. `index` is a signed integer of `bits` bits.
struct ir_value *lower_element(struct lowering *lowering, struct ir_value *pointer,
                               struct ir_value *index, unsigned bits, uint64_t stride);

// An `alignment` of 0 is the type's own.
struct scalars lower_load(struct lowering *lowering, spirv_id type, enum memory_space space,
                          struct ir_value *pointer, unsigned alignment, bool is_volatile);
void lower_store(struct lowering *lowering, spirv_id type, enum memory_space space,
                 struct ir_value *pointer, struct scalars value, unsigned alignment,
                 bool is_volatile);

// One component of a built-in variable, 64 bits wide; NULL if the interpreter lacks it.
struct ir_value *lower_built_in(struct lowering *lowering, SpvBuiltIn built_in, unsigned component);

// The function being inlined, or one of its callers; 0 past the kernel.
spirv_id lower_enclosing_function(const struct lowering *lowering, unsigned outward);

// An execution scope: the work-group or the sub-group.
enum sync_scope lower_execution_scope(struct lowering *lowering, size_t index);

// An entry point, or else the initializers or finalizers, which run one after another.
struct kernel_source {
  const struct signature *signature;
  const struct spirv_entry_point *entry_point; // or NULL
  struct spirv_functions joined;
};

// The whole kernel. `start` has the members up to `instruments`. It lists the pieces of arguments
// in the code.
void lower_kernel(const struct lowering *start, const struct kernel_source *kernel,
                  struct code *code);

// Allocates and initialises the program-scope variables.
bool lower_program_variables(struct program_state *program, const struct variant *variant,
                             lower_family *const *families, struct error *error);
