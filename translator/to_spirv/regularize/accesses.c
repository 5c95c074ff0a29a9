// Loads and stores of types that SPIR-V keeps in another form touch exactly LLVM's bytes, piece by
// piece. Builtin variables can only be loaded whole.
#include "translator/to_spirv/regularize/regularize.h"

#include "base/vector.h"
#include "spirv/module.h"

enum { PIECE_LIMIT = 1 << 16 };

struct access {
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

static LLVMValueRef move(struct access *access, LLVMTypeRef type, uint64_t offset,
                         LLVMValueRef stored);

static LLVMValueRef move_whole(struct access *access, LLVMTypeRef type, uint64_t offset,
                               LLVMValueRef stored) {
  struct regularizer *regularizer = access->regularizer;
  LLVMTypeRef size_type = build_integer_type(regularizer, NULL, regularizer->target->address_bits);
  LLVMValueRef pointer = build_offset(regularizer, access->pointer,
                                      build_number(regularizer, size_type, (int64_t)offset), type);
  LLVMValueRef piece = stored ? LLVMBuildStore(regularizer->builder, stored, pointer)
                              : LLVMBuildLoad2(regularizer->builder, type, pointer, "");
  const uint64_t both = offset | access->alignment;
  LLVMSetAlignment(piece, (unsigned)(both & -both));
  LLVMSetVolatile(piece, access->is_volatile);
  return piece;
}

static LLVMValueRef move_members(struct access *access, LLVMTypeRef type, uint64_t offset,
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
static LLVMValueRef move(struct access *access, LLVMTypeRef type, uint64_t offset,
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
  const unsigned unit = (unsigned)((size | 8) & -(size | 8));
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
  struct access access = {regularizer, LLVMGetOperand(load_or_store, stored != NULL),
                          LLVMGetAlignment(load_or_store), LLVMGetVolatile(load_or_store)};
  return move(&access, type, 0, stored);
}

// How many bytes `pointer` lies past the variable that it comes from.
static LLVMValueRef distance(struct regularizer *regularizer, LLVMValueRef pointer) {
  LLVMValueRef total = LLVMConstNull(build_integer_type(regularizer, NULL, 64));
  for (; !LLVMIsAGlobalVariable(pointer); pointer = LLVMGetOperand(pointer, 0)) {
    if (ir_opcode(pointer) != LLVMGetElementPtr)
      continue;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
      type = i > 1 ? ir_member_type(type, 0) : type;
      LLVMValueRef index = build_resize(regularizer, LLVMGetOperand(pointer, i), 64, true);
      const uint64_t size = LLVMABISizeOfType(regularizer->target->layout, type);
      total = build_binary(regularizer, LLVMAdd, total,
                           build_with(regularizer, LLVMMul, index, (int64_t)size));
    }
  }
  return total;
}

static void load_whole(struct regularizer *regularizer, LLVMValueRef variable, LLVMValueRef load) {
  LLVMTypeRef held = LLVMGlobalGetValueType(variable), type = LLVMTypeOf(load);
  if (LLVMGetOperand(load, 0) == variable && held == type)
    return;
  regularize_move_to(regularizer, load);
  const unsigned bits = ir_integer_bits(held), size = bits / 8;
  if (!size || !(ir_integer_bits(type) || ir_float_bits(type)))
    regularize_refuse(regularizer, "%s cannot be loaded as that type", ir_name(variable));
  LLVMValueRef value = LLVMBuildLoad2(regularizer->builder, held, variable, "");
  LLVMValueRef offset = distance(regularizer, LLVMGetOperand(load, 0));
  if (LLVMSizeOfTypeInBits(regularizer->target->layout, type) <= bits) {
    if (ir_components(held))
      value = LLVMBuildExtractElement(regularizer->builder, value,
                                      build_with(regularizer, LLVMUDiv, offset, size), "");
    if (LLVMTypeOf(value) != type) {
      offset = build_with(regularizer, LLVMMul, build_with(regularizer, LLVMURem, offset, size), 8);
      value = build_binary(regularizer, LLVMLShr, value,
                           build_resize(regularizer, offset, bits, false));
    }
  } else if (!LLVMIsNull(offset)) {
    regularize_refuse(regularizer, "%s cannot be loaded across its components", ir_name(variable));
  }
  regularize_replace(load,
                     LLVMTypeOf(value) == type ? value : build_repack(regularizer, value, type));
}

static void rewrite_users(struct regularizer *regularizer, LLVMValueRef variable,
                          LLVMValueRef pointer, unsigned depth) {
  VECTOR(LLVMValueRef) users = {0};
  IR_USES (use, pointer) {
    VECTOR_PUSH(regularizer->arena, &users, LLVMGetUser(use));
  }
  VECTOR_FOR_EACH (user, &users) {
    const LLVMOpcode opcode = ir_opcode(*user);
    if (opcode == LLVMLoad)
      load_whole(regularizer, variable, *user);
    if ((opcode != LLVMGetElementPtr && opcode != LLVMBitCast && opcode != LLVMAddrSpaceCast) ||
        depth > SPIRV_NESTING_LIMIT)
      continue;
    rewrite_users(regularizer, variable, *user, depth + 1);
    if (LLVMIsAInstruction(*user) && !LLVMGetFirstUse(*user))
      LLVMInstructionEraseFromParent(*user);
  }
}

void regularize_builtin_variables(struct regularizer *regularizer) {
  IR_GLOBALS (variable, regularizer->module) {
    if (ir_starts_with(ir_name(variable), "__spirv_BuiltIn"))
      rewrite_users(regularizer, variable, variable, 0);
  }
}
