// Reads what is inside functions: scopes, lines, and the locations of variables.
//
// Variables are described by calls of llvm.dbg.*, which every LLVM turns into its own form as it
// loads the bitcode. The C API cannot make all of the records that newer ones use.
#include "translator/debug/reader.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { ARGUMENT_LIMIT = 32 }; // of one expression; LLVM itself makes at most 16

// Locations.

// An OpString, from either that or a DebugSource.
static spirv_id path_of(const struct debug_reader *reader, spirv_id file) {
  const struct debug_entity *source = debug_find(reader, file);
  return source ? debug_id_at(source, SOURCE_PATH) : file;
}

static LLVMMetadataRef make_block_file(struct debug_reader *reader,
                                       const struct debug_entity *scope, spirv_id path) {
  const struct debug_entity *source = (void *)(uintptr_t)map_get(&reader->by_path, path);
  if (!source)
    return scope->metadata;
  LLVMDIBuilderRef builder = LLVMCreateDIBuilder(reader->module);
  LLVMMetadataRef block =
      LLVMDIBuilderCreateLexicalBlockFile(builder, scope->metadata, source->metadata, 0);
  LLVMDisposeDIBuilder(builder);
  return block;
}

// LLVM takes a line's file from its scope, so a line in another file needs a scope of its own.
static LLVMMetadataRef scope_in_file(struct debug_reader *reader, const struct debug_entity *scope,
                                     spirv_id file) {
  const bool is_function = debug_is(scope, DEBUG_OPENCL(DebugFunction));
  const spirv_id path = path_of(reader, file);
  if (!path || path == path_of(reader, debug_id_at(scope, is_function ? (unsigned)NAMED_SOURCE
                                                                      : BLOCK_SOURCE)))
    return scope->metadata;
  uint64_t *block = map_slot(reader->arena, &reader->block_files,
                             (uint64_t)scope->instruction.result << 32 | path);
  if (!*block)
    *block = (uintptr_t)make_block_file(reader, scope, path);
  return (LLVMMetadataRef)(uintptr_t)*block;
}

static LLVMMetadataRef make_location(struct debug_reader *reader, const struct debug_entity *scope,
                                     const struct debug_entity *inlined_at) {
  const struct debug_line line = reader->shader_line.file ? reader->shader_line : reader->line;
  return LLVMDIBuilderCreateDebugLocation(reader->context, line.line, line.column,
                                          scope_in_file(reader, scope, line.file),
                                          inlined_at ? inlined_at->metadata : NULL);
}

// A scope of some other function counts as none.
static void set_scope(struct debug_reader *reader, struct debug_entity *scope,
                      struct debug_entity *inlined_at) {
  const struct debug_entity *function = debug_function_around(reader, scope);
  if (!debug_is(inlined_at, DEBUG_OPENCL(DebugInlinedAt)))
    inlined_at = NULL;
  if (function && inlined_at)
    function = debug_function_inlined_into(reader, inlined_at);
  const bool is_here = function && (function == reader->function || !reader->function);
  reader->scope = is_here ? scope : NULL;
  reader->inlined_at = is_here ? inlined_at : NULL;
  reader->location = NULL;
}

static void set_line(struct debug_reader *reader, struct debug_line *line,
                     struct debug_line value) {
  *line = value;
  reader->location = NULL;
}

static LLVMMetadataRef current_location(struct debug_reader *reader) {
  if (!reader->location && reader->scope)
    reader->location = make_location(reader, reader->scope, reader->inlined_at);
  return reader->location;
}

// Variables.

static LLVMValueRef value_at(const struct debug_reader *reader, const struct debug_entity *record,
                             unsigned index) {
  const struct spirv_instruction value =
      spirv_definition(reader->source, debug_id_at(record, index));
  const struct spirv_range body = reader->body;
  const bool is_visible = value.offset < reader->source->globals.end ||
                          (value.offset >= body.begin && value.offset < record->instruction.offset);
  if (!value.type || !is_visible || spirv_opcode_of(reader->source, value.type) == SpvOpTypeVoid)
    return NULL;
  return reader->value_of(reader->value_context, value.result);
}

// Only LLVM's parser makes a DIArgList, so one is parsed over the parameters of a scratch function,
// which the values then replace. Returns NULL if that cannot be done.
static LLVMValueRef make_argument_list(struct debug_reader *reader,
                                       const struct debug_entity *record) {
  const unsigned count = record->instruction.operand_count - VALUE_OTHERS + 1;
  LLVMValueRef *values = ARENA_ARRAY(reader->arena, LLVMValueRef, count);
  const char *parameters = "";
  for (unsigned index = 0; index < count; index++) {
    values[index] = value_at(reader, record, index ? VALUE_OTHERS + index - 1 : VALUE_FIRST);
    if (!values[index] || count > ARGUMENT_LIMIT)
      return NULL;
    char *type = LLVMPrintTypeToString(LLVMTypeOf(values[index]));
    const bool is_named = strchr(type, '%');
    parameters =
        arena_format(reader->arena, "%s%s%s %%%u", parameters, index ? "," : "", type, index);
    LLVMDisposeMessage(type);
    if (is_named)
      return NULL;
  }
  debug_print(reader,
              "declare void @llvm.use(metadata)\n"
              "define void @f(%s) { call void @llvm.use(metadata !DIArgList(%s)) ret void }",
              parameters, parameters);
  LLVMModuleRef scratch = debug_parse(reader);
  LLVMValueRef function = LLVMGetNamedFunction(scratch, "f");
  for (unsigned index = 0; index < count; index++)
    LLVMReplaceAllUsesWith(LLVMGetParam(function, index), values[index]);
  LLVMValueRef list = LLVMGetOperand(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)), 0);
  LLVMDisposeModule(scratch);
  return list;
}

// Only an address has a stand-in for its expression.
static bool is_address(const struct debug_entity *record, const struct debug_entity *expression) {
  return debug_is(record, DEBUG_OPENCL(DebugDeclare)) ||
         expression->instruction.result != debug_id_at(record, VALUE_EXPRESSION);
}

static LLVMValueRef location_operand(struct debug_reader *reader, const struct debug_entity *record,
                                     const struct debug_entity *expression) {
  if (expression->reads_arguments)
    return make_argument_list(reader, record);
  LLVMValueRef value = value_at(reader, record, VALUE_FIRST);
  if (is_address(record, expression) &&
      (!value || LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMPointerTypeKind)) {
    LLVMTypeRef pointer = LLVMPointerType(LLVMInt8TypeInContext(reader->context), 0);
    value = debug_is(record, DEBUG_OPENCL(DebugDeclare)) ? LLVMConstNull(pointer)
                                                         : LLVMGetUndef(pointer);
  }
  if (!value)
    value = LLVMGetUndef(LLVMInt32TypeInContext(reader->context));
  return LLVMMetadataAsValue(reader->context, LLVMValueAsMetadata(value));
}

// LLVM wants a variable and its location to be in the same function.
static LLVMMetadataRef location_for(struct debug_reader *reader, struct debug_entity *variable) {
  struct debug_entity *scope = debug_parent(reader, variable);
  const struct debug_entity *function = debug_function_around(reader, scope);
  if (function == debug_function_around(reader, reader->scope))
    return current_location(reader);
  return function == reader->function || !reader->function ? make_location(reader, scope, NULL)
                                                           : NULL;
}

static void read_record(struct debug_reader *reader, const struct debug_entity *record,
                        LLVMBuilderRef builder) {
  struct debug_entity *variable = debug_entity_at(reader, record, VALUE_VARIABLE);
  const struct debug_entity *expression = debug_entity_at(reader, record, VALUE_EXPRESSION);
  if (!debug_is(variable, DEBUG_OPENCL(DebugLocalVariable)) || !variable->is_printed ||
      !debug_is(expression, DEBUG_OPENCL(DebugExpression)) ||
      record->instruction.offset < reader->phis_end)
    return;
  LLVMMetadataRef location = location_for(reader, variable);
  LLVMValueRef arguments[] = {location ? location_operand(reader, record, expression) : NULL,
                              LLVMMetadataAsValue(reader->context, variable->metadata),
                              LLVMMetadataAsValue(reader->context, expression->metadata)};
  if (!arguments[0])
    return;
  const char *name = is_address(record, expression) ? "llvm.dbg.declare" : "llvm.dbg.value";
  LLVMValueRef intrinsic = LLVMGetIntrinsicDeclaration(
      reader->module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);
  LLVMSetCurrentDebugLocation2(builder, location);
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(intrinsic), intrinsic, arguments,
                 COUNT_OF(arguments), "");
}

// Instructions.

static void read_extended(struct debug_reader *reader, const struct debug_entity *entity,
                          LLVMBuilderRef builder) {
  switch (entity->number) {
  case DEBUG_OPENCL(DebugScope):
    set_scope(reader, debug_entity_at(reader, entity, SCOPE_BLOCK),
              debug_entity_at(reader, entity, SCOPE_INLINED_AT));
    break;
  case DEBUG_OPENCL(DebugNoScope): set_scope(reader, NULL, NULL); break;
  case DEBUG_SHADER(DebugLine):
    set_line(reader, &reader->shader_line,
             (struct debug_line){debug_id_at(entity, LINE_SOURCE),
                                 debug_number_at(reader, entity, LINE_START),
                                 debug_number_at(reader, entity, LINE_COLUMN)});
    break;
  case DEBUG_SHADER(DebugNoLine):
    set_line(reader, &reader->shader_line, (struct debug_line){0});
    break;
  case DEBUG_OPENCL(DebugDeclare):
  case DEBUG_OPENCL(DebugValue): read_record(reader, entity, builder); break;
  }
}

// Scopes and lines end with their block.
void debug_read_block(struct debug_reader *reader, const struct spirv_block *block) {
  if (!reader)
    return;
  reader->line = reader->shader_line = (struct debug_line){0};
  set_scope(reader, NULL, NULL);
  reader->phis_end = block->body.begin;
  for (struct spirv_instruction next = spirv_at(reader->source, block->body.begin);
       next.opcode == SpvOpPhi || next.opcode == SpvOpLine || next.opcode == SpvOpNoLine ||
       debug_is_instruction(reader, next);
       next = spirv_at(reader->source, next.end))
    if (next.opcode == SpvOpPhi)
      reader->phis_end = next.end;
}

void debug_read_function(struct debug_reader *reader, spirv_id id, LLVMValueRef function) {
  if (!reader)
    return;
  reader->function = (struct debug_entity *)(uintptr_t)map_get(&reader->by_function, id);
  reader->body = spirv_function(reader->source, id)->range;
  if (reader->function)
    LLVMSetSubprogram(function, reader->function->metadata);
}

bool debug_read_instruction(struct debug_reader *reader, struct spirv_instruction instruction,
                            LLVMBuilderRef builder) {
  if (!reader)
    return false;
  const uint32_t *operands = instruction.operands;
  if (debug_is_instruction(reader, instruction)) {
    const struct debug_entity entity = debug_decode(reader, instruction);
    read_extended(reader, &entity, builder);
    return true;
  }
  if (instruction.opcode == SpvOpLine || instruction.opcode == SpvOpNoLine) {
    set_line(reader, &reader->line,
             instruction.opcode == SpvOpLine
                 ? (struct debug_line){operands[0], operands[1], operands[2]}
                 : (struct debug_line){0});
    return true;
  }
  LLVMMetadataRef location = current_location(reader);
  // LLVM wants a location on every call that could be inlined.
  if (!location && reader->function && instruction.opcode == SpvOpFunctionCall &&
      map_get(&reader->by_function, operands[0]))
    location =
        LLVMDIBuilderCreateDebugLocation(reader->context, 0, 0, reader->function->metadata, NULL);
  LLVMSetCurrentDebugLocation2(builder, location);
  return false;
}
