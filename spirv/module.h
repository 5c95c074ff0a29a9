// A SPIR-V module in memory: its words, and an index into them. It never changes once loaded, so
// threads may share it. The module owns everything that these functions return.
//
// Loading checks form, not meaning. After it:
//   - every instruction is in the grammar and has the operands that the grammar asks for;
//   - every string ends within its instruction;
//   - every id operand is defined exactly once, and not in another function (but the targets of
//     names and decorations, and the operands of debug instructions, may be anything);
//   - every result type is a type, and types are made of types;
//   - functions and blocks are closed, each block ends in one terminator, and branches and phis
//     name blocks;
//   - types and constants are built from earlier ones, at most SPIRV_NESTING_LIMIT deep, so any
//     walk that does not go through a pointer ends. (A pointer may lead back to its own struct.)
// Operand types and dominance are for spirv_validate. Every function here accepts any id, and
// the first SPIRV_SAFE_OPERANDS operands of any instruction can be read, whatever their meaning.
#pragma once

#include "base/arena.h"
#include "spirv/grammar.h"

enum {
  SPIRV_HEADER_WORDS = 5,
  SPIRV_BOUND_LIMIT = 1 << 24,
  SPIRV_NESTING_LIMIT = 255,
  SPIRV_SIZE_LIMIT = 1 << 30, // bytes of input, in any form
  SPIRV_SAFE_OPERANDS = 32,
};

#define SPIRV_NO_MEMBER UINT32_MAX

// A view of one instruction, passed by value. An absent one is an OpNop whose offset is 0.
struct spirv_instruction {
  const uint32_t *operands; // the words after the result type and the result
  uint32_t operand_count;
  SpvOp opcode;
  spirv_id type, result; // 0 where it has none
  uint32_t offset, end;  // where its words start and end in the module
};

// A run of instructions, by word offsets.
struct spirv_range {
  uint32_t begin, end;
};

struct spirv_block {
  spirv_id label;
  struct spirv_range body; // after the OpLabel, up to and including the terminator
  uint32_t terminator;     // its offset
};

struct spirv_function {
  spirv_id id, return_type, type; // `type` is an OpTypeFunction with as many parameters
  uint32_t control;               // SpvFunctionControlMask
  struct spirv_range range;       // from OpFunction up to and including OpFunctionEnd
  const spirv_id *parameters;
  const struct spirv_block *blocks; // none in a declaration
  uint32_t parameter_count, block_count;
};

struct spirv_entry_point {
  SpvExecutionModel model;
  spirv_id function; // always an OpFunction
  const char *name;
  const spirv_id *interface;
  uint32_t interface_count;
};

// A decoration from any of the decorating instructions, or an execution mode.
struct spirv_decoration {
  uint32_t kind;            // SpvDecoration or SpvExecutionMode
  uint32_t member;          // or SPIRV_NO_MEMBER
  const uint32_t *operands; // the words after the kind
  uint32_t operand_count;
  spirv_id target;
};

struct spirv_decorations {
  const struct spirv_decoration *items;
  size_t count;
};

struct spirv_module {
  const char *name;      // for messages
  const uint32_t *words; // in host order, with the header
  size_t word_count;
  uint32_t version, generator, bound;

  SpvAddressingModel addressing_model;
  SpvMemoryModel memory_model;
  unsigned address_bits;             // 32 for Physical32, otherwise 64
  SpvSourceLanguage source_language; // from the first OpSource
  uint32_t source_version;           // OpenCL C 1.2 is 102000

  struct spirv_range all;
  struct spirv_range globals; // everything before the first function
  // The end of `globals` that has every type and value. Names can make up most of the rest.
  struct spirv_range declarations;
  const struct spirv_entry_point *entry_points;
  const struct spirv_function *functions;
  size_t entry_point_count, function_count;
  bool has_imported_functions; // which have no blocks

  struct spirv_index *index; // private to this folder
};

// Modules come from spirv/read.h.
void spirv_module_destroy(struct spirv_module *module); // accepts NULL

// Instructions.

// `offset` is the start of an instruction; 0 or the module's end gives an absent one.
struct spirv_instruction spirv_at(const struct spirv_module *module, uint32_t offset);

#define SPIRV_FOR_EACH(instruction, module, range)                                                 \
  for (struct spirv_instruction instruction = spirv_at(module, (range).begin);                     \
       instruction.offset && instruction.offset < (range).end;                                     \
       instruction = spirv_at(module, instruction.end))

struct spirv_instruction spirv_definition(const struct spirv_module *module, spirv_id id);
SpvOp spirv_opcode_of(const struct spirv_module *module, spirv_id id);
spirv_id spirv_type_of(const struct spirv_module *module, spirv_id id);

// An operand, or `absent` if the instruction has too few.
static inline uint32_t spirv_operand_or(struct spirv_instruction instruction, size_t index,
                                        uint32_t absent) {
  return index < instruction.operand_count ? instruction.operands[index] : absent;
}

// An OpSpecConstantOp as the instruction that it names.
static inline struct spirv_instruction spirv_constant_operation(struct spirv_instruction constant) {
  constant.opcode = *constant.operands++;
  constant.operand_count--;
  return constant;
}

// The string that starts at an operand of an instruction or a decoration. The operand after it
// is spirv_string_words(string) further on.
static inline const char *spirv_string_at(const uint32_t *operand) {
  return (const char *)operand;
}

// One operand as the grammar sees it. Pairs come as two operands, and an enumerant's parameters
// follow it. The literals of OpSwitch are SPIRV_KIND_LITERAL_CONTEXT_DEPENDENT_NUMBER.
struct spirv_operand {
  enum spirv_kind kind; // an id if spirv_kind_category(kind) is SPIRV_CATEGORY_ID
  uint32_t index;       // of its first word in `operands`
  uint32_t word_count;
};

typedef void spirv_operand_visitor(void *context, struct spirv_instruction instruction,
                                   struct spirv_operand operand);

void spirv_visit_operands(const struct spirv_module *module, struct spirv_instruction instruction,
                          spirv_operand_visitor *visit, void *context);

// What is said about an id.

const char *spirv_name(const struct spirv_module *module, spirv_id id);   // OpName, or NULL
const char *spirv_string(const struct spirv_module *module, spirv_id id); // OpString, or NULL

// In the module's order, with groups expanded. A struct's include those of its members.
struct spirv_decorations spirv_decorations(const struct spirv_module *module, spirv_id id);
struct spirv_decorations spirv_execution_modes(const struct spirv_module *module,
                                               spirv_id function);

// The first of a kind, or NULL.
const struct spirv_decoration *spirv_decoration(const struct spirv_module *module, spirv_id id,
                                                SpvDecoration kind);
const struct spirv_decoration *spirv_member_decoration(const struct spirv_module *module,
                                                       spirv_id id, uint32_t member,
                                                       SpvDecoration kind);
const struct spirv_decoration *spirv_execution_mode(const struct spirv_module *module,
                                                    spirv_id function, SpvExecutionMode kind);

// The name in a LinkageAttributes decoration, or NULL. `type` may be NULL.
const char *spirv_linkage(const struct spirv_module *module, spirv_id id, SpvLinkageType *type);

const struct spirv_function *spirv_function(const struct spirv_module *module, spirv_id id);
const struct spirv_entry_point *spirv_entry_point_of(const struct spirv_module *module,
                                                     spirv_id function); // the first, or NULL

// The set that an OpExtInstImport names. An OpExtInst's operands are the set, a number, the rest.
enum spirv_set spirv_set_of(const struct spirv_module *module, spirv_id import);

// Whether the module declares it in so many words.
bool spirv_has_capability(const struct spirv_module *module, SpvCapability capability);

// Types and constants.

// Under OpenCL's rules: a vector of three is as large as one of four, CPacked removes padding, a
// bool is one byte, other integers round up to a power of two, and an image, sampler, pipe, event
// or the like is as large as a pointer. Array lengths take specialization constants' defaults.
struct spirv_layout {
  uint64_t size;
  uint32_t alignment; // 0 if the type has no size: void, a function, opaque, or past 2^62 bytes
};

struct spirv_layout spirv_layout_of(const struct spirv_module *module, spirv_id type);
uint64_t spirv_member_offset(const struct spirv_module *module, spirv_id type, uint32_t member);

// A vector's component type, or the type itself; and how many components, or 1.
spirv_id spirv_scalar_type(const struct spirv_module *module, spirv_id type);
uint32_t spirv_component_count(const struct spirv_module *module, spirv_id type);

// Of a scalar or of a vector's component: 1 for bool, address_bits for a pointer, otherwise 0.
uint32_t spirv_scalar_bits(const struct spirv_module *module, spirv_id type);

// The value of a scalar integer or bool constant, zero-extended: OpConstant, OpConstantNull,
// OpConstantTrue and OpConstantFalse, a specialization constant's default, or what OpSpecConstantOp
// makes of those and of composites of them. False for anything else, or if it does not fit.
bool spirv_integer_constant(const struct spirv_module *module, spirv_id id, uint64_t *value);

// Errors.

// The place, as in "k.spv: a.cl:3:7: in function k, %12 = OpLoad", then the cause. The first
// returns false; the second is arena_fail.
bool spirv_error(const struct spirv_module *module, struct spirv_instruction instruction,
                 struct error *error, const char *format, ...) PRINTF_LIKE(4);
_Noreturn void spirv_fail(struct arena *arena, const struct spirv_module *module,
                          struct spirv_instruction instruction, const char *format, ...)
    PRINTF_LIKE(4);
