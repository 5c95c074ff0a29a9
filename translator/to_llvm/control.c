// Branches, phis and loop controls.
#include "translator/extensions/extensions.h"
#include "translator/to_llvm/calls.h"

#include <llvm-c/DebugInfo.h>

static LLVMBasicBlockRef block_of(struct reader *reader, spirv_id label) {
  if (label >= reader->module->bound || !reader->blocks[label])
    reader_fail(reader, "%%%u is not a block of this function", label);
  return reader->blocks[label];
}

static uint64_t edge_key(spirv_id from, spirv_id to) {
  return (uint64_t)from << 32 | to;
}

static void note_back_edge(struct reader *reader, LLVMValueRef branch, spirv_id target) {
  const uint64_t number = map_get(&reader->loops, target);
  if (!number)
    return;
  struct reader_loop *loop = &reader->body.loops.items[number - 1];
  loop->body.end = reader->at.end;
  VECTOR_PUSH(reader->arena, &loop->back_edges, branch);
}

static LLVMValueRef read_branch(struct reader *reader, int detail) {
  (void)detail;
  const spirv_id target = reader->at.operands[0];
  note_back_edge(reader, LLVMBuildBr(reader->builder, block_of(reader, target)), target);
  return NULL;
}

static LLVMValueRef read_conditional_branch(struct reader *reader, int detail) {
  (void)detail;
  const spirv_id *targets = &reader->at.operands[1];
  LLVMValueRef condition = reader_operand_as(reader, 0, reader->i1);
  LLVMValueRef branch = LLVMBuildCondBr(reader->builder, condition, block_of(reader, targets[0]),
                                        block_of(reader, targets[1]));
  enum { WEIGHTS = 3 };
  if (reader->at.operand_count == WEIGHTS + 2)
    reader_attach(reader, branch, "prof",
                  READER_NODE(reader, reader_metadata_string(reader, "branch_weights"),
                              reader_metadata_i32(reader, reader->at.operands[WEIGHTS]),
                              reader_metadata_i32(reader, reader->at.operands[WEIGHTS + 1])));
  note_back_edge(reader, branch, targets[0]);
  note_back_edge(reader, branch, targets[1]);
  if (targets[0] == targets[1])
    *map_slot(reader->arena, &reader->parallel_edges, edge_key(reader->body.label, targets[0])) = 2;
  return NULL;
}

// The default's label is the second operand, and each later label follows its case's value.
static LLVMValueRef read_switch(struct reader *reader, int detail) {
  (void)detail;
  const struct spirv_instruction at = reader->at;
  LLVMValueRef selector = reader_operand_of(reader, 0, SORT_INTEGER | SORT_SCALAR);
  const unsigned word_count = (type_scalar_bits(LLVMTypeOf(selector)) + 31) / 32;
  LLVMValueRef result = LLVMBuildSwitch(reader->builder, selector, block_of(reader, at.operands[1]),
                                        at.operand_count / 2);
  for (size_t target = 1; target < at.operand_count; target += word_count + 1) {
    const spirv_id label = at.operands[target];
    ++*map_slot(reader->arena, &reader->parallel_edges, edge_key(reader->body.label, label));
    LLVMBasicBlockRef block = block_of(reader, label);
    note_back_edge(reader, result, label);
    if (target > 1)
      LLVMAddCase(result,
                  reader_integer(reader, LLVMTypeOf(selector), &at.operands[target - word_count],
                                 word_count),
                  block);
  }
  return NULL;
}

static LLVMTypeRef return_type(struct reader *reader) {
  return LLVMGetReturnType(LLVMGlobalGetValueType(reader->body.function));
}

static LLVMValueRef read_return(struct reader *reader, int has_value) {
  if (has_value)
    return LLVMBuildRet(reader->builder, reader_operand_as(reader, 0, return_type(reader)));
  if (return_type(reader) != reader->void_type)
    reader_fail(reader, "the function must return a value");
  return LLVMBuildRetVoid(reader->builder);
}

static LLVMValueRef read_unreachable(struct reader *reader, int detail) {
  (void)detail;
  return LLVMBuildUnreachable(reader->builder);
}

static LLVMValueRef read_phi(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef phi = LLVMBuildPhi(reader->builder, reader_sized_type(reader, reader->at.type), "");
  const struct reader_phi pending = {reader->at.offset, reader->body.label, phi};
  VECTOR_PUSH(reader->arena, &reader->body.phis, pending);
  return phi;
}

static LLVMValueRef read_loop_controls(struct reader *reader, int detail) {
  (void)detail;
  const struct reader_loop loop = {.controls = reader->at.offset,
                                   .body.begin =
                                       spirv_definition(reader->module, reader->body.label).offset};
  VECTOR_PUSH(reader->arena, &reader->body.loops, loop);
  *map_slot(reader->arena, &reader->loops, reader->body.label) = reader->body.loops.count;
  return NULL;
}

static LLVMValueRef read_nothing(struct reader *reader, int detail) {
  (void)reader;
  (void)detail;
  return NULL;
}

// SPIR-V lists a predecessor once, and LLVM once for each edge from it.
static void fill_phi(struct reader *reader, LLVMValueRef phi, spirv_id label) {
  const struct spirv_instruction at = reader->at;
  for (size_t i = 0; i + 1 < at.operand_count; i += 2) {
    const spirv_id parent = at.operands[i + 1];
    LLVMBasicBlockRef block = block_of(reader, parent);
    uint64_t edges = map_get(&reader->parallel_edges, edge_key(parent, label));
    if (edges > 1) { // some producers list it for each edge too
      uint64_t *listed =
          map_slot(reader->arena, &reader->parallel_edges, edge_key(parent, at.result));
      if ((*listed)++)
        continue;
    }
    LLVMValueRef value = reader_value(reader, at.operands[i]);
    if (LLVMTypeOf(value) != LLVMTypeOf(phi)) {
      LLVMPositionBuilder(reader->builder, block, LLVMGetBasicBlockTerminator(block));
      value = reader_operand_as(reader, i, LLVMTypeOf(phi));
    }
    do
      LLVMAddIncoming(phi, &value, &block, 1);
    while (edges-- > 1);
  }
}

void reader_add_loop_hint(struct reader *reader, struct loop_hints *hints, const char *name,
                          const uint32_t *number) {
  LLVMMetadataRef parts[] = {reader_metadata_string(reader, name),
                             number ? reader_metadata_i32(reader, *number) : NULL};
  VECTOR_PUSH(reader->arena, &hints->nodes,
              LLVMMDNodeInContext2(reader->context, parts, number ? 2 : 1));
}

uint32_t reader_next_loop_operand(struct reader *reader, struct loop_hints *hints) {
  return reader_word(reader, hints->next_operand++);
}

static void add_core_hints(struct reader *reader, struct loop_hints *hints) {
  const uint32_t mask = hints->mask;
  if (mask & SpvLoopControlDontUnrollMask)
    reader_add_loop_hint(reader, hints, "llvm.loop.unroll.disable", NULL);
  else if (mask & SpvLoopControlUnrollMask && !(mask & SpvLoopControlPartialCountMask))
    reader_add_loop_hint(reader, hints, "llvm.loop.unroll.enable", NULL);
  if (mask & SpvLoopControlDependencyInfiniteMask)
    reader_add_loop_hint(reader, hints, "llvm.loop.ivdep.enable", NULL);
  for (uint32_t bit = SpvLoopControlDependencyLengthMask; bit <= SpvLoopControlPartialCountMask;
       bit <<= 1) {
    if (!(mask & bit))
      continue;
    // LLVM has no hints for the trip counts that lie between these two.
    const uint32_t number = reader_next_loop_operand(reader, hints);
    if (bit == SpvLoopControlDependencyLengthMask)
      reader_add_loop_hint(reader, hints, "llvm.loop.ivdep.safelen", &number);
    else if (bit == SpvLoopControlPartialCountMask && number == 1 &&
             mask & SpvLoopControlUnrollMask)
      reader_add_loop_hint(reader, hints, "llvm.loop.unroll.full", NULL);
    else if (bit == SpvLoopControlPartialCountMask && !(mask & SpvLoopControlDontUnrollMask))
      reader_add_loop_hint(reader, hints, "llvm.loop.unroll.count", &number);
  }
}

LLVMMetadataRef reader_distinct_node(struct reader *reader, LLVMMetadataRef *operands,
                                     size_t count) {
  LLVMMetadataRef self = operands[0] = LLVMTemporaryMDNode(reader->context, NULL, 0);
  LLVMMetadataRef node = LLVMMDNodeInContext2(reader->context, operands, count);
  LLVMMetadataReplaceAllUsesWith(self, node);
  return node;
}

// SPIR-V keeps a loop's controls in its header, and LLVM on the branches back to it.
static void mark_loop(struct reader *reader, const struct reader_loop *loop) {
  reader->at = spirv_at(reader->module, loop->controls);
  struct loop_hints hints = {.next_operand = reader->at.opcode == SpvOpLoopMerge ? 2 : 0,
                             .body = loop->body};
  hints.mask = reader_next_loop_operand(reader, &hints);
  VECTOR_PUSH(reader->arena, &hints.nodes, NULL);
  add_core_hints(reader, &hints);
  extensions_read_loop_controls(reader, &hints);
  LLVMMetadataRef node = reader_distinct_node(reader, hints.nodes.items, hints.nodes.count);
  VECTOR_FOR_EACH (branch, &loop->back_edges)
    reader_attach(reader, *branch, "llvm.loop", node);
}

void reader_finish_control(struct reader *reader) {
  VECTOR_FOR_EACH (phi, &reader->body.phis) {
    reader->at = spirv_at(reader->module, phi->offset);
    fill_phi(reader, phi->value, phi->label);
  }
  VECTOR_FOR_EACH (loop, &reader->body.loops)
    mark_loop(reader, loop);
}

const struct reader_rule reader_control_rules[] = {
    {SpvOpBranch, read_branch},
    {SpvOpBranchConditional, read_conditional_branch},
    {SpvOpSwitch, read_switch},
    {SpvOpReturn, read_return, false},
    {SpvOpReturnValue, read_return, true},
    {SpvOpUnreachable, read_unreachable},
    {SpvOpPhi, read_phi},
    {SpvOpLoopMerge, read_loop_controls},
    {SpvOpLoopControlINTEL, read_loop_controls},
    {SpvOpSelectionMerge, read_nothing},
    {SpvOpNop, read_nothing},
    {SpvOpCompositeConstructContinuedINTEL, read_nothing},
    {SpvOpLine, read_nothing},
    {SpvOpNoLine, read_nothing},
    {0},
};
