// `list`: source lines, or the instructions of a module that has none.
#include "debugger/console/console.h"

#include <string.h>

enum { LISTED_LINES = 10 };

static bool list_instructions(struct console *console, const struct probe_site *site) {
  const struct spirv_module *module = probe_module(console->session->group);
  uint32_t before[LISTED_LINES / 2] = {0};
  size_t count = 0;
  SPIRV_FOR_EACH (instruction, module,
                  ((struct spirv_range){module->globals.end, site->instruction + 1}))
    before[count++ % COUNT_OF(before)] = instruction.offset;
  const struct spirv_range range = {before[count < COUNT_OF(before) ? 0 : count % COUNT_OF(before)],
                                    module->all.end};
  count = 0;
  SPIRV_FOR_EACH (instruction, module, range) {
    text_format(&console->output, "%u\t%s", instruction.offset,
                instruction.offset == site->instruction ? "=> " : "   ");
    console_format_instruction(&console->output, module, instruction.offset);
    text_append_string(&console->output, "\n");
    if (++count == LISTED_LINES)
      break;
  }
  return true;
}

static bool list_lines(struct console *console, const char *file, uint32_t first, uint32_t last) {
  struct sources *sources = console->session->debuggee->sources;
  if (!sources_line(sources, file, first))
    return sources_line(sources, file, 1)
               ? error_set(&console->error, "%s has no line %u", file, first)
               : error_set(&console->error, "cannot read the source file %s", file);
  uint32_t line = first;
  for (const char *text; line <= last && (text = sources_line(sources, file, line)); line++)
    text_format(&console->output, "%u\t%s\n", line, text);
  console->list = (struct spirv_line){arena_try_string(console->session->arena, file), line};
  return true;
}

static bool list_around(struct console *console, struct spirv_line middle) {
  const uint32_t first = middle.line > LISTED_LINES / 2 ? middle.line - LISTED_LINES / 2 : 1;
  return list_lines(console, middle.file, first, first + LISTED_LINES - 1);
}

bool command_list(struct console *console, char *rest) {
  struct session *session = console->session;
  const struct probe_site *site = session_site(session, session->item, session->frame);
  const char *file = session_file(session);
  if (site && !site->line.line)
    return list_instructions(console, site);
  if (!file)
    return error_set(
        &console->error,
        "the program has no source lines; after `start`, `list` shows its instructions");
  if (!*rest && console->list.line && console->list.file)
    return list_lines(console, console->list.file, console->list.line,
                      console->list.line + LISTED_LINES - 1);
  if (!*rest && site)
    return list_around(console, site->line);

  char *comma = strchr(rest, ',');
  uint32_t first, last;
  if (comma) {
    *comma++ = 0;
    return console_parse_count(console, rest, &first) &&
           console_parse_count(console, comma + strspn(comma, " "), &last) &&
           list_lines(console, file, first, last);
  }
  if (*rest && scalar_parse(SCALAR_U32, rest, &first, &console->error))
    return list_around(console, (struct spirv_line){file, first});
  struct breakpoint place = {0};
  if (!breakpoint_locate(&place, session->symbols,
                         *rest ? rest : session->debuggee->job->launches.items[0].kernel, file,
                         &console->error))
    return false;
  return list_around(console, place.line.line ? place.line : (struct spirv_line){file, 1});
}
