#include "translator/debug/stand_ins.h"

#include <string.h>

enum { ALIAS_LIMIT = 64 };

// What one stands in for is known by a node's address or an expression's id, and by its form.
enum stand_in_form { FORM_BASIC, FORM_BLOCK, FORM_NAMESPACE, FORM_PACK, FORM_ADDRESS, FORM_COUNT };

static spirv_id known(const struct debug_writer *writer, enum stand_in_form form, uintptr_t exact) {
  return map_get(&writer->stand_ins, (uint64_t)exact * FORM_COUNT + form);
}

static spirv_id remember(struct debug_writer *writer, enum stand_in_form form, uintptr_t exact,
                         spirv_id stand_in) {
  return *map_slot(writer->arena, &writer->stand_ins, (uint64_t)exact * FORM_COUNT + form) =
             stand_in;
}

// The link waits until the node itself can be written.
static spirv_id end_stand_in(struct debug_writer *writer, size_t mark, enum stand_in_form form,
                             struct debug_node *node) {
  const spirv_id id = debug_end(writer, mark, NULL);
  debug_defer(writer, (struct debug_deferred){DEFERRED_LINK, node, id});
  return remember(writer, form, (uintptr_t)node, id);
}

void debug_write_link(struct debug_writer *writer, spirv_id exact, spirv_id stand_in) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypePtrToMember));
  debug_push(writer, exact);
  debug_push(writer, stand_in);
  debug_end(writer, mark, NULL);
}

// To a reader that knows no links, it has the type's name and, for a number, its value.
spirv_id debug_basic_stand_in(struct debug_writer *writer, struct debug_node *entity) {
  if (debug_node_is(entity, "DIBasicType"))
    return debug_entity(writer, entity);
  const spirv_id id = known(writer, FORM_BASIC, (uintptr_t)entity);
  if (id)
    return id;
  const char *name = "";
  const struct debug_node *layout = entity;
  for (unsigned step = 0; layout && step < ALIAS_LIMIT; step++) {
    if (!*name)
      name = debug_field_string(&writer->nodes, layout, "name");
    if (!debug_node_is(layout, "DIDerivedType") || debug_field_number(layout, "size"))
      break;
    layout = debug_field_node(&writer->nodes, layout, "baseType");
  }
  const size_t mark = debug_begin_basic(writer, *name ? name : "void", layout);
  return end_stand_in(writer, mark, FORM_BASIC, entity);
}

spirv_id debug_block_stand_in(struct debug_writer *writer, struct debug_node *scope) {
  const spirv_id id = known(writer, FORM_BLOCK, (uintptr_t)scope);
  if (id)
    return id;
  debug_descend(writer);
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugLexicalBlock));
  debug_push_place(writer, scope);
  debug_push_parent(writer, scope);
  writer->depth--;
  return end_stand_in(writer, mark, FORM_BLOCK, scope);
}

spirv_id debug_namespace_stand_in(struct debug_writer *writer, struct debug_node *scope) {
  const spirv_id id = known(writer, FORM_NAMESPACE, (uintptr_t)scope);
  if (id)
    return id;
  const size_t mark = debug_begin_namespace(writer, scope, debug_scope(writer, NULL));
  return end_stand_in(writer, mark, FORM_NAMESPACE, scope);
}

spirv_id debug_pack_stand_in(struct debug_writer *writer, struct debug_node *pack) {
  const spirv_id id = known(writer, FORM_PACK, (uintptr_t)pack);
  if (id)
    return id;
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeTemplateParameter));
  debug_push_field_string(writer, pack, "name");
  debug_push(writer, debug_basic_stand_in(writer, NULL));
  debug_push(writer, debug_none(writer));
  debug_push_place(writer, pack);
  return end_stand_in(writer, mark, FORM_PACK, pack);
}

spirv_id debug_template_stand_in(struct debug_writer *writer, struct debug_node *declaration) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeComposite));
  debug_push_field_string(writer, declaration, "name");
  debug_push_number(writer, DEBUG_OPENCL(Structure));
  debug_push_place(writer, declaration);
  debug_push(writer, debug_scope(writer, NULL));
  debug_push_field_string(writer, declaration, "linkageName");
  debug_push(writer, debug_none(writer));
  debug_push_number(writer, DEBUG_OPENCL(FlagFwdDecl));
  const spirv_id stand_in = debug_end(writer, mark, NULL);
  debug_write_link(writer, declaration->id, stand_in);
  return stand_in;
}

spirv_id debug_address_stand_in(struct debug_writer *writer, const char *operations) {
  const spirv_id exact = debug_expression(writer, operations);
  const spirv_id id = known(writer, FORM_ADDRESS, exact);
  if (id || !exact)
    return id;
  // A fragment must stay the last operation.
  const char *fragment = strstr(operations, "DW_OP_LLVM_fragment");
  const int length = fragment ? fragment - operations : (int)strcspn(operations, ")");
  const char *with_load = arena_format(writer->arena, "%.*s%sDW_OP_deref, %s", length, operations,
                                       length && !fragment ? ", " : "", fragment ? fragment : ")");
  const spirv_id stand_in = debug_new_expression(writer, with_load);
  debug_write_link(writer, exact, stand_in);
  return remember(writer, FORM_ADDRESS, exact, stand_in);
}

spirv_id debug_import_stand_in(struct debug_writer *writer, struct debug_node *import) {
  const char *prefix =
      debug_node_has_tag(import, "DW_TAG_imported_module") ? DEBUG_USING_NAMESPACE : DEBUG_USING;
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypedef));
  debug_push_string(writer, arena_format(writer->arena, "%s%s", prefix,
                                         debug_field_string(&writer->nodes, import, "name")));
  debug_push(writer,
             debug_basic_stand_in(writer, debug_field_node(&writer->nodes, import, "entity")));
  debug_push_place(writer, import);
  debug_push_parent(writer, import);
  return debug_end(writer, mark, import);
}
