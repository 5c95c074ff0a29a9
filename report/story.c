#include "report/story.h"

#include "base/printable.h"
#include "report/findings.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_STEPS_SHOWN = 60 };

static const char *const order_names[] = {
    [ORDER_RELAXED] = "relaxed",    [ORDER_ACQUIRE] = "acquire",
    [ORDER_RELEASE] = "release",    [ORDER_ACQUIRE_RELEASE] = "acq_rel",
    [ORDER_SEQUENTIAL] = "seq_cst",
};

static const char *const scope_names[] = {
    [SCOPE_WORK_ITEM] = "work-item",   [SCOPE_SUB_GROUP] = "sub-group",
    [SCOPE_WORK_GROUP] = "work-group", [SCOPE_DEVICE] = "device",
    [SCOPE_ALL] = "all devices",
};

static const char *const operation_names[] = {
    [SYNC_FENCE] = "fence",
    [SYNC_ATOMIC_LOAD] = "load",
    [SYNC_ATOMIC_STORE] = "store",
    [SYNC_ATOMIC_UPDATE] = "update",
};

// An atomic has no type, and small negative numbers are commoner than huge ones.
static int64_t as_signed(const struct story_step *step, uint64_t bits) {
  return step->event.size == sizeof(int32_t) ? (int32_t)bits : (int64_t)bits;
}

static void write_object(struct text *text, const struct story_step *step) {
  text_append_string(text, "'");
  printable_append(text, step->object);
  text_append_string(text, "'");
  if (step->offset)
    text_format(text, " at byte %" PRIu64, step->offset);
}

static void write_pipe_operation(struct text *text, const struct story_step *step) {
  text_format(text, "%s on ", step->pipe_operation);
  write_object(text, step);
  if (step->counts_packets)
    text_format(text, " gives %" PRIu64, step->event.before);
  else if (step->event.kind == SYNC_ATOMIC_LOAD)
    text_append_string(text, " fails");
}

static void write_action(struct text *text, const struct story_step *step) {
  const struct sync_event *event = &step->event;
  const int64_t before = as_signed(step, event->before), after = as_signed(step, event->after);
  if (event->kind == SYNC_FENCE) {
    static const char *const memories[] = {"no", "local", "global", "local and global"};
    text_format(text, "fence on %s memory", memories[event->memory & (SYNC_LOCAL | SYNC_GLOBAL)]);
    return;
  }
  if (event->kind == SYNC_ATOMIC_LOAD)
    text_format(text, "loads %" PRId64 " from ", before);
  else if (event->kind == SYNC_ATOMIC_STORE)
    text_format(text, "stores %" PRId64 " to ", after);
  else
    text_append_string(text, "updates ");
  write_object(text, step);
  if (event->kind == SYNC_ATOMIC_UPDATE)
    text_format(text, " from %" PRId64 " to %" PRId64, before, after);
}

static void write_message(struct text *text, const struct story_step *step) {
  if (step->pipe_operation) {
    write_pipe_operation(text, step);
    return;
  }
  write_action(text, step);
  text_format(text, " (%s", order_names[step->event.order]);
  if (step->event.memory_scope < SCOPE_DEVICE)
    text_format(text, ", %s scope", scope_names[step->event.memory_scope]);
  text_append_string(text, ")");
  if (step->source)
    text_format(text, ", reading step %zu", step->source);
  if (step->is_stale)
    text_append_string(text, ", a stale value");
}

static bool has_several_kernels(struct story story) {
  for (size_t i = 1; i < story.count; i++)
    if (strcmp(story.steps[i].kernel, story.steps[0].kernel) != 0)
      return true;
  return false;
}

static void write_work_item(struct text *text, const struct story_step *step, bool names_kernel) {
  const uint64_t *id = step->site.global_id;
  text_format(text, "work-item %" PRIu64, id[0]);
  if (id[1] || id[2])
    text_format(text, ",%" PRIu64, id[1]);
  if (id[2])
    text_format(text, ",%" PRIu64, id[2]);
  if (!names_kernel)
    return;
  text_append_string(text, " of '");
  printable_append(text, step->kernel);
  text_append_string(text, "'");
}

void report_story(struct text *text, struct story story) {
  const bool names_kernels = has_several_kernels(story);
  const size_t first = story.count > MOST_STEPS_SHOWN ? story.count - MOST_STEPS_SHOWN : 0;
  if (first)
    text_format(text, "     (--json has the first %zu too)\n", first);
  for (size_t i = first; i < story.count; i++) {
    const struct story_step *step = &story.steps[i];
    const char *slash = strrchr(step->site.place.file, '/');
    text_format(text, "  %3zu. ", i + 1);
    write_work_item(text, step, names_kernels);
    text_append_string(text, ", ");
    printable_append(text, slash ? slash + 1 : step->site.place.file);
    text_format(text, ":%" PRIu32 ": ", step->site.place.line);
    write_message(text, step);
    text_append_string(text, "\n");
  }
}

static void add_access(json_t *object, const struct story_step *step) {
  const struct sync_event *event = &step->event;
  json_object_set_new(object, "offset", json_integer((json_int_t)step->offset));
  if (event->kind != SYNC_ATOMIC_STORE) {
    json_object_set_new(object, "read", json_integer(as_signed(step, event->before)));
    json_object_set_new(object, "stale", json_boolean(step->is_stale));
  }
  if (event->kind != SYNC_ATOMIC_LOAD)
    json_object_set_new(object, "written", json_integer(as_signed(step, event->after)));
  if (step->source)
    json_object_set_new(object, "source", json_integer((json_int_t)step->source));
}

static json_t *step_json(const struct story_step *step) {
  const struct finding_site *site = &step->site;
  struct text message = {0};
  write_message(&message, step);
  json_t *object = json_pack(
      "{sos[III]sosIsIssso*so}", "kernel", report_json_string(step->kernel), "work_item",
      (json_int_t)site->global_id[0], (json_int_t)site->global_id[1],
      (json_int_t)site->global_id[2], "file", report_json_string(site->place.file), "line",
      (json_int_t)site->place.line, "column", (json_int_t)site->place.column, "operation",
      step->pipe_operation ? step->pipe_operation : operation_names[step->event.kind], "object",
      report_json_string(step->object), "message", report_json_string(text_string(&message)));
  text_free(&message);
  if (step->pipe_operation)
    return object;
  json_object_set_new(object, "order", json_string(order_names[step->event.order]));
  json_object_set_new(object, "scope", json_string(scope_names[step->event.memory_scope]));
  if (step->object)
    add_access(object, step);
  return object;
}

json_t *report_story_json(struct story story) {
  json_t *array = json_array();
  for (size_t i = 0; i < story.count; i++)
    json_array_append_new(array, step_json(&story.steps[i]));
  return array;
}
