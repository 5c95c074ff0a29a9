// A sub-group's block reads, writes and prefetches: SPV_INTEL_subgroups, SPV_INTEL_media_block_io
// and SPV_INTEL_subgroup_buffer_prefetch. Their OpenCL C names spell the data's type, as in
// intel_sub_group_block_read_us4.
#include "translator/extensions/extensions.h"

#include <stdlib.h>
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

// By the logarithm of their sizes.
static const char *const prefetched_types[] = {"uc", "us", "ui", "ul"};
static const char PREFETCH[] = "intel_sub_group_block_prefetch_";

static LLVMValueRef read_prefetch(struct reader *reader, int detail) {
  (void)detail;
  const struct builtin signs = {.numbers = NUMBER_UNSIGNED, .parameters = "cu"};
  LLVMTypeRef element = reader_accessed_type(reader, reader->at.operands[0]);
  const unsigned size = type_scalar_bits(element) / 8;
  uint64_t bytes = 0;
  spirv_integer_constant(reader->module, reader->at.operands[1], &bytes);
  const bool is_opencl = reader_writes_opencl(reader) && reader->at.operand_count == 2 &&
                         type_is(element, SORT_INTEGER | SORT_SCALAR) && type_is_opencl(element) &&
                         __builtin_popcountll(bytes) == 1 && bytes >= size &&
                         bytes / size <= (size <= 2 ? 16 : 8);
  if (!is_opencl)
    return reader_spirv_builtin(reader, NULL, &signs);
  struct builtin_call call = {.name = arena_format(reader->arena, "%s%s%.0u", PREFETCH,
                                                   prefetched_types[__builtin_ctz(size)],
                                                   bytes == size ? 0 : (unsigned)bytes / size),
                              .result = reader->void_type};
  call_add_operand(reader, &call, 0, call_mangling(&signs, 0));
  return call_emit(reader, &call);
}

static spirv_id write_prefetch(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const char *rest = call->callee->name + strlen(PREFETCH);
  for (unsigned shift = 0; shift < COUNT_OF(prefetched_types); shift++) {
    if (!text_skip(&rest, prefetched_types[shift]))
      continue;
    writer_need_extension(writer, "SPV_INTEL_subgroup_buffer_prefetch", call->callee->name);
    const uint32_t count = *rest ? (uint32_t)strtoul(rest, NULL, 10) : 1;
    const spirv_id pointer = writer_pointer_to(writer, call_argument(call, 0),
                                               spirv_type_int(writer->builder, 8U << shift));
    return writer_emit_2(writer, SpvOpSubgroupBlockPrefetchINTEL, 0, pointer,
                         spirv_constant_u32(writer->builder, count << shift));
  }
  return extension_call_as_function(call);
}

static spirv_id write_block(const struct llvm_call *call) {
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

static spirv_id write_media_block(const struct llvm_call *call) {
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
    {SpvOpSubgroupBlockPrefetchINTEL, read_prefetch},
    {0},
};

static const struct call_rule call_rules[] = {
    {"intel_sub_group_block_read", write_block},
    {"intel_sub_group_block_write", write_block},
    {PREFETCH, write_prefetch},
    {"intel_sub_group_media_block_read", write_media_block},
    {"intel_sub_group_media_block_write", write_media_block},
    {0},
};

const struct extension extension_block_io = {.rules = rules, .call_rules = call_rules};
