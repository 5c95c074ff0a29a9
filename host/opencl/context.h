// Contexts. Every other object holds a reference to its context.
#pragma once

#include "host/opencl/allocation.h"
#include "runtime/findings.h"

typedef void(CL_CALLBACK *context_listener)(const char *, const void *, size_t, void *);

struct _cl_context { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  struct api_object object;
  struct properties properties;
  context_listener listener;
  void *listener_data;
  struct pipe_registry *named_pipes;

  // Under the driver's lock.
  struct destructor *destructors;
  struct allocations allocations;
  struct device_global *device_globals;
  atomic_size_t shared_bytes; // of the live allocations
};

extern const struct object_class context_class;

// That an object, which `what` names, belongs to the context that the call works in.
bool context_check_same(struct api_call *call, cl_context context, cl_context other,
                        const char *what);

void context_notify(cl_context context, const char *message);

// Reports a finding whose place is a call of the host's.
void context_report(cl_context context, const char *call, enum finding_kind kind,
                    const char *format, ...) PRINTF_LIKE(4);

// The same for a host-misuse finding. The context may be NULL.
void context_report_misuse(cl_context context, const char *call, const char *advice,
                           const char *format, ...) PRINTF_LIKE(4);
