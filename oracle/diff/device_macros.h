// A driver compiles OpenCL C with macros of its own, such as __OPENCL_VERSION__ or cl_khr_fp16, and
// may then run another program than Lockstep does. So before a fault from source is believed, the
// driver is asked about each macro that the source may read.
#pragma once

#include "oracle/diff.h"

// All zeros is the answer for a source that both compile alike.
struct device_macros {
  struct text prelude;    // gives Lockstep the driver's macros, if they change the program
  struct error unmatched; // why Lockstep cannot compile the driver's program; or an empty message
};

bool device_macros_are_suspect(const struct diff_report *report);

// The caller frees the prelude.
void device_macros_ask(const struct diff_request *request, struct device_macros *macros);

// Says in the report what it rests on, and withdraws the faults that the macros may explain.
void device_macros_annotate(const struct device_macros *macros, struct diff_report *report);
