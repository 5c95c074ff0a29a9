// Rewrites LLVM IR until each instruction has a direct form in SPIR-V.
//
// One walk visits every instruction. A rule that applies builds a replacement just before it, and
// the walk goes on with what was built, so a rule need only take one step: a vector of i33 becomes
// single i33, those become i64, and a wide product becomes limbs.
//
// Types that SPIR-V lacks (see target.h) remain, but only where values are moved: in phis, selects,
// calls and aggregates; in zext and trunc; in extractelement and insertelement at a constant place;
// and in a bitcast between a wide integer and its 64-bit limbs.
#pragma once

#include "base/map.h"
#include "translator/to_spirv/target.h"

struct regularizer {
  struct arena *arena;
  const struct translator_options *options;
  const struct target *target;
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMBuilderRef builder; // just before `place`, with its source location
  LLVMValueRef place;
  unsigned cache_controls; // their kind of metadata, or 0 if the extension is not allowed
  struct map intrinsics, split_types, reached, matrix_contents; // each private to a file
};

void regularize_module(struct regularizer *regularizer);

_Noreturn void regularize_refuse(struct regularizer *regularizer, const char *format, ...)
    PRINTF_LIKE(2);
// Each refuses what is past the limit. The second gives the length, or 0 for what is no vector.
void regularize_limit_bits(struct regularizer *regularizer, unsigned bits);
unsigned regularize_limit_length(struct regularizer *regularizer, LLVMTypeRef type);

void regularize_move_to(struct regularizer *regularizer, LLVMValueRef instruction);
void regularize_replace(LLVMValueRef instruction, LLVMValueRef replacement);

// The rules. Each gives NULL if it does not apply, and otherwise the replacement; for an
// instruction without a result, any value; for one that it changed in place, that instruction.
LLVMValueRef regularize_operands(struct regularizer *regularizer, LLVMValueRef instruction);
LLVMValueRef regularize_intrinsic(struct regularizer *regularizer, LLVMValueRef call);
LLVMValueRef regularize_vector(struct regularizer *regularizer, LLVMValueRef instruction);
LLVMValueRef regularize_integer(struct regularizer *regularizer, LLVMValueRef instruction);
LLVMValueRef regularize_bitcast(struct regularizer *regularizer, LLVMValueRef cast);
LLVMValueRef regularize_access(struct regularizer *regularizer, LLVMValueRef load_or_store);
LLVMValueRef regularize_atomic(struct regularizer *regularizer, LLVMValueRef update);
LLVMValueRef regularize_freeze(struct regularizer *regularizer, LLVMValueRef freeze);
LLVMValueRef regularize_bfloat(struct regularizer *regularizer, LLVMValueRef instruction);
LLVMValueRef regularize_matrix_address(struct regularizer *regularizer, LLVMValueRef address);
LLVMValueRef regularize_cache_controls(struct regularizer *regularizer, LLVMValueRef instruction);

// Whether a freeze is left to SPV_KHR_poison_freeze.
bool regularize_keeps_freeze(const struct regularizer *regularizer, LLVMValueRef freeze);

// These come before the walk.
void regularize_frozen_sources(struct regularizer *regularizer);
void regularize_phi(struct regularizer *regularizer, LLVMValueRef phi);
void regularize_builtin_variables(struct regularizer *regularizer);
void regularize_thread_locals(struct regularizer *regularizer);

// Building, for scalars and vectors alike. C does not order the arguments of a call, so a nested
// call that builds goes in only one of them.
LLVMTypeRef build_integer_type(const struct regularizer *regularizer, LLVMTypeRef shape,
                               unsigned bits);
LLVMValueRef build_splat(struct regularizer *regularizer, LLVMTypeRef type, LLVMValueRef scalar);
LLVMValueRef build_number(struct regularizer *regularizer, LLVMTypeRef type, int64_t number);
LLVMValueRef build_binary(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef left,
                          LLVMValueRef right);
LLVMValueRef build_with(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef left,
                        int64_t right);
LLVMValueRef build_compare(struct regularizer *regularizer, LLVMIntPredicate predicate,
                           LLVMValueRef left, LLVMValueRef right);
LLVMValueRef build_test(struct regularizer *regularizer, LLVMIntPredicate predicate,
                        LLVMValueRef left, int64_t right);
LLVMValueRef build_select(struct regularizer *regularizer, LLVMValueRef condition,
                          LLVMValueRef chosen, LLVMValueRef other);
LLVMValueRef build_resize(struct regularizer *regularizer, LLVMValueRef value, unsigned bits,
                          bool is_signed);
LLVMValueRef build_negate_if(struct regularizer *regularizer, LLVMValueRef condition,
                             LLVMValueRef value);
LLVMValueRef build_element(struct regularizer *regularizer, LLVMValueRef value, unsigned index);
LLVMValueRef build_insert(struct regularizer *regularizer, LLVMValueRef vector,
                          LLVMValueRef element, unsigned index);

// The bits of `value` as another type; any that it lacks are zero.
LLVMValueRef build_repack(struct regularizer *regularizer, LLVMValueRef value, LLVMTypeRef type);

// A pointer to a `type` that lies `offset` bytes on.
LLVMValueRef build_offset(struct regularizer *regularizer, LLVMValueRef pointer,
                          LLVMValueRef offset, LLVMTypeRef type);

// The address of element `index` in an array of that type.
LLVMValueRef build_indexed(struct regularizer *regularizer, LLVMValueRef pointer,
                           LLVMValueRef index, LLVMTypeRef type);
LLVMValueRef build_size(struct regularizer *regularizer, uint64_t size);

// A variable of the current function, made at its start.
LLVMValueRef build_variable(struct regularizer *regularizer, LLVMTypeRef type);

// Loads a `type`, or stores `stored` if that is not NULL.
LLVMValueRef build_access(struct regularizer *regularizer, LLVMValueRef pointer, LLVMTypeRef type,
                          LLVMValueRef stored, unsigned alignment, bool is_volatile);

#define BUILD_VALUES(...)                                                                          \
  (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)

// Calls an instruction of OpenCL.std.
LLVMValueRef build_opencl(struct regularizer *regularizer, const char *name, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count);

// Calls a function of the module's own, for what needs control flow. On the first call for a name
// and types, `write` builds its body, starting in its entry block.
typedef void helper_writer(struct regularizer *regularizer, LLVMValueRef helper,
                           const void *context);
LLVMValueRef build_helper(struct regularizer *regularizer, const char *name, helper_writer *write,
                          const void *context, LLVMTypeRef result, LLVMValueRef *arguments,
                          unsigned count);

// In a helper: adds a block; starts a loop there whose phi begins as `start`.
LLVMBasicBlockRef build_block(struct regularizer *regularizer, const char *name);
LLVMValueRef build_phi(struct regularizer *regularizer, LLVMValueRef start, LLVMBasicBlockRef from);

// wide.c: operations on integers whose width is a multiple of 64, above 64.
LLVMValueRef wide_binary(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef left,
                         LLVMValueRef right);
LLVMValueRef wide_compare(struct regularizer *regularizer, LLVMIntPredicate predicate,
                          LLVMValueRef left, LLVMValueRef right);
LLVMValueRef wide_extend_sign(struct regularizer *regularizer, LLVMValueRef value, unsigned bits);
LLVMValueRef wide_to_float(struct regularizer *regularizer, LLVMValueRef value, LLVMTypeRef type,
                           bool is_signed);
LLVMValueRef wide_from_float(struct regularizer *regularizer, LLVMValueRef value, unsigned bits);

// Leading zeros, trailing zeros or ones of a scalar of any width, as an i64.
enum bit_count { COUNT_LEADING, COUNT_TRAILING, COUNT_ONES };
LLVMValueRef wide_count(struct regularizer *regularizer, LLVMValueRef value, enum bit_count which);
