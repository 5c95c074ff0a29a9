// A sub-group's block reads and writes: SPV_INTEL_subgroups and SPV_INTEL_media_block_io.
// Their OpenCL C names spell the data's type, as in intel_sub_group_block_read_us4.
#include "translator/extensions/extensions.h"

#include <string.h>

enum { WRITES = 1, OF_IMAGE = 2, OF_MEDIA = 4 };

static const char *name_of(struct reader *reader, int kind, LLVMTypeRef data) {
  const unsigned bits = type_scalar_bits(data);
  const char *suffix = bits == 8 ? "_uc" : bits == 16 ? "_us" : bits == 64 ? "_ul" : "_ui";
  if (bits == 32 && !(kind & OF_MEDIA))
    suffix = "";
  return arena_format(reader->arena, "intel_sub_group_%sblock_%s%s%.0u",
                      kind & OF_MEDIA ? "media_" : "", kind & WRITES ? "write" : "read", suffix,
                      type_lanes(data));
}

static LLVMValueRef read_block(struct reader *reader, int kind) {
  const size_t count = reader->at.operand_count;
  LLVMTypeRef data =
      kind & WRITES ? LLVMTypeOf(reader_operand_of(reader, count - 1, SORT_INTEGER | SORT_FLOAT))
                    : reader_result_type(reader);
  struct builtin signs = {.numbers = NUMBER_UNSIGNED, .parameters = kind & WRITES ? "g" : "c"};
  if (kind & (OF_IMAGE | OF_MEDIA))
    signs.parameters = kind & OF_MEDIA ? "ssssu" : "ssu";
  if (!reader_writes_opencl(reader) || !type_is_opencl(data) || !type_is(data, SORT_INTEGER))
    return reader_spirv_builtin(reader, kind & WRITES ? NULL : reader_result_suffix(reader, false),
                                &signs);
  struct builtin_call call = {.name = name_of(reader, kind, data),
                              .result = reader_result_type(reader),
                              .traits = CALL_CONVERGENT};
  // The media functions take their image last.
  for (size_t i = 0; i < count; i++) {
    const size_t index = kind & OF_MEDIA ? (i + 1) % count : i;
    call_add_operand(reader, &call, index, call_mangling(&signs, index));
  }
  return call_emit(reader, &call);
}

static spirv_id write_block(const struct call *call) {
  struct writer *writer = call->writer;
  writer_need_extension(writer, "SPV_INTEL_subgroups", call->callee->name);
  const bool writes = strstr(call->callee->name, "_write");
  const size_t mark = spirv_mark(writer->builder);
  if (call->count == 2U + writes)
    return call_write_instruction(
        call, writes ? SpvOpSubgroupImageBlockWriteINTEL : SpvOpSubgroupImageBlockReadINTEL, mark);
  const spirv_id data = writes ? call_value(call, 1) : 0;
  const spirv_id type = writes ? writer_type_of(writer, data) : call_type(call);
  const spirv_id pointer =
      writer_pointer_to(writer, call_argument(call, 0), writer_scalar(writer, type));
  return writes ? writer_emit_2(writer, SpvOpSubgroupBlockWriteINTEL, 0, pointer, data)
                : writer_emit_1(writer, SpvOpSubgroupBlockReadINTEL, type, pointer);
}

static spirv_id write_media_block(const struct call *call) {
  struct writer *writer = call->writer;
  writer_need_extension(writer, "SPV_INTEL_media_block_io", call->callee->name);
  const bool writes = strstr(call->callee->name, "_write");
  const unsigned image = 3 + writes;
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, call_handle(call, image, SpvOpTypeImage));
  for (unsigned i = 0; i < image; i++)
    spirv_push(writer->builder, call_value(call, i));
  return spirv_emit_pushed(writer->builder,
                           writes ? SpvOpSubgroupImageMediaBlockWriteINTEL
                                  : SpvOpSubgroupImageMediaBlockReadINTEL,
                           writes ? 0 : call_type(call), mark);
}

static const struct reader_rule rules[] = {
    {SpvOpSubgroupBlockReadINTEL, read_block, 0},
    {SpvOpSubgroupBlockWriteINTEL, read_block, WRITES},
    {SpvOpSubgroupImageBlockReadINTEL, read_block, OF_IMAGE},
    {SpvOpSubgroupImageBlockWriteINTEL, read_block, OF_IMAGE | WRITES},
    {SpvOpSubgroupImageMediaBlockReadINTEL, read_block, OF_MEDIA},
    {SpvOpSubgroupImageMediaBlockWriteINTEL, read_block, OF_MEDIA | WRITES},
    {0},
};

static const struct call_rule call_rules[] = {
    {"intel_sub_group_block_read", write_block},
    {"intel_sub_group_block_write", write_block},
    {"intel_sub_group_media_block_read", write_media_block},
    {"intel_sub_group_media_block_write", write_media_block},
    {0},
};

const struct extension extension_block_io = {.rules = rules, .call_rules = call_rules};
