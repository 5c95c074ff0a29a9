// The second tier: kernels that have run for long enough are compiled in the background, and their
// launches move over to the compiled code as soon as it is there. docs/architecture.md has the
// design.
//
// A program has one compiler, which owns what it compiles and at most one thread. Any thread may
// use it. In a forked child it keeps what is ready, and compiles no more in the background.
#pragma once

#include "interp/machine/task.h"

struct tier_compiler;

struct tier_compiler *compiler_create(void);           // NULL if memory runs out
void compiler_destroy(struct tier_compiler *compiler); // accepts NULL; ends a compile in progress

// Sets run->compilation if the launch may use compiled code. It fails only if the launch asks for
// the compiled code at once, and there is none to be had.
bool compiler_begin_run(struct tier_compiler *compiler, struct run *run, struct error *error);
void compiler_end_run(const struct run *run);

// Before each time slice of a task.
void compiler_resume_task(struct task *task);
