// The state and the helpers that the files which write debug information share.
#pragma once

#include "translator/debug/debug.h"
#include "translator/debug/dialect.h"
#include "translator/debug/node.h"
#include "translator/llvm_versions.h"

// Something that is written once the current entity is done, to keep ids defined before use.
struct debug_deferred {
  enum { DEFERRED_ENTITY, DEFERRED_TEMPLATE, DEFERRED_LINK } kind;
  struct debug_node *node;
  spirv_id stand_in;
};

struct debug_record {
  struct llvm_debug_record parts;
  struct debug_record *next;
};

struct debug_writer {
  struct arena *arena;
  struct spirv_builder *builder;
  LLVMModuleRef module;
  debug_id_of_value *id_of;
  void *context;

  enum spirv_set set;
  bool is_shader;             // numbers are the ids of constants
  bool is_extended;           // NonSemantic.Shader.DebugInfo.200
  bool has_stand_ins;         // for all that spirv-val rejects
  bool has_extended_operands; // version 200's own layouts, which spirv-val rejects
  bool avoids_cycles;         // by stand-ins, even where nothing else has one
  bool has_all_operations;

  struct debug_nodes nodes;
  struct debug_list units;
  struct debug_node *unit; // the parent of what has none
  struct map stand_ins;
  struct bytes_map expressions; // from their text
  VECTOR(struct debug_deferred) deferred;
  unsigned depth;
  bool has_begun;

  struct map records;    // from an instruction to the first of those before it
  struct map inlined_at; // from a location to its id
  struct {
    spirv_id scope, inlined_at, path;
    uint32_t line, column;
  } current;
};

// An instruction is begun, given its operands, and ended. With no node, its id is new.
size_t debug_begin(struct debug_writer *writer, uint32_t number);
spirv_id debug_end(struct debug_writer *writer, size_t mark, struct debug_node *node);
spirv_id debug_end_shared(struct debug_writer *writer, size_t mark); // interned
void debug_end_in_code(struct debug_writer *writer, size_t mark);

void debug_push(struct debug_writer *writer, spirv_id id);
void debug_push_number(struct debug_writer *writer, uint32_t number);
void debug_push_size(struct debug_writer *writer, uint64_t bits); // always a constant
void debug_push_string(struct debug_writer *writer, const char *string);
void debug_push_field_string(struct debug_writer *writer, const struct debug_node *node,
                             const char *field);
void debug_push_place(struct debug_writer *writer,
                      const struct debug_node *node); // source, line, column
void debug_push_parent(struct debug_writer *writer, const struct debug_node *node);

spirv_id debug_none(struct debug_writer *writer);
spirv_id debug_value_id(struct debug_writer *writer, LLVMValueRef value); // 0 if it has none
uint32_t debug_flags_of(const struct debug_writer *writer, const struct debug_node *node);
uint32_t debug_word_of(const struct debug_writer *writer, enum debug_vocabulary vocabulary,
                       const struct debug_node *node, const char *field, uint32_t otherwise);

// The id of any node, or DebugInfoNone for NULL and for what SPIR-V cannot describe.
spirv_id debug_entity(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_scope(struct debug_writer *writer, struct debug_node *node); // the unit for NULL
spirv_id debug_field_entity(struct debug_writer *writer, const struct debug_node *node,
                            const char *field);
spirv_id debug_reserve(struct debug_writer *writer, struct debug_node *node); // written later
void debug_descend(struct debug_writer *writer); // adds one to the depth, which has a limit
void debug_defer(struct debug_writer *writer, struct debug_deferred deferred);
void debug_write_deferred(struct debug_writer *writer);

// write_scopes.c
void debug_write_units(struct debug_writer *writer);
spirv_id debug_path(struct debug_writer *writer, struct debug_node *file); // an OpString
spirv_id debug_source(struct debug_writer *writer, struct debug_node *file);
spirv_id debug_write_unit(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_file(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_subprogram(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_lexical_block(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_block_file(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_namespace(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_module(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_import(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_global(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_local(struct debug_writer *writer, struct debug_node *node);
void debug_write_entry_point(struct debug_writer *writer, LLVMValueRef definition); // if it is one
size_t debug_begin_namespace(struct debug_writer *writer, const struct debug_node *node,
                             spirv_id parent);
bool debug_has_modules(const struct debug_writer *writer);

// write_types.c
bool debug_is_made_of_types(const struct debug_node *node); // so it may be part of a cycle
spirv_id debug_write_basic(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_derived(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_composite(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_function_type(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_string_type(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_subrange(struct debug_writer *writer, struct debug_node *node);
spirv_id debug_write_template_parameter(struct debug_writer *writer, struct debug_node *node);
void debug_write_template(struct debug_writer *writer, struct debug_node *target);
// `layout` gives the size and the encoding.
size_t debug_begin_basic(struct debug_writer *writer, const char *name,
                         const struct debug_node *layout);

// write_expressions.c. The id is 0 if the set cannot express the operations.
spirv_id debug_expression(struct debug_writer *writer, const char *operations);
spirv_id debug_new_expression(struct debug_writer *writer, const char *operations); // not shared

// write_code.c
void debug_collect_records(struct debug_writer *writer);
