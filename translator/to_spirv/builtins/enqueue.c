// Device-side enqueue, as clang lowers it: a block is its kernel and a pointer to its literal.
#include "translator/to_spirv/callee.h"
#include "translator/to_spirv/pointers.h"

#include <string.h>

spirv_id call_write_ndrange(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const uint32_t dimensions = call->callee->builtin->variant;
  const spirv_id size = writer_size_type(writer);
  const spirv_id type = dimensions == 1 ? size : writer_array_type(writer, size, dimensions);
  // OpenCL C's order is [offset,] global size[, local size].
  const bool has_offset = call->count > 2;
  const unsigned arguments[] = {has_offset, 1U + has_offset, has_offset ? 0 : call->count};
  uint32_t operands[COUNT_OF(arguments)];
  for (size_t i = 0; i < COUNT_OF(arguments); i++) {
    if (i && arguments[i] >= call->count)
      operands[i] = dimensions == 1 ? writer_splat(writer, type, 0) : writer_null(writer, type);
    else if (dimensions == 1)
      operands[i] = call_value(call, arguments[i]);
    else
      operands[i] =
          writer_emit_1(writer, SpvOpLoad, type,
                        writer_pointer_to(writer, call_argument(call, arguments[i]), type));
  }
  return writer_emit(writer, SpvOpBuildNDRange, call_type(call), operands, COUNT_OF(operands));
}

// Unoptimised code keeps a block's address in a variable that is set once.
static LLVMValueRef literal_of(LLVMValueRef pointer) {
  pointer = ir_strip_casts(pointer);
  LLVMValueRef holder =
      LLVMIsALoadInst(pointer) ? ir_strip_casts(LLVMGetOperand(pointer, 0)) : NULL;
  if (holder && LLVMIsAGlobalVariable(holder) && LLVMGetInitializer(holder))
    return ir_strip_casts(LLVMGetInitializer(holder));
  if (holder)
    IR_USES (use, holder) {
      if (LLVMIsAStoreInst(LLVMGetUser(use)))
        return ir_strip_casts(LLVMGetOperand(LLVMGetUser(use), 0));
    }
  return pointer;
}

static void push_block(const struct llvm_call *call, unsigned index) {
  struct writer *writer = call->writer;
  LLVMValueRef kernel = LLVMIsAFunction(ir_strip_casts(call_argument(call, index)));
  LLVMValueRef literal = literal_of(call_argument(call, index + 1));
  LLVMTypeRef type = LLVMIsAAllocaInst(literal)       ? LLVMGetAllocatedType(literal)
                     : LLVMIsAGlobalVariable(literal) ? LLVMGlobalGetValueType(literal)
                                                      : NULL;
  if (!kernel || !type)
    writer_refuse(writer, "InvalidFunctionCall: the block that %s is given cannot be traced",
                  call->callee->name);
  const uint32_t alignment = LLVMGetAlignment(literal)
                                 ? LLVMGetAlignment(literal)
                                 : LLVMABIAlignmentOfType(writer->target.layout, type);
  const uint32_t size = (uint32_t)LLVMABISizeOfType(writer->target.layout, type);
  spirv_push(writer->builder, writer_use_function(writer, kernel));
  spirv_push(writer->builder, writer_pointer_to(writer, call_argument(call, index + 1),
                                                spirv_type_int(writer->builder, 8)));
  spirv_push(writer->builder, spirv_constant_u32(writer->builder, size));
  spirv_push(writer->builder, spirv_constant_u32(writer->builder, alignment));
}

static void push_events(const struct llvm_call *call, bool has_events) {
  struct writer *writer = call->writer;
  if (has_events) {
    spirv_push(writer->builder, call_value(call, 3));
    spirv_push(writer->builder, call_handle_pointer(call, 4, SpvOpTypeDeviceEvent));
    spirv_push(writer->builder, call_handle_pointer(call, 5, SpvOpTypeDeviceEvent));
    return;
  }
  const spirv_id event = writer_handle_type(writer, &(struct handle_type){SpvOpTypeDeviceEvent});
  const spirv_id none = writer_null(writer, writer_pointer_type(writer, SPACE_GENERIC, event));
  spirv_push_words(writer->builder,
                   SPIRV_WORDS(spirv_constant_u32(writer->builder, 0), none, none));
}

// The sizes of the block's local arguments come as a count and an array.
static void push_local_sizes(const struct llvm_call *call, unsigned index) {
  struct writer *writer = call->writer;
  const spirv_id sizes =
      writer_typed_pointer_to(writer, call_argument(call, index + 1), writer_size_type(writer));
  for (uint32_t i = 0; i < call_literal(call, index) && i <= UINT16_MAX; i++)
    spirv_push(writer->builder,
               writer_emit_2(writer, SpvOpPtrAccessChain, writer_type_of(writer, sizes), sizes,
                             spirv_constant_u32(writer->builder, i)));
}

spirv_id call_write_enqueue(const struct llvm_call *call) {
  struct spirv_builder *builder = call->writer->builder;
  const SpvOp opcode = call->callee->code;
  const size_t mark = spirv_mark(builder);
  if (opcode == SpvOpEnqueueKernel) {
    const bool has_events = strstr(call->callee->name, "events");
    const unsigned block = has_events ? 6 : 3;
    spirv_push(builder, call_handle(call, 0, SpvOpTypeQueue));
    spirv_push(builder, call_value(call, 1));
    spirv_push(builder, call_value(call, 2));
    push_events(call, has_events);
    push_block(call, block);
    if (strstr(call->callee->name, "varargs"))
      push_local_sizes(call, block + 2);
  } else {
    const bool has_range = call->count > 2;
    if (has_range)
      spirv_push(builder, call_value(call, 0));
    push_block(call, has_range);
  }
  return spirv_emit_pushed(builder, opcode, call_type(call), mark);
}
