// Writes compilation units, files, functions, blocks, variables and imports.
#include "translator/debug/stand_ins.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

enum {
  DEBUG_INFO_VERSION = 0x10000,
  STRING_LIMIT = (UINT16_MAX - 2) * sizeof(uint32_t) - 1, // what one OpString holds
};

// Files.

spirv_id debug_path(struct debug_writer *writer, struct debug_node *file) {
  if (file && file->path_id)
    return file->path_id;
  const char *path = debug_field_string(&writer->nodes, file, "filename");
  const char *directory = debug_field_string(&writer->nodes, file, "directory");
  const bool is_absolute = path[0] == '/' || (path[0] && path[1] == ':');
  if (!is_absolute && *directory && strcmp(directory, ".") != 0)
    path = arena_format(writer->arena, "%s%s%s", directory,
                        directory[strlen(directory) - 1] == '/' ? "" : "/", path);
  const spirv_id id = spirv_add_string(writer->builder, path, strlen(path));
  if (file)
    file->path_id = id;
  return id;
}

// Returns the rest.
static const char *push_text_piece(struct debug_writer *writer, const char *text) {
  size_t length = strnlen(text, STRING_LIMIT);
  while (length > STRING_LIMIT - 4 && (text[length] & 0xc0) == 0x80)
    length--; // not inside a character
  debug_push(writer, spirv_add_string(writer->builder, text, length));
  return text + length;
}

static const char *checksum_comment(struct debug_writer *writer, const struct debug_node *file) {
  return arena_format(writer->arena, DEBUG_CHECKSUM_PREFIX "%s:%s",
                      debug_field_text(file, "checksumkind"),
                      debug_field_string(&writer->nodes, file, "checksum"));
}

// Every line must lie within a source's text, if it has one. So a comment that would be all of the
// text goes in a source of its own, which nothing refers to.
static void write_checksum_source(struct debug_writer *writer, struct debug_node *file) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugSource));
  debug_push(writer, debug_path(writer, file));
  debug_push_string(writer, checksum_comment(writer, file));
  debug_end_shared(writer, mark);
}

spirv_id debug_write_file(struct debug_writer *writer, struct debug_node *node) {
  const char *checksum = debug_field_string(&writer->nodes, node, "checksum");
  const char *text = writer->is_shader ? debug_field_string(&writer->nodes, node, "source") : "";
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugSource));
  debug_push(writer, debug_path(writer, node));
  if (*checksum && writer->has_extended_operands) {
    debug_push_number(writer, debug_word_of(writer, DEBUG_CHECKSUMS, node, "checksumkind", 0));
    debug_push_string(writer, checksum);
  } else if (*checksum && !*text && writer->has_stand_ins) {
    write_checksum_source(writer, node);
  } else if (*checksum) {
    text = arena_format(writer->arena, "%s%s", text, checksum_comment(writer, node));
  } else if (*text && writer->has_extended_operands) {
    debug_push(writer, debug_none(writer));
    debug_push(writer, debug_none(writer));
  }
  if (*text || !writer->is_shader) // llvm-spirv 15 aborts without it
    text = push_text_piece(writer, text);
  const spirv_id id = *text ? debug_end(writer, mark, node) : debug_end_shared(writer, mark);
  while (*text) {
    const size_t continued = debug_begin(writer, DEBUG_SHADER(DebugSourceContinued));
    text = push_text_piece(writer, text);
    debug_end(writer, continued, NULL);
  }
  return id;
}

spirv_id debug_source(struct debug_writer *writer, struct debug_node *file) {
  return debug_node_is(file, "DIFile") ? debug_entity(writer, file)
                                       : debug_write_file(writer, NULL);
}

// Compilation units.

static uint32_t dwarf_version(LLVMModuleRef module) {
  static const char key[] = "Dwarf Version";
  LLVMMetadataRef flag = LLVMGetModuleFlag(module, key, strlen(key));
  if (!flag || LLVMGetMetadataKind(flag) != LLVMConstantAsMetadataMetadataKind)
    return 0;
  LLVMValueRef version = LLVMGetOperand(LLVMMetadataAsValue(LLVMGetModuleContext(module), flag), 0);
  return LLVMIsAConstantInt(version) ? LLVMConstIntGetZExtValue(version) : 0;
}

static void write_split_dwarf(struct debug_writer *writer, const struct debug_node *unit) {
  size_t mark = debug_begin(writer, DEBUG_SHADER(DebugBuildIdentifier));
  debug_push_string(writer,
                    *debug_field_text(unit, "dwoId") ? debug_field_text(unit, "dwoId") : "0");
  debug_push_number(writer, DEBUG_SHADER(IdentifierPossibleDuplicates));
  debug_end(writer, mark, NULL);
  mark = debug_begin(writer, DEBUG_SHADER(DebugStoragePath));
  debug_push_field_string(writer, unit, "splitDebugFilename");
  debug_end(writer, mark, NULL);
}

static void write_producer(struct debug_writer *writer, const struct debug_node *unit) {
  const char *producer = debug_field_string(&writer->nodes, unit, "producer");
  if (!spirv_allows_version(writer->builder, SPIRV_VERSION(1, 1)))
    return;
  const char *note = arena_format(writer->arena, DEBUG_PRODUCER_PREFIX "%s", producer);
  const size_t mark = spirv_mark(writer->builder);
  spirv_push_string(writer->builder, note, strlen(note));
  spirv_emit_pushed(writer->builder, SpvOpModuleProcessed, 0, mark);
}

spirv_id debug_write_unit(struct debug_writer *writer, struct debug_node *node) {
  const spirv_id source = debug_source(writer, debug_field_node(&writer->nodes, node, "file"));
  if (writer->is_shader)
    write_split_dwarf(writer, node);
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugCompilationUnit));
  debug_push_number(writer, DEBUG_INFO_VERSION);
  debug_push_number(writer, dwarf_version(writer->module));
  debug_push(writer, source);
  debug_push_number(
      writer, debug_word_of(writer, DEBUG_LANGUAGES, node, "language", SpvSourceLanguageUnknown));
  if (writer->is_extended)
    debug_push_field_string(writer, node, "producer");
  else
    write_producer(writer, node);
  return debug_end(writer, mark, node);
}

// Returns the variable of a DIGlobalVariableExpression.
static struct debug_node *note_expression(struct debug_writer *writer,
                                          const struct debug_node *pair, LLVMValueRef global) {
  struct debug_node *variable = debug_field_node(&writer->nodes, pair, "var");
  const char *expression = debug_field_operations(pair, "expr");
  // An instruction can name only the whole of a variable.
  if (variable && !variable->expression && expression && !strstr(expression, "_fragment")) {
    variable->expression = expression;
    variable->global = global;
  }
  return variable;
}

static void note_globals(struct debug_writer *writer) {
  const unsigned debug_kind = LLVMGetMDKindIDInContext(writer->nodes.context, "dbg", 3);
  for (LLVMValueRef global = LLVMGetFirstGlobal(writer->module); global;
       global = LLVMGetNextGlobal(global)) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned index = 0; index < count; index++) {
      LLVMMetadataRef pair = LLVMValueMetadataEntriesGetMetadata(entries, index);
      if (LLVMValueMetadataEntriesGetKind(entries, index) == debug_kind)
        note_expression(writer, debug_node_of(&writer->nodes, pair), global);
    }
    LLVMDisposeValueMetadataEntries(entries);
  }
  for (LLVMValueRef function = LLVMGetFirstFunction(writer->module); function;
       function = LLVMGetNextFunction(function))
    if (LLVMGetSubprogram(function) && !LLVMIsDeclaration(function))
      debug_node_of(&writer->nodes, LLVMGetSubprogram(function))->global = function;
}

static void write_listed(struct debug_writer *writer, struct debug_node *unit, const char *field) {
  const struct debug_list list = debug_field_list(&writer->nodes, unit, field);
  for (size_t index = 0; index < list.count; index++) {
    struct debug_node *node = list.items[index];
    if (debug_node_is(node, "DIGlobalVariableExpression"))
      node = note_expression(writer, node, NULL);
    debug_entity(writer, node);
    debug_write_deferred(writer);
  }
}

void debug_write_units(struct debug_writer *writer) {
  static const char *const lists[] = {"enums", "retainedTypes", "globals", "imports"};
  if (writer->has_begun)
    return;
  writer->has_begun = true;
  note_globals(writer);
  for (size_t index = 0; index < writer->units.count; index++)
    debug_entity(writer, writer->units.items[index]);
  for (size_t index = 0; index < writer->units.count; index++) {
    writer->unit = writer->units.items[index];
    for (size_t list = 0; list < COUNT_OF(lists); list++)
      write_listed(writer, writer->unit, lists[list]);
  }
  for (LLVMValueRef function = LLVMGetFirstFunction(writer->module); function;
       function = LLVMGetNextFunction(function)) {
    if (LLVMGetSubprogram(function))
      debug_entity(writer, debug_node_of(&writer->nodes, LLVMGetSubprogram(function)));
    debug_write_deferred(writer);
  }
}

// Functions and what is in them.

void debug_write_entry_point(struct debug_writer *writer, LLVMValueRef definition) {
  struct debug_node *function = debug_node_of(&writer->nodes, LLVMGetSubprogram(definition));
  struct debug_node *unit = debug_field_node(&writer->nodes, function, "unit");
  if (!unit || (LLVMGetFunctionCallConv(definition) != LLVMSPIRKERNELCallConv &&
                !strstr(debug_field_text(function, "spFlags"), "DISPFlagMainSubprogram")))
    return;
  const size_t mark = debug_begin(writer, DEBUG_SHADER(DebugEntryPoint));
  debug_push(writer, debug_entity(writer, function));
  debug_push(writer, debug_entity(writer, unit));
  debug_push_field_string(writer, unit, "producer");
  debug_push_field_string(writer, unit, "flags");
  debug_end(writer, mark, NULL);
}

static void push_definition(struct debug_writer *writer, const struct debug_node *node) {
  debug_push_number(writer, debug_field_number(node, "scopeLine"));
  if (!writer->is_shader) {
    const spirv_id function = node->global ? writer->id_of(writer->context, node->global, true) : 0;
    debug_push(writer, function ? function : debug_none(writer));
  }
  const bool has_target = writer->is_extended && *debug_field_text(node, "targetFuncName");
  if (has_target || *debug_field_text(node, "declaration"))
    debug_push(writer, debug_field_entity(writer, node, "declaration"));
  if (has_target)
    debug_push_field_string(writer, node, "targetFuncName");
}

spirv_id debug_write_subprogram(struct debug_writer *writer, struct debug_node *node) {
  const uint32_t flags = debug_flags_of(writer, node);
  const bool is_definition = flags & DEBUG_OPENCL(FlagIsDefinition);
  struct debug_node *outer_unit = writer->unit,
                    *unit = debug_field_node(&writer->nodes, node, "unit");
  struct debug_node *type = debug_field_node(&writer->nodes, node, "type");
  writer->unit = unit ? unit : outer_unit;

  const size_t mark = debug_begin(writer, is_definition ? DEBUG_OPENCL(DebugFunction)
                                                        : DEBUG_OPENCL(DebugFunctionDeclaration));
  debug_push_field_string(writer, node, "name");
  debug_push(writer, type ? debug_entity(writer, type) : debug_write_function_type(writer, NULL));
  debug_push_place(writer, node);
  debug_push_parent(writer, node);
  debug_push_field_string(writer, node, "linkageName");
  debug_push_number(writer, flags);
  if (is_definition)
    push_definition(writer, node);
  debug_end(writer, mark, node);

  const struct debug_list retained = debug_field_list(&writer->nodes, node, "retainedNodes");
  for (size_t index = 0; index < retained.count; index++)
    if (!debug_node_is(retained.items[index], "DILabel"))
      debug_defer(writer, (struct debug_deferred){DEFERRED_ENTITY, retained.items[index]});
  debug_defer(writer, (struct debug_deferred){DEFERRED_TEMPLATE, node});
  writer->unit = outer_unit;
  return node->id;
}

spirv_id debug_write_lexical_block(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugLexicalBlock));
  debug_push_place(writer, node);
  debug_push_parent(writer, node);
  return debug_end(writer, mark, node);
}

spirv_id debug_write_block_file(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugLexicalBlockDiscriminator));
  debug_push(writer, debug_source(writer, debug_field_node(&writer->nodes, node, "file")));
  debug_push_number(writer, debug_field_number(node, "discriminator"));
  debug_push_parent(writer, node);
  return debug_end(writer, mark, node);
}

size_t debug_begin_namespace(struct debug_writer *writer, const struct debug_node *node,
                             spirv_id parent) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugLexicalBlock));
  debug_push_place(writer, node);
  debug_push(writer, parent);
  debug_push_field_string(writer, node, "name");
  if (writer->is_extended)
    debug_push(writer, spirv_constant(writer->builder, spirv_type_bool(writer->builder),
                                      debug_field_number(node, "exportSymbols")));
  return mark;
}

spirv_id debug_write_namespace(struct debug_writer *writer, struct debug_node *node) {
  const spirv_id parent = debug_scope(writer, debug_field_node(&writer->nodes, node, "scope"));
  return debug_end(writer, debug_begin_namespace(writer, node, parent), node);
}

bool debug_has_modules(const struct debug_writer *writer) {
  return writer->is_extended || spirv_allows_extension(writer->builder, "SPV_INTEL_debug_module");
}

spirv_id debug_write_module(struct debug_writer *writer, struct debug_node *node) {
  if (!debug_has_modules(writer))
    return debug_none(writer);
  if (!writer->is_extended)
    spirv_require_capability(writer->builder, SpvCapabilityDebugInfoModuleINTEL);
  const spirv_id source = debug_source(writer, debug_field_node(&writer->nodes, node, "file"));
  const size_t mark =
      debug_begin(writer, writer->is_extended ? DEBUG_MODULE : DEBUG_OPENCL(DebugModuleINTEL));
  debug_push_field_string(writer, node, "name");
  debug_push(writer, source);
  debug_push_number(writer, debug_field_number(node, "line"));
  debug_push_parent(writer, node);
  debug_push_field_string(writer, node, "configMacros");
  debug_push_field_string(writer, node, "includePath");
  debug_push_field_string(writer, node, "apinotes");
  debug_push_number(writer, debug_field_number(node, "isDecl"));
  return debug_end(writer, mark, node);
}

spirv_id debug_write_import(struct debug_writer *writer, struct debug_node *node) {
  struct debug_node *imported = debug_field_node(&writer->nodes, node, "entity");
  // Those who allow modules have a reader that wants them, and spirv-val takes none.
  if (writer->has_stand_ins && !writer->is_shader &&
      !(debug_node_is(imported, "DIModule") && debug_has_modules(writer)))
    return debug_import_stand_in(writer, node);
  const spirv_id entity = debug_entity(writer, imported);
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugImportedEntity));
  debug_push_field_string(writer, node, "name");
  debug_push_number(writer, debug_node_has_tag(node, "DW_TAG_imported_module")
                                ? DEBUG_OPENCL(ImportedModule)
                                : DEBUG_OPENCL(ImportedDeclaration));
  // The specification has no word here, but drivers built on llvm-spirv abort without one.
  if (!writer->is_shader)
    debug_push(writer, 0);
  debug_push(writer, debug_source(writer, debug_field_node(&writer->nodes, node, "file")));
  debug_push(writer, entity);
  debug_push_number(writer, debug_field_number(node, "line"));
  debug_push_number(writer, 0);
  debug_push_parent(writer, node);
  return debug_end(writer, mark, node);
}

// Variables.

static size_t begin_variable(struct debug_writer *writer, uint32_t number,
                             const struct debug_node *node) {
  const size_t mark = debug_begin(writer, number);
  debug_push_field_string(writer, node, "name");
  debug_push(writer, debug_field_entity(writer, node, "type"));
  debug_push_place(writer, node);
  debug_push_parent(writer, node);
  return mark;
}

// Whether the variable is its global, and not something at an offset in it or computed from it.
// clang's expression only names the address space.
static bool is_whole_global(const struct debug_node *variable) {
  return variable->global && (*variable->expression == ')' ||
                              (strstr(variable->expression, "DW_OP_swap, DW_OP_xderef)") &&
                               !strstr(variable->expression, "DW_OP_plus")));
}

// The constant that the expression stands for, or 0 if it is not one.
static spirv_id folded_value(struct debug_writer *writer, const char *expression) {
  char *rest = NULL;
  if (!text_skip(&expression, "DW_OP_constu, "))
    return 0;
  const uint64_t value = strtoull(expression, &rest, 10);
  if (strncmp(rest, ", DW_OP_stack_value)", strlen(", DW_OP_stack_value)")) != 0)
    return 0;
  const spirv_id type = spirv_type_int(writer->builder, value > UINT32_MAX ? 64 : 32);
  return spirv_constant(writer->builder, type, value);
}

spirv_id debug_write_global(struct debug_writer *writer, struct debug_node *node) {
  // A static member's type may be its own record, which would then list it too early.
  struct debug_node *declaration = debug_field_node(&writer->nodes, node, "declaration");
  if (declaration && writer->is_shader)
    debug_field_entity(writer, declaration, "scope");
  const size_t mark = begin_variable(writer, DEBUG_OPENCL(DebugGlobalVariable), node);
  debug_push_field_string(writer, node, "linkageName");
  spirv_id storage = is_whole_global(node) ? debug_value_id(writer, node->global) : 0;
  if (!node->global && writer->is_shader && node->expression && *node->expression != ')')
    storage = writer->has_stand_ins ? folded_value(writer, node->expression)
                                    : debug_expression(writer, node->expression);
  debug_push(writer, storage ? storage : debug_none(writer));
  debug_push_number(writer, debug_flags_of(writer, node));
  if (declaration)
    debug_push(writer, debug_entity(writer, declaration));
  return debug_end(writer, mark, node);
}

spirv_id debug_write_local(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = begin_variable(writer, DEBUG_OPENCL(DebugLocalVariable), node);
  debug_push_number(writer, debug_flags_of(writer, node));
  if (debug_field_number(node, "arg"))
    debug_push_number(writer, debug_field_number(node, "arg"));
  return debug_end(writer, mark, node);
}
