// SPV_INTEL_fpga_loop_controls, which LLVM keeps as hints in a loop's llvm.loop metadata.
#include "translator/extensions/extensions.h"

#include <llvm-c/IRReader.h>
#include <stdlib.h>
#include <string.h>

#define PARALLEL_ACCESSES "llvm.loop.parallel_access_indices"
#define INDEX_GROUP "llvm.index.group"

// In the order of their bits, which is that of their operands.
static const struct control {
  uint32_t bit;
  const char *hint;      // that carries the operand, or NULL if there is none
  const char *bare_hint; // that stands for an operand of 0, or for the bit alone
} controls[] = {
    {SpvLoopControlInitiationIntervalINTELMask, "llvm.loop.ii.count"},
    {SpvLoopControlMaxConcurrencyINTELMask, "llvm.loop.max_concurrency.count"},
    {SpvLoopControlDependencyArrayINTELMask},
    {SpvLoopControlPipelineEnableINTELMask, "llvm.loop.intel.pipelining.enable"},
    {SpvLoopControlLoopCoalesceINTELMask, "llvm.loop.coalesce.count", "llvm.loop.coalesce.enable"},
    {SpvLoopControlMaxInterleavingINTELMask, "llvm.loop.max_interleaving.count"},
    {SpvLoopControlSpeculatedIterationsINTELMask, "llvm.loop.intel.speculated.iterations.count"},
    {SpvLoopControlNoFusionINTELMask, NULL, "llvm.loop.fusion.disable"},
    {SpvLoopControlLoopCountINTELMask},
    {SpvLoopControlMaxReinvocationDelayINTELMask, "llvm.loop.intel.max_reinvocation_delay.count"},
};

// Each is two words, and all ones where it is not known.
static const char *const trip_counts[] = {"llvm.loop.intel.loopcount_min",
                                          "llvm.loop.intel.loopcount_max",
                                          "llvm.loop.intel.loopcount_avg"};

static void read_trip_counts(struct reader *reader, struct loop_hints *hints) {
  for (size_t i = 0; i < COUNT_OF(trip_counts); i++) {
    const uint64_t low = reader_next_loop_operand(reader, hints);
    const uint64_t count = low | (uint64_t)reader_next_loop_operand(reader, hints) << 32;
    if (count != UINT64_MAX)
      VECTOR_PUSH(reader->arena, &hints->nodes,
                  READER_NODE(reader, reader_metadata_string(reader, trip_counts[i]),
                              LLVMValueAsMetadata(LLVMConstInt(reader->i64, count, false))));
  }
}

// A distinct node with no operands, which the C API can get only from the parser.
static LLVMMetadataRef new_index_group(struct reader *reader) {
  static const char source[] = "!group = !{!0}\n!0 = distinct !{}\n";
  LLVMModuleRef module = NULL;
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRange(source, strlen(source), "", true);
  if (LLVMParseIRInContext(reader->context, buffer, &module, NULL))
    reader_fail(reader, "LLVM cannot make an index group");
  LLVMValueRef group = NULL;
  LLVMGetNamedMetadataOperands(module, "group", &group);
  LLVMDisposeModule(module);
  return LLVMValueAsMetadata(group);
}

// An address in several loops has a list of their groups, outermost first.
static void join_group(struct reader *reader, LLVMValueRef address, LLVMMetadataRef group) {
  LLVMValueRef joined = LLVMGetMetadata(
      address, LLVMGetMDKindIDInContext(reader->context, INDEX_GROUP, strlen(INDEX_GROUP)));
  if (joined) {
    const unsigned listed = LLVMGetMDNodeNumOperands(joined);
    const unsigned count = listed ? listed : 1;
    LLVMValueRef *old = reader_list(reader, count);
    old[0] = joined;
    LLVMGetMDNodeOperands(joined, old);
    LLVMMetadataRef *groups = reader_metadata_list(reader, count + 1);
    for (unsigned i = 0; i < count; i++)
      groups[i] = LLVMValueAsMetadata(old[i]);
    groups[count] = group;
    group = LLVMMDNodeInContext2(reader->context, groups, count + 1);
  }
  reader_attach(reader, address, INDEX_GROUP, group);
}

struct loop_dependency {
  spirv_id array;
  uint32_t distance, position;
  LLVMMetadataRef group;
};

static int by_distance(const void *left, const void *right) {
  const struct loop_dependency *first = left;
  const struct loop_dependency *second = right;
  if (first->distance != second->distance)
    return first->distance < second->distance ? -1 : 1;
  return first->position < second->position ? -1 : 1;
}

// The array is named by its variable, or by the variable that holds its address.
static void mark_accesses(struct reader *reader, struct spirv_range body,
                          const struct map *groups) {
  SPIRV_FOR_EACH (instruction, reader->module, body) {
    if (!reader_is_access_chain(instruction.opcode))
      continue;
    struct spirv_instruction base =
        spirv_definition(reader->module, reader_chain_base(instruction));
    if (base.opcode == SpvOpBitcast && !map_get(groups, base.result))
      base = spirv_definition(reader->module, base.operands[0]);
    if (base.opcode == SpvOpLoad && !map_get(groups, base.result))
      base = spirv_definition(reader->module, base.operands[0]);
    if (base.opcode == SpvOpBitcast && !map_get(groups, base.result))
      base = spirv_definition(reader->module, base.operands[0]);
    LLVMMetadataRef group = (LLVMMetadataRef)(uintptr_t)map_get(groups, base.result);
    LLVMValueRef address = reader->values[instruction.result];
    if (group && LLVMIsAGetElementPtrInst(address))
      join_group(reader, address, group);
  }
}

// A member of a closure has a new address at each use, and all of them are one array.
static uint64_t *group_slot(struct reader *reader, struct bytes_map *groups, spirv_id array) {
  const struct spirv_instruction definition = spirv_definition(reader->module, array);
  if (reader_is_access_chain(definition.opcode))
    return bytes_map_slot(reader->arena, groups, definition.operands,
                          definition.operand_count * sizeof(uint32_t));
  return bytes_map_slot(reader->arena, groups, &array, sizeof array);
}

static void read_dependencies(struct reader *reader, struct loop_hints *hints) {
  const uint32_t count = reader_next_loop_operand(reader, hints);
  VECTOR(struct loop_dependency) arrays = {0};
  struct bytes_map by_place = {0};
  struct map by_id = {0};
  for (uint32_t i = 0; i < count; i++) {
    struct loop_dependency array = {.array = reader_next_loop_operand(reader, hints),
                                    .position = i};
    array.distance = reader_next_loop_operand(reader, hints);
    uint64_t *slot = group_slot(reader, &by_place, array.array);
    if (!*slot) {
      array.group = new_index_group(reader);
      *slot = (uintptr_t)array.group;
      VECTOR_PUSH(reader->arena, &arrays, array);
    }
    *map_slot(reader->arena, &by_id, array.array) = *slot;
  }
  if (!count)
    return;
  mark_accesses(reader, hints->body, &by_id);

  qsort(arrays.items, arrays.count, sizeof *arrays.items, by_distance);
  LLVMMetadataRef *parts = reader_metadata_list(reader, arrays.count + 2);
  parts[0] = reader_metadata_string(reader, PARALLEL_ACCESSES);
  for (size_t next = 0; next < arrays.count;) {
    const uint32_t distance = arrays.items[next].distance;
    size_t length = 1;
    while (next < arrays.count && arrays.items[next].distance == distance)
      parts[length++] = arrays.items[next++].group;
    if (distance)
      parts[length++] = reader_metadata_i32(reader, distance);
    VECTOR_PUSH(reader->arena, &hints->nodes, LLVMMDNodeInContext2(reader->context, parts, length));
  }
}

void extensions_read_loop_controls(struct reader *reader, struct loop_hints *hints) {
  for (const struct control *row = controls; row < controls + COUNT_OF(controls); row++) {
    if (!(hints->mask & row->bit))
      continue;
    const uint32_t number = row->hint ? reader_next_loop_operand(reader, hints) : 0;
    if (row->bit == SpvLoopControlDependencyArrayINTELMask)
      read_dependencies(reader, hints);
    else if (row->bit == SpvLoopControlLoopCountINTELMask)
      read_trip_counts(reader, hints);
    else if (row->bare_hint && !number)
      reader_add_loop_hint(reader, hints, row->bare_hint, NULL);
    else
      reader_add_loop_hint(reader, hints, row->hint, &number);
  }
}

static void add_operand(struct writer *writer, struct loop_controls *written, uint32_t bit,
                        uint32_t word) {
  written->mask |= bit;
  VECTOR_PUSH(writer->arena, &written->operands[__builtin_ctz(bit)], word);
}

static struct ir_list find_hint(struct writer *writer, struct ir_list hints, const char *name) {
  for (size_t i = 1; name && i < hints.count; i++) {
    const struct ir_list hint = ir_list_node(writer->arena, hints, i);
    if (strcmp(ir_list_string(writer->arena, hint, 0), name) == 0)
      return hint;
  }
  return (struct ir_list){0};
}

static void write_trip_counts(struct writer *writer, struct ir_list hints,
                              struct loop_controls *written) {
  uint64_t counts[COUNT_OF(trip_counts)];
  bool has_any = false;
  for (size_t i = 0; i < COUNT_OF(counts); i++) {
    counts[i] = ir_list_integer(find_hint(writer, hints, trip_counts[i]), 1, UINT64_MAX);
    has_any |= counts[i] != UINT64_MAX;
  }
  for (size_t i = 0; has_any && i < COUNT_OF(counts); i++) {
    add_operand(writer, written, SpvLoopControlLoopCountINTELMask, (uint32_t)counts[i]);
    add_operand(writer, written, SpvLoopControlLoopCountINTELMask, counts[i] >> 32);
  }
}

struct arrays {
  VECTOR(LLVMValueRef) pointers;
  struct map seen;
};

static void add_array(struct writer *writer, LLVMValueRef group, LLVMValueRef pointer) {
  uint64_t *slot = map_slot(writer->arena, &writer->index_groups, (uintptr_t)group);
  if (!*slot)
    *slot = (uintptr_t)ARENA_NEW(writer->arena, struct arrays);
  struct arrays *arrays = (struct arrays *)(uintptr_t)*slot;
  if ((*map_slot(writer->arena, &arrays->seen, (uintptr_t)pointer))++ == 0)
    VECTOR_PUSH(writer->arena, &arrays->pointers, pointer);
}

// Finds the arrays in each of a function's index groups.
static void index_function(struct writer *writer, LLVMValueRef function) {
  if (map_get(&writer->index_groups, (uintptr_t)function))
    return;
  writer->index_groups = (struct map){0};
  writer_remember(writer, &writer->index_groups, function, true);
  IR_BLOCKS (block, function) {
    IR_INSTRUCTIONS (address, block) {
      LLVMValueRef node = LLVMIsAGetElementPtrInst(address) && writer_label(writer, block)
                              ? ir_attachment(address, INDEX_GROUP)
                              : NULL;
      if (!node)
        continue;
      LLVMValueRef pointer = LLVMGetOperand(address, 0);
      if (LLVMIsALoadInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
      if (LLVMIsAConstantExpr(pointer))
        pointer = ir_strip_casts(pointer);
      if (LLVMIsAConstantExpr(pointer))
        continue;
      const struct ir_list groups = ir_node(writer->arena, node);
      for (size_t i = 0; i < (groups.count ? groups.count : 1); i++)
        add_array(writer, groups.count ? groups.items[i] : node, pointer);
    }
  }
}

static void write_dependencies(struct writer *writer, LLVMValueRef function, struct ir_list hints,
                               struct loop_controls *written) {
  const uint32_t bit = SpvLoopControlDependencyArrayINTELMask;
  for (size_t i = 1; i < hints.count; i++) {
    const struct ir_list hint = ir_list_node(writer->arena, hints, i);
    if (strcmp(ir_list_string(writer->arena, hint, 0), PARALLEL_ACCESSES) != 0)
      continue;
    index_function(writer, function);
    const uint32_t distance = ir_list_integer(hint, hint.count - 1, 0);
    for (size_t j = 1; j < hint.count; j++) {
      const struct arrays *arrays =
          (struct arrays *)(uintptr_t)map_get(&writer->index_groups, (uintptr_t)hint.items[j]);
      for (size_t k = 0; arrays && k < arrays->pointers.count; k++) {
        if (!(written->mask & bit))
          add_operand(writer, written, bit, 0);
        written->operands[SpvLoopControlDependencyArrayINTELShift].items[0]++;
        add_operand(writer, written, bit, 0);
        add_operand(writer, written, bit, distance);
        VECTOR_PUSH(writer->arena, &written->arrays, arrays->pointers.items[k]);
      }
    }
  }
}

void extensions_write_loop_controls(struct writer *writer, LLVMValueRef function,
                                    struct ir_list hints, struct loop_controls *written) {
  if (!extension_is_allowed(writer, "SPV_INTEL_fpga_loop_controls"))
    return;
  for (const struct control *row = controls; row < controls + COUNT_OF(controls); row++) {
    const struct ir_list hint = find_hint(writer, hints, row->hint);
    const bool is_bare = find_hint(writer, hints, row->bare_hint).count;
    if (hint.count || (is_bare && row->hint))
      add_operand(writer, written, row->bit, ir_list_integer(hint, 1, 0));
    else if (is_bare)
      written->mask |= row->bit;
  }
  write_trip_counts(writer, hints, written);
  write_dependencies(writer, function, hints, written);
}
