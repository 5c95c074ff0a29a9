#include "translator/llvm_versions.h"

#include "base/vector.h"

#include <llvm-c/IRReader.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned llvm_major_version(void) {
  return LLVM_VERSION_MAJOR;
}

bool llvm_parse(LLVMContextRef context, LLVMMemoryBufferRef buffer, LLVMModuleRef *module,
                char **message) {
#if LLVM_VERSION_MAJOR >= 22
  const bool failed = LLVMParseIRInContext2(context, buffer, module, message);
  LLVMDisposeMemoryBuffer(buffer);
  return !failed;
#else
  return !LLVMParseIRInContext(context, buffer, module, message);
#endif
}

bool llvm_has_typed_pointers(void) {
  return LLVM_VERSION_MAJOR < 17;
}

void llvm_use_typed_pointers(LLVMContextRef context, bool typed) {
#if LLVM_VERSION_MAJOR < 17
  LLVMContextSetOpaquePointers(context, !typed);
#else
  (void)context, (void)typed;
#endif
}

LLVMTypeRef llvm_pointee(LLVMTypeRef pointer) {
  return LLVMPointerTypeIsOpaque(pointer) ? NULL : LLVMGetElementType(pointer);
}

LLVMTypeRef llvm_make_target_type(LLVMContextRef context, const struct llvm_target_type *parts) {
#if LLVM_VERSION_MAJOR >= 16
  struct llvm_target_type copy = *parts;
  return LLVMTargetExtTypeInContext(context, copy.name, &copy.type, copy.type != NULL,
                                    copy.integers, copy.integer_count);
#else
  (void)context, (void)parts;
  return NULL;
#endif
}

#if LLVM_VERSION_MAJOR >= 16 && LLVM_VERSION_MAJOR < 19
// From target("spirv.Image", void, 1, 0). SPIR-V's handles take only scalars as type parameters.
static void parse_target_type(LLVMTypeRef type, struct llvm_target_type *parts) {
  LLVMContextRef context = LLVMGetTypeContext(type);
  char *printed = LLVMPrintTypeToString(type);
  sscanf(printed, "target(\"%63[^\"]", parts->name);
  for (const char *item = strstr(printed, ", "); item; item = strstr(item, ", ")) {
    item += 2;
    if (*item >= '0' && *item <= '9' && parts->integer_count < LLVM_TARGET_INTEGER_LIMIT)
      parts->integers[parts->integer_count++] = (unsigned)strtoul(item, NULL, 10);
    else if (*item == 'i')
      parts->type = LLVMIntTypeInContext(context, (unsigned)strtoul(item + 1, NULL, 10));
    else
      parts->type = *item == 'f'   ? LLVMFloatTypeInContext(context)
                    : *item == 'h' ? LLVMHalfTypeInContext(context)
                                   : LLVMVoidTypeInContext(context);
  }
  LLVMDisposeMessage(printed);
}
#endif

bool llvm_read_target_type(LLVMTypeRef type, struct llvm_target_type *parts) {
#if LLVM_VERSION_MAJOR >= 16
  if (LLVMGetTypeKind(type) != LLVMTargetExtTypeKind)
    return false;
  *parts = (struct llvm_target_type){0};
#if LLVM_VERSION_MAJOR >= 19
  snprintf(parts->name, sizeof parts->name, "%s", LLVMGetTargetExtTypeName(type));
  if (LLVMGetTargetExtTypeNumTypeParams(type))
    parts->type = LLVMGetTargetExtTypeTypeParam(type, 0);
  for (unsigned i = 0; i < LLVMGetTargetExtTypeNumIntParams(type) && i < LLVM_TARGET_INTEGER_LIMIT;
       i++)
    parts->integers[parts->integer_count++] = LLVMGetTargetExtTypeIntParam(type, i);
#else
  parse_target_type(type, parts);
#endif
  return true;
#else
  (void)type, (void)parts;
  return false;
#endif
}

LLVMOpcode llvm_common_opcode(LLVMOpcode opcode) {
#if LLVM_VERSION_MAJOR >= 22
  if (opcode == LLVMPtrToAddr)
    return LLVMPtrToInt;
#endif
  return opcode;
}

uint64_t llvm_array_length(LLVMTypeRef array) {
#if LLVM_VERSION_MAJOR >= 17
  return LLVMGetArrayLength2(array);
#else
  return LLVMGetArrayLength(array);
#endif
}

#if LLVM_VERSION_MAJOR < 20
// Printing an instruction in place numbers its whole module first, so a loose copy is printed.
// Its operands are undefined for the same reason.
static char *print_alone(LLVMValueRef instruction) {
  LLVMValueRef copy = LLVMInstructionClone(instruction);
  for (int i = 0; i < LLVMGetNumOperands(copy); i++)
    LLVMSetOperand(copy, i, LLVMGetUndef(LLVMTypeOf(LLVMGetOperand(copy, i))));
  char *printed = LLVMPrintValueToString(copy);
  LLVMDeleteInstruction(copy);
  return printed;
}
#endif

#if LLVM_VERSION_MAJOR < 18
static unsigned printed_flags(LLVMValueRef instruction) {
  static const char *const words[] = {" reassoc ",  " nnan ", " ninf ", " nsz ", " arcp ",
                                      " contract ", " afn ",  " nsw ",  " nuw "};
  char *printed = print_alone(instruction);
  unsigned flags = strstr(printed, " fast ") ? LLVM_FLAGS_FAST : 0;
  for (unsigned bit = 0; bit < COUNT_OF(words); bit++)
    flags |= strstr(printed, words[bit]) ? 1U << bit : 0;
  LLVMDisposeMessage(printed);
  return flags;
}
#endif

unsigned llvm_fast_math_flags(LLVMValueRef instruction) {
#if LLVM_VERSION_MAJOR >= 18
  return LLVMCanValueUseFastMathFlags(instruction) ? LLVMGetFastMathFlags(instruction) : 0;
#else
  return printed_flags(instruction) & LLVM_FLAGS_FAST;
#endif
}

unsigned llvm_wrap_flags(LLVMValueRef instruction) {
#if LLVM_VERSION_MAJOR >= 17
  return (LLVMGetNSW(instruction) ? LLVM_FLAG_NO_SIGNED_WRAP : 0) |
         (LLVMGetNUW(instruction) ? LLVM_FLAG_NO_UNSIGNED_WRAP : 0);
#else
  return printed_flags(instruction) & ~LLVM_FLAGS_FAST;
#endif
}

bool llvm_has_sync_scope(LLVMValueRef instruction, const char *scope) {
#if LLVM_VERSION_MAJOR >= 20
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
  return LLVMGetAtomicSyncScopeID(instruction) == LLVMGetSyncScopeID(context, scope, strlen(scope));
#else
  char *printed = print_alone(instruction);
  char name[64] = "";
  const char *found = strstr(printed, "syncscope(");
  if (found)
    sscanf(found, "syncscope(\"%63[^\"]", name);
  LLVMDisposeMessage(printed);
  return strcmp(name, scope) == 0;
#endif
}

LLVMAtomicOrdering llvm_ordering(LLVMValueRef instruction) {
#if LLVM_VERSION_MAJOR < 18
  if (LLVMIsAFenceInst(instruction)) {
    char *printed = print_alone(instruction);
    const LLVMAtomicOrdering ordering = strstr(printed, " acquire")   ? LLVMAtomicOrderingAcquire
                                        : strstr(printed, " release") ? LLVMAtomicOrderingRelease
                                        : strstr(printed, " acq_rel")
                                            ? LLVMAtomicOrderingAcquireRelease
                                            : LLVMAtomicOrderingSequentiallyConsistent;
    LLVMDisposeMessage(printed);
    return ordering;
  }
#endif
  return LLVMGetOrdering(instruction);
}

const char *llvm_atomic_operation(LLVMValueRef instruction) {
  // In the order of LLVMAtomicRMWBinOp, to which each release has added.
  static const char *const names[] = {
      "xchg", "add",       "sub",       "and",       "nand",     "or",       "xor",
      "max",  "min",       "umax",      "umin",      "fadd",     "fsub",     "fmax",
      "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum"};
#if LLVM_VERSION_MAJOR >= 16 && LLVM_VERSION_MAJOR < 19
  // These releases have the wrapping operations, but their C API aborts on them.
  char *printed = print_alone(instruction);
  const bool increments = strstr(printed, " uinc_wrap "),
             decrements = strstr(printed, " udec_wrap ");
  LLVMDisposeMessage(printed);
  if (increments || decrements)
    return increments ? "uinc_wrap" : "udec_wrap";
#endif
  const size_t operation = LLVMGetAtomicRMWBinOp(instruction);
  return operation < COUNT_OF(names) ? names[operation] : "unknown";
}

LLVMValueRef llvm_switch_case(LLVMValueRef instruction, unsigned index) {
#if LLVM_VERSION_MAJOR >= 22
  return LLVMGetSwitchCaseValue(instruction, index);
#else
  return LLVMGetOperand(instruction, 2 * index);
#endif
}

LLVMAttributeRef llvm_attribute(LLVMValueRef function, unsigned index, const char *name) {
  if (!LLVMGetAttributeCountAtIndex(function, index))
    return NULL;
  const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  return kind ? LLVMGetEnumAttributeAtIndex(function, index, kind) : NULL;
}

enum llvm_memory llvm_function_memory(LLVMValueRef function) {
  // From LLVM 16, two bits for each kind of memory: the lower is reading, the upper writing.
  LLVMAttributeRef memory = llvm_attribute(function, LLVMAttributeFunctionIndex, "memory");
  if (memory) {
    const uint64_t effects = LLVMGetEnumAttributeValue(memory);
    return !effects ? LLVM_MEMORY_NONE : effects & 0xaaaaaaaa ? LLVM_MEMORY_ANY : LLVM_MEMORY_READ;
  }
  if (llvm_attribute(function, LLVMAttributeFunctionIndex, "readnone"))
    return LLVM_MEMORY_NONE;
  return llvm_attribute(function, LLVMAttributeFunctionIndex, "readonly") ? LLVM_MEMORY_READ
                                                                          : LLVM_MEMORY_ANY;
}

bool llvm_parameter_is_not_captured(LLVMValueRef function, unsigned index) {
  LLVMAttributeRef captures = llvm_attribute(function, index + 1, "captures");
  return captures ? !LLVMGetEnumAttributeValue(captures)
                  : llvm_attribute(function, index + 1, "nocapture") != NULL;
}

static LLVMAttributeRef make_attribute(LLVMContextRef context, const char *name, uint64_t value) {
  return LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(name, strlen(name)),
                                 value);
}

LLVMAttributeRef llvm_memory_attribute(LLVMContextRef context, enum llvm_memory memory) {
  const bool reads = memory == LLVM_MEMORY_READ;
  if (LLVM_VERSION_MAJOR < 16)
    return make_attribute(context, reads ? "readonly" : "readnone", 0);
  // LLVM 21 and 22 each added kinds of memory.
  const uint64_t everywhere = LLVM_VERSION_MAJOR < 21   ? 0x15
                              : LLVM_VERSION_MAJOR < 22 ? 0x55
                                                        : 0x555;
  return make_attribute(context, "memory", reads ? everywhere : 0);
}

LLVMAttributeRef llvm_not_captured(LLVMContextRef context) {
  return make_attribute(context, LLVM_VERSION_MAJOR < 21 ? "nocapture" : "captures", 0);
}

void llvm_add_fast_math_flags(LLVMValueRef instruction, unsigned flags) {
#if LLVM_VERSION_MAJOR >= 18
  if (LLVMCanValueUseFastMathFlags(instruction))
    LLVMSetFastMathFlags(instruction, flags);
#else
  (void)instruction, (void)flags;
#endif
}

LLVMValueRef llvm_build_wrapping(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef left,
                                 LLVMValueRef right, unsigned flags) {
  const bool is_signed = flags & LLVM_FLAG_NO_SIGNED_WRAP;
#if LLVM_VERSION_MAJOR >= 18
  LLVMValueRef result = LLVMBuildBinOp(builder, opcode, left, right, "");
  if (flags && LLVMIsAInstruction(result) &&
      (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl)) {
    LLVMSetNSW(result, is_signed);
    LLVMSetNUW(result, (flags & LLVM_FLAG_NO_UNSIGNED_WRAP) != 0);
  }
  return result;
#else
  switch (flags ? opcode : 0) {
  case LLVMAdd: return (is_signed ? LLVMBuildNSWAdd : LLVMBuildNUWAdd)(builder, left, right, "");
  case LLVMSub: return (is_signed ? LLVMBuildNSWSub : LLVMBuildNUWSub)(builder, left, right, "");
  case LLVMMul: return (is_signed ? LLVMBuildNSWMul : LLVMBuildNUWMul)(builder, left, right, "");
  default: return LLVMBuildBinOp(builder, opcode, left, right, "");
  }
#endif
}

bool llvm_annotations_take_any_string(void) {
  return LLVM_VERSION_MAJOR >= 16;
}

void llvm_use_debug_intrinsics(LLVMModuleRef module) {
#if LLVM_VERSION_MAJOR == 19 || LLVM_VERSION_MAJOR == 20
  LLVMSetIsNewDbgInfoFormat(module, false);
#else
  (void)module;
#endif
}

bool llvm_next_debug_record(LLVMValueRef instruction, struct llvm_debug_record *record) {
#if LLVM_VERSION_MAJOR >= 22
  LLVMDbgRecordRef next =
      record->record ? LLVMGetNextDbgRecord(record->record) : LLVMGetFirstDbgRecord(instruction);
  while (next && LLVMDbgRecordGetKind(next) == LLVMDbgRecordLabel)
    next = LLVMGetNextDbgRecord(next);
  if (next)
    *record = (struct llvm_debug_record){LLVMDbgRecordGetKind(next) == LLVMDbgRecordDeclare,
                                         LLVMDbgVariableRecordGetVariable(next),
                                         LLVMDbgVariableRecordGetExpression(next),
                                         LLVMDbgRecordGetDebugLoc(next),
                                         NULL,
                                         next};
  return next;
#else
  (void)instruction, (void)record;
  return false;
#endif
}

LLVMValueRef llvm_debug_record_value(const struct llvm_debug_record *record, unsigned index) {
#if LLVM_VERSION_MAJOR >= 22
  if (record->record)
    return LLVMDbgVariableRecordGetValue(record->record, index);
#endif
  return index ? NULL : record->value;
}

const char *llvm_nearest_language(const char *keyword) {
  static const char *const earlier[][2] = {{"DW_LANG_C_plus_plus_17", "DW_LANG_C_plus_plus_14"},
                                           {"DW_LANG_C_plus_plus_20", "DW_LANG_C_plus_plus_14"},
                                           {"DW_LANG_C17", "DW_LANG_C11"},
                                           {"DW_LANG_Fortran18", "DW_LANG_Fortran08"}};
  for (size_t i = 0; LLVM_VERSION_MAJOR < 16 && i < sizeof earlier / sizeof *earlier; i++)
    if (strcmp(keyword, earlier[i][0]) == 0)
      return earlier[i][1];
  return keyword;
}

bool llvm_wants_source_in_every_file(void) {
  return LLVM_VERSION_MAJOR < 18;
}

bool llvm_keeps_imports_in_functions(void) {
  return LLVM_VERSION_MAJOR >= 17;
}

bool llvm_tags_static_members_as_variables(void) {
  return LLVM_VERSION_MAJOR >= 18;
}
