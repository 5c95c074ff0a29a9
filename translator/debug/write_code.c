// Writes what goes inside functions: scopes, lines, and the locations of variables.
#include "translator/debug/stand_ins.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
  return text_skip(&text, prefix);
}

// Records. Older LLVMs keep them as calls, which are taken out so that all versions look alike.

static bool is_debug_call(LLVMValueRef instruction, const char **suffix) {
  if (!LLVMIsACallInst(instruction) || !LLVMIsAFunction(LLVMGetCalledValue(instruction)))
    return false;
  *suffix = LLVMGetValueName2(LLVMGetCalledValue(instruction), &(size_t){0});
  return text_skip(suffix, "llvm.dbg.");
}

static struct llvm_debug_record record_of_call(LLVMValueRef call, const char *suffix) {
  LLVMValueRef location = LLVMGetOperand(call, 0);
  const LLVMMetadataKind kind = LLVMGetMetadataKind(LLVMValueAsMetadata(location));
  const bool is_value =
      kind == LLVMLocalAsMetadataMetadataKind || kind == LLVMConstantAsMetadataMetadataKind;
  return (struct llvm_debug_record){.is_address = strcmp(suffix, "declare") == 0 ||
                                                  strcmp(suffix, "addr") == 0,
                                    .variable = LLVMValueAsMetadata(LLVMGetOperand(call, 1)),
                                    .expression = LLVMValueAsMetadata(LLVMGetOperand(call, 2)),
                                    .location = LLVMInstructionGetDebugLoc(call),
                                    .value = is_value ? LLVMGetOperand(location, 0) : NULL};
}

static struct debug_record **add_record(struct debug_writer *writer, struct debug_record **end,
                                        struct llvm_debug_record parts) {
  *end = ARENA_NEW(writer->arena, struct debug_record);
  (*end)->parts = parts;
  return &(*end)->next;
}

static void collect_in_block(struct debug_writer *writer, LLVMBasicBlockRef block) {
  struct debug_record *first = NULL, **end = &first;
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), next; instruction;
       instruction = next) {
    next = LLVMGetNextInstruction(instruction);
    const char *suffix;
    if (is_debug_call(instruction, &suffix)) {
      if (strcmp(suffix, "label") != 0)
        end = add_record(writer, end, record_of_call(instruction, suffix));
      LLVMInstructionEraseFromParent(instruction);
      continue;
    }
    for (struct llvm_debug_record parts = {0}; llvm_next_debug_record(instruction, &parts);)
      end = add_record(writer, end, parts);
    if (first)
      *map_slot(writer->arena, &writer->records, (uintptr_t)instruction) = (uintptr_t)first;
    first = NULL;
    end = &first;
  }
}

void debug_collect_records(struct debug_writer *writer) {
  if (!LLVMGetNamedMetadataNumOperands(writer->module, "llvm.dbg.cu"))
    return;
  llvm_use_debug_intrinsics(writer->module);
  for (LLVMValueRef function = LLVMGetFirstFunction(writer->module); function;
       function = LLVMGetNextFunction(function))
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
      collect_in_block(writer, block);
}

// Locations.

static struct debug_node *scope_of(struct debug_writer *writer, LLVMMetadataRef location) {
  return debug_node_of(&writer->nodes, LLVMDILocationGetScope(location));
}

static spirv_id write_inlined_at(struct debug_writer *writer, LLVMMetadataRef location,
                                 spirv_id outer) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugInlinedAt));
  debug_push_number(writer, LLVMDILocationGetLine(location));
  if (writer->has_extended_operands)
    debug_push_number(writer, LLVMDILocationGetColumn(location));
  debug_push(writer, debug_scope(writer, scope_of(writer, location)));
  if (outer)
    debug_push(writer, outer);
  const spirv_id id = debug_end(writer, mark, NULL);
  if (writer->is_extended && !writer->has_extended_operands)
    debug_write_link(writer, spirv_constant_u32(writer->builder, LLVMDILocationGetColumn(location)),
                     id);
  return id;
}

// The chain of calls is written from the outermost that is new.
static spirv_id inlined_at(struct debug_writer *writer, LLVMMetadataRef location) {
  VECTOR(LLVMMetadataRef) unwritten = {0};
  spirv_id id = 0;
  while ((location = LLVMDILocationGetInlinedAt(location)) &&
         !(id = map_get(&writer->inlined_at, (uintptr_t)location)))
    VECTOR_PUSH(writer->arena, &unwritten, location);
  while (unwritten.count--) {
    location = unwritten.items[unwritten.count];
    id = write_inlined_at(writer, location, id);
    *map_slot(writer->arena, &writer->inlined_at, (uintptr_t)location) = id;
  }
  return id;
}

static void write_scope(struct debug_writer *writer, LLVMMetadataRef location) {
  const spirv_id scope = location ? debug_scope(writer, scope_of(writer, location)) : 0;
  const spirv_id call = location ? inlined_at(writer, location) : 0;
  if (scope == writer->current.scope && call == writer->current.inlined_at)
    return;
  writer->current.scope = scope;
  writer->current.inlined_at = call;
  const size_t mark =
      debug_begin(writer, scope ? DEBUG_OPENCL(DebugScope) : DEBUG_OPENCL(DebugNoScope));
  if (scope)
    debug_push(writer, scope);
  if (call)
    debug_push(writer, call);
  debug_end_in_code(writer, mark);
}

static void write_line(struct debug_writer *writer, LLVMMetadataRef location) {
  struct debug_node *file = debug_field_node(&writer->nodes, scope_of(writer, location), "file");
  const spirv_id source = debug_source(writer, file), path = debug_path(writer, file);
  const uint32_t line = LLVMDILocationGetLine(location), column = LLVMDILocationGetColumn(location);
  if (path == writer->current.path && line == writer->current.line &&
      column == writer->current.column)
    return;
  writer->current.path = path;
  writer->current.line = line;
  writer->current.column = column;
  spirv_emit(writer->builder, SpvOpLine, 0, SPIRV_WORDS(path, line, column));
  if (!writer->is_shader)
    return;
  if (!line && writer->has_stand_ins) { // LLVM's line 0 is no line, and DebugLine counts from 1
    debug_end_in_code(writer, debug_begin(writer, DEBUG_SHADER(DebugNoLine)));
    return;
  }
  const size_t mark = debug_begin(writer, DEBUG_SHADER(DebugLine));
  debug_push(writer, source);
  debug_push_number(writer, line);
  debug_push_number(writer, line);
  debug_push_number(writer, column);
  debug_push_number(writer, column + 1);
  debug_end_in_code(writer, mark);
}

// With no location the last line stays, which is the best guess for a finding's place.
static void write_location(struct debug_writer *writer, LLVMMetadataRef location) {
  write_scope(writer, location);
  if (location)
    write_line(writer, location);
}

// Variables.

// How many values the expression reads with DW_OP_LLVM_arg.
static unsigned argument_count(const char *operations) {
  static const char keyword[] = "DW_OP_LLVM_arg, ";
  unsigned count = 0;
  for (const char *next = operations; (next = strstr(next, keyword));) {
    next += strlen(keyword);
    const unsigned index = strtoul(next, NULL, 10);
    count = index >= count ? index + 1 : count;
  }
  return count;
}

// An expression that is folded to a constant may have an empty list of values, which the C API
// would read past.
static LLVMValueRef value_of(const struct llvm_debug_record *record, const char *operations,
                             unsigned index) {
  const char *second =
      starts_with(operations, "DW_OP_const") ? strstr(operations, " DW_OP_") : NULL;
  const bool is_folded =
      second && !argument_count(operations) &&
      (starts_with(second, " DW_OP_stack_value") || starts_with(second, " DW_OP_const") ||
       starts_with(second, " DW_OP_LLVM_convert"));
  return is_folded ? NULL : llvm_debug_record_value(record, index);
}

// A record as it is to be written.
struct variable_location {
  const struct llvm_debug_record *record;
  const char *operations;
  bool is_declared; // by a DebugDeclare; any other address is a DebugValue of what it points to
};

// spirv-val lets only a variable or a parameter be declared. A null pointer is llvm-spirv's way to
// say that there is none.
static bool can_declare(struct debug_writer *writer, LLVMValueRef address, const char *operations) {
  if (!address || !debug_expression(writer, operations))
    return false;
  LLVMValueRef count =
      LLVMIsAAllocaInst(address) ? LLVMIsAConstantInt(LLVMGetOperand(address, 0)) : NULL;
  const bool is_variable = LLVMIsAArgument(address) || LLVMIsAGlobalVariable(address) ||
                           (count && LLVMConstIntGetZExtValue(count) == 1);
  return is_variable ? debug_value_id(writer, address) != 0 : LLVMIsNull(address);
}

static spirv_id expression_for(struct debug_writer *writer, struct variable_location location,
                               const char *operations) {
  return location.record->is_address && !location.is_declared
             ? debug_address_stand_in(writer, operations)
             : debug_expression(writer, operations);
}

// Pushes the first value, the expression and the other values. False if any is missing.
static bool push_values(struct debug_writer *writer, struct variable_location location) {
  const unsigned count = argument_count(location.operations);
  if (count > 1 && !writer->has_extended_operands)
    return false;
  for (unsigned index = 0; !index || index < count; index++) {
    LLVMValueRef operand = value_of(location.record, location.operations, index);
    const bool is_nowhere =
        location.record->is_address && operand && (LLVMIsNull(operand) || LLVMIsUndef(operand));
    const spirv_id value = is_nowhere ? 0 : debug_value_id(writer, operand);
    const spirv_id expression = value ? expression_for(writer, location, location.operations) : 0;
    if (!expression)
      return false;
    debug_push(writer, value);
    if (!index)
      debug_push(writer, expression);
  }
  return true;
}

static spirv_id undefined_value(struct debug_writer *writer, struct variable_location location) {
  struct spirv_builder *builder = writer->builder;
  LLVMValueRef value =
      location.record->is_address ? NULL : value_of(location.record, location.operations, 0);
  const spirv_id type = spirv_built_type_of(builder, debug_value_id(writer, value));
  return spirv_intern(builder, SpvOpUndef, type ? type : spirv_type_int(builder, 32),
                      SPIRV_NO_WORDS);
}

// Says that the variable, or the same piece of it, is optimised out.
static void push_no_value(struct debug_writer *writer, struct variable_location location) {
  const char *operations = location.operations;
  const char *fragment = strstr(operations, "DW_OP_LLVM_fragment");
  spirv_id expression =
      argument_count(operations) ? 0 : expression_for(writer, location, operations);
  if (!expression)
    expression = expression_for(writer, location, fragment ? fragment : ")");
  debug_push(writer, location.is_declared ? debug_none(writer) : undefined_value(writer, location));
  debug_push(writer, expression ? expression : expression_for(writer, location, ")"));
}

static void write_record(struct debug_writer *writer, const struct llvm_debug_record *record) {
  if (!record->location)
    return;
  write_location(writer, record->location);
  const spirv_id variable = debug_entity(writer, debug_node_of(&writer->nodes, record->variable));
  const char *operations = debug_node_operations(&writer->nodes, record->expression);
  const struct variable_location location = {
      record, operations,
      record->is_address && (!writer->has_stand_ins ||
                             can_declare(writer, value_of(record, operations, 0), operations))};
  const size_t mark = debug_begin(writer, location.is_declared ? DEBUG_OPENCL(DebugDeclare)
                                                               : DEBUG_OPENCL(DebugValue));
  debug_push(writer, variable);
  const size_t values = spirv_mark(writer->builder);
  if (!push_values(writer, location)) {
    spirv_pop(writer->builder, values, &(size_t){0});
    push_no_value(writer, location);
  }
  debug_end_in_code(writer, mark);
}

void debug_write_block(struct debug_writer *writer, LLVMBasicBlockRef block) {
  if (!writer)
    return;
  memset(&writer->current, 0, sizeof writer->current);
  LLVMValueRef function = LLVMGetBasicBlockParent(block);
  debug_write_units(writer);
  if (block != LLVMGetEntryBasicBlock(function) || !LLVMGetSubprogram(function))
    return;
  debug_write_deferred(writer);
  struct debug_node *subprogram = debug_node_of(&writer->nodes, LLVMGetSubprogram(function));
  struct debug_node *unit = debug_field_node(&writer->nodes, subprogram, "unit");
  writer->unit = unit ? unit : writer->unit;
  if (!writer->is_shader)
    return;
  const size_t mark = debug_begin(writer, DEBUG_SHADER(DebugFunctionDefinition));
  debug_push(writer, debug_entity(writer, subprogram));
  debug_push(writer, writer->id_of(writer->context, function, true));
  debug_end_in_code(writer, mark);
}

void debug_write_part(struct debug_writer *writer, LLVMValueRef instruction) {
  if (!writer)
    return;
  memset(&writer->current, 0, sizeof writer->current);
  write_location(writer, LLVMInstructionGetDebugLoc(instruction));
}

void debug_write_instruction(struct debug_writer *writer, LLVMValueRef instruction) {
  // No extended instruction may come before a phi.
  if (!writer || LLVMIsAPHINode(instruction))
    return;
  const struct debug_record *record =
      (const struct debug_record *)(uintptr_t)map_get(&writer->records, (uintptr_t)instruction);
  for (; record; record = record->next)
    write_record(writer, &record->parts);
  write_location(writer, LLVMInstructionGetDebugLoc(instruction));
}
