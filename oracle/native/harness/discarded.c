// Prints the values that a function computes and discards: results that nothing uses, and what it
// leaves in memory that nothing reads.
#include "oracle/native/harness/llvm_builder.h"

#include <string.h>

struct discarded {
  LLVMValueRef instruction; // after which it is printed
  LLVMValueRef value;       // or, with a type, a pointer to it
  LLVMTypeRef type;
};

struct llvm_discarded_search {
  struct llvm_builder *builder;
  struct compiler *compiler;
  struct map uses;   // from an alloca to its enum variable_use, plus one
  struct map stores; // from a pointer to the last store through it that may not have been read
  VECTOR(LLVMValueRef) block_stores; // all in the block in hand
  VECTOR(struct discarded) found;
  bool has_effects;
};

static bool derives_pointer(LLVMValueRef value) {
  return LLVMIsAGetElementPtrInst(value) || LLVMIsAAddrSpaceCastInst(value) ||
         LLVMIsABitCastInst(value);
}

static bool calls_intrinsic(LLVMValueRef call, const char *prefix) {
  return called_function(call) && has_prefix(value_name(called_function(call)), prefix);
}

static bool calls_builtin(LLVMValueRef call) {
  return called_function(call) && LLVMIsDeclaration(called_function(call)) &&
         !calls_intrinsic(call, "llvm.lifetime") && !calls_intrinsic(call, "llvm.var.") &&
         !calls_intrinsic(call, "llvm.ptr.");
}

static unsigned find_uses(LLVMValueRef pointer) {
  unsigned uses = 0;
  for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (derives_pointer(user))
      uses |= find_uses(user);
    else if (LLVMIsALoadInst(user))
      uses |= USE_READ;
    else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer)
      uses |= USE_WRITTEN;
    else if (calls_builtin(user) || LLVMIsAAtomicRMWInst(user) || LLVMIsAAtomicCmpXchgInst(user))
      uses |= USE_GIVEN_TO_BUILTIN;
    else if (!calls_intrinsic(user, "llvm.lifetime") && !calls_intrinsic(user, "llvm.var.") &&
             !(LLVMIsAPtrToIntInst(user) && !LLVMGetFirstUse(user)))
      uses |= USE_ESCAPES;
  }
  return uses;
}

// NULL unless the pointer leads into one private variable of a fixed size.
static LLVMValueRef variable_of(LLVMValueRef pointer) {
  while (derives_pointer(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  if (!LLVMIsAAllocaInst(pointer))
    return NULL;
  LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(pointer, 0));
  return count && LLVMConstIntGetZExtValue(count) == 1 ? pointer : NULL;
}

static unsigned uses_of(struct llvm_discarded_search *search, LLVMValueRef variable) {
  if (!variable)
    return USE_ESCAPES;
  uint64_t *uses = map_slot(search->compiler->arena, &search->uses, (uintptr_t)variable);
  if (!*uses)
    *uses = find_uses(variable) + 1;
  return *uses - 1;
}

static bool can_print(struct llvm_discarded_search *search, LLVMTypeRef type) {
  return harness_can_print(&search->builder->builder, (uintptr_t)type);
}

// Only builtins see it, so what they leave in it is lost.
static bool is_output_of_builtins(struct llvm_discarded_search *search, LLVMValueRef variable) {
  const unsigned uses = uses_of(search, variable) & ~USE_WRITTEN;
  return uses == USE_GIVEN_TO_BUILTIN && can_print(search, LLVMGetAllocatedType(variable));
}

static bool has_undefined_lane(LLVMValueRef value) {
  for (unsigned i = 0; LLVMIsAShuffleVectorInst(value) && i < LLVMGetNumMaskElements(value); i++)
    if (LLVMGetMaskValue(value, i) == LLVMGetUndefMaskElem())
      return true;
  return false;
}

// Of a pointer, only whether it is null can be compared, which says something after a cast.
static void add(struct llvm_discarded_search *search, LLVMValueRef instruction,
                LLVMValueRef value) {
  const bool is_cast_pointer = is_pointer(LLVMTypeOf(value)) && called_function(value) &&
                               !LLVMGetIntrinsicID(called_function(value));
  if ((can_print(search, LLVMTypeOf(value)) || is_cast_pointer) && !has_undefined_lane(value) &&
      !LLVMIsAPtrToIntInst(value))
    VECTOR_PUSH(search->compiler->arena, &search->found, (struct discarded){instruction, value});
}

// It is loaded again, so that the store is checked too.
static void add_stored(struct llvm_discarded_search *search, LLVMValueRef store) {
  LLVMValueRef value = LLVMGetOperand(store, 0);
  if (LLVMGetOrdering(store) == LLVMAtomicOrderingNotAtomic && !LLVMIsUndef(value) &&
      !has_undefined_lane(value) &&
      (can_print(search, LLVMTypeOf(value)) || is_pointer(LLVMTypeOf(value))))
    VECTOR_PUSH(search->compiler->arena, &search->found,
                (struct discarded){store, LLVMGetOperand(store, 1), LLVMTypeOf(value)});
}

static bool is_private(LLVMValueRef pointer) {
  return variable_of(pointer) || LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPIR_PRIVATE;
}

// What a function has just stored in its variables ends with it, and so does all of a kernel's
// private memory.
static void note_return(struct llvm_discarded_search *search, LLVMValueRef function) {
  const bool is_kernel = LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
  VECTOR_FOR_EACH (store, &search->block_stores) {
    LLVMValueRef pointer = LLVMGetOperand(*store, 1), variable = variable_of(pointer);
    const bool ends = variable ? !(uses_of(search, variable) & ~(USE_READ | USE_WRITTEN))
                               : is_kernel && is_private(pointer);
    if (ends && as_value(map_get(&search->stores, (uintptr_t)pointer)) == *store)
      add_stored(search, *store);
  }
}

static void note_store(struct llvm_discarded_search *search, LLVMValueRef store) {
  LLVMValueRef pointer = LLVMGetOperand(store, 1);
  if (uses_of(search, variable_of(pointer)) == USE_WRITTEN) {
    add_stored(search, store);
    return;
  }
  uint64_t *last = map_slot(search->compiler->arena, &search->stores, (uintptr_t)pointer);
  LLVMValueRef overwritten = as_value(*last);
  *last = (uintptr_t)store;
  VECTOR_PUSH(search->compiler->arena, &search->block_stores, store);
  search->has_effects |= !variable_of(pointer);
  if (overwritten && LLVMGetInstructionParent(overwritten) == LLVMGetInstructionParent(store))
    add_stored(search, overwritten);
}

static void note_builtin(struct llvm_discarded_search *search, LLVMValueRef instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef variable = variable_of(LLVMGetOperand(instruction, i));
    if (is_output_of_builtins(search, variable))
      VECTOR_PUSH(search->compiler->arena, &search->found,
                  (struct discarded){instruction, variable, LLVMGetAllocatedType(variable)});
  }
}

// A translator may drop an assumption, and nothing then uses its condition.
static bool is_used(LLVMValueRef value) {
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
    if (!calls_intrinsic(LLVMGetUser(use), "llvm.assume"))
      return true;
  return false;
}

// What printf returns is no computed value.
static void note_instruction(struct llvm_discarded_search *search, LLVMValueRef instruction) {
  LLVMValueRef callee = called_function(instruction);
  if (LLVMIsAStoreInst(instruction))
    note_store(search, instruction);
  else if (!is_used(instruction) && !LLVMIsATerminatorInst(instruction) &&
           !(callee && is_printf(callee)))
    add(search, instruction, instruction);
  if (LLVMIsALoadInst(instruction))
    *map_slot(search->compiler->arena, &search->stores, (uintptr_t)LLVMGetOperand(instruction, 0)) =
        0;
  if (calls_builtin(instruction) || LLVMIsAAtomicRMWInst(instruction) ||
      LLVMIsAAtomicCmpXchgInst(instruction))
    note_builtin(search, instruction);
  if (LLVMIsAReturnInst(instruction))
    note_return(search, LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
  if (LLVMIsATerminatorInst(instruction))
    search->block_stores.count = 0;
  search->has_effects |= (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction)) ||
                         LLVMIsAMemIntrinsic(instruction) || LLVMIsAAtomicRMWInst(instruction) ||
                         LLVMIsAAtomicCmpXchgInst(instruction) ||
                         (LLVMIsAReturnInst(instruction) && LLVMGetNumOperands(instruction));
}

static void position_after(struct compiler *compiler, LLVMValueRef instruction) {
  LLVMValueRef next = LLVMGetNextInstruction(instruction);
  while (LLVMIsAPHINode(next) || (LLVMIsAAllocaInst(next) && LLVMIsAAllocaInst(instruction)))
    next = LLVMGetNextInstruction(next);
  LLVMPositionBuilderBefore(compiler->builder, next);
}

static const char *label_of(struct llvm_discarded_search *search,
                            const struct discarded *discarded) {
  struct arena *arena = search->compiler->arena;
  LLVMValueRef value = discarded->value;
  if (*value_name(value))
    return arena_string(arena, value_name(value));
  const size_t ordinal = discarded - search->found.items + 1;
  return called_function(value)
             ? arena_format(arena, "value %zu, of %s", ordinal, value_name(called_function(value)))
             : arena_format(arena, "value %zu", ordinal);
}

static void print(struct llvm_discarded_search *search, LLVMValueRef function,
                  const struct discarded *discarded) {
  LLVMBuilderRef builder = search->compiler->builder;
  LLVMValueRef value = discarded->value;
  position_after(search->compiler, discarded->instruction);
  if (discarded->type) {
    const bool is_stored = LLVMIsAStoreInst(discarded->instruction);
    value = LLVMBuildLoad2(builder, discarded->type, value, "");
    LLVMSetAlignment(value,
                     LLVMGetAlignment(is_stored ? discarded->instruction : discarded->value));
    if (is_pointer(discarded->type)) // addresses differ from leg to leg
      value =
          LLVMBuildICmp(builder, LLVMIntEQ, value, LLVMGetOperand(discarded->instruction, 0), "");
  } else if (is_pointer(LLVMTypeOf(value))) {
    value = LLVMBuildIsNotNull(builder, value, "");
  }
  harness_print_discarded(&search->builder->builder, value_name(function),
                          label_of(search, discarded), (uintptr_t)value);
}

// Gives a first value to a variable that would otherwise be read with none.
static bool set_variable(struct llvm_discarded_search *search, LLVMValueRef instruction,
                         uint32_t ordinal) {
  LLVMValueRef variable = LLVMIsAAllocaInst(instruction) ? variable_of(instruction) : NULL;
  if (calls_intrinsic(instruction, "llvm.lifetime.start"))
    variable = variable_of(LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1));
  const unsigned uses = uses_of(search, variable);
  const bool is_never_set = !(uses & (USE_WRITTEN | USE_ESCAPES)) && uses & USE_READ;
  if (!is_output_of_builtins(search, variable) &&
      !(is_never_set && can_print(search, LLVMGetAllocatedType(variable))))
    return false;
  position_after(search->compiler, instruction);
  const harness_value value = harness_first_value(
      &search->builder->builder, (uintptr_t)LLVMGetAllocatedType(variable), ordinal);
  LLVMSetAlignment(LLVMBuildStore(search->compiler->builder, as_value(value), variable),
                   LLVMGetAlignment(variable));
  return true;
}

static bool set_operands(struct llvm_discarded_search *search, LLVMValueRef instruction,
                         uint32_t ordinal) {
  bool is_changed = false;
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (!LLVMIsAUndefValue(operand) || !can_print(search, LLVMTypeOf(operand)))
      continue;
    // It is a constant, so it may stand in a phi too, whose edges must agree.
    const uint32_t seed = LLVMIsAPHINode(instruction) ? ordinal : ordinal + i;
    const harness_value value =
        harness_first_value(&search->builder->builder, (uintptr_t)LLVMTypeOf(operand), seed);
    LLVMSetOperand(instruction, i, as_value(value));
    is_changed = true;
  }
  return is_changed;
}

// Such as sub_group_reduce_add, whose first operand is its data.
static bool is_group_function(const char *name) {
  static const char *const others[] = {"barrier", "pipe", "get_"};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (strstr(name, others[i]))
      return false;
  return strstr(name, "sub_group_") || strstr(name, "work_group_");
}

// An integer may be a scope or a flag. An image's level of detail and a specialization constant's
// default are no data either.
static bool is_data(struct llvm_discarded_search *search, LLVMValueRef call, unsigned index) {
  const char *name = value_name(called_function(call));
  LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, index));
  if (strcasestr(name, "image") || strstr(name, "SpecConstant"))
    return false;
  return harness_is_made_of_floats(&search->builder->builder, (uintptr_t)type) ||
         (!index && is_integer(lane_type(type)) && is_group_function(name));
}

static bool vary_constants(struct llvm_discarded_search *search, LLVMValueRef call,
                           uint32_t ordinal) {
  struct builder *builder = &search->builder->builder;
  const unsigned count = calls_builtin(call) ? LLVMGetNumArgOperands(call) : 0;
  bool has_data = false;
  for (unsigned i = 0; i < count; i++) {
    if (is_data(search, call, i) && !LLVMIsConstant(LLVMGetOperand(call, i)))
      return false;
    has_data |= is_data(search, call, i);
  }
  for (unsigned i = 0; builder->numbers != HARNESS_SMALL && i < count; i++) {
    const harness_type type = (uintptr_t)LLVMTypeOf(LLVMGetOperand(call, i));
    if (is_data(search, call, i))
      LLVMSetOperand(call, i, as_value(harness_first_value(builder, type, ordinal + i)));
  }
  return has_data;
}

static void print_path(struct llvm_builder *builder, LLVMValueRef function) {
  unsigned number = 0;
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block)) {
    LLVMPositionBuilderBefore(builder->compiler->builder, LLVMGetBasicBlockTerminator(block));
    harness_print_block(&builder->builder, value_name(function), number++);
  }
}

unsigned llvm_print_discarded(struct llvm_builder *builder, LLVMValueRef function) {
  struct llvm_discarded_search search = {builder, builder->compiler};
  VECTOR(LLVMValueRef) instructions = {0};
  FOR_EACH_INSTRUCTION (instruction, function) {
    VECTOR_PUSH(builder->compiler->arena, &instructions, instruction);
    if (LLVMIsAAllocaInst(instruction))
      uses_of(&search, instruction); // before the harness adds any
    note_instruction(&search, instruction);
  }
  // An undefined value may be any, and printing it would make the whole launch undefined.
  bool sets_values = false, varies_constants = false;
  for (uint32_t i = 0; i < instructions.count; i++) {
    sets_values |= set_variable(&search, instructions.items[i], i);
    sets_values |= set_operands(&search, instructions.items[i], i);
    varies_constants |= vary_constants(&search, instructions.items[i], i);
  }
  VECTOR_FOR_EACH (discarded, &search.found)
    print(&search, function, discarded);
  const bool only_branches = !search.has_effects && LLVMCountBasicBlocks(function) > 1;
  if (only_branches)
    print_path(builder, function);
  return (search.found.count ? HARNESS_PRINTS_DISCARDED : 0) |
         (only_branches ? HARNESS_PRINTS_PATH : 0) | (sets_values ? HARNESS_SETS_UNDEFINED : 0) |
         (varies_constants ? HARNESS_VARIES_CONSTANTS : 0);
}
