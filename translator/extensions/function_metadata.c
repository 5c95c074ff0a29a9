// Decorations and execution modes that LLVM keeps as a list of numbers on the function:
// SPV_INTEL_kernel_attributes, SPV_INTEL_fpga_cluster_attributes, SPV_INTEL_loop_fuse,
// SPV_INTEL_fpga_dsp_control and SPV_INTEL_fpga_invocation_pipelining_attributes.
#include "translator/extensions/extensions.h"

#include <stdlib.h>
#include <string.h>

#define DECORATION(name) SPIRV_KIND_DECORATION, SpvDecoration##name##INTEL
#define MODE(name) SPIRV_KIND_EXECUTION_MODE, SpvExecutionMode##name##INTEL

static const struct attribute {
  const char *metadata;
  enum spirv_kind kind;
  uint32_t value;
  uint32_t filler;      // for operands that the list leaves out
  const char *second;   // metadata that holds the second operand, if that is not 0
  bool is_switch;       // the list is {1} where SPIR-V has no operand
  const char *words[2]; // the list is the first word, and the second if the operand is not 0
} attributes[] = {
    {"stall_enable", DECORATION(StallEnable), .is_switch = true},
    {"stall_free", DECORATION(StallFree), .is_switch = true},
    {"loop_fuse", DECORATION(FuseLoopsInFunction)},
    {"prefer_dsp", DECORATION(MathOpDSPMode), .second = "propagate_dsp_preference"},
    {"initiation_interval", DECORATION(InitiationInterval)},
    {"max_concurrency", DECORATION(MaxConcurrency)},
    {"pipeline_kernel", DECORATION(PipelineEnable)},
    {"max_work_group_size", MODE(MaxWorkgroupSize), .filler = 1},
    {"no_global_work_offset", MODE(NoGlobalOffset)},
    {"max_global_work_dim", MODE(MaxWorkDim)},
    {"num_simd_work_items", MODE(NumSIMDWorkitems)},
    {"scheduler_target_fmax_mhz", MODE(SchedulerTargetFmaxMhz)},
    {"ip_interface", MODE(StreamingInterface), .words = {"streaming", "stall_free_return"}},
    {"ip_interface", MODE(RegisterMapInterface), .words = {"csr", "wait_for_done_write"}},
};

static LLVMMetadataRef describe(struct reader *reader, const struct attribute *attribute,
                                const struct spirv_decoration *found) {
  if (attribute->is_switch)
    return READER_NODE(reader, reader_metadata_i32(reader, 1));
  if (!attribute->words[0])
    return reader_metadata_words(reader, found->operands,
                                 attribute->second ? 1 : found->operand_count);
  LLVMMetadataRef words[] = {reader_metadata_string(reader, attribute->words[0]),
                             reader_metadata_string(reader, attribute->words[1])};
  return LLVMMDNodeInContext2(reader->context, words, found->operands[0] ? 2 : 1);
}

static void read_function(struct reader *reader, const struct spirv_function *source,
                          LLVMValueRef function) {
  for (const struct attribute *row = attributes; row < attributes + COUNT_OF(attributes); row++) {
    const struct spirv_decoration *found =
        row->kind == SPIRV_KIND_DECORATION
            ? spirv_decoration(reader->module, source->id, row->value)
            : spirv_execution_mode(reader->module, source->id, row->value);
    if (!found)
      continue;
    reader_attach(reader, function, row->metadata, describe(reader, row, found));
    if (row->second && found->operands[1])
      reader_attach(reader, function, row->second,
                    reader_metadata_words(reader, &found->operands[1], 1));
  }
}

static bool describes_mode(SpvExecutionMode mode) {
  for (size_t i = 0; i < COUNT_OF(attributes); i++)
    if (attributes[i].kind == SPIRV_KIND_EXECUTION_MODE && attributes[i].value == mode)
      return true;
  return false;
}

static void write_attribute(struct writer *writer, LLVMValueRef function, spirv_id id,
                            const struct attribute *row, struct ir_list list) {
  uint32_t words[4] = {row->value};
  const size_t count = spirv_enumerant(row->kind, row->value)->operand_count;
  for (size_t i = 0; i < count; i++)
    words[1 + i] = ir_list_integer(list, i, row->filler);
  if (row->second)
    words[2] = ir_list_integer(writer_kernel_list(writer, function, row->second), 0, 0);
  if (row->words[0])
    words[1] = strcmp(ir_list_string(writer->arena, list, 1), row->words[1]) == 0;
  const bool applies = row->words[0]
                           ? strcmp(ir_list_string(writer->arena, list, 0), row->words[0]) == 0
                           : !row->is_switch || ir_list_integer(list, 0, 1);
  if (applies)
    extension_add(writer, row->kind, id, words, 1 + count);
}

static int by_value(const void *left, const void *right) {
  return (int)(*(const struct attribute *const *)left)->value -
         (int)(*(const struct attribute *const *)right)->value;
}

static void write_attributes(struct writer *writer, LLVMValueRef function, spirv_id id,
                             enum spirv_kind kind) {
  const struct attribute *present[COUNT_OF(attributes)];
  size_t count = 0;
  for (const struct attribute *row = attributes; row < attributes + COUNT_OF(attributes); row++)
    if (row->kind == kind && ir_attachment(function, row->metadata))
      present[count++] = row;
  qsort(present, count, sizeof *present, by_value);
  for (size_t i = 0; i < count; i++)
    write_attribute(writer, function, id, present[i],
                    ir_node(writer->arena, ir_attachment(function, present[i]->metadata)));
}

static void write_function(struct writer *writer, LLVMValueRef function, spirv_id id,
                           const spirv_id *parameters) {
  (void)parameters;
  write_attributes(writer, function, id, SPIRV_KIND_DECORATION);
}

static void write_modes(struct writer *writer, LLVMValueRef kernel, spirv_id entry_point) {
  write_attributes(writer, kernel, entry_point, SPIRV_KIND_EXECUTION_MODE);
}

const struct extension extension_function_metadata = {
    .read_function = read_function,
    .describes_mode = describes_mode,
    .write_function = write_function,
    .write_modes = write_modes,
};
