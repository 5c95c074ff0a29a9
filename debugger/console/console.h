// gdb's commands, as text in and text out. A console borrows its session, and its holder frees
// `output`, which holds the user's text and so is not yet printable.
#pragma once

#include "debugger/session/session.h"

struct console {
  struct session *session;
  struct text output;
  bool has_quit;
  bool may_repeat;        // an empty line would repeat the last command
  struct spirv_line list; // where a bare `list` goes on; line 0 for around the stop
  struct error error;
};

// False, with `error` filled, if the command fails.
bool console_execute(struct console *console, const char *line);

bool console_names_command(const char *line); // with its first word

// The `index`th command that starts with the prefix, or NULL.
const char *console_complete(const char *prefix, size_t index);

// For the files of this folder. `rest` is what follows the command's name, without outer spaces.
typedef bool console_command(struct console *console, char *rest);

// control.c
console_command command_run, command_start, command_continue, command_step, command_next,
    command_finish, command_reverse_continue, command_reverse_step, command_reverse_next,
    command_reverse_finish, command_work_item, command_writer, command_goto, command_break,
    command_tbreak, command_watch, command_delete, command_enable, command_disable;

// inspect.c
console_command command_print, command_whatis, command_group, command_memory, command_backtrace,
    command_frame, command_up, command_down, command_info;

// list.c
console_command command_list;

// places.c

void console_show_stop(struct console *console, bool names_frame);
void console_show_frame(struct console *console, uint32_t frame); // without a newline
void console_show_line(struct console *console, const struct probe_site *site);

// "3" or "3,1", with as many numbers as the job's launches have dimensions.
void console_format_id(struct text *text, const struct session *session, const size_t global_id[3]);

// Where a work-item of the session's group stands, such as "waiting at k.cl:7 in k".
void console_format_standing(struct text *text, const struct session *session, uint32_t item);

void console_format_instruction(struct text *text, const struct spirv_module *module,
                                uint32_t offset);
void console_format_breakpoint(struct text *text, const struct session *session,
                               const struct breakpoint *breakpoint);

// commands.c

// A count that may be left out, and is then 1.
bool console_parse_count(struct console *console, const char *text, uint32_t *count);

// Cuts the text at a word that stands alone, and gives what follows the word, or NULL.
char *console_split_at(char *text, const char *word);
