#include "oracle/version.h"

#include "base/process.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_SECONDS = 10 };

static void find_version(const char *output, char version[VERSION_SIZE]) {
  const char *number = output;
  while (*number && !(isdigit((unsigned char)number[0]) && number[1] == '.' &&
                      isdigit((unsigned char)number[2])))
    number++;
  const char *line = number;
  while (*number && line > output && line[-1] != '\n')
    line--;
  line += strspn(line, " \t");
  snprintf(version, VERSION_SIZE, "%.*s", (int)strcspn(line, "\r\n"), line);
}

bool version_ask(const char *const *command, char version[VERSION_SIZE], struct error *error) {
  size_t count = 0;
  while (command[count])
    count++;
  *version = '\0';
  const char **words = (const char **)calloc(count + 2, sizeof *words);
  if (!words)
    return error_out_of_memory(error);
  memcpy((void *)words, (const void *)command, count * sizeof *words);
  words[count] = "--version";
  struct process_result result;
  const bool is_started = process_run(
      &(struct process_request){words, .timeout_seconds = TIMEOUT_SECONDS}, &result, error);
  text_append_string(&result.output, text_string(&result.errors));
  find_version(text_string(&result.output), version);
  process_result_free(&result);
  free((void *)words);
  return is_started;
}
