#include "spirv/source_types.h"

#include "base/vector.h"
#include "spirv/debug.h"

#include <inttypes.h>
#include <string.h>

enum { NAME, BASE }; // how most debug types start
enum { DEBUG_SUBRANGE = 201 };
#define SOURCE_SIZE_LIMIT ((uint64_t)1 << 48)

static const struct source_type VOID = {SOURCE_OPAQUE, "void"};

const struct source_type *source_number(enum source_kind kind, uint64_t size) {
  static const struct source_type NUMBERS[] = {
      {SOURCE_BOOL, "bool", 1},       {SOURCE_SIGNED, "char", 1},   {SOURCE_SIGNED, "short", 2},
      {SOURCE_SIGNED, "int", 4},      {SOURCE_SIGNED, "long", 8},   {SOURCE_UNSIGNED, "uchar", 1},
      {SOURCE_UNSIGNED, "ushort", 2}, {SOURCE_UNSIGNED, "uint", 4}, {SOURCE_UNSIGNED, "ulong", 8},
      {SOURCE_FLOAT, "half", 2},      {SOURCE_FLOAT, "float", 4},   {SOURCE_FLOAT, "double", 8},
  };
  for (size_t index = 0; index < COUNT_OF(NUMBERS); index++)
    if (NUMBERS[index].kind == kind && NUMBERS[index].size == size)
      return &NUMBERS[index];
  return &VOID;
}

// What is derived shares `by_id`, under keys that are too large to be ids.
static const struct source_type *derive(struct source_types *types, struct source_type type) {
  const uint64_t parts[] = {type.kind, (uintptr_t)type.element, type.count};
  uint64_t *slot =
      map_slot(types->arena, &types->by_id, hash_bytes(0, parts, sizeof parts) | (uint64_t)1 << 63);
  if (!*slot)
    *slot = (uintptr_t)arena_copy(types->arena, &type, sizeof type);
  return (const struct source_type *)(uintptr_t)*slot;
}

const struct source_type *source_pointer_to(struct source_types *types,
                                            const struct source_type *pointee) {
  return derive(types, (struct source_type){SOURCE_POINTER, .size = types->module->address_bits / 8,
                                            .element = pointee});
}

const struct source_type *source_sequence(struct source_types *types, enum source_kind kind,
                                          const struct source_type *element, uint64_t count) {
  if (element->size && count > SOURCE_SIZE_LIMIT / element->size)
    count = 0;
  const uint64_t size = kind == SOURCE_PIPE                   ? types->module->address_bits / 8
                        : kind == SOURCE_VECTOR && count == 3 ? 4 * element->size
                                                              : count * element->size;
  return derive(types, (struct source_type){kind, NULL, size, element, count});
}

const struct source_type *source_pointee(struct source_types *types,
                                         const struct source_type *pointer) {
  return pointer->element ? pointer->element : source_type_of(types, pointer->pointee);
}

static struct source_type number_or_opaque(enum source_kind kind, uint64_t size) {
  const struct source_type *number = source_number(kind, size);
  return number->size ? *number : (struct source_type){SOURCE_OPAQUE, "opaque", size};
}

static struct source_type pointer_type(const struct source_types *types, spirv_id pointee,
                                       uint32_t storage_class) {
  const char *space = storage_class == SpvStorageClassCrossWorkgroup    ? "global"
                      : storage_class == SpvStorageClassWorkgroup       ? "local"
                      : storage_class == SpvStorageClassUniformConstant ? "constant"
                                                                        : NULL;
  return (struct source_type){SOURCE_POINTER, .size = types->module->address_bits / 8,
                              .pointee = pointee, .space = space};
}

// From SPIR-V's own types.

static struct source_type read_spirv_struct(struct source_types *types,
                                            struct spirv_instruction type, uint64_t size) {
  struct source_member *members =
      ARENA_ARRAY(types->arena, struct source_member, type.operand_count);
  for (uint32_t index = 0; index < type.operand_count; index++)
    members[index] = (struct source_member){
        arena_format(types->arena, "m%u", index), source_type_of(types, type.operands[index]),
        8 * spirv_member_offset(types->module, type.result, index)};
  return (struct source_type){SOURCE_RECORD, spirv_name(types->module, type.result), size,
                              .count = type.operand_count, .members = members};
}

static struct source_type read_spirv_type(struct source_types *types,
                                          struct spirv_instruction type) {
  const uint64_t size = spirv_layout_of(types->module, type.result).size;
  uint64_t count = type.operands[1];
  switch (type.opcode) {
  case SpvOpTypeVoid: return VOID;
  case SpvOpTypeBool: return number_or_opaque(SOURCE_BOOL, size);
  case SpvOpTypeInt: return number_or_opaque(SOURCE_SIGNED, size);
  case SpvOpTypeFloat: // one with an encoding is shown as its bits
    return number_or_opaque(type.operand_count > 1 ? SOURCE_UNSIGNED : SOURCE_FLOAT, size);
  case SpvOpTypePointer: return pointer_type(types, type.operands[1], type.operands[0]);
  case SpvOpTypeVector:
    return *source_sequence(types, SOURCE_VECTOR, source_type_of(types, type.operands[0]), count);
  case SpvOpTypeArray:
    spirv_integer_constant(types->module, type.operands[1], &count);
    return *source_sequence(types, SOURCE_ARRAY, source_type_of(types, type.operands[0]), count);
  case SpvOpTypeStruct: return read_spirv_struct(types, type, size);
  case SpvOpTypePipe: return (struct source_type){SOURCE_PIPE, "pipe", size, &VOID};
  case SpvOpTypeImage: return (struct source_type){SOURCE_IMAGE, "image", size};
  case SpvOpTypeSampler: return (struct source_type){SOURCE_SAMPLER, "sampler_t", size};
  default: return (struct source_type){SOURCE_OPAQUE, spirv_opcode_name(type.opcode), size};
  }
}

// From debug types.

static void find_stand_ins(struct source_types *types) {
  enum { EXACT, STAND_IN };
  SPIRV_FOR_EACH (instruction, types->module, types->module->declarations) {
    const struct spirv_debug link = spirv_debug_decode(types->module, instruction);
    if (link.number != SPIRV_DEBUG(DebugTypePtrToMember))
      continue;
    const struct spirv_debug stand_in = spirv_debug_operand(link, STAND_IN);
    if (stand_in.number == SPIRV_DEBUG(DebugTypeBasic) ||
        stand_in.id == spirv_debug_id(link, EXACT))
      *map_slot(types->arena, &types->exact, stand_in.id) = spirv_debug_id(link, EXACT);
  }
  types->knows_stand_ins = true;
}

static const struct source_type *type_at(struct source_types *types, struct spirv_debug entity,
                                         unsigned index) {
  return source_type_of(types, spirv_debug_id(entity, index));
}

static struct source_type renamed(struct source_type type, struct spirv_debug entity) {
  if (*spirv_debug_string(entity, NAME))
    type.name = spirv_debug_string(entity, NAME);
  return type;
}

static struct source_type read_basic(struct spirv_debug type) {
  enum { SIZE = 1, ENCODING };
  static const enum source_kind KINDS[] = {
      [SPIRV_DEBUG(Address)] = SOURCE_UNSIGNED,      [SPIRV_DEBUG(Boolean)] = SOURCE_BOOL,
      [SPIRV_DEBUG(Float)] = SOURCE_FLOAT,           [SPIRV_DEBUG(Signed)] = SOURCE_SIGNED,
      [SPIRV_DEBUG(SignedChar)] = SOURCE_SIGNED,     [SPIRV_DEBUG(Unsigned)] = SOURCE_UNSIGNED,
      [SPIRV_DEBUG(UnsignedChar)] = SOURCE_UNSIGNED,
  };
  const uint32_t encoding = spirv_debug_number(type, ENCODING);
  const bool is_bfloat = strcmp(spirv_debug_string(type, NAME), "__bf16") == 0;
  const enum source_kind kind =
      encoding < COUNT_OF(KINDS) && !is_bfloat ? KINDS[encoding] : SOURCE_OPAQUE;
  return renamed(number_or_opaque(kind, spirv_debug_constant(type, SIZE) / 8), type);
}

static uint64_t dimension_at(struct spirv_debug array, unsigned index) {
  enum { LOWER, UPPER, COUNT };
  const struct spirv_debug subrange = spirv_debug_operand(array, index);
  uint64_t upper;
  if (subrange.number != DEBUG_SUBRANGE)
    return spirv_debug_constant(array, index);
  if (spirv_integer_constant(array.module, spirv_debug_id(subrange, UPPER), &upper))
    return upper - spirv_debug_constant(subrange, LOWER) + 1;
  return spirv_debug_constant(subrange, COUNT);
}

static struct source_type read_array(struct source_types *types, struct spirv_debug array) {
  const struct source_type *type = type_at(types, array, 0);
  if (map_get(&types->exact, array.id))
    return *source_sequence(types, SOURCE_VECTOR, type, dimension_at(array, 1));
  // Without subranges, llvm-spirv follows the lengths with as many lower bounds.
  unsigned count = array.operand_count ? array.operand_count - 1 : 0;
  if (count % 2 == 0 && spirv_debug_operand(array, 1).number != DEBUG_SUBRANGE &&
      dimension_at(array, count) == 0)
    count /= 2;
  for (unsigned index = count < SPIRV_NESTING_LIMIT ? count : 0; index > 0; index--)
    type = source_sequence(types, SOURCE_ARRAY, type, dimension_at(array, index));
  return *type;
}

static struct source_type read_enumeration(struct source_types *types, struct spirv_debug entity) {
  enum { SIZE = 6, FLAGS, VALUES };
  const struct source_type *base = type_at(types, entity, BASE);
  struct source_type type =
      number_or_opaque(base->kind == SOURCE_UNSIGNED ? SOURCE_UNSIGNED : SOURCE_SIGNED,
                       spirv_debug_constant(entity, SIZE) / 8);
  type.count = entity.operand_count > VALUES ? (entity.operand_count - VALUES) / 2 : 0;
  struct source_enumerator *values =
      ARENA_ARRAY(types->arena, struct source_enumerator, type.count);
  for (unsigned index = 0; index < type.count; index++)
    values[index] = (struct source_enumerator){spirv_debug_string(entity, VALUES + 2 * index + 1),
                                               spirv_debug_constant(entity, VALUES + 2 * index)};
  type.enumerators = values;
  return renamed(type, entity);
}

// False for what takes no room in the record: a method, or a static member.
static bool read_member(struct source_types *types, struct spirv_debug entity,
                        struct source_member *member) {
  enum { OFFSET, SIZE, FLAGS, MEMBER_PARENT = 5 };
  unsigned extent;
  if (entity.number == SPIRV_DEBUG(DebugTypeMember)) {
    const bool names_parent =
        !spirv_set_is_non_semantic(entity.set) || spirv_debug_operand(entity, MEMBER_PARENT).id;
    extent = MEMBER_PARENT + names_parent;
    if (spirv_debug_number(entity, extent + FLAGS) & SPIRV_DEBUG(FlagStaticMember))
      return false;
    const char *name = spirv_debug_string(entity, NAME);
    *member = (struct source_member){strcmp(name, "base class") ? name : "",
                                     type_at(types, entity, BASE)};
  } else if (entity.number == SPIRV_DEBUG(DebugTypeInheritance)) {
    const unsigned base = entity.operand_count > 4; // after the child, if that is named
    extent = base + 1;
    *member = (struct source_member){"", type_at(types, entity, base)};
  } else {
    return false;
  }
  member->bit_offset = spirv_debug_constant(entity, extent + OFFSET);
  const uint64_t bits = spirv_debug_constant(entity, extent + SIZE);
  const enum source_kind kind = member->type->kind;
  if (kind >= SOURCE_BOOL && kind <= SOURCE_UNSIGNED && bits < 8 * member->type->size)
    member->bit_width = (uint32_t)bits;
  return true;
}

static struct source_type read_record(struct source_types *types, struct spirv_debug record) {
  enum { SIZE = 7, FLAGS, MEMBERS };
  struct source_type type = {SOURCE_RECORD, .size = spirv_debug_constant(record, SIZE) / 8};
  type.size = type.size < SOURCE_SIZE_LIMIT ? type.size : 0;
  struct source_member *members =
      ARENA_ARRAY(types->arena, struct source_member, record.operand_count);
  for (unsigned index = MEMBERS; index < record.operand_count; index++)
    type.count += read_member(types, spirv_debug_operand(record, index), &members[type.count]);
  type.members = members;
  return renamed(type, record);
}

static struct source_type read_debug_type(struct source_types *types, struct spirv_debug type) {
  enum { STORAGE_CLASS = 1, POINTER_FLAGS, COMPONENT_COUNT = 1 };
  switch (type.number) {
  case SPIRV_DEBUG(DebugTypeBasic): {
    const spirv_id exact = (spirv_id)map_get(&types->exact, type.id);
    return exact ? *source_type_of(types, exact) : read_basic(type);
  }
  case SPIRV_DEBUG(DebugTypePointer): {
    struct source_type pointer =
        pointer_type(types, spirv_debug_id(type, 0), spirv_debug_number(type, STORAGE_CLASS));
    pointer.is_reference = spirv_debug_number(type, POINTER_FLAGS) &
                           (SPIRV_DEBUG(FlagLValueReference) | SPIRV_DEBUG(FlagRValueReference));
    return pointer;
  }
  case SPIRV_DEBUG(DebugTypeQualifier):
  case SPIRV_DEBUG(DebugTypeTemplate): return *type_at(types, type, 0);
  case SPIRV_DEBUG(DebugTypedef): return renamed(*type_at(types, type, BASE), type);
  case SPIRV_DEBUG(DebugTypeArray): return read_array(types, type);
  case SPIRV_DEBUG(DebugTypeVector):
    return *source_sequence(types, SOURCE_VECTOR, type_at(types, type, 0),
                            spirv_debug_number(type, COMPONENT_COUNT));
  case SPIRV_DEBUG(DebugTypeEnum): return read_enumeration(types, type);
  case SPIRV_DEBUG(DebugTypeComposite): return read_record(types, type);
  default: return VOID;
  }
}

const struct source_type *source_type_of(struct source_types *types, spirv_id id) {
  const uint64_t known = map_get(&types->by_id, id);
  if (known)
    return (const struct source_type *)(uintptr_t)known;
  if (types->depth > SPIRV_NESTING_LIMIT)
    return &VOID;
  if (!types->knows_stand_ins)
    find_stand_ins(types);
  *map_slot(types->arena, &types->by_id, id) = (uintptr_t)&VOID; // for a type that contains itself
  types->depth++;
  const struct spirv_instruction definition = spirv_definition(types->module, id);
  const struct source_type type = spirv_is_type(definition.opcode)
                                      ? read_spirv_type(types, definition)
                                      : read_debug_type(types, spirv_debug_find(types->module, id));
  types->depth--;
  const struct source_type *kept = arena_copy(types->arena, &type, sizeof type);
  *map_slot(types->arena, &types->by_id, id) = (uintptr_t)kept;
  return kept;
}

// Spelling.

static void format_type(struct text *text, struct source_types *types,
                        const struct source_type *type, unsigned depth) {
  if (type->name || depth > SPIRV_NESTING_LIMIT) {
    text_append_string(text, type->name ? type->name : "...");
  } else if (type->kind == SOURCE_POINTER) {
    text_format(text, "%s%s", type->space ? type->space : "", type->space ? " " : "");
    format_type(text, types, source_pointee(types, type), depth + 1);
    text_append_string(text, type->is_reference ? " &" : " *");
  } else if (type->kind == SOURCE_ARRAY) {
    const struct source_type *element = type;
    while (element->kind == SOURCE_ARRAY && !element->name)
      element = element->element;
    format_type(text, types, element, depth + 1);
    for (; type != element; type = type->element)
      text_format(text, "[%" PRIu64 "]", type->count);
  } else if (type->kind == SOURCE_VECTOR) {
    text_format(text, "%s%" PRIu64, source_number(type->element->kind, type->element->size)->name,
                type->count);
  } else if (type->kind == SOURCE_PIPE) {
    text_append_string(text, "pipe ");
    format_type(text, types, type->element, depth + 1);
  } else {
    text_append_string(text, "struct");
  }
}

void source_type_format(struct text *text, struct source_types *types,
                        const struct source_type *type) {
  format_type(text, types, type, 0);
}

static const struct source_member *member_holding(const struct source_type *record, uint64_t offset,
                                                  uint64_t size) {
  for (size_t index = 0; index < record->count; index++) {
    const struct source_member *member = &record->members[index];
    const uint64_t start = member->bit_offset / 8;
    if (!member->bit_width && offset >= start && offset - start + size <= member->type->size)
      return member;
  }
  return NULL;
}

const struct source_type *source_type_path(struct text *text, const struct source_type *type,
                                           uint64_t *offset, uint64_t size) {
  for (;;) {
    const struct source_member *member =
        type->kind == SOURCE_RECORD ? member_holding(type, *offset, size) : NULL;
    const uint64_t stride =
        type->kind == SOURCE_ARRAY || type->kind == SOURCE_VECTOR ? type->element->size : 0;
    if (member) {
      text_format(text, "%s%s", *member->name ? "." : "", member->name);
      *offset -= member->bit_offset / 8;
      type = member->type;
    } else if (stride && *offset % stride + size <= stride && *offset / stride < type->count) {
      const uint64_t index = *offset / stride;
      if (type->kind == SOURCE_ARRAY)
        text_format(text, "[%" PRIu64 "]", index);
      else if (type->count <= 4)
        text_format(text, ".%c", "xyzw"[index]);
      else
        text_format(text, ".s%" PRIx64, index);
      *offset %= stride;
      type = type->element;
    } else {
      return type;
    }
  }
}
