// One run of clang, a linker or a translator: bytes in, bytes out.
// Everything here is used under arena_guard, and lives in that arena.
#pragma once

#include "frontend/frontend.h"
#include "frontend/words.h"

struct build {
  struct arena *arena;
  const struct frontend_options *options;
  struct text *scratch; // its owner frees it, however the build ends
};

// Where clang looks for headers.
struct header_search {
  struct words folders;
  const char *source_path, *source_text; // the second as scan_text gives it
  const char *given_prefix;              // of the paths that stand for the tool's `files`
};

struct tool {
  const char *role; // for messages: "the translator"
  struct words command;
  struct source input; // on standard input, and what messages are about

  // More input. The program can open the first as /dev/fd/N, which takes the place of
  // TOOL_FILE_MARK in the first word that ends with that mark, and so on.
  const struct source *files;
  size_t file_count;

  // For a program that may not take streams: "INPUT -o OUTPUT" ends its command, naming files with
  // these names in a folder of their own.
  const char *input_file, *output_file;

  bool cacheable; // its output depends on nothing else
  // Or on these headers too, if this is not NULL. It then lists them in the last of `files`.
  const struct header_search *search;
  enum frontend_failure *failure; // or NULL
};

#define TOOL_FILE_MARK "\x01"

const char *tool_llvm_program(const struct build *build, const char *name); // its path

// Gives the program's output, under the input's name. Fails with what the program said.
struct source tool_run(const struct build *build, const struct tool *tool,
                       enum source_format output_format);
