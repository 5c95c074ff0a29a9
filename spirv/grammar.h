// The SPIR-V grammar as data: names, operand layouts, and what each instruction and enumerant
// requires. The tables are generated at build time from SPIRV-Headers, and are constant.
#pragma once

#include "base/error.h"
// Generated: enum spirv_kind, as in SPIRV_KIND_STORAGE_CLASS, and names such as SpvOpLoad.
#include "spirv/enums.h"

#include <stddef.h>
#include <stdint.h>

enum { SpvMagicNumber = 0x07230203, SpvOpCodeMask = 0xffff, SpvWordCountShift = 16 };

typedef uint32_t spirv_id; // 0 is no id

#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)
#define SPIRV_VERSION_MINOR(version) ((unsigned)((version) >> 8 & 0xff))
#define SPIRV_VERSION_LATEST SPIRV_VERSION(1, 6)
#define SPIRV_VERSION_NEVER UINT32_MAX // only an extension provides it

enum spirv_category {
  SPIRV_CATEGORY_ID,
  SPIRV_CATEGORY_LITERAL,
  SPIRV_CATEGORY_VALUE_ENUM,
  SPIRV_CATEGORY_BIT_ENUM,
  SPIRV_CATEGORY_PAIR,
};

enum spirv_quantity { SPIRV_ONE, SPIRV_OPTIONAL, SPIRV_MANY };

enum spirv_class {
  SPIRV_CLASS_OTHER,
  SPIRV_CLASS_TYPE,
  SPIRV_CLASS_CONSTANT, // specialization constants too
  SPIRV_CLASS_ANNOTATION,
};

// The extended instruction sets that the tables hold.
enum spirv_set {
  SPIRV_SET_UNKNOWN,
  SPIRV_SET_OPENCL,           // OpenCL.std
  SPIRV_SET_DEBUG_LEGACY,     // SPIRV.debug
  SPIRV_SET_DEBUG_OPENCL,     // OpenCL.DebugInfo.100
  SPIRV_SET_DEBUG_SHADER_100, // NonSemantic.Shader.DebugInfo.100
  SPIRV_SET_DEBUG_SHADER_200, // NonSemantic.Shader.DebugInfo.200
  SPIRV_SET_AUXILIARY,        // NonSemantic.AuxData
  SPIRV_SET_NON_SEMANTIC,     // any other set named NonSemantic.*: its operands are all ids
  SPIRV_SET_COUNT,
};

struct spirv_operand_rule {
  uint8_t kind;     // enum spirv_kind
  uint8_t quantity; // enum spirv_quantity
};

// An instruction, an extended instruction or an enumerant.
struct spirv_entry {
  const char *name;      // "OpIAdd", "fma", "CrossWorkgroup"
  const char *text_name; // in llvm-spirv's text form
  uint32_t value;
  uint32_t version;                          // the first that has it without an extension
  const struct spirv_operand_rule *operands; // those after the result type and the result
  const uint32_t *capabilities;              // any one enables it; for a capability, those implied
  const char *const *extensions;             // any one provides it
  uint8_t operand_count, capability_count, extension_count;
  uint8_t instruction_class; // enum spirv_class
  bool has_type, has_result;
  bool is_amendment; // SPIRV-Headers lacks it, and so does SPIRV-Tools
};

// Each gives NULL for what the grammar lacks. A name need not end in a zero byte.
const struct spirv_entry *spirv_opcode_entry(uint32_t opcode);
const struct spirv_entry *spirv_opcode_named(const char *name, size_t length);   // without "Op"
const struct spirv_entry *spirv_enumerant(enum spirv_kind kind, uint32_t value); // or one bit
const struct spirv_entry *spirv_enumerant_named(enum spirv_kind kind, const char *name,
                                                size_t length);
const struct spirv_entry *spirv_extended_entry(enum spirv_set set, uint32_t number);
const struct spirv_entry *spirv_extended_named(enum spirv_set set, const char *name, size_t length);

// For messages. Each gives "unknown" for what the grammar lacks.
const char *spirv_opcode_name(uint32_t opcode);
const char *spirv_enumerant_name(enum spirv_kind kind, uint32_t value);
const char *spirv_extended_name(enum spirv_set set, uint32_t number);

const char *spirv_kind_name(enum spirv_kind kind);
enum spirv_category spirv_kind_category(enum spirv_kind kind);

enum spirv_set spirv_set_named(const char *name);
const char *spirv_set_name(enum spirv_set set); // as OpExtInstImport spells it
bool spirv_set_is_debug(enum spirv_set set);
bool spirv_set_is_non_semantic(enum spirv_set set); // its name starts with "NonSemantic."

bool spirv_is_extension(const char *name, size_t length); // whether the grammar mentions it
bool spirv_implies_shader(uint32_t capability);

bool spirv_is_type(uint32_t opcode);
bool spirv_is_constant(uint32_t opcode);
bool spirv_is_terminator(uint32_t opcode);

// How many words a string takes, with its zero byte.
size_t spirv_string_words(const char *string);
