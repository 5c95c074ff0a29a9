// A program's variables as they were at one time, so that it can be run again from there. A
// snapshot borrows its program.
#pragma once

struct interp_program;
struct interp_snapshot;

struct interp_snapshot *interp_snapshot_create(struct interp_program *program); // or NULL
void interp_snapshot_destroy(struct interp_snapshot *snapshot);                 // accepts NULL

// Also empties the program's own pipes, and makes its initializers due again. No launch may run.
void interp_snapshot_restore(const struct interp_snapshot *snapshot);
