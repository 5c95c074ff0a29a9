// The legs that an OpenCL driver runs: one from source and one from SPIR-V. They come after the
// others, and show only what they leave in their arguments and what they print. In the child
// process.
#pragma once

#include "oracle/diff/reruns.h"
#include "oracle/driver/connection.h"

struct driver_leg {
  struct leg leg;
  bool is_usable;          // the driver has built it
  bool is_built;           // in the present process,
  bool has_used_variables; // and has since run a kernel that may change the program's variables
};

struct drivers {
  struct connection connection;
  struct driver_leg legs[DRIVER_FORM_COUNT];
  struct text options; // for building from source
};

// Appends the options with which the driver builds the source.
void drivers_format_options(struct text *text, const struct diff_request *request,
                            const struct driver_description *device);

// Builds the program in each form, and says in `module` what the driver would not build. False if
// the driver cannot be opened.
bool drivers_open(struct drivers *drivers, struct executor *executor,
                  const struct diff_request *request, struct diff_result *module,
                  struct error *error);

// Whether the driver has built the program in any form.
bool drivers_can_run(const struct drivers *drivers);

// For a job on which the other legs agree. Returns true if it has given a verdict.
bool drivers_check(struct drivers *drivers, struct reruns *reruns, struct diff_result *result);
