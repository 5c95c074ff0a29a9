// SPV_INTEL_inline_assembly.
#include "translator/extensions/extensions.h"
#include "translator/extensions/printed.h"

#include <string.h>

enum { ASM_TYPE, ASM_TARGET, ASM_TEXT }; // OpAsmINTEL's operands; the constraints follow the text

// LLVM's verifier trusts the constraints to fit the call. An indirect one needs its element type.
static void check_constraints(struct reader *reader, const char *constraints, LLVMValueRef call) {
  uint64_t outputs = 0;
  unsigned arguments = 0;
  while (*constraints) {
    const size_t length = strcspn(constraints, ",");
    const bool is_indirect = memchr(constraints, '*', length);
    if (*constraints == '=' && !is_indirect) {
      outputs++;
    } else if (*constraints != '~') {
      const spirv_id type = reader_operand_type(reader, ++arguments);
      if (is_indirect)
        LLVMAddCallSiteAttribute(
            call, arguments,
            reader_type_attribute(reader, "elementtype", reader_pointee_type(reader, type)));
    }
    constraints += length + (constraints[length] == ',');
  }
  LLVMTypeRef result = LLVMTypeOf(call);
  const bool is_struct = LLVMGetTypeKind(result) == LLVMStructTypeKind;
  if (arguments != LLVMGetNumArgOperands(call) ||
      outputs != (is_struct ? type_member_count(result) : result != reader->void_type))
    reader_fail(reader, "the constraints do not fit the arguments and the result");
}

static LLVMValueRef read_call(struct reader *reader, int detail) {
  (void)detail;
  const struct spirv_instruction source = spirv_definition(reader->module, reader->at.operands[0]);
  if (source.opcode != SpvOpAsmINTEL ||
      spirv_opcode_of(reader->module, source.operands[ASM_TYPE]) != SpvOpTypeFunction)
    reader_fail(reader, "%%%u is not assembly of a function's type", source.result);
  if (spirv_decoration(reader->module, source.result, SpvDecorationClobberINTEL))
    reader_fail(reader, "ClobberINTEL is not supported; clobbers belong in the constraints");
  LLVMTypeRef type = reader_type(reader, source.operands[ASM_TYPE]);
  char *text = arena_string(reader->arena, spirv_string_at(&source.operands[ASM_TEXT]));
  char *constraints = arena_string(
      reader->arena, spirv_string_at(&source.operands[ASM_TEXT + spirv_string_words(text)]));
  const bool has_effects =
      spirv_decoration(reader->module, source.result, SpvDecorationSideEffectsINTEL);
  LLVMValueRef assembly =
      LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), has_effects,
                       false, LLVMInlineAsmDialectATT, false);
  LLVMValueRef call = reader_call(reader, type, assembly, 1);
  check_constraints(reader, constraints, call);
  return call;
}

static void push_string(struct writer *writer, const char *string) {
  spirv_push_string(writer->builder, string, strlen(string));
}

static spirv_id write_assembly(struct writer *writer, LLVMValueRef value, spirv_id type) {
  struct spirv_builder *builder = writer->builder;
  size_t mark = spirv_mark(builder);
  push_string(writer, LLVMGetTarget(writer->module));
  const spirv_id target = spirv_intern_pushed(builder, SpvOpAsmTargetINTEL, 0, mark);
  const struct printed_assembly assembly = printed_assembly(writer->arena, value);
  mark = spirv_mark(builder);
  spirv_push_words(builder, SPIRV_WORDS(type, target));
  push_string(writer, assembly.text);
  push_string(writer, assembly.constraints);
  const spirv_id id =
      spirv_intern_pushed(builder, SpvOpAsmINTEL, writer_word(writer, type, 0), mark);
  if (assembly.has_effects)
    extension_add(writer, SPIRV_KIND_DECORATION, id, SPIRV_WORDS(SpvDecorationSideEffectsINTEL));
  return id;
}

spirv_id extensions_write_assembly_call(struct writer *writer, LLVMValueRef call) {
  writer_need_extension(writer, "SPV_INTEL_inline_assembly", "inline assembly");
  const unsigned count = LLVMGetNumArgOperands(call);
  spirv_id *operands = ARENA_ARRAY(writer->arena, spirv_id, count + 1);
  const spirv_id type = extension_write_arguments(writer, call, operands + 1);
  operands[0] = write_assembly(writer, LLVMGetCalledValue(call), type);
  return spirv_emit(writer->builder, SpvOpAsmCallINTEL, writer_word(writer, type, 0), operands,
                    count + 1);
}

const struct extension extension_inline_assembly = {
    .rules = (const struct reader_rule[]){{SpvOpAsmCallINTEL, read_call}, {0}},
};
