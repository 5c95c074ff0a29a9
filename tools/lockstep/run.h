// One `lockstep run`. run.c loads and executes it, and owns all that it points to; run_output.c
// prints and saves what comes of it. Each function is false, with the cli's error filled, if it
// fails.
#pragma once

#include "debugger/session/debuggee.h"
#include "tools/lockstep/cli.h"

struct native_module;
struct native_program;

struct source_trace;
struct suppressions;

struct save {
  const struct job_object *object;
  const char *path;
};

struct run_command {
  struct cli *cli;
  struct words print_keys, save_settings;
  const char *engine, *traced, *traced_lines;
  bool traces_instructions, is_interactive;

  struct job *job;
  struct text contents;
  struct source source;
  struct executable executable;
  const struct native_module *native;
  struct native_program *native_program;
  struct kernel **kernels;

  VECTOR(const struct job_object *) shown;
  VECTOR(struct save) saves;
  uint64_t *fingerprints; // NULL unless what is shown depends on what changes

  struct sources *sources;
  struct suppressions *suppressions; // or NULL
  struct findings *suppressed;
  struct trace trace;
  struct source_trace *source_trace; // or NULL
  struct launch model;
  bool finished, has_found_any;
  struct text printed; // by the kernels
};

// All that comes before the launches. Release the run even if it fails.
bool run_load(struct run_command *run);
void run_release(struct run_command *run);

bool run_find_kernels(
    struct run_command *run); // again after the debugger, which may have made them anew

// debug.c. The first comes before run_load, and refuses the options that the debugger lacks.
bool run_suits_debugger(struct run_command *run);
struct debuggee run_debuggee(struct run_command *run);
bool run_interactively(struct run_command *run);

// Decides what to show and save. It comes before the launches, so that a mistake costs no run.
bool run_plan_output(struct run_command *run);

// After Ctrl-C: what the kernels printed, the findings so far, and where the work-items were.
void run_write_interruption(struct run_command *run);

// The findings, the files, then standard output.
bool run_write_output(struct run_command *run);
