// What is written in place of debug information that spirv-val would reject.
//
// SPIRV-Tools 2026.2 is stricter than the specification, and few operands may refer forward. Unless
// exact types are asked for, what breaks its rules is written as a stand-in that keeps them, and an
// unused DebugTypePtrToMember, a link, tells the reader the truth:
//
//   link(entity, basic)           this DebugTypeBasic stands in for that entity
//   link(scope, block)            this DebugLexicalBlock stands in for that scope
//   link(pack, parameter)         this template parameter stands in for that pack of them
//   link(declaration, composite)  this DebugTypeComposite is the target of that function's template
//   link(expression, expression)  a DebugValue with the second is a DebugDeclare with the first
//   link(array, array)            this DebugTypeArray is a vector
//   link(pointer, pointer)        this DebugTypePointer has no address space
//   link(value, parameter)        this template parameter has that address or bool as its value
//   link(number, call)            this DebugInlinedAt has that column
//
// An import stands in as a DebugTypedef of its entity, whose name starts with DEBUG_USING.
// In a shader set, a base class stands in as a DebugTypeMember named DEBUG_BASE_CLASS.
#pragma once

#include "translator/debug/writer.h"

void debug_write_link(struct debug_writer *writer, spirv_id exact, spirv_id stand_in);

// A DebugTypeBasic: the entity itself if it is one. NULL is void.
spirv_id debug_basic_stand_in(struct debug_writer *writer, struct debug_node *entity);

// A block within the same scope, or for one that is still being written a namespace of its name.
spirv_id debug_block_stand_in(struct debug_writer *writer, struct debug_node *scope);
spirv_id debug_namespace_stand_in(struct debug_writer *writer, struct debug_node *scope);

spirv_id debug_pack_stand_in(struct debug_writer *writer, struct debug_node *pack);

spirv_id debug_template_stand_in(struct debug_writer *writer, struct debug_node *declaration);

// The expression that gives what is at the address. 0 if the set cannot express the operations.
spirv_id debug_address_stand_in(struct debug_writer *writer, const char *operations);

spirv_id debug_import_stand_in(struct debug_writer *writer, struct debug_node *import);
