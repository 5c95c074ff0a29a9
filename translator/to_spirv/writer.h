// The state of one translation to SPIR-V, and what its files ask of each other.
//
// The IR has been regularized (see regularize/regularize.h), so each instruction has a direct
// form. Everything lives in one arena under arena_guard; a refusal does not return.
//
// SPIR-V's pointers have pointee types and LLVM's have none. pointees.c guesses them, a value keeps
// the type that it was made with, and each use casts it to the type that it needs. So a poor guess
// costs a cast and is never wrong.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "spirv/builder.h"
#include "translator/debug/debug.h"
#include "translator/handle_type.h"
#include "translator/options.h"
#include "translator/to_spirv/ir.h"
#include "translator/to_spirv/target.h"

// What the entry points need to know of each function that they reach.
struct written_function {
  LLVMValueRef function;
  spirv_id id, type;
  VECTOR(struct written_function *) callees;
  VECTOR(spirv_id) globals; // variables, and constants that may be made from them
  bool forbids_contraction;
  LLVMValueRef reached_by;               // the last kernel whose walk came here
  struct written_function *next_reached; // in that walk
};

struct writer {
  struct arena *arena;
  const struct translator_options *options;
  struct target target;
  LLVMModuleRef module;
  LLVMContextRef context;

  // What has been learnt about the IR, which holds for any builder. Each is private to a file.
  struct writer_findings {
    struct map callees, guesses, result_guesses, kernel_nodes;
    bool knows_roundings, mixes_roundings;
  } found;

  struct spirv_builder *builder;
  LLVMValueRef place;               // the instruction, function or variable being written
  struct written_function *current; // NULL outside functions
  spirv_id last_label;              // if the current block is written in several parts, or 0
  unsigned constant_depth;          // above 0, operations become OpSpecConstantOp
  unsigned type_depth;
  bool shares_private_variable; // a private pointer may lead to a mutable variable of the module

  struct map locals;            // the current function's values and blocks, to their ids
  struct map constants;         // and variables, to their ids
  struct map builtin_variables; // SpvBuiltIn to its variable
  struct map specializations;   // SpecId to its constant
  struct map last_user; // a variable or a composite, to the last function or kernel that listed it
  struct map types, functions, open_variables, fill_sources; // each private to a file
  struct map aligned, needed;                                // likewise

  struct map sampled_forms; // see builtins/check.c
  VECTOR(LLVMValueRef) samples;

  struct debug_writer *debug;
  struct map alias_declarations, index_groups; // each private to its extension
};

// writer.c

// Starts on a new, empty module, and keeps only what has been found.
void writer_begin(struct writer *writer);

_Noreturn void writer_refuse(struct writer *writer, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void writer_refuse_operation(struct writer *writer, LLVMValueRef operation);

// Declares the extension, or refuses in llvm-spirv's words. `feature` is what needs it.
void writer_need_extension(struct writer *writer, const char *extension, const char *feature);

void writer_remember(struct writer *writer, struct map *map, const void *key, uint64_t value);
void writer_name(struct writer *writer, spirv_id id, LLVMValueRef value);

// As spirv_emit, but an OpSpecConstantOp inside a constant.
spirv_id writer_emit(struct writer *writer, SpvOp opcode, spirv_id type, const uint32_t *operands,
                     size_t count);
spirv_id writer_emit_pushed(struct writer *writer, SpvOp opcode, spirv_id type, size_t mark);
spirv_id writer_emit_1(struct writer *writer, SpvOp opcode, spirv_id type, uint32_t operand);
spirv_id writer_emit_2(struct writer *writer, SpvOp opcode, spirv_id type, uint32_t first,
                       uint32_t second);

// A value as it is, as a given type, or as a pointer to a given type.
spirv_id writer_value(struct writer *writer, LLVMValueRef value);
spirv_id writer_operand(struct writer *writer, LLVMValueRef user, unsigned index);
spirv_id writer_value_as(struct writer *writer, LLVMValueRef value, spirv_id type);
spirv_id writer_pointer_to(struct writer *writer, LLVMValueRef pointer, spirv_id pointee);
spirv_id writer_writable(struct writer *writer, LLVMValueRef pointer,
                         spirv_id pointee); // or refuses
spirv_id writer_cast(struct writer *writer, spirv_id value, spirv_id type);

// Questions about what has been built.
spirv_id writer_type_of(const struct writer *writer, spirv_id value);
SpvOp writer_kind(const struct writer *writer, spirv_id type);
uint32_t writer_word(const struct writer *writer, spirv_id definition, size_t index);
spirv_id writer_pointee(const struct writer *writer, spirv_id pointer_type); // 0 if no pointer
SpvStorageClass writer_storage(struct writer *writer, spirv_id pointer_type);
uint32_t writer_components(const struct writer *writer, spirv_id type); // 0 if no vector
spirv_id writer_scalar(const struct writer *writer, spirv_id type);
spirv_id writer_with_scalar(struct writer *writer, spirv_id shape, spirv_id scalar);

// Shorthands for integers and bools, as scalars or vectors.
spirv_id writer_splat(struct writer *writer, spirv_id type, uint64_t bits);
spirv_id writer_null(struct writer *writer, spirv_id type);
spirv_id writer_compare(struct writer *writer, SpvOp opcode, spirv_id left, spirv_id right);
spirv_id writer_select(struct writer *writer, spirv_id condition, spirv_id chosen, spirv_id other);
spirv_id writer_resize(struct writer *writer, spirv_id value, spirv_id type, bool is_signed);
spirv_id writer_to_bool(struct writer *writer, spirv_id value);
spirv_id writer_from_bool(struct writer *writer, spirv_id value, spirv_id type, uint64_t truth);
spirv_id writer_widen(struct writer *writer, spirv_id scalar, uint32_t components);

// types.c

spirv_id writer_type(struct writer *writer, LLVMTypeRef type); // an opaque pointer points to bytes
spirv_id writer_handle_type(struct writer *writer, const struct handle_type *handle);
spirv_id writer_array_type(struct writer *writer, spirv_id element, uint64_t length);
spirv_id writer_pointer_type(struct writer *writer, unsigned address_space, spirv_id pointee);
spirv_id writer_size_type(struct writer *writer);
bool writer_names_handle(LLVMTypeRef type, struct handle_type *handle); // as opencl.event_t does

// Whether the type has the same size and offsets in SPIR-V. Structs are padded until they do.
bool writer_layout_matches(struct writer *writer, LLVMTypeRef type);
uint32_t writer_member_index(struct writer *writer, LLVMTypeRef aggregate, uint32_t index);
uint64_t writer_member_count(const struct writer *writer, spirv_id type);
spirv_id writer_member_type(const struct writer *writer, spirv_id aggregate, uint32_t index);

// pointees.c and guesses.c

void writer_guess_pointees(struct writer *writer);
spirv_id writer_value_type(struct writer *writer, LLVMValueRef value);
spirv_id writer_return_type(struct writer *writer, LLVMValueRef function);
spirv_id writer_contents_type(struct writer *writer, LLVMValueRef variable); // or an alloca

// constants.c, flat_constants.c and variables.c

spirv_id writer_constant(struct writer *writer, LLVMValueRef constant);
void writer_push_integer(struct writer *writer, LLVMValueRef constant); // as a literal
spirv_id writer_composite_constant(struct writer *writer, spirv_id type, size_t mark);

// An initializer with the constant's bytes, for one that cannot have its own type: an array too
// long for one instruction, or a vector of packed bits. 0 for any other.
spirv_id writer_flat_constant(struct writer *writer, LLVMValueRef constant);
spirv_id writer_sampler_constant(struct writer *writer, uint64_t opencl_bits);
spirv_id writer_variable(struct writer *writer, LLVMValueRef variable);
spirv_id writer_builtin_variable(struct writer *writer, SpvBuiltIn builtin, spirv_id type);
void writer_write_variables(struct writer *writer);

// SPIR-V has no private variable outside a function, so each function gets its own copy of one
// that is constant and internal.
bool writer_is_private_table(LLVMValueRef value);
spirv_id writer_private_table(struct writer *writer, LLVMValueRef variable);

// Notes that the current function uses the variables that the constant `id` is made from.
void writer_use_variables(struct writer *writer, spirv_id id);

// Pushes the variables that are used by a kernel or by the functions in its `next_reached` list.
void writer_push_interface(struct writer *writer, const struct written_function *kernel);

// decorations.c

bool writer_is_import(LLVMValueRef global);
void writer_link(struct writer *writer, spirv_id id, LLVMValueRef global);
void writer_link_as(struct writer *writer, spirv_id id, const char *name, SpvLinkageType type);
void writer_align(struct writer *writer, spirv_id id, unsigned alignment); // 0 says nothing
// The larger of `alignment` and any that a list of spirv.Decorations gives.
unsigned writer_alignment(struct writer *writer, unsigned alignment, LLVMValueRef decorations);
void writer_decorate_string(struct writer *writer, spirv_id id, SpvDecoration decoration,
                            const char *string);
void writer_decorate_from_metadata(struct writer *writer, spirv_id id, LLVMValueRef node);
void writer_decorate_instruction(struct writer *writer, LLVMValueRef instruction, spirv_id id);

// False for a decoration or an execution mode from an extension that is not allowed. Metadata that
// asks for one is a hint that the target cannot take.
bool writer_is_available(const struct writer *writer, const struct spirv_entry *entry);

// Pushes the operands of a decoration or an execution mode from a list's items, from `first` on.
// Returns whether any is an id.
bool writer_push_metadata(struct writer *writer, const struct spirv_entry *entry,
                          struct ir_list list, size_t first);

// module.c, functions.c and kernels.c

// Ends with an empty one.
extern const struct parameter_attribute {
  const char *attribute;
  SpvFunctionParameterAttribute value;
} writer_parameter_attributes[];

void writer_write_header(struct writer *writer);
bool writer_is_legacy_spir(struct writer *writer);
struct written_function *writer_function(struct writer *writer, LLVMValueRef function);
spirv_id writer_use_function(struct writer *writer, LLVMValueRef function);
void writer_declare_functions(struct writer *writer);
void writer_write_functions(struct writer *writer);
void writer_export_aliases(struct writer *writer);
spirv_id writer_entry_wrapper(struct writer *writer, LLVMValueRef kernel);
void writer_write_entry_points(struct writer *writer);

void writer_index_kernels(struct writer *writer);

// A list such as kernel_arg_type, from the function or from SPIR 1.2's opencl.kernels.
struct ir_list writer_kernel_list(struct writer *writer, LLVMValueRef function, const char *name);

// blocks.c and loops.c

void writer_write_body(struct writer *writer, LLVMValueRef function);

// Stores where a bool is true. It adds blocks, which writer_call_branches must have foretold.
void writer_store_if(struct writer *writer, spirv_id condition, spirv_id pointer, spirv_id value);

// A loop's control mask, with the operands of each of its bits.
struct loop_controls {
  uint32_t mask;
  VECTOR(uint32_t) operands[32];
  VECTOR(LLVMValueRef) arrays; // of DependencyArrayINTEL, whose ids are known only after the body
};

// The loops that have hints, or NULL. Each is written just before its header's terminator, which
// must be a branch, and completed after the function's last block.
struct loops *writer_find_loops(struct writer *writer, LLVMValueRef function);
bool writer_heads_loop(const struct loops *loops, LLVMBasicBlockRef block);
void writer_write_loop(struct writer *writer, const struct loops *loops, LLVMBasicBlockRef block);
void writer_complete_loops(struct writer *writer, const struct loops *loops);

spirv_id writer_label(struct writer *writer, LLVMBasicBlockRef block); // 0 if never reached

// speculation.c. Whether some path makes no use of the instruction's result.
bool writer_is_speculative(struct writer *writer, LLVMValueRef instruction);

// Instructions. Each returns the result, or 0 if there is none.

spirv_id writer_operation(struct writer *writer, LLVMValueRef operation); // or a constant one
spirv_id writer_float_comparison(struct writer *writer, LLVMRealPredicate predicate,
                                 LLVMValueRef user);
spirv_id writer_alloca(struct writer *writer, LLVMValueRef alloca);
spirv_id writer_load(struct writer *writer, LLVMValueRef load);
spirv_id writer_store(struct writer *writer, LLVMValueRef store);
spirv_id writer_address(struct writer *writer, LLVMValueRef address);
spirv_id writer_pointer_cast(struct writer *writer, LLVMValueRef cast);
spirv_id writer_atomic(struct writer *writer, LLVMValueRef instruction);
spirv_id writer_call(struct writer *writer, LLVMValueRef instruction);
bool writer_call_branches(struct writer *writer, LLVMValueRef instruction); // any instruction
spirv_id writer_call_function(struct writer *writer, LLVMValueRef call, LLVMValueRef function);
spirv_id writer_copy_memory(struct writer *writer, LLVMValueRef call);
spirv_id writer_fill_memory(struct writer *writer, LLVMValueRef call);

// An atomic instruction on a value of that type. `operands` follow the pointer.
spirv_id writer_emit_atomic(struct writer *writer, SpvOp opcode, spirv_id type,
                            LLVMValueRef pointer, const uint32_t *operands, size_t count);

// builtins/check.c

// Refuses a call to a builtin whose types make invalid SPIR-V. It starts new modules, so it is
// last.
void writer_check_builtins(struct writer *writer);
