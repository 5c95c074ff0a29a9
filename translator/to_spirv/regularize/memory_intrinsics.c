// Fills, overlapping moves and masked accesses, which need loops or branches.
#include "translator/address_space.h"
#include "translator/to_spirv/regularize/expansions.h"

// Larger fills are loops, so that a module does not grow with the memory that it fills. Larger
// moves are too, so that they take no private memory.
enum { CONSTANT_FILL_LIMIT = 1024, CONSTANT_ZERO_LIMIT = 1 << 16, BUFFERED_MOVE_LIMIT = 256 };

// Its index goes from 0 to below `count`, and its body is one block.
struct counted_loop {
  LLVMValueRef index, next, count;
  LLVMBasicBlockRef body, done;
};

static struct counted_loop start_loop(struct regularizer *regularizer, LLVMValueRef count) {
  LLVMBuilderRef builder = regularizer->builder;
  struct counted_loop loop = {.count = count};
  LLVMBasicBlockRef entry = LLVMGetInsertBlock(builder);
  loop.body = build_block(regularizer, "loop");
  loop.done = build_block(regularizer, "done");
  LLVMBuildCondBr(builder, build_test(regularizer, LLVMIntEQ, count, 0), loop.done, loop.body);
  LLVMPositionBuilderAtEnd(builder, loop.body);
  loop.index = build_phi(regularizer, LLVMConstNull(LLVMTypeOf(count)), entry);
  loop.next = build_with(regularizer, LLVMAdd, loop.index, 1);
  LLVMAddIncoming(loop.index, &loop.next, &loop.body, 1);
  return loop;
}

static void end_loop_and_return(struct regularizer *regularizer, const struct counted_loop *loop) {
  LLVMBuildCondBr(regularizer->builder,
                  build_compare(regularizer, LLVMIntULT, loop->next, loop->count), loop->body,
                  loop->done);
  LLVMPositionBuilderAtEnd(regularizer->builder, loop->done);
  LLVMBuildRetVoid(regularizer->builder);
}

// (destination, value, count)
static void write_fill(struct regularizer *regularizer, LLVMValueRef helper, const void *context) {
  const bool *is_volatile = context;
  LLVMValueRef value = LLVMGetParam(helper, 1);
  const struct counted_loop loop = start_loop(regularizer, LLVMGetParam(helper, 2));
  LLVMValueRef pointer =
      build_indexed(regularizer, LLVMGetParam(helper, 0), loop.index, LLVMTypeOf(value));
  build_access(regularizer, pointer, NULL, value, 1, *is_volatile);
  end_loop_and_return(regularizer, &loop);
}

// False for pointers to bytes in address spaces that cannot overlap.
static LLVMValueRef lies_lower(struct regularizer *regularizer, LLVMValueRef first,
                               LLVMValueRef second) {
  LLVMTypeRef generic = LLVMPointerType(LLVMInt8TypeInContext(regularizer->context), SPACE_GENERIC);
  const unsigned first_space = LLVMGetPointerAddressSpace(LLVMTypeOf(first));
  const unsigned second_space = LLVMGetPointerAddressSpace(LLVMTypeOf(second));
  if (!address_spaces_overlap(first_space, second_space))
    return LLVMConstNull(LLVMInt1TypeInContext(regularizer->context));
  if (first_space != second_space) {
    first = LLVMBuildPointerCast(regularizer->builder, first, generic, "");
    second = LLVMBuildPointerCast(regularizer->builder, second, generic, "");
  }
  return build_compare(regularizer, LLVMIntULT, first, second);
}

// (destination, source, size): one byte at a time, backwards if the source lies lower.
static void write_move(struct regularizer *regularizer, LLVMValueRef helper, const void *context) {
  const bool *is_volatile = context;
  LLVMTypeRef byte = LLVMInt8TypeInContext(regularizer->context);
  LLVMValueRef destination = LLVMGetParam(helper, 0), source = LLVMGetParam(helper, 1);
  LLVMValueRef backwards = lies_lower(regularizer, source, destination);
  const struct counted_loop loop = start_loop(regularizer, LLVMGetParam(helper, 2));
  LLVMValueRef offset =
      build_select(regularizer, backwards,
                   build_binary(regularizer, LLVMSub, loop.count, loop.next), loop.index);
  LLVMValueRef value = build_access(regularizer, build_offset(regularizer, source, offset, byte),
                                    byte, NULL, 1, *is_volatile);
  build_access(regularizer, build_offset(regularizer, destination, offset, byte), byte, value, 1,
               *is_volatile);
  end_loop_and_return(regularizer, &loop);
}

// (destination, value or source, count, volatile)
static LLVMValueRef call_loop(const struct intrinsic_expansion *expansion, const char *stem,
                              helper_writer *write) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool is_volatile = !LLVMIsNull(expansion->arguments[3]);
  const char *name = arena_format(regularizer->arena, "%s%s", stem, is_volatile ? "_volatile" : "");
  LLVMValueRef count =
      build_resize(regularizer, expansion->arguments[2], regularizer->target->address_bits, false);
  return build_helper(regularizer, name, write, &is_volatile, expansion->result,
                      BUILD_VALUES(expansion->arguments[0], expansion->arguments[1], count));
}

LLVMValueRef expand_pattern_fill(const struct intrinsic_expansion *expansion) {
  return call_loop(expansion, "fill", write_fill);
}

LLVMValueRef expand_fill(const struct intrinsic_expansion *expansion) {
  uint64_t byte, size;
  if (ir_integer(expansion->arguments[1], &byte) && ir_integer(expansion->arguments[2], &size) &&
      size <= (byte ? CONSTANT_FILL_LIMIT : CONSTANT_ZERO_LIMIT))
    return NULL;
  return expand_pattern_fill(expansion);
}

// A small move is two copies, through a variable.
LLVMValueRef expand_move(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const LLVMValueRef *arguments = expansion->arguments;
  uint64_t size;
  if (!ir_integer(arguments[2], &size) || size > BUFFERED_MOVE_LIMIT || !LLVMIsNull(arguments[3]))
    return call_loop(expansion, "move", write_move);
  const unsigned source_alignment = ir_argument_alignment(expansion->call, 1);
  const unsigned alignment = source_alignment ? source_alignment : 1;
  LLVMValueRef buffer = build_variable(
      regularizer, LLVMArrayType(LLVMInt8TypeInContext(regularizer->context), (unsigned)size));
  LLVMSetAlignment(buffer, alignment);
  LLVMBuildMemCpy(regularizer->builder, buffer, alignment, arguments[1], alignment, arguments[2]);
  return LLVMBuildMemCpy(regularizer->builder, arguments[0],
                         ir_argument_alignment(expansion->call, 0), buffer, alignment,
                         arguments[2]);
}

// (condition, pointer, value): stores the value, or loads what replaces it.
static void write_guarded_access(struct regularizer *regularizer, LLVMValueRef helper,
                                 const void *context) {
  const bool *stores = context;
  LLVMBuilderRef builder = regularizer->builder;
  LLVMValueRef pointer = LLVMGetParam(helper, 1), value = LLVMGetParam(helper, 2);
  LLVMBasicBlockRef taken = build_block(regularizer, "taken");
  LLVMBasicBlockRef skipped = build_block(regularizer, "skipped");
  LLVMBuildCondBr(builder, LLVMGetParam(helper, 0), taken, skipped);
  LLVMPositionBuilderAtEnd(builder, taken);
  LLVMValueRef access =
      build_access(regularizer, pointer, LLVMTypeOf(value), *stores ? value : NULL, 1, false);
  LLVMBuildRet(builder, *stores ? value : access);
  LLVMPositionBuilderAtEnd(builder, skipped);
  LLVMBuildRet(builder, value);
}

struct masked_access {
  LLVMValueRef pointers; // one for each element, or the first one's
  LLVMValueRef mask;
  LLVMValueRef values; // to store, or to give where nothing is loaded
  bool stores;
  bool is_packed; // only the elements that the mask chooses take room
};

static LLVMValueRef build_masked(struct regularizer *regularizer, struct masked_access access) {
  LLVMTypeRef type = ir_scalar_type(LLVMTypeOf(access.values));
  LLVMValueRef result = access.values, index = build_size(regularizer, 0);
  for (unsigned i = 0; i < ir_components(LLVMTypeOf(access.values)); i++) {
    LLVMValueRef condition = build_element(regularizer, access.mask, i);
    LLVMValueRef pointer = ir_is_pointer(access.pointers)
                               ? build_indexed(regularizer, access.pointers, index, type)
                               : build_element(regularizer, access.pointers, i);
    LLVMValueRef element = build_element(regularizer, access.values, i);
    element =
        build_helper(regularizer, access.stores ? "store_if" : "load_if", write_guarded_access,
                     &access.stores, type, BUILD_VALUES(condition, pointer, element));
    if (!access.stores)
      result = build_insert(regularizer, result, element, i);
    LLVMValueRef step = access.is_packed ? build_resize(regularizer, condition,
                                                        regularizer->target->address_bits, false)
                                         : build_size(regularizer, 1);
    index = build_binary(regularizer, LLVMAdd, index, step);
  }
  return result;
}

// A load is (pointer, mask, others) and a store (values, pointer, mask). Before LLVM 22 an
// alignment may follow the pointer.
LLVMValueRef expand_masked(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const LLVMValueRef *arguments = expansion->arguments;
  const bool stores = ir_type_is(expansion->result, LLVMVoidTypeKind);
  const unsigned last = LLVMGetNumArgOperands(expansion->call) - 1;
  const struct masked_access access = {arguments[stores], arguments[stores ? last : last - 1],
                                       arguments[stores ? 0 : last], stores, expansion->variant};
  if (ir_is_pointer(access.pointers) &&
      target_packs_bits(regularizer->target, LLVMTypeOf(access.values)))
    regularize_refuse(regularizer, "a masked access cannot take packed bits");
  return build_masked(regularizer, access);
}

// (values, mask, others): a packed store over an array of the others.
LLVMValueRef expand_compress(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const LLVMValueRef *arguments = expansion->arguments;
  LLVMTypeRef type = ir_scalar_type(expansion->result);
  const unsigned length = ir_components(expansion->result);
  LLVMValueRef array = build_variable(regularizer, LLVMArrayType(type, length));
  LLVMValueRef *places = ARENA_ARRAY(regularizer->arena, LLVMValueRef, length);
  for (unsigned i = 0; i < length; i++) {
    places[i] = build_indexed(regularizer, array, build_size(regularizer, i), type);
    LLVMBuildStore(regularizer->builder, build_element(regularizer, arguments[2], i), places[i]);
  }
  build_masked(regularizer, (struct masked_access){array, arguments[1], arguments[0],
                                                   .stores = true, .is_packed = true});
  LLVMValueRef result = LLVMGetUndef(expansion->result);
  for (unsigned i = 0; i < length; i++)
    result = build_insert(regularizer, result,
                          LLVMBuildLoad2(regularizer->builder, type, places[i], ""), i);
  return result;
}

// As an offset from the pointer, which so keeps the object that it points into.
LLVMValueRef expand_pointer_mask(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef pointer = expansion->arguments[0], mask = expansion->arguments[1];
  LLVMValueRef address = LLVMBuildPtrToInt(regularizer->builder, pointer, LLVMTypeOf(mask), "");
  LLVMValueRef offset = build_binary(regularizer, LLVMSub,
                                     build_binary(regularizer, LLVMAnd, address, mask), address);
  pointer = build_offset(regularizer, pointer, offset, LLVMInt8TypeInContext(regularizer->context));
  return LLVMBuildPointerCast(regularizer->builder, pointer, expansion->result, "");
}
