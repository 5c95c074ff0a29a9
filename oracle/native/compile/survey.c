// Notes what each of the source's functions does, for deriving inputs and for blame.
#include "oracle/native/compile/compile.h"

#include <string.h>

enum { MAX_CONSTANTS = 64 }; // of each kind, in one function

// clang-format off
static const char *const opcode_names[] = {
    [LLVMAdd] = "add", [LLVMSub] = "sub", [LLVMMul] = "mul", [LLVMUDiv] = "udiv",
    [LLVMSDiv] = "sdiv", [LLVMURem] = "urem", [LLVMSRem] = "srem", [LLVMShl] = "shl",
    [LLVMLShr] = "lshr", [LLVMAShr] = "ashr", [LLVMAnd] = "and", [LLVMOr] = "or", [LLVMXor] = "xor",
    [LLVMFAdd] = "fadd", [LLVMFSub] = "fsub", [LLVMFMul] = "fmul", [LLVMFDiv] = "fdiv",
    [LLVMFRem] = "frem", [LLVMFNeg] = "fneg", [LLVMTrunc] = "trunc", [LLVMZExt] = "zext",
    [LLVMSExt] = "sext", [LLVMFPToUI] = "fptoui", [LLVMFPToSI] = "fptosi", [LLVMUIToFP] = "uitofp",
    [LLVMSIToFP] = "sitofp", [LLVMFPTrunc] = "fptrunc", [LLVMFPExt] = "fpext",
    [LLVMSelect] = "select", [LLVMSwitch] = "switch", [LLVMStore] = "store", [LLVMFence] = "fence",
    [LLVMAtomicRMW] = "atomicrmw", [LLVMAtomicCmpXchg] = "cmpxchg",
};
static const char *const integer_predicates[] = {
    "icmp eq", "icmp ne", "icmp ugt", "icmp uge", "icmp ult", "icmp ule",
    "icmp sgt", "icmp sge", "icmp slt", "icmp sle",
};
static const char *const real_predicates[] = {
    "fcmp false", "fcmp oeq", "fcmp ogt", "fcmp oge", "fcmp olt", "fcmp ole", "fcmp one", "fcmp ord",
    "fcmp uno", "fcmp ueq", "fcmp ugt", "fcmp uge", "fcmp ult", "fcmp ule", "fcmp une", "fcmp true",
};
// clang-format on

static const struct {
  const char *name;
  bool is_global, takes_dimension;
} id_functions[] = {
    {"get_global_id", true, true}, {"get_group_id", true, true}, {"get_global_linear_id", true},
    {"get_local_id", false, true}, {"get_local_linear_id"},      {"get_sub_group_id"},
    {"get_sub_group_local_id"},
};

struct native_survey {
  struct compiler *compiler;
  struct function_notes *notes;
  LLVMValueRef instruction;
  struct map seen; // constants
};

static bool first_sight(struct native_survey *survey, const void *thing) {
  uint64_t *seen = map_slot(survey->compiler->arena, &survey->seen, (uintptr_t)thing);
  return (*seen)++ == 0;
}

struct function_notes *notes_of(struct compiler *compiler, LLVMValueRef function) {
  uint64_t *slot = map_slot(compiler->arena, &compiler->notes, (uintptr_t)function);
  if (!*slot)
    *slot = (uintptr_t)ARENA_NEW(compiler->arena, struct function_notes);
  return (struct function_notes *)(uintptr_t)*slot;
}

static void refuse(struct native_survey *survey, const char *reason, const char *name) {
  struct arena *arena = survey->compiler->arena;
  const struct place place = instruction_place(survey->compiler, survey->instruction);
  const char *line = place.line ? arena_format(arena, ":%u:%u", place.line, place.column) : "";
  if (!survey->notes->refusal)
    survey->notes->refusal = arena_format(arena, "%s%s: in function %s: %s %s", place.file, line,
                                          place.function, reason, name);
}

static bool is_provided(LLVMValueRef declaration) {
  return LLVMGetIntrinsicID(declaration) || is_printf(declaration) ||
         is_engine_call(value_name(declaration));
}

static void note_function(struct native_survey *survey, LLVMValueRef function) {
  struct compiler *compiler = survey->compiler;
  const char *name = value_name(function);
  if (is_own(function))
    VECTOR_PUSH(compiler->arena, &survey->notes->callees, notes_of(compiler, function));
  else if (text_skip(&name, REFUSAL_PREFIX))
    refuse(survey, "the native engine cannot run", name);
  else if (LLVMIsDeclaration(function) && !is_provided(function))
    refuse(survey, "the native engine has no function", name);
}

static void note_variable(struct native_survey *survey, LLVMValueRef global) {
  struct compiler *compiler = survey->compiler;
  const size_t index = map_get(&compiler->variable_numbers, (uintptr_t)global) - 1;
  VECTOR_PUSH(compiler->arena, &survey->notes->variables, index);
  if (LLVMIsDeclaration(global) &&
      compiler->program->variables.items[index].region.space != SPACE_LOCAL)
    refuse(survey, "nothing defines the variable", value_name(global));
  // The length of an array is often the size of the work-group.
  for (LLVMTypeRef type = LLVMGlobalGetValueType(global);
       LLVMGetTypeKind(type) == LLVMArrayTypeKind; type = LLVMGetElementType(type))
    VECTOR_PUSH(compiler->arena, &survey->notes->integers, LLVMGetArrayLength(type));
}

static void note_constant(struct native_survey *survey, LLVMValueRef constant) {
  struct arena *arena = survey->compiler->arena;
  struct function_notes *notes = survey->notes;
  LLVMTypeRef type = LLVMTypeOf(constant);
  if (!first_sight(survey, constant))
    return;
  if (LLVMIsAFunction(constant)) {
    note_function(survey, constant);
  } else if (LLVMIsAGlobalVariable(constant)) {
    note_variable(survey, constant);
    if (LLVMGetInitializer(constant))
      note_constant(survey, LLVMGetInitializer(constant));
  } else if (LLVMIsAConstantExpr(constant) || LLVMIsAConstantStruct(constant) ||
             LLVMIsAConstantArray(constant)) {
    notes->exposes_addresses |=
        LLVMIsAConstantExpr(constant) && LLVMGetConstOpcode(constant) == LLVMPtrToInt;
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
      note_constant(survey, LLVMGetOperand(constant, i));
  } else if (lane_count(type)) {
    for (unsigned lane = 0; lane < lane_count(type); lane++)
      note_constant(survey, LLVMGetAggregateElement(constant, lane));
  } else if (LLVMIsAConstantInt(constant)) {
    if (LLVMGetIntTypeWidth(type) <= 64 && notes->integers.count < MAX_CONSTANTS)
      VECTOR_PUSH(arena, &notes->integers, LLVMConstIntGetSExtValue(constant));
  } else if (LLVMIsAConstantFP(constant) && notes->reals.count < MAX_CONSTANTS) {
    LLVMBool inexact;
    VECTOR_PUSH(arena, &notes->reals, LLVMConstRealGetDouble(constant, &inexact));
  }
}

// An optimiser writes `x >= 65 && x < 91` as `x - 65 < 26`, which names neither end of the range.
static void note_range(struct native_survey *survey) {
  LLVMValueRef sum = LLVMIsAInstruction(LLVMGetOperand(survey->instruction, 0));
  LLVMValueRef width = LLVMIsAConstantInt(LLVMGetOperand(survey->instruction, 1));
  if (!sum || !width || LLVMGetInstructionOpcode(sum) != LLVMAdd ||
      !LLVMIsAConstantInt(LLVMGetOperand(sum, 1)))
    return;
  note_constant(survey, LLVMConstNeg(LLVMGetOperand(sum, 1)));
  note_constant(survey, LLVMConstSub(width, LLVMGetOperand(sum, 1)));
}

static void note_operation(struct native_survey *survey, const char *name) {
  struct arena *arena = survey->compiler->arena;
  struct place *place = ARENA_NEW(arena, struct place);
  *place = instruction_place(survey->compiler, survey->instruction);
  VECTOR_PUSH(arena, &survey->notes->operations, (struct native_operation){name, place});
}

// Translators read all three ids into a vector, whichever of them a kernel takes from it.
// `lane` is where the id lies in `value`, or NULL if that is the id itself.
static bool is_used(LLVMValueRef value, LLVMValueRef lane) {
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    const bool inserts = LLVMIsAInsertElementInst(user);
    if (!inserts && !LLVMIsAExtractElementInst(user))
      return true;
    LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(user, LLVMGetNumOperands(user) - 1));
    if (!index)
      return true;
    if (inserts && is_used(user, lane ? lane : index))
      return true;
    if (!inserts && LLVMConstIntGetZExtValue(index) == LLVMConstIntGetZExtValue(lane) &&
        is_used(user, NULL))
      return true;
  }
  return false;
}

static void note_id(struct native_survey *survey, struct mangled callee) {
  struct function_notes *notes = survey->notes;
  notes->has_collectives |= strstr(callee.name, "work_group_") || strstr(callee.name, "sub_group_");
  for (size_t i = 0; i < COUNT_OF(id_functions); i++) {
    if (!mangled_is(callee, id_functions[i].name) || !is_used(survey->instruction, NULL))
      continue;
    notes->reads_global_id |= id_functions[i].is_global;
    notes->reads_local_id |= !id_functions[i].is_global;
    LLVMValueRef asked = LLVMGetOperand(survey->instruction, 0);
    if (id_functions[i].takes_dimension && LLVMIsAConstantInt(asked) &&
        LLVMConstIntGetZExtValue(asked) < 3 && LLVMConstIntGetZExtValue(asked) >= notes->dimensions)
      notes->dimensions = LLVMConstIntGetZExtValue(asked) + 1;
  }
}

// Each pipe function ends with the size and alignment of a packet.
static void note_packet(struct native_survey *survey, const char *callee) {
  const bool reads = strstr(callee, "read_pipe"), writes = strstr(callee, "write_pipe");
  const unsigned count = LLVMGetNumArgOperands(survey->instruction);
  LLVMValueRef size = count > 2 ? LLVMGetOperand(survey->instruction, count - 2) : NULL;
  if ((reads || writes) && LLVMIsAConstantInt(size))
    survey->notes->packet_sizes[writes] = LLVMConstIntGetZExtValue(size);
}

static void note_call(struct native_survey *survey) {
  LLVMValueRef call = survey->instruction, callee = called_function(call);
  if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
    refuse(survey, "the native engine cannot run", "inline assembly");
  if (callee && is_own(callee) && LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
    refuse(survey, "the types of a call are not those of the function", source_name(callee));
  if (!callee || is_own(callee) || LLVMIsADbgInfoIntrinsic(call))
    return;
  const struct mangled name = mangled_split(value_name(callee));
  if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
    refuse(survey, "the types of a call are not those of the builtin", value_name(callee));
  note_id(survey, name);
  note_packet(survey, name.name);
  if (!has_prefix(name.name, "llvm.lifetime") && !is_engine_call(value_name(callee)))
    note_operation(survey, arena_copy(survey->compiler->arena, name.name, name.length));
}

static void note_instruction(struct native_survey *survey) {
  LLVMValueRef instruction = survey->instruction;
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
    if (LLVMIsAConstant(LLVMGetOperand(instruction, i)))
      note_constant(survey, LLVMGetOperand(instruction, i));
#if LLVM_VERSION_MAJOR >= 22
  for (unsigned i = 1; opcode == LLVMSwitch && i < LLVMGetNumSuccessors(instruction); i++)
    note_constant(survey, LLVMGetSwitchCaseValue(instruction, i));
#endif
  if (opcode == LLVMICmp)
    note_range(survey);
  survey->notes->exposes_addresses |=
      opcode == LLVMPtrToInt ||
      (opcode == LLVMStore && is_pointer(lane_type(LLVMTypeOf(LLVMGetOperand(instruction, 0)))));

  if (opcode == LLVMCall)
    note_call(survey);
  else if (opcode == LLVMICmp)
    note_operation(survey, integer_predicates[LLVMGetICmpPredicate(instruction) - LLVMIntEQ]);
  else if (opcode == LLVMFCmp)
    note_operation(survey, real_predicates[LLVMGetFCmpPredicate(instruction)]);
  else if (opcode < COUNT_OF(opcode_names) && opcode_names[opcode])
    note_operation(survey, opcode_names[opcode]);
}

void compile_survey(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (!is_own(function))
      continue;
    struct native_survey survey = {compiler, notes_of(compiler, function)};
    FOR_EACH_INSTRUCTION (instruction, function) {
      survey.instruction = instruction;
      if (!is_check_of_excluded_value(compiler, instruction))
        note_instruction(&survey);
    }
  }
  VECTOR_FOR_EACH (entry, &compiler->program->entries) {
    const char *name = arena_format(compiler->arena, KERNEL_PREFIX "%s", entry->name);
    entry->notes = notes_of(compiler, LLVMGetNamedFunction(compiler->module, name));
  }
}
