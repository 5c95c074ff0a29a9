// Where a run is to stop: at a line, a function or an instruction, or when memory changes.
#pragma once

#include "debugger/session/replay.h"
#include "debugger/values/expression.h"

// Some bytes of memory, named in a way that holds in every run.
struct breakpoint_target {
  const struct source_type *type;
  enum memory_space space;
  const uint8_t *data; // in a buffer of the job. Otherwise:
  uint64_t pointer;
  uint64_t launch, group; // for local and private memory
  uint32_t item;          // for private memory
};

// Both need view_guard.
struct breakpoint_target target_of(const struct debug_view *view, const struct value *value);
struct value target_value(const struct debug_view *view, const struct breakpoint_target *target);

bool target_is_written(const struct breakpoint_target *target, const struct replay_event *event);
bool target_is_in_reach(const struct breakpoint_target *target, uint64_t launch, uint64_t group);
unsigned target_spaces(const struct breakpoint_target *target); // for struct observer

enum breakpoint_kind { BREAK_AT_LINE, BREAK_AT_FUNCTION, BREAK_AT_ID, BREAK_AT_CHANGE };

struct breakpoint {
  unsigned number;
  enum breakpoint_kind kind;
  bool is_deleted, is_disabled, is_temporary;
  struct spirv_line line; // also of a function, if it is known
  bool is_heading;        // of a function, so the line stands for its start too
  const char *text;       // the function, or the watched expression
  spirv_id id;
  struct breakpoint_target target;

  const char *condition_text; // or NULL
  struct expression *condition;
  bool has_work_item;
  size_t work_item[3];

  // A write to the target, until the next event shows whether it has changed anything.
  struct pending_write {
    struct probed_group *group; // NULL if there is none
    struct moment moment;
    struct probe_write write;
    const struct probe_site *site;
  } pending;
  uint8_t *old_bytes;
};

// Reads `LINE`, `FILE:LINE`, `FUNCTION` or `%ID`. `file` is for a bare line, and may be NULL.
bool breakpoint_locate(struct breakpoint *breakpoint, struct symbols *symbols, const char *location,
                       const char *file, struct error *error);

// Whether a work-item that comes from `previous` starts a line here, or a call.
bool site_starts_line(const struct probe_site *site, const struct probe_site *previous);
bool site_starts_call(const struct probe_site *site, const struct probe_site *previous);

// The first is quick, and holds for all work-items or none.
bool breakpoint_is_near(const struct breakpoint *breakpoint, const struct symbols *symbols,
                        const struct replay_event *event);
bool breakpoint_is_hit(const struct breakpoint *breakpoint, const struct replay_event *event,
                       uint32_t item);

// Each event goes to both, in this order. The first is true if the event shows that the write in
// `changed` has changed the target, which held `old_bytes` before.
bool watchpoint_observe(struct breakpoint *watchpoint, const struct replay_event *event,
                        struct pending_write *changed);
void watchpoint_note_write(struct breakpoint *watchpoint, const struct replay_event *event);

// "k.cl:12 in blur", or without lines "k.spv, word 312 in blur". Accepts NULL.
void site_format_place(struct text *text, const struct probe_site *site);
void site_format_function(struct text *text, const struct probe_site *site);
