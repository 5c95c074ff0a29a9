// Finds each instruction's rule, and applies what is said about its result.
#include "translator/extensions/extensions.h"
#include "translator/to_llvm/calls.h"

#include <string.h>

static const struct reader_rule *const rule_lists[] = {
    reader_arithmetic_rules, reader_conversion_rules, reader_composite_rules, reader_matrix_rules,
    reader_memory_rules,     reader_control_rules,    reader_constant_rules,  reader_function_rules,
    reader_extended_rules,   reader_atomic_rules,     reader_barrier_rules,   reader_image_rules,
    reader_builtin_rules,    reader_enqueue_rules,
};

void reader_add_rules(struct reader *reader, const struct reader_rule *rules) {
  for (const struct reader_rule *rule = rules; rule->read; rule++)
    for (SpvOp opcode = rule->opcode; opcode == rule->opcode || opcode <= rule->last; opcode++)
      *map_slot(reader->arena, &reader->rules, opcode) = (uintptr_t)rule;
}

void reader_collect_rules(struct reader *reader) {
  for (size_t i = 0; i < COUNT_OF(rule_lists); i++)
    reader_add_rules(reader, rule_lists[i]);
  extensions_add_rules(reader);
}

static LLVMValueRef read_by_rule(struct reader *reader) {
  const struct reader_rule *rule =
      (const struct reader_rule *)(uintptr_t)map_get(&reader->rules, reader->at.opcode);
  LLVMValueRef value = reader->has_extension_types ? extensions_read_by_type(reader) : NULL;
  if (!value)
    value = reader_read_rounded(reader);
  if (value)
    return value;
  return rule ? rule->read(reader, rule->detail) : reader_other_builtin(reader);
}

// What prepared the arguments of the withdrawn calls stays, and is not used.
static LLVMValueRef read_in_other_spelling(struct reader *reader) {
  VECTOR_FOR_EACH (call, &reader->misnamed_calls) {
    if (LLVMGetFirstUse(*call))
      LLVMReplaceAllUsesWith(*call, LLVMConstNull(LLVMTypeOf(*call)));
    LLVMInstructionEraseFromParent(*call);
  }
  reader->misnamed_calls.count = 0;
  reader->uses_other_spelling = true;
  LLVMValueRef value = read_by_rule(reader);
  reader->uses_other_spelling = false;
  return value;
}

LLVMValueRef reader_apply_rule(struct reader *reader) {
  LLVMValueRef value = read_by_rule(reader);
  if (reader->misnamed_calls.count && !reader->folding)
    value = read_in_other_spelling(reader);
  LLVMTypeRef type = reader_result_type(reader);
  if (type == reader->void_type)
    return value && LLVMTypeOf(value) == type ? value : NULL;
  if (!value || LLVMTypeOf(value) != type)
    reader_fail(reader, "the result type does not fit the operands");
  return value;
}

static unsigned fast_math_flags(uint32_t mode) {
  static const struct {
    uint32_t mode;
    unsigned flags;
  } bits[] = {
      {SpvFPFastMathModeNotNaNMask, LLVM_FLAG_NO_NANS},
      {SpvFPFastMathModeNotInfMask, LLVM_FLAG_NO_INFINITIES},
      {SpvFPFastMathModeNSZMask, LLVM_FLAG_NO_SIGNED_ZEROS},
      {SpvFPFastMathModeAllowRecipMask, LLVM_FLAG_RECIPROCAL},
      {SpvFPFastMathModeFastMask, LLVM_FLAGS_FAST},
      {SpvFPFastMathModeAllowContractFastINTELMask, LLVM_FLAG_CONTRACT},
      {SpvFPFastMathModeAllowReassocINTELMask, LLVM_FLAG_REASSOCIATE},
  };
  unsigned flags = 0;
  for (size_t i = 0; i < COUNT_OF(bits); i++)
    if (mode & bits[i].mode)
      flags |= bits[i].flags;
  return flags;
}

static void add_fast_math_flags(struct reader *reader, LLVMValueRef value) {
  const struct spirv_decoration *own =
      spirv_decoration(reader->module, reader->at.result, SpvDecorationFPFastMathMode);
  const uint32_t mode = own ? own->operands[0] : extensions_default_fast_math(reader);
  if (mode && LLVMIsAInstruction(value))
    llvm_add_fast_math_flags(value, fast_math_flags(mode));
}

static LLVMValueRef decorate(struct reader *reader, LLVMValueRef value) {
  const spirv_id id = reader->at.result;
  reader_keep_opaque_decorations(reader, id, value);
  return extensions_read_decorations(reader, id, value);
}

// Whether an earlier instruction, which has a name of its own, serves as the result.
static bool is_copy(LLVMValueRef value, LLVMValueRef previous) {
  return *ir_name(value) && (value == previous || LLVMGetNextInstruction(value));
}

void reader_read_instruction(struct reader *reader) {
  const spirv_id id = reader->at.result;
  LLVMValueRef before = LLVMGetLastInstruction(LLVMGetInsertBlock(reader->builder));
  LLVMValueRef value = reader_apply_rule(reader);
  if (!value || !id)
    return;
  const bool is_void = LLVMTypeOf(value) == reader->void_type;
  const char *name = is_void ? NULL : spirv_name(reader->module, id);
  if (name && LLVMIsAInstruction(value) && !is_copy(value, before))
    LLVMSetValueName2(value, name, strlen(name));
  add_fast_math_flags(reader, value);
  // A variable also stands for the decorations of its members.
  if (spirv_decorations(reader->module, id).count || opcode_is_variable(reader->at.opcode))
    value = decorate(reader, value);
  if (!is_void)
    reader_define(reader, id, value);
}
