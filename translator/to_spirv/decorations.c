// Linkage, the flags of instructions, and decorations given as metadata.
#include "translator/extensions/extensions.h"

#include <string.h>

static void push_string(struct writer *writer, const char *string) {
  spirv_push_string(writer->builder, string, strlen(string));
}

// Another module defines what is available_externally. A copy of code or of a constant serves as
// well.
bool writer_is_import(LLVMValueRef global) {
  return LLVMIsDeclaration(global) ||
         (LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage &&
          LLVMIsAGlobalVariable(global) && !LLVMIsGlobalConstant(global));
}

void writer_link_as(struct writer *writer, spirv_id id, const char *name, SpvLinkageType type) {
  const size_t mark = spirv_mark(writer->builder);
  spirv_push_words(writer->builder, SPIRV_WORDS(id, SpvDecorationLinkageAttributes));
  push_string(writer, name);
  spirv_push(writer->builder, type);
  spirv_emit_pushed(writer->builder, SpvOpDecorate, 0, mark);
}

void writer_link(struct writer *writer, spirv_id id, LLVMValueRef global) {
  const LLVMLinkage linkage = LLVMGetLinkage(global);
  if (writer_is_import(global))
    writer_link_as(writer, id, ir_name(global), SpvLinkageTypeImport);
  else if (linkage == LLVMLinkOnceODRLinkage &&
           spirv_allows_extension(writer->builder, "SPV_KHR_linkonce_odr"))
    writer_link_as(writer, id, ir_name(global), SpvLinkageTypeLinkOnceODR);
  else if (!ir_is_internal(global) && linkage != LLVMAvailableExternallyLinkage)
    writer_link_as(writer, id, ir_name(global), SpvLinkageTypeExport);
}

// An id may have only one Alignment.
void writer_align(struct writer *writer, spirv_id id, unsigned alignment) {
  if (alignment && !(*map_slot(writer->arena, &writer->aligned, id))++)
    spirv_decorate(writer->builder, id, SPIRV_WORDS(SpvDecorationAlignment, alignment));
}

// The largest operand that the metadata gives the decoration, or 0.
static uint64_t described(struct writer *writer, LLVMValueRef node, SpvDecoration decoration) {
  const struct ir_list decorations = ir_node(writer->arena, node);
  uint64_t largest = 0;
  for (size_t i = 0; i < decorations.count; i++) {
    const struct ir_list list = ir_list_node(writer->arena, decorations, i);
    if (ir_list_integer(list, 0, UINT32_MAX) == decoration && ir_list_integer(list, 1, 0) > largest)
      largest = ir_list_integer(list, 1, 0);
  }
  return largest;
}

unsigned writer_alignment(struct writer *writer, unsigned alignment, LLVMValueRef decorations) {
  const unsigned asked = (unsigned)described(writer, decorations, SpvDecorationAlignment);
  return asked > alignment ? asked : alignment;
}

void writer_decorate_string(struct writer *writer, spirv_id id, SpvDecoration decoration,
                            const char *string) {
  const size_t mark = spirv_mark(writer->builder);
  spirv_push_words(writer->builder, SPIRV_WORDS(id, decoration));
  push_string(writer, string);
  spirv_intern_pushed(writer->builder, SpvOpDecorate, 0, mark);
}

bool writer_push_metadata(struct writer *writer, const struct spirv_entry *entry,
                          struct ir_list list, size_t first) {
  const size_t count = list.count - first, rules = entry->operand_count;
  const bool repeats = rules && entry->operands[rules - 1].quantity == SPIRV_MANY;
  // The grammar gives BankBitsINTEL one literal, and its specification any number.
  if (count + repeats < rules ||
      (count > rules && !repeats && (!rules || entry->value != SpvDecorationBankBitsINTEL)))
    writer_refuse(writer, "InvalidLlvmModule: %s requires exactly %zu extra operand%s, and has %zu",
                  entry->name, rules, rules == 1 ? "" : "s", count);
  bool has_ids = false;
  for (size_t i = 0; i < count; i++) {
    const enum spirv_kind kind = entry->operands[i < rules ? i : rules - 1].kind;
    LLVMValueRef item = list.items[first + i];
    const char *string = ir_list_string(writer->arena, list, first + i);
    const struct spirv_entry *named = spirv_enumerant_named(kind, string, strlen(string));
    const struct ir_list wrapped = ir_node(writer->arena, item);
    if (wrapped.count == 1) // as a constant that is given by its id may be
      item = wrapped.items[0];
    uint64_t literal;
    if (named) {
      spirv_push(writer->builder, named->value);
    } else if (spirv_kind_category(kind) == SPIRV_CATEGORY_ID && item && LLVMIsAConstant(item)) {
      spirv_push(writer->builder, writer_constant(writer, item));
      has_ids = true;
    } else if (kind == SPIRV_KIND_LITERAL_STRING && item && LLVMIsAMDString(item)) {
      push_string(writer, string);
    } else if (kind != SPIRV_KIND_LITERAL_STRING && ir_integer(item, &literal)) {
      spirv_push(writer->builder, (uint32_t)literal);
    } else {
      writer_refuse(writer, "InvalidLlvmModule: operand %zu of %s must be a %s", i + 1, entry->name,
                    spirv_kind_name(kind));
    }
  }
  return has_ids;
}

bool writer_is_available(const struct writer *writer, const struct spirv_entry *entry) {
  if (entry->capability_count && !entry->extension_count)
    entry = spirv_enumerant(SPIRV_KIND_CAPABILITY, entry->capabilities[0]);
  for (size_t i = 0; i < entry->extension_count; i++)
    if (spirv_allows_extension(writer->builder, entry->extensions[i]))
      return true;
  return !entry->extension_count || spirv_allows_version(writer->builder, entry->version);
}

// A host finds and starts a variable by these, so they are not left out as hints are.
static bool is_for_host(uint64_t kind) {
  return (kind >= SpvDecorationDraftHostAccessINTEL && kind <= SpvDecorationImplementInCSRINTEL) ||
         (kind >= SpvDecorationHostAccessINTEL && kind <= SpvDecorationImplementInRegisterMapINTEL);
}

void writer_decorate_from_metadata(struct writer *writer, spirv_id id, LLVMValueRef node) {
  const struct ir_list decorations = ir_node(writer->arena, node);
  for (size_t i = 0; i < decorations.count; i++) {
    const struct ir_list list = ir_list_node(writer->arena, decorations, i);
    const uint64_t kind = ir_list_integer(list, 0, UINT32_MAX);
    const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_DECORATION, (uint32_t)kind);
    if (!entry)
      writer_refuse(writer, "InvalidLlvmModule: spirv.Decorations names no known decoration");
    // Two follow from the value's own name and linkage, and only shaders relax precision.
    if (kind == SpvDecorationLinkageAttributes || kind == SpvDecorationBuiltIn ||
        kind == SpvDecorationRelaxedPrecision ||
        (!writer_is_available(writer, entry) && !is_for_host(kind)))
      continue;
    if (kind == SpvDecorationAlignment && (*map_slot(writer->arena, &writer->aligned, id))++)
      continue;
    const size_t mark = spirv_mark(writer->builder);
    spirv_push_words(writer->builder, SPIRV_WORDS(id, entry->value));
    const bool has_ids = writer_push_metadata(writer, entry, list, 1);
    spirv_intern_pushed(writer->builder, has_ids ? SpvOpDecorateId : SpvOpDecorate, 0, mark);
  }
}

static void decorate_wrapping(struct writer *writer, LLVMValueRef instruction, spirv_id id) {
  static const char extension[] = "SPV_KHR_no_integer_wrap_decoration";
  const bool is_core = spirv_allows_version(writer->builder, SPIRV_VERSION(1, 4));
  if (!is_core && !spirv_allows_extension(writer->builder, extension))
    return;
  const unsigned flags = llvm_wrap_flags(instruction);
  if (!flags || writer_is_speculative(writer, instruction))
    return;
  // Interned, since metadata may say the same.
  if (flags & LLVM_FLAG_NO_SIGNED_WRAP)
    spirv_intern(writer->builder, SpvOpDecorate, 0, SPIRV_WORDS(id, SpvDecorationNoSignedWrap));
  if (flags & LLVM_FLAG_NO_UNSIGNED_WRAP)
    spirv_intern(writer->builder, SpvOpDecorate, 0, SPIRV_WORDS(id, SpvDecorationNoUnsignedWrap));
}

static uint32_t fast_math_mask(struct writer *writer, unsigned flags) {
  static const struct {
    unsigned flag;
    uint32_t mask;
  } bits[] = {
      {LLVM_FLAG_NO_NANS, SpvFPFastMathModeNotNaNMask},
      {LLVM_FLAG_NO_INFINITIES, SpvFPFastMathModeNotInfMask},
      {LLVM_FLAG_NO_SIGNED_ZEROS, SpvFPFastMathModeNSZMask},
      {LLVM_FLAG_RECIPROCAL, SpvFPFastMathModeAllowRecipMask},
      {LLVM_FLAG_CONTRACT, SpvFPFastMathModeAllowContractFastINTELMask},
      {LLVM_FLAG_REASSOCIATE, SpvFPFastMathModeAllowReassocINTELMask},
  };
  const bool has_controls = writer->target.float_controls2; // which has no Fast
  if (flags == LLVM_FLAGS_FAST && !has_controls)
    return SpvFPFastMathModeFastMask;
  const unsigned extended = LLVM_FLAG_CONTRACT | LLVM_FLAG_REASSOCIATE;
  if (flags & extended && !has_controls &&
      !extension_is_allowed(writer, "SPV_INTEL_fp_fast_math_mode"))
    flags &= ~extended;
  uint32_t mask =
      has_controls && (flags & extended) == extended ? SpvFPFastMathModeAllowTransformMask : 0;
  for (size_t i = 0; i < COUNT_OF(bits); i++)
    mask |= flags & bits[i].flag ? bits[i].mask : 0;
  return mask;
}

// The classes of values that a function's nofpclass attributes rule out of all its floats.
static uint64_t excluded_classes(LLVMValueRef function) {
  uint64_t excluded = UINT64_MAX;
  bool has_floats = false;
  for (unsigned index = 0; index <= LLVMCountParams(function); index++) {
    LLVMTypeRef type = index ? LLVMTypeOf(LLVMGetParam(function, index - 1))
                             : LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (!ir_float_bits(type))
      continue;
    LLVMAttributeRef classes = llvm_attribute(function, index, "nofpclass");
    excluded &= classes ? LLVMGetEnumAttributeValue(classes) : 0;
    has_floats = true;
  }
  return has_floats ? excluded : 0;
}

static unsigned fast_math_flags(LLVMValueRef instruction) {
  enum { NANS = 0x3, INFINITIES = 0x204 }; // as llvm.is.fpclass numbers the classes
  LLVMValueRef function = LLVMIsACallInst(instruction) ? ir_called_function(instruction) : NULL;
  const uint64_t excluded = function ? excluded_classes(function) : 0;
  return llvm_fast_math_flags(instruction) | ((excluded & NANS) == NANS ? LLVM_FLAG_NO_NANS : 0) |
         ((excluded & INFINITIES) == INFINITIES ? LLVM_FLAG_NO_INFINITIES : 0);
}

static void decorate_fast_math(struct writer *writer, LLVMValueRef instruction, spirv_id id,
                               uint32_t version) {
  unsigned flags = fast_math_flags(instruction);
  if (flags && ir_attachment(instruction, IR_FROZEN))
    flags &= ~(unsigned)(LLVM_FLAG_NO_NANS | LLVM_FLAG_NO_INFINITIES);
  const uint32_t mask = fast_math_mask(writer, flags);
  if (writer->target.float_controls2) // which lets any operation have flags
    version = SPIRV_VERSION(1, 0);
  if (!mask || !spirv_allows_version(writer->builder, version) ||
      described(writer, ir_attachment(instruction, "spirv.Decorations"),
                SpvDecorationFPFastMathMode))
    return;
  spirv_require_version(writer->builder, version);
  if (writer->target.float_controls2)
    spirv_require_capability(writer->builder, SpvCapabilityFloatControls2);
  else if (mask >= SpvFPFastMathModeAllowContractFastINTELMask)
    spirv_require_capability(writer->builder, SpvCapabilityFPFastMathModeINTEL);
  spirv_decorate(writer->builder, id, SPIRV_WORDS(SpvDecorationFPFastMathMode, mask));
}

// Before SPIR-V 1.6 only the five binary operations take fast-math flags. Many readers stop short
// of 1.6, so a hint raises the version only if it was asked for, or the IR names SPIR-V itself.
static bool takes_later_flags(struct writer *writer, LLVMValueRef instruction) {
  LLVMValueRef function = LLVMIsACallInst(instruction) ? ir_called_function(instruction) : NULL;
  const struct callee *callee = function ? callee_of(writer, function) : NULL;
  if (callee && callee->kind == CALLEE_EXTENDED)
    return true;
  return (writer->options->max_version || writer->target.version ||
          writer->target.float_controls2) &&
         (!LLVMIsACallInst(instruction) ||
          (callee && callee->builtin && callee->builtin->family == BUILTIN_EXTENDED));
}

void writer_decorate_instruction(struct writer *writer, LLVMValueRef instruction, spirv_id id) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMShl: decorate_wrapping(writer, instruction, id); break;
  case LLVMFAdd:
  case LLVMFSub:
  case LLVMFMul:
  case LLVMFDiv:
  case LLVMFRem: decorate_fast_math(writer, instruction, id, SPIRV_VERSION(1, 0)); break;
  case LLVMFNeg:
  case LLVMFCmp:
  case LLVMCall:
    if (takes_later_flags(writer, instruction))
      decorate_fast_math(writer, instruction, id, SPIRV_VERSION(1, 6));
    break;
  default: break;
  }
  writer_decorate_from_metadata(writer, id, ir_attachment(instruction, "spirv.Decorations"));
  extensions_write_max_error(writer, instruction, id);
}
