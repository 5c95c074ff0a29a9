// Values as text, in gdb's notation.
#include "debugger/values/value.h"

#include "base/printable.h"
#include "interp/ir/operations.h"
#include "runtime/library/image.h"
#include "runtime/library/pipe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SCALAR_LIMIT = 1024, STRING_LIMIT = 200, PACKET_LIMIT = 64 };

struct formatter {
  struct text *text;
  const struct debug_view *view;
  char style;
  size_t scalars_left;
};

static void format_value(struct formatter *formatter, const struct value *value);

// A buffer that the launch knows only by its position may have a name in the debug information.
static const char *name_of(const struct debug_view *view, const struct probe_object *object) {
  const struct launch *launch =
      view->probed && object->is_buffer ? probe_launch(view->probed) : NULL;
  for (size_t index = 0; launch && index < launch->argument_count; index++) {
    const struct argument *argument = &launch->arguments[index];
    const struct signature *signature = probe_signature(view->probed);
    if (argument->kind != PARAMETER_BUFFER || !argument->buffer || argument->offset ||
        argument->buffer->data != object->data || launch_argument_name(launch, signature, index))
      continue;
    const char *name = scope_parameter_name(view, signature, index);
    return *name ? name : object->name;
  }
  return object->name;
}

// Where a pointer points, such as "out[3]" or "s.sum", given the type that is there.
static void format_location(struct text *text, const struct debug_view *view, uint64_t pointer,
                            const struct source_type *type) {
  struct source_variable holder;
  if (scope_find_holder(view, pointer, &holder) && type->size <= holder.value.type->size) {
    uint64_t within = pointer - holder.value.bits;
    printable_append(text, holder.name);
    const bool is_whole = within == 0 && type->kind == holder.value.type->kind &&
                          type->size == holder.value.type->size;
    if (!is_whole && type->size)
      source_type_path(text, holder.value.type, &within, type->size);
    if (within)
      text_format(text, " + %" PRIu64 " bytes", within);
    return;
  }
  const struct probe_object object = view_object_at(view, pointer);
  const int64_t offset = pointer_offset(pointer), size = (int64_t)type->size;
  printable_append(text, name_of(view, &object));
  if (offset == 0 && object.size == type->size && !object.is_buffer)
    return;
  if (size > 0 && offset % size == 0)
    text_format(text, "[%" PRId64 "]", offset / size);
  else if (offset != 0)
    text_format(text, " + %" PRId64 " bytes", offset);
}

static void format_pointer(struct formatter *formatter, const struct value *value) {
  const struct debug_view *view = formatter->view;
  struct text *text = formatter->text;
  const uint64_t pointer = value_bits(view, value);
  const struct source_type *pointee = source_pointee(&view->symbols->types, value->type);
  const struct probe_object object = view_object_at(view, pointer);
  const uint64_t offset = (uint64_t)pointer_offset(pointer);
  if (!object.name) {
    text_format(text, pointer ? "0x%" PRIx64 : "NULL", pointer);
  } else if (object.space == SPACE_CONSTANT && pointee->name &&
             strcmp(pointee->name, "char") == 0 && offset < object.size) {
    const size_t room = object.size - offset;
    text_append_string(text, "\"");
    printable_append_bytes(text, (const char *)object.data + offset,
                           room < STRING_LIMIT ? room : STRING_LIMIT);
    text_append_string(text, "\"");
  } else {
    text_append_string(text, "&");
    format_location(text, view, pointer, pointee);
  }
}

static void format_number(struct formatter *formatter, const struct value *value) {
  struct text *text = formatter->text;
  const struct source_type *type = value->type;
  const uint64_t bits = value_bits(formatter->view, value);
  const unsigned width = (unsigned)type->size * 8;
  const uint64_t mask = UINT64_MAX >> (64 - width);
  switch (formatter->style) {
  case 'x': text_format(text, "0x%" PRIx64, bits & mask); return;
  case 'u': text_format(text, "%" PRIu64, bits & mask); return;
  case 'd':
    text_format(text, "%" PRId64, (int64_t)(bits >> (width - 1) & 1 ? bits | ~mask : bits));
    return;
  case 'c':
    text_format(text, bits >= ' ' && bits <= '~' ? "'%c'" : "'\\%o'", (unsigned)(uint8_t)bits);
    return;
  case 't':
    for (unsigned bit = width; bit-- > 0;)
      text_append_string(text, bits >> bit & 1 ? "1" : "0");
    return;
  default: break;
  }
  for (size_t index = 0; type->enumerators && index < type->count; index++) {
    if (((type->enumerators[index].value ^ bits) & mask) == 0) {
      printable_append(text, type->enumerators[index].name);
      return;
    }
  }
  if (type->kind == SOURCE_FLOAT)
    scalar_format(text, scalar_of_size(true, type->size), &bits);
  else if (type->kind == SOURCE_BOOL && bits <= 1)
    text_append_string(text, bits ? "true" : "false");
  else
    text_format(text, type->kind == SOURCE_SIGNED ? "%" PRId64 : "%" PRIu64, bits);
}

// False, after an ellipsis, once the text is long enough.
static bool separate(struct formatter *formatter, bool is_first) {
  text_append_string(formatter->text, is_first ? "" : ", ");
  if (!formatter->scalars_left)
    text_append_string(formatter->text, "...");
  return formatter->scalars_left > 0;
}

// The members of a base class or an anonymous struct stand among the record's own.
static bool format_members(struct formatter *formatter, const struct value *record, bool is_first) {
  for (size_t index = 0; index < record->type->count && formatter->scalars_left; index++) {
    const struct source_member *member = &record->type->members[index];
    const struct value part = value_member_at(record, member);
    if (!*member->name && member->type->kind == SOURCE_RECORD) {
      is_first = format_members(formatter, &part, is_first);
      continue;
    }
    text_append_string(formatter->text, is_first ? "" : ", ");
    printable_append(formatter->text, member->name);
    text_append_string(formatter->text, " = ");
    format_value(formatter, &part);
    is_first = false;
  }
  return is_first;
}

static void format_parts(struct formatter *formatter, const struct value *value) {
  const struct source_type *type = value->type;
  const size_t budget = formatter->scalars_left;
  text_append_string(formatter->text, "{");
  if (type->kind == SOURCE_RECORD)
    format_members(formatter, value, true);
  for (size_t index = 0;
       type->kind != SOURCE_RECORD && index < type->count && separate(formatter, index == 0);
       index++) {
    const struct value part = value_part(value, type->element, index * type->element->size);
    format_value(formatter, &part);
  }
  if (budget && formatter->scalars_left == budget) // what is empty counts too
    formatter->scalars_left--;
  text_append_string(formatter->text, "}");
}

// A pipe or an image is the number of its argument, plus one.
static const struct argument *argument_of(const struct debug_view *view, const struct value *handle,
                                          enum parameter_kind kind) {
  const struct launch *launch = view->probed ? probe_launch(view->probed) : NULL;
  const uint64_t index = value_bits(view, handle) - 1;
  return launch && index < launch->argument_count && launch->arguments[index].kind == kind
             ? &launch->arguments[index]
             : NULL;
}

static void format_pipe(struct formatter *formatter, struct pipe *pipe,
                        const struct source_type *packet) {
  const size_t size = pipe_packet_size(pipe);
  if (packet->size != size)
    packet = source_sequence(&formatter->view->symbols->types, SOURCE_ARRAY,
                             source_number(SOURCE_UNSIGNED, 1), size);
  uint8_t packets[PACKET_LIMIT * VALUE_MAX_BYTES];
  const size_t room = size <= VALUE_MAX_BYTES ? PACKET_LIMIT : 0;
  const size_t count = pipe_peek_while_stopped(pipe, packets, room),
               shown = count < room ? count : room;
  text_format(formatter->text, "pipe with %zu of %zu packets {", count, pipe_capacity(pipe));
  for (size_t index = 0; index < shown; index++) {
    const struct value value = value_of_bytes(packet, packets + index * size, size);
    text_append_string(formatter->text, index ? ", " : "");
    format_value(formatter, &value);
  }
  text_append_string(formatter->text, shown == count ? "}" : shown ? ", ...}" : "...}");
}

static void format_sampler(struct text *text, uint64_t bits) {
  static const char *const MODES[] = {"none", "clamp_to_edge", "clamp", "repeat",
                                      "mirrored_repeat"};
  const size_t mode = (bits & SAMPLER_ADDRESS_MASK) / 2;
  text_format(text, "sampler {%s, %s%s}", bits & SAMPLER_LINEAR ? "linear" : "nearest",
              mode < COUNT_OF(MODES) ? MODES[mode] : "?",
              bits & SAMPLER_NORMALIZED ? ", normalized" : "");
}

static void format_handle(struct formatter *formatter, const struct value *value) {
  const struct source_type *type = value->type;
  const struct argument *argument = argument_of(
      formatter->view, value, type->kind == SOURCE_PIPE ? PARAMETER_PIPE : PARAMETER_IMAGE);
  if (type->kind == SOURCE_SAMPLER)
    format_sampler(formatter->text, value_bits(formatter->view, value));
  else if (argument && type->kind == SOURCE_PIPE)
    format_pipe(formatter, argument->pipe, type->element);
  else if (argument && type->kind == SOURCE_IMAGE)
    text_format(formatter->text, "image {width = %zu, height = %zu, depth = %zu, layers = %zu}",
                argument->image->width, argument->image->height, argument->image->depth,
                argument->image->layers);
  else
    text_format(formatter->text, "0x%" PRIx64, value_bits(formatter->view, value));
}

static void format_value(struct formatter *formatter, const struct value *value) {
  const struct source_type *type = value->type;
  const bool has_parts = type->kind >= SOURCE_ARRAY && type->kind <= SOURCE_RECORD;
  const bool is_gone = value->form == VALUE_BYTES && !value->known[0] && !value->known[1];
  if (has_parts && !is_gone) {
    format_parts(formatter, value);
    return;
  }
  formatter->scalars_left -= formatter->scalars_left > 0;
  if (is_gone || !value_is_known(value))
    text_append_string(formatter->text, "<optimised out>");
  else if (value->form == VALUE_MEMORY && !value_is_in_bounds(formatter->view, value))
    text_append_string(formatter->text, "<out of bounds>");
  else if (type->kind == SOURCE_POINTER)
    format_pointer(formatter, value);
  else if (type->kind >= SOURCE_BOOL && type->kind <= SOURCE_FLOAT)
    format_number(formatter, value);
  else if (type->size && type->size <= sizeof(uint64_t))
    format_handle(formatter, value);
  else
    text_append_string(formatter->text, "<opaque>");
}

void value_format(struct text *text, const struct debug_view *view, const struct value *value,
                  char style) {
  format_value(&(struct formatter){text, view, style, SCALAR_LIMIT}, value);
}
