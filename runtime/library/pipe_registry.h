// Pipes that are known by name, so that kernels in different programs find the same one. The
// registry owns them, and any thread may use it.
#pragma once

#include "runtime/library/pipe.h"

struct pipe_registry *pipe_registry_create(void);           // NULL if memory runs out
void pipe_registry_destroy(struct pipe_registry *registry); // accepts NULL

// Makes the pipe when it is first asked for.
struct pipe *pipe_registry_get(struct pipe_registry *registry, const char *name, size_t packet_size,
                               size_t capacity, struct error *error);
