// Prints the fields of LLVM's metadata, and has LLVM parse them.
#include "translator/debug/reader.h"

#include <inttypes.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <string.h>

void debug_print(struct debug_reader *reader, const char *format, ...) {
  enum { USUAL_ROOM = 256 };
  for (size_t room = USUAL_ROOM;;) {
    VECTOR_RESERVE(reader->arena, &reader->text, reader->text.count + room);
    va_list arguments;
    va_start(arguments, format);
    const size_t length =
        vsnprintf(reader->text.items + reader->text.count, room, format, arguments);
    va_end(arguments);
    if (length < room) {
      reader->text.count += length;
      return;
    }
    room = length + 1;
  }
}

void debug_close(struct debug_reader *reader, const char *ending) {
  if (reader->text.items[reader->text.count - 1] == ',')
    reader->text.count--;
  debug_print(reader, "%s", ending);
}

void debug_print_string(struct debug_reader *reader, const char *field, const char *string,
                        size_t length) {
  debug_print(reader, "%s\"", field);
  for (size_t index = 0; index < length; index++) {
    if (string[index] == '"' || string[index] == '\\')
      debug_print(reader, "\\%02X", string[index]);
    else
      VECTOR_PUSH(reader->arena, &reader->text, string[index]);
  }
  debug_print(reader, "\",");
}

void debug_print_string_at(struct debug_reader *reader, const char *field,
                           const struct debug_entity *entity, unsigned index) {
  const char *string = debug_string_at(reader, entity, index);
  if (*string)
    debug_print_string(reader, field, string, strlen(string));
}

void debug_print_node(struct debug_reader *reader, const char *field,
                      const struct debug_entity *entity) {
  if (entity && entity->is_printed)
    debug_print(reader, "%s!%u,", field, entity->instruction.result);
}

void debug_print_type(struct debug_reader *reader, const char *field,
                      const struct debug_entity *type) {
  if (debug_is_type(type))
    debug_print_node(reader, field, type);
  else
    debug_print(reader,
                "%s!DIBasicType(tag: DW_TAG_unspecified_type, name: \"SPIRV unknown type\"),",
                field);
}

void debug_print_place(struct debug_reader *reader, const struct debug_entity *entity,
                       unsigned source_index) {
  const struct debug_entity *source = debug_entity_at(reader, entity, source_index);
  const bool is_import = debug_is(entity, DEBUG_OPENCL(DebugImportedEntity));
  const uint32_t line = debug_number_at(reader, entity, source_index + 1 + is_import);
  // LLVM wants a file wherever there is a line, and for every class.
  if (debug_is(source, DEBUG_OPENCL(DebugSource)) &&
      (line || *debug_string_at(reader, source, SOURCE_PATH)))
    debug_print_node(reader, "file: ", source);
  else if (line || debug_is(entity, DEBUG_OPENCL(DebugTypeComposite)))
    debug_print(reader, "file: " DEBUG_UNKNOWN_FILE ",");
  debug_print(reader, "line: %u,", line);
}

void debug_print_parent(struct debug_reader *reader, const struct debug_entity *entity) {
  const struct debug_entity *parent = debug_parent(reader, entity);
  const bool names_unit = debug_is(entity, DEBUG_OPENCL(DebugGlobalVariable)) ||
                          debug_is(entity, DEBUG_OPENCL(DebugImportedEntity));
  switch (parent && parent->is_printed ? parent->number : DEBUG_OPENCL(DebugInfoNone)) {
  case DEBUG_OPENCL(DebugTypeComposite):
  case DEBUG_OPENCL(DebugTypeEnum):
  case DEBUG_OPENCL(DebugFunction):
  case DEBUG_OPENCL(DebugFunctionDeclaration):
  case DEBUG_OPENCL(DebugLexicalBlock):
  case DEBUG_OPENCL(DebugLexicalBlockDiscriminator):
  case DEBUG_OPENCL(DebugModuleINTEL):
  case DEBUG_MODULE: debug_print_node(reader, "scope: ", parent); break;
  default:
    if (names_unit)
      debug_print_node(reader, "scope: ", debug_unit_around(reader, debug_parent(reader, entity)));
    else
      debug_print(reader, "scope: null,");
  }
}

void debug_print_flags(struct debug_reader *reader, const char *field,
                       enum debug_vocabulary vocabulary, uint32_t flags) {
  const uint32_t access = DEBUG_OPENCL(FlagIsPublic); // two bits that are one value
  if (flags & DEBUG_OPENCL(FlagLValueReference))
    flags &= ~DEBUG_OPENCL(FlagRValueReference);
  debug_print(reader, "%s0", field);
  while (flags) {
    const uint32_t flag = flags & access ? flags & access : flags & -flags;
    if (debug_keyword(vocabulary, flag))
      debug_print(reader, "|%s", debug_keyword(vocabulary, flag));
    flags &= ~flag;
  }
  debug_print(reader, ",");
}

// A global of the real module appears as one of the scratch module, which it later replaces.
static void print_global(struct debug_reader *reader, const char *field, spirv_id id) {
  LLVMValueRef global = reader->value_of(reader->value_context, id);
  if (!global || !LLVMIsAGlobalValue(global)) {
    debug_print(reader, "%snull,", field);
    return;
  }
  debug_print(reader, "%si8 addrspace(%u)* @g%zu,", field,
              LLVMGetPointerAddressSpace(LLVMTypeOf(global)), reader->globals.count);
  VECTOR_PUSH(reader->arena, &reader->globals, global);
}

static void print_float(struct debug_reader *reader, const char *field, uint32_t bits,
                        const uint32_t *words) {
  if (bits == 16)
    debug_print(reader, "%shalf 0xH%04X,", field, words[0] & UINT16_MAX);
  else if (bits == 32)
    debug_print(reader, "%sfloat bitcast (i32 %u to float),", field, words[0]);
  else
    debug_print(reader, "%sdouble 0x%08X%08X,", field, words[1], words[0]);
}

void debug_print_constant(struct debug_reader *reader, const char *field, spirv_id id) {
  const struct spirv_instruction constant = spirv_definition(reader->source, id);
  const uint32_t bits = spirv_scalar_bits(reader->source, constant.type);
  const SpvOp type = spirv_opcode_of(reader->source, constant.type);
  uint64_t value;
  if (spirv_integer_constant(reader->source, id, &value))
    debug_print(reader, "%si%u %" PRIu64 ",", field, bits, value);
  else if (constant.opcode == SpvOpConstant && type == SpvOpTypeFloat)
    print_float(reader, field, bits, constant.operands);
  else if (constant.opcode == SpvOpConstantNull && type == SpvOpTypeFloat)
    print_float(reader, field, bits, (const uint32_t[]){0, 0});
  else if (constant.opcode == SpvOpConstantNull && type == SpvOpTypePointer)
    debug_print(reader, "%si8* null,", field);
  else if (constant.opcode == SpvOpVariable && constant.offset < reader->source->globals.end)
    print_global(reader, field, id);
  else if (constant.opcode == SpvOpConstantFunctionPointerINTEL)
    print_global(reader, field, constant.operands[0]);
  else
    debug_print(reader, "%snull,", field);
}

LLVMModuleRef debug_parse(struct debug_reader *reader) {
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRangeCopy(reader->text.items, reader->text.count, "");
  reader->text.count = 0;
  LLVMModuleRef module;
  char *message;
  if (!LLVMParseIRInContext(reader->context, buffer, &module, &message))
    return module;
  struct error error;
  error_set(&error, "%s", message);
  LLVMDisposeMessage(message);
  arena_fail(reader->arena, "%s: LLVM cannot express its debug information%s", reader->source->name,
             error.message);
}
