// From ids to LLVM values, with their types checked.
#include "translator/to_llvm/reader.h"

#include <string.h>

uint32_t reader_word(struct reader *reader, size_t index) {
  if (index >= reader->at.operand_count)
    reader_fail(reader, "operand %zu is missing", index + 1);
  return reader->at.operands[index];
}

struct reader_ids reader_continued(struct reader *reader, SpvOp continuation) {
  struct spirv_instruction part = reader->at;
  if (spirv_at(reader->module, part.end).opcode != continuation)
    return (struct reader_ids){part.operands, part.operand_count};
  VECTOR(spirv_id) ids = {0};
  do {
    for (uint32_t i = 0; i < part.operand_count; i++)
      VECTOR_PUSH(reader->arena, &ids, part.operands[i]);
    part = spirv_at(reader->module, part.end);
  } while (part.opcode == continuation);
  return (struct reader_ids){ids.items, ids.count};
}

LLVMValueRef *reader_list(struct reader *reader, size_t count) {
  return ARENA_ARRAY(reader->arena, LLVMValueRef, count);
}

LLVMValueRef reader_i32(const struct reader *reader, uint32_t number) {
  return LLVMConstInt(reader->i32, number, false);
}

static LLVMValueRef new_placeholder(struct reader *reader, LLVMTypeRef type) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(reader->context);
  LLVMPositionBuilderAtEnd(builder, reader->scratch);
  LLVMValueRef placeholder = LLVMBuildFreeze(builder, LLVMGetPoison(type), "");
  LLVMDisposeBuilder(builder);
  return placeholder;
}

LLVMValueRef reader_stand_in(struct reader *reader, LLVMTypeRef type) {
  uint64_t *slot = map_slot(reader->arena, &reader->stand_ins, (uintptr_t)type);
  if (!*slot)
    *slot = (uintptr_t)new_placeholder(reader, type);
  return (LLVMValueRef)(uintptr_t)*slot;
}

LLVMValueRef reader_disguise(struct reader *reader, LLVMValueRef operand) {
  if (reader->folding || !LLVMIsConstant(operand))
    return operand;
  return reader_stand_in(reader, LLVMTypeOf(operand));
}

LLVMValueRef reader_unmask(LLVMValueRef built, LLVMValueRef first_operand) {
  if (LLVMIsAInstruction(built))
    LLVMSetOperand(built, 0, first_operand);
  return built;
}

void reader_define(struct reader *reader, spirv_id id, LLVMValueRef value) {
  LLVMValueRef placeholder = reader->values[id];
  if (placeholder == value)
    reader_fail(reader, "%%%u is defined by itself", id);
  if (placeholder)
    LLVMReplaceAllUsesWith(placeholder, value);
  else
    VECTOR_PUSH(reader->arena, &reader->body.locals, id);
  reader->values[id] = value;
}

// What LLVM cannot hold as a constant is computed once in each function, in its entry block.
static LLVMValueRef read_constant(struct reader *reader, struct spirv_instruction constant) {
  const struct spirv_instruction user = reader->at;
  const bool was_folding = reader->folding;
  LLVMBasicBlockRef block = LLVMGetInsertBlock(reader->builder);
  LLVMValueRef entry_end =
      reader->body.function
          ? LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(reader->body.function))
          : NULL;
  const bool moves = entry_end && !was_folding;
  LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(reader->builder);
  if (moves)
    LLVMPositionBuilder(reader->builder, LLVMGetInstructionParent(entry_end), entry_end);
  reader->at = constant;
  reader->folding = true;
  if (++reader->depth > SPIRV_NESTING_LIMIT)
    reader_fail(reader, "constants are nested more than %d deep", SPIRV_NESTING_LIMIT);

  LLVMValueRef value = reader_apply_rule(reader);
  if (LLVMIsConstant(value))
    reader->values[constant.result] = value;
  else if (reader->body.function)
    reader_define(reader, constant.result, value);
  else
    reader_fail(reader, "LLVM has no such constant, so it cannot be used outside a function");

  reader->depth--;
  reader->folding = was_folding;
  reader->at = user;
  if (moves)
    LLVMPositionBuilderAtEnd(reader->builder, block);
  LLVMSetCurrentDebugLocation2(reader->builder, location);
  return value;
}

LLVMValueRef reader_value(struct reader *reader, spirv_id id) {
  const struct spirv_module *module = reader->module;
  if (id < module->bound && reader->values[id])
    return reader->values[id];
  const struct spirv_instruction definition = spirv_definition(module, id);
  if (definition.opcode == SpvOpFunction)
    return reader_function(reader, id);
  const SpvOp type = spirv_opcode_of(module, definition.type);
  if (!definition.type || type == SpvOpTypeVoid || type == SpvOpTypeFunction)
    reader_fail(reader, "%%%u (%s) is not a value", id, spirv_opcode_name(definition.opcode));
  if (definition.offset < module->globals.end) {
    if (reader_sampler_in(reader, id))
      reader_fail(reader, "%%%u holds a constant sampler, so it can only be loaded", id);
    if (!spirv_is_constant(definition.opcode) && definition.opcode != SpvOpUndef &&
        definition.opcode != SpvOpPoisonKHR)
      reader_fail(reader, "%%%u (%s) is not a constant", id, spirv_opcode_name(definition.opcode));
    return read_constant(reader, definition);
  }
  const struct spirv_function *function = reader->body.source;
  if (!function || reader->folding || definition.offset < reader->at.offset ||
      definition.offset >= function->range.end)
    reader_fail(reader, "%%%u is not defined here", id);
  reader_define(reader, id, new_placeholder(reader, reader_type(reader, definition.type)));
  return reader->values[id];
}

static _Noreturn void fail_on_type(struct reader *reader, spirv_id id, LLVMTypeRef found,
                                   const char *wanted) {
  char *printed = LLVMPrintTypeToString(found);
  text_clear(&reader->text);
  text_append(&reader->text, printed, strcspn(printed, "="));
  LLVMDisposeMessage(printed);
  reader_fail(reader, "%%%u has the type %s, which is not %s", id, text_string(&reader->text),
              wanted);
}

static const char *describe(enum sort sort) {
  if (sort & SORT_POINTER)
    return "a pointer";
  if (sort & SORT_FLOAT)
    return sort & SORT_INTEGER ? "a number" : "floating point";
  return (sort & SORT_INTEGER) == SORT_BOOL ? "a bool" : "an integer";
}

LLVMValueRef reader_value_as(struct reader *reader, spirv_id id, LLVMTypeRef type) {
  LLVMValueRef value = reader_value(reader, id);
  LLVMTypeRef found = LLVMTypeOf(value);
  if (found == type)
    return value;
  // Producers that start from opaque pointers do not always agree with themselves on a pointee.
  if (type_is(found, SORT_POINTER | SORT_SCALAR) && type_is(type, SORT_POINTER | SORT_SCALAR) &&
      LLVMGetPointerAddressSpace(found) == LLVMGetPointerAddressSpace(type))
    return LLVMBuildBitCast(reader->builder, value, type, "");
  fail_on_type(reader, id, found, "the one that is needed here");
}

LLVMValueRef reader_operand(struct reader *reader, size_t index) {
  return reader_value(reader, reader_word(reader, index));
}

LLVMValueRef reader_operand_as(struct reader *reader, size_t index, LLVMTypeRef type) {
  return reader_value_as(reader, reader_word(reader, index), type);
}

LLVMValueRef reader_operand_of(struct reader *reader, size_t index, enum sort sort) {
  LLVMValueRef value = reader_operand(reader, index);
  if (!type_is(LLVMTypeOf(value), sort))
    fail_on_type(reader, reader->at.operands[index], LLVMTypeOf(value), describe(sort));
  return value;
}

spirv_id reader_operand_type(struct reader *reader, size_t index) {
  const struct spirv_instruction operand =
      spirv_definition(reader->module, reader_word(reader, index));
  return operand.opcode == SpvOpFunction ? operand.operands[1] : operand.type;
}

LLVMTypeRef reader_result_of(struct reader *reader, enum sort sort) {
  LLVMTypeRef type = reader_result_type(reader);
  if (!type_is(type, sort))
    fail_on_type(reader, reader->at.result, type, describe(sort));
  return type;
}

uint64_t reader_known_integer(struct reader *reader, spirv_id id) {
  uint64_t number = 0;
  if (spirv_integer_constant(reader->module, id, &number))
    return number;
  // LLVM also folds what passes through floats.
  LLVMValueRef value = spirv_opcode_of(reader->module, id) == SpvOpSpecConstantOp
                           ? LLVMIsAConstantInt(reader_value(reader, id))
                           : NULL;
  if (!value || type_scalar_bits(LLVMTypeOf(value)) > 64)
    reader_fail(reader, "%%%u is not an integer constant", id);
  return LLVMConstIntGetZExtValue(value);
}

// llc writes 128 sign-extended from a byte. What is aligned to a number is to its lowest bit too.
uint32_t reader_alignment(struct reader *reader, uint64_t bytes) {
  if (bytes > UINT32_MAX)
    reader_fail(reader, "an alignment of %llu is too large", (unsigned long long)bytes);
  return bytes & -bytes;
}

bool reader_decoration_number(struct reader *reader, spirv_id id, SpvDecoration as_literal,
                              SpvDecoration as_id, uint64_t *number) {
  const struct spirv_decoration *literal = spirv_decoration(reader->module, id, as_literal);
  const struct spirv_decoration *constant = spirv_decoration(reader->module, id, as_id);
  if (literal || constant)
    *number = literal ? literal->operands[0] : reader_known_integer(reader, constant->operands[0]);
  return literal || constant;
}
