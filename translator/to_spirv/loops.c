// Loop hints. LLVM keeps them on the branch back, and SPIR-V in the loop's header, where
// OpLoopMerge must also name a block that follows the loop.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/flow.h"

#include <string.h>

struct natural_loop {
  struct loop_controls controls;
  LLVMBasicBlockRef latch;
  spirv_id merge;         // 0 for OpLoopControlINTEL
  size_t arrays_position; // in the code, of the count of DependencyArrayINTEL
};

struct loops {
  struct map by_header;
  struct map merges;
  VECTOR(spirv_id) added_merges; // blocks that nothing reaches, for loops with no exit to name
  // The blocks of the loop that is being looked at, which are those mapped to its header.
  VECTOR(LLVMBasicBlockRef) members;
  struct map headers;
};

static void add_control(struct writer *writer, struct loop_controls *controls, unsigned bit,
                        uint64_t operand) {
  if (!(controls->mask >> bit & 1))
    VECTOR_PUSH(writer->arena, &controls->operands[bit], (uint32_t)operand);
  controls->mask |= 1U << bit;
}

static void read_hint(struct writer *writer, struct ir_list hint, struct loop_controls *controls) {
  const char *name = ir_list_string(writer->arena, hint, 0);
  const uint64_t value = ir_list_integer(hint, 1, 0);
  const bool counts = strcmp(name, "llvm.loop.unroll.count") == 0;
  const bool is_full = strcmp(name, "llvm.loop.unroll.full") == 0;
  const bool has_1_1 = spirv_allows_version(writer->builder, SPIRV_VERSION(1, 1));
  if (strcmp(name, "llvm.loop.unroll.disable") == 0 || (counts && value == 1))
    controls->mask |= SpvLoopControlDontUnrollMask;
  else if (is_full || strcmp(name, "llvm.loop.unroll.enable") == 0)
    controls->mask |= SpvLoopControlUnrollMask;
  // llvm-spirv tells a full unrolling by Unroll with a count of 1.
  if ((is_full || (counts && value > 1)) &&
      spirv_allows_version(writer->builder, SPIRV_VERSION(1, 4)))
    add_control(writer, controls, SpvLoopControlPartialCountShift, is_full ? 1 : value);
  else if (has_1_1 && strcmp(name, "llvm.loop.ivdep.enable") == 0)
    controls->mask |= SpvLoopControlDependencyInfiniteMask;
  else if (has_1_1 && strcmp(name, "llvm.loop.ivdep.safelen") == 0)
    add_control(writer, controls, SpvLoopControlDependencyLengthShift, value);
}

static void read_controls(struct writer *writer, LLVMValueRef node,
                          struct loop_controls *controls) {
  const struct ir_list hints = ir_node(writer->arena, node);
  for (size_t i = 1; i < hints.count; i++)
    read_hint(writer, ir_list_node(writer->arena, hints, i), controls);
  extensions_write_loop_controls(writer, writer->current->function, hints, controls);
  if (controls->mask & SpvLoopControlDontUnrollMask)
    controls->mask &= ~(uint32_t)(SpvLoopControlUnrollMask | SpvLoopControlPartialCountMask);
}

// The innermost of the latch's successors that dominate it: labels count up in the order written.
// NULL if there is none, as where unrolling has left a hint on what is no longer a loop.
static LLVMBasicBlockRef header_of(struct writer *writer, const struct flow *dominators,
                                   LLVMBasicBlockRef latch) {
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch);
  LLVMBasicBlockRef header = NULL;
  for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
    LLVMBasicBlockRef target = LLVMGetSuccessor(branch, i);
    if (flow_dominates(dominators, target, latch) &&
        (!header || writer_label(writer, target) > writer_label(writer, header)))
      header = target;
  }
  return header;
}

static bool is_inside(const struct loops *loops, LLVMBasicBlockRef block,
                      LLVMBasicBlockRef header) {
  return map_get(&loops->headers, (uintptr_t)block) == (uintptr_t)header;
}

static void add_member(struct writer *writer, struct loops *loops, LLVMBasicBlockRef block,
                       LLVMBasicBlockRef header) {
  if (is_inside(loops, block, header) || !writer_label(writer, block))
    return;
  writer_remember(writer, &loops->headers, block, (uintptr_t)header);
  VECTOR_PUSH(writer->arena, &loops->members, block);
}

// The loop is what reaches the latch without passing the header.
static void find_members(struct writer *writer, struct loops *loops, LLVMBasicBlockRef header,
                         LLVMBasicBlockRef latch) {
  loops->members.count = 0;
  add_member(writer, loops, latch, header);
  add_member(writer, loops, header, header);
  for (size_t i = 0; i < loops->members.count; i++) {
    if (loops->members.items[i] == header)
      continue;
    IR_USES (use, LLVMBasicBlockAsValue(loops->members.items[i])) {
      if (LLVMIsAInstruction(LLVMGetUser(use)))
        add_member(writer, loops, LLVMGetInstructionParent(LLVMGetUser(use)), header);
    }
  }
}

// An exit that no other loop has taken. That of the loop's own test comes first.
static LLVMBasicBlockRef find_merge(struct writer *writer, struct loops *loops,
                                    LLVMBasicBlockRef header, LLVMBasicBlockRef latch) {
  find_members(writer, loops, header, latch);
  VECTOR_FOR_EACH (member, &loops->members) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(*member);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
      LLVMBasicBlockRef target = LLVMGetSuccessor(terminator, i);
      if (!is_inside(loops, target, header) && !map_get(&loops->merges, (uintptr_t)target))
        return target;
    }
  }
  return NULL;
}

// As for, while and do loops do. Any other has no natural merge block.
static bool tests_at_an_end(LLVMBasicBlockRef header, LLVMBasicBlockRef latch) {
  return LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(header)) > 1 ||
         LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(latch)) > 1;
}

static spirv_id choose_merge(struct writer *writer, struct loops *loops, LLVMBasicBlockRef header,
                             LLVMBasicBlockRef latch) {
  const bool needs_one =
      !spirv_allows_extension(writer->builder, "SPV_INTEL_unstructured_loop_controls");
  LLVMBasicBlockRef exit =
      needs_one || tests_at_an_end(header, latch) ? find_merge(writer, loops, header, latch) : NULL;
  if (exit) {
    writer_remember(writer, &loops->merges, exit, true);
    return writer_label(writer, exit);
  }
  if (!needs_one)
    return 0;
  const spirv_id added = spirv_new_id(writer->builder);
  VECTOR_PUSH(writer->arena, &loops->added_merges, added);
  return added;
}

bool writer_heads_loop(const struct loops *loops, LLVMBasicBlockRef block) {
  return loops && map_get(&loops->by_header, (uintptr_t)block);
}

struct loops *writer_find_loops(struct writer *writer, LLVMValueRef function) {
  struct loops *loops = NULL;
  struct flow dominators = {0};
  IR_BLOCKS (latch, function) {
    LLVMValueRef node = ir_attachment(LLVMGetBasicBlockTerminator(latch), "llvm.loop");
    if (!node || !writer_label(writer, latch))
      continue;
    struct natural_loop loop = {.latch = latch};
    writer->place = LLVMGetBasicBlockTerminator(latch);
    read_controls(writer, node, &loop.controls);
    if (!loop.controls.mask)
      continue;
    if (!loops) {
      loops = ARENA_NEW(writer->arena, struct loops);
      dominators = flow_dominators(writer->arena, function);
    }
    LLVMBasicBlockRef header = header_of(writer, &dominators, latch);
    if (!header || writer_heads_loop(loops, header))
      continue;
    loop.merge = choose_merge(writer, loops, header, latch);
    writer_remember(writer, &loops->by_header, header,
                    (uintptr_t)arena_copy(writer->arena, &loop, sizeof loop));
  }
  return loops;
}

void writer_write_loop(struct writer *writer, const struct loops *loops, LLVMBasicBlockRef block) {
  if (!writer_heads_loop(loops, block))
    return;
  struct natural_loop *loop = (void *)(uintptr_t)map_get(&loops->by_header, (uintptr_t)block);
  struct spirv_builder *builder = writer->builder;
  const size_t mark = spirv_mark(builder);
  if (loop->merge)
    spirv_push_words(builder, SPIRV_WORDS(loop->merge, writer_label(writer, loop->latch)));
  spirv_push(builder, loop->controls.mask);
  for (unsigned bit = 0; bit < COUNT_OF(loop->controls.operands); bit++) {
    if (!(loop->controls.mask >> bit & 1))
      continue;
    if (bit == SpvLoopControlDependencyArrayINTELShift)
      loop->arrays_position = spirv_code_size(builder) + 1 + spirv_mark(builder) - mark;
    spirv_push_words(builder, loop->controls.operands[bit].items,
                     loop->controls.operands[bit].count);
    // OpLoopControlINTEL's mask is a plain literal, so the builder cannot see what it needs.
    const struct spirv_entry *control = spirv_enumerant(SPIRV_KIND_LOOP_CONTROL, 1U << bit);
    if (control && control->capability_count)
      spirv_require_capability(builder, control->capabilities[0]);
  }
  spirv_emit_pushed(builder, loop->merge ? SpvOpLoopMerge : SpvOpLoopControlINTEL, 0, mark);
}

void writer_complete_loops(struct writer *writer, const struct loops *loops) {
  if (!loops)
    return;
  VECTOR_FOR_EACH (merge, &loops->added_merges) {
    spirv_put(writer->builder, SpvOpLabel, 0, *merge, SPIRV_NO_WORDS);
    spirv_emit(writer->builder, SpvOpUnreachable, 0, SPIRV_NO_WORDS);
  }
  for (size_t i = 0; i < loops->by_header.capacity; i++) {
    const struct natural_loop *loop = (void *)(uintptr_t)loops->by_header.entries[i].value;
    for (size_t j = 0; loop && loop->arrays_position && j < loop->controls.arrays.count; j++)
      spirv_patch_code(writer->builder, loop->arrays_position + 1 + 2 * j,
                       writer_value(writer, loop->controls.arrays.items[j]));
  }
}
