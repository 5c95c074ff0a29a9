// OpenCL C's barriers, fences, atomics and asynchronous copies.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pointers.h"

// An operand that is worked out now if it can be, and by the kernel if not.
struct bits {
  uint32_t known;
  spirv_id computed; // to be joined with the known bits, or 0
};

static spirv_id number(struct writer *writer, uint32_t value) {
  return spirv_constant_u32(writer->builder, value);
}

static spirv_id combine(struct writer *writer, SpvOp opcode, spirv_id left, spirv_id right) {
  return writer_emit_2(writer, opcode, spirv_type_int(writer->builder, 32), left, right);
}

static struct bits join(struct writer *writer, struct bits first, struct bits second) {
  return (struct bits){first.known | second.known,
                       first.computed && second.computed
                           ? combine(writer, SpvOpBitwiseOr, first.computed, second.computed)
                           : first.computed | second.computed};
}

static spirv_id operand(struct writer *writer, struct bits bits) {
  if (bits.computed && bits.known)
    return combine(writer, SpvOpBitwiseOr, bits.computed, number(writer, bits.known));
  return bits.computed ? bits.computed : number(writer, bits.known);
}

// An argument through one of the table's lists, or `absent` if the call has too few.
static struct bits translated(const struct llvm_call *call, unsigned index,
                              const struct builtin_pair *pairs, size_t count, uint32_t absent) {
  struct writer *writer = call->writer;
  uint64_t value;
  if (index >= call->count)
    return (struct bits){absent};
  if (ir_integer(call_argument(call, index), &value)) {
    size_t i = 0;
    while (i < count - 1 && pairs[i].opencl != value)
      i++;
    return (struct bits){pairs[i].spirv};
  }
  const spirv_id given =
      writer_resize(writer, call_value(call, index), spirv_type_int(writer->builder, 32), false);
  spirv_id result = number(writer, pairs[count - 1].spirv);
  for (size_t i = 0; i < count - 1; i++) {
    const spirv_id matches =
        writer_compare(writer, SpvOpIEqual, given, number(writer, pairs[i].opencl));
    result = writer_select(writer, matches, number(writer, pairs[i].spirv), result);
  }
  return (struct bits){.computed = result};
}

static spirv_id scope_argument(const struct llvm_call *call, unsigned index, SpvScope absent) {
  return operand(call->writer,
                 translated(call, index, builtin_scopes, BUILTIN_SCOPE_COUNT, absent));
}

static struct bits order_argument(const struct llvm_call *call, unsigned index, uint32_t absent) {
  return translated(call, index, builtin_orders, BUILTIN_ORDER_COUNT, absent);
}

// A failed exchange has nothing to release, and clearing a flag nothing to acquire. SPIR-V does not
// let them ask for that half of an ordering.
static struct bits without(struct bits order, uint32_t half) {
  const uint32_t both = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask;
  if (order.known == SpvMemorySemanticsAcquireReleaseMask)
    order.known = both;
  order.known &= ~half;
  return order;
}

static struct bits fence_flags(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  struct bits result = {0};
  uint64_t flags;
  const bool is_known = ir_integer(call_argument(call, 0), &flags);
  for (size_t i = 0; i < BUILTIN_FENCE_FLAG_COUNT; i++) {
    const struct builtin_pair pair = builtin_fence_flags[i];
    if (is_known) {
      result.known |= flags & pair.opencl ? pair.spirv : 0;
      continue;
    }
    const spirv_id flag =
        combine(writer, SpvOpBitwiseAnd, call_value(call, 0), number(writer, pair.opencl));
    const spirv_id bit = combine(writer, SpvOpIMul, flag, number(writer, pair.spirv / pair.opencl));
    result = join(writer, result, (struct bits){.computed = bit});
  }
  return result;
}

spirv_id call_write_barrier(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const struct builtin *builtin = call->callee->builtin;
  const spirv_id execution = number(writer, builtin->scope);
  const spirv_id memory = scope_argument(call, 1, builtin->scope);
  struct bits semantics = fence_flags(call);
  if (builtin->code != SpvOpControlBarrier) {
    writer_need_extension(writer, "SPV_INTEL_split_barrier", builtin->name);
    semantics.known |= builtin->code == SpvOpControlBarrierArriveINTEL
                           ? SpvMemorySemanticsReleaseMask
                           : SpvMemorySemanticsAcquireMask;
  } else if (semantics.known || semantics.computed) {
    semantics.known |= SpvMemorySemanticsSequentiallyConsistentMask;
  }
  return writer_emit(writer, builtin->code, 0,
                     SPIRV_WORDS(execution, memory, operand(writer, semantics)));
}

// SPIR 1.2's own modules keep the form without an ordering, which their readers expect.
spirv_id call_write_fence(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  uint32_t order = call->callee->builtin->variant;
  if (order == SpvMemorySemanticsAcquireReleaseMask && writer_is_legacy_spir(writer))
    order = SpvMemorySemanticsMaskNone;
  const spirv_id scope = scope_argument(call, 2, SpvScopeWorkgroup);
  const struct bits flags = fence_flags(call);
  return writer_emit_2(writer, SpvOpMemoryBarrier, 0, scope,
                       operand(writer, join(writer, flags, order_argument(call, 1, order))));
}

// An atomic orders the memory that its object may be in.
static spirv_id atomic_semantics(const struct llvm_call *call, struct bits order) {
  LLVMValueRef object = call_argument(call, 0);
  if (!ir_is_pointer(object))
    writer_refuse(call->writer, "InvalidFunctionCall: %s needs a pointer", call->callee->name);
  unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(object));
  if (space == SPACE_GENERIC)
    space = LLVMGetPointerAddressSpace(LLVMTypeOf(ir_strip_casts(object)));
  if (space != SPACE_LOCAL)
    order.known |= SpvMemorySemanticsCrossWorkgroupMemoryMask;
  if (space == SPACE_LOCAL || space == SPACE_GENERIC)
    order.known |= SpvMemorySemanticsWorkgroupMemoryMask;
  return operand(call->writer, order);
}

// SPIR-V compares and exchanges only integers.
static spirv_id bits_type(struct writer *writer, spirv_id type) {
  return writer_kind(writer, type) == SpvOpTypeFloat
             ? spirv_type_int(writer->builder, writer_word(writer, type, 0))
             : type;
}

spirv_id call_write_legacy_atomic(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const SpvOp opcode = call->callee->code;
  const bool compares = opcode == SpvOpAtomicCompareExchange;
  const spirv_id type = compares ? bits_type(writer, call_type(call)) : call_type(call);
  uint32_t operands[5] = {number(writer, SpvScopeDevice), atomic_semantics(call, (struct bits){0})};
  size_t count = 2;
  if (compares) {
    operands[count++] = operands[1];
    operands[count++] = writer_value_as(writer, call_argument(call, 2), type);
  }
  if (opcode != SpvOpAtomicIIncrement && opcode != SpvOpAtomicIDecrement)
    operands[count++] = writer_value_as(writer, call_argument(call, 1), type);
  return writer_cast(
      writer, writer_emit_atomic(writer, opcode, type, call_argument(call, 0), operands, count),
      call_type(call));
}

static bool is_compare_exchange(const struct callee *callee) {
  return callee->code == SpvOpAtomicCompareExchange ||
         callee->code == SpvOpAtomicCompareExchangeWeak;
}

// Only an exchange that fails writes `*expected`. One that succeeds would write what is there
// already, which nothing can notice if the memory is private.
static bool needs_branch(LLVMValueRef expected) {
  return ir_is_pointer(expected) &&
         LLVMGetPointerAddressSpace(LLVMTypeOf(ir_strip_casts(expected))) != SPACE_PRIVATE;
}

bool writer_call_branches(struct writer *writer, LLVMValueRef instruction) {
  LLVMValueRef function = LLVMIsACallInst(instruction) ? ir_called_function(instruction) : NULL;
  if (!function || LLVMGetNumArgOperands(instruction) < 2)
    return false;
  const struct callee *callee = callee_of(writer, function);
  return callee->kind == CALLEE_OPENCL && callee->builtin->family == BUILTIN_ATOMIC &&
         is_compare_exchange(callee) && needs_branch(LLVMGetOperand(instruction, 1));
}

// The weak form may be as strong as it likes, and SPIR-V 1.4 has dropped it.
static spirv_id compare_exchange(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const uint32_t strongest = SpvMemorySemanticsSequentiallyConsistentMask;
  const spirv_id type = bits_type(writer, writer_type(writer, LLVMTypeOf(call_argument(call, 2))));
  const spirv_id scope = scope_argument(call, 5, SpvScopeDevice);
  const spirv_id success = atomic_semantics(call, order_argument(call, 3, strongest));
  const spirv_id failure = atomic_semantics(
      call, without(order_argument(call, 4, strongest), SpvMemorySemanticsReleaseMask));
  const spirv_id desired = writer_value_as(writer, call_argument(call, 2), type);
  const spirv_id place = writer_pointer_to(writer, call_argument(call, 1), type);
  const spirv_id expected = writer_emit_1(writer, SpvOpLoad, type, place);
  const spirv_id old =
      writer_emit_atomic(writer, SpvOpAtomicCompareExchange, type, call_argument(call, 0),
                         SPIRV_WORDS(scope, success, failure, desired, expected));
  if (needs_branch(call_argument(call, 1)))
    writer_store_if(writer, writer_compare(writer, SpvOpINotEqual, old, expected), place, old);
  else
    writer_emit_2(writer, SpvOpStore, 0, place, old);
  return writer_from_bool(writer, writer_compare(writer, SpvOpIEqual, old, expected),
                          call_type(call), 1);
}

spirv_id call_write_atomic(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const SpvOp opcode = call->callee->code;
  if (is_compare_exchange(call->callee))
    return compare_exchange(call);
  if (opcode == SpvOpStore) { // atomic_init
    const spirv_id initial = call_value(call, 1);
    const spirv_id place =
        writer_pointer_to(writer, call_argument(call, 0), writer_type_of(writer, initial));
    return writer_emit_2(writer, opcode, 0, place, initial);
  }
  const bool has_value = spirv_opcode_entry(opcode)->operand_count == 4;
  spirv_id value = has_value ? call_value(call, 1) : 0;
  const spirv_id type =
      opcode == SpvOpAtomicStore ? writer_type_of(writer, value) : call_type(call);
  if (has_value) // atomic_fetch_add on a uintptr_t takes a ptrdiff_t
    value = writer_resize(writer, value, type, true);
  if (call->callee->builtin->variant)
    value = writer_emit_1(writer, SpvOpFNegate, type, value);
  struct bits order =
      order_argument(call, 1 + has_value, SpvMemorySemanticsSequentiallyConsistentMask);
  if (opcode == SpvOpAtomicFlagClear)
    order = without(order, SpvMemorySemanticsAcquireMask);
  const spirv_id scope = scope_argument(call, 2 + has_value, SpvScopeDevice);
  const uint32_t operands[] = {scope, atomic_semantics(call, order), value};
  const spirv_id result =
      writer_emit_atomic(writer, opcode, type, call_argument(call, 0), operands, 2 + has_value);
  return opcode == SpvOpAtomicFlagTestAndSet ? writer_from_bool(writer, result, type, 1) : result;
}

spirv_id call_write_async_copy(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const unsigned first = !call->callee->builtin; // SPIR-V's own form starts with the scope
  if (extensions_moves_untyped(call, first))
    return extensions_write_untyped_copy(call, first);
  const bool has_stride = call->count > first + 4;
  const spirv_id element = call_pointee(call, first);
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, first ? call_value(call, 0) : number(writer, SpvScopeWorkgroup));
  for (unsigned i = first; i < first + 2; i++)
    spirv_push(writer->builder, writer_typed_pointer_to(writer, call_argument(call, i), element));
  const spirv_id count = call_value(call, first + 2);
  spirv_push(writer->builder, count);
  spirv_push(writer->builder, has_stride ? call_value(call, first + 3)
                                         : writer_splat(writer, writer_type_of(writer, count), 1));
  const spirv_id event = call_handle(call, first + 3 + has_stride, SpvOpTypeEvent);
  spirv_push(writer->builder, event);
  return spirv_emit_pushed(writer->builder, SpvOpGroupAsyncCopy, writer_type_of(writer, event),
                           mark);
}
