#include "translator/to_spirv/ir.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

enum { DESCRIPTION_LIMIT = 160, CAST_CHAIN_LIMIT = 64 };

const char *ir_name(LLVMValueRef value) {
  size_t length;
  const char *name = LLVMGetValueName2(value, &length);
  return length ? name : "";
}

bool ir_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

LLVMOpcode ir_opcode(LLVMValueRef value) {
  return llvm_common_opcode(LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value)
                                                       : LLVMGetInstructionOpcode(value));
}

LLVMTypeRef ir_scalar_type(LLVMTypeRef type) {
  return ir_type_is(type, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type;
}

unsigned ir_components(LLVMTypeRef type) {
  return ir_type_is(type, LLVMVectorTypeKind) ? LLVMGetVectorSize(type) : 0;
}

LLVMTypeRef ir_with_scalar(LLVMTypeRef shape, LLVMTypeRef scalar) {
  const unsigned components = ir_components(shape);
  return components ? LLVMVectorType(scalar, components) : scalar;
}

unsigned ir_integer_bits(LLVMTypeRef type) {
  type = ir_scalar_type(type);
  return ir_type_is(type, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(type) : 0;
}

unsigned ir_float_bits(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(ir_scalar_type(type))) {
  case LLVMHalfTypeKind: return 16;
  case LLVMFloatTypeKind: return 32;
  case LLVMDoubleTypeKind: return 64;
  default: return 0;
  }
}

bool ir_is_bfloat(LLVMTypeRef type) {
  return ir_type_is(ir_scalar_type(type), LLVMBFloatTypeKind);
}

LLVMTypeRef ir_member_type(LLVMTypeRef aggregate, unsigned index) {
  return ir_type_is(aggregate, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(aggregate, index)
                                                   : LLVMGetElementType(aggregate);
}

uint64_t ir_member_count(LLVMTypeRef aggregate) {
  switch (LLVMGetTypeKind(aggregate)) {
  case LLVMStructTypeKind: return LLVMCountStructElementTypes(aggregate);
  case LLVMArrayTypeKind: return llvm_array_length(aggregate);
  default: return ir_components(aggregate);
  }
}

LLVMTypeRef ir_indexed_type(LLVMValueRef address) {
  LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
  for (int i = 2; i < LLVMGetNumOperands(address); i++) {
    uint64_t index = 0;
    ir_integer(LLVMGetOperand(address, i), &index);
    type = ir_member_type(type, (unsigned)index);
  }
  return type;
}

bool ir_counts_bytes(LLVMValueRef address) {
  return ir_integer_bits(LLVMGetGEPSourceElementType(address)) == 8 &&
         !ir_components(LLVMGetGEPSourceElementType(address));
}

bool ir_integer(LLVMValueRef value, uint64_t *integer) {
  if (!value || !LLVMIsAConstantInt(value) || ir_integer_bits(LLVMTypeOf(value)) > 64)
    return false;
  *integer = LLVMConstIntGetZExtValue(value);
  return true;
}

// Reading a float as a double would quiet a signalling NaN.
bool ir_number_bits(LLVMValueRef value, uint64_t *bits) {
  LLVMTypeRef type = LLVMTypeOf(value);
  const unsigned width = ir_is_bfloat(type) ? 16 : ir_float_bits(type);
  if (LLVMIsAConstantFP(value) && width && !ir_components(type))
    value = LLVMConstBitCast(value, LLVMIntTypeInContext(LLVMGetTypeContext(type), width));
  return ir_integer(value, bits);
}

// The C API has no getter past 64 bits, so those are read from their signed decimal form.
void ir_integer_limbs(LLVMValueRef constant, uint64_t limbs[IR_LIMB_LIMIT]) {
  memset(limbs, 0, IR_LIMB_LIMIT * sizeof *limbs);
  if (ir_integer(constant, limbs))
    return;
  char *printed = LLVMPrintValueToString(constant);
  const char *digit = strrchr(printed, ' ') + 1;
  const bool negative = *digit == '-';
  for (digit += negative; *digit; digit++) {
    __extension__ unsigned __int128 carry = (unsigned)(*digit - '0');
    for (size_t i = 0; i < IR_LIMB_LIMIT; i++, carry >>= 64)
      limbs[i] = (uint64_t)(carry += __extension__(unsigned __int128) limbs[i] * 10);
  }
  LLVMDisposeMessage(printed);

  const unsigned bits = ir_integer_bits(LLVMTypeOf(constant));
  bool carry = true;
  for (unsigned i = 0; negative && i < IR_LIMB_LIMIT && i * 64 < bits; i++) {
    limbs[i] = ~limbs[i] + carry;
    carry = carry && !limbs[i];
    if (bits - i * 64 < 64)
      limbs[i] &= (UINT64_C(1) << bits % 64) - 1;
  }
}

static bool adds_nothing(LLVMValueRef address) {
  for (int i = 1; i < LLVMGetNumOperands(address); i++)
    if (!LLVMIsNull(LLVMGetOperand(address, i)))
      return false;
  return true;
}

LLVMValueRef ir_strip_casts(LLVMValueRef pointer) {
  for (unsigned step = 0; step < CAST_CHAIN_LIMIT; step++) {
    const LLVMOpcode opcode = ir_opcode(pointer);
    if (opcode != LLVMBitCast && opcode != LLVMAddrSpaceCast && !LLVMIsAGlobalAlias(pointer) &&
        (opcode != LLVMGetElementPtr || !adds_nothing(pointer)))
      break;
    pointer = LLVMGetOperand(pointer, 0);
  }
  return pointer;
}

LLVMValueRef ir_called_function(LLVMValueRef call) {
  LLVMValueRef called = LLVMGetCalledValue(call);
  return LLVMIsAFunction(LLVMIsAConstant(called) ? ir_strip_casts(called) : called);
}

bool ir_is_kernel(LLVMValueRef function) {
  return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

bool ir_is_block_body(LLVMValueRef function) {
  return strstr(ir_name(function), "_block_invoke") != NULL;
}

bool ir_is_called(LLVMValueRef function) {
  IR_USES (use, function) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsACallInst(user) ? ir_called_function(user) == function
                              : LLVMIsAGlobalAlias(user) && ir_is_called(user))
      return true;
  }
  return false;
}

bool ir_is_internal(LLVMValueRef global) {
  return LLVMGetLinkage(global) == LLVMInternalLinkage ||
         LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

LLVMTypeRef ir_passed_type(LLVMValueRef function, unsigned index) {
  LLVMAttributeRef typed = llvm_attribute(function, index + 1, "byval");
  if (!typed)
    typed = llvm_attribute(function, index + 1, "sret");
  return typed ? LLVMGetTypeAttributeValue(typed) : NULL;
}

unsigned ir_argument_alignment(LLVMValueRef call, unsigned index) {
  static const char name[] = "align";
  LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(
      call, index + 1, LLVMGetEnumAttributeKindForName(name, strlen(name)));
  return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 0;
}

int ir_metadata_choice(LLVMValueRef call, const char *const *names, size_t count) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    unsigned length = 0;
    const char *string = LLVMGetMDString(LLVMGetOperand(call, i), &length);
    for (size_t choice = 0; string && choice < count; choice++)
      if (strlen(names[choice]) == length && memcmp(string, names[choice], length) == 0)
        return (int)choice;
  }
  return -1;
}

static const char *keep_line(struct arena *arena, char *printed) {
  char line[DESCRIPTION_LIMIT];
  const char *start = printed + strspn(printed, " \n");
  snprintf(line, sizeof line, "%.*s", (int)strcspn(start, "\n"), start);
  LLVMDisposeMessage(printed);
  return arena_string(arena, line);
}

const char *ir_describe(struct arena *arena, LLVMValueRef value) {
  if (LLVMIsAGlobalValue(value))
    return arena_format(arena, "@%s", ir_name(value));
  return keep_line(arena, LLVMPrintValueToString(value));
}

const char *ir_declaration(struct arena *arena, LLVMValueRef function) {
  char *printed = LLVMPrintValueToString(function);
  const char *start = strstr(printed, "declare "); // after any comment on its attributes
  if (start)
    memmove(printed, start, strlen(start) + 1);
  return keep_line(arena, printed);
}

const char *ir_describe_type(struct arena *arena, LLVMTypeRef type) {
  return keep_line(arena, LLVMPrintTypeToString(type));
}

// The cause comes last, since scripts written for llvm-spirv match its lines.
void ir_refuse(struct arena *arena, LLVMValueRef value, const char *format, va_list arguments) {
  struct error error;
  error_set_list(&error, format, arguments);
  if (value && LLVMIsAInstruction(value)) {
    error_prefix(&error, "in function %s, at `%s`",
                 ir_name(LLVMGetBasicBlockParent(LLVMGetInstructionParent(value))),
                 ir_describe(arena, value));
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(value, &length);
    if (LLVMInstructionGetDebugLoc(value) && length)
      error_prefix(&error, "%.*s:%u:%u", (int)length, file, LLVMGetDebugLocLine(value),
                   LLVMGetDebugLocColumn(value));
  } else if (value) {
    error_prefix(&error, "in %s %s", LLVMIsAFunction(value) ? "function" : "variable",
                 ir_name(value));
  }
  arena_fail(arena, "%s", error.message);
}

struct ir_list ir_node(struct arena *arena, LLVMValueRef node) {
  if (!node || !LLVMIsAMDNode(node))
    return (struct ir_list){0};
  const size_t count = LLVMGetMDNodeNumOperands(node);
  const struct ir_list list = {ARENA_ARRAY(arena, LLVMValueRef, count), count};
  LLVMGetMDNodeOperands(node, list.items);
  return list;
}

struct ir_list ir_named_metadata(struct arena *arena, LLVMModuleRef module, const char *name) {
  const size_t count = LLVMGetNamedMetadataNumOperands(module, name);
  const struct ir_list list = {ARENA_ARRAY(arena, LLVMValueRef, count), count};
  LLVMGetNamedMetadataOperands(module, name, list.items);
  return list;
}

LLVMValueRef ir_attachment(LLVMValueRef value, const char *kind) {
  const bool is_instruction = LLVMIsAInstruction(value) != NULL;
  if (is_instruction ? !LLVMHasMetadata(value) : !LLVMIsAGlobalObject(value))
    return NULL;
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(value));
  const unsigned id = LLVMGetMDKindIDInContext(context, kind, strlen(kind));
  if (is_instruction)
    return LLVMGetMetadata(value, id);
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(value, &count);
  LLVMValueRef node = NULL;
  for (unsigned i = 0; i < count && !node; i++)
    if (LLVMValueMetadataEntriesGetKind(entries, i) == id)
      node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
  LLVMDisposeValueMetadataEntries(entries);
  return node;
}

struct ir_list ir_list_node(struct arena *arena, struct ir_list list, size_t index) {
  return ir_node(arena, index < list.count ? list.items[index] : NULL);
}

const char *ir_list_string(struct arena *arena, struct ir_list list, size_t index) {
  unsigned length = 0;
  const char *string =
      index < list.count && list.items[index] ? LLVMGetMDString(list.items[index], &length) : NULL;
  return length ? arena_copy(arena, string, length) : "";
}

uint64_t ir_list_integer(struct ir_list list, size_t index, uint64_t absent) {
  if (index < list.count)
    ir_integer(list.items[index], &absent);
  return absent;
}
