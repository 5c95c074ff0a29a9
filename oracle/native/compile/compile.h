// Turns LLVM IR for SPIR into machine code that checks itself. The passes run in the order of this
// file, under the guard of the program's arena.
#pragma once

#include "base/map.h"
#include "oracle/native/compile/overload.h"
#include "oracle/native/program.h"

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/Config/llvm-config.h>

// Names tell the source's own definitions from those of the library.
#define OWN_PREFIX "own."
#define KERNEL_PREFIX "own.kernel."
#define ENTRY_PREFIX "entry."
#define INITIAL_PREFIX "initial."

#define FILL_SYMBOL "engine.fill"

// A call of this, which nothing defines, refuses a kernel with the rest of the name as the reason.
#define REFUSAL_PREFIX "refused."

// The same on every machine, so that results and faults are too.
#define NATIVE_PROCESSOR "x86-64-v2"

enum { MAX_CALL_OPERANDS = 8 };

struct symbol {
  const char *name;
  const void *address;
};

struct compiler {
  struct arena *arena;
  struct native_program *program;
  struct native_options options;

  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMTargetMachineRef machine;
  LLVMCodeGenOptLevel level;
  LLVMTargetDataRef layout;
  LLVMTypeRef i8, i32, i64, pointer;
  struct error diagnostic; // LLVM's latest error

  const char *library; // the builtins' bitcode, mapped
  size_t library_size;
  struct text edited;
  struct bytes_map exported;     // the names of the variables that had external linkage
  struct map notes;              // from a function to its struct function_notes
  struct map variable_numbers;   // from a variable to its index plus one
  VECTOR(struct symbol) symbols; // what the code needs from outside
};

void compile_parse(struct compiler *compiler, const struct source *source);
void compile_verify(struct compiler *compiler);
void compile_outline(struct compiler *compiler);
void compile_claim_names(struct compiler *compiler);
void compile_join_initializers(struct compiler *compiler); // a step of compile_claim_names
void compile_note_excluded_values(struct compiler *compiler);
void compile_rewrite_spirv_calls(struct compiler *compiler);
void compile_apply_float_modes(struct compiler *compiler);
void compile_expand_intrinsics(struct compiler *compiler);
void compile_bind_library(struct compiler *compiler);
void compile_retarget(struct compiler *compiler);
void compile_add_entries(struct compiler *compiler);
void compile_adapt_calls(struct compiler *compiler);
void compile_simplify(struct compiler *compiler);
void compile_expand_odd_lanes(struct compiler *compiler);
void compile_list_variables(struct compiler *compiler);
void compile_survey(struct compiler *compiler);
void compile_guard_indirect_calls(struct compiler *compiler);
void compile_instrument(struct compiler *compiler);
void compile_place_variables(struct compiler *compiler);
void compile_emit(struct compiler *compiler);

void jit_destroy(struct jit *jit);                                   // accepts NULL
void compile_check(struct compiler *compiler, LLVMErrorRef failure); // fails with it, if any

// What retargeting takes off an instruction, so that no backend can rely on it.
enum promise {
  PROMISE_NUW = 1,
  PROMISE_NSW = 2,
  PROMISE_EXACT = 4,
  PROMISE_DISJOINT = 8,
  PROMISE_NNEG = 16,
  PROMISE_SAMESIGN = 32,
  PROMISE_NNAN = 64,
  PROMISE_NINF = 128,
  PROMISE_NSZ = 256,
  PROMISE_ANY_ROUNDING = 512, // contract or afn
  PROMISE_ANY_ORDER = 1024,   // reassoc or arcp
};

unsigned instruction_promises(const struct compiler *compiler, LLVMValueRef instruction);
enum native_scope instruction_scope(const struct compiler *compiler, LLVMValueRef instruction);

// survey.c
struct function_notes *notes_of(struct compiler *compiler, LLVMValueRef function);

// calls.c
bool is_engine_call(const char *symbol);
bool is_printf(LLVMValueRef function);

// Whether a call of this type can be made to fit the callee.
bool call_can_be_adapted(struct compiler *compiler, LLVMTypeRef type, LLVMValueRef callee);

// spirv_arithmetic.c: what replaces a call of __spirv_NAME, or NULL if that is not arithmetic.
LLVMValueRef build_spirv_arithmetic(struct compiler *compiler, struct mangled name,
                                    LLVMValueRef call);

// order.c: a function's reachable blocks, each after those that dominate it, loops in one piece.
struct ordered_block {
  LLVMBasicBlockRef block;
  bool ends_loop; // not a block, but the end of the loop that `block` heads
};

struct block_order {
  VECTOR(struct ordered_block) steps;
};

struct block_order order_blocks(struct arena *arena, LLVMValueRef function);

// fast_math.c: each lane passes through the engine's call `relax`.
LLVMValueRef build_relaxed(struct compiler *compiler, LLVMValueRef value, uint64_t freedoms);
void relax_result(struct compiler *compiler, LLVMValueRef instruction, uint64_t freedoms);

// Gives the instruction's uses to a stand-in after it, so that code built next can use it and then
// replace the stand-in.
LLVMValueRef take_uses(struct compiler *compiler, LLVMValueRef instruction);

// poison.c, undef.c, open.c, fast_math.c and leeway.c: `instructions` are those of one function, in
// that order.
void fast_math_instrument(struct compiler *compiler, const LLVMValueRef *instructions,
                          size_t count);
void leeway_instrument(struct compiler *compiler, const LLVMValueRef *instructions, size_t count);
void poison_instrument(struct compiler *compiler, const LLVMValueRef *instructions, size_t count);
void open_instrument(struct compiler *compiler, const LLVMValueRef *instructions, size_t count);
void undef_instrument(struct compiler *compiler, const LLVMValueRef *instructions, size_t count);

// open.c: tells the engine that the run has used an open value, if any lane of `condition` is true.
void build_open_report(struct compiler *compiler, LLVMValueRef condition);
void build_use_report(struct compiler *compiler, LLVMValueRef condition, enum native_use use);

// excluded.c: such an instruction is the engine's, and says nothing about the source.
bool is_check_of_excluded_value(const struct compiler *compiler, LLVMValueRef instruction);

// spans.c
struct memory_span {
  LLVMValueRef root, address, size;
  uint64_t alignment;
  bool writes;
  LLVMTypeRef type; // of the one number that it holds unless it is empty, or NULL
};

struct spans {
  VECTOR(struct memory_span) list;
};

struct spans build_intrinsic_spans(struct compiler *compiler, LLVMValueRef call);

// instrument.c: the pointer that an address was computed from. It tells which object is meant.
LLVMValueRef pointer_root(LLVMValueRef pointer);

// build.c
#define FOR_EACH_FUNCTION(function, module)                                                        \
  for (LLVMValueRef function = LLVMGetFirstFunction(module), next_;                                \
       function && (next_ = LLVMGetNextFunction(function), true); function = next_)
#define FOR_EACH_VARIABLE(variable, module)                                                        \
  for (LLVMValueRef variable = LLVMGetFirstGlobal(module), next_;                                  \
       variable && (next_ = LLVMGetNextGlobal(variable), true); variable = next_)
// The body may erase the instruction. Those that it adds next to it are not visited.
#define FOR_EACH_INSTRUCTION(instruction, function)                                                \
  for (LLVMValueRef instruction = first_instruction(function), following_;                         \
       instruction && (following_ = next_instruction(instruction), true);                          \
       instruction = following_)

LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef next_instruction(LLVMValueRef instruction);

const char *value_name(LLVMValueRef value);
void value_rename(LLVMValueRef value, const char *name);
const char *source_name(LLVMValueRef value); // without the prefix
bool has_prefix(const char *string, const char *prefix);
bool is_own(LLVMValueRef value);
LLVMValueRef called_function(LLVMValueRef instruction); // NULL unless it is a direct call
LLVMValueRef instruction_metadata(const struct compiler *compiler, LLVMValueRef instruction,
                                  const char *kind);
LLVMValueRef *metadata_operands(struct arena *arena, LLVMValueRef node, unsigned *count);
void function_add_attribute(struct compiler *compiler, LLVMValueRef function, const char *name);

unsigned lane_count(LLVMTypeRef type); // 0 for what is no vector
LLVMTypeRef lane_type(LLVMTypeRef type);
LLVMTypeRef with_lanes(LLVMTypeRef type, unsigned lanes);
bool is_real(LLVMTypeRef type);
bool is_pointer(LLVMTypeRef type);
bool is_integer(LLVMTypeRef type);
bool type_holds(LLVMTypeRef type, bool (*is_wanted)(LLVMTypeRef scalar)); // at any depth

struct spelling {
  unsigned bits;
  const char *opencl, *mangled;
  enum scalar_type scalar;
};

// Of a number, or of a vector's lanes. Any other type is mangled as a substitution.
const struct spelling *number_spelling(LLVMTypeRef type, bool is_unsigned);

struct place instruction_place(struct compiler *compiler, LLVMValueRef instruction);
uint32_t site_add(struct compiler *compiler, LLVMValueRef instruction);

// Of a function or a call, or NULL. Index 0 is the result, and the parameters follow.
LLVMAttributeRef attribute_at(LLVMValueRef owner, unsigned index, const char *name);

void build_before(struct compiler *compiler, LLVMValueRef instruction);
void build_after(struct compiler *compiler, LLVMValueRef instruction);
LLVMValueRef build_number(struct compiler *compiler, uint64_t number);
LLVMValueRef build_splat(struct compiler *compiler, LLVMValueRef scalar, unsigned lanes);
LLVMValueRef build_lane(struct compiler *compiler, LLVMValueRef value, unsigned lane);

LLVMValueRef build_real_test(struct compiler *compiler, LLVMRealPredicate predicate,
                             LLVMValueRef value, double number);
LLVMValueRef build_class_test(struct compiler *compiler, LLVMValueRef value, unsigned classes);

// Between integers, pointers and the bits of floats, extending with zeros.
LLVMValueRef build_cast(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef type);

// Erases the instruction, whose users then take the value.
void replace_instruction(struct compiler *compiler, LLVMValueRef instruction, LLVMValueRef value);

// Declares the function if the module lacks it.
LLVMValueRef build_call(struct compiler *compiler, const char *name, LLVMTypeRef result,
                        LLVMValueRef *operands, unsigned count);
LLVMValueRef build_intrinsic(struct compiler *compiler, const char *name, LLVMValueRef *operands,
                             unsigned count); // overloaded on the type of its first operand

// One of NATIVE_CALLS. The operands are cast to 64 bits.
LLVMValueRef build_engine_call(struct compiler *compiler, const char *name, LLVMValueRef *operands,
                               unsigned count);
#define BUILD_ENGINE_CALL(compiler, name, ...)                                                     \
  build_engine_call(compiler, "__lockstep_" #name, (LLVMValueRef[]){__VA_ARGS__},                  \
                    COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))

// A variable of the engine's that compiled code can address.
void *shared_storage(struct compiler *compiler, const char *name, size_t size, size_t alignment);
LLVMValueRef shared_variable(struct compiler *compiler, const char *name);
