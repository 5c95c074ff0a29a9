// Intrinsics whose elements depend on their places in a vector.
#include "translator/to_spirv/regularize/expansions.h"

static unsigned length_of(const struct expansion *expansion, LLVMTypeRef vector) {
  if (!ir_type_is(vector, LLVMVectorTypeKind))
    regularize_refuse(expansion->regularizer, "SPIR-V has no type for %s",
                      ir_describe_type(expansion->regularizer->arena, vector));
  return ir_components(vector);
}

// base + place < limit, in a form that cannot overflow.
static LLVMValueRef is_active(const struct expansion *expansion, unsigned place) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef base = expansion->arguments[0], limit = expansion->arguments[1];
  const unsigned bits = ir_integer_bits(LLVMTypeOf(base));
  LLVMValueRef end = build_extreme(regularizer, LLVMIntUGT, base, limit);
  LLVMValueRef room = build_binary(regularizer, LLVMSub, end, base);
  return build_test(regularizer, LLVMIntUGT,
                    build_resize(regularizer, room, bits < 32 ? 32 : bits, false), place);
}

static LLVMValueRef element_at(const struct expansion *expansion, unsigned place) {
  struct regularizer *regularizer = expansion->regularizer;
  const LLVMValueRef *arguments = expansion->arguments;
  if (expansion->variant == PLACES_ACTIVE)
    return is_active(expansion, place);
  const unsigned length = length_of(expansion, LLVMTypeOf(arguments[0]));
  switch (expansion->variant) {
  case PLACES_REVERSED: return build_element(regularizer, arguments[0], length - 1 - place);
  case PLACES_INTERLEAVED: return build_element(regularizer, arguments[place % 2], place / 2);
  case PLACES_EXTRACTED:
    return build_element(regularizer, arguments[0],
                         place + (unsigned)LLVMConstIntGetZExtValue(arguments[1]));
  default: break;
  }
  const unsigned inner = place - (unsigned)LLVMConstIntGetZExtValue(arguments[2]);
  return inner < length_of(expansion, LLVMTypeOf(arguments[1]))
             ? build_element(regularizer, arguments[1], inner)
             : build_element(regularizer, arguments[0], place);
}

LLVMValueRef expand_places(const struct expansion *expansion) {
  LLVMValueRef result = LLVMGetUndef(expansion->result);
  for (unsigned place = 0; place < length_of(expansion, expansion->result); place++)
    result = build_insert(expansion->regularizer, result, element_at(expansion, place), place);
  return result;
}
