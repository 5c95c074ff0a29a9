// What a declared function stands for, read once from its name, and the writing of calls to it.
#pragma once

#include "translator/builtin_table.h"
#include "translator/demangle.h"
#include "translator/to_spirv/writer.h"

enum callee_kind {
  CALLEE_FUNCTION, // the program's own, or one to import
  CALLEE_INTRINSIC,
  CALLEE_EXTENSION,   // see extensions/
  CALLEE_OPENCL,      // a row of the builtin table
  CALLEE_CONVERSION,  // convert_int4_sat_rte
  CALLEE_SAMPLER,     // __translate_sampler_initializer
  CALLEE_INSTRUCTION, // __spirv_ImageRead_Rint4
  CALLEE_EXTENDED,    // __spirv_ocl_fmax
  CALLEE_VARIABLE,    // __spirv_BuiltInGlobalSize, or get_global_size
};

struct callee {
  enum callee_kind kind;
  const struct builtin *builtin;
  const struct call_rule *extension;
  const struct intrinsic *intrinsic; // NULL for an unknown one
  uint32_t code;                     // an opcode, a number in OpenCL.std or a SpvBuiltIn
  const struct demangled *signature;
  const char *name;          // demangled
  LLVMTypeRef stored_result; // what it writes through an sret parameter, or NULL

  // What the name spells after its stem.
  uint32_t components;
  enum number_kind result;
  SpvFPRoundingMode rounding;
  bool rounds, saturates;
};

const struct callee *callee_of(struct writer *writer, LLVMValueRef function);

// Reads "_sat" and a rounding such as "_rte", where present. Returns whether nothing else follows.
bool callee_read_modifiers(const char *cursor, struct callee *callee);

struct llvm_call {
  struct writer *writer;
  LLVMValueRef instruction;
  const struct callee *callee;
  unsigned first, count; // the arguments, without one that takes the result
  LLVMTypeRef result;    // as LLVM has it
};

// An argument, from 0. A call with too few is refused.
LLVMValueRef call_argument(const struct llvm_call *call, unsigned index);
spirv_id call_value(const struct llvm_call *call, unsigned index);
uint32_t call_literal(const struct llvm_call *call, unsigned index);
const struct mangled_type *call_mangled(const struct llvm_call *call, unsigned index);
enum number_kind call_number_kind(const struct llvm_call *call, unsigned index); // signed if unsure
spirv_id call_pointee(const struct llvm_call *call,
                      unsigned index); // by its mangling, if it has one
spirv_id call_type(const struct llvm_call *call);

// The argument as the handle, or as a pointer to the handle, that a builtin takes there.
spirv_id call_handle(const struct llvm_call *call, unsigned index, SpvOp kind);
spirv_id call_handle_pointer(const struct llvm_call *call, unsigned index, SpvOp kind);

// Decorates a conversion with the rounding and saturation in the callee's name.
spirv_id call_decorate_conversion(const struct llvm_call *call, spirv_id conversion);

// The grammar's operands from the arguments, after any that are already pushed since `mark`.
spirv_id call_write_instruction(const struct llvm_call *call, SpvOp opcode, size_t mark);
spirv_id call_write_opencl_std(const struct llvm_call *call, uint32_t number);

// One for each family of builtins. Each returns the result, or 0.
spirv_id call_write_intrinsic(const struct llvm_call *call);
spirv_id call_write_extended(const struct llvm_call *call);
spirv_id call_write_vector_memory(const struct llvm_call *call);
spirv_id call_write_conversion(const struct llvm_call *call);
spirv_id call_write_any_all(const struct llvm_call *call);
spirv_id call_write_dot_product(const struct llvm_call *call);
spirv_id call_write_variable(const struct llvm_call *call);
spirv_id call_write_spirv(const struct llvm_call *call);
spirv_id call_write_barrier(const struct llvm_call *call);
spirv_id call_write_fence(const struct llvm_call *call);
spirv_id call_write_legacy_atomic(const struct llvm_call *call);
spirv_id call_write_atomic(const struct llvm_call *call);
spirv_id call_write_async_copy(const struct llvm_call *call);
spirv_id call_write_address_space(const struct llvm_call *call);
spirv_id call_write_image_read(const struct llvm_call *call);
spirv_id call_write_image_write(const struct llvm_call *call);
spirv_id call_write_image_query(const struct llvm_call *call);
spirv_id call_write_image_instruction(const struct llvm_call *call);
spirv_id call_write_ndrange(const struct llvm_call *call);
spirv_id call_write_enqueue(const struct llvm_call *call);

// Keeps the call for writer_check_builtins, unless one just like it is kept already.
void call_sample(const struct llvm_call *call);

// The handle that an instruction takes as its operand `index`, or gives. OpNop where it is none.
enum { CALLEE_RESULT = -1 };
SpvOp callee_handle_at(SpvOp opcode, int index);

// The kind of number that a mangled parameter is or points to; `type` decides if it is unmangled.
enum number_kind callee_number_kind(const struct mangled_type *mangled, LLVMTypeRef type);
