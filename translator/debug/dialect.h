// How SPIR-V's debug instructions spell what LLVM's metadata says. One table serves both
// directions. LLVM's side is the keyword that its assembly uses. Everything here is constant.
#pragma once

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/OpenCLDebugInfo100.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The sets agree on the numbers that they share.
#define DEBUG_OPENCL(name) OpenCLDebugInfo100##name
#define DEBUG_SHADER(name) NonSemanticShaderDebugInfo100##name

// What NonSemantic.Shader.DebugInfo.200 adds.
enum {
  DEBUG_MODULE = 200,
  DEBUG_TYPE_SUBRANGE,
  DEBUG_TYPE_ARRAY_DYNAMIC,
  DEBUG_TYPE_STRING,
  DEBUG_FLAG_BIT_FIELD = 1 << 18,
  DEBUG_OPERATION_ARGUMENT = 165,
};

#define DEBUG_NO_STORAGE_CLASS UINT32_MAX
#define DEBUG_PRODUCER_PREFIX "Debug info producer: " // in an OpModuleProcessed
#define DEBUG_CHECKSUM_PREFIX "//__" // then "CSK_MD5:" and digits, in a source text

// The start of the name of a DebugTypedef that stands in for an import.
#define DEBUG_USING "using "
#define DEBUG_USING_NAMESPACE "using namespace "
// The name of a DebugTypeMember that stands in for a DebugTypeInheritance.
#define DEBUG_BASE_CLASS "base class"

enum debug_vocabulary {
  DEBUG_FLAGS,
  DEBUG_FUNCTION_FLAGS,
  DEBUG_ENCODINGS,
  DEBUG_LANGUAGES,
  DEBUG_QUALIFIERS,
  DEBUG_COMPOSITES,
  DEBUG_CHECKSUMS,
  DEBUG_ADDRESS_SPACES,
};

struct debug_word {
  const char *keyword;
  uint32_t number;
  bool is_extended; // only NonSemantic.Shader.DebugInfo.200 has it
};

// The first row that fits, or NULL. The keyword need not end in a zero byte.
const struct debug_word *debug_word_named(enum debug_vocabulary vocabulary, const char *keyword,
                                          size_t length, bool allows_extended);
const char *debug_keyword(enum debug_vocabulary vocabulary, uint32_t number);

// An operation of a DWARF expression.
struct debug_operation {
  char keyword[32];
  uint32_t number;
  unsigned operand_count;
  bool is_signed; // its last operand
};

bool debug_operation_named(const char *keyword, size_t length, struct debug_operation *operation);
bool debug_operation_numbered(uint32_t number, struct debug_operation *operation);
