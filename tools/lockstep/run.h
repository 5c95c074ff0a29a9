// One `lockstep run`. run.c loads and executes it, and owns all that it points to; run_output.c
// prints and saves what comes of it. Each function is false, with the cli's error filled, if it
// fails.
#pragma once

#include "tools/lockstep/cli.h"

struct interp_program;
struct native_module;
struct native_program;

struct save {
  const struct job_object *object;
  const char *path;
};

struct run {
  struct cli *cli;
  struct words print_keys, save_settings;
  const char *engine, *traced;

  struct job *job;
  struct text contents;
  struct source source;
  struct spirv_module *module;
  struct interp_program *program;
  const struct native_module *native;
  struct native_program *native_program;
  struct kernel **kernels;

  VECTOR(const struct job_object *) shown;
  VECTOR(struct save) saves;
  uint64_t *fingerprints; // NULL unless what is shown depends on what changes

  struct sources *sources;
  struct trace trace;
  struct launch model;
  bool finished;
  struct text printed; // by the kernels
};

// Decides what to show and save. It comes before the launches, so that a mistake costs no run.
bool run_plan_output(struct run *run);

// The findings, the files, then standard output.
bool run_write_output(struct run *run);
