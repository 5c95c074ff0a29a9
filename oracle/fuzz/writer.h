// What writing a program takes in either language: lines, names, and the texts of rules.h.
// All strings live in the arena.
#pragma once

#include "base/map.h"
#include "frontend/words.h"
#include "oracle/fuzz/rules.h"

#define WRITER_SPELLED(number) #number
#define WRITER_NUMBER(macro) WRITER_SPELLED(macro) // as a string literal

struct program_writer;

struct output_language {
  const char *(*type_name)(struct arena *arena, struct value_type type);
  // `lanes` are the elements' bits, or for floats those of doubles.
  const char *(*constant)(struct arena *arena, struct value_type type, const uint64_t *lanes);
  const char *(*output_place)(struct program_writer *writer, unsigned offset);
  const char *temporary; // starts the name of one
  const struct definition *definitions;
  void (*write_kernel)(struct program_writer *writer);
  const char *(*preamble)(struct program_writer *writer); // once the kernels are written
};

extern const struct output_language language_opencl, language_llvm;

struct program_writer {
  struct arena *arena;
  const struct output_language *language;
  struct dialect dialect;
  struct words module;       // finished types and functions
  struct words declarations; // of the functions that LLVM IR calls
  struct bytes_map declared;

  const struct program *program;
  const char *kernel; // its name
  struct words lines; // of the function being written
  unsigned indent, name_count, output_words;
};

void writer_line(struct program_writer *writer, const char *format, ...) PRINTF_LIKE(2);
const char *writer_join(struct arena *arena, const struct words *lines);    // each ends its line
const char *writer_name(struct program_writer *writer, const char *prefix); // a new one
const char *writer_type(const struct program_writer *writer, struct value_type type);
const char *writer_pointer(const struct program_writer *writer, const char *pointee,
                           unsigned space);

// Of the constant node's type, and decided by its dice.
const char *writer_constant(const struct program_writer *writer, const struct node *node);

// The next words of the work-item's row of `out`.
const char *writer_output_place(struct program_writer *writer, unsigned words);

// Writes a text for a node, whose operands have these values, and gives the result.
const char *writer_apply(struct program_writer *writer, const char *text, const struct node *node,
                         const char *const *values);

// A line that a kernel starts with if the rest mentions `name`.
struct prologue {
  const char *name, *text;
};

// Puts the needed ones before the lines so far. A row may need only those before it.
void writer_add_prologue(struct program_writer *writer, const struct prologue *rows, size_t count);

enum { GRAPH_TURNS = 5 };

// Where a graph goes from `block` if its condition holds; otherwise it goes to the next, in a ring.
// The entry counts as block NODE_BODIES, and as a target that is the exit.
unsigned graph_target(const struct node *graph, unsigned block);

unsigned loop_turns(const struct node *loop); // of one with no operand
