// The parts of job_read and job_parse_argument. Each runs under arena_guard on the job's arena,
// and fails through it.
#pragma once

#include "runner/job/job.h"

// Zeroed, and aligned as a buffer must be.
uint8_t *job_allocate_data(struct job *job, size_t size);

// Each returns the index of what it added.
size_t job_push_object(struct job *job, struct job_object object);
size_t job_push_launch(struct job *job, struct job_launch launch);

// Points the `data` of each view into that of its parent.
void job_link_views(struct job *job);

// `path` as seen from the launch file's folder, if the job has a launch file.
const char *job_resolve_path(struct job *job, const char *path);

// Adds the object that an ARG describes, unless it names one that the last launch has already.
// `name` may be NULL.
size_t job_read_argument(struct job *job, const char *text, const char *name);

void job_read_json(struct job *job, const char *text, size_t size);

// A .sim file's arguments take their types from the kernel, so it is read in two steps.
struct sim_source {
  const char *text; // what is left of the file
  unsigned line;
};

void job_read_sim(struct job *job, const char *text);
void job_read_sim_arguments(struct job *job, const struct signature *signature);

// A new job that work(job, context) has filled in under a guard.
struct job *job_make(void (*work)(struct job *, void *), void *context, struct error *error);

// Runs work(job, context) under a guard.
bool job_guard(struct job *job, void (*work)(struct job *, void *), void *context,
               struct error *error);
