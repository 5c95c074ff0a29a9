#include "translator/debug/dialect.h"

#include "spirv/grammar.h"

#include "base/vector.h"

#include <stdio.h>
#include <string.h>

static const struct debug_word flags[] = {
    {"DIFlagProtected", DEBUG_OPENCL(FlagIsProtected)},
    {"DIFlagPrivate", DEBUG_OPENCL(FlagIsPrivate)},
    {"DIFlagPublic", DEBUG_OPENCL(FlagIsPublic)},
    {"DIFlagFwdDecl", DEBUG_OPENCL(FlagFwdDecl)},
    {"DIFlagArtificial", DEBUG_OPENCL(FlagArtificial)},
    {"DIFlagExplicit", DEBUG_OPENCL(FlagExplicit)},
    {"DIFlagPrototyped", DEBUG_OPENCL(FlagPrototyped)},
    {"DIFlagObjectPointer", DEBUG_OPENCL(FlagObjectPointer)},
    {"DIFlagStaticMember", DEBUG_OPENCL(FlagStaticMember)},
    {"DIFlagLValueReference", DEBUG_OPENCL(FlagLValueReference)},
    {"DIFlagRValueReference", DEBUG_OPENCL(FlagRValueReference)},
    {"DIFlagEnumClass", DEBUG_OPENCL(FlagIsEnumClass)},
    {"DIFlagTypePassByValue", DEBUG_OPENCL(FlagTypePassByValue)},
    {"DIFlagTypePassByReference", DEBUG_OPENCL(FlagTypePassByReference)},
    {"DIFlagBitField", DEBUG_FLAG_BIT_FIELD, true},
    {0},
};

static const struct debug_word function_flags[] = {
    {"DISPFlagLocalToUnit", DEBUG_OPENCL(FlagIsLocal)},
    {"DISPFlagDefinition", DEBUG_OPENCL(FlagIsDefinition)},
    {"DISPFlagOptimized", DEBUG_OPENCL(FlagIsOptimized)},
    {0},
};

static const struct debug_word encodings[] = {
    {"DW_ATE_address", DEBUG_OPENCL(Address)},
    {"DW_ATE_boolean", DEBUG_OPENCL(Boolean)},
    {"DW_ATE_float", DEBUG_OPENCL(Float)},
    {"DW_ATE_signed", DEBUG_OPENCL(Signed)},
    {"DW_ATE_signed_char", DEBUG_OPENCL(SignedChar)},
    {"DW_ATE_unsigned", DEBUG_OPENCL(Unsigned)},
    {"DW_ATE_unsigned_char", DEBUG_OPENCL(UnsignedChar)},
    {"DW_ATE_UTF", DEBUG_OPENCL(Unsigned)},
    {"DW_ATE_complex_float", 8, true},
    {0},
};

static const struct debug_word languages[] = {
    {"DW_LANG_Python", 200, true},
    {"DW_LANG_Julia", 201, true},
    {"DW_LANG_Rust", 202, true},
    {"DW_LANG_D", 203, true},
    {"DW_LANG_Fortran77", 204, true},
    {"DW_LANG_Fortran90", 205, true},
    {"DW_LANG_Fortran95", 206, true},
    {"DW_LANG_Fortran03", 207, true},
    {"DW_LANG_Fortran08", 208, true},
    {"DW_LANG_Fortran18", 209, true},
    {"DW_LANG_C", 210, true},
    {"DW_LANG_C99", 211, true},
    {"DW_LANG_C11", 212, true},
    {"DW_LANG_C17", 213, true},
    {"DW_LANG_C_plus_plus", 214, true},
    {"DW_LANG_C_plus_plus_03", 215, true},
    {"DW_LANG_C_plus_plus_11", 216, true},
    {"DW_LANG_C_plus_plus_14", 217, true},
    {"DW_LANG_C_plus_plus_17", 218, true},
    {"DW_LANG_C_plus_plus_20", 219, true},
    {"DW_LANG_OpenCL", SpvSourceLanguageOpenCL_C},
    {"DW_LANG_C99", SpvSourceLanguageOpenCL_C},
    {"DW_LANG_C_plus_plus_17", SpvSourceLanguageCPP_for_OpenCL},
    {"DW_LANG_C_plus_plus_20", SpvSourceLanguageCPP_for_OpenCL},
    {"DW_LANG_C_plus_plus_14", SpvSourceLanguageCPP_for_OpenCL},
    {"DW_LANG_C_plus_plus_11", SpvSourceLanguageCPP_for_OpenCL},
    {"DW_LANG_C_plus_plus", SpvSourceLanguageCPP_for_OpenCL},
    {"DW_LANG_C_plus_plus_14", SpvSourceLanguageOpenCL_CPP},
    {0},
};

static const struct debug_word qualifiers[] = {
    {"DW_TAG_const_type", DEBUG_OPENCL(ConstType)},
    {"DW_TAG_volatile_type", DEBUG_OPENCL(VolatileType)},
    {"DW_TAG_restrict_type", DEBUG_OPENCL(RestrictType)},
    {"DW_TAG_atomic_type", DEBUG_OPENCL(AtomicType)},
    {0},
};

static const struct debug_word composites[] = {
    {"DW_TAG_class_type", DEBUG_OPENCL(Class)},
    {"DW_TAG_structure_type", DEBUG_OPENCL(Structure)},
    {"DW_TAG_union_type", DEBUG_OPENCL(Union)},
    {0},
};

static const struct debug_word checksums[] = {
    {"CSK_MD5", 0}, {"CSK_SHA1", 1}, {"CSK_SHA256", 2}, {0}};

static const struct debug_word address_spaces[] = {
    {"0", SpvStorageClassFunction},        {"1", SpvStorageClassCrossWorkgroup},
    {"2", SpvStorageClassUniformConstant}, {"3", SpvStorageClassWorkgroup},
    {"4", SpvStorageClassGeneric},         {0},
};

static const struct debug_word *const vocabularies[] = {
    [DEBUG_FLAGS] = flags,           [DEBUG_FUNCTION_FLAGS] = function_flags,
    [DEBUG_ENCODINGS] = encodings,   [DEBUG_LANGUAGES] = languages,
    [DEBUG_QUALIFIERS] = qualifiers, [DEBUG_COMPOSITES] = composites,
    [DEBUG_CHECKSUMS] = checksums,   [DEBUG_ADDRESS_SPACES] = address_spaces,
};

static bool spells(const char *keyword, const char *text, size_t length) {
  return strncmp(keyword, text, length) == 0 && !keyword[length];
}

const struct debug_word *debug_word_named(enum debug_vocabulary vocabulary, const char *keyword,
                                          size_t length, bool allows_extended) {
  for (const struct debug_word *word = vocabularies[vocabulary]; word->keyword; word++)
    if (spells(word->keyword, keyword, length) && (allows_extended || !word->is_extended))
      return word;
  return NULL;
}

const char *debug_keyword(enum debug_vocabulary vocabulary, uint32_t number) {
  for (const struct debug_word *word = vocabularies[vocabulary]; word->keyword; word++)
    if (word->number == number)
      return word->keyword;
  return NULL;
}

// Those that LLVM accepts. Past 9 the numbers are llvm-spirv's, and follow DWARF's order.
static const struct {
  const char *name;
  uint8_t number, operand_count;
  bool is_signed;
  bool is_family; // 32 operations, named with a suffix from 0
} operations[] = {
    {"deref", 0},
    {"plus", 1},
    {"minus", 2},
    {"plus_uconst", 3, 1},
    {"bit_piece", 4, 2},
    {"swap", 5},
    {"xderef", 6},
    {"stack_value", 7},
    {"constu", 8, 1},
    {"LLVM_fragment", 9, 2},
    {"LLVM_convert", 10, 2},
    {"consts", 20, 1, true},
    {"dup", 21},
    {"drop", 22},
    {"over", 23},
    {"rot", 25},
    {"abs", 26},
    {"and", 27},
    {"div", 28},
    {"mod", 29},
    {"mul", 30},
    {"neg", 31},
    {"not", 32},
    {"or", 33},
    {"shl", 34},
    {"shr", 35},
    {"shra", 36},
    {"xor", 37},
    {"eq", 39},
    {"ge", 40},
    {"gt", 41},
    {"le", 42},
    {"lt", 43},
    {"ne", 44},
    {"lit", 46, 0, false, true},
    {"reg", 78, 0, false, true},
    {"breg", 110, 1, true, true},
    {"regx", 142, 1},
    {"bregx", 144, 2, true},
    {"deref_size", 146, 1},
    {"xderef_size", 147, 1},
    {"push_object_address", 149},
    {"LLVM_arg", DEBUG_OPERATION_ARGUMENT, 1},
    {"LLVM_implicit_pointer", 166},
    {"LLVM_tag_offset", 167, 1},
};

enum { FAMILY_SIZE = 32 };

bool debug_operation_numbered(uint32_t number, struct debug_operation *operation) {
  for (size_t row = 0; row < COUNT_OF(operations); row++) {
    const uint32_t member = number - operations[row].number;
    if (member >= (operations[row].is_family ? FAMILY_SIZE : 1))
      continue;
    *operation = (struct debug_operation){.number = number,
                                          .operand_count = operations[row].operand_count,
                                          .is_signed = operations[row].is_signed};
    const int length =
        snprintf(operation->keyword, sizeof operation->keyword, "DW_OP_%s", operations[row].name);
    if (operations[row].is_family)
      snprintf(operation->keyword + length, sizeof operation->keyword - length, "%u", member);
    return true;
  }
  return false;
}

bool debug_operation_named(const char *keyword, size_t length, struct debug_operation *operation) {
  for (uint32_t number = 0; number <= operations[COUNT_OF(operations) - 1].number; number++)
    if (debug_operation_numbered(number, operation) && spells(operation->keyword, keyword, length))
      return true;
  return false;
}
