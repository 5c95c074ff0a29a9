#include "translator/debug/writer.h"

#include "translator/debug/stand_ins.h"

#include <llvm-c/Core.h>
#include <string.h>

enum { DEPTH_LIMIT = 4096 };

size_t debug_begin(struct debug_writer *writer, uint32_t number) {
  const size_t mark = spirv_mark(writer->builder);
  debug_push(writer, spirv_import(writer->builder, writer->set));
  debug_push(writer, number);
  return mark;
}

spirv_id debug_end(struct debug_writer *writer, size_t mark, struct debug_node *node) {
  struct spirv_builder *builder = writer->builder;
  const spirv_id type = spirv_type_void(builder);
  const spirv_id id = node && node->id ? node->id : spirv_new_id(builder);
  size_t count;
  const uint32_t *operands = spirv_pop(builder, mark, &count);
  spirv_put_in(builder, SPIRV_SECTION_DEBUG, SpvOpExtInst, type, id, operands, count);
  if (node)
    node->id = id;
  return id;
}

spirv_id debug_end_shared(struct debug_writer *writer, size_t mark) {
  return spirv_intern_pushed(writer->builder, SpvOpExtInst, spirv_type_void(writer->builder), mark);
}

void debug_end_in_code(struct debug_writer *writer, size_t mark) {
  spirv_emit_pushed(writer->builder, SpvOpExtInst, spirv_type_void(writer->builder), mark);
}

void debug_push(struct debug_writer *writer, spirv_id id) {
  spirv_push(writer->builder, id);
}

void debug_push_number(struct debug_writer *writer, uint32_t number) {
  debug_push(writer, writer->is_shader ? spirv_constant_u32(writer->builder, number) : number);
}

void debug_push_size(struct debug_writer *writer, uint64_t bits) {
  const spirv_id type = spirv_type_int(writer->builder, bits > UINT32_MAX ? 64 : 32);
  debug_push(writer, spirv_constant(writer->builder, type, bits));
}

void debug_push_string(struct debug_writer *writer, const char *string) {
  debug_push(writer, spirv_add_string(writer->builder, string, strlen(string)));
}

void debug_push_field_string(struct debug_writer *writer, const struct debug_node *node,
                             const char *field) {
  debug_push_string(writer, debug_field_string(&writer->nodes, node, field));
}

void debug_push_place(struct debug_writer *writer, const struct debug_node *node) {
  debug_push(writer, debug_source(writer, debug_field_node(&writer->nodes, node, "file")));
  debug_push_number(writer, debug_field_number(node, "line"));
  debug_push_number(writer, debug_field_number(node, "column"));
}

// The id of a node that is yet to be defined.
static spirv_id early_id(struct debug_writer *writer, struct debug_node *node) {
  if (!node->id)
    node->id = spirv_new_id(writer->builder);
  return node->id;
}

// A scope that SPIR-V has no instruction for gives way to the one around it.
static struct debug_node *describable_scope(struct debug_writer *writer, struct debug_node *node) {
  for (unsigned step = 0; step < DEPTH_LIMIT; step++) {
    const bool only_changes_file =
        debug_node_is(node, "DILexicalBlockFile") && !debug_field_number(node, "discriminator");
    if (!only_changes_file && !debug_node_is(node, "DICommonBlock") &&
        !(debug_node_is(node, "DIModule") && !debug_has_modules(writer)))
      return node;
    node = debug_field_node(&writer->nodes, node, "scope");
  }
  return NULL;
}

spirv_id debug_scope(struct debug_writer *writer, struct debug_node *node) {
  node = describable_scope(writer, node);
  if (writer->has_stand_ins && debug_node_is(node, "DILexicalBlockFile"))
    return debug_block_stand_in(writer, node);
  if (!node || debug_node_is(node, "DIFile"))
    node = writer->unit;
  return node->progress == DEBUG_STARTED ? early_id(writer, node) : debug_entity(writer, node);
}

// Whether the scope, or one around it, is waiting for what is now being written.
static bool is_unfinished(struct debug_writer *writer, const struct debug_node *scope) {
  for (unsigned step = 0; scope && scope->progress == DEBUG_NOT_STARTED && step < DEPTH_LIMIT;
       step++)
    scope = debug_field_node(&writer->nodes, scope, "scope");
  return scope && scope->progress == DEBUG_STARTED;
}

void debug_push_parent(struct debug_writer *writer, const struct debug_node *node) {
  struct debug_node *scope =
      describable_scope(writer, debug_field_node(&writer->nodes, node, "scope"));
  // Such as a member's type that is declared in the record, or a function's result in its body.
  if (writer->avoids_cycles && debug_is_made_of_types(node) && is_unfinished(writer, scope))
    debug_push(writer, debug_namespace_stand_in(writer, scope));
  else
    debug_push(writer, debug_scope(writer, scope));
}

spirv_id debug_none(struct debug_writer *writer) {
  return debug_end_shared(writer, debug_begin(writer, DEBUG_OPENCL(DebugInfoNone)));
}

// Other constants could need code, or types that are refused, for debug information's sake alone.
static bool is_plain_constant(LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (LLVMIsAConstantExpr(value) || LLVMIsAConstantVector(value))
    return false;
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
    const unsigned count = LLVMGetVectorSize(type);
    if (count != 3 && (count < 2 || count > 16 || (count & (count - 1))))
      return false;
    type = LLVMGetElementType(type);
  }
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind: {
    const unsigned bits = LLVMGetIntTypeWidth(type);
    return bits == 1 || bits == 8 || bits == 16 || bits == 32 || bits == 64;
  }
  case LLVMHalfTypeKind:
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind: return true;
  case LLVMPointerTypeKind:
    return LLVMIsAGlobalVariable(value) || LLVMIsAConstantPointerNull(value);
  default: return false;
  }
}

spirv_id debug_value_id(struct debug_writer *writer, LLVMValueRef value) {
  const bool has_id = LLVMIsAFunction(value)
                          ? spirv_allows_extension(writer->builder, "SPV_INTEL_function_pointers")
                          : value && (!LLVMIsAConstant(value) || is_plain_constant(value));
  return has_id ? writer->id_of(writer->context, value, false) : 0;
}

static uint32_t flags_in(const struct debug_writer *writer, enum debug_vocabulary vocabulary,
                         const char *text) {
  uint32_t flags = 0;
  while (*text) {
    const size_t length = strcspn(text, " |");
    const struct debug_word *word = debug_word_named(vocabulary, text, length, writer->is_extended);
    flags |= word ? word->number : 0;
    text += length + strspn(text + length, " |");
  }
  return flags;
}

uint32_t debug_flags_of(const struct debug_writer *writer, const struct debug_node *node) {
  return flags_in(writer, DEBUG_FLAGS, debug_field_text(node, "flags")) |
         flags_in(writer, DEBUG_FUNCTION_FLAGS, debug_field_text(node, "spFlags")) |
         (debug_field_number(node, "isLocal") ? DEBUG_OPENCL(FlagIsLocal) : 0) |
         (debug_field_number(node, "isDefinition") ? DEBUG_OPENCL(FlagIsDefinition) : 0);
}

uint32_t debug_word_of(const struct debug_writer *writer, enum debug_vocabulary vocabulary,
                       const struct debug_node *node, const char *field, uint32_t otherwise) {
  const char *text = debug_field_text(node, field);
  const struct debug_word *word =
      debug_word_named(vocabulary, text, strlen(text), writer->is_extended);
  return word ? word->number : otherwise;
}

static const struct {
  const char *kind;
  spirv_id (*write)(struct debug_writer *writer, struct debug_node *node);
} kinds[] = {
    {"DILocalVariable", debug_write_local},
    {"DIDerivedType", debug_write_derived},
    {"DILexicalBlock", debug_write_lexical_block},
    {"DISubprogram", debug_write_subprogram},
    {"DISubroutineType", debug_write_function_type},
    {"DICompositeType", debug_write_composite},
    {"DIBasicType", debug_write_basic},
    {"DIStringType", debug_write_string_type},
    {"DISubrangeType", debug_write_derived},
    {"DISubrange", debug_write_subrange},
    {"DITemplateTypeParameter", debug_write_template_parameter},
    {"DITemplateValueParameter", debug_write_template_parameter},
    {"DIGlobalVariable", debug_write_global},
    {"DILexicalBlockFile", debug_write_block_file},
    {"DINamespace", debug_write_namespace},
    {"DIModule", debug_write_module},
    {"DIImportedEntity", debug_write_import},
    {"DICompileUnit", debug_write_unit},
    {"DIFile", debug_write_file},
};

static spirv_id write_node(struct debug_writer *writer, struct debug_node *node) {
  for (size_t row = 0; row < COUNT_OF(kinds); row++)
    if (debug_node_is(node, kinds[row].kind))
      return kinds[row].write(writer, node);
  return debug_none(writer);
}

void debug_descend(struct debug_writer *writer) {
  if (++writer->depth > DEPTH_LIMIT)
    arena_fail(writer->arena, "debug information is nested deeper than the limit of %d",
               DEPTH_LIMIT);
}

spirv_id debug_entity(struct debug_writer *writer, struct debug_node *node) {
  if (!node)
    return debug_none(writer);
  if (node->progress == DEBUG_WRITTEN)
    return node->id;
  if (node->progress == DEBUG_STARTED) // it leads back to itself
    return writer->avoids_cycles && debug_is_made_of_types(node)
               ? debug_basic_stand_in(writer, node)
               : early_id(writer, node);
  debug_descend(writer);
  node->progress = DEBUG_STARTED;
  node->id = write_node(writer, node);
  node->progress = DEBUG_WRITTEN;
  writer->depth--;
  return node->id;
}

spirv_id debug_field_entity(struct debug_writer *writer, const struct debug_node *node,
                            const char *field) {
  return debug_entity(writer, debug_field_node(&writer->nodes, node, field));
}

void debug_defer(struct debug_writer *writer, struct debug_deferred deferred) {
  VECTOR_PUSH(writer->arena, &writer->deferred, deferred);
}

spirv_id debug_reserve(struct debug_writer *writer, struct debug_node *node) {
  debug_defer(writer, (struct debug_deferred){DEFERRED_ENTITY, node});
  return early_id(writer, node);
}

void debug_write_deferred(struct debug_writer *writer) {
  for (size_t index = 0; index < writer->deferred.count; index++) {
    const struct debug_deferred deferred = writer->deferred.items[index];
    const spirv_id id = debug_entity(writer, deferred.node);
    if (deferred.kind == DEFERRED_TEMPLATE)
      debug_write_template(writer, deferred.node);
    if (deferred.kind == DEFERRED_LINK)
      debug_write_link(writer, id, deferred.stand_in);
  }
  writer->deferred.count = 0;
}

static bool is_c_family(const struct debug_node *unit) {
  const char *language = debug_field_text(unit, "language");
  return strstr(language, "DW_LANG_OpenCL") ||
         (strstr(language, "DW_LANG_C") && !strstr(language, "DW_LANG_Cobol"));
}

// spirv-val holds version 200 to the rules of version 100. C and C++ can keep them, but other
// languages need what version 200 adds.
static bool can_be_valid(const struct debug_writer *writer) {
  for (size_t index = 0; writer->is_extended && index < writer->units.count; index++)
    if (!is_c_family(writer->units.items[index]))
      return false;
  return writer->set != SPIRV_SET_DEBUG_LEGACY;
}

struct debug_writer *debug_writer_create(struct arena *arena, struct spirv_builder *builder,
                                         LLVMModuleRef module,
                                         const struct translator_options *options,
                                         debug_id_of_value *id_of, void *context) {
  static const enum spirv_set sets[] = {
      [DEBUG_FORMAT_OPENCL_100] = SPIRV_SET_DEBUG_OPENCL,
      [DEBUG_FORMAT_LEGACY] = SPIRV_SET_DEBUG_LEGACY,
      [DEBUG_FORMAT_SHADER_100] = SPIRV_SET_DEBUG_SHADER_100,
      [DEBUG_FORMAT_SHADER_200] = SPIRV_SET_DEBUG_SHADER_200,
  };
  const enum spirv_set set = sets[options->debug_format];
  struct debug_writer *writer = ARENA_NEW(arena, struct debug_writer);
  *writer = (struct debug_writer){
      .arena = arena,
      .builder = builder,
      .module = module,
      .id_of = id_of,
      .context = context,
      .set = set,
      .is_shader = spirv_set_is_non_semantic(set),
      .is_extended = set == SPIRV_SET_DEBUG_SHADER_200,
      .avoids_cycles = set != SPIRV_SET_DEBUG_LEGACY && !options->exact_debug_types,
      .has_all_operations = set == SPIRV_SET_DEBUG_SHADER_200 || options->extra_debug_expressions,
      .nodes = {arena, LLVMGetModuleContext(module)},
  };
  debug_collect_records(writer);

  const size_t count = LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu");
  if (!count)
    return NULL;
  LLVMValueRef *units = ARENA_ARRAY(arena, LLVMValueRef, count);
  LLVMGetNamedMetadataOperands(module, "llvm.dbg.cu", units);
  writer->units = (struct debug_list){ARENA_ARRAY(arena, struct debug_node *, count), count};
  for (size_t index = 0; index < count; index++)
    writer->units.items[index] = debug_node_of(&writer->nodes, LLVMValueAsMetadata(units[index]));
  writer->unit = writer->units.items[0];
  writer->has_stand_ins = !options->exact_debug_types && can_be_valid(writer);
  writer->has_extended_operands = writer->is_extended && !writer->has_stand_ins;
  return writer;
}

void debug_writer_finish(struct debug_writer *writer) {
  if (!writer)
    return;
  debug_write_units(writer);
  debug_write_deferred(writer);
  for (LLVMValueRef function = LLVMGetFirstFunction(writer->module); function && writer->is_shader;
       function = LLVMGetNextFunction(function))
    debug_write_entry_point(writer, function);
}
