// LLVM's debug metadata, field by field. The C API has getters for few fields, and the order of a
// node's operands changes between versions, so a node is printed and its fields are read by name.
// The arena owns the nodes, and is under a guard. A NULL node has no fields.
#pragma once

#include "base/map.h"
#include "base/vector.h"

#include <llvm-c/Types.h>

struct debug_field {
  const char *name, *value;
};

enum debug_progress { DEBUG_NOT_STARTED, DEBUG_STARTED, DEBUG_WRITTEN };

struct debug_node {
  LLVMMetadataRef metadata;
  const char *kind; // "DISubprogram"
  VECTOR(struct debug_field) fields;

  // For the writer.
  enum debug_progress progress;
  uint32_t id, path_id;
  LLVMValueRef global;       // the function or variable that it describes
  const char *expression;    // of a global variable
  struct debug_node *record; // the one that lists this member
};

struct debug_nodes {
  struct arena *arena;
  LLVMContextRef context;
  struct map by_metadata;
  struct map operations; // from an expression
};

struct debug_list {
  struct debug_node **items; // may be NULL, as for the return type void
  size_t count;
};

// Printing a node that an instruction uses numbers the whole module, so remove such uses first.
struct debug_node *debug_node_of(struct debug_nodes *nodes, LLVMMetadataRef metadata);

// The operations of a DIExpression, as text: "DW_OP_constu, 4, DW_OP_stack_value)".
const char *debug_node_operations(struct debug_nodes *nodes, LLVMMetadataRef expression);

bool debug_node_is(const struct debug_node *node, const char *kind);
bool debug_node_has_tag(const struct debug_node *node, const char *tag);

// Each gives an empty value if the field is absent or holds something else.
const char *debug_field_text(const struct debug_node *node, const char *name);
const char *debug_field_string(struct debug_nodes *nodes, const struct debug_node *node,
                               const char *name);
bool debug_field_is_number(const struct debug_node *node, const char *name);
uint64_t debug_field_number(const struct debug_node *node, const char *name);        // true is 1
const char *debug_field_operations(const struct debug_node *node, const char *name); // or NULL
struct debug_node *debug_field_node(struct debug_nodes *nodes, const struct debug_node *node,
                                    const char *name);
struct debug_list debug_field_list(struct debug_nodes *nodes, const struct debug_node *node,
                                   const char *name);
LLVMValueRef debug_field_constant(struct debug_nodes *nodes, const struct debug_node *node,
                                  const char *name);
