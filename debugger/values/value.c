#include "debugger/values/value.h"

#include "interp/ir/operations.h"

#include <inttypes.h>
#include <string.h>

struct debug_view view_of_item(const struct debug_view *view, const struct probed_group *probed,
                               uint32_t item) {
  struct debug_view own = {view->symbols, view->job, view->signatures};
  if (!probed)
    return own;
  own.range = &probe_launch(probed)->range;
  own.group = probe_group(probed);
  own.item = item;
  own.probed = probed;
  own.site = probe_position(probed, item);
  return own;
}

bool view_guard(const struct debug_view *view, void (*work)(void *), void *context,
                struct error *error) {
  return arena_guard(view->symbols->arena, work, context, error);
}

// A job's objects have the numbers that a kernel's pointers cannot have.
uint64_t view_job_pointer(size_t object) {
  return object < POINTER_OBJECT_LIMIT - 1 ? pointer_to_object(POINTER_OBJECT_LIMIT + object) : 0;
}

struct probe_object view_object_at(const struct debug_view *view, uint64_t pointer) {
  const uint64_t index = pointer_object(pointer) - POINTER_OBJECT_LIMIT;
  if (index >= view->job->objects.count)
    return view->probed ? probe_object_at(view->probed, pointer) : (struct probe_object){0};
  const struct job_object *object = &view->job->objects.items[index];
  return (struct probe_object){object->name ? object->name : "argument", SPACE_GLOBAL,
                               object->data ? object->size : 0, object->data, true};
}

static uint64_t extend(uint64_t bits, unsigned width, bool is_signed) {
  if (width == 0 || width >= 64)
    return bits;
  const uint64_t sign = is_signed ? (uint64_t)1 << (width - 1) : 0;
  return ((bits & (UINT64_MAX >> (64 - width))) ^ sign) - sign;
}

struct value value_integer(const struct source_type *type, uint64_t bits) {
  struct value value; // the bytes are many, and not used
  value.type = type;
  value.form = VALUE_SCALAR;
  value.bits = type->kind == SOURCE_POINTER
                   ? bits
                   : extend(bits, (unsigned)type->size * 8, type->kind == SOURCE_SIGNED);
  value.bit_shift = value.bit_width = 0;
  value.is_fixed = false;
  return value;
}

struct value value_real(const struct source_type *type, double number) {
  uint64_t bits = 0;
  scalar_store_float(scalar_of_size(true, type->size), number, &bits);
  return value_integer(type, bits);
}

struct value value_in_memory(const struct source_type *type, uint64_t pointer) {
  struct value value = value_integer(type, 0);
  value.form = VALUE_MEMORY;
  value.bits = pointer;
  return value;
}

static void set_byte(struct value *value, size_t index, uint8_t byte) {
  value->bytes[index] = byte;
  value->known[index / 64] |= (uint64_t)1 << index % 64;
}

static bool has_byte(const struct value *value, uint64_t index) {
  return index < VALUE_MAX_BYTES && value->known[index / 64] >> index % 64 & 1;
}

struct value value_of_bytes(const struct source_type *type, const void *bytes, size_t size) {
  struct value value = {type, VALUE_BYTES};
  for (size_t index = 0; index < size && index < VALUE_MAX_BYTES; index++)
    set_byte(&value, index, ((const uint8_t *)bytes)[index]);
  return value;
}

bool value_is_integer(const struct value *value) {
  return value->type->kind >= SOURCE_BOOL && value->type->kind <= SOURCE_UNSIGNED;
}

// A bit field may end before its type would.
static uint64_t size_of(const struct value *value) {
  return value->bit_width ? (value->bit_shift + value->bit_width + 7U) / 8 : value->type->size;
}

bool value_is_known(const struct value *value) {
  for (uint64_t index = 0; value->form == VALUE_BYTES && index < size_of(value); index++)
    if (!has_byte(value, index))
      return false;
  return true;
}

bool value_is_in_bounds(const struct debug_view *view, const struct value *value) {
  const struct probe_object object = view_object_at(view, value->bits);
  const uint64_t offset = (uint64_t)pointer_offset(value->bits);
  return object.name && offset <= object.size && size_of(value) <= object.size - offset;
}

void value_read(const struct debug_view *view, const struct value *value, void *bytes) {
  const uint64_t size = size_of(value);
  if (!value_is_known(value))
    view_fail(view, "the value has been optimised out");
  if (value->form != VALUE_MEMORY) {
    const bool is_scalar = value->form == VALUE_SCALAR;
    memcpy(bytes, is_scalar ? (const void *)&value->bits : value->bytes,
           is_scalar && size > sizeof value->bits ? sizeof value->bits : size);
    return;
  }
  const struct probe_object object = view_object_at(view, value->bits);
  const int64_t offset = pointer_offset(value->bits);
  if (!object.name)
    view_fail(view, "cannot read through %s",
              value->bits < UINT16_MAX ? "a null pointer" : "a pointer to no buffer or variable");
  if (!value_is_in_bounds(view, value))
    view_fail(view,
              "cannot read %" PRIu64 " bytes at offset %" PRId64 " of '%s' (%" PRIu64 " bytes)",
              size, offset, object.name, object.size);
  if (object.data)
    memcpy(bytes, object.data + offset, size);
  else
    probe_read(view->probed, view->item, value->bits, bytes, size);
}

uint64_t value_bits(const struct debug_view *view, const struct value *value) {
  const enum source_kind kind = value->type->kind;
  if (value->form == VALUE_SCALAR || (kind == SOURCE_ARRAY && value->form == VALUE_MEMORY))
    return value->bits;
  if (kind == SOURCE_ARRAY || kind == SOURCE_VECTOR || kind == SOURCE_RECORD ||
      !value->type->size || size_of(value) > sizeof(uint64_t))
    view_fail(view, "that is neither a number nor a pointer");
  uint64_t bits = 0;
  value_read(view, value, &bits);
  if (kind == SOURCE_POINTER)
    return view->probed ? probe_pointer_at(view->probed, bits) : bits & (UINT64_MAX >> 1);
  return extend(bits >> value->bit_shift,
                value->bit_width ? value->bit_width : (unsigned)value->type->size * 8,
                kind == SOURCE_SIGNED);
}

double value_to_double(const struct debug_view *view, const struct value *value) {
  const uint64_t bits = value_bits(view, value);
  if (value->type->kind == SOURCE_FLOAT)
    return scalar_to_double(scalar_of_size(true, value->type->size), &bits);
  return value->type->kind == SOURCE_SIGNED ? (double)(int64_t)bits : (double)bits;
}

struct value value_part(const struct value *whole, const struct source_type *type,
                        uint64_t offset) {
  if (whole->form == VALUE_MEMORY)
    return value_in_memory(type, pointer_add(whole->bits, offset));
  struct value part = {type, VALUE_BYTES};
  for (size_t index = 0;
       whole->form == VALUE_BYTES && index < type->size && index < VALUE_MAX_BYTES; index++)
    if (offset < VALUE_MAX_BYTES && has_byte(whole, offset + index))
      set_byte(&part, index, whole->bytes[offset + index]);
  return part;
}

struct value value_member_at(const struct value *record, const struct source_member *member) {
  struct value value = value_part(record, member->type, member->bit_offset / 8);
  value.bit_shift = member->bit_width ? member->bit_offset % 8 : 0;
  value.bit_width = (uint8_t)member->bit_width;
  return value;
}

bool value_find_member(const struct value *record, const char *name, struct value *member) {
  const struct source_type *type = record->type;
  for (size_t index = 0; type->kind == SOURCE_RECORD && index < type->count; index++) {
    const char *own = type->members[index].name;
    if (*own && strcmp(own, name) != 0)
      continue;
    const struct value part = value_member_at(record, &type->members[index]);
    if (*own)
      *member = part;
    if (*own || value_find_member(&part, name, member))
      return true;
  }
  return false;
}

struct value value_element(const struct debug_view *view, const struct value *value,
                           int64_t index) {
  const struct source_type *type = value->type;
  if (type->kind == SOURCE_POINTER) {
    const struct source_type *pointee = source_pointee(&view->symbols->types, type);
    return value_in_memory(pointee,
                           pointer_add(value_bits(view, value), (uint64_t)index * pointee->size));
  }
  if (type->kind != SOURCE_ARRAY && type->kind != SOURCE_VECTOR)
    view_fail(view, "that is not an array, a vector or a pointer");
  if ((type->kind == SOURCE_VECTOR || value->form != VALUE_MEMORY) &&
      (uint64_t)index >= type->count)
    view_fail(view, "there is no element %" PRId64 " among %" PRIu64, index, type->count);
  return value_part(value, type->element, (uint64_t)index * type->element->size);
}

struct value value_referent(const struct debug_view *view, struct value value) {
  if (!value.type->is_reference)
    return value;
  return value_is_known(&value)
             ? value_element(view, &value, 0)
             : value_of_bytes(source_pointee(&view->symbols->types, value.type), NULL, 0);
}
