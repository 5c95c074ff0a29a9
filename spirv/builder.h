// Builds a module from instructions given in any order of sections.
//
// The builder lives in the caller's arena and is used only under arena_guard, so nothing here
// returns an error. `type` and `result` are ignored where the grammar has none. Finishing derives
// the capabilities, extensions and version that the instructions and their enumerants need.
#pragma once

#include "base/text.h"
#include "spirv/module.h"

// An operand list and its length: spirv_emit(builder, SpvOpIAdd, type, SPIRV_WORDS(a, b)).
// Each argument is evaluated once, in no fixed order, so do not make new ids in two of them.
#define SPIRV_WORDS(...)                                                                           \
  (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define SPIRV_NO_WORDS NULL, 0

// In the order written. Capabilities and extensions come first, sorted.
enum spirv_section {
  SPIRV_SECTION_IMPORTS,
  SPIRV_SECTION_MEMORY_MODEL,
  SPIRV_SECTION_ENTRY_POINTS,
  SPIRV_SECTION_EXECUTION_MODES,
  SPIRV_SECTION_STRINGS,
  SPIRV_SECTION_SOURCES,
  SPIRV_SECTION_NAMES,
  SPIRV_SECTION_PROCESSES,
  SPIRV_SECTION_ALIASING, // SPV_INTEL_memory_access_aliasing's declarations
  SPIRV_SECTION_ANNOTATIONS,
  SPIRV_SECTION_GLOBALS, // types, constants and variables
  SPIRV_SECTION_DEBUG,   // extended instructions outside functions
  SPIRV_SECTION_DECLARATIONS,
  SPIRV_SECTION_DEFINITIONS,
  // The open function. At its OpFunctionEnd it moves to the declarations or the definitions,
  // with the variables placed after its first OpLabel.
  SPIRV_SECTION_CODE,
  SPIRV_SECTION_VARIABLES,
  SPIRV_SECTION_COUNT,
};

struct spirv_target {
  uint32_t max_version;
  bool (*allows_extension)(const void *context, const char *name); // NULL allows all
  const void *context;
};

struct spirv_builder;

struct spirv_builder *spirv_builder_create(struct arena *arena, const struct spirv_target *target);

// Appends the binary, in host order. It fails if something needs a version or an extension that
// the target does not allow. To get the text forms, spirv_adopt the binary and spirv_write it.
// Entry points should list every global that they use; below 1.4 only inputs and outputs are kept.
void spirv_builder_finish(struct spirv_builder *builder, struct text *binary);

// Ids count up from 1, so a writer that asks for each when it first needs it gets them in that
// order.
spirv_id spirv_new_id(struct spirv_builder *builder);

// Adds an instruction to the section that its opcode belongs in. OpVariable goes by its storage
// class; OpUndef goes to the globals; OpLine, OpExtInst and all the rest go to the code.
// spirv_emit makes the result id and returns it, or 0 if the instruction has none.
spirv_id spirv_emit(struct spirv_builder *builder, SpvOp opcode, spirv_id type,
                    const uint32_t *operands, size_t count);
void spirv_put(struct spirv_builder *builder, SpvOp opcode, spirv_id type, spirv_id result,
               const uint32_t *operands, size_t count);
void spirv_put_in(struct spirv_builder *builder, enum spirv_section section, SpvOp opcode,
                  spirv_id type, spirv_id result, const uint32_t *operands, size_t count);

// As spirv_emit, but the same instruction is added only once. An OpExtInst goes to the debug
// section. For types, constants, OpUndef, and decorations that may be asked for twice.
spirv_id spirv_intern(struct spirv_builder *builder, SpvOp opcode, spirv_id type,
                      const uint32_t *operands, size_t count);

// An operand list of any length is built on a stack, so others may be built meanwhile:
//
//   const size_t mark = spirv_mark(builder);
//   for (...)
//     spirv_push(builder, translate_type(member));
//   return spirv_intern_pushed(builder, SpvOpTypeStruct, 0, mark);
size_t spirv_mark(const struct spirv_builder *builder);
void spirv_push(struct spirv_builder *builder, uint32_t word);
void spirv_push_words(struct spirv_builder *builder, const uint32_t *words, size_t count);
void spirv_push_string(struct spirv_builder *builder, const char *string, size_t length);
spirv_id spirv_emit_pushed(struct spirv_builder *builder, SpvOp opcode, spirv_id type, size_t mark);
void spirv_put_pushed(struct spirv_builder *builder, SpvOp opcode, spirv_id type, spirv_id result,
                      size_t mark);
spirv_id spirv_intern_pushed(struct spirv_builder *builder, SpvOp opcode, spirv_id type,
                             size_t mark);

// Takes the words pushed since `mark` off the stack. They stay valid until the next push.
const uint32_t *spirv_pop(struct spirv_builder *builder, size_t mark, size_t *count);

// For operands that are known only later, as a phi's may be. The size is the position of the next
// word of the open function, and any earlier position can be patched until its OpFunctionEnd.
size_t spirv_code_size(const struct spirv_builder *builder);
void spirv_patch_code(struct spirv_builder *builder, size_t position, uint32_t word);

// What has been built. The operands are valid until the next addition. Only instructions outside
// functions can be looked up (others are absent); every value has its type.
struct spirv_instruction spirv_built_definition(const struct spirv_builder *builder, spirv_id id);
spirv_id spirv_built_type_of(const struct spirv_builder *builder, spirv_id id);

// Shorthands. All but the names and decorations are interned.
spirv_id spirv_type_void(struct spirv_builder *builder);
spirv_id spirv_type_bool(struct spirv_builder *builder);
spirv_id spirv_type_int(struct spirv_builder *builder, uint32_t bits);
spirv_id spirv_type_float(struct spirv_builder *builder, uint32_t bits);
spirv_id spirv_type_vector(struct spirv_builder *builder, spirv_id component, uint32_t count);
spirv_id spirv_type_pointer(struct spirv_builder *builder, SpvStorageClass storage,
                            spirv_id pointee);
// Of a bool, integer or float type; `bits` is cut or zero-extended to the type's width.
spirv_id spirv_constant(struct spirv_builder *builder, spirv_id type, uint64_t bits);
spirv_id spirv_constant_u32(struct spirv_builder *builder, uint32_t value);
spirv_id spirv_import(struct spirv_builder *builder, enum spirv_set set);
spirv_id spirv_add_string(struct spirv_builder *builder, const char *string, size_t length);
void spirv_add_name(struct spirv_builder *builder, spirv_id id, const char *name, size_t length);
// The operands start with the decoration: SPIRV_WORDS(SpvDecorationAlignment, 4).
void spirv_decorate(struct spirv_builder *builder, spirv_id id, const uint32_t *operands,
                    size_t count);

// Requirements that the grammar cannot show. Besides the grammar's, finishing already derives
// Int8, Int16, Int64, ArbitraryPrecisionIntegersINTEL, Float16Buffer, Float64, Vector16,
// VectorAnyINTEL and the image capabilities from the types, and each capability's own extension
// or version. What both a version and an extension provide takes the version if the target
// allows it, unless the extension is already required.
void spirv_require_capability(struct spirv_builder *builder, SpvCapability capability);
void spirv_require_extension(struct spirv_builder *builder, const char *name);
void spirv_require_version(struct spirv_builder *builder, uint32_t version);
bool spirv_allows_extension(const struct spirv_builder *builder, const char *name);
bool spirv_allows_version(const struct spirv_builder *builder, uint32_t version);
