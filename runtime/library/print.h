// OpenCL C's printf. A buffer collects what a launch prints, from any number of threads, and gives
// it back in the order of the work-items, so that the output does not depend on the schedule.
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { PRINT_BUFFER_LIMIT = 64 << 20 }; // bytes of text, plus 16 a call; calls past it fail

// A scalar or a vector, as it was passed. The format says whether an integer is signed.
struct print_argument {
  uint32_t element_size; // in bytes
  uint32_t count;
  bool is_float;
  uint64_t elements[16]; // their bits, extended with zeros; a pointer is an integer
  const char *string;    // what a pointer points to, if that is a string; else NULL
};

struct print_buffer;

struct print_buffer *print_buffer_create(void);
void print_buffer_destroy(struct print_buffer *buffer); // accepts NULL

enum print_result {
  PRINT_DONE,
  PRINT_MALFORMED, // the format is, or its arguments do not fit it
  PRINT_NO_ROOM,   // the buffer is full, or memory has run out
};

// Prints all or nothing. `work_item` is the global linear id. A NULL buffer drops the text.
enum print_result print_buffer_add(struct print_buffer *buffer, uint64_t work_item,
                                   const char *format, const struct print_argument *arguments,
                                   size_t argument_count);

// What is printed from now on comes after all that has been. Accepts NULL.
void print_buffer_end_launch(struct print_buffer *buffer);

// Appends all that was printed to `output`, and empties the buffer.
// Returns false if some text was lost for lack of room.
bool print_buffer_take(struct print_buffer *buffer, struct text *output);

// Whether the format takes the argument at `index` as a string.
bool print_takes_string(const char *format, size_t index);

// Whether a call that can be printed is undefined all the same, as %d of a long is. If so, it
// appends the reason to `fault`.
bool print_find_undefined(const char *format, const struct print_argument *arguments,
                          size_t argument_count, struct text *fault);
