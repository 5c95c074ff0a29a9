// Where the two translations ask the extensions to take part.
//
// An extension that needs more than a row of the builtin table is a file here, which holds both
// of its directions and fills in a struct extension. All memory is the translation's arena.
// A hint whose extension is not allowed is left out. Anything else that needs one is refused.
#pragma once

#include "translator/to_llvm/calls.h"
#include "translator/to_spirv/callee.h"

// How calls to declarations whose demangled names start alike are written. An empty rule ends a
// list.
struct call_rule {
  const char *prefix;
  spirv_id (*write)(const struct llvm_call *call);
};

// Any member may be NULL.
struct extension {
  // To LLVM IR.
  const struct reader_rule *rules;
  // For a decorated variable, parameter or result. Gives the value that its users are to see.
  LLVMValueRef (*read_decorations)(struct reader *reader, spirv_id id, LLVMValueRef value);
  void (*read_function)(struct reader *reader, const struct spirv_function *source,
                        LLVMValueRef function);
  bool (*describes_mode)(SpvExecutionMode mode); // whether read_function does
  void (*read_module)(struct reader *reader);
  // Comes before any rule. Gives NULL unless the instruction is on the extension's own types.
  LLVMValueRef (*read_by_type)(struct reader *reader);

  // To SPIR-V.
  const struct call_rule *call_rules;
  void (*write_function)(struct writer *writer, LLVMValueRef function, spirv_id id,
                         const spirv_id *parameters);
  void (*write_modes)(struct writer *writer, LLVMValueRef kernel, spirv_id entry_point);
  void (*write_module)(struct writer *writer);
};

extern const struct extension extension_aliasing, extension_annotations,
    extension_arbitrary_precision, extension_argument_metadata, extension_auxiliary_data,
    extension_block_io, extension_dot_product, extension_expect_assume, extension_function_metadata,
    extension_function_pointers, extension_inline_assembly, extension_io_pipes,
    extension_motion_estimation, extension_shader_clock, extension_variable_length_array,
    extension_vector_compute, extension_bfloat16_conversion, extension_bindless_images,
    extension_cooperative_matrix, extension_float_controls2, extension_function_variants,
    extension_gather_scatter, extension_image_formats, extension_llvm_operations,
    extension_max_error, extension_maximum_registers, extension_replicated_composites,
    extension_small_numbers, extension_task_sequence, extension_untyped_pointers;

// Each of these uses the member of that name in every extension.

void extensions_add_rules(struct reader *reader);
LLVMValueRef extensions_read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value);
void extensions_read_function(struct reader *reader, const struct spirv_function *source,
                              LLVMValueRef function);
bool extensions_describe_mode(SpvExecutionMode mode);
void extensions_read_module(struct reader *reader);
LLVMValueRef extensions_read_by_type(struct reader *reader);

const struct call_rule *extensions_call_rule(const char *name); // or NULL
void extensions_write_function(struct writer *writer, LLVMValueRef function, spirv_id id,
                               const spirv_id *parameters);
void extensions_write_modes(struct writer *writer, LLVMValueRef kernel, spirv_id entry_point);
void extensions_write_module(struct writer *writer);

// What only one extension does.

void extensions_read_loop_controls(struct reader *reader, struct loop_hints *hints);
void extensions_write_loop_controls(struct writer *writer, LLVMValueRef function,
                                    struct ir_list hints, struct loop_controls *written);

void extensions_read_memory_operands(struct reader *reader, LLVMValueRef access, uint32_t mask,
                                     size_t first_operand);
// Gives the mask's bits, and puts up to two operands in `lists`.
uint32_t extensions_write_memory_operands(struct writer *writer, LLVMValueRef access,
                                          spirv_id lists[2]);
void extensions_write_call_aliasing(struct writer *writer, LLVMValueRef call, spirv_id id);

// `function` is the one that the call names, or NULL.
bool extensions_is_indirect_call(struct writer *writer, LLVMValueRef call, LLVMValueRef function);
spirv_id extensions_write_indirect_call(struct writer *writer, LLVMValueRef call);
spirv_id extensions_write_assembly_call(struct writer *writer, LLVMValueRef call);
spirv_id extensions_write_variable_length_array(struct writer *writer, LLVMValueRef alloca);

void extensions_write_max_error(struct writer *writer, LLVMValueRef instruction, spirv_id id);

// Refuses an instruction, whose operands are pushed since `mark`, that its extension forbids.
void extensions_check_pushed(struct writer *writer, SpvOp opcode, spirv_id type, size_t mark);

// float_controls2.c

uint32_t extensions_default_fast_math(struct reader *reader); // of the current instruction
bool extensions_is_fast_math_mode(uint32_t mode);             // one that the defaults stand for
void extensions_write_fast_math_defaults(struct writer *writer, LLVMValueRef kernel,
                                         spirv_id entry_point, bool forbids_contraction);

// cooperative_matrix.c

bool extensions_is_matrix(LLVMTypeRef type);
LLVMTypeRef extensions_read_matrix_type(struct reader *reader, struct spirv_instruction type);
const char *extensions_mangle_matrix(struct reader *reader, LLVMTypeRef matrix);
// The rest of the current access chain, from its operand `index`.
LLVMValueRef extensions_read_matrix_element(struct reader *reader, LLVMValueRef address,
                                            LLVMTypeRef matrix, size_t index);
spirv_id extensions_write_matrix_type(struct writer *writer, LLVMTypeRef matrix);
bool extensions_accesses_matrix(SpvOp opcode); // in memory, through its first operand
spirv_id extensions_matrix_pointer(const struct llvm_call *call, SpvOp opcode);
spirv_id extensions_write_matrix_element(const struct llvm_call *call, SpvOp opcode);

// untyped_pointers.c

// Whether a prefetch or a copy of what that argument points to has an untyped form.
bool extensions_moves_untyped(const struct llvm_call *call, unsigned pointer);
spirv_id extensions_write_untyped_prefetch(const struct llvm_call *call);
// `first` is the destination's place, after any scope.
spirv_id extensions_write_untyped_copy(const struct llvm_call *call, unsigned first);

// For the extensions' own use.

// The current conversion's "_sat" and rounding, as they end a builtin's name.
const char *extension_conversion_modifiers(struct reader *reader);

bool extension_is_allowed(const struct writer *writer, const char *name);

// A decoration or an execution mode, unless its extension is not allowed. `words` start with it.
void extension_add(struct writer *writer, enum spirv_kind kind, spirv_id id, const uint32_t *words,
                   size_t count);

// For a name that only starts as a builtin's does.
spirv_id extension_call_as_function(const struct llvm_call *call);

// For a call that names no function. Fills in `arguments`, and gives the type of the callee.
spirv_id extension_write_arguments(struct writer *writer, LLVMValueRef call, spirv_id *arguments);
LLVMAttributeRef extension_argument_attribute(LLVMValueRef call, unsigned argument,
                                              const char *name);

// String attributes. `index` is an LLVMAttributeIndex; an absent attribute's value is NULL.
const char *extension_attribute(struct arena *arena, LLVMValueRef function, unsigned index,
                                const char *name);
void extension_set_attribute(struct reader *reader, LLVMValueRef function, unsigned index,
                             const char *name, const char *value);

// It takes effect in extensions_finish_reading, which may replace the reader's output.
void extension_set_variable_attribute(struct reader *reader, LLVMValueRef variable,
                                      const char *name, const char *value);
void extensions_finish_reading(struct reader *reader);

// Whether extensions_finish_reading may have to copy the output. It is then built in a context of
// its own, since a context lets only one struct have each name.
bool extensions_copy_module(const struct spirv_module *module,
                            const struct translator_options *options);
