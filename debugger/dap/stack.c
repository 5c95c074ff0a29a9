// Threads and their frames.
#include "debugger/dap/adapter.h"

#include "report/findings.h"

#include <stdlib.h>
#include <string.h>

// A frame's id is its work-item's local linear id, and its depth from the innermost above that.
enum { FRAME_STRIDE = LAUNCH_MAX_GROUP_SIZE };

// The global linear id, from 1. Editors keep ids in 31 bits.
json_int_t adapter_thread_id(const struct session *session, uint32_t item) {
  if (!session->group)
    return 1;
  const uint64_t linear =
      range_work_item(&probe_launch(session->group)->range, probe_group(session->group), item);
  return (json_int_t)(linear % INT32_MAX) + 1;
}

bool adapter_find_thread(struct adapter *adapter, json_t *arguments, uint32_t *item) {
  const struct session *session = adapter->console.session;
  const json_int_t id = json_integer_value(json_object_get(arguments, "threadId"));
  for (*item = 0; *item < (session->group ? probe_item_count(session->group) : 1); ++*item)
    if (adapter_thread_id(session, *item) == id)
      return true;
  return error_set(&adapter->console.error, "the thread %lld is not in the current work-group",
                   (long long)id);
}

bool handle_threads(struct adapter *adapter, json_t *arguments, json_t *body) {
  (void)arguments;
  const struct session *session = adapter->console.session;
  json_t *threads = json_array();
  if (!session || !session->group) // an editor can pause only a thread
    json_array_append_new(threads, json_pack("{siss}", "id", 1, "name", "kernel"));
  for (uint32_t item = 0; session && session->group && item < probe_item_count(session->group);
       item++) {
    size_t global_id[3];
    struct text name = {0};
    group_global_id(probe_group(session->group), item, global_id);
    text_append_string(&name, "work-item ");
    console_format_id(&name, session, global_id);
    json_array_append_new(threads, json_pack("{sIso}", "id", adapter_thread_id(session, item),
                                             "name", adapter_string(&name)));
  }
  json_object_set_new(body, "threads", threads);
  return true;
}

json_t *adapter_source(const char *file) {
  char *path = realpath(file, NULL);
  const char *slash = strrchr(file, '/');
  json_t *source = json_pack("{soso}", "name", report_json_string(slash ? slash + 1 : file), "path",
                             report_json_string(path ? path : file));
  free(path);
  return source;
}

static json_t *describe_frame(const struct adapter *adapter, const struct probe_site *site,
                              json_int_t id) {
  struct text name = {0};
  site_format_function(&name, site);
  if (!site->line.line) {
    text_append_string(&name, ": ");
    console_format_instruction(&name, probe_module(adapter->console.session->group),
                               site->instruction);
    return json_pack("{sIsosisi}", "id", id, "name", adapter_string(&name), "line", 0, "column", 0);
  }
  const json_int_t column = site->line.column ? site->line.column : 1;
  return json_pack("{sIsososIsIss}", "id", id, "name", adapter_string(&name), "source",
                   adapter_source(site->line.file), "line",
                   (json_int_t)site->line.line - adapter->counts_lines_from_0, "column",
                   column - adapter->counts_columns_from_0, "presentationHint",
                   place_file_is_library(site->line.file) ? "subtle" : "normal");
}

bool handle_stack_trace(struct adapter *adapter, json_t *arguments, json_t *body) {
  uint32_t item;
  if (!adapter_find_thread(adapter, arguments, &item))
    return false;
  const json_int_t first = json_integer_value(json_object_get(arguments, "startFrame"));
  const json_int_t wanted = json_integer_value(json_object_get(arguments, "levels"));
  json_t *frames = json_array();
  json_int_t count = 0;
  for (const struct probe_site *site = session_site(adapter->console.session, item, 0); site;
       site = site->frame->call, count++)
    if (count >= first && (wanted <= 0 || (json_int_t)json_array_size(frames) < wanted))
      json_array_append_new(frames, describe_frame(adapter, site, 1 + item + count * FRAME_STRIDE));
  json_object_set_new(body, "stackFrames", frames);
  json_object_set_new(body, "totalFrames", json_integer(count));
  return true;
}

bool adapter_find_frame(struct adapter *adapter, json_t *arguments, uint32_t *item,
                        uint32_t *frame) {
  const struct session *session = adapter->console.session;
  const json_t *given = json_object_get(arguments, "frameId");
  const uint64_t id = (uint64_t)json_integer_value(given) - 1;
  *item = given ? id % FRAME_STRIDE : session->item;
  *frame = given ? (uint32_t)(id / FRAME_STRIDE) : session->frame;
  return !given ||
         (session->group && *item < probe_item_count(session->group) &&
          session_site(session, *item, *frame)) ||
         error_set(&adapter->console.error, "there is no such frame");
}

struct debug_view adapter_view(const struct adapter *adapter, uint32_t item, uint32_t frame) {
  const struct session *session = adapter->console.session;
  struct debug_view view = session_view(session);
  view.item = item;
  view.site = session_site(session, item, frame);
  return view;
}
