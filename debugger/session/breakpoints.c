#include "debugger/session/breakpoints.h"

#include "base/printable.h"
#include "interp/ir/operations.h"
#include "runtime/demangle.h"

#include <ctype.h>
#include <string.h>

struct breakpoint_target target_of(const struct debug_view *view, const struct value *value) {
  if (value->form != VALUE_MEMORY)
    view_fail(view, "that value is not in memory");
  if (!value->type->size || !value_is_in_bounds(view, value))
    view_fail(view, "that is not within a buffer or a variable");
  const uint64_t index = pointer_object(value->bits) - pointer_object(view_job_pointer(0));
  if (index < view->job->objects.count && view->job->objects.items[index].kind != PARAMETER_BUFFER)
    view_fail(view, "of the kernel's arguments, only buffers can be watched or asked about");
  const struct probe_object object = view_object_at(view, value->bits);
  struct breakpoint_target target = {value->type, object.space, .pointer = value->bits};
  if (object.is_buffer) {
    target.data = object.data + pointer_offset(value->bits);
  } else {
    target.launch = debuggee_launch_number(probe_launch(view->probed));
    target.group = view->group->linear_id;
    target.item = view->item;
  }
  return target;
}

struct value target_value(const struct debug_view *view, const struct breakpoint_target *target) {
  for (size_t index = 0; target->data && index < view->job->objects.count; index++) {
    const struct job_object *object = &view->job->objects.items[index];
    const uint64_t offset = (uintptr_t)target->data - (uintptr_t)object->data;
    if (offset < object->size && target->type->size <= object->size - offset)
      return value_in_memory(target->type, view_job_pointer(index) + offset);
  }
  return value_in_memory(target->type, target->pointer);
}

bool target_is_in_reach(const struct breakpoint_target *target, uint64_t launch, uint64_t group) {
  return (target->space != SPACE_LOCAL && target->space != SPACE_PRIVATE) ||
         (target->launch == launch && target->group == group);
}

unsigned target_spaces(const struct breakpoint_target *target) {
  return 1U << target->space;
}

static bool overlap(uint64_t left, uint64_t left_size, uint64_t right, uint64_t right_size) {
  return left < right + right_size && right < left + left_size;
}

bool target_is_written(const struct breakpoint_target *target, const struct replay_event *event) {
  const struct probe_write *write = event->write;
  if (!write || !target_is_in_reach(target, event->moment.launch, event->moment.group))
    return false;
  if (!target->data)
    return overlap(target->pointer, target->type->size, write->pointer, write->size) &&
           (target->space != SPACE_PRIVATE || target->item == write->item);
  const uint8_t *data = probe_object_at(event->group, write->pointer).data;
  return data && overlap((uintptr_t)target->data, target->type->size,
                         (uintptr_t)(data + pointer_offset(write->pointer)), write->size);
}

static bool is_number(const char *text) {
  return *text && !text[strspn(text, "0123456789")];
}

static bool locate_line(struct breakpoint *breakpoint, struct symbols *symbols, const char *file,
                        const char *digits, struct error *error) {
  uint32_t line;
  breakpoint->kind = BREAK_AT_LINE;
  if (!scalar_parse(SCALAR_U32, digits, &line, error) || !line)
    return error_set(error, "there is no line %s", digits);
  if (!symbols_find_line(symbols, file ? file : "", line, &breakpoint->line, error))
    return false;
  VECTOR_FOR_EACH (function, &symbols->functions)
    breakpoint->is_heading |= symbols_function_starts_at(symbols, *function, breakpoint->line);
  return true;
}

static bool locate_id(struct breakpoint *breakpoint, const struct symbols *symbols,
                      const char *digits, struct error *error) {
  const struct spirv_module *module = symbols->module;
  breakpoint->kind = BREAK_AT_ID;
  if (!scalar_parse(SCALAR_U32, digits, &breakpoint->id, error))
    return false;
  const struct spirv_instruction definition = spirv_definition(module, breakpoint->id);
  if (symbols->lines.count)
    return error_set(error, "%s has lines, so break at a line and not at an id", module->name);
  return (definition.offset >= module->globals.end && spirv_is_executed(module, definition)) ||
         error_set(error, "%%%s is not the result of an instruction that runs", digits);
}

bool breakpoint_locate(struct breakpoint *breakpoint, struct symbols *symbols, const char *location,
                       const char *file, struct error *error) {
  char *text = arena_try_string(symbols->arena, location);
  if (!text)
    return error_out_of_memory(error);
  breakpoint->text = text;
  char *colon = strrchr(text, ':');
  if (is_number(text))
    return locate_line(breakpoint, symbols, file, text, error);
  if (text[0] == '%' && is_number(text + 1))
    return locate_id(breakpoint, symbols, text + 1, error);
  if (colon && is_number(colon + 1)) {
    *colon = 0;
    return locate_line(breakpoint, symbols, text, colon + 1, error);
  }
  breakpoint->kind = BREAK_AT_FUNCTION;
  return symbols_find_function(symbols, text, &breakpoint->line) ||
         error_set(error, "the program has no function '%s'", text);
}

// Where the work-item was in the frame of `site`, or NULL if it was outside that call.
static const struct probe_site *in_same_frame(const struct probe_site *site,
                                              const struct probe_site *previous) {
  while (previous && previous->frame->depth > site->frame->depth)
    previous = previous->frame->call;
  return previous && previous->frame == site->frame ? previous : NULL;
}

bool site_starts_call(const struct probe_site *site, const struct probe_site *previous) {
  return !in_same_frame(site, previous);
}

static bool is_same_line(struct spirv_line left, struct spirv_line right) {
  return left.line == right.line && strcmp(left.file, right.file) == 0;
}

bool site_starts_line(const struct probe_site *site, const struct probe_site *previous) {
  if (!site->line.line || site->repeats_line)
    return true;
  const struct probe_site *before = in_same_frame(site, previous);
  return !site->resumes_line && (!before || !is_same_line(before->line, site->line));
}

bool breakpoint_is_near(const struct breakpoint *breakpoint, const struct symbols *symbols,
                        const struct replay_event *event) {
  const struct probe_site *site = event->site;
  switch (breakpoint->kind) {
  case BREAK_AT_LINE:
    return is_same_line(breakpoint->line, site->line) ||
           (breakpoint->is_heading &&
            symbols_function_starts_at(symbols, site->frame->function, breakpoint->line));
  case BREAK_AT_FUNCTION: return symbols_names_function(breakpoint->text, site->frame->name);
  case BREAK_AT_ID:
    return spirv_at(probe_module(event->group), site->instruction).result == breakpoint->id;
  default: return false;
  }
}

bool breakpoint_is_hit(const struct breakpoint *breakpoint, const struct replay_event *event,
                       uint32_t item) {
  const struct probe_site *site = event->site, *previous = probe_previous(event->group, item);
  if (breakpoint->kind == BREAK_AT_ID)
    return true;
  return breakpoint->kind == BREAK_AT_LINE && is_same_line(breakpoint->line, site->line)
             ? site_starts_line(site, previous)
             : site_starts_call(site, previous);
}

static bool has_changed(const struct breakpoint *watchpoint) {
  const struct breakpoint_target *target = &watchpoint->target;
  if (target->data)
    return memcmp(target->data, watchpoint->old_bytes, target->type->size) != 0;
  for (uint64_t index = 0; index < target->type->size; index++) {
    uint8_t byte;
    probe_read(watchpoint->pending.group, target->item, target->pointer + index, &byte, 1);
    if (byte != watchpoint->old_bytes[index])
      return true;
  }
  return false;
}

bool watchpoint_observe(struct breakpoint *watchpoint, const struct replay_event *event,
                        struct pending_write *changed) {
  struct pending_write *pending = &watchpoint->pending;
  // A finding may come between the notice of a write and the write.
  if (!pending->group || event->group != pending->group || event->finding ||
      moment_equals(&pending->moment, &event->moment))
    return false;
  *changed = *pending;
  if (pending->write.is_tentative && target_is_written(&watchpoint->target, event))
    changed->write = *event->write;
  const bool is_change = has_changed(watchpoint);
  pending->group = NULL;
  return is_change;
}

void watchpoint_note_write(struct breakpoint *watchpoint, const struct replay_event *event) {
  const struct breakpoint_target *target = &watchpoint->target;
  if (!target_is_written(target, event))
    return;
  watchpoint->pending = (struct pending_write){event->group, event->moment, *event->write,
                                               probe_position(event->group, event->write->item)};
  if (target->data)
    memcpy(watchpoint->old_bytes, target->data, target->type->size);
  else
    probe_read(event->group, target->item, target->pointer, watchpoint->old_bytes,
               target->type->size);
}

void site_format_place(struct text *text, const struct probe_site *site) {
  if (!site) {
    text_append_string(text, "the start of the kernel");
    return;
  }
  // In a library, the user's own line says more.
  const struct probe_site *own = site;
  while (own && place_file_is_library(own->line.file))
    own = own->frame->call;
  site = own ? own : site;
  printable_append(text, site->line.file);
  if (site->line.line)
    text_format(text, ":%u in ", site->line.line);
  else
    text_format(text, ", word %u in ", site->instruction);
  site_format_function(text, site);
}

void site_format_function(struct text *text, const struct probe_site *site) {
  struct text name = {0};
  demangle_append(&name, site->frame->name);
  printable_append(text, text_string(&name));
  text_free(&name);
}
