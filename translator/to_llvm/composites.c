// Making vectors, arrays and structs, and taking them apart.
#include "translator/to_llvm/reader.h"

enum { MEMBER_LIMIT = 1 << 16 }; // that one copy looks at

static void check_member(struct reader *reader, LLVMTypeRef type, uint32_t index) {
  if (index >= type_member_count(type))
    reader_fail(reader, "there is no member %u", index);
}

LLVMValueRef reader_extract(struct reader *reader, LLVMValueRef composite, uint32_t index) {
  check_member(reader, LLVMTypeOf(composite), index);
  if (type_lanes(LLVMTypeOf(composite)))
    return LLVMBuildExtractElement(reader->builder, composite, reader_i32(reader, index), "");
  return LLVMBuildExtractValue(reader->builder, composite, index, "");
}

LLVMValueRef reader_insert(struct reader *reader, LLVMValueRef composite, LLVMValueRef member,
                           uint32_t index) {
  // Each folded insertion spells out every member, so a long composite is folded only if it must.
  enum { FOLDING_LIMIT = 64, CONSTANT_LIMIT = 4096 };
  LLVMTypeRef type = LLVMTypeOf(composite);
  check_member(reader, type, index);
  if (LLVMTypeOf(member) != type_member(type, index))
    reader_fail(reader, "member %u has another type", index);
  const bool folds = type_member_count(type) <= (reader->folding ? CONSTANT_LIMIT : FOLDING_LIMIT);
  LLVMValueRef base = folds ? composite : reader_stand_in(reader, type);
  return reader_unmask(
      type_lanes(type)
          ? LLVMBuildInsertElement(reader->builder, base, member, reader_i32(reader, index), "")
          : LLVMBuildInsertValue(reader->builder, base, member, index, ""),
      composite);
}

LLVMValueRef reader_splat(struct reader *reader, LLVMValueRef scalar, unsigned lanes) {
  if (!lanes)
    return scalar;
  LLVMValueRef poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
  LLVMValueRef first = LLVMBuildInsertElement(reader->builder, poison, scalar,
                                              LLVMConstNull(reader->i64), ".splatinsert");
  return LLVMBuildShuffleVector(reader->builder, first, poison,
                                LLVMConstNull(LLVMVectorType(reader->i32, lanes)), ".splat");
}

LLVMValueRef reader_resize_vector(struct reader *reader, LLVMValueRef vector, unsigned lanes) {
  const unsigned present = type_lanes(LLVMTypeOf(vector));
  if (present == lanes)
    return vector;
  LLVMValueRef *mask = reader_list(reader, lanes);
  for (unsigned i = 0; i < lanes; i++)
    mask[i] = i < present ? reader_i32(reader, i) : LLVMGetUndef(reader->i32);
  return LLVMBuildShuffleVector(reader->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                LLVMConstVector(mask, lanes), "");
}

static LLVMValueRef read_extract(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef value = reader_operand(reader, 0);
  for (size_t i = 1; i < reader->at.operand_count; i++)
    value = reader_extract(reader, value, reader->at.operands[i]);
  return value;
}

static LLVMValueRef insert_along(struct reader *reader, LLVMValueRef composite, size_t operand) {
  if (operand == reader->at.operand_count)
    return reader_operand_as(reader, 0, LLVMTypeOf(composite));
  const uint32_t index = reader->at.operands[operand];
  check_member(reader, LLVMTypeOf(composite), index);
  LLVMValueRef member = operand + 1 == reader->at.operand_count
                            ? LLVMGetPoison(type_member(LLVMTypeOf(composite), index))
                            : reader_extract(reader, composite, index);
  return reader_insert(reader, composite, insert_along(reader, member, operand + 1), index);
}

static LLVMValueRef read_insert(struct reader *reader, int detail) {
  (void)detail;
  return insert_along(reader, reader_operand(reader, 1), 2);
}

static LLVMValueRef read_construct(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef type = reader_sized_type(reader, reader->at.type);
  LLVMValueRef composite = LLVMGetPoison(type);
  uint32_t count = 0;
  const struct reader_ids ids = reader_continued(reader, SpvOpCompositeConstructContinuedINTEL);
  for (size_t i = 0; i < ids.count; i++) {
    LLVMValueRef part = reader_value(reader, ids.items[i]);
    const unsigned lanes = type_lanes(type) ? type_lanes(LLVMTypeOf(part)) : 0;
    check_member(reader, type, count);
    if (!lanes) {
      part = reader_value_as(reader, ids.items[i], type_member(type, count));
      composite = reader_insert(reader, composite, part, count++);
    }
    for (unsigned lane = 0; lane < lanes; lane++)
      composite = reader_insert(reader, composite, reader_extract(reader, part, lane), count++);
  }
  if (count != type_member_count(type))
    reader_fail(reader, "the type has more than these %u members", count);
  return composite;
}

static LLVMValueRef vector_operand(struct reader *reader, size_t index) {
  LLVMValueRef vector = reader_operand(reader, index);
  if (!type_lanes(LLVMTypeOf(vector)))
    reader_fail(reader, "%%%u is not a vector", reader->at.operands[index]);
  return vector;
}

static LLVMValueRef read_dynamic_extract(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef vector = vector_operand(reader, 0);
  LLVMValueRef index = reader_operand_of(reader, 1, SORT_INTEGER | SORT_SCALAR);
  return LLVMBuildExtractElement(reader->builder, vector, index, "");
}

static LLVMValueRef read_dynamic_insert(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef vector = vector_operand(reader, 0);
  LLVMValueRef component = reader_operand_as(reader, 1, type_scalar(LLVMTypeOf(vector)));
  LLVMValueRef index = reader_operand_of(reader, 2, SORT_INTEGER | SORT_SCALAR);
  return LLVMBuildInsertElement(reader->builder, vector, component, index, "");
}

// LLVM shuffles two vectors of one length, so the shorter is padded.
static LLVMValueRef read_shuffle(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef first = vector_operand(reader, 0);
  LLVMValueRef second = vector_operand(reader, 1);
  const unsigned first_lanes = type_lanes(LLVMTypeOf(first));
  const unsigned second_lanes = type_lanes(LLVMTypeOf(second));
  const unsigned lanes = first_lanes > second_lanes ? first_lanes : second_lanes;
  const unsigned count = reader->at.operand_count - 2;
  if (!count || type_scalar(LLVMTypeOf(first)) != type_scalar(LLVMTypeOf(second)))
    reader_fail(reader, "the operands do not make a vector");
  LLVMValueRef *mask = reader_list(reader, count);
  for (unsigned i = 0; i < count; i++) {
    const uint32_t lane = reader->at.operands[2 + i];
    if (lane == UINT32_MAX)
      mask[i] = LLVMGetUndef(reader->i32);
    else if (lane < first_lanes + second_lanes)
      mask[i] = reader_i32(reader, lane < first_lanes ? lane : lane - first_lanes + lanes);
    else
      reader_fail(reader, "there is no component %u", lane);
  }
  first = reader_resize_vector(reader, first, lanes);
  second = reader_resize_vector(reader, second, lanes);
  return LLVMBuildShuffleVector(reader->builder, first, second, LLVMConstVector(mask, count), "");
}

static LLVMValueRef read_copy(struct reader *reader, int detail) {
  (void)detail;
  return reader_operand_as(reader, 0, reader_result_type(reader));
}

static LLVMValueRef rebuild(struct reader *reader, LLVMValueRef value, LLVMTypeRef type,
                            size_t *moved) {
  if (LLVMTypeOf(value) == type)
    return value;
  const uint64_t count = type_member_count(type);
  if ((!count && LLVMGetTypeKind(type) != LLVMStructTypeKind) ||
      count != type_member_count(LLVMTypeOf(value)))
    reader_fail(reader, "the operand and the result have different members");
  *moved += count;
  if (*moved > MEMBER_LIMIT)
    reader_fail(reader, "more than %d members would have to be moved", MEMBER_LIMIT);
  LLVMValueRef result = LLVMGetPoison(type);
  for (uint32_t i = 0; i < count; i++) {
    LLVMValueRef member = reader_extract(reader, value, i);
    result = reader_insert(reader, result, rebuild(reader, member, type_member(type, i), moved), i);
  }
  return result;
}

LLVMValueRef reader_rebuild(struct reader *reader, LLVMValueRef value, LLVMTypeRef type) {
  size_t moved = 0;
  return rebuild(reader, value, type, &moved);
}

static bool is_packed_alike(LLVMTypeRef first, LLVMTypeRef second, size_t *visited) {
  if (first == second)
    return true;
  const LLVMTypeKind kind = LLVMGetTypeKind(first);
  const uint64_t count = type_member_count(first);
  if (++*visited > MEMBER_LIMIT || (!count && kind != LLVMStructTypeKind) ||
      kind != LLVMGetTypeKind(second) || count != type_member_count(second))
    return false;
  if (kind != LLVMStructTypeKind)
    return is_packed_alike(type_member(first, 0), type_member(second, 0), visited);
  bool is_alike = LLVMIsPackedStruct(first) == LLVMIsPackedStruct(second);
  for (uint32_t i = 0; is_alike && i < count; i++)
    is_alike = is_packed_alike(type_member(first, i), type_member(second, i), visited);
  return is_alike;
}

// Through memory where that moves every member to its place, however long the arrays are.
static LLVMValueRef read_logical_copy(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef value = reader_operand(reader, 0);
  LLVMTypeRef type = reader_result_type(reader);
  size_t visited = 0;
  return is_packed_alike(LLVMTypeOf(value), type, &visited)
             ? reader_reinterpret(reader, value, type)
             : reader_rebuild(reader, value, type);
}

const struct reader_rule reader_composite_rules[] = {
    {SpvOpCompositeExtract, read_extract},
    {SpvOpCompositeInsert, read_insert},
    {SpvOpCompositeConstruct, read_construct},
    {SpvOpVectorExtractDynamic, read_dynamic_extract},
    {SpvOpVectorInsertDynamic, read_dynamic_insert},
    {SpvOpVectorShuffle, read_shuffle},
    {SpvOpCopyObject, read_copy},
    {SpvOpCopyLogical, read_logical_copy},
    {0},
};
