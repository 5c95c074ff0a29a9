// The execution that the `schedule` setting names. A scheduled run owns all that it points to.
#pragma once

#include "runtime/scheduler/device.h"

struct scheduled_run;

// Gives `model` the execution. NULL, with the error filled, if the settings do not allow one.
struct scheduled_run *schedule_begin(struct launch *model, struct error *error);

// Destroys it. Gives the launches' outcome, or LAUNCH_FAILED if the schedule is not one of theirs.
enum launch_outcome schedule_end(struct scheduled_run *run, enum launch_outcome outcome,
                                 struct error *error);
