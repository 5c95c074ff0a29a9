// The state of one translation from SPIR-V to LLVM IR, and what its files share.
//
// Everything runs under the arena's guard: reader_fail abandons the work and names the current
// instruction. LLVM does not check what it is given, so operands are fetched through the functions
// here, which refuse a wrong type before LLVM sees it. The verifier catches the rest at the end.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "spirv/module.h"
#include "translator/debug/debug.h"
#include "translator/handle_type.h"
#include "translator/llvm_versions.h"
#include "translator/options.h"

struct reader;

// How one opcode is read. `read` gives the result, or anything if the instruction has none.
// A list of rules ends with an empty one.
struct reader_rule {
  SpvOp opcode;
  LLVMValueRef (*read)(struct reader *reader, int detail);
  int detail;
  SpvOp last; // if it serves a run of opcodes
};

struct reader_phi {
  uint32_t offset;
  spirv_id label; // of its block
  LLVMValueRef value;
};

struct reader_loop {
  uint32_t controls;       // their offset
  struct spirv_range body; // from the header to the last branch back to it
  VECTOR(LLVMValueRef) back_edges;
};

// What lasts for one function's body.
struct reader_body {
  const struct spirv_function *source;
  LLVMValueRef function;
  spirv_id label; // of the current block
  VECTOR(spirv_id) locals;
  VECTOR(struct reader_phi) phis;
  VECTOR(struct reader_loop) loops;
  VECTOR(LLVMValueRef) maybe_unused; // instructions to erase if nothing uses them
};

struct reader {
  const struct spirv_module *module;
  const struct translator_options *options;
  struct arena *arena;
  struct spirv_instruction at;

  LLVMContextRef context;
  LLVMModuleRef output;
  LLVMBuilderRef builder;
  LLVMTypeRef void_type, i1, i8, i32, i64, size_type;
  LLVMTypeRef pipe_storage; // NULL until it is needed
  bool typed_pointers;
  bool has_extension_types; // matrices, 8-bit floats or 4-bit integers

  // By id.
  LLVMTypeRef *types;
  LLVMValueRef *values; // functions too
  LLVMBasicBlockRef *blocks;

  struct map rules;               // opcode to struct reader_rule
  struct map function_uses;       // function to struct function_use
  struct map parallel_edges;      // two labels to how many edges join them, if a branch has several
  struct map loops;               // a header's label to its place in body.loops, plus one
  struct map nodes;               // id to the metadata that an extension made of it
  struct map mangled_types;       // enum mangling and a type to its spelling
  struct map stand_ins;           // type to a value of that type that is not a constant
  LLVMContextRef final_context;   // the caller's; see extensions_copy_module
  struct map variable_attributes; // variable to struct printed_attributes
  struct bytes_map builtins;      // a symbol and its type to the function
  struct bytes_map strings;       // of annotations
  struct bytes_map exports;       // the names of the functions that the module defines for others
  VECTOR(LLVMValueRef) builtin_declarations;

  // A builtin whose name is among the exports takes its other spelling, SPV-IR's or OpenCL C's.
  VECTOR(LLVMValueRef) misnamed_calls; // of the current instruction
  bool uses_other_spelling;

  struct debug_reader *debug;
  struct reader_body body;
  LLVMBasicBlockRef scratch; // of a function that is deleted at the end
  unsigned depth;            // of types and constants being built
  bool folding;              // the current instruction is an OpSpecConstantOp
  struct text text;          // for any one step that spells a name
};

// translate.c

_Noreturn void reader_fail(struct reader *reader, const char *format, ...) PRINTF_LIKE(2);
void reader_set_layout(struct reader *reader, unsigned program_space);

// types.c

void reader_read_types(struct reader *reader);
LLVMTypeRef reader_type(struct reader *reader, spirv_id type);
LLVMTypeRef reader_sized_type(struct reader *reader, spirv_id type);
LLVMTypeRef reader_result_type(struct reader *reader);
spirv_id reader_pointee(struct reader *reader, spirv_id pointer_type);
LLVMTypeRef reader_pointee_type(struct reader *reader, spirv_id pointer_type); // void becomes i8
struct handle_type reader_handle(struct reader *reader, spirv_id type);

LLVMTypeRef type_scalar(LLVMTypeRef type);
unsigned type_lanes(LLVMTypeRef type);                          // 0 unless it is a vector
unsigned type_component_count(LLVMTypeRef type);                // 1 unless it is a vector
LLVMTypeRef type_shaped(LLVMTypeRef scalar, LLVMTypeRef shape); // a vector if `shape` is one
unsigned type_scalar_bits(LLVMTypeRef type);                    // 0 unless it is made of numbers
uint64_t type_member_count(LLVMTypeRef type);                   // 0 unless it is a composite
LLVMTypeRef type_member(LLVMTypeRef composite, unsigned index);

// Kinds of scalar, and of vectors of them unless SORT_SCALAR is added.
enum sort {
  SORT_BOOL = 1,
  SORT_INTEGER = 2 | SORT_BOOL,
  SORT_FLOAT = 4,
  SORT_POINTER = 8,
  SORT_SCALAR = 16,
};

bool type_is(LLVMTypeRef type, enum sort sort);

// pointers.c

static inline bool opcode_is_pointer(SpvOp opcode) {
  return opcode == SpvOpTypePointer || opcode == SpvOpTypeUntypedPointerKHR;
}

static inline bool opcode_is_variable(SpvOp opcode) {
  return opcode == SpvOpVariable || opcode == SpvOpUntypedVariableKHR;
}

spirv_id reader_variable_contents(struct reader *reader, struct spirv_instruction variable);
spirv_id reader_variable_initializer(struct spirv_instruction variable); // or 0
spirv_id reader_chain_base(struct spirv_instruction chain);

// The pointee. For an untyped pointer, what the current instruction reads or writes through it.
LLVMTypeRef reader_accessed_type(struct reader *reader, spirv_id pointer);

// values.c. An `index` counts the current instruction's operands.

struct reader_ids {
  const spirv_id *items;
  size_t count;
};

// The operands, and those of the instructions of that opcode which follow.
struct reader_ids reader_continued(struct reader *reader, SpvOp continuation);

uint32_t reader_word(struct reader *reader, size_t index);
LLVMValueRef reader_value(struct reader *reader, spirv_id id);
LLVMValueRef reader_value_as(struct reader *reader, spirv_id id, LLVMTypeRef type);
LLVMValueRef reader_operand(struct reader *reader, size_t index);
LLVMValueRef reader_operand_as(struct reader *reader, size_t index, LLVMTypeRef type);
LLVMValueRef reader_operand_of(struct reader *reader, size_t index, enum sort sort);
spirv_id reader_operand_type(struct reader *reader, size_t index);
LLVMTypeRef reader_result_of(struct reader *reader, enum sort sort);
uint64_t reader_known_integer(struct reader *reader, spirv_id id);
uint32_t reader_alignment(struct reader *reader, uint64_t bytes);

// A decoration's operand, through the constant if it is given by id.
bool reader_decoration_number(struct reader *reader, spirv_id id, SpvDecoration as_literal,
                              SpvDecoration as_id, uint64_t *number);

void reader_define(struct reader *reader, spirv_id id, LLVMValueRef value);
LLVMValueRef *reader_list(struct reader *reader, size_t count);
LLVMValueRef reader_i32(const struct reader *reader, uint32_t number);

// LLVM's builder folds constants away. To keep an instruction, build it on the disguised operand,
// and then put the real one in its place.
LLVMValueRef reader_disguise(struct reader *reader, LLVMValueRef operand);
LLVMValueRef reader_unmask(LLVMValueRef built, LLVMValueRef first_operand);
LLVMValueRef reader_stand_in(struct reader *reader, LLVMTypeRef type);

// instructions.c

void reader_collect_rules(struct reader *reader);
void reader_add_rules(struct reader *reader, const struct reader_rule *rules);
LLVMValueRef reader_apply_rule(struct reader *reader);
void reader_read_instruction(struct reader *reader);

extern const struct reader_rule reader_arithmetic_rules[], reader_conversion_rules[],
    reader_composite_rules[], reader_matrix_rules[], reader_memory_rules[], reader_control_rules[],
    reader_constant_rules[], reader_function_rules[], reader_extended_rules[],
    reader_atomic_rules[], reader_barrier_rules[], reader_image_rules[], reader_builtin_rules[],
    reader_enqueue_rules[];

// arithmetic.c. Never folded, since the kernel's modes of rounding and of subnormals apply to it.

LLVMValueRef reader_float_operation(struct reader *reader, LLVMOpcode opcode, LLVMValueRef left,
                                    LLVMValueRef right, const char *name);

// rounding.c

SpvFPRoundingMode reader_rounding_mode(struct reader *reader, uint32_t word); // if it is one
// The current instruction, if it is not a conversion and rounds other than to nearest; else NULL.
LLVMValueRef reader_read_rounded(struct reader *reader);

// constants.c

LLVMValueRef reader_integer(struct reader *reader, LLVMTypeRef type, const uint32_t *words,
                            size_t count);

// conversions.c

LLVMValueRef reader_resize(struct reader *reader, LLVMValueRef integer, LLVMTypeRef type);
LLVMValueRef reader_byte_pointer(struct reader *reader, LLVMValueRef pointer, unsigned space);

// composites.c

LLVMValueRef reader_extract(struct reader *reader, LLVMValueRef composite, uint32_t index);
LLVMValueRef reader_insert(struct reader *reader, LLVMValueRef composite, LLVMValueRef member,
                           uint32_t index);
LLVMValueRef reader_splat(struct reader *reader, LLVMValueRef scalar, unsigned lanes);
LLVMValueRef reader_resize_vector(struct reader *reader, LLVMValueRef vector, unsigned lanes);
// The same members in another struct or array type.
LLVMValueRef reader_rebuild(struct reader *reader, LLVMValueRef value, LLVMTypeRef type);

// memory.c

bool reader_is_access_chain(SpvOp opcode);
uint64_t reader_size_of(const struct reader *reader, LLVMTypeRef type);
LLVMValueRef reader_align_variable(struct reader *reader, LLVMValueRef variable);
LLVMValueRef reader_temporary(struct reader *reader, LLVMTypeRef type);
LLVMValueRef reader_spill(struct reader *reader, LLVMValueRef value);
LLVMValueRef reader_reinterpret(struct reader *reader, LLVMValueRef value, LLVMTypeRef type);

// control.c

void reader_finish_control(struct reader *reader);

// The operands of an llvm.loop node, as the current instruction's loop controls are read.
struct loop_hints {
  uint32_t mask;
  size_t next_operand;
  struct spirv_range body;
  VECTOR(LLVMMetadataRef) nodes;
};

uint32_t reader_next_loop_operand(struct reader *reader, struct loop_hints *hints);
void reader_add_loop_hint(struct reader *reader, struct loop_hints *hints, const char *name,
                          const uint32_t *number); // which may be NULL

// The first operand becomes the node itself.
LLVMMetadataRef reader_distinct_node(struct reader *reader, LLVMMetadataRef *operands,
                                     size_t count);

// symbols.c

LLVMLinkage reader_linkage(struct reader *reader, spirv_id id);
const char *reader_symbol_name(struct reader *reader, spirv_id id);
void reader_name_symbol(struct reader *reader, LLVMValueRef symbol, const char *name);
void reader_collect_exports(struct reader *reader);
bool reader_exports(const struct reader *reader, const char *name);
void reader_read_variables(struct reader *reader);
// LLVM has no constant sampler. As in clang's output, a global that starts as one does not exist,
// and each load of it makes the sampler. This gives that constant, or 0 for any other pointer.
spirv_id reader_sampler_in(struct reader *reader, spirv_id pointer);

// functions.c

void reader_survey_functions(struct reader *reader);
void reader_read_functions(struct reader *reader);
LLVMValueRef reader_function(struct reader *reader, spirv_id id);
// For an entry point that only calls a function of the same name, that one; else the function.
const struct spirv_function *reader_unwrapped(struct reader *reader,
                                              const struct spirv_function *function);
LLVMValueRef reader_call(struct reader *reader, LLVMTypeRef type, LLVMValueRef callee,
                         size_t first_argument);

// attributes.c

LLVMAttributeRef reader_attribute(struct reader *reader, const char *name, uint64_t value);
LLVMAttributeRef reader_type_attribute(struct reader *reader, const char *name, LLVMTypeRef type);
LLVMAttributeRef reader_parameter_attribute(struct reader *reader, uint32_t attribute,
                                            spirv_id type); // NULL if it does not apply
void reader_add_attributes(struct reader *reader, const struct spirv_function *source,
                           LLVMValueRef function);
void reader_copy_attributes(LLVMValueRef function, LLVMValueRef call);

// inferences.c

void reader_infer_convergence(struct reader *reader);
void reader_infer_unnamed_addresses(struct reader *reader);

// builtin_variables.c

void reader_replace_builtin_variables(struct reader *reader);

// metadata.c and kernels.c

LLVMMetadataRef reader_metadata_i32(struct reader *reader, uint32_t number);
LLVMMetadataRef reader_metadata_string(struct reader *reader, const char *string);
LLVMMetadataRef reader_metadata_words(struct reader *reader, const uint32_t *words, size_t count);
LLVMMetadataRef *reader_metadata_list(struct reader *reader, size_t count);
LLVMMetadataRef reader_metadata_decorations(struct reader *reader, spirv_id id);
// Hints that LLVM has no other form for are passed on as metadata. So is a decoration that is newer
// than the grammar, since it may mean something.
bool reader_has_opaque_decoration(struct reader *reader, spirv_id id);
void reader_keep_opaque_decorations(struct reader *reader, spirv_id id, LLVMValueRef value);
void reader_attach(struct reader *reader, LLVMValueRef value, const char *kind,
                   LLVMMetadataRef node);
void reader_add_named(struct reader *reader, const char *name, LLVMMetadataRef node);
void reader_attach_per_parameter(struct reader *reader, const struct spirv_function *source,
                                 const char *kind,
                                 LLVMMetadataRef (*describe)(struct reader *, spirv_id));
bool reader_has_attribute(struct reader *reader, spirv_id parameter, uint32_t attribute);
void reader_write_module_metadata(struct reader *reader);
void reader_write_kernel_metadata(struct reader *reader);

#define READER_NODE(reader, ...)                                                                   \
  LLVMMDNodeInContext2((reader)->context, (LLVMMetadataRef[]){__VA_ARGS__},                        \
                       sizeof((LLVMMetadataRef[]){__VA_ARGS__}) / sizeof(LLVMMetadataRef))
