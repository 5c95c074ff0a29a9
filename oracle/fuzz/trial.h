// Makes numbered programs, and asks diff about them. Used under arena_guard.
#pragma once

#include "oracle/fuzz/program.h"
#include "oracle/reduce/reproducer.h"

// Programs of one kind have one dialect, so they can share a module.
enum { PROGRAM_KINDS = 8 };

unsigned trial_kind(const struct fuzz_request *request, uint64_t number);

// clang takes most of the time, so a program is compiled in one form, as is all of its module.
enum diff_compiled_forms trial_compiled_form(const struct fuzz_request *request, uint64_t number);

struct program *trial_program(struct arena *arena, const struct fuzz_request *request,
                              uint64_t number);

// Gives one result for each program. False if the module as a whole has the verdict, which is then
// the first result.
bool trial_run(struct arena *arena, const struct fuzz_request *request,
               struct program *const *programs, size_t count, struct diff_result *results);

const char *trial_suffix(const struct program *program); // ".cl"

const char *trial_file(struct arena *arena, const struct program *program); // as messages name it

// Writes the program that has this result as a reproducer; see oracle/reduce/reproducer.h.
void trial_write_reproducer(struct program *program, const struct fuzz_request *request,
                            struct reproducer reproducer);

// Appends the program, under comments that say which it is and how to check it.
void trial_show(struct text *text, struct program *program, const struct fuzz_request *request);
