// Finds a module's debug instructions, relates them to each other, and turns them into metadata.
#include "translator/debug/reader.h"

#include "translator/llvm_versions.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

static const struct debug_printer *printer_of(const struct debug_entity *entity) {
  const struct debug_printer *const lists[] = {debug_type_printers, debug_scope_printers};
  for (size_t list = 0; list < COUNT_OF(lists); list++)
    for (const struct debug_printer *printer = lists[list]; printer->print; printer++)
      if (printer->number == entity->number)
        return printer;
  return NULL;
}

// Finding.

// What belongs to the next unit, or to the last source.
struct neighbours {
  VECTOR(const char *) producers;
  size_t unit_count;
  struct debug_entity *identifier, *path, *source;
};

static void note_neighbours(struct debug_reader *reader, struct neighbours *neighbours,
                            struct debug_entity *entity) {
  switch (entity->number) {
  case DEBUG_SHADER(DebugBuildIdentifier): neighbours->identifier = entity; break;
  case DEBUG_SHADER(DebugStoragePath): neighbours->path = entity; break;
  case DEBUG_OPENCL(DebugSource):
    if (neighbours->source && !debug_has_text(reader, neighbours->source) &&
        debug_id_at(neighbours->source, SOURCE_PATH) == debug_id_at(entity, SOURCE_PATH))
      entity->checksum = debug_string_at(reader, neighbours->source, SOURCE_TEXT);
    neighbours->source = entity;
    *map_slot(reader->arena, &reader->by_path, debug_id_at(entity, SOURCE_PATH)) =
        (uintptr_t)entity;
    reader->has_embedded_source |= debug_has_text(reader, entity);
    break;
  case DEBUG_SHADER(DebugSourceContinued):
    if (neighbours->source)
      VECTOR_PUSH(reader->arena, &neighbours->source->children, entity);
    break;
  case DEBUG_OPENCL(DebugCompilationUnit): {
    const size_t index = neighbours->unit_count++, count = neighbours->producers.count;
    entity->identifier = neighbours->identifier;
    entity->path = neighbours->path;
    entity->producer = count ? neighbours->producers.items[index < count ? index : 0] : NULL;
    if (!reader->first_unit)
      reader->first_unit = entity;
    break;
  }
  }
}

static void note_definition(struct debug_reader *reader, struct debug_entity *function,
                            spirv_id id) {
  if (!debug_is(function, DEBUG_OPENCL(DebugFunction)) || function->is_attached ||
      !spirv_function(reader->source, id))
    return;
  function->is_attached = true;
  function->is_kernel = spirv_entry_point_of(reader->source, id);
  *map_slot(reader->arena, &reader->by_function, id) = (uintptr_t)function;
}

// Gives a DebugTypedef that stands in for an import the number and the operands of one.
static void restore_import(struct debug_reader *reader, struct debug_entity *entity) {
  const char *name = debug_string_at(reader, entity, NAMED_NAME);
  if (entity->set != SPIRV_SET_DEBUG_OPENCL || !debug_is(entity, DEBUG_OPENCL(DebugTypedef)))
    return;
  const bool is_module = text_skip(&name, DEBUG_USING_NAMESPACE);
  if (!is_module && !text_skip(&name, DEBUG_USING))
    return;
  const uint32_t operands[] = {debug_id_at(entity, NAMED_NAME),
                               is_module ? DEBUG_OPENCL(ImportedModule)
                                         : DEBUG_OPENCL(ImportedDeclaration),
                               debug_id_at(entity, NAMED_SOURCE),
                               debug_id_at(entity, NAMED_TYPE),
                               debug_id_at(entity, NAMED_LINE),
                               debug_id_at(entity, NAMED_COLUMN),
                               debug_id_at(entity, NAMED_PARENT)};
  entity->number = DEBUG_OPENCL(DebugImportedEntity);
  entity->instruction.operands = arena_copy(reader->arena, operands, sizeof operands);
  entity->instruction.operand_count = COUNT_OF(operands);
  entity->alias = name;
}

// Likewise for a DebugTypeMember that stands in for a base class.
static void restore_inheritance(struct debug_reader *reader, struct debug_entity *entity) {
  enum { OFFSET = NAMED_COLUMN + 1, SIZE, FLAGS };
  if (!debug_is(entity, DEBUG_OPENCL(DebugTypeMember)) || !spirv_set_is_non_semantic(entity->set) ||
      strcmp(debug_string_at(reader, entity, NAMED_NAME), DEBUG_BASE_CLASS) != 0)
    return;
  const uint32_t operands[] = {debug_id_at(entity, NAMED_TYPE), debug_id_at(entity, OFFSET),
                               debug_id_at(entity, SIZE), debug_id_at(entity, FLAGS)};
  entity->number = DEBUG_OPENCL(DebugTypeInheritance);
  entity->instruction.operands = arena_copy(reader->arena, operands, sizeof operands);
  entity->instruction.operand_count = COUNT_OF(operands);
}

static void find_entities(struct debug_reader *reader) {
  const struct spirv_module *source = reader->source;
  struct neighbours neighbours = {0};
  SPIRV_FOR_EACH (instruction, source, source->all) {
    if (instruction.offset >= source->globals.end && !reader->first_unit)
      return;
    const char *note = spirv_string_at(instruction.operands);
    if (instruction.opcode == SpvOpModuleProcessed && text_skip(&note, DEBUG_PRODUCER_PREFIX))
      VECTOR_PUSH(reader->arena, &neighbours.producers, note);
    if (!debug_is_instruction(reader, instruction))
      continue;
    const struct debug_entity found = debug_decode(reader, instruction);
    if (found.number == DEBUG_SHADER(DebugFunctionDefinition))
      note_definition(reader, debug_entity_at(reader, &found, DEFINITION_FUNCTION),
                      debug_id_at(&found, DEFINITION_BODY));
    if (instruction.offset >= source->globals.end && !printer_of(&found) &&
        found.number != DEBUG_OPENCL(DebugOperation))
      continue;
    struct debug_entity *entity = arena_copy(reader->arena, &found, sizeof found);
    restore_import(reader, entity);
    restore_inheritance(reader, entity);
    VECTOR_PUSH(reader->arena, &reader->entities, entity);
    *map_slot(reader->arena, &reader->by_id, instruction.result) = (uintptr_t)entity;
    note_neighbours(reader, &neighbours, entity);
  }
}

// Relating.

// No real pointer to a member has such operands.
static bool is_link(const struct debug_entity *exact, const struct debug_entity *stand_in) {
  switch (stand_in ? stand_in->number : DEBUG_OPENCL(DebugInfoNone)) {
  case DEBUG_OPENCL(DebugTypeBasic):
  case DEBUG_OPENCL(DebugLexicalBlock):
  case DEBUG_OPENCL(DebugTypeTemplateParameter):
  case DEBUG_OPENCL(DebugInlinedAt):
  case DEBUG_OPENCL(DebugExpression): return true;
  case DEBUG_OPENCL(DebugTypeArray):
  case DEBUG_OPENCL(DebugTypePointer): return stand_in == exact;
  case DEBUG_OPENCL(DebugTypeComposite):
    return debug_is(exact, DEBUG_OPENCL(DebugFunctionDeclaration));
  default: return false;
  }
}

static void note_link(struct debug_reader *reader, struct debug_entity *link) {
  struct debug_entity *exact = debug_entity_at(reader, link, LINK_EXACT);
  struct debug_entity *stand_in = debug_entity_at(reader, link, LINK_STAND_IN);
  link->is_link = is_link(exact, stand_in);
  if (!link->is_link)
    return;
  stand_in->exact = exact;
  stand_in->withheld = exact ? 0 : debug_id_at(link, LINK_EXACT);
}

static void note_members(struct debug_reader *reader, struct debug_entity *record) {
  for (unsigned index = RECORD_MEMBERS; index < record->instruction.operand_count; index++) {
    struct debug_entity *member = debug_entity_at(reader, record, index);
    if (debug_is(member, DEBUG_OPENCL(DebugTypeMember)) ||
        debug_is(member, DEBUG_OPENCL(DebugTypeInheritance)) ||
        debug_is(member, DEBUG_OPENCL(DebugFunctionDeclaration)) ||
        debug_is(member, DEBUG_OPENCL(DebugFunction)))
      member->owner = record;
  }
}

static void relate(struct debug_reader *reader, struct debug_entity *entity) {
  struct debug_entity *first = debug_entity_at(reader, entity, 0);
  switch (entity->number) {
  case DEBUG_OPENCL(DebugTypePtrToMember): note_link(reader, entity); break;
  case DEBUG_OPENCL(DebugTypeComposite): note_members(reader, entity); break;
  case DEBUG_OPENCL(DebugFunction):
    note_definition(reader, entity, debug_id_at(entity, FUNCTION_BODY));
    break;
  case DEBUG_OPENCL(DebugTypeTemplate):
    if (first)
      first->template = entity;
    break;
  case DEBUG_SHADER(DebugEntryPoint):
    if (first)
      first->entry_point = entity;
    debug_unit_around(reader, debug_entity_at(reader, entity, ENTRY_UNIT))->entry_point = entity;
    break;
  }
}

static bool can_print(const struct debug_reader *reader, struct debug_entity *entity) {
  switch (entity->number) {
  case DEBUG_OPENCL(DebugLexicalBlock):
  case DEBUG_OPENCL(DebugLexicalBlockDiscriminator):
    return debug_is_namespace(entity) || debug_function_around(reader, entity);
  case DEBUG_OPENCL(DebugLocalVariable):
    return debug_function_around(reader, debug_parent(reader, entity));
  case DEBUG_OPENCL(DebugInlinedAt): return debug_function_inlined_into(reader, entity);
  default: return printer_of(entity) && !entity->is_link;
  }
}

static bool can_import(const struct debug_entity *entity) {
  return entity && entity->is_printed && entity->number != DEBUG_OPENCL(DebugInlinedAt) &&
         entity->number != DEBUG_OPENCL(DebugExpression);
}

// What lists the entity in LLVM, where in SPIR-V the entity names its parent.
static struct debug_entity *lister_of(const struct debug_reader *reader,
                                      struct debug_entity *entity) {
  struct debug_entity *parent = debug_parent(reader, entity);
  struct debug_entity *function = debug_function_around(reader, parent);
  switch (entity->number) {
  case DEBUG_OPENCL(DebugLocalVariable): return function;
  case DEBUG_OPENCL(DebugGlobalVariable): return debug_unit_around(reader, entity);
  case DEBUG_OPENCL(DebugTypeEnum): return function ? NULL : debug_unit_around(reader, entity);
  case DEBUG_OPENCL(DebugImportedEntity):
    if (!can_import(debug_imported(reader, entity)))
      return NULL;
    return function && llvm_keeps_imports_in_functions() ? function
                                                         : debug_unit_around(reader, entity);
  case DEBUG_OPENCL(DebugFunctionDeclaration):
    return !entity->owner && debug_is(parent, DEBUG_OPENCL(DebugTypeComposite)) ? parent : NULL;
  default: return NULL;
  }
}

static void relate_entities(struct debug_reader *reader) {
  VECTOR_FOR_EACH (entity, &reader->entities)
    relate(reader, *entity);
  VECTOR_FOR_EACH (entity, &reader->entities)
    (*entity)->is_printed = can_print(reader, *entity);
  VECTOR_FOR_EACH (entity, &reader->entities) {
    struct debug_entity *lister = (*entity)->is_printed ? lister_of(reader, *entity) : NULL;
    if (lister)
      VECTOR_PUSH(reader->arena, &lister->children, *entity);
  }
}

// Turning into metadata.

static void print_module(struct debug_reader *reader) {
  VECTOR_FOR_EACH (entity, &reader->entities) {
    if (!(*entity)->is_printed)
      continue;
    debug_print(reader, "!%u = ", (*entity)->instruction.result);
    printer_of(*entity)->print(reader, *entity);
    debug_close(reader, ")\n");
  }
  debug_print(reader, "!entities = !{");
  VECTOR_FOR_EACH (entity, &reader->entities) {
    const bool is_global = debug_is(*entity, DEBUG_OPENCL(DebugGlobalVariable));
    if ((*entity)->is_printed)
      debug_print(reader, "!%u,",
                  (*entity)->instruction.result + (is_global ? reader->source->bound : 0));
  }
  debug_close(reader, "}\n");
  for (size_t index = 0; index < reader->globals.count; index++)
    debug_print(reader, "@g%zu = external addrspace(%u) global i8\n", index,
                LLVMGetPointerAddressSpace(LLVMTypeOf(reader->globals.items[index])));
}

static void make_metadata(struct debug_reader *reader) {
  LLVMValueRef *nodes = ARENA_ARRAY(reader->arena, LLVMValueRef, reader->entities.count);
  print_module(reader);
  LLVMModuleRef scratch = debug_parse(reader);
  for (LLVMValueRef global = LLVMGetFirstGlobal(scratch); global;
       global = LLVMGetNextGlobal(global)) {
    const size_t index = strtoul(LLVMGetValueName2(global, &(size_t){0}) + 1, NULL, 10);
    LLVMReplaceAllUsesWith(global,
                           LLVMConstBitCast(reader->globals.items[index], LLVMTypeOf(global)));
  }
  LLVMGetNamedMetadataOperands(scratch, "entities", nodes);
  LLVMDisposeModule(scratch);
  VECTOR_FOR_EACH (entity, &reader->entities)
    if ((*entity)->is_printed)
      (*entity)->metadata = LLVMValueAsMetadata(*nodes++);
}

static void add_flag(const struct debug_reader *reader, uint32_t behaviour, const char *key,
                     uint32_t value) {
  LLVMTypeRef word = LLVMInt32TypeInContext(reader->context);
  LLVMMetadataRef parts[] = {LLVMValueAsMetadata(LLVMConstInt(word, behaviour, false)),
                             LLVMMDStringInContext2(reader->context, key, strlen(key)),
                             LLVMValueAsMetadata(LLVMConstInt(word, value, false))};
  LLVMMetadataRef flag = LLVMMDNodeInContext2(reader->context, parts, COUNT_OF(parts));
  LLVMAddNamedMetadataOperand(reader->module, "llvm.module.flags",
                              LLVMMetadataAsValue(reader->context, flag));
}

static void attach_global(const struct debug_reader *reader, const struct debug_entity *variable) {
  const struct spirv_instruction storage =
      spirv_definition(reader->source, debug_id_at(variable, GLOBAL_STORAGE));
  if (storage.opcode != SpvOpVariable || storage.offset >= reader->source->globals.end)
    return;
  LLVMValueRef global = reader->value_of(reader->value_context, storage.result);
  if (global && LLVMIsAGlobalVariable(global))
    LLVMGlobalSetMetadata(global, LLVMGetMDKindIDInContext(reader->context, "dbg", 3),
                          variable->metadata);
}

static void attach_to_module(struct debug_reader *reader) {
  enum { WARN_IF_DIFFERENT = 2, TAKE_MAXIMUM = 7 }; // the C API lacks the second
  add_flag(reader, TAKE_MAXIMUM, "Dwarf Version", reader->dwarf_version);
  add_flag(reader, WARN_IF_DIFFERENT, "Debug Info Version", LLVMDebugMetadataVersion());
  VECTOR_FOR_EACH (entity, &reader->entities) {
    if (debug_is(*entity, DEBUG_OPENCL(DebugCompilationUnit)))
      LLVMAddNamedMetadataOperand(reader->module, "llvm.dbg.cu",
                                  LLVMMetadataAsValue(reader->context, (*entity)->metadata));
    if (debug_is(*entity, DEBUG_OPENCL(DebugGlobalVariable)))
      attach_global(reader, *entity);
  }
}

struct debug_reader *debug_reader_create(struct arena *arena, const struct spirv_module *source,
                                         LLVMModuleRef module, debug_value_of_id *value_of,
                                         void *context) {
  struct debug_reader *reader = ARENA_NEW(arena, struct debug_reader);
  *reader =
      (struct debug_reader){arena, source, module, LLVMGetModuleContext(module), value_of, context};
  find_entities(reader);
  if (!reader->first_unit)
    return NULL;
  reader->dwarf_version = debug_number_at(reader, reader->first_unit, UNIT_DWARF_VERSION);
  llvm_use_debug_intrinsics(module);
  relate_entities(reader);
  make_metadata(reader);
  attach_to_module(reader);
  return reader;
}
