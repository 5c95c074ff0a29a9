// Says where things stand: stops, frames, source lines and instructions.
#include "debugger/console/console.h"

#include "base/printable.h"
#include "report/findings.h"

#include <inttypes.h>

void console_format_id(struct text *text, const struct session *session,
                       const size_t global_id[3]) {
  unsigned dimensions = 1;
  VECTOR_FOR_EACH (launch, &session->debuggee->job->launches)
    dimensions = launch->range.dimensions > dimensions ? launch->range.dimensions : dimensions;
  for (unsigned d = 0; d < dimensions && d < 3; d++)
    text_format(text, "%s%zu", d ? "," : "", global_id[d]);
}

void console_format_standing(struct text *text, const struct session *session, uint32_t item) {
  static const char *const STATES[] = {
      [PROBE_NOT_STARTED] = "not started",
      [PROBE_RUNNING] = "at ",
      [PROBE_DIVERGED] = "branched ahead from ",
      [PROBE_AT_BARRIER] = "waiting at ",
      [PROBE_ENDED] = "ended",
  };
  const enum probe_state state = probe_state_of(session->group, item);
  text_append_string(text, STATES[state]);
  if (state != PROBE_NOT_STARTED && state != PROBE_ENDED)
    site_format_place(text, probe_position(session->group, item));
}

struct disassembly {
  struct text *text;
  const struct spirv_module *module;
};

static void format_id(struct text *text, const struct spirv_module *module, spirv_id id) {
  const char *name = spirv_name(module, id);
  uint64_t constant;
  text_format(text, "%%%u", id);
  if (spirv_integer_constant(module, id, &constant))
    text_format(text, "(%" PRIu64 ")", constant);
  else if (name && *name)
    text_format(text, "(%.64s)", name);
}

static void format_operand(void *context, struct spirv_instruction instruction,
                           struct spirv_operand operand) {
  const struct disassembly *out = context;
  const uint32_t word = instruction.operands[operand.index];
  const enum spirv_category category = spirv_kind_category(operand.kind);
  const bool is_extended = instruction.opcode == SpvOpExtInst;
  if (is_extended && operand.index == 0)
    return;
  text_append_string(out->text, " ");
  if (is_extended && operand.index == 1)
    text_append_string(
        out->text, spirv_extended_name(spirv_set_of(out->module, instruction.operands[0]), word));
  else if (category == SPIRV_CATEGORY_ID)
    format_id(out->text, out->module, word);
  else if (category != SPIRV_CATEGORY_LITERAL && spirv_enumerant(operand.kind, word))
    text_append_string(out->text, spirv_enumerant_name(operand.kind, word));
  else
    text_format(out->text, "%u", word);
}

void console_format_instruction(struct text *text, const struct spirv_module *module,
                                uint32_t offset) {
  const struct spirv_instruction instruction = spirv_at(module, offset);
  if (instruction.result) {
    format_id(text, module, instruction.result);
    text_append_string(text, " = ");
  }
  text_append_string(text, spirv_opcode_name(instruction.opcode));
  spirv_visit_operands(module, instruction, format_operand, &(struct disassembly){text, module});
}

void console_show_line(struct console *console, const struct probe_site *site) {
  const struct session *session = console->session;
  console->list.line = 0;
  if (!site->line.line) {
    text_format(&console->output, "%u\t", site->instruction);
    console_format_instruction(&console->output, probe_module(session->group), site->instruction);
    text_append_string(&console->output, "\n");
    return;
  }
  const char *line = sources_line(session->debuggee->sources, site->line.file, site->line.line);
  text_format(&console->output, "%u\t%s%s\n", site->line.line, line ? "" : "in ",
              line ? line : site->line.file);
}

struct parameter_list {
  struct text *text;
  struct debug_view view;
  size_t count;
};

static bool format_parameter(void *context, const struct source_variable *variable) {
  struct parameter_list *list = context;
  const enum source_kind kind = variable->value.type->kind;
  if (!variable->is_parameter)
    return false;
  text_format(list->text, "%s%s=", list->count++ ? ", " : "", variable->name);
  if (kind <= SOURCE_POINTER || kind == SOURCE_VECTOR)
    value_format(list->text, &list->view, &variable->value, 0);
  else
    text_append_string(list->text, "...");
  return false;
}

static void format_parameters(void *context) {
  struct parameter_list *list = context;
  scope_visit(&list->view, format_parameter, list);
}

void console_show_frame(struct console *console, uint32_t frame) {
  struct parameter_list list = {&console->output, session_view(console->session)};
  const struct probe_site *site = list.view.site =
      session_site(console->session, console->session->item, frame);
  site_format_function(&console->output, site);
  text_append_string(&console->output, " (");
  if (!view_guard(&list.view, format_parameters, &list, &(struct error){0}))
    text_append_string(&console->output, "?");
  text_format(&console->output, ") at %s", site->line.file);
  if (site->line.line)
    text_format(&console->output, ":%u", site->line.line);
}

static void show_end(struct console *console) {
  const struct session *session = console->session;
  struct findings *findings = replay_findings(session->replay);
  const bool has_finished = replay_has_finished(session->replay);
  for (size_t index = 0; index < findings_notice_count(findings); index++)
    report_notice(&console->output, findings_get_notice(findings, index));
  text_append_string(&console->output,
                     has_finished ? "The run has finished.\n" : "A finding has ended the run.\n");
  if (has_finished && session->debuggee->format_results)
    session->debuggee->format_results(session->debuggee->context, &console->output);
}

static void show_reason(struct console *console) {
  const struct session *session = console->session;
  const struct breakpoint *breakpoint =
      session->stop.breakpoint ? session->breakpoints.items[session->stop.breakpoint - 1] : NULL;
  struct text *output = &console->output;
  if (breakpoint && session->stop.reason == STOP_WATCHPOINT)
    text_format(output, "Watchpoint %u: %s\n", breakpoint->number, breakpoint->text);
  if (session->stop.reason == STOP_NO_HISTORY)
    text_append_string(output, "There is nothing earlier to go back to.\n");
  if (session->stop.reason == STOP_INTERRUPTED)
    text_append_string(output, "Interrupted.\n");
  if (session->stop.reason != STOP_WRITE)
    text_append(output, session->details.data, session->details.size);
  if (breakpoint && session->stop.reason == STOP_BREAKPOINT)
    text_format(output, "Breakpoint %u, ", breakpoint->number);
}

void console_show_stop(struct console *console, bool names_frame) {
  struct session *session = console->session;
  struct text *output = &console->output;
  text_append(output, session->printed.data, session->printed.size);
  text_clear(&session->printed);
  show_reason(console);
  if (session->event->moment.kind == EVENT_END) {
    show_end(console);
    return;
  }
  const struct probe_site *site = session_site(session, session->item, session->frame);
  if (!site)
    return;
  if (names_frame || session->stop.reason != STOP_STEP) {
    text_append_string(output, "work-item ");
    console_format_id(output, session, session->focus);
    if (session->stop.reason == STOP_WORK_ITEM_ENDED) {
      text_append_string(output, " has ended.\n");
      return;
    }
    text_append_string(output, ", ");
    console_show_frame(console, session->frame);
    text_append_string(output, "\n");
  }
  console_show_line(console, site);
}

void console_format_breakpoint(struct text *text, const struct session *session,
                               const struct breakpoint *breakpoint) {
  if (breakpoint->kind == BREAK_AT_CHANGE)
    text_format(text, "on %s", breakpoint->text);
  else if (breakpoint->kind != BREAK_AT_LINE)
    text_format(text, "%s %s", breakpoint->kind == BREAK_AT_ID ? "at" : "in", breakpoint->text);
  if (breakpoint->line.line)
    text_format(text, "%sat %s:%u", breakpoint->kind == BREAK_AT_LINE ? "" : " ",
                breakpoint->line.file, breakpoint->line.line);
  if (breakpoint->has_work_item) {
    text_append_string(text, " for work-item ");
    console_format_id(text, session, breakpoint->work_item);
  }
  if (breakpoint->condition)
    text_format(text, " if %s", breakpoint->condition_text);
  text_append_string(text, breakpoint->is_disabled ? " (disabled)\n" : "\n");
}
