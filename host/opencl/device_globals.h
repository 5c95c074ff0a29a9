// Variables with a HostAccessINTEL name, which SYCL calls device globals.
//
// DPC++ leaves a copy of each in all the modules that it splits a program into, and may then have
// the host write a copy that no kernel uses. So in a context, the unused copies of a name and the
// first used one share their storage. A second program that uses the name has its own variable.
#pragma once

#include "host/opencl/call.h"
#include "runner/executable.h"

struct device_global; // the context keeps a list, under the driver's lock

// The first is for an executable that no kernel has been made from yet. The second may follow
// even if that failed or was not called.
bool device_globals_attach(struct device_global **list, const struct executable *executable,
                           struct error *error);
void device_globals_detach(struct device_global **list, const struct executable *executable);

const char *device_global_name(const struct spirv_module *module, spirv_id variable); // or NULL
bool device_global_is_used(const struct spirv_module *module, spirv_id variable);
