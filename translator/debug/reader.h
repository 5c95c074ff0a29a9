// The state and the helpers that the files which read debug information share.
//
// The C API cannot build much of LLVM's debug metadata, so each instruction %N is printed as the
// line `!N = ...` of a scratch module, which LLVM then parses into the same context. Operands of
// the wrong kind are left out, so damaged information is dropped and does not reach LLVM.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "translator/debug/debug.h"
#include "translator/debug/dialect.h"
#include "translator/debug/positions.h"

enum { DEBUG_CHAIN_LIMIT = 1024 }; // of scopes within scopes, calls within calls, or aliases

#define DEBUG_UNKNOWN_FILE "!DIFile(filename: \"<unknown>\", directory: \"\")"

// A debug instruction. Every function accepts a NULL one, which has no operands.
struct debug_entity {
  struct spirv_instruction instruction; // its operands start after the set and the number
  uint32_t number;
  enum spirv_set set;

  struct debug_entity *exact;    // what a stand-in stands for; see stand_ins.h
  const char *checksum;          // of a source: the comment that another source of its path holds
  spirv_id withheld;             // an operand that a link gives it; see stand_ins.h
  struct debug_entity *template; // the DebugTypeTemplate whose target this is
  struct debug_entity *owner;    // the record that lists it
  struct debug_entity *entry_point;       // of a function or a unit
  struct debug_entity *identifier, *path; // a unit's split DWARF
  const char *alias;                      // the name of an import, if it is not its first operand
  const char *producer;                   // of a unit
  VECTOR(struct debug_entity *) children; // what names it as its parent and is listed by it in LLVM

  struct debug_entity *function; // that a local scope is in, or a call is inlined into
  bool is_link, is_traced, is_printed;
  bool is_attached, is_kernel; // a function: to an OpFunction, and to one that is an entry point
  bool reads_arguments;        // an expression, with DW_OP_LLVM_arg
  LLVMMetadataRef metadata;
};

struct debug_reader {
  struct arena *arena;
  const struct spirv_module *source;
  LLVMModuleRef module;
  LLVMContextRef context;
  debug_value_of_id *value_of;
  void *value_context;

  VECTOR(struct debug_entity *) entities; // outside functions, in order
  struct map by_id;
  struct map by_function; // from the id of an OpFunction
  struct map by_path;     // a DebugSource, from the id of its OpString
  struct debug_entity *first_unit;
  uint32_t dwarf_version;
  bool has_embedded_source;

  VECTOR(char) text;
  VECTOR(LLVMValueRef) globals; // that the text names, as @gN
  struct map block_files;       // from the ids of a scope and a path

  struct spirv_range body;
  LLVMMetadataRef location; // or NULL if it is yet to be made
  struct debug_entity *function, *scope, *inlined_at;
  struct debug_line {
    spirv_id file; // an OpString or a DebugSource
    uint32_t line, column;
  } line, shader_line;
  uint32_t phis_end; // the offset before which no call may go
};

// Operands.
bool debug_is_instruction(const struct debug_reader *reader, struct spirv_instruction instruction);
struct debug_entity debug_decode(const struct debug_reader *reader,
                                 struct spirv_instruction instruction);
struct debug_entity *debug_find(const struct debug_reader *reader, spirv_id id); // through aliases
spirv_id debug_id_at(const struct debug_entity *entity, unsigned index);
struct debug_entity *debug_entity_at(const struct debug_reader *reader,
                                     const struct debug_entity *entity, unsigned index);
const char *debug_string_at(const struct debug_reader *reader, const struct debug_entity *entity,
                            unsigned index); // or ""
uint32_t debug_number_at(const struct debug_reader *reader, const struct debug_entity *entity,
                         unsigned index);
uint64_t debug_constant_at(const struct debug_reader *reader, const struct debug_entity *entity,
                           unsigned index);
bool debug_is(const struct debug_entity *entity, uint32_t number);
bool debug_is_type(const struct debug_entity *entity);
bool debug_is_namespace(const struct debug_entity *entity);
struct debug_entity *debug_parent(const struct debug_reader *reader,
                                  const struct debug_entity *entity);
struct debug_entity *debug_function_around(const struct debug_reader *reader,
                                           struct debug_entity *scope); // NULL if it is not local
bool debug_call_has_column(const struct debug_reader *reader, const struct debug_entity *call);
struct debug_entity *debug_function_inlined_into(const struct debug_reader *reader,
                                                 struct debug_entity *call);
struct debug_entity *debug_unit_around(const struct debug_reader *reader,
                                       struct debug_entity *entity);

// Printing. A `field` is "name: ", or "" in a list. It is followed by a comma, and debug_close
// takes the last one back.
void debug_print(struct debug_reader *reader, const char *format, ...) PRINTF_LIKE(2);
void debug_close(struct debug_reader *reader, const char *ending);
void debug_print_string(struct debug_reader *reader, const char *field, const char *string,
                        size_t length);
void debug_print_string_at(struct debug_reader *reader, const char *field,
                           const struct debug_entity *entity, unsigned index); // unless it is empty
void debug_print_node(struct debug_reader *reader, const char *field,
                      const struct debug_entity *entity); // unless it is absent
void debug_print_type(struct debug_reader *reader, const char *field,
                      const struct debug_entity *type); // an unknown type if it is absent
void debug_print_place(struct debug_reader *reader, const struct debug_entity *entity,
                       unsigned source_index);
void debug_print_parent(struct debug_reader *reader, const struct debug_entity *entity);
void debug_print_flags(struct debug_reader *reader, const char *field,
                       enum debug_vocabulary vocabulary, uint32_t flags);
void debug_print_constant(struct debug_reader *reader, const char *field, spirv_id id);
void debug_print_template(struct debug_reader *reader, const struct debug_entity *target);

// Parses the text and empties it. The caller disposes of the module.
LLVMModuleRef debug_parse(struct debug_reader *reader);

// Each prints the right-hand side of an entity's line. The list ends with a NULL function.
struct debug_printer {
  uint32_t number;
  void (*print)(struct debug_reader *reader, struct debug_entity *entity);
};

extern const struct debug_printer debug_type_printers[], debug_scope_printers[];

struct debug_entity *debug_imported(const struct debug_reader *reader,
                                    const struct debug_entity *import);
bool debug_has_text(const struct debug_reader *reader, const struct debug_entity *source);
