// Makes numbered programs, and asks diff about them. Used under arena_guard.
#pragma once

#include "oracle/fuzz/program.h"

// Programs of one kind have one dialect, so they can share a module.
enum { PROGRAM_KINDS = 8 };

unsigned trial_kind(const struct fuzz_request *request, uint64_t number);
struct program *trial_program(struct arena *arena, const struct fuzz_request *request,
                              uint64_t number);

// Gives one result for each program. False if the module as a whole has the verdict, which is then
// the first result.
bool trial_run(struct arena *arena, const struct fuzz_request *request,
               struct program *const *programs, size_t count, struct diff_result *results);

const char *trial_suffix(const struct program *program); // ".cl"

// The program under a comment that has the remark and the command that checks the file.
const char *trial_stand_alone(struct program *program, const struct fuzz_request *request,
                              const char *file, const char *remark);

// What tells this failure from others. Empty if only a reduced program can tell.
const char *trial_key(struct arena *arena, const struct diff_result *result);
