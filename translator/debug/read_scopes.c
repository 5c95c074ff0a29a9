// Prints compilation units, files, functions, blocks, variables and expressions as LLVM's metadata.
#include "translator/debug/reader.h"
#include "translator/llvm_versions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// LLVM keeps columns and argument numbers in 16 bits.
static unsigned short_or_zero(uint32_t number) {
  return number <= UINT16_MAX ? number : 0;
}

// Files.

static void print_path(struct debug_reader *reader, const char *path) {
  const char *name = path + strlen(path);
  while (name > path && name[-1] != '/' && name[-1] != '\\')
    name--;
  debug_print_string(reader, "!DIFile(filename: ", name, strlen(name));
  if (name == path)
    debug_print(reader, "directory: \".\",");
  else
    debug_print_string(reader, "directory: ", path, name - path > 1 ? name - path - 1 : 1);
}

static void print_checksum(struct debug_reader *reader, const struct debug_word *kind,
                           const char *digits) {
  static const size_t lengths[] = {32, 40, 64};
  if (kind && strspn(digits, "0123456789abcdefABCDEF") == lengths[kind->number])
    debug_print(reader, "checksumkind: %s, checksum: \"%.*s\",", kind->keyword,
                (int)lengths[kind->number], digits);
}

static const char *text_of(const struct debug_reader *reader, const struct debug_entity *source) {
  const bool has_checksum_operands = source->set == SPIRV_SET_DEBUG_SHADER_200 &&
                                     source->instruction.operand_count > CHECKSUM_DIGITS;
  return debug_string_at(reader, source,
                         has_checksum_operands ? (unsigned)CHECKSUM_TEXT : SOURCE_TEXT);
}

bool debug_has_text(const struct debug_reader *reader, const struct debug_entity *source) {
  const char *text = text_of(reader, source);
  return *text && !text_skip(&text, DEBUG_CHECKSUM_PREFIX "CSK_");
}

static const char *whole_text(const struct debug_reader *reader,
                              const struct debug_entity *source) {
  VECTOR(char) text = {0};
  for (size_t index = 0; index <= source->children.count; index++) {
    const char *piece = index ? debug_string_at(reader, source->children.items[index - 1], 0)
                              : text_of(reader, source);
    VECTOR_RESERVE(reader->arena, &text, text.count + strlen(piece) + 1);
    text.count = stpcpy(text.items + text.count, piece) - text.items;
  }
  return text.items;
}

static void print_source(struct debug_reader *reader, struct debug_entity *source) {
  print_path(reader, debug_string_at(reader, source, SOURCE_PATH));
  const char *text = whole_text(reader, source), *comment = NULL;
  if (!*text && source->checksum)
    text = source->checksum;
  for (const char *next = text; (next = strstr(next, DEBUG_CHECKSUM_PREFIX "CSK_")); next++)
    comment = next;
  if (source->instruction.operand_count > CHECKSUM_DIGITS) {
    const char *kind =
        debug_keyword(DEBUG_CHECKSUMS, debug_number_at(reader, source, CHECKSUM_KIND));
    print_checksum(reader,
                   kind ? debug_word_named(DEBUG_CHECKSUMS, kind, strlen(kind), true) : NULL,
                   debug_string_at(reader, source, CHECKSUM_DIGITS));
    comment = NULL;
  } else if (comment) {
    const char *kind = comment + strlen(DEBUG_CHECKSUM_PREFIX);
    const size_t length = strcspn(kind, ":");
    print_checksum(reader, debug_word_named(DEBUG_CHECKSUMS, kind, length, true),
                   kind + length + (kind[length] != 0));
  }
  const size_t length = comment ? (size_t)(comment - text) : strlen(text);
  if (length)
    debug_print_string(reader, "source: ", text, length);
  else if (reader->has_embedded_source && llvm_wants_source_in_every_file())
    debug_print_string(reader, "source: ", "\n", 1); // an empty one crashes LLVM 15
}

// Units and functions.

static void print_children(struct debug_reader *reader, const char *field,
                           const struct debug_entity *parent, uint32_t number) {
  const char *opening = arena_format(reader->arena, "%s!{", field);
  VECTOR_FOR_EACH (child, &parent->children) {
    if (number && (*child)->number != number)
      continue;
    debug_print(reader, "%s!%u,", opening,
                (*child)->instruction.result +
                    (number == DEBUG_OPENCL(DebugGlobalVariable) ? reader->source->bound : 0));
    opening = "";
  }
  if (!*opening)
    debug_close(reader, "},");
}

static const char *producer_of(const struct debug_reader *reader, const struct debug_entity *unit) {
  if (*debug_string_at(reader, unit, UNIT_PRODUCER))
    return debug_string_at(reader, unit, UNIT_PRODUCER);
  if (unit->entry_point)
    return debug_string_at(reader, unit->entry_point, ENTRY_PRODUCER);
  return unit->producer ? unit->producer : "spirv";
}

static const char *language_of(const struct debug_reader *reader, const struct debug_entity *unit) {
  const char *language =
      debug_keyword(DEBUG_LANGUAGES, debug_number_at(reader, unit, UNIT_LANGUAGE));
  return language ? llvm_nearest_language(language) : "DW_LANG_OpenCL";
}

static void print_unit(struct debug_reader *reader, struct debug_entity *unit) {
  debug_print(reader, "distinct !DICompileUnit(language: %s, emissionKind: FullDebug,",
              language_of(reader, unit));
  const struct debug_entity *source = debug_entity_at(reader, unit, UNIT_SOURCE);
  const char *path = debug_string_at(reader, source, SOURCE_PATH);
  if (debug_is(source, DEBUG_OPENCL(DebugSource)) && *path &&
      !strchr("/\\", path[strlen(path) - 1]))
    debug_print_node(reader, "file: ", source);
  else
    debug_print(reader, "file: " DEBUG_UNKNOWN_FILE ",");
  const char *producer = producer_of(reader, unit);
  debug_print_string(reader, "producer: ", producer, strlen(producer));
  debug_print_string_at(reader, "flags: ", unit->entry_point, ENTRY_FLAGS);
  debug_print_string_at(reader, "splitDebugFilename: ", unit->path, 0);
  debug_print(reader, "dwoId: %llu,",
              strtoull(debug_string_at(reader, unit->identifier, 0), NULL, 10));
  print_children(reader, "enums: ", unit, DEBUG_OPENCL(DebugTypeEnum));
  print_children(reader, "globals: ", unit, DEBUG_OPENCL(DebugGlobalVariable));
  print_children(reader, "imports: ", unit, DEBUG_OPENCL(DebugImportedEntity));
}

static void print_definition(struct debug_reader *reader, struct debug_entity *function) {
  const bool is_shader = spirv_set_is_non_semantic(function->set);
  // Early writers of the shader sets named the OpFunction here too.
  const unsigned next =
      !is_shader || spirv_function(reader->source, debug_id_at(function, FUNCTION_BODY))
          ? FUNCTION_BODY + 1
          : FUNCTION_BODY;
  const struct debug_entity *declaration = debug_entity_at(reader, function, next);
  debug_print(reader, "scopeLine: %u,", debug_number_at(reader, function, FUNCTION_SCOPE_LINE));
  debug_print_node(reader, "unit: ", debug_unit_around(reader, function));
  if (debug_is(declaration, DEBUG_OPENCL(DebugFunctionDeclaration)))
    debug_print_node(reader, "declaration: ", declaration);
  debug_print_string_at(reader, "targetFuncName: ", function, next + 1);
  print_children(reader, "retainedNodes: ", function, 0);
}

static void print_function(struct debug_reader *reader, struct debug_entity *function) {
  const bool is_definition = debug_is(function, DEBUG_OPENCL(DebugFunction));
  const uint32_t flags =
      debug_number_at(reader, function, FUNCTION_FLAGS) & ~DEBUG_OPENCL(FlagIsDefinition);
  const struct debug_entity *type = debug_entity_at(reader, function, NAMED_TYPE);
  debug_print(reader, "%s!DISubprogram(", is_definition ? "distinct " : "");
  debug_print_string_at(reader, "name: ", function, NAMED_NAME);
  if (debug_is(type, DEBUG_OPENCL(DebugTypeFunction)))
    debug_print_node(reader, "type: ", type);
  else
    debug_print(reader, "type: !DISubroutineType(types: !{}),");
  debug_print_place(reader, function, NAMED_SOURCE);
  debug_print_parent(reader, function);
  debug_print_string_at(reader, "linkageName: ", function, FUNCTION_LINKAGE_NAME);
  debug_print_flags(reader, "flags: ", DEBUG_FLAGS, flags);
  debug_print_template(reader, function);
  if (is_definition)
    print_definition(reader, function);
  debug_print_flags(reader, "spFlags: ", DEBUG_FUNCTION_FLAGS,
                    flags | (is_definition ? DEBUG_OPENCL(FlagIsDefinition) : 0));
  if (function->entry_point && !function->is_kernel)
    debug_close(reader, "|DISPFlagMainSubprogram");
}

// Other scopes.

static void print_block(struct debug_reader *reader, struct debug_entity *block) {
  if (debug_is_namespace(block)) {
    debug_print(reader, "!DINamespace(exportSymbols: %s,",
                debug_constant_at(reader, block, BLOCK_IS_INLINE) ? "true" : "false");
    debug_print_string_at(reader, "name: ", block, BLOCK_NAME);
  } else {
    const bool has_line = debug_number_at(reader, block, BLOCK_LINE); // which LLVM's column needs
    debug_print(reader, "distinct !DILexicalBlock(column: %u,",
                has_line ? short_or_zero(debug_number_at(reader, block, BLOCK_COLUMN)) : 0);
    debug_print_place(reader, block, BLOCK_SOURCE);
  }
  debug_print_parent(reader, block);
}

static void print_discriminator(struct debug_reader *reader, struct debug_entity *block) {
  const struct debug_entity *source = debug_entity_at(reader, block, DISCRIMINATOR_SOURCE);
  debug_print(reader, "!DILexicalBlockFile(discriminator: %u,",
              debug_number_at(reader, block, DISCRIMINATOR_NUMBER));
  if (debug_is(source, DEBUG_OPENCL(DebugSource)))
    debug_print_node(reader, "file: ", source);
  debug_print_parent(reader, block);
}

static void print_inlined_at(struct debug_reader *reader, struct debug_entity *call) {
  const bool has_column = debug_call_has_column(reader, call);
  const struct debug_entity *outer = debug_entity_at(reader, call, 2 + has_column);
  uint64_t column = 0;
  if (has_column)
    column = debug_number_at(reader, call, 1);
  else
    spirv_integer_constant(reader->source, call->withheld, &column);
  debug_print(reader, "distinct !DILocation(line: %u, column: %u,",
              debug_number_at(reader, call, 0), short_or_zero(column));
  debug_print_node(reader, "scope: ", debug_entity_at(reader, call, 1 + has_column));
  if (debug_is(outer, DEBUG_OPENCL(DebugInlinedAt)))
    debug_print_node(reader, "inlinedAt: ", outer);
}

static void print_module(struct debug_reader *reader, struct debug_entity *module) {
  const char *name = debug_string_at(reader, module, MODULE_NAME);
  debug_print_string(reader, "!DIModule(name: ", *name ? name : "?", *name ? strlen(name) : 1);
  debug_print_place(reader, module, MODULE_SOURCE);
  debug_print_parent(reader, module);
  debug_print_string_at(reader, "configMacros: ", module, MODULE_MACROS);
  debug_print_string_at(reader, "includePath: ", module, MODULE_INCLUDE_PATH);
  debug_print_string_at(reader, "apinotes: ", module, MODULE_API_NOTES);
  debug_print(reader, "isDecl: %s",
              debug_number_at(reader, module, MODULE_IS_DECLARATION) ? "true" : "false");
}

// llvm-spirv writes an unused word before the source, so it is counted from the end.
static unsigned import_source_index(const struct debug_entity *import) {
  enum { SOURCE, ENTITY, LINE, COLUMN, PARENT, COUNT };
  return import->instruction.operand_count - COUNT + SOURCE;
}

struct debug_entity *debug_imported(const struct debug_reader *reader,
                                    const struct debug_entity *import) {
  return debug_entity_at(reader, import, import_source_index(import) + 1);
}

static void print_import(struct debug_reader *reader, struct debug_entity *import) {
  const bool is_module =
      debug_number_at(reader, import, IMPORT_TAG) == DEBUG_OPENCL(ImportedModule);
  debug_print(reader, "!DIImportedEntity(tag: DW_TAG_imported_%s,",
              is_module ? "module" : "declaration");
  const char *name = import->alias ? import->alias : debug_string_at(reader, import, IMPORT_NAME);
  debug_print_string(reader, "name: ", name, strlen(name));
  debug_print_place(reader, import, import_source_index(import));
  debug_print_node(reader, "entity: ", debug_imported(reader, import));
  debug_print_parent(reader, import);
}

// Variables.

static void print_variable(struct debug_reader *reader, const struct debug_entity *variable) {
  debug_print_string_at(reader, "name: ", variable, NAMED_NAME);
  debug_print_type(reader, "type: ", debug_entity_at(reader, variable, NAMED_TYPE));
  debug_print_place(reader, variable, NAMED_SOURCE);
  debug_print_parent(reader, variable);
}

static void print_local(struct debug_reader *reader, struct debug_entity *variable) {
  debug_print(reader, "!DILocalVariable(arg: %u,",
              short_or_zero(debug_number_at(reader, variable, LOCAL_ARGUMENT)));
  print_variable(reader, variable);
  debug_print_flags(reader, "flags: ", DEBUG_FLAGS, debug_number_at(reader, variable, LOCAL_FLAGS));
}

// Its DIGlobalVariableExpression follows on a line of its own, numbered past the bound.
static void print_global(struct debug_reader *reader, struct debug_entity *variable) {
  const uint32_t flags = debug_number_at(reader, variable, GLOBAL_FLAGS);
  const struct debug_entity *storage = debug_entity_at(reader, variable, GLOBAL_STORAGE);
  const struct debug_entity *declaration = debug_entity_at(reader, variable, GLOBAL_DECLARATION);
  debug_print(reader, "distinct !DIGlobalVariable(isLocal: %s, isDefinition: %s,",
              flags & DEBUG_OPENCL(FlagIsLocal) ? "true" : "false",
              flags & DEBUG_OPENCL(FlagIsDefinition) ? "true" : "false");
  print_variable(reader, variable);
  debug_print_string_at(reader, "linkageName: ", variable, GLOBAL_LINKAGE_NAME);
  if (debug_is(declaration, DEBUG_OPENCL(DebugTypeMember)))
    debug_print_node(reader, "declaration: ", declaration);

  const spirv_id id = variable->instruction.result;
  uint64_t value;
  debug_close(reader, ")\n");
  debug_print(reader, "!%u = !DIGlobalVariableExpression(var: !%u,", reader->source->bound + id,
              id);
  if (debug_is(storage, DEBUG_OPENCL(DebugExpression)))
    debug_print_node(reader, "expr: ", storage);
  else if (spirv_integer_constant(reader->source, debug_id_at(variable, GLOBAL_STORAGE), &value))
    debug_print(reader, "expr: !DIExpression(DW_OP_constu, %" PRIu64 ", DW_OP_stack_value)", value);
  else
    debug_print(reader, "expr: !DIExpression()");
}

static void print_expression(struct debug_reader *reader, struct debug_entity *expression) {
  debug_print(reader, "!DIExpression(");
  for (unsigned index = 0; index < expression->instruction.operand_count; index++) {
    const struct debug_entity *step = debug_entity_at(reader, expression, index);
    struct debug_operation operation;
    if (!debug_is(step, DEBUG_OPENCL(DebugOperation)) ||
        !debug_operation_numbered(debug_number_at(reader, step, 0), &operation))
      spirv_fail(reader->arena, reader->source,
                 spirv_definition(reader->source, expression->instruction.result),
                 "%%%u is not an operation that LLVM has", debug_id_at(expression, index));
    debug_print(reader, "%s,", operation.keyword);
    for (unsigned operand = 1; operand <= operation.operand_count; operand++) {
      const uint32_t word = debug_number_at(reader, step, operand);
      const bool is_signed = operation.is_signed && operand == operation.operand_count;
      debug_print(reader, "%" PRIu64 ",", is_signed ? (uint64_t)(int32_t)word : word);
    }
    expression->reads_arguments |= operation.number == DEBUG_OPERATION_ARGUMENT;
  }
}

const struct debug_printer debug_scope_printers[] = {
    {DEBUG_OPENCL(DebugSource), print_source},
    {DEBUG_OPENCL(DebugCompilationUnit), print_unit},
    {DEBUG_OPENCL(DebugFunction), print_function},
    {DEBUG_OPENCL(DebugFunctionDeclaration), print_function},
    {DEBUG_OPENCL(DebugLexicalBlock), print_block},
    {DEBUG_OPENCL(DebugLexicalBlockDiscriminator), print_discriminator},
    {DEBUG_OPENCL(DebugInlinedAt), print_inlined_at},
    {DEBUG_OPENCL(DebugModuleINTEL), print_module},
    {DEBUG_MODULE, print_module},
    {DEBUG_OPENCL(DebugImportedEntity), print_import},
    {DEBUG_OPENCL(DebugLocalVariable), print_local},
    {DEBUG_OPENCL(DebugGlobalVariable), print_global},
    {DEBUG_OPENCL(DebugExpression), print_expression},
    {0},
};
