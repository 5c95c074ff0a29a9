// The memory that a call of an intrinsic touches, so that it can be checked like a load or a store.
#include "oracle/native/compile/compile.h"

#include <string.h>

enum span_layout { LANES_IN_A_ROW, LANES_SCATTERED, ACTIVE_LANES_IN_A_ROW };

static const struct masked_intrinsic {
  const char *prefix;
  enum span_layout layout;
  bool writes;
} masked_intrinsics[] = {
    {"llvm.masked.load.", LANES_IN_A_ROW, false},
    {"llvm.masked.store.", LANES_IN_A_ROW, true},
    {"llvm.masked.gather.", LANES_SCATTERED, false},
    {"llvm.masked.scatter.", LANES_SCATTERED, true},
    {"llvm.masked.expandload.", ACTIVE_LANES_IN_A_ROW, false},
    {"llvm.masked.compressstore.", ACTIVE_LANES_IN_A_ROW, true},
};

static uint64_t promised_alignment(LLVMValueRef call, unsigned argument) {
  LLVMAttributeRef attribute = attribute_at(call, argument + 1, "align");
  return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

static void add_whole(struct compiler *compiler, struct spans *spans, LLVMValueRef call,
                      unsigned argument, LLVMValueRef size, bool writes) {
  LLVMValueRef pointer = LLVMGetOperand(call, argument);
  VECTOR_PUSH(compiler->arena, &spans->list,
              (struct memory_span){pointer_root(pointer), pointer, size,
                                   promised_alignment(call, argument), writes});
}

// The arguments are: the values if it writes, the address, in older versions of LLVM an alignment,
// the mask, and the values of inactive lanes if it reads.
static void add_lanes(struct compiler *compiler, struct spans *spans, LLVMValueRef call,
                      const struct masked_intrinsic *intrinsic) {
  LLVMBuilderRef builder = compiler->builder;
  const unsigned pointer_index = intrinsic->writes ? 1 : 0;
  const unsigned mask_index = LLVMGetNumArgOperands(call) - (intrinsic->writes ? 1 : 2);
  LLVMValueRef pointer = LLVMGetOperand(call, pointer_index);
  LLVMTypeRef type = LLVMTypeOf(intrinsic->writes ? LLVMGetOperand(call, 0) : call);
  const uint64_t alignment = mask_index > pointer_index + 1
                                 ? LLVMConstIntGetZExtValue(LLVMGetOperand(call, mask_index - 1))
                                 : promised_alignment(call, pointer_index);
  LLVMValueRef stride =
      build_number(compiler, LLVMStoreSizeOfType(compiler->layout, lane_type(type)));
  LLVMValueRef offset = build_number(compiler, 0);
  for (unsigned lane = 0; lane < lane_count(type); lane++) {
    LLVMValueRef is_active = build_lane(compiler, LLVMGetOperand(call, mask_index), lane);
    LLVMValueRef size = LLVMBuildSelect(builder, is_active, stride, build_number(compiler, 0), "");
    LLVMValueRef start = build_cast(compiler, build_lane(compiler, pointer, lane), compiler->i64);
    const bool is_aligned = alignment && (lane == 0 || intrinsic->layout == LANES_SCATTERED);
    VECTOR_PUSH(compiler->arena, &spans->list,
                (struct memory_span){build_lane(compiler, pointer_root(pointer), lane),
                                     LLVMBuildAdd(builder, start, offset, ""), size,
                                     is_aligned ? alignment : 1, intrinsic->writes,
                                     lane_type(type)});
    if (intrinsic->layout != LANES_SCATTERED)
      offset =
          LLVMBuildAdd(builder, offset, intrinsic->layout == LANES_IN_A_ROW ? stride : size, "");
  }
}

// A count so large that the size would wrap is cut to one that still fits no object.
static LLVMValueRef pattern_size(struct compiler *compiler, LLVMValueRef call) {
  const uint64_t size = LLVMABISizeOfType(compiler->layout, LLVMTypeOf(LLVMGetOperand(call, 1)));
  LLVMValueRef counts[] = {build_cast(compiler, LLVMGetOperand(call, 2), compiler->i64),
                           build_number(compiler, UINT64_MAX / (size + 1))};
  return LLVMBuildMul(compiler->builder, build_intrinsic(compiler, "llvm.umin", counts, 2),
                      build_number(compiler, size), "");
}

struct spans build_intrinsic_spans(struct compiler *compiler, LLVMValueRef call) {
  const char *name = value_name(called_function(call));
  struct spans spans = {0};
  if (has_prefix(name, "llvm.experimental.memset.pattern.")) {
    add_whole(compiler, &spans, call, 0, pattern_size(compiler, call), true);
  } else if (has_prefix(name, "llvm.memset.")) {
    add_whole(compiler, &spans, call, 0, LLVMGetOperand(call, 2), true);
  } else if (has_prefix(name, "llvm.memcpy.") || has_prefix(name, "llvm.memmove.")) {
    add_whole(compiler, &spans, call, 1, LLVMGetOperand(call, 2), false);
    add_whole(compiler, &spans, call, 0, LLVMGetOperand(call, 2), true);
  }
  for (size_t i = 0; i < COUNT_OF(masked_intrinsics); i++)
    if (has_prefix(name, masked_intrinsics[i].prefix))
      add_lanes(compiler, &spans, call, &masked_intrinsics[i]);
  return spans;
}
