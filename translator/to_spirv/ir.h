// Small questions about LLVM IR that the C API takes several calls to answer.
#pragma once

#include "base/arena.h"
#include "translator/llvm_versions.h"

enum { IR_INTEGER_BITS_LIMIT = 4096, IR_LIMB_LIMIT = IR_INTEGER_BITS_LIMIT / 64 };

// SPIR-V friendly IR names a builtin variable by this and its enumerant.
#define IR_BUILTIN_PREFIX "__spirv_BuiltIn"

// Metadata on an instruction that flows into a freeze. None of its flags may make poison.
#define IR_FROZEN "lockstep.frozen"

#define IR_EACH(item, first, next) for (__auto_type item = (first); item; item = next(item))
#define IR_FUNCTIONS(function, module)                                                             \
  IR_EACH(function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define IR_GLOBALS(global, module) IR_EACH(global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define IR_BLOCKS(block, function)                                                                 \
  IR_EACH(block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define IR_INSTRUCTIONS(instruction, block)                                                        \
  IR_EACH(instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define IR_PHIS(phi, block)                                                                        \
  for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);                     \
       phi = LLVMGetNextInstruction(phi))
#define IR_USES(use, value) IR_EACH(use, LLVMGetFirstUse(value), LLVMGetNextUse)

static inline bool ir_type_is(LLVMTypeRef type, LLVMTypeKind kind) {
  return LLVMGetTypeKind(type) == kind;
}

static inline bool ir_is_pointer(LLVMValueRef value) {
  return ir_type_is(LLVMTypeOf(value), LLVMPointerTypeKind);
}

static inline LLVMTypeRef ir_operand_type(LLVMValueRef user, unsigned index) {
  return LLVMTypeOf(LLVMGetOperand(user, index));
}

const char *ir_name(LLVMValueRef value); // "" if it has none
bool ir_starts_with(const char *text, const char *prefix);

// Of an instruction or a constant expression; 0 for any other value.
LLVMOpcode ir_opcode(LLVMValueRef value);

LLVMTypeRef ir_scalar_type(LLVMTypeRef type);                      // a vector's element, or itself
unsigned ir_components(LLVMTypeRef type);                          // 0 if it is not a vector
LLVMTypeRef ir_with_scalar(LLVMTypeRef shape, LLVMTypeRef scalar); // as many of another scalar
unsigned ir_integer_bits(LLVMTypeRef type); // of the scalar; 0 if that is not an integer
unsigned ir_float_bits(LLVMTypeRef type);   // of the scalar; 0 unless half, float or double
bool ir_is_bfloat(LLVMTypeRef type);        // or a vector of them
LLVMTypeRef ir_member_type(LLVMTypeRef aggregate, unsigned index);
uint64_t ir_member_count(LLVMTypeRef aggregate); // of a struct, an array or a vector

// The type that a getelementptr's result points to.
LLVMTypeRef ir_indexed_type(LLVMValueRef address);
bool ir_counts_bytes(LLVMValueRef address); // and so says nothing of what is there

// False unless it is an integer constant of at most 64 bits.
bool ir_integer(LLVMValueRef value, uint64_t *integer);

// The same, or the bits of a floating-point constant.
bool ir_number_bits(LLVMValueRef value, uint64_t *bits);

// An integer constant of any width up to the limit, zero-extended, low limb first.
void ir_integer_limbs(LLVMValueRef constant, uint64_t limbs[IR_LIMB_LIMIT]);

// Looks through aliases, pointer casts and address computations that add nothing. It gives up
// on a very long chain, so that asking at each link takes no quadratic time.
LLVMValueRef ir_strip_casts(LLVMValueRef pointer);

// The function that a call names, or NULL if it is indirect.
LLVMValueRef ir_called_function(LLVMValueRef call);

bool ir_is_kernel(LLVMValueRef function);
bool ir_is_block_body(LLVMValueRef function); // of OpenCL C's ^{...}, as clang names it
bool ir_is_called(LLVMValueRef function);
bool ir_is_internal(LLVMValueRef global); // no other module can name it

// What a byval or sret parameter points to, or NULL for any other.
LLVMTypeRef ir_passed_type(LLVMValueRef function, unsigned index);

// From the `align` attribute of a call's argument, or 0.
unsigned ir_argument_alignment(LLVMValueRef call, unsigned index);

// The place in `names` of any metadata argument's string, or -1.
int ir_metadata_choice(LLVMValueRef call, const char *const *names, size_t count);

// The value or type as LLVM prints it, cut to a line's length, for messages.
const char *ir_describe(struct arena *arena, LLVMValueRef value);
const char *ir_declaration(struct arena *arena, LLVMValueRef function);
const char *ir_describe_type(struct arena *arena, LLVMTypeRef type);

// Fails the arena's guard with the place of `value`: its source line, function and instruction.
_Noreturn void ir_refuse(struct arena *arena, LLVMValueRef value, const char *format,
                         va_list arguments);

// The operands of a metadata node. Absent metadata is an empty list, and an item may be NULL.
struct ir_list {
  LLVMValueRef *items;
  size_t count;
};

struct ir_list ir_node(struct arena *arena, LLVMValueRef node);
struct ir_list ir_named_metadata(struct arena *arena, LLVMModuleRef module, const char *name);

// The node attached to an instruction, a function or a variable, or NULL.
LLVMValueRef ir_attachment(LLVMValueRef value, const char *kind);

// An item as a node, a string ("" if it is not one) or an integer (`absent` if it is not one).
struct ir_list ir_list_node(struct arena *arena, struct ir_list list, size_t index);
const char *ir_list_string(struct arena *arena, struct ir_list list, size_t index);
uint64_t ir_list_integer(struct ir_list list, size_t index, uint64_t absent);
