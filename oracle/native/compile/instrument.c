// Makes the code tell the engine of each access, allocation, loop iteration, atomic and fence, and
// mark each block that it enters.
#include "oracle/native/compile/compile.h"

#include <string.h>

#define SITE_SYMBOL "engine.site"
#define COVERAGE_SYMBOL "engine.coverage"

enum { PRIVATE_OVERHEAD = 256 }; // of one variable: its alignment, and the gap after it

struct instrumenter {
  struct compiler *compiler;
  LLVMValueRef function;
  struct function_notes *notes; // NULL in the library
  LLVMValueRef frame;           // where the function's private memory starts, once it has any
  VECTOR(LLVMValueRef) instructions;
};

static LLVMValueRef site_of(struct instrumenter *self, LLVMValueRef instruction) {
  return build_number(self->compiler, self->notes ? site_add(self->compiler, instruction) : 0);
}

static void announce_site(struct instrumenter *self, LLVMValueRef instruction) {
  struct compiler *compiler = self->compiler;
  if (self->notes)
    LLVMBuildStore(compiler->builder,
                   LLVMConstInt(compiler->i32, site_add(compiler, instruction), false),
                   shared_variable(compiler, SITE_SYMBOL));
}

LLVMValueRef pointer_root(LLVMValueRef pointer) {
  for (;;) {
    const LLVMOpcode opcode = LLVMIsAInstruction(pointer)    ? LLVMGetInstructionOpcode(pointer)
                              : LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer)
                                                             : LLVMRet;
    if (opcode != LLVMGetElementPtr && opcode != LLVMAddrSpaceCast && opcode != LLVMBitCast)
      return pointer;
    pointer = LLVMGetOperand(pointer, 0);
  }
}

static void check_span(struct instrumenter *self, LLVMValueRef instruction,
                       struct memory_span span) {
  struct compiler *compiler = self->compiler;
  LLVMValueRef site = site_of(self, instruction);
  const uint64_t form =
      span.alignment * ACCESS_FORM_ALIGNMENT + (span.writes ? ACCESS_FORM_WRITES : 0);
  BUILD_ENGINE_CALL(compiler, access, span.root, span.address, span.size,
                    build_number(compiler, form), site);
}

static enum native_order order_of(LLVMAtomicOrdering ordering) {
  switch (ordering) {
  case LLVMAtomicOrderingAcquire: return NATIVE_ACQUIRE;
  case LLVMAtomicOrderingRelease: return NATIVE_RELEASE;
  case LLVMAtomicOrderingAcquireRelease: return NATIVE_ACQUIRE_RELEASE;
  case LLVMAtomicOrderingSequentiallyConsistent: return NATIVE_SEQUENTIAL;
  default: return NATIVE_RELAXED;
  }
}

static void note_atomic(struct instrumenter *self, LLVMValueRef instruction, LLVMValueRef pointer,
                        LLVMTypeRef type, unsigned kind) {
  struct compiler *compiler = self->compiler;
  LLVMBuilderRef builder = compiler->builder;
  const uint64_t size = LLVMStoreSizeOfType(compiler->layout, type);
  announce_site(self, instruction);
  LLVMValueRef before = LLVMBuildLoad2(builder, type, pointer, "");
  build_after(compiler, instruction);
  LLVMValueRef what = build_number(compiler, kind + size), order;
  if (LLVMIsAAtomicCmpXchgInst(instruction)) {
    LLVMValueRef swapped = LLVMBuildExtractValue(builder, instruction, 1, "");
    what = LLVMBuildSelect(builder, swapped, what,
                           build_number(compiler, NATIVE_ATOMIC_LOAD + size), "");
    order = LLVMBuildSelect(
        builder, swapped,
        build_number(compiler, order_of(LLVMGetCmpXchgSuccessOrdering(instruction))),
        build_number(compiler, order_of(LLVMGetCmpXchgFailureOrdering(instruction))), "");
  } else {
    order = build_number(compiler, order_of(LLVMGetOrdering(instruction)));
  }
  BUILD_ENGINE_CALL(compiler, atomic, what, pointer, order,
                    build_number(compiler, instruction_scope(compiler, instruction)), before);
}

// Tells the engine of each run of floats in a value that has been stored at `offset` from
// `pointer`.
static void note_reals(struct compiler *compiler, LLVMValueRef pointer, uint64_t offset,
                       LLVMTypeRef type) {
  const LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (!type_holds(type, is_real))
    return;
  if (kind == LLVMStructTypeKind) {
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
      note_reals(compiler, pointer, offset + LLVMOffsetOfElement(compiler->layout, type, i),
                 LLVMStructGetTypeAtIndex(type, i));
    return;
  }
  LLVMTypeRef element = is_real(type) ? type : LLVMGetElementType(type);
  const uint64_t stride = LLVMABISizeOfType(compiler->layout, element);
  const uint64_t count = LLVMStoreSizeOfType(compiler->layout, type) / stride;
  if (is_real(element)) {
    LLVMValueRef address =
        LLVMBuildAdd(compiler->builder, build_cast(compiler, pointer, compiler->i64),
                     build_number(compiler, offset), "");
    BUILD_ENGINE_CALL(compiler, stored_reals, address, build_number(compiler, stride),
                      build_number(compiler, count));
    return;
  }
  for (uint64_t i = 0; i < count; i++)
    note_reals(compiler, pointer, offset + i * stride, element);
}

static void instrument_access(struct instrumenter *self, LLVMValueRef instruction,
                              LLVMOpcode opcode) {
  const bool loads = opcode == LLVMLoad, stores = opcode == LLVMStore;
  LLVMValueRef pointer = LLVMGetOperand(instruction, stores ? 1 : 0);
  LLVMTypeRef type = LLVMTypeOf(loads ? instruction : LLVMGetOperand(instruction, stores ? 0 : 1));
  const uint64_t size = LLVMStoreSizeOfType(self->compiler->layout, type);
  check_span(self, instruction,
             (struct memory_span){pointer_root(pointer), pointer,
                                  build_number(self->compiler, size), LLVMGetAlignment(instruction),
                                  !loads});
  if (!loads && !stores)
    note_atomic(self, instruction, pointer, type, NATIVE_ATOMIC_UPDATE);
  else if (LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
    note_atomic(self, instruction, pointer, type, loads ? NATIVE_ATOMIC_LOAD : NATIVE_ATOMIC_STORE);
  if (!loads && !(stores && LLVMIsNull(LLVMGetOperand(instruction, 0)))) {
    build_after(self->compiler, instruction);
    note_reals(self->compiler, pointer, 0, type);
  }
}

// Older versions of the C API cannot read the order of a fence.
static enum native_order fence_order(LLVMValueRef fence) {
  char *text = LLVMPrintValueToString(fence);
  const enum native_order order = strstr(text, " acquire")   ? NATIVE_ACQUIRE
                                  : strstr(text, " release") ? NATIVE_RELEASE
                                  : strstr(text, " acq_rel") ? NATIVE_ACQUIRE_RELEASE
                                                             : NATIVE_SEQUENTIAL;
  LLVMDisposeMessage(text);
  return order;
}

// It names no memory, and neither need its translation.
static void instrument_fence(struct instrumenter *self, LLVMValueRef fence) {
  struct compiler *compiler = self->compiler;
  announce_site(self, fence);
  BUILD_ENGINE_CALL(compiler, fence, build_number(compiler, 0),
                    build_number(compiler, fence_order(fence)),
                    build_number(compiler, instruction_scope(compiler, fence)));
}

static LLVMValueRef build_mark(struct compiler *compiler) {
  LLVMValueRef zero = build_number(compiler, 0);
  return BUILD_ENGINE_CALL(compiler, allocate, zero, build_number(compiler, 1), zero);
}

static void instrument_alloca(struct instrumenter *self, LLVMValueRef alloca) {
  struct compiler *compiler = self->compiler;
  LLVMValueRef size = LLVMBuildMul(
      compiler->builder, build_cast(compiler, LLVMGetOperand(alloca, 0), compiler->i64),
      build_number(compiler, LLVMABISizeOfType(compiler->layout, LLVMGetAllocatedType(alloca))),
      "");
  if (self->notes && LLVMIsAConstantInt(size))
    self->notes->private_bytes += LLVMConstIntGetZExtValue(size) + PRIVATE_OVERHEAD;
  LLVMValueRef site = site_of(self, alloca);
  replace_instruction(compiler, alloca,
                      BUILD_ENGINE_CALL(compiler, allocate, size,
                                        build_number(compiler, LLVMGetAlignment(alloca)), site));
}

static void lower_printf(struct instrumenter *self, LLVMValueRef call) {
  struct compiler *compiler = self->compiler;
  for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    LLVMTypeRef type = lane_type(LLVMTypeOf(argument));
    if (!is_integer(type) && !is_real(type) && !is_pointer(type))
      continue; // the format then lacks an argument, and the call fails
    const uint64_t form = LLVMABISizeOfType(compiler->layout, type) * PRINT_FORM_SIZE +
                          (is_pointer(type) ? PRINT_FORM_POINTER : 0) +
                          (is_real(type) ? PRINT_FORM_REAL : 0);
    for (unsigned lane = 0; lane == 0 || lane < lane_count(LLVMTypeOf(argument)); lane++) {
      LLVMValueRef bits = build_lane(compiler, argument, lane);
      BUILD_ENGINE_CALL(compiler, print_argument, build_number(compiler, form),
                        build_number(compiler, lane), bits);
    }
  }
  replace_instruction(compiler, call, BUILD_ENGINE_CALL(compiler, print, LLVMGetOperand(call, 0)));
}

static void instrument_spans(struct instrumenter *self, LLVMValueRef call) {
  struct compiler *compiler = self->compiler;
  const struct spans spans = build_intrinsic_spans(compiler, call);
  VECTOR_FOR_EACH (span, &spans.list)
    check_span(self, call, *span);
  build_after(compiler, call);
  VECTOR_FOR_EACH (span, &spans.list) {
    if (!span->writes || !span->type || !is_real(span->type))
      continue;
    LLVMValueRef stride = build_number(compiler, LLVMABISizeOfType(compiler->layout, span->type));
    BUILD_ENGINE_CALL(compiler, stored_reals, span->address, stride,
                      LLVMBuildUDiv(compiler->builder, span->size, stride, ""));
  }
}

static void instrument_intrinsic(struct instrumenter *self, LLVMValueRef call, const char *name) {
  struct compiler *compiler = self->compiler;
  if (has_prefix(name, "llvm.stacksave")) {
    replace_instruction(compiler, call, build_mark(compiler));
  } else if (has_prefix(name, "llvm.stackrestore")) {
    replace_instruction(compiler, call,
                        BUILD_ENGINE_CALL(compiler, release, LLVMGetOperand(call, 0)));
  } else {
    instrument_spans(self, call);
  }
}

static void instrument_call(struct instrumenter *self, LLVMValueRef call) {
  LLVMValueRef callee = called_function(call);
  if (!callee || is_own(callee))
    return;
  if (LLVMGetIntrinsicID(callee)) {
    instrument_intrinsic(self, call, value_name(callee));
    return;
  }
  announce_site(self, call);
  if (is_printf(callee))
    lower_printf(self, call);
}

static void instrument_instruction(struct instrumenter *self, LLVMValueRef instruction) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  build_before(self->compiler, instruction);
  switch (opcode) {
  case LLVMLoad:
  case LLVMStore:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: instrument_access(self, instruction, opcode); break;
  case LLVMFence: instrument_fence(self, instruction); break;
  case LLVMAlloca: instrument_alloca(self, instruction); break;
  case LLVMCall: instrument_call(self, instruction); break;
  case LLVMRet:
    if (self->frame)
      BUILD_ENGINE_CALL(self->compiler, release, self->frame);
    break;
  default: break;
  }
}

static void mark_block(struct instrumenter *self, LLVMBasicBlockRef block) {
  struct compiler *compiler = self->compiler;
  if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)))
    return;
  LLVMValueRef index = build_number(compiler, compiler->program->block_count++);
  self->notes->block_count++;
  build_before(compiler, LLVMGetFirstInstruction(block));
  LLVMBuildStore(
      compiler->builder, LLVMConstInt(compiler->i8, 1, false),
      LLVMConstGEP2(compiler->i8, shared_variable(compiler, COVERAGE_SYMBOL), &index, 1));
}

// The site comes after all those in the loop: a work-item goes round again only when no other of
// its sub-group is left in the body.
static void count_iterations(struct instrumenter *self, LLVMBasicBlockRef head, bool rejoins) {
  struct compiler *compiler = self->compiler;
  LLVMValueRef site = site_of(self, LLVMGetBasicBlockTerminator(head));
  build_before(compiler, LLVMGetFirstInstruction(head));
  BUILD_ENGINE_CALL(compiler, step, site);
  if (rejoins)
    BUILD_ENGINE_CALL(compiler, rejoin, site);
}

// Hints that would be wrong once variables are no longer on the stack.
static bool is_hint(LLVMValueRef instruction) {
  LLVMValueRef callee = called_function(instruction);
  return callee &&
         (has_prefix(value_name(callee), "llvm.lifetime.") || LLVMIsADbgInfoIntrinsic(instruction));
}

// Lists the instructions before any are added. Returns whether any is a sub-group operation.
static bool list_instructions(struct instrumenter *self, const struct block_order *order) {
  bool uses_sub_groups = false, allocates = false;
  FOR_EACH_INSTRUCTION (instruction, self->function) {
    if (is_hint(instruction))
      LLVMInstructionEraseFromParent(instruction);
  }
  VECTOR_FOR_EACH (step, &order->steps) {
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(step->block);
         instruction && !step->ends_loop; instruction = LLVMGetNextInstruction(instruction)) {
      VECTOR_PUSH(self->compiler->arena, &self->instructions, instruction);
      LLVMValueRef callee = called_function(instruction);
      uses_sub_groups |= callee && strstr(value_name(callee), "sub_group_");
      allocates |= LLVMIsAAllocaInst(instruction) != NULL;
    }
  }
  if (allocates) {
    build_before(self->compiler, first_instruction(self->function));
    self->frame = build_mark(self->compiler);
  }
  return uses_sub_groups;
}

static void instrument_function(struct compiler *compiler, LLVMValueRef function) {
  struct instrumenter self = {compiler, function};
  const struct block_order order = order_blocks(compiler->arena, function);
  const bool rejoins = list_instructions(&self, &order) &&
                       LLVMGetNamedFunction(compiler->module, "__lockstep_gather_active");
  if (is_own(function)) {
    self.notes = notes_of(compiler, function);
    self.notes->first_block = compiler->program->block_count;
    open_instrument(compiler, self.instructions.items, self.instructions.count);
    undef_instrument(compiler, self.instructions.items, self.instructions.count);
    poison_instrument(compiler, self.instructions.items, self.instructions.count);
    if (compiler->options.with_leeway)
      leeway_instrument(compiler, self.instructions.items, self.instructions.count);
    fast_math_instrument(compiler, self.instructions.items, self.instructions.count);
  }
  const LLVMValueRef *next = self.instructions.items;
  VECTOR_FOR_EACH (step, &order.steps) {
    if (self.notes && step->ends_loop)
      count_iterations(&self, step->block, rejoins);
    if (step->ends_loop)
      continue;
    if (self.notes)
      mark_block(&self, step->block);
    for (bool last = false; !last; next++) {
      last = LLVMIsATerminatorInst(*next) != NULL;
      instrument_instruction(&self, *next);
    }
  }
}

void compile_instrument(struct compiler *compiler) {
  struct native_program *program = compiler->program;
  struct site *nowhere = ARENA_NEW(compiler->arena, struct site);
  nowhere->place.file = program->file;
  VECTOR_PUSH(compiler->arena, &program->sites, nowhere);
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (!LLVMIsDeclaration(function))
      instrument_function(compiler, function);
  }
  program->current_site = shared_storage(compiler, SITE_SYMBOL, sizeof(uint32_t), sizeof(uint32_t));
  program->coverage = shared_storage(compiler, COVERAGE_SYMBOL, program->block_count, 1);
  program->fill = shared_storage(compiler, FILL_SYMBOL, FILL_BYTES, 1);
}
