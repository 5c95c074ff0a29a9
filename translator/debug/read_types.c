// Prints types and templates as LLVM's metadata.
#include "translator/debug/reader.h"
#include "translator/llvm_versions.h"

#include <inttypes.h>
#include <string.h>

enum { DYNAMIC_FIELD_COUNT = 4 };

static void print_name(struct debug_reader *reader, const struct debug_entity *entity) {
  debug_print_string_at(reader, "name: ", entity, NAMED_NAME);
}

// An absent base is void.
static void print_base(struct debug_reader *reader, const struct debug_entity *entity,
                       unsigned index) {
  const struct debug_entity *base = debug_entity_at(reader, entity, index);
  if (debug_is_type(base))
    debug_print_node(reader, "baseType: ", base);
  else
    debug_print(reader, "baseType: null,");
}

static bool is_vector(const struct debug_entity *type) {
  return debug_is(type, DEBUG_OPENCL(DebugTypeVector)) ||
         (debug_is(type, DEBUG_OPENCL(DebugTypeArray)) && type->exact);
}

// The type behind any typedefs and qualifiers.
static const struct debug_entity *underlying(const struct debug_reader *reader,
                                             const struct debug_entity *type) {
  for (unsigned step = 0; step < DEBUG_CHAIN_LIMIT; step++) {
    const bool is_typedef = debug_is(type, DEBUG_OPENCL(DebugTypedef));
    if (!is_typedef && !debug_is(type, DEBUG_OPENCL(DebugTypeQualifier)))
      return type;
    type = debug_entity_at(reader, type, is_typedef ? (unsigned)NAMED_TYPE : QUALIFIER_BASE);
  }
  return NULL;
}

// Arrays.

// Where an array's dimensions are among its operands.
struct dimensions {
  unsigned first, count;
  bool has_lower_bounds; // `count` operands further on, as llvm-spirv writes them
};

static bool has_subranges(const struct debug_reader *reader, const struct debug_entity *array) {
  return debug_is(array, DEBUG_TYPE_ARRAY_DYNAMIC) ||
         debug_is(debug_entity_at(reader, array, ARRAY_DIMENSIONS), DEBUG_TYPE_SUBRANGE);
}

static struct dimensions dimensions_of(const struct debug_reader *reader,
                                       const struct debug_entity *array) {
  const unsigned first =
      ARRAY_DIMENSIONS + (debug_is(array, DEBUG_TYPE_ARRAY_DYNAMIC) ? DYNAMIC_FIELD_COUNT : 0);
  const unsigned total = array->instruction.operand_count,
                 count = total > first ? total - first : 0;
  const bool is_paired = !has_subranges(reader, array) && count % 2 == 0;
  return (struct dimensions){first, is_paired ? count / 2 : count, is_paired};
}

static bool is_variable(const struct debug_entity *entity) {
  return (debug_is(entity, DEBUG_OPENCL(DebugLocalVariable)) ||
          debug_is(entity, DEBUG_OPENCL(DebugGlobalVariable))) &&
         entity->is_printed;
}

static bool is_computed(const struct debug_entity *entity) {
  return is_variable(entity) || debug_is(entity, DEBUG_OPENCL(DebugExpression));
}

// 1 if it is not a constant, and 0 if it is negative.
static uint64_t length_at(const struct debug_reader *reader, const struct debug_entity *array,
                          unsigned index) {
  const struct debug_entity *subrange = debug_entity_at(reader, array, index);
  uint64_t length = 1, lower = 1, upper = 0; // Fortran counts from 1
  if (!debug_is(subrange, DEBUG_TYPE_SUBRANGE)) {
    spirv_integer_constant(reader->source, debug_id_at(array, index), &length);
  } else if (spirv_integer_constant(reader->source, debug_id_at(subrange, SUBRANGE_UPPER),
                                    &upper)) {
    spirv_integer_constant(reader->source, debug_id_at(subrange, SUBRANGE_LOWER), &lower);
    length = is_computed(debug_entity_at(reader, subrange, SUBRANGE_LOWER)) ? 1 : upper - lower + 1;
  } else {
    spirv_integer_constant(reader->source, debug_id_at(subrange, SUBRANGE_COUNT), &length);
  }
  return (int64_t)length < 0 ? 0 : length;
}

static uint64_t component_count(const struct debug_reader *reader,
                                const struct debug_entity *vector) {
  return vector->exact ? length_at(reader, vector, ARRAY_DIMENSIONS)
                       : debug_number_at(reader, vector, ARRAY_DIMENSIONS);
}

// How many elements an array or a vector has room for.
static uint64_t capacity_of(const struct debug_reader *reader, const struct debug_entity *type) {
  uint64_t capacity = 1;
  if (is_vector(type)) {
    for (const uint64_t count = component_count(reader, type); capacity < count;)
      capacity *= 2;
    return capacity;
  }
  const struct dimensions dimensions = dimensions_of(reader, type);
  for (unsigned index = 0; index < dimensions.count; index++)
    capacity *= length_at(reader, type, dimensions.first + index);
  return capacity;
}

// In bits, or 0 if it is not known.
static uint64_t size_of(const struct debug_reader *reader, const struct debug_entity *type) {
  uint64_t count = 1;
  for (unsigned step = 0; (type = underlying(reader, type)) && step < SPIRV_NESTING_LIMIT; step++) {
    switch (type->number) {
    case DEBUG_OPENCL(DebugTypeBasic): return count * debug_constant_at(reader, type, BASIC_SIZE);
    case DEBUG_OPENCL(DebugTypePointer): return count * reader->source->address_bits;
    case DEBUG_OPENCL(DebugTypeEnum): return count * debug_constant_at(reader, type, ENUM_SIZE);
    case DEBUG_OPENCL(DebugTypeComposite):
      return count * debug_constant_at(reader, type, RECORD_SIZE);
    case DEBUG_TYPE_STRING: return count * debug_constant_at(reader, type, STRING_SIZE);
    case DEBUG_OPENCL(DebugTypeVector):
    case DEBUG_OPENCL(DebugTypeArray):
    case DEBUG_TYPE_ARRAY_DYNAMIC: count *= capacity_of(reader, type); break;
    default: return 0;
    }
    type = debug_entity_at(reader, type, ARRAY_BASE);
  }
  return 0;
}

// A number, a variable or an expression. Returns whether there was one.
static bool print_bound(struct debug_reader *reader, const char *field,
                        const struct debug_entity *entity, unsigned index) {
  const struct debug_entity *bound = debug_entity_at(reader, entity, index);
  uint64_t value;
  if (is_computed(bound))
    debug_print_node(reader, field, bound);
  else if (spirv_integer_constant(reader->source, debug_id_at(entity, index), &value))
    debug_print(reader, "%s%" PRId64 ",", field, (int64_t)value);
  else
    return false;
  return true;
}

static void print_count(struct debug_reader *reader, const struct debug_entity *entity,
                        unsigned index) {
  if ((int64_t)debug_constant_at(reader, entity, index) < 0 ||
      !print_bound(reader, "count: ", entity, index))
    debug_print(reader, "count: -1,");
}

static void print_subrange(struct debug_reader *reader, struct debug_entity *subrange) {
  debug_print(reader, "!DISubrange(");
  print_bound(reader, "lowerBound: ", subrange, SUBRANGE_LOWER);
  if (!print_bound(reader, "upperBound: ", subrange, SUBRANGE_UPPER))
    print_count(reader, subrange, SUBRANGE_COUNT);
  print_bound(reader, "stride: ", subrange, SUBRANGE_STRIDE);
}

static void print_dimensions(struct debug_reader *reader, const struct debug_entity *array) {
  const struct dimensions dimensions = dimensions_of(reader, array);
  for (unsigned index = dimensions.first; index < dimensions.first + dimensions.count; index++) {
    const struct debug_entity *extent = debug_entity_at(reader, array, index);
    if (debug_is(extent, DEBUG_TYPE_SUBRANGE)) {
      debug_print_node(reader, "", extent);
      continue;
    }
    debug_print(reader, "!DISubrange(");
    const bool has_lower_bound =
        dimensions.has_lower_bounds &&
        print_bound(reader, "lowerBound: ", array, index + dimensions.count);
    if (has_lower_bound && is_computed(extent))
      debug_print_node(reader, "upperBound: ", extent);
    else
      print_count(reader, array, index);
    debug_close(reader, "),");
  }
}

static void print_array(struct debug_reader *reader, struct debug_entity *array) {
  static const char *const dynamic_fields[DYNAMIC_FIELD_COUNT] = {
      "dataLocation: ", "associated: ", "allocated: ", "rank: "};
  debug_print(reader, "!DICompositeType(tag: DW_TAG_array_type, size: %" PRIu64 ", elements: !{",
              size_of(reader, array));
  const struct debug_entity *base = debug_entity_at(reader, array, ARRAY_BASE);
  if (is_vector(array)) {
    debug_print(reader, "!DISubrange(count: %" PRIu64 ")}, flags: DIFlagVector,",
                component_count(reader, array));
  } else {
    print_dimensions(reader, array);
    // An array of arrays is one array with more dimensions.
    for (unsigned step = 0; debug_is(base, DEBUG_OPENCL(DebugTypeArray)) && !is_vector(base) &&
                            !has_subranges(reader, base) && step < SPIRV_NESTING_LIMIT;
         step++, base = debug_entity_at(reader, base, ARRAY_BASE))
      print_dimensions(reader, base);
    debug_close(reader, "},");
  }
  debug_print_type(reader, "baseType: ", base);
  for (unsigned index = 0; debug_is(array, DEBUG_TYPE_ARRAY_DYNAMIC) && index < DYNAMIC_FIELD_COUNT;
       index++)
    print_bound(reader, dynamic_fields[index], array, ARRAY_DIMENSIONS + index);
}

// Simple types.

static void print_basic(struct debug_reader *reader, struct debug_entity *type) {
  const char *encoding =
      debug_keyword(DEBUG_ENCODINGS, debug_number_at(reader, type, BASIC_ENCODING));
  debug_print(reader, "!DIBasicType(");
  print_name(reader, type);
  if (encoding)
    debug_print(reader, "size: %" PRIu64 ", encoding: %s", size_of(reader, type), encoding);
  else
    debug_print(reader, "tag: DW_TAG_unspecified_type");
}

static void print_pointer(struct debug_reader *reader, struct debug_entity *type) {
  const uint32_t flags = debug_number_at(reader, type, POINTER_FLAGS);
  const char *space =
      debug_keyword(DEBUG_ADDRESS_SPACES, debug_number_at(reader, type, POINTER_STORAGE_CLASS));
  const char *tag = flags & DEBUG_OPENCL(FlagLValueReference)   ? "reference"
                    : flags & DEBUG_OPENCL(FlagRValueReference) ? "rvalue_reference"
                                                                : "pointer";
  debug_print(reader, "!DIDerivedType(tag: DW_TAG_%s_type, size: %u,", tag,
              reader->source->address_bits);
  print_base(reader, type, POINTER_BASE);
  debug_print_flags(reader, "flags: ", DEBUG_FLAGS,
                    flags & (DEBUG_OPENCL(FlagArtificial) | DEBUG_OPENCL(FlagObjectPointer)));
  if (space && !type->exact)
    debug_print(reader, "dwarfAddressSpace: %s", space);
}

static void print_qualifier(struct debug_reader *reader, struct debug_entity *type) {
  const char *tag = debug_keyword(DEBUG_QUALIFIERS, debug_number_at(reader, type, QUALIFIER_KIND));
  debug_print(reader, "!DIDerivedType(tag: %s,", tag ? tag : "DW_TAG_typedef");
  print_base(reader, type, QUALIFIER_BASE);
}

static void print_typedef(struct debug_reader *reader, struct debug_entity *type) {
  debug_print(reader, "!DIDerivedType(tag: DW_TAG_typedef,");
  print_name(reader, type);
  print_base(reader, type, NAMED_TYPE);
  debug_print_place(reader, type, NAMED_SOURCE);
  debug_print_parent(reader, type);
}

static void print_function_type(struct debug_reader *reader, struct debug_entity *type) {
  debug_print(reader, "!DISubroutineType(");
  debug_print_flags(reader, "flags: ", DEBUG_FLAGS, debug_number_at(reader, type, SIGNATURE_FLAGS));
  debug_print(reader, "types: !{");
  for (unsigned index = SIGNATURE_RESULT; index < type->instruction.operand_count; index++) {
    const struct debug_entity *item = debug_entity_at(reader, type, index);
    // Only the first may be void, and only the last may stand for more arguments.
    if (!debug_is_type(item) &&
        (index == SIGNATURE_RESULT || index + 1 == type->instruction.operand_count))
      debug_print(reader, "null,");
    else
      debug_print_type(reader, "", item);
  }
  debug_close(reader, "}");
}

static void print_member_pointer(struct debug_reader *reader, struct debug_entity *type) {
  debug_print(reader, "!DIDerivedType(tag: DW_TAG_ptr_to_member_type,");
  debug_print_type(reader, "baseType: ", debug_entity_at(reader, type, MEMBER_POINTER_TYPE));
  debug_print_type(reader, "extraData: ", debug_entity_at(reader, type, MEMBER_POINTER_RECORD));
}

static void print_string_type(struct debug_reader *reader, struct debug_entity *type) {
  const struct debug_entity *location = debug_entity_at(reader, type, STRING_LOCATION);
  const struct debug_entity *length = debug_entity_at(reader, type, STRING_LENGTH);
  debug_print(reader, "!DIStringType(size: %" PRIu64 ",", size_of(reader, type));
  print_name(reader, type);
  if (debug_is(location, DEBUG_OPENCL(DebugExpression)))
    debug_print_node(reader, "stringLocationExpression: ", location);
  if (is_computed(length))
    debug_print_node(reader,
                     is_variable(length) ? "stringLength: " : "stringLengthExpression: ", length);
}

// Enumerations and records.

static void print_enumeration(struct debug_reader *reader, struct debug_entity *type) {
  const struct debug_entity *base = underlying(reader, debug_entity_at(reader, type, NAMED_TYPE));
  const uint32_t encoding = debug_is(base, DEBUG_OPENCL(DebugTypeBasic))
                                ? debug_number_at(reader, base, BASIC_ENCODING)
                                : 0;
  const bool is_unsigned =
      encoding == DEBUG_OPENCL(Unsigned) || encoding == DEBUG_OPENCL(UnsignedChar);
  debug_print(reader, "!DICompositeType(tag: DW_TAG_enumeration_type, size: %" PRIu64 ",",
              size_of(reader, type));
  print_name(reader, type);
  print_base(reader, type, NAMED_TYPE);
  debug_print_place(reader, type, NAMED_SOURCE);
  debug_print_parent(reader, type);
  debug_print_flags(reader, "flags: ", DEBUG_FLAGS, debug_number_at(reader, type, ENUM_FLAGS));
  debug_print(reader, "elements: !{");
  for (unsigned index = ENUM_VALUES; index + 1 < type->instruction.operand_count; index += 2) {
    const char *name = debug_string_at(reader, type, index + 1);
    const uint64_t value = debug_constant_at(reader, type, index);
    debug_print_string(reader, "!DIEnumerator(name: ", name, strlen(name));
    if (is_unsigned)
      debug_print(reader, "value: %" PRIu64 ", isUnsigned: true),", value);
    else
      debug_print(reader, "value: %" PRId64 "),", (int64_t)value);
  }
  debug_close(reader, "}");
}

// The offset, the size and the flags, which it returns.
static uint32_t print_extent(struct debug_reader *reader, const struct debug_entity *entity,
                             unsigned first) {
  const uint32_t flags = debug_number_at(reader, entity, first + EXTENT_FLAGS);
  debug_print(reader, "offset: %" PRIu64 ", size: %" PRIu64 ",",
              debug_constant_at(reader, entity, first + EXTENT_OFFSET),
              debug_constant_at(reader, entity, first + EXTENT_SIZE));
  debug_print_flags(reader, "flags: ", DEBUG_FLAGS, flags);
  return flags;
}

static void print_member(struct debug_reader *reader, struct debug_entity *member) {
  // Early writers of the shader sets named the parent too.
  const bool names_parent =
      !spirv_set_is_non_semantic(member->set) || debug_entity_at(reader, member, NAMED_PARENT);
  const unsigned extent = NAMED_PARENT + names_parent;
  debug_print(reader, "!DIDerivedType(");
  print_name(reader, member);
  debug_print_type(reader, "baseType: ", debug_entity_at(reader, member, NAMED_TYPE));
  debug_print_place(reader, member, NAMED_SOURCE);
  debug_print_parent(reader, member);
  const uint32_t flags = print_extent(reader, member, extent);
  const bool is_static = flags & DEBUG_OPENCL(FlagStaticMember);
  if (is_static)
    debug_print_constant(reader, "extraData: ", debug_id_at(member, extent + EXTENT_VALUE));
  else if (flags & DEBUG_FLAG_BIT_FIELD)
    debug_print(reader, "extraData: i64 %" PRIu64 ",",
                debug_constant_at(reader, member, extent + EXTENT_VALUE));
  const bool is_dwarf_5 =
      is_static && reader->dwarf_version >= 5 && llvm_tags_static_members_as_variables();
  debug_print(reader, "tag: DW_TAG_%s", is_dwarf_5 ? "variable" : "member");
}

static void print_inheritance(struct debug_reader *reader, struct debug_entity *inheritance) {
  const unsigned base =
      inheritance->instruction.operand_count > 4; // after the child, if it is named
  debug_print(reader, "!DIDerivedType(tag: DW_TAG_inheritance, extraData: i32 0,");
  debug_print_parent(reader, inheritance);
  debug_print_type(reader, "baseType: ", debug_entity_at(reader, inheritance, base));
  print_extent(reader, inheritance, base + 1);
}

static void print_record(struct debug_reader *reader, struct debug_entity *type) {
  const char *tag = debug_keyword(DEBUG_COMPOSITES, debug_number_at(reader, type, RECORD_TAG));
  debug_print(reader, "%s!DICompositeType(tag: %s, size: %" PRIu64 ",",
              *debug_string_at(reader, type, RECORD_ID) ? "distinct " : "",
              tag ? tag : "DW_TAG_structure_type", size_of(reader, type));
  print_name(reader, type);
  debug_print_place(reader, type, NAMED_SOURCE);
  debug_print_parent(reader, type);
  debug_print_string_at(reader, "identifier: ", type, RECORD_ID);
  debug_print_flags(reader, "flags: ", DEBUG_FLAGS, debug_number_at(reader, type, RECORD_FLAGS));
  if (type->template)
    debug_print_template(reader, type);
  debug_print(reader, "elements: !{");
  for (unsigned index = RECORD_MEMBERS; index < type->instruction.operand_count; index++) {
    const struct debug_entity *element = debug_entity_at(reader, type, index);
    if (element && element->owner)
      debug_print_node(reader, "", element);
  }
  VECTOR_FOR_EACH (method, &type->children)
    debug_print_node(reader, "", *method);
  debug_close(reader, "}");
}

// Templates.

static void print_parameters(struct debug_reader *reader, const struct debug_entity *list,
                             unsigned first) {
  debug_print(reader, "!{");
  for (unsigned index = first; list && index < list->instruction.operand_count; index++) {
    const struct debug_entity *parameter = debug_entity_at(reader, list, index);
    if (parameter && parameter->number >= DEBUG_OPENCL(DebugTypeTemplateParameter) &&
        parameter->number <= DEBUG_OPENCL(DebugTypeTemplateParameterPack))
      debug_print_node(reader, "", parameter);
  }
  debug_close(reader, "},");
}

void debug_print_template(struct debug_reader *reader, const struct debug_entity *target) {
  debug_print(reader, "templateParams: ");
  print_parameters(reader, target->template, TEMPLATE_PARAMETERS);
}

static void print_parameter(struct debug_reader *reader, struct debug_entity *parameter) {
  const struct debug_entity *type = debug_entity_at(reader, parameter, PARAMETER_TYPE);
  const bool has_value =
      parameter->withheld || !debug_entity_at(reader, parameter, PARAMETER_VALUE);
  debug_print(reader, has_value ? "!DITemplateValueParameter(" : "!DITemplateTypeParameter(");
  print_name(reader, parameter);
  if (debug_is_type(type))
    debug_print_node(reader, "type: ", type);
  else
    debug_print(reader, "type: null,");
  if (has_value)
    debug_print_constant(reader, "value: ",
                         parameter->withheld ? parameter->withheld
                                             : debug_id_at(parameter, PARAMETER_VALUE));
}

// llvm-spirv 15 has the numbers of these two the wrong way round, so the operands tell them apart.
static void print_template_or_pack(struct debug_reader *reader, struct debug_entity *parameter) {
  enum { TEMPLATE_NAME = 1, FIRST_IN_PACK = 4 };
  const char *template = spirv_string(reader->source, debug_id_at(parameter, TEMPLATE_NAME));
  debug_print(reader, "!DITemplateValueParameter(tag: DW_TAG_GNU_template_%s,",
              template ? "template_param" : "parameter_pack");
  print_name(reader, parameter);
  if (template) {
    debug_print_string(reader, "value: !", template, strlen(template));
  } else {
    debug_print(reader, "value: ");
    print_parameters(reader, parameter, FIRST_IN_PACK);
  }
}

const struct debug_printer debug_type_printers[] = {
    {DEBUG_OPENCL(DebugTypeBasic), print_basic},
    {DEBUG_OPENCL(DebugTypePointer), print_pointer},
    {DEBUG_OPENCL(DebugTypeQualifier), print_qualifier},
    {DEBUG_OPENCL(DebugTypeArray), print_array},
    {DEBUG_OPENCL(DebugTypeVector), print_array},
    {DEBUG_OPENCL(DebugTypedef), print_typedef},
    {DEBUG_OPENCL(DebugTypeFunction), print_function_type},
    {DEBUG_OPENCL(DebugTypeEnum), print_enumeration},
    {DEBUG_OPENCL(DebugTypeComposite), print_record},
    {DEBUG_OPENCL(DebugTypeMember), print_member},
    {DEBUG_OPENCL(DebugTypeInheritance), print_inheritance},
    {DEBUG_OPENCL(DebugTypePtrToMember), print_member_pointer},
    {DEBUG_OPENCL(DebugTypeTemplateParameter), print_parameter},
    {DEBUG_OPENCL(DebugTypeTemplateTemplateParameter), print_template_or_pack},
    {DEBUG_OPENCL(DebugTypeTemplateParameterPack), print_template_or_pack},
    {DEBUG_TYPE_SUBRANGE, print_subrange},
    {DEBUG_TYPE_ARRAY_DYNAMIC, print_array},
    {DEBUG_TYPE_STRING, print_string_type},
    {0},
};
