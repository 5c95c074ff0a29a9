// Loads and stores of types that SPIR-V keeps in another form touch exactly LLVM's bytes, piece by
// piece.
#include "translator/to_spirv/regularize/regularize.h"

#include "spirv/module.h"

enum { PIECE_LIMIT = 1 << 16 };

struct split_access {
  struct regularizer *regularizer;
  LLVMValueRef pointer;
  unsigned alignment;
  bool is_volatile;
  size_t pieces;
};

static bool is_split(struct regularizer *regularizer, LLVMTypeRef type, unsigned depth) {
  const bool is_struct = ir_type_is(type, LLVMStructTypeKind);
  if (!is_struct && !ir_type_is(type, LLVMArrayTypeKind))
    return !target_has_type(regularizer->target, type) ||
           (ir_components(type) && ir_integer_bits(type) == 1);
  enum { UNKNOWN, WHOLE, SPLIT } known = map_get(&regularizer->split_types, (uintptr_t)type);
  if (known == UNKNOWN && depth <= SPIRV_NESTING_LIMIT) {
    known = is_struct || ir_member_count(type) ? WHOLE : SPLIT;
    for (unsigned i = 0; i < (is_struct ? ir_member_count(type) : 1); i++)
      known = is_split(regularizer, ir_member_type(type, i), depth + 1) ? SPLIT : known;
    *map_slot(regularizer->arena, &regularizer->split_types, (uintptr_t)type) = known;
  }
  return known == SPLIT;
}

static LLVMValueRef move(struct split_access *access, LLVMTypeRef type, uint64_t offset,
                         LLVMValueRef stored);

static LLVMValueRef move_whole(struct split_access *access, LLVMTypeRef type, uint64_t offset,
                               LLVMValueRef stored) {
  struct regularizer *regularizer = access->regularizer;
  LLVMValueRef pointer =
      build_offset(regularizer, access->pointer, build_size(regularizer, offset), type);
  return build_access(regularizer, pointer, type, stored,
                      target_alignment_at(access->alignment, offset), access->is_volatile);
}

static LLVMValueRef move_members(struct split_access *access, LLVMTypeRef type, uint64_t offset,
                                 LLVMValueRef stored) {
  struct regularizer *regularizer = access->regularizer;
  LLVMTargetDataRef layout = regularizer->target->layout;
  LLVMValueRef result = LLVMGetUndef(type);
  for (unsigned i = 0; i < ir_member_count(type); i++) {
    LLVMTypeRef member_type = ir_member_type(type, i);
    const uint64_t start = ir_type_is(type, LLVMStructTypeKind)
                               ? LLVMOffsetOfElement(layout, type, i)
                               : i * LLVMABISizeOfType(layout, member_type);
    LLVMValueRef member = NULL;
    if (stored)
      member = ir_components(type) ? build_element(regularizer, stored, i)
                                   : LLVMBuildExtractValue(regularizer->builder, stored, i, "");
    member = move(access, member_type, offset + start, member);
    if (!stored)
      result = ir_components(type)
                   ? build_insert(regularizer, result, member, i)
                   : LLVMBuildInsertValue(regularizer->builder, result, member, i, "");
  }
  return result;
}

// Loads a value, or stores `stored` if that is not NULL.
static LLVMValueRef move(struct split_access *access, LLVMTypeRef type, uint64_t offset,
                         LLVMValueRef stored) {
  struct regularizer *regularizer = access->regularizer;
  if (++access->pieces > PIECE_LIMIT)
    regularize_refuse(regularizer, "the access has more than %d pieces", PIECE_LIMIT);
  if (!is_split(regularizer, type, 0))
    return move_whole(access, type, offset, stored);
  const unsigned bits = ir_integer_bits(type);
  if (!bits || (ir_components(type) && bits == target_container_bits(bits)))
    return move_members(access, type, offset, stored);

  // An odd integer, or a vector of packed bits, is a run of the largest units that divide it.
  const uint64_t size = LLVMStoreSizeOfType(regularizer->target->layout, type);
  const unsigned unit = target_alignment_at(sizeof(uint64_t), size);
  LLVMTypeRef units = build_integer_type(regularizer, NULL, unit * 8);
  if (size == unit) {
    LLVMValueRef whole =
        move_whole(access, units, offset, stored ? build_repack(regularizer, stored, units) : NULL);
    return stored ? whole : build_repack(regularizer, whole, type);
  }
  units = LLVMVectorType(units, (unsigned)(size / unit));
  LLVMValueRef run =
      move_members(access, units, offset, stored ? build_repack(regularizer, stored, units) : NULL);
  return stored ? run : build_repack(regularizer, run, type);
}

LLVMValueRef regularize_access(struct regularizer *regularizer, LLVMValueRef load_or_store) {
  LLVMValueRef stored = LLVMIsAStoreInst(load_or_store) ? LLVMGetOperand(load_or_store, 0) : NULL;
  LLVMTypeRef type = LLVMTypeOf(stored ? stored : load_or_store);
  if (!is_split(regularizer, type, 0) ||
      llvm_ordering(load_or_store) != LLVMAtomicOrderingNotAtomic)
    return NULL;
  struct split_access access = {regularizer, LLVMGetOperand(load_or_store, stored != NULL),
                                LLVMGetAlignment(load_or_store), LLVMGetVolatile(load_or_store)};
  return move(&access, type, 0, stored);
}
