// Writes types and templates.
#include "translator/debug/stand_ins.h"

#include <llvm-c/Core.h>
#include <string.h>

enum { VALIDATED_COMPONENT_LIMIT = 4, NOT_FOUND = UINT8_MAX };

static struct debug_node *base_of(struct debug_writer *writer, const struct debug_node *node) {
  return debug_field_node(&writer->nodes, node, "baseType");
}

// Basic types.

size_t debug_begin_basic(struct debug_writer *writer, const char *name,
                         const struct debug_node *layout) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeBasic));
  debug_push_string(writer, name);
  debug_push_size(writer, debug_field_number(layout, "size"));
  debug_push_number(writer, debug_word_of(writer, DEBUG_ENCODINGS, layout, "encoding",
                                          DEBUG_OPENCL(Unspecified)));
  if (writer->is_shader) // the flags, for which llvm-spirv writes DebugInfoNone
    debug_push(writer,
               writer->has_stand_ins ? spirv_constant_u32(writer->builder, 0) : debug_none(writer));
  return mark;
}

spirv_id debug_write_basic(struct debug_writer *writer, struct debug_node *node) {
  const char *name = debug_field_string(&writer->nodes, node, "name");
  return debug_end(writer, debug_begin_basic(writer, name, node), node);
}

static void push_as_basic(struct debug_writer *writer, struct debug_node *base) {
  debug_push(writer, writer->has_stand_ins ? debug_basic_stand_in(writer, base)
                                           : debug_entity(writer, base));
}

// Where spirv-val takes any type but void.
static void push_type(struct debug_writer *writer, struct debug_node *type) {
  if (type)
    debug_push(writer, debug_entity(writer, type));
  else
    push_as_basic(writer, NULL);
}

static void push_base(struct debug_writer *writer, const struct debug_node *node) {
  push_as_basic(writer, base_of(writer, node));
}

// Derived types.

static spirv_id write_pointer(struct debug_writer *writer, struct debug_node *node,
                              uint32_t flags) {
  const uint32_t storage = debug_word_of(writer, DEBUG_ADDRESS_SPACES, node, "dwarfAddressSpace",
                                         DEBUG_NO_STORAGE_CLASS);
  const bool stands_in =
      storage == DEBUG_NO_STORAGE_CLASS && writer->has_stand_ins && !writer->is_shader;
  if (storage == SpvStorageClassGeneric && !writer->is_shader)
    spirv_require_capability(writer->builder, SpvCapabilityGenericPointer);
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypePointer));
  push_type(writer, base_of(writer, node));
  debug_push_number(writer, stands_in ? SpvStorageClassFunction : storage);
  debug_push_number(writer, flags | debug_flags_of(writer, node));
  const spirv_id id = debug_end(writer, mark, node);
  if (stands_in)
    debug_write_link(writer, id, id);
  return id;
}

// SPIR-V has no default access, so C++'s is spelled out.
static uint32_t default_access(struct debug_writer *writer, const struct debug_node *member) {
  if (debug_flags_of(writer, member) & DEBUG_OPENCL(FlagIsPublic))
    return 0;
  const struct debug_node *record = debug_field_node(&writer->nodes, member, "scope");
  return debug_node_has_tag(record, "DW_TAG_class_type") ? DEBUG_OPENCL(FlagIsPrivate)
                                                         : DEBUG_OPENCL(FlagIsPublic);
}

static void push_extent(struct debug_writer *writer, const struct debug_node *node) {
  debug_push_size(writer, debug_field_number(node, "offset"));
  debug_push_size(writer, debug_field_number(node, "size"));
  debug_push_number(writer, debug_flags_of(writer, node) | default_access(writer, node));
}

static spirv_id write_member(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeMember));
  debug_push_field_string(writer, node, "name");
  debug_push(writer, debug_entity(writer, base_of(writer, node)));
  debug_push_place(writer, node);
  struct debug_node *scope = debug_field_node(&writer->nodes, node, "scope");
  // The shader sets tell a member's record only by the record's list.
  if (writer->is_shader)
    debug_defer(writer, (struct debug_deferred){DEFERRED_ENTITY, scope});
  else if (node->record && !debug_node_is(scope, "DICompositeType")) // clang gives a block's a file
    debug_push(writer, debug_entity(writer, node->record));
  else
    debug_push_parent(writer, node);
  push_extent(writer, node);
  // A static member's value, or where a bit field's storage starts.
  if (debug_flags_of(writer, node) & (DEBUG_OPENCL(FlagStaticMember) | DEBUG_FLAG_BIT_FIELD)) {
    const spirv_id value =
        debug_value_id(writer, debug_field_constant(&writer->nodes, node, "extraData"));
    if (value)
      debug_push(writer, value);
  }
  return debug_end(writer, mark, node);
}

static spirv_id write_inheritance(struct debug_writer *writer, struct debug_node *node) {
  // spirv-val takes a shader set's operands for those of OpenCL's, so it rejects them all.
  const bool as_member = writer->is_shader && writer->has_stand_ins;
  const size_t mark = debug_begin(writer, as_member ? DEBUG_OPENCL(DebugTypeMember)
                                                    : DEBUG_OPENCL(DebugTypeInheritance));
  if (as_member)
    debug_push_string(writer, DEBUG_BASE_CLASS);
  if (!writer->is_shader)
    debug_push_parent(writer, node);
  debug_push(writer, debug_entity(writer, base_of(writer, node)));
  if (as_member)
    debug_push_place(writer, node);
  push_extent(writer, node);
  return debug_end(writer, mark, node);
}

static spirv_id write_typedef(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypedef));
  debug_push_field_string(writer, node, "name");
  push_base(writer, node);
  debug_push_place(writer, node);
  debug_push_parent(writer, node);
  return debug_end(writer, mark, node);
}

static spirv_id write_member_pointer(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypePtrToMember));
  debug_push(writer, debug_entity(writer, base_of(writer, node)));
  debug_push(writer, debug_field_entity(writer, node, "extraData"));
  return debug_end(writer, mark, node);
}

static bool is_member(const struct debug_node *node) {
  return debug_node_is(node, "DIDerivedType") &&
         (debug_node_has_tag(node, "DW_TAG_member") || debug_node_has_tag(node, "DW_TAG_variable"));
}

static bool is_inheritance(const struct debug_node *node) {
  return debug_node_is(node, "DIDerivedType") && debug_node_has_tag(node, "DW_TAG_inheritance");
}

bool debug_is_made_of_types(const struct debug_node *node) {
  return debug_node_is(node, "DICompositeType") || debug_node_is(node, "DISubroutineType") ||
         (debug_node_is(node, "DIDerivedType") && !is_member(node) && !is_inheritance(node));
}

spirv_id debug_write_derived(struct debug_writer *writer, struct debug_node *node) {
  if (debug_node_has_tag(node, "DW_TAG_pointer_type"))
    return write_pointer(writer, node, 0);
  if (debug_node_has_tag(node, "DW_TAG_reference_type"))
    return write_pointer(writer, node, DEBUG_OPENCL(FlagLValueReference));
  if (debug_node_has_tag(node, "DW_TAG_rvalue_reference_type"))
    return write_pointer(writer, node, DEBUG_OPENCL(FlagRValueReference));
  if (is_member(node))
    return write_member(writer, node);
  if (is_inheritance(node))
    return write_inheritance(writer, node);
  if (debug_node_has_tag(node, "DW_TAG_ptr_to_member_type"))
    return write_member_pointer(writer, node);
  const uint32_t qualifier = debug_word_of(writer, DEBUG_QUALIFIERS, node, "tag", NOT_FOUND);
  if (qualifier == NOT_FOUND) // a typedef, or another name for a type, such as a template alias
    return write_typedef(writer, node);
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeQualifier));
  push_type(writer, base_of(writer, node));
  debug_push_number(writer, qualifier);
  return debug_end(writer, mark, node);
}

spirv_id debug_write_function_type(struct debug_writer *writer, struct debug_node *node) {
  const struct debug_list types = debug_field_list(&writer->nodes, node, "types");
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeFunction));
  debug_push_number(writer, debug_flags_of(writer, node));
  debug_push(writer, types.count && types.items[0] ? debug_entity(writer, types.items[0])
                                                   : spirv_type_void(writer->builder));
  for (size_t index = 1; index < types.count; index++)
    push_type(writer, types.items[index]); // void stands for the dots of a variadic function
  return debug_end(writer, mark, node);
}

// Arrays.

// A number, a variable or an expression.
static void push_bound(struct debug_writer *writer, const struct debug_node *node,
                       const char *field) {
  const char *operations = debug_field_operations(node, field);
  spirv_id id = operations ? debug_expression(writer, operations) : 0;
  if (debug_field_is_number(node, field))
    id = spirv_constant(writer->builder, spirv_type_int(writer->builder, 64),
                        debug_field_number(node, field));
  debug_push(writer, id ? id : debug_field_entity(writer, node, field));
}

static const char *present_field(const struct debug_node *node, const char *first,
                                 const char *second) {
  return *debug_field_text(node, first) ? first : second;
}

static bool is_computed(const struct debug_node *subrange, const char *field) {
  return *debug_field_text(subrange, field) && !debug_field_is_number(subrange, field);
}

// A reader takes what is computed for an upper bound if a lower one follows, and else for a count.
static bool needs_lower_bound(const struct debug_node *subrange) {
  const char *lower = debug_field_text(subrange, "lowerBound");
  return *lower && (strcmp(lower, "0") != 0 || is_computed(subrange, "upperBound"));
}

static void push_count(struct debug_writer *writer, const struct debug_node *subrange) {
  const char *field = present_field(subrange, "count", "upperBound");
  const bool would_mislead =
      is_computed(subrange, "count")
          ? needs_lower_bound(subrange) &&
                strcmp(debug_field_text(subrange, "lowerBound"), "1") != 0
          : is_computed(subrange, "lowerBound") && debug_field_is_number(subrange, "upperBound");
  const bool is_rejected = writer->has_stand_ins && !writer->is_shader &&
                           strcmp(debug_field_text(subrange, "count"), "0") == 0;
  const bool is_unknown = would_mislead || is_rejected || !*debug_field_text(subrange, field);
  if (!is_unknown && !debug_field_is_number(subrange, "upperBound")) {
    push_bound(writer, subrange, field);
    return;
  }
  // Fortran, where upper bounds come from, counts from 1.
  const uint64_t lower = debug_field_is_number(subrange, "lowerBound")
                             ? debug_field_number(subrange, "lowerBound")
                             : 1;
  const uint64_t count = is_unknown ? UINT64_MAX : debug_field_number(subrange, field) - lower + 1;
  debug_push(writer, spirv_constant(writer->builder, spirv_type_int(writer->builder, 64), count));
}

spirv_id debug_write_subrange(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_TYPE_SUBRANGE);
  push_bound(writer, node, "lowerBound");
  push_bound(writer, node, "upperBound");
  push_bound(writer, node, "count");
  if (*debug_field_text(node, "stride"))
    push_bound(writer, node, "stride");
  return debug_end(writer, mark, node);
}

static spirv_id write_array_of_subranges(struct debug_writer *writer, struct debug_node *node,
                                         struct debug_list subranges) {
  static const char *const dynamic_fields[] = {"dataLocation", "associated", "allocated", "rank"};
  bool is_dynamic = false;
  for (size_t index = 0; index < COUNT_OF(dynamic_fields); index++)
    is_dynamic |= *debug_field_text(node, dynamic_fields[index]) != 0;
  const size_t mark =
      debug_begin(writer, is_dynamic ? DEBUG_TYPE_ARRAY_DYNAMIC : DEBUG_OPENCL(DebugTypeArray));
  debug_push(writer, debug_entity(writer, base_of(writer, node)));
  for (size_t index = 0; is_dynamic && index < COUNT_OF(dynamic_fields); index++)
    push_bound(writer, node, dynamic_fields[index]);
  for (size_t index = 0; index < subranges.count; index++)
    debug_push(writer, debug_entity(writer, subranges.items[index]));
  return debug_end(writer, mark, node);
}

// llvm-spirv takes the second half of an array's counts for lower bounds, so each dimension is an
// array of its own.
static spirv_id write_array(struct debug_writer *writer, struct debug_node *node) {
  const struct debug_list subranges = debug_field_list(&writer->nodes, node, "elements");
  if (writer->has_extended_operands)
    return write_array_of_subranges(writer, node, subranges);
  spirv_id type = debug_entity(writer, base_of(writer, node));
  size_t index = subranges.count ? subranges.count : 1;
  while (index--) {
    const struct debug_node *subrange = subranges.count ? subranges.items[index] : NULL;
    const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeArray));
    debug_push(writer, type);
    push_count(writer, subrange);
    if (needs_lower_bound(subrange))
      push_bound(writer, subrange, "lowerBound");
    type = debug_end(writer, mark, index ? NULL : node);
  }
  return type;
}

static spirv_id write_vector(struct debug_writer *writer, struct debug_node *node) {
  const struct debug_list subranges = debug_field_list(&writer->nodes, node, "elements");
  const uint64_t count = subranges.count ? debug_field_number(subranges.items[0], "count") : 0;
  if (writer->has_stand_ins && count > VALIDATED_COMPONENT_LIMIT) {
    const spirv_id array = write_array(writer, node);
    debug_write_link(writer, array, array);
    return array;
  }
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeVector));
  push_base(writer, node);
  debug_push_number(writer, count);
  return debug_end(writer, mark, node);
}

spirv_id debug_write_string_type(struct debug_writer *writer, struct debug_node *node) {
  if (!writer->is_extended)
    return debug_write_basic(writer, node);
  const size_t mark = debug_begin(writer, DEBUG_TYPE_STRING);
  debug_push_field_string(writer, node, "name");
  debug_push(writer, debug_none(writer));
  push_bound(writer, node, "stringLocationExpression");
  debug_push_size(writer, debug_field_number(node, "size"));
  push_bound(writer, node, present_field(node, "stringLengthExpression", "stringLength"));
  return debug_end(writer, mark, node);
}

// Enumerations and records.

static spirv_id write_enumeration(struct debug_writer *writer, struct debug_node *node) {
  const struct debug_list enumerators = debug_field_list(&writer->nodes, node, "elements");
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeEnum));
  debug_push_field_string(writer, node, "name");
  debug_push(writer, debug_entity(writer, base_of(writer, node)));
  debug_push_place(writer, node);
  debug_push_parent(writer, node);
  debug_push_size(writer, debug_field_number(node, "size"));
  debug_push_number(writer, debug_flags_of(writer, node));
  for (size_t index = 0; index < enumerators.count; index++) {
    debug_push_size(writer, debug_field_number(enumerators.items[index], "value"));
    debug_push_field_string(writer, enumerators.items[index], "name");
  }
  return debug_end(writer, mark, node);
}

// Where members name their record they follow it, and otherwise they come first.
static void push_element(struct debug_writer *writer, struct debug_node *element) {
  const bool is_method = debug_node_is(element, "DISubprogram");
  if (is_method && writer->avoids_cycles)
    debug_reserve(writer, element); // spirv-val wants it unlisted; it is found by its parent
  else if (is_method || is_member(element) || is_inheritance(element))
    debug_push(writer, writer->is_shader && !is_method ? debug_entity(writer, element)
                                                       : debug_reserve(writer, element));
}

static spirv_id write_record(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeComposite));
  debug_push_field_string(writer, node, "name");
  debug_push_number(writer,
                    debug_word_of(writer, DEBUG_COMPOSITES, node, "tag", DEBUG_OPENCL(Structure)));
  debug_push_place(writer, node);
  debug_push_parent(writer, node);
  debug_push_field_string(writer, node, "identifier");
  debug_push_size(writer, debug_field_number(node, "size"));
  debug_push_number(writer, debug_flags_of(writer, node));
  const struct debug_list elements = debug_field_list(&writer->nodes, node, "elements");
  for (size_t index = 0; index < elements.count; index++) {
    if (elements.items[index])
      elements.items[index]->record = node;
    push_element(writer, elements.items[index]);
  }
  debug_defer(writer, (struct debug_deferred){DEFERRED_TEMPLATE, node});
  return debug_end(writer, mark, node);
}

spirv_id debug_write_composite(struct debug_writer *writer, struct debug_node *node) {
  if (debug_node_has_tag(node, "DW_TAG_enumeration_type"))
    return write_enumeration(writer, node);
  if (!debug_node_has_tag(node, "DW_TAG_array_type"))
    return write_record(writer, node);
  return strstr(debug_field_text(node, "flags"), "DIFlagVector") ? write_vector(writer, node)
                                                                 : write_array(writer, node);
}

// Templates.

static bool is_pack(const struct debug_node *parameter) {
  return debug_node_has_tag(parameter, "DW_TAG_GNU_template_parameter_pack");
}

static void push_parameters(struct debug_writer *writer, struct debug_list parameters) {
  for (size_t index = 0; index < parameters.count; index++) {
    struct debug_node *parameter = parameters.items[index];
    debug_push(writer, writer->has_stand_ins && is_pack(parameter)
                           ? debug_pack_stand_in(writer, parameter)
                           : debug_entity(writer, parameter));
  }
}

static LLVMValueRef template_value(struct debug_writer *writer, const struct debug_node *node) {
  LLVMTypeRef pointer = LLVMPointerType(LLVMInt8TypeInContext(writer->nodes.context), 0);
  return strcmp(debug_field_text(node, "value"), "null") == 0
             ? LLVMConstNull(pointer)
             : debug_field_constant(&writer->nodes, node, "value");
}

// A bool stands in as a byte. DebugInfoNone makes any other parameter a type parameter.
static spirv_id value_stand_in(struct debug_writer *writer, LLVMValueRef constant) {
  if (!LLVMIsAConstantInt(constant) || LLVMGetIntTypeWidth(LLVMTypeOf(constant)) != 1)
    return debug_none(writer);
  return spirv_constant(writer->builder, spirv_type_int(writer->builder, 8), !LLVMIsNull(constant));
}

// spirv-val takes only an OpConstant as a value.
static spirv_id write_parameter(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeTemplateParameter));
  debug_push_field_string(writer, node, "name");
  push_type(writer, debug_field_node(&writer->nodes, node, "type"));
  LLVMValueRef constant = template_value(writer, node);
  const spirv_id value = debug_value_id(writer, constant);
  const bool is_withheld = value && writer->has_stand_ins && !LLVMIsAFunction(constant) &&
                           (LLVMIsAGlobalValue(constant) ||
                            spirv_built_definition(writer->builder, value).opcode != SpvOpConstant);
  if (is_withheld)
    debug_push(writer, value_stand_in(writer, constant));
  else
    debug_push(writer, value ? value : debug_none(writer));
  debug_push_place(writer, node);
  const spirv_id id = debug_end(writer, mark, node);
  if (is_withheld)
    debug_write_link(writer, value, id);
  return id;
}

static spirv_id write_pack(struct debug_writer *writer, struct debug_node *node) {
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeTemplateParameterPack));
  debug_push_field_string(writer, node, "name");
  debug_push_place(writer, node);
  push_parameters(writer, debug_field_list(&writer->nodes, node, "value"));
  return debug_end(writer, mark, node);
}

spirv_id debug_write_template_parameter(struct debug_writer *writer, struct debug_node *node) {
  if (is_pack(node))
    return write_pack(writer, node);
  if (!debug_node_has_tag(node, "DW_TAG_GNU_template_template_param"))
    return write_parameter(writer, node);
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeTemplateTemplateParameter));
  debug_push_field_string(writer, node, "name");
  debug_push_field_string(writer, node, "value");
  debug_push_place(writer, node);
  return debug_end(writer, mark, node);
}

void debug_write_template(struct debug_writer *writer, struct debug_node *target) {
  const struct debug_list parameters = debug_field_list(&writer->nodes, target, "templateParams");
  if (!parameters.count)
    return;
  const bool needs_stand_in = writer->has_stand_ins && debug_node_is(target, "DISubprogram") &&
                              !(debug_flags_of(writer, target) & DEBUG_OPENCL(FlagIsDefinition));
  const spirv_id id = needs_stand_in ? debug_template_stand_in(writer, target) : target->id;
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugTypeTemplate));
  debug_push(writer, id);
  push_parameters(writer, parameters);
  debug_end(writer, mark, NULL);
}
