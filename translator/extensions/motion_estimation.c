// SPV_INTEL_device_side_avc_motion_estimation. An OpenCL C function is named as its instruction is:
// intel_sub_group_avc_ime_initialize for OpSubgroupAvcImeInitializeINTEL. Where OpenCL C takes
// images and one sampler, SPIR-V takes each image paired with the sampler.
#include "translator/extensions/extensions.h"

#include <ctype.h>
#include <string.h>

static const char OPENCL_PREFIX[] = "intel_sub_group_avc_";

// What SPIR-V adds to a name to tell OpenCL C's overloads apart. The longer comes first.
static const struct overload {
  const char *before, *added;
} overloads[] = {
    {"Streamout", "SingleReference"}, {"Streamout", "DualReference"},
    {"ConfigureIpe", "LumaChroma"},   {"ConfigureIpe", "Luma"},
    {"MultiReference", "Interlaced"},
};

static const char *name_of(struct arena *arena, SpvOp opcode) {
  char *stem = arena_string(arena, spirv_opcode_name(opcode) + strlen("OpSubgroupAvc"));
  stem[strlen(stem) - strlen("INTEL")] = 0;
  for (size_t i = 0; i < COUNT_OF(overloads); i++) {
    char *added = strstr(stem, overloads[i].before);
    added = added ? added + strlen(overloads[i].before) : stem;
    const size_t length = strlen(overloads[i].added);
    if (added != stem && strncmp(added, overloads[i].added, length) == 0)
      memmove(added, added + length, strlen(added + length) + 1);
  }
  char *name = arena_allocate(arena, sizeof OPENCL_PREFIX + 2 * strlen(stem), 1);
  char *end = stpcpy(name, OPENCL_PREFIX);
  for (const char *letter = stem; *letter; letter++) {
    if (letter > stem && isupper((unsigned char)*letter))
      *end++ = '_';
    *end++ = (char)tolower((unsigned char)*letter);
  }
  return name;
}

static bool is_payload(SpvOp type) {
  return type >= SpvOpTypeAvcImePayloadINTEL && type <= SpvOpTypeAvcMcePayloadINTEL;
}

// Offsets of the search window, and one flag, are all that is signed.
static bool is_signed(SpvOp opcode, size_t operand) {
  switch (opcode) {
  case SpvOpSubgroupAvcImeSetSingleReferenceINTEL:
  case SpvOpSubgroupAvcImeAdjustRefOffsetINTEL: return operand == 0;
  case SpvOpSubgroupAvcImeSetDualReferenceINTEL: return operand <= 1;
  case SpvOpSubgroupAvcImeRefWindowSizeINTEL: return operand == 1;
  default: return false;
  }
}

static LLVMValueRef read_operation(struct reader *reader, int detail) {
  (void)detail;
  const struct spirv_module *module = reader->module;
  const struct spirv_instruction at = reader->at;
  bool is_opencl = reader_writes_opencl(reader);
  for (size_t i = 0; i < at.operand_count; i++)
    is_opencl &=
        spirv_opcode_of(module, reader_operand_type(reader, i)) != SpvOpTypeVmeImageINTEL ||
        spirv_opcode_of(module, at.operands[i]) == SpvOpVmeImageINTEL;
  struct builtin_call call = {
      .name = is_opencl ? name_of(reader->arena, at.opcode)
                        : arena_format(reader->arena, "__spirv_%s", reader_operation_name(reader)),
      .result = reader_result_type(reader),
      .traits = CALL_CONVERGENT};
  spirv_id sampler = 0;
  for (size_t i = 0; i < at.operand_count; i++) {
    const struct spirv_instruction operand = spirv_definition(module, at.operands[i]);
    if (is_opencl && operand.opcode == SpvOpVmeImageINTEL) {
      sampler = operand.operands[1];
      call_add_id(reader, &call, operand.operands[0], 0);
      continue;
    }
    if (sampler && is_payload(spirv_opcode_of(module, operand.type)))
      call_add_id(reader, &call, sampler, 0);
    call_add_operand(reader, &call, i, is_signed(at.opcode, i) ? 0 : MANGLE_UNSIGNED);
  }
  return call_emit(reader, &call);
}

// `count` leaves out the sampler. OpNop if there is no such instruction.
static SpvOp opcode_named(struct arena *arena, const char *name, size_t count) {
  for (SpvOp opcode = SpvOpSubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL;
       opcode <= SpvOpSubgroupAvcSicGetInterRawSadsINTEL; opcode++) {
    const struct spirv_entry *entry = spirv_opcode_entry(opcode);
    if (entry && entry->operand_count == count && strcmp(name, name_of(arena, opcode)) == 0)
      return opcode;
  }
  return SpvOpNop;
}

static SpvOp kind_of(struct writer *writer, spirv_id value) {
  return writer_kind(writer, writer_type_of(writer, value));
}

static spirv_id convert(struct writer *writer, spirv_id value, const char *from, const char *to,
                        spirv_id type) {
  const bool is_result = !is_payload(kind_of(writer, value));
  const char *name = arena_format(writer->arena, "%s%.3s_convert_to_%.3s_%s", OPENCL_PREFIX, from,
                                  to, is_result ? "result" : "payload");
  const SpvOp opcode = opcode_named(writer->arena, name, 1);
  if (!opcode)
    writer_refuse(writer, "InvalidFunctionCall: SPIR-V has no %s", name);
  return writer_emit_1(writer, opcode, type, value);
}

// An ime, ref or sic function with no instruction wraps the mce one of the same name.
static spirv_id write_wrapper(const struct llvm_call *call, spirv_id *operands, size_t count) {
  struct writer *writer = call->writer;
  const char *stage = call->callee->name + strlen(OPENCL_PREFIX);
  const SpvOp opcode = opcode_named(
      writer->arena,
      arena_format(writer->arena, "%smce%s", OPENCL_PREFIX, stage + strcspn(stage, "_")), count);
  if (!opcode || !count)
    return extension_call_as_function(call);
  spirv_id *last = &operands[count - 1];
  const bool sets = is_payload(kind_of(writer, *last));
  const spirv_id common =
      writer_handle_type(writer, &(struct handle_type){sets ? SpvOpTypeAvcMcePayloadINTEL
                                                            : SpvOpTypeAvcMceResultINTEL});
  const spirv_id type = sets ? writer_type_of(writer, *last) : call_type(call);
  *last = convert(writer, *last, stage, "mce", common);
  const spirv_id result =
      spirv_emit(writer->builder, opcode, sets ? common : type, operands, count);
  return sets ? convert(writer, result, "mce", stage, type) : result;
}

static spirv_id write_operation(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  spirv_id *operands = ARENA_ARRAY(writer->arena, spirv_id, call->count);
  size_t count = 0;
  spirv_id sampler = 0;
  for (unsigned i = 0; i < call->count; i++) {
    const spirv_id value = call_value(call, i);
    if (kind_of(writer, value) == SpvOpTypeSampler)
      sampler = value;
    else
      operands[count++] = value;
  }
  for (size_t i = 0; sampler && i < count; i++) {
    if (kind_of(writer, operands[i]) != SpvOpTypeImage)
      continue;
    const spirv_id pair = spirv_intern(writer->builder, SpvOpTypeVmeImageINTEL, 0,
                                       SPIRV_WORDS(writer_type_of(writer, operands[i])));
    operands[i] = writer_emit_2(writer, SpvOpVmeImageINTEL, pair, operands[i], sampler);
  }
  const SpvOp opcode = opcode_named(writer->arena, call->callee->name, count);
  return opcode ? spirv_emit(writer->builder, opcode, call_type(call), operands, count)
                : write_wrapper(call, operands, count);
}

static const struct reader_rule rules[] = {
    {SpvOpVmeImageINTEL, reader_read_image_pair},
    {SpvOpSubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL, read_operation,
     .last = SpvOpSubgroupAvcSicGetInterRawSadsINTEL},
    {0},
};

const struct extension extension_motion_estimation = {
    .rules = rules,
    .call_rules = (const struct call_rule[]){{OPENCL_PREFIX, write_operation}, {0}},
};
