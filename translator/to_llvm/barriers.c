// Barriers and fences, and OpenCL C's spelling of scopes, orderings and memory flags.
//
// OpenCL C 1.2 has no scopes or orderings. In that environment, what its functions would weaken is
// written with the function of OpenCL C 2.0 that keeps it.
#include "translator/to_llvm/calls.h"

#include <stdio.h>

enum {
  OPENCL_VALUE_LIMIT = 8, // above every order, scope and set of fence flags
  OPENCL_1_2 = 102000,
};

struct enumeration {
  const char *function; // that translates it at run time
  const struct builtin_pair *pairs;
  size_t pair_count;
  bool is_flags;
  uint32_t mask; // the bits of SPIR-V's operand that count
};

static const struct enumeration fence_flags = {
    "__translate_spirv_memory_fence", builtin_fence_flags, BUILTIN_FENCE_FLAG_COUNT, true,
    SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask |
        SpvMemorySemanticsImageMemoryMask};
static const struct enumeration orders = {
    "__translate_spirv_memory_order", builtin_orders, BUILTIN_ORDER_COUNT, false,
    SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask};
static const struct enumeration scopes = {"__translate_spirv_memory_scope", builtin_scopes,
                                          BUILTIN_SCOPE_COUNT, false, UINT32_MAX};

// False if OpenCL C has no such value.
static bool to_spirv(const struct enumeration *enumeration, uint32_t opencl, uint32_t *spirv) {
  bool found = enumeration->is_flags;
  *spirv = 0;
  for (size_t i = 0; i < enumeration->pair_count; i++) {
    const struct builtin_pair pair = enumeration->pairs[i];
    if (enumeration->is_flags ? opencl & pair.opencl : opencl == pair.opencl) {
      *spirv |= pair.spirv;
      found = true;
    }
  }
  return found;
}

static void define_switch(struct reader *reader, const struct enumeration *enumeration,
                          LLVMValueRef function) {
  LLVMContextRef context = reader->context;
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, "entry"));
  LLVMBasicBlockRef invalid = LLVMAppendBasicBlockInContext(context, function, "default");
  LLVMBasicBlockRef exit = LLVMAppendBasicBlockInContext(context, function, "exit");
  LLVMValueRef key = LLVMGetParam(function, 0);
  LLVMSetValueName(key, "key");
  LLVMValueRef result = LLVMBuildAlloca(builder, reader->i32, "result");
  if (enumeration->mask != UINT32_MAX)
    key = LLVMBuildAnd(builder, reader_i32(reader, enumeration->mask), key, "key.masked");
  LLVMValueRef cases = LLVMBuildSwitch(builder, key, invalid, OPENCL_VALUE_LIMIT);
  for (uint32_t opencl = 0; opencl < OPENCL_VALUE_LIMIT; opencl++) {
    uint32_t spirv = 0;
    if (!to_spirv(enumeration, opencl, &spirv))
      continue;
    char name[32];
    snprintf(name, sizeof name, "case.%u", spirv);
    LLVMBasicBlockRef block = LLVMInsertBasicBlockInContext(context, exit, name);
    LLVMAddCase(cases, reader_i32(reader, spirv), block);
    LLVMPositionBuilderAtEnd(builder, block);
    LLVMBuildStore(builder, reader_i32(reader, opencl), result);
    LLVMBuildBr(builder, exit);
  }
  LLVMPositionBuilderAtEnd(builder, invalid);
  LLVMBuildUnreachable(builder);
  LLVMPositionBuilderAtEnd(builder, exit);
  LLVMBuildRet(builder, LLVMBuildLoad2(builder, reader->i32, result, "retVal"));
  LLVMDisposeBuilder(builder);
}

static LLVMValueRef to_opencl(struct reader *reader, const struct enumeration *enumeration,
                              spirv_id id) {
  uint64_t known = 0;
  if (spirv_integer_constant(reader->module, id, &known)) {
    for (uint32_t opencl = 0, spirv = 0; opencl < OPENCL_VALUE_LIMIT; opencl++)
      if (to_spirv(enumeration, opencl, &spirv) && spirv == (known & enumeration->mask))
        return reader_i32(reader, opencl);
    return reader_i32(reader, enumeration->pairs[enumeration->pair_count - 1].opencl);
  }
  LLVMTypeRef type = LLVMFunctionType(reader->i32, &reader->i32, 1, false);
  uint64_t *slot = bytes_map_slot(reader->arena, &reader->builtins, (const void *)&enumeration,
                                  sizeof enumeration);
  if (!*slot) {
    LLVMValueRef function = LLVMAddFunction(reader->output, enumeration->function, type);
    LLVMSetLinkage(function, LLVMPrivateLinkage);
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    define_switch(reader, enumeration, function);
    *slot = (uintptr_t)function;
  }
  LLVMValueRef key = reader_resize(reader, reader_value(reader, id), reader->i32);
  LLVMValueRef call =
      LLVMBuildCall2(reader->builder, type, (LLVMValueRef)(uintptr_t)*slot, &key, 1, "call");
  LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
  return call;
}

LLVMValueRef reader_memory_order(struct reader *reader, spirv_id semantics) {
  return to_opencl(reader, &orders, semantics);
}

LLVMValueRef reader_memory_scope(struct reader *reader, spirv_id scope) {
  return to_opencl(reader, &scopes, scope);
}

void reader_fence(struct reader *reader, LLVMValueRef flags, LLVMValueRef order,
                  LLVMValueRef scope) {
  struct builtin_call call = {.name = "atomic_work_item_fence", .result = reader->void_type};
  call_add(reader, &call, flags, "j");
  call_add(reader, &call, order, MANGLED_MEMORY_ORDER);
  call_add(reader, &call, scope, MANGLED_MEMORY_SCOPE);
  call_emit(reader, &call);
}

static bool is_from_opencl_1(const struct reader *reader) {
  return reader->module->source_language == SpvSourceLanguageOpenCL_C &&
         reader->module->source_version <= OPENCL_1_2;
}

// Whether barrier or mem_fence, which are acquire-release in a work-group, order as much.
static bool opencl_1_suffices(struct reader *reader, spirv_id scope_id, spirv_id semantics_id,
                              bool is_fence) {
  if (reader->options->environment != ENVIRONMENT_CL_1_2)
    return false;
  uint64_t scope = 0;
  uint64_t semantics = 0;
  const bool knows_scope = spirv_integer_constant(reader->module, scope_id, &scope);
  const bool knows_semantics = spirv_integer_constant(reader->module, semantics_id, &semantics);
  if (knows_semantics && !(semantics & fence_flags.mask))
    return true;
  if (knows_scope ? scope < SpvScopeWorkgroup : !is_from_opencl_1(reader))
    return false;
  if (!is_fence)
    return true;
  return knows_semantics ? !(semantics & SpvMemorySemanticsSequentiallyConsistentMask)
                         : is_from_opencl_1(reader);
}

static LLVMValueRef read_fence(struct reader *reader, int detail) {
  (void)detail;
  if (!reader_writes_opencl(reader))
    return reader_spirv_builtin(reader, NULL, NULL);
  const spirv_id scope_id = reader->at.operands[0];
  const spirv_id semantics = reader->at.operands[1];
  if (opencl_1_suffices(reader, scope_id, semantics, true)) {
    struct builtin_call call = {.name = "mem_fence", .result = reader->void_type};
    call_add(reader, &call, to_opencl(reader, &fence_flags, semantics), "j");
    return call_emit(reader, &call);
  }
  LLVMValueRef scope = reader_memory_scope(reader, scope_id);
  LLVMValueRef flags = to_opencl(reader, &fence_flags, semantics);
  LLVMValueRef order = reader_memory_order(reader, semantics);
  if (is_from_opencl_1(reader)) { // where a fence without an ordering is mem_fence
    LLVMValueRef is_relaxed =
        LLVMBuildICmp(reader->builder, LLVMIntEQ, order, reader_i32(reader, ORDER_RELAXED), "");
    order = LLVMBuildSelect(reader->builder, is_relaxed, reader_i32(reader, ORDER_BOTH), order, "");
  }
  reader_fence(reader, flags, order, scope);
  return NULL;
}

static LLVMValueRef read_barrier(struct reader *reader, int detail) {
  (void)detail;
  const struct spirv_instruction at = reader->at;
  uint64_t execution = 0;
  const struct builtin *row =
      reader_writes_opencl(reader) &&
              spirv_integer_constant(reader->module, at.operands[0], &execution)
          ? builtin_of_group(at.opcode, execution, BUILTIN_NO_OPERATION)
          : NULL;
  if (!row)
    return reader_spirv_builtin(reader, NULL, NULL);
  const bool has_scope = execution != SpvScopeWorkgroup ||
                         !opencl_1_suffices(reader, at.operands[1], at.operands[2], false);
  struct builtin_call call = {
      .name = row->name, .result = reader->void_type, .traits = CALL_CONVERGENT};
  if (has_scope && at.opcode == SpvOpControlBarrier && execution == SpvScopeWorkgroup)
    call.name = "work_group_barrier";
  call_add(reader, &call, to_opencl(reader, &fence_flags, at.operands[2]), "j");
  if (has_scope)
    call_add(reader, &call, reader_memory_scope(reader, at.operands[1]), MANGLED_MEMORY_SCOPE);
  return call_emit(reader, &call);
}

const struct reader_rule reader_barrier_rules[] = {
    {SpvOpMemoryBarrier, read_fence},
    {SpvOpControlBarrier, read_barrier},
    {SpvOpControlBarrierArriveINTEL, read_barrier},
    {SpvOpControlBarrierWaitINTEL, read_barrier},
    {0},
};
