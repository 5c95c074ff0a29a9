#include "debugger/trace.h"

#include "base/printable.h"
#include "debugger/session/breakpoints.h"
#include "interp/ir/operations.h"

#include <inttypes.h>
#include <string.h>

enum { ALL_SPACES = 1 << SPACE_PRIVATE | 1 << SPACE_GLOBAL | 1 << SPACE_LOCAL };

struct source_trace {
  struct arena *arena;
  const struct trace *settings;
  struct debug_view program;
  struct probes probes;

  // A write is told of before it happens, and so is shown at its group's next event.
  const struct probed_group *writing_group; // or NULL
  struct probe_write write;

  // What is being shown.
  struct debug_view view;
  struct text text;
  const struct probe_site *shown_site;
};

static uint32_t traced_item(const struct source_trace *trace, const struct probed_group *group) {
  return group_find_item(probe_group(group), trace->settings->global_id);
}

static bool is_in_range(const struct trace *settings, const struct probe_site *site) {
  return site && !place_file_is_library(site->line.file) &&
         trace_shows_line(settings, site->line.line);
}

static void flush(struct source_trace *trace, void (*format)(void *)) {
  struct text printable = {0};
  text_clear(&trace->text);
  if (view_guard(&trace->view, format, trace, &(struct error){0}) && trace->text.size) {
    printable_append_lines(&printable, trace->text.data);
    trace->settings->write(trace->settings->context, text_string(&printable));
  }
  text_free(&printable);
}

// The variable that a write goes to, or else the pointer or the argument through which it is best
// seen.
struct naming {
  const struct debug_view *view;
  uint64_t pointer;
  const char *name;
  struct value whole;
};

// The object is then taken for an array of what the pointer points to.
static bool points_to_object(void *context, const struct source_variable *variable) {
  struct naming *naming = context;
  const struct debug_view *view = naming->view;
  struct value data; // of a SYCL accessor
  const struct value *value =
      value_find_member(&variable->value, "MData", &data) ? &data : &variable->value;
  if (value->type->kind != SOURCE_POINTER || !value_is_known(value) ||
      pointer_object(value_bits(view, value)) != pointer_object(naming->pointer))
    return false;
  const struct probe_object object = view_object_at(view, naming->pointer);
  const struct source_type *pointee = source_pointee(&view->symbols->types, value->type);
  if (!pointee->size)
    return false;
  const bool is_at_start = pointer_offset(value_bits(view, value)) == 0;
  naming->name = is_at_start ? variable->name : object.name;
  naming->whole = value_in_memory(
      source_sequence(&view->symbols->types, SOURCE_ARRAY, pointee, object.size / pointee->size),
      pointer_to_object(pointer_object(naming->pointer)));
  return true;
}

static bool name_write(struct naming *naming) {
  const struct probe_object object = view_object_at(naming->view, naming->pointer);
  struct source_variable holder;
  if (scope_find_holder(naming->view, naming->pointer, &holder)) {
    naming->name = holder.name;
    naming->whole = holder.value;
    return true;
  }
  if (object.space == SPACE_PRIVATE) // what has no name there is the compiler's own
    return false;
  if (scope_visit_frames(naming->view, points_to_object, naming))
    return true;
  const struct debug_view *view = naming->view;
  const struct launch *launch = probe_launch(view->probed);
  struct element_type element = {SCALAR_U8, 1};
  for (size_t index = 0; index < launch->argument_count; index++)
    if (launch->arguments[index].buffer && launch->arguments[index].buffer->data == object.data)
      element = probe_signature(view->probed)->parameters[index].element;
  const struct source_type *type = symbols_element_type(view->symbols, element);
  naming->name = object.name;
  naming->whole = value_in_memory(
      source_sequence(&view->symbols->types, SOURCE_ARRAY, type, object.size / type->size),
      pointer_to_object(pointer_object(naming->pointer)));
  return true;
}

// A write that covers several elements shows each.
static void format_write(void *context) {
  struct source_trace *trace = context;
  struct naming naming = {&trace->view, trace->write.pointer};
  if (!name_write(&naming))
    return;
  enum { MOST_PARTS = 16 };
  const uint64_t start = trace->write.pointer - naming.whole.bits, end = start + trace->write.size;
  const struct source_type *whole = naming.whole.type;
  const bool is_whole = start == 0 && end >= whole->size;
  const uint64_t stride =
      whole->kind == SOURCE_ARRAY && !is_whole ? whole->element->size : whole->size;
  for (uint64_t next = start, parts = 0; stride && next < end && next < whole->size; parts++) {
    if (parts == MOST_PARTS) {
      text_append_string(&trace->text, "    ...\n");
      break;
    }
    const uint64_t room = stride - next % stride, size = end - next < room ? end - next : room;
    uint64_t within = next;
    text_format(&trace->text, "    %s", naming.name);
    const bool is_buffer = view_object_at(&trace->view, trace->write.pointer).is_buffer;
    const struct source_type *type =
        is_whole && !is_buffer ? whole : source_type_path(&trace->text, whole, &within, size);
    const struct value part = value_part(&naming.whole, type, next - within);
    text_append_string(&trace->text, " = ");
    value_format(&trace->text, &trace->view, &part, 0);
    text_append_string(&trace->text, "\n");
    next += size;
  }
}

static void show_pending_write(struct source_trace *trace, const struct probed_group *group) {
  if (trace->writing_group != group)
    return;
  trace->writing_group = NULL;
  flush(trace, format_write);
}

static bool format_parameter(void *context, const struct source_variable *variable) {
  struct source_trace *trace = context;
  if (!variable->is_parameter)
    return false;
  text_format(&trace->text, "    %s = ", variable->name);
  value_format(&trace->text, &trace->view, &variable->value, 0);
  text_append_string(&trace->text, "\n");
  return false;
}

static void format_line(void *context) {
  struct source_trace *trace = context;
  const struct spirv_line line = trace->view.site->line;
  const char *source = sources_line(trace->settings->sources, line.file, line.line);
  text_format(&trace->text, "%s:%u:%s%s\n", line.file, line.line, source ? " " : "",
              source ? source + strspn(source, " \t") : "");
}

static void format_call(void *context) {
  struct source_trace *trace = context;
  format_line(trace);
  scope_visit(&trace->view, format_parameter, trace);
}

static void reach_site(void *context, struct probed_group *group, const struct probe_site *site) {
  struct source_trace *trace = context;
  show_pending_write(trace, group);
  const uint32_t item = traced_item(trace, group);
  if (item == PROBE_NO_ITEM || probe_next_active(group, item) != item ||
      !is_in_range(trace->settings, site))
    return;
  // A line is shown again after a call, so that what it then writes stands under it.
  const struct probe_site *previous = probe_previous(group, item), *shown = trace->shown_site;
  if (!site_starts_line(site, previous) && shown && shown->frame == site->frame &&
      shown->line.line == site->line.line)
    return;
  trace->shown_site = site;
  trace->view = view_of_item(&trace->program, group, item);
  flush(trace, site->frame->call && site_starts_call(site, previous) ? format_call : format_line);
}

// The line that a library was called from answers for its writes.
static void hear_write(void *context, struct probed_group *group, const struct probe_write *write) {
  struct source_trace *trace = context;
  if (write->item != traced_item(trace, group) || write->is_tentative)
    return;
  show_pending_write(trace, group);
  const struct probe_site *site = probe_position(group, write->item);
  while (site && place_file_is_library(site->line.file))
    site = site->frame->call;
  if (!is_in_range(trace->settings, site))
    return;
  trace->view = view_of_item(&trace->program, group, write->item);
  trace->writing_group = group;
  trace->write = *write;
}

static void begin_group(void *context, struct probed_group *group) {
  (void)context;
  (void)group;
}

static void leave_group(void *context, struct probed_group *group) {
  show_pending_write(context, group);
}

struct source_trace *source_trace_create(const struct debuggee *debuggee,
                                         const struct trace *settings, struct error *error) {
  struct source_trace *trace = ARENA_CREATE_OWNER(struct source_trace);
  if (!trace) {
    error_out_of_memory(error);
    return NULL;
  }
  trace->settings = settings;
  trace->program = (struct debug_view){symbols_create(debuggee->executable->module, error),
                                       debuggee->job, debuggee->executable->signatures};
  trace->probes = (struct probes){trace,      begin_group, leave_group, leave_group,
                                  reach_site, hear_write,  ALL_SPACES};
  if (trace->program.symbols)
    return trace;
  source_trace_destroy(trace);
  return NULL;
}

void source_trace_destroy(struct source_trace *trace) {
  if (!trace)
    return;
  symbols_destroy(trace->program.symbols);
  text_free(&trace->text);
  arena_destroy(trace->arena);
}

const struct probes *source_trace_probes(const struct source_trace *trace) {
  return trace->program.symbols->locals.count ? &trace->probes : NULL;
}
