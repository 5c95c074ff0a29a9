// What every OpenCL handle points at. An object lives while the host or another object refers to
// it. Live objects are registered, so a handle is checked without being followed.
#pragma once

#include "host/opencl/call.h"

#include <pthread.h>
#include <stdatomic.h>

struct object_class {
  const char *name;
  cl_int invalid; // the error for a bad handle
  const char *invalid_name;
  void (*destroy)(void *object); // lets go of what it holds, but not of its own memory
};

#define OBJECT_CLASS(name, invalid, destroy) {name, invalid, #invalid, destroy}

// The first member of every object.
struct api_object {
  const cl_icd_dispatch *dispatch; // the loader looks for it here
  const struct object_class *class;
  atomic_uint references;      // the host's and the driver's
  atomic_uint host_references; // what the host has created and retained, less what it released
};

enum { REGISTRY_REMAINS = 1024 };

struct registry {
  pthread_mutex_t lock;
  void *tree;

  // The loader follows a handle before the driver sees it. Keeping the memory of the latest dead
  // objects turns a use after release from a crash into an error code.
  void *remains[REGISTRY_REMAINS];
  size_t deaths;
};

// Zeroed, with one reference, which is the driver's.
void *object_create(struct api_call *call, const struct object_class *class, size_t size);

// Turns one of the driver's references into the host's. These three accept NULL.
void *object_give(void *object);
void *object_retain(void *object);
void object_release(void *object);

void *object_retain_if_live(const struct object_class *class, void *handle); // else NULL
bool object_is_live(const struct object_class *class, const void *handle);
bool object_check(struct api_call *call, const struct object_class *class, const void *handle);

// clRetain... and clRelease...
cl_int object_host_retain(struct api_call call, const struct object_class *class, void *handle);
cl_int object_host_release(struct api_call call, const struct object_class *class, void *handle);
cl_int object_answer_references(struct api_call *call, const void *object);

// What the host wants called when an object dies, latest first.
struct destructor {
  struct destructor *next;
  void (*function)(void); // its owner knows the real type
  void *data;
};

cl_int destructor_add(struct api_call *call, struct destructor **list, void (*function)(void),
                      void *data);
bool destructor_take(struct destructor **list, struct destructor *next);

extern const cl_icd_dispatch dispatch_table;
