#include "translator/debug/node.h"

#include "base/text.h"
#include "translator/printed_string.h"

#include <ctype.h>
#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

static const char expression_start[] = "!DIExpression(";

static char *printed(struct debug_nodes *nodes, LLVMMetadataRef metadata) {
  char *message = LLVMPrintValueToString(LLVMMetadataAsValue(nodes->context, metadata));
  char *text = arena_string(nodes->arena, message);
  LLVMDisposeMessage(message);
  return text;
}

// The comma or the parenthesis after a value. Strings hold no bare quotes.
static char *end_of_value(char *text) {
  for (unsigned depth = 0; *text; text++) {
    if (*text == '"')
      text = strchr(text + 1, '"');
    else if (!depth && (*text == ',' || *text == ')'))
      break;
    else if (strchr("([{", *text))
      depth++;
    else if (strchr(")]}", *text))
      depth--;
  }
  return text;
}

// The text is like `<0x5a30> = distinct !DIKind(name: "a", scope: <0x5b10>)`, and is cut in place.
static void split_fields(struct debug_nodes *nodes, struct debug_node *node, char *text) {
  char *kind = strchr(text, '!'), *next = strchr(text, '(');
  if (!kind || !next || strncmp(kind, "!DI", 3) != 0)
    return;
  node->kind = kind + 1;
  *next++ = 0;
  for (char *colon; (colon = strstr(next, ": "));) {
    char *end = end_of_value(colon + 2);
    const bool is_last = *end != ',';
    *colon = *end = 0;
    VECTOR_PUSH(nodes->arena, &node->fields, (struct debug_field){next, colon + 2});
    if (is_last)
      break;
    next = end + 2;
  }
}

struct debug_node *debug_node_of(struct debug_nodes *nodes, LLVMMetadataRef metadata) {
  if (!metadata)
    return NULL;
  uint64_t *slot = map_slot(nodes->arena, &nodes->by_metadata, (uintptr_t)metadata);
  if (!*slot) {
    struct debug_node *node = ARENA_NEW(nodes->arena, struct debug_node);
    *node = (struct debug_node){.metadata = metadata, .kind = ""};
    split_fields(nodes, node, printed(nodes, metadata));
    *slot = (uintptr_t)node;
  }
  return (struct debug_node *)(uintptr_t)*slot;
}

const char *debug_node_operations(struct debug_nodes *nodes, LLVMMetadataRef expression) {
  uint64_t *slot = map_slot(nodes->arena, &nodes->operations, (uintptr_t)expression);
  if (!*slot) {
    const char *start = strstr(printed(nodes, expression), expression_start);
    *slot = (uintptr_t)(start ? start + strlen(expression_start) : ")");
  }
  return (const char *)(uintptr_t)*slot;
}

bool debug_node_is(const struct debug_node *node, const char *kind) {
  return node && strcmp(node->kind, kind) == 0;
}

bool debug_node_has_tag(const struct debug_node *node, const char *tag) {
  return strcmp(debug_field_text(node, "tag"), tag) == 0;
}

const char *debug_field_text(const struct debug_node *node, const char *name) {
  for (size_t index = 0; node && index < node->fields.count; index++)
    if (strcmp(node->fields.items[index].name, name) == 0)
      return node->fields.items[index].value;
  return "";
}

const char *debug_field_string(struct debug_nodes *nodes, const struct debug_node *node,
                               const char *name) {
  const char *text = debug_field_text(node, name);
  text += *text == '!';
  return *text == '"' ? printed_string(nodes->arena, &text) : "";
}

bool debug_field_is_number(const struct debug_node *node, const char *name) {
  const char first = *debug_field_text(node, name);
  return first == '-' || isdigit((unsigned char)first);
}

uint64_t debug_field_number(const struct debug_node *node, const char *name) {
  const char *text = debug_field_text(node, name);
  return strcmp(text, "true") == 0 ? 1 : strtoull(text, NULL, 10);
}

const char *debug_field_operations(const struct debug_node *node, const char *name) {
  const char *text = debug_field_text(node, name);
  return text_skip(&text, expression_start) ? text : NULL;
}

// With no module to number them in, LLVM prints nodes as their addresses.
static LLVMMetadataRef field_metadata(const struct debug_node *node, const char *name) {
  const char *text = debug_field_text(node, name);
  return strncmp(text, "<0x", 3) == 0 ? (LLVMMetadataRef)(uintptr_t)strtoull(text + 1, NULL, 16)
                                      : NULL;
}

struct debug_node *debug_field_node(struct debug_nodes *nodes, const struct debug_node *node,
                                    const char *name) {
  return debug_node_of(nodes, field_metadata(node, name));
}

static LLVMValueRef *operands_of(struct debug_nodes *nodes, LLVMMetadataRef metadata,
                                 size_t *count) {
  LLVMValueRef node = LLVMMetadataAsValue(nodes->context, metadata);
  *count = LLVMGetMDNodeNumOperands(node);
  LLVMValueRef *operands = ARENA_ARRAY(nodes->arena, LLVMValueRef, *count);
  LLVMGetMDNodeOperands(node, operands);
  return operands;
}

struct debug_list debug_field_list(struct debug_nodes *nodes, const struct debug_node *node,
                                   const char *name) {
  struct debug_list list = {0};
  LLVMMetadataRef tuple = field_metadata(node, name);
  if (!tuple)
    return list;
  const LLVMValueRef *operands = operands_of(nodes, tuple, &list.count);
  list.items = ARENA_ARRAY(nodes->arena, struct debug_node *, list.count);
  for (size_t index = 0; index < list.count; index++)
    if (operands[index] && LLVMIsAMDNode(operands[index]))
      list.items[index] = debug_node_of(nodes, LLVMValueAsMetadata(operands[index]));
  return list;
}

LLVMValueRef debug_field_constant(struct debug_nodes *nodes, const struct debug_node *node,
                                  const char *name) {
  const char *text = debug_field_text(node, name);
  if (!strchr(text, ' ') || *text == '!')
    return NULL;
  // Sizes and offsets may be constants too, but they come earlier.
  size_t count;
  const LLVMValueRef *operands = operands_of(nodes, node->metadata, &count);
  while (count--)
    if (operands[count] && LLVMIsAConstant(operands[count]))
      return operands[count];
  return NULL;
}
