// SPIR-V has no freeze. One can be left out only if its operand is never poison or undefined, so
// everything that flows into one is made to give some definite value.
#include "translator/to_spirv/regularize/regularize.h"

#include "base/vector.h"
#include "spirv/module.h"
#include "translator/address_space.h"

#include <string.h>

struct poison_sources {
  struct regularizer *regularizer;
  struct map seen;
  VECTOR(LLVMValueRef) list;
  uint64_t spaces_read; // a bit for each address space that a frozen value is loaded from
};

// Any one value will do for what is undefined, and SPIR-V's own may differ at each use.
static LLVMValueRef defined(struct regularizer *regularizer, LLVMValueRef value, unsigned depth) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (LLVMIsUndef(value))
    return LLVMConstNull(type);
  const bool is_vector = LLVMIsAConstantVector(value);
  if ((!is_vector && !LLVMIsAConstantStruct(value) && !LLVMIsAConstantArray(value)) ||
      depth > SPIRV_NESTING_LIMIT)
    return value;
  for (unsigned i = 0; i < ir_member_count(type); i++) {
    LLVMValueRef given = LLVMGetAggregateElement(value, i);
    LLVMValueRef member = defined(regularizer, given, depth + 1);
    if (member != given)
      value = is_vector ? build_insert(regularizer, value, member, i)
                        : LLVMBuildInsertValue(regularizer->builder, value, member, i, "");
  }
  return value;
}

LLVMValueRef regularize_freeze(struct regularizer *regularizer, LLVMValueRef freeze) {
  return defined(regularizer, LLVMGetOperand(freeze, 0), 0);
}

static void add(struct poison_sources *sources, LLVMValueRef value) {
  struct arena *arena = sources->regularizer->arena;
  if (!(*map_slot(arena, &sources->seen, (uintptr_t)value))++)
    VECTOR_PUSH(arena, &sources->list, value);
}

static void add_operand(struct poison_sources *sources, LLVMValueRef user, unsigned index) {
  LLVMValueRef operand = LLVMGetOperand(user, index);
  if (LLVMIsAInstruction(operand) || LLVMIsAArgument(operand)) {
    add(sources, operand);
  } else if (LLVMIsAConstant(operand)) {
    regularize_move_to(sources->regularizer, user);
    LLVMSetOperand(user, index, defined(sources->regularizer, operand, 0));
  }
}

static void add_arguments(struct poison_sources *sources, LLVMValueRef parameter) {
  LLVMValueRef function = LLVMGetParamParent(parameter);
  unsigned index = 0;
  while (LLVMGetParam(function, index) != parameter)
    index++;
  IR_USES (use, function) {
    LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
    if (call && LLVMGetCalledValue(call) == function && index < LLVMGetNumArgOperands(call))
      add_operand(sources, call, index);
  }
}

static void add_results(struct poison_sources *sources, LLVMValueRef function) {
  IR_BLOCKS (block, function) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    if (LLVMIsAReturnInst(terminator) && LLVMGetNumOperands(terminator))
      add_operand(sources, terminator, 0);
  }
}

static uint64_t spaces_of(LLVMValueRef pointer) {
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
  return space == SPACE_GENERIC || space >= 64 ? UINT64_MAX : UINT64_C(1) << space;
}

// Poison may pass through memory. Any store to the same address space may be the one that is read.
static void add_stored_values(struct poison_sources *sources, uint64_t spaces) {
  spaces &= ~sources->spaces_read;
  sources->spaces_read |= spaces;
  if (!spaces)
    return;
  IR_FUNCTIONS (function, sources->regularizer->module) {
    IR_BLOCKS (block, function) {
      IR_INSTRUCTIONS (store, block) {
        if (LLVMIsAStoreInst(store) && (spaces_of(LLVMGetOperand(store, 1)) & spaces))
          add_operand(sources, store, 0);
      }
    }
  }
}

static void add_load(struct poison_sources *sources, LLVMValueRef load) {
  LLVMValueRef base = LLVMGetOperand(load, 0);
  add_stored_values(sources, spaces_of(base));
  for (int step = 0;
       step < SPIRV_NESTING_LIMIT && (LLVMIsAGetElementPtrInst(base) || LLVMIsABitCastInst(base) ||
                                      LLVMIsAAddrSpaceCastInst(base));
       step++)
    base = LLVMGetOperand(base, 0);
  if (LLVMIsAAllocaInst(base))
    add(sources, base);
}

static void add_sources_of(struct poison_sources *sources, LLVMValueRef value) {
  LLVMValueRef callee = LLVMIsACallInst(value) ? ir_called_function(value) : NULL;
  if (LLVMIsAArgument(value))
    add_arguments(sources, value);
  else if (LLVMIsAFunction(value))
    add_results(sources, value);
  else if (LLVMIsALoadInst(value))
    add_load(sources, value);
  else if (callee && !LLVMIsDeclaration(callee))
    add(sources, callee);
  else
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      add_operand(sources, value, i);
}

// Puts 0 in place of the last operand wherever that is not below `limit`.
static void bound_last_operand(struct regularizer *regularizer, LLVMValueRef instruction,
                               uint64_t limit) {
  const unsigned last = LLVMGetNumOperands(instruction) - 1;
  LLVMValueRef operand = LLVMGetOperand(instruction, last);
  const unsigned bits = ir_integer_bits(LLVMTypeOf(operand));
  if (bits < 64 && limit >> bits)
    return;
  LLVMValueRef fits = build_test(regularizer, LLVMIntULT, operand, (int64_t)limit);
  LLVMSetOperand(instruction, last,
                 build_select(regularizer, fits, operand, LLVMConstNull(LLVMTypeOf(operand))));
}

static void saturate(struct regularizer *regularizer, LLVMValueRef cast, const char *intrinsic) {
  LLVMValueRef operand = LLVMGetOperand(cast, 0);
  LLVMTypeRef types[] = {LLVMTypeOf(cast), LLVMTypeOf(operand)};
  LLVMValueRef function = LLVMGetIntrinsicDeclaration(
      regularizer->module, LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic)), types, 2);
  regularize_replace(cast, LLVMBuildCall2(regularizer->builder, LLVMGlobalGetValueType(function),
                                          function, &operand, 1, ""));
}

static void choose_every_lane(struct regularizer *regularizer, LLVMValueRef shuffle) {
  const unsigned count = LLVMGetNumMaskElements(shuffle);
  LLVMValueRef *lanes = ARENA_ARRAY(regularizer->arena, LLVMValueRef, count);
  for (unsigned i = 0; i < count; i++) {
    const int lane = LLVMGetMaskValue(shuffle, i);
    lanes[i] = LLVMConstInt(LLVMInt32TypeInContext(regularizer->context),
                            lane == LLVMGetUndefMaskElem() ? 0 : lane, false);
  }
  regularize_replace(shuffle, LLVMBuildShuffleVector(
                                  regularizer->builder, LLVMGetOperand(shuffle, 0),
                                  LLVMGetOperand(shuffle, 1), LLVMConstVector(lanes, count), ""));
}

// Clears the variable where it comes to life, which may be at several lifetime markers.
static void clear_variable(struct regularizer *regularizer, LLVMValueRef variable) {
  uint64_t count = 0;
  if (!ir_integer(LLVMGetOperand(variable, 0), &count))
    return;
  VECTOR(LLVMValueRef) births = {0};
  VECTOR_PUSH(regularizer->arena, &births, variable);
  IR_USES (use, variable) {
    LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
    if (call && ir_starts_with(ir_name(LLVMGetCalledValue(call)), "llvm.lifetime.start"))
      VECTOR_PUSH(regularizer->arena, &births, call);
  }
  LLVMValueRef size =
      build_size(regularizer, count * LLVMABISizeOfType(regularizer->target->layout,
                                                        LLVMGetAllocatedType(variable)));
  LLVMValueRef zero = LLVMConstNull(LLVMInt8TypeInContext(regularizer->context));
  VECTOR_FOR_EACH (birth, &births) {
    regularize_move_to(regularizer, LLVMGetNextInstruction(*birth));
    LLVMBuildMemSet(regularizer->builder, variable, zero, size, LLVMGetAlignment(variable));
  }
}

// Builds it afresh without nsw, nuw, exact or disjoint, which LLVM 15's C API cannot clear.
static void drop_flags(struct regularizer *regularizer, LLVMValueRef operation) {
  regularize_replace(
      operation, LLVMBuildBinOp(regularizer->builder, LLVMGetInstructionOpcode(operation),
                                LLVMGetOperand(operation, 0), LLVMGetOperand(operation, 1), ""));
}

static void make_definite(struct regularizer *regularizer, LLVMValueRef instruction) {
  LLVMContextRef context = regularizer->context;
  regularize_move_to(regularizer, instruction);
  LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, IR_FROZEN, strlen(IR_FROZEN)),
                  LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMOr: drop_flags(regularizer, instruction); break;
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
    bound_last_operand(regularizer, instruction, ir_integer_bits(LLVMTypeOf(instruction)));
    drop_flags(regularizer, instruction);
    break;
  case LLVMExtractElement:
  case LLVMInsertElement:
    bound_last_operand(regularizer, instruction,
                       regularize_limit_length(regularizer, ir_operand_type(instruction, 0)));
    break;
  case LLVMShuffleVector:
    regularize_limit_length(regularizer, LLVMTypeOf(instruction));
    choose_every_lane(regularizer, instruction);
    break;
  case LLVMFPToSI: saturate(regularizer, instruction, "llvm.fptosi.sat"); break;
  case LLVMFPToUI: saturate(regularizer, instruction, "llvm.fptoui.sat"); break;
  case LLVMGetElementPtr: LLVMSetIsInBounds(instruction, false); break;
  case LLVMAlloca: clear_variable(regularizer, instruction); break;
  default: break;
  }
}

void regularize_frozen_sources(struct regularizer *regularizer) {
  struct poison_sources sources = {regularizer};
  IR_FUNCTIONS (function, regularizer->module) {
    IR_BLOCKS (block, function) {
      IR_INSTRUCTIONS (instruction, block) {
        if (LLVMIsAFreezeInst(instruction) && !regularize_keeps_freeze(regularizer, instruction))
          add(&sources, instruction);
      }
    }
  }
  for (size_t i = 0; i < sources.list.count; i++)
    add_sources_of(&sources, sources.list.items[i]);
  VECTOR_FOR_EACH (source, &sources.list)
    if (LLVMIsAInstruction(*source))
      make_definite(regularizer, *source);
}
