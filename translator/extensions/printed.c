#include "translator/extensions/printed.h"

#include "base/text.h"
#include "translator/printed_string.h"

#include <ctype.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <stdlib.h>
#include <string.h>

const char printed_name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$-";

static const char *keep_message(struct arena *arena, char *message) {
  const char *kept = arena_string(arena, message);
  LLVMDisposeMessage(message);
  return kept;
}

// From `ptr asm sideeffect "text", "constraints"`.
struct printed_assembly printed_assembly(struct arena *arena, LLVMValueRef assembly) {
  const char *cursor = strstr(keep_message(arena, LLVMPrintValueToString(assembly)), " asm ");
  struct printed_assembly result = {.has_effects = text_skip(&cursor, " asm sideeffect")};
  cursor = strchr(cursor, '"');
  result.text = printed_string(arena, &cursor);
  cursor = strchr(cursor, '"');
  result.constraints = printed_string(arena, &cursor);
  return result;
}

static const char *next_line(const char *line) {
  line += strcspn(line, "\n");
  return line + (*line != 0);
}

// From `attributes #0 = { nounwind "name"="value" }`.
static struct printed_attributes *read_group(struct arena *arena, struct printed_module *printed,
                                             const char *cursor) {
  struct printed_attributes *attributes = ARENA_NEW(arena, struct printed_attributes);
  while (*cursor && *cursor != '\n') {
    const size_t length = strspn(cursor, printed_name_characters);
    if (*cursor == '"') {
      struct printed_attribute attribute = {printed_string(arena, &cursor), ""};
      if (*cursor == '=') {
        cursor++;
        attribute.value = printed_string(arena, &cursor);
      }
      VECTOR_PUSH(arena, &attributes->list, attribute);
    } else if (length && cursor[-1] == ' ' && cursor[length] == ' ') {
      *map_slot(arena, &printed->attribute_names, LLVMGetEnumAttributeKindForName(cursor, length)) =
          (uintptr_t)arena_copy(arena, cursor, length);
      cursor += length;
    } else {
      cursor += length ? length : 1;
    }
  }
  return attributes;
}

// From each ` !name !` in a line that declares or defines something.
static void read_metadata_names(struct arena *arena, struct printed_module *printed,
                                LLVMContextRef context, const char *line, const char *end) {
  for (const char *mark = line; (mark = memchr(mark, '!', end - mark));) {
    const size_t length = strspn(++mark, printed_name_characters);
    if (length && !isdigit((unsigned char)*mark) && strncmp(mark + length, " !", 2) == 0)
      *map_slot(arena, &printed->metadata_names, LLVMGetMDKindIDInContext(context, mark, length)) =
          (uintptr_t)arena_copy(arena, mark, length);
  }
}

// The number after a final " #", plus one; or 0.
static uint64_t group_of(const char *line, const char *end) {
  const char *digits = end;
  while (digits > line && (isdigit((unsigned char)digits[-1]) || digits[-1] == '\n'))
    digits--;
  return digits > line && digits[-1] == '#' ? strtoul(digits, NULL, 10) + 1 : 0;
}

// Variables are printed in order, one on each line that starts with @, before any alias.
struct printed_module printed_module(struct arena *arena, LLVMModuleRef module) {
  struct printed_module printed = {0};
  const char *text = keep_message(arena, LLVMPrintModuleToString(module));
  struct map groups = {0};
  for (const char *line = text; *line; line = next_line(line)) {
    const char *digits = line;
    if (text_skip(&digits, "attributes #")) {
      char *rest = NULL;
      const uint64_t number = strtoul(digits, &rest, 10);
      const struct printed_attributes *group = read_group(arena, &printed, rest);
      *map_slot(arena, &groups, number + 1) = (uintptr_t)group;
    } else if (*line == '@' || *line == 'd') {
      read_metadata_names(arena, &printed, LLVMGetModuleContext(module), line, next_line(line));
    }
  }
  LLVMValueRef variable = LLVMGetFirstGlobal(module);
  for (const char *line = text; *line && variable; line = next_line(line)) {
    if (*line != '@')
      continue;
    *map_slot(arena, &printed.variable_attributes, (uintptr_t)variable) =
        map_get(&groups, group_of(line, next_line(line)));
    variable = LLVMGetNextGlobal(variable);
  }
  return printed;
}

static void write_string(struct text *text, const char *string) {
  text_append_string(text, "\"");
  for (; *string; string++)
    text_format(text, "\\%02X", (unsigned char)*string);
  text_append_string(text, "\"");
}

LLVMModuleRef printed_add_attributes(struct arena *arena, LLVMModuleRef module,
                                     LLVMContextRef context, const struct map *attributes) {
  const char *printed = keep_message(arena, LLVMPrintModuleToString(module));
  struct text text = {0};
  LLVMValueRef variable = LLVMGetFirstGlobal(module);
  for (const char *line = printed; *line; line = next_line(line)) {
    text_append(&text, line, strcspn(line, "\n"));
    if (*line == '@' && variable) {
      const struct printed_attributes *added =
          (struct printed_attributes *)(uintptr_t)map_get(attributes, (uintptr_t)variable);
      for (size_t i = 0; added && i < added->list.count; i++) {
        write_string(&text, added->list.items[i].name);
        text_append_string(&text, "=");
        write_string(&text, added->list.items[i].value);
      }
      variable = LLVMGetNextGlobal(variable);
    }
    text_append_string(&text, "\n");
  }
  LLVMModuleRef copy = NULL;
  if (!text.failed)
    LLVMParseIRInContext(context,
                         LLVMCreateMemoryBufferWithMemoryRange(text.data, text.size, "", true),
                         &copy, NULL);
  text_free(&text);
  return copy;
}
