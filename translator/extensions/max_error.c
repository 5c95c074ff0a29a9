// SPV_INTEL_fp_max_error: how many ULPs a result may be off. LLVM IR says it in !fpmath, or as a
// string: a call's attribute, or any other instruction's metadata. DPC++ puts that attribute on
// intrinsics of its own, such as llvm.fpbuiltin.sin.
#include "translator/extensions/extensions.h"

#include <spirv/unified1/OpenCL.std.h>
#include <stdlib.h>
#include <string.h>

static const char EXTENSION[] = "SPV_INTEL_fp_max_error";
static const char KEY[] = "fpbuiltin-max-error";
static const char INTRINSICS[] = "llvm.fpbuiltin.";

static LLVMValueRef read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value) {
  const struct spirv_decoration *limit =
      spirv_decoration(reader->module, id, SpvDecorationFPMaxErrorDecorationINTEL);
  if (!limit || !limit->operand_count)
    return value;
  float ulps;
  memcpy(&ulps, limit->operands, sizeof ulps);
  const char *string = arena_format(reader->arena, "%f", ulps);
  if (LLVMIsACallInst(value))
    LLVMAddCallSiteAttribute(
        value, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(reader->context, KEY, strlen(KEY), string, strlen(string)));
  else
    reader_attach(reader, value, KEY, READER_NODE(reader, reader_metadata_string(reader, string)));
  return value;
}

// "" if the instruction has none.
static const char *stated_limit(struct writer *writer, LLVMValueRef instruction) {
  if (!LLVMIsACallInst(instruction))
    return ir_list_string(writer->arena, ir_node(writer->arena, ir_attachment(instruction, KEY)),
                          0);
  LLVMAttributeRef attribute =
      LLVMGetCallSiteStringAttribute(instruction, LLVMAttributeFunctionIndex, KEY, strlen(KEY));
  unsigned length = 0;
  const char *string = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
  return length ? arena_copy(writer->arena, string, length) : "";
}

// clang gives !fpmath to every division, so "+all" leaves that out.
static bool find_limit(struct writer *writer, LLVMValueRef instruction, uint32_t *bits) {
  const char *string = stated_limit(writer, instruction);
  if (*string) {
    char *end;
    const float ulps = strtof(string, &end);
    if (end == string || !(ulps > 0))
      writer_refuse(writer, "InvalidLlvmModule: %s must be a positive number, not '%s'", KEY,
                    string);
    memcpy(bits, &ulps, sizeof ulps);
    // Under "+all", a build whose grammar lacks the hint leaves it out.
    if (spirv_is_extension(EXTENSION, strlen(EXTENSION)))
      return extension_is_allowed(writer, EXTENSION);
    return options_name_extension(writer->options, EXTENSION);
  }
  const struct ir_list accuracy = ir_node(writer->arena, ir_attachment(instruction, "fpmath"));
  uint64_t number = 0;
  if (!accuracy.count || !ir_number_bits(accuracy.items[0], &number))
    return false;
  *bits = (uint32_t)number;
  return options_name_extension(writer->options, EXTENSION);
}

void extensions_write_max_error(struct writer *writer, LLVMValueRef instruction, spirv_id id) {
  uint32_t bits = 0;
  if (ir_float_bits(LLVMTypeOf(instruction)) && find_limit(writer, instruction, &bits))
    extension_add(writer, SPIRV_KIND_DECORATION, id,
                  SPIRV_WORDS(SpvDecorationFPMaxErrorDecorationINTEL, bits));
}

// llvm.fpbuiltin.sincos stores both of its results.
static spirv_id write_sine_and_cosine(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const spirv_id angle = call_value(call, 0), type = writer_type_of(writer, angle);
  const spirv_id cosine = writer_writable(writer, call_argument(call, 2), type);
  const spirv_id sine = writer_emit(writer, SpvOpExtInst, type,
                                    SPIRV_WORDS(spirv_import(writer->builder, SPIRV_SET_OPENCL),
                                                OpenCLstd_Sincos, angle, cosine));
  uint32_t bits = 0;
  if (find_limit(writer, call->instruction, &bits))
    extension_add(writer, SPIRV_KIND_DECORATION, sine,
                  SPIRV_WORDS(SpvDecorationFPMaxErrorDecorationINTEL, bits));
  return writer_emit_2(writer, SpvOpStore, 0, writer_writable(writer, call_argument(call, 1), type),
                       sine);
}

static spirv_id write_intrinsic(const struct llvm_call *call) {
  static const struct {
    const char *name;
    SpvOp opcode;
  } operations[] = {{"fadd.", SpvOpFAdd},
                    {"fsub.", SpvOpFSub},
                    {"fmul.", SpvOpFMul},
                    {"fdiv.", SpvOpFDiv},
                    {"frem.", SpvOpFRem}};
  struct writer *writer = call->writer;
  const char *name = call->callee->name + strlen(INTRINSICS);
  // Here the limit may be tighter than OpenCL's, so it cannot be left out.
  if (*stated_limit(writer, call->instruction)) {
    writer_need_extension(writer, EXTENSION, call->callee->name);
    spirv_require_capability(writer->builder, SpvCapabilityFPMaxErrorINTEL);
  }
  for (size_t i = 0; i < COUNT_OF(operations); i++)
    if (ir_starts_with(name, operations[i].name))
      return call_write_instruction(call, operations[i].opcode, spirv_mark(writer->builder));
  const struct spirv_entry *entry =
      spirv_extended_named(SPIRV_SET_OPENCL, name, strcspn(name, "."));
  if (!entry)
    writer_refuse(writer, "InvalidFunctionCall: Unexpected llvm intrinsic:\n%s",
                  call->callee->name);
  return entry->value == OpenCLstd_Sincos ? write_sine_and_cosine(call)
                                          : call_write_opencl_std(call, entry->value);
}

const struct extension extension_max_error = {
    .read_decorations = read_decorations,
    .call_rules = (const struct call_rule[]){{INTRINSICS, write_intrinsic}, {0}},
};
