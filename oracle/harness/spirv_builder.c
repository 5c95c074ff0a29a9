#include "oracle/harness/spirv_builder.h"

#include "spirv/legalize.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>
#include <sys/param.h>

static struct harness_writer *writer_of(struct builder *self) {
  return (struct harness_writer *)self;
}

void words_append(struct arena *arena, word_list *list, const uint32_t *words, size_t count) {
  for (size_t i = 0; i < count; i++)
    VECTOR_PUSH(arena, list, words[i]);
}

void writer_copy(struct harness_writer *writer, struct spirv_instruction instruction) {
  words_append(writer->builder.arena, &writer->code, writer->module->words + instruction.offset,
               instruction.end - instruction.offset);
}

static spirv_id emit_in(struct harness_writer *writer, word_list *section, SpvOp opcode,
                        spirv_id type, const uint32_t *operands, size_t count) {
  struct arena *arena = writer->builder.arena;
  const spirv_id result = spirv_opcode_entry(opcode)->has_result ? writer->bound++ : 0;
  const uint32_t word_count = 1 + (type != 0) + (result != 0) + count;
  VECTOR_PUSH(arena, section, word_count << SpvWordCountShift | opcode);
  if (type) {
    VECTOR_PUSH(arena, section, type);
    *map_slot(arena, &writer->types, result) = type;
  }
  if (result)
    VECTOR_PUSH(arena, section, result);
  words_append(arena, section, operands, count);
  return result;
}

spirv_id writer_emit(struct harness_writer *writer, SpvOp opcode, spirv_id type,
                     const uint32_t *operands, size_t count) {
  return emit_in(writer, &writer->code, opcode, type, operands, count);
}

static uint64_t *declaration_slot(struct harness_writer *writer, SpvOp opcode, spirv_id type,
                                  const uint32_t *operands, size_t count) {
  struct arena *arena = writer->builder.arena;
  word_list key = {0};
  words_append(arena, &key, WORDS(opcode, type));
  words_append(arena, &key, operands, count);
  return bytes_map_slot(arena, &writer->declarations, key.items, key.count * sizeof *key.items);
}

spirv_id writer_declare(struct harness_writer *writer, SpvOp opcode, spirv_id type,
                        const uint32_t *operands, size_t count) {
  uint64_t *id = declaration_slot(writer, opcode, type, operands, count);
  if (!*id)
    *id = emit_in(writer, &writer->globals, opcode, type, operands, count);
  return *id;
}

static void require(struct harness_writer *writer, SpvCapability capability) {
  VECTOR_FOR_EACH (added, &writer->capabilities) {
    if (*added == capability)
      return;
  }
  if (!spirv_has_capability(writer->module, capability))
    VECTOR_PUSH(writer->builder.arena, &writer->capabilities, capability);
}

static enum type_kind kind_of_pointer(SpvStorageClass storage) {
  return storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassUniformConstant ||
                 storage == SpvStorageClassWorkgroup
             ? TYPE_KERNEL_POINTER
             : TYPE_POINTER;
}

static struct type_facts describe(struct builder *self, harness_type type) {
  const struct spirv_module *module = writer_of(self)->module;
  const struct spirv_instruction definition = spirv_definition(module, type);
  const uint64_t added = map_get(&writer_of(self)->numbers, type);
  uint64_t length = 0;
  if (added)
    return *(const struct type_facts *)(uintptr_t)added;
  switch (definition.opcode) {
  case SpvOpTypeBool: return (struct type_facts){TYPE_INTEGER, 1};
  case SpvOpTypeInt: return (struct type_facts){TYPE_INTEGER, definition.operands[0]};
  case SpvOpTypeFloat:
    return (struct type_facts){spirv_has_small_floats(module, type) ? TYPE_SMALL_FLOAT : TYPE_FLOAT,
                               definition.operands[0]};
  case SpvOpTypeVector: return (struct type_facts){TYPE_VECTOR, definition.operands[1]};
  case SpvOpTypeStruct: return (struct type_facts){TYPE_AGGREGATE, definition.operand_count};
  case SpvOpTypeArray:
    spirv_integer_constant(module, definition.operands[1], &length);
    return (struct type_facts){TYPE_AGGREGATE, length};
  case SpvOpTypePointer:
  case SpvOpTypeUntypedPointerKHR:
    return (struct type_facts){kind_of_pointer(definition.operands[0])};
  case SpvOpTypeImage:
  case SpvOpTypeSampler:
  case SpvOpTypePipe: return (struct type_facts){TYPE_HANDLE};
  default: return (struct type_facts){TYPE_OTHER};
  }
}

static harness_type member_type(struct builder *self, harness_type type, unsigned index) {
  const struct spirv_instruction definition = spirv_definition(writer_of(self)->module, type);
  return definition.operands[definition.opcode == SpvOpTypeStruct ? index : 0];
}

// The only float that is asked for is a double.
static harness_type number_type(struct builder *self, bool is_float, unsigned bits) {
  struct harness_writer *writer = writer_of(self);
  const spirv_id type = is_float ? writer_declare(writer, SpvOpTypeFloat, 0, WORDS(bits))
                                 : writer_declare(writer, SpvOpTypeInt, 0, WORDS(bits, 0));
  if (map_get(&writer->numbers, type))
    return type;
  const struct type_facts facts = {is_float ? TYPE_FLOAT : TYPE_INTEGER, bits};
  *map_slot(self->arena, &writer->numbers, type) =
      (uintptr_t)arena_copy(self->arena, &facts, sizeof facts);
  if (is_float)
    require(writer, SpvCapabilityFloat64);
  else if (bits == 64)
    require(writer, SpvCapabilityInt64);
  else if (bits < 32)
    require(writer, bits == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16);
  return type;
}

static harness_type type_of(struct builder *self, harness_value value) {
  const spirv_id added = map_get(&writer_of(self)->types, value);
  return added ? added : spirv_type_of(writer_of(self)->module, value);
}

static harness_value from_bits(struct builder *self, harness_type type, uint64_t bits) {
  const struct type_facts facts = describe(self, type);
  if (facts.size == 1)
    return writer_declare(writer_of(self), bits ? SpvOpConstantTrue : SpvOpConstantFalse, type,
                          NULL, 0);
  const size_t count = howmany(facts.size, 32);
  uint32_t *words = ARENA_ARRAY(self->arena, uint32_t, count + 1);
  words[0] = (uint32_t)bits;
  words[1] = (uint32_t)(bits >> 32);
  return writer_declare(writer_of(self), SpvOpConstant, type, words, count);
}

static harness_value constant(struct builder *self, harness_type type, uint32_t number) {
  const struct type_facts facts = describe(self, type);
  if (facts.kind != TYPE_INTEGER || facts.size == 1)
    return writer_declare(writer_of(self), SpvOpConstantNull, type, NULL, 0);
  return from_bits(self, type, number);
}

static harness_value compose(struct builder *self, harness_type type, const harness_value *members,
                             unsigned count) {
  uint32_t *words = ARENA_ARRAY(self->arena, uint32_t, count);
  for (unsigned i = 0; i < count; i++)
    words[i] = members[i];
  return writer_declare(writer_of(self), SpvOpConstantComposite, type, words, count);
}

spirv_id writer_u32(struct harness_writer *writer, uint32_t number) {
  return constant(&writer->builder, number_type(&writer->builder, false, 32), number);
}

static harness_value extract(struct builder *self, harness_value whole, unsigned index) {
  return writer_emit(writer_of(self), SpvOpCompositeExtract,
                     member_type(self, type_of(self, whole), index), WORDS(whole, index));
}

static harness_value insert(struct builder *self, harness_value whole, harness_value member,
                            unsigned index) {
  return writer_emit(writer_of(self), SpvOpCompositeInsert, type_of(self, whole),
                     WORDS(member, whole, index));
}

static harness_value convert(struct builder *self, harness_value value, harness_type wanted) {
  struct harness_writer *writer = writer_of(self);
  const spirv_id given = type_of(self, value);
  const struct type_facts from = describe(self, given), to = describe(self, wanted);
  if (given == wanted)
    return value;
  if (from.size == 1) {
    const spirv_id one = constant(self, wanted, 1), zero = constant(self, wanted, 0);
    return writer_emit(writer, SpvOpSelect, wanted, WORDS(value, one, zero));
  }
  if (to.size == 1) {
    const spirv_id one = constant(self, given, 1);
    const spirv_id bit = writer_emit(writer, SpvOpBitwiseAnd, given, WORDS(value, one));
    return writer_emit(writer, SpvOpIEqual, wanted, WORDS(bit, one));
  }
  if ((from.kind == TYPE_FLOAT && from.size == 16) || (to.kind == TYPE_FLOAT && to.size == 16))
    require(writer, SpvCapabilityFloat16);
  SpvOp opcode = SpvOpBitcast;
  if (to.kind == TYPE_FLOAT)
    opcode = from.kind == TYPE_FLOAT ? SpvOpFConvert : SpvOpConvertUToF;
  else if (from.kind == TYPE_INTEGER && to.kind == TYPE_INTEGER)
    opcode = SpvOpUConvert;
  return writer_emit(writer, opcode, wanted, WORDS(value));
}

static harness_value compute(struct builder *self, enum harness_operation operation,
                             harness_value left, harness_value right) {
  static const SpvOp opcodes[] = {[HARNESS_ADD] = SpvOpIAdd,
                                  [HARNESS_MULTIPLY] = SpvOpIMul,
                                  [HARNESS_SHIFT_LEFT] = SpvOpShiftLeftLogical,
                                  [HARNESS_SHIFT_RIGHT] = SpvOpShiftRightLogical};
  return writer_emit(writer_of(self), opcodes[operation], type_of(self, left), WORDS(left, right));
}

// Gives a pointer to its first character.
static spirv_id add_format(struct harness_writer *writer, const char *format) {
  struct builder *builder = &writer->builder;
  const SpvStorageClass storage = SpvStorageClassUniformConstant;
  const uint32_t size = strlen(format) + 1;
  const spirv_id byte = number_type(builder, false, 8), length = writer_u32(writer, size);
  uint32_t *characters = ARENA_ARRAY(builder->arena, uint32_t, size);
  for (uint32_t i = 0; i < size; i++)
    characters[i] = constant(builder, byte, (uint8_t)format[i]);
  const spirv_id array = writer_declare(writer, SpvOpTypeArray, 0, WORDS(byte, length));
  const spirv_id text = writer_declare(writer, SpvOpConstantComposite, array, characters, size);
  const spirv_id type = writer_declare(writer, SpvOpTypePointer, 0, WORDS(storage, array));
  const spirv_id variable =
      emit_in(writer, &writer->globals, SpvOpVariable, type, WORDS(storage, text));
  VECTOR_PUSH(builder->arena, &writer->formats, variable);
  const spirv_id pointer = writer_declare(writer, SpvOpTypePointer, 0, WORDS(storage, byte));
  return writer_emit(writer, SpvOpBitcast, pointer, WORDS(variable));
}

static void print(struct builder *self, const char *format, const harness_value *values,
                  unsigned count) {
  struct harness_writer *writer = writer_of(self);
  const spirv_id text = add_format(writer, format);
  word_list operands = {0};
  words_append(self->arena, &operands, WORDS(writer->opencl_set, OpenCLstd_Printf, text));
  for (unsigned i = 0; i < count; i++)
    VECTOR_PUSH(self->arena, &operands, values[i]);
  writer_emit(writer, SpvOpExtInst, number_type(self, false, 32), operands.items, operands.count);
}

void writer_begin(struct harness_writer *writer, struct arena *arena,
                  const struct spirv_module *module) {
  const struct builder builder = {arena,    describe,  member_type, number_type, type_of,
                                  constant, extract,   insert,      convert,     compute,
                                  print,    from_bits, compose};
  *writer = (struct harness_writer){builder, module, module->bound};
  SPIRV_FOR_EACH (global, module, module->globals) {
    if (global.opcode == SpvOpExtInstImport &&
        spirv_set_of(module, global.result) == SPIRV_SET_OPENCL)
      writer->opencl_set = global.result;
    if (spirv_is_type(global.opcode) && global.result)
      *declaration_slot(writer, global.opcode, 0, global.operands, global.operand_count) =
          global.result;
  }
  if (!writer->opencl_set)
    writer->opencl_set = writer->bound++;
}

spirv_id writer_pointee(const struct harness_writer *writer, spirv_id pointer) {
  const struct spirv_instruction type =
      spirv_definition(writer->module, spirv_type_of(writer->module, pointer));
  return type.opcode == SpvOpTypePointer ? type.operands[1] : 0;
}

bool writer_has_attribute(const struct harness_writer *writer, spirv_id parameter,
                          SpvFunctionParameterAttribute attribute) {
  const struct spirv_decorations decorations = spirv_decorations(writer->module, parameter);
  for (size_t i = 0; i < decorations.count; i++)
    if (decorations.items[i].kind == SpvDecorationFuncParamAttr &&
        decorations.items[i].operands[0] == (uint32_t)attribute)
      return true;
  return false;
}

bool instruction_is_debug(const struct spirv_module *module, struct spirv_instruction instruction) {
  if (instruction.opcode != SpvOpExtInst)
    return instruction.opcode == SpvOpLine || instruction.opcode == SpvOpNoLine;
  const enum spirv_set set = spirv_set_of(module, instruction.operands[0]);
  return spirv_set_is_debug(set) || spirv_set_is_non_semantic(set);
}

void writer_print_variables(struct harness_writer *writer) {
  VECTOR_FOR_EACH (variable, &writer->waiting) {
    const char *name = spirv_linkage(writer->module, *variable, NULL);
    const spirv_id value = writer_emit(writer, SpvOpLoad, writer_pointee(writer, *variable),
                                       WORDS(*variable, SpvMemoryAccessAlignedMask, 1));
    harness_print_discarded(&writer->builder, "the module",
                            name ? name : arena_format(writer->builder.arena, "id %u", *variable),
                            value);
    VECTOR_PUSH(writer->builder.arena, &writer->printed, *variable);
  }
  writer->waiting.count = 0;
}
