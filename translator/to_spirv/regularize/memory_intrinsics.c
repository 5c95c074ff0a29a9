// Fills, overlapping moves and masked accesses, which need loops or branches.
#include "translator/handle_type.h"
#include "translator/to_spirv/regularize/expansions.h"

// Larger fills are loops, so that a module does not grow with the memory that it fills.
enum { CONSTANT_FILL_LIMIT = 1024, CONSTANT_ZERO_LIMIT = 1 << 16 };

// (destination, byte or source, size): one byte at a time, backwards if the source lies lower.
static void write_byte_loop(struct regularizer *regularizer, LLVMValueRef helper,
                            const void *context) {
  const bool *is_volatile = context;
  LLVMBuilderRef builder = regularizer->builder;
  LLVMTypeRef byte = LLVMInt8TypeInContext(regularizer->context);
  LLVMValueRef destination = LLVMGetParam(helper, 0), value = LLVMGetParam(helper, 1);
  LLVMValueRef size = LLVMGetParam(helper, 2), backwards = NULL;
  if (ir_is_pointer(value)) {
    LLVMTypeRef generic = LLVMPointerType(byte, SPACE_GENERIC);
    const bool mixes = LLVMTypeOf(value) == generic || LLVMTypeOf(destination) == generic;
    const bool compares = LLVMGetPointerAddressSpace(LLVMTypeOf(value)) != SPACE_CONSTANT &&
                          (mixes || LLVMTypeOf(value) == LLVMTypeOf(destination));
    LLVMTypeRef common = mixes ? generic : LLVMTypeOf(value);
    LLVMValueRef source = compares ? LLVMBuildPointerCast(builder, value, common, "") : NULL;
    if (source)
      backwards = build_compare(regularizer, LLVMIntULT, source,
                                LLVMBuildPointerCast(builder, destination, common, ""));
  }
  LLVMBasicBlockRef entry = LLVMGetInsertBlock(builder), loop = build_block(regularizer, "loop");
  LLVMBasicBlockRef done = build_block(regularizer, "done");
  LLVMBuildCondBr(builder, build_test(regularizer, LLVMIntEQ, size, 0), done, loop);

  LLVMPositionBuilderAtEnd(builder, loop);
  LLVMValueRef index = build_phi(regularizer, LLVMConstNull(LLVMTypeOf(size)), entry);
  LLVMValueRef next = build_with(regularizer, LLVMAdd, index, 1), offset = index;
  LLVMAddIncoming(index, &next, &loop, 1);
  if (backwards)
    offset =
        build_select(regularizer, backwards, build_binary(regularizer, LLVMSub, size, next), index);
  if (ir_is_pointer(value)) {
    value = LLVMBuildLoad2(builder, byte, build_offset(regularizer, value, offset, byte), "");
    LLVMSetVolatile(value, *is_volatile);
  }
  LLVMSetVolatile(
      LLVMBuildStore(builder, value, build_offset(regularizer, destination, offset, byte)),
      *is_volatile);
  LLVMBuildCondBr(builder, build_compare(regularizer, LLVMIntULT, next, size), loop, done);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRetVoid(builder);
}

LLVMValueRef expand_move(const struct expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool is_volatile = !LLVMIsNull(expansion->arguments[3]);
  const char *name = arena_format(regularizer->arena, "%s%s", expansion->intrinsic->name,
                                  is_volatile ? "_volatile" : "");
  LLVMValueRef size =
      build_resize(regularizer, expansion->arguments[2], regularizer->target->address_bits, false);
  return build_helper(regularizer, name, write_byte_loop, &is_volatile, expansion->result,
                      BUILD_VALUES(expansion->arguments[0], expansion->arguments[1], size));
}

LLVMValueRef expand_fill(const struct expansion *expansion) {
  uint64_t byte, size;
  if (ir_integer(expansion->arguments[1], &byte) && ir_integer(expansion->arguments[2], &size) &&
      size <= (byte ? CONSTANT_FILL_LIMIT : CONSTANT_ZERO_LIMIT))
    return NULL;
  return expand_move(expansion);
}

// (condition, pointer, value): stores the value, or loads what replaces it.
static void write_guarded_access(struct regularizer *regularizer, LLVMValueRef helper,
                                 const void *context) {
  const bool *stores = context;
  LLVMBuilderRef builder = regularizer->builder;
  LLVMValueRef pointer = LLVMGetParam(helper, 1), value = LLVMGetParam(helper, 2);
  LLVMBasicBlockRef taken = build_block(regularizer, "taken"),
                    skipped = build_block(regularizer, "skipped");
  LLVMBuildCondBr(builder, LLVMGetParam(helper, 0), taken, skipped);
  LLVMPositionBuilderAtEnd(builder, taken);
  LLVMValueRef access = *stores ? LLVMBuildStore(builder, value, pointer)
                                : LLVMBuildLoad2(builder, LLVMTypeOf(value), pointer, "");
  LLVMSetAlignment(access, 1);
  LLVMBuildRet(builder, *stores ? value : access);
  LLVMPositionBuilderAtEnd(builder, skipped);
  LLVMBuildRet(builder, value);
}

// A load is (pointer, mask, others) and a store (values, pointer, mask). Before LLVM 22 an
// alignment follows the pointer.
LLVMValueRef expand_masked(const struct expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool stores = ir_type_is(expansion->result, LLVMVoidTypeKind);
  const unsigned last = LLVMGetNumArgOperands(expansion->call) - 1;
  LLVMValueRef pointers = expansion->arguments[stores],
               values = expansion->arguments[stores ? 0 : last];
  LLVMTypeRef type = ir_scalar_type(LLVMTypeOf(values));
  const uint64_t size = LLVMABISizeOfType(regularizer->target->layout, type);
  if (ir_is_pointer(pointers) &&
      size * 8 != LLVMSizeOfTypeInBits(regularizer->target->layout, type))
    regularize_refuse(regularizer, "a masked access cannot take packed bits");
  LLVMTypeRef size_type = build_integer_type(regularizer, NULL, regularizer->target->address_bits);
  LLVMValueRef result = values;
  for (unsigned i = 0; i < ir_components(LLVMTypeOf(values)); i++) {
    LLVMValueRef condition = build_element(regularizer, expansion->arguments[last - !stores], i);
    LLVMValueRef pointer =
        ir_is_pointer(pointers)
            ? build_offset(regularizer, pointers,
                           build_number(regularizer, size_type, (int64_t)(i * size)), type)
            : build_element(regularizer, pointers, i);
    LLVMValueRef element = build_element(regularizer, values, i);
    element = build_helper(regularizer, stores ? "store_if" : "load_if", write_guarded_access,
                           &stores, type, BUILD_VALUES(condition, pointer, element));
    result = stores ? result : build_insert(regularizer, result, element, i);
  }
  return result;
}

// As an offset from the pointer, which so keeps the object that it points into.
LLVMValueRef expand_pointer_mask(const struct expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef pointer = expansion->arguments[0], mask = expansion->arguments[1];
  LLVMValueRef address = LLVMBuildPtrToInt(regularizer->builder, pointer, LLVMTypeOf(mask), "");
  LLVMValueRef offset = build_binary(regularizer, LLVMSub,
                                     build_binary(regularizer, LLVMAnd, address, mask), address);
  pointer = build_offset(regularizer, pointer, offset, LLVMInt8TypeInContext(regularizer->context));
  return LLVMBuildPointerCast(regularizer->builder, pointer, expansion->result, "");
}
