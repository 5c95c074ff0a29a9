// Contexts. Every other object holds a reference to its context.
#pragma once

#include "host/opencl/object.h"

typedef void(CL_CALLBACK *context_listener)(const char *, const void *, size_t, void *);

struct _cl_context { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  struct object object;
  struct properties properties;
  context_listener listener;
  void *listener_data;

  // Under the driver's lock.
  struct destructor *destructors;
  void *shared; // a search tree of the SVM allocations
  size_t shared_count;
};

extern const struct object_class context_class;

// That an object, which `what` names, belongs to the context that the call works in.
bool context_check_same(struct call *call, cl_context context, cl_context other, const char *what);

void context_notify(cl_context context, const char *message);
