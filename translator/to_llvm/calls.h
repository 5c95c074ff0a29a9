// Calls to builtins and intrinsics.
//
// A builtin is written as OpenCL C spells it, mangled as clang would. Where OpenCL C has no name
// for an instruction, and everywhere in the SPV-IR environment, it is written as __spirv_NAME.
#pragma once

#include "translator/builtin_table.h"
#include "translator/to_llvm/reader.h"

enum { CALL_ARGUMENT_LIMIT = 256, CALL_NAME_CAPACITY = 192 };

enum call_trait {
  CALL_UNMANGLED = 1,
  CALL_C_CONVENTION = 2,
  CALL_CONVERGENT = 4,
  CALL_PURE = 8,
  CALL_VARIADIC = 16,       // after the first argument
  CALL_STORES_RESULT = 32,  // through sret, as a struct always is
  CALL_GENERIC_RESULT = 64, // whose pointer is then generic, as SYCL's are
};

// What a mangled name says and SPIR-V does not. For a pointer it is said of the pointee.
enum mangling {
  MANGLE_UNSIGNED = 1,
  MANGLE_CONST = 2,
  MANGLE_VOLATILE = 4,
  MANGLE_ATOMIC = 8,
  MANGLE_VOID = 16,
  MANGLE_SPIRV = 32, // handles have SPIR-V's names
};

// Set the name and the result, add the arguments, and emit it.
struct builtin_call {
  const char *name;
  LLVMTypeRef result;
  unsigned traits;
  unsigned count;
  LLVMValueRef values[CALL_ARGUMENT_LIMIT];
  const char *types[CALL_ARGUMENT_LIMIT]; // mangled
};

void call_add(struct reader *reader, struct builtin_call *call, LLVMValueRef value,
              const char *type);
void call_add_number(struct reader *reader, struct builtin_call *call, LLVMValueRef value,
                     unsigned mangling);
void call_add_id(struct reader *reader, struct builtin_call *call, spirv_id id, unsigned mangling);
void call_add_operand(struct reader *reader, struct builtin_call *call, size_t index,
                      unsigned mangling);
LLVMValueRef call_emit(struct reader *reader, struct builtin_call *call);
bool call_name_is_taken(struct reader *reader, const struct builtin_call *call); // by an export

// For a parameter of a row of the builtin table, which may be NULL.
unsigned call_mangling(const struct builtin *row, size_t parameter);

const char *reader_mangle_pointer(struct reader *reader, unsigned space, spirv_id pointee,
                                  unsigned mangling);

const char *reader_mangle_pointer_to(struct reader *reader, unsigned space, LLVMTypeRef pointee,
                                     unsigned mangling); // a number, or else bytes

bool reader_writes_opencl(const struct reader *reader);
bool type_is_opencl(LLVMTypeRef type); // a scalar or a vector that OpenCL C has
const char *reader_type_name(struct reader *reader, LLVMTypeRef type, bool is_unsigned); // "uint4"
const char *reader_operation_name(const struct reader *reader); // without "Op"

// builtins.c

// The current instruction as __spirv_NAME, with a suffix and with the signs of a row, or NULLs.
LLVMValueRef reader_spirv_builtin(struct reader *reader, const char *suffix,
                                  const struct builtin *row);
const char *reader_result_suffix(struct reader *reader, bool is_unsigned); // "_Ruint4"
const char *reader_mangled_suffix(struct reader *reader); // "_RPU3AS125__spirv_TaskSequenceINTEL"

// Any instruction that has no rule.
LLVMValueRef reader_other_builtin(struct reader *reader);

// barriers.c. Each takes the id of SPIR-V's operand and gives OpenCL C's argument.

LLVMValueRef reader_memory_order(struct reader *reader, spirv_id semantics);
LLVMValueRef reader_memory_scope(struct reader *reader, spirv_id scope);
void reader_fence(struct reader *reader, LLVMValueRef flags, LLVMValueRef order,
                  LLVMValueRef scope);

#define MANGLED_MEMORY_ORDER "12memory_order"
#define MANGLED_MEMORY_SCOPE "12memory_scope"

enum opencl_order { ORDER_RELAXED, ORDER_ACQUIRE = 2, ORDER_RELEASE, ORDER_BOTH, ORDER_SEQUENTIAL };

// images.c. The rule for an instruction that pairs an image with a sampler.
LLVMValueRef reader_read_image_pair(struct reader *reader, int detail);

// intrinsics.c

#define INTRINSIC_TYPES(...)                                                                       \
  (LLVMTypeRef[]){__VA_ARGS__}, sizeof((LLVMTypeRef[]){__VA_ARGS__}) / sizeof(LLVMTypeRef)
#define INTRINSIC_ARGUMENTS(...)                                                                   \
  (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)

// The types are those that it is overloaded on, in the versions of LLVM where it is.
LLVMValueRef reader_declare_intrinsic(struct reader *reader, const char *name, LLVMTypeRef *types,
                                      size_t type_count);
LLVMValueRef reader_intrinsic(struct reader *reader, const char *name, LLVMTypeRef *types,
                              size_t type_count, LLVMValueRef *arguments, size_t count);

// Translators expand some intrinsics into functions named after them, such as spirv.llvm_fshl_i32.
bool reader_stands_for_intrinsic(struct reader *reader, spirv_id function);
LLVMValueRef reader_restore_intrinsic(struct reader *reader, spirv_id function);
