// SPV_EXT_replicated_composites, to LLVM IR. The other way, to_spirv/constants.c writes it.
#include "translator/extensions/extensions.h"

enum { MEMBER_LIMIT = 1 << 24, INSERTION_LIMIT = 1 << 16 };

static LLVMValueRef read_replicated(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef type = reader_sized_type(reader, reader->at.type);
  const uint64_t count = type_member_count(type);
  if (!count)
    reader_fail(reader, "the type is not a composite");
  LLVMValueRef member = reader_operand_as(reader, 0, type_member(type, 0));
  if (type_lanes(type))
    return reader_splat(reader, member, type_lanes(type));
  const bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
  if (is_array && LLVMIsNull(member))
    return LLVMConstNull(type);
  const bool is_constant_array = is_array && LLVMIsConstant(member);
  const unsigned limit = is_constant_array ? MEMBER_LIMIT : INSERTION_LIMIT;
  if (count > limit)
    reader_fail(reader, "more than %u members would have to be written", limit);
  if (is_constant_array) {
    LLVMValueRef *members = reader_list(reader, count);
    for (size_t i = 0; i < count; i++)
      members[i] = member;
    return LLVMConstArray(LLVMTypeOf(member), members, count);
  }
  LLVMValueRef composite = LLVMGetPoison(type);
  for (uint32_t i = 0; i < count; i++)
    composite = reader_insert(reader, composite, member, i);
  return composite;
}

const struct extension extension_replicated_composites = {
    .rules = (const struct reader_rule[]){{SpvOpConstantCompositeReplicateEXT, read_replicated,
                                           .last = SpvOpCompositeConstructReplicateEXT},
                                          {0}},
};
